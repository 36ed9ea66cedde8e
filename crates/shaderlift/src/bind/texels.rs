//! The packed texels of an image: read from guest memory, or made up for a bare dump.

use shaderlift_amd::image::{Descriptor, Encoding, Header};
use shaderlift_amd::isa::Dim;
use shaderlift_ir::guest::Guest;
use shaderlift_ir::texel::{Codec, Format, Layout};
use shaderlift_ir::{Code, Diagnostic, SampleType, Shape};
use shaderlift_job::{Texture, TextureDimension, TextureFormat};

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
    /// A linear image in `layout`, or compressed as it is. Its bytes are added to `total`.
    pub fn read(
        guest: &Guest,
        descriptor: &Descriptor,
        layout: Option<Layout>,
        has_levels: bool,
        total: &mut u64,
    ) -> Result<Self, Diagnostic> {
        descriptor.require_linear()?;
        let levels = if has_levels { descriptor.levels } else { 1 };
        let encoding = layout.map_or(descriptor.encoding, Encoding::Plain);
        let [guest_bytes, host_bytes] =
            [descriptor.encoding, encoding].map(|encoding| encoding.block().1 as usize);
        for rows in descriptor.all_rows(levels) {
            let span = (rows.count - 1) * rows.pitch + rows.row_bytes;
            if guest.extent(rows.address, span) < span {
                let message =
                    format!("the image at {:#x} reaches outside the capture's memory", descriptor.address);
                return Err(Diagnostic::error(Code::MalformedInput, message)
                    .help(format!("record the {span} bytes at {:#x}", rows.address)));
            }
            *total += rows.count * rows.row_bytes / guest_bytes as u64 * host_bytes as u64;
            if *total > MAX_BYTES {
                let message = format!("the images take more than {} MiB", MAX_BYTES >> 20);
                return Err(Diagnostic::error(Code::LimitExceeded, message).help("capture smaller images"));
            }
        }
        let conversion = descriptor.encoding.layout().zip(layout).filter(|(from, to)| from != to);
        let mut codec = conversion.map(|(from, to)| Codec::converting(from, to));
        let (mut bytes, mut row) = (Vec::new(), Vec::new());
        for rows in descriptor.all_rows(levels) {
            for number in 0..rows.count {
                row.clear();
                row.resize(rows.row_bytes as usize, 0);
                guest.read(rows.address + number * rows.pitch, &mut row);
                match &mut codec {
                    Some(codec) => {
                        row.chunks(guest_bytes)
                            .for_each(|texel| append(&mut bytes, codec.run_on_bytes(texel), host_bytes));
                    }
                    None => bytes.extend_from_slice(&row),
                }
            }
        }
        let sizes = (0..levels).map(|level| descriptor.size(level)).collect();
        Ok(Texels { encoding, is_volume: descriptor.dim == Dim::D3, sizes, bytes })
    }

    /// Soft colours under a chequerboard. They repeat without a seam, and differ with `variant`.
    pub fn pattern(shape: Shape, layout: Layout, has_levels: bool, variant: usize) -> Self {
        let (edge, depth): (u32, u32) = match shape {
            Shape::D2 => (if has_levels { 64 } else { 256 }, 1),
            Shape::D2Array => (64, 4),
            Shape::D3 => (16, 16),
            Shape::Cube => (32, 6),
            Shape::CubeArray => (16, 24),
        };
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

fn append(bytes: &mut Vec<u8>, words: [u32; 4], count: usize) {
    bytes.extend_from_slice(&words.map(u32::to_le_bytes).as_flattened()[..count]);
}

fn colour([x, y, z]: [f32; 3], has_squares: bool, variant: usize) -> [f32; 4] {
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
