//! What a function reads and writes outside itself: resources, inputs and outputs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::origin::Origin;
use crate::texel::{Format, Numeric};
use crate::{Atomic, Function};

/// A shader stage. A [`Program`] is always compute, vertex or fragment: front ends turn the
/// others into those.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    Compute,
    Vertex,
    TessControl,
    TessEval,
    Geometry,
    GeometryCopy,
    Mesh,
    Fragment,
}

impl Stage {
    pub const fn name(self) -> &'static str {
        match self {
            Self::Compute => "compute",
            Self::Vertex => "vertex",
            Self::TessControl => "tess-control",
            Self::TessEval => "tess-eval",
            Self::Geometry => "geometry",
            Self::GeometryCopy => "geometry-copy",
            Self::Mesh => "mesh",
            Self::Fragment => "fragment",
        }
    }
}

/// One host shader.
#[derive(Clone, Debug)]
pub struct Program {
    pub stage: Stage,
    /// It is large, and a program is moved often.
    pub function: Box<Function>,
    pub interface: Interface,
}

#[derive(Clone, Debug, Default)]
pub struct Interface {
    /// The bind group of every bound resource. A resource's binding number is its index.
    pub group: u32,
    /// The resources that the caller has put elsewhere: an index, a group and a binding number.
    pub moved: Vec<(usize, u32, u32)>,
    pub resources: Vec<Resource>,
    pub image_accesses: Vec<ImageAccess>,
    pub inputs: Vec<Varying>,
    pub outputs: Vec<Output>,
    /// For compute shaders.
    pub workgroup_size: [u32; 3],
    /// Set when wave operations are left for the host, whose subgroups must be full and this large.
    pub subgroup_size: Option<u32>,
    pub early_fragment_tests: bool,
    /// The source's names for the inputs at some locations, as identifiers.
    pub input_names: BTreeMap<u8, String>,
    /// Likewise for the varyings, or the colours, that it writes.
    pub output_names: BTreeMap<u8, String>,
}

impl Interface {
    /// The group and the binding number of a resource.
    pub fn slot(&self, resource: usize) -> (u32, u32) {
        let moved = self.moved.iter().find(|moved| moved.0 == resource);
        moved.map_or((self.group, resource as u32), |&(_, group, binding)| (group, binding))
    }

    pub fn add_resource(
        &mut self,
        name: impl Into<String>,
        kind: ResourceKind,
        origin: Option<Origin>,
    ) -> u16 {
        self.resources.push(Resource { name: name.into(), kind, origin, members: Vec::new() });
        (self.resources.len() - 1) as u16
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    /// An identifier, unique in its interface.
    pub name: String,
    pub kind: ResourceKind,
    /// Where the caller finds it. Shared and private memory have none, and are not bound.
    pub origin: Option<Origin>,
    /// What a container says that a buffer holds, by offset. Names are identifiers, unique in the buffer.
    pub members: Vec<Member>,
}

/// A variable in a buffer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    pub name: String,
    /// In bytes.
    pub offset: u32,
    /// Some containers record no types. Such a member may reach as far as the next.
    pub layout: Option<MemberLayout>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MemberLayout {
    pub scalar: SampleType,
    /// Above 1 for a matrix, whose rows are 16 bytes apart.
    pub rows: u8,
    /// The components of a vector, or of a row.
    pub columns: u8,
    /// For an array.
    pub length: Option<u32>,
}

/// Memory is an array of 32-bit words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase", tag = "type")]
pub enum ResourceKind {
    /// A uniform buffer. `words` is a multiple of four.
    Uniform {
        words: u32,
    },
    Storage {
        writable: bool,
    },
    /// Workgroup memory.
    Shared {
        words: u32,
    },
    /// One invocation's memory.
    Private {
        words: u32,
    },
    Texture {
        shape: Shape,
        sample_type: SampleType,
        multisampled: bool,
    },
    StorageImage {
        shape: Shape,
        format: Format,
        readable: bool,
        writable: bool,
    },
    Sampler {
        comparison: bool,
    },
}

impl ResourceKind {
    /// What an image's components are. All else holds words.
    pub fn sample_type(self) -> SampleType {
        match self {
            Self::Texture { sample_type, .. } => sample_type,
            Self::StorageImage { format, .. } => match format.layout().numeric {
                Numeric::Uint => SampleType::Uint,
                Numeric::Sint => SampleType::Sint,
                _ => SampleType::Float,
            },
            _ => SampleType::Uint,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum Shape {
    #[serde(rename = "2d")]
    D2,
    #[serde(rename = "2d-array")]
    D2Array,
    #[serde(rename = "3d")]
    D3,
    #[serde(rename = "cube")]
    Cube,
    #[serde(rename = "cube-array")]
    CubeArray,
}

impl Shape {
    /// How many coordinates address one layer; also the length of a gradient.
    pub const fn dimensions(self) -> usize {
        if matches!(self, Self::D2 | Self::D2Array) { 2 } else { 3 }
    }

    pub const fn is_array(self) -> bool {
        matches!(self, Self::D2Array | Self::CubeArray)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum SampleType {
    Float,
    Uint,
    Sint,
    /// Read only with comparison.
    Depth,
}

/// One use of an image. There are no 1D images, which WebGPU restricts: they are 2D, one row high.
///
/// After the guard, the operands are the coordinates (a direction, for cubes), the layer of an
/// array, and then what the [`ImageOp`] lists. Coordinates and layer are floats for the operations
/// that have a sampler, and integers otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageAccess {
    pub image: u16,
    pub sampler: Option<u16>,
    pub op: ImageOp,
    /// In texels, from -8 to 7, for `Sample` and `Gather`.
    pub offset: [i8; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageOp {
    /// The reference if it compares, then what the [`Lod`] needs. A comparison gives component 0.
    Sample { lod: Lod, compare: bool },
    /// The reference if it compares. Reads level 0.
    Gather { component: u8, compare: bool },
    /// The level or the sample, unless it is a storage image. Front ends keep it in bounds.
    Load,
    /// Four components.
    Store,
    /// The value, then the second operand if the kind has one.
    Atomic(Atomic),
    /// No coordinates; the level, for a texture that has levels. Gives width, height and the
    /// depth or the number of layers.
    Size,
    /// No operands. Gives the number of levels, or of samples.
    Levels,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lod {
    Implicit,
    /// One operand.
    Bias,
    /// One operand.
    Explicit,
    /// The coordinates' change along x, then along y.
    Gradients,
}

/// One component passed from a vertex shader to a fragment shader. All components of a location
/// are interpolated alike, and both shaders say the same of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Varying {
    pub location: u8,
    pub component: u8,
    pub interpolation: Interpolation,
    pub sampling: Sampling,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Interpolation {
    Perspective,
    Linear,
    /// The first vertex's bits, passed as an unsigned integer so that they all survive.
    Flat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Sampling {
    Center,
    Centroid,
    Sample,
}

/// One component that a shader writes. A location is always a vector of four, and what is not
/// written is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase", tag = "type")]
pub enum Output {
    /// In Vulkan's clip space.
    Position {
        component: u8,
    },
    PointSize,
    ClipDistance {
        index: u8,
    },
    CullDistance {
        index: u8,
    },
    Layer,
    ViewportIndex,
    Varying(Varying),
    Color {
        location: u8,
        component: u8,
        sample_type: SampleType,
    },
    Depth,
    SampleMask,
}
