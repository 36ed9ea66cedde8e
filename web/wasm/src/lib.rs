//! The translator as WebAssembly. The npm package wraps these functions; they are not public.
//!
//! Each returns `{ value }`, `{ diagnostics }` or `{ badOption }` and throws nothing, so the
//! package can take anything thrown for a trap.

#[cfg(feature = "full")]
mod debug;
#[cfg(feature = "full")]
mod description;
#[cfg(feature = "full")]
mod explain;
mod open;
mod panic;
mod reply;
mod request;
#[cfg(feature = "full")]
mod scene;
mod tape;
mod triage;

use js_sys::{Map, Uint32Array};
use request::Request;
use shaderlift::{Code, Error, Input, Options, Translation};
use wasm_bindgen::prelude::*;

/// It is smaller and quicker than the default.
#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

/// Translates a dump or a capture.
#[wasm_bindgen]
pub fn translate(bytes: &[u8], settings: &str, files: Map) -> JsValue {
    answer(bytes, settings, files, |input, options| {
        shaderlift::translate(input, options).map(translation_value)
    })
}

/// Disassembles each shader of a dump or a capture.
#[wasm_bindgen]
pub fn disassemble(bytes: &[u8], settings: &str, files: Map) -> JsValue {
    answer(bytes, settings, files, |input, options| {
        shaderlift::disassemble(input, options).map(|listings| reply::plain(&listings))
    })
}

/// Translates a dump or a capture and binds its resources, ready for the WebGPU runner.
#[cfg(feature = "full")]
#[wasm_bindgen]
pub fn prepare(bytes: &[u8], settings: &str, files: Map) -> JsValue {
    answer(bytes, settings, files, |input, options| {
        shaderlift::prepare(input, options).map(|run| reply::plain(&run))
    })
}

/// Runs a capture's machine code on the interpreter.
#[cfg(feature = "full")]
#[wasm_bindgen]
pub fn interpret(bytes: &[u8], settings: &str, files: Map) -> JsValue {
    answer(bytes, settings, files, |input, options| {
        shaderlift::interpret(input, options).map(|interpretation| reply::plain(&interpretation))
    })
}

fn answer(
    bytes: &[u8],
    settings: &str,
    files: Map,
    work: impl FnOnce(Input, &Options) -> Result<JsValue, Error>,
) -> JsValue {
    match Request::parse(settings, files) {
        Ok(request) => match request.with_input(bytes, |input| work(input, &request.options)) {
            Ok(value) => reply::success(&value),
            Err(error) => reply::plain(&error),
        },
        Err(error) => reply::bad_option(&error.to_string()),
    }
}

/// Converts a translation. Code crosses apart from the rest, as one typed array or one string.
fn translation_value(mut translation: Translation) -> JsValue {
    let take = |code: &mut Code| match code {
        Code::Words(words) => Some(JsValue::from(Uint32Array::from(std::mem::take(words).as_slice()))),
        Code::Text(text) => Some(JsValue::from(std::mem::take(text))),
        _ => None,
    };
    let modules = translation.modules.iter_mut();
    let codes: Vec<_> = modules.map(|module| take(&mut module.code)).collect();
    let value = reply::plain(&translation);
    for (index, code) in codes.into_iter().enumerate() {
        if let Some(code) = code {
            reply::set_code(&value, index, code);
        }
    }
    value
}
