//! Operands at the edges of each type, and the freedom that hosts have with floats.

use shaderlift_ir::{Op, Type, eval};

#[rustfmt::skip]
pub const WORDS: &[u32] = &[
    0, 1, 2, 31, 32, 33, 127, 128, 149, 254, 277, 1023, 2098, 0xffff, 0x1_0000, 0x7fff_ffff, 0x8000_0000, 0x8000_0001,
    0xffff_ffff, -24i32 as u32, -126i32 as u32, -127i32 as u32, -253i32 as u32, -1074i32 as u32, -2097i32 as u32,
    // Floats: the largest denormal, then around 1, 2^23, 2^31 and 2^32, then the largest, infinities and NaNs.
    0x007f_ffff, 0x0080_0000, 0x3eff_ffff, 0x3f00_0000, 0xbf00_0000, 0x3f80_0000, 0xbf80_0000, 0x3fc0_0000,
    0x4020_0000, 0xc020_0000, 0x4aff_ffff, 0x4b00_0001, 0x4eff_ffff, 0x4f00_0000, 0xcf00_0000, 0xcf00_0001,
    0x4f7f_ffff, 0x4f80_0000, 0x7f00_0000, 0x7f7f_ffff, 0xff7f_ffff, 0x7f80_0000, 0xff80_0000, 0x7fc0_0000, 0x7f80_0001,
];

#[rustfmt::skip]
const DOUBLES: &[f64] = &[
    0.0, -0.0, 0.5, -0.5, 1.0, -1.0, 1.5, 2.5, -2.5, 0.499_999_999_999_999_94, 4_503_599_627_370_497.0, 2_147_483_647.5,
    2_147_483_648.0, -2_147_483_649.0, 4_294_967_295.0, 4_294_967_296.0, 1e39, 5e-324, f64::MIN_POSITIVE, f64::MAX,
    f64::INFINITY, f64::NEG_INFINITY, f64::NAN,
];

pub fn edges(ty: Type) -> Vec<u64> {
    match ty {
        Type::B64 => {
            DOUBLES.iter().map(|double| double.to_bits()).chain([0xffff_ffff, 1 << 32, u64::MAX]).collect()
        }
        _ => WORDS.iter().map(|&word| word.into()).collect(),
    }
}

/// Random bits, or a float of modest size.
pub fn random(rng: &mut fastrand::Rng, ty: Type) -> u64 {
    let modest = (rng.f64() - 0.5) * 2f64.powi(rng.i32(-8..12));
    match (ty, rng.bool()) {
        (Type::B64, true) => rng.u64(..),
        (Type::B64, false) => modest.to_bits(),
        (_, true) => rng.u32(..).into(),
        (_, false) => (modest as f32).to_bits().into(),
    }
}

pub fn real(ty: Type, bits: u64) -> f64 {
    if ty == Type::B64 { f64::from_bits(bits) } else { f32::from_bits(bits as u32).into() }
}

fn smallest_normal(ty: Type) -> f64 {
    if ty == Type::B64 { f64::MIN_POSITIVE } else { f32::MIN_POSITIVE.into() }
}

pub fn is_denormal(ty: Type, bits: u64) -> bool {
    let magnitude = real(ty, bits).abs();
    magnitude > 0.0 && magnitude < smallest_normal(ty)
}

fn flush(ty: Type, bits: u64) -> u64 {
    let sign = if ty == Type::B64 { 1 << 63 } else { 1 << 31 };
    if is_denormal(ty, bits) { bits & sign } else { bits }
}

/// How many of an operation's operands are floats, from the first on.
pub fn float_operands(op: Op) -> usize {
    use Op::*;
    match op {
        FAdd | FSub | FMul | FDiv | FFma | FMin | FMax | FEq | FLt | FLe => op.arity().unwrap(),
        FNeg | FAbs | FSaturate | Floor | Ceil | Trunc | RoundEven | Sqrt | Rsq | Ldexp | FIsNan => 1,
        Exp2 | Log2 | Sin | Cos | FToS | FToU | FToDouble | DoubleToF | FToHalf | FToHalfRtz => 1,
        _ => 0,
    }
}

/// Whether a host may give `got`. Hosts may flush denormals, pick any NaN and leave a
/// multiply-add unfused, and have the precision that Vulkan and WGSL both demand.
pub fn is_allowed(op: Op, source: Type, result: Type, operands: [u64; 3], got: u64) -> bool {
    (0..1 << float_operands(op)).any(|flushed: u32| {
        let pick = |index: usize| {
            if flushed >> index & 1 == 1 { flush(source, operands[index]) } else { operands[index] }
        };
        let [x, y, z] = [0, 1, 2].map(pick);
        let apply = |op: Op, operands: [u64; 3]| eval::apply(op, source, operands).unwrap();
        let mut wanted = vec![apply(op, [x, y, z])];
        if op == Op::FFma {
            let product = apply(Op::FMul, [x, y, 0]);
            wanted.extend([product, flush(source, product)].map(|product| apply(Op::FAdd, [product, z, 0])));
        }
        wanted
            .iter()
            .any(|&want| want == got || is_near(op, [x, y].map(|bits| real(source, bits)), result, want, got))
    })
}

fn is_near(op: Op, [x, y]: [f64; 2], ty: Type, want_bits: u64, got_bits: u64) -> bool {
    use Op::*;
    let (want, got) = (real(ty, want_bits), real(ty, got_bits));
    let ulp = want.abs() * if ty == Type::B64 { f64::EPSILON } else { f32::EPSILON.into() };
    let within = |error: f64| want.is_finite() && (want - got).abs() <= error.max(smallest_normal(ty));
    let is_close = match op {
        FDiv if y.abs() > 2f64.powi(126) && y.is_finite() && ty == Type::B32 => true,
        FDiv | Sqrt | Rsq => within(3.0 * ulp),
        Exp2 => within((3.0 + 2.0 * x.abs()) * ulp),
        Log2 => within((3.0 * ulp).max(2f64.powi(-21))),
        Sin | Cos => x.abs() > std::f64::consts::PI || within(2f64.powi(-11)),
        // Hosts may give either zero, or a denormal that they compared as zero.
        FMin | FMax | FSaturate => want == real(ty, flush(ty, got_bits)),
        FAdd | FSub | FMul | FFma | Floor | Ceil | Trunc | RoundEven | Ldexp | FToDouble | DoubleToF
        | HalfToF => false,
        _ => return false,
    };
    is_close || want.is_nan() && got.is_nan() || op != HalfToF && got_bits == flush(ty, want_bits)
}
