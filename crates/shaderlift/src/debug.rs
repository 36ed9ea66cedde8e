//! Follows a capture: one wave through its machine code, on the interpreter, or its IR through the passes.

use shaderlift_sim::debug;
pub use shaderlift_sim::debug::{RegisterKind, Step, Stretch, Subject, Trace};

use crate::interpret::load;
use crate::pipeline::Pipeline;
use crate::prepare::bind_plan;
use crate::{Error, Input, Options, Run, reflect};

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

/// A module as one phase left it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Snapshot {
    /// From `resolve` on, since only then is memory bound.
    pub phase: &'static str,
    /// Its function and its interface.
    pub program: shaderlift_ir::Program,
    /// From `structure` on.
    pub tree: Option<shaderlift_ir::Tree>,
}

/// Prepares a capture, and keeps each module's IR after each phase.
///
/// # Errors
///
/// Fails as [`prepare`](crate::prepare) does.
pub fn prepare_with_snapshots(input: Input, options: &Options) -> Result<(Run, Vec<Snapshot>), Error> {
    let mut pipeline = Pipeline::open(input, options)?;
    pipeline.phases.snapshots = Some(Vec::new());
    pipeline.translate()?;
    let snapshots = pipeline.phases.snapshots.take().unwrap_or_default();
    Ok((bind_plan(pipeline)?, snapshots))
}
