//! The formats of vertex attributes, by WebGPU's names.

use shaderlift_ir::texel::{Layout, Numeric};

/// The one format whose red and blue are swapped.
pub const BGRA: &str = "unorm8x4-bgra";

pub fn layout_of(format: &str) -> Option<Layout> {
    let (numeric, shape) = format.split_at(format.find(|letter: char| letter.is_ascii_digit())?);
    let numeric = match numeric {
        "float" => Numeric::Float,
        "unorm" => Numeric::Unorm,
        "snorm" => Numeric::Snorm,
        "uint" => Numeric::Uint,
        "sint" => Numeric::Sint,
        "uscaled" => Numeric::Uscaled,
        "sscaled" => Numeric::Sscaled,
        _ => return None,
    };
    if shape == "10-10-10-2" && numeric != Numeric::Float {
        return Some(Layout::new([10, 10, 10, 2], numeric));
    }
    let (width, count) =
        if format == BGRA { ("8", "4") } else { shape.split_once('x').unwrap_or((shape, "1")) };
    let (width, count) = (width.parse().ok()?, count.parse().ok()?);
    let widths: &[u8] = match numeric {
        Numeric::Float => &[16, 32],
        Numeric::Uint | Numeric::Sint => &[8, 16, 32],
        _ => &[8, 16],
    };
    (widths.contains(&width) && (1..=4).contains(&count)).then(|| Layout::uniform(count, width, numeric))
}
