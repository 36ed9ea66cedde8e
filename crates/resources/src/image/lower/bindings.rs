//! Adds textures and samplers to the interface, each once, as accesses need them.

use rustc_hash::FxHashMap;
use shaderlift_ir::numerals::numbered;
use shaderlift_ir::origin::{Bits, Origin, Source};
use shaderlift_ir::recipe::Word;
use shaderlift_ir::texel::Layout;
use shaderlift_ir::{Code, Diagnostic, ResourceKind, SampleType, Shape};
use smallvec::SmallVec;

use super::{Lowering, Resolver, Traced, known_words};
use crate::image::{Descriptors, host_layout};

/// The first five words of a descriptor, which say which texels it shows. The others tune compression and caches.
type ImageKey = SmallVec<[Word; 5]>;

#[derive(Default)]
pub(super) struct Bindings {
    textures: FxHashMap<(ImageKey, Shape, SampleType, bool), u16>,
    /// How many textures show each surface.
    views: FxHashMap<usize, usize>,
    samplers: FxHashMap<(SmallVec<[Word; 4]>, bool), u16>,
    samplers_by_value: FxHashMap<(SmallVec<[u32; 8]>, bool), u16>,
}

/// A descriptor's source, which requires the masked bits to stay as they are in this guest.
fn specialised(cx: &mut Resolver, words: &[Word], masks: &[u32]) -> Source {
    let mut source = cx.source(words);
    for ((value, &mask), word) in known_words(cx, words).into_iter().flatten().zip(masks).zip(0..) {
        if mask != 0 {
            source.requires.push(Bits { word, mask, value: value & mask });
        }
    }
    source
}

pub(super) fn image_origin(
    cx: &mut Resolver,
    descriptors: &dyn Descriptors,
    image: &Traced,
    layout: Option<Layout>,
) -> Origin {
    let masks = image.descriptor.map_or([0; 8], |known| descriptors.image_masks(&known));
    Origin::Image { descriptor: specialised(cx, &image.words, &masks), layout }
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
        let key = (self.image.words.iter().copied().take(5).collect(), shape, sample_type, multisampled);
        if let Some(&resource) = self.bindings.textures.get(&key) {
            return Ok(resource);
        }
        let limit = self.cx.capabilities.textures;
        if self.bindings.textures.len() >= limit as usize {
            return Err(too_many("textures", limit));
        }
        let number = self.surface.number;
        let name = match self.bindings.views.entry(number).and_modify(|views| *views += 1).or_insert(0) {
            0 => numbered("texture", number as u64),
            view => format!("texture{number}_view{view}"),
        };
        let layout = self.texture_layout(sample_type);
        let origin = image_origin(self.cx, self.descriptors, &self.image, layout);
        let kind = ResourceKind::Texture { shape, sample_type, multisampled };
        let resource = self.cx.interface.add_resource(name, kind, Some(origin));
        self.bindings.textures.insert(key, resource);
        Ok(resource)
    }

    /// The guest's sampler as the host's. The plan lists one even where the shader filters by itself, because
    /// its origin says what the module is specialised for.
    pub(super) fn host_sampler(&mut self, comparison: bool) -> Result<u16, Diagnostic> {
        if let Some(&resource) = self.bindings.samplers.get(&(self.sampler.into(), comparison)) {
            return Ok(resource);
        }
        let value = known_words(self.cx, self.sampler).map(|words| (words, comparison));
        let (count, limit) = (self.bindings.samplers.len(), self.cx.capabilities.textures);
        if count >= limit as usize {
            let equal = value.and_then(|value| self.bindings.samplers_by_value.get(&value));
            return equal.copied().ok_or_else(|| too_many("samplers", limit));
        }
        let descriptor = specialised(self.cx, self.sampler, &self.descriptors.sampler_masks());
        let (kind, origin) = (ResourceKind::Sampler { comparison }, Origin::Sampler { descriptor });
        let resource = self.cx.interface.add_resource(numbered("sampler", count as u64), kind, Some(origin));
        self.bindings.samplers.insert((self.sampler.into(), comparison), resource);
        self.bindings.samplers_by_value.extend(value.map(|value| (value, resource)));
        Ok(resource)
    }
}
