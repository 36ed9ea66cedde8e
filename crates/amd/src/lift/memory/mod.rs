//! Scalar, buffer, flat and LDS memory. Every access becomes a pending operation.

mod access;
mod lanes;
mod movement;
mod share;

use shaderlift_ir::{Builtin, Code, Diagnostic, Value};

pub use access::{Access, Address, Operands, Space, Transfer};
use movement::{Movement, Values};
pub(crate) use share::lds_direct;

use super::{Lifted, Lifter, PRIVATE_APERTURE, SHARED_APERTURE, unsupported};
use crate::isa::{Buffer, Encoding, Fields, Flags, Flat, Info, Instruction, Opcode, Operand, Smem, Type};

#[inline(never)]
pub(crate) fn lift(l: &mut Lifter, instruction: &Instruction) -> Lifted {
    let info = instruction.info();
    match (&instruction.fields, instruction.opcode) {
        (Fields::Ds(ds), _) => return share::lift(l, instruction, ds),
        (_, Opcode::s_memtime | Opcode::s_memrealtime) => {
            return Err(refusal(instruction, "reads a clock, which the host does not offer"));
        }
        (Fields::Smem(smem), Opcode::s_get_waveid_in_workgroup) => {
            let thread = l.b.builtin(Builtin::LocalIndex);
            let wave = l.b.udiv_imm(thread, l.wave_size());
            let wave = l.b.read_first(wave, Value::TRUE);
            l.write(smem.data, wave);
        }
        // The rest of what moves no data controls caches, which the host keeps coherent.
        _ if !info.has(Flags::LOAD | Flags::STORE | Flags::ATOMIC) => {}
        (Fields::Smem(smem), _) => scalar(l, instruction.opcode, smem),
        (Fields::Buffer(fields), _) => buffer(l, instruction.opcode, fields),
        (Fields::Flat(fields), _) => flat(l, instruction, fields),
        _ => return Err(unsupported(instruction)),
    }
    Ok(())
}

fn refusal(instruction: &Instruction, reason: &str) -> Diagnostic {
    Diagnostic::error(Code::UnsupportedInstruction, format!("{} {reason}", instruction.opcode.name()))
        .help("this shader needs a replacement that is written for the host")
}

fn sent(l: &mut Lifter, info: &Info, movement: Movement, data: Operand) -> Values {
    if info.has(Flags::LOAD) { Values::new() } else { movement.read(l, data) }
}

fn scalar(l: &mut Lifter, opcode: Opcode, smem: &Smem) {
    let (info, movement) = (opcode.info(), Movement::of(opcode, None));
    let mut offset = l.read(smem.soffset, Type::B32);
    if info.name.starts_with("s_scratch") {
        offset = l.b.shl_imm(offset, 6);
    }
    let (space, address) = if info.src[0] == Type::B128 {
        let offset = l.b.iadd_imm(offset, smem.offset as u32);
        (Space::ScalarBuffer, Address { base: l.read_words(smem.base), ..Address::at(offset) })
    } else {
        let [low, high] = l.read_words(smem.base);
        let (base, extra) = ([low, high, Value::ZERO, Value::ZERO], l.b.i32(smem.offset));
        (Space::ScalarGlobal, Address { base, extra, ..Address::at(offset) })
    };
    let access = Access::new(space, movement.transfer);
    if info.has(Flags::LOAD) {
        let result = access.emit(&mut l.b, Value::TRUE, address, &[]);
        return movement.write_tuple(l, smem.data, result);
    }
    // The wave writes once, whatever EXEC is.
    let (lane, data) = (l.lane(), movement.read(l, smem.data));
    let is_first = l.b.ieq(lane, Value::ZERO);
    let result = access.emit(&mut l.b, is_first, address, &data);
    if info.has(Flags::ATOMIC) && smem.glc {
        movement.write(l, smem.data, |l, index| {
            let old = l.b.extract(result, index);
            l.b.read_first(old, is_first)
        });
    }
}

fn buffer(l: &mut Lifter, opcode: Opcode, buffer: &Buffer) {
    let (info, movement) = (opcode.info(), Movement::of(opcode, buffer.format));
    let offset = l.read(buffer.voffset, Type::B32);
    let address = Address {
        base: l.read_words(buffer.resource),
        index: l.read(buffer.index, Type::B32),
        offset: l.b.iadd_imm(offset, buffer.offset.into()),
        extra: l.read(buffer.soffset, Type::B32),
    };
    let access =
        Access { indexed: buffer.index != Operand::None, ..Access::new(Space::Buffer, movement.transfer) };
    let (exec, data) = (l.exec(), sent(l, info, movement, buffer.data));
    let result = access.emit(&mut l.b, exec, address, &data);
    if buffer.lds {
        copy_to_lds(l, movement, result, buffer.offset.into());
    } else if info.has(Flags::LOAD) || info.has(Flags::ATOMIC) && buffer.cache.glc {
        movement.write_tuple(l, buffer.data, result);
    }
    if buffer.tfe && info.has(Flags::LOAD) {
        // All of the host's memory is resident.
        l.write_word(buffer.data, info.dst.dwords(false), Value::ZERO);
    }
}

fn copy_to_lds(l: &mut Lifter, movement: Movement, result: Value, offset: i32) {
    let value = l.b.extract(result, 0);
    let (value, slot, exec) = (movement.extend(l, value), share::lane_slot(l), l.exec());
    let address = Address::at(l.b.iadd_imm(slot, offset as u32));
    Access::new(Space::Shared, Transfer::Bytes(4)).emit(&mut l.b, exec, address, &[value]);
}

fn flat(l: &mut Lifter, instruction: &Instruction, flat: &Flat) {
    let info = instruction.info();
    let movement = Movement::of(instruction.opcode, None);
    let (exec, data) = (l.exec(), sent(l, info, movement, flat.data));
    let extra = l.b.i32(flat.offset.into());
    let (space, address) = if instruction.encoding == Encoding::Scratch {
        let source = if flat.saddr == Operand::None { flat.vaddr } else { flat.saddr };
        let offset = l.read(source, Type::B32);
        (Space::Private, Address::at(l.b.iadd(offset, extra)))
    } else {
        let (base, mut offset) = match flat.saddr {
            Operand::None => (flat.vaddr, Value::ZERO),
            base => (base, l.read(flat.vaddr, Type::B32)),
        };
        if matches!(instruction.opcode, Opcode::global_load_dword_addtid | Opcode::global_store_dword_addtid)
        {
            let lane = l.lane();
            offset = l.b.shl_imm(lane, 2);
        }
        let [low, high] = l.read_words(base);
        (Space::Global, Address { base: [low, high, Value::ZERO, Value::ZERO], extra, ..Address::at(offset) })
    };
    if instruction.encoding == Encoding::Flat {
        return through_apertures(l, movement, address, &data, flat.dst);
    }
    let result = Access::new(space, movement.transfer).emit(&mut l.b, exec, address, &data);
    if flat.lds {
        copy_to_lds(l, movement, result, flat.offset.into());
    }
    movement.write_tuple(l, flat.dst, result);
}

/// A flat access is three, of which each lane makes one.
fn through_apertures(l: &mut Lifter, movement: Movement, address: Address, data: &[Value], dst: Operand) {
    let [low, high, ..] = address.base;
    let local = Address::at(l.b.iadd(low, address.extra));
    let [is_shared, is_private] =
        [SHARED_APERTURE, PRIVATE_APERTURE].map(|aperture| l.b.ieq_imm(high, aperture));
    let (is_local, exec) = (l.b.or(is_shared, is_private), l.exec());
    let is_global = l.b.not(is_local);
    let spaces = [
        (Space::Shared, is_shared, local),
        (Space::Private, is_private, local),
        (Space::Global, is_global, address),
    ];
    let [shared, private, global] = spaces.map(|(space, is_there, address)| {
        let guard = l.b.and(exec, is_there);
        Access { flat: true, ..Access::new(space, movement.transfer) }.emit(&mut l.b, guard, address, data)
    });
    movement.write(l, dst, |l, index| {
        let [shared, private, global] = [shared, private, global].map(|result| l.b.extract(result, index));
        let other = l.b.select(is_private, private, global);
        l.b.select(is_shared, shared, other)
    });
}
