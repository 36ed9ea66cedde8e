//! Operands and their types.

/// The number of the low half of VCC among the scalar registers.
pub const VCC_LO: u8 = 106;
/// The number of the high half of VCC.
pub const VCC_HI: u8 = 107;
/// The number of the first of the 16 trap temporaries.
pub const TTMP0: u8 = 108;
/// The number of M0.
pub const M0: u8 = 124;
/// The number of the low half of EXEC.
pub const EXEC_LO: u8 = 126;
/// The number of the high half of EXEC.
pub const EXEC_HI: u8 = 127;

/// How an instruction reads or writes an operand. `B` is unsigned or plain bits, `I` signed, `F` float.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// There is no such operand.
    None,
    B16,
    I16,
    F16,
    B32,
    I32,
    F32,
    B64,
    I64,
    F64,
    B96,
    B128,
    B256,
    B512,
    /// Two unsigned halves in one register.
    PkB16,
    /// Two signed halves in one register.
    PkI16,
    /// Two half floats in one register.
    PkF16,
    /// One bit for each lane: one scalar register in wave32, two in wave64.
    Mask,
}

impl Type {
    /// How many registers the operand covers.
    pub const fn dwords(self, wave64: bool) -> u8 {
        match self {
            Self::None => 0,
            Self::B64 | Self::I64 | Self::F64 => 2,
            Self::Mask if wave64 => 2,
            Self::B96 => 3,
            Self::B128 => 4,
            Self::B256 => 8,
            Self::B512 => 16,
            _ => 1,
        }
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64 | Self::PkF16)
    }

    pub const fn is_signed(self) -> bool {
        matches!(self, Self::I16 | Self::I32 | Self::I64 | Self::PkI16)
    }

    pub const fn is_packed(self) -> bool {
        matches!(self, Self::PkB16 | Self::PkI16 | Self::PkF16)
    }

    /// Whether the operand is one half of a register.
    pub const fn is_half(self) -> bool {
        matches!(self, Self::B16 | Self::I16 | Self::F16)
    }
}

/// A register, or the first of several, or a constant. The opcode gives the width.
///
/// The decoder guarantees that every register covered exists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Operand {
    /// The instruction has no such operand, or it is `off`.
    #[default]
    None,
    /// A scalar register below 128, by its hardware number: s0 to s105, then [`VCC_LO`] and the rest.
    Sgpr(u8),
    Vgpr(u8),
    /// Reads as zero and discards writes, at any width.
    Null,
    /// An inline integer, from -16 to 64.
    Int(i8),
    Float(InlineFloat),
    /// The word that follows the instruction.
    Literal(u32),
    Special(Special),
}

impl Operand {
    pub const VCC: Self = Self::Sgpr(VCC_LO);
    pub const EXEC: Self = Self::Sgpr(EXEC_LO);

    /// The bits of a constant operand read as `ty`, or `None` if it is not a constant.
    ///
    /// Types of up to 32 bits get the 32 bits that a register would hold, before any half is selected. A
    /// lane mask gets 64 bits, of which wave32 uses the low half.
    pub const fn constant(self, ty: Type) -> Option<u64> {
        let wide = ty.dwords(true) > 1;
        Some(match self {
            Self::Null => 0,
            Self::Int(value) if wide => value as i64 as u64,
            Self::Int(value) => value as i32 as u32 as u64,
            Self::Float(value) if wide => value.f64_bits(),
            Self::Float(value) if matches!(ty, Type::F16 | Type::PkF16) => value.f16_bits() as u64,
            Self::Float(value) => value.f32_bits() as u64,
            Self::Literal(word) => match ty {
                Type::F64 => (word as u64) << 32,
                Type::I64 => word as i32 as i64 as u64,
                _ => word as u64,
            },
            _ => return None,
        })
    }
}

/// A floating-point constant that needs no literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InlineFloat {
    Half,
    MinusHalf,
    One,
    MinusOne,
    Two,
    MinusTwo,
    Four,
    MinusFour,
    /// 1 / 2π.
    InverseTau,
}

impl InlineFloat {
    /// In the order of their operand codes, from 240.
    pub const ALL: [Self; 9] = [
        Self::Half,
        Self::MinusHalf,
        Self::One,
        Self::MinusOne,
        Self::Two,
        Self::MinusTwo,
        Self::Four,
        Self::MinusFour,
        Self::InverseTau,
    ];

    pub const fn f16_bits(self) -> u16 {
        [0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118][self as usize]
    }

    pub const fn f32_bits(self) -> u32 {
        (f64::from_bits(self.f64_bits()) as f32).to_bits()
    }

    pub const fn f64_bits(self) -> u64 {
        let inverse_tau = f64::from_bits(0x3fc4_5f30_6dc9_c882);
        [0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0, inverse_tau][self as usize].to_bits()
    }
}

/// A read-only source that is neither a register nor a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Special {
    SharedBase,
    SharedLimit,
    PrivateBase,
    PrivateLimit,
    PopsExitingWaveId,
    /// 1 if VCC is zero.
    Vccz,
    /// 1 if EXEC is zero.
    Execz,
    Scc,
    /// The LDS value that M0 addresses.
    LdsDirect,
}
