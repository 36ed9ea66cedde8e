//! Buffers, textures and samplers. Runners derive their usage flags from the passes.

use crate::TextureFormat;
use serde::{Deserialize, Serialize};

/// A buffer, which may be bound as uniform or as storage.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Buffer {
    pub label: String,
    /// In bytes: a multiple of 4, and not 0.
    pub size: u64,
    /// The first bytes. The rest are zeros.
    #[serde(with = "serde_bytes")]
    pub data: Vec<u8>,
}

impl Buffer {
    /// A buffer of zeros, grown to a size that is allowed.
    pub fn zeroed(label: impl Into<String>, size: u64) -> Self {
        Self { label: label.into(), size: size.clamp(4, u64::MAX - 3).next_multiple_of(4), data: Vec::new() }
    }

    /// A buffer that holds `data`, padded to a size that is allowed.
    pub fn with_data(label: impl Into<String>, data: Vec<u8>) -> Self {
        let zeroed = Self::zeroed(label, data.len() as u64);
        Self { data, ..zeroed }
    }
}

/// A texture, for sampling, storage or rendering.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Texture {
    pub label: String,
    pub format: TextureFormat,
    pub dimension: TextureDimension,
    /// Width, height, and depth (3D) or layers (otherwise; a cube has six).
    pub size: [u32; 3],
    pub levels: u32,
    pub samples: u32,
    /// Tightly packed texels, level by level from the largest, each level layer by layer.
    /// Empty for zeros, which is all that a multisampled texture can start with.
    #[serde(with = "serde_bytes")]
    pub data: Vec<u8>,
}

impl Texture {
    /// A 2D texture of zeros with one level.
    pub fn plain(label: impl Into<String>, format: TextureFormat, size: [u32; 2]) -> Self {
        Self {
            label: label.into(),
            format,
            dimension: TextureDimension::D2,
            size: [size[0], size[1], 1],
            levels: 1,
            samples: 1,
            data: Vec::new(),
        }
    }

    /// The number of array layers.
    pub fn layers(&self) -> u32 {
        match self.dimension {
            TextureDimension::D3 => 1,
            TextureDimension::D1 | TextureDimension::D2 => self.size[2],
        }
    }

    /// The width, height, and depth or layers of a level.
    pub fn level_size(&self, level: u32) -> [u32; 3] {
        let shrink = |extent: u32| extent.checked_shr(level).unwrap_or(0).max(1);
        let [width, height, depth] = self.size;
        let is_volume = self.dimension == TextureDimension::D3;
        [shrink(width), shrink(height), if is_volume { shrink(depth) } else { depth }]
    }

    /// The bytes that a level takes in [`Self::data`].
    pub fn level_bytes(&self, level: u32) -> u64 {
        let [width, height, depth] = self.level_size(level);
        let edge = self.format.block_edge();
        [width.div_ceil(edge), height.div_ceil(edge), depth, self.format.block_bytes()]
            .into_iter()
            .fold(1, |bytes: u64, factor| bytes.saturating_mul(factor.into()))
    }

    /// The bytes that all levels take in [`Self::data`].
    pub fn total_bytes(&self) -> u64 {
        (0..self.levels).fold(0, |bytes: u64, level| bytes.saturating_add(self.level_bytes(level)))
    }

    /// A view of every level and layer.
    pub fn whole_view(&self, dimension: ViewDimension) -> TextureView {
        TextureView { dimension, base_level: 0, levels: self.levels, base_layer: 0, layers: self.layers() }
    }
}

/// The shape of a texture's storage. Arrays and cubes are 2D textures with layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TextureDimension {
    #[serde(rename = "1d")]
    D1,
    #[serde(rename = "2d")]
    D2,
    #[serde(rename = "3d")]
    D3,
}

/// The shape in which a shader sees a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ViewDimension {
    /// On WebGPU it has one level, and can only be sampled without an explicit level.
    #[serde(rename = "1d")]
    D1,
    /// Vulkan only.
    #[serde(rename = "1d-array")]
    D1Array,
    #[serde(rename = "2d")]
    D2,
    #[serde(rename = "2d-array")]
    D2Array,
    #[serde(rename = "cube")]
    Cube,
    #[serde(rename = "cube-array")]
    CubeArray,
    #[serde(rename = "3d")]
    D3,
}

/// The part of a texture that a binding sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TextureView {
    pub dimension: ViewDimension,
    pub base_level: u32,
    pub levels: u32,
    pub base_layer: u32,
    pub layers: u32,
}

/// A sampler with normalised coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sampler {
    pub address: [AddressMode; 3],
    pub mag_filter: Filter,
    pub min_filter: Filter,
    pub mip_filter: Filter,
    pub min_lod: f32,
    pub max_lod: f32,
    /// Vulkan only, unless 0.
    pub lod_bias: f32,
    /// 1 for none. More needs all three filters to be linear.
    pub max_anisotropy: u32,
    pub compare: Option<Compare>,
    /// Used by [`AddressMode::ClampToBorder`].
    pub border: Border,
}

impl Default for Sampler {
    fn default() -> Self {
        Self {
            address: [AddressMode::ClampToEdge; 3],
            mag_filter: Filter::Nearest,
            min_filter: Filter::Nearest,
            mip_filter: Filter::Nearest,
            min_lod: 0.0,
            max_lod: 32.0,
            lod_bias: 0.0,
            max_anisotropy: 1,
            compare: None,
            border: Border::TransparentBlack,
        }
    }
}

/// What a coordinate outside the texture reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AddressMode {
    Repeat,
    MirrorRepeat,
    ClampToEdge,
    /// Vulkan only.
    ClampToBorder,
    /// Vulkan only.
    MirrorClampToEdge,
}

/// How neighbouring texels or levels are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Filter {
    Nearest,
    Linear,
}

/// The colour outside a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Border {
    TransparentBlack,
    OpaqueBlack,
    OpaqueWhite,
}

/// A depth comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Compare {
    Never,
    Less,
    Equal,
    LessEqual,
    Greater,
    NotEqual,
    GreaterEqual,
    Always,
}

impl Compare {
    /// Every comparison, indexed by its bits: less is 1, equal is 2 and greater is 4.
    pub const ALL: [Self; 8] = [
        Self::Never,
        Self::Less,
        Self::Equal,
        Self::LessEqual,
        Self::Greater,
        Self::NotEqual,
        Self::GreaterEqual,
        Self::Always,
    ];
}
