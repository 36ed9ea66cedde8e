//! Launches compute shaders.

use shaderlift_input::Source;
use shaderlift_ir::Stage;

use super::attributes::Attributes;
use super::program::Program;
use super::warp::{Place, Warp};
use super::{LANES, group};
use crate::Result;
use crate::gpu::{Gpu, thread_count};

pub(crate) fn dispatch(gpu: &mut Gpu, source: &Source, groups: [u32; 3]) -> Result<()> {
    let mut program = Program::require(source, Stage::Compute)?;
    let threads = thread_count(program.workgroup_size)?;
    gpu.dispatch(groups, program.workgroup_size, |gpu, group| {
        let warp = |first: usize| {
            Warp::new((threads - first).min(LANES), Place { group, first_thread: first as u32, corners: 0 })
        };
        let mut warps: Vec<Warp> = (0..threads).step_by(LANES).map(warp).collect();
        group::run(gpu, &mut program, &mut warps, &mut Attributes::default())
    })
}
