//! The last step: replaces each pending access by operations on the resources that it reaches.

use shaderlift_input::Finding;
use shaderlift_ir::recipe::Word;
use shaderlift_ir::texel::Swizzle;
use shaderlift_ir::{Builder, Diagnostic, Value};
use shaderlift_resources::heap::Heap;
use shaderlift_resources::pool::Home;
use shaderlift_resources::window::{Spot, Texel, Values, Window};
use shaderlift_resources::{Resolver, estimate};

use super::buffers::Buffers;
use super::descriptor::{self, *};
use super::direct;
use super::local::Locals;
use crate::lift::memory::{Access, Operands, Space, Transfer};

/// The FORMAT of one to four 32-bit floats.
const PLAIN_FORMATS: [u32; 4] = [22, 64, 74, 77];

/// One access.
pub(super) struct Lowering<'a, 'r> {
    pub cx: &'a mut Resolver<'r>,
    pub buffers: &'a Buffers,
    pub access: Access,
    pub operands: Operands,
}

impl Lowering<'_, '_> {
    /// Whether an access at this offset has to allow for any alignment. The manual has buffers and
    /// LDS ignore the low bits, so there only code that makes them is taken to mean them.
    fn is_unaligned(&self, b: &Builder, offset: Value, texel: Option<Texel>) -> bool {
        let (bytes, unit) = match (self.access.transfer, texel.and_then(|texel| texel.layout)) {
            (_, Some(layout)) if layout.widths[0] % 8 == 0 => {
                (layout.bytes(), u32::from(layout.widths[0]) / 8)
            }
            (Transfer::Bytes(bytes), _) if self.access.space == Space::Global => (bytes.into(), 1),
            (Transfer::Bytes(bytes), _)
                if matches!(self.access.space, Space::Buffer | Space::Shared | Space::Private) =>
            {
                (bytes.into(), 4)
            }
            _ => return false,
        };
        let needed = bytes.min(4);
        !estimate::is_aligned(b.function, offset, needed.ilog2(), unit >= needed)
    }

    fn transfer(
        &self,
        b: &mut Builder,
        resource: u16,
        guard: Value,
        spot: Spot,
        unaligned: bool,
        texel: Option<Texel>,
    ) -> Values {
        Window { resource, guard, spot, unaligned, base: None }.transfer(
            b,
            self.access.transfer,
            texel,
            &self.operands.data,
        )
    }

    fn in_resource(
        &self,
        b: &mut Builder,
        resource: u16,
        guard: Value,
        spot: Spot,
        texel: Option<Texel>,
    ) -> Values {
        let unaligned = self.is_unaligned(b, spot.offset, texel);
        self.transfer(b, resource, guard, spot, unaligned, texel)
    }

    fn heap(&self) -> Heap {
        self.buffers.pool.heap.expect("the heap exists if anything is in it")
    }

    /// `words` start with the buffer's address.
    fn in_heap(
        &mut self,
        b: &mut Builder,
        words: &[Word],
        guard: Value,
        spot: Spot,
        texel: Option<Texel>,
    ) -> Values {
        let (heap, low) = (self.heap(), self.cx.runtime(b, words[0]));
        let address = b.iadd(low, spot.offset);
        let unaligned = self.is_unaligned(b, address, texel);
        let spot = self.cx.locate(b, heap, [words[0], words[1]], spot);
        self.transfer(b, heap.memory, guard, spot, unaligned, texel)
    }

    /// LDS, GDS, or scratch memory, where a scalar offset counts the bytes of a whole wave.
    pub fn local(&mut self, b: &mut Builder, locals: &Locals) -> Result<Values, Diagnostic> {
        let Some(resource) = locals.resource(self.access.space) else {
            return Ok(Values::from_elem(Value::ZERO, self.access.transfer.values().into()));
        };
        let frame = b.udiv_imm(self.operands.address.extra, b.function.wave_size);
        let offset = b.iadd(self.operands.address.offset, frame);
        let (spot, texel) = (Spot::at(b, offset), self.texel("scratch", None)?);
        Ok(self.in_resource(b, resource, self.operands.guard, spot, texel))
    }

    pub fn anywhere(&mut self, b: &mut Builder) -> Result<Values, Diagnostic> {
        let (base, spot) = direct::locate(b, self.access.space, self.operands.address);
        let texel = self.texel("heap", b.function.word(self.operands.address.base[3]))?;
        let (heap, address) = (self.heap(), b.iadd(base[0], spot.offset));
        let (unaligned, spot) = (self.is_unaligned(b, address, texel), heap.locate(b, base, spot));
        Ok(self.transfer(b, heap.memory, self.operands.guard, spot, unaligned, texel))
    }

    pub fn pointer(&mut self, b: &mut Builder, guard: Value, words: &[Word], is_absolute: bool) -> Values {
        let (buffer, address) = (self.buffers.get(words), self.operands.address);
        let bias = if is_absolute { self.cx.runtime(b, words[0]) } else { Value::ZERO };
        let offset = b.isub(address.index, bias);
        let offset = [address.offset, address.extra].into_iter().fold(offset, |sum, term| b.iadd(sum, term));
        let spot = Spot::at(b, offset);
        if buffer.home == Home::Heap {
            return self.in_heap(b, words, guard, spot, None);
        }
        self.in_resource(b, buffer.resource, guard, spot, None)
    }

    pub fn buffer(&mut self, b: &mut Builder, guard: Value, words: &[Word]) -> Result<Values, Diagnostic> {
        let (buffer, mut address) = (self.buffers.get(words), self.operands.address);
        let checks = self.buffers.is_open(words) || buffer.home == Home::Heap;
        let spot = if self.access.space == Space::ScalarBuffer {
            let mut spot = Spot::at(b, address.offset);
            if checks {
                let size = descriptor::usual_size(&mut self.cx.book, words[1], words[2]);
                let size = self.cx.runtime(b, size);
                spot = Addressing::known(b, 0, Some(size), 0).scalar(b, address.offset);
            }
            spot
        } else {
            let records = checks.then(|| self.cx.runtime(b, words[2]));
            let addressing = self.addressing(b, words, records);
            if records.is_none() && self.access.indexed {
                // A huge index must not wrap round into the binding.
                let half = b.u32(1 << 31);
                let beyond = b.udiv(half, addressing.stride);
                address.index = b.umin(address.index, beyond);
            }
            addressing.vector(b, address)
        };
        let texel = self.texel(&buffer.name, self.cx.book.value(words[3]))?;
        if buffer.home != Home::Heap {
            return Ok(self.in_resource(b, buffer.resource, guard, spot, texel));
        }
        Ok(self.in_heap(b, words, guard, spot, texel))
    }

    /// What the input says of a V#, and for the rest what is usual.
    fn addressing(&mut self, b: &mut Builder, words: &[Word], records: Option<Value>) -> Addressing {
        let [known1, known3] = [1, 3].map(|position| self.cx.book.value(words[position]));
        if known3.is_none() {
            let remedy = "translate a capture, which has their descriptors";
            self.cx.assume("buffers are not swizzled, and end with their last record", remedy);
        }
        let check = if self.access.indexed { CHECK_INDEX } else { CHECK_BYTES };
        let word3 = known3.unwrap_or(check << OOB_SELECT.trailing_zeros());
        let adds_lane = word3 & ADD_TID != 0;
        let word1 = known1.unwrap_or(if adds_lane { SWIZZLE_ENABLE } else { 0 });
        let needs_stride = self.access.indexed || adds_lane || field(word3, OOB_SELECT) == CHECK_RECORD;
        let mut addressing = Addressing::known(b, word1, records, word3);
        if known1.is_none() && needs_stride {
            let stride = descriptor::stride(&mut self.cx.book, words[1]);
            addressing.stride = self.cx.runtime(b, stride);
        }
        addressing
    }

    fn texel(&mut self, buffer: &str, word3: Option<u32>) -> Result<Option<Texel>, Diagnostic> {
        let Transfer::Texel { components, format, .. } = self.access.transfer else {
            return Ok(None);
        };
        if let Some(known) = format.map(typed_texel).or(word3.map(described_texel)) {
            return Ok(Some(known));
        }
        let (fact, plain) = (format!("{buffer}-format"), PLAIN_FORMATS[usize::from(components) - 1]);
        let format =
            self.cx.facts.decide(&fact, Finding::assumed(plain, "its descriptor is not in the input"))?;
        if self.cx.facts.overruled::<u32>(&fact)?.is_none() {
            let remedy = format!("set `{fact}` to its FORMAT, or translate a capture");
            self.cx.assume(&format!("{buffer} has 32-bit components"), &remedy);
        }
        let layout = crate::format::layout(format).ok_or_else(|| {
            shaderlift_input::Facts::invalid(&fact, &format.to_string(), "the number of a buffer format")
        })?;
        Ok(Some(Texel { layout: Some(layout), swizzle: Swizzle::IDENTITY }))
    }
}
