//! Saves the facts and names of the command line beside each input.

use std::ptr;

use shaderlift::triage;

use crate::destination::replace;
use crate::failure::Failure;
use crate::sources::Sources;

/// Adds to a sidecar that is there. Values that the input refuses are not saved.
pub fn save(sources: &Sources) -> bool {
    let mut last = None;
    sources.for_each(|source| {
        if last.replace(source.file).is_some_and(|last| ptr::eq(last, source.file)) {
            return Ok(());
        }
        let refuse = |reason: &dyn std::fmt::Display| {
            Failure::new("cannot-write", format_args!("the sidecar is not saved: {reason}"))
        };
        let path =
            source.file.sidecar_path().ok_or_else(|| refuse(&"standard input has no place for one"))?;
        let checked = source.open(|input, options| Ok(triage::check(input, options)));
        let checked = checked.map_err(|_| refuse(&"the input cannot be read"))?;
        if checked.shaders.is_empty()
            || checked.diagnostics.iter().any(|found| found.code == "invalid-option")
        {
            return Err(refuse(&"the options do not suit the input"));
        }
        let mut sidecar = source.file.sidecar()?;
        sidecar.record(sources.options.entry.as_ref().and(source.entry.as_deref()), &sources.options);
        replace(&path, sidecar.to_json().as_bytes()).map_err(|error| refuse(&error))
    })
}
