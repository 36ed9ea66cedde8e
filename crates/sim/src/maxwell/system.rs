//! System registers and barriers.

use shaderlift_maxwell::isa::{Instruction, Modifier, Opcode};
use shaderlift_maxwell::lift::memory::{LOCAL_WINDOW, SHARED_WINDOW};

use super::not_interpreted;
use super::program::Program;
use super::warp::{Reduction, Votes, Warp};
use crate::Result;
use crate::gpu::Gpu;
use crate::wave::lanes_in;

const WINDOW_BYTES: u32 = 1 << 24;

pub(super) fn run(
    gpu: &Gpu,
    program: &Program,
    lanes: u32,
    warp: &mut Warp,
    instruction: &Instruction,
) -> Result<()> {
    match instruction.opcode {
        Opcode::NOP | Opcode::DEPBAR | Opcode::SAM | Opcode::RAM | Opcode::IDE | Opcode::BPT => {}
        _ if lanes == 0 => {}
        Opcode::BAR if matches!(instruction.mode, Modifier::SYNC | Modifier::RED) => {
            let ayes = (lanes & warp.mask(instruction.predicate)).count_ones();
            warp.barrier = Some((Votes { cast: lanes.count_ones(), ayes }, reduction(instruction)));
        }
        Opcode::B2R if instruction.mode == Modifier::RESULT => {
            for lane in lanes_in(lanes.into()) {
                warp.write(instruction.dst, lane, warp.reduction);
                warp.set_predicate(instruction.predicate_dst[0], lane, warp.reduction != 0);
            }
        }
        Opcode::S2R | Opcode::CS2R => {
            for lane in lanes_in(lanes.into()) {
                let value = register(gpu, program, warp, lane as u32, instruction.immediate)?;
                warp.write(instruction.dst, lane, value);
            }
        }
        other => return Err(not_interpreted(&format!("this form of {}", other.name()))),
    }
    Ok(())
}

fn reduction(barrier: &Instruction) -> Reduction {
    if barrier.has(Modifier::AND) {
        |votes| u32::from(votes.ayes == votes.cast).wrapping_neg()
    } else if barrier.has(Modifier::OR) {
        |votes| u32::from(votes.ayes != 0).wrapping_neg()
    } else {
        |votes| votes.ayes
    }
}

fn register(gpu: &Gpu, program: &Program, warp: &Warp, lane: u32, number: u32) -> Result<u32> {
    let [width, height, depth] = program.workgroup_size;
    let thread = warp.place.first_thread + lane;
    let thread @ [x, y, z] = [thread % width, thread / width % height, thread / width / height];
    let own = 1 << lane;
    Ok(match number {
        // A warp has one primitive, so a lane's number is its invocation's too.
        0x00 | 0x11 => lane,
        // The direction of y, and the scales of w.
        0x12 | 0x1e | 0x1f => 1f32.to_bits(),
        // Where in the GPU the warp runs.
        0x02 | 0x03 | 0x1c => 0,
        0x13 => (warp.helpers >> lane & 1).wrapping_neg(),
        0x1d => warp.place.corners << 16,
        0x20 => x | y << 16 | z << 26,
        0x21..=0x23 => thread[number as usize - 0x21],
        0x25..=0x27 => warp.place.group[number as usize - 0x25],
        0x28 => width * height * depth,
        0x30 => SHARED_WINDOW,
        0x32 => program.shared_bytes as u32,
        0x34 => LOCAL_WINDOW,
        0x31 | 0x35 => WINDOW_BYTES,
        0x38 => own,
        0x39 => own - 1,
        0x3a => own | (own - 1),
        0x3b => !(own | (own - 1)),
        0x3c => !(own - 1),
        // The clock and the global timer.
        0x50 | 0x52 => gpu.budget.spent() as u32,
        0x51 | 0x53 => (gpu.budget.spent() >> 32) as u32,
        _ => return Err(not_interpreted(&format!("system register {number:#x}"))),
    })
}
