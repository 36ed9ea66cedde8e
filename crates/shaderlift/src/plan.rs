//! The result of a translation: modules, the bindings that they declare, and the passes that run them.

use crate::options::named;
use crate::{Diagnostic, Form, Origin, Shader, Stage, Target};
use serde::Serialize;

/// A plan that does on the host what the input does on the guest.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Translation {
    /// The API that the modules are for.
    pub target: Target,
    /// The guest's shaders.
    pub shaders: Vec<Shader>,
    /// The host's shaders.
    pub modules: Vec<Module>,
    /// The resources that the modules declare.
    pub bindings: Vec<Binding>,
    /// The order in which the modules run.
    pub passes: Vec<Pass>,
    /// The modules' interfaces in full, if [`Options::reflection`](crate::Options::reflection) is set.
    pub reflection: Option<crate::Reflection>,
    /// Warnings and notes.
    pub diagnostics: Vec<Diagnostic>,
    /// The time that each phase took, if [`Options::clock`](crate::Options::clock) is set.
    pub timings: Vec<Timing>,
}

/// A host shader with one entry point.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Module {
    /// A name that is unique in the plan and fit for a file, such as `fragment`.
    pub name: String,
    /// Its stage on the host: compute, vertex or fragment.
    pub stage: Stage,
    /// The index of the guest shader that it comes from. A generated module has none.
    pub shader: Option<usize>,
    /// The name of its entry point.
    pub entry_point: String,
    /// How it stands for the guest's waves.
    pub form: Form,
    /// The size of a compute module's workgroups.
    pub workgroup_size: Option<[u32; 3]>,
    /// The size of the full subgroups that it needs, with native subgroup operations.
    pub subgroup_size: Option<u32>,
    /// The locations that it reads.
    pub inputs: Vec<Varying>,
    /// The locations that it writes.
    pub outputs: Vec<Varying>,
    /// In readable source, the names that [`Options::names`](crate::Options::names) can replace, as
    /// they are without it.
    pub names: Vec<String>,
    /// In readable source, what it writes: the choices for [`Options::slice`](crate::Options::slice).
    pub slices: Vec<String>,
    /// What each machine instruction became, if [`Options::source_map`](crate::Options::source_map) is
    /// set and the module comes from machine code.
    pub source_map: Option<crate::SourceMap>,
    /// Its code.
    #[cfg_attr(test, ts(type = "Uint32Array | string"))]
    pub code: Code,
}

/// A module's code. It serialises as an array of words or as a string.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Code {
    /// SPIR-V.
    Words(Vec<u32>),
    /// Any other format.
    Text(String),
}

impl Code {
    /// The text, unless the code is binary.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Words(_) => None,
        }
    }

    /// The words, if the code is binary.
    pub fn words(&self) -> Option<&[u32]> {
        match self {
            Self::Words(words) => Some(words),
            Self::Text(_) => None,
        }
    }

    /// The contents of a file that holds the code.
    pub fn to_bytes(&self) -> Vec<u8> {
        match self {
            Self::Words(words) => words.iter().flat_map(|word| word.to_le_bytes()).collect(),
            Self::Text(text) => text.as_bytes().to_vec(),
        }
    }
}

/// A value that passes between stages, or from a fragment shader to a target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Varying {
    /// Its location in the module.
    pub location: u32,
    /// Its type and interpolation, in words.
    pub description: String,
}

/// A resource that a module declares.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Binding {
    /// The index of the module.
    pub module: usize,
    /// Its descriptor set or bind group.
    pub group: u32,
    /// Its number in the group.
    pub binding: u32,
    /// Its name in the module.
    pub name: String,
    /// The type of resource.
    pub kind: BindingKind,
    /// Whether the module writes to it.
    pub writable: bool,
    /// The bytes that a uniform buffer must have at least; pad with zeros. It is 0 for other kinds.
    pub min_size: u32,
    /// Where the guest keeps it.
    #[cfg_attr(test, ts(type = "Origin"))]
    pub origin: Origin,
    /// The same, in words.
    pub description: String,
}

named! {
    /// The type of resource that a binding takes.
    BindingKind {
        /// A uniform buffer.
        UniformBuffer = "uniform-buffer",
        /// A storage buffer.
        StorageBuffer = "storage-buffer",
        /// A sampled texture.
        Texture = "texture",
        /// A storage texture.
        StorageTexture = "storage-texture",
        /// A sampler.
        Sampler = "sampler",
    }
}

/// A step of the plan. Modules are given by index.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Pass {
    /// A dispatch.
    #[non_exhaustive]
    Compute {
        /// The compute module.
        module: usize,
    },
    /// A draw. For a lone shader, the caller supplies the other stage.
    #[non_exhaustive]
    Render {
        /// The vertex module.
        vertex: Option<usize>,
        /// The fragment module.
        fragment: Option<usize>,
    },
}

/// The time spent in one phase, over all modules.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Timing {
    /// The phase. The set of phases may change in any release.
    pub phase: &'static str,
    /// The time, by the caller's clock.
    pub milliseconds: f64,
}
