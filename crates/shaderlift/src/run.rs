//! A translation made ready to execute.

use crate::Translation;
use serde::Serialize;
use shaderlift_job::{Job, Output, Placement};

/// A job for a runner, and the meaning of its resources and readbacks.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Run {
    /// The plan that the job executes.
    pub translation: Translation,
    /// The work, with SPIR-V or WGSL as [`Options::to`](crate::Options::to) asked.
    pub job: Job,
    /// The capture's outputs; for a bare dump, its targets and writable resources.
    /// [`Output::assemble`] makes each from the readbacks.
    pub outputs: Vec<Output>,
    /// Where the capture's files lie in the job's buffers.
    pub placements: Vec<Placement>,
    /// Whether the resources are made up, as they are for a bare dump.
    pub stand_ins: bool,
}
