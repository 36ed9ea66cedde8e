//! The AMD RDNA front end of shaderlift.

pub mod isa;
pub mod lift;
pub mod format;
