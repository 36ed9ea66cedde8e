//! One stage's code and state, with the instructions that have been lifted so far.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use shaderlift_input::maxwell::State;
use shaderlift_input::{GuestMemory, Source};
use shaderlift_ir::{Code, Diagnostic, Stage};
use shaderlift_maxwell::header::Header;
use shaderlift_maxwell::isa::{Instruction, decode};
use shaderlift_maxwell::lift::Machine;
use shaderlift_maxwell::resolve::Tables;

use super::fragment::Fragment;
use crate::Result;
use crate::gpu::{CACHE_LIMIT, Gpu, LIFTING_STEPS, inconsistent};

/// The most that the hardware gives a workgroup, and a thread.
const MAX_SHARED_BYTES: u32 = 64 << 10;
const MAX_LOCAL_BYTES: u32 = 512 << 10;
/// A scheduling word and its three instructions.
const GROUP_WORDS: usize = 8;

pub(super) struct Program<'s> {
    pub state: &'s State,
    /// All zeros for a compute shader.
    pub header: Header,
    pub machine: Machine,
    pub tables: Tables<'s>,
    pub workgroup_size: [u32; 3],
    pub shared_bytes: usize,
    pub local_bytes: usize,
    /// Where the first part of a vertex shader starts. As in listings, it lies after the second.
    pub first_part: Option<u32>,
    code: Vec<u32>,
    fragments: FxHashMap<u32, Rc<Fragment>>,
}

impl<'s> Program<'s> {
    pub fn require(source: &'s Source, stage: Stage) -> Result<Self> {
        Self::find(source, stage)?
            .ok_or_else(|| inconsistent(format!("the capture has no {} shader", stage.name())))
    }

    pub fn find(source: &'s Source, stage: Stage) -> Result<Option<Self>> {
        let Some(shader) = source.shaders.iter().find(|shader| shader.stage == Some(stage)) else {
            return Ok(None);
        };
        let (Some(state), Some(pipeline)) = (&shader.maxwell, &source.maxwell) else {
            return Err(inconsistent("a shader has no state"));
        };
        let (header, code, workgroup_size) = if stage == Stage::Compute {
            let size = state
                .workgroup_size
                .ok_or_else(|| inconsistent("a compute shader has no `workgroup_size`"))?;
            (Header([0; Header::WORDS]), &shader.code[..], size)
        } else {
            let header = Header::parse(&shader.code).filter(|header| header.stage() == stage);
            let missing = || inconsistent(format!("the code does not start with a {} header", stage.name()));
            (header.ok_or_else(missing)?, &shader.code[Header::WORDS..], [1; 3])
        };
        let mut code = code.to_vec();
        let first_part = (stage == Stage::Vertex && !shader.first_part.is_empty()).then(|| {
            let part = &shader.first_part;
            code.resize((code.len() & !1).next_multiple_of(GROUP_WORDS) + GROUP_WORDS, 0);
            let start = 4 * code.len() as u32;
            code.extend(&part[Header::parse(part).map_or(0, |_| Header::WORDS)..]);
            start
        });
        Ok(Some(Program {
            state,
            header,
            machine: Machine { stage, texture_handle_slot: state.texture_handle_slot.unwrap_or(0) },
            tables: Tables::new(&pipeline.textures, &pipeline.samplers),
            workgroup_size,
            shared_bytes: state.shared_memory_size.unwrap_or(0).min(MAX_SHARED_BYTES) as usize,
            local_bytes: state.local_memory_size.unwrap_or(header.local_bytes()).min(MAX_LOCAL_BYTES)
                as usize,
            first_part,
            code,
            fragments: FxHashMap::default(),
        }))
    }

    /// The word at `c[slot][offset]`, which is zero outside what is bound.
    pub fn constant(&self, memory: &GuestMemory, slot: u8, offset: u32) -> u32 {
        let buffer = self.state.constant_buffer(slot).filter(|buffer| offset < buffer.size);
        buffer.and_then(|buffer| memory.word(buffer.address + u64::from(offset & !3))).unwrap_or(0)
    }

    fn instruction(&self, offset: u32) -> Result<Instruction> {
        let &[low, high] = self.code.as_chunks().0.get(offset as usize / 8).ok_or_else(|| {
            Diagnostic::error(Code::UnknownBranchTarget, "the warp runs past the end of the code")
                .help("record the whole shader")
        })?;
        decode(u64::from(low) | u64::from(high) << 32, offset).map_err(|error| {
            Diagnostic::error(Code::InvalidInstruction, error.to_string())
                .help("check that this is sm_53 code")
        })
    }

    pub fn text(&self, offset: u32) -> Option<String> {
        self.instruction(offset).ok().map(|instruction| instruction.to_string())
    }

    /// The meaning of the instruction at an offset.
    pub fn fragment(&mut self, gpu: &mut Gpu, offset: u32) -> Result<Rc<Fragment>> {
        if let Some(fragment) = self.fragments.get(&offset) {
            return Ok(Rc::clone(fragment));
        }
        gpu.budget.spend(LIFTING_STEPS)?;
        let (fragment, warnings) = Fragment::new(self.instruction(offset)?, self.machine)?;
        warnings.into_iter().for_each(|warning| gpu.warn(self.locate(warning, offset)));
        if self.fragments.len() >= CACHE_LIMIT {
            self.fragments.clear();
        }
        Ok(Rc::clone(self.fragments.entry(offset).or_insert(Rc::new(fragment))))
    }

    /// Adds the stage, the offset and the instruction to a diagnostic.
    pub fn locate(&self, mut diagnostic: Diagnostic, offset: u32) -> Diagnostic {
        diagnostic.stage = Some(self.machine.stage);
        diagnostic.offset = Some(offset);
        diagnostic.instruction = self.text(offset);
        diagnostic
    }
}
