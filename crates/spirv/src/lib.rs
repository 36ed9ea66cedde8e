//! SPIR-V as data: reads it in binary or as text, prints it, explains it, describes its interface,
//! and rewrites a stranger's module into the part of SPIR-V that naga translates faithfully.
//!
//! Numbers come from rspirv. The names, classes and operands of the Khronos grammar come from rspirv2.

mod assemble;
mod debug_lines;
mod disassemble;
pub mod explain;
mod grammar;
mod index;
pub mod interface;
mod module;
mod names;
mod number;
mod portable;
mod tables;

pub use assemble::assemble;
pub use debug_lines::with_debug_lines;
pub use disassemble::{HEADER_LINES, disassemble, instruction_texts};
pub use module::{Instruction, Module};
pub use portable::{Portable, Preview, Settings, make_portable};
