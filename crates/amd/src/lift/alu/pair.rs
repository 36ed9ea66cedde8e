//! 64-bit integers, held as their low and high words.

use shaderlift_ir::{Builder, Value};

pub(super) type Pair = [Value; 2];

pub(super) fn select(b: &mut Builder, condition: Value, accept: Pair, reject: Pair) -> Pair {
    [0, 1].map(|half| b.select(condition, accept[half], reject[half]))
}

/// A word widened to 64 bits.
pub(super) fn extend(b: &mut Builder, x: Value, signed: bool) -> Pair {
    [x, if signed { b.sar_imm(x, 31) } else { Value::ZERO }]
}

pub(super) fn is_nonzero(b: &mut Builder, [low, high]: Pair) -> Value {
    let either = b.or(low, high);
    b.ine(either, Value::ZERO)
}

pub(super) fn equal(b: &mut Builder, x: Pair, y: Pair) -> Value {
    let difference = [0, 1].map(|half| b.xor(x[half], y[half]));
    let differs = is_nonzero(b, difference);
    b.not(differs)
}

pub(super) fn less(b: &mut Builder, x: Pair, y: Pair, signed: bool) -> Value {
    let tied = b.ieq(x[1], y[1]);
    let by_low = b.ult(x[0], y[0]);
    let by_high = if signed { b.slt(x[1], y[1]) } else { b.ult(x[1], y[1]) };
    b.select(tied, by_low, by_high)
}

/// The sum of two words and a Boolean carry, and the carry out.
pub(super) fn add_with_carry(b: &mut Builder, x: Value, y: Value, carry: Value) -> (Value, Value) {
    let partial = b.iadd(x, y);
    let first = b.ult(partial, x);
    let one = b.bool_to_word(carry);
    let sum = b.iadd(partial, one);
    let second = b.ult(sum, partial);
    (sum, b.or(first, second))
}

/// The difference of two words less a Boolean borrow, and the borrow out.
pub(super) fn subtract_with_borrow(b: &mut Builder, x: Value, y: Value, borrow: Value) -> (Value, Value) {
    let partial = b.isub(x, y);
    let first = b.ult(x, y);
    let one = b.bool_to_word(borrow);
    let second = b.ult(partial, one);
    (b.isub(partial, one), b.or(first, second))
}

/// The sum, and the carry out of bit 63.
pub(super) fn add(b: &mut Builder, x: Pair, y: Pair) -> (Pair, Value) {
    let (low, carry) = add_with_carry(b, x[0], y[0], Value::FALSE);
    let (high, carry) = add_with_carry(b, x[1], y[1], carry);
    ([low, high], carry)
}

/// The whole product of two words.
pub(super) fn multiply(b: &mut Builder, x: Value, y: Value, signed: bool) -> Pair {
    [b.imul(x, y), if signed { b.smul_hi(x, y) } else { b.umul_hi(x, y) }]
}

/// The nearest value that fits a word.
pub(super) fn saturate(b: &mut Builder, [low, high]: Pair, signed: bool) -> Value {
    let extension = extend(b, low, signed)[1];
    let fits = b.ieq(high, extension);
    let limit = if signed { signed_limit(b, high) } else { Value::ONES };
    b.select(fits, low, limit)
}

/// The signed word furthest from zero that has the sign of `x`.
pub(super) fn signed_limit(b: &mut Builder, x: Value) -> Value {
    let sign = b.sar_imm(x, 31);
    b.xor_imm(sign, i32::MAX as u32)
}

/// The 32 bits from bit `count` modulo 32 up.
pub(super) fn funnel_right(b: &mut Builder, [low, high]: Pair, count: Value) -> Value {
    let entering = match b.function.word(count).map(|count| count & 31) {
        Some(0) => return low,
        Some(count) => b.shl_imm(high, 32 - count),
        None => {
            let (doubled, rest) = (b.shl_imm(high, 1), b.not(count));
            b.shl(doubled, rest)
        }
    };
    let staying = b.shr(low, count);
    b.or(staying, entering)
}

/// The high word after a shift left by `count` modulo 32.
pub(super) fn funnel_left(b: &mut Builder, [low, high]: Pair, count: Value) -> Value {
    let entering = match b.function.word(count).map(|count| count & 31) {
        Some(0) => return high,
        Some(count) => b.shr_imm(low, 32 - count),
        None => {
            let (halved, rest) = (b.shr_imm(low, 1), b.not(count));
            b.shr(halved, rest)
        }
    };
    let staying = b.shl(high, count);
    b.or(staying, entering)
}

/// Whether a bit's number, modulo 64, lies in the high word.
pub(super) fn is_in_high_word(b: &mut Builder, number: Value) -> Value {
    let bit = b.and_imm(number, 32);
    b.ine(bit, Value::ZERO)
}

pub(super) fn shift_left(b: &mut Builder, x: Pair, count: Value) -> Pair {
    let near = [b.shl(x[0], count), funnel_left(b, x, count)];
    let is_far = is_in_high_word(b, count);
    select(b, is_far, [Value::ZERO, near[0]], near)
}

pub(super) fn shift_right(b: &mut Builder, x: Pair, count: Value, signed: bool) -> Pair {
    let high = if signed { b.sar(x[1], count) } else { b.shr(x[1], count) };
    let near = [funnel_right(b, x, count), high];
    let far = [high, extend(b, x[1], signed)[1]];
    let is_far = is_in_high_word(b, count);
    select(b, is_far, far, near)
}

/// Ones in the low `width` bits, modulo 64.
pub(super) fn low_mask(b: &mut Builder, width: Value) -> Pair {
    shift_left(b, [Value::ONES; 2], width).map(|half| b.not(half))
}
