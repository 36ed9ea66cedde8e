//! Explains the instructions that an emulator's log quotes. They are not a whole shader.

use shaderlift_amd::isa::{self, DecodeErrorKind, Decoder};
use shaderlift_amd::lift::{Machine, lift_step};
use shaderlift_input::{self as input, Excerpt, Source};
use shaderlift_ir::{self as ir, Code, Diagnostic};

use crate::{Basis, Error, Fact, Input, Isa, Listing, Options, Shader, Stage, pipeline, reflect};

/// One instruction, or words that are none, and what the translator makes of it.
struct Explained {
    line: input::Line,
    verdict: Diagnostic,
}

/// Fails if the source is a log, with a diagnostic for each instruction.
pub(crate) fn refuse(source: &Source, options: &Options) -> Result<(), Error> {
    let Some(explained) = explain(source, options) else { return Ok(()) };
    let partial =
        Diagnostic::error(Code::PartialShader, "a log quotes single instructions, not a whole shader")
            .help("bring a capture or the shader's dump, such as a .bin from KytyPS5's _Shaders/original");
    let verdicts = explained.into_iter().map(|Explained { line, mut verdict }| {
        verdict.instruction = Some(line.text);
        verdict.at(line.offset)
    });
    Err(Error { diagnostics: verdicts.chain([partial]).map(reflect::diagnostic).collect() })
}

/// If `error` is that refusal, the log's instructions at the addresses that it gives.
pub(crate) fn listings(input: Input, options: &Options, error: Error) -> Result<Vec<Listing>, Error> {
    if error.diagnostics.last().is_none_or(|last| last.code != Code::PartialShader.name()) {
        return Err(error);
    }
    let source = pipeline::read_entry(input, options.entry.as_deref(), &mut Vec::new())?;
    let mut lines: Vec<_> =
        explain(&source, options).ok_or(error)?.into_iter().map(|explained| explained.line).collect();
    lines.sort_by_key(|line| line.offset);
    let (stage, basis) =
        options.stage.map_or((Stage::Compute, Basis::Assumed), |stage| (stage, Basis::Given));
    let reason = "a log's instructions do not show it".into();
    let facts = vec![Fact { name: "stage".into(), value: stage.to_string(), basis, reason }];
    Ok(vec![Listing::new(
        Shader { isa: Isa::Rdna2, stage, instructions: lines.len(), facts, spirv: None },
        lines,
        &[],
    )])
}

fn explain(source: &Source, options: &Options) -> Option<Vec<Explained>> {
    let shader = source.shaders.iter().find(|shader| !shader.stated.excerpts.is_empty())?;
    let (mut code, mut explained, mut next) = (&shader.code[..], Vec::new(), 0_u32);
    for &Excerpt { offset, words } in &shader.stated.excerpts {
        let mut words = code.split_off(..words.min(code.len()))?;
        next = offset.unwrap_or(next);
        while !words.is_empty() {
            let (length, text, verdict) = explain_first(words, options);
            let line = input::Line { offset: next, words: words.split_off(..length)?.to_vec(), text };
            explained.push(Explained { line, verdict });
            next = next.wrapping_add(4 * length as u32);
        }
    }
    Some(explained)
}

/// The words that the first instruction takes, its text, and the verdict on it.
fn explain_first(words: &[u32], options: &Options) -> (usize, String, Diagnostic) {
    let chip = options.chip.and_then(|chip| isa::Chip::from_name(chip.name()));
    let decode = |lanes: u32| Decoder::new(chip, lanes == 64).decode(words, 0).map(|found| (found, lanes));
    // Most of the PS5's shaders have 64 lanes, but a mask in an odd register needs 32.
    let (instruction, lanes) = match options.wave.map_or_else(|| decode(64).or(decode(32)), decode) {
        Ok(decoded) => decoded,
        Err(error) => {
            let verdict = match error.kind {
                DecodeErrorKind::Truncated => {
                    let name = error.opcode.map_or("an instruction", isa::Opcode::name);
                    Diagnostic::error(Code::PartialShader, format!("the log quotes only the start of {name}"))
                }
                _ => Diagnostic::error(Code::InvalidInstruction, error.to_string()),
            };
            let listed: Vec<_> = words.iter().map(|word| format!("{word:#010x}")).collect();
            return (words.len(), format!(".long {}", listed.join(", ")), verdict);
        }
    };
    let lift =
        |stage| lift_step(&instruction, Machine::new(chip.unwrap_or(isa::Chip::Gfx1013), stage, lanes), &[]);
    let verdict = match lift(ir::Stage::Fragment).or_else(|_| lift(ir::Stage::Vertex)) {
        Ok(_) => {
            let message = format!("{} is translated", instruction.opcode.name());
            Diagnostic::note(Code::PartialShader, message)
        }
        Err(refusal) => refusal,
    };
    (usize::from(instruction.length) / 4, instruction.to_string(), verdict)
}
