//! Finds what keeps a set of shaders from translating.
//!
//! Workers call [`fingerprint`] on each entry, and [`check`] on those that are new. One [`Triage`]
//! gathers their results into a [`Report`], which is therefore the same however the work was shared.

mod cause;
mod check;
mod comparison;
mod features;
mod fingerprint;
mod report;
mod table;

pub use cause::{Cause, Status};
pub use check::{Check, CheckedShader, check};
pub use comparison::{CauseChange, Change, Comparison, compare};
pub use fingerprint::fingerprint;
pub use report::{Example, RankedCause, Report, ReportedInput, Tally, Triage, Usage};
