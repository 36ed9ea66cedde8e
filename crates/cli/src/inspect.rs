//! The `info` and `check` commands, which translate and keep only the description.

use serde::Serialize;
use serde_json::Value;
use shaderlift::{Diagnostic, Options, Severity, Shader, Translation};

use crate::failure::{Failure, contain, for_each, print, report};
use crate::sources::Source;

/// The version of the JSON that both commands print.
const VERSION: u32 = 1;

#[derive(Serialize)]
struct CheckReport {
    version: u32,
    translated: usize,
    failed: usize,
    inputs: Vec<Checked>,
}

#[derive(Serialize)]
struct Checked {
    path: String,
    ok: bool,
    diagnostics: Vec<Diagnostic>,
}

fn translate(source: &Source, options: &Options) -> Result<Translation, Failure> {
    contain(|| source.open(|input| shaderlift::translate(input, options)))
}

fn print_json(value: &impl Serialize) -> Result<(), Failure> {
    print(&format!("{}\n", serde_json::to_string_pretty(value).expect("reports are plain data")))
}

pub fn check(sources: &[Source], options: &Options, json: bool) -> bool {
    let check_one = |source: &Source| {
        let (ok, diagnostics) = match translate(source, options) {
            Ok(translation) => (true, translation.diagnostics),
            Err(Failure(diagnostics)) => (false, diagnostics),
        };
        report(source, &diagnostics);
        Checked { path: source.path.display().to_string(), ok, diagnostics }
    };
    let inputs: Vec<_> = sources.iter().map(check_one).collect();
    let failed = inputs.iter().filter(|input| !input.ok).count();
    let summary = CheckReport { version: VERSION, translated: inputs.len() - failed, failed, inputs };
    let printed = if json { print_json(&summary) } else { print(&check_table(&summary)) };
    printed.is_ok() && failed == 0
}

fn check_table(summary: &CheckReport) -> String {
    let row = |input: &Checked| {
        let warns = input.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Warning);
        let status = match (input.ok, warns) {
            (false, _) => "failed",
            (true, true) => "warning",
            (true, false) => "ok",
        };
        format!("{status:<8} {}\n", input.path)
    };
    let rows: String = summary.inputs.iter().map(row).collect();
    format!("{rows}{} translated, {} failed\n", summary.translated, summary.failed)
}

pub fn info(sources: &[Source], options: &Options, json: bool) -> bool {
    for_each(sources, |source| {
        let outcome = translate(source, options);
        // The facts are most wanted when a wrong one has made translation fail.
        let shaders = match &outcome {
            Ok(translation) => translation.shaders.clone(),
            Err(_) => {
                let listings = source.open(|input| shaderlift::disassemble(input, options));
                listings.unwrap_or_default().into_iter().map(|listing| listing.shader).collect()
            }
        };
        if json {
            print_json(&info_json(source, &shaders, &outcome))?;
        } else {
            print(&format!("{}\n", source.path.display()))?;
            print(&shaders.iter().map(describe_shader).collect::<String>())?;
            print(&outcome.as_ref().map(describe_modules).unwrap_or_default())?;
        }
        outcome.map(|translation| report(source, &translation.diagnostics))
    })
}

/// A translation without its code.
fn info_json(source: &Source, shaders: &[Shader], outcome: &Result<Translation, Failure>) -> Value {
    let mut info = match outcome {
        Ok(translation) => {
            let mut modules = serde_json::json!(translation.modules);
            for module in modules.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
                module.remove("code");
            }
            serde_json::json!({
                "target": translation.target,
                "modules": modules,
                "bindings": translation.bindings,
                "passes": translation.passes,
                "diagnostics": translation.diagnostics,
            })
        }
        Err(Failure(diagnostics)) => serde_json::json!({ "diagnostics": diagnostics }),
    };
    info["version"] = VERSION.into();
    info["path"] = source.path.display().to_string().into();
    info["ok"] = outcome.is_ok().into();
    info["shaders"] = serde_json::json!(shaders);
    info
}

fn describe_shader(shader: &Shader) -> String {
    let facts = shader.facts.iter();
    let rows = facts
        .map(|fact| [fact.name.clone(), fact.value.clone(), fact.basis.to_string(), fact.reason.clone()]);
    format!(
        "\n{} {} shader, {} instructions\n{}",
        shader.isa,
        shader.stage,
        shader.instructions,
        table(rows.collect())
    )
}

fn describe_modules(translation: &Translation) -> String {
    let mut text = String::new();
    for (index, module) in translation.modules.iter().enumerate() {
        text += &format!("\nmodule {}: {} shader in {} form", module.name, module.stage, module.form);
        if let Some([x, y, z]) = module.workgroup_size {
            text += &format!(", workgroups of {x},{y},{z}");
        }
        let bindings = translation.bindings.iter().filter(|binding| binding.module == index).map(|binding| {
            let kind = format!("{}{}", binding.kind, if binding.writable { ", written" } else { "" });
            [
                format!("binding {}.{}", binding.group, binding.binding),
                kind,
                binding.name.clone(),
                binding.description.clone(),
            ]
        });
        let varyings =
            [("input", &module.inputs), ("output", &module.outputs)].into_iter().flat_map(|(side, list)| {
                list.iter()
                    .map(move |varying| [format!("{side} {}", varying.location), varying.description.clone()])
            });
        text += &format!("\n{}{}", table(bindings.collect()), table(varyings.collect()));
    }
    text
}

fn table<const COLUMNS: usize>(rows: Vec<[String; COLUMNS]>) -> String {
    let widths: [usize; COLUMNS] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    let line = |row: &[String; COLUMNS]| {
        let cells: String = row.iter().zip(widths).map(|(cell, width)| format!("  {cell:width$}")).collect();
        format!("{}\n", cells.trim_end())
    };
    rows.iter().map(line).collect()
}
