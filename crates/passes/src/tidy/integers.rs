//! Short integer idioms: Booleans held in words, products spelt as shifts, and needless tests.

use shaderlift_ir::{Builder, Builtin, Op, Type, Value, eval};

use super::bounds::Bounds;
use super::patterns::Patterns;
use super::values::Rules;

/// A local coordinate is zero where the workgroup is one thread wide.
pub(super) fn lone_coordinate(b: &mut Builder, input: Value, bounds: Bounds) -> Option<Value> {
    let is_local = [Builtin::LocalY, Builtin::LocalZ].iter().any(|&axis| b.function.is_builtin(input, axis));
    (is_local && bounds.of(b.function, input).most == 0).then_some(Value::ZERO)
}

pub(super) fn tidy_integer(rules: &mut Rules, value: Value) -> Option<Value> {
    [through_choice, decided_test, product, split_product, rejoined, plain_bit]
        .into_iter()
        .find_map(|rule| rule(rules, value))
}

/// Moves an operation behind choices between constants, such as the words 0 and -1 for Booleans.
fn through_choice(rules: &mut Rules, value: Value) -> Option<Value> {
    let function = &*rules.b.function;
    let inst = function.inst(value);
    let [x, y, z] = inst.args;
    if inst.op == Op::Select {
        // `c ? -1 : (d ? -1 : 0)` is one choice.
        let (inner, fixed, condition) =
            if function.op(y) == Op::Const { (z, y, true) } else { (y, z, false) };
        let ((second, accept, reject), constant) = (function.choice(inner)?, function.word(fixed)?);
        (constant == accept || constant == reject).then_some(())?;
        let b = &mut *rules.b;
        let (first, other) = (if condition { x } else { b.not(x) }, b.u32(accept ^ reject ^ constant));
        let second = if constant == accept { second } else { b.not(second) };
        let either = b.or(first, second);
        return Some(b.select(either, fixed, other));
    }
    use Op::*;
    let is_unary = matches!(inst.op, Not | UToF | SToF);
    (is_unary || matches!(inst.op, And | Or | Xor | ISub | Shl | Shr | Sar | IMul)).then_some(())?;
    let arms = |operand: Value| {
        function.choice(operand).or_else(|| function.word(operand).map(|word| (Value::TRUE, word, word)))
    };
    let ((first, a, b), (second, c, d)) = (arms(x)?, arms(if is_unary { Value::ZERO } else { y })?);
    (function.ty(x) == Type::B32).then_some(())?;
    let result =
        |x: u32, y: u32| eval::apply(inst.op, Type::B32, [x.into(), y.into(), 0]).map(|bits| bits as u32);
    let table = [result(a, c)?, result(a, d)?, result(b, c)?, result(b, d)?];
    let (low, high) = (*table.iter().min()?, *table.iter().max()?);
    table.iter().all(|&entry| entry == low || entry == high).then_some(())?;
    let b = &mut *rules.b;
    let is_high = table.map(|entry| b.bool(entry == high));
    let (accept, reject) =
        (b.select(second, is_high[0], is_high[1]), b.select(second, is_high[2], is_high[3]));
    let (condition, high, low) = (b.select(first, accept, reject), b.u32(high), b.u32(low));
    Some(b.select(condition, high, low))
}

/// What the operands' bounds decide.
fn decided_test(rules: &mut Rules, value: Value) -> Option<Value> {
    let function = &*rules.b.function;
    let inst = function.inst(value);
    let [x, y, _] = inst.args;
    if let Some(inner) = function.magnitude(value) {
        return rules.bound(inner).is_natural().then_some(inner);
    }
    matches!(inst.op, Op::ULt | Op::SLt | Op::IEq | Op::UMin | Op::SMin | Op::SMax).then_some(())?;
    if let (Op::IEq, Some(constant), Some(inner)) = (inst.op, function.word(y), function.matches(x, Op::Not))
    {
        return Some(rules.b.ieq_imm(inner[0], !constant));
    }
    if inst.op == Op::IEq && y == Value::ZERO && matches!(function.op(x), Op::Xor | Op::ISub) {
        let [left, right, _] = function.inst(x).args;
        return Some(rules.b.ieq(left, right));
    }
    let (limit, bound) = (function.word(y)?, rules.bound(x));
    let is_signed = matches!(inst.op, Op::SLt | Op::SMin | Op::SMax);
    (!is_signed || bound.is_natural() && limit as i32 >= 0).then_some(())?;
    match inst.op {
        Op::ULt | Op::SLt if bound.most < limit => Some(Value::TRUE),
        Op::SLt if limit == 0 => Some(Value::FALSE),
        Op::IEq if limit & !bound.bits != 0 => Some(Value::FALSE),
        Op::UMin | Op::SMin if bound.most <= limit => Some(x),
        Op::SMax if limit == 0 => Some(x),
        _ => None,
    }
}

/// A value as a multiple of another.
pub(super) fn multiple(rules: &Rules, value: Value) -> (Value, u32) {
    let function = &*rules.b.function;
    function.with_constant(value, Op::IMul).unwrap_or_else(|| {
        let (x, count) = function.shifted(value, Op::Shl);
        (x, 1 << count)
    })
}

/// `(x << 5) + x` is `x * 33`, and `x * 3 << 4` is `x * 48`.
fn product(rules: &mut Rules, value: Value) -> Option<Value> {
    let inst = rules.b.function.inst(value);
    let [x, y, _] = inst.args;
    let (base, factor) = match inst.op {
        Op::IAdd | Op::ISub => {
            let ((left, first), (right, second)) = (multiple(rules, x), multiple(rules, y));
            (left == right).then_some(())?;
            (left, if inst.op == Op::IAdd { first.wrapping_add(second) } else { first.wrapping_sub(second) })
        }
        Op::Shl | Op::IMul => {
            let (inner, outer) = Some(multiple(rules, value)).filter(|&(inner, _)| inner != value)?;
            let (base, factor) = Some(multiple(rules, inner)).filter(|&(base, _)| base != inner)?;
            (base, factor.wrapping_mul(outer))
        }
        _ => return None,
    };
    Some(rules.b.imul_imm(base, factor))
}

/// A product by halves of a constant, with another term between them: `x * 3 + y + x * 0x50000`.
fn split_product(rules: &mut Rules, value: Value) -> Option<Value> {
    let function = &*rules.b.function;
    let (base, factor, other) = function.commuted(value, Op::IAdd).find_map(|(sum, last)| {
        let (base, first) = function.with_constant(last, Op::IMul)?;
        function.commuted(sum, Op::IAdd).find_map(|(term, other)| {
            let (_, second) = function.with_constant(term, Op::IMul).filter(|&(x, _)| x == base)?;
            Some((base, first.wrapping_add(second), other))
        })
    })?;
    let product = rules.b.imul_imm(base, factor);
    Some(rules.b.iadd(other, product))
}

/// `(x >> 5 << 5) | (x & 31)` is `x`, and `x - (x >> 3) * 8` is `x & 7`.
fn rejoined(rules: &mut Rules, value: Value) -> Option<Value> {
    let function = &*rules.b.function;
    let upper = |part: Value| {
        let (shifted, factor) = multiple(rules, part);
        let (whole, count) = function.with_constant(shifted, Op::Shr)?;
        (factor == 1 << (count & 31)).then(|| (whole, factor - 1))
    };
    match function.op(value) {
        op @ (Op::Or | Op::IAdd) => function.commuted(value, op).find_map(|(high, low)| {
            upper(high).filter(|&found| function.with_constant(low, Op::And) == Some(found)).map(|(x, _)| x)
        }),
        Op::ISub => {
            let (x, high) = function.binary(value, Op::ISub)?;
            let (whole, mask) = upper(high).filter(|&(whole, _)| whole == x)?;
            Some(rules.b.and_imm(whole, mask))
        }
        _ => None,
    }
}

/// The lowest set bit, found as the highest of the reversed word.
fn plain_bit(rules: &mut Rules, value: Value) -> Option<Value> {
    let function = &*rules.b.function;
    let [is_zero, none, found] = function.matches(value, Op::Select)?;
    let (highest, 31) = function.with_constant(found, Op::Xor)? else { return None };
    let reversed = function.matches(highest, Op::FindMsb)?[0];
    let word = function.matches(reversed, Op::BitReverse)?[0];
    let tested = function.other(is_zero, Op::IEq, Value::ZERO)?;
    (none == Value::ONES && (tested == word || tested == reversed)).then(|| rules.b.find_lsb(word))
}
