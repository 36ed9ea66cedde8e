//! Infers the stage from what is exported, and from what the first registers are taken for.

use shaderlift_input::Finding;
use shaderlift_input::amd::Ending;
use shaderlift_ir::Stage;

use super::{cite, group_work, message, vertex};
use crate::flow::{Flow, read_sgprs, written_sgprs};
use crate::isa::{EXEC_LO, Export, Fields, Instruction, Opcode, Operand, Target, Type};
use crate::lift::Message;

/// The SGPR in which a merged stage gets its counts of threads.
const WAVE_INFO: u8 = 3;

pub(crate) fn stage(flow: &Flow) -> Finding<Stage> {
    let evidence = |instruction: &Instruction| match instruction.fields {
        Fields::Interp(_) => Some(Stage::Fragment),
        Fields::Export(Export { target: Target::Mrt(_) | Target::MrtZ | Target::Null, .. }) => {
            Some(Stage::Fragment)
        }
        Fields::Export(_) => Some(Stage::Vertex),
        _ => message(instruction).filter(|&sent| sent != Message::Allocate).map(|_| Stage::Geometry),
    };
    match flow.instructions().find_map(|instruction| Some((evidence(instruction)?, instruction))) {
        Some((Stage::Vertex, export)) => of_exporter(flow, export),
        Some((stage, instruction)) => Finding::inferred(stage, cite(instruction)),
        None => without_exports(flow),
    }
}

pub(super) fn in_order(flow: &Flow) -> impl Iterator<Item = &Instruction> {
    flow.blocks().iter().flat_map(|block| flow.instructions_of(block))
}

/// Every stage that feeds the rasteriser exports positions.
fn of_exporter(flow: &Flow, export: &Instruction) -> Finding<Stage> {
    let is_ngg = vertex::ngg(flow).value;
    if let Some(shared) = group_work(flow).filter(|_| is_ngg) {
        let reason =
            format!("threads work together at {:#x}, as in a geometry or mesh shader too", shared.offset);
        return Finding::assumed(Stage::Vertex, reason);
    }
    if is_ngg && !reads_wave_info(flow) {
        return Finding::assumed(
            Stage::Vertex,
            "it never asks how many vertices it has, as a mesh shader does not",
        );
    }
    let index = if is_ngg { 5 } else { 0 };
    if let Some(reader) = first_float_use(flow, index) {
        return Finding::inferred(Stage::TessEval, format!("{} takes v{index} for a float", cite(reader)));
    }
    let mut loads = flow.instructions().filter_map(|instruction| match instruction.fields {
        Fields::Buffer(buffer) => Some(buffer.cache.glc && buffer.cache.slc),
        _ => None,
    });
    match !is_ngg && loads.next() == Some(true) && loads.all(|is_uncached| is_uncached) {
        true => Finding::assumed(
            Stage::Vertex,
            "it loads past the caches, as a geometry shader's copy shader does",
        ),
        false => Finding::inferred(Stage::Vertex, cite(export)),
    }
}

fn reads_wave_info(flow: &Flow) -> bool {
    let first_use = in_order(flow).find_map(|instruction| {
        let reads = read_sgprs(instruction).any(|(register, _)| register == WAVE_INFO);
        (reads || written_sgprs(instruction).any(|register| register == WAVE_INFO)).then_some(reads)
    });
    first_use == Some(true)
}

/// Float arithmetic on a VGPR's first contents, unless anything may have written the VGPR before.
fn first_float_use(flow: &Flow, vgpr: u8) -> Option<&Instruction> {
    let covers =
        |first: Operand, words: u8| matches!(first, Operand::Vgpr(first) if vgpr.wrapping_sub(first) < words);
    for instruction in in_order(flow) {
        let (info, words) = (instruction.info(), instruction.info().dst.dwords(false));
        let is_written = match instruction.fields {
            Fields::Valu(valu) => {
                let is_float =
                    |source: usize| valu.src[source] == Operand::Vgpr(vgpr) && info.src[source] == Type::F32;
                let is_copy = matches!(instruction.opcode, Opcode::v_mov_b32 | Opcode::v_cndmask_b32);
                if !is_copy && (0..3).any(is_float) {
                    return Some(instruction);
                }
                covers(valu.dst, words)
            }
            Fields::Buffer(buffer) => covers(buffer.data, words),
            Fields::Salu(_) | Fields::Smem(_) | Fields::Export(_) => false,
            _ => true,
        };
        if is_written {
            break;
        }
    }
    None
}

/// A control shader exports nothing either, and nor does the front half of a fused shader.
fn without_exports(flow: &Flow) -> Finding<Stage> {
    const SECOND_BYTE: u64 = 0x8_0008;
    if flow.ending != Ending::Closed {
        return Finding::assumed(Stage::Compute, "nothing is exported before the code jumps out of the file");
    }
    // A bit for each SGPR that is computed from those counts, if that is what s3 holds.
    let mut derived = 1u128 << WAVE_INFO;
    let counts_threads = |instruction: &&Instruction| {
        let has_counts = read_sgprs(instruction).any(|(register, _)| derived >> (register & 127) & 1 != 0);
        let salu = if let Fields::Salu(salu) = instruction.fields {
            Some(salu).filter(|_| has_counts)
        } else {
            None
        };
        let written = written_sgprs(instruction).fold(0, |set, register| set | 1u128 << (register & 127));
        derived = if salu.is_some() { derived | written } else { derived & !written };
        salu.is_some_and(|salu| {
            let cuts_count =
                instruction.opcode == Opcode::s_bfe_u32 && salu.src[0] == Operand::Sgpr(WAVE_INFO);
            salu.dst == Operand::Sgpr(EXEC_LO)
                || cuts_count && salu.src[1].constant(Type::B32) == Some(SECOND_BYTE)
        })
    };
    match in_order(flow).find(counts_threads) {
        Some(cut) => {
            let reason =
                format!("nothing is exported, but {} uses s3 as a tess-control shader does", cite(cut));
            Finding::assumed(Stage::Compute, reason)
        }
        None => Finding::inferred(Stage::Compute, "nothing is exported"),
    }
}
