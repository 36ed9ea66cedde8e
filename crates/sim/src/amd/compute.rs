//! Launches compute shaders.

use shaderlift_input::Source;
use shaderlift_ir::Stage;

use super::group::Group;
use super::pixel::Attributes;
use super::program::Program;
use super::{Gpu, Wave};
use crate::Result;
use crate::gpu::thread_count;

pub(crate) fn dispatch(gpu: &mut Gpu, source: &Source, groups: [u32; 3]) -> Result<()> {
    let mut program = Program::require(gpu, source, Stage::Compute)?;
    let size = ["X", "Y", "Z"].map(|axis| program.state.bits(&format!("COMPUTE_NUM_THREAD_{axis}"), 15, 0));
    thread_count(size)?;
    gpu.dispatch(groups, size, |gpu, group| {
        let waves = launch(&program, size, group);
        Group::run(gpu, &mut program, waves, &Attributes::NONE).map(drop)
    })
}

fn launch(program: &Program, [width, height, depth]: [u32; 3], group: [u32; 3]) -> Vec<Wave> {
    let (threads, wave_size) = ((width * height * depth) as usize, program.wave_size());
    let count = threads.div_ceil(wave_size);
    let enables = |bit: usize| program.rsrc2 >> bit & 1 != 0;
    let axes = (program.rsrc2 >> 11 & 3).min(2) as usize + 1;
    let wave = |index: usize| {
        let active = (threads - index * wave_size).min(wave_size);
        let mut wave = Wave::new(program, index, active);
        (0..3).filter(|axis| enables(7 + axis)).for_each(|axis| wave.push_sgpr(group[axis]));
        if enables(10) {
            wave.push_sgpr((count | index << 6 | index << 20 | usize::from(index == 0) << 31) as u32);
        }
        wave.push_sgpr(program.scratch_offset(index));
        for lane in 0..active {
            let thread = (index * wave_size + lane) as u32;
            wave.set_vgprs(
                0,
                lane,
                &[thread % width, thread / width % height, thread / width / height][..axes],
            );
        }
        wave
    };
    (0..count).map(wave).collect()
}
