//! What an instruction's meaning depends on, apart from registers and memory.

use shaderlift_ir::{Code, Diagnostic, Stage};

use crate::isa::Chip;

/// The high half of the flat addresses that lie in LDS. No guest memory is there.
pub const SHARED_APERTURE: u32 = 0x1000_0000;
/// The high half of the flat addresses that lie in scratch memory.
pub const PRIVATE_APERTURE: u32 = 0x2000_0000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Machine {
    pub chip: Chip,
    pub stage: Stage,
    /// 32 or 64.
    pub wave_size: u32,
    pub float_mode: FloatMode,
    /// From this VGPR on, the two halves of a wave64 see the same storage.
    pub first_shared_vgpr: Option<u8>,
    /// How many VGPRs a wave has, which bounds indexing by M0.
    pub vgpr_count: u16,
}

impl Machine {
    /// A machine in the usual float mode, with no shared VGPRs.
    pub const fn new(chip: Chip, stage: Stage, wave_size: u32) -> Self {
        Machine {
            chip,
            stage,
            wave_size,
            float_mode: FloatMode::USUAL,
            first_shared_vgpr: None,
            vgpr_count: 256,
        }
    }
}

/// The low ten bits of the MODE register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatMode(pub u16);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    NearestEven,
    Up,
    Down,
    TowardZero,
}

impl FloatMode {
    /// Rounds to even, flushes only binary32 denormals, and clamps NaN to zero.
    pub const USUAL: Self = FloatMode(0x1c0);

    /// The bits that a mode has.
    pub const BITS: u32 = 0x3ff;

    /// Warns if going to `new` brings in a way of rounding that is not translated.
    pub(crate) fn rounding_warning(self, new: Self) -> Option<Diagnostic> {
        let is_exact = new.rounding32() == Rounding::NearestEven
            && matches!(new.rounding16_64(), Rounding::NearestEven | Rounding::TowardZero);
        (!is_exact && (self.0 ^ new.0) & 15 != 0).then(|| {
            Diagnostic::warning(
                Code::Approximated,
                "the shader has a rounding mode, but hosts round to nearest",
            )
            .help("expect results to differ in their last bit")
        })
    }

    /// For `FP16_OVFL`, which no host has.
    pub(crate) fn overflow_warning() -> Diagnostic {
        let message =
            "the shader clamps binary16 overflow to the largest finite value, but hosts give infinity";
        Diagnostic::warning(Code::Approximated, message).help("check that no 16-bit result exceeds 65504")
    }

    /// From a `PGM_RSRC1` register.
    pub const fn from_rsrc1(rsrc1: u32) -> Self {
        FloatMode((rsrc1 >> 12 & 0xff | (rsrc1 >> 21 & 1) << 8 | (rsrc1 >> 23 & 1) << 9) as u16)
    }

    /// How binary32 results are rounded.
    pub const fn rounding32(self) -> Rounding {
        Self::rounding(self.0)
    }

    /// How binary16 and binary64 results are rounded.
    pub const fn rounding16_64(self) -> Rounding {
        Self::rounding(self.0 >> 2)
    }

    const fn rounding(bits: u16) -> Rounding {
        [Rounding::NearestEven, Rounding::Up, Rounding::Down, Rounding::TowardZero][bits as usize & 3]
    }

    /// Whether binary32 denormals survive, both as operands and as results.
    pub const fn keeps_denormals32(self) -> bool {
        self.0 >> 4 & 3 == 3
    }

    pub const fn keeps_denormals16_64(self) -> bool {
        self.0 >> 6 & 3 == 3
    }

    /// Whether `clamp` turns NaN into zero.
    pub const fn dx10_clamp(self) -> bool {
        self.0 >> 8 & 1 != 0
    }

    pub const fn ieee(self) -> bool {
        self.0 >> 9 & 1 != 0
    }
}
