//! What is known about the guest's shaders.

use std::collections::BTreeMap;

use crate::options::named;
use crate::{Isa, Stage};
use serde::Serialize;

/// One of the input's shaders. A dump has one, and a capture one for each stage.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Shader {
    /// Its instruction set.
    pub isa: Isa,
    /// Its stage.
    pub stage: Stage,
    /// The number of its machine instructions.
    pub instructions: usize,
    /// What translation relies on that is not in the code.
    pub facts: Vec<Fact>,
    /// For a SPIR-V module.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub spirv: Option<SpirvSummary>,
}

/// A SPIR-V module in the terms of the Khronos grammar. Each map counts uses by name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SpirvSummary {
    /// The capabilities that it declares.
    pub capabilities: Vec<String>,
    /// The extensions that it declares.
    pub extensions: Vec<String>,
    /// The classes of its instructions, such as `Arithmetic`.
    pub classes: BTreeMap<String, usize>,
    /// Its opcodes. An extended instruction is named as in `OpExtInst Sin`.
    pub opcodes: BTreeMap<String, usize>,
    /// The values of its scope operands.
    pub scopes: BTreeMap<String, usize>,
    /// Its image operands.
    pub image_operands: BTreeMap<String, usize>,
    /// The number of instructions that have a result.
    pub results: usize,
    /// The number of those whose result has a type.
    pub typed_results: usize,
}

/// Something that translation relies on, such as the wave size.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Fact {
    /// Its key in [`Options::facts`](crate::Options::facts).
    pub name: String,
    /// Its value.
    pub value: String,
    /// How the value was found.
    pub basis: Basis,
    /// The evidence, in words.
    pub reason: String,
}

named! {
    /// How a fact's value was found.
    Basis {
        /// The input or the options say so.
        Given = "given",
        /// The code shows it.
        Inferred = "inferred",
        /// Nothing shows it, so it may be wrong.
        Assumed = "assumed",
    }
}

/// The disassembly of one shader.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Listing {
    /// The shader.
    pub shader: Shader,
    /// Its instructions, in the order of their offsets.
    pub lines: Vec<Line>,
    /// Its control-flow graph. Every line is in one block, and blocks are in the order of their lines.
    pub blocks: Vec<Block>,
}

/// Lines that always run one after the other.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Block {
    /// The index of its first line.
    pub start: usize,
    /// The index after its last line.
    pub end: usize,
    /// The indices of the blocks that can follow it: where a branch is taken first. A call leads to
    /// its function, and a return to every place that it can return to.
    pub successors: Vec<usize>,
}

/// One machine instruction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Line {
    /// Its byte offset from the shader's start.
    pub offset: u32,
    /// Its encoding.
    pub words: Vec<u32>,
    /// Its assembly text.
    pub text: String,
}
