//! Steps the warps that share a memory and a barrier.

use shaderlift_input::GuestMemory;
use shaderlift_ir::{Code, Diagnostic, Stage};
use shaderlift_maxwell::isa::{Instruction, Opcode, Target, instruction_offset};
use shaderlift_maxwell::lift::Unit;

use super::attributes::Attributes;
use super::fragment::Fragment;
use super::pixel::Outputs;
use super::program::Program;
use super::surroundings::Reach;
use super::view::unlifted_registers;
use super::warp::{GUARD, Votes, Warp};
use super::{LANES, not_interpreted, system};
use crate::Result;
use crate::debug::Executed;
use crate::gpu::{Gpu, LAUNCH_STEPS, SCRATCH_WORDS_PER_STEP, TURN};
use crate::wave::{lanes_in, mask_of};

/// Runs warps to their end.
pub(super) fn run(
    gpu: &mut Gpu,
    program: &mut Program,
    warps: &mut [Warp],
    attributes: &mut Attributes,
) -> Result<()> {
    gpu.budget.spend(LAUNCH_STEPS * warps.len() as u64)?;
    if let Some(probe) = &mut gpu.probe {
        probe.launch(program.machine.stage, warps.len(), LANES);
    }
    if let Some(start) = program.first_part {
        for warp in warps.iter_mut() {
            warp.flow.push(Opcode::EXIT, 0)?;
            warp.flow.pc = start;
        }
    }
    let mut shared = vec![gpu.junk(); program.shared_bytes];
    while warps.iter().any(|warp| warp.flow.active != 0) {
        for index in gpu.turns(warps.len()) {
            let warp = &mut warps[index];
            for _ in 0..TURN {
                if !warp.is_running() {
                    break;
                }
                let offset = instruction_offset(warp.flow.pc);
                step(gpu, program, index, warp, &mut shared, attributes)
                    .map_err(|error| program.locate(error, offset))?;
            }
        }
        // A barrier does not wait for warps that have ended.
        if !warps.iter().any(Warp::is_running) {
            release(warps);
        }
    }
    let local_words: usize = warps.iter().map(|warp| warp.local.len() * LANES).sum();
    gpu.budget.spend(local_words as u64 / SCRATCH_WORDS_PER_STEP)
}

fn release(warps: &mut [Warp]) {
    let arrivals = warps.iter().filter_map(|warp| warp.barrier);
    let total = arrivals.fold(Votes::default(), |total, (own, _)| Votes {
        cast: total.cast + own.cast,
        ayes: total.ayes + own.ayes,
    });
    for warp in warps {
        if let Some((_, reduce)) = warp.barrier.take() {
            warp.reduction = reduce(total);
        }
    }
}

/// Runs one instruction of the warp that is number `index` in its group, and shows it to the debugger.
fn step(
    gpu: &mut Gpu,
    program: &mut Program,
    index: usize,
    warp: &mut Warp,
    shared: &mut [u8],
    attributes: &mut Attributes,
) -> Result<()> {
    let offset = instruction_offset(warp.flow.pc);
    let Some(probe) = &mut gpu.probe else {
        let fragment = program.fragment(gpu, offset)?;
        return execute(gpu, program, &fragment, warp, shared, attributes);
    };
    probe.before(index, warp, offset, &|| program.text(offset).unwrap_or_default())?;
    let fragment = program.fragment(gpu, offset)?;
    let active = warp.flow.active;
    execute(gpu, program, &fragment, warp, shared, attributes)?;
    let lanes = mask_of(&warp.registers[GUARD][..LANES]) as u32 & active & !warp.helpers;
    let mut registers = unlifted_registers(&fragment.instruction);
    if program.machine.stage == Stage::Fragment
        && matches!(fragment.instruction.opcode, Opcode::EXIT | Opcode::RET)
    {
        // A fragment shader has no export: its results are what its registers hold as it ends.
        for (number, register) in Outputs::of(&program.header).exports() {
            registers.push(register.0.into());
            for lane in lanes_in((lanes & !warp.flow.living()).into()) {
                gpu.evaluator.journal.export(number, lane, warp.read(register, lane));
            }
        }
    }
    let Gpu { probe: Some(probe), evaluator, memory, .. } = gpu else { return Ok(()) };
    let routine = &fragment.routine;
    probe.after(
        index,
        warp,
        &Executed { routine, evaluator, memory, lanes: lanes.into(), registers: &registers },
    )
}

fn execute(
    gpu: &mut Gpu,
    program: &Program,
    fragment: &Fragment,
    warp: &mut Warp,
    shared: &mut [u8],
    attributes: &mut Attributes,
) -> Result<()> {
    gpu.budget.spend(fragment.steps)?;
    let mut reach = Reach {
        junk: gpu.junk(),
        memory: &mut gpu.memory,
        codecs: &mut gpu.codecs,
        program,
        shared,
        local: &mut warp.local,
        helpers: warp.helpers,
        images: &fragment.images,
        spare: [0; 8],
    };
    gpu.evaluator.run(&fragment.routine, LANES, warp.flow.active.into(), &mut warp.registers, &mut reach)?;
    let instruction = &fragment.instruction;
    warp.flow.pc = instruction.next_offset();
    let lanes = || mask_of(&warp.registers[GUARD][..LANES]) as u32 & warp.flow.active;
    match (Unit::of(instruction.opcode), instruction.opcode) {
        (Unit::Alu | Unit::Memory | Unit::Texture, _) => Ok(()),
        (Unit::Control, _) => control(&gpu.memory, program, lanes(), warp, instruction),
        (Unit::System, _) | (_, Opcode::S2R | Opcode::CS2R) => {
            system::run(gpu, program, lanes(), warp, instruction)
        }
        (Unit::Stage, _) => lanes_in(lanes().into())
            .try_for_each(|lane| attributes.run(gpu, program, warp, lane, instruction)),
    }
}

fn control(
    memory: &GuestMemory,
    program: &Program,
    lanes: u32,
    warp: &mut Warp,
    instruction: &Instruction,
) -> Result<()> {
    use Opcode::*;
    let target = |warp: &Warp, lane: usize| target(memory, program, warp, lane, instruction);
    let taken_by = match instruction.opcode {
        SSY => SYNC,
        PBK => BRK,
        PCNT => CONT,
        PRET => RET,
        PEXIT => EXIT,
        PLONGJMP => LONGJMP,
        SYNC | BRK | CONT | RET | EXIT | LONGJMP => return warp.flow.leave(instruction.opcode, lanes),
        BRA => return warp.flow.branch(lanes, target(warp, 0)?),
        BRX => {
            let mut left = lanes;
            while let Some(first) = lanes_in(left.into()).next() {
                let place = target(warp, first)?;
                let same = lanes_in(left.into()).filter(|&lane| target(warp, lane) == Ok(place));
                let together = same.fold(0, |mask, lane| mask | 1 << lane);
                warp.flow.branch(together, place)?;
                left &= !together;
            }
            return Ok(());
        }
        CAL => {
            warp.flow.push(RET, instruction.next_offset())?;
            return warp.flow.branch(lanes, target(warp, 0)?);
        }
        KIL => {
            warp.helpers |= lanes;
            let whole_quads = (0..4).fold(0x1111_1111, |quads, lane| quads & warp.helpers >> lane);
            warp.flow.retire(whole_quads * 0xf);
            return Ok(());
        }
        _ => return Err(not_interpreted("a jump to an absolute address")),
    };
    warp.flow.push(taken_by, target(warp, 0)?)
}

/// The offset that a relative jump or a push names.
fn target(
    memory: &GuestMemory,
    program: &Program,
    warp: &Warp,
    lane: usize,
    instruction: &Instruction,
) -> Result<u32> {
    let offset = match instruction.target {
        Target::Offset(offset) => offset + i64::from(warp.read(instruction.a.register(), lane) as i32),
        _ => {
            let address = instruction.address;
            let entry = warp.read(address.base, lane).wrapping_add_signed(address.offset);
            i64::from(instruction.offset)
                + 8
                + i64::from(program.constant(memory, address.slot, entry) as i32)
        }
    };
    u32::try_from(offset).ok().filter(|offset| offset % 8 == 0).ok_or_else(|| {
        Diagnostic::error(Code::UnknownBranchTarget, format!("no instruction lies at offset {offset}"))
            .help("record the whole shader, and its jump tables")
    })
}
