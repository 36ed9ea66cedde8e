//! Writes the text of a module. What differs between dialects is chosen where it is written.

mod expressions;
mod glsl;
mod literals;
mod resources;
mod statements;
mod wgsl;

use std::collections::BTreeSet;

use shaderlift_ir::{Diagnostic, Program, Stage};

use crate::Dialect;
use crate::graph::Id;
use crate::helpers::{self, Helpers};
use crate::layout::Layout;
use crate::names::Names;
use crate::operation::{Function, Op, Ty};
use crate::ports::Ports;
use crate::source::{Source, Statement, walk};

/// All that is known of a module when it is written.
#[derive(Clone, Copy)]
pub(crate) struct Module<'a> {
    pub program: &'a Program,
    pub dialect: Dialect,
    pub is_strict: bool,
    pub ports: &'a Ports<'a>,
    pub layouts: &'a [Layout],
    pub source: &'a Source,
    pub names: &'a Names,
}

/// A node, the line from 1 where it is written, and whether the line branches on it.
pub(crate) type NodeLine = (Id, u32, bool);

/// What the statements use.
#[derive(Default)]
struct Survey {
    inputs: BTreeSet<u8>,
    /// Each texture with each of its samplers.
    pairs: BTreeSet<(u16, u16)>,
    is_mutable: Vec<bool>,
    needs_quads: bool,
    discards: bool,
    votes: bool,
    fences: u16,
}

struct Writer<'a> {
    module: Module<'a>,
    survey: Survey,
    helpers: Helpers,
    /// The lines of the entry point's body.
    lines: Vec<String>,
    depth: usize,
    marks: Vec<NodeLine>,
}

pub(crate) fn write(module: Module) -> Result<(String, Vec<NodeLine>), Diagnostic> {
    let helpers = Helpers::new(module.dialect);
    let mut writer = Writer {
        module,
        survey: survey(module.source),
        helpers,
        lines: Vec::new(),
        depth: 1,
        marks: Vec::new(),
    };
    writer.body();
    let body: String = writer.lines.iter().flat_map(|line| [line, "\n"]).collect();
    let helpers = writer.helpers.texts.join("\n\n");
    // The entry point comes first where the language allows.
    let (head, tail) = match module.dialect {
        Dialect::Wgsl => {
            (writer.wgsl_sections(), if helpers.is_empty() { helpers } else { format!("\n{helpers}\n") })
        }
        _ => (writer.glsl_sections(&body, helpers)?, String::new()),
    };
    let head = head.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n\n") + "\n";
    let first_line = head.lines().count() as u32 + 1;
    writer.marks.iter_mut().for_each(|mark| mark.1 += first_line);
    Ok((format!("{head}{body}}}\n{tail}"), writer.marks))
}

fn survey(source: &Source) -> Survey {
    let mut survey = Survey { is_mutable: vec![false; source.locals.len()], ..Survey::default() };
    walk(&source.body, &mut |statement: &Statement| {
        statement
            .assignments()
            .for_each(|assignment| survey.is_mutable[assignment.local as usize] |= !assignment.declares);
        for expression in statement.expressions() {
            expression.walk(&mut |part| match part.op {
                Op::Input(port) => drop(survey.inputs.insert(port)),
                Op::Image { function, image, sampler: Some(sampler) } => {
                    survey.pairs.insert((image, sampler));
                    survey.needs_quads |=
                        !["Level", "Lod", "Grad", "Gather"].iter().any(|word| function.contains(word));
                }
                Op::Call(Function::Derivative(_)) => survey.needs_quads = true,
                Op::Discard => survey.discards = true,
                Op::GroupAny => survey.votes = true,
                Op::Barrier(fences) => survey.fences |= fences,
                _ => {}
            });
        }
    });
    survey
}

impl Writer<'_> {
    fn is_wgsl(&self) -> bool {
        self.module.dialect == Dialect::Wgsl
    }

    fn stage(&self) -> Stage {
        self.module.program.stage
    }

    fn ty(&self, ty: impl Into<Ty>) -> String {
        if self.is_wgsl() { helpers::wgsl_type(ty) } else { helpers::glsl_type(ty) }
    }

    fn line(&mut self, text: impl AsRef<str>) {
        self.lines.push("    ".repeat(self.depth) + text.as_ref());
    }

    /// Notes that a node is on the line that comes next.
    fn mark(&mut self, node: Option<Id>, is_test: bool) {
        self.marks.extend(node.map(|node| (node, self.lines.len() as u32, is_test)));
    }
}
