//! Decides, from all the uses of an image, its format and what holds it on the host.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;
use shaderlift_input::{FactValue, Finding};
use shaderlift_ir::recipe::Word;
use shaderlift_ir::texel::{Format, Layout, Numeric};
use shaderlift_ir::{Atomic, Code, Diagnostic, Function, ResourceKind, Shape, Stage};

use super::bindings::image_origin;
use super::numerics::{self, Shown};
use super::view::{Backing, is_multisampled, texel_shape};
use super::{Resolver, Traced};
use crate::image::{Access, Descriptors, Encoding, Level, Operation};

/// Equal for descriptors that show the same texels. Compilers change other bits from use to use.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Identity {
    Known { address: u64, first: [u32; 2], size: [u32; 3], levels: u32, block: (u32, u32) },
    Unknown { address: Word },
}

impl Identity {
    fn of(image: &Traced) -> Self {
        image.descriptor.map_or(Self::Unknown { address: image.words[0] }, |known| Self::Known {
            address: known.address,
            first: [known.first_level, known.first_layer],
            size: known.size(0),
            levels: known.levels,
            block: known.encoding.block(),
        })
    }
}

/// What the accesses without a sampler ask of an image.
#[derive(Clone, Copy, Default)]
struct Uses {
    reads: bool,
    writes: bool,
    atomics: bool,
    shape: Option<Shape>,
    /// The words of a texel, as atomic and unconverted accesses show them.
    words: usize,
    /// Something is asked that no texture gives.
    needs_bits: bool,
    /// Something is asked that no storage image gives.
    exceeds_storage: bool,
    multisampled_array: bool,
    /// Some access has a sampler, which only floats are surely fit for.
    is_filtered: bool,
    /// The components that any access names.
    dmask: u8,
}

pub(super) struct Surface {
    /// Its number in the names of resources and facts.
    pub number: usize,
    /// As first used, or as assumed.
    pub encoding: Encoding,
    /// What loads and stores go to, unless that is a texture.
    pub backing: Option<Backing>,
    image: Traced,
    offset: u32,
    uses: Uses,
    /// The offsets of the accesses that move whole components of single texels.
    transfers: Vec<u32>,
}

#[derive(Default)]
pub(super) struct Surfaces {
    list: Vec<Surface>,
    numbers: FxHashMap<Identity, usize>,
}

impl Surfaces {
    pub fn get(&self, image: &Traced) -> &Surface {
        &self.list[self.numbers[&Identity::of(image)]]
    }

    pub fn declare(&mut self, image: &Traced, access: Access, offset: u32) -> usize {
        let number = *self.numbers.entry(Identity::of(image)).or_insert(self.list.len());
        let usual = Encoding::Plain(Format::Rgba8Unorm.layout());
        let encoding = image.descriptor.map_or(usual, |known| known.encoding);
        if number == self.list.len() {
            let (image, uses, transfers) = (image.clone(), Uses::default(), Vec::new());
            self.list.push(Surface { number, encoding, backing: None, image, offset, uses, transfers });
        }
        let Surface { uses, encoding: first_encoding, transfers, .. } = &mut self.list[number];
        let is_transfer = matches!(access.operation, Operation::Load | Operation::Store | Operation::Gather);
        transfers.extend((is_transfer && !access.d16 && !access.compares).then_some(offset));
        uses.is_filtered |= access.operation == Operation::Sample;
        uses.dmask |= if access.operation == Operation::QuerySize { 0 } else { access.dmask };
        uses.needs_bits |= image.descriptor.is_some_and(|known| known.is_buffer);
        if access.operation.has_sampler() || access.operation == Operation::QuerySize {
            return number;
        }
        let shape = texel_shape(access.dim, image.descriptor);
        let has_levels = image.descriptor.is_none_or(|known| known.levels > 1);
        uses.reads |= !matches!(access.operation, Operation::Store | Operation::StoreBits);
        uses.writes |= access.operation.writes();
        let multisampled = is_multisampled(access.dim, image.descriptor);
        uses.multisampled_array |= multisampled && shape.is_array();
        uses.exceeds_storage |= *uses.shape.get_or_insert(shape) != shape
            || encoding != *first_encoding
            || multisampled
            || (access.level == Level::Explicit && has_levels);
        match access.operation {
            Operation::Atomic(kind) => {
                uses.atomics = true;
                uses.words = uses.words.max(access.atomic_words());
                uses.exceeds_storage |= !is_image_atomic(kind);
            }
            Operation::LoadBits { .. } | Operation::StoreBits => {
                uses.needs_bits = true;
                uses.words = uses.words.max(access.dmask.ilog2() as usize + 1);
            }
            _ => {}
        }
        number
    }

    pub fn keep_in_buffer(&mut self, number: usize) {
        self.list[number].uses.needs_bits = true;
    }

    /// Gives a format to each image whose descriptor is unknown, with one warning for them all.
    pub fn assume_formats(&mut self, cx: &mut Resolver, function: &Function) {
        let shown = LazyCell::new(|| numerics::by_offset(function));
        let assume = |surface: &mut Surface| {
            let shown = surface.transfers.iter().filter_map(|offset| shown.get(offset).copied()).max();
            Some((surface.assume_format(cx, shown.unwrap_or_default())?, surface.offset))
        };
        let unknown = self.list.iter_mut().filter(|surface| surface.image.descriptor.is_none());
        let assumed: Vec<(String, u32)> = unknown.filter_map(assume).collect();
        if let Some((first, offset)) = assumed.first() {
            let others = match assumed.len() - 1 {
                0 => String::new(),
                more => format!(" (and guessing {more} more formats)"),
            };
            let message = format!(
                "assuming that {first}{others}, with no swizzle, and that samplers take coordinates from 0 to 1"
            );
            let warning = Diagnostic::warning(Code::AssumedFact, message).at(*offset);
            cx.report(warning.help("set that fact for an image of integers, or translate a capture"));
        }
    }

    pub fn allocate(&mut self, cx: &mut Resolver, descriptors: &dyn Descriptors) {
        let mut storage_images = 0;
        for surface in &mut self.list {
            let Uses { reads, writes, needs_bits, multisampled_array, shape, .. } = surface.uses;
            let is_texture = !(writes || needs_bits || (multisampled_array && cx.capabilities.portable));
            let Some(layout) = surface.encoding.layout().filter(|_| !is_texture) else {
                continue;
            };
            if writes && cx.stage == Stage::Vertex && !cx.capabilities.vertex_stores {
                let message = "the target's vertex shaders cannot write images";
                let refusal = Diagnostic::error(Code::UnsupportedByTarget, message);
                cx.report(refusal.help("translate for Vulkan").at(surface.offset));
            }
            let format = surface
                .storage_format(cx, layout)
                .filter(|_| storage_images < cx.capabilities.storage_images);
            let kind = match format.zip(shape) {
                Some((format, shape)) => {
                    storage_images += 1;
                    ResourceKind::StorageImage { shape, format, readable: reads, writable: true }
                }
                None => ResourceKind::Storage { writable: writes },
            };
            let origin = image_origin(cx, descriptors, &surface.image, Some(layout));
            let resource = cx.interface.add_resource(format!("image{}", surface.number), kind, Some(origin));
            surface.backing =
                Some(if format.is_some() { Backing::Storage(resource) } else { Backing::Buffer(resource) });
        }
    }
}

impl Surface {
    /// What it assumes, in words, unless the user gave the format.
    fn assume_format(&mut self, cx: &mut Resolver, shown: Shown) -> Option<String> {
        use Format::*;
        let by_width = |formats: [Format; 3]| formats[self.uses.dmask.max(1).ilog2().min(2) as usize];
        let is_integer = matches!(shown, Shown::Unsigned | Shown::Signed) && !self.uses.is_filtered;
        let integers = match shown {
            Shown::Signed => by_width([R32Sint, Rg32Sint, Rgba32Sint]),
            _ => by_width([R32Uint, Rg32Uint, Rgba32Uint]),
        };
        let (format, reason) = match self.uses.words {
            0 if is_integer => (integers, "its texels are computed with as integers"),
            0 if self.uses.writes => {
                (by_width([R32Float, Rg32Float, Rgba32Float]), "it loses nothing that is stored")
            }
            0 => (Rgba8Unorm, "most textures are read as floats, in the order RGBA"),
            1 => (R32Uint, "its texels are accessed as one word"),
            2 => (Rg32Uint, "its texels are accessed as two words"),
            _ => (Rgba32Uint, "its texels are accessed as four words"),
        };
        let finding =
            Finding::assumed(Named(format), format!("the input lacks the descriptor, and {reason}"));
        let name = format!("image{}-format", self.number);
        match cx.facts.decide(&name, finding) {
            Ok(Named(format)) => self.encoding = Encoding::Plain(format.layout()),
            Err(refusal) => cx.report(refusal),
        }
        (!cx.facts.get(&name)?.overruled).then(|| format!("`{name}` is {}", format.name()))
    }

    /// The format of a storage image that does all that is asked.
    fn storage_format(&self, cx: &Resolver, layout: Layout) -> Option<Format> {
        let Uses { reads, writes, atomics, needs_bits, exceeds_storage, .. } = self.uses;
        let is_word = layout.widths == [32, 0, 0, 0];
        let has_atomics = cx.capabilities.image_atomics && is_word && layout.numeric != Numeric::Float;
        let fits = writes
            && !(needs_bits || exceeds_storage)
            && (!reads || is_word || !cx.capabilities.portable)
            && (!atomics || has_atomics);
        Format::with_layout(layout).filter(|format| fits && format.is_storable())
    }
}

fn is_image_atomic(kind: Atomic) -> bool {
    use Atomic::*;
    matches!(kind, Swap | CompareSwap | Add | Sub | UMin | UMax | SMin | SMax | And | Or | Xor)
}

/// A format as the value of a fact.
struct Named(Format);

impl FactValue for Named {
    fn show(&self) -> String {
        self.0.name().into()
    }

    fn parse(text: &str) -> Result<Self, String> {
        let found = Format::ALL.iter().find(|format| format.name() == text);
        found.map(|&format| Named(format)).ok_or("an uncompressed WebGPU format, such as rgba8uint".into())
    }
}
