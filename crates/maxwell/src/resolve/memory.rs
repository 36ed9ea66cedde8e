//! Binds constant buffers and global, shared and local memory, and replaces the accesses to them.

use rustc_hash::FxHashMap;
use shaderlift_input::Embedded;
use shaderlift_ir::numerals::numbered;
use shaderlift_ir::origin::{Origin, Range};
use shaderlift_ir::recipe::{Step, Word};
use shaderlift_ir::{Builder, Code, Diagnostic, Function, Op, Value};
use shaderlift_resources::choice::for_each;
use shaderlift_resources::heap::Heap;
use shaderlift_resources::local::{Memory, Reach};
use shaderlift_resources::pointer::Pointer;
use shaderlift_resources::pool::{Buffer, Home, Pool};
use shaderlift_resources::window::{Spot, Transfer, Values, Window};
use shaderlift_resources::{Resolver, estimate};

use super::site::slot_words;
use super::{CONSTANT_BYTES, SLOTS, displace};
use crate::lift::memory::{Access, Operands, Space};

const OWN: [Memory; 2] = [Memory::shared("shared", "shared-bytes"), Memory::private("local", "local-bytes")];

#[derive(Default)]
pub(super) struct Memories<'a> {
    /// The constants that came with the code, and their resource if the code indexes them.
    embedded: Option<&'a Embedded>,
    embedded_resource: Option<u16>,
    pool: Pool,
    /// The bytes of each constant buffer that may be read, and then its number in the pool.
    constant_bytes: [u32; SLOTS as usize],
    constants: [Option<usize>; SLOTS as usize],
    /// By the pointer's halves.
    pointers: FxHashMap<[Word; 2], usize>,
    /// Of shared and of local memory.
    reaches: [Option<Reach>; 2],
    own: [Option<u16>; 2],
    /// Whether a plain store to global memory has come, and the first fence after one.
    stores: bool,
    fence: Option<u32>,
}

impl<'a> Memories<'a> {
    pub fn new(embedded: Option<&'a Embedded>) -> Self {
        Memories { embedded, ..Self::default() }
    }

    pub fn declare_fence(&mut self, offset: u32) {
        self.fence = self.fence.or(self.stores.then_some(offset));
    }

    pub fn declare_constant(&mut self, (slot, offset): (u32, u32)) {
        if let Some(bytes) = self.constant_bytes.get_mut(slot as usize) {
            *bytes = (*bytes).max(((offset & !3) + 4).min(CONSTANT_BYTES));
        }
    }

    /// Notes what any other pending access reaches.
    pub fn declare(
        &mut self,
        cx: &mut Resolver,
        function: &mut Function,
        pending: Value,
        access: Access,
        pointer: Option<&Pointer>,
    ) -> Result<(), Diagnostic> {
        let Operands { guard, address: [offset, slot], data, .. } = Operands::of(function, pending);
        let maximum =
            |value: Value| estimate::maximum_where(function, cx.interface.workgroup_size, guard, value);
        let bytes = 4 * u32::from(access.transfer.values());
        match access.space {
            Space::Constant => {
                let end = (maximum(offset) & !3).saturating_add(bytes).min(CONSTANT_BYTES);
                let term = function.matches(slot, Op::IAdd).map_or(slot, |args| args[1]);
                let (first, last) = (function.word(term).unwrap_or(0), maximum(slot).min(SLOTS - 1));
                let bound = &cx.book.guest.constant_buffers;
                let is_bound = |slot: usize| bound.is_empty() || bound.get(slot).is_some_and(Option::is_some);
                for slot in (first as usize..=last as usize).filter(|&slot| first == last || is_bound(slot)) {
                    self.constant_bytes[slot] = self.constant_bytes[slot].max(end);
                }
            }
            Space::Shared | Space::Local => {
                let which = usize::from(access.space == Space::Local);
                let reach = self.reaches[which].get_or_insert_default();
                reach.add(&OWN[which], function, offset, maximum(offset), bytes, !access.generic);
            }
            Space::Global => {
                let is_atomic = matches!(access.transfer, Transfer::Atomic { .. });
                if let Some(offset) = self.fence.filter(|_| is_atomic) {
                    let message =
                        "only a barrier orders stores, so another workgroup may see the next atomic first";
                    let remedy = "check the result if workgroups pass data to each other";
                    cx.report(Diagnostic::warning(Code::Approximated, message).help(remedy).at(offset));
                }
                self.stores |= !is_atomic && !data.is_empty();
                let Some(pointer) = pointer else {
                    self.pool.declare_anywhere(!data.is_empty());
                    return Ok(());
                };
                let first = pointer.choice.candidates.first();
                if first.is_none_or(|words| vertex_location(cx, words[0]).is_none()) {
                    cx.note_pointer(pointer)?;
                }
                for words in &pointer.choice.candidates {
                    let number = self.pointed_at(cx, [words[0], words[1]])?;
                    self.pool.get_mut(number).written |= !data.is_empty();
                }
            }
        }
        Ok(())
    }

    fn pointed_at(&mut self, cx: &mut Resolver, words: [Word; 2]) -> Result<usize, Diagnostic> {
        if let Some(&number) = self.pointers.get(&words) {
            return Ok(number);
        }
        if !cx.book.guest.regions().is_empty() && words.iter().any(|&word| cx.book.value(word).is_none()) {
            let remedy = "record the constant buffer that holds it";
            cx.assume("a buffer whose address is not in the capture is never used", remedy);
        }
        let size = cx.book.constant(u32::MAX);
        let range = Range(cx.book.export(&[words[0], words[1], size]));
        let mut buffer = Buffer::new(Origin::Pointer { pointer: cx.source(&words), range });
        if let Some(location) = vertex_location(cx, words[0]) {
            (buffer.name, buffer.indexed) = (numbered("vertices", location), true);
        }
        let number = self.pool.add(buffer)?;
        self.pointers.insert(words, number);
        Ok(number)
    }

    /// Adds the resources. `given` has the sizes of shared and of local memory.
    pub fn allocate(&mut self, cx: &mut Resolver, given: [Option<u32>; 2]) -> Result<(), Diagnostic> {
        for which in 0..OWN.len() {
            self.own[which] = OWN[which].allocate(cx, self.reaches[which], given[which])?;
        }
        for (slot, &bytes) in (0..).zip(&self.constant_bytes).filter(|(_, bytes)| **bytes != 0) {
            if let Some(embedded) = self.embedded.filter(|embedded| embedded.slot == slot) {
                self.embedded_resource = Some(super::embedded::bind(cx, embedded, bytes));
                continue;
            }
            let words = slot_words(&mut cx.book, slot);
            if !cx.book.guest.regions().is_empty() && cx.book.value(words[0]).is_none() {
                let assumption = format!("constant buffer {slot}, which the capture lacks, holds zeros");
                cx.assume(&assumption, "record it in `constant_buffers`");
            }
            let origin = Origin::ConstantBuffer { slot, range: Range(cx.book.export(&words)) };
            let buffer = Buffer {
                name: numbered("constants", slot),
                uniform_words: Some(bytes / 4),
                ..Buffer::new(origin)
            };
            self.constants[usize::from(slot)] = Some(self.pool.add(buffer)?);
        }
        self.pool.allocate(cx)
    }

    /// The word at a fixed place, if its constant buffer has a binding of its own.
    pub fn load_constant(&self, b: &mut Builder, (slot, offset): (u32, u32)) -> Option<Value> {
        let buffer = self.pool.get((*self.constants.get(slot as usize)?)?);
        let index = b.u32(offset >> 2);
        (buffer.home != Home::Heap).then(|| b.load(buffer.resource, Value::TRUE, index))
    }

    /// What replaces a pending access.
    pub fn lower(
        &self,
        cx: &mut Resolver,
        b: &mut Builder,
        access: Access,
        operands: &Operands,
        pointer: Option<&Pointer>,
    ) -> Result<Values, Diagnostic> {
        let Operands { guard, address: [low, high], displacement, ref data } = *operands;
        let transfer = |b: &mut Builder, (resource, spot): (u16, Spot), guard: Value| {
            Window { resource, guard, spot, unaligned: false, base: None }.transfer(
                b,
                access.transfer,
                None,
                data,
            )
        };
        let mut values = Values::from_elem(Value::ZERO, access.transfer.values().into());
        let mut spot = Spot::at(b, low);
        match (access.space, pointer) {
            (Space::Constant, _) => {
                if let Some((embedded, resource)) = self.embedded.zip(self.embedded_resource) {
                    let is_meant = b.ieq_imm(high, embedded.slot.into());
                    let valid = b.ult_imm(low, size_of_val(&embedded.words[..]) as u32);
                    let found = transfer(b, (resource, Spot { valid, ..spot }), Value::TRUE);
                    for (value, found) in values.iter_mut().zip(found) {
                        *value = b.select(is_meant, found, *value);
                    }
                }
                for (slot, number) in (0..).zip(self.constants) {
                    let Some(number) =
                        number.filter(|_| b.function.word(high).is_none_or(|only| only == slot))
                    else {
                        continue;
                    };
                    let words = slot_words(&mut cx.book, slot as u8);
                    if self.pool.get(number).home == Home::Heap {
                        let size = cx.runtime(b, words[2]);
                        spot.valid = b.ult(low, size);
                    }
                    let (place, is_meant) = (self.locate(cx, b, number, &words, spot), b.ieq_imm(high, slot));
                    let found = transfer(b, place, Value::TRUE);
                    values
                        .iter_mut()
                        .zip(found)
                        .for_each(|(value, found)| *value = b.select(is_meant, found, *value));
                    spot.valid = Value::TRUE;
                }
            }
            (Space::Shared | Space::Local, _) => {
                if let Some(resource) = self.own[usize::from(access.space == Space::Local)] {
                    values = transfer(b, (resource, spot), guard);
                }
            }
            (Space::Global, Some(pointer)) => {
                values = for_each(b, &pointer.choice, guard, high, |b, guard, words| {
                    let start = if pointer.is_absolute { cx.runtime(b, words[0]) } else { Value::ZERO };
                    let offset = b.isub(low, start);
                    spot.offset = b.iadd(offset, displacement);
                    let place = self.locate(cx, b, self.pointers[&[words[0], words[1]]], words, spot);
                    Ok(transfer(b, place, guard))
                })?;
            }
            (Space::Global, None) => {
                let address = displace(b, [low, high], displacement);
                let spot = self.heap().locate(b, address, Spot { offset: Value::ZERO, ..spot });
                values = transfer(b, (self.heap().memory, spot), guard);
            }
        }
        Ok(values)
    }

    /// The resource that holds a buffer of the pool, and a spot of that buffer in it.
    fn locate(
        &self,
        cx: &mut Resolver,
        b: &mut Builder,
        number: usize,
        address: &[Word],
        spot: Spot,
    ) -> (u16, Spot) {
        let buffer = self.pool.get(number);
        if buffer.home != Home::Heap {
            return (buffer.resource, spot);
        }
        (self.heap().memory, cx.locate(b, self.heap(), [address[0], address[1]], spot))
    }

    fn heap(&self) -> Heap {
        self.pool.heap.expect("the heap exists if anything is in it")
    }
}

/// The attribute whose buffer starts at this pointer. No other pointer comes from user data.
fn vertex_location(cx: &Resolver, low: Word) -> Option<u16> {
    match *cx.book.step(low) {
        Step::UserData { index } => Some(index / 4),
        _ => None,
    }
}
