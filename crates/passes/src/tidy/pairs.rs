//! Joins the two words of a 64-bit sum, difference, product, shift or comparison.

use shaderlift_ir::{Function, Op, Value};

use super::patterns::Patterns;
use super::values::Rules;

/// The low and the high word.
type Pair = (Value, Value);

pub(super) fn join_pair(rules: &mut Rules, value: Value) -> Option<Value> {
    let function = &*rules.b.function;
    let (op, x, y) = match function.op(value) {
        Op::IAdd => sum(function, value).or_else(|| product(function, value))?,
        Op::ISub => difference(function, value)?,
        Op::Select => match comparison(function, value) {
            Some(found) => found,
            None => return shift(rules, value),
        },
        _ => return None,
    };
    let b = &mut *rules.b;
    let operands = [b.pack(x.0, x.1), b.pack(y.0, y.1)];
    let whole = b.pure(op, &operands);
    let low_op = match op {
        Op::IAdd64 => Op::IAdd,
        Op::ISub64 => Op::ISub,
        Op::IMul64 => Op::IMul,
        _ => return Some(whole),
    };
    // The builder finds the low word's own instruction, if this block has it.
    let (old_low, low) = (b.pure(low_op, &[x.0, y.0]), b.low(whole));
    if b.function.op(old_low) == low_op && old_low != x.0 && old_low != y.0 {
        rules.aliases.push((old_low, low));
    }
    Some(rules.b.high(whole))
}

/// The operands of the comparison that a carry or a borrow is made from.
fn carry(function: &Function, value: Value) -> Option<Pair> {
    let (test, 1, 0) = function.choice(value)? else { return None };
    function.binary(test, Op::ULt)
}

fn sum(function: &Function, value: Value) -> Option<(Op, Pair, Pair)> {
    function.commuted(value, Op::IAdd).find_map(|(highs, bit)| {
        let (low_sum, x) = carry(function, bit)?;
        let y = function.other(low_sum, Op::IAdd, x)?;
        let (x_high, y_high) = function.binary(highs, Op::IAdd).unwrap_or((highs, Value::ZERO));
        Some((Op::IAdd64, (x, x_high), (y, y_high)))
    })
}

fn difference(function: &Function, value: Value) -> Option<(Op, Pair, Pair)> {
    let (highs, bit) = function.binary(value, Op::ISub)?;
    let ((x, y), (x_high, y_high)) = (carry(function, bit)?, function.binary(highs, Op::ISub)?);
    Some((Op::ISub64, (x, x_high), (y, y_high)))
}

/// The high word of the low words' product, plus both cross products, in any order.
fn product(function: &Function, value: Value) -> Option<(Op, Pair, Pair)> {
    function.commuted(value, Op::IAdd).find_map(|(two, third)| {
        let (first, second) = function.binary(two, Op::IAdd)?;
        let orders = [[first, second, third], [second, first, third], [third, first, second]];
        orders.into_iter().find_map(|[high, one, another]| {
            function.commuted(high, Op::UMulHi).find_map(|(x, y)| {
                let (y_high, x_high) =
                    (function.other(one, Op::IMul, x)?, function.other(another, Op::IMul, y)?);
                Some((Op::IMul64, (x, x_high), (y, y_high)))
            })
        })
    })
}

/// The high words decide, unless they are equal.
fn comparison(function: &Function, value: Value) -> Option<(Op, Pair, Pair)> {
    let [is_tied, lows, highs] = function.matches(value, Op::Select)?;
    let op = if function.op(highs) == Op::SLt { Op::SLt } else { Op::ULt };
    let ((x, y), (x_high, y_high)) = (function.binary(lows, Op::ULt)?, function.binary(highs, op)?);
    (function.other(is_tied, Op::IEq, x_high)? == y_high).then_some((
        if op == Op::SLt { Op::SLt64 } else { Op::ULt64 },
        (x, x_high),
        (y, y_high),
    ))
}

/// The word of a shift that takes bits from both: `count & 32 == 0 ? near op count | spill : far op count`.
fn shift(rules: &mut Rules, value: Value) -> Option<Value> {
    let function = &*rules.b.function;
    let [is_short, short, long] = function.matches(value, Op::Select)?;
    let (count, 32) = function.with_constant(function.other(is_short, Op::IEq, Value::ZERO)?, Op::And)?
    else {
        return None;
    };
    let (op, near_op, spill_op) = match function.op(long) {
        Op::Shl => (Op::Shl64, Op::Shl, Op::Shr),
        Op::Shr => (Op::Shr64, Op::Shr, Op::Shl),
        Op::Sar => (Op::Sar64, Op::Shr, Op::Shl),
        _ => return None,
    };
    let [far, far_count, _] = function.inst(long).args;
    let near = function.commuted(short, Op::Or).find_map(|(kept, spill)| {
        let ((near, near_count), (once, rest)) =
            (function.binary(kept, near_op)?, function.binary(spill, spill_op)?);
        let is_spill = function.with_constant(once, spill_op)? == (far, 1)
            && function.matches(rest, Op::Not)?[0] == count;
        (is_spill && near_count == count && far_count == count).then_some(near)
    })?;

    let b = &mut *rules.b;
    let is_left = op == Op::Shl64;
    let operand = if is_left { b.pack(far, near) } else { b.pack(near, far) };
    let whole = b.pure(op, &[operand, count]);
    let fill = if op == Op::Sar64 { b.sar_imm(far, 31) } else { Value::ZERO };
    let (low, high, old_other) = (b.low(whole), b.high(whole), b.select(is_short, long, fill));
    if b.function.op(old_other) == Op::Select {
        rules.aliases.push((old_other, if is_left { low } else { high }));
    }
    Some(if is_left { high } else { low })
}
