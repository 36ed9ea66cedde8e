//! Finds the lanes in which an instruction's float arithmetic left a NaN in a register.
//!
//! A register's bits cannot tell, since -1 is a NaN too. Nor can the operations alone: a legacy multiply
//! works out 0 × ∞ and drops it. So each NaN is followed through the routine, from the operation that made it.

use shaderlift_ir::{Op, Type};

use super::{Evaluator, Routine, Step, lanes_in};

impl Evaluator {
    /// Looks at the values that `routine` has just left, in some of the lanes.
    pub fn nan_lanes(&self, routine: &Routine, lanes: u64) -> u64 {
        let value =
            |step: &Step, slot: usize, lane: usize| self.values[slot][if step.is_uniform { 0 } else { lane }];
        let those = |lanes: u64, test: &dyn Fn(usize) -> bool| {
            lanes_in(lanes).fold(0, |mask, lane| mask | u64::from(test(lane)) << lane)
        };
        let nans =
            |step: &Step, lanes: u64| those(lanes, &|lane| is_nan(step.ty, value(step, step.result, lane)));
        if routine.steps.iter().all(|step| !is_arithmetic(step.op) || nans(step, lanes) == 0) {
            return 0;
        }
        // For each slot, the lanes in which it holds such a NaN, or part of one.
        let mut marks = vec![0_u64; routine.slots];
        for step in &routine.steps {
            let inherited = step.operands.iter().fold(0, |lanes, &slot| lanes | marks[slot as usize]);
            marks[step.result] = match step.op {
                op if is_arithmetic(op) => nans(step, lanes),
                _ if step.ty == Type::Bool => 0,
                Op::FMin | Op::FMax | Op::FSaturate => nans(step, inherited),
                Op::Select => {
                    let chosen = |lane: usize| {
                        let holds = value(step, step.operands[0] as usize, lane) != 0;
                        marks[step.operands[if holds { 1 } else { 2 }] as usize] >> lane & 1 != 0
                    };
                    // The other side may be the hardware's own spelling of NaN.
                    those(inherited, &chosen) | nans(step, inherited)
                }
                Op::FToS | Op::FToU => 0,
                _ => inherited,
            };
        }
        routine.assignments.iter().fold(0, |lanes, assignment| lanes | marks[assignment.slot])
    }
}

/// Operations that only move or choose bits are left out, since integers pass through them too.
fn is_arithmetic(op: Op) -> bool {
    use Op::*;
    matches!(op, FAdd | FSub | FMul | FDiv | FFma | Sqrt | Rsq | Ldexp | Exp2 | Log2 | Sin | Cos | Derivative)
}

fn is_nan(ty: Type, bits: u64) -> bool {
    if ty == Type::B64 { f64::from_bits(bits).is_nan() } else { f32::from_bits(bits as u32).is_nan() }
}
