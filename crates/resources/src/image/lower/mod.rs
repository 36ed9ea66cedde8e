//! Turns pending image accesses into the host's, once their descriptors are traced.
//!
//! An access that the host has stays one operation. The others are computed from texel loads, and
//! an image that no storage image can stand for lives in a buffer.

mod bindings;
mod cube;
mod filter;
mod level;
mod numerics;
mod sample;
mod surface;
mod texel;
mod view;

use shaderlift_ir::recipe::Word;
use shaderlift_ir::texel::{Numeric, Swizzle};
use shaderlift_ir::{Builder, Code, Diagnostic, Function, Value};
use smallvec::SmallVec;

use crate::Resolver;
use crate::image::{Access, Descriptor, Descriptors, Operands, Operation, Sampler};
use bindings::Bindings;
use surface::{Surface, Surfaces};

/// The images of one shader.
pub struct Images<'a> {
    descriptors: &'a dyn Descriptors,
    surfaces: Surfaces,
    bindings: Bindings,
}

impl<'a> Images<'a> {
    pub fn new(descriptors: &'a dyn Descriptors) -> Self {
        Images { descriptors, surfaces: Surfaces::default(), bindings: Bindings::default() }
    }

    /// Notes one use of an image, and gives the image's number in names. All uses together decide
    /// what holds it on the host.
    pub fn declare(&mut self, cx: &Resolver, access: Access, image: &[Word]) -> Option<usize> {
        // A descriptor that is refused is reported when its access is lowered.
        let image = Traced::new(cx, self.descriptors, image).ok()??;
        Some(self.surfaces.declare(&image, access, cx.offset))
    }

    /// Makes the image with this number a row of texels in a buffer.
    pub fn keep_in_buffer(&mut self, number: usize) {
        self.surfaces.keep_in_buffer(number);
    }

    /// Adds the storage images and the buffers that stand for images.
    pub fn allocate(&mut self, cx: &mut Resolver, function: &Function) {
        self.surfaces.assume_formats(cx, function);
        self.surfaces.allocate(cx, self.descriptors);
    }

    /// The words that replace a pending access.
    pub fn lower(
        &mut self,
        cx: &mut Resolver,
        b: &mut Builder,
        access: Access,
        image: &[Word],
        sampler: &[Word],
        operands: Operands<Value>,
    ) -> Lowered {
        let descriptors = self.descriptors;
        let Some(image) = Traced::new(cx, descriptors, image)? else {
            return Ok([Value::ZERO; 4]);
        };
        let surface = self.surfaces.get(&image);
        let numeric = image.descriptor.map_or(surface.encoding, |known| known.encoding).numeric();
        let mut lowering = Lowering {
            state: known_words(cx, sampler).and_then(|words| descriptors.sampler(&words)),
            swizzle: image.descriptor.map_or(Swizzle::IDENTITY, |known| known.swizzle),
            bindings: &mut self.bindings,
            cx,
            b,
            descriptors,
            access,
            operands,
            image,
            surface,
            numeric,
            sampler,
        };
        let results = lowering.run()?;
        Ok(if access.operation.writes() { results } else { access.deliver(b, numeric, results) })
    }
}

fn known_words(cx: &Resolver, words: &[Word]) -> Option<SmallVec<[u32; 8]>> {
    words.iter().map(|&word| cx.book.value(word)).collect()
}

/// The words that name an image, and what they describe if the input says.
#[derive(Clone)]
struct Traced {
    words: SmallVec<[Word; 8]>,
    descriptor: Option<Descriptor>,
}

impl Traced {
    /// `None` for a null descriptor.
    fn new(cx: &Resolver, descriptors: &dyn Descriptors, words: &[Word]) -> Result<Option<Self>, Diagnostic> {
        let traced = |descriptor| Traced { words: words.into(), descriptor };
        Ok(match known_words(cx, words).filter(|values| descriptors.knows(values)) {
            Some(values) => descriptors.image(&values)?.map(|known| traced(Some(known))),
            None => Some(traced(None)),
        })
    }
}

/// One access to one image.
struct Lowering<'a, 'r, 'f> {
    cx: &'a mut Resolver<'r>,
    b: &'a mut Builder<'f>,
    bindings: &'a mut Bindings,
    access: Access,
    operands: Operands<Value>,
    image: Traced,
    surface: &'a Surface,
    numeric: Numeric,
    swizzle: Swizzle,
    descriptors: &'a dyn Descriptors,
    sampler: &'a [Word],
    /// What the sampler says, if the input has it.
    state: Option<Sampler>,
}

/// Four components, or the refusal of the access.
type Lowered = Result<[Value; 4], Diagnostic>;

impl Lowering<'_, '_, '_> {
    fn run(&mut self) -> Lowered {
        match self.access.operation {
            Operation::Sample => self.sample(),
            Operation::Gather | Operation::GatherRow => self.gather(),
            Operation::QueryLevel => self.query_level(),
            Operation::QuerySize => self.query_size(),
            Operation::Load => self.load(),
            Operation::LoadSamples => self.load_samples(),
            Operation::LoadBits { signed } => self.load_bits(signed),
            Operation::Store | Operation::StoreBits => self.store(),
            Operation::Atomic(kind) => self.atomic(kind),
        }
    }

    fn approximate(&mut self, message: &str, remedy: &str) {
        self.cx.report(Diagnostic::warning(Code::Approximated, message).help(remedy).at(self.b.offset));
    }
}
