//! What a row of the tables says: which bits name the opcode, and where its suffixes lie.

use super::slot::Slot;
use super::{Condition, Dimension, Logic, Modifier, Opcode, Rounding, Type};

/// A run of bits, and possibly a second one that holds the upper part of the value.
#[derive(Clone, Copy, Debug)]
pub struct Bits {
    /// All its bits, in their places.
    mask: u64,
    /// The start and the length of each run.
    runs: [(u8, u8); 2],
}

pub const fn bits(start: u8, count: u8) -> Bits {
    Bits { mask: ((1 << count) - 1) << start, runs: [(start, count), (0, 0)] }
}

pub const fn bit(position: u8) -> Bits {
    bits(position, 1)
}

/// A field that is always 0.
pub const NO_BITS: Bits = bits(0, 0);

/// Whether a bit of a word is set.
pub const fn set(word: u64, position: u8) -> bool {
    word >> position & 1 != 0
}

impl Bits {
    pub const fn then(self, start: u8, count: u8) -> Self {
        Bits { mask: self.mask | bits(start, count).mask, runs: [self.runs[0], (start, count)] }
    }

    pub const fn width(self) -> u32 {
        (self.runs[0].1 + self.runs[1].1) as u32
    }

    #[inline]
    pub const fn is_zero(self, word: u64) -> bool {
        word & self.mask == 0
    }

    #[inline(always)]
    pub const fn of(self, word: u64) -> u32 {
        let [(low, low_count), (high, high_count)] = self.runs;
        if high_count == 0 {
            return ((word & self.mask) >> low) as u32;
        }
        let low = word >> low & ((1 << low_count) - 1);
        let high = word >> high & ((1 << high_count) - 1);
        (low | high << low_count) as u32
    }

    #[inline(always)]
    pub const fn signed(self, word: u64) -> i32 {
        let unused = 32 - self.width();
        (self.of(word) as i32).wrapping_shl(unused).wrapping_shr(unused)
    }

    /// The word that has the low bits of `value` in this field and 0 elsewhere.
    pub const fn place(self, value: u32) -> u64 {
        let [(low, low_count), (high, high_count)] = self.runs;
        let value = value as u64;
        (value & ((1 << low_count) - 1)) << low | (value >> low_count & ((1 << high_count) - 1)) << high
    }
}

/// A question about a whole word.
pub type Test = fn(u64) -> bool;

/// What each value of a field means. Values past the end of the list are reserved.
#[derive(Clone, Copy, Debug)]
pub enum Values {
    /// The modifier, if the field is all ones.
    Flag(Modifier),
    Flags(&'static [Modifier]),
    Mode(&'static [Modifier]),
    Type(usize, &'static [Type]),
    Condition(&'static [Condition]),
    Logic(&'static [Logic]),
    PairLogic(&'static [Logic]),
    Rounding(&'static [Rounding]),
    Texture(&'static [Dimension]),
    /// Surfaces spell their arrays differently.
    Surface(&'static [Dimension]),
    /// Masks, and the letters of their bits.
    Mask(&'static [u8], &'static str),
}

/// A field that is printed as a name.
#[derive(Clone, Copy, Debug)]
pub struct Suffix {
    pub bits: Bits,
    pub values: Values,
    /// A bit for each value inside the list that is reserved.
    pub reserved: u32,
    /// The value that is not printed.
    pub default: Option<u32>,
    /// When it is not printed, whatever its value.
    pub silent: Option<Test>,
    /// When the field exists.
    pub when: Option<Test>,
    /// Whether a field of zero is valid and says nothing, as it is in most words.
    pub is_idle_at_zero: bool,
}

pub const fn suffix(bits: Bits, values: Values) -> Suffix {
    let is_idle_at_zero = match values {
        Values::Flag(_) => bits.width() > 0,
        Values::Flags(list) => matches!(list, [Modifier::NONE, ..]),
        _ => false,
    };
    Suffix { bits, values, reserved: 0, default: None, silent: None, when: None, is_idle_at_zero }
}

pub const fn flag(position: u8, modifier: Modifier) -> Suffix {
    suffix(bit(position), Values::Flag(modifier))
}

pub const fn always(modifier: Modifier) -> Suffix {
    suffix(NO_BITS, Values::Flag(modifier))
}

pub const fn flags(bits: Bits, values: &'static [Modifier]) -> Suffix {
    suffix(bits, Values::Flags(values))
}

pub const fn mode(bits: Bits, values: &'static [Modifier]) -> Suffix {
    suffix(bits, Values::Mode(values))
}

pub const fn types(index: usize, bits: Bits, values: &'static [Type]) -> Suffix {
    suffix(bits, Values::Type(index, values))
}

impl Suffix {
    pub const fn reserving(self, reserved: u32) -> Self {
        Self { reserved, is_idle_at_zero: self.is_idle_at_zero && reserved & 1 == 0, ..self }
    }

    pub const fn default(self, value: u32) -> Self {
        Self { default: Some(value), ..self }
    }

    pub const fn silent(self, test: Test) -> Self {
        Self { silent: Some(test), ..self }
    }

    pub const fn when(self, test: Test) -> Self {
        Self { when: Some(test), ..self }
    }

    #[inline(always)]
    pub fn exists(&self, word: u64) -> bool {
        self.when.is_none_or(|test| test(word))
    }

    /// What a value of the field means, unless it is reserved.
    #[inline(always)]
    pub fn meaning(&self, value: u32) -> Option<Setting> {
        if self.reserved.checked_shr(value).unwrap_or(0) & 1 != 0 {
            return None;
        }
        let at = value as usize;
        Some(match self.values {
            Values::Flag(modifier) if u64::from(value) + 1 == 1 << self.bits.width() => {
                Setting::Flag(modifier)
            }
            Values::Flag(_) => Setting::Flag(Modifier::NONE),
            Values::Flags(list) => Setting::Flag(*list.get(at)?),
            Values::Mode(list) => Setting::Mode(*list.get(at)?),
            Values::Type(index, list) => Setting::Type(index, *list.get(at)?),
            Values::Condition(list) => Setting::Condition(*list.get(at)?),
            Values::Logic(list) => Setting::Logic(*list.get(at)?),
            Values::PairLogic(list) => Setting::PairLogic(*list.get(at)?),
            Values::Rounding(list) => Setting::Rounding(*list.get(at)?),
            Values::Texture(list) => Setting::Texture(*list.get(at)?),
            Values::Surface(list) => Setting::Surface(*list.get(at)?),
            Values::Mask(list, letters) => Setting::Mask(*list.get(at)?, letters),
        })
    }

    /// What is printed for a word.
    pub fn shown(&self, word: u64) -> Option<Setting> {
        let value = self.bits.of(word);
        let silent = self.default == Some(value) || self.silent.is_some_and(|test| test(word));
        self.meaning(value).filter(|setting| self.exists(word) && !silent && !setting.is_blank())
    }
}

/// One of [`Values`].
#[derive(Clone, Copy, Debug)]
pub enum Setting {
    Flag(Modifier),
    Mode(Modifier),
    Type(usize, Type),
    Condition(Condition),
    Logic(Logic),
    PairLogic(Logic),
    Rounding(Rounding),
    Texture(Dimension),
    Surface(Dimension),
    Mask(u8, &'static str),
}

impl Setting {
    pub fn is_blank(self) -> bool {
        matches!(self, Self::Flag(Modifier::NONE) | Self::Mode(Modifier::NONE))
    }
}

/// Where the second and third sources of an arithmetic instruction come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Register,
    Constant,
    Immediate,
    /// The second is a register and the third a constant.
    RegisterConstant,
}

/// The encodings of an opcode that have the same fields.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub opcode: Opcode,
    /// What the mnemonic has after the opcode's name.
    pub ending: &'static str,
    /// The top 16 bits of the register form, and those of them that name the opcode.
    pattern: (u16, u16),
    pub forms: &'static [Form],
    pub guarded: bool,
    pub suffixes: &'static [Suffix],
    pub operands: &'static [Slot],
    /// What a word must satisfy besides.
    pub requires: Option<Test>,
}

pub const fn row(
    opcode: Opcode,
    value: u16,
    mask: u16,
    suffixes: &'static [Suffix],
    operands: &'static [Slot],
) -> Row {
    Row {
        opcode,
        ending: "",
        pattern: (value, mask),
        forms: &[Form::Register],
        guarded: true,
        suffixes,
        operands,
        requires: None,
    }
}

impl Row {
    pub const fn forms(self, forms: &'static [Form]) -> Self {
        Self { forms, ..self }
    }

    pub const fn ending(self, ending: &'static str) -> Self {
        Self { ending, ..self }
    }

    pub const fn unguarded(self) -> Self {
        Self { guarded: false, ..self }
    }

    pub const fn requires(self, test: Test) -> Self {
        Self { requires: Some(test), ..self }
    }

    /// The value and the mask of the top 16 bits in a form.
    pub const fn pattern(&self, form: Form) -> (u16, u16) {
        let (value, mask) = self.pattern;
        match form {
            Form::Register => (value, mask),
            Form::Constant => (value - 0x1000, mask),
            Form::RegisterConstant => (value - 0x0800, mask),
            // Three bits move up to make room for the immediate's sign.
            Form::Immediate => (0x3000 | (value & 0x0700) << 1 | value & 0xff, mask & 0xfeff),
        }
    }
}
