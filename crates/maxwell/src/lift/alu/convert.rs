//! Conversions between integers and floats of every width.

use shaderlift_ir::{Builder, Value};

use super::operands::*;
use super::pair::Pair;
use crate::isa::{Instruction, Modifier, Part, Rounding, Type};
use crate::lift::{Lifted, Lifter, unsupported};

/// The float that a conversion reads, a half being widened, and rounded to a whole number if asked.
fn float_source(l: &mut Lifter, i: &Instruction) -> Value {
    let value = if i.types[1] == Type::F16 {
        let bits = raw(l, i.b.operand);
        let half = l.b.shr_imm(bits, if i.b.part == Part::Half(1) { 16 } else { 0 });
        let value = l.b.half_to_f(half);
        with_sign(&mut l.b, value, i.b)
    } else {
        float(l, i.b, i.types[1] == Type::F64)
    };
    match i.rounding {
        Rounding::ROUND => l.b.round_even(value),
        Rounding::FLOOR => l.b.floor(value),
        Rounding::CEIL => l.b.ceil(value),
        // The IR's conversions to integers truncate.
        Rounding::TRUNC if i.types[0] == i.types[1] => l.b.trunc(value),
        _ => value,
    }
}

const fn is_directed(rounding: Rounding) -> bool {
    matches!(rounding, Rounding::RM | Rounding::RP | Rounding::RZ)
}

/// Finishes a directed rounding from the bits of the result rounded towards zero.
fn round_away(
    b: &mut Builder,
    rounding: Rounding,
    truncated: Value,
    is_inexact: Value,
    is_negative: Value,
) -> Value {
    let steps = match rounding {
        Rounding::RM => b.and(is_inexact, is_negative),
        Rounding::RP => b.and_not(is_inexact, is_negative),
        _ => Value::FALSE,
    };
    let step = b.bool_to_word(steps);
    b.iadd(truncated, step)
}

fn is_smaller(b: &mut Builder, x: Value, y: Value) -> Value {
    let (x, y) = (b.fabs(x), b.fabs(y));
    b.flt(x, y)
}

fn single_to_half(b: &mut Builder, value: Value, rounding: Rounding) -> Value {
    if !is_directed(rounding) {
        return b.f_to_half(value);
    }
    let truncated = b.f_to_half_rtz(value);
    let back = b.half_to_f(truncated);
    let (is_inexact, is_negative) = (is_smaller(b, back, value), is_negative(b, value));
    round_away(b, rounding, truncated, is_inexact, is_negative)
}

fn double_to_single(b: &mut Builder, value: Value, rounding: Rounding) -> Value {
    let nearest = b.double_to_f(value);
    if !is_directed(rounding) {
        return nearest;
    }
    let back = b.f_to_double(nearest);
    let (grew, shrank) = (is_smaller(b, value, back), is_smaller(b, back, value));
    let excess = b.bool_to_word(grew);
    let (truncated, is_inexact, is_negative) =
        (b.isub(nearest, excess), b.or(grew, shrank), is_negative(b, nearest));
    round_away(b, rounding, truncated, is_inexact, is_negative)
}

/// Writes a single as the instruction's type of result, which is not a double.
fn write_narrow(l: &mut Lifter, i: &Instruction, value: Value) {
    if i.types[0] != Type::F16 {
        return write_float(l, i, value);
    }
    let value = saturated(&mut l.b, i, value);
    let half = single_to_half(&mut l.b, value, i.rounding);
    if i.sets_cc {
        let rounded = l.b.half_to_f(half);
        set_float_flags(l, i, rounded);
    }
    l.write(i.dst, half);
}

pub fn float_to_float(l: &mut Lifter, i: &Instruction) -> Lifted {
    let value = float_source(l, i);
    match (i.types[0], i.types[1]) {
        // The hardware faults.
        (Type::F16, Type::F64) | (Type::F64, Type::F16) => return Err(unsupported(i)),
        (Type::F64, Type::F32) => {
            let widened = l.b.f_to_double(value);
            write_float(l, i, widened);
        }
        (Type::F32, Type::F64) => {
            let narrowed = double_to_single(&mut l.b, value, i.rounding);
            write_float(l, i, narrowed);
        }
        (Type::F64, _) => write_float(l, i, value),
        _ => write_narrow(l, i, value),
    }
    Ok(())
}

/// Clamps a word to the range of a type of at most 32 bits.
fn clamp(b: &mut Builder, mut value: Value, is_signed: bool, to: Type) -> Value {
    let most = u32::MAX >> (32 - to.bits() + u32::from(to.is_signed()));
    if is_signed && to != Type::S32 {
        let least = b.u32(if to.is_signed() { !most } else { 0 });
        value = b.smax(value, least);
    }
    let limit = b.u32(most);
    match (is_signed, to) {
        (true, Type::S32) | (_, Type::U32) => value,
        (true, _) => b.smin(value, limit),
        (false, _) => b.umin(value, limit),
    }
}

/// Truncates and saturates a float to 64 bits.
fn float_to_pair(b: &mut Builder, value: Value, is_signed: bool) -> Pair {
    let [zero, word, limit] =
        [0.0, 2f64.powi(32), 2f64.powi(64 - i32::from(is_signed))].map(|number| float_like(b, value, number));
    let (magnitude, is_negative) = (b.fabs(value), b.flt(value, zero));
    let per_word = float_like(b, value, 2f64.powi(-32));
    let words = b.fmul(magnitude, per_word);
    let words = b.trunc(words);
    let upper = b.fmul(words, word);
    let rest = b.fsub(magnitude, upper);
    let exact = Pair { low: b.f_to_u(rest), high: b.f_to_u(words) };
    let [least, most] =
        if is_signed { [i64::MIN, i64::MAX] } else { [0, -1] }.map(|bound| Pair::constant(b, bound));
    let exact =
        if is_signed { exact.negate_if(b, is_negative) } else { Pair::select(b, is_negative, least, exact) };
    let (bound, fits) = (Pair::select(b, is_negative, least, most), b.flt(magnitude, limit));
    Pair::select(b, fits, exact, bound)
}

/// `F2I`. NaN gives zero, or only the top bit if either side has 64 bits.
pub fn float_to_integer(l: &mut Lifter, i: &Instruction) {
    let (value, to) = (float_source(l, i), i.types[0]);
    let b = &mut l.b;
    if to.bits() == 64 {
        let (converted, top, is_nan) =
            (float_to_pair(b, value, to.is_signed()), Pair::constant(b, i64::MIN), b.fis_nan(value));
        let result = Pair::select(b, is_nan, top, converted);
        if i.sets_cc {
            let flags =
                [result.equals(b, Pair::ZERO), is_negative(b, result.high), Value::FALSE, Value::FALSE];
            set_flags(l, flags);
        }
        l.write(i.dst, result.low);
        return l.write(i.dst.plus(1), result.high);
    }
    let word = if to.is_signed() { b.f_to_s(value) } else { b.f_to_u(value) };
    let mut result = clamp(b, word, to.is_signed(), to);
    if i.types[1] == Type::F64 && to.bits() == 32 {
        let (is_nan, top) = (b.fis_nan(value), b.u32(1 << 31));
        result = b.select(is_nan, top, result);
    }
    write_integer(l, i, result);
}

/// The integer of at most 32 bits that a conversion reads, before its modifiers.
fn integer_source(l: &mut Lifter, i: &Instruction) -> Value {
    let from = i.types[1];
    if from.bits() == 32 { raw(l, i.b.operand) } else { piece(l, i.b, from.is_signed()) }
}

fn with_integer_sign(b: &mut Builder, i: &Instruction, mut value: Value) -> Value {
    if i.b.absolute && i.types[1].is_signed() {
        let negated = b.isub(Value::ZERO, value);
        value = b.smax(value, negated);
    }
    if i.b.negate { b.isub(Value::ZERO, value) } else { value }
}

/// The magnitude that `I2F` converts, and whether it is negative. A signed source wraps at its
/// own width when it is negated, and an unsigned one does not.
fn sign_and_magnitude(l: &mut Lifter, i: &Instruction) -> (Value, Pair) {
    let from = i.types[1];
    let mut value = match (from.bits(), from.is_signed()) {
        (64, _) => wide(l, i.b.operand),
        (_, true) => {
            let word = signed_source(l, i);
            let b = &mut l.b;
            let (is_negative, negated) = (is_negative(b, word), b.isub(Value::ZERO, word));
            return (is_negative, Pair { low: b.select(is_negative, negated, word), high: Value::ZERO });
        }
        (_, false) => Pair { low: integer_source(l, i), high: Value::ZERO },
    };
    let b = &mut l.b;
    let negate = b.bool(i.b.negate);
    if !from.is_signed() {
        let is_zero = value.equals(b, Pair::ZERO);
        return (b.and_not(negate, is_zero), value);
    }
    if i.b.absolute {
        let is_negative = is_negative(b, value.high);
        value = value.negate_if(b, is_negative);
    }
    value = value.negate_if(b, negate);
    let is_negative = is_negative(b, value.high);
    (is_negative, value.negate_if(b, is_negative))
}

fn signed_source(l: &mut Lifter, i: &Instruction) -> Value {
    let value = integer_source(l, i);
    let modified = with_integer_sign(&mut l.b, i, value);
    if modified == value { value } else { l.b.signed_field(modified, 0, i.types[1].bits()) }
}

/// Rounds a magnitude to a single. Its sign only decides the direction.
fn word_to_single(b: &mut Builder, magnitude: Value, rounding: Rounding, is_negative: Value) -> Value {
    if !is_directed(rounding) {
        return b.u_to_f(magnitude);
    }
    let above = b.shr_imm(magnitude, 23);
    let above = b.or_imm(above, 1);
    let dropped = b.find_msb(above);
    let mask = b.shl(Value::ONES, dropped);
    let kept = b.and(magnitude, mask);
    let (truncated, is_inexact) = (b.u_to_f(kept), b.ine(kept, magnitude));
    round_away(b, rounding, truncated, is_inexact, is_negative)
}

fn pair_to_single(b: &mut Builder, magnitude: Pair, rounding: Rounding, is_negative: Value) -> Value {
    if magnitude.high == Value::ZERO {
        return word_to_single(b, magnitude.low, rounding, is_negative);
    }
    // Keep the top 32 bits, and in the lowest of them whether any other is set.
    let top = b.find_msb(magnitude.high);
    let dropped = b.iadd_imm(top, 1);
    let kept = magnitude.shift_right(b, dropped, false);
    let is_exact = kept.shift_left(b, dropped).equals(b, magnitude);
    let sticky = b.or_imm(kept.low, 1);
    let word = b.select(is_exact, kept.low, sticky);
    let single = word_to_single(b, word, rounding, is_negative);
    b.ldexp(single, dropped)
}

pub fn integer_to_float(l: &mut Lifter, i: &Instruction) {
    let (to, from) = (i.types[0], i.types[1]);
    let is_ordinary = from.bits() <= 32
        && (from.is_signed() || !i.b.negate)
        && (to == Type::F64 || !is_directed(i.rounding));
    let value = if is_ordinary {
        let word = if from.is_signed() { signed_source(l, i) } else { integer_source(l, i) };
        match (to == Type::F64, from.is_signed()) {
            (true, true) => l.b.s_to_double(word),
            (true, false) => l.b.u_to_double(word),
            (false, true) => l.b.s_to_f(word),
            (false, false) => l.b.u_to_f(word),
        }
    } else {
        let (is_negative, magnitude) = sign_and_magnitude(l, i);
        if to == Type::F64 && from.bits() == 64 {
            round_to_nearest(l, i);
        }
        let b = &mut l.b;
        let positive = if to == Type::F64 {
            let (low, high, word) =
                (b.u_to_double(magnitude.low), b.u_to_double(magnitude.high), b.f64(2f64.powi(32)));
            b.ffma(high, word, low)
        } else {
            pair_to_single(b, magnitude, i.rounding, is_negative)
        };
        let negative = b.fneg(positive);
        b.select(is_negative, negative, positive)
    };
    if to == Type::F64 { write_float(l, i, value) } else { write_narrow(l, i, value) }
}

/// `I2I`. Without `.SAT`, a narrow result has zeros above it, even if it is signed.
pub fn integer_to_integer(l: &mut Lifter, i: &Instruction) {
    let (value, to) = (integer_source(l, i), i.types[0]);
    let b = &mut l.b;
    let value = with_integer_sign(b, i, value);
    let result = if i.has(Modifier::SAT) {
        clamp(b, value, i.types[1].is_signed() || i.b.negate, to)
    } else {
        b.field(value, 0, to.bits())
    };
    write_integer(l, i, result);
}
