//! How the host holds a guest image's texels. The shader and whoever binds it both follow this.

use shaderlift_ir::texel::{Format, Layout, Numeric};
use shaderlift_ir::{Capabilities, SampleType};

use super::Encoding;

/// The word offsets of what precedes the texels of an image that lives in a buffer.
///
/// The texels keep the guest's format and follow without gaps: level by level from the largest,
/// each level layer by layer. The samples of a multisampled image lie as levels that do not shrink.
pub struct Header;

impl Header {
    /// The width, the height, and the depth or the layers of level 0.
    pub const SIZE: u32 = 0;
    /// The number of levels.
    pub const LEVELS: u32 = 3;
    /// For each of 16 levels, the number of texels before it.
    pub const STARTS: u32 = 4;
    pub const WORDS: u32 = 20;
}

/// The layout of the texture that stands for an image, unless it stays compressed. What the host
/// lacks is widened to 32 bits a component, which loses nothing.
pub fn host_layout(
    encoding: Encoding,
    sample_type: SampleType,
    capabilities: &Capabilities,
) -> Option<Layout> {
    let layout = encoding.layout()?;
    if sample_type == SampleType::Depth {
        let is_short = layout == Format::R16Unorm.layout();
        return Some(if is_short { layout } else { Format::R32Float.layout() });
    }
    let is_optional = layout.widths[0] == 16 && matches!(layout.numeric, Numeric::Unorm | Numeric::Snorm);
    if Format::with_layout(layout).is_some() && !(is_optional && capabilities.portable) {
        return Some(layout);
    }
    let numeric =
        if layout.numeric.sample_type() == SampleType::Float { Numeric::Float } else { layout.numeric };
    Some(Layout::uniform(layout.components().next_power_of_two(), 32, numeric))
}
