//! Works out from a bare dump's code what its pipeline registers would have said.
//!
//! The evidence is how registers are used, and the order in which the hardware fills them.

pub(crate) mod compute;
mod lanes;
mod live_in;
pub(crate) mod pixel;
mod primitives;
mod stage;
pub(crate) mod vertex;
mod wave;

use shaderlift_input::Finding;

use crate::flow::Flow;
use crate::isa::{Chip, Export, Fields, Instruction, Opcode, Operand, Swizzle};
use crate::lift::Message;
pub(crate) use lanes::cross_lane_work;
pub(crate) use stage::stage;
pub(crate) use wave::wave_size;

/// Names an instruction as evidence.
fn cite(instruction: &Instruction) -> String {
    format!("{} at {:#x}", instruction.opcode.name(), instruction.offset)
}

pub(crate) fn exports(flow: &Flow) -> impl Iterator<Item = (&Instruction, Export)> {
    flow.instructions().filter_map(|instruction| match instruction.fields {
        Fields::Export(export) => Some((instruction, export)),
        _ => None,
    })
}

fn message(instruction: &Instruction) -> Option<Message> {
    match (instruction.opcode, instruction.fields) {
        (Opcode::s_sendmsg, Fields::Salu(salu)) => Message::from_immediate(salu.imm),
        _ => None,
    }
}

/// The chips' opcodes mostly agree, so only one that a chip lacks tells them apart.
pub(crate) fn chip(flow: &Flow, has_ps5_trailer: bool) -> Finding<Chip> {
    let lacking =
        |chip: Chip| flow.instructions().find(|instruction| instruction.info().number(chip).is_none());
    match lacking(Chip::Gfx1013) {
        _ if has_ps5_trailer => Finding::inferred(Chip::Gfx1013, "the trailer of the PS5's compiler"),
        Some(instruction) => Finding::inferred(Chip::Gfx1030, cite(instruction)),
        None => Finding::assumed(Chip::Gfx1013, "the PS5 has every instruction"),
    }
}

/// Nothing but a shared VGPR can be written by one half of a wave64 and permuted by the other.
pub(crate) fn first_shared_vgpr(flow: &Flow) -> Option<Finding<u32>> {
    let mut written_by_a_half = [false; 256];
    let found = flow.instructions().find_map(|instruction| match instruction.fields {
        Fields::Valu(valu) => {
            if let Operand::Vgpr(dst) = valu.dst {
                let is_half =
                    matches!(valu.swizzle, Swizzle::Dpp16(dpp) if matches!(dpp.row_mask, 0x3 | 0xc));
                written_by_a_half[usize::from(dst)] = is_half;
            }
            None
        }
        Fields::Ds(ds) if instruction.opcode == Opcode::ds_bpermute_b32 && ds.dst == ds.data[0] => {
            match ds.dst {
                Operand::Vgpr(dst) if written_by_a_half[usize::from(dst)] => Some((dst, instruction)),
                _ => None,
            }
        }
        _ => None,
    });
    // VGPRs are allocated four at a time.
    found.map(|(vgpr, instruction)| Finding::inferred(u32::from(vgpr & !3), cite(instruction)))
}

/// The first instruction with which a group's threads work together, as they do to make their own primitives.
pub(crate) fn group_work(flow: &Flow) -> Option<&Instruction> {
    lds_access(flow).or_else(|| cross_lane_work(flow)).or_else(|| primitives::own_primitive(flow))
}

/// The first instruction that computes with binary16 numbers or makes one.
pub(crate) fn half_result(flow: &Flow) -> Option<&Instruction> {
    flow.instructions().find(|instruction| instruction.opcode.name().contains("_f16"))
}

fn lds_access(flow: &Flow) -> Option<&Instruction> {
    flow.instructions().find(|instruction| matches!(instruction.fields, Fields::Ds(ds) if !ds.gds))
}
