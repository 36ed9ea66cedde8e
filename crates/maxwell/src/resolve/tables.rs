//! The textures and samplers that handles name.

use shaderlift_input::maxwell::{self, Dimension};
use shaderlift_ir::texel::{Channel, Format, Swizzle};
use shaderlift_ir::{Code, Diagnostic};
use shaderlift_job::{Compare, Filter, TextureFormat};
use shaderlift_resources::image::{Arrangement, Descriptor, Descriptors, Dim, Encoding, Sampler, Wrap};

/// A handle has the texture's index in this many bits, and the sampler's above them.
const TEXTURE_BITS: u32 = 20;
pub(super) const TEXTURE_MASK: u32 = (1 << TEXTURE_BITS) - 1;
/// The hardware's longest edge of a texture, and of a buffer of texels.
const MAX_EDGE: u32 = 1 << 14;
const MAX_BUFFER_TEXELS: u32 = 1 << 27;

/// What a capture has in place of the hardware's TIC and TSC. A bare dump's are empty.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tables<'a> {
    textures: &'a [maxwell::Texture],
    samplers: &'a [maxwell::Sampler],
}

impl<'a> Tables<'a> {
    pub const fn new(textures: &'a [maxwell::Texture], samplers: &'a [maxwell::Sampler]) -> Self {
        Tables { textures, samplers }
    }

    pub fn texture(&self, handle: u32) -> Option<&'a maxwell::Texture> {
        self.textures.iter().find(|texture| texture.index == handle & TEXTURE_MASK)
    }
}

/// For each of the three sizes that `TXQ` gives: which of width, height and depth or layers it is,
/// and what that is divided by. The others are zero.
pub fn measures(dim: Dimension) -> [Option<(usize, u32)>; 3] {
    let [width, height, depth] = [0, 1, 2].map(|axis| Some((axis, 1)));
    match dim {
        Dimension::D1 | Dimension::Buffer => [width, None, None],
        Dimension::D1Array => [width, depth, None],
        Dimension::D2 | Dimension::Cube => [width, height, None],
        Dimension::D2Array | Dimension::D3 => [width, height, depth],
        Dimension::CubeArray => [width, height, Some((2, 6))],
    }
}

fn encoding(name: &str) -> Option<(Encoding, Swizzle)> {
    const BGRA: Swizzle = Swizzle([Channel::Z, Channel::Y, Channel::X, Channel::W]);
    let (format, swizzle) = match name {
        "depth32float" => (Format::R32Float, Swizzle::IDENTITY),
        "depth16unorm" => (Format::R16Unorm, Swizzle::IDENTITY),
        "bgra8unorm" => (Format::Rgba8Unorm, BGRA),
        "bgra8unorm-srgb" => (Format::Rgba8UnormSrgb, BGRA),
        _ => match Format::ALL.iter().find(|format| format.name() == name) {
            Some(&format) => (format, Swizzle::IDENTITY),
            None => {
                let format = TextureFormat::from_name(name).filter(|format| format.block_edge() > 1)?;
                return Some((Encoding::Compressed(format), Swizzle::IDENTITY));
            }
        },
    };
    Some((Encoding::Plain(format.layout()), swizzle))
}

fn describe(texture: &maxwell::Texture) -> Result<Descriptor, Diagnostic> {
    let maxwell::Texture { index, address, extent: [width, height, depth], levels, .. } = *texture;
    let (encoding, swizzle) = encoding(&texture.format).ok_or_else(|| {
        let message = format!("texture {index} has the format `{}`, which is not translated", texture.format);
        Diagnostic::error(Code::UnsupportedImage, message)
            .help("convert it to one of WebGPU's colour formats")
    })?;
    let is_buffer = texture.dim == Dimension::Buffer;
    let (dim, has_its_shape) = match texture.dim {
        Dimension::D1 | Dimension::Buffer => (Dim::D1, height == 1 && depth == 1),
        Dimension::D1Array => (Dim::D1Array, height == 1),
        Dimension::D2 => (Dim::D2, depth == 1),
        Dimension::D2Array => (Dim::D2Array, true),
        Dimension::D3 => (Dim::D3, true),
        Dimension::Cube | Dimension::CubeArray => (Dim::Cube, width == height && depth % 6 == 0),
    };
    let edges = 1..=if is_buffer { MAX_BUFFER_TEXELS } else { MAX_EDGE };
    let longest = if is_buffer { 1 } else { width.max(height).max(if dim == Dim::D3 { depth } else { 1 }) };
    let is_possible = has_its_shape
        && texture.extent.iter().all(|edge| edges.contains(edge))
        && (1..=longest.ilog2() + 1).contains(&levels);
    if !is_possible {
        let message = format!("texture {index} cannot be {width} × {height} × {depth} with {levels} levels");
        return Err(
            Diagnostic::error(Code::MalformedInput, message).help("correct its `dim`, `extent` or `levels`")
        );
    }
    Ok(Descriptor {
        address,
        dim,
        encoding,
        swizzle,
        full_size: [width, height],
        full_levels: levels,
        pitch: None,
        first_level: 0,
        levels,
        first_layer: 0,
        layers: depth,
        samples: 1,
        min_level: 0,
        arrangement: Arrangement::Packed,
        is_buffer,
    })
}

impl Descriptors for Tables<'_> {
    fn image(&self, words: &[u32]) -> Result<Option<Descriptor>, Diagnostic> {
        self.texture(words[0]).map(describe).transpose()
    }

    fn sampler(&self, words: &[u32]) -> Option<Sampler> {
        let found = self.samplers.iter().find(|sampler| sampler.index == words[0] >> TEXTURE_BITS)?;
        let filter =
            |filter| if filter == maxwell::Filter::Linear { Filter::Linear } else { Filter::Nearest };
        let wrap = match found.address {
            maxwell::Wrap::Repeat => Wrap::Repeat,
            maxwell::Wrap::MirrorRepeat => Wrap::Mirror,
            maxwell::Wrap::ClampToEdge => Wrap::Edge,
        };
        Some(Sampler {
            wrap: [wrap; 3],
            magnify: filter(found.filter),
            minify: filter(found.filter),
            mip_filter: Some(filter(found.mip)),
            compare: found.compare.map_or(Compare::LessEqual, |compare| Compare::ALL[compare as usize]),
            ..Sampler::USUAL
        })
    }

    fn knows(&self, _: &[u32]) -> bool {
        !self.textures.is_empty()
    }

    fn image_masks(&self, _: &Descriptor) -> [u32; 8] {
        [TEXTURE_MASK, 0, 0, 0, 0, 0, 0, 0]
    }

    fn sampler_masks(&self) -> [u32; 4] {
        [!TEXTURE_MASK, 0, 0, 0]
    }
}
