//! Translates console shader dumps into SPIR-V and WGSL.

#![warn(missing_docs)]

mod diagnostic;
mod input;
mod options;
mod plan;
mod run;
mod shader;

pub use diagnostic::{Diagnostic, Error, Severity};
pub use input::{Files, Input};
pub use options::{Chip, Form, Format, Isa, Options, Stage, Target};
pub use plan::{Binding, BindingKind, Code, Module, Pass, Timing, Translation, Varying};
pub use shader::{Basis, Fact, Line, Listing, Shader};
#[doc(hidden)]
pub use {run::Run, shaderlift_job as job};

fn unwired<T>(input: Input, _: &Options) -> Result<T, Error> {
    let _ = input.files;
    Err(Diagnostic::error("no-front-end", "no front end is built in").into())
}

/// Translates a dump or a capture.
pub fn translate(input: Input, options: &Options) -> Result<Translation, Error> {
    unwired(input, options)
}

/// Disassembles each shader of a dump or a capture, whether or not it can be translated.
pub fn disassemble(input: Input, options: &Options) -> Result<Vec<Listing>, Error> {
    unwired(input, options)
}

/// Translates an input and binds its resources, ready for a runner.
#[doc(hidden)]
pub fn prepare(input: Input, options: &Options) -> Result<Run, Error> {
    unwired(input, options)
}
