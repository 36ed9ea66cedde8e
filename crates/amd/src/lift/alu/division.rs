//! The helpers of IEEE division, and of the range reduction of binary64 angles.
//!
//! Compilers divide by `v_div_scale`, Newton's method, `v_div_fmas` and `v_div_fixup`. Newton's steps are
//! right only with fused multiply-adds and denormals, which hosts do not promise. So a fix-up that ends
//! the sequence divides afresh, and the sequence dies. Each instruction alone has the manual's meaning.

use shaderlift_ir::{Builder, Op, Value};

use super::anatomy::Parts;
use super::{float, pair};

/// The power of two by which operands are scaled.
fn scale_exponent(parts: Parts) -> i32 {
    if parts.is_double() { 128 } else { 64 }
}

fn any(b: &mut Builder, conditions: &[Value]) -> Value {
    conditions.iter().fold(Value::FALSE, |any, &condition| b.or(any, condition))
}

/// `v_div_scale`: `x`, one of the other two operands, scaled away from the ends of the range; and whether
/// the quotient must be scaled back.
pub(super) fn scale(b: &mut Builder, [x, denominator, numerator]: [Value; 3]) -> (Value, Value) {
    let [own, below, above] = [x, denominator, numerator].map(|operand| Parts::of(b, operand));
    let bias = own.format.bias() as i32;
    let (wide_gap, tiny_exponent) = if own.is_double() { (768, 53) } else { (96, 23) };
    let [below_exponent, above_exponent] = [below, above].map(|parts| parts.biased_exponent(b));
    let gap = b.isub(above_exponent, below_exponent);
    let mut exceeds = |value: Value, limit: i32| {
        let limit = b.i32(limit);
        b.slt(limit, value)
    };
    let quotient_is_huge = exceeds(gap, wide_gap - 1);
    let quotient_is_normal = exceeds(gap, 1 - bias);
    let denominator_is_normal = exceeds(below_exponent, 0);
    let reciprocal_is_denormal = exceeds(below_exponent, 2 * bias - 2);
    let numerator_is_ample = exceeds(above_exponent, tiny_exponent);

    let (up, down) = (b.i32(scale_exponent(own)), b.i32(-scale_exponent(own)));
    let is_denominator = pair::equal(b, [own.rest, own.top], [below.rest, below.top]);
    let only_denominator = |b: &mut Builder, power: Value| b.select(is_denominator, power, Value::ZERO);
    let both_if_tiny = b.select(numerator_is_ample, Value::ZERO, up);
    let only_numerator = b.select(is_denominator, Value::ZERO, up);
    let usual = b.select(quotient_is_normal, both_if_tiny, only_numerator);
    // The manual scales this denominator up, which would overflow it.
    let lowered = only_denominator(b, down);
    let large = b.select(quotient_is_normal, down, lowered);
    let power = b.select(reciprocal_is_denormal, large, usual);
    let power = b.select(denominator_is_normal, power, up);
    let raised = only_denominator(b, up);
    let power = b.select(quotient_is_huge, raised, power);

    let zeros = [below.is_zero(b), above.is_zero(b)];
    let has_zero = any(b, &zeros);
    let (scaled, nan) = (b.ldexp(x, power), float::constant(b, x, f64::NAN));
    let quotient_is_tiny = b.and_not(denominator_is_normal, quotient_is_normal);
    let needs_rescaling = b.or(quotient_is_huge, quotient_is_tiny);
    (b.select(has_zero, nan, scaled), b.and_not(needs_rescaling, has_zero))
}

/// `v_div_fmas`. The manual's fixed factor cannot undo both of the scalings above: the addend, which is
/// the scaled quotient, shows which one was made.
pub(super) fn fma_and_rescale(b: &mut Builder, [x, y, z]: [Value; 3], needs_rescaling: Value) -> Value {
    let quotient = Parts::of(b, z);
    let exponent = quotient.biased_exponent(b);
    let is_small = b.ult_imm(exponent, quotient.format.bias());
    let (up, down) = (b.i32(scale_exponent(quotient)), b.i32(-scale_exponent(quotient)));
    let power = b.select(is_small, down, up);
    let power = b.select(needs_rescaling, power, Value::ZERO);
    let sum = b.ffma(x, y, z);
    b.ldexp(sum, power)
}

/// Whether [`fma_and_rescale`] made `quotient`.
fn is_from_fmas(b: &Builder, quotient: Value) -> bool {
    let function = &*b.function;
    function.matches(quotient, Op::Ldexp).is_some_and(|[sum, ..]| function.op(sum) == Op::FFma)
}

/// `v_div_fixup`: the quotient, but for the special cases of division.
pub(super) fn fix_up(b: &mut Builder, [quotient, denominator, numerator]: [Value; 3]) -> Value {
    let [below, above] = [denominator, numerator].map(|operand| Parts::of(b, operand));
    if is_from_fmas(b, quotient) {
        return if below.is_double() {
            b.fdiv(numerator, denominator)
        } else {
            divide(b, numerator, denominator)
        };
    }
    let [below_is_zero, above_is_zero] = [below, above].map(|parts| parts.is_zero(b));
    let [below_is_infinite, above_is_infinite] = [below, above].map(|parts| parts.is_infinite(b));
    let [below_exponent, above_exponent] = [below, above].map(|parts| parts.biased_exponent(b));
    let gap = b.isub(above_exponent, below_exponent);
    let least_gap = b.i32(if below.is_double() { -1075 } else { -150 });
    let underflows = b.slt(gap, least_gap);
    // With ordinary operands, Newton's steps give NaN only by overflowing.
    let overflows = b.fis_nan(quotient);

    let [zero, infinity, nan] =
        [0.0, f64::INFINITY, f64::NAN].map(|value| float::constant(b, quotient, value));
    let magnitude = b.select(overflows, infinity, quotient);
    let is_zero = any(b, &[below_is_infinite, above_is_zero, underflows]);
    let magnitude = b.select(is_zero, zero, magnitude);
    let is_infinite = b.or(below_is_zero, above_is_infinite);
    let magnitude = b.select(is_infinite, infinity, magnitude);
    let sign = b.xor(below.top, above.top);
    let signed = Parts::of(b, magnitude).with_sign(b, sign);
    let invalid = [
        float::either_is_nan(b, denominator, numerator),
        b.and(below_is_zero, above_is_zero),
        b.and(below_is_infinite, above_is_infinite),
    ];
    let is_invalid = any(b, &invalid);
    b.select(is_invalid, nan, signed)
}

/// Hosts divide accurately only by a binary32 of up to 2^126, so a huge denominator is scaled first.
fn divide(b: &mut Builder, numerator: Value, denominator: Value) -> Value {
    let (magnitude, huge) = (b.fabs(denominator), b.f32((1u128 << 96) as f32));
    let is_huge = b.flt(huge, magnitude);
    let (small, one) = (b.f32(1.0 / (1u64 << 32) as f32), b.f32(1.0));
    let factor = b.select(is_huge, small, one);
    let [numerator, denominator] = [numerator, denominator].map(|operand| b.fmul(operand, factor));
    b.fdiv(numerator, denominator)
}

/// The first 1201 bits of 2 / π.
#[rustfmt::skip]
const TWO_OVER_PI: [u32; 38] = [
    0xa2f9_836e, 0x4e44_1529, 0xfc27_57d1, 0xf534_ddc0, 0xdb62_9599, 0x3c43_9041, 0xfe51_63ab, 0xdebb_c561,
    0xb724_6e3a, 0x424d_d2e0, 0x0649_2eea, 0x09d1_921c, 0xfe1d_eb1c, 0xb129_a73e, 0xe882_35f5, 0x2ebb_4484,
    0xe99c_7026, 0xb45f_7e41, 0x3991_d639, 0x8353_39f4, 0x9c84_5f8b, 0xbdf9_283b, 0x1ff8_97ff, 0xde05_980f,
    0xef2f_118b, 0x5a0a_6d1f, 0x6d36_7ecf, 0x27cb_09b7, 0x4f46_3f66, 0x9e5f_ea2d, 0x7527_bac7, 0xebe5_f17b,
    0x3d07_39f7, 0x8a52_92ea, 0x6bfb_5fb1, 0x1f8d_5d08, 0x5603_3046, 0xfc7b_0000,
];

/// `v_trig_preop_f64`: a 53-bit segment of 2 / π, counted from the first bit that matters to `angle`.
pub(super) fn two_over_pi_segment(b: &mut Builder, angle: Value, segment: Value) -> Value {
    let exponent = Parts::of(b, angle).biased_exponent(b);
    let threshold = b.u32(1077);
    let at_least = b.umax(exponent, threshold);
    let skipped = b.isub(at_least, threshold);
    let segment = b.and_imm(segment, 31);
    let start = b.imul_imm(segment, 53);
    let shift = b.iadd(start, skipped);

    let index = b.shr_imm(shift, 5);
    let mut words = [Value::ZERO; 3];
    for first in 0..TWO_OVER_PI.len() {
        let is_first = b.ieq_imm(index, first as u32);
        for (word, &bits) in words.iter_mut().zip(&TWO_OVER_PI[first..]) {
            let bits = b.u32(bits);
            *word = b.select(is_first, bits, *word);
        }
    }
    let high = pair::funnel_left(b, [words[1], words[0]], shift);
    let low = pair::funnel_left(b, [words[2], words[1]], shift);
    let low = b.shr_imm(low, 11);
    let (high, low) = (b.u_to_double(high), b.u_to_double(low));
    let high = float::scale(b, high, f64::from(1 << 21));
    let whole = b.fadd(high, low);

    let (is_moderate, usual, raised) = (b.ult_imm(exponent, 1968), b.i32(-53), b.i32(128 - 53));
    let power = b.select(is_moderate, usual, raised);
    let power = b.isub(power, shift);
    b.ldexp(whole, power)
}
