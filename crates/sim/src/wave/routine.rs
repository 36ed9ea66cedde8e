//! Flattens a fragment of IR into a list of steps that is quick to evaluate many times.

use shaderlift_ir::{Class, Code, Diagnostic, Function, Op, Type, Value};
use smallvec::SmallVec;

use crate::Result;

/// How many components an operation that gives a tuple has.
pub(super) const TUPLE: usize = 4;

pub(crate) struct Step {
    pub op: Op,
    pub ty: Type,
    /// The type of the first operand.
    pub source: Type,
    pub imm: u16,
    /// The bits of a constant, or the `aux` of anything else.
    pub aux: u64,
    /// Slots, all below `result`.
    pub operands: SmallVec<[u32; 4]>,
    pub(super) result: usize,
    /// Whether all lanes get the same, so that only the first is computed.
    pub(super) is_uniform: bool,
    /// Whether a uniform result is then needed in the other lanes too.
    pub(super) spreads: bool,
}

/// A write of a slot to a register, once every step has run.
pub(super) struct Assignment {
    pub register: usize,
    pub slot: usize,
    pub is_uniform: bool,
}

#[derive(Default)]
pub(crate) struct Routine {
    pub(super) steps: Vec<Step>,
    pub(super) assignments: Vec<Assignment>,
    pub(super) slots: usize,
}

impl Routine {
    /// An `Op::Argument` reads the register numbered by its `aux`, and an `Op::Set` writes it. `is_scalar` says
    /// which registers are the same in every lane, and `is_private` which memories differ between lanes.
    pub fn new(
        function: &Function,
        is_scalar: impl Fn(u32) -> bool,
        is_private: impl Fn(u16) -> bool,
    ) -> Result<Self> {
        if function.blocks.len() != 1 {
            return Err(Diagnostic::error(Code::Internal, "an instruction was lifted into several blocks"));
        }
        let mut routine = Routine::default();
        // The step and the slot of each value.
        let mut places = vec![(0, 0); function.value_count()];
        for value in needed(function) {
            let (inst, operands) = (function.inst(value), function.operands(value));
            if inst.op == Op::Extract {
                let (step, slot) = places[operands[0].index()];
                places[value.index()] = (step, slot + usize::from(inst.imm).min(TUPLE - 1));
                continue;
            }
            if inst.op == Op::Set {
                let ((step, slot), is_uniform) = (places[operands[0].index()], is_scalar(inst.aux()));
                routine.steps[step].spreads |= !is_uniform;
                routine.assignments.push(Assignment { register: inst.aux() as usize, slot, is_uniform });
                continue;
            }
            let uniform = |operand: &Value| routine.steps[places[operand.index()].0].is_uniform;
            let all_uniform = operands.iter().all(uniform);
            let is_uniform = match inst.op {
                Op::Argument => is_scalar(inst.aux()),

                Op::Ballot | Op::Any | Op::ReadFirst => true,
                Op::Shuffle => uniform(&operands[1]),
                Op::Builtin | Op::Varying | Op::LaneBit => false,
                Op::Load => all_uniform && !is_private(inst.imm),
                op => all_uniform && matches!(op.class(), Class::Input | Class::Pure),
            };
            if !is_uniform || inst.op.class() == Class::CrossLane {
                operands.iter().for_each(|operand| routine.steps[places[operand.index()].0].spreads = true);
            }
            places[value.index()] = (routine.steps.len(), routine.slots);
            routine.steps.push(Step {
                op: inst.op,
                ty: inst.ty,
                source: operands.first().map_or(Type::Void, |&first| function.ty(first)),
                imm: inst.imm,
                aux: function.constant(value).unwrap_or(inst.aux().into()),
                operands: operands.iter().map(|operand| places[operand.index()].1 as u32).collect(),
                result: routine.slots,
                is_uniform,
                spreads: false,
            });
            routine.slots += if inst.ty == Type::Tuple { TUPLE } else { 1 };
        }

        Ok(routine)
    }

    pub fn len(&self) -> usize {
        self.steps.len()
    }

    /// The registers that it reads or writes, some more than once.
    pub fn registers(&self) -> impl Iterator<Item = u16> {
        let read = self.steps.iter().filter(|step| step.op == Op::Argument).map(|step| step.aux as u16);
        read.chain(self.assignments.iter().map(|assignment| assignment.register as u16))
    }
}

/// The inputs and then the instructions that the writes and the effects depend on.
fn needed(function: &Function) -> Vec<Value> {
    let mut is_needed = vec![false; function.value_count()];

    let instructions = &function.blocks[0].insts;
    for &value in instructions.iter().rev() {
        if is_needed[value.index()] || matches!(function.op(value).class(), Class::Effect | Class::Control) {
            is_needed[value.index()] = true;
            function.operands(value).iter().for_each(|operand| is_needed[operand.index()] = true);
        }
    }
    let inputs =
        (0..is_needed.len() as u32).map(Value).filter(|&value| function.op(value).class() == Class::Input);
    inputs.chain(instructions.iter().copied()).filter(|value| is_needed[value.index()]).collect()
}
