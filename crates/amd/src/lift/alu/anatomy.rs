//! Takes floats apart: class, exponent and significand.
//!
//! This works on bits, since hosts may flush denormals and assume that there is no NaN.

use shaderlift_ir::{self as ir, Builder, Value};

use super::{bits, float};

/// The layout of a float's top word: all of a binary16 or binary32, the high half of a binary64.
#[derive(Clone, Copy)]
pub(super) struct Format {
    pub exponent_bits: u32,
    fraction_bits: u32,
}

impl Format {
    pub(super) const HALF: Self = Format { exponent_bits: 5, fraction_bits: 10 };
    const SINGLE: Self = Format { exponent_bits: 8, fraction_bits: 23 };
    const DOUBLE: Self = Format { exponent_bits: 11, fraction_bits: 20 };

    pub(super) const fn bias(self) -> u32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    const fn sign(self) -> u32 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    const fn least_normal(self) -> u32 {
        1 << self.fraction_bits
    }

    const fn infinity(self) -> u32 {
        self.sign() - self.least_normal()
    }
}

/// A float as integers.
#[derive(Clone, Copy)]
pub(super) struct Parts {
    pub format: Format,
    pub top: Value,
    /// The low word of a binary64, or zero.
    pub rest: Value,
}

impl Parts {
    /// The parts of a binary32 or a binary64.
    pub(super) fn of(b: &mut Builder, x: Value) -> Self {
        if b.function.ty(x) == ir::Type::B64 {
            Parts { format: Format::DOUBLE, top: b.high(x), rest: b.low(x) }
        } else {
            Parts { format: Format::SINGLE, top: x, rest: Value::ZERO }
        }
    }

    pub(super) fn is_double(self) -> bool {
        self.format.exponent_bits == Format::DOUBLE.exponent_bits
    }

    fn with_top(self, b: &mut Builder, top: Value) -> Value {
        if self.is_double() { b.pack(self.rest, top) } else { top }
    }

    pub(super) fn biased_exponent(self, b: &mut Builder) -> Value {
        b.field(self.top, self.format.fraction_bits, self.format.exponent_bits)
    }

    /// A word that orders the classes as the absolute value does.
    fn magnitude(self, b: &mut Builder) -> Value {
        let (top, sticky) = (b.and_imm(self.top, self.format.sign() - 1), b.umin_imm(self.rest, 1));
        b.or(top, sticky)
    }

    pub(super) fn is_zero(self, b: &mut Builder) -> Value {
        let magnitude = self.magnitude(b);
        b.ieq(magnitude, Value::ZERO)
    }

    pub(super) fn is_infinite(self, b: &mut Builder) -> Value {
        let magnitude = self.magnitude(b);
        b.ieq_imm(magnitude, self.format.infinity())
    }

    /// The same magnitude, with the sign of `sign`, which is a top word.
    pub(super) fn with_sign(self, b: &mut Builder, sign: Value) -> Value {
        let mask = b.u32(self.format.sign());
        let top = bits::blend(b, mask, sign, self.top);
        self.with_top(b, top)
    }

    /// `v_cmp_class`. From bit 0, `classes` has signalling NaN, quiet NaN, then -∞ up to +∞.
    pub(super) fn is_in(self, b: &mut Builder, classes: Value) -> Value {
        let format = self.format;
        let quiet = format.infinity() + format.least_normal() / 2;
        // Where zero, denormals, normals, infinity and the two kinds of NaN start, and their bits.
        let starts = [0, 1, format.least_normal(), format.infinity(), format.infinity() + 1, quiet];
        let numbers = [[6, 7, 8, 9, 0, 1], [5, 4, 3, 2, 0, 1]];
        let magnitude = self.magnitude(b);
        let sign = b.and_imm(self.top, format.sign());
        let is_positive = b.ieq(sign, Value::ZERO);
        if let Some(classes) = b.function.word(classes) {
            let [positive, negative] = numbers.map(|numbers| {
                is_in_ranges(b, magnitude, starts, numbers.map(|bit| classes >> bit & 1 != 0))
            });
            return b.select(is_positive, positive, negative);
        }
        let number = (0..starts.len()).fold(Value::ZERO, |lower, class| {
            let [positive, negative] = numbers.map(|numbers| b.u32(numbers[class]));
            let number = b.select(is_positive, positive, negative);
            let is_lower = b.ult_imm(magnitude, starts[class]);
            b.select(is_lower, lower, number)
        });
        bits::test(b, classes, number)
    }

    /// A denormal's bits, read as an integer and converted to a float. That is exact.
    fn as_whole_number(self, b: &mut Builder) -> Value {
        let top = b.and_imm(self.top, self.format.least_normal() - 1);
        if !self.is_double() {
            return b.u_to_f(top);
        }
        let (high, low) = (b.u_to_double(top), b.u_to_double(self.rest));
        let high = float::scale(b, high, 4_294_967_296.0);
        b.fadd(high, low)
    }
}

/// Whether `x` lies in a chosen one of the ranges that begin at `starts`.
fn is_in_ranges(b: &mut Builder, x: Value, starts: [u32; 6], chosen: [bool; 6]) -> Value {
    let mut result = Value::FALSE;
    for first in (0..6).filter(|&class| chosen[class] && (class == 0 || !chosen[class - 1])) {
        let start = starts[first];
        let is_inside = match (first..6).find(|&class| !chosen[class]).map(|class| starts[class] - start) {
            Some(1) => b.ieq_imm(x, start),
            Some(length) => {
                let distance = b.iadd_imm(x, start.wrapping_neg());
                b.ult_imm(distance, length)
            }
            None => {
                let is_below = b.ult_imm(x, start);
                b.not(is_below)
            }
        };
        result = b.or(result, is_inside);
    }
    result
}

/// C's `frexp`: a significand from 0.5 to 1 and an exponent. Zero, infinity and NaN give themselves and 0.
pub(super) fn split(b: &mut Builder, x: Value) -> (Value, Value) {
    let parts = Parts::of(b, x);
    let format = parts.format;
    let field = parts.biased_exponent(b);
    let is_denormal = b.ieq(field, Value::ZERO);
    let whole = parts.as_whole_number(b);
    let normal = b.select(is_denormal, whole, x);
    let normal = Parts::of(b, normal);

    let half_exponent = format.bias() - 1;
    let denormal_shift = half_exponent + if parts.is_double() { 52 } else { 23 };
    let [tiny, usual] = [half_exponent + denormal_shift, half_exponent].map(|offset| b.u32(offset));
    let (offset, field) = (b.select(is_denormal, tiny, usual), normal.biased_exponent(b));
    let exponent = b.isub(field, offset);

    let fraction = b.and_imm(normal.top, format.least_normal() - 1);
    let sign = b.and_imm(parts.top, format.sign());
    let top = b.or(sign, fraction);
    let top = b.or_imm(top, half_exponent << format.fraction_bits);
    let significand = normal.with_top(b, top);

    let magnitude = parts.magnitude(b);
    let below = b.iadd(magnitude, Value::ONES);
    let is_ordinary = b.ult_imm(below, format.infinity() - 1);
    (b.select(is_ordinary, significand, x), b.select(is_ordinary, exponent, Value::ZERO))
}
