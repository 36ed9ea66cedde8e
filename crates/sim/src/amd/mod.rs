//! An RDNA GPU: its waves, and how each stage launches them.

mod assembly;
mod compute;
mod draw;
mod fragment;
mod geometry;
mod group;
mod image;
mod pixel;
mod program;
mod surroundings;
mod tessellation;
mod vertex;
mod wave;

use std::ops::ControlFlow;

use shaderlift_amd::isa::{Chip, Instruction};
use shaderlift_input::{GuestMemory, Source, Work};
use shaderlift_ir::{Code, Diagnostic, Stage};

use crate::budget::Budget;
use crate::wave::Evaluator;
use crate::{Outcome, Output, Result};
pub use wave::Wave;

const GDS_BYTES: usize = 64 << 10;

/// Sees a wave before each of its instructions, and may end the run.
pub type Observer<'a> = &'a mut dyn FnMut(Stage, &Wave, &Instruction) -> ControlFlow<()>;

pub struct Settings<'a> {
    /// Without one, every chip's opcodes are taken, and the PS5's where they conflict.
    pub chip: Option<Chip>,
    /// The most work that the run may take. A step is about one simple instruction of one wave.
    pub steps: u64,
    pub observer: Option<Observer<'a>>,
}

impl Default for Settings<'_> {
    fn default() -> Self {
        Settings { chip: None, steps: 100_000_000, observer: None }
    }
}

/// What all waves share.
struct Gpu<'a> {
    memory: GuestMemory,
    gds: Vec<u8>,
    budget: Budget,
    evaluator: Evaluator,
    codecs: image::Codecs,
    warnings: Vec<Diagnostic>,
    settings: Settings<'a>,
}

/// Runs a capture's dispatch or draw. A run that its observer ends gives an error.
pub fn run(source: &Source, settings: Settings) -> Result<Outcome> {
    let (Some(memory), Some(work)) = (&source.memory, source.work) else {
        let error = Diagnostic::error(Code::MalformedInput, "a bare dump has no memory to run with");
        return Err(error.help("give a capture.json"));
    };
    let mut gpu = Gpu {
        memory: memory.clone(),
        gds: vec![0; GDS_BYTES],
        budget: Budget::new(settings.steps),
        evaluator: Evaluator::default(),
        codecs: image::Codecs::default(),
        warnings: Vec::new(),
        settings,
    };
    let mut outputs = Vec::new();
    match work {
        Work::Dispatch(groups) => compute::dispatch(&mut gpu, source, groups)?,
        Work::Draw(draw) => outputs.extend(draw::run(&mut gpu, source, &draw)?.into_outputs()),
    }
    for region in gpu.memory.regions() {
        outputs.extend(region.output.clone().map(|name| Output { name, bytes: region.bytes.clone() }));
    }
    Ok(Outcome { outputs, warnings: gpu.warnings, steps: gpu.budget.spent() })
}

/// The error for registers or results that no hardware could run with.
fn inconsistent(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::MalformedInput, message).help("check the capture's registers against its code")
}

/// The bytes from a guest address to the end of its region.
fn guest_bytes(memory: &mut GuestMemory, address: u64) -> Result<&mut [u8]> {
    memory.tail_mut(address).ok_or_else(|| {
        let message = format!("the capture has no memory at {:#x}", address & GuestMemory::ADDRESS_MASK);
        Diagnostic::error(Code::MalformedInput, message).help("record all the memory that the shaders reach")
    })
}
