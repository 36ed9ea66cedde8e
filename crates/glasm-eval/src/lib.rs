//! Parses and runs NV_gpu_program5 assembly on the CPU, as a check on the GLASM emitter.
//!
//! It follows the Khronos extension specifications, and shares no code with the emitter. It knows a subset
//! of the language, and rejects the rest. What the specifications leave undefined is either an error or a
//! conspicuous bit pattern. Only the texture filter and the rasteriser come from the interpreter.

mod alu;
mod bindings;
mod draw;
mod memory;
mod opcodes;
mod parse;
mod program;
mod registers;
mod texels;
mod textures;
mod warp;

use shaderlift_job::{Code, ComputePass, Job, Pass, Readback};

use bindings::{Bound, Device};
pub use parse::parse;
pub use program::Program;
use program::Stage;
use registers::{LANES, UNDEFINED};
use warp::Warp;

/// A failure is a message for whoever reads the test's output.
pub type Result<T> = std::result::Result<T, String>;

/// Runs a job whose modules are GLASM, and gives its readbacks.
pub fn run(job: &Job) -> Result<Vec<Vec<u8>>> {
    let programs = job.modules.iter().map(|module| match &module.code {
        Code::Text(text) => parse(text).map_err(|error| format!("{}: {error}", module.label)),
        Code::Spirv(_) => Err(format!("{} is not GLASM", module.label)),
    });
    let programs = programs.collect::<Result<Vec<_>>>()?;
    let mut device = Device::new(job);
    for pass in &job.passes {
        match pass {
            Pass::Compute(pass) => dispatch(&mut device, &programs[pass.module], pass)?,
            Pass::Render(pass) => draw::draw(&mut device, &programs, pass)?,
        }
    }
    let read = |readback: &Readback| match *readback {
        Readback::Buffer { buffer } => device.buffers[buffer].clone(),
        Readback::Texture { texture } => device.textures[texture].clone(),
    };
    Ok(job.readbacks.iter().map(read).collect())
}

/// Splits a number into coordinates, x first.
fn coordinates(index: u32, [width, height, _]: [u32; 3]) -> [u32; 3] {
    [index % width, index / width % height, index / width / height]
}

fn dispatch(device: &mut Device, program: &Program, pass: &ComputePass) -> Result<()> {
    let (Stage::Compute, Some(size)) = (program.stage, program.group_size) else {
        return Err("a dispatch needs a compute program".into());
    };
    let bound = Bound::new(program, &pass.bindings, device)?;
    let threads: u32 = size.iter().product();
    let mut warps: Vec<Warp> = (0..threads).step_by(LANES).map(|_| Warp::new(program, &bound)).collect();
    for group in 0..pass.workgroups.iter().product() {
        let group = coordinates(group, pass.workgroups);
        device.shared.clear();
        device.shared.resize(program.shared_bytes, UNDEFINED as u8);
        for (warp, first) in warps.iter_mut().zip((0..threads).step_by(LANES)) {
            warp.start((threads - first) as usize, |name, _, lane| {
                let index = first + lane as u32;
                let local = coordinates(index, size);
                let [x, y, z] = match name {
                    "invocation.localid" => local,
                    "invocation.globalid" => [0, 1, 2].map(|axis| group[axis] * size[axis] + local[axis]),
                    "invocation.groupid" => group,
                    "invocation.groupcount" => pass.workgroups,
                    "invocation.groupsize" => size,
                    "invocation.localindex" => [index, UNDEFINED as u32, UNDEFINED as u32],
                    _ => return None,
                };
                Some([x, y, z, UNDEFINED as u32])
            })?;
        }
        // One warp runs as far as it can before the next starts, so a missing barrier shows.
        loop {
            let stops = warps.iter_mut().map(|warp| warp.run(device)).collect::<Result<Vec<_>>>()?;
            if stops.iter().any(|&stop| stop != stops[0]) {
                return Err("the warps of a group do not all reach the same BAR".into());
            } else if stops[0].is_none() {
                break;
            }
        }
    }
    Ok(())
}
