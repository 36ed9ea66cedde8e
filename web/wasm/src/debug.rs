//! The debugger and the comparison of runs.

use js_sys::Map;
use shaderlift::debug::{self, Subject};
use wasm_bindgen::prelude::*;

use crate::{answer, reply, request};

/// Records the wave of a subject, which arrives as JSON.
#[wasm_bindgen]
pub fn trace(bytes: &[u8], settings: &str, files: Map, subject: &str) -> JsValue {
    with_subject(subject, |subject| {
        answer(bytes, settings, files, |input, options| {
            debug::trace(input, options, subject).map(|trace| reply::plain(&trace))
        })
    })
}

/// Gives the registers of a traced wave from step `first` on.
#[wasm_bindgen]
pub fn stretch(bytes: &[u8], settings: &str, files: Map, subject: &str, first: u32) -> JsValue {
    with_subject(subject, |subject| {
        answer(bytes, settings, files, |input, options| {
            debug::stretch(input, options, subject, first).map(|stretch| reply::plain(&stretch))
        })
    })
}

/// Compares a translation's outputs, by name, with the interpreter's.
#[wasm_bindgen(js_name = compareRuns)]
pub fn compare_runs(bytes: &[u8], settings: &str, files: Map, interpreted: Map, translated: Map) -> JsValue {
    answer(bytes, settings, files, |input, options| {
        shaderlift::compare_runs(input, options, &request::files(interpreted), &request::files(translated))
            .map(|found| reply::plain(&found))
    })
}

fn with_subject(json: &str, work: impl FnOnce(Subject) -> JsValue) -> JsValue {
    serde_json::from_str(json).map_or_else(|error| reply::bad_option(&error.to_string()), work)
}
