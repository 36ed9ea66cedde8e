//! Translates a program, runs the translation, and compares the result with the interpreter's.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use shaderlift::debug::{Snapshot, prepare_with_snapshots};
use shaderlift::{Error, Form, Format, Run};

use crate::hosts::{Device, validate};
use crate::{Host, Program, phases};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Agrees(Form),
    Refused(String),
    /// The phase or the host after which things went wrong, and how.
    Wrong {
        culprit: String,
        fault: String,
    },
    /// The program does not assemble or end, or its result depends on the order of its threads.
    IllDefined,
}

pub struct Checker {
    host: Host,
    device: Option<Device>,
    /// Whether the translation is readable WGSL.
    pub is_readable: bool,
    /// Whether SPIR-V goes through spirv-val, which takes as long as running it.
    pub validates: bool,
    /// For tests of the checker: overrules the translator's choice.
    pub form: Option<Form>,
}

impl Checker {
    pub fn new(host: Host) -> Result<Self, String> {
        Ok(Checker { host, device: Device::open(host)?, is_readable: false, validates: false, form: None })
    }

    /// Checks a program that may have been edited.
    pub fn check(&mut self, program: &Program) -> Outcome {
        let Ok(capture) = program.capture() else { return Outcome::IllDefined };
        match [false, true].map(|is_contrary| capture.interpret(is_contrary)) {
            [Ok(Some(expected)), Ok(Some(contrary))] if expected == contrary => {
                self.check_against(program, &expected)
            }
            _ => Outcome::IllDefined,
        }
    }

    pub fn check_against(&mut self, program: &Program, expected: &[u8]) -> Outcome {
        let Ok(capture) = program.capture() else { return Outcome::IllDefined };
        let mut options = capture.options();
        (options.readable, options.form) = (self.is_readable, self.form);
        options.to = if self.is_readable || self.host == Host::Chromium { Format::Wgsl } else { Format::Spv };
        let prepare = || capture.with_input(|input| prepare_with_snapshots(input, &options));
        let (run, snapshots) = match catch_unwind(AssertUnwindSafe(prepare)) {
            Ok(Ok(prepared)) => prepared,
            Ok(Err(error)) => return refusal(&error),
            Err(_) => return Outcome::Wrong { culprit: "translator".into(), fault: "it panicked".into() },
        };
        match self.compare(&run, &snapshots, expected) {
            Ok(()) => Outcome::Agrees(run.translation.modules[0].form),
            Err((culprit, fault)) => Outcome::Wrong { culprit, fault },
        }
    }

    fn compare(
        &mut self,
        run: &Run,
        snapshots: &[Snapshot],
        expected: &[u8],
    ) -> Result<(), (String, String)> {
        let blame_phase = || phases::first_wrong(run, snapshots, expected);
        let Some(device) = &mut self.device else { return blame_phase().map_or(Ok(()), Err) };
        if self.validates && self.host == Host::Vulkan {
            validate(&run.translation.modules[0].code.to_bytes())
                .map_err(|fault| ("spirv-val".into(), fault))?;
        }
        let outcome = device.run(&run.job).and_then(|readbacks| compare_output(run, &readbacks, expected));
        outcome.map_err(|fault| blame_phase().unwrap_or((format!("back end or {:?}", self.host), fault)))
    }
}

fn refusal(error: &Error) -> Outcome {
    match error.diagnostics.iter().find(|diagnostic| diagnostic.code == "internal") {
        Some(fault) => Outcome::Wrong { culprit: "translator".into(), fault: fault.message.clone() },
        None => Outcome::Refused(error.to_string()),
    }
}

pub(crate) fn compare_output(run: &Run, readbacks: &[Vec<u8>], expected: &[u8]) -> Result<(), String> {
    let output = run.outputs[0].assemble(readbacks).filter(|output| output.len() == expected.len());
    let output = output.ok_or("the output has the wrong size")?;
    let words = |bytes: &[u8]| Vec::from_iter(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes));
    match words(&output).into_iter().zip(words(expected)).enumerate().find(|(_, (got, want))| got != want) {
        Some((index, (got, want))) => Err(format!("word {index} is {got:#x}, and should be {want:#x}")),
        None => Ok(()),
    }
}

impl Outcome {
    /// Whether both could be one fault.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Wrong { culprit, .. }, Self::Wrong { culprit: other, .. }) => culprit == other,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Agrees(form) => write!(out, "agrees, in {form} form"),
            Self::Refused(error) => write!(out, "refused: {error}"),
            Self::Wrong { culprit, fault } => write!(out, "wrong after `{culprit}`: {fault}"),
            Self::IllDefined => write!(out, "has no one right result"),
        }
    }
}
