//! Recipes: how a caller works out, before a shader runs, words that the shader would compute.
//!
//! A recipe is a list of steps over user data, the code's address, words of guest memory and
//! pure operations. Front ends collect steps in a [`Cookbook`], and export what they need.

mod cookbook;

use std::fmt;
use std::ops::Deref;

use serde::{Serialize, Serializer};

use crate::guest::{self, Guest};
use crate::numerals::{push_decimal, push_hexadecimal};
use crate::{Op, Type, eval};

pub use cookbook::Cookbook;

/// The most steps that one word takes, counting a step each time it is used.
pub const MAX_STEPS: u32 = 512;

/// The result of a step, by the step's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct Word(pub u32);

impl Word {
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// Up to three words.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Operands {
    /// Those past `count` are zero.
    words: [Word; 3],
    count: u8,
}

impl Operands {
    #[inline]
    pub fn new(words: &[Word]) -> Self {
        let word = |index: usize| words.get(index).copied().unwrap_or(Word(0));
        Operands { words: [word(0), word(1), word(2)], count: words.len() as u8 }
    }
}

impl Deref for Operands {
    type Target = [Word];

    #[inline]
    fn deref(&self) -> &[Word] {
        &self.words[..self.count.into()]
    }
}

impl fmt::Debug for Operands {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self[..].fmt(out)
    }
}

impl Serialize for Operands {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

/// One step, which uses only earlier ones. A condition is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase", tag = "type")]
pub enum Step {
    Constant {
        value: u32,
    },
    UserData {
        index: u16,
    },
    /// Half of the guest address of the shader's code.
    CodeAddress {
        high: bool,
    },
    /// The low (0) or high (1) half of the address of the constant buffer in a slot, or its size (2).
    ConstantBuffer {
        slot: u8,
        field: u8,
    },
    /// The word at a 48-bit address plus a signed byte offset, rounded down to a multiple of four.
    Load {
        low: Word,
        high: Word,
        offset: Word,
    },
    /// A pure operation on 32-bit operands.
    Apply {
        #[serde(serialize_with = "by_name")]
        op: Op,
        operands: Operands,
    },
    /// A value that only the running shader has. No exported recipe holds one.
    Unknown {
        value: u32,
    },
}

fn by_name<S: Serializer>(op: &Op, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(op.name())
}

impl Step {
    #[inline]
    pub fn operands(&self) -> Operands {
        match *self {
            Self::Load { low, high, offset } => Operands::new(&[low, high, offset]),
            Self::Apply { operands, .. } => operands,
            _ => Operands::new(&[]),
        }
    }

    /// The same step on other operands.
    pub fn map(&self, mut map: impl FnMut(Word) -> Word) -> Self {
        match self {
            Self::Load { low, high, offset } => {
                Self::Load { low: map(*low), high: map(*high), offset: map(*offset) }
            }
            Self::Apply { op, operands } => {
                let mut operands = *operands;
                operands.words[..operands.count.into()]
                    .iter_mut()
                    .for_each(|operand| *operand = map(*operand));
                Self::Apply { op: *op, operands }
            }
            _ => *self,
        }
    }

    /// All that the step is, in a form that is quick to hash.
    #[inline(always)]
    fn key(&self) -> [u64; 2] {
        let (kind, [x, y, z]): (u32, [u32; 3]) = match *self {
            Self::Constant { value } => (0, [value, 0, 0]),
            Self::UserData { index } => (1, [index.into(), 0, 0]),
            Self::CodeAddress { high } => (2, [high.into(), 0, 0]),
            Self::ConstantBuffer { slot, field } => (3, [slot.into(), field.into(), 0]),
            Self::Load { low, high, offset } => (4, [low.0, high.0, offset.0]),
            Self::Unknown { value } => (5, [value, 0, 0]),
            Self::Apply { op, operands } => (6 + op as u32, operands.words.map(|word| word.0)),
        };
        [u64::from(kind) << 32 | u64::from(x), u64::from(y) << 32 | u64::from(z)]
    }

    fn evaluate(&self, guest: &Guest, earlier: impl Fn(Word) -> Option<u32>) -> Option<u32> {
        match self {
            Self::Constant { value } => Some(*value),
            Self::UserData { index } => *guest.user_data.get(usize::from(*index))?,
            Self::CodeAddress { high } => Some((guest.code_address? >> (32 * u32::from(*high))) as u32),
            Self::ConstantBuffer { slot, field } => {
                let (address, size) = (*guest.constant_buffers.get(usize::from(*slot))?)?;
                [address as u32, (address >> 32) as u32, size].get(usize::from(*field)).copied()
            }
            Self::Load { low, high, offset } => {
                let base = guest::address(earlier(*low)?, earlier(*high)?);
                guest.word(base.wrapping_add_signed((earlier(*offset)? as i32).into()) & !3)
            }
            // The word that is not chosen may be unreadable.
            Self::Apply { op: Op::Select, operands } => {
                earlier(operands[if earlier(operands[0])? != 0 { 1 } else { 2 }])
            }
            Self::Apply { op, operands } => {
                let mut bits = [0; 3];
                for (slot, &operand) in bits.iter_mut().zip(operands.iter()) {
                    *slot = earlier(operand)?.into();
                }
                Some(eval::apply(*op, Type::B32, bits)? as u32)
            }
            Self::Unknown { .. } => None,
        }
    }
}

/// Some words, and all the steps that they take.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Recipe {
    pub steps: Vec<Step>,
    pub words: Vec<Word>,
}

impl Recipe {
    /// Each word, if `guest` has all that it depends on.
    pub fn evaluate(&self, guest: &Guest) -> Vec<Option<u32>> {
        self.evaluate_with(guest, |_| None)
    }

    /// The same, with `stand_in` for each piece of user data or memory that `guest` lacks.
    pub fn evaluate_with(&self, guest: &Guest, stand_in: impl Fn(&Step) -> Option<u32>) -> Vec<Option<u32>> {
        let mut values = smallvec::SmallVec::<[Option<u32>; 32]>::new();
        for step in &self.steps {
            values.push(step.evaluate(guest, |word| values[word.index()]).or_else(|| stand_in(step)));
        }
        self.words.iter().map(|word| values[word.index()]).collect()
    }

    /// One word as an expression, such as `load(user[2], 0x80, 0x20)`.
    pub fn describe(&self, word: Word) -> String {
        let mut text = String::new();
        self.write_word(&mut text, word);
        text
    }

    fn write_word(&self, out: &mut String, word: Word) {
        let step = &self.steps[word.index()];
        let mut indexed = |name: &str, index: u64, rest: &str| {
            out.push_str(name);
            push_decimal(out, index);
            out.push_str(rest);
        };
        let name = match *step {
            Step::Constant { value: value @ 0..10 } => return push_decimal(out, value.into()),
            Step::Constant { value } => return push_hexadecimal(out, value),
            Step::UserData { index } => return indexed("user[", index.into(), "]"),
            Step::CodeAddress { high } => return out.push_str(if high { "code.high" } else { "code.low" }),
            Step::ConstantBuffer { slot, field } => {
                return indexed("c[", slot.into(), ["].low", "].high", "].size"][usize::from(field).min(2)]);
            }
            Step::Load { low, offset, .. } => match self.steps[low.index()] {
                Step::ConstantBuffer { slot, .. } => {
                    indexed("c[", slot.into(), "][");
                    self.write_word(out, offset);
                    return out.push(']');
                }
                _ => "load",
            },
            Step::Apply { op, .. } => op.name(),
            Step::Unknown { .. } => return out.push('?'),
        };
        out.push_str(name);
        out.push('(');
        self.write_words(out, &step.operands());
        out.push(')');
    }

    pub(crate) fn write_words(&self, out: &mut String, words: &[Word]) {
        for (position, &word) in words.iter().enumerate() {
            if position > 0 {
                out.push_str(", ");
            }
            self.write_word(out, word);
        }
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut text = String::new();
        self.write_words(&mut text, &self.words);
        out.write_str(&text)
    }
}
