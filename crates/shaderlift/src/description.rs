//! What the native command and the npm package's share: their text, and their rules for names.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::{Value, json};
use shaderlift_input::container::is_by_product;

use crate::{Diagnostic, Error, Input, Line, Listing, Options, Shader, Sidecar, SpirvSummary, Translation};

/// The version of the JSON that `info` prints.
const VERSION: u32 = 1;

/// Escapes the characters with which a name could move a terminal's cursor or reorder its line.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_hazard = |character: char| {
        character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(is_hazard) {
        return text.into();
    }
    let show = |character: char| match is_hazard(character) {
        true => character.escape_default().to_string(),
        false => character.into(),
    };
    text.chars().map(show).collect()
}

fn printable_lines(text: &str) -> String {
    text.lines().map(|line| format!("{}\n", printable(line))).collect()
}

/// Diagnostics, each after its input's path.
pub fn diagnostics(path: &str, diagnostics: &[Diagnostic]) -> String {
    let path = printable(path);
    diagnostics.iter().map(|found| format!("{path}: {}", printable_lines(&found.to_string()))).collect()
}

/// One instruction a line. Each shader has a heading, unless there is one and its input `is_alone`.
pub fn listings(path: &str, is_alone: bool, listings: &[Listing]) -> String {
    let path = (listings.len() > 1 || !is_alone).then_some(path);
    let line = |line: &Line| {
        let words: String = line.words.iter().map(|word| format!(" {word:08x}")).collect();
        format!("{:<63} ; {:04x}:{words}\n", printable(&line.text), line.offset)
    };
    let listing = |listing: &Listing| {
        let heading = path.map(|path| format!("; {}: {}\n", printable(path), listing.shader.stage));
        heading.into_iter().chain(listing.lines.iter().map(line)).collect::<String>()
    };
    listings.iter().map(listing).collect()
}

/// Whether the search of a folder leaves out a file of this name.
pub fn is_passed_over(name: &str) -> bool {
    name.starts_with('.') || name.to_ascii_lowercase().ends_with(Sidecar::SUFFIX) || is_by_product(name)
}

/// What an entry's outputs are called below its container's folder: its path, without a file's extension.
pub fn output_stem<'a>(path: &'a str, format: &str) -> &'a str {
    const EXTENSIONS: [&str; 10] =
        ["ags", "bin", "co", "cubin", "dksh", "elf", "header", "hsaco", "sb", "spv"];
    let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
    match file.rsplit_once('.') {
        _ if file.eq_ignore_ascii_case("capture.json") => folder,
        Some((_, extension)) if format == "dump" || EXTENSIONS.contains(&extension) => {
            path[..path.len() - extension.len()].trim_end_matches(['.', ' '])
        }
        _ => path,
    }
}

/// What is known of an input, whether or not it translates.
pub struct Info {
    shaders: Vec<Shader>,
    /// Its translation.
    pub outcome: Result<Translation, Error>,
}

impl Info {
    /// Translates an input.
    pub fn of(input: Input, options: &Options) -> Self {
        let outcome = crate::translate(input, options);
        // The facts are most wanted when a wrong one has made translation fail.
        let shaders = match &outcome {
            Ok(translation) => translation.shaders.clone(),
            Err(_) => {
                let listings = crate::disassemble(input, options).unwrap_or_default();
                listings.into_iter().map(|listing| listing.shader).collect()
            }
        };
        Self { shaders, outcome }
    }

    /// Of an input that could not be opened.
    pub fn unopened(diagnostics: Vec<Diagnostic>) -> Self {
        Self { shaders: Vec::new(), outcome: Err(Error { diagnostics }) }
    }

    /// Its errors, warnings and notes.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        self.outcome.as_ref().map_or_else(|error| &error.diagnostics, |translation| &translation.diagnostics)
    }

    /// The facts, modules and bindings, as tables or as JSON.
    pub fn describe(&self, path: &str, as_json: bool) -> String {
        if as_json {
            return format!("{:#}\n", self.json(path));
        }
        let shaders: String = self.shaders.iter().map(describe_shader).collect();
        let modules = self.outcome.as_ref().map(describe_modules).unwrap_or_default();
        format!("{}\n{}", printable(path), printable_lines(&(shaders + &modules)))
    }

    /// A translation without its code.
    fn json(&self, path: &str) -> Value {
        let mut info = json!({
            "version": VERSION,
            "path": path,
            "ok": self.outcome.is_ok(),
            "shaders": self.shaders,
            "diagnostics": self.diagnostics(),
        });
        if let Ok(translation) = &self.outcome {
            let mut modules = json!(translation.modules);
            for module in modules.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
                module.remove("code");
            }
            info["modules"] = modules;
            info["target"] = json!(translation.target);
            info["bindings"] = json!(translation.bindings);
            info["passes"] = json!(translation.passes);
        }
        info
    }
}

fn describe_shader(shader: &Shader) -> String {
    let facts = shader.facts.iter();
    let rows = facts
        .map(|fact| [fact.name.clone(), fact.value.clone(), fact.basis.to_string(), fact.reason.clone()]);
    format!(
        "\n{} {} shader, {} instructions\n{}{}",
        shader.isa,
        shader.stage,
        shader.instructions,
        table(rows.collect()),
        shader.spirv.as_ref().map(describe_spirv).unwrap_or_default()
    )
}

fn describe_spirv(summary: &SpirvSummary) -> String {
    let counted = |counts: &BTreeMap<String, usize>| {
        let mut counts: Vec<_> = counts.iter().collect();
        counts.sort_by_key(|&(_, count)| Reverse(count));
        counts.iter().map(|(name, count)| format!("{name} {count}")).collect::<Vec<_>>().join(", ")
    };
    let rows = [
        ("capabilities", summary.capabilities.join(", ")),
        ("extensions", summary.extensions.join(", ")),
        ("results", format!("{}, of which {} have a type", summary.results, summary.typed_results)),
        ("classes", counted(&summary.classes)),
        ("scopes", counted(&summary.scopes)),
        ("image operands", counted(&summary.image_operands)),
        ("opcodes", counted(&summary.opcodes)),
    ];
    let rows = rows.into_iter().filter(|row| !row.1.is_empty()).map(|(label, text)| [label.into(), text]);
    format!("\n{}", table(rows.collect()))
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
    let widths: [usize; COLUMNS] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].len()).max().unwrap_or(0).min(u16::MAX.into())
    });
    let line = |row: &[String; COLUMNS]| {
        let cells: String = row.iter().zip(widths).map(|(cell, width)| format!("  {cell:width$}")).collect();
        format!("{}\n", cells.trim_end())
    };
    rows.iter().map(line).collect()
}
