//! Runs a routine against a wave's registers and the memory around it.

use shaderlift_input::GuestMemory;
use shaderlift_ir::{Atomic, Builtin, Class, Code, Diagnostic, Op, Type, eval};

use super::{Journal, Lanes, MAX_LANES, Routine, Row, Space, Step, cross_lane, lanes_in, mask_of};
use crate::Result;

/// What a routine reaches outside its registers.
pub(crate) trait Surroundings {
    /// The bytes of a memory, from the word at `index` on. Missing bytes read as zero, and ignore writes.
    fn memory(&mut self, resource: u16, lane: usize, index: u64) -> Result<&mut [u8]>;

    /// Which kind of memory a lane's writes reach, if they reach any.
    fn space(&self, resource: u16, lane: usize) -> Option<Space>;

    /// Gives every lane's value of a built-in or a varying.
    fn input(&mut self, step: &Step, result: &mut [u64]) -> Result<()>;

    /// Runs an output or a pending operation, in the lanes of `guard`. The step's operands index `values`.
    fn perform(
        &mut self,
        step: &Step,
        guard: u64,
        values: &[Lanes],
        results: &mut [Lanes],
        journal: &mut Journal,
    ) -> Result<()>;
}

/// Room for the values of a routine.
pub(crate) struct Evaluator {
    pub(super) values: Vec<Lanes>,
    pub journal: Journal,
    /// Whether the highest lane reaches memory first, and not the lowest.
    is_contrary: bool,
}

impl Evaluator {
    pub fn new(is_contrary: bool) -> Self {
        Evaluator { values: Vec::new(), journal: Journal::default(), is_contrary }
    }

    /// Lanes outside `active` have no effects, no vote, and keep their registers.
    pub fn run(
        &mut self,
        routine: &Routine,
        wave_size: usize,
        active: u64,
        registers: &mut [Row],
        surroundings: &mut dyn Surroundings,
    ) -> Result<()> {
        self.journal.entries.clear();
        if self.values.len() < routine.slots {
            self.values.resize(routine.slots, [0; MAX_LANES]);
        }
        for step in &routine.steps {
            let (values, results) = self.values.split_at_mut(step.result);
            let count = if step.is_uniform { 1 } else { wave_size };
            // An operation ignores the operands that it lacks.
            let operand = |index: usize| {
                step.operands.get(index).map_or(&[0; MAX_LANES], |&slot| &values[slot as usize])
            };
            let operands = [operand(0), operand(1), operand(2)];
            let result = &mut results[0][..count];
            match step.op.class() {
                Class::Input => input(step, registers, result, surroundings)?,
                Class::Pure => pure(step, operands, result)?,
                Class::CrossLane => {
                    cross_lane::apply(step, active, operands.map(|lanes| &lanes[..wave_size]), result)
                }
                Class::Read | Class::Effect => {
                    let guard = mask_of(&operands[0][..count]) & if step.is_uniform { 1 } else { active };
                    result.fill(0);
                    if matches!(step.op, Op::PendingRead | Op::PendingWrite | Op::Output) {
                        surroundings.perform(step, guard, values, results, &mut self.journal)?;
                    } else {
                        let operands = [operands[1], operands[2], operand(3)];
                        let (mask, flip) =
                            if self.is_contrary { (guard.reverse_bits(), MAX_LANES - 1) } else { (guard, 0) };
                        let lanes = lanes_in(mask).map(|lane| lane ^ flip);
                        access(step, lanes, operands, result, surroundings, &mut self.journal)?;
                    }
                }
                // Lanes are always in step; whoever schedules the waves makes them wait.
                Class::Control if step.op == Op::Barrier => {}
                Class::Control => return Err(unknown(step)),
            }
            if step.is_uniform && step.spreads {
                let first = results[0][0];
                results[0][..wave_size].fill(first);
            }
        }
        for assignment in &routine.assignments {
            let count = if assignment.is_uniform { 1 } else { wave_size };
            let register = &mut registers[assignment.register][..count];
            let values = &self.values[assignment.slot];
            if active.trailing_ones() as usize >= count {
                register.iter_mut().zip(values).for_each(|(to, &from)| *to = from as u32);
            } else {
                lanes_in(active).for_each(|lane| register[lane] = values[lane] as u32);
            }
        }
        Ok(())
    }
}

fn input(
    step: &Step,
    registers: &[Row],
    result: &mut [u64],
    surroundings: &mut dyn Surroundings,
) -> Result<()> {
    match step.op {
        Op::Const => result.fill(step.aux),
        Op::Undef => result.fill(0),
        Op::Argument => {
            result.iter_mut().zip(&registers[step.aux as usize]).for_each(|(to, &from)| *to = from.into());
        }
        Op::Builtin if step.imm == Builtin::Lane as u16 => {
            result.iter_mut().zip(0..).for_each(|(to, lane)| *to = lane)
        }
        Op::Builtin if step.imm == Builtin::Live as u16 => result.fill(1),
        _ => surroundings.input(step, result)?,
    }
    Ok(())
}

fn pure(step: &Step, [x, y, z]: [&Lanes; 3], result: &mut [u64]) -> Result<()> {
    let lanes = result.iter_mut().zip(x.iter().zip(y).zip(z)).map(|(to, ((&x, &y), &z))| (to, [x, y, z]));
    /// Gives each common operation a loop of its own, in which `eval::apply` shrinks to that operation.
    macro_rules! specialise {
        ($($source:ident: $($op:ident)*;)*) => {
            match (step.source, step.op) {
                $($((Type::$source, Op::$op) => for (to, operands) in lanes {
                    *to = eval::apply(Op::$op, Type::$source, operands).unwrap_or(0);
                },)*)*
                (_, Op::LaneBit) => for ((to, [low, high, _]), lane) in lanes.zip(0..) {
                    *to = (low | high << 32) >> lane & 1;
                },
                (source, op) => for (to, operands) in lanes {
                    *to = eval::apply(op, source, operands).ok_or_else(|| unknown(step))?;
                },
            }
        };
    }
    specialise! {
        Bool: Select And Or Not;
        B32: And Or Xor IAdd ISub IMul Shl Shr IEq ULt FAdd FSub FMul FFma FNeg FAbs FMin FMax FEq FLt FLe;
    }
    Ok(())
}

/// Lanes reach memory one after another.
fn access(
    step: &Step,
    lanes: impl Iterator<Item = usize>,
    [index, value, second]: [&Lanes; 3],
    result: &mut [u64],
    surroundings: &mut dyn Surroundings,
    journal: &mut Journal,
) -> Result<()> {
    let width = if step.ty == Type::B64 { 8 } else { 4 };
    for lane in lanes {
        let bytes = surroundings.memory(step.imm, lane, index[lane])?;
        let length = bytes.len().min(width);
        let old = bytes[..length].iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        result[lane] = old;
        let new = match step.op {
            Op::Load => continue,
            Op::Store => value[lane],
            Op::StoreBits => old & !second[lane] | value[lane] & second[lane],
            Op::Atomic => {
                eval::atomic(Atomic::ALL[step.aux as usize], step.ty, old, value[lane], second[lane])
            }
            _ => return Err(unknown(step)),
        };
        let new = &new.to_le_bytes()[..length];
        bytes[..length].copy_from_slice(new);
        if journal.is_kept
            && let Some(space) = surroundings.space(step.imm, lane)
        {
            // Guest memory is indexed by address, and the others by word.
            let address = if space == Space::Guest { index[lane] } else { index[lane] << 2 };
            journal.store(space, lane, address & GuestMemory::ADDRESS_MASK, new, step.op == Op::Atomic);
        }
    }
    Ok(())
}

pub(crate) fn unknown(step: &Step) -> Diagnostic {
    Diagnostic::error(Code::Internal, format!("the interpreter cannot evaluate `{}`", step.op.name()))
}
