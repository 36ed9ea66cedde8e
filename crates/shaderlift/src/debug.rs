//! Follows one wave of a capture through its machine code, on the interpreter.

use shaderlift_sim::debug;
pub use shaderlift_sim::debug::{RegisterKind, Step, Stretch, Subject, Trace};

use crate::interpret::load;
use crate::{Error, Input, Options, reflect};

/// Runs as much of a capture as the subject depends on, and records the subject's wave.
///
/// # Errors
///
/// Fails if the subject never runs, or if something fails before it starts.
pub fn trace(input: Input, options: &Options, subject: Subject) -> Result<Trace, Error> {
    let (source, settings) = load(input, options)?;
    Ok(debug::trace(&source, settings, subject).map_err(reflect::diagnostic)?)
}

/// Runs the wave of a [`Trace::subject`] again, for its registers from step `first` on.
///
/// # Errors
///
/// Fails as [`trace`] does, and if the wave has no such step.
pub fn stretch(input: Input, options: &Options, subject: Subject, first: u32) -> Result<Stretch, Error> {
    let (source, settings) = load(input, options)?;
    Ok(debug::stretch(&source, settings, subject, first).map_err(reflect::diagnostic)?)
}
