//! What each machine instruction became, in the IR and in a module's code.

#[cfg(feature = "source-maps")]
pub(crate) mod build;
#[cfg(feature = "source-maps")]
mod subjects;
#[cfg(feature = "source-maps")]
mod values;

use serde::Serialize;

use crate::options::named;

/// The way from a guest shader's instructions to one module's code, and back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SourceMap {
    /// [`SourceMap::VERSION`].
    pub version: u32,
    /// The IR that the code was written from, as text. Its syntax may change in any release.
    pub ir: String,
    /// One for each line of the shader's listing, in the same order.
    pub instructions: Vec<Mapping>,
}

/// What one machine instruction became. Lines count from 1, and every list is in order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Mapping {
    /// Its byte offset in the guest shader.
    pub offset: u32,
    /// Whether it is still in the code.
    pub fate: Fate,
    /// Why it was removed, in words.
    pub reason: Option<&'static str>,
    /// Its lines of [`SourceMap::ir`].
    pub ir_lines: Vec<u32>,
    /// Its lines of the module's code, if that is text.
    pub lines: Vec<u32>,
    /// The index of the first word of each of its instructions, if the code is SPIR-V or `spvasm`.
    pub words: Vec<u32>,
}

named! {
    /// What is left of a machine instruction.
    Fate {
        /// It has code of its own.
        Kept = "kept",
        /// Its constant, operand, address or mask is part of the code of other instructions.
        Folded = "folded",
        /// Nothing in the module depends on it.
        Removed = "removed",
    }
}

impl SourceMap {
    /// The version of the format that this release writes. Within one, fields are only ever added.
    pub const VERSION: u32 = 1;

    /// What the instruction at a byte offset became.
    pub fn at_offset(&self, offset: u32) -> Option<&Mapping> {
        let index = self.instructions.binary_search_by_key(&offset, |mapping| mapping.offset).ok()?;
        Some(&self.instructions[index])
    }

    /// The instructions that a line of the module's code comes from.
    pub fn at_line(&self, line: u32) -> impl Iterator<Item = &Mapping> {
        self.instructions.iter().filter(move |mapping| mapping.lines.contains(&line))
    }

    /// The instructions that a line of the IR comes from.
    pub fn at_ir_line(&self, line: u32) -> impl Iterator<Item = &Mapping> {
        self.instructions.iter().filter(move |mapping| mapping.ir_lines.contains(&line))
    }

    /// The instructions that the SPIR-V instruction which starts at a word comes from.
    pub fn at_word(&self, word: u32) -> impl Iterator<Item = &Mapping> {
        self.instructions.iter().filter(move |mapping| mapping.words.contains(&word))
    }
}
