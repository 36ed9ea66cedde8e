//! The packed texels of an image: read from guest memory, or made up for a bare dump.

use shaderlift_ir::guest::Guest;
use shaderlift_ir::texel::{Codec, Format, Layout};
use shaderlift_ir::{Code, Diagnostic, SampleType, Shape};
use shaderlift_job::{Texture, TextureDimension, TextureFormat};
use shaderlift_resources::image::{Descriptor, Dim, Encoding, Header};

use super::blocks::{decompress_row, decompressed};

/// The most bytes that the images of one job take on the host.
const MAX_BYTES: u64 = 512 << 20;

pub(super) struct Texels {
    encoding: Encoding,
    is_volume: bool,
    /// The width, the height, and the depth or the layers of each level.
    sizes: Vec<[u32; 3]>,
    bytes: Vec<u8>,
}

impl Texels {
    /// A linear image in `layout`. Without one it is compressed, and stays so if `keeps_blocks`.
    /// Its bytes are added to `total`.
    pub fn read(
        guest: &Guest,
        descriptor: &Descriptor,
        layout: Option<Layout>,
        levels: u32,
        keeps_blocks: bool,
        total: &mut u64,
    ) -> Result<Self, Diagnostic> {
        let encoding = match (layout, descriptor.encoding) {
            (None, Encoding::Compressed(format)) if !keeps_blocks => {
                Encoding::Plain(decompressed(format).layout())
            }
            _ => layout.map_or(descriptor.encoding, Encoding::Plain),
        };
        let sizes: Vec<[u32; 3]> = (0..levels).map(|level| descriptor.size(level)).collect();
        let (edge, host_bytes) = encoding.block();
        for [width, height, depth] in &sizes {
            *total += [width.div_ceil(edge), height.div_ceil(edge), *depth, host_bytes]
                .map(u64::from)
                .iter()
                .product::<u64>();
        }
        require_readable(guest, descriptor, levels, *total)?;

        let conversion = descriptor.encoding.layout().zip(layout).filter(|(from, to)| from != to);
        let mut codec = conversion.map(|(from, to)| Codec::converting(from, to));
        let (mut bytes, mut row) = (Vec::new(), Vec::new());
        for (&[width, height, depth], level) in sizes.iter().zip(0..) {
            for rows in (0..depth).map(|layer| descriptor.rows(level, layer)) {
                for number in 0..rows.count {
                    row.clear();
                    row.resize(rows.row_bytes as usize, 0);
                    guest.read(rows.address + number * rows.pitch, &mut row);
                    match (descriptor.encoding, &mut codec) {
                        (Encoding::Plain(from), Some(codec)) => {
                            for texel in row.chunks(from.bytes() as usize) {
                                append(&mut bytes, codec.run_on_bytes(texel), host_bytes as usize);
                            }
                        }
                        (Encoding::Compressed(format), _) if !keeps_blocks => {
                            let size = [width as usize, height as usize - 4 * number as usize];
                            decompress_row(format, &row, size, &mut bytes);
                        }
                        _ => bytes.extend_from_slice(&row),
                    }
                }
            }
        }
        Ok(Texels { encoding, is_volume: descriptor.dim == Dim::D3, sizes, bytes })
    }

    /// Soft colours under a chequerboard. They repeat without a seam, and differ with `variant`.
    pub fn pattern(shape: Shape, layout: Layout, has_levels: bool, variant: usize) -> Self {
        let (edge, depth) = stand_in_extent(shape, has_levels);
        let is_volume = shape == Shape::D3;
        let last_level = if has_levels { edge.ilog2() } else { 0 };
        let size =
            |level: u32| [edge >> level, edge >> level, if is_volume { depth >> level } else { depth }];
        let sizes: Vec<[u32; 3]> = (0..=last_level).map(size).collect();
        let (mut codec, mut bytes) = (Codec::packing(layout), Vec::new());
        let is_float = layout.numeric.sample_type() == SampleType::Float;
        for &[width, height, depth] in &sizes {
            for number in 0..width * height * depth {
                let place = [(number, width), (number / width, height), (number / width / height, depth)]
                    .map(|(number, count)| ((number % count) as f32 + 0.5) / count as f32);
                let colour = colour(place, width >= 8, variant);
                let texel = colour.map(|part| if is_float { part.to_bits() } else { (part * 255.0) as u32 });
                append(&mut bytes, codec.run(texel), layout.bytes() as usize);
            }
        }
        Texels { encoding: Encoding::Plain(layout), is_volume, sizes, bytes }
    }

    /// The contents of a buffer that stands for the image.
    pub fn with_header(self) -> Vec<u8> {
        let mut header = [0; Header::WORDS as usize];
        header[Header::SIZE as usize..][..3].copy_from_slice(&self.sizes[0]);
        header[Header::LEVELS as usize] = self.sizes.len() as u32;
        let mut before = 0;
        for (start, size) in header[Header::STARTS as usize..].iter_mut().zip(&self.sizes) {
            *start = before;
            before += size.iter().product::<u32>();
        }
        header.into_iter().flat_map(u32::to_le_bytes).chain(self.bytes).collect()
    }

    pub fn into_texture(self, label: &str) -> Texture {
        let format = match self.encoding {
            Encoding::Compressed(format) => Some(format),
            Encoding::Plain(layout) => {
                Format::with_layout(layout).and_then(|format| TextureFormat::from_name(format.name()))
            }
        };
        Texture {
            label: label.into(),
            format: format.expect("a texture's layout is one that hosts have"),
            dimension: if self.is_volume { TextureDimension::D3 } else { TextureDimension::D2 },
            size: self.sizes[0],
            levels: self.sizes.len() as u32,
            samples: 1,
            data: self.bytes,
        }
    }
}

fn require_readable(
    guest: &Guest,
    descriptor: &Descriptor,
    levels: u32,
    total: u64,
) -> Result<(), Diagnostic> {
    descriptor.require_linear()?;
    for rows in descriptor.all_rows(levels) {
        let span = (rows.count - 1) * rows.pitch + rows.row_bytes;
        if guest.extent(rows.address, span) < span {
            let message =
                format!("the image at {:#x} reaches outside the capture's memory", descriptor.address);
            return Err(Diagnostic::error(Code::MalformedInput, message)
                .help(format!("record the {span} bytes at {:#x}", rows.address)));
        }
    }
    if total > MAX_BYTES {
        let message = format!("the images take more than {} MiB", MAX_BYTES >> 20);
        return Err(Diagnostic::error(Code::LimitExceeded, message).help("capture smaller images"));
    }
    Ok(())
}

fn append(bytes: &mut Vec<u8>, words: [u32; 4], count: usize) {
    bytes.extend_from_slice(&words.map(u32::to_le_bytes).as_flattened()[..count]);
}

/// The edge of a stand-in image, and its depth or its layers.
pub(crate) fn stand_in_extent(shape: Shape, has_levels: bool) -> (u32, u32) {
    match shape {
        Shape::D2 => (if has_levels { 64 } else { 256 }, 1),
        Shape::D2Array => (64, 4),
        Shape::D3 => (16, 16),
        Shape::Cube => (32, 6),
        Shape::CubeArray => (16, 24),
    }
}

/// The pattern at a place whose coordinates run from 0 to 1.
pub(crate) fn colour([x, y, z]: [f32; 3], has_squares: bool, variant: usize) -> [f32; 4] {
    // A smoothed triangle wave, which unlike a sine is the same on every host.
    let wave = |turns: f32| {
        let ramp = (turns.fract() * 2.0 - 1.0).abs();
        ramp * ramp * (3.0 - 2.0 * ramp)
    };
    let is_dark = has_squares && ((x * 8.0) as u32 + (y * 8.0) as u32) % 2 == 1;
    let (shade, phase) = (if is_dark { 0.8 } else { 1.0 }, z + variant as f32 * 0.382);
    let [red, green, blue] =
        [x + phase, y + phase + 0.33, x + y + phase + 0.67].map(|turns| (0.3 + 0.65 * wave(turns)) * shade);
    [red, green, blue, 1.0]
}
