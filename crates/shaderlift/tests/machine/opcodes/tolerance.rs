//! How far two float results may differ. Everything else must be equal, bit for bit.
//!
//! Each allowance is one that Vulkan's and WGSL's rules of precision give a host:
//! - any NaN stands for any other, and either zero for the other;
//! - a denormal binary32 or binary64 result may be flushed;
//! - a product may be rounded before it is added, or not;
//! - the functions in [`error_bound`] are inexact.

use shaderlift_amd::isa::{Flags, Type};

use super::alu::{Case, Form, Inputs};
use super::manual::Float;
use super::operands::Record;

pub fn agree(case: &Case, inputs: Inputs, got: &[u32], want: &[u32]) -> bool {
    let halves = |words: &[u32]| [words[0] & 0xffff, words[0] >> 16].map(u128::from);
    let close = |float: Float, got: u128, want: u128| {
        is_close(case, inputs, float, float.value(got), float.value(want))
    };
    match case.opcode.info().dst {
        _ if got == want => true,
        Type::F16 | Type::PkF16 => {
            halves(got).into_iter().zip(halves(want)).all(|(got, want)| close(Float::Half, got, want))
        }
        Type::F32 => close(Float::Single, got[0].into(), want[0].into()) && got[1..] == want[1..],
        Type::F64 => {
            let [x, y] = [got, want].map(|words| u128::from(words[0]) | u128::from(words[1]) << 32);
            close(Float::Double, x, y) && got[2..] == want[2..]
        }
        _ => false,
    }
}

/// WGSL leaves open the exponential of NaN, and the logarithm of NaN or of a negative number.
pub fn is_outside_domain(case: &Case, record: &Record) -> bool {
    let info = case.opcode.info();
    let float = if info.src[0] == Type::F16 { Float::Half } else { Float::Single };
    let first_bit = if float == Float::Half && case.form == Form::Sdwa { 16 } else { 0 };
    let x = float.value(case.inputs(record).sources[0] >> first_bit);
    let x = if case.instruction.contains("-v") { -x } else { x };
    match info.name.split('_').nth(1) {
        Some("exp") => x.is_nan(),
        Some("log") => x.is_nan() || x < 0.0,
        _ => false,
    }
}

fn is_close(case: &Case, inputs: Inputs, float: Float, got: f64, want: f64) -> bool {
    let least_normal = 2_f64.powi(float.shape().1);
    // An output modifier scales an error, and a flushed result, by up to four.
    let gain = if case.instruction.contains(" mul:") { 4.0 } else { 1.0 };
    let is_flushed = float != Float::Half && got == 0.0 && want.abs() < gain * least_normal;
    let bound = gain * error_bound(case, inputs, float, want);
    got == want
        || (got.is_nan() && want.is_nan())
        || is_flushed
        || (got - want).abs() <= bound
        || bound.is_infinite()
}

fn error_bound(case: &Case, inputs: Inputs, float: Float, want: f64) -> f64 {
    let info = case.opcode.info();
    let (fraction_bits, least_exponent) = float.shape();
    let exponent = if want.is_normal() { libm::ilogb(want).max(least_exponent) } else { least_exponent };
    let ulp = libm::ldexp(1.0, exponent - fraction_bits);
    let source = if info.has(Flags::MIX) { Float::Single } else { float };
    let [x, y, z] = inputs.sources.map(|bits| source.value(bits));
    let stem = info.name[2..].trim_start_matches("pk_").split('_').next().unwrap();
    match (stem, float) {
        ("sin" | "cos", _) => 2_f64.powi(-11) + ulp,
        // The result is computed in binary32, and rounded again.
        ("rcp" | "rsq" | "sqrt" | "exp" | "log", Float::Half) => ulp,
        ("rcp" | "rsq", _) => 3.0 * ulp,
        ("sqrt", _) => 5.0 * ulp,
        ("exp", _) if want.is_normal() => (3.0 + 2.0 * x.abs()) * ulp,
        ("log", _) if (0.5..=2.0).contains(&x.abs()) => 2_f64.powi(-21),
        ("log", _) => 3.0 * ulp,
        ("dot2" | "dot2c", _) => {
            let [x, y, _] =
                inputs.sources.map(|bits| [bits, bits >> 16].map(|half| Float::Half.value(half).abs()));
            let largest = x[0].max(x[1]) * y[0].max(y[1]);
            if largest.is_finite() { largest * f64::from(f32::EPSILON) + ulp } else { 0.0 }
        }
        // The product of two binary16s is exact in binary32.
        _ if source == Float::Half => 0.0,
        _ if stem.starts_with("fma")
            || stem.starts_with("ma") && stem != "max" && stem != "max3"
            || info.name.contains("fmas") =>
        {
            let (fraction_bits, least_exponent) = source.shape();
            let product = (x * y).abs();
            let rescaling = if info.name.contains("fmas") && inputs.flag && z.abs() >= 1.0 {
                2_f64.powi(if float == Float::Double { 128 } else { 64 })
            } else {
                1.0
            };
            match () {
                _ if !x.is_finite() || !y.is_finite() => 0.0,
                // Only a product that is rounded first overflows.
                _ if product > 2_f64.powi(2 - least_exponent).min(f64::MAX) => f64::INFINITY,
                _ => rescaling * (libm::ldexp(product, -fraction_bits) + 2_f64.powi(least_exponent)) + ulp,
            }
        }
        _ => 0.0,
    }
}
