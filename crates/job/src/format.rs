//! Texture formats, under WebGPU's names.

use serde::{Deserialize, Serialize};

/// What a shader gets from a texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TexelKind {
    Float,
    Uint,
    Sint,
    Depth,
}

macro_rules! formats {
    ($($variant:ident $name:literal $edge:literal $bytes:literal $kind:ident;)*) => {
        /// The layout of a texel. On WebGPU, some need optional features.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum TextureFormat {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl TextureFormat {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// WebGPU's name for the format.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The width and height of a block, in texels: 1 unless compressed.
            pub fn block_edge(self) -> u32 {
                match self { $(Self::$variant => $edge,)* }
            }

            /// The bytes in a block.
            pub fn block_bytes(self) -> u32 {
                match self { $(Self::$variant => $bytes,)* }
            }

            /// What a shader gets from a texel.
            pub fn kind(self) -> TexelKind {
                match self { $(Self::$variant => TexelKind::$kind,)* }
            }
        }
    };
}

impl TextureFormat {
    /// Finds a format by WebGPU's name for it.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|format| format.name() == name)
    }
}

formats! {
    // Variant, name, block edge, block bytes, kind.
    R8Unorm            "r8unorm"              1  1 Float;
    R8Snorm            "r8snorm"              1  1 Float;
    R8Uint             "r8uint"               1  1 Uint;
    R8Sint             "r8sint"               1  1 Sint;
    R16Unorm           "r16unorm"             1  2 Float;
    R16Snorm           "r16snorm"             1  2 Float;
    R16Uint            "r16uint"              1  2 Uint;
    R16Sint            "r16sint"              1  2 Sint;
    R16Float           "r16float"             1  2 Float;
    R32Uint            "r32uint"              1  4 Uint;
    R32Sint            "r32sint"              1  4 Sint;
    R32Float           "r32float"             1  4 Float;
    Rg8Unorm           "rg8unorm"             1  2 Float;
    Rg8Snorm           "rg8snorm"             1  2 Float;
    Rg8Uint            "rg8uint"              1  2 Uint;
    Rg8Sint            "rg8sint"              1  2 Sint;
    Rg16Unorm          "rg16unorm"            1  4 Float;
    Rg16Snorm          "rg16snorm"            1  4 Float;
    Rg16Uint           "rg16uint"             1  4 Uint;
    Rg16Sint           "rg16sint"             1  4 Sint;
    Rg16Float          "rg16float"            1  4 Float;
    Rg32Uint           "rg32uint"             1  8 Uint;
    Rg32Sint           "rg32sint"             1  8 Sint;
    Rg32Float          "rg32float"            1  8 Float;
    Rgba8Unorm         "rgba8unorm"           1  4 Float;
    Rgba8Snorm         "rgba8snorm"           1  4 Float;
    Rgba8Uint          "rgba8uint"            1  4 Uint;
    Rgba8Sint          "rgba8sint"            1  4 Sint;
    Rgba16Unorm        "rgba16unorm"          1  8 Float;
    Rgba16Snorm        "rgba16snorm"          1  8 Float;
    Rgba16Uint         "rgba16uint"           1  8 Uint;
    Rgba16Sint         "rgba16sint"           1  8 Sint;
    Rgba16Float        "rgba16float"          1  8 Float;
    Rgba32Uint         "rgba32uint"           1 16 Uint;
    Rgba32Sint         "rgba32sint"           1 16 Sint;
    Rgba32Float        "rgba32float"          1 16 Float;
    Rgba8UnormSrgb     "rgba8unorm-srgb"      1  4 Float;
    Bgra8Unorm         "bgra8unorm"           1  4 Float;
    Bgra8UnormSrgb     "bgra8unorm-srgb"      1  4 Float;
    Rgb10a2Unorm       "rgb10a2unorm"         1  4 Float;
    Rgb10a2Uint        "rgb10a2uint"          1  4 Uint;
    Rg11b10Ufloat      "rg11b10ufloat"        1  4 Float;
    Rgb9e5Ufloat       "rgb9e5ufloat"         1  4 Float;
    Depth16Unorm       "depth16unorm"         1  2 Depth;
    Depth32Float       "depth32float"         1  4 Depth;
    Bc1RgbaUnorm       "bc1-rgba-unorm"       4  8 Float;
    Bc1RgbaUnormSrgb   "bc1-rgba-unorm-srgb"  4  8 Float;
    Bc2RgbaUnorm       "bc2-rgba-unorm"       4 16 Float;
    Bc2RgbaUnormSrgb   "bc2-rgba-unorm-srgb"  4 16 Float;
    Bc3RgbaUnorm       "bc3-rgba-unorm"       4 16 Float;
    Bc3RgbaUnormSrgb   "bc3-rgba-unorm-srgb"  4 16 Float;
    Bc4RUnorm          "bc4-r-unorm"          4  8 Float;
    Bc4RSnorm          "bc4-r-snorm"          4  8 Float;
    Bc5RgUnorm         "bc5-rg-unorm"         4 16 Float;
    Bc5RgSnorm         "bc5-rg-snorm"         4 16 Float;
    Bc6hRgbUfloat      "bc6h-rgb-ufloat"      4 16 Float;
    Bc6hRgbFloat       "bc6h-rgb-float"       4 16 Float;
    Bc7RgbaUnorm       "bc7-rgba-unorm"       4 16 Float;
    Bc7RgbaUnormSrgb   "bc7-rgba-unorm-srgb"  4 16 Float;
}
