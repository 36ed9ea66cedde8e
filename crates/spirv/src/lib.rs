//! SPIR-V as input.
