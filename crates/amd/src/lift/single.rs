//! Lifts one instruction on its own, for an interpreter to evaluate over all lanes.

use shaderlift_ir::{Diagnostic, Function, Op, Severity, Value};

use super::{FloatMode, Lifter, Machine, Register, Transfer, image};
use crate::isa::Instruction;

/// The meaning of one instruction.
///
/// The function is one block. A register's old value is an `Op::Argument`, whose `aux` is its
/// [`Register::variable`]. An `Op::Output` numbers a [`Slot`](super::Slot), and an `Op::Varying` a
/// [`Parameter`](super::Parameter).
#[derive(Clone, Debug)]
pub struct Step {
    pub function: Function,
    /// The registers that change, with their new values in every lane.
    pub writes: Vec<(Register, Value)>,
    pub transfer: Transfer,
    /// The float mode from here on.
    pub float_mode: FloatMode,
    /// What the function's pending image operations refer to.
    pub images: image::Accesses,
    pub warnings: Vec<Diagnostic>,
}

/// `known` gives constants for registers, such as a descriptor's words. A Boolean is 0 or 1.
pub fn lift_step(
    instruction: &Instruction,
    machine: Machine,
    known: &[(Register, u32)],
) -> Result<Step, Diagnostic> {
    let mut function = Function::new(machine.wave_size);
    let mut l = Lifter::new(&mut function, machine);
    let mut constants = Vec::with_capacity(known.len());
    for &(register, bits) in known {
        let constant = l.b.function.intern_constant(register.ty(), bits.into());
        l.set(register, constant);
        constants.push((register, constant));
    }
    let transfer = l.lift(instruction);
    let is_unchanged =
        |register: Register, value: Value| match constants.iter().rfind(|entry| entry.0 == register) {
            Some(&(_, constant)) => value == constant,
            None => {
                l.b.function.op(value) == Op::Argument
                    && l.b.function.inst(value).aux() == register.variable()
            }
        };
    let writes = Register::all()
        .filter_map(|register| Some((register, l.variables.written(register.variable())?)))
        .filter(|&(register, value)| !is_unchanged(register, value))
        .collect();
    let Lifter { machine, diagnostics, images, .. } = l;
    if let Some(error) = diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error) {
        return Err(error.clone());
    }
    Ok(Step { function, writes, transfer, float_mode: machine.float_mode, images, warnings: diagnostics })
}
