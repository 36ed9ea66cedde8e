//! Reads the bit fields and operands of one instruction.

use super::{DecodeErrorKind, Decoded, Decoder};
use crate::isa::{Chip, EXEC_LO, Info, InlineFloat, M0, Opcode, Operand, Special, TTMP0, Type};

/// The operand code of `null`, which also stands for `off`.
pub(super) const NULL: u32 = 125;
pub(super) const LITERAL: u32 = 255;
pub(super) const FIRST_VGPR: u32 = 256;

pub(super) struct Reader<'a> {
    words: &'a [u32],
    /// The first two words.
    bits: u64,
    /// How many words come before the literal.
    count: usize,
    has_literal: bool,
    decoder: Decoder,
    pub opcode: Opcode,
    pub info: &'static Info,
}

impl<'a> Reader<'a> {
    pub fn new(words: &'a [u32], count: usize, opcode: Opcode, decoder: Decoder) -> Self {
        let word = |index: usize| u64::from(words.get(index).copied().unwrap_or(0));
        let bits = word(0) | word(1) << 32;
        Self { words, bits, count, has_literal: false, decoder, opcode, info: opcode.info() }
    }

    /// In bytes.
    pub fn length(&self) -> u8 {
        (self.count as u8 + u8::from(self.has_literal)) * 4
    }

    /// Whether the chip is the PS5's, or may be.
    pub fn ps5(&self) -> bool {
        matches!(self.decoder.chip, None | Some(Chip::Gfx1013))
    }

    /// Whether the chip is a full RDNA 2, or may be.
    pub fn rdna2(&self) -> bool {
        matches!(self.decoder.chip, None | Some(Chip::Gfx1030))
    }

    pub fn field(&self, low: u32, count: u32) -> u32 {
        (self.bits >> low & ((1 << count) - 1)) as u32
    }

    pub fn bit(&self, index: u32) -> bool {
        self.bits >> index & 1 != 0
    }

    /// Requires a field to be zero.
    pub fn reserved(&self, low: u32, count: u32) -> Decoded<()> {
        allow(self.field(low, count) == 0)
    }

    /// Takes `count` more words into the instruction.
    pub fn extend(&mut self, count: usize) -> Decoded<&'a [u32]> {
        let start = self.count;
        self.count += count;
        self.words.get(start..self.count).ok_or(DecodeErrorKind::Truncated)
    }

    pub fn literal(&mut self) -> Decoded<Operand> {
        self.has_literal = true;
        let &word = self.words.get(self.count).ok_or(DecodeErrorKind::Truncated)?;
        Ok(Operand::Literal(word))
    }

    /// Any source, from its 8-bit or 9-bit code.
    pub fn source(&mut self, code: u32, ty: Type) -> Decoded<Operand> {
        Ok(match code {
            _ if ty == Type::None => Operand::None,
            0..=127 => self.sgpr(code, ty)?,
            FIRST_VGPR.. if ty != Type::Mask => self.vgpr(code - FIRST_VGPR, ty)?,
            235 => Operand::Special(Special::SharedBase),
            236 => Operand::Special(Special::SharedLimit),
            237 => Operand::Special(Special::PrivateBase),
            238 => Operand::Special(Special::PrivateLimit),
            239 => Operand::Special(Special::PopsExitingWaveId),
            251 => Operand::Special(Special::Vccz),
            252 => Operand::Special(Special::Execz),
            253 => Operand::Special(Special::Scc),
            // ACO gives a wave32 mask as a literal. How one would widen to 64 lanes is unknown.
            LITERAL if !self.decoder.wave64 => self.literal()?,
            _ if ty == Type::Mask => return Err(DecodeErrorKind::BadOperand),
            128..=192 => Operand::Int((code - 128) as i8),
            193..=208 => Operand::Int(-((code - 192) as i8)),
            240..=248 => Operand::Float(InlineFloat::ALL[code as usize - 240]),
            254 if self.dwords(ty) == 1 => Operand::Special(Special::LdsDirect),
            LITERAL => self.literal()?,
            _ => return Err(DecodeErrorKind::BadOperand),
        })
    }

    /// A source of the scalar unit, which can see neither VGPRs nor the LDS.
    pub fn scalar_source(&mut self, code: u32, ty: Type) -> Decoded<Operand> {
        match self.source(code, ty)? {
            Operand::Vgpr(_) | Operand::Special(Special::LdsDirect) => Err(DecodeErrorKind::BadOperand),
            operand => Ok(operand),
        }
    }

    /// Scalar registers, which must be aligned and lie within one of the groups that make up the file.
    pub fn sgpr(&self, code: u32, ty: Type) -> Decoded<Operand> {
        let count = self.dwords(ty);
        let limit = match code as u8 {
            _ if count == 0 => return Ok(Operand::None),
            _ if code == NULL => return Ok(Operand::Null),
            // ACO and the PS5's compiler let operands run on from s105 into VCC.
            0..TTMP0 => TTMP0,
            TTMP0..M0 => M0,
            M0 => M0 + 1,
            _ => EXEC_LO + 2,
        };
        if (count == 1 || code.is_multiple_of(count.min(4))) && code + count <= u32::from(limit) {
            Ok(Operand::Sgpr(code as u8))
        } else {
            Err(DecodeErrorKind::BadOperand)
        }
    }

    pub fn vgpr(&self, number: u32, ty: Type) -> Decoded<Operand> {
        match self.dwords(ty) {
            0 => Ok(Operand::None),
            count => vgprs(number, count).map(Operand::Vgpr),
        }
    }

    pub fn dwords(&self, ty: Type) -> u32 {
        u32::from(ty.dwords(self.decoder.wave64))
    }
}

/// Checks that `count` VGPRs from `first` exist.
pub(super) fn vgprs(first: u32, count: u32) -> Decoded<u8> {
    require(first + count <= 256).map(|()| first as u8)
}

/// Rejects a modifier unless `condition` holds.
pub(super) fn allow(condition: bool) -> Decoded<()> {
    condition.then_some(()).ok_or(DecodeErrorKind::BadModifier)
}

/// Rejects an operand unless `condition` holds.
pub(super) fn require(condition: bool) -> Decoded<()> {
    condition.then_some(()).ok_or(DecodeErrorKind::BadOperand)
}
