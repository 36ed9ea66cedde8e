//! Makes a capture of any input, for the preview.

use js_sys::{Map, Object, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;

use crate::{answer, reply};

/// `set_up` is JSON.
#[wasm_bindgen]
pub fn scene(bytes: &[u8], settings: &str, files: Map, set_up: &str) -> JsValue {
    let set_up = match serde_json::from_slice(set_up.as_bytes()) {
        Ok(set_up) => set_up,
        Err(error) => return reply::bad_option(&error.to_string()),
    };
    answer(bytes, settings, files, |input, options| {
        let scene = shaderlift::scene(input, options, &set_up)?;
        let (value, files) = (reply::plain(&scene), Object::new());
        for (name, bytes) in &scene.files {
            set(&files, name, &Uint8Array::from(&bytes[..]));
        }
        set(&value, "files", &files);
        Ok(value)
    })
}

fn set(object: &JsValue, name: &str, value: &JsValue) {
    Reflect::set(object, &name.into(), value).expect("a plain object takes a property");
}
