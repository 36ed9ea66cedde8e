//! Registers, predicates and the other things that an instruction reads.

/// A 32-bit register. Wider values lie in consecutive ones, the low half first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Register(pub u8);

impl Register {
    /// RZ: reads as 0 and drops what is written.
    pub const ZERO: Self = Self(255);

    /// The register `count` further on. What follows RZ is RZ.
    #[must_use]
    pub const fn plus(self, count: u8) -> Self {
        Self(self.0.saturating_add(count))
    }
}

/// One of P0 to P6, or PT as number 7. A result is never negated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Predicate {
    pub index: u8,
    pub negated: bool,
}

impl Predicate {
    /// PT: reads as true and drops what is written.
    pub const TRUE: Self = Self::new(7);
    pub const FALSE: Self = Self { index: 7, negated: true };

    pub const fn new(index: u8) -> Self {
        Self { index, negated: false }
    }
}

/// Where a source comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Register(Register),
    /// `c[slot][offset]`, in bytes.
    Constant {
        slot: u8,
        offset: i32,
    },
    /// Expanded to 32 bits: a signed integer, an f32, two f16, or the **high** half of an f64.
    Immediate(u32),
}

/// The piece of an operand that is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// All of it; of a half pair, `H1_H0`.
    Whole,
    Byte(u8),
    /// Of a half pair, that half twice: `H0_H0` or `H1_H1`.
    Half(u8),
    /// In place of a half pair, one f32 for both halves. A constant always is.
    F32,
    /// The four bytes that `VABSDIFF4` reads, numbered across `a` then `b`, the lowest first.
    Bytes([u8; 4]),
}

/// An operand with what is done to it: first `part`, then `absolute`, then `negate`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Source {
    pub operand: Operand,
    pub part: Part,
    pub absolute: bool,
    pub negate: bool,
    /// `~`
    pub invert: bool,
}

impl Source {
    pub const ZERO: Self = Self {
        operand: Operand::Register(Register::ZERO),
        part: Part::Whole,
        absolute: false,
        negate: false,
        invert: false,
    };

    /// The register that it names, or RZ.
    pub const fn register(self) -> Register {
        match self.operand {
            Operand::Register(register) => register,
            _ => Register::ZERO,
        }
    }
}

/// `[base + offset]`, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub base: Register,
    pub offset: i32,
    /// The constant buffer, where the address is in one.
    pub slot: u8,
}

/// Where a branch, a call or a push leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    None,
    /// An offset in the code, to which `BRX` adds register `a`. It may lie outside the code.
    Offset(i64),
    /// `JMP`, `JCAL`, and `JMX`, which adds register `a`: an address from the base of all programs.
    Absolute(i64),
    /// The word at [`Instruction::address`](super::Instruction::address) in a constant buffer.
    /// It is absolute for the same three opcodes, and otherwise counts from the next word.
    Constant,
}
