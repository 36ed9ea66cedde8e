//! The instruction set: opcode tables, decoder and disassembler.
//!
//! ```
//! use shaderlift_amd::isa::{Chip, Decoder, Opcode};
//!
//! let instruction = Decoder::new(Some(Chip::Gfx1013), true).decode(&[0x0602_04f2], 0)?;
//! assert_eq!(instruction.opcode, Opcode::v_add_f32);
//! assert_eq!(instruction.to_string(), "v_add_f32_e32 v1, 1.0, v2");
//! # Ok::<(), shaderlift_amd::isa::DecodeError>(())
//! ```

mod decode;
pub mod help;
mod info;
mod instruction;
mod operand;
mod per_opcode;
mod print;
mod tables;

pub use decode::{DecodeError, DecodeErrorKind, Decoder};
pub use info::{Chip, Flags, Info};
pub use instruction::*;
pub use operand::*;
pub(crate) use per_opcode::PerOpcode;
pub use tables::Opcode;
