//! Finds a shader's instructions by following its control flow, and cuts them into blocks.
//!
//! Only what is reachable is decoded, so padding and constants may lie anywhere. Calls are inlined:
//! a function has one copy of its blocks for each chain of calls that reaches it.

mod addresses;
mod explore;
mod graph;
mod sgprs;

use std::ops::Range;

use shaderlift_input::GuestMemory;
use shaderlift_input::amd::Ending;
use shaderlift_ir::Diagnostic;
use smallvec::SmallVec;

use crate::isa::{Decoder, Instruction};
pub(crate) use sgprs::{ignores_sgprs, read_sgprs, written_sgprs};

/// The most instructions in a shader, once calls are inlined.
pub const MAX_INSTRUCTIONS: usize = 1 << 19;
/// The most basic blocks, likewise.
pub const MAX_BLOCKS: usize = 1 << 16;
/// The longest chain of calls.
pub const MAX_CALL_DEPTH: usize = 32;

/// What is known of the machine, for following jumps through registers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Surroundings<'a> {
    /// The address of the entry point.
    pub address: Option<u64>,
    pub memory: Option<&'a GuestMemory>,
    /// The SGPR that user data starts at.
    pub first_user_sgpr: u8,
    pub user_data: &'a [u32],
    /// Whether `memory` is only the file that the code came in, which cannot change.
    pub is_own_memory: bool,
    /// The words at which jumps go on whose targets are not known, in the order in which they are met.
    pub parts: &'a [usize],
}

/// Where a block leads, by indices into [`Flow::blocks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// The program ends, or the code is at fault.
    End,
    Jump(usize),
    Branch {
        taken: usize,
        next: usize,
    },
}

impl Exit {
    pub fn successors(self) -> impl DoubleEndedIterator<Item = usize> {
        let targets = match self {
            Self::End => [None, None],
            Self::Jump(next) => [Some(next), None],
            Self::Branch { taken, next } => [Some(taken), Some(next)],
        };
        targets.into_iter().flatten()
    }
}

#[derive(Clone, Debug)]
pub struct Block {
    pub offset: u32,
    pub exit: Exit,
    /// Whether an edge comes from this block itself or from a later one.
    pub has_backward_edge: bool,
    steps: Range<usize>,
}

impl Block {
    /// In instructions.
    pub fn length(&self) -> usize {
        self.steps.len()
    }
}

/// A run of [`Flow::words`] that is contiguous in the guest.
#[derive(Clone, Debug)]
struct Segment {
    offsets: Range<u32>,
    address: u64,
}

/// A shader's instructions and its control-flow graph.
#[derive(Clone, Debug)]
pub struct Flow {
    words: Vec<u32>,
    segments: SmallVec<[Segment; 1]>,
    /// By offset, once the graph is built.
    instructions: Vec<Instruction>,
    /// For each word, the index of the instruction that starts there.
    index_at: Vec<u32>,
    /// The instructions of all blocks, by index.
    steps: Vec<u32>,
    blocks: Vec<Block>,
    /// If there is an error here, the graph is incomplete.
    pub diagnostics: Vec<Diagnostic>,
    pub ending: Ending,
    /// Whether lifting leaves a trace, for a source map.
    pub is_traced: bool,
}

impl Flow {
    pub fn new(code: &[u32], decoder: Decoder, surroundings: Surroundings) -> Self {
        graph::build(explore::explore(code, decoder, surroundings))
    }

    /// Makes code that was decoded as wave32 wave64. Its masks must be at even registers.
    pub(crate) fn widen_masks(&mut self) {
        for instruction in &mut self.instructions {
            instruction.wave64 = true;
        }
    }

    /// The shader's code, followed by any guest memory that it jumps into. Offsets count from here.
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// In reverse postorder from the entry point. There is always one.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    pub fn instructions_of(&self, block: &Block) -> impl DoubleEndedIterator<Item = &Instruction> {
        self.steps[block.steps.clone()].iter().map(|&index| &self.instructions[index as usize])
    }

    /// Each instruction once, in the order of their offsets.
    pub fn instructions(&self) -> impl DoubleEndedIterator<Item = &Instruction> {
        self.instructions.iter()
    }

    pub fn instruction_count(&self) -> usize {
        self.instructions.len()
    }

    pub fn instruction_at(&self, offset: u32) -> Option<&Instruction> {
        self.instructions.get(*self.index_at.get(offset as usize / 4)? as usize)
    }

    /// What to add to an offset to get its distance in the guest from the entry point. It wraps.
    pub fn displacement(&self, offset: u32) -> u64 {
        self.address_of(offset).wrapping_sub(self.segments[0].address).wrapping_sub(offset.into())
    }

    fn segment_of(&self, offset: u32) -> &Segment {
        &self.segments[self.segments.partition_point(|segment| segment.offsets.start <= offset) - 1]
    }

    fn address_of(&self, offset: u32) -> u64 {
        let segment = self.segment_of(offset);
        segment.address.wrapping_add((offset - segment.offsets.start).into())
    }
}
