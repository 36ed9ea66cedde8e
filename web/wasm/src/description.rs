//! The text of the package's command, which is the native command's.

use js_sys::Map;
use shaderlift::description::{self, Info};
use wasm_bindgen::prelude::*;

use crate::triage::{respond, wrong_call};
use crate::{answer, reply};

/// Checks the options alone.
#[wasm_bindgen]
pub fn validate(bytes: &[u8], settings: &str, files: Map) -> JsValue {
    answer(bytes, settings, files, |_, options| options.validate().map(|()| JsValue::NULL))
}

/// What `info` prints, and the diagnostics.
#[wasm_bindgen(js_name = describeInput)]
pub fn describe_input(bytes: &[u8], settings: &str, files: Map, path: &str, as_json: bool) -> JsValue {
    answer(bytes, settings, files, |input, options| {
        let info = Info::of(input, options);
        Ok(reply::plain(&(info.describe(path, as_json), info.diagnostics())))
    })
}

/// What `info` prints of an input that gave only these diagnostics, which are JSON.
#[wasm_bindgen(js_name = describeUnopened)]
pub fn describe_unopened(diagnostics: &str, path: &str, as_json: bool) -> JsValue {
    let info = serde_json::from_str(diagnostics).map(Info::unopened);
    respond(info.map(|info| info.describe(path, as_json)).map_err(wrong_call))
}

/// What `disassemble` prints.
#[wasm_bindgen(js_name = describeListings)]
pub fn describe_listings(bytes: &[u8], settings: &str, files: Map, path: &str, is_alone: bool) -> JsValue {
    answer(bytes, settings, files, |input, options| {
        Ok(description::listings(path, is_alone, &shaderlift::disassemble(input, options)?).into())
    })
}

/// Diagnostics, which are JSON, as they go to standard error.
#[wasm_bindgen(js_name = describeDiagnostics)]
pub fn describe_diagnostics(diagnostics: &str, path: &str) -> JsValue {
    let diagnostics = serde_json::from_str::<Vec<_>>(diagnostics);
    respond(diagnostics.map(|list| description::diagnostics(path, &list)).map_err(wrong_call))
}

/// Text that cannot steer a terminal.
#[wasm_bindgen]
pub fn printable(text: &str) -> JsValue {
    respond(Ok(description::printable(text)))
}

/// What an entry's outputs are called below its container's folder.
#[wasm_bindgen(js_name = outputStem)]
pub fn output_stem(path: &str, format: &str) -> JsValue {
    respond(Ok(description::output_stem(path, format)))
}

/// Whether the search of a folder leaves out a file of this name.
#[wasm_bindgen(js_name = isPassedOver)]
pub fn is_passed_over(name: &str) -> JsValue {
    respond(Ok(description::is_passed_over(name)))
}
