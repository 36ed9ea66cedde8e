//! Lifts a whole shader, block by block, into one function with one exit.

use shaderlift_ir::{
    Block, Code, Diagnostic, Function, Inst, Interface, NO_OFFSET, Op, Stage, Terminator, Value,
};

use super::surface::{Slot, Surface};
use super::{Lifter, Machine, Unit, Usage, memory, new_function, stage, system};
use crate::flow::{Exit, Flow};
use crate::isa::{Condition, Instruction, Modifier, Opcode, Target, instruction_offset};

/// The most IR values that one shader may become.
const MAX_VALUES: usize = 1 << 23;

/// A shader whose inputs and outputs have their meaning, and whose memory is still to be bound.
pub(crate) struct LiftedShader {
    pub function: Box<Function>,
    pub interface: Interface,
    pub diagnostics: Vec<Diagnostic>,
    /// For each block of the flow.
    pub usage: Vec<Vec<Usage>>,
}

/// With `records_usage`, also lists the registers that each instruction reads and writes.
pub(crate) fn lift_shader(
    flow: &Flow,
    machine: Machine,
    surface: &mut dyn Surface,
    records_usage: bool,
) -> LiftedShader {
    let mut function = Box::new(new_function(flow.instruction_count(), flow.blocks.len()));
    let blocks: Vec<Block> = flow.blocks.iter().map(|_| function.add_block()).collect();
    let exit = function.add_block();
    let mut l = Lifter::new(&mut function, machine);
    if machine.stage == Stage::Compute && flow.instructions().any(|it| it.opcode == Opcode::VOTE) {
        l.start_company();
    }
    if flow.is_traced {
        l.variables.start_trace(None);
    }
    if records_usage {
        l.variables.watch();
    }
    l.variables.start_with(Some(Box::new(|_, ty| Some(Inst::new(Op::Undef, ty, 0, &[])))));
    l.reads_only_carry = !flow.instructions().any(may_read_other_flags);
    l.set_slot(Slot::Killed, Value::FALSE);
    l.set_slot(Slot::Clock, Value::ZERO);
    let runs = surface.start(&mut l);
    l.close(if runs == Value::TRUE {
        Terminator::Jump(blocks[0])
    } else {
        Terminator::Branch(runs, blocks[0], exit)
    });

    let mut usage = Vec::new();
    for (block, &own) in flow.blocks.iter().zip(&blocks) {
        l.open(own, !block.has_backward_edge);
        l.b.offset = block.offset;
        let instructions = flow.instructions_of(block);
        l.b.reserve(instructions.len());
        if l.depth.is_some() {
            l.depth = Some(block.depth);
            if block.depth > 0 && starts_a_turn(flow, block.offset) {
                l.push_company(block.depth - 1);
            }
        }
        let (last, mut used) = (instructions.clone().next_back(), Vec::new());
        for instruction in instructions {
            if l.b.function.value_count() > MAX_VALUES {
                break;
            }
            if let Err(refusal) = l.lift_in(surface, instruction) {
                l.report(refusal);
            }
            if records_usage {
                used.push(l.usage);
            }
        }
        usage.extend(records_usage.then_some(used));
        let otherwise = block.edges.otherwise.map(|next| blocks[next]);
        if let Exit::Jump(target) = block.edges.exit
            && flow.blocks[target].depth > block.depth
        {
            l.push_company(block.depth);
        }
        // Lanes that end are in no later vote anyway.
        if otherwise.is_some() && block.edges.exit != Exit::End {
            l.part_company(l.guard);
        }
        match (&block.edges.exit, last) {
            (Exit::Table(entries), Some(jump)) => l.jump_by_table(jump, entries, &blocks, otherwise),
            (Exit::Jump(target), _) => l.jump(blocks[*target], otherwise),
            _ => l.jump(exit, otherwise),
        }
    }

    l.open(exit, true);
    (l.b.offset, l.guard) = (NO_OFFSET, Value::TRUE);
    l.variables.at(NO_OFFSET);
    if !l.b.function.block(exit).predecessors.is_empty() {
        surface.finish(&mut l);
    }
    l.variables.leave(l.b.block());
    let Lifter { variables, mut diagnostics, interface, .. } = l;
    variables.finish(&mut function);
    if function.value_count() > MAX_VALUES {
        let message = format!("the shader takes over {MAX_VALUES} operations to express");
        diagnostics
            .push(Diagnostic::error(Code::LimitExceeded, message).help("check that the dump is one shader"));
    }

    LiftedShader { function, interface, diagnostics, usage }
}

/// Whether an entry that serves every turn of a loop leads here, from just before.
fn starts_a_turn(flow: &Flow, offset: u32) -> bool {
    let mut earlier =
        [8, 16].into_iter().filter_map(|distance| flow.instruction_at(offset.checked_sub(distance)?));
    let leads_here = |target| matches!(target, Target::Offset(at) if instruction_offset(at as u32) == offset);
    earlier.any(|it| it.opcode == Opcode::PCNT && it.next_offset() == offset && leads_here(it.target))
}

fn may_read_other_flags(i: &Instruction) -> bool {
    use Opcode::*;
    match i.opcode {
        CSET | CSETP | P2R => true,
        R2P => i.mode == Modifier::CC,
        IMNMX => i.mode != Modifier::NONE,
        IADD3 | ISET | ISETP => i.has(Modifier::X),
        LOP | LOP3 => i.has(Modifier::X) && matches!(i.mode, Modifier::Z | Modifier::NZ),
        _ => Unit::of(i.opcode) == Unit::Control && i.condition != Condition::T,
    }
}

/// A shader of one block, which has no machine code.
pub(crate) fn build_shader(machine: Machine, build: impl FnOnce(&mut Lifter)) -> LiftedShader {
    let mut function = Box::new(new_function(0, 0));
    let mut l = Lifter::new(&mut function, machine);
    build(&mut l);
    let Lifter { diagnostics, interface, .. } = l;
    LiftedShader { function, interface, diagnostics, usage: Vec::new() }
}

impl Lifter<'_> {
    fn lift_in(&mut self, surface: &mut dyn Surface, instruction: &Instruction) -> super::Lifted {
        if self.begin_if_plain(instruction) {
            return super::alu::lift(self, instruction);
        }
        self.begin(instruction);
        match Unit::of(instruction.opcode) {
            _ if self.guard == Value::FALSE => Ok(()),
            Unit::Stage => stage::lift(self, surface, instruction),
            Unit::System => system::lift(self, instruction),
            Unit::Control if instruction.opcode == Opcode::KIL => stage::kill(self, instruction),
            _ => self.lift(instruction),
        }
    }

    fn open(&mut self, block: Block, has_all_predecessors: bool) {
        self.b.switch_to(block);
        self.constants.clear();
        self.variables.enter(self.b.function, block, has_all_predecessors);
    }

    fn close(&mut self, terminator: Terminator) {
        self.b.terminate(terminator);
        self.variables.leave(self.b.block());
    }

    /// Ends a block. Threads whose guard is false go to `otherwise`, if there is one.
    fn jump(&mut self, target: Block, otherwise: Option<Block>) {
        self.close(match otherwise.filter(|&next| next != target) {
            Some(next) => Terminator::Branch(self.guard, target, next),
            None => Terminator::Jump(target),
        });
    }

    /// Sends the threads where `condition` holds to `target`, and goes on with the others.
    fn leave_if(&mut self, condition: Value, target: Block) {
        let rest = self.b.function.add_block();
        self.close(Terminator::Branch(condition, target, rest));
        self.open(rest, true);
    }

    fn jump_by_table(
        &mut self,
        jump: &Instruction,
        entries: &[(u32, usize)],
        blocks: &[Block],
        otherwise: Option<Block>,
    ) {
        let word = if jump.target == Target::Constant {
            let base = self.read(jump.address.base);
            let offset = self.b.iadd_imm(base, jump.address.offset as u32);
            let slot = self.b.u32(jump.address.slot.into());
            memory::load(&mut self.b, memory::Space::Constant, [offset, slot], 4)
        } else {
            self.read(jump.a.register())
        };
        if let Some(next) = otherwise {
            let skips = self.b.not(self.guard);
            self.leave_if(skips, next);
        }
        for (index, &(entry, target)) in entries.iter().enumerate() {
            if index + 1 == entries.len() {
                self.jump(blocks[target], None);
            } else {
                let is_picked = self.b.ieq_imm(word, entry);
                self.part_company(is_picked);
                self.leave_if(is_picked, blocks[target]);
            }
        }
    }

    /// Builds what cannot take a guard, in a block that only the guarded threads enter.
    pub fn branch_on_guard(&mut self, build: impl FnOnce(&mut Self)) {
        if self.guard == Value::TRUE {
            return build(self);
        }
        let (skips, join) = (self.b.not(self.guard), self.b.function.add_block());
        self.leave_if(skips, join);
        self.guard = Value::TRUE;
        build(self);
        self.jump(join, None);
        self.open(join, true);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::isa::{decode, encodings};

    #[test]
    fn every_instruction_that_reads_another_flag_than_the_carry_is_foreseen() {
        let mut random = fastrand::Rng::with_seed(1);
        for encoding in encodings().filter(|it| matches!(Unit::of(it.opcode), Unit::Alu | Unit::Control)) {
            let words = (0..400).map(|_| random.u64(..) & !encoding.mask | encoding.value);
            for instruction in words.filter_map(|word| decode(word, 8).ok()) {
                // `Lifter::flag` panics on a read that was not foreseen.
                build_shader(Machine { stage: Stage::Compute, texture_handle_slot: 0 }, |l| {
                    l.variables.start_with(Some(Box::new(|_, ty| Some(Inst::new(Op::Undef, ty, 0, &[])))));
                    l.reads_only_carry = !may_read_other_flags(&instruction);
                    l.begin(&instruction);
                    l.lift(&instruction).ok();
                });
            }
        }
    }
}
