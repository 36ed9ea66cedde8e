//! Lifts one instruction on its own, for an interpreter to evaluate over the active lanes.

use shaderlift_ir::{Diagnostic, Function, Op, Value};

use super::{Lifter, Machine, Variable, new_function};
use crate::isa::Instruction;

/// The meaning of one instruction.
///
/// The function is one block. A variable's old value is an `Op::Argument`, whose `aux` is its
/// [`Variable::number`]. An instruction of the stage, control or system [`Unit`](super::Unit) has
/// only a guard: the rest is the interpreter's to do.
#[derive(Clone, Debug)]
pub struct Step {
    pub function: Function,
    /// Whether a lane runs the instruction: its predicate and, for a jump, its condition.
    pub guard: Value,
    /// The variables that change, with their new values. The guard is already applied.
    pub writes: Vec<(Variable, Value)>,
    pub warnings: Vec<Diagnostic>,
}

pub fn lift_step(instruction: &Instruction, machine: Machine) -> Result<Step, Diagnostic> {
    let mut function = new_function(0, 0);
    let mut l = Lifter::new(&mut function, machine);
    l.begin(instruction);
    l.lift(instruction).map_err(|refusal| refusal.at(instruction.offset))?;
    let is_unchanged = |variable: Variable, value: Value| {
        l.b.function.op(value) == Op::Argument && l.b.function.inst(value).aux() == variable.number()
    };
    let writes = Variable::all()
        .filter_map(|variable| Some((variable, l.variables.written(variable.number())?)))
        .filter(|&(variable, value)| !is_unchanged(variable, value))
        .collect();
    let Lifter { guard, diagnostics, .. } = l;
    Ok(Step { function, guard, writes, warnings: diagnostics })
}
