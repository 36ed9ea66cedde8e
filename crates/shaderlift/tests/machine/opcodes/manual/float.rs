//! The float operations and conversions of sections 12.7 to 12.12 of the manual, computed in binary64.

use std::f64::consts::TAU;

use half::f16;

use super::{Inputs, integer_type, number};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Float {
    Half,
    Single,
    Double,
}

impl Float {
    pub(super) fn named(suffix: &str) -> Option<Self> {
        Some(
            [Self::Half, Self::Single, Self::Double]
                [["f16", "f32", "f64"].iter().position(|&name| name == suffix)?],
        )
    }

    /// The bits of the fraction, and the exponent of the least normal number.
    pub fn shape(self) -> (i32, i32) {
        [(10, -14), (23, -126), (52, -1022)][self as usize]
    }

    pub fn value(self, bits: u128) -> f64 {
        match self {
            Self::Half => f16::from_bits(bits as u16).to_f64(),
            Self::Single => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits as u64),
        }
    }

    fn bits(self, value: f64) -> u128 {
        match self {
            Self::Half => f16::from_f32(value as f32).to_bits().into(),
            Self::Single => (value as f32).to_bits().into(),
            Self::Double => value.to_bits().into(),
        }
    }

    pub(super) fn compare(self, relation: &str, inputs: Inputs) -> bool {
        let [x, y, _] = inputs.sources.map(|bits| self.value(bits));
        let (fraction_bits, least_exponent) = self.shape();
        match relation {
            "f" => false,
            "tru" => true,
            "lt" => x < y,
            "eq" => x == y,
            "le" => x <= y,
            "gt" => x > y,
            "lg" => x.partial_cmp(&y).is_some_and(|order| order.is_ne()),
            "ge" => x >= y,
            "o" => !x.is_nan() && !y.is_nan(),
            "u" => x.is_nan() || y.is_nan(),
            "class" => {
                let steps = [x != 0.0, x.abs() >= 2_f64.powi(least_exponent), x.is_infinite()];
                let rank = steps.into_iter().map(u128::from).sum::<u128>();
                let class = match x.is_sign_negative() {
                    _ if x.is_nan() => inputs.sources[0] >> (fraction_bits - 1) & 1,
                    true => 5 - rank,
                    false => 6 + rank,
                };
                inputs.sources[1] >> class & 1 == 1
            }
            _ => !self.compare(relation.strip_prefix('n').unwrap(), inputs),
        }
    }

    /// `v_div_scale`, with the manual's tests for a denormal quotient made on the exponents.
    fn scale(self, x: f64, below: f64, above: f64) -> (f64, bool) {
        let (fraction_bits, least) = self.shape();
        let (wide_gap, step, tiny) = if self == Self::Double { (768, 128, 53) } else { (96, 64, 23) };
        let exponent = |value: f64| (self.bits(value.abs()) >> fraction_bits) as i32;
        let (gap, is_below) = (exponent(above) - exponent(below), x.to_bits() == below.to_bits());
        let (reciprocal_is_denormal, quotient_is_denormal) = (exponent(below) > -2 * least, gap <= least);
        let (power, flag) = match () {
            _ if above == 0.0 || below == 0.0 => return (f64::NAN, false),
            _ if gap >= wide_gap => (if is_below { step } else { 0 }, true),
            _ if reciprocal_is_denormal && quotient_is_denormal => (if is_below { -step } else { 0 }, true),
            _ if reciprocal_is_denormal => (-step, false),
            _ if quotient_is_denormal => (if is_below { 0 } else { step }, true),
            _ => (if exponent(above) <= tiny { step } else { 0 }, false),
        };
        (libm::ldexp(x, power), flag)
    }
}

/// The destination and any flag, or `None` for an integer operation.
pub fn run(name: &str, inputs: Inputs) -> Option<(u128, Option<bool>)> {
    if let Some(conversion) = name.strip_prefix("cvt_") {
        return Some((convert(conversion, inputs)?, None));
    }
    let (stem, suffix) = name.rsplit_once('_')?;
    let float = Float::named(suffix)?;
    let source = if stem.starts_with("fma_mix") { Float::Single } else { float };
    let [x, y, z] = inputs.sources.map(|bits| source.value(bits));
    let rounded = |value: f64| source.value(source.bits(value));
    let legacy = |product: f64| if x == 0.0 || y == 0.0 { 0.0 } else { product };
    let face = match () {
        _ if z.abs() >= x.abs() && z.abs() >= y.abs() => 4 + usize::from(z < 0.0),
        _ if y.abs() >= x.abs() => 2 + usize::from(y < 0.0),
        _ => usize::from(x < 0.0),
    };
    let value = match stem {
        "add" => x + y,
        "sub" => x - y,
        "subrev" => y - x,
        "mul" => x * y,
        "fma" | "fmac" | "fmamk" | "fmaak" | "fma_mix" | "fma_mixlo" | "fma_mixhi" => x.mul_add(y, z),
        "mad" | "mac" | "madmk" | "madak" => rounded(x * y) + z,
        "mul_legacy" => legacy(x * y),
        "mad_legacy" | "mac_legacy" => legacy(rounded(x * y)) + z,
        "fma_legacy" | "fmac_legacy" => legacy(x * y) + z,
        "mullit" if y > f32::MIN.into() && z > 0.0 => legacy(x * y),
        "mullit" => f32::MIN.into(),
        "min" => x.min(y),
        "max" => x.max(y),
        "min3" => x.min(y).min(z),
        "max3" => x.max(y).max(z),
        "med3" if x.is_nan() || y.is_nan() || z.is_nan() => x.min(y).min(z),
        "med3" if x >= y && x >= z => y.max(z),
        "med3" if y >= z => x.max(z),
        "med3" => x.max(y),
        "floor" => x.floor(),
        "ceil" => x.ceil(),
        "trunc" => x.trunc(),
        "rndne" => x.round_ties_even(),
        "fract" if rounded(x - x.floor()) == 1.0 => float.value(float.bits(1.0) - 1),
        "fract" => x - x.floor(),
        "rcp" | "rcp_iflag" => 1.0 / x,
        "sqrt" => x.sqrt(),
        "rsq" => 1.0 / x.sqrt(),
        "exp" => x.exp2(),
        "log" => x.log2(),
        "sin" => (x % 1.0 * TAU).sin(),
        "cos" => (x % 1.0 * TAU).cos(),
        "ldexp" => {
            libm::ldexp(x, number(inputs.sources[1], if float == Float::Half { 16 } else { 32 }, true) as i32)
        }
        "frexp_mant" => libm::frexp(x).0,
        "frexp_exp_i32" | "frexp_exp_i16" => return Some((libm::frexp(x).1 as u128, None)),
        "cubeid" => face as f64,
        "cubesc" => [-z, z, x, x, x, -x][face],
        "cubetc" => [-y, -y, z, -z, -y, -y][face],
        "cubema" => 2.0 * [x, y, z][face / 2],
        "pack_b32" => return Some((inputs.sources[0] & 0xffff | inputs.sources[1] << 16, None)),
        "dot2_f32" | "dot2c_f32" => {
            let [x1, y1, _] = inputs.sources.map(|bits| float.value(bits >> 16));
            return Some((
                Float::Single.bits(x * y + x1 * y1 + Float::Single.value(inputs.sources[2])),
                None,
            ));
        }
        "div_scale" => {
            let (scaled, flag) = float.scale(x, y, z);
            return Some((float.bits(scaled), Some(flag)));
        }
        "div_fmas" => {
            let step = if float == Float::Double { 128 } else { 64 };
            libm::ldexp(
                rounded(x.mul_add(y, z)),
                i32::from(inputs.flag) * if z.abs() < 1.0 { -step } else { step },
            )
        }
        "div_fixup" if [y, z].iter().any(|operand| *operand == 0.0 || !operand.is_finite()) => z / y,
        "div_fixup" => {
            let (fraction_bits, least) = float.shape();
            let underflows =
                float != Float::Half && libm::ilogb(z) - libm::ilogb(y) < least - fraction_bits - 1;
            let magnitude = if x.is_nan() { f64::INFINITY } else { x };
            if underflows { 0.0 } else { magnitude }.copysign(y.signum() * z.signum())
        }
        _ => panic!("v_{name} is not transcribed"),
    };
    Some((float.bits(value), None))
}

fn convert(name: &str, inputs: Inputs) -> Option<u128> {
    let [x, y, z] = inputs.sources;
    let parts: Vec<_> = name.split('_').collect();
    let (kind, [to, from]) = (parts[0], *parts.last_chunk().unwrap());
    let value = |bits: u128| match (Float::named(from), from.strip_prefix("ubyte")) {
        (Some(float), _) => float.value(bits),
        (_, Some(byte)) => (bits >> (8 * byte.parse::<u32>().unwrap()) & 0xff) as f64,
        _ => number(bits, integer_type(from).0, integer_type(from).1) as f64,
    };
    let saturated = |whole: f64| {
        let (width, signed) = integer_type(to);
        let least = if signed { -1 << (width - 1) } else { 0 };
        (whole as i128).clamp(least, least + (1 << width) - 1) as u128 & ((1 << width) - 1)
    };
    let normalized = |bits: u128| {
        let scale = if to == "i16" { 32767.0 } else { 65535.0 };
        saturated((value(bits).clamp(-1.0, 1.0) as f32 * scale).round_ties_even().into())
    };
    let toward_zero = |bits: u128| {
        let nearest = Float::Half.bits(value(bits));
        nearest - u128::from(Float::Half.value(nearest).abs() > value(bits).abs())
    };
    Some(match kind {
        "pk" if to == "u8" => {
            z & !(0xff << (8 * (y & 3))) | saturated(value(x).round_ties_even()) << (8 * (y & 3))
        }
        "pk" => return None,
        "pkrtz" => toward_zero(x) | toward_zero(y) << 16,
        "pknorm" => normalized(x) | normalized(y) << 16,
        "norm" => normalized(x),
        "rpi" => saturated((value(x) + 0.5).floor()),
        "flr" => saturated(value(x).floor()),
        "off" => Float::Single.bits(value(x) / 16.0),
        _ => Float::named(to).map_or_else(|| saturated(value(x)), |float| float.bits(value(x))),
    })
}
