//! Turns the analysed shaders of an input into host programs, with their resources bound.

use shaderlift_input::{Basis, Source};
use shaderlift_ir::{Capabilities, Code, Diagnostic, Program, Severity, Stage, simplify_flow};
use shaderlift_stages::{AfterPhase, Module};

use crate::abi::fragment::cancel_w;
use crate::{Analysis, resolve, stages};

/// Assumptions that change a result whenever they are wrong.
const RISKY_FACTS: [&str; 11] = [
    "stage",
    "workgroup-size",
    "inputs",
    "outputs",
    "input-vertices",
    "output-vertices",
    "max-vertices",
    "invocations",
    "domain",
    "spacing",
    "program-offset",
];

/// Gives the modules in the order in which they run, or `None` after adding errors to `diagnostics`.
pub fn translate(
    source: &Source,
    analyses: &mut [Analysis],
    capabilities: &Capabilities,
    diagnostics: &mut Vec<Diagnostic>,
    after_phase: AfterPhase,
) -> Option<Vec<Module>> {
    let has_failed =
        |found: &[(usize, Diagnostic)]| found.iter().any(|(_, found)| found.severity == Severity::Error);
    let of_flow = analyses
        .iter()
        .flat_map(|shader| shader.flow.diagnostics.iter().map(|fault| (shader.index, fault.clone())));
    let mut found: Vec<(usize, Diagnostic)> = of_flow.collect();
    let mut modules = stages::plan(source, analyses, &mut found).unwrap_or_else(|fault| {
        found.push((0, fault));
        Vec::new()
    });
    // A function is lifted once for each call.
    found.sort_by(|(x, first), (y, second)| {
        (x, first.offset, &first.message).cmp(&(y, second.offset, &second.message))
    });
    found.dedup();
    if !has_failed(&found) {
        found.extend(analyses.iter().flat_map(assumptions));
        for Module { shader, program, .. } in &mut modules {
            let mut notes = Vec::new();
            let bound = bind(source, &mut analyses[*shader], program, capabilities, &mut notes, after_phase);
            found.extend(notes.into_iter().chain(bound.err()).map(|note| (*shader, note)));
        }
    }
    let succeeded = !has_failed(&found);
    for (shader, mut diagnostic) in found {
        analyses[shader].annotate(&mut diagnostic);
        diagnostics.push(diagnostic);
    }
    succeeded.then_some(modules)
}

/// Simplifies a program, and replaces its handles and addresses by bindings.
fn bind(
    source: &Source,
    analysis: &mut Analysis,
    program: &mut Program,
    capabilities: &Capabilities,
    notes: &mut Vec<Diagnostic>,
    after_phase: AfterPhase,
) -> Result<(), Diagnostic> {
    after_phase("lift", &program.function);
    simplify_flow(&mut program.function)?;
    if program.stage == Stage::Fragment {
        cancel_w(&mut program.function);
    }
    after_phase("interface", &program.function);
    let (state, pipeline) = (source.shaders[analysis.index].maxwell.as_ref(), source.maxwell.as_ref());
    let context = resolve::Context {
        guest: &analysis.guest(source),
        capabilities,
        stated: &source.shaders[analysis.index].stated,
        handle_slot: analysis.machine.texture_handle_slot,
        shared_bytes: state
            .and_then(|state| state.shared_memory_size)
            .or(analysis.facts.overruled("shared-bytes")?),
        local_bytes: state
            .and_then(|state| state.local_memory_size)
            .or(analysis.header.map(|header| header.local_bytes()))
            .or(analysis.facts.overruled("local-bytes")?),
        textures: pipeline.map_or(&[], |pipeline| &pipeline.textures),
        samplers: pipeline.map_or(&[], |pipeline| &pipeline.samplers),
        facts: &mut analysis.facts,
    };
    resolve::resolve(program, context, notes)?;
    after_phase("resolve", &program.function);
    Ok(())
}

fn assumptions(analysis: &Analysis) -> impl Iterator<Item = (usize, Diagnostic)> {
    let assumed = analysis.facts.list().iter().filter(|fact| fact.basis == Basis::Assumed);
    let is_risky = |name: &str| RISKY_FACTS.contains(&name) || name.starts_with("jump-table-");
    assumed.filter(move |fact| is_risky(&fact.name)).map(|fact| {
        let message = format!("assuming that `{}` is {}: {}", fact.name, fact.value, fact.reason);
        let warning = Diagnostic::warning(Code::AssumedFact, message);
        (analysis.index, warning.help("set this fact in the options, or bring a capture"))
    })
}
