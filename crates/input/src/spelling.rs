//! Respells a capture that a person has typed, so that letter case and stray blanks change nothing.
//!
//! Most keys may be left out, and one that is not recognised is ignored. A slip would therefore
//! otherwise change the result silently.

use serde_json::{Map, Value};
use shaderlift_ir::Diagnostic;

use crate::malformed;

/// Every key that is read, but for registers.
#[rustfmt::skip]
const KEYS: &[&str] = &[
    "address", "clip_depth", "clip_distance_mask", "code", "compare", "constant_buffers", "depth", "dim",
    "dispatch", "domain", "draw", "extent", "file", "filter", "first_part", "format", "front_face", "index",
    "instances", "isa", "levels", "local_memory_size", "location", "memory", "mip", "output",
    "patch_vertices", "provoking_vertex", "registers", "samplers", "scale", "shaders", "shared_memory_size",
    "size", "slot", "spacing", "stage", "state", "step", "stride", "targets", "tessellation",
    "texture_handle_slot", "textures", "topology", "translate", "version", "vertex_attributes", "vertices",
    "viewport", "wave_size", "window_origin", "workgroup_size",
];
/// How the names of registers start.
const HARDWARE_BLOCKS: [&str; 8] = ["CB_", "COMPUTE_", "DB_", "GE_", "PA_", "SPI_", "SQ_", "VGT_"];

/// `key` is the key that the value lies under, and `outer` the one before that. serde_json limits the depth.
pub(crate) fn respell(value: &Value, outer: &str, key: &str) -> Result<Value, Diagnostic> {
    Ok(match value {
        Value::String(text) => Value::String(match (outer, key) {
            (_, "code" | "file" | "first_part") => {
                text.trim().replace('\\', "/").trim_start_matches("./").into()
            }
            ("memory", "output") => text.trim().into(),
            _ => text.trim().to_ascii_lowercase(),
        }),
        Value::Array(items) => {
            items.iter().map(|item| respell(item, outer, key)).collect::<Result<_, _>>()?
        }
        Value::Object(fields) => {
            let mut respelt = Map::new();
            for (name, value) in fields {
                let name = respell_key(name.trim());
                let value = respell(value, key, &name)?;
                if respelt.insert(name.clone(), value).is_some() {
                    return Err(malformed(format!("the capture has the key {name:?} in two spellings")));
                }
            }
            Value::Object(respelt)
        }
        other => other.clone(),
    })
}

fn respell_key(key: &str) -> String {
    fn letters(key: &str) -> impl Iterator<Item = u8> {
        key.bytes().filter(|letter| !b"_- ".contains(letter)).map(|letter| letter.to_ascii_lowercase())
    }
    let register = key.to_ascii_uppercase();
    if HARDWARE_BLOCKS.iter().any(|block| register.starts_with(block)) {
        return register;
    }
    let respelt = || KEYS.iter().copied().find(|known| letters(known).eq(letters(key)));
    if KEYS.contains(&key) { key } else { respelt().unwrap_or(key) }.into()
}
