//! Translates console shader dumps into SPIR-V and WGSL.
