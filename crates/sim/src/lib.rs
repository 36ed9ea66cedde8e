//! Runs a capture's machine code wave by wave, on the CPU.
//!
//! The interpreter has its own program counter, and sees no control-flow graph and no pass. It lifts each
//! instruction alone and evaluates that fragment of IR over all lanes, so an instruction's meaning is written
//! once. Only [`amd`] and `maxwell` know an instruction set; the evaluator, the sampler, the rasteriser and the
//! tessellator do not.

pub mod amd;
mod assembly;
mod budget;
mod gpu;
mod image;
mod maxwell;
pub mod raster;
pub mod sampler;
mod tessellator;
mod wave;

use shaderlift_amd::isa::Chip;
use shaderlift_input::{Source, Work};
use shaderlift_ir::{Code, Diagnostic};

pub struct Settings<'a> {
    /// For RDNA. Without one, every chip's opcodes are taken, and the PS5's where they conflict.
    pub chip: Option<Chip>,
    /// The most work that the run may take. A step is about one simple instruction of one wave.
    pub steps: u64,
    /// For RDNA.
    pub observer: Option<amd::Observer<'a>>,
}

impl Default for Settings<'_> {
    fn default() -> Self {
        Settings { chip: None, steps: 100_000_000, observer: None }
    }
}

/// The final bytes of one of a capture's results.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    pub name: String,
    pub bytes: Vec<u8>,
}

/// What a run leaves.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub outputs: Vec<Output>,
    /// Where an instruction's meaning is approximated.
    pub warnings: Vec<Diagnostic>,
    /// How much of [`Settings::steps`] was spent.
    pub steps: u64,
}

pub type Result<T> = std::result::Result<T, Diagnostic>;

/// Runs a capture's dispatch or draw. A run that its observer ends gives an error.
pub fn run(source: &Source, settings: Settings) -> Result<Outcome> {
    let (Some(memory), Some(work)) = (&source.memory, source.work) else {
        let error = Diagnostic::error(Code::MalformedInput, "a bare dump has no memory to run with");
        return Err(error.help("give a capture.json"));
    };
    let mut gpu = gpu::Gpu::new(memory.clone(), settings);
    let mut outputs = Vec::new();
    match (work, source.maxwell.is_some()) {
        (Work::Dispatch(groups), true) => maxwell::dispatch(&mut gpu, source, groups)?,
        (Work::Dispatch(groups), false) => amd::dispatch(&mut gpu, source, groups)?,
        (Work::Draw(draw), true) => outputs.extend(maxwell::draw(&mut gpu, source, &draw)?.into_outputs()),
        (Work::Draw(draw), false) => outputs.extend(amd::draw(&mut gpu, source, &draw)?.into_outputs()),
    }
    for region in gpu.memory.regions() {
        outputs.extend(region.output.clone().map(|name| Output { name, bytes: region.bytes.clone() }));
    }
    Ok(Outcome { outputs, warnings: gpu.warnings, steps: gpu.budget.spent() })
}
