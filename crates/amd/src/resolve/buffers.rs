//! The second step: collects the buffers that accesses reach, and what each asks of its binding.

use rustc_hash::FxHashMap;
use shaderlift_ir::origin::{Bits, Origin, Range};
use shaderlift_ir::recipe::Word;
use shaderlift_ir::{Diagnostic, Function, Op, Value};
use shaderlift_resources::choice::Words;
use shaderlift_resources::pool::{self, MAX_UNIFORM_WORDS, Pool};
use shaderlift_resources::{Resolver, estimate};

use super::descriptor::{self, *};
use crate::lift::memory::{Access, Address, Space, Transfer};

struct Buffer {
    /// A pointer, or a V# and then any other last words that it is used with.
    words: Words,
    requires: Vec<Bits>,
    written: bool,
    indexed: bool,
    /// How far scalar loads at constant offsets reach, unless anything else reaches it.
    constant_words: Option<u32>,
    /// Accesses may go past the records, so the binding does too, and they check their own range.
    is_open: bool,
}

#[derive(Default)]
pub(super) struct Buffers {
    list: Vec<Buffer>,
    /// By the address and the number of records.
    numbers: FxHashMap<Key, usize>,
    /// Once allocated, it has the buffers of `list`, in that order.
    pub pool: Pool,
}

/// The address, and of a V# the number of records.
type Key = (Word, Word, Option<Word>);

fn key(words: &[Word]) -> Key {
    (words[0], words[1], words.get(2).copied())
}

impl Buffer {
    fn is_pointer(&self) -> bool {
        self.words.len() == 2
    }

    fn require(&mut self, word: usize, mask: u32, value: Option<u32>) {
        let Some(value) = value else {
            return;
        };
        match self.requires.iter_mut().find(|bits| usize::from(bits.word) == word) {
            Some(bits) => (bits.mask, bits.value) = (bits.mask | mask, bits.value | value & mask),
            None => self.requires.push(Bits { word: word as u8, mask, value: value & mask }),
        }
    }

    fn range(&self, cx: &mut Resolver) -> Range {
        let size = match self.words[..] {
            [_, word1, records, ..] if !self.is_open => descriptor::usual_size(&mut cx.book, word1, records),
            _ => cx.book.constant(u32::MAX),
        };
        Range(cx.book.export(&[self.words[0], self.words[1], size]))
    }

    fn origin(&mut self, cx: &mut Resolver) -> Origin {
        let (mut source, range) = (cx.source(&self.words[..self.words.len().min(4)]), self.range(cx));
        if self.is_pointer() {
            return Origin::Pointer { pointer: source, range };
        }
        if self.words.len() > 4 {
            source.words = cx.book.export(&self.words);
        }
        source.requires = std::mem::take(&mut self.requires);
        Origin::Buffer { descriptor: source, range }
    }
}

impl Buffers {
    pub fn get(&self, words: &[Word]) -> &pool::Buffer {
        self.pool.get(self.numbers[&key(words)])
    }

    pub fn is_open(&self, words: &[Word]) -> bool {
        self.list[self.numbers[&key(words)]].is_open
    }

    /// Notes that a pending access may reach the buffer that a V# or a pointer gives.
    pub fn declare(
        &mut self,
        cx: &mut Resolver,
        function: &Function,
        pending: Value,
        access: Access,
        words: &Words,
    ) {
        let number = *self.numbers.entry(key(words)).or_insert(self.list.len());
        if number == self.list.len() {
            let is_missing = |&word: &Word| cx.book.value(word).is_none();
            if !cx.book.guest.regions().is_empty() && words.iter().take(3).any(is_missing) {
                let remedy = "record the user data and the tables that lead to it";
                cx.assume("a buffer whose descriptor is not in the capture is never used", remedy);
            }
            self.list.push(Buffer {
                words: Words::from_slice(words),
                requires: Vec::new(),
                written: false,
                indexed: false,
                constant_words: Some(0),
                is_open: false,
            });
        }
        let (buffer, address) = (&mut self.list[number], Address::of(function, pending));
        buffer.written |= function.op(pending) == Op::PendingWrite;
        buffer.indexed |= access.indexed;
        let start =
            function.word(address.offset).filter(|_| access.space == Space::ScalarBuffer && !buffer.written);
        let end = start.map(|start| start / 4 + u32::from(access.transfer.values()));
        buffer.constant_words = buffer.constant_words.zip(end).map(|(so_far, end)| so_far.max(end));
        if access.space != Space::Buffer {
            return;
        }
        let variant = buffer.words[3..].iter().position(|&word| word == words[3]).unwrap_or_else(|| {
            buffer.words.push(words[3]);
            buffer.words.len() - 4
        });
        let [word1, word3] = [1, 3].map(|position| cx.book.value(words[position]));
        let is_formatted = matches!(access.transfer, Transfer::Texel { format: None, .. });
        buffer.require(1, STRIDE | SWIZZLE_ENABLE, word1);
        buffer.require(
            3 + variant,
            INDEX_STRIDE | ADD_TID | OOB_SELECT | if is_formatted { FORMAT | DST_SEL } else { 0 },
            word3,
        );
        if let Some(word3) = word3 {
            let reach = |value: Value| estimate::maximum(function, cx.interface.workgroup_size, value);
            buffer.is_open |= !ends_with_records(access, address, word1, word3, reach);
        }
    }

    /// Adds the resources. Images have taken theirs.
    pub fn allocate(&mut self, cx: &mut Resolver) -> Result<(), Diagnostic> {
        for buffer in &mut self.list {
            self.pool.add(pool::Buffer {
                written: buffer.written,
                indexed: buffer.indexed,
                uniform_words: buffer.constant_words.filter(|&words| words <= MAX_UNIFORM_WORDS),
                ..pool::Buffer::new(buffer.origin(cx))
            })?;
        }
        self.pool.allocate(cx)
    }
}

/// Whether an access is out of range exactly where it passes the end of the last record.
fn ends_with_records(
    access: Access,
    address: Address,
    word1: Option<u32>,
    word3: u32,
    reach: impl Fn(Value) -> u32,
) -> bool {
    let bytes = match access.transfer {
        Transfer::Bytes(bytes) => bytes.into(),
        Transfer::Texel { format, .. } => {
            crate::format::layout(format.map_or(field(word3, FORMAT), u32::from))
                .map_or(0, |layout| layout.bytes())
        }
        Transfer::Atomic { wide, .. } => 4 << u32::from(wide),
    };
    let stride = word1.map(|word| field(word, STRIDE));
    let has_records = stride != Some(0) && address.extra == Value::ZERO;
    let is_linear = word1.is_none_or(|word| word & SWIZZLE_ENABLE == 0) && word3 & ADD_TID == 0;
    is_linear
        && match field(word3, OOB_SELECT) {
            CHECK_RECORD => has_records,
            CHECK_INDEX => {
                has_records
                    && stride.is_none_or(|stride| reach(address.offset).saturating_add(bytes) <= stride)
            }
            CHECK_EMPTY => false,
            // A texel is in range as a whole or not at all.
            _ => {
                stride.unwrap_or(0) == 0 && (bytes <= 4 || !matches!(access.transfer, Transfer::Texel { .. }))
            }
        }
}
