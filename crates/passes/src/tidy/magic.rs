//! Division by a constant, which compilers write as a product with its reciprocal.
//!
//! A pattern only suggests the divisor. The bounds of Granlund and Montgomery (1994) then show
//! that the product gives the quotient for every dividend.

use shaderlift_ir::{Function, Op, Value};

use super::patterns::Patterns;
use super::values::Rules;

/// `dividend * factor >> shift`, without overflow.
#[derive(Clone, Copy)]
struct Product {
    dividend: Value,
    factor: u128,
    shift: u32,
}

impl Product {
    fn shifted(self, count: u32) -> Self {
        Product { shift: self.shift + count, ..self }
    }

    /// The divisor, if the factor is its reciprocal rounded up and dividends up to `most` hide that.
    fn divisor(self, most: u32) -> Option<u32> {
        let (scale, most) = (1u128 << self.shift, u128::from(most));
        let divisor = (self.factor > 0).then(|| scale.div_ceil(self.factor))?;
        // The error shows first just below a multiple of the divisor.
        let worst = ((most + 1) / divisor * divisor).checked_sub(1)?;
        let is_exact = (self.factor * divisor - scale) * worst < scale;
        u32::try_from(divisor).ok().filter(|&divisor| is_exact && divisor > 1)
    }

    /// The same, for a reciprocal rounded down and a dividend that is first raised by one.
    fn divisor_rounded_down(self) -> Option<u32> {
        let (scale, most) = (1u128 << self.shift, u128::from(u32::MAX));
        let divisor = scale.checked_div(self.factor).filter(|&divisor| divisor > 1)?;
        let is_exact = most / divisor * (scale - self.factor * divisor) <= self.factor && most % divisor != 0;
        u32::try_from(divisor).ok().filter(|_| is_exact)
    }
}

pub(super) fn constant_division(rules: &mut Rules, value: Value) -> Option<Value> {
    let (op, (dividend, divisor)) = match rules.b.function.op(value) {
        Op::Shr => (Op::UDiv, unsigned(rules, value)?),
        Op::UMulHi if rules.is_late => (Op::UDiv, unsigned(rules, value)?),
        Op::IAdd | Op::ISub => (Op::SDiv, signed(rules.b.function, value)?),
        Op::Sar | Op::IMul => (Op::SDiv, signed_power_of_two(rules.b.function, value)?),
        _ => return None,
    };
    let divisor = rules.b.u32(divisor);
    Some(rules.b.pure(op, &[dividend, divisor]))
}

fn high_product(function: &Function, value: Value, op: Op) -> Option<Product> {
    let with_constant = |(dividend, factor): (Value, Value)| Some((dividend, function.word(factor)?));
    let (dividend, factor) = function.commuted(value, op).find_map(with_constant)?;
    Some(Product { dividend, factor: factor.into(), shift: 32 })
}

fn unsigned(rules: &Rules, value: Value) -> Option<(Value, u32)> {
    let function = &*rules.b.function;
    let (inner, count) = function.shifted(value, Op::Shr);
    // A 33-bit factor: with `t` the high half of the product, `t + (x - t >> 1)`.
    let wide = function.commuted(inner, Op::IAdd).find_map(|(high, half)| {
        let product = high_product(function, high, Op::UMulHi)?;
        let (rest, 1) = function.with_constant(half, Op::Shr)? else { return None };
        (function.binary(rest, Op::ISub)? == (product.dividend, high)).then_some(Product {
            factor: product.factor + (1 << 32),
            shift: 33,
            ..product
        })
    });
    let narrow = || {
        let (dividend, factor) = function.with_constant(inner, Op::IMul)?;
        rules.bound(dividend).most.checked_mul(factor)?;
        // A reciprocal this coarse is more likely a scale that the author wrote.
        (count >= 8).then_some(Product { dividend, factor: factor.into(), shift: 0 })
    };
    let product = wide.or_else(|| high_product(function, inner, Op::UMulHi)).or_else(narrow)?.shifted(count);
    if let Some(dividend) = saturating_increment(function, product.dividend) {
        return Some((dividend, product.divisor_rounded_down()?));
    }
    let divisor = product.divisor(rules.bound(product.dividend).most)?;
    let (whole, early) = function.shifted(product.dividend, Op::Shr);
    let is_plain_product = function.op(inner) == Op::IMul;
    match divisor.checked_mul(1 << early) {
        Some(divisor) if !is_plain_product => Some((whole, divisor)),
        _ => Some((product.dividend, divisor)),
    }
}

fn saturating_increment(function: &Function, value: Value) -> Option<Value> {
    let [wraps, limit, sum] = function.matches(value, Op::Select)?;
    let (x, 1) = function.with_constant(sum, Op::IAdd)? else { return None };
    (limit == Value::ONES && function.binary(wraps, Op::ULt)? == (sum, x)).then_some(x)
}

/// The floor of a signed product, plus one where it is negative.
fn signed(function: &Function, value: Value) -> Option<(Value, u32)> {
    let op = function.op(value);
    let orders = function.commuted(value, op).take(if op == Op::IAdd { 2 } else { 1 });
    orders.into_iter().find_map(|(floor, correction)| {
        let (high, count) = function.shifted(floor, Op::Sar);
        // A factor with its top bit set multiplies as a negative number, so the dividend is added.
        let widened = function.commuted(high, Op::IAdd).find_map(|(high, dividend)| {
            high_product(function, high, Op::SMulHi)
                .filter(|product| product.dividend == dividend && product.factor >> 31 == 1)
        });
        let plain = || high_product(function, high, Op::SMulHi).filter(|product| product.factor >> 31 == 0);
        let product = widened.or_else(plain)?.shifted(count);
        let tested = sign_of(function, correction, if op == Op::IAdd { 1 } else { u32::MAX })?;
        let divisor = product.divisor(1 << 31).filter(|&divisor| divisor as i32 > 0)?;
        let rounds_up = product.factor * u128::from(divisor) > 1 << product.shift;
        ([floor, high, product.dividend].contains(&tested) && rounds_up)
            .then_some((product.dividend, divisor))
    })
}

/// The `x` of a value that is `word` where `x` is negative, and zero elsewhere.
fn sign_of(function: &Function, value: Value, word: u32) -> Option<Value> {
    if let Some((x, 31)) = function.with_constant(value, if word == 1 { Op::Shr } else { Op::Sar }) {
        return Some(x);
    }
    let (is_negative, ..) =
        function.choice(value).filter(|&(_, accept, reject)| (accept, reject) == (word, 0))?;
    function.with_constant(is_negative, Op::SLt).filter(|&(_, limit)| limit == 0).map(|(x, _)| x)
}

/// `sign(x) * (abs(x) >> n)`, or a negative `x` raised by `2^n - 1` before it is shifted.
fn signed_power_of_two(function: &Function, value: Value) -> Option<(Value, u32)> {
    let by_magnitude = function.commuted(value, Op::IMul).find_map(|(sign, quotient)| {
        let (magnitude, count) = function.with_constant(quotient, Op::Shr)?;
        let (raised, 1) = function.with_constant(sign, Op::SMin)? else { return None };
        let x = function.magnitude(magnitude)?;
        (function.with_constant(raised, Op::SMax)? == (x, u32::MAX)).then_some((x, count))
    });
    let by_bias = || {
        let (sum, count) = function.with_constant(value, Op::Sar)?;
        function.commuted(sum, Op::IAdd).find_map(|(x, bias)| {
            let (sign, rest) = function.with_constant(bias, Op::Shr)?;
            let is_sign = sign_of(function, sign, u32::MAX) == Some(x) || sign == x && count == 1;
            (is_sign && rest.wrapping_add(count) == 32).then_some((x, count))
        })
    };
    let (x, count) = by_magnitude.or_else(by_bias)?;
    (1..31).contains(&count).then(|| (x, 1 << count))
}
