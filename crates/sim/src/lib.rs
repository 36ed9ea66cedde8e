//! Runs a capture's machine code wave by wave, on the CPU.
//!
//! The interpreter has its own program counter, and sees no control-flow graph and no pass. It lifts each
//! instruction alone and evaluates that fragment of IR over all lanes, so an instruction's meaning is written
//! once. Only `amd` and `maxwell` know an instruction set; the evaluator, the sampler, the rasteriser and the
//! tessellator do not.

mod amd;
mod assembly;
mod budget;
pub mod debug;
mod gpu;
mod image;
mod maxwell;
pub mod raster;
pub mod sampler;
mod tessellator;
mod wave;

use shaderlift_amd::isa::Chip;
use shaderlift_input::{Source, Work};
use shaderlift_ir::Diagnostic;

use raster::Targets;

#[derive(Clone, Copy)]
pub struct Settings {
    /// For RDNA. Without one, every chip's opcodes are taken, and the PS5's where they conflict.
    pub chip: Option<Chip>,
    /// The most work that the run may take. A step is about one simple instruction of one wave.
    pub steps: u64,
    /// Chooses the other way where hardware is free: workgroups, waves and lanes go last first, and shared and
    /// private memory start as zeros. A result that this changes is not the shader's to rely on.
    pub is_contrary: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Settings { chip: None, steps: 100_000_000, is_contrary: false }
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
    /// Whether any sampler blended texels, which hardware does with weights of 8 bits.
    pub has_filtered: bool,
}

pub type Result<T> = std::result::Result<T, Diagnostic>;

/// Runs a capture's dispatch or draw.
pub fn run(source: &Source, settings: Settings) -> Result<Outcome> {
    let mut gpu = gpu::Gpu::new(source, settings)?;
    let mut outputs: Vec<_> =
        execute(&mut gpu, source)?.into_iter().flat_map(Targets::into_outputs).collect();
    for region in gpu.memory.regions() {
        outputs.extend(region.output.clone().map(|name| Output { name, bytes: region.bytes.clone() }));
    }
    Ok(Outcome {
        outputs,
        warnings: gpu.warnings,
        steps: gpu.budget.spent(),
        has_filtered: gpu.codecs.has_filtered,
    })
}

/// A draw gives its targets.
fn execute(gpu: &mut gpu::Gpu, source: &Source) -> Result<Option<Targets>> {
    match (source.work.ok_or_else(gpu::not_a_capture)?, source.maxwell.is_some()) {
        (Work::Dispatch(groups), true) => maxwell::dispatch(gpu, source, groups).map(|()| None),
        (Work::Dispatch(groups), false) => amd::dispatch(gpu, source, groups).map(|()| None),
        (Work::Draw(draw), true) => maxwell::draw(gpu, source, &draw).map(Some),
        (Work::Draw(draw), false) => amd::draw(gpu, source, &draw).map(Some),
    }
}

/// How many words each pixel of an output has, if its name is that of a draw's target.
fn words_per_pixel(output: &str) -> Option<u32> {
    let is_color = output.strip_prefix("color").is_some_and(|number| number.parse::<u8>().is_ok());
    if is_color { Some(4) } else { (output == "depth").then_some(1) }
}

fn color_name(target: usize, component: usize) -> String {
    format!("color{target}.{}", ["r", "g", "b", "a"][component])
}
