//! Translates one input, and keeps only what a report needs.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Status, features};
use crate::pipeline::Pipeline;
use crate::{Diagnostic, Input, Isa, Options, Stage, reflect};

/// How one input fares.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Check {
    /// What its diagnostics come to.
    pub status: Status,
    /// Every fault, warning and note.
    pub diagnostics: Vec<Diagnostic>,
    /// Its shaders, if it could be decoded.
    pub shaders: Vec<CheckedShader>,
    /// How often each opcode occurs in them.
    pub instructions: BTreeMap<String, usize>,
    /// What they use, in words.
    pub features: BTreeSet<String>,
}

/// One of a checked input's shaders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CheckedShader {
    /// Its instruction set.
    pub isa: Isa,
    /// Its stage.
    pub stage: Stage,
    /// The number of its machine instructions.
    pub instructions: usize,
}

impl Check {
    /// The result for an input that was never decoded, such as one that could not be read.
    pub fn undecoded(diagnostics: Vec<Diagnostic>) -> Self {
        let (shaders, instructions, features) = Default::default();
        Self { status: Status::of_all(&diagnostics), diagnostics, shaders, instructions, features }
    }
}

/// Translates an input as [`translate`](crate::translate) would. A failure is a result like any other.
pub fn check(input: Input, options: &Options) -> Check {
    #[cfg(feature = "spirv-input")]
    if input.is_spirv() {
        return match crate::translate(input, options) {
            Ok(crate::Translation { shaders, diagnostics, .. }) => {
                let checked = |it: &crate::Shader| CheckedShader {
                    isa: it.isa,
                    stage: it.stage,
                    instructions: it.instructions,
                };
                Check { shaders: shaders.iter().map(checked).collect(), ..Check::undecoded(diagnostics) }
            }
            Err(error) => Check::undecoded(error.diagnostics),
        };
    }
    let mut pipeline = match Pipeline::open(input, options) {
        Ok(pipeline) => pipeline,
        Err(error) => return Check::undecoded(error.diagnostics),
    };
    let diagnostics = match pipeline.translate() {
        Ok(()) => pipeline.diagnostics.drain(..).map(reflect::diagnostic).collect(),
        Err(error) => error.diagnostics,
    };
    let mut check = Check::undecoded(diagnostics);
    let (front_end, mut counts) = (&pipeline.front_end, FxHashMap::default());
    let isa = front_end.isa();
    for shader in 0..pipeline.source.shaders.len() {
        let stage = reflect::stage(front_end.stage(shader));
        check.shaders.push(CheckedShader { isa, stage, instructions: front_end.instruction_count(shader) });
        check.features.insert(format!("{isa} {stage} shader"));
        let wave = front_end.facts(shader).get("wave").filter(|_| isa == Isa::Rdna2);
        check.features.extend(wave.map(|lanes| format!("wave{}", lanes.value)));
        for opcode in front_end.opcodes(shader) {
            *counts.entry(opcode).or_default() += 1;
        }
    }
    let of_opcodes: BTreeSet<_> = counts.keys().flat_map(|opcode| features::of_opcode(opcode)).collect();
    let of_modules = pipeline.modules.iter().filter_map(features::of_module);
    check.features.extend(of_opcodes.into_iter().chain(of_modules).map(String::from));
    check.instructions = counts.into_iter().map(|(opcode, count)| (opcode.into(), count)).collect();
    check
}
