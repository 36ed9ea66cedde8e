//! Tells distinct shaders apart, far more cheaply than translating them.

use std::fmt::Write;

use xxhash_rust::xxh3::Xxh3Default;

use crate::{Input, Options, pipeline};

struct Hasher(Xxh3Default);

impl Hasher {
    fn add(&mut self, bytes: &[u8]) {
        self.0.update(&(bytes.len() as u64).to_le_bytes());
        self.0.update(bytes);
    }
}

impl Write for Hasher {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.0.update(text.as_bytes());
        Ok(())
    }
}

/// A hash of an input's code, of all that the input and its name say about it, and of the overruled
/// facts. With the other options equal, inputs of one fingerprint have one [`Check`](super::Check).
///
/// It may change between releases. An input that cannot be read, or is linked with others, has none.
pub fn fingerprint(input: Input, options: &Options) -> Option<String> {
    if !input.linked.is_empty() {
        return None;
    }
    let mut damage = Vec::new();
    let mut source = pipeline::read_entry(input, options.entry.as_deref(), &mut damage).ok()?;
    let mut hasher = Hasher(Xxh3Default::new());
    for shader in &mut source.shaders {
        hasher.add(&shader.code.drain(..).flat_map(u32::to_le_bytes).collect::<Vec<_>>());
    }
    for region in source.memory.take().iter().flat_map(|memory| memory.regions()) {
        hasher.add(&region.bytes);
        write!(hasher, "{:?}", (region.address, &region.file)).ok()?;
    }
    let names = options.readable.then_some(&options.names);
    // The rest is small. Taking it as text means that nothing that is added to it can be forgotten here.
    write!(hasher, "{:?}", (source, damage, options.isa, options.overruled_facts(), names)).ok()?;
    Some(format!("{:032x}", hasher.0.digest128()))
}
