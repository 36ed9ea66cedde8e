//! GPU work as plain data.
//!
//! A [`Job`] lists modules, resources, passes and readbacks. The Vulkan runner and the WebGPU
//! runner execute it as written and decide nothing. Items refer to one another by their index in
//! the job's lists. Passes run in order, and each sees what earlier ones wrote.
//!
//! Pictures have their first row on top. Vertex modules for Vulkan put that row at y = -1, and
//! those for WebGPU negate y themselves, so rows, winding and derivatives agree on both runners.
//!
//! Fields serialise in camelCase, and enumerations under WebGPU's names where it has them.

mod check;
mod format;
mod output;
mod pass;
mod resource;

use serde::{Deserialize, Serialize};

pub use check::InvalidJob;
pub use format::{TexelKind, TextureFormat};
pub use output::{Output, Placement, RowCopy};
pub use pass::*;
pub use resource::*;

/// The version of the serialised form of a [`Job`].
pub const VERSION: u32 = 1;

/// Everything that one execution on a GPU needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Job {
    /// Always [`VERSION`].
    pub version: u32,
    pub modules: Vec<Module>,
    pub buffers: Vec<Buffer>,
    pub textures: Vec<Texture>,
    pub samplers: Vec<Sampler>,
    pub passes: Vec<Pass>,
    /// A runner returns one array of bytes for each of these, in order.
    pub readbacks: Vec<Readback>,
}

impl Default for Job {
    fn default() -> Self {
        Self {
            version: VERSION,
            modules: Vec::new(),
            buffers: Vec::new(),
            textures: Vec::new(),
            samplers: Vec::new(),
            passes: Vec::new(),
            readbacks: Vec::new(),
        }
    }
}

impl Job {
    /// Adds a module and returns its index.
    pub fn add_module(&mut self, module: Module) -> usize {
        push(&mut self.modules, module)
    }

    /// Adds a buffer and returns its index.
    pub fn add_buffer(&mut self, buffer: Buffer) -> usize {
        push(&mut self.buffers, buffer)
    }

    /// Adds a texture and returns its index.
    pub fn add_texture(&mut self, texture: Texture) -> usize {
        push(&mut self.textures, texture)
    }

    /// Adds a sampler and returns its index.
    pub fn add_sampler(&mut self, sampler: Sampler) -> usize {
        push(&mut self.samplers, sampler)
    }

    /// Adds a readback and returns its index among the results.
    pub fn add_readback(&mut self, readback: Readback) -> usize {
        push(&mut self.readbacks, readback)
    }
}

fn push<T>(list: &mut Vec<T>, item: T) -> usize {
    list.push(item);
    list.len() - 1
}

/// A shader with one entry point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Module {
    /// Names the module in error messages.
    pub label: String,
    pub code: Code,
    pub entry_point: String,
    /// The size of the full subgroups that the code relies on, if it does.
    pub subgroup_size: Option<u32>,
}

/// A module's code: SPIR-V for the Vulkan runner; as text, WGSL for the WebGPU runner, or GLASM.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Code {
    Text(String),
    Spirv(Vec<u32>),
}

/// A resource whose contents are returned after the last pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Readback {
    /// The whole buffer.
    Buffer { buffer: usize },
    /// Every level, packed as in [`Texture::data`]. Not for multisampled textures.
    Texture { texture: usize },
}
