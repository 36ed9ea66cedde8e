//! Turns machine words into instructions.
//!
//! The decoder accepts what LLVM's disassembler accepts without a complaint, and the PS5's additions.

mod image;
mod lookup;
mod memory;
mod reader;
mod scalar;
mod vector;

use std::fmt;

use super::{Chip, Encoding, Instruction, Opcode};
use lookup::Lookup;
use reader::Reader;

/// Decodes the code of one chip and wave size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decoder {
    chip: Option<Chip>,
    wave64: bool,
}

/// Why the words at an offset are not an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DecodeError {
    /// In bytes.
    pub offset: u32,
    /// The first word, or 0 if there is none.
    pub word: u32,
    /// The opcode, if that much was understood.
    pub opcode: Option<Opcode>,
    pub kind: DecodeErrorKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecodeErrorKind {
    /// The code ends inside the instruction.
    Truncated,
    /// The offset is not a multiple of four.
    Misaligned,
    /// The chip has no such encoding or opcode.
    UnknownOpcode,
    /// An operand is reserved, of the wrong kind, misaligned, or runs off its register file.
    BadOperand,
    /// A field is reserved, or the opcode does not take it.
    BadModifier,
}

type Decoded<T> = Result<T, DecodeErrorKind>;

impl Decoder {
    /// Without a chip, the decoder takes every chip's opcodes, and the PS5's where they conflict.
    pub const fn new(chip: Option<Chip>, wave64: bool) -> Self {
        Self { chip, wave64 }
    }

    /// Decodes the instruction that starts `offset` bytes into `code`.
    #[inline(never)]
    pub fn decode(&self, code: &[u32], offset: u32) -> Result<Instruction, DecodeError> {
        self.decode_inline(code, offset)
    }

    /// The same for the one loop that most instructions go through.
    #[inline(always)]
    pub(crate) fn decode_inline(&self, code: &[u32], offset: u32) -> Result<Instruction, DecodeError> {
        let words = code.get(offset as usize / 4..).unwrap_or_default();
        let word = words.first().copied().unwrap_or(0);
        let error = |opcode, kind| DecodeError { offset, word, opcode, kind };
        if !offset.is_multiple_of(4) {
            return Err(error(None, DecodeErrorKind::Misaligned));
        }
        let (encoding, opcode, count) = self.identify(words).map_err(|kind| error(None, kind))?;
        let mut reader = Reader::new(words, count, opcode, *self);
        let fields = match encoding {
            Encoding::Sop1 | Encoding::Sop2 | Encoding::Sopc => reader.sop(),
            Encoding::Sopk => reader.sopk(),
            Encoding::Sopp => reader.sopp(),
            Encoding::Smem => reader.smem(),
            Encoding::Vop1 | Encoding::Vop2 | Encoding::Vopc => reader.vop(),
            Encoding::Vop3 => reader.vop3(),
            Encoding::Vop3p => reader.vop3p(),
            Encoding::Vintrp => reader.vintrp(),
            Encoding::Ds => reader.ds(),
            Encoding::Mubuf | Encoding::Mtbuf => reader.buffer(),
            Encoding::Flat | Encoding::Scratch | Encoding::Global => reader.flat(),
            Encoding::Mimg => reader.image(),
            Encoding::Exp => reader.export(),
        };
        let fields = fields.map_err(|kind| error(Some(opcode), kind))?;
        let (length, chip, wave64) = (reader.length(), self.chip, self.wave64);
        Ok(Instruction { offset, length, opcode, encoding, chip, wave64, fields })
    }

    /// Finds the encoding, the opcode, and the number of words that every such instruction has.
    #[inline(always)]
    fn identify(&self, words: &[u32]) -> Decoded<(Encoding, Opcode, usize)> {
        let &word = words.first().ok_or(DecodeErrorKind::Truncated)?;
        let (encoding, number, count) = classify(word, words.get(1)).ok_or(DecodeErrorKind::UnknownOpcode)?;
        let opcode = Lookup::of(self.chip).get(encoding, number).ok_or(DecodeErrorKind::UnknownOpcode)?;
        if words.len() < count {
            return Err(DecodeErrorKind::Truncated);
        }
        Ok((encoding, opcode, count))
    }
}

/// The encoding, the opcode's number in it, and the number of words that every such instruction has.
#[inline(always)]
fn classify(word: u32, second: Option<&u32>) -> Option<(Encoding, u32, usize)> {
    let field = |low: u32, count: u32| word >> low & ((1 << count) - 1);
    Some(match word >> 23 {
        0x000..=0x0f7 => (Encoding::Vop2, field(25, 6), 1),
        0x0f8..=0x0fb => (Encoding::Vopc, field(17, 8), 1),
        0x0fc..=0x0ff => (Encoding::Vop1, field(9, 8), 1),
        0x100..=0x15f => (Encoding::Sop2, field(23, 7), 1),
        0x160..=0x17c => (Encoding::Sopk, field(23, 5), 1),
        0x17d => (Encoding::Sop1, field(8, 8), 1),
        0x17e => (Encoding::Sopc, field(16, 7), 1),
        0x17f => (Encoding::Sopp, field(16, 7), 1),
        0x190..=0x197 => (Encoding::Vintrp, field(16, 2), 1),
        0x198 => (Encoding::Vop3p, field(16, 7), 2),
        0x1a8..=0x1af => (Encoding::Vop3, field(16, 10), 2),
        0x1b0..=0x1b7 => (Encoding::Ds, field(18, 8), 2),
        0x1b8..=0x1bf => match field(14, 2) {
            0 => (Encoding::Flat, field(18, 7), 2),
            1 => (Encoding::Scratch, field(18, 7), 2),
            2 => (Encoding::Global, field(18, 7), 2),
            _ => return None,
        },
        0x1c0..=0x1c7 => (Encoding::Mubuf, field(18, 8), 2),
        0x1d0..=0x1d7 => {
            let high = second.map_or(0, |second| second >> 21 & 1);
            (Encoding::Mtbuf, field(16, 3) | high << 3, 2)
        }
        0x1e0..=0x1e7 => (Encoding::Mimg, field(18, 7) | field(0, 1) << 7, 2),
        0x1e8..=0x1ef => (Encoding::Smem, field(18, 8), 2),
        0x1f0..=0x1f7 => (Encoding::Exp, 0, 2),
        _ => return None,
    })
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = self.word;
        let name = self.opcode.map_or("an instruction", Opcode::name);
        match self.kind {
            DecodeErrorKind::Truncated => write!(f, "the code ends inside {name}"),
            DecodeErrorKind::Misaligned => write!(f, "an instruction must start at a multiple of 4 bytes"),
            DecodeErrorKind::UnknownOpcode => {
                write!(f, "{word:#010x} is not an instruction of this chip")?;
                classify(word, None).map_or(Ok(()), |(encoding, number, _)| {
                    write!(f, " ({} opcode {number:#04x})", format!("{encoding:?}").to_uppercase())
                })
            }
            DecodeErrorKind::BadOperand => write!(f, "{name} ({word:#010x}) has an invalid operand"),
            DecodeErrorKind::BadModifier => write!(f, "{name} ({word:#010x}) has a reserved field set"),
        }
    }
}

impl std::error::Error for DecodeError {}
