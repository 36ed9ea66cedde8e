//! The uncompressed colour formats that hosts have.

use serde::{Serialize, Serializer};

use super::{Layout, Numeric};

macro_rules! formats {
    ($($format:ident $name:literal $widths:tt $numeric:ident;)*) => {
        /// A format that both Vulkan and WebGPU name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Format { $($format,)* }

        impl Format {
            pub const ALL: &[Format] = &[$(Format::$format,)*];

            /// WebGPU's name.
            pub const fn name(self) -> &'static str {
                match self { $(Format::$format => $name,)* }
            }

            pub const fn layout(self) -> Layout {
                match self { $(Format::$format => Layout::new($widths, Numeric::$numeric),)* }
            }
        }
    };
}

formats! {
    R8Unorm         "r8unorm"          [8, 0, 0, 0]      Unorm;
    R8Snorm         "r8snorm"          [8, 0, 0, 0]      Snorm;
    R8Uint          "r8uint"           [8, 0, 0, 0]      Uint;
    R8Sint          "r8sint"           [8, 0, 0, 0]      Sint;
    R16Unorm        "r16unorm"         [16, 0, 0, 0]     Unorm;
    R16Snorm        "r16snorm"         [16, 0, 0, 0]     Snorm;
    R16Uint         "r16uint"          [16, 0, 0, 0]     Uint;
    R16Sint         "r16sint"          [16, 0, 0, 0]     Sint;
    R16Float        "r16float"         [16, 0, 0, 0]     Float;
    R32Uint         "r32uint"          [32, 0, 0, 0]     Uint;
    R32Sint         "r32sint"          [32, 0, 0, 0]     Sint;
    R32Float        "r32float"         [32, 0, 0, 0]     Float;
    Rg8Unorm        "rg8unorm"         [8, 8, 0, 0]      Unorm;
    Rg8Snorm        "rg8snorm"         [8, 8, 0, 0]      Snorm;
    Rg8Uint         "rg8uint"          [8, 8, 0, 0]      Uint;
    Rg8Sint         "rg8sint"          [8, 8, 0, 0]      Sint;
    Rg16Unorm       "rg16unorm"        [16, 16, 0, 0]    Unorm;
    Rg16Snorm       "rg16snorm"        [16, 16, 0, 0]    Snorm;
    Rg16Uint        "rg16uint"         [16, 16, 0, 0]    Uint;
    Rg16Sint        "rg16sint"         [16, 16, 0, 0]    Sint;
    Rg16Float       "rg16float"        [16, 16, 0, 0]    Float;
    Rg32Uint        "rg32uint"         [32, 32, 0, 0]    Uint;
    Rg32Sint        "rg32sint"         [32, 32, 0, 0]    Sint;
    Rg32Float       "rg32float"        [32, 32, 0, 0]    Float;
    Rgba8Unorm      "rgba8unorm"       [8, 8, 8, 8]      Unorm;
    Rgba8Snorm      "rgba8snorm"       [8, 8, 8, 8]      Snorm;
    Rgba8Uint       "rgba8uint"        [8, 8, 8, 8]      Uint;
    Rgba8Sint       "rgba8sint"        [8, 8, 8, 8]      Sint;
    Rgba16Unorm     "rgba16unorm"      [16, 16, 16, 16]  Unorm;
    Rgba16Snorm     "rgba16snorm"      [16, 16, 16, 16]  Snorm;
    Rgba16Uint      "rgba16uint"       [16, 16, 16, 16]  Uint;
    Rgba16Sint      "rgba16sint"       [16, 16, 16, 16]  Sint;
    Rgba16Float     "rgba16float"      [16, 16, 16, 16]  Float;
    Rgba32Uint      "rgba32uint"       [32, 32, 32, 32]  Uint;
    Rgba32Sint      "rgba32sint"       [32, 32, 32, 32]  Sint;
    Rgba32Float     "rgba32float"      [32, 32, 32, 32]  Float;
    Rgba8UnormSrgb  "rgba8unorm-srgb"  [8, 8, 8, 8]      Srgb;
    Rgb10a2Unorm    "rgb10a2unorm"     [10, 10, 10, 2]   Unorm;
    Rgb10a2Uint     "rgb10a2uint"      [10, 10, 10, 2]   Uint;
    Rg11b10Ufloat   "rg11b10ufloat"    [11, 11, 10, 0]   Float;
    Rgb9e5Ufloat    "rgb9e5ufloat"     [9, 9, 9, 5]      SharedExponent;
}

impl Format {
    /// The format whose texels are laid out so.
    pub fn with_layout(layout: Layout) -> Option<Self> {
        Self::ALL.iter().copied().find(|format| format.layout() == layout)
    }

    /// Whether every host has storage images of this format. No other is used for one.
    pub fn is_storable(self) -> bool {
        let Layout { widths, numeric } = self.layout();
        match widths {
            [32, 0, 0, 0] | [32, 32, 32, 32] => true,
            [16, 16, 16, 16] => !matches!(numeric, Numeric::Unorm | Numeric::Snorm),
            [8, 8, 8, 8] => numeric != Numeric::Srgb,
            _ => false,
        }
    }
}

impl Serialize for Format {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
