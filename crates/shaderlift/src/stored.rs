//! Opens the versioned JSON files that shaderlift itself writes.

use serde_json::Value;

use crate::{Diagnostic, Error};

/// The JSON of a file of the given `kind`, if it has the `version` that this release reads.
pub(crate) fn parse(bytes: &[u8], kind: &str, version: u32) -> Result<Value, Error> {
    let refuse = |code: &str, message: String, help: String| {
        Error::from(Diagnostic { help: Some(help), ..Diagnostic::error(code, message) })
    };
    let malformed = |problem: &dyn std::fmt::Display| {
        let help =
            format!("a {kind} is plain JSON, with no comments: an object with `\"version\": {version}`");
        refuse("malformed-input", format!("this is not a valid {kind}: {problem}"), help)
    };
    let text = shaderlift_input::decode_text(bytes).ok_or_else(|| malformed(&"it is not text"))?;
    let value: Value = serde_json::from_str(&text).map_err(|error| malformed(&error))?;
    let stated =
        value.as_object().into_iter().flatten().find(|(key, _)| key.trim().eq_ignore_ascii_case("version"));
    match stated.map(|(_, stated)| stated.as_u64().ok_or(stated)) {
        Some(Ok(stated)) if stated == u64::from(version) => Ok(value),
        Some(Ok(stated)) => {
            let message = format!("the {kind} has version {stated}, and only version {version} is read");
            Err(refuse("foreign-input", message, "use a newer shaderlift".into()))
        }
        Some(Err(stated)) => Err(malformed(&format_args!("its version is {stated}, not a whole number"))),
        None => Err(malformed(&"it has no `version`")),
    }
}
