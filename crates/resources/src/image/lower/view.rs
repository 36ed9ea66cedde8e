//! Sizes and single texels of an image, whatever holds it on the host.

use shaderlift_input::Finding;
use shaderlift_ir::texel::{Layout, unpack};
use shaderlift_ir::{
    Builder, Code, Diagnostic, ImageAccess, ImageOp, Op, ResourceKind, SampleType, Shape, Type, Value,
};

use super::{Lowered, Lowering};
use crate::image::{Descriptor, Dim, Encoding, Header};

/// A resource that holds an image.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Backing {
    Texture(u16),
    Storage(u16),
    /// A [`Header`], then the texels.
    Buffer(u16),
}

#[derive(Clone, Copy)]
pub(super) struct View {
    pub backing: Backing,
    pub shape: Shape,
    pub multisampled: bool,
}

/// A texel that lies in the image.
#[derive(Clone, Copy)]
pub(super) struct Texel {
    pub position: [Value; 3],
    /// The level, or the sample.
    pub level: Value,
    /// The size of that level.
    pub size: [Value; 3],
}

/// The shape in which an image's texels are addressed by integers: a cube is its faces. Where the
/// instruction and the descriptor disagree, the descriptor says what the third coordinate means.
pub(super) fn texel_shape(dim: Dim, descriptor: Option<Descriptor>) -> Shape {
    match (descriptor.map_or(dim, |known| known.dim), dim) {
        (Dim::D3, _) => Shape::D3,
        (_, Dim::D1 | Dim::D2 | Dim::D2Msaa) => Shape::D2,
        _ => Shape::D2Array,
    }
}

pub(super) fn is_multisampled(dim: Dim, descriptor: Option<Descriptor>) -> bool {
    descriptor.map_or(matches!(dim, Dim::D2Msaa | Dim::D2MsaaArray), |known| known.samples > 1)
}

/// The number of the last of `count` texels, layers or levels.
pub(super) fn last_of(b: &mut Builder, count: Value) -> Value {
    let one = b.u32(1);
    b.isub(count, one)
}

impl Lowering<'_, '_, '_> {
    pub(super) fn encoding(&self) -> Encoding {
        self.image.descriptor.map_or(self.surface.encoding, |known| known.encoding)
    }

    pub(super) fn layout(&self) -> Result<Layout, Diagnostic> {
        self.encoding().layout().ok_or_else(|| {
            Diagnostic::error(Code::UnsupportedImage, "a compressed image can only be sampled and loaded")
                .help("describe its blocks as texels of an integer format")
        })
    }

    /// The image as a texture that is not compared.
    pub(super) fn texture_view(&mut self, shape: Shape, multisampled: bool) -> Result<View, Diagnostic> {
        let resource = self.texture(shape, self.numeric.sample_type(), multisampled)?;
        Ok(View { backing: Backing::Texture(resource), shape, multisampled })
    }

    /// The image as a texture that is compared.
    pub(super) fn depth_view(&mut self, shape: Shape) -> Result<View, Diagnostic> {
        let resource = self.texture(shape, SampleType::Depth, false)?;
        Ok(View { backing: Backing::Texture(resource), shape, multisampled: false })
    }

    /// The image for an access that has no sampler.
    pub(super) fn texel_view(&mut self) -> Result<View, Diagnostic> {
        let shape = texel_shape(self.access.dim, self.image.descriptor);
        let multisampled = is_multisampled(self.access.dim, self.image.descriptor);
        let Some(backing) = self.surface.backing else {
            return self.texture_view(shape, multisampled);
        };
        let shape = match self.cx.interface.resources[usize::from(backing.resource())].kind {
            ResourceKind::StorageImage { shape, .. } => shape,
            _ => shape,
        };
        Ok(View { backing, shape, multisampled })
    }

    /// Adds a host image operation. `operands` come after the guard.
    pub(super) fn emit(&mut self, access: ImageAccess, guard: Value, operands: &[&[Value]]) -> Value {
        let accesses = &mut self.cx.interface.image_accesses;
        let aux = accesses.len() as u32;
        accesses.push(access);
        let list: smallvec::SmallVec<[Value; 12]> =
            std::iter::once(guard).chain(operands.iter().copied().flatten().copied()).collect();
        let (op, ty) = match access.op {
            ImageOp::Store => (Op::ImageWrite, Type::Void),
            ImageOp::Atomic(_) => (Op::ImageWrite, Type::B32),
            _ => (Op::ImageRead, Type::Tuple),
        };
        self.b.list(op, ty, 0, aux, &list)
    }

    pub(super) fn read(&mut self, access: ImageAccess, operands: &[&[Value]]) -> [Value; 4] {
        let tuple = self.emit(access, self.operands.guard, operands);
        [0, 1, 2, 3].map(|component| self.b.extract(tuple, component))
    }

    fn header(&mut self, buffer: u16, word: u32) -> Value {
        let index = self.b.u32(word);
        self.b.load(buffer, self.operands.guard, index)
    }

    /// The width and the height of level 0, and the depth of a volume. Otherwise the third is 1.
    pub(super) fn extent(&mut self, view: View) -> [Value; 3] {
        let [width, height, depth] = self.host_size(view);
        [width, height, if view.shape == Shape::D3 { depth } else { self.b.u32(1) }]
    }

    /// The same, with the layers of an array third.
    pub(super) fn size(&mut self, view: View) -> [Value; 3] {
        if view.shape != Shape::D2Array {
            return self.extent(view);
        }
        let [width, height, layers] = self.host_size(view);
        let asks_host = !self.cx.capabilities.portable || matches!(view.backing, Backing::Buffer(_));
        [width, height, if asks_host { layers } else { self.layers_in_descriptor() }]
    }

    fn host_size(&mut self, view: View) -> [Value; 3] {
        let level: &[Value] = match view.backing {
            Backing::Buffer(buffer) => return [0, 1, 2].map(|axis| self.header(buffer, Header::SIZE + axis)),
            Backing::Texture(_) if !view.multisampled => &[Value::ZERO],
            _ => &[],
        };
        let [width, height, depth, _] = self.read(view.access(ImageOp::Size), &[level]);
        [width, height, depth]
    }

    fn layers_in_descriptor(&mut self) -> Value {
        if self.image.descriptor.is_some_and(|known| matches!(known.dim, Dim::D1 | Dim::D2 | Dim::D2Msaa)) {
            return self.b.u32(1);
        }
        if let Some(layers) = self.descriptors.layers(&mut self.cx.book, &self.image.words) {
            return self.cx.runtime(self.b, layers);
        }
        let layers = self.image.descriptor.map(|known| known.layers).unwrap_or_else(|| self.assume_layers());
        self.b.u32(layers)
    }

    /// The most that the target allows, so that no layer counts as outside.
    fn assume_layers(&mut self) -> u32 {
        const MOST: u32 = 256;
        let fact = format!("image{}-layers", self.surface.number);
        let finding = Finding::assumed(MOST, "the target cannot ask, and the input does not say");
        let layers = self.cx.facts.decide(&fact, finding).unwrap_or_else(|refusal| {
            self.cx.report(refusal);
            MOST
        });
        if self.cx.facts.get(&fact).is_some_and(|fact| !fact.overruled) {
            self.cx.assume(&format!("`{fact}` is {layers}"), "set that fact, or translate a capture");
        }
        layers
    }

    /// The number of levels, or of samples.
    pub(super) fn levels(&mut self, view: View) -> Value {
        match view.backing {
            Backing::Buffer(buffer) => self.header(buffer, Header::LEVELS),
            Backing::Storage(_) => self.b.u32(self.image.descriptor.map_or(1, |known| known.levels)),
            Backing::Texture(_) => self.read(view.access(ImageOp::Levels), &[])[0],
        }
    }

    /// The size of a level, from that of level 0. Hosts' own queries may ignore a level that varies.
    pub(super) fn shrink(&mut self, view: View, mut size: [Value; 3], level: Value) -> [Value; 3] {
        if level != Value::ZERO && !view.multisampled {
            for edge in &mut size[..if view.shape == Shape::D3 { 3 } else { 2 }] {
                let (halved, one) = (self.b.shr(*edge, level), self.b.u32(1));
                *edge = self.b.umax(halved, one);
            }
        }
        size
    }

    /// The components of a texel, in the order of memory.
    pub(super) fn fetch(&mut self, view: View, texel: Texel) -> Lowered {
        let level: &[Value] = match view.backing {
            Backing::Buffer(buffer) => {
                let layout = self.layout()?;
                let words = self.fetch_words(buffer, layout, texel);
                return Ok(unpack(self.b, layout, &words));
            }
            Backing::Storage(_) => &[],
            Backing::Texture(_) => &[texel.level],
        };
        Ok(self.read(view.access(ImageOp::Load), &[&texel.position[..view.axes()], level]))
    }

    /// The words of a texel in a buffer. Other texels may lie above one that is narrower than a word.
    pub(super) fn fetch_words(&mut self, buffer: u16, layout: Layout, texel: Texel) -> [Value; 4] {
        let (first, bit) = self.find_in_buffer(buffer, layout, texel);
        let mut words = [Value::ZERO; 4];
        for (word, number) in words[..layout.words()].iter_mut().zip(0..) {
            let index = self.b.iadd_imm(first, number);
            let loaded = self.b.load(buffer, self.operands.guard, index);
            *word = self.b.shr(loaded, bit);
        }
        words
    }

    /// A texel's first word, and its first bit in that word.
    pub(super) fn find_in_buffer(&mut self, buffer: u16, layout: Layout, texel: Texel) -> (Value, Value) {
        let Texel { position: [x, y, z], level, size: [width, height, _] } = texel;
        let start = if level == Value::ZERO {
            level
        } else {
            let entry = self.b.iadd_imm(level, Header::STARTS);
            self.b.load(buffer, self.operands.guard, entry)
        };
        let b = &mut *self.b;
        let rows_before = b.imul(z, height);
        let row = b.iadd(rows_before, y);
        let texels_before = b.imul(row, width);
        let in_level = b.iadd(texels_before, x);
        let number = b.iadd(start, in_level);
        let (word, bit) = if layout.bytes() < 4 {
            let first_bit = b.imul_imm(number, layout.bytes() * 8);
            (b.shr_imm(number, 2 / layout.bytes()), b.and_imm(first_bit, 31))
        } else {
            (b.imul_imm(number, layout.words() as u32), Value::ZERO)
        };
        (b.iadd_imm(word, Header::WORDS), bit)
    }
}

impl Backing {
    fn resource(self) -> u16 {
        let (Self::Texture(resource) | Self::Storage(resource) | Self::Buffer(resource)) = self;
        resource
    }
}

impl View {
    /// An operation on the view that has no sampler.
    pub fn access(self, op: ImageOp) -> ImageAccess {
        ImageAccess { image: self.backing.resource(), sampler: None, op, offset: [0; 3] }
    }

    /// How many coordinates the host takes.
    pub fn axes(self) -> usize {
        self.shape.dimensions() + usize::from(self.shape.is_array())
    }
}
