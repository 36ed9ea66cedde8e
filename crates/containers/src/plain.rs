//! Makes an entry of a file that is no container: a dump, a capture, text, or an entry already.

use std::cell::RefCell;
use std::collections::BTreeMap;

use shaderlift_input::container::RYUJINX_PARTS;
use shaderlift_input::{self as input, ENTRY_MAGIC, Shader, Source, entry, has_an_end};
use shaderlift_ir::{Code, Diagnostic};

use crate::walk::{Stop, Walk};
use crate::{Entry, File, Found};

/// What a file holds, and the files beside it that it named.
fn source(file: File) -> (Result<Source, Diagnostic>, BTreeMap<String, Vec<u8>>) {
    let named = RefCell::new(BTreeMap::new());
    let record = |name: &str| {
        let bytes = file.siblings.ok_or("no files came with it")?(name)?;
        named.borrow_mut().insert(name.to_owned(), bytes.clone());
        Ok(bytes)
    };
    let source = input::read(file.bytes, file.path, Some(&record));
    (source, named.into_inner())
}

pub(crate) fn read(file: File, walk: &mut Walk) -> Result<(), Stop> {
    let name = file.name().to_ascii_lowercase();
    if RYUJINX_PARTS.contains(&&*name) {
        return Err(crate::switch::ryujinx::missing("guest.toc").into());
    }
    let is_alone = !walk.is_in_archive() && file.path == Some(file.name());
    if input::container::is_by_product(&name) && !is_alone {
        let reason = Diagnostic::note(Code::ForeignInput, "this file is KytyPS5's own output");
        return walk.report("", Found::Foreign(reason.help("bring it alone, to have it read")));
    }
    let is_emulators = input::stage_in_name(file.name()).is_some();
    if input::is_spirv(file.bytes) {
        return walk.entry("", Entry::of_bytes("SPIR-V", Vec::new(), file.bytes.to_vec()));
    }
    let (source, named) = source(file);
    let is_entry = file.bytes.starts_with(ENTRY_MAGIC);
    let claims_to_be_code = is_entry || is_emulators;
    let source = match source {
        Ok(source) => source,
        Err(refusal) if refusal.code == Code::ForeignInput => {
            return walk.report("", Found::Foreign(refusal));
        }
        Err(damage) if claims_to_be_code || is_json(file) || has_an_end(&input::words(file.bytes)) => {
            return Err(damage.into());
        }
        Err(_) => return walk.report("", Found::Foreign(not_code())),
    };
    let stages = source.shaders.iter().filter_map(|shader| shader.stage).collect();
    let whole = |format, bytes| Entry::of_bytes(format, stages, bytes);
    let is_code = |shader: &Shader| {
        let was_text = !file.bytes.starts_with(&shader.code[0].to_le_bytes());
        claims_to_be_code || was_text || shader.has_ps5_trailer || has_an_end(&shader.code)
    };
    let entry = match source.work {
        _ if is_entry => whole("entry", file.bytes.to_vec()),
        Some(_) => whole("capture", entry::of_capture(file.bytes, &named)),
        None if source.shaders.iter().all(is_code) => {
            Entry::new("dump", source.isa.as_deref(), &source.shaders)?
        }
        None => return walk.report("", Found::Foreign(not_code())),
    };
    walk.entry("", entry)
}

fn is_json(file: File) -> bool {
    file.name().to_ascii_lowercase().ends_with(".json")
}

fn not_code() -> Diagnostic {
    Diagnostic::error(
        Code::ForeignInput,
        "this file is no container, and has no instruction that ends a shader",
    )
    .help("bring a dump of a shader's machine code, or a capture.json with its folder")
}
