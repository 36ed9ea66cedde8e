//! The state that a Maxwell capture records by name, where another ISA has registers.

use serde::{Deserialize, Deserializer, Serialize};
use shaderlift_ir::Stage;

/// What a capture calls this instruction set.
pub const ISA: &str = "maxwell";

/// Whether an instruction is `EXIT`, under any guard.
pub fn is_exit(word: u64) -> bool {
    const ANY_GUARD: u64 = 0xf << 16;
    word | ANY_GUARD == 0xe300_0000_000f_000f
}

/// The stage in the first word of a shader program header, if it is one.
pub fn header_stage(word: u32) -> Option<Stage> {
    let (kind, version, stage) = (word & 31, word >> 5 & 31, word >> 10 & 15);
    match (version, kind, stage) {
        (3, 1, 0 | 1) => Some(Stage::Vertex),
        (3, 1, 2) => Some(Stage::TessControl),
        (3, 1, 3) => Some(Stage::TessEval),
        (3, 1, 4) => Some(Stage::Geometry),
        (3, 2, 5) => Some(Stage::Fragment),
        _ => None,
    }
}

/// What one shader is bound with.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default)]
pub struct State {
    /// How many of R0 and up the program may use.
    pub registers: Option<u32>,
    pub constant_buffers: Vec<ConstantBuffer>,
    /// The constant buffer that holds the handles of bound textures.
    pub texture_handle_slot: Option<u8>,
    /// For compute shaders, as are the next two.
    pub workgroup_size: Option<[u32; 3]>,
    /// In bytes.
    pub shared_memory_size: Option<u32>,
    /// In bytes, for each thread.
    pub local_memory_size: Option<u32>,
    pub vertex_attributes: Vec<VertexAttribute>,
    /// For a vertex shader in two parts, the file of the one that runs first.
    pub first_part: Option<String>,
    /// For evaluation shaders.
    pub tessellation: Option<Tessellation>,
}

impl State {
    pub fn constant_buffer(&self, slot: u8) -> Option<&ConstantBuffer> {
        self.constant_buffers.iter().find(|buffer| buffer.slot == slot)
    }
}

/// `c[slot][n]` is the memory at `address + n`, for `n` below `size`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct ConstantBuffer {
    pub slot: u8,
    #[serde(deserialize_with = "address")]
    pub address: u64,
    pub size: u32,
}

/// `a[0x80 + 16 * location]` comes from `address + stride * index`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct VertexAttribute {
    pub location: u8,
    #[serde(deserialize_with = "address")]
    pub address: u64,
    pub stride: u32,
    pub step: Step,
    /// WebGPU's name for it.
    pub format: String,
}

macro_rules! keywords {
    ($($(#[$about:meta])* $name:ident { $($(#[$mark:meta])* $variant:ident),* })*) => {$(
        $(#[$about])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum $name { #[default] $($(#[$mark])* $variant,)* }
    )*};
}

keywords! {
    /// Which index picks an attribute's element.
    Step { Vertex, Instance }
    Domain { Triangles, Quads, Isolines }
    Spacing { Equal, FractionalOdd, FractionalEven }
    /// What the tessellator makes, with the domain's origin at the upper left.
    Primitives { TrianglesCw, TrianglesCcw, Lines, Points }
    Dimension {
        #[serde(rename = "2d")] D2, #[serde(rename = "2d-array")] D2Array,
        #[serde(rename = "1d")] D1, #[serde(rename = "1d-array")] D1Array,
        #[serde(rename = "3d")] D3, Cube, CubeArray, Buffer
    }
    Filter { Nearest, Linear }
    Wrap { Repeat, MirrorRepeat, #[serde(alias = "clamp")] ClampToEdge }
    /// In the order of Vulkan's numbers.
    Compare { Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always }
    Topology { Triangles, TriangleStrip, Points, Lines, LineStrip, Patches }
    ClipDepth { ZeroToOne, MinusOneToOne }
    WindowOrigin { UpperLeft, LowerLeft }
    /// As seen in the picture, first row on top.
    FrontFace { Ccw, Cw }
    ProvokingVertex { First, Last }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Tessellation {
    pub domain: Domain,
    pub spacing: Spacing,
    pub output: Primitives,
}

/// What the shaders of a capture share.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Pipeline {
    pub textures: Vec<Texture>,
    pub samplers: Vec<Sampler>,
    /// The default, for a dispatch.
    pub draw: Draw,
}

impl Pipeline {
    /// The texture that a handle's low 20 bits name.
    pub fn texture(&self, handle: u32) -> Option<&Texture> {
        self.textures.iter().find(|texture| texture.index == handle & 0xf_ffff)
    }

    /// The sampler that a handle's other bits name.
    pub fn sampler(&self, handle: u32) -> Option<&Sampler> {
        self.samplers.iter().find(|sampler| sampler.index == handle >> 20)
    }
}

/// Its texels are tightly packed.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Texture {
    pub index: u32,
    #[serde(deserialize_with = "address")]
    pub address: u64,
    pub dim: Dimension,
    /// Width, height, and depth or layers; a cube has six.
    pub extent: [u32; 3],
    pub levels: u32,
    /// WebGPU's name for it.
    pub format: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Sampler {
    pub index: u32,
    pub filter: Filter,
    pub mip: Filter,
    pub address: Wrap,
    pub compare: Option<Compare>,
}

/// The fixed-function state of a draw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Draw {
    pub topology: Topology,
    pub patch_vertices: u32,
    /// Without one, it covers the targets.
    pub viewport: Option<Viewport>,
    pub clip_depth: ClipDepth,
    /// Bit n enables the distance at `a[0x2c0 + 4 * n]`.
    pub clip_distance_mask: u8,
    pub window_origin: WindowOrigin,
    pub front_face: FrontFace,
    pub provoking_vertex: ProvokingVertex,
}

/// A window coordinate is `scale * clip / w + translate`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct Viewport {
    pub scale: [f32; 3],
    pub translate: [f32; 3],
}

/// Cut to 48 bits, so that adding a size cannot overflow.
fn address<'de, D: Deserializer<'de>>(input: D) -> Result<u64, D::Error> {
    let address = crate::number::Number::deserialize(input)?.get("an address");
    Ok(address.map_err(|fault| serde::de::Error::custom(fault.message))? & crate::GuestMemory::ADDRESS_MASK)
}
