//! Decompresses BC1 to BC7. WebGPU has them only as an option, and only in some sizes and shapes.

use shaderlift_ir::texel::Format;
use shaderlift_job::TextureFormat::{self, *};

/// The format of the texels that [`decompress_row`] gives.
pub(super) fn decompressed(format: TextureFormat) -> Format {
    match format {
        Bc1RgbaUnormSrgb | Bc2RgbaUnormSrgb | Bc3RgbaUnormSrgb | Bc7RgbaUnormSrgb => Format::Rgba8UnormSrgb,
        Bc4RUnorm => Format::R8Unorm,
        Bc4RSnorm => Format::R8Snorm,
        Bc5RgUnorm => Format::Rg8Unorm,
        Bc5RgSnorm => Format::Rg8Snorm,
        Bc6hRgbUfloat | Bc6hRgbFloat => Format::Rgba16Float,
        _ => Format::Rgba8Unorm,
    }
}

/// Appends the top left `width` by `height` texels of a row of blocks.
pub(super) fn decompress_row(
    format: TextureFormat,
    blocks: &[u8],
    [width, height]: [usize; 2],
    out: &mut Vec<u8>,
) {
    let texel_bytes = decompressed(format).layout().bytes() as usize;
    let blocks = blocks.chunks(format.block_bytes() as usize);
    let pitch = blocks.len() * 4 * texel_bytes;
    let mut texels = vec![0; 4 * pitch];
    for (number, block) in blocks.enumerate() {
        let corner = &mut texels[number * 4 * texel_bytes..];
        match format {
            Bc1RgbaUnorm | Bc1RgbaUnormSrgb => bcdec_rs::bc1(block, corner, pitch),
            Bc2RgbaUnorm | Bc2RgbaUnormSrgb => bcdec_rs::bc2(block, corner, pitch),
            Bc3RgbaUnorm | Bc3RgbaUnormSrgb => bcdec_rs::bc3(block, corner, pitch),
            Bc4RUnorm | Bc4RSnorm => bcdec_rs::bc4(block, corner, pitch, format == Bc4RSnorm),
            Bc5RgUnorm | Bc5RgSnorm => bcdec_rs::bc5(block, corner, pitch, format == Bc5RgSnorm),
            Bc6hRgbUfloat | Bc6hRgbFloat => decompress_halves(block, corner, pitch, format == Bc6hRgbFloat),
            _ => bcdec_rs::bc7(block, corner, pitch),
        }
    }
    out.extend(texels.chunks(pitch).take(height).flat_map(|row| &row[..width * texel_bytes]));
}

fn decompress_halves(block: &[u8], corner: &mut [u8], pitch: usize, is_signed: bool) {
    const ONE: u16 = 0x3c00;
    let mut colours = [0; 16 * 3];
    bcdec_rs::bc6h_half(block, &mut colours, 4 * 3, is_signed);
    for (number, &[red, green, blue]) in colours.as_chunks().0.iter().enumerate() {
        let texel = [red, green, blue, ONE].map(u16::to_le_bytes);
        corner[number / 4 * pitch + number % 4 * 8..][..8].copy_from_slice(texel.as_flattened());
    }
}
