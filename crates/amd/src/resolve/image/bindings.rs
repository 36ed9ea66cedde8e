//! Adds textures and samplers to the interface, each once, as accesses need them.

use rustc_hash::FxHashMap;
use shaderlift_ir::origin::{Bits, Origin, Source};
use shaderlift_ir::recipe::Word;
use shaderlift_ir::texel::Layout;
use shaderlift_ir::{Code, Diagnostic, ResourceKind, SampleType, Shape};

use super::{Lowering, Resolver, Traced, known_words};
use crate::image::host_layout;
use crate::isa::Dim;

/// The words of a T# that say which texels it shows. The others tune compression and caches.
type ImageKey = [Word; 5];

#[derive(Default)]
pub(super) struct Bindings {
    textures: FxHashMap<(ImageKey, Shape, SampleType, bool), u16>,
    /// How many textures show each surface.
    views: FxHashMap<usize, usize>,
    samplers: FxHashMap<([Word; 4], bool), u16>,
    samplers_by_value: FxHashMap<([u32; 4], bool), u16>,
}

/// A descriptor's source, which requires the masked bits to stay as they are in this guest.
fn specialised<const N: usize>(cx: &mut Resolver, words: &[Word; N], masks: [u32; N]) -> Source {
    let mut source = cx.source(words);
    for ((value, mask), word) in known_words(cx, words).into_iter().flatten().zip(masks).zip(0..) {
        if mask != 0 {
            source.requires.push(Bits { word, mask, value: value & mask });
        }
    }
    source
}

pub(super) fn image_origin(cx: &mut Resolver, image: &Traced, layout: Option<Layout>) -> Origin {
    const FORMAT_AND_MIN_LEVEL: u32 = 0x1fff_ff00;
    const SWIZZLE_LEVELS_AND_TYPE: u32 = 0xf00f_ffff;
    // The layers decide between a cube and an array of cubes.
    let layers = if image.descriptor.is_some_and(|known| known.dim == Dim::Cube) { 0x1fff_1fff } else { 0 };
    let masks = [0, FORMAT_AND_MIN_LEVEL, 0, SWIZZLE_LEVELS_AND_TYPE, layers, 0, 0, 0];
    Origin::Image { descriptor: specialised(cx, &image.words, masks), layout }
}

fn too_many(what: &str, limit: u32) -> Diagnostic {
    Diagnostic::error(Code::LimitExceeded, format!("the shader needs more than the target's {limit} {what}"))
        .help("translate for a target with higher limits, or from a capture with a smaller table")
}

impl Lowering<'_, '_, '_> {
    /// How the host's texture of this image lays its texels out, unless they are compressed.
    pub(super) fn texture_layout(&self, sample_type: SampleType) -> Option<Layout> {
        host_layout(self.encoding(), sample_type, self.cx.capabilities)
    }

    /// The image as a texture.
    pub(super) fn texture(
        &mut self,
        shape: Shape,
        sample_type: SampleType,
        multisampled: bool,
    ) -> Result<u16, Diagnostic> {
        let key = (std::array::from_fn(|word| self.image.words[word]), shape, sample_type, multisampled);
        if let Some(&resource) = self.bindings.textures.get(&key) {
            return Ok(resource);
        }
        let limit = self.cx.capabilities.textures;
        if self.bindings.textures.len() >= limit as usize {
            return Err(too_many("textures", limit));
        }
        let number = self.surface.number;
        let name = match self.bindings.views.entry(number).and_modify(|views| *views += 1).or_insert(0) {
            0 => format!("texture{number}"),
            view => format!("texture{number}_view{view}"),
        };
        let layout = self.texture_layout(sample_type);
        let origin = image_origin(self.cx, &self.image, layout);
        let kind = ResourceKind::Texture { shape, sample_type, multisampled };
        let resource = self.cx.interface.add_resource(name, kind, Some(origin));
        self.bindings.textures.insert(key, resource);
        Ok(resource)
    }

    /// The S# as a sampler. The plan lists one even where the shader filters by itself, because
    /// its origin says what the module is specialised for.
    pub(super) fn host_sampler(&mut self, comparison: bool) -> Result<u16, Diagnostic> {
        if let Some(&resource) = self.bindings.samplers.get(&(self.sampler, comparison)) {
            return Ok(resource);
        }
        let value = known_words(self.cx, &self.sampler).map(|words| (words, comparison));
        let (count, limit) = (self.bindings.samplers.len(), self.cx.capabilities.textures);
        if count >= limit as usize {
            let equal = value.and_then(|value| self.bindings.samplers_by_value.get(&value));
            return equal.copied().ok_or_else(|| too_many("samplers", limit));
        }
        let descriptor =
            specialised(self.cx, &self.sampler, [0x7010_ffff, 0x00ff_ffff, 0x0ff0_3fff, 3 << 30]);
        let (kind, origin) = (ResourceKind::Sampler { comparison }, Origin::Sampler { descriptor });
        let resource = self.cx.interface.add_resource(format!("sampler{count}"), kind, Some(origin));
        self.bindings.samplers.insert((self.sampler, comparison), resource);
        self.bindings.samplers_by_value.extend(value.map(|value| (value, resource)));
        Ok(resource)
    }
}
