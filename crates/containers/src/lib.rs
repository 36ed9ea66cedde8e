//! Finds the shaders in containers, emulators' caches and archives, and hands them over one at a time.
//!
//! Each format has a module. A reader takes a [`File`] and reports to a [`Walk`], which keeps the
//! limits. It does no I/O, and decodes no instruction.

mod amd;
mod archive;
mod bytes;
mod plain;
mod switch;
mod walk;

use std::ops::ControlFlow;

use shaderlift_input::ReadFile;
use shaderlift_input::container::{self, Container};
use shaderlift_ir::{Code, Diagnostic, Stage};

use walk::{Stop, Walk};

/// The largest container.
pub const MAX_FILE_BYTES: usize = 1 << 30;
/// The largest file inside an archive, and the most that a compressed file unpacks to.
pub const MAX_UNPACKED_BYTES: usize = 256 << 20;
/// All that is unpacked from one container may exceed [`MAX_UNPACKED_BYTES`] by this many times its size.
pub const MAX_EXPANSION: u64 = 1024;
/// How many archives and compressed files may lie around a shader.
pub const MAX_NESTING: usize = 8;
/// The most shaders and files in one container.
pub const MAX_ITEMS: usize = 500_000;

/// A file, and the way to those beside it.
#[derive(Clone, Copy)]
pub struct File<'a> {
    pub bytes: &'a [u8],
    /// Its name, perhaps with folders before it.
    pub path: Option<&'a str>,
    pub siblings: Option<ReadFile<'a>>,
}

impl File<'_> {
    /// Its name without folders, or nothing.
    fn name(&self) -> &str {
        container::split_path(self.path.unwrap_or("")).1
    }

    fn sibling(&self, name: &str) -> Option<Vec<u8>> {
        self.siblings?(name).ok()
    }
}

/// Something found in a file.
#[derive(Clone, Debug)]
pub struct Item {
    /// The way to it through archives and containers, with `/` between the steps. Empty for the file itself.
    pub name: String,
    pub found: Found,
}

#[derive(Clone, Debug)]
pub enum Found {
    Entry(Entry),
    /// Something that should have given shaders, and did not.
    Damage(Diagnostic),
    /// A file that is no shader, and what it is.
    Foreign(Diagnostic),
    /// A file that is read with another, which this names.
    PartOf(String),
}

/// A shader, or the shaders of one pipeline.
#[derive(Clone, Debug)]
pub struct Entry {
    /// What it came from: `DKSH`, `capture`.
    pub format: &'static str,
    /// Those that the file states.
    pub stages: Vec<Stage>,
    /// The name that the entries of one program share, where each stage has its own.
    pub program: Option<String>,
    /// The options that choose this variation, and their values.
    pub variation: Vec<(String, String)>,
    /// The sidecar that lay beside its file in an archive, and its name within that file.
    pub sidecar: Option<(Vec<u8>, String)>,
    /// In the encoding of [`shaderlift_input::entry`].
    pub bytes: Vec<u8>,
}

/// Shows `visit` all that a file holds, in the file's order, until it breaks off.
pub fn open(file: File, visit: &mut dyn FnMut(Item) -> ControlFlow<()>) {
    let mut walk = Walk::new(file.bytes.len(), visit);
    // Whatever ended the walk has been reported.
    let _ = walk.attempt("", |walk| read(file, walk));
}

/// Hands a file to its reader.
fn read(file: File, walk: &mut Walk) -> Result<(), Stop> {
    if file.bytes.len() > MAX_FILE_BYTES {
        let message = format!("the file has {} bytes; the limit is {MAX_FILE_BYTES}", file.bytes.len());
        return Err(Diagnostic::error(Code::LimitExceeded, message).help("split it, or unpack it").into());
    }
    if let Some((leader, _)) = container::leader(file.bytes, file.path, file.siblings) {
        return walk.report("", Found::PartOf(leader));
    }
    let Some(container) = Container::of(file.bytes) else { return plain::read(file, walk) };
    match container {
        Container::AmdElf => amd::read_elf(file, walk),
        Container::AgcHeader => amd::read_header(file, walk),
        Container::Zip => archive::zip::read(file, walk),
        Container::Zstd => archive::zstd::read(file, walk),
        Container::Yaz0 => archive::yaz0::read(file, walk),
        Container::Sarc => archive::sarc::read(file, walk),
        Container::Cubin => switch::cubin::read(file, walk),
        Container::YuzuCache => switch::yuzu::read(file, walk),
        Container::RyujinxCache => switch::ryujinx::read(file, walk),
        Container::RyujinxPrograms => Err(switch::ryujinx::missing("guest.toc").into()),
        Container::Dksh => switch::dksh::read(file, walk),
        Container::NvnControl | Container::NvnCode | Container::NvnWrapper => switch::nvn::read(file, walk),
        Container::Bnsh => switch::bnsh::read(file, walk),
        Container::Bfsha => switch::bfsha::read(file, walk),
    }
}
