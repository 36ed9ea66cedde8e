//! The T#, which describes an image.

use shaderlift_ir::{Code, Diagnostic};
use shaderlift_resources::image::Arrangement;

use super::{Descriptor, Encoding};
use crate::format;
use crate::isa::Dim;

/// From SW_MODE 1 on.
#[rustfmt::skip]
const TILINGS: [&str; 31] = [
    "SW_MODE 1, SW_256B_S", "SW_MODE 2, SW_256B_D", "SW_MODE 3, SW_256B_R",
    "SW_MODE 4, SW_4KB_Z", "SW_MODE 5, SW_4KB_S", "SW_MODE 6, SW_4KB_D",
    "SW_MODE 7, SW_4KB_R", "SW_MODE 8, SW_64KB_Z", "SW_MODE 9, SW_64KB_S",
    "SW_MODE 10, SW_64KB_D", "SW_MODE 11, SW_64KB_R", "SW_MODE 12, SW_VAR_Z",
    "SW_MODE 13, SW_VAR_S", "SW_MODE 14, SW_VAR_D", "SW_MODE 15, SW_VAR_R",
    "SW_MODE 16, SW_64KB_Z_T", "SW_MODE 17, SW_64KB_S_T", "SW_MODE 18, SW_64KB_D_T",
    "SW_MODE 19, SW_64KB_R_T", "SW_MODE 20, SW_4KB_Z_X", "SW_MODE 21, SW_4KB_S_X",
    "SW_MODE 22, SW_4KB_D_X", "SW_MODE 23, SW_4KB_R_X", "SW_MODE 24, SW_64KB_Z_X",
    "SW_MODE 25, SW_64KB_S_X", "SW_MODE 26, SW_64KB_D_X", "SW_MODE 27, SW_64KB_R_X",
    "SW_MODE 28, SW_VAR_Z_X", "SW_MODE 29, SW_VAR_S_X", "SW_MODE 30, SW_VAR_D_X",
    "SW_MODE 31, SW_VAR_R_X",
];

/// `None` for a null descriptor, which reads as zeros and drops what is written.
pub fn decode_image(words: [u32; 8]) -> Result<Option<Descriptor>, Diagnostic> {
    use Dim::*;
    let field = |word: usize, first: u32, width: u32| words[word] >> first & ((1 << width) - 1);
    let (number, Some(kind)) = (field(1, 20, 9), field(3, 28, 4).checked_sub(8)) else {
        return Ok(None);
    };
    let encoding = match (format::layout(number), format::compressed(number)) {
        (Some(layout), _) => Encoding::Plain(layout),
        (_, Some(format)) => Encoding::Compressed(format),
        _ if number == 0 => return Ok(None),
        _ => {
            let message = format!("images of FORMAT {number} are not translated");
            return Err(Diagnostic::error(Code::UnsupportedImage, message)
                .help("convert the image to another format, and change its descriptor"));
        }
    };
    let dim = [D1, D2, D3, Cube, D1Array, D2Array, D2Msaa, D2MsaaArray][kind as usize];
    let width = (field(1, 30, 2) | field(2, 0, 12) << 2) + 1;
    let height = if matches!(dim, D1 | D1Array) { 1 } else { field(2, 14, 14) + 1 };
    let (first_level, last_level) = (field(3, 12, 4), field(3, 16, 4));
    let (first_layer, last_layer) = (field(4, 16, 13), field(4, 0, 13));
    let mut descriptor = Descriptor {
        address: u64::from(words[0]) << 8 | u64::from(field(1, 0, 8)) << 40,
        dim,
        encoding,
        swizzle: format::swizzle(words[3]),
        full_size: [width, height],
        full_levels: field(5, 4, 4).max(last_level).max(first_level) + 1,
        pitch: None,
        first_level,
        levels: last_level.saturating_sub(first_level) + 1,
        first_layer,
        layers: last_layer.saturating_sub(first_layer) + 1,
        samples: 1,
        min_level: field(1, 8, 12).saturating_sub(first_level << 8),
        arrangement: field(3, 20, 5)
            .checked_sub(1)
            .map_or(Arrangement::Padded, |mode| Arrangement::Tiled(TILINGS[mode as usize])),
        is_buffer: false,
    };
    match dim {
        D1 | D2 | D2Msaa => {
            descriptor.layers = 1;
            descriptor.pitch = Some(field(4, 0, 14) + 1).filter(|&pitch| pitch > width && first_layer == 0);
        }
        // With this bit the layers are slices of the one level that is shown.
        D3 if field(5, 0, 1) == 1 => descriptor.levels = 1,
        D3 => (descriptor.first_layer, descriptor.layers) = (0, ((last_layer + 1) >> first_level).max(1)),
        _ => {}
    }
    if matches!(dim, D2Msaa | D2MsaaArray) {
        descriptor.samples = 1 << last_level.min(4);
        (descriptor.first_level, descriptor.levels, descriptor.full_levels) = (0, 1, 1);
    }
    let [width, height, depth] = descriptor.size(0);
    let longest = width.max(height).max(if dim == D3 { depth } else { 1 });
    descriptor.levels = descriptor.levels.min(longest.ilog2() + 1);
    Ok(Some(descriptor))
}
