//! Removes the cross-lane operations whose operands are the same in every lane.
//!
//! ```text
//! any(uniform)       =>  uniform
//! any(a && uniform)  =>  any(a) && uniform
//! read_first(uniform), shuffle(uniform, n)  =>  uniform
//! ```

use shaderlift_ir::{Builder, Function, Interface, Op, Value, rewrite_only};

use super::uniformity::Uniformity;

const MAX_DEPTH: usize = 4;

pub(super) fn drop_uniform_votes(function: &mut Function, interface: &Interface) {
    let uniformity = Uniformity::new(function, interface);
    rewrite_only(
        function,
        &[Op::Any, Op::QuadAny, Op::ReadFirst, Op::Shuffle, Op::QuadSwizzle, Op::Ballot, Op::IEq],
        |b, value| {
            let inst = b.function.inst(value);
            let x = inst.args[0];
            match inst.op {
                Op::Any => factor(b, &uniformity, x, 0),
                Op::QuadAny | Op::ReadFirst | Op::Shuffle | Op::QuadSwizzle => {
                    uniformity.is_uniform(b.function, x).then_some(x)
                }
                Op::Ballot if uniformity.is_uniform(b.function, x) => {
                    Some(b.select(x, Value::ONES, Value::ZERO))
                }
                Op::IEq if inst.args[1] == Value::ZERO => split_wide_comparison(b, x),
                _ => None,
            }
        },
    );
}

/// `any(x)` in a simpler form, if it has one.
fn factor(b: &mut Builder, uniformity: &Uniformity, x: Value, depth: usize) -> Option<Value> {
    if uniformity.is_uniform(b.function, x) {
        return Some(x);
    }
    let inst = b.function.inst(x);
    let [left, right, _] = inst.args;
    match inst.op {
        Op::LaneBit => {
            let either = b.or(left, right);
            Some(b.ine(either, Value::ZERO))
        }
        Op::And | Op::Or if depth < MAX_DEPTH => {
            let mut sides = [(left, right), (right, left)].into_iter();
            let (uniform, other) = sides.find(|&(side, _)| uniformity.is_uniform(b.function, side))?;
            let vote = factor(b, uniformity, other, depth + 1).unwrap_or_else(|| b.any(other));
            Some(b.pure(inst.op, &[vote, uniform]))
        }
        _ => None,
    }
}

/// `(a ^ b | c ^ d) == 0` as two comparisons, in which a waterfall's test can be seen.
fn split_wide_comparison(b: &mut Builder, differences: Value) -> Option<Value> {
    let [low, high, _] = b.function.matches(differences, Op::Or)?;
    let halves = [b.function.matches(low, Op::Xor)?, b.function.matches(high, Op::Xor)?];
    let [low, high] = halves.map(|[x, y, _]| b.ieq(x, y));
    Some(b.and(low, high))
}
