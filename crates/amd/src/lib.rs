//! The AMD RDNA front end of shaderlift.

pub mod image;
pub mod isa;
pub mod lift;
pub mod format;
pub mod flow;
