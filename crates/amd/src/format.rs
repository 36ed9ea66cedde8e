//! The FORMAT and DST_SEL fields that buffer descriptors, image descriptors and `tbuffer_*` share.

use shaderlift_ir::texel::{Channel, Layout, Numeric, Swizzle};
use shaderlift_job::TextureFormat;

use Numeric::*;

const FIXED: &[Numeric] = &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint];
const EVERY: &[Numeric] = &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Float];
const WORDS: &[Numeric] = &[Uint, Sint, Float];

/// Runs of consecutive numbers: the first, the widths from the lowest bit up, and each one's kind.
/// AMD's names list the widths the other way round.
const RUNS: &[(u32, [u8; 4], &[Numeric])] = &[
    (1, [8, 0, 0, 0], FIXED),
    (7, [16, 0, 0, 0], EVERY),
    (14, [8, 8, 0, 0], FIXED),
    (20, [32, 0, 0, 0], WORDS),
    (23, [16, 16, 0, 0], EVERY),
    (30, [11, 11, 10, 0], EVERY),
    (37, [10, 11, 11, 0], EVERY),
    (44, [2, 10, 10, 10], FIXED),
    (50, [10, 10, 10, 2], FIXED),
    (56, [8, 8, 8, 8], FIXED),
    (62, [32, 32, 0, 0], WORDS),
    (65, [16, 16, 16, 16], EVERY),
    (72, [32, 32, 32, 0], WORDS),
    (75, [32, 32, 32, 32], WORDS),
    (128, [8, 0, 0, 0], &[Srgb]),
    (129, [8, 8, 0, 0], &[Srgb]),
    (130, [8, 8, 8, 8], &[Srgb]),
    (132, [9, 9, 9, 5], &[SharedExponent]),
    (133, [5, 6, 5, 0], &[Unorm]),
    (134, [5, 5, 5, 1], &[Unorm]),
    (135, [1, 5, 5, 5], &[Unorm]),
    (136, [4, 4, 4, 4], &[Unorm]),
    (137, [4, 4, 0, 0], &[Unorm]),
    // 32_FLOAT_CLAMP differs only in clamping the reference of a comparison.
    (140, [32, 0, 0, 0], &[Float]),
];

const FIRST_COMPRESSED: u32 = 169;
const COMPRESSED: [TextureFormat; 14] = {
    use TextureFormat::*;
    [
        Bc1RgbaUnorm,
        Bc1RgbaUnormSrgb,
        Bc2RgbaUnorm,
        Bc2RgbaUnormSrgb,
        Bc3RgbaUnorm,
        Bc3RgbaUnormSrgb,
        Bc4RUnorm,
        Bc4RSnorm,
        Bc5RgUnorm,
        Bc5RgSnorm,
        Bc6hRgbUfloat,
        Bc6hRgbFloat,
        Bc7RgbaUnorm,
        Bc7RgbaUnormSrgb,
    ]
};

/// The layout of an uncompressed FORMAT. `None` for 0, which is invalid, and for what is not read.
pub fn layout(format: u32) -> Option<Layout> {
    let &(first, widths, kinds) = RUNS.iter().rfind(|(first, ..)| *first <= format)?;
    kinds.get((format - first) as usize).map(|&numeric| Layout::new(widths, numeric))
}

/// The host's name for a block-compressed FORMAT.
pub fn compressed(format: u32) -> Option<TextureFormat> {
    COMPRESSED.get(format.checked_sub(FIRST_COMPRESSED)? as usize).copied()
}

/// The DST_SEL fields in bits 11:0 of a descriptor's fourth word. The reserved values give 0.
pub fn swizzle(word: u32) -> Swizzle {
    use Channel::*;
    Swizzle([0, 3, 6, 9].map(|first| [Zero, One, Zero, Zero, X, Y, Z, W][(word >> first & 7) as usize]))
}
