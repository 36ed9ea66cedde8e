//! Lists the shaders in a file.

use js_sys::Map;
use wasm_bindgen::prelude::*;

use crate::answer;

/// Lists the shaders in a container, a cache, an archive, a capture or a dump.
#[cfg(feature = "full")]
#[wasm_bindgen]
pub fn open(bytes: &[u8], settings: &str, files: Map) -> JsValue {
    answer(bytes, settings, files, |input, _| Ok(crate::reply::plain(&shaderlift::open(input))))
}

/// Whether a file may hold many shaders, or is a part of one that may.
#[wasm_bindgen(js_name = isContainer)]
pub fn is_container(bytes: &[u8], settings: &str, files: Map) -> JsValue {
    answer(bytes, settings, files, |input, _| Ok(input.is_container().into()))
}
