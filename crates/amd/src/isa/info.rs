//! What the tables say about an opcode.

use super::{Encoding, Type};

/// A GPU whose instruction set is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Chip {
    /// Navi 10.
    Gfx1010,
    /// The PS5.
    Gfx1013,
    /// Navi 21.
    Gfx1030,
}

impl Chip {
    pub const ALL: [Self; 3] = [Self::Gfx1010, Self::Gfx1013, Self::Gfx1030];

    /// LLVM's name for the chip.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Gfx1010 => "gfx1010",
            Self::Gfx1013 => "gfx1013",
            Self::Gfx1030 => "gfx1030",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|chip| chip.name() == name)
    }
}

/// One row of the opcode tables.
#[derive(Debug)]
pub struct Info {
    /// LLVM's mnemonic, without a suffix for the encoding.
    pub name: &'static str,
    /// The shortest encoding. Most of VOP1, VOP2, VOPC and VINTRP also have a VOP3 form.
    pub encoding: Encoding,
    /// The number within `encoding` on each of [`Chip::ALL`] that has the instruction.
    pub numbers: [Option<u16>; Chip::ALL.len()],
    pub dst: Type,
    /// Each of the [`Fields`](super::Fields) says which operands these are.
    pub src: [Type; 3],
    pub flags: Flags,
}

impl Info {
    /// Whether the opcode has any of `flags`.
    pub const fn has(&self, flags: Flags) -> bool {
        self.flags.0 & flags.0 != 0
    }

    /// The opcode's number on `chip`, if it exists there.
    pub const fn number(&self, chip: Chip) -> Option<u16> {
        self.numbers[chip as usize]
    }
}

/// A set of properties of an opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flags(u64);

macro_rules! flags {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Bit { $($name,)* }
        impl Flags { $($(#[$doc])* pub const $name: Self = Self(1 << Bit::$name as u64);)* }
    };
}

flags! {
    /// The immediate is a branch distance in words.
    BRANCH,
    /// A SOPP instruction that has no immediate.
    NO_IMMEDIATE,
    /// The instruction is the PS5's own, and LLVM does not know it.
    PS5_ONLY,
    /// Combines its source with EXEC, into EXEC, and saves the old or the new mask.
    SETS_EXEC,

    /// Writes a lane mask: a comparison or a carry-out.
    SDST,
    /// A comparison whose result goes to EXEC.
    CMPX,
    /// `src[2]` is the destination.
    ACCUMULATE,
    /// `src[1]` is the literal.
    LITERAL_FACTOR,
    /// `src[2]` is the literal.
    LITERAL_ADDEND,
    /// Takes `clamp` in VOP3. Everything but a comparison takes it in SDWA. Float sources take `abs` and `neg`.
    CLAMP,
    /// Takes an output modifier in VOP3.
    OMOD,
    /// Takes `op_sel` in VOP3.
    OP_SEL,
    /// A VOP1 or VOP2 operation that has no VOP3 form.
    NO_VOP3,
    /// Has an SDWA form.
    SDWA,
    /// Has DPP16 and DPP8 forms. LLVM does not know those of comparisons.
    DPP,
    /// Reads an attribute; decodes to [`Interp`](super::Interp).
    INTERPOLATE,
    /// `v_fma_mix*`: `op_sel_hi` chooses each source's precision.
    MIX,

    /// Reads memory into registers.
    LOAD,
    /// Writes registers to memory.
    STORE,
    ATOMIC,
    /// A DS access to two addresses.
    TWO_OFFSETS,
    /// Global wave synchronization.
    GWS,

    /// An image instruction that takes an S#.
    SAMPLER,
    GATHER,
    /// The data may be 16-bit.
    D16,
    /// `_o`: the addresses include packed texel offsets.
    OFFSET,
    /// `_b`: the addresses include a level bias.
    BIAS,
    /// `_c`: the addresses include a depth reference.
    COMPARE,
    /// `_d`, `_cd`: the addresses include gradients.
    GRADIENTS,
    /// `_g16`: the gradients are 16-bit.
    G16,
    /// `_l`, `_mip`: the addresses include a level.
    LOD,
    /// `_lz`: the level is zero.
    LOD_ZERO,
    /// `_cl`: the addresses include a minimum level.
    LOD_CLAMP,
}

impl Flags {
    pub const NONE: Self = Self(0);

    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl std::ops::BitOr for Flags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}
