//! Rewrites a stranger's module into the part of SPIR-V that naga translates faithfully.
//!
//! naga accepts some instructions and gives them another meaning, and recurses over others without
//! a limit. Each of those is either replaced here by instructions that mean the same, or refused.

mod arithmetic;
mod atomics;
mod check;
mod constants;
mod copies;
mod declarations;
mod editor;
mod expressions;
mod flow;
mod images;
mod operands;
mod stand_ins;
mod unused;

use shaderlift_ir::{Code, Diagnostic, Stage};

use crate::index::Index;
use crate::interface::{EntryPoint, entry_points};
use crate::{Instruction, Module};
use editor::Editor;

/// A module with one entry point.
pub struct Portable {
    pub module: Module,
    /// What differs from the original.
    pub diagnostics: Vec<Diagnostic>,
}

pub struct Settings<'a> {
    /// A compare-exchange goes into a function whose name starts with this, which the caller must
    /// keep from failing spuriously.
    pub strong_swap: &'a str,
    /// How deep branches and loops may nest.
    pub max_nesting: usize,
    pub preview: Option<Preview>,
}

/// Asks for a module that needs no vertex attributes.
#[derive(Clone, Copy)]
pub struct Preview {
    /// The most turns that an invocation takes, in all its loops together.
    pub loop_limit: Option<u32>,
}

pub fn make_portable(
    module: &Module,
    entry: &EntryPoint,
    settings: &Settings,
) -> Result<Portable, Diagnostic> {
    let module = unused::remove(module, entry)?;
    let index = Index::new(&module);
    check::check(&module, &index)?;
    operands::check(&module, &index)?;
    let mut e = Editor::new(&module, &index);
    e.functions.iter().try_for_each(|function| flow::check(function, settings.max_nesting))?;
    declarations::rewrite(&mut e, entry.stage)?;
    if settings.preview.is_some() && entry.stage == Stage::Vertex {
        stand_ins::make_up_attributes(&mut e)?;
    }
    if let Some(limit) = settings.preview.and_then(|preview| preview.loop_limit) {
        stand_ins::limit_loops(&mut e, limit)?;
    }
    images::separate_samplers(&mut e)?;
    e.rewrite_functions(images::rewrite)?;
    e.rewrite_functions(flow::rewrite)?;
    flow::join_barriers(&mut e)?;
    copies::expand(&mut e)?;
    e.rewrite_functions(arithmetic::rewrite)?;
    e.rewrite_functions(|e, instruction| atomics::rewrite(e, instruction, settings.strong_swap))?;
    constants::hide(&mut e)?;
    expressions::cut(&mut e)?;
    let (module, diagnostics) = e.finish(&module);
    Ok(Portable { module: unused::remove(&module, &entry_points(&module)[0])?, diagnostics })
}

/// The error for something that has no faithful translation.
fn refuse(instruction: &Instruction, what: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(Code::UnsupportedByTarget, format!("naga cannot translate {what} faithfully"))
        .help("change the module, or keep it as SPIR-V")
        .at(instruction.offset)
}

/// The error for a module that is larger than naga can safely take.
fn too_large(instruction: &Instruction, message: String) -> Diagnostic {
    Diagnostic::error(Code::LimitExceeded, message).help("keep the module as SPIR-V").at(instruction.offset)
}

fn ill_formed(instruction: &Instruction, fault: &str) -> Diagnostic {
    crate::module::malformed(format!("an {} {fault}", instruction.name())).at(instruction.offset)
}
