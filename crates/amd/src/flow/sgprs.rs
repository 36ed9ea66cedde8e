//! Which scalar registers an instruction reads and overwrites.

use crate::isa::{Encoding, Fields, Instruction, Opcode, Operand, Type};

/// Whether it is sure to name no scalar register, as most vector instructions are.
#[inline]
pub(crate) fn ignores_sgprs(instruction: &Instruction) -> bool {
    let is_scalar = |operand: Operand| matches!(operand, Operand::Sgpr(_));
    match &instruction.fields {
        Fields::Valu(valu) => {
            ![valu.dst, valu.sdst, valu.src[0], valu.src[1], valu.src[2]].into_iter().any(is_scalar)
        }
        Fields::Salu(_) => instruction.encoding == Encoding::Sopp,
        Fields::Ds(_) | Fields::Export(_) => true,
        _ => false,
    }
}

pub(crate) fn written_sgprs(instruction: &Instruction) -> impl Iterator<Item = u8> + use<> {
    let span = |operand: Operand, ty: Type| match operand {
        Operand::Sgpr(first) => first..first.saturating_add(ty.dwords(instruction.wave64)),
        _ => 0..0,
    };
    let ty = instruction.info().dst;
    let (first, second) = match &instruction.fields {
        Fields::Salu(salu) => match (instruction.opcode, salu.dst) {
            // M0 chooses among the registers from the destination on.
            (
                Opcode::s_movreld_b32 | Opcode::s_movreld_b64 | Opcode::s_movrelsd_2_b32,
                Operand::Sgpr(first),
            ) => (first..crate::isa::VCC_LO, 0..0),
            _ => (span(salu.dst, ty), 0..0),
        },
        Fields::Smem(smem) if ty == Type::None && smem.glc => {
            (span(smem.data, instruction.info().src[1]), 0..0)
        }
        Fields::Smem(smem) => (span(smem.data, ty), 0..0),
        Fields::Valu(valu) => (span(valu.dst, ty), span(valu.sdst, Type::Mask)),
        _ => (0..0, 0..0),
    };
    first.chain(second)
}

/// The first register and the type of each scalar source that the instruction names.
pub(crate) fn read_sgprs(instruction: &Instruction) -> impl Iterator<Item = (u8, Type)> + use<> {
    const NONE: (Operand, Type) = (Operand::None, Type::None);
    let types = instruction.info().src;
    let sources = match &instruction.fields {
        Fields::Salu(salu) => [(salu.src[0], types[0]), (salu.src[1], types[1]), NONE],
        Fields::Valu(valu) => [0, 1, 2].map(|index| (valu.src[index], types[index])),
        Fields::Smem(smem) => [(smem.base, types[0]), (smem.data, types[1]), (smem.soffset, Type::B32)],
        Fields::Buffer(buffer) => [(buffer.resource, Type::B128), (buffer.soffset, Type::B32), NONE],
        Fields::Flat(flat) if instruction.encoding == Encoding::Scratch => {
            [(flat.saddr, Type::B32), NONE, NONE]
        }
        Fields::Flat(flat) => [(flat.saddr, Type::B64), NONE, NONE],
        Fields::Image(image) => [
            (image.resource, if image.r128 { Type::B128 } else { Type::B256 }),
            (image.sampler, Type::B128),
            NONE,
        ],
        Fields::Interp(_) | Fields::Ds(_) | Fields::Export(_) => [NONE; 3],
    };
    sources.into_iter().filter_map(|(operand, ty)| match operand {
        Operand::Sgpr(first) if ty != Type::None => Some((first, ty)),
        _ => None,
    })
}
