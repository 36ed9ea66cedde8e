//! Reads texels of the block-compressed formats.

use shaderlift_job::TextureFormat::{self, *};

use super::Texel;

/// Texel `index`, in rows of four, of a block whose bytes are padded to 16.
pub fn decode_texel(format: TextureFormat, block: &[u8; 16], index: usize) -> Texel {
    let colors = |decode: fn(&[u8], &mut [u8], usize)| {
        let mut bytes = [0; 64];
        decode(block, &mut bytes, 16);
        std::array::from_fn(|component| f32::from(bytes[4 * index + component]) / 255.0)
    };
    let floats = |decode: fn(&[u8], &mut [f32], usize, bool), components: usize, signed: bool| {
        let (mut values, mut texel) = ([0.0; 48], [0.0, 0.0, 0.0, 1.0]);
        decode(block, &mut values, 4 * components, signed);
        texel[..components].copy_from_slice(&values[components * index..][..components]);
        texel
    };
    let mut texel: [f32; 4] = match format {
        Bc1RgbaUnorm | Bc1RgbaUnormSrgb => colors(bcdec_rs::bc1),
        Bc2RgbaUnorm | Bc2RgbaUnormSrgb => colors(bcdec_rs::bc2),
        Bc3RgbaUnorm | Bc3RgbaUnormSrgb => colors(bcdec_rs::bc3),
        Bc4RUnorm | Bc4RSnorm => floats(bcdec_rs::bc4_float, 1, format == Bc4RSnorm),
        Bc5RgUnorm | Bc5RgSnorm => floats(bcdec_rs::bc5_float, 2, format == Bc5RgSnorm),
        Bc6hRgbUfloat | Bc6hRgbFloat => floats(bcdec_rs::bc6h_float, 3, format == Bc6hRgbFloat),
        Bc7RgbaUnorm | Bc7RgbaUnormSrgb => colors(bcdec_rs::bc7),
        other => unreachable!("{other:?} is not block-compressed"),
    };
    if matches!(format, Bc1RgbaUnormSrgb | Bc2RgbaUnormSrgb | Bc3RgbaUnormSrgb | Bc7RgbaUnormSrgb) {
        for value in &mut texel[..3] {
            *value =
                if *value <= 0.04045 { *value / 12.92 } else { libm::powf((*value + 0.055) / 1.055, 2.4) };
        }
    }
    texel.map(f32::to_bits)
}
