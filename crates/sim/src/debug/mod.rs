//! Records one wave for a debugger.
//!
//! A run is deterministic, so nothing is kept between calls. [`trace`] follows the wave to its end and keeps
//! four bytes a step: enough to find breakpoints in either direction. [`stretch`] runs it again, and keeps
//! the registers for a few thousand steps.

mod probe;
mod recorder;

use serde::{Deserialize, Serialize};
use shaderlift_input::{Source, Work};
use shaderlift_ir::{Code, Diagnostic, Stage};

use crate::gpu::Gpu;
use crate::{Result, Settings};
pub(crate) use probe::Probe;
pub(crate) use recorder::{Executed, Watched};
use recorder::{Goal, Recorder};

/// The most steps of a wave that are traced.
pub const MAX_STEPS: u32 = 1 << 22;
/// The steps in a [`Stretch`].
pub const STRETCH_STEPS: u32 = 4096;

/// The thread whose wave is followed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
pub enum Subject {
    /// One of the fragments at a pixel, in the order of drawing; unless chosen, the one that shows.
    Pixel { x: u32, y: u32, fragment: Option<u32> },
    /// A compute thread, by its global ID. Its workgroup runs alone, unless it has atomics on memory.
    Thread {
        id: [u32; 3],
        #[serde(default)]
        after_earlier_groups: bool,
    },
    /// A vertex, in whichever shader fetches it.
    Vertex { vertex: u32, instance: u32 },
    /// A wave of any stage, in the order of launching.
    Wave {
        stage: Stage,
        index: u32,
        #[serde(default)]
        lane: u8,
    },
    /// The last thread to write a 32-bit word of an output.
    Word { output: String, index: u32 },
}

/// A wave's whole life. Step n is the state before the nth instruction that it runs.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Trace {
    /// The subject with nothing left to choose, for [`stretch`].
    pub subject: Subject,
    pub stage: Stage,
    pub lanes: u8,
    /// The subject's own lane.
    pub lane: u8,
    /// The offset of each step's instruction, as little-endian words.
    #[serde(with = "serde_bytes")]
    pub path: Vec<u8>,
    /// Each instruction on the path, once, by offset.
    pub instructions: Vec<Instruction>,
    /// Those that the wave uses.
    pub registers: Vec<Register>,
    /// For each lane, the first step whose float arithmetic leaves it a NaN.
    pub first_nans: Vec<Option<u32>>,
    /// For a word, the last step that writes it.
    pub writing_step: Option<u32>,
    /// For a pixel, whether each fragment at it was written.
    pub fragments: Vec<bool>,
    /// For a pixel, where each lane is.
    pub pixels: Vec<[u32; 2]>,
    /// Warnings, and the error that cut the wave short if one did.
    pub diagnostics: Vec<Diagnostic>,
    /// The first steps.
    pub stretch: Stretch,
}

#[derive(Clone, Debug, Serialize)]
pub struct Instruction {
    pub offset: u32,
    pub text: String,
    /// The numbers of the registers that it reads or writes.
    pub registers: Vec<u16>,
    /// Whether it ever exported or stored anything.
    pub writes: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Register {
    pub number: u16,
    pub name: String,
    pub kind: RegisterKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum RegisterKind {
    /// A word for each lane.
    Vector,
    /// One word.
    Scalar,
    /// 0 or 1 for each lane.
    Mask,
    /// One 0 or 1.
    Flag,
}

/// The state at one step, and what the following ones do to it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Stretch {
    pub first: u32,
    /// Every register, by number.
    pub registers: Vec<Vec<u32>>,
    pub stack: Vec<Waiting>,
    pub steps: Vec<Step>,
}

/// What one instruction did.
#[derive(Clone, Debug, Serialize)]
pub struct Step {
    pub changes: Vec<Change>,
    pub writes: Vec<Write>,
    /// The new stack, if it changed.
    pub stack: Option<Vec<Waiting>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Change {
    pub register: u16,
    pub values: Vec<u32>,
}

/// The words that an instruction sent to one place. The three lists run in parallel.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Write {
    /// Such as `color0.r`, `shared`, or the name of a piece of memory.
    pub target: String,
    pub lanes: Vec<u8>,
    pub values: Vec<u32>,
    /// In bytes from the target's start. An export has none.
    pub offsets: Vec<u64>,
}

/// An entry of a Maxwell warp's reconvergence stack. Lists have the top one first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Waiting {
    /// The instruction that sends lanes here.
    pub kind: &'static str,
    pub target: u32,
    pub lanes: u32,
}

/// Follows a subject's wave to its end. A fault in that wave ends the trace, and is among its diagnostics.
pub fn trace(source: &Source, settings: Settings, subject: Subject) -> Result<Trace> {
    let (mut subject, address) = match subject {
        Subject::Word { output, index } => find_writer(source, settings, &output, index)?,
        other => (other, None),
    };
    loop {
        let goal = Goal { first: 0, is_whole: true, address };
        let (probe, warnings, outcome) = observe(source, settings, Probe::new(subject.clone(), goal))?;
        match &mut subject {
            Subject::Thread { after_earlier_groups, .. } if probe.needs_earlier_groups => {
                *after_earlier_groups = true;
            }
            _ => return probe.into_trace(warnings, outcome),
        }
    }
}

/// The steps from `first` on. `subject` is a [`Trace::subject`].
pub fn stretch(source: &Source, settings: Settings, subject: Subject, first: u32) -> Result<Stretch> {
    let goal = Goal { first, is_whole: false, address: None };
    let (probe, warnings, outcome) = observe(source, settings, Probe::new(subject, goal))?;
    let stretch = probe.into_trace(warnings, outcome)?.stretch;
    if stretch.registers.is_empty() {
        return Err(no_subject(format!("the wave has no step {first}"), "ask for a step on its path"));
    }
    Ok(stretch)
}

/// Gives the probe back, with the run's warnings and the error that ended it.
fn observe(
    source: &Source,
    settings: Settings,
    probe: Probe,
) -> Result<(Probe, Vec<Diagnostic>, Option<Diagnostic>)> {
    let mut gpu = Gpu::new(source, settings)?;
    gpu.evaluator.journal.is_kept = true;
    gpu.probe = Some(probe);
    let fault = crate::execute(&mut gpu, source).err().filter(|error| error.code != Code::Stopped);
    Ok((gpu.probe.expect("a run keeps its probe"), gpu.warnings, fault))
}

/// The subject that writes a word last, and the word's address if it lies in memory.
fn find_writer(
    source: &Source,
    settings: Settings,
    output: &str,
    index: u32,
) -> Result<(Subject, Option<u64>)> {
    let mut regions = source.memory.iter().flat_map(|memory| memory.regions());
    let Some(region) = regions.find(|region| region.output.as_deref() == Some(output)) else {
        return match (source.work, crate::words_per_pixel(output)) {
            (Some(Work::Draw(draw)), Some(words)) => {
                let (pixel, width) = (index / words, draw.size[0].max(1));
                Ok((Subject::Pixel { x: pixel % width, y: pixel / width, fragment: None }, None))
            }
            _ => Err(no_subject(format!("the capture has no output `{output}`"), "name one of its outputs")),
        };
    };
    let address = Some(region.address + 4 * u64::from(index)).filter(|&address| address < region.end());
    let subject = Subject::Word { output: output.into(), index };
    let goal = Goal { first: 0, is_whole: false, address };
    let (probe, _, fault) = observe(source, settings, Probe::new(subject, goal))?;
    let unwritten = || {
        let message = format!("the machine code never writes word {index} of `{output}`");
        no_subject(message, "pick the thread that should have, and see where it goes")
    };
    Ok((probe.last_writer.ok_or_else(|| fault.unwrap_or_else(unwritten))?, address))
}

fn no_subject(message: String, help: &str) -> Diagnostic {
    Diagnostic::error(Code::InvalidOption, message).help(help)
}
