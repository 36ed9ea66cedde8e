//! Division by a variable, for which GPUs have no instruction, and remainders.
//!
//! LLVM's and Mesa's sequence estimates the reciprocal in floats, refines it once, multiplies, and
//! corrects the quotient and the remainder twice. Signed division wraps that in magnitudes.

use shaderlift_ir::{Function, Op, Value};

use super::patterns::Patterns;
use super::values::Rules;

/// Just under 2³², so that the estimate is never too large.
const RECIPROCAL_SCALE: u32 = 0x4f7f_fffe;

pub(super) fn division(rules: &mut Rules, value: Value) -> Option<Value> {
    match rules.b.function.op(value) {
        Op::Select => corrected(rules, value).or_else(|| signed_by_choice(rules, value)),
        Op::ISub => remainder(rules, value).or_else(|| signed_by_mask(rules, value)),
        _ => None,
    }
}

/// The `y` of a value that is about 2³² over `y`.
fn reciprocal_of(function: &Function, refined: Value) -> Option<Value> {
    function.commuted(refined, Op::IAdd).find_map(|(estimate, step)| {
        let scaled = function.matches(estimate, Op::FToU)?[0];
        let is_scale = |&(_, scale): &(Value, Value)| function.word(scale) == Some(RECIPROCAL_SCALE);
        let (one, float) =
            function.binary(function.commuted(scaled, Op::FMul).find(is_scale)?.0, Op::FDiv)?;
        let y = function.matches(float, Op::UToF)?[0];
        let error = function.other(step, Op::UMulHi, estimate)?;
        let multiplied = match function.negated(error) {
            Some(product) => function.other(product, Op::IMul, estimate)?,
            None => function.negated(function.other(error, Op::IMul, estimate)?)?,
        };
        (multiplied == y && function.word(one)? == 1f32.to_bits()).then_some(y)
    })
}

/// What `rest < y ? rest : rest - y` corrects.
fn before_correction(function: &Function, value: Value, y: Value) -> Option<Value> {
    let [fits, rest, reduced] = function.matches(value, Op::Select)?;
    (function.binary(fits, Op::ULt)? == (rest, y) && function.binary(reduced, Op::ISub)? == (rest, y))
        .then_some(rest)
}

/// What `rest < y ? quotient : quotient + 1` corrects, and that rest.
fn before_increment(function: &Function, value: Value, y: Value) -> Option<(Value, Value)> {
    let [fits, quotient, raised] = function.matches(value, Op::Select)?;
    let (rest, limit) = function.binary(fits, Op::ULt)?;
    (limit == y && function.with_constant(raised, Op::IAdd)? == (quotient, 1)).then_some((quotient, rest))
}

fn corrected(rules: &mut Rules, value: Value) -> Option<Value> {
    let function = &*rules.b.function;
    let (second_rest, y) = function.binary(function.inst(value).args[0], Op::ULt)?;
    let first_rest = before_correction(function, second_rest, y)?;
    let (x, product) = function.binary(first_rest, Op::ISub)?;
    let estimate = function.other(product, Op::IMul, y)?;
    (reciprocal_of(function, function.other(estimate, Op::UMulHi, x)?)? == y).then_some(())?;

    // The sequence also has an answer for a divisor of zero.
    let (op, by_zero) = if before_correction(function, value, y).is_some() {
        (Op::URem, x)
    } else {
        let (once, _) = before_increment(function, value, y)?;
        (before_increment(function, once, y)? == (estimate, first_rest)).then_some(())?;
        let one = rules.b.u32(1);
        let least = rules.b.umax(x, one);
        (Op::UDiv, rules.b.iadd(least, one))
    };
    let is_zero = if is_nonzero(rules.b.function, y, 3) { Value::FALSE } else { rules.b.ieq(y, Value::ZERO) };
    let result = rules.b.pure(op, &[x, y]);
    Some(rules.b.select(is_zero, by_zero, result))
}

fn is_nonzero(function: &Function, value: Value, depth: u32) -> bool {
    let inst = function.inst(value);
    let [x, y, z] = inst.args;
    let nonzero = |operand: Value| depth > 0 && is_nonzero(function, operand, depth - 1);
    if let Some(inner) = function.magnitude(value) {
        return nonzero(inner);
    }
    match inst.op {
        Op::Const => x.0 != 0,
        Op::UMax | Op::Or => nonzero(x) || nonzero(y),
        Op::SMax => function.word(y).is_some_and(|least| least as i32 > 0),
        Op::Select => {
            let tests_zero = |test: Value| function.binary(test, Op::IEq) == Some((z, Value::ZERO));
            let is_guarded = tests_zero(x) || function.commuted(x, Op::Or).any(|(test, _)| tests_zero(test));
            nonzero(y) && (is_guarded || nonzero(z))
        }
        _ => false,
    }
}

/// `x - x / y * y`.
fn remainder(rules: &mut Rules, value: Value) -> Option<Value> {
    let function = &*rules.b.function;
    let (x, product) = function.binary(value, Op::ISub)?;
    let (op, y) = function.commuted(product, Op::IMul).find_map(|(quotient, y)| {
        let op = match function.op(quotient) {
            Op::UDiv => Op::URem,
            Op::SDiv => Op::SRem,
            _ => return None,
        };
        (function.operands(quotient) == [x, y] && is_nonzero(function, y, 3)).then_some((op, y))
    })?;
    Some(rules.b.pure(op, &[x, y]))
}

/// `sign < 0 ? -result : result`.
fn signed_by_choice(rules: &mut Rules, value: Value) -> Option<Value> {
    let function = &*rules.b.function;
    let [is_negative, negative, result] = function.matches(value, Op::Select)?;
    let (sign, 0) = function.with_constant(is_negative, Op::SLt)? else { return None };
    (function.negated(negative)? == result).then_some(())?;
    signed(rules, result, |function, operands| match *operands {
        [x, y] => function.other(sign, Op::Xor, x) == Some(y),
        _ => operands == [sign],
    })
}

/// `(result ^ sign) - sign`, where the sign is all ones or zero.
fn signed_by_mask(rules: &mut Rules, value: Value) -> Option<Value> {
    let (flipped, sign) = rules.b.function.binary(value, Op::ISub)?;
    let result = rules.b.function.other(flipped, Op::Xor, sign)?;
    signed(rules, result, |function, operands| {
        let sign_of = |mask: Value| function.with_constant(mask, Op::Sar).filter(|&(_, count)| count == 31);
        let is_sign = |mask: Value, x: Value| sign_of(mask) == Some((x, 31));
        match *operands {
            [x, y] => {
                function.commuted(sign, Op::Xor).any(|(a, b)| is_sign(a, x) && is_sign(b, y))
                    || sign_of(sign).is_some_and(|(both, _)| function.other(both, Op::Xor, x) == Some(y))
            }
            _ => is_sign(sign, operands[0]),
        }
    })
}

/// `is_sign_of` tells whether the result is negated where the signs of these operands say so.
fn signed(
    rules: &mut Rules,
    result: Value,
    is_sign_of: impl Fn(&Function, &[Value]) -> bool,
) -> Option<Value> {
    let function = &*rules.b.function;
    let inst = function.inst(result);
    matches!(inst.op, Op::UDiv | Op::URem).then_some(())?;
    let operands = [function.magnitude(inst.args[0])?, function.magnitude(inst.args[1])?];
    let (op, deciding) = if inst.op == Op::UDiv { (Op::SDiv, 2) } else { (Op::SRem, 1) };
    is_sign_of(function, &operands[..deciding]).then(|| rules.b.pure(op, &operands))
}
