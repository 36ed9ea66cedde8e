//! Accesses by integer coordinates: loads, stores, atomic operations and the size query.
//!
//! Outside the image a texel reads as zeros, before the swizzle, and nothing is written.

use shaderlift_ir::texel::{Layout, pack, unpack};
use shaderlift_ir::{Atomic, Code, Diagnostic, ImageOp, Value};

use super::view::{Backing, Texel, View, last_of};
use super::{Lowered, Lowering};
use crate::image::{Dim, Operation};

const ZEROS: [Value; 4] = [Value::ZERO; 4];

impl Lowering<'_, '_, '_> {
    /// The texel that the operands name at a level, and whether it is in the image. With `clamps`,
    /// one outside is moved in: hosts may carry out a read whose guard is false.
    fn locate(&mut self, view: View, level: Value, clamps: bool) -> (Texel, Value) {
        let mut inside = Value::TRUE;
        let mut keep_below = |this: &mut Self, number: Value, count: Value| {
            if number == Value::ZERO {
                return number;
            }
            if this.access.clamps_position {
                let (raised, last) = (this.b.smax(number, Value::ZERO), last_of(this.b, count));
                return this.b.umin(raised, last);
            }
            let is_below = this.b.ult(number, count);
            inside = this.b.and(inside, is_below);
            let last = last_of(this.b, count);
            if clamps { this.b.umin(number, last) } else { number }
        };
        let levels = self.levels(view);
        let level = keep_below(self, level, levels);
        let size = self.size(view);
        let size = self.shrink(view, size, level);
        let mut position = self.operands.coordinates;
        for (number, count) in position.iter_mut().zip(size) {
            *number = keep_below(self, *number, count);
        }
        (Texel { position, level, size }, inside)
    }

    fn load_from(&mut self, view: View, level: Value) -> Lowered {
        let (texel, inside) = self.locate(view, level, true);
        let components = self.fetch(view, texel)?.map(|value| self.b.select(inside, value, Value::ZERO));
        Ok(self.swizzle.apply(self.b, self.numeric, components))
    }

    pub(super) fn load(&mut self) -> Lowered {
        let view = self.texel_view()?;
        self.load_from(view, self.operands.level)
    }

    pub(super) fn load_samples(&mut self) -> Lowered {
        let view = self.texel_view()?;
        let first = self.b.and_imm(self.operands.level, !3);
        let mut results = ZEROS;
        for (result, number) in results.iter_mut().zip(0..) {
            let sample = self.b.iadd_imm(first, number);
            *result = self.load_from(view, sample)?[self.access.component()];
        }
        Ok(results)
    }

    pub(super) fn load_bits(&mut self, signed: bool) -> Lowered {
        let (layout, view) = (self.layout()?, self.texel_view()?);
        let Backing::Buffer(buffer) = view.backing else {
            unreachable!("an image whose bits are loaded is in a buffer");
        };
        let (texel, inside) = self.locate(view, self.operands.level, false);
        let width = (layout.bytes() * 8).min(32);
        Ok(self.fetch_words(buffer, layout, texel).map(|word| {
            let bits =
                if signed { self.b.signed_field(word, 0, width) } else { self.b.field(word, 0, width) };
            self.b.select(inside, bits, Value::ZERO)
        }))
    }

    pub(super) fn store(&mut self) -> Lowered {
        let (layout, view) = (self.layout()?, self.texel_view()?);
        let (texel, inside) = self.locate(view, self.operands.level, false);
        let guard = self.b.and(self.operands.guard, inside);
        let data = self.access.collect(self.b, self.numeric, self.operands.data);
        let components = self.swizzle.invert(data);
        if let Backing::Buffer(buffer) = view.backing {
            let converts = self.access.operation == Operation::Store;
            let words = if converts { pack(self.b, layout, components) } else { data };
            self.store_words(buffer, layout, texel, guard, words);
        } else {
            let components = self.saturate_integers(layout, components);
            self.emit(view.access(ImageOp::Store), guard, &[&texel.position[..view.axes()], &components]);
        }
        Ok(ZEROS)
    }

    /// What hosts store of an integer that does not fit is undefined.
    fn saturate_integers(&mut self, layout: Layout, components: [Value; 4]) -> [Value; 4] {
        if layout.numeric.one() != 1 || layout.widths[0] == 32 {
            return components;
        }
        let single = Layout::uniform(1, layout.widths[0], layout.numeric);
        components.map(|value| {
            let words = pack(self.b, single, [value; 4]);
            unpack(self.b, single, &words)[0]
        })
    }

    fn store_words(&mut self, buffer: u16, layout: Layout, texel: Texel, guard: Value, words: [Value; 4]) {
        let (first, bit) = self.find_in_buffer(buffer, layout, texel);
        if layout.bytes() < 4 {
            let ones = self.b.u32((1 << (8 * layout.bytes())) - 1);
            let (value, mask) = (self.b.shl(words[0], bit), self.b.shl(ones, bit));
            self.b.store_bits(buffer, guard, first, value, mask);
            return;
        }
        for (&word, number) in words[..layout.words()].iter().zip(0..) {
            let index = self.b.iadd_imm(first, number);
            self.b.store(buffer, guard, index, word);
        }
    }

    pub(super) fn atomic(&mut self, kind: Atomic) -> Lowered {
        let (layout, view, words) = (self.layout()?, self.texel_view()?, self.access.atomic_words());
        if layout.bytes() as usize != 4 * words {
            let message =
                format!("an atomic operation on {} bytes meets texels of {}", 4 * words, layout.bytes());
            return Err(Diagnostic::error(Code::UnsupportedImage, message)
                .help("give the image a format whose texels are as wide as the operation"));
        }
        let (texel, inside) = self.locate(view, self.operands.level, false);
        let guard = self.b.and(self.operands.guard, inside);
        let [first, second, third, fourth] = self.operands.data;
        let values = if words == 1 {
            [first, second]
        } else {
            [self.b.pack(first, second), self.b.pack(third, fourth)]
        };
        let values = &values[..1 + usize::from(kind.has_second_operand())];
        let old = if let Backing::Buffer(buffer) = view.backing {
            let (index, _) = self.find_in_buffer(buffer, layout, texel);
            self.b.atomic(kind, buffer, guard, index, values)
        } else {
            self.emit(view.access(ImageOp::Atomic(kind)), guard, &[&texel.position[..view.axes()], values])
        };
        let halves = if words == 1 { [old, Value::ZERO] } else { [self.b.low(old), self.b.high(old)] };
        let [low, high] = halves.map(|half| self.b.select(inside, half, Value::ZERO));
        Ok([low, high, Value::ZERO, Value::ZERO])
    }

    pub(super) fn query_size(&mut self) -> Lowered {
        let view = self.texel_view()?;
        let levels = if view.multisampled { self.b.u32(1) } else { self.levels(view) };
        let level = self.operands.level;
        let exists = if level == Value::ZERO { Value::TRUE } else { self.b.ult(level, levels) };
        let size = self.size(view);
        let [width, height, depth] =
            self.shrink(view, size, level).map(|edge| self.b.select(exists, edge, Value::ZERO));
        let is_row_array = self.access.dim == Dim::D1Array;
        Ok(if is_row_array { [width, depth, height, levels] } else { [width, height, depth, levels] })
    }
}
