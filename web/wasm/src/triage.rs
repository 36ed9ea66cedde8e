//! Checks, reports and sidecars.

use js_sys::Map;
use shaderlift::triage;
#[cfg(feature = "full")]
use shaderlift::triage::{Check, Report, Triage};
#[cfg(feature = "full")]
use shaderlift::{Diagnostic, Error, Sidecar};
use wasm_bindgen::prelude::*;

use crate::{answer, reply};

/// Translates an input, and keeps what a report needs.
#[wasm_bindgen]
pub fn check(bytes: &[u8], settings: &str, files: Map) -> JsValue {
    answer(bytes, settings, files, |input, options| {
        options.validate()?;
        let check = triage::check(input, options);
        // That is no verdict on the input: the package asks the full module instead.
        match check.diagnostics.iter().find(|diagnostic| diagnostic.code == "feature-missing") {
            Some(missing) => Err(missing.clone().into()),
            None => Ok(reply::plain(&check)),
        }
    })
}

/// Tells distinct shaders apart.
#[wasm_bindgen]
pub fn fingerprint(bytes: &[u8], settings: &str, files: Map) -> JsValue {
    answer(bytes, settings, files, |input, options| Ok(reply::plain(&triage::fingerprint(input, options))))
}

/// The check of an input that gave only these diagnostics, which are JSON.
#[cfg(feature = "full")]
#[wasm_bindgen(js_name = undecodedCheck)]
pub fn undecoded_check(diagnostics: &str) -> JsValue {
    respond(serde_json::from_str(diagnostics).map(Check::undecoded).map_err(wrong_call))
}

/// Makes a report, with its table, of a list of checked inputs, which is JSON.
#[cfg(feature = "full")]
#[wasm_bindgen]
pub fn report(inputs: &str) -> JsValue {
    #[derive(serde::Deserialize)]
    struct Checked {
        path: String,
        fingerprint: Option<String>,
        check: Option<Check>,
    }
    respond(serde_json::from_str::<Vec<Checked>>(inputs).map_err(wrong_call).and_then(|inputs| {
        let mut triage = Triage::default();
        for Checked { path, fingerprint, check } in inputs {
            if check.is_none() && !fingerprint.as_ref().is_some_and(|print| triage.knows(print)) {
                return Err(wrong_call(format_args!(
                    "{path} has no check, and is no copy of an earlier input"
                )));
            }
            triage.add(path, fingerprint, || check.expect("only a copy lacks its check"));
        }
        let report = triage.finish();
        Ok((report.to_string(), report))
    }))
}

/// Compares two saved reports, and gives the table too.
#[cfg(feature = "full")]
#[wasm_bindgen(js_name = compareReports)]
pub fn compare_reports(before: &[u8], after: &[u8]) -> JsValue {
    respond(Report::parse(before).and_then(|before| {
        let comparison = triage::compare(&before, &Report::parse(after)?);
        Ok((comparison.to_string(), comparison))
    }))
}

/// Reads a sidecar's file.
#[cfg(feature = "full")]
#[wasm_bindgen(js_name = readSidecar)]
pub fn read_sidecar(bytes: &[u8]) -> JsValue {
    respond(Sidecar::parse(bytes))
}

#[cfg(feature = "full")]
pub fn wrong_call(problem: impl std::fmt::Display) -> Error {
    Diagnostic::error("invalid-option", problem.to_string()).into()
}

#[cfg(feature = "full")]
pub fn respond(outcome: Result<impl serde::Serialize, Error>) -> JsValue {
    match outcome {
        Ok(value) => reply::success(&reply::plain(&value)),
        Err(error) => reply::plain(&error),
    }
}
