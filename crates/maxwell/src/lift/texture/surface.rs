//! The surface instructions: loads, stores and atomics on images, formatted (`.P`) or not (`.D`).

use shaderlift_ir::{Atomic, Value};
use shaderlift_resources::image::{Access, Dim, Operands, Operation};

use super::{Lifted, Lifter, Request, axes, bound_handle, dim, perform, unsupported};
use crate::isa::{Dimension, Instruction, Modifier, Opcode, Operand, Type};
use crate::lift::memory::{atomic, read_words, write_words};

pub(super) fn lift(l: &mut Lifter, i: &Instruction) -> Lifted {
    let dim = dim(i).ok_or_else(|| unsupported(i))?;
    let is_raw = i.has(Modifier::D);
    let ty = if is_raw { i.types[0] } else { Type::U32 };
    let (bytes, words) = ((ty.bits() / 8) as u8, ty.bits().div_ceil(32));
    let mut source = i.b.register();
    let (operation, dmask) = match i.opcode {
        Opcode::SULD if is_raw => (Operation::LoadBits { signed: false }, (1 << words) - 1),
        Opcode::SUST if is_raw => (Operation::StoreBits, (1 << words) - 1),
        Opcode::SULD => (Operation::Load, i.mask),
        Opcode::SUST => (Operation::Store, i.mask),
        // Their sign is the surface's, which an instruction's translation cannot depend on.
        _ if matches!(i.mode, Modifier::MIN | Modifier::MAX)
            && (!is_raw || matches!(ty, Type::SD32 | Type::SD64)) =>
        {
            return Err(unsupported(i));
        }
        _ => {
            let kind;
            (kind, source) = atomic(i)?;
            (Operation::Atomic(kind), (1 << (words << u32::from(kind.has_second_operand()))) - 1)
        }
    };
    let clamps_position = !i.has(Modifier::IGN) && !i.has(Modifier::TRAP);
    let access = Access { dmask, clamps_position, ..Access::new(operation, dim) };

    let mut operands = Operands::filled(Value::ZERO);
    let first = i.a.register();
    for axis in 0..axes(dim) {
        operands.coordinates[axis] = l.read(first.plus(axis as u8));
    }
    if matches!(dim, Dim::D1Array | Dim::D2Array) {
        let layer = l.read(first.plus(axes(dim) as u8));
        operands.coordinates[2] = l.b.field(layer, 0, 16);
    }
    if i.has(Modifier::BA) {
        operands.coordinates[0] = l.b.sar_imm(operands.coordinates[0], bytes.ilog2());
    }
    if operation.writes() {
        let data = read_words(l, source, Type::B128);
        let count = access.data_words();
        operands.data[..count].copy_from_slice(&data[..count]);
        if operation == Operation::Atomic(Atomic::CompareSwap) {
            // The value that is compared comes first.
            operands.data[..count].rotate_left(count / 2);
        }
    }
    let handle = match i.c.operand {
        Operand::Immediate(index) => bound_handle(l, index),
        operand => l.operand(operand),
    };
    let moves_bits = matches!(operation, Operation::LoadBits { .. } | Operation::StoreBits);
    let request = Request {
        access,
        is_buffer: i.dimension == Dimension::Buffer,
        bytes: if moves_bits { bytes } else { 0 },
    };
    let results = perform(l, request, handle, operands);
    match operation {
        Operation::Load => write_words(l, i.dst, Type::B128, &results[..access.data_words()]),
        Operation::Store | Operation::StoreBits => {}
        _ => write_words(l, i.dst, ty, &results),
    }
    Ok(())
}
