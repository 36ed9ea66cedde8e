//! What the pure operations compute. The constant folder and the interpreter share this.
//!
//! A value is its bits in a `u64`, and a `Bool` is 0 or 1. Arithmetic gives one quiet NaN, so
//! that results are the same on every host.

use half::f16;

use crate::{Atomic, Op, Type};

macro_rules! float_operations {
    ($name:ident, $float:ty, $bits:ty, $nan:literal, $ldexp:path) => {
        #[inline]
        fn $name(op: Op, operands: [u64; 3]) -> Option<u64> {
            const SIGN: u64 = 1 << (<$bits>::BITS - 1);
            let [x, y, z] = operands.map(|bits| <$float>::from_bits(bits as $bits));
            let result: $float = match op {
                Op::FNeg => return Some(operands[0] ^ SIGN),
                Op::FAbs => return Some(operands[0] & !SIGN),
                Op::FEq => return Some((x == y).into()),
                Op::FLt => return Some((x < y).into()),
                Op::FLe => return Some((x <= y).into()),
                Op::FIsNan => return Some(x.is_nan().into()),
                Op::FToS => return Some((x as i32 as u32).into()),
                Op::FToU => return Some((x as u32).into()),
                Op::FAdd => x + y,
                Op::FSub => x - y,
                Op::FMul => x * y,
                Op::FDiv => x / y,
                Op::FFma => x.mul_add(y, z),
                Op::FMin if x == y => return Some(operands[0] | operands[1]),
                Op::FMax if x == y => return Some(operands[0] & operands[1]),
                Op::FMin => {
                    if x < y || y.is_nan() {
                        x
                    } else {
                        y
                    }
                }
                Op::FMax => {
                    if x > y || y.is_nan() {
                        x
                    } else {
                        y
                    }
                }
                Op::FSaturate => {
                    if x > 0.0 {
                        x.min(1.0)
                    } else {
                        0.0
                    }
                }
                Op::Floor => x.floor(),
                Op::Ceil => x.ceil(),
                Op::Trunc => x.trunc(),
                Op::RoundEven => x.round_ties_even(),
                Op::Sqrt => x.sqrt(),
                Op::Rsq => (1.0 / f64::from(x).sqrt()) as $float,
                Op::Ldexp => $ldexp(x, (operands[1] as i32).clamp(-4096, 4096)),
                _ => return None,
            };
            Some(if result.is_nan() { $nan } else { result.to_bits().into() })
        }
    };
}

float_operations!(apply_single, f32, u32, 0x7fc0_0000, libm::ldexpf);
float_operations!(apply_double, f64, u64, 0x7ff8_0000_0000_0000, libm::ldexp);

fn single(value: f32) -> u32 {
    if value.is_nan() { 0x7fc0_0000 } else { value.to_bits() }
}

fn to_half(value: f32, towards_zero: bool) -> u32 {
    if value.is_nan() {
        return 0x7e00;
    }
    let nearest = f16::from_f32(value);
    let overshoots = towards_zero && nearest.to_f32().abs() > value.abs();
    u32::from(nearest.to_bits()) - u32::from(overshoots)
}

/// The result of a pure operation whose first operand has the type `source`. `None` for the
/// operations that need more than their operands' bits, such as tuples and [`Op::LaneBit`].
#[inline]
pub fn apply(op: Op, source: Type, operands: [u64; 3]) -> Option<u64> {
    let [x, y, _] = operands.map(|bits| bits as u32);
    let (signed_x, signed_y, float) = (x as i32, y as i32, f32::from_bits(x));
    let word: u32 = match op {
        Op::Select => return Some(operands[if x != 0 { 1 } else { 2 }]),
        Op::Pack => return Some(u64::from(x) | u64::from(y) << 32),
        Op::SToDouble => return Some(f64::from(signed_x).to_bits()),
        Op::UToDouble => return Some(f64::from(x).to_bits()),
        Op::FToDouble if float.is_nan() => return Some(0x7ff8_0000_0000_0000),
        Op::FToDouble => return Some(f64::from(float).to_bits()),
        Op::IAdd64 => return Some(operands[0].wrapping_add(operands[1])),
        Op::ISub64 => return Some(operands[0].wrapping_sub(operands[1])),
        Op::IMul64 => return Some(operands[0].wrapping_mul(operands[1])),
        Op::Shl64 => return Some(operands[0].wrapping_shl(y)),
        Op::Shr64 => return Some(operands[0].wrapping_shr(y)),
        Op::Sar64 => return Some((operands[0] as i64).wrapping_shr(y) as u64),
        Op::ULt64 => (operands[0] < operands[1]).into(),
        Op::SLt64 => ((operands[0] as i64) < operands[1] as i64).into(),
        Op::Low => x,
        Op::High => (operands[0] >> 32) as u32,
        Op::And => x & y,
        Op::Or => x | y,
        Op::Xor => x ^ y,
        Op::Not if source == Type::Bool => x ^ 1,
        Op::Not => !x,
        Op::IAdd => x.wrapping_add(y),
        Op::ISub => x.wrapping_sub(y),
        Op::IMul => x.wrapping_mul(y),
        Op::UMulHi => ((u64::from(x) * u64::from(y)) >> 32) as u32,
        Op::SMulHi => ((i64::from(signed_x) * i64::from(signed_y)) >> 32) as u32,
        Op::UDiv => x.checked_div(y).unwrap_or(x),
        Op::SDiv => signed_x.checked_div(signed_y).unwrap_or(signed_x) as u32,
        Op::URem => x.checked_rem(y).unwrap_or(0),
        Op::SRem => signed_x.checked_rem(signed_y).unwrap_or(0) as u32,
        Op::Shl => x.wrapping_shl(y),
        Op::Shr => x.wrapping_shr(y),
        Op::Sar => signed_x.wrapping_shr(y) as u32,
        Op::UMin => x.min(y),
        Op::UMax => x.max(y),
        Op::SMin => signed_x.min(signed_y) as u32,
        Op::SMax => signed_x.max(signed_y) as u32,
        Op::BitCount => x.count_ones(),
        Op::BitReverse => x.reverse_bits(),
        Op::FindLsb if x == 0 => u32::MAX,
        Op::FindLsb => x.trailing_zeros(),
        Op::FindMsb => x.checked_ilog2().unwrap_or(u32::MAX),
        Op::IEq => (x == y).into(),
        Op::ULt => (x < y).into(),
        Op::SLt => (signed_x < signed_y).into(),
        Op::Exp2 => single(libm::exp2f(float)),
        Op::Log2 => single(libm::log2f(float)),
        Op::Sin => single(libm::sinf(float)),
        Op::Cos => single(libm::cosf(float)),
        Op::SToF => single(signed_x as f32),
        Op::UToF => single(x as f32),
        Op::DoubleToF => single(f64::from_bits(operands[0]) as f32),
        Op::HalfToF => single(f16::from_bits(x as u16).to_f32()),
        Op::FToHalf => to_half(float, false),
        Op::FToHalfRtz => to_half(float, true),
        _ if source == Type::B64 => return apply_double(op, operands),
        _ => return apply_single(op, operands),
    };
    Some(word.into())
}

/// What an atomic operation on a `B32` or `B64` leaves in memory.
pub fn atomic(kind: Atomic, ty: Type, old: u64, value: u64, second: u64) -> u64 {
    let spare_bits = if ty == Type::B64 { 0 } else { 32 };
    let signed = |bits: &u64| (bits << spare_bits) as i64;
    let float =
        |op: Op, operand: u64| apply(op, ty, [old, operand, 0]).expect("a float operation has a result");
    let either = |takes_value: bool| if takes_value { value } else { old };
    let result = match kind {
        Atomic::Swap => value,
        Atomic::CompareSwap => either(old == second),
        Atomic::FCompareSwap => either(float(Op::FEq, second) != 0),
        Atomic::Add => old.wrapping_add(value),
        Atomic::Sub => old.wrapping_sub(value),
        Atomic::ReverseSub => value.wrapping_sub(old),
        Atomic::SubSaturate => old.saturating_sub(value),
        Atomic::UMin => old.min(value),
        Atomic::UMax => old.max(value),
        Atomic::SMin => either(signed(&value) < signed(&old)),
        Atomic::SMax => either(signed(&value) > signed(&old)),
        Atomic::And => old & value,
        Atomic::Or => old | value,
        Atomic::Xor => old ^ value,
        Atomic::MaskOr => old & !value | second,
        Atomic::Increment if old >= value => 0,
        Atomic::Increment => old + 1,
        Atomic::Decrement if old == 0 || old > value => value,
        Atomic::Decrement => old - 1,
        Atomic::Wrap => old.checked_sub(value).unwrap_or(old.wrapping_add(second)),
        Atomic::FAdd => float(Op::FAdd, value),
        Atomic::FMin => float(Op::FMin, value),
        Atomic::FMax => float(Op::FMax, value),
        Atomic::HalvesAdd | Atomic::HalvesMin | Atomic::HalvesMax => {
            let each = kind.on_each_half().expect("these work on halves");
            let half = |first: u32| {
                let widen = |bits: u64| f16::from_bits((bits >> first) as u16).to_f32().to_bits().into();
                let result = atomic(each, Type::B32, widen(old), widen(value), 0);
                u64::from(f16::from_f32(f32::from_bits(result as u32)).to_bits()) << first
            };
            half(0) | half(16)
        }
    };
    result & u64::MAX >> spare_bits
}
