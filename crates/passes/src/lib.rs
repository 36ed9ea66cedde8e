//! The passes of shaderlift, from wave form to a structured tree.
//!
//! They run in the order [`lower_waves`], [`legalize`], [`structure`], and none names an ISA.

mod fences;
mod legalize;
mod structure;
mod waves;

pub use legalize::legalize;
pub use structure::{MAX_NESTING, structure};
pub use waves::{Form, lower_waves};
