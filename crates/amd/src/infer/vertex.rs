//! Infers whether a vertex shader is NGG, its user data, and what its position exports hold.

use shaderlift_input::Finding;
use shaderlift_ir::Function;

use super::live_in::{Roles, user_sgprs};
use super::{cite, exports, message};
use crate::abi::registers::FIRST_MERGED_USER_SGPR;
use crate::abi::vertex::{Findings, PositionPart};
use crate::flow::Flow;
use crate::isa::{Fields, Operand, Target};
use crate::lift::Message;

pub(crate) fn ngg(flow: &Flow) -> Finding<bool> {
    let primitive = exports(flow).find(|(_, export)| export.target == Target::Prim).map(|found| found.0);
    match primitive
        .or_else(|| flow.instructions().find(|&instruction| message(instruction) == Some(Message::Allocate)))
    {
        Some(instruction) => Finding::inferred(true, cite(instruction)),
        None => Finding::inferred(false, "no primitive is exported"),
    }
}

pub(crate) fn findings(flow: &Flow, function: &Function, ngg: bool) -> Findings {
    let first = if ngg { FIRST_MERGED_USER_SGPR } else { 0 };
    Findings {
        user_sgprs: Finding::inferred(
            user_sgprs(function, &Roles::new(flow), first),
            "the highest SGPR that is read",
        ),
        position_parts: position_parts(flow),
    }
}

fn position_parts(flow: &Flow) -> Finding<Vec<PositionPart>> {
    let mut enabled = [0; 5];
    for (_, export) in exports(flow) {
        if let Target::Pos(vector) = export.target {
            enabled[usize::from(vector.min(4))] |= export.enable;
        }
    }
    // Distances fill their vectors from x on, so a second vector has the misc one before it or is full.
    let [_, first, second, third, _] = enabled;
    let has_misc = first != 0 && (third != 0 || first & 0b1010 == 0 || (second != 0 && first != 0b1111));
    let mut parts = Vec::new();
    if has_misc {
        parts.extend((first & 0b100 == 0 || first & 1 != 0).then_some(PositionPart::PointSize));
        parts.extend((first & 0b100 != 0).then_some(PositionPart::Layer));
    }
    for &vector in enabled[1 + usize::from(has_misc)..].iter().take(2).filter(|&&vector| vector != 0) {
        parts.extend((0..4).map(|component| {
            if vector >> component & 1 != 0 { PositionPart::Clip } else { PositionPart::Unused }
        }));
    }
    while parts.pop_if(|part| *part == PositionPart::Unused).is_some() {}
    match first {
        0 => Finding::inferred(parts, "only pos0 is exported"),
        _ => Finding::assumed(parts, "which components of pos1 and later are enabled"),
    }
}

/// Whether the primitive is exported from v0 as the hardware gave it.
pub(crate) fn passes_primitive_through(flow: &Flow) -> bool {
    flow.instructions().find_map(|instruction| match instruction.fields {
        Fields::Export(export) if export.target == Target::Prim => Some(export.src[0] == 0),
        Fields::Valu(valu) if valu.dst == Operand::Vgpr(0) => Some(false),
        _ => None,
    }) == Some(true)
}
