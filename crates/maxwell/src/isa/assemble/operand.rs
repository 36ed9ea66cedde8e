//! Reads the text of one operand into its fields.

use super::{Partial, Search};
use crate::isa::field::{Bits, Form, Setting, bits};
use crate::isa::print::print_number;
use crate::isa::slot::*;
use crate::isa::{Condition, Modifier};

/// The rest of the search.
type GoOn<'a> = &'a dyn Fn(Partial) -> Option<u64>;

fn integer(text: &str) -> Option<i64> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let magnitude: u32 =
        digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| u32::from_str_radix(hex, 16)).ok()?;
    Some(sign * i64::from(magnitude))
}

fn float(text: &str) -> Option<f64> {
    text.trim().replace("QNAN", "NAN").parse().ok()
}

fn half(text: &str) -> Option<u32> {
    Some(half::f16::from_f64(float(text)?).to_bits().into())
}

fn register(text: &str) -> Option<u32> {
    if text == "RZ" { Some(255) } else { text.strip_prefix('R')?.parse().ok() }
}

/// The number, and above it the negation.
pub fn predicate(text: &str) -> Option<u32> {
    let (negation, text) = text.strip_prefix('!').map_or((0, text), |text| (8, text));
    Some(
        negation
            | if text == "PT" {
                7
            } else {
                text.strip_prefix('P')?.parse().ok().filter(|&index: &u32| index < 7)?
            },
    )
}

/// The buffer and the address in `c[buffer][address]`.
fn constant(text: &str) -> Option<(u32, &str)> {
    let (slot, address) = text.strip_prefix("c[")?.split_once(']')?;
    Some((integer(slot)?.try_into().ok()?, address.trim().strip_prefix('[')?.strip_suffix(']')?))
}

/// What an optional operand is when it is left out.
pub fn implied(kind: &Kind, form: Form) -> &'static str {
    match kind {
        Kind::Source(SourceField { origin: Origin::Immediate(Immediate::Mask), .. }) => "0xffff",
        Kind::Source(field) if matches!(field.origin.in_form(form), Origin::Immediate(_)) => "0",
        Kind::Source(_) | Kind::Dst { .. } | Kind::Address(AddressField { space: Space::Bare, .. }) => "RZ",
        Kind::Number(_, Notation::Scoreboards) => "}",
        Kind::Number(..) => "0",
        Kind::Mask(_) => "15",
        Kind::Condition(_) => "CC.T",
        _ => "PT",
    }
}

/// The values of a field that a piece's name can stand for.
fn part_values(field: PartField, name: &str) -> Vec<u32> {
    let names: &[&str] = match field {
        PartField::Bytes(_, orders) => {
            return (0..orders.len() as u32)
                .filter(|&value| {
                    name == format!("{:04x}", orders[value as usize]) || name.is_empty() && value == 4
                })
                .collect();
        }
        PartField::None | PartField::Broadcast => &[""],
        PartField::Pair(_) => &["|H1_H0", "F32", "H0_H0", "H1_H1"],
        PartField::Half(_) | PartField::ConvertedHalf => &["|H0", "H1"],
        PartField::WholeOrHalf(_) => &["", "H0", "H1"],
        PartField::Byte(_) | PartField::Converted => &["|B0|H0", "B1", "B2|H1", "B3"],
        PartField::Video(_) => &["|B0", "B1", "B2", "B3", "|H0", "H1", ""],
    };
    (0..)
        .zip(names)
        .filter(|(_, names)| names.split('|').any(|known| known == name))
        .map(|(value, _)| value)
        .collect()
}

impl Partial {
    /// Sets a field to a number, with or without a sign.
    fn with_integer(self, bits: Bits, value: i64) -> Option<Self> {
        let size = 1i64 << bits.width();
        (-size / 2..size).contains(&value).then(|| self.with(bits, (value & (size - 1)) as u32))?
    }

    /// The same, for a field that counts in units of `1 << shift`.
    fn with_scaled(self, bits: Bits, value: i64, shift: u32) -> Option<Self> {
        (value.trailing_zeros() >= shift).then(|| self.with_integer(bits, value >> shift))?
    }

    fn with_immediate(self, immediate: Immediate, text: &str) -> Option<Self> {
        let halves = || text.split_once(',').and_then(|(high, low)| Some([half(low)?, half(high)?]));
        match (immediate, bits(10, 2).of(self.word)) {
            (Immediate::Single(bits), _) => {
                self.with_scaled(bits, (float(text)? as f32).to_bits().into(), 32 - bits.width())
            }
            (Immediate::Double, _) | (Immediate::Converted, 3) => {
                self.with_scaled(SHORT, float(text)?.to_bits() as i64, 44)
            }
            (Immediate::Converted, 1) => self.with(SHORT, half(text)?),
            (Immediate::Converted, _) => self.with_immediate(Immediate::Single(SHORT), text),
            (Immediate::Mask, _) => self.with_integer(SHORT, integer(text)?),
            (Immediate::WideHalves, _) => self.with(WIDE, halves().map(|[low, high]| low | high << 16)?),
            (Immediate::ShortHalves, _) => SHORT_HALVES
                .into_iter()
                .zip(halves()?)
                .try_fold(self, |partial, (bits, half)| partial.with_scaled(bits, half.into(), 6)),
            (
                Immediate::Unsigned(bits)
                | Immediate::Magnitude(bits)
                | Immediate::Typed(bits)
                | Immediate::Signed(bits)
                | Immediate::SignedBits(bits),
                _,
            ) => self.with_integer(bits, integer(text)?),
        }
    }

    fn with_address(mut self, field: AddressField, text: &str) -> Option<Self> {
        let inside = match field.space {
            Space::Bare => text,
            Space::Memory => text.strip_prefix('[')?.strip_suffix(']')?,
            Space::Attribute => text.strip_prefix("a[")?.strip_suffix(']')?,
            Space::Constant => {
                let (slot, inside) = constant(text)?;
                self = self.with(ADDRESS_SLOT, slot)?;
                inside
            }
        };
        let (base, offset) = inside.split_once(['+', ',']).unwrap_or(if inside.starts_with('R') {
            (inside, "0")
        } else {
            ("RZ", inside)
        });
        if field.has_base || base != "RZ" {
            self = self.with(register_at(8), register(base.trim()).filter(|_| field.has_base)?)?;
        }
        self.with_scaled(field.offset, integer(offset.trim())?, field.shift)
    }
}

impl Search<'_> {
    pub(super) fn operand(&self, partial: Partial, kind: &Kind, text: &str, go_on: GoOn) -> Option<u64> {
        let place = || {
            self.labels
                .iter()
                .find(|(label, _)| *label == text)
                .map(|&(_, offset)| offset.into())
                .or(integer(text))
        };
        go_on(match *kind {
            Kind::Dst { cc } => {
                let name = text.strip_suffix(".CC");
                partial.with(register_at(0), register(name.unwrap_or(text))?)?.with(cc, name.is_some().into())
            }
            Kind::Dst2 => partial.with(register_at(28), register(text)?),
            Kind::PredicateDst { bits, flip, .. } => partial.with(bits, predicate(text)? ^ flip),
            Kind::Predicate { start, .. } => partial.with(bits(start, 4), predicate(text)?),
            Kind::PlainPredicate(start) => partial.with(bits(start, 3), predicate(text)?),
            Kind::Source(ref field) => return self.source(partial, field, text, go_on),
            Kind::Address(field) | Kind::ConstantTarget(field) => partial.with_address(field, text),
            Kind::Number(bits, Notation::Hexadecimal | Notation::Count) | Kind::Mask(bits) => {
                partial.with_integer(bits, integer(text)?)
            }
            Kind::Number(bits, notation) => {
                let is_named = |&value: &u32| {
                    let mut name = String::new();
                    print_number(value, notation, &mut name).is_ok() && name == text
                };
                partial.with(bits, (0..1 << bits.width()).find(is_named)?)
            }
            Kind::Name(suffix) => {
                return (0..1 << suffix.bits.width())
                    .filter(|&value| suffix.meaning(value).is_some_and(|setting| setting.to_string() == text))
                    .find_map(|value| go_on(partial.with(suffix.bits, value)?));
            }
            Kind::Condition(bits) => {
                let name = text.strip_prefix("CC.")?;
                partial
                    .with(bits, Condition::ALL.iter().position(|condition| condition.name() == name)? as u32)
            }
            Kind::Relative => partial.with_integer(RELATIVE, place()? - i64::from(self.offset) - 8),
            Kind::Absolute => partial.with_integer(WIDE, place()?),
            Kind::Indirect { relative } => {
                let (base, offset) = text.split_once(' ').unwrap_or((text, "0"));
                partial
                    .with(register_at(8), register(base)?)?
                    .with_integer(if relative { RELATIVE } else { WIDE }, integer(offset)?)
            }
        }?)
    }

    fn source(&self, mut partial: Partial, field: &SourceField, text: &str, go_on: GoOn) -> Option<u64> {
        let origin = field.origin.in_form(self.form);
        let has_own_sign =
            matches!(origin, Origin::Immediate(immediate) if !matches!(immediate, Immediate::Magnitude(_)));
        let mut text = text.to_owned();
        for (bits, before, after) in
            [(field.negate, '-', ".NEG"), (field.invert, '~', ".INV"), (field.absolute, '|', ".ABS")]
        {
            let has_before = !has_own_sign && text.starts_with(before);
            if has_before || text.contains(after) {
                partial = partial.with(bits, 1)?;
                text = text[usize::from(has_before)..].replace(after, "");
            } else if !self.is_plus_one(partial) {
                partial = partial.with(bits, 0)?;
            }
        }
        let text = text.replace('|', "");
        let is_part = |&(_, name): &(&str, &str)| !has_own_sign || name.starts_with(['B', 'H']);
        let (text, part) = text.rsplit_once('.').filter(is_part).unwrap_or((&text, ""));
        let text = text.trim();
        let partial = match origin {
            Origin::Register(start) => partial.with(register_at(start), register(text)?),
            Origin::After(count) => partial.with(register_at(20), register(text)?.checked_sub(count.into())?),
            Origin::Constant => {
                let (slot, offset) = constant(text)?;
                partial.with(CONSTANT_SLOT, slot)?.with_scaled(CONSTANT_OFFSET, integer(offset)?, 2)
            }
            Origin::Immediate(immediate) => partial.with_immediate(immediate, text),
            Origin::Zero | Origin::Second(_) | Origin::Third => (text == "RZ").then_some(partial),
        }?;
        part_values(field.part, part)
            .into_iter()
            .find_map(|value| go_on(partial.with(field.part.bits(), value)?))
    }

    /// Whether `.PO` has taken the bits of the negations.
    fn is_plus_one(&self, partial: Partial) -> bool {
        self.row
            .suffixes
            .iter()
            .any(|suffix| matches!(suffix.shown(partial.word), Some(Setting::Flag(Modifier::PO))))
    }
}
