//! Turns byte addresses back into word indices: `(i * 32 + 24) >> 2` becomes `i * 8 + 6`.
//!
//! The two differ where the address wraps, and compilers rely on that to drop the high bits of a
//! loaded index. So the shift goes only where bounds show that nothing wraps, taking it that
//! invocation numbers and loop counters do not run an address past 4 GiB.

use shaderlift_ir::{Builtin, Op, Value};

use super::integers::multiple;
use super::patterns::Patterns;
use super::values::Rules;

/// How many sums and products an address is followed through.
const DEPTH: u32 = 6;
/// What an invocation's number or a loop's counter stands for in a bound.
const COUNT: i64 = 1 << 10;
/// Indices below zero are out of bounds either way, unless a buffer is nearly 4 GiB long.
const SAFE_INDICES: std::ops::Range<i64> = -(1 << 24)..1 << 30;

pub(super) fn tidy_address(rules: &mut Rules, access: Value) {
    let function = &*rules.b.function;
    if !matches!(function.op(access), Op::Load | Op::Store | Op::StoreBits | Op::Atomic) {
        return;
    }
    let index = function.operands(access)[1];
    let (word, extra) = function.with_constant(index, Op::IAdd).unwrap_or((index, 0));
    if let Some(word) = word_index(rules, word) {
        rules.b.function.operands_mut(access)[1] = rules.b.iadd_imm(word, extra);
    }
}

fn word_index(rules: &mut Rules, word: Value) -> Option<Value> {
    let is_safe = |(least, most): (i64, i64)| SAFE_INDICES.contains(&least) && SAFE_INDICES.contains(&most);
    // This is what the builder makes of `index << 2 >> 2`.
    if let Some((index, 0x3fff_ffff)) = rules.b.function.with_constant(word, Op::And) {
        return is_safe(range(rules, index, DEPTH)).then_some(index);
    }
    let (bytes, 2) = rules.b.function.with_constant(word, Op::Shr)? else { return None };
    if let Some(index) = quarter(rules, bytes, DEPTH).filter(|&index| is_safe(range(rules, index, DEPTH))) {
        return Some(index);
    }
    // The words of one element still share a base, since no carry reaches it.
    let (base, offset) = rules.b.function.with_constant(bytes, Op::IAdd)?;
    let within = offset & !u32::MAX.checked_shl(rules.bound(base).bits.trailing_zeros())?;
    let element = rules.b.iadd_imm(base, offset - within);
    let first = rules.b.shr_imm(element, 2);
    Some(rules.b.iadd_imm(first, within >> 2))
}

/// A value that gives `bytes` when it is multiplied by four, but for a constant's last two bits.
fn quarter(rules: &mut Rules, bytes: Value, depth: u32) -> Option<Value> {
    let inst = rules.b.function.inst(bytes);
    let [x, y, _] = inst.args;
    let (base, factor) = multiple(rules, bytes);
    match inst.op {
        Op::Const if x.0 % 4 == 0 || depth == DEPTH - 1 => Some(rules.b.i32(x.0 as i32 >> 2)),
        _ if factor % 4 == 0 => Some(rules.b.imul_imm(base, (factor as i32 >> 2) as u32)),
        Op::IAdd | Op::ISub if depth > 0 => {
            // Only what is added last may be unaligned.
            let last = if inst.op == Op::IAdd { depth - 1 } else { depth.saturating_sub(2) };
            let operands = [quarter(rules, x, depth.saturating_sub(2))?, quarter(rules, y, last)?];
            Some(rules.b.pure(inst.op, &operands))
        }
        _ => None,
    }
}

/// The least and the most that a sum of products can be, if nothing in it wraps.
fn range(rules: &Rules, value: Value, depth: u32) -> (i64, i64) {
    let function = &*rules.b.function;
    let inst = function.inst(value);
    let of = |operand: usize| range(rules, inst.args[operand], depth - 1);
    let (base, factor) = multiple(rules, value);
    match inst.op {
        Op::Const => (i64::from(inst.args[0].0 as i32), i64::from(inst.args[0].0 as i32)),
        _ if is_count(rules, value) => (0, COUNT),
        Op::IAdd | Op::ISub if depth > 0 => {
            let ((a, b), (c, d)) = (of(0), of(1));
            let (c, d) = if inst.op == Op::IAdd { (c, d) } else { (d.saturating_neg(), c.saturating_neg()) };
            (a.saturating_add(c), b.saturating_add(d))
        }
        _ if base != value && depth > 0 => {
            let (least, most) = range(rules, base, depth - 1);
            let [a, b] = [least, most].map(|end| end.saturating_mul(i64::from(factor as i32)));
            (a.min(b), a.max(b))
        }
        _ => (0, rules.bound(value).most.into()),
    }
}

/// Whether a value numbers invocations, or starts small and steps by a little each turn of a loop.
fn is_count(rules: &Rules, value: Value) -> bool {
    use Builtin::*;
    let function = &*rules.b.function;
    let is_small = |word: u32| i64::from(word as i32).abs() <= COUNT;
    let is_start_or_step = |&operand: &Value| match function.with_constant(operand, Op::IAdd) {
        Some((counter, step)) if counter == value => is_small(step),
        _ => operand == value || i64::from(rules.bound(operand).most) <= COUNT,
    };
    [GroupX, GroupY, GroupZ, VertexIndex, InstanceIndex].iter().any(|&id| function.is_builtin(value, id))
        || function.op(value) == Op::Phi && function.operands(value).iter().all(is_start_or_step)
}
