//! The sm_53 instruction set: encodings, decoder, disassembler and assembler.
//!
//! ```
//! use shaderlift_maxwell::isa::{Opcode, decode};
//!
//! let instruction = decode(0x5c10_0000_0007_000a, 8)?;
//! assert_eq!(instruction.opcode, Opcode::IADD);
//! assert_eq!(instruction.to_string(), "IADD R10, R0, R0");
//! # Ok::<(), shaderlift_maxwell::isa::DecodeError>(())
//! ```

mod assemble;
mod decode;
mod field;
pub mod help;
mod instruction;
mod modifier;
mod number;
mod operand;
mod print;
mod slot;
mod tables;

pub use assemble::assemble;
pub use decode::{DecodeError, decode, instruction_offset};
pub use instruction::Instruction;
pub use modifier::{Condition, Dimension, Logic, Modifier, Opcode, Rounding, Type};
pub use operand::*;
pub use tables::{Encoding, encodings};
