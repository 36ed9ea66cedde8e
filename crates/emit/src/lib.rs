//! The back ends: SPIR-V and GLASM from a structured tree, and text from that SPIR-V.

#[cfg(feature = "wgsl")]
mod convert;
#[cfg(feature = "glasm")]
mod glasm;
mod spirv;

#[cfg(feature = "wgsl")]
pub use convert::{Conversion, Converted, Language, Origin, convert, wgsl};
#[cfg(feature = "glasm")]
pub use glasm::{glasm, glasm_with_marks};
pub use spirv::{STRONG_SWAP, spirv, spirv_with_marks};

/// The name of every module's entry point.
pub const ENTRY_POINT: &str = "main";

/// How deep branches and loops may nest.
pub const MAX_NESTING: usize = 250;

/// The same in the portable profile. Chromium takes 62 levels, and a bounds check adds one.
pub const MAX_PORTABLE_NESTING: usize = 60;

/// The same in GLASM, where a bounds check and an atomic's loop add a level each.
pub const MAX_GLASM_NESTING: usize = 60;
