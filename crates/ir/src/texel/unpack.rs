//! From the bits of a texel to the numbers that a shader reads.

use super::{Layout, Numeric};
use crate::{Builder, Value};

/// The components of the texel in `words`, which has [`Layout::words`] entries or more. Bits above
/// the texel are ignored. Missing components are 0, but for a missing fourth, which is 1.
pub fn unpack(b: &mut Builder, layout: Layout, words: &[Value]) -> [Value; 4] {
    let mut texel = [Value::ZERO, Value::ZERO, Value::ZERO, b.u32(layout.numeric.one())];
    for (index, (word, first, width)) in layout.fields().take(layout.components()).enumerate() {
        let bits = match layout.numeric {
            Numeric::Snorm | Numeric::Sscaled | Numeric::Sint => b.signed_field(words[word], first, width),
            _ => b.field(words[word], first, width),
        };
        texel[index] = match layout.numeric {
            Numeric::Uint | Numeric::Sint => bits,
            Numeric::Uscaled => b.u_to_f(bits),
            Numeric::Sscaled => b.s_to_f(bits),
            Numeric::Srgb if index < 3 => {
                let encoded = unorm(b, bits, width);
                decode_gamma(b, encoded)
            }
            Numeric::Unorm | Numeric::Srgb => unorm(b, bits, width),
            Numeric::Snorm => snorm(b, bits, width),
            Numeric::Float if width == 32 => bits,
            Numeric::Float => {
                let half = b.shl_imm(bits, 15u32.saturating_sub(width));
                b.half_to_f(half)
            }
            Numeric::SharedExponent => {
                // The bias is 15, and the fraction has nine bits.
                let exponent = b.shr_imm(words[0], 27);
                let biased = b.iadd_imm(exponent, 127 - 15 - 9);
                let (fraction, scale) = (b.u_to_f(bits), b.shl_imm(biased, 23));
                b.fmul(fraction, scale)
            }
        };
    }
    texel
}

/// The largest number that fits in `width` bits.
pub(super) fn largest(width: u32) -> u32 {
    u32::MAX >> (32 - width)
}

fn unorm(b: &mut Builder, bits: Value, width: u32) -> Value {
    let (number, one) = (b.u_to_f(bits), b.f32(largest(width) as f32));
    b.fdiv(number, one)
}

fn snorm(b: &mut Builder, bits: Value, width: u32) -> Value {
    let one = largest(width - 1);
    let lowest = b.u32(one.wrapping_neg());
    let clamped = b.smax(bits, lowest);
    let (number, one) = (b.s_to_f(clamped), b.f32(one as f32));
    b.fdiv(number, one)
}

/// `x` to a constant power, for `x` above 0.
pub(super) fn power(b: &mut Builder, x: Value, exponent: f32) -> Value {
    let (logarithm, exponent) = (b.log2(x), b.f32(exponent));
    let scaled = b.fmul(logarithm, exponent);
    b.exp2(scaled)
}

fn decode_gamma(b: &mut Builder, encoded: Value) -> Value {
    let [knee, slope, lift, gain] = [0.04045, 12.92, 0.055, 1.055].map(|number| b.f32(number));
    let is_dark = b.fle(encoded, knee);
    let dark = b.fdiv(encoded, slope);
    let lifted = b.fadd(encoded, lift);
    let base = b.fdiv(lifted, gain);
    let bright = power(b, base, 2.4);
    b.select(is_dark, dark, bright)
}
