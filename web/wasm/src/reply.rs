//! Makes the plain JavaScript objects that calls return.

use std::cell::RefCell;

use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::tape::{Names, Tape};

#[wasm_bindgen(raw_module = "../dist/tape.js")]
extern "C" {
    #[wasm_bindgen(js_name = fromTape)]
    fn from_tape(words: &[u32], text: &str, bytes: &[u8]) -> JsValue;
    #[wasm_bindgen(js_name = nameIndex)]
    pub fn name_index(name: &str) -> u32;
    /// The reply that carries a result.
    pub fn success(value: &JsValue) -> JsValue;
    #[wasm_bindgen(js_name = setCode)]
    pub fn set_code(translation: &JsValue, module: usize, code: JsValue);
}

/// Converts a result as JSON would, except that bytes become a `Uint8Array`.
pub fn plain(result: &impl Serialize) -> JsValue {
    thread_local! {
        static NAMES: RefCell<Names> = RefCell::default();
    }
    NAMES.with_borrow_mut(|names| {
        let mut tape = Tape::new(names);
        result.serialize(&mut tape).expect("results are plain data");
        from_tape(&tape.words, &tape.text, &tape.bytes)
    })
}

/// The reply to options that could not be read.
pub fn bad_option(message: &str) -> JsValue {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Reply<'a> {
        bad_option: &'a str,
    }
    // The position is in JSON that the caller never saw.
    let bad_option = message.split(" at line ").next().unwrap_or(message);
    plain(&Reply { bad_option })
}
