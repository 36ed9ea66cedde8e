//! The operations whose result in one lane depends on the others.

use shaderlift_ir::{Derivative, Op, Type, eval};

use super::{Step, lanes_in, mask_of};

/// The operands cover the whole wave; `result` has one lane if the step is uniform.
pub(super) fn apply(step: &Step, active: u64, [x, y, z]: [&[u64]; 3], result: &mut [u64]) {
    let mut each = |value: &dyn Fn(usize) -> u64| {
        result.iter_mut().enumerate().for_each(|(lane, to)| *to = value(lane));
    };
    match step.op {
        Op::Ballot => result.fill((mask_of(x) & active) >> (32 * step.imm) & 0xffff_ffff),
        Op::Any => result.fill((mask_of(x) & active != 0).into()),
        Op::ReadFirst => result.fill(x[lanes_in(mask_of(y) & active).next().unwrap_or(0)]),
        Op::QuadAny => each(&|lane| (mask_of(&x[lane & !3..][..4]) != 0).into()),
        Op::Shuffle => each(&|lane| x[y[lane] as usize % x.len()]),
        Op::QuadSwizzle => each(&|lane| x[lane & !3 | usize::from(step.imm) >> (lane % 4 * 2) & 3]),
        Op::Scatter => {
            result.fill(0);
            lanes_in(mask_of(z) & active).for_each(|lane| result[y[lane] as usize % x.len()] = x[lane]);
        }
        Op::Derivative => each(&|lane| {
            let (from, across) = match Derivative::ALL[usize::from(step.imm)] {
                Derivative::FineX => (lane & !1, 1),
                Derivative::FineY => (lane & !2, 2),
                Derivative::CoarseX => (lane & !3, 1),
                Derivative::CoarseY => (lane & !3, 2),
            };
            eval::apply(Op::FSub, Type::B32, [x[from + across], x[from], 0]).expect("subtraction is pure")
        }),
        other => unreachable!("{other:?} does not cross lanes"),
    }
}
