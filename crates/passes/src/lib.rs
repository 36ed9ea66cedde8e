//! The passes of shaderlift, from wave form to a structured tree.
//!
//! They run in the order [`lower_waves`], [`legalize`], [`structure`], and none names an ISA.
//! For readable output, [`tidy`] comes second and [`structure_for_reading`] last.

mod fences;
mod legalize;
mod structure;
mod tidy;
mod twins;
mod waves;

pub use legalize::legalize;
pub use structure::{MAX_NESTING, structure, structure_for_reading};
pub use tidy::tidy;
pub use waves::{Form, forward_spills_early, lower_waves};
