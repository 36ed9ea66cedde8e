//! Prints a program as WGSL or GLSL that people can read, and that does what its SPIR-V does.
//!
//! ```text
//! tree -> import -> prune -> types -> vectors -> layout -> source -> names -> write
//!         '------------- a graph of values -------------'  '---- statements ----'
//! ```

mod graph;
mod helpers;
mod import;
mod keywords;
mod layout;
mod marks;
mod names;
mod operation;
mod ports;
mod prune;
mod slice;
mod source;
mod types;
mod vectors;
mod write;

use std::collections::BTreeMap;

use shaderlift_ir::trace::Mark;
use shaderlift_ir::{Capabilities, Code, Diagnostic, Program, ResourceKind, Stage, Tree};

use import::Imported;
use slice::Slice;
pub use slice::has_slice;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Wgsl,
    /// GLSL 4.60 for Vulkan.
    Glsl,
    /// GLSL ES 3.00 for WebGL 2.
    GlslEs,
}

impl Dialect {
    /// How deep branches and loops may nest. Chromium takes 62 levels.
    fn max_nesting(self) -> usize {
        if self == Self::Glsl { 250 } else { 60 }
    }

    /// The most workgroups along an axis.
    fn max_groups(self) -> u32 {
        if self == Self::Glsl { i32::MAX as u32 } else { 65535 }
    }
}

#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub dialect: Dialect,
    /// The module's name, which an entry of `names` may start with to hold for it alone.
    pub module: &'a str,
    /// The caller's names, each under the generated one.
    pub names: &'a BTreeMap<String, String>,
    /// One of [`Printed::slices`], perhaps with a component. A module without that is printed whole.
    pub slice: Option<&'a str>,
    /// Whether to fill [`Printed::marks`].
    pub marks: bool,
}

pub struct Printed {
    pub text: String,
    /// The line of each value of the IR.
    pub marks: Vec<Mark>,
    /// What [`Settings::names`] can replace.
    pub names: Vec<String>,
    /// The outputs, and the resources that are written.
    pub slices: Vec<String>,
    /// Says what is left to the host, if anything is.
    pub note: Option<Diagnostic>,
}

/// An error that names something that GLSL ES lacks.
fn lacks(feature: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(Code::UnsupportedByTarget, format!("GLSL ES 3.00 lacks {feature}"))
        .help("print GLSL for Vulkan, or WGSL")
}

/// Prints a program that has been legalized for the dialect's target. Every resource is declared.
pub fn print(program: &Program, tree: &Tree, settings: Settings) -> Result<Printed, Diagnostic> {
    let dialect = settings.dialect;
    check(program, dialect)?;
    let choices = slice::choices(program, dialect);
    let slice = settings.slice.and_then(|wanted| slice::find(&choices, wanted));
    let Imported { mut graph, ports, nodes, is_strict, leaves_nans } =
        import::import(program, tree, dialect, slice.and_then(Slice::lane))?;
    prune::prune(&mut graph, |node| slice::keeps(slice, node.op));
    types::choose(&mut graph);
    vectors::regroup(&mut graph, dialect, is_strict, &program.function, &nodes);
    let layouts = layout::lay_out(&mut graph, &program.interface);
    vectors::spelling::respell(&mut graph, !is_strict);
    let source = source::write_out(&graph, dialect.max_nesting());
    let mut names = names::generate(&program.interface, &ports, &layouts, &source, dialect);
    names.rename(settings.names, settings.module, &ports, dialect);
    let module = write::Module {
        program,
        dialect,
        is_strict,
        ports: &ports,
        layouts: &layouts,
        source: &source,
        names: &names,
    };
    let (text, lines) = write::write(module)?;
    let note = |offset| {
        Diagnostic::note(
            Code::Approximated,
            "readable source leaves NaNs in `min`, `max`, `clamp` and `log2` to the host",
        )
        .at(offset)
        .help("translate without `readable` if the shader must meet NaNs as the hardware does")
    };
    Ok(Printed {
        marks: if settings.marks {
            marks::of_values(&program.function, tree, &graph, &nodes, &lines)
        } else {
            Vec::new()
        },
        names: names.replaceable(&text),
        text,
        slices: choices.into_iter().map(|(name, _)| name).collect(),
        note: leaves_nans.map(note),
    })
}

fn check(program: &Program, dialect: Dialect) -> Result<(), Diagnostic> {
    if dialect == Dialect::GlslEs && program.stage == Stage::Compute {
        return Err(lacks("compute shaders, which geometry, tessellation and mesh stages also become"));
    }
    let shared = program.interface.resources.iter().map(|resource| match resource.kind {
        ResourceKind::Shared { words } => u64::from(words.max(1)).next_multiple_of(4) * 4,
        _ => 0,
    });
    let capabilities = if dialect == Dialect::Glsl { Capabilities::VULKAN } else { Capabilities::WEBGPU };
    let (needed, limit) = (shared.sum::<u64>(), u64::from(capabilities.shared_words) * 4);
    if needed > limit {
        let message =
            format!("the shader needs {needed} bytes of workgroup memory, and the target has {limit}");
        return Err(Diagnostic::error(Code::UnsupportedByTarget, message).help("run it on the interpreter"));
    }
    Ok(())
}
