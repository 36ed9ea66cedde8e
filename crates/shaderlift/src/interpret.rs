//! Runs a capture's machine code on the interpreter. Nothing is analysed or translated.

use serde::Serialize;
use shaderlift_amd::isa::Chip;
use shaderlift_input::Source;
use shaderlift_sim::{self as sim, Settings};

use crate::{Diagnostic, Error, Input, Options, pipeline, reflect};

/// What a run on the interpreter leaves.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Interpretation {
    /// The capture's outputs.
    pub outputs: Vec<OutputBytes>,
    /// Where an instruction's meaning is approximated.
    pub diagnostics: Vec<Diagnostic>,
}

/// One of a capture's outputs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OutputBytes {
    /// Its name in the capture.
    pub name: String,
    /// Its final contents.
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

/// Runs a capture on the CPU.
///
/// # Errors
///
/// Fails at the first instruction that cannot run, and if the options overrule any fact but the chip.
pub fn interpret(input: Input, options: &Options) -> Result<Interpretation, Error> {
    let (source, settings) = load(input, options)?;
    let outcome = sim::run(&source, settings).map_err(reflect::diagnostic)?;
    Ok(Interpretation {
        outputs: outcome
            .outputs
            .into_iter()
            .map(|sim::Output { name, bytes }| OutputBytes { name, bytes })
            .collect(),
        diagnostics: outcome.warnings.into_iter().map(reflect::diagnostic).collect(),
    })
}

/// Whether an input has memory of its own to run with.
pub fn is_capture(input: Input) -> bool {
    pipeline::read(input).is_ok_and(|source| source.memory.is_some())
}

/// Reads a capture for the interpreter, which takes no fact from the options but the chip.
pub(crate) fn load(input: Input, options: &Options) -> Result<(Source, Settings), Error> {
    options.validate()?;
    let mut facts = options.overruled_facts();
    let chip = facts.remove("chip").map(|name| {
        Chip::from_name(&name).ok_or_else(|| Error::bad_option(format!("`{name}` is not a known chip")))
    });
    if let Some(name) = facts.keys().next() {
        return Err(Error::bad_option(format!("the interpreter takes `{name}` from the capture alone")));
    }
    Ok((pipeline::read(input)?, Settings { chip: chip.transpose()?, ..Settings::default() }))
}
