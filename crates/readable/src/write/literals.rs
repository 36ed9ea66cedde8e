//! Constants as the shortest text that gives their bits back.

use super::Writer;
use crate::operation::Kind;

/// Where a constant stands.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Setting {
    /// Nothing around it gives it a type.
    Alone,
    Number,
    /// Beside a bitwise operator.
    Mask,
    /// An index or a shift's count, which may have either sign.
    Count,
}

/// The text of a normal float or of zero. Compilers read it as a double first, which must not move it.
fn float(number: f32) -> Option<String> {
    // Browsers take the rounded digits of the largest float for an overflow.
    if number.to_bits() != 0 && !(number.is_normal() && number.abs() < f32::MAX) {
        return None;
    }
    let is_whole = number.fract() == 0.0 && number.abs() < 1e10;
    let shortest = if is_whole { format!("{number:.1}") } else { format!("{number:?}") };
    let survives = shortest.parse::<f64>().is_ok_and(|double| double as f32 == number);
    Some(if survives { shortest } else { format!("{:?}", f64::from(number)) })
}

impl Writer<'_> {
    pub(super) fn literal(&mut self, kind: Kind, bits: u64, setting: Setting) -> String {
        let word = bits as u32;
        let pair = |writer: &Self| format!("{}({word:#x}u, {:#x}u)", writer.ty(Kind::Pair), bits >> 32);
        match kind {
            Kind::Bool => (word != 0).to_string(),
            Kind::Float => float(f32::from_bits(word)).unwrap_or_else(|| {
                let function =
                    if self.is_wgsl() { self.helpers.library("from_bits") } else { "uintBitsToFloat".into() };
                format!("{function}({word:#010x}u)")
            }),
            Kind::Double if bits == 0 || f64::from_bits(bits).is_normal() => {
                format!("{:?}lf", f64::from_bits(bits))
            }
            Kind::Double => format!("packDouble2x32({})", pair(self)),
            Kind::Pair => pair(self),
            Kind::Int => match word as i32 {
                i32::MIN => format!("{}(0x80000000u)", self.ty(Kind::Int)),
                number @ 16.. if setting == Setting::Mask => format!("{number:#x}"),
                number @ 0x1_0000.. if number % 1000 != 0 => format!("{number:#x}"),
                number => number.to_string(),
            },
            _ => {
                let is_bare = setting == Setting::Count && word <= 0xffff
                    || self.is_wgsl() && setting != Setting::Alone;
                let suffix = if is_bare { "" } else { "u" };
                let is_hex =
                    word > 0xffff && !word.is_multiple_of(1000) || setting == Setting::Mask && word > 31;
                if is_hex { format!("{word:#x}{suffix}") } else { format!("{word}{suffix}") }
            }
        }
    }
}
