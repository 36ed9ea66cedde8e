//! Reads the pipeline registers that every stage has.

use shaderlift_input::State;
use shaderlift_ir::Stage;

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
}

impl<'a> Registers<'a> {
    pub fn new(state: &'a State, stage: Stage) -> Self {
        let unit = match stage {
            Stage::Compute => HardwareStage::Cs,
            Stage::Fragment => HardwareStage::Ps,
            Stage::TessControl => HardwareStage::Hs,
            Stage::Geometry | Stage::Mesh => HardwareStage::Gs,
            Stage::Vertex | Stage::TessEval if state.has("SPI_SHADER_PGM_RSRC1_GS") => HardwareStage::Gs,
            Stage::Vertex | Stage::TessEval | Stage::GeometryCopy => HardwareStage::Vs,
        };
        Registers { state, unit }
    }

    fn suffix(self) -> &'static str {
        ["CS", "PS", "VS", "GS", "HS"][self.unit as usize]
    }

    /// The name of `PGM_RSRC1`, `2` or `3`.
    pub fn rsrc(self, number: u8) -> String {
        match self.unit {
            HardwareStage::Cs => format!("COMPUTE_PGM_RSRC{number}"),
            _ => format!("SPI_SHADER_PGM_RSRC{number}_{}", self.suffix()),
        }
    }

    pub fn is_merged(self) -> bool {
        matches!(self.unit, HardwareStage::Gs | HardwareStage::Hs)
    }

    pub fn wave_size(self) -> u32 {
        if self.state.has("wave_size") {
            return self.state.get("wave_size");
        }
        let (register, bit) = match self.unit {
            HardwareStage::Cs => ("COMPUTE_DISPATCH_INITIATOR", 15),
            HardwareStage::Ps => ("SPI_PS_IN_CONTROL", 15),
            HardwareStage::Hs => ("VGT_SHADER_STAGES_EN", 21),
            HardwareStage::Gs => ("VGT_SHADER_STAGES_EN", 22),
            HardwareStage::Vs => ("VGT_SHADER_STAGES_EN", 23),
        };
        if self.state.bit(register, bit) { 32 } else { 64 }
    }

    pub fn float_mode(self) -> FloatMode {
        FloatMode::from_rsrc1(self.state.get(&self.rsrc(1)))
    }

    pub fn first_user_sgpr(self) -> u8 {
        if self.is_merged() { FIRST_MERGED_USER_SGPR } else { 0 }
    }

    pub fn user_sgprs(self) -> u32 {
        let rsrc2 = self.rsrc(2);
        let sixth_bit = self.unit != HardwareStage::Cs && self.state.bit(&rsrc2, 27);
        (self.state.bits(&rsrc2, 5, 1) | u32::from(sixth_bit) << 5).min(MAX_USER_SGPRS)
    }

    /// The first `count` words of user data.
    pub fn user_data(self, count: u32) -> Vec<u32> {
        let name = |index: u32| match self.unit {
            HardwareStage::Cs => format!("COMPUTE_USER_DATA_{index}"),
            _ => format!("SPI_SHADER_USER_DATA_{}_{index}", self.suffix()),
        };
        (0..count).map(|index| self.state.get(&name(index))).collect()
    }

    /// What s0 and s1 of a merged stage hold.
    pub fn user_data_address(self) -> [u32; 2] {
        ["LO", "HI"]
            .map(|half| self.state.get(&format!("SPI_SHADER_USER_DATA_ADDR_{half}_{}", self.suffix())))
    }

    /// The bytes of LDS in a workgroup.
    pub fn shared_bytes(self) -> u32 {
        let (high, low) = match self.unit {
            HardwareStage::Cs => (23, 15),
            HardwareStage::Gs => (26, 19),
            HardwareStage::Hs => (26, 18),
            HardwareStage::Ps => (15, 8),
            HardwareStage::Vs => return 0,
        };
        self.state.bits(&self.rsrc(2), high, low) * LDS_GRANULE
    }

    /// The bytes of scratch memory for one lane.
    pub fn scratch_bytes(self, wave_size: u32) -> u32 {
        let ring = if self.unit == HardwareStage::Cs { "COMPUTE_TMPRING_SIZE" } else { "SPI_TMPRING_SIZE" };
        let enabled = self.state.bit(&self.rsrc(2), 0);
        u32::from(enabled) * self.state.bits(ring, 24, 12) * SCRATCH_GRANULE / wave_size
    }

    pub fn vgpr_count(self, wave_size: u32) -> u16 {
        ((self.state.bits(&self.rsrc(1), 5, 0) + 1) * (256 / wave_size)).min(256) as u16
    }

    /// The first VGPR that the halves of a wave64 share, if there are any.
    pub fn first_shared_vgpr(self) -> Option<u32> {
        let count = match self.unit {
            HardwareStage::Cs => self.state.bits(&self.rsrc(3), 3, 0),
            _ => self.state.bits(&self.rsrc(2), 31, 28),
        };
        (count != 0).then(|| u32::from(self.vgpr_count(64))).filter(|&first| first < 256)
    }
}

/// The address of the tessellation factors, from the control shader's registers.
pub(crate) fn factor_ring(state: &State) -> [u32; 2] {
    let base = state.get("VGT_TF_MEMORY_BASE");
    [base << 8, base >> 24 | state.bits("VGT_TF_MEMORY_BASE_HI", 7, 0) << 8]
}
