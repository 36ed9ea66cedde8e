//! Dispatches and draws, with the resources that each binds.

use crate::{Compare, TextureView};
use serde::{Deserialize, Serialize};

/// One dispatch or one draw.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Pass {
    Compute(ComputePass),
    Render(RenderPass),
}

impl Pass {
    /// The resources that the pass binds.
    pub fn bindings(&self) -> &[Binding] {
        match self {
            Self::Compute(pass) => &pass.bindings,
            Self::Render(pass) => &pass.bindings,
        }
    }
}

/// A dispatch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ComputePass {
    pub module: usize,
    pub bindings: Vec<Binding>,
    pub workgroups: [u32; 3],
}

/// A draw without indices, vertex attributes or blending. Shaders pull vertices from buffers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RenderPass {
    pub vertex: usize,
    pub fragment: Option<usize>,
    /// The bindings of both stages. No two share a group and a number.
    pub bindings: Vec<Binding>,
    pub topology: Topology,
    pub cull: Cull,
    pub front_face: FrontFace,
    pub viewport: Viewport,
    /// The target for each output location. All targets have one size.
    pub colors: Vec<ColorTarget>,
    pub depth: Option<DepthTarget>,
    pub vertices: u32,
    pub instances: u32,
}

/// How vertices form primitives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Topology {
    PointList,
    LineList,
    LineStrip,
    TriangleList,
    TriangleStrip,
}

/// The triangles that are not drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cull {
    None,
    Front,
    Back,
}

/// The winding of a front face in the picture, first row on top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FrontFace {
    Ccw,
    Cw,
}

/// The pixels and depths that clip space maps to. Width and height are positive.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Viewport {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
    pub min_depth: f32,
    pub max_depth: f32,
}

impl Viewport {
    /// The viewport that covers a target.
    pub fn covering([width, height]: [u32; 2]) -> Self {
        Self { x: 0.0, y: 0.0, width: width as f32, height: height as f32, min_depth: 0.0, max_depth: 1.0 }
    }
}

/// A 2D texture that receives one fragment output.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ColorTarget {
    pub texture: usize,
    /// Without one, the target keeps its contents.
    pub clear: Option<[f32; 4]>,
    /// The channels written, red in bit 0. It is 0 where the shader has no such output.
    pub write_mask: u32,
}

/// A depth texture and its test.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DepthTarget {
    pub texture: usize,
    /// Without one, the target keeps its contents.
    pub clear: Option<f32>,
    pub compare: Compare,
    pub write: bool,
}

/// A resource at the place where a module declares it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Binding {
    pub group: u32,
    pub binding: u32,
    pub visibility: Visibility,
    pub resource: Resource,
}

/// The stages that see a binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Visibility {
    Compute,
    Vertex,
    Fragment,
    VertexAndFragment,
}

/// What is bound, and as which type. Buffers are bound whole.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Resource {
    UniformBuffer { buffer: usize },
    StorageBuffer { buffer: usize, writable: bool },
    Texture { texture: usize, view: TextureView, sample_type: SampleType },
    StorageTexture { texture: usize, view: TextureView, access: StorageAccess },
    Sampler { sampler: usize },
}

/// The type of texture that the module declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SampleType {
    Float,
    /// Floats that no linear filter reads, as WebGPU demands of multisampled textures.
    UnfilterableFloat,
    Depth,
    Uint,
    Sint,
}

/// The access to a storage texture that the module declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StorageAccess {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}
