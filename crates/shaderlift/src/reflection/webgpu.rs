//! Bind group layouts, which serialise as the descriptors that WebGPU takes.

use serde::Serialize;

/// A `GPUBindGroupLayoutDescriptor`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct BindGroupLayout {
    /// In the order of their numbers.
    pub entries: Vec<BindGroupLayoutEntry>,
}

/// A `GPUBindGroupLayoutEntry`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct BindGroupLayoutEntry {
    /// Its number in the group.
    pub binding: u32,
    /// `GPUShaderStage` bits.
    pub visibility: u32,
    /// The resource that it takes.
    #[serde(flatten)]
    pub layout: BindingLayout,
}

/// The member of an entry that says what it takes. Names and values are WebGPU's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
#[non_exhaustive]
#[expect(missing_docs)]
pub enum BindingLayout {
    #[non_exhaustive]
    Buffer { r#type: &'static str, min_binding_size: u32 },
    #[non_exhaustive]
    Sampler { r#type: &'static str },
    #[non_exhaustive]
    Texture { sample_type: &'static str, view_dimension: &'static str, multisampled: bool },
    #[non_exhaustive]
    StorageTexture { access: &'static str, format: String, view_dimension: &'static str },
}
