//! An RDNA GPU: its waves, and how each stage launches them.

mod compute;
mod draw;
mod fragment;
mod geometry;
mod group;
mod pixel;
mod program;
mod surroundings;
mod tessellation;
mod vertex;
mod wave;

use std::ops::ControlFlow;

use shaderlift_amd::isa::Instruction;
use shaderlift_ir::Stage;

use crate::gpu::{Gpu, guest_bytes, inconsistent};
pub(crate) use compute::dispatch;
pub(crate) use draw::run as draw;
pub use wave::Wave;

/// Sees a wave before each of its instructions, and may end the run.
pub type Observer<'a> = &'a mut dyn FnMut(Stage, &Wave, &Instruction) -> ControlFlow<()>;
