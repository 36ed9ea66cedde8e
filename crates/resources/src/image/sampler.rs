//! How an image is sampled.

use shaderlift_ir::Capabilities;
use shaderlift_job::{self as job, AddressMode, Border, Compare, Filter};

/// What a coordinate outside the image reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    Repeat,
    Mirror,
    Edge,
    MirrorOnceEdge,
    /// The coordinate stops at the image's edge, where a linear filter takes half the border.
    HalfBorder,
    MirrorOnceHalfBorder,
    Border,
    MirrorOnceBorder,
}

impl Wrap {
    /// Whether a negative coordinate is negated first.
    pub const fn mirrors_once(self) -> bool {
        matches!(self, Self::MirrorOnceEdge | Self::MirrorOnceHalfBorder | Self::MirrorOnceBorder)
    }

    pub const fn has_border(self) -> bool {
        self as u8 >= Self::HalfBorder as u8
    }

    fn on_host(self, capabilities: &Capabilities) -> Option<AddressMode> {
        match self {
            Self::Repeat => Some(AddressMode::Repeat),
            Self::Mirror => Some(AddressMode::MirrorRepeat),
            Self::Edge => Some(AddressMode::ClampToEdge),
            Self::Border if !capabilities.portable => Some(AddressMode::ClampToBorder),
            _ => None,
        }
    }
}

/// How a linear filter combines texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    Blend,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampler {
    pub wrap: [Wrap; 3],
    pub magnify: Filter,
    pub minify: Filter,
    /// The filter between depth slices, where it is not that of the other axes.
    pub depth_filter: Option<Filter>,
    /// `None` reads level 0 only.
    pub mip_filter: Option<Filter>,
    pub reduction: Reduction,
    /// The most samples along the longer axis of a pixel's footprint.
    pub anisotropy: u32,
    pub min_level: f32,
    pub max_level: f32,
    pub bias: f32,
    /// Holds when the reference stands so to the texel.
    pub compare: Compare,
    pub unnormalized: bool,
    /// Whether filtering reaches across the edges of a cube's faces.
    pub seamless: bool,
    /// `None` for a colour from a table that a register points to.
    pub border: Option<Border>,
}

impl Sampler {
    /// What stands in for a sampler that the input lacks: trilinear and repeating.
    pub const USUAL: Self = Sampler {
        wrap: [Wrap::Repeat; 3],
        magnify: Filter::Linear,
        minify: Filter::Linear,
        depth_filter: None,
        mip_filter: Some(Filter::Linear),
        reduction: Reduction::Blend,
        anisotropy: 1,
        min_level: 0.0,
        max_level: 16.0,
        bias: 0.0,
        compare: Compare::LessEqual,
        unnormalized: false,
        seamless: true,
        border: Some(Border::TransparentBlack),
    };

    /// Whether any of its filters blends texels.
    pub fn blends(&self) -> bool {
        [Some(self.magnify), Some(self.minify), self.depth_filter, self.mip_filter]
            .contains(&Some(Filter::Linear))
    }

    /// Whether the host's samplers wrap as this does along the first `axes` axes.
    pub(crate) fn wraps_on_host(&self, axes: usize, capabilities: &Capabilities) -> bool {
        self.wrap[..axes].iter().all(|wrap| wrap.on_host(capabilities).is_some())
    }

    /// The nearest host sampler. It has no bias, which the shader adds.
    pub fn on_host(&self, comparison: bool, capabilities: &Capabilities) -> job::Sampler {
        let mip_filter = self.mip_filter.unwrap_or(Filter::Nearest);
        let is_trilinear = [self.magnify, self.minify, mip_filter] == [Filter::Linear; 3];
        // A quarter still rounds to level 0, and keeps minifying apart from magnifying.
        let highest = if self.mip_filter.is_some() { f32::INFINITY } else { 0.25 };
        job::Sampler {
            address: self.wrap.map(|wrap| wrap.on_host(capabilities).unwrap_or(AddressMode::ClampToEdge)),
            mag_filter: self.magnify,
            min_filter: self.minify,
            mip_filter,
            min_lod: self.min_level.min(highest),
            max_lod: self.max_level.min(highest),
            lod_bias: 0.0,
            max_anisotropy: if is_trilinear { self.anisotropy } else { 1 },
            compare: comparison.then_some(self.compare),
            border: self.border.unwrap_or(Border::TransparentBlack),
        }
    }
}
