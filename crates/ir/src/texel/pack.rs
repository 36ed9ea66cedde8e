//! From the numbers that a shader writes to the bits of a texel, by Direct3D's rules: numbers
//! saturate, NaN gives 0 where it does not fit, and floats that lose bits round towards zero.

use super::unpack::{largest, power};
use super::{Layout, Numeric};
use crate::{Builder, Value};

/// The words of a texel, of which the first [`Layout::words`] count. Bits above the texel are 0.
pub fn pack(b: &mut Builder, layout: Layout, texel: [Value; 4]) -> [Value; 4] {
    let texel = if layout.numeric == Numeric::SharedExponent { share_exponent(b, texel) } else { texel };
    let mut words = [Value::ZERO; 4];
    for (index, (word, first, width)) in layout.fields().enumerate() {
        let value = texel[index];
        let bits = match layout.numeric {
            Numeric::SharedExponent => value,
            Numeric::Uint => narrow_unsigned(b, value, width),
            Numeric::Sint => narrow_signed(b, value, width, !largest(width - 1)),
            Numeric::Uscaled => {
                let number = b.f_to_u(value);
                narrow_unsigned(b, number, width)
            }
            Numeric::Sscaled => {
                let number = b.f_to_s(value);
                narrow_signed(b, number, width, !largest(width - 1))
            }
            Numeric::Unorm | Numeric::Srgb => {
                let linear = b.fsaturate(value);
                let is_encoded = layout.numeric == Numeric::Srgb && index < 3;
                let fraction = if is_encoded { encode_gamma(b, linear) } else { linear };
                let rounded = scale(b, fraction, largest(width));
                b.f_to_u(rounded)
            }
            Numeric::Snorm => {
                let rounded = scale(b, value, largest(width - 1));
                let number = b.f_to_s(rounded);
                narrow_signed(b, number, width, largest(width - 1).wrapping_neg())
            }
            Numeric::Float if width == 32 => value,
            Numeric::Float if width == 16 => b.f_to_half_rtz(value),
            Numeric::Float => unsigned_float(b, value, width),
        };
        let placed = b.shl_imm(bits, first);
        words[word] = b.or(words[word], placed);
    }
    words
}

fn scale(b: &mut Builder, fraction: Value, one: u32) -> Value {
    let one = b.f32(one as f32);
    let scaled = b.fmul(fraction, one);
    b.round_even(scaled)
}

fn narrow_unsigned(b: &mut Builder, number: Value, width: u32) -> Value {
    if width == 32 { number } else { b.umin_imm(number, largest(width)) }
}

fn narrow_signed(b: &mut Builder, number: Value, width: u32, lowest: u32) -> Value {
    if width == 32 {
        return number;
    }
    let (lowest, highest) = (b.u32(lowest), b.u32(largest(width - 1)));
    let raised = b.smax(number, lowest);
    let clamped = b.smin(raised, highest);
    b.and_imm(clamped, largest(width))
}

/// These floats are a binary16 without its sign and its lowest bits.
fn unsigned_float(b: &mut Builder, value: Value, width: u32) -> Value {
    let half = b.f_to_half_rtz(value);
    let bits = b.field(half, 15 - width, width);
    let is_negative = b.flt(value, Value::ZERO);
    b.select(is_negative, Value::ZERO, bits)
}

fn encode_gamma(b: &mut Builder, linear: Value) -> Value {
    let [knee, slope, lift, gain] = [0.003_130_8, 12.92, 0.055, 1.055].map(|number| b.f32(number));
    let is_dark = b.fle(linear, knee);
    let dark = b.fmul(linear, slope);
    let positive = b.fmax(linear, knee);
    let curved = power(b, positive, 1.0 / 2.4);
    let gained = b.fmul(curved, gain);
    let bright = b.fsub(gained, lift);
    b.select(is_dark, dark, bright)
}

/// The three fractions and the exponent.
fn share_exponent(b: &mut Builder, [x, y, z, _]: [Value; 4]) -> [Value; 4] {
    let (highest, half) = (b.f32(65408.0), b.f32(0.5));
    let clamped = [x, y, z].map(|value| {
        let is_positive = b.flt(Value::ZERO, value);
        let positive = b.select(is_positive, value, Value::ZERO);
        b.fmin(positive, highest)
    });
    let most = clamped.into_iter().fold(Value::ZERO, |most, value| b.umax(most, value));
    // Rounding the largest to nine bits may carry into its exponent.
    let rounded = b.iadd_imm(most, 1 << 14);
    let (biased, least) = (b.shr_imm(rounded, 23), b.u32(127 - 16));
    let raised = b.umax(biased, least);
    let exponent = b.isub(raised, least);
    let unit = b.u32(127 + 15 + 9);
    let inverse = b.isub(unit, exponent);
    let factor = b.shl_imm(inverse, 23);
    let [x, y, z] = clamped.map(|value| {
        let scaled = b.fmul(value, factor);
        let nearest = b.fadd(scaled, half);
        b.f_to_u(nearest)
    });
    [x, y, z, exponent]
}
