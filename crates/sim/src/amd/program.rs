//! One stage's code and registers, with the instructions that have been lifted so far.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use shaderlift_amd::isa::{Chip, Decoder, Instruction};
use shaderlift_amd::lift::{FloatMode, Machine};
use shaderlift_input::{GuestMemory, Source, State};
use shaderlift_ir::{Code, Diagnostic, Stage};

use super::fragment::{Fragment, deciding_register};
use super::{Gpu, Wave, inconsistent};
use crate::Result;
use crate::gpu::{CACHE_LIMIT, LIFTING_STEPS};

/// The hardware stage that runs a shader, which names its registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unit {
    Cs,
    Hs,
    Gs,
    Vs,
    Ps,
}

pub(super) struct Program<'s> {
    pub state: &'s State,
    pub unit: Unit,
    pub machine: Machine,
    pub address: u64,
    pub user_data: Vec<u32>,
    pub rsrc2: u32,
    pub lds_bytes: usize,
    /// How many waves have room in scratch memory, and the bytes for each.
    pub scratch: (u32, u32),
    code: &'s [u32],
    decoder: Decoder,
    instructions: FxHashMap<u64, Instruction>,
    /// By address, float mode, and the value of the deciding register.
    fragments: FxHashMap<(u64, u16, u32), Rc<Fragment>>,
}

impl<'s> Program<'s> {
    pub fn require(gpu: &Gpu, source: &'s Source, stage: Stage) -> Result<Self> {
        Self::find(gpu, source, stage)?
            .ok_or_else(|| inconsistent(format!("the capture has no {} shader", stage.name())))
    }

    pub fn find(gpu: &Gpu, source: &'s Source, stage: Stage) -> Result<Option<Self>> {
        let Some(shader) = source.shaders.iter().find(|shader| shader.stage == Some(stage)) else {
            return Ok(None);
        };
        let state = shader.state.as_ref().ok_or_else(|| inconsistent("a shader has no registers"))?;
        let wave_size = state.get("wave_size");
        if !matches!(wave_size, 32 | 64) {
            return Err(inconsistent(format!("a wave cannot have {wave_size} lanes")));
        }
        let (unit, suffix) = match stage {
            Stage::Compute => (Unit::Cs, ""),
            Stage::TessControl => (Unit::Hs, "_HS"),
            Stage::Fragment => (Unit::Ps, "_PS"),
            Stage::Geometry | Stage::Mesh => (Unit::Gs, "_GS"),
            Stage::Vertex | Stage::TessEval if state.has("SPI_SHADER_PGM_RSRC1_GS") => (Unit::Gs, "_GS"),
            Stage::Vertex | Stage::TessEval | Stage::GeometryCopy => (Unit::Vs, "_VS"),
        };
        let (prefix, ring) = if unit == Unit::Cs {
            ("COMPUTE", "COMPUTE_TMPRING_SIZE")
        } else {
            ("SPI_SHADER", "SPI_TMPRING_SIZE")
        };
        let [rsrc1, rsrc2, rsrc3] =
            [1, 2, 3].map(|index| state.get(&format!("{prefix}_PGM_RSRC{index}{suffix}")));
        let (user_words, lds_blocks, shared_vgprs) = match unit {
            Unit::Cs => (0, rsrc2 >> 15 & 0x1ff, rsrc3 & 15),
            Unit::Hs => (rsrc2 >> 27 & 1, rsrc2 >> 18 & 0x1ff, rsrc2 >> 28),
            Unit::Gs => (rsrc2 >> 27 & 1, rsrc2 >> 19 & 0xff, rsrc2 >> 28),
            Unit::Vs | Unit::Ps => (rsrc2 >> 27 & 1, 0, rsrc2 >> 28),
        };
        let user_word = |index: u32| state.get(&format!("{prefix}_USER_DATA{suffix}_{index}"));
        let own_vgprs = ((rsrc1 & 63) + 1) * (256 / wave_size);
        let shared_vgprs = if wave_size == 64 { shared_vgprs * 8 } else { 0 };
        let chip = gpu.settings.chip;
        Ok(Some(Program {
            state,
            unit,
            machine: Machine {
                float_mode: FloatMode::from_rsrc1(rsrc1),
                first_shared_vgpr: u8::try_from(own_vgprs).ok().filter(|_| shared_vgprs != 0),
                vgpr_count: (own_vgprs + shared_vgprs).min(256) as u16,
                ..Machine::new(chip.unwrap_or(Chip::Gfx1013), stage, wave_size)
            },
            address: shader.address.unwrap_or(0),
            user_data: (0..user_words << 5 | rsrc2 >> 1 & 31).map(user_word).collect(),
            rsrc2,
            lds_bytes: lds_blocks as usize * 512,
            scratch: (state.bits(ring, 11, 0), state.bits(ring, 24, 12) * 1024),
            code: &shader.code,
            decoder: Decoder::new(chip, wave_size == 64),
            instructions: FxHashMap::default(),
            fragments: FxHashMap::default(),
        }))
    }

    pub fn wave_size(&self) -> usize {
        self.machine.wave_size as usize
    }

    /// Where the wave that is number `index` in its group keeps its scratch memory.
    pub fn scratch_offset(&self, index: usize) -> u32 {
        let (slots, bytes) = self.scratch;
        (index as u32).checked_rem(slots).unwrap_or(0).wrapping_mul(bytes)
    }

    /// Decodes from the shader's own code, or else from guest memory, where a callee may lie.
    pub fn instruction(&mut self, memory: &GuestMemory, address: u64) -> Result<Instruction> {
        if let Some(&instruction) = self.instructions.get(&address) {
            return Ok(instruction);
        }
        let offset = address.wrapping_sub(self.address) & GuestMemory::ADDRESS_MASK;
        let decoded = if offset / 4 < self.code.len() as u64 {
            self.decoder.decode(self.code, offset as u32)
        } else if let Some(bytes) = memory.tail(address) {
            let words: Vec<u32> =
                bytes.as_chunks().0.iter().take(5).copied().map(u32::from_le_bytes).collect();
            self.decoder.decode(&words, 0)
        } else {
            let message = format!("the wave reaches {address:#x}, where the capture has no code");
            return Err(Diagnostic::error(Code::UnknownBranchTarget, message)
                .help("record the whole shader, and what it calls"));
        };
        let instruction = decoded.map_err(|error| {
            Diagnostic::error(Code::InvalidInstruction, error.to_string())
                .help("check the chip and the wave size")
        })?;
        if self.instructions.len() >= CACHE_LIMIT {
            self.instructions.clear();
        }
        self.instructions.insert(address, instruction);
        Ok(instruction)
    }

    /// The meaning of the instruction that a wave is at.
    pub fn fragment(
        &mut self,
        gpu: &mut Gpu,
        wave: &Wave,
        instruction: &Instruction,
    ) -> Result<Rc<Fragment>> {
        let known = deciding_register(instruction).map(|register| (register, wave.read(register, 0)));
        let key = (wave.pc, wave.float_mode.0, known.map_or(0, |(_, bits)| bits));
        if let Some(fragment) = self.fragments.get(&key) {
            return Ok(Rc::clone(fragment));
        }
        gpu.budget.spend(LIFTING_STEPS)?;
        let machine = Machine { float_mode: wave.float_mode, ..self.machine };
        let (fragment, warnings) = Fragment::new(instruction, wave.pc, machine, known)?;
        warnings.into_iter().for_each(|warning| gpu.warn(self.locate(warning, wave.pc)));
        if self.fragments.len() >= CACHE_LIMIT {
            self.fragments.clear();
        }
        Ok(Rc::clone(self.fragments.entry(key).or_insert(Rc::new(fragment))))
    }

    /// Adds the stage, the offset and the instruction to a diagnostic.
    pub fn locate(&self, mut diagnostic: Diagnostic, address: u64) -> Diagnostic {
        diagnostic.stage = Some(self.machine.stage);
        diagnostic.offset = u32::try_from(address.wrapping_sub(self.address)).ok();
        diagnostic.instruction = self.instructions.get(&address).map(Instruction::to_string);
        diagnostic
    }
}
