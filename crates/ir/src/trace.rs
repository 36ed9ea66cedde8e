//! What source maps are made from: which machine instruction reads what another wrote, and where in
//! the output each value went.
//!
//! A value keeps the offset of its machine instruction, but a move, a constant or a modifier leaves
//! no value of its own. The [`Trace`] finds the instructions that it was folded into.

use crate::{Block, Function, Inst, NO_OFFSET, Op, Type, Value, Variables};

/// A place in a module's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    /// A line, from 1, or the index of the first word of a SPIR-V instruction.
    pub position: u32,
    pub subject: Subject,
}

/// What a piece of code is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    /// It computes the value, or has its effect.
    Value(Value),
    /// It branches on the value.
    Test(Value),
}

/// The flow of data through the machine's registers.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub definitions: Vec<Definition>,
    /// Each names its definition by index.
    pub reads: Vec<(u32, Reader)>,
}

/// What one instruction left in one register, or what a register holds where paths join.
#[derive(Clone, Copy, Debug)]
pub struct Definition {
    /// [`NO_OFFSET`] for a join.
    pub offset: u32,
    /// What the active lanes got. Passes that replace the value keep this up to date where they can.
    pub value: Option<Value>,
    /// The register is the mask of active lanes.
    pub is_mask: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reader {
    /// The instruction at this offset, or with [`NO_OFFSET`] the end of the shader.
    Instruction(u32),
    /// The same, but only to keep the contents of the lanes that it does not write.
    Merge(u32),
    /// The definition with this index.
    Join(u32),
}

#[derive(Clone, Copy)]
pub(crate) enum Event {
    Enter(Block, bool),
    Leave(Block),
    At(u32),
    Read(u32),
    Merge(u32),
    Write(u32, Value),
}

/// All that was done with a set of [`Variables`].
pub(crate) struct Log {
    pub events: Vec<Event>,
    pub mask: Option<u32>,
}

impl Log {
    /// Does it all again with a value of its own for each write, which nothing folds.
    pub fn replay(self, function: &Function, variable_count: usize) -> Trace {
        let mut shadow = Function::new(function.wave_size);
        shadow.blocks.resize(function.blocks.len(), Default::default());
        for (copy, block) in shadow.blocks.iter_mut().zip(&function.blocks) {
            copy.predecessors = block.predecessors.clone();
        }
        let mut variables = Variables::new(variable_count as u32, |_| Type::B32);
        let (mut offset, mut writes, mut reads) = (NO_OFFSET, Vec::new(), Vec::new());
        for event in self.events {
            match event {
                Event::Enter(block, complete) => variables.enter(&shadow, block, complete),
                Event::Leave(block) => variables.leave(block),
                Event::At(next) => offset = next,
                Event::Read(variable) => {
                    reads.push((variables.read(&mut shadow, variable).0, Reader::Instruction(offset)));
                }
                Event::Merge(variable) => {
                    reads.push((variables.read(&mut shadow, variable).0, Reader::Merge(offset)));
                }
                Event::Write(variable, value) => {
                    let write = shadow.allocate(Inst::new(Op::Undef, Type::B32, 0, &[]), offset);
                    variables.write(variable, write);
                    let is_mask = self.mask == Some(variable);
                    writes.push((write, Definition { offset, value: Some(value), is_mask }));
                }
            }
        }
        variables.finish(&mut shadow);
        let join = Definition { offset: NO_OFFSET, value: None, is_mask: false };
        let mut definitions = vec![join; shadow.value_count()];
        for (write, definition) in writes {
            definitions[write.index()] = definition;
        }
        for &phi in shadow.blocks.iter().flat_map(|block| &block.phis) {
            reads.extend(shadow.operands(phi).iter().map(|operand| (operand.0, Reader::Join(phi.0))));
        }
        reads.sort_unstable();
        reads.dedup();
        Trace { definitions, reads }
    }
}

impl Function {
    /// Tells the trace, if there is one, that values have been replaced.
    pub(crate) fn forward_trace(&mut self, mut replace: impl FnMut(Value) -> Value) {
        for definition in self.trace.iter_mut().flat_map(|trace| &mut trace.definitions) {
            definition.value = definition.value.map(&mut replace);
        }
    }
}
