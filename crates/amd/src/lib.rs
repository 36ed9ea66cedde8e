//! The AMD RDNA front end of shaderlift.

pub mod isa;
