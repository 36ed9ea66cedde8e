//! Help on opcodes.

use shaderlift::Isa;
use wasm_bindgen::prelude::*;

use crate::reply;

/// Explains an opcode or a line of a listing, or gives null.
#[wasm_bindgen]
pub fn explain(text: &str, isa: Option<String>) -> JsValue {
    match isa.as_deref().map(str::parse::<Isa>).transpose() {
        Ok(isa) => reply::success(&reply::plain(&shaderlift::explain(text, isa))),
        Err(error) => reply::bad_option(&error.diagnostics[0].message),
    }
}
