//! Reads the pipeline registers that every stage has.

use shaderlift_input::amd::{LDS_BYTES, SCRATCH_BYTES, WAVE_SIZE};
use shaderlift_input::{Finding, State};
use shaderlift_ir::Stage;
use shaderlift_ir::numerals::push_decimal;

use super::MAX_USER_SGPRS;
use crate::lift::FloatMode;

/// In the merged stages, the SGPRs below this one are the hardware's.
pub(crate) const FIRST_MERGED_USER_SGPR: u8 = 8;
const LDS_GRANULE: u32 = 512;
const SCRATCH_GRANULE: u32 = 1024;

/// The unit that runs a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HardwareStage {
    Cs,
    Ps,
    Vs,
    Gs,
    Hs,
}

/// One shader's registers.
#[derive(Clone, Copy)]
pub(crate) struct Registers<'a> {
    pub state: &'a State,
    pub unit: HardwareStage,
    /// In a capture a register that is not listed is zero. In a container it is unknown.
    pub is_captured: bool,
}

impl<'a> Registers<'a> {
    pub fn new(state: &'a State, stage: Stage, is_captured: bool) -> Self {
        let is_ngg =
            || state.has("SPI_SHADER_PGM_RSRC1_GS") || !is_captured && state.bit("VGT_SHADER_STAGES_EN", 13);
        let unit = match stage {
            Stage::Compute => HardwareStage::Cs,
            Stage::Fragment => HardwareStage::Ps,
            Stage::TessControl => HardwareStage::Hs,
            Stage::Geometry | Stage::Mesh => HardwareStage::Gs,
            Stage::Vertex | Stage::TessEval if is_ngg() => HardwareStage::Gs,
            Stage::Vertex | Stage::TessEval | Stage::GeometryCopy => HardwareStage::Vs,
        };
        Registers { state, unit, is_captured }
    }

    pub fn knows(self, register: &str) -> bool {
        self.is_captured || self.state.has(register)
    }

    /// What a register says, if it is known.
    pub fn finding<T>(self, register: &str, read: impl FnOnce(u32) -> T) -> Option<Finding<T>> {
        Some(Finding::given(read(self.word(register)?), register))
    }

    pub fn word(self, register: &str) -> Option<u32> {
        self.state.find(register).or(self.is_captured.then_some(0))
    }

    fn suffix(self) -> &'static str {
        ["CS", "PS", "VS", "GS", "HS"][self.unit as usize]
    }

    /// The name of `PGM_RSRC1`, `2` or `3`.
    pub fn rsrc(self, number: u8) -> &'static str {
        macro_rules! names {
            ($start:literal $end:literal) => {
                [concat!($start, 1, $end), concat!($start, 2, $end), concat!($start, 3, $end)]
            };
        }
        let names = match self.unit {
            HardwareStage::Cs => names!("COMPUTE_PGM_RSRC" ""),
            HardwareStage::Ps => names!("SPI_SHADER_PGM_RSRC" "_PS"),
            HardwareStage::Vs => names!("SPI_SHADER_PGM_RSRC" "_VS"),
            HardwareStage::Gs => names!("SPI_SHADER_PGM_RSRC" "_GS"),
            HardwareStage::Hs => names!("SPI_SHADER_PGM_RSRC" "_HS"),
        };
        names[usize::from(number) - 1]
    }

    pub fn is_merged(self) -> bool {
        matches!(self.unit, HardwareStage::Gs | HardwareStage::Hs)
    }

    pub fn wave_size(self, witness: &str) -> Option<Finding<u32>> {
        if let Some(size) = self.state.find(WAVE_SIZE) {
            return Some(Finding::given(size, witness));
        }
        let (register, bit) = match self.unit {
            HardwareStage::Cs => ("COMPUTE_DISPATCH_INITIATOR", 15),
            HardwareStage::Ps => ("SPI_PS_IN_CONTROL", 15),
            HardwareStage::Hs => ("VGT_SHADER_STAGES_EN", 21),
            HardwareStage::Gs => ("VGT_SHADER_STAGES_EN", 22),
            HardwareStage::Vs => ("VGT_SHADER_STAGES_EN", 23),
        };
        self.finding(register, |word| if word >> bit & 1 != 0 { 32 } else { 64 })
    }

    pub fn float_mode(self) -> Option<Finding<FloatMode>> {
        self.finding(self.rsrc(1), FloatMode::from_rsrc1)
    }

    /// Whether a binary16 result that overflows is clamped to the largest finite value.
    pub fn clamps_half_overflow(self) -> bool {
        let bit = match self.unit {
            HardwareStage::Cs => 26,
            HardwareStage::Ps => 29,
            HardwareStage::Hs => 30,
            HardwareStage::Vs | HardwareStage::Gs => 31,
        };
        self.state.bit(self.rsrc(1), bit)
    }

    pub fn first_user_sgpr(self) -> u8 {
        if self.is_merged() { FIRST_MERGED_USER_SGPR } else { 0 }
    }

    pub fn user_sgprs(self) -> Option<Finding<u32>> {
        let sixth_bit = u32::from(self.unit != HardwareStage::Cs) << 5;
        self.finding(self.rsrc(2), |word| (word >> 1 & 31 | word >> 22 & sixth_bit).min(MAX_USER_SGPRS))
    }

    /// The first `count` words of user data.
    pub fn user_data(self, count: u32) -> Vec<u32> {
        let mut name = String::with_capacity(32);
        match self.unit {
            HardwareStage::Cs => name.push_str("COMPUTE_USER_DATA_"),
            _ => name.extend(["SPI_SHADER_USER_DATA_", self.suffix(), "_"]),
        }
        let start = name.len();
        let word = |index: u32| {
            name.truncate(start);
            push_decimal(&mut name, index.into());
            self.state.get(&name)
        };
        (0..count).map(word).collect()
    }

    /// What s0 and s1 of a merged stage hold.
    pub fn user_data_address(self) -> [u32; 2] {
        let names = match self.unit {
            HardwareStage::Gs => ["SPI_SHADER_USER_DATA_ADDR_LO_GS", "SPI_SHADER_USER_DATA_ADDR_HI_GS"],
            HardwareStage::Hs => ["SPI_SHADER_USER_DATA_ADDR_LO_HS", "SPI_SHADER_USER_DATA_ADDR_HI_HS"],
            HardwareStage::Vs => ["SPI_SHADER_USER_DATA_ADDR_LO_VS", "SPI_SHADER_USER_DATA_ADDR_HI_VS"],
            HardwareStage::Cs | HardwareStage::Ps => return [0; 2],
        };
        names.map(|name| self.state.get(name))
    }

    /// The bytes of LDS in a workgroup. Where a container states none, the driver may still add some.
    pub fn shared_bytes(self) -> Option<u32> {
        if self.state.has(LDS_BYTES) {
            return Some(self.state.get(LDS_BYTES));
        }
        let (high, low) = match self.unit {
            HardwareStage::Cs => (23, 15),
            HardwareStage::Gs => (26, 19),
            HardwareStage::Hs => (26, 18),
            HardwareStage::Ps => (15, 8),
            HardwareStage::Vs => return Some(0),
        };
        Some(self.state.bits(self.rsrc(2), high, low) * LDS_GRANULE)
            .filter(|&bytes| self.is_captured || bytes != 0)
    }

    /// The bytes of scratch memory for one lane.
    pub fn scratch_bytes(self, wave_size: u32) -> Option<u32> {
        if self.state.has(SCRATCH_BYTES) {
            return Some(self.state.get(SCRATCH_BYTES));
        }
        let ring = if self.unit == HardwareStage::Cs { "COMPUTE_TMPRING_SIZE" } else { "SPI_TMPRING_SIZE" };
        let granules = self.word(ring)? >> 12 & 0x1fff;
        let is_enabled = granules != 0 && self.state.bit(self.rsrc(2), 0);
        Some(u32::from(is_enabled) * granules * SCRATCH_GRANULE / wave_size)
    }

    pub fn vgpr_count(self, wave_size: u32) -> u16 {
        if !self.knows(self.rsrc(1)) {
            return 256;
        }
        ((self.state.bits(self.rsrc(1), 5, 0) + 1) * (256 / wave_size)).min(256) as u16
    }

    /// The first VGPR that the halves of a wave64 share, if there are any.
    pub fn first_shared_vgpr(self) -> Option<u32> {
        let count = match self.unit {
            HardwareStage::Cs => self.state.bits(self.rsrc(3), 3, 0),
            _ => self.state.bits(self.rsrc(2), 31, 28),
        };
        (count != 0).then(|| u32::from(self.vgpr_count(64))).filter(|&first| first < 256)
    }
}

/// The address of the tessellation factors, from the control shader's registers.
pub(crate) fn factor_ring(state: &State) -> [u32; 2] {
    let base = state.get("VGT_TF_MEMORY_BASE");
    [base << 8, base >> 24 | state.bits("VGT_TF_MEMORY_BASE_HI", 7, 0) << 8]
}
