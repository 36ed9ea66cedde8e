//! Turns pending image accesses into the host's, once their descriptors are traced.
//!
//! An access that the host has stays one operation. The others are computed from texel loads, and
//! an image that no storage image can stand for lives in a buffer.

mod bindings;
mod cube;
mod filter;
mod level;
mod sample;
mod surface;
mod texel;
mod view;

use shaderlift_ir::recipe::Word;
use shaderlift_ir::texel::{Numeric, Swizzle};
use shaderlift_ir::{Builder, Code, Diagnostic, Value};

use super::Resolver;
use crate::image::{Access, Descriptor, Operands, Operation, Sampler};
use crate::lift::image::Accesses;
use bindings::Bindings;
use surface::{Surface, Surfaces};

/// The images of one shader.
pub(crate) struct Images<'a> {
    accesses: &'a Accesses,
    surfaces: Surfaces,
    bindings: Bindings,
}

impl<'a> Images<'a> {
    pub fn new(accesses: &'a Accesses) -> Self {
        Images { accesses, surfaces: Surfaces::default(), bindings: Bindings::default() }
    }

    /// Notes one use of an image. All uses together decide what holds it on the host.
    pub fn declare(&mut self, cx: &mut Resolver, aux: u32, offset: u32, image: &[Word; 8], _: &[Word; 4]) {
        // A descriptor that is refused is reported when its access is lowered.
        if let Ok(Some(image)) = Traced::new(cx, image) {
            self.surfaces.declare(&image, self.accesses.get(aux), offset);
        }
    }

    /// Adds the storage images and the buffers that stand for images.
    pub fn allocate(&mut self, cx: &mut Resolver) {
        self.surfaces.allocate(cx);
    }

    /// The tuple that replaces a pending access.
    #[expect(clippy::too_many_arguments)]
    pub fn lower(
        &mut self,
        cx: &mut Resolver,
        b: &mut Builder,
        aux: u32,
        guard: Value,
        image: &[Word; 8],
        sampler: &[Word; 4],
        operands: &[Value],
    ) -> Result<Value, Diagnostic> {
        let Some(image) = Traced::new(cx, image)? else {
            return Ok(b.tuple(&[Value::ZERO; 4]));
        };
        let access = self.accesses.get(aux);
        let surface = self.surfaces.get(&image);
        let numeric = image.descriptor.map_or(surface.encoding, |known| known.encoding).numeric();
        let mut lowering = Lowering {
            state: known_words(cx, sampler).map(Sampler::decode),
            sampler: *sampler,
            operands: Operands { guard, ..Operands::from_slice(operands) },
            swizzle: image.descriptor.map_or(Swizzle::IDENTITY, |known| known.swizzle),
            bindings: &mut self.bindings,
            cx,
            b,
            access,
            image,
            surface,
            numeric,
        };
        let results = lowering.run()?;
        let words = if access.operation.writes() { results } else { access.deliver(b, numeric, results) };
        Ok(b.tuple(&words))
    }
}

fn known_words<const N: usize>(cx: &Resolver, words: &[Word; N]) -> Option<[u32; N]> {
    let values = words.map(|word| cx.book.value(word));
    values.iter().all(Option::is_some).then(|| values.map(Option::unwrap_or_default))
}

/// A T#, and what it says if the input has it.
#[derive(Clone, Copy)]
struct Traced {
    words: [Word; 8],
    descriptor: Option<Descriptor>,
}

impl Traced {
    /// `None` for a null descriptor.
    fn new(cx: &Resolver, words: &[Word; 8]) -> Result<Option<Self>, Diagnostic> {
        Ok(match known_words(cx, words) {
            Some(values) => {
                Descriptor::decode(values)?.map(|known| Traced { words: *words, descriptor: Some(known) })
            }
            None => Some(Traced { words: *words, descriptor: None }),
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
    sampler: [Word; 4],
    /// What the S# says, if the input has it.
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
