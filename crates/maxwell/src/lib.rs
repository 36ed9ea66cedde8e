//! The NVIDIA Maxwell front end.

pub mod isa;
pub mod lift;
