//! Where a binding comes from in the guest.

use std::fmt;

use serde::Serialize;

use crate::Op;
use crate::guest::{self, Guest};
use crate::numerals::{push_decimal, push_hexadecimal};
use crate::recipe::{Recipe, Step, Word};

/// What a caller binds to a resource.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase", tag = "type")]
pub enum Origin {
    /// The memory that a buffer descriptor covers.
    Buffer { descriptor: Source, range: Range },
    /// The constant buffer in a slot.
    ConstantBuffer { slot: u8, range: Range },
    /// The memory from an address to the end of its allocation.
    Pointer { pointer: Source, range: Range },
    /// The image that a descriptor describes. The host holds its texels in `layout`, unless they
    /// are compressed.
    Image { descriptor: Source, layout: Option<crate::texel::Layout> },
    /// The sampler that a descriptor describes.
    Sampler { descriptor: Source },
    /// One word for each of the recipe's, then zeros.
    Parameters { values: Recipe },
    /// Guest memory, packed as the [`Origin::HeapTable`] says: these buffers and pointers, and if the shader
    /// follows pointers `anywhere`, all else that it may reach.
    Heap { contents: Vec<Origin>, anywhere: bool },
    /// Four words for each piece of the heap, in the order of their addresses: the address (low,
    /// high), the size in bytes, and the byte offset in the heap, which equals the address modulo
    /// 8. Pieces do not overlap. Unused entries are all ones.
    HeapTable { entries: u32 },
    /// Memory of the guest's GPU that has no address and outlives the shader.
    Device { name: String, bytes: u32 },
    /// A buffer that passes of one plan hand to each other. It starts as zeros.
    Internal { name: String },
    /// A resource of a SPIR-V module that was the input, which says nothing of a guest.
    Unknown,
}

impl Origin {
    /// The guest memory that a buffer holds, if it is one range.
    pub fn range(&self) -> Option<&Range> {
        match self {
            Self::Buffer { range, .. } | Self::ConstantBuffer { range, .. } | Self::Pointer { range, .. } => {
                Some(range)
            }
            _ => None,
        }
    }
}

/// Three words: an address (low, high) and a size in bytes. A size of all ones means "to the end
/// of the allocation".
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Range(pub Recipe);

impl Range {
    /// The address and the size, cut to the memory that `guest` has.
    pub fn evaluate(&self, guest: &Guest) -> Option<(u64, u64)> {
        let [low, high, size] = self.0.evaluate(guest)[..] else {
            return None;
        };
        let address = guest::address(low?, high?);
        Some((address, guest.extent(address, size?.into())))
    }
}

/// The words of a descriptor or a pointer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Source {
    /// Where the words lie, if the shader takes them unchanged from a fixed place.
    pub place: Option<Place>,
    /// A buffer descriptor is followed by any other last words that the shader uses it with.
    pub words: Recipe,
    /// The bits that the module is specialised for. With others, translate again.
    pub requires: Vec<Bits>,
}

/// Some bits of one word of a descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Bits {
    pub word: u8,
    pub mask: u32,
    pub value: u32,
}

/// Consecutive words, found from user data.
///
/// With no `offsets`, they are the user data from `user_data` on. Otherwise that is a pointer.
/// Each offset but the last leads from a pointer to another, and the last leads to the words.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Place {
    pub user_data: u16,
    /// The slot of a constant buffer, whose address is then the first pointer in place of user data.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub constant_buffer: Option<u8>,
    /// The high half of the first pointer, if the code has it and user data has only the low half.
    pub high: Option<u32>,
    /// Whether that half is the one of the code's own address, as in AMD's drivers.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub near_code: bool,
    pub offsets: Vec<i32>,
}

impl Place {
    fn of(recipe: &Recipe, words: &[Word]) -> Option<Self> {
        let step = |word: Word| &recipe.steps[word.index()];
        let constant = |word: Word| match step(word) {
            Step::Constant { value } => Some(*value),
            _ => None,
        };
        // An instruction's address is the code's plus an offset, which may carry.
        let is_code_high = |word: Word| match step(word) {
            Step::Apply { op: Op::IAdd, operands } => {
                *step(operands[0]) == Step::CodeAddress { high: true }
                    && matches!(step(operands[1]), Step::Apply { op: Op::Select, .. })
            }
            other => *other == Step::CodeAddress { high: true },
        };
        match *step(*words.first()?) {
            Step::UserData { index: first } => {
                let high = if words.len() == 2 { constant(words[1]) } else { None };
                let follows = |(index, &word): (u32, &Word)| matches!(step(word), Step::UserData { index: found } if u32::from(*found) == index);
                let near_code = words.len() == 2 && is_code_high(words[1]);
                let place = Place { user_data: first, high, near_code, ..Place::default() };
                (high.is_some() || near_code || (first.into()..).zip(words).all(follows)).then_some(place)
            }
            Step::ConstantBuffer { slot, .. } => {
                Some(Place { constant_buffer: Some(slot), ..Place::default() })
            }
            Step::Load { low, high, offset } => {
                let first = constant(offset)?;
                let follows = |(number, &word): (u32, &Word)| {
                    matches!(*step(word), Step::Load { low: l, high: h, offset }
                        if (l, h) == (low, high) && constant(offset) == Some(first.wrapping_add(4 * number)))
                };
                let mut place = Place::of(recipe, &[low, high])?;
                place.offsets.push(first as i32);
                (0..).zip(words).all(follows).then_some(place)
            }
            _ => None,
        }
    }
}

impl Source {
    pub fn new(words: Recipe) -> Self {
        Source { place: Place::of(&words, &words.words), words, requires: Vec::new() }
    }

    /// For a pointer to constants near the code, how far they are from its start.
    fn distance_from_code(&self) -> Option<i32> {
        const CODE: u64 = 1 << 40;
        let [low, high] = self.words.evaluate(&Guest::new(Vec::new(), Some(CODE), Vec::new()))[..] else {
            return None;
        };
        i32::try_from(guest::address(low?, high?).wrapping_sub(CODE) as i64).ok()
    }
}

impl Source {
    fn describe(&self, out: &mut String) {
        let Some(place) = &self.place else {
            if let Some(offset) = self.distance_from_code() {
                out.push_str(if offset < 0 { "that of the code minus " } else { "that of the code plus " });
                return push_hexadecimal(out, offset.unsigned_abs());
            }
            out.push_str("computed as ");
            return self.words.write_words(out, &self.words.words);
        };
        for (number, offset) in place.offsets.iter().enumerate().rev() {
            out.push_str(if *offset < 0 { "at byte -" } else { "at byte " });
            push_hexadecimal(out, offset.unsigned_abs());
            if let (Some(slot), 0) = (place.constant_buffer, number) {
                out.push_str(" of constant buffer ");
                return push_decimal(out, slot.into());
            }
            out.push_str(" from the pointer ");
        }
        out.push_str("in user data ");
        push_decimal(out, place.user_data.into());
        if place.near_code {
            out.push_str(", with the high half of the code's address");
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut text = String::new();
        self.describe(&mut text);
        out.write_str(&text)
    }
}

impl Origin {
    /// In words.
    pub fn description(&self) -> String {
        /// The bytes that most descriptions fit in.
        const ROOM: usize = 128;
        let starting = |start: &str| String::with_capacity(ROOM) + start;
        let (start, source) = match self {
            Self::Buffer { descriptor, .. } => ("the buffer whose descriptor is ", descriptor),
            Self::Pointer { pointer, .. } => ("the memory whose address is ", pointer),
            Self::Image { descriptor, .. } => ("the image whose descriptor is ", descriptor),
            Self::Sampler { descriptor } => ("the sampler whose descriptor is ", descriptor),
            Self::ConstantBuffer { slot, .. } => return crate::numerals::numbered("constant buffer ", *slot),
            Self::Parameters { values } => {
                let mut text = starting("the words ");
                values.write_words(&mut text, &values.words);
                return text;
            }
            Self::Heap { .. } => return "guest memory, packed as the heap's table says".into(),
            Self::HeapTable { entries } => return format!("the heap's table, of {entries} ranges"),
            Self::Device { name, .. } => return starting("the GPU's ") + name,
            Self::Internal { name } => return starting("the plan's own buffer ") + name,
            Self::Unknown => return "whatever the module's own host binds".into(),
        };
        let mut text = starting(start);
        source.describe(&mut text);
        text
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.description())
    }
}
