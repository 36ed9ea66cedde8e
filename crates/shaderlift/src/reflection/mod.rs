//! All that a host needs to know to run a plan's modules, as versioned data.

#[cfg(feature = "reflection")]
mod describe;
#[cfg(feature = "reflection")]
mod members;
mod webgpu;

use std::collections::BTreeMap;

use serde::Serialize;
pub use webgpu::{BindGroupLayout, BindGroupLayoutEntry, BindingLayout};

use crate::{BindingKind, Origin, Stage, Target};

/// The interface of every module of a plan. Within a version, fields are only ever added.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Reflection {
    /// [`Reflection::VERSION`].
    pub version: u32,
    /// The API that the modules are for.
    pub target: Target,
    /// In the order of [`Translation::modules`](crate::Translation::modules).
    pub modules: Vec<ModuleInterface>,
    /// In the order of [`Translation::passes`](crate::Translation::passes).
    pub pipelines: Vec<PipelineInterface>,
}

impl Reflection {
    /// The version of the format that this release writes.
    pub const VERSION: u32 = 1;
}

/// What one module reads, writes and needs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ModuleInterface {
    /// The module's name in the plan.
    pub name: String,
    /// Its stage on the host.
    pub stage: Stage,
    /// The name of its entry point.
    pub entry_point: String,
    /// The size of a compute module's workgroups.
    pub workgroup_size: Option<[u32; 3]>,
    /// The resources that it declares.
    pub resources: Vec<Resource>,
    /// The locations and built-ins that it reads.
    pub inputs: Vec<StageVariable>,
    /// The locations and built-ins that it writes.
    pub outputs: Vec<StageVariable>,
    /// The optional features that it needs, by the names of Vulkan or of WebGPU.
    pub features: Vec<String>,
    /// The limits that it needs above WebGPU's defaults, ready for `requiredLimits`.
    pub limits: BTreeMap<String, u32>,
}

/// A bound resource.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Resource {
    /// Its key in [`Options::bindings`](crate::Options::bindings).
    pub name: String,
    /// Its descriptor set or bind group.
    pub group: u32,
    /// Its number in the group.
    pub binding: u32,
    /// Where naga's GLSL, HLSL or MSL has it, in that language's words, such as `register(t2, space1)`.
    pub slot: Option<String>,
    /// The type of resource.
    pub kind: BindingKind,
    /// Whether the module may read it.
    pub readable: bool,
    /// Whether the module may write it.
    pub writable: bool,
    /// The bytes that a buffer must have at least.
    pub min_size: u32,
    /// A texture's shape, by WebGPU's name, such as `2d-array`.
    pub shape: Option<&'static str>,
    /// What sampling a texture gives: `float`, `uint`, `sint` or `depth`.
    pub sample_type: Option<&'static str>,
    /// Whether a texture has several samples for each texel.
    pub multisampled: bool,
    /// A storage texture's format, by WebGPU's name.
    pub format: Option<String>,
    /// Whether a sampler compares.
    pub comparison: bool,
    /// Whether a sampler may filter. On WebGPU one that reads integers may not.
    pub filtering: bool,
    /// The parts of a constant buffer that the module reads, in order.
    pub members: Vec<Member>,
    /// Where the guest keeps it.
    #[cfg_attr(test, ts(type = "Origin"))]
    pub origin: Origin,
    /// The same, in words.
    pub description: String,
}

/// A part of a constant buffer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Member {
    /// The name that the input gives it, or else one made from its offset.
    pub name: String,
    /// Its byte offset.
    pub offset: u32,
    /// Its bytes.
    pub size: u32,
    /// Its type as WGSL writes it, such as `vec4<f32>`.
    #[serde(rename = "type")]
    pub type_name: String,
}

/// An input or an output: a location, or else a built-in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct StageVariable {
    /// Its name in the SPIR-V.
    pub name: String,
    /// Its location.
    pub location: Option<u32>,
    /// SPIR-V's name for the built-in, such as `FragCoord`.
    pub builtin: Option<String>,
    /// Its type as WGSL writes it.
    #[serde(rename = "type")]
    pub type_name: String,
    /// Between the vertex and the fragment stage: `perspective`, `linear` or `flat`.
    pub interpolation: Option<&'static str>,
    /// Likewise: `center`, `centroid` or `sample`.
    pub sampling: Option<&'static str>,
}

/// What one pass binds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PipelineInterface {
    /// Its modules, by index.
    pub modules: Vec<usize>,
    /// A descriptor for `createBindGroupLayout` for each group from 0 on, if the target is WebGPU.
    #[cfg_attr(test, ts(type = "Array<BindGroupLayout>"))]
    pub bind_group_layouts: Vec<BindGroupLayout>,
}
