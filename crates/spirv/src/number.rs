//! Typed numbers as the text that `spirv-as` takes, without losing a bit.

use half::f16;
use rspirv::spirv::Op;

use crate::Instruction;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Numeric {
    Unsigned(u32),
    Signed(u32),
    Float(u32),
    /// A float that is not IEEE's, which is written as a raw word.
    Other,
}

/// The bits of the fraction and of the exponent.
fn float_fields(width: u32) -> (u32, u32) {
    match width {
        16 => (10, 5),
        32 => (23, 8),
        _ => (52, 11),
    }
}

impl Numeric {
    pub fn of(ty: &Instruction) -> Option<Self> {
        Some(match (ty.op, &ty.args[..]) {
            (Op::TypeInt, &[width @ 1..=64, 0]) => Self::Unsigned(width),
            (Op::TypeInt, &[width @ 1..=64, _]) => Self::Signed(width),
            (Op::TypeFloat, &[width @ (16 | 32 | 64)]) => Self::Float(width),
            (Op::TypeInt | Op::TypeFloat, _) => Self::Other,
            _ => return None,
        })
    }

    pub fn print(self, words: &[u32]) -> String {
        let bits = words.iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word));
        match self {
            Self::Unsigned(_) => bits.to_string(),
            Self::Signed(width) => ((bits << (64 - width)) as i64 >> (64 - width)).to_string(),
            Self::Float(width) => print_float(width, bits),
            Self::Other => words.iter().map(|word| format!("!{word:#x}")).collect::<Vec<_>>().join(" "),
        }
    }

    pub fn parse(self, text: &str) -> Option<Vec<u32>> {
        let (width, bits) = match self {
            Self::Float(width) => (width, parse_float(width, text)?),
            Self::Unsigned(width) | Self::Signed(width) => {
                let value =
                    parse_integer(text).filter(|value| (-(1 << (width - 1))..1 << width).contains(value))?;
                let raised = (value as u64) << (64 - width);
                let is_signed = matches!(self, Self::Signed(_));
                (
                    width,
                    if is_signed { (raised as i64 >> (64 - width)) as u64 } else { raised >> (64 - width) },
                )
            }
            Self::Other => return None,
        };
        Some([bits as u32, (bits >> 32) as u32][..width.div_ceil(32) as usize].to_vec())
    }
}

pub(crate) fn parse_integer(text: &str) -> Option<i128> {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    let magnitude = match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(hex) => u64::from_str_radix(hex, 16),
        None => digits.parse(),
    };
    Some(i128::from(magnitude.ok()?) * if text.starts_with('-') { -1 } else { 1 })
}

/// Normal floats and zeros are decimal. The rest are hexadecimal, where an infinity or a NaN has
/// the exponent after the largest.
fn print_float(width: u32, bits: u64) -> String {
    let (fraction_bits, exponent_bits) = float_fields(width);
    let (mut fraction, all_ones) = (bits & ((1 << fraction_bits) - 1), (1 << exponent_bits) - 1);
    let exponent = (bits >> fraction_bits) as i32 & all_ones;
    let sign = if bits >> (width - 1) & 1 == 1 { "-" } else { "" };
    if exponent == 0 && fraction == 0 {
        return format!("{sign}0");
    }
    // Decimal halves are rounded towards zero by the assembler, so they could change.
    if width != 16 && exponent != 0 && exponent != all_ones {
        let text = match width {
            32 => format!("{:?}", f32::from_bits(bits as u32)),
            _ => format!("{:?}", f64::from_bits(bits)),
        };
        return text.strip_suffix(".0").unwrap_or(&text).into();
    }
    let mut power = exponent - all_ones / 2;
    if exponent == 0 {
        let shift = fraction_bits - fraction.ilog2();
        (fraction, power) = (fraction << shift & ((1 << fraction_bits) - 1), power + 1 - shift as i32);
    }
    let digits = format!("{:016x}", fraction << (64 - fraction_bits));
    let point = if fraction == 0 { "" } else { "." };
    format!("{sign}0x1{point}{}p{power:+}", digits.trim_end_matches('0'))
}

fn parse_float(width: u32, text: &str) -> Option<u64> {
    let Some(hex) = text.trim_start_matches(['-', '+']).strip_prefix("0x") else {
        return match width {
            16 => text.parse().ok().map(f16::from_f32).filter(|x| x.is_finite()).map(|x| x.to_bits().into()),
            32 => text.parse().ok().filter(|x: &f32| x.is_finite()).map(|x| x.to_bits().into()),
            _ => text.parse().ok().filter(|x: &f64| x.is_finite()).map(f64::to_bits),
        };
    };
    let (digits, power) = hex.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let fraction = fraction.trim_end_matches('0');
    let significand = u64::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let sign = u64::from(text.starts_with('-')) << (width - 1);
    let Some(top) = significand.checked_ilog2() else { return Some(sign) };
    let (fraction_bits, exponent_bits) = float_fields(width);
    let all_ones = (1i64 << exponent_bits) - 1;
    let exponent =
        i64::from(power.parse::<i32>().ok()?) - 4 * fraction.len() as i64 + i64::from(top) + all_ones / 2;
    let lost = 63 - i64::from(fraction_bits) + (1 - exponent).max(0);
    let kept = (significand << (63 - top)).checked_shr(lost.min(64) as u32).unwrap_or(0);
    (exponent <= all_ones)
        .then(|| sign | (exponent.max(0) as u64) << fraction_bits | kept & ((1 << fraction_bits) - 1))
}
