//! The second step: collects the buffers that accesses reach, and gives each a uniform buffer, a
//! storage buffer or a place in the heap.

use rustc_hash::FxHashMap;
use shaderlift_ir::origin::{Bits, Origin, Range};
use shaderlift_ir::recipe::Word;
use shaderlift_ir::{Code, Diagnostic, Function, Op, ResourceKind, Value};

use super::choice::Words;
use super::descriptor::{self, *};
use super::heap::Heap;
use super::{Resolver, estimate};
use crate::lift::memory::{Access, Address, Operands, Space, Transfer};

/// The most buffers that one shader may reach.
const MAX_BUFFERS: usize = 1024;
/// Every host allows a uniform buffer of this many words.
pub(super) const MAX_UNIFORM_WORDS: u32 = 4096;
/// The heap's pieces, where nothing says how many there are, and at most.
const USUAL_HEAP_ENTRIES: usize = 64;
const MAX_HEAP_ENTRIES: usize = MAX_UNIFORM_WORDS as usize / 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home {
    Uniform,
    Storage,
    Heap,
}

pub(super) struct Buffer {
    /// A pointer, or a V# and then any other last words that it is used with.
    words: Words,
    requires: Vec<Bits>,
    written: bool,
    indexed: bool,
    /// How far scalar loads at constant offsets reach, unless anything else reaches it.
    constant_words: Option<u32>,
    /// Accesses may go past the records, so the binding does too, and they check their own range.
    pub is_open: bool,
    pub home: Home,
    pub resource: u16,
    pub name: String,
}

#[derive(Default)]
pub(super) struct Buffers {
    list: Vec<Buffer>,
    /// By the address and the number of records.
    numbers: FxHashMap<Words, usize>,
    /// Whether any access may reach any memory, and whether one that may also writes.
    reaches_anywhere: bool,
    writes_anywhere: bool,
    pub heap: Option<Heap>,
}

fn key(words: &[Word]) -> Words {
    words[..words.len().min(3)].into()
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

    fn origin(&self, cx: &mut Resolver) -> Origin {
        let (mut source, range) = (cx.source(&self.words[..self.words.len().min(4)]), self.range(cx));
        if self.is_pointer() {
            return Origin::Pointer { pointer: source, range };
        }
        source.words = cx.book.export(&self.words);
        source.requires.clone_from(&self.requires);
        Origin::Buffer { descriptor: source, range }
    }
}

impl Buffers {
    pub fn get(&self, words: &[Word]) -> &Buffer {
        &self.list[self.numbers[&key(words)]]
    }

    pub fn declare_anywhere(&mut self, writes: bool) {
        self.reaches_anywhere = true;
        self.writes_anywhere |= writes;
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
            if !cx.book.guest.regions().is_empty() && key(words).iter().any(is_missing) {
                let remedy = "record the user data and the tables that lead to it";
                cx.assume("a buffer whose descriptor is not in the capture is never used", remedy);
            }
            self.list.push(Buffer {
                words: words.clone(),
                requires: Vec::new(),
                written: false,
                indexed: false,
                constant_words: Some(0),
                is_open: false,
                home: Home::Storage,
                resource: 0,
                name: String::new(),
            });
        }
        let (buffer, address) = (&mut self.list[number], Operands::of(function, pending).address);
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
        if self.list.len() > MAX_BUFFERS {
            return Err(Diagnostic::error(
                Code::LimitExceeded,
                format!("the shader reaches more than {MAX_BUFFERS} buffers"),
            ));
        }
        let taken = |wanted: fn(ResourceKind) -> bool| {
            cx.interface.resources.iter().filter(|resource| wanted(resource.kind)).count() as u32
        };
        // The parameters and the heap's table come later.
        let uniforms = cx
            .capabilities
            .uniform_buffers
            .saturating_sub(2 + taken(|kind| matches!(kind, ResourceKind::Uniform { .. })));
        let storage = cx
            .capabilities
            .storage_buffers
            .saturating_sub(taken(|kind| matches!(kind, ResourceKind::Storage { .. })));
        let is_small =
            |buffer: &&mut Buffer| buffer.constant_words.is_some_and(|words| words <= MAX_UNIFORM_WORDS);
        for buffer in self.list.iter_mut().filter(is_small).take(uniforms as usize) {
            buffer.home = Home::Uniform;
        }
        self.separate_aliases(cx);
        self.make_room(storage as usize)?;

        let mut counts = [0; 3];
        for buffer in &mut self.list {
            let role = if buffer.home == Home::Uniform { 0 } else { 1 + usize::from(buffer.is_pointer()) };
            buffer.name = format!("{}{}", ["constants", "buffer", "memory"][role], counts[role]);
            counts[role] += 1;
            let kind = match buffer.home {
                Home::Uniform => {
                    ResourceKind::Uniform { words: buffer.constant_words.unwrap_or(0).next_multiple_of(4) }
                }
                Home::Storage => ResourceKind::Storage { writable: buffer.written },
                Home::Heap => continue,
            };
            let origin = buffer.origin(cx);
            buffer.resource = cx.interface.add_resource(&buffer.name, kind, Some(origin));
        }
        if self.needs_heap() {
            self.heap = Some(self.allocate_heap(cx)?);
        }
        Ok(())
    }

    fn needs_heap(&self) -> bool {
        self.reaches_anywhere || self.list.iter().any(|buffer| buffer.home == Home::Heap)
    }

    /// Memory that is written can be in only one binding. Scalar constants may be copies, since
    /// the guest's scalar cache does not see a shader's writes either.
    fn separate_aliases(&mut self, cx: &mut Resolver) {
        let mut stored: Vec<&mut Buffer> =
            self.list.iter_mut().filter(|buffer| buffer.home == Home::Storage).collect();
        let writes = stored.iter().any(|buffer| buffer.written);
        if self.writes_anywhere || self.reaches_anywhere && writes {
            return stored.into_iter().for_each(|buffer| buffer.home = Home::Heap);
        }
        if !writes {
            return;
        }
        let guest = cx.book.guest;
        let ranges: Vec<_> = stored.iter().map(|buffer| buffer.range(cx).evaluate(guest)).collect();
        if ranges.len() > 1 && guest.regions().is_empty() {
            cx.assume("buffers that the shader writes overlap no others", "translate a capture, if they may");
        }
        for (first, second) in
            (0..stored.len()).flat_map(|second| (0..second).map(move |first| (first, second)))
        {
            if let (Some((a, a_size)), Some((b, b_size))) = (ranges[first], ranges[second])
                && a.max(b) < (a + a_size).min(b + b_size)
                && (stored[first].written || stored[second].written)
            {
                (stored[first].home, stored[second].home) = (Home::Heap, Home::Heap);
            }
        }
    }

    /// Moves buffers to the heap until the rest fit: first arrays of records, last what is written.
    fn make_room(&mut self, slots: usize) -> Result<(), Diagnostic> {
        let heap_slots = usize::from(self.needs_heap());
        let mut stored: Vec<&mut Buffer> =
            self.list.iter_mut().filter(|buffer| buffer.home == Home::Storage).collect();
        if stored.len() + heap_slots <= slots {
            return Ok(());
        }
        let kept = slots.checked_sub(1).ok_or_else(|| {
            Diagnostic::error(
                Code::UnsupportedByTarget,
                "the target has no storage buffer left for the shader's buffers",
            )
            .help("translate for Vulkan")
        })?;
        stored.sort_by_key(|buffer| (!buffer.written, buffer.indexed));
        stored[kept..].iter_mut().for_each(|buffer| buffer.home = Home::Heap);
        Ok(())
    }

    fn allocate_heap(&self, cx: &mut Resolver) -> Result<Heap, Diagnostic> {
        let members = || self.list.iter().filter(|buffer| buffer.home == Home::Heap);
        let pieces = match cx.book.guest.regions().len() {
            _ if !self.reaches_anywhere => members().count(),
            0 => USUAL_HEAP_ENTRIES.max(members().count()),
            regions => regions,
        };
        if pieces > MAX_HEAP_ENTRIES {
            let message = format!(
                "the shader follows pointers, and its memory is in more than {MAX_HEAP_ENTRIES} pieces"
            );
            return Err(Diagnostic::error(Code::LimitExceeded, message).help("capture larger ranges"));
        }
        let entries = pieces.next_power_of_two() as u32;
        let writable = self.writes_anywhere || members().any(|buffer| buffer.written);
        let contents = members().map(|buffer| buffer.origin(cx)).collect();
        let origin = Origin::Heap { contents, anywhere: self.reaches_anywhere };
        let memory = cx.interface.add_resource("heap", ResourceKind::Storage { writable }, Some(origin));
        let kind = ResourceKind::Uniform { words: 4 * entries };
        let table = cx.interface.add_resource("heap_table", kind, Some(Origin::HeapTable { entries }));
        Ok(Heap { memory, table, entries })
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
