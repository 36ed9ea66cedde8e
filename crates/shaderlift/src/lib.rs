//! Translates console shader dumps into SPIR-V and WGSL.
//!
//! The input is the machine code of AMD's RDNA 2, as in the PS5, or of NVIDIA's Maxwell, as in the
//! Switch: a bare dump, or a capture that also has pipeline state and memory. The result is a plan of
//! modules, bindings and passes.
//!
//! ```
//! use shaderlift::{Format, Input, Options};
//!
//! # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/rdna2/triangle.aco-w32/fragment.bin");
//! let dump = std::fs::read(path)?;
//! let mut options = Options::default();
//! options.to = Format::Wgsl;
//! let translation = shaderlift::translate(Input::new(&dump), &options)?;
//! let wgsl = translation.modules[0].code.text().unwrap();
//! assert!(wgsl.contains("@fragment"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The library does no I/O and has no unsafe code, and is the same natively and in WebAssembly.

#![warn(missing_docs)]

#[cfg(not(any(feature = "rdna2", feature = "maxwell")))]
compile_error!("shaderlift needs a front end: enable the `rdna2` or the `maxwell` feature");

mod back_end;
mod bind;
mod companion;
#[cfg(feature = "interpreter")]
#[doc(hidden)]
pub mod debug;
#[cfg(feature = "triage")]
#[doc(hidden)]
pub mod description;
mod diagnostic;
#[cfg(feature = "rdna2")]
mod excerpt;
#[cfg(feature = "explain")]
mod explain;
mod front_end;
mod graph;
mod input;
#[cfg(feature = "interpreter")]
mod interpret;
mod link;
mod names;
#[cfg(feature = "containers")]
mod open;
mod options;
mod origin;
mod phases;
mod pipeline;
mod plan;
mod prepare;
#[cfg(feature = "readable")]
mod readable;
mod reflect;
mod reflection;
#[cfg(feature = "scene")]
#[doc(hidden)]
pub mod scene;
mod shader;
#[cfg(feature = "triage")]
mod sidecar;
mod source_map;
#[cfg(feature = "spirv-input")]
mod spirv_input;
#[cfg(feature = "triage")]
mod stored;
#[cfg(feature = "triage")]
#[doc(hidden)]
pub mod triage;
#[cfg(test)]
#[path = "../tests/unit/typescript.rs"]
mod typescript;
#[cfg(feature = "interpreter")]
mod verify;

pub use diagnostic::{Diagnostic, Error, Severity};
#[cfg(feature = "explain")]
pub use explain::{Detail, Explanation, explain};
pub use input::{Files, Input};
#[cfg(feature = "interpreter")]
#[doc(hidden)]
pub use interpret::{Interpretation, OutputBytes, interpret, is_capture};
#[cfg(feature = "containers")]
pub use open::{Entry, Item, Omission, Opened, PackedSidecar, open, open_each};
pub use options::{Chip, Form, Format, Isa, Options, Slot, Stage, Target};
pub use origin::{Contents, Guest, Origin};
pub use plan::{Binding, BindingKind, Code, Module, Pass, Timing, Translation, Varying};
#[doc(hidden)]
pub use prepare::{Run, prepare, prepare_within};
pub use reflection::{
    BindGroupLayout, BindGroupLayoutEntry, BindingLayout, Member, ModuleInterface, PipelineInterface,
    Reflection, Resource, StageVariable,
};
#[cfg(feature = "scene")]
#[doc(hidden)]
pub use scene::{Scene, SetUp, scene};
pub use shader::{Basis, Block, Fact, Line, Listing, Shader, SpirvSummary};
#[doc(hidden)]
pub use shaderlift_job as job;
#[cfg(feature = "triage")]
#[doc(hidden)]
pub use sidecar::{Overrides, Sidecar};
pub use source_map::{Fate, Mapping, SourceMap};
#[cfg(feature = "interpreter")]
#[doc(hidden)]
pub use verify::{Difference, OutputComparison, Verdict, Verification, compare_runs};

use pipeline::Pipeline;

/// The manual's examples run as tests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/api.md")]
struct Manual;

/// Translates a dump or a capture.
///
/// Facts that the input lacks come from `options`, or are worked out or assumed;
/// [`Shader::facts`] says which.
///
/// # Errors
///
/// Returns everything that is malformed or cannot be translated, each with its offset.
pub fn translate(input: Input, options: &Options) -> Result<Translation, Error> {
    #[cfg(feature = "spirv-input")]
    if input.is_spirv() {
        return spirv_input::translate(input, options);
    }
    let mut pipeline = Pipeline::open(input, options)?;
    pipeline.translate()?;
    Ok(pipeline.finish())
}

/// Disassembles each shader of a dump or a capture, whether or not it can be translated.
///
/// # Errors
///
/// Fails if the input is neither, or an option is invalid.
pub fn disassemble(input: Input, options: &Options) -> Result<Vec<Listing>, Error> {
    #[cfg(feature = "spirv-input")]
    if input.is_spirv() {
        return spirv_input::disassemble(input, options);
    }
    let listings = Pipeline::open(input, options).map(|pipeline| pipeline.listings());
    #[cfg(feature = "rdna2")]
    let listings = listings.or_else(|error| excerpt::listings(input, options, error));
    listings
}
