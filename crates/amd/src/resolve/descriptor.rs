//! The V#: how an index and an offset become a place in a buffer, and when that is out of range.

use shaderlift_ir::recipe::{Cookbook, Word};
use shaderlift_ir::texel::{Channel, Layout, Swizzle};
use shaderlift_ir::{Builder, Op, Value};

use crate::lift::memory::Address;
use shaderlift_resources::window::{Spot, Texel};

/// In word 1.
pub const STRIDE: u32 = 0x3fff << 16;
pub const SWIZZLE_ENABLE: u32 = 1 << 31;
/// In word 3.
pub const DST_SEL: u32 = 0xfff;
pub const FORMAT: u32 = 0x7f << 12;
pub const INDEX_STRIDE: u32 = 3 << 21;
pub const ADD_TID: u32 = 1 << 23;
pub const OOB_SELECT: u32 = 3 << 28;
pub const TYPE: u32 = 3 << 30;

/// The values of OOB_SELECT, by what each checks.
pub const CHECK_RECORD: u32 = 0;
pub const CHECK_INDEX: u32 = 1;
pub const CHECK_EMPTY: u32 = 2;
pub const CHECK_BYTES: u32 = 3;

/// The field of `word` that `mask` covers.
pub const fn field(word: u32, mask: u32) -> u32 {
    (word & mask) >> mask.trailing_zeros()
}

fn field_of(b: &mut Builder, word: Value, mask: u32) -> Value {
    b.field(word, mask.trailing_zeros(), mask.count_ones())
}

pub fn stride(book: &mut Cookbook, word1: Word) -> Word {
    book.field(word1, STRIDE.trailing_zeros(), STRIDE.count_ones())
}

/// The bytes of all records, where a record has at least one.
pub fn usual_size(book: &mut Cookbook, word1: Word, records: Word) -> Word {
    let stride = stride(book, word1);
    let bytes = book.apply_imm(Op::UMax, stride, 1);
    book.apply(Op::IMul, &[records, bytes])
}

/// The fields that addressing reads. Where they are constants, only the case that applies is left.
#[derive(Clone, Copy)]
pub struct Addressing {
    pub stride: Value,
    /// `None` if the resource ends where the records do, so that it makes their check.
    pub records: Option<Value>,
    swizzled: Value,
    /// The logarithm of how many records a swizzle interleaves.
    interleaved: Value,
    adds_lane: Value,
    check: Value,
}

impl Addressing {
    pub fn new(b: &mut Builder, word1: Value, records: Option<Value>, word3: Value) -> Self {
        let [swizzled, adds_lane] = [(word1, SWIZZLE_ENABLE), (word3, ADD_TID)].map(|(word, mask)| {
            let bit = b.and_imm(word, mask);
            b.ine(bit, Value::ZERO)
        });
        let interleaved = field_of(b, word3, INDEX_STRIDE);
        Addressing {
            stride: field_of(b, word1, STRIDE),
            records,
            swizzled,
            interleaved: b.iadd_imm(interleaved, 3),
            adds_lane,
            check: field_of(b, word3, OOB_SELECT),
        }
    }

    /// The same, for words that are known.
    pub fn known(b: &mut Builder, word1: u32, records: Option<Value>, word3: u32) -> Self {
        Addressing {
            stride: b.u32(field(word1, STRIDE)),
            records,
            swizzled: b.bool(word1 & SWIZZLE_ENABLE != 0),
            interleaved: b.u32(field(word3, INDEX_STRIDE) + 3),
            adds_lane: b.bool(word3 & ADD_TID != 0),
            check: b.u32(field(word3, OOB_SELECT)),
        }
    }

    /// Where the scalar unit reads, which knows only the stride and the records.
    pub fn scalar(&self, b: &mut Builder, offset: Value) -> Spot {
        let mut spot = Spot::at(b, offset);
        if let Some(records) = self.records {
            let one = b.u32(1);
            let bytes = b.umax(self.stride, one);
            let size = b.imul(records, bytes);
            (spot.valid, spot.room) = (b.ult(offset, size), room(b, offset, size));
        }
        spot
    }

    /// Where the vector unit reads or writes.
    pub fn vector(&self, b: &mut Builder, address: Address) -> Spot {
        let mut index = address.index;
        if self.adds_lane != Value::FALSE {
            let lane = b.builtin(shaderlift_ir::Builtin::Lane);
            let added = b.select(self.adds_lane, lane, Value::ZERO);
            index = b.iadd(index, added);
        }
        let mut spot = Spot::at(b, address.offset);
        if index != Value::ZERO {
            let start = b.imul(index, self.stride);
            spot.offset = b.iadd(start, address.offset);
        }
        if self.swizzled != Value::FALSE {
            let (offset, step) = self.swizzle(b, index, address.offset);
            spot.offset = b.select(self.swizzled, offset, spot.offset);
            spot.step = b.select(self.swizzled, step, spot.step);
        }
        spot.offset = b.iadd(spot.offset, address.extra);
        if self.records.is_some() || self.check == Value::ZERO {
            self.check(b, &mut spot, index, address.offset);
        }
        spot
    }

    /// The offset, and the words from one word of a record to the next.
    fn swizzle(&self, b: &mut Builder, index: Value, offset: Value) -> (Value, Value) {
        let one = b.u32(1);
        let step = b.shl(one, self.interleaved);
        let (group, last) = (b.shr(index, self.interleaved), b.isub(step, one));
        let (member, group_start) = (b.and(index, last), b.imul(group, self.stride));
        let (word, byte, column) = (b.and_imm(offset, !3), b.and_imm(offset, 3), b.shl_imm(member, 2));
        let row = b.iadd(group_start, word);
        let (row, within) = (b.shl(row, self.interleaved), b.or(column, byte));
        (b.iadd(row, within), step)
    }

    fn check(&self, b: &mut Builder, spot: &mut Spot, index: Value, offset: Value) {
        let [by_record, by_index, by_nothing, by_bytes] =
            [CHECK_RECORD, CHECK_INDEX, CHECK_EMPTY, CHECK_BYTES].map(|check| b.ieq_imm(self.check, check));
        let in_record = b.ult(offset, self.stride);
        let record_room = room(b, offset, self.stride);
        let Some(records) = self.records else {
            (spot.valid, spot.room) = (in_record, record_room);
            return;
        };
        let (has_record, has_byte) = (b.ult(index, records), b.ult(spot.offset, records));
        let (has_any, has_both) = (b.ine(records, Value::ZERO), b.and(has_record, in_record));
        let cases = [(by_record, has_both), (by_index, has_record), (by_nothing, has_any)];
        spot.valid =
            cases.into_iter().fold(has_byte, |other, (applies, valid)| b.select(applies, valid, other));
        let byte_room = room(b, spot.offset, records);
        let other = b.select(by_bytes, byte_room, Value::ONES);
        spot.room = b.select(by_record, record_room, other);
    }
}

/// The bytes from the word that holds `offset` up to `size`.
fn room(b: &mut Builder, offset: Value, size: Value) -> Value {
    let start = b.and_imm(offset, !3);
    b.isub(size, start)
}

/// A `tbuffer` instruction's own format, whose missing components are zero.
pub fn typed_texel(format: u8) -> Texel {
    let layout = crate::format::layout(format.into());
    let mut swizzle = Swizzle::IDENTITY;
    swizzle.0[layout.map_or(0, Layout::components)..].fill(Channel::Zero);
    Texel { layout, swizzle }
}

/// The format that a V#'s last word gives.
pub fn described_texel(word3: u32) -> Texel {
    let format = field(word3, FORMAT);
    Texel { layout: crate::format::layout(format), swizzle: crate::format::swizzle(word3) }
}
