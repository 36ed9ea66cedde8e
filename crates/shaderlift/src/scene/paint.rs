//! Fills an image in guest memory with a picture or a pattern, in its own size and format.

use std::collections::BTreeMap;

use shaderlift_input::GuestMemory;
use shaderlift_ir::SampleType;
use shaderlift_ir::texel::{Codec, Layout, Numeric};
use shaderlift_resources::image::Descriptor;

use crate::{Error, Input};

/// The longest edge of a picture.
const MAX_EDGE: u32 = 4096;
/// How many texels of a picture are averaged along each axis, at most.
const TAPS: u32 = 4;

pub(super) struct Bitmap {
    pub size: [u32; 2],
    texels: Vec<u8>,
}

/// By the name of the texture.
pub(super) type Pictures = BTreeMap<String, Bitmap>;

pub(super) fn read_pictures(
    input: Input,
    pictures: &BTreeMap<String, super::Picture>,
) -> Result<Pictures, Error> {
    let read = |(name, &super::Picture { size, ref file }): (&String, _)| {
        let fits = size.iter().all(|edge| (1..=MAX_EDGE).contains(edge));
        let texels = input.files.filter(|_| fits).and_then(|files| files.read(file).ok());
        let texels =
            texels.filter(|texels| texels.len() == (4 * size[0] * size[1]) as usize).ok_or_else(|| {
                Error::bad_option(format!(
                    "the picture for {name} needs four bytes a texel, and 1 to {MAX_EDGE} a side"
                ))
            })?;
        Ok((name.clone(), Bitmap { size, texels }))
    };
    pictures.iter().map(read).collect()
}

impl Bitmap {
    /// The mean colour of a texel at `centre`, in an image of `size`.
    pub fn colour(&self, centre: [f32; 3], size: [u32; 3]) -> [f32; 4] {
        let [across, down] = [0, 1].map(|axis| (self.size[axis] / size[axis]).clamp(1, TAPS));
        let mut sum = [0.0; 4];
        for tap in 0..across * down {
            let [x, y] = [(0, tap % across, across), (1, tap / across, down)].map(|(axis, tap, taps)| {
                let place = centre[axis] + ((tap as f32 + 0.5) / taps as f32 - 0.5) / size[axis] as f32;
                ((place * self.size[axis] as f32) as u32).min(self.size[axis] - 1)
            });
            let texel = &self.texels[4 * (y * self.size[0] + x) as usize..];
            sum.iter_mut().zip(texel).for_each(|(sum, &byte)| *sum += f32::from(byte));
        }
        sum.map(|sum| sum / (255 * across * down) as f32)
    }
}

/// `colour` takes a texel's centre, from 0 to 1, and the size of its level.
pub(super) fn paint(
    memory: &mut GuestMemory,
    image: &Descriptor,
    mut layout: Layout,
    colour: impl Fn([f32; 3], [u32; 3]) -> [f32; 4],
) {
    if layout.numeric == Numeric::Srgb {
        // A picture's bytes are gamma-encoded already.
        layout.numeric = Numeric::Unorm;
    }
    let (mut codec, is_float) = (Codec::packing(layout), layout.numeric.sample_type() == SampleType::Float);
    for level in 0..image.levels {
        let size @ [width, height, depth] = image.size(level);
        for (y, z) in (0..depth).flat_map(|z| (0..height).map(move |y| (y, z))) {
            let rows = image.rows(level, z);
            // A descriptor may claim far more than there is.
            let Some(row) = memory.tail_mut(rows.address + u64::from(y) * rows.pitch) else { return };
            for (texel, x) in row.chunks_exact_mut(layout.bytes() as usize).zip(0..width) {
                let centre =
                    [(x, width), (y, height), (z, depth)].map(|(at, count)| (at as f32 + 0.5) / count as f32);
                let parts = colour(centre, size)
                    .map(|part| if is_float { part.to_bits() } else { (part * 255.0) as u32 });
                texel.copy_from_slice(&codec.run(parts).map(u32::to_le_bytes).as_flattened()[..texel.len()]);
            }
        }
    }
}
