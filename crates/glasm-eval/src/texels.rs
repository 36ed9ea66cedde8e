//! Converts texels to and from components, by what the format's name says.

use half::f16;
use shaderlift_job::{TexelKind, Texture, TextureFormat, TextureView, ViewDimension};
use shaderlift_sim::sampler::{self, Shape, Texel};

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Unorm,
    Srgb,
    Snorm,
    Uint,
    Sint,
    Float,
}

#[derive(Clone, Copy)]
pub(crate) struct Codec {
    format: TextureFormat,
    widths: [u32; 4],
    encoding: Encoding,
}

fn largest(width: u32) -> u32 {
    u32::MAX >> (32 - width)
}

impl Codec {
    pub fn new(format: TextureFormat) -> Self {
        let name = format.name();
        let channels = ["rgba", "bgra", "rg"]
            .iter()
            .find(|prefix| name.starts_with(**prefix))
            .map_or(1, |prefix| prefix.len());
        let widths = match format {
            TextureFormat::Rgb10a2Unorm | TextureFormat::Rgb10a2Uint => [10, 10, 10, 2],
            TextureFormat::Rg11b10Ufloat => [11, 11, 10, 0],
            TextureFormat::Rgb9e5Ufloat => [9, 9, 9, 0],
            _ => [0, 1, 2, 3]
                .map(|index| if index < channels { format.block_bytes() * 8 / channels as u32 } else { 0 }),
        };
        use Encoding::*;
        let endings = [("unorm", Unorm), ("srgb", Srgb), ("snorm", Snorm), ("uint", Uint), ("sint", Sint)];
        let encoding =
            endings.iter().find(|ending| name.ends_with(ending.0)).map_or(Float, |ending| ending.1);
        Codec { format, widths, encoding }
    }

    /// Each component that is stored, its first bit and its width.
    fn fields(self) -> impl Iterator<Item = (usize, u32, u32)> {
        let order = if self.format.name().starts_with("bgra") { [2, 1, 0, 3] } else { [0, 1, 2, 3] };
        let field = move |index: usize| (order[index], self.widths[..index].iter().sum(), self.widths[index]);
        (0..4).map(field).filter(|field| field.2 > 0)
    }

    pub fn decode(self, bytes: &[u8]) -> Texel {
        let whole = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
        let is_integer = matches!(self.encoding, Encoding::Uint | Encoding::Sint);
        let mut texel = [0, 0, 0, if is_integer { 1 } else { 1f32.to_bits() }];
        for (component, first, width) in self.fields() {
            let bits = (whole >> first) as u32 & largest(width);
            let (signed, unit) =
                ((bits << (32 - width)) as i32 >> (32 - width), bits as f32 / largest(width) as f32);
            texel[component] = match self.encoding {
                Encoding::Uint => bits,
                Encoding::Sint => signed as u32,
                Encoding::Srgb if component < 3 && unit <= 0.04045 => (unit / 12.92).to_bits(),
                Encoding::Srgb if component < 3 => ((unit + 0.055) / 1.055).powf(2.4).to_bits(),
                Encoding::Unorm | Encoding::Srgb => unit.to_bits(),
                Encoding::Snorm => (signed as f32 / largest(width - 1) as f32).max(-1.0).to_bits(),
                Encoding::Float if width == 32 => bits,
                Encoding::Float if width == 9 => {
                    (bits as f32 * 2f32.powi((whole >> 27) as i32 - 24)).to_bits()
                }
                Encoding::Float => {
                    f16::from_bits((bits << 15u32.saturating_sub(width)) as u16).to_f32().to_bits()
                }
            };
        }
        texel
    }

    /// Writes the components in `mask`, for the formats of images and targets.
    pub fn encode(self, texel: Texel, mask: u32, bytes: &mut [u8]) -> crate::Result<()> {
        let mut whole = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
        for (component, first, width) in self.fields().filter(|field| mask >> field.0 & 1 == 1) {
            let (given, real) = (texel[component], f32::from_bits(texel[component]));
            let scale = |least: f32, most: u32| {
                (real.clamp(least, 1.0) * most as f32).round_ties_even() as i32 as u32
            };
            let bits = match self.encoding {
                Encoding::Uint => given.min(largest(width)),
                Encoding::Sint => {
                    (given as i32).clamp(!largest(width - 1) as i32, largest(width - 1) as i32) as u32
                }
                Encoding::Unorm => scale(0.0, largest(width)),
                Encoding::Snorm => scale(-1.0, largest(width - 1)),
                Encoding::Float if width == 32 => given,
                Encoding::Float if width == 16 => f16::from_f32(real).to_bits().into(),
                _ => return Err(format!("{} is not written", self.format.name())),
            };
            whole =
                whole & !(u128::from(largest(width)) << first) | u128::from(bits & largest(width)) << first;
        }
        bytes.copy_from_slice(&whole.to_le_bytes()[..bytes.len()]);
        Ok(())
    }
}

/// Some levels and layers of a texture.
pub(crate) struct View<'a> {
    pub texture: &'a Texture,
    pub part: TextureView,
    pub codec: Codec,
    bytes: &'a mut [u8],
}

impl<'a> View<'a> {
    pub fn new(texture: &'a Texture, part: TextureView, bytes: &'a mut [u8]) -> Self {
        View { texture, part, codec: Codec::new(texture.format), bytes }
    }

    /// The bytes of the texel, or of the block, at a position that is in bounds.
    pub fn block(&mut self, level: u32, [x, y, z]: [u32; 3]) -> &mut [u8] {
        let (level, format) = (level + self.part.base_level, self.texture.format);
        let (edge, size) = (format.block_edge(), format.block_bytes() as usize);
        let [columns, rows, _] = self.texture.level_size(level).map(|extent| extent.div_ceil(edge));
        let block = ((z + self.part.base_layer) * rows + y / edge) * columns + x / edge;
        let start: u64 = (0..level).map(|earlier| self.texture.level_bytes(earlier)).sum();
        &mut self.bytes[start as usize + block as usize * size..][..size]
    }
}

impl sampler::Texture for View<'_> {
    fn shape(&self) -> Shape {
        match self.part.dimension {
            ViewDimension::D3 => Shape::Volume,
            ViewDimension::Cube | ViewDimension::CubeArray => Shape::Cube,
            _ => Shape::Flat(2),
        }
    }

    fn levels(&self) -> u32 {
        self.part.levels
    }

    fn size(&self, level: u32) -> [u32; 3] {
        let [width, height, depth] = self.texture.level_size(level + self.part.base_level);
        [width, height, if self.shape() == Shape::Volume { depth } else { self.part.layers }]
    }

    fn holds_integers(&self) -> bool {
        matches!(self.texture.format.kind(), TexelKind::Uint | TexelKind::Sint)
    }

    fn texel(&mut self, level: u32, position: [u32; 3]) -> shaderlift_sim::Result<Texel> {
        let (codec, bytes) = (self.codec, self.block(level, position));
        if codec.format.block_edge() == 1 {
            return Ok(codec.decode(bytes));
        }
        let mut block = [0; 16];
        block[..bytes.len()].copy_from_slice(bytes);
        Ok(sampler::decode_texel(codec.format, &block, (position[1] % 4 * 4 + position[0] % 4) as usize))
    }
}
