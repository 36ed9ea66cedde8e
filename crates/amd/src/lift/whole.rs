//! Lifts a whole shader, block by block, into one function with one exit.

use shaderlift_ir::{
    Block, Builder, Builtin, Diagnostic, Function, NO_OFFSET, Stage, StartOf, Terminator, Value,
};

use smallvec::SmallVec;

use super::{Lifter, Machine, Register, Transfer, image};
use crate::flow::{Exit, Flow};

/// A shader in wave form, before its stage has given its inputs and outputs a meaning.
///
/// Registers other than EXEC start as `Op::Argument`, unless their stage has said otherwise. Blocks
/// come after their dominators, and the last is the only one that returns.
#[derive(Clone, Debug)]
pub struct WaveShader {
    pub function: Box<Function>,
    pub images: image::Accesses,
    pub diagnostics: Vec<Diagnostic>,
}

/// What EXEC starts as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    AllLanes,
    /// `Builtin::Live`.
    LiveLanes,
}

/// Builds what one register starts with.
type Build<'a> = &'a dyn Fn(&mut Builder) -> Option<(Register, Value)>;

/// What a stage already knows of the other registers. The rest start as `Op::Argument`.
#[derive(Default)]
pub(crate) struct Starts<'a> {
    pub inputs: Option<Box<StartOf>>,
    pub built: Option<Build<'a>>,
}

pub(crate) fn lift_shader(flow: &Flow, machine: Machine, start: Start, starts: Starts) -> WaveShader {
    let mut function =
        Box::new(Function::with_room(machine.wave_size, flow.instruction_count(), flow.blocks().len()));
    let blocks: SmallVec<[Block; 16]> = flow.blocks().iter().map(|_| function.add_block()).collect();
    let exit = function.add_block();
    let mut l = Lifter::new(&mut function, machine);
    l.variables.start_with(starts.inputs);
    if flow.is_traced {
        l.variables.start_trace(Some(Register::Exec.variable()));
    }
    let exec = if start == Start::LiveLanes { l.b.builtin(Builtin::Live) } else { Value::TRUE };
    l.set_exec(exec);
    l.set(Register::Alive, Value::TRUE);
    if let Some((register, value)) = starts.built.and_then(|build| build(&mut l.b)) {
        l.set(register, value);
    }
    l.b.terminate(Terminator::Jump(blocks[0]));
    l.variables.leave(Block::ENTRY);

    let mut float_modes = SmallVec::<[_; 16]>::from_elem(machine.float_mode, blocks.len());
    for (index, block) in flow.blocks().iter().enumerate() {
        l.b.switch_to(blocks[index]);
        l.variables.enter(l.b.function, blocks[index], !block.has_backward_edge);
        l.machine.float_mode = float_modes[index];
        l.displacement = flow.displacement(block.offset);
        l.b.offset = block.offset;
        l.b.reserve(block.length());
        let transfer = flow.instructions_of(block).fold(Transfer::Next, |_, instruction| l.lift(instruction));
        for successor in block.exit.successors() {
            float_modes[successor] = l.machine.float_mode;
        }
        l.b.terminate(match (block.exit, transfer) {
            (Exit::End, _) => Terminator::Jump(exit),
            (Exit::Branch { taken, next }, Transfer::Branch(condition)) => {
                Terminator::Branch(condition, blocks[taken], blocks[next])
            }
            (Exit::Jump(next) | Exit::Branch { next, .. }, _) => Terminator::Jump(blocks[next]),
        });
        l.variables.leave(blocks[index]);
    }

    l.b.switch_to(exit);
    l.b.offset = NO_OFFSET;
    l.variables.at(NO_OFFSET);
    l.variables.enter(l.b.function, exit, true);
    if machine.stage == Stage::Fragment && !l.b.function.block(exit).predecessors.is_empty() {
        let alive = l.get(Register::Alive);
        let killed = l.b.not(alive);
        l.b.discard(killed);
    }
    l.variables.leave(exit);
    let Lifter { variables, diagnostics, images, .. } = l;
    variables.finish(&mut function);
    WaveShader { function, images, diagnostics }
}
