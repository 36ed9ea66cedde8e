//! How the tables describe an operand.

use super::field::{Bits, Form, NO_BITS, Suffix, Test, bit, bits};

/// An operand of a row.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub kind: Kind,
    /// It is not printed when it does nothing.
    pub optional: bool,
    /// When the operand exists.
    pub when: Option<Test>,
}

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Dst {
        cc: Bits,
    },
    Dst2,
    /// `flip` is the bits of the number that are stored inverted.
    PredicateDst {
        index: usize,
        bits: Bits,
        flip: u32,
    },
    /// Three bits and a negation. With an index, it is one of a pair.
    Predicate {
        pair: Option<usize>,
        start: u8,
    },
    /// Three bits and no negation.
    PlainPredicate(u8),
    Source(SourceField),
    Address(AddressField),
    /// `Instruction::immediate`, in a notation.
    Number(Bits, Notation),
    Mask(Bits),
    /// A name that stands as an operand.
    Name(Suffix),
    /// `CC.LT`
    Condition(Bits),
    /// An offset from the next word.
    Relative,
    Absolute,
    /// Register `a` and what is added to it.
    Indirect {
        relative: bool,
    },
    /// A target in a constant buffer.
    ConstantTarget(AddressField),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Hexadecimal,
    SystemRegister,
    /// The operation of `FSWZADD` in each lane of a quad.
    QuadOperations,
    /// The rest only schedule, and the instruction does not keep them.
    Scoreboard,
    Count,
    Scoreboards,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Memory,
    Attribute,
    Constant,
    /// A register and an offset, printed as two operands.
    Bare,
}

#[derive(Clone, Copy, Debug)]
pub struct AddressField {
    pub space: Space,
    pub has_base: bool,
    pub offset: Bits,
    /// The offset counts in units of `1 << shift` bytes.
    pub shift: u32,
}

/// The constant buffer of an [`AddressField`].
pub const ADDRESS_SLOT: Bits = bits(36, 5);
/// The constant buffer of a source, and its offset in words.
pub const CONSTANT_SLOT: Bits = bits(34, 5);
pub const CONSTANT_OFFSET: Bits = bits(20, 14);
pub const FULL_MASK: u32 = 0xffff;
pub const GUARD: u8 = 16;
pub const RELATIVE: Bits = bits(20, 24);
pub const WIDE: Bits = bits(20, 32);
/// A 20-bit immediate, whose sign lies apart.
pub const SHORT: Bits = bits(20, 19).then(56, 1);
/// The top 10 bits of each half of a pair.
pub const SHORT_HALVES: [Bits; 2] = [bits(20, 10), bits(30, 9).then(56, 1)];

pub const fn register_at(start: u8) -> Bits {
    bits(start, 8)
}

#[derive(Clone, Copy, Debug)]
pub struct SourceField {
    /// 0 for `a`, 1 for `b`, 2 for `c`.
    pub index: usize,
    pub origin: Origin,
    pub part: PartField,
    pub negate: Bits,
    pub absolute: Bits,
    pub invert: Bits,
}

#[derive(Clone, Copy, Debug)]
pub enum Origin {
    Register(u8),
    /// So many registers after the one at bit 20.
    After(u8),
    Zero,
    Constant,
    Immediate(Immediate),
    /// These two depend on the form.
    Second(Immediate),
    Third,
}

impl Origin {
    #[inline(always)]
    pub const fn in_form(self, form: Form) -> Self {
        match (self, form) {
            (Self::Second(_), Form::Register) => Self::Register(20),
            (Self::Second(_), Form::Constant) | (Self::Third, Form::RegisterConstant) => Self::Constant,
            (Self::Second(immediate), Form::Immediate) => Self::Immediate(immediate),
            (Self::Second(_) | Self::Third, _) => Self::Register(39),
            _ => self,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Immediate {
    Unsigned(Bits),
    Signed(Bits),
    /// Signed, but printed as its bits.
    SignedBits(Bits),
    /// Unsigned, and printed after a minus if it is negated.
    Magnitude(Bits),
    /// Signed if the type of `b` is.
    Typed(Bits),
    /// The 20 bits of `R2P`, which are [`FULL_MASK`] unless printed.
    Mask,
    /// The top bits of an f32.
    Single(Bits),
    /// The top 20 bits of an f64.
    Double,
    ShortHalves,
    WideHalves,
    /// A float of the type that a conversion reads.
    Converted,
}

/// The field that picks a piece of a source.
#[derive(Clone, Copy, Debug)]
pub enum PartField {
    None,
    /// A swizzle of a half pair.
    Pair(u8),
    /// A constant in place of a half pair.
    Broadcast,
    /// One bit: the low half, which is not printed, or the high one.
    Half(u8),
    /// Two bits: the whole, the low half or the high one.
    WholeOrHalf(u8),
    /// Two bits: a byte.
    Byte(u8),
    /// Two bits: a byte offset into a value of the type that a conversion reads.
    Converted,
    /// One bit: a half, if a conversion reads one.
    ConvertedHalf,
    /// Three bits: one of four bytes, one of two halves, or the whole.
    Video(u8),
    /// Four bits: one of these orders of bytes, written the highest first. The fifth is not printed.
    Bytes(u8, &'static [u16]),
}

impl PartField {
    #[inline(always)]
    pub const fn bits(self) -> Bits {
        match self {
            Self::None | Self::Broadcast => NO_BITS,
            Self::Half(start) => bit(start),
            Self::Pair(start) | Self::WholeOrHalf(start) | Self::Byte(start) => bits(start, 2),
            Self::Converted => bits(41, 2),
            Self::ConvertedHalf => bit(41),
            Self::Video(start) => bits(start, 3),
            Self::Bytes(start, _) => bits(start, 4),
        }
    }
}

pub const fn slot(kind: Kind) -> Slot {
    Slot { kind, optional: false, when: None }
}

pub const fn source(index: usize, origin: Origin) -> Slot {
    slot(Kind::Source(SourceField {
        index,
        origin,
        part: PartField::None,
        negate: NO_BITS,
        absolute: NO_BITS,
        invert: NO_BITS,
    }))
}

impl Slot {
    pub const fn optional(self) -> Self {
        Self { optional: true, ..self }
    }

    pub const fn when(self, test: Test) -> Self {
        Self { when: Some(test), ..self }
    }

    pub const fn negate(mut self, position: u8) -> Self {
        self.source().negate = bit(position);
        self
    }

    pub const fn absolute(mut self, position: u8) -> Self {
        self.source().absolute = bit(position);
        self
    }

    pub const fn invert(mut self, position: u8) -> Self {
        self.source().invert = bit(position);
        self
    }

    pub const fn part(mut self, part: PartField) -> Self {
        self.source().part = part;
        self
    }

    const fn source(&mut self) -> &mut SourceField {
        match &mut self.kind {
            Kind::Source(field) => field,
            _ => panic!("a table modifies an operand that is not a source"),
        }
    }

    #[inline(always)]
    pub fn exists(&self, word: u64) -> bool {
        self.when.is_none_or(|test| test(word))
    }
}
