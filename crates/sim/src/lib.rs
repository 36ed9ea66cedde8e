//! Runs a capture's machine code wave by wave, on the CPU.
//!
//! The interpreter has its own program counter, and sees no control-flow graph and no pass. It lifts each
//! instruction alone and evaluates that fragment of IR over all lanes, so an instruction's meaning is written
//! once. Only [`amd`] knows an instruction set; the evaluator, the sampler, the rasteriser and the tessellator
//! do not.

pub mod amd;
mod budget;
mod raster;
mod sampler;
mod tessellator;
mod wave;

pub use amd::{Settings, run};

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
    pub warnings: Vec<shaderlift_ir::Diagnostic>,
    /// How much of [`Settings::steps`] was spent.
    pub steps: u64,
}

type Result<T> = std::result::Result<T, shaderlift_ir::Diagnostic>;
