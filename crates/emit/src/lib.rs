//! The back ends: SPIR-V and GLASM from a structured tree, and text from that SPIR-V.

#[cfg(feature = "glasm")]
mod glasm;
mod spirv;
#[cfg(feature = "wgsl")]
mod wgsl;

#[cfg(feature = "glasm")]
pub use glasm::glasm;
pub use spirv::spirv;
#[cfg(feature = "wgsl")]
pub use wgsl::wgsl;

/// The name of every module's entry point.
pub const ENTRY_POINT: &str = "main";

/// How deep branches and loops may nest.
pub const MAX_NESTING: usize = 250;

/// The same in the portable profile. Chromium takes 62 levels, and a bounds check adds one.
pub const MAX_PORTABLE_NESTING: usize = 60;

/// The same in GLASM, where a bounds check and an atomic's loop add a level each.
pub const MAX_GLASM_NESTING: usize = 60;

/// A module as text that `spirv-as` assembles.
#[cfg(feature = "spvasm")]
pub fn spvasm(words: &[u32]) -> Result<String, shaderlift_ir::Diagnostic> {
    use rspirv::binary::Disassemble;
    use shaderlift_ir::{Code, Diagnostic};

    match rspirv::dr::load_words(words) {
        Ok(module) => Ok(module.disassemble() + "\n"),
        Err(error) => Err(Diagnostic::error(Code::Internal, format!("the SPIR-V does not parse: {error}"))),
    }
}
