//! Finds a shader's reachable instructions and its control-flow graph, as one thread sees it.
//!
//! Which jump a `SYNC`, `BRK`, `CONT` or `RET` makes depends on the reconvergence stack. So what is
//! explored is a pair of an offset and a stack, and code that is reached with two stacks, as a
//! function is, appears twice.

mod explore;
mod graph;
mod neighbours;
mod slice;
mod stack;
mod table;
mod ways;

use std::ops::Range;

use shaderlift_input::{Facts, GuestMemory, Stated, maxwell::State};
use shaderlift_ir::Diagnostic;

use crate::isa::Instruction;

/// The most instructions that a shader may have, counting each copy.
pub const MAX_STEPS: usize = 1 << 19;
/// The most jumps, pushes and table entries, counting each copy.
pub const MAX_TRANSFERS: usize = 1 << 16;
/// The most entries on the reconvergence stack.
pub const MAX_DEPTH: u32 = 256;

/// What jumps depend on, outside the code.
pub(crate) struct Surroundings<'a> {
    /// A capture's constant buffers, which hold jump tables.
    pub constants: Option<(&'a State, &'a GuestMemory)>,
    /// A container's, likewise.
    pub stated: &'a Stated,
    /// Where a vertex shader's first part starts. When it exits, the code at offset 0 runs.
    pub first_part: Option<u32>,
    /// The bytes between the start of the program and its code.
    pub header_bytes: u32,
    /// The program's distance from the base of all programs.
    pub program_offset: Option<u32>,
    pub facts: &'a mut Facts,
}

/// Where control goes from a block, or from a site.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Exit<T> {
    End,
    Jump(T),
    /// To the target whose word the jump has loaded. There is at least one.
    Table(Vec<(u32, T)>),
}

#[derive(Clone, Debug)]
pub(crate) struct Edges<T> {
    pub exit: Exit<T>,
    /// Where the threads go whose guard is false, if the last instruction has one.
    pub otherwise: Option<T>,
}

impl<T: Copy> Edges<T> {
    const END: Self = Edges { exit: Exit::End, otherwise: None };

    fn jump(target: T) -> Self {
        Edges { exit: Exit::Jump(target), otherwise: None }
    }

    pub fn successors(&self) -> impl Iterator<Item = T> {
        let (single, table) = match &self.exit {
            Exit::End => (None, &[][..]),
            Exit::Jump(target) => (Some(*target), &[][..]),
            Exit::Table(entries) => (None, &entries[..]),
        };
        single.into_iter().chain(table.iter().map(|entry| entry.1)).chain(self.otherwise)
    }

    fn map<U>(&self, mut map: impl FnMut(T) -> U) -> Edges<U> {
        let exit = match &self.exit {
            Exit::End => Exit::End,
            Exit::Jump(target) => Exit::Jump(map(*target)),
            Exit::Table(entries) => Exit::Table(entries.iter().map(|&(word, to)| (word, map(to))).collect()),
        };
        Edges { exit, otherwise: self.otherwise.map(map) }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub offset: u32,
    pub edges: Edges<usize>,
    pub has_backward_edge: bool,
    /// How many entries the reconvergence stack has.
    pub depth: u32,
    /// Its places in [`Flow::instructions`].
    steps: Range<usize>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Flow {
    /// The code, scheduling words included.
    pub words: Vec<u64>,
    /// In reverse postorder.
    pub blocks: Vec<Block>,
    pub diagnostics: Vec<Diagnostic>,
    /// Whether lifting leaves a trace, for a source map.
    pub is_traced: bool,
    /// By offset, once the graph is built.
    instructions: Vec<Instruction>,
    /// For each word, its place in `instructions` if it has one.
    index_at: Vec<u32>,
}

impl Flow {
    pub fn new(words: Vec<u64>, surroundings: Surroundings) -> Self {
        graph::build(explore::explore(words, surroundings))
    }

    pub fn instruction_count(&self) -> usize {
        self.instructions.len()
    }

    /// Each reachable instruction once, by offset.
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> + Clone {
        self.instructions.iter()
    }

    pub fn instruction_at(&self, offset: u32) -> Option<&Instruction> {
        self.instructions.get(*self.index_at.get(offset as usize / 8)? as usize)
    }

    pub fn instructions_of(&self, block: &Block) -> std::slice::Iter<'_, Instruction> {
        self.instructions[block.steps.clone()].iter()
    }
}
