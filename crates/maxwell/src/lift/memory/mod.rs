//! Loads, stores and atomics. Each becomes a pending operation, which waits until its address is traced.

mod access;

use shaderlift_ir::{Atomic, Code, Diagnostic, Op, Value};
use shaderlift_resources::window::{Transfer, Values};

use super::{Lifted, Lifter, unsupported};
use crate::isa::{Instruction, Modifier, Opcode, Register, Type};
pub use access::{Access, FENCE, Operands, Space, constant_read};

/// Where the 16 MiB of generic addresses start that stand for shared memory, and for local memory.
pub const SHARED_WINDOW: u32 = 0xfe00_0000;
pub const LOCAL_WINDOW: u32 = 0xff00_0000;
const WINDOW_MASK: u32 = 0xff_ffff;
/// `LDC.ISL` reads zero from this slot on.
const LIMITED_SLOTS: u32 = 14;

#[inline(never)]
pub(crate) fn lift(l: &mut Lifter, i: &Instruction) -> Lifted {
    use Opcode::*;
    let (transfer, data) = match i.opcode {
        MEMBAR if i.mode != Modifier::CTA => {
            l.b.list(Op::PendingWrite, shaderlift_ir::Type::Tuple, FENCE, 0, &[l.guard]);
            return Ok(());
        }
        MEMBAR | CCTL | CCTLL | CCTLT => return Ok(()),
        LD | LDC | LDG | LDL | LDS => (Transfer::Bytes((i.types[0].bits() / 8) as u8), Values::new()),
        ST | STG | STL | STS => {
            (Transfer::Bytes((i.types[0].bits() / 8) as u8), read_words(l, i.b.register(), i.types[0]))
        }
        _ => {
            let (kind, source) = atomic(i)?;
            let mut data = read_words(l, source, i.types[0]);
            if kind == Atomic::CompareSwap {
                data.insert_many(0, read_words(l, i.c.register(), i.types[0]));
            }
            (Transfer::Atomic { kind, wide: i.types[0].bits() == 64 }, data)
        }
    };
    let base = l.read(i.address.base);
    let high = if i.has(Modifier::E) { l.read(i.address.base.plus(1)) } else { Value::ZERO };
    let displacement = l.b.i32(i.address.offset);
    let global = Operands { guard: l.guard, address: [base, high], displacement, data };
    let near = |l: &mut Lifter, global: Operands| Operands {
        address: [l.b.iadd(base, displacement), Value::ZERO],
        displacement: Value::ZERO,
        ..global
    };
    let access = |space: Space| Access { space, transfer, generic: false };
    let values = match i.opcode {
        LDG | STG | ATOM | RED => perform(l, access(Space::Global), &global),
        LD | ST => {
            let near = near(l, global.clone());
            generic(l, i, transfer, [global, near])
        }
        _ => {
            let near = near(l, global);
            match i.opcode {
                LDC => load_constant(l, i, access(Space::Constant), near),
                LDL | STL => perform(l, access(Space::Local), &near),
                _ => perform(l, access(Space::Shared), &near),
            }
        }
    };
    if i.mode == Modifier::CAST {
        let expected = read_words(l, i.b.register(), i.types[0]);
        let stored = values.iter().zip(expected).fold(Value::TRUE, |all, (&old, expected)| {
            let is_equal = l.b.ieq(old, expected);
            l.b.and(all, is_equal)
        });
        let stored = l.b.bool_to_word(stored);
        l.write(i.dst, stored);
    } else {
        write_words(l, i.dst, i.types[0], &values);
    }
    report_resident(l, i);
    Ok(())
}

/// Up to a word, for the code around a shader. The bits above it are unspecified.
pub(crate) fn load(b: &mut shaderlift_ir::Builder, space: Space, address: [Value; 2], bytes: u8) -> Value {
    let operands = Operands { guard: Value::TRUE, address, displacement: Value::ZERO, data: Values::new() };
    let loaded = Access { space, transfer: Transfer::Bytes(bytes), generic: false }.emit(b, &operands);
    b.extract(loaded, 0)
}

/// All memory is mapped, so the predicate that tells of a sparse fault is false.
pub(super) fn report_resident(l: &mut Lifter, i: &Instruction) {
    l.set_predicate(i.predicate_dst[0], Value::FALSE);
}

pub(super) fn read_words(l: &mut Lifter, first: Register, ty: Type) -> Values {
    (0..ty.bits().div_ceil(32) as u8).map(|number| l.read(first.plus(number))).collect()
}

/// Extends a value that is narrower than a word.
pub(super) fn write_words(l: &mut Lifter, first: Register, ty: Type, words: &[Value]) {
    for (number, &word) in (0..ty.bits().div_ceil(32) as u8).zip(words) {
        let value = match ty.bits() {
            32.. => word,
            bits if ty.is_signed() => l.b.signed_field(word, 0, bits),
            bits => l.b.field(word, 0, bits),
        };
        l.write(first.plus(number), value);
    }
}

/// Whether the hardware lacks this operation on this type. It then only reads.
fn is_inert(i: &Instruction) -> bool {
    use Modifier::*;
    match (i.mode, i.types[0]) {
        (EXCH | CAS | CAST | SAFEADD, _) => false,
        (MIN | MAX, ty) => ty == Type::F32,
        (ADD, ty) => ty == Type::S64,
        (INC | DEC, ty) => matches!(ty, Type::S32 | Type::F32 | Type::F16X2) || ty.bits() == 64,
        (_, ty) => matches!(ty, Type::S64 | Type::F32 | Type::F16X2),
    }
}

/// The operation, and the register of its first operand.
pub(super) fn atomic(i: &Instruction) -> Result<(Atomic, Register), Diagnostic> {
    use Modifier::*;
    let ty = i.types[0];
    let kind = match (i.mode, ty) {
        _ if is_inert(i) => return Ok((Atomic::Or, Register::ZERO)),
        (EXCH, _) => Atomic::Swap,
        (CAS | CAST, _) => Atomic::CompareSwap,
        (ADD, Type::F32) => Atomic::FAdd,
        (ADD, Type::F16X2) => Atomic::HalvesAdd,
        (MIN, Type::F16X2) => Atomic::HalvesMin,
        (MAX, Type::F16X2) => Atomic::HalvesMax,
        (ADD, _) => Atomic::Add,
        (MIN, _) if ty.is_signed() => Atomic::SMin,
        (MAX, _) if ty.is_signed() => Atomic::SMax,
        (MIN, _) => Atomic::UMin,
        (MAX, _) => Atomic::UMax,
        (INC, _) => Atomic::Increment,
        (DEC, _) => Atomic::Decrement,
        (AND, _) => Atomic::And,
        (OR, _) => Atomic::Or,
        (XOR, _) => Atomic::Xor,
        _ => return Err(unsupported(i)),
    };
    Ok((kind, i.b.register()))
}

/// Gives what the access loads, which is nothing for a store.
fn perform(l: &mut Lifter, access: Access, operands: &Operands) -> Values {
    let tuple = access.emit(&mut l.b, operands);
    let is_store = matches!(access.transfer, Transfer::Bytes(_)) && !operands.data.is_empty();
    let count = if is_store { 0 } else { access.transfer.values() };
    (0..count).map(|number| l.b.extract(tuple, number.into())).collect()
}

fn load_constant(l: &mut Lifter, i: &Instruction, access: Access, mut operands: Operands) -> Values {
    let (base, sum) = (l.read(i.address.base), operands.address[0]);
    let b = &mut l.b;
    let (further, mut offset) = match i.mode {
        Modifier::IL => (b.shr_imm(sum, 16), b.and_imm(sum, 0xffff)),
        Modifier::IS | Modifier::ISL => {
            let low = b.and_imm(base, 0xffff);
            (b.shr_imm(base, 16), b.iadd_imm(low, i.address.offset as u32))
        }
        _ if i.address.base == Register::ZERO => (Value::ZERO, b.and_imm(sum, 0xffff)),
        _ => (Value::ZERO, sum),
    };
    let slot = b.iadd_imm(further, i.address.slot.into());
    if i.mode == Modifier::ISL {
        let (is_allowed, outside) = (b.ult_imm(slot, LIMITED_SLOTS), b.u32(1 << 16));
        offset = b.select(is_allowed, offset, outside);
    }
    operands.address = [offset, slot];
    perform(l, access, &operands)
}

/// An access to each space, under the guard that the address lies there. A false predicate says
/// that it is shared memory.
fn generic(
    l: &mut Lifter,
    i: &Instruction,
    transfer: Transfer,
    [mut global, mut near]: [Operands; 2],
) -> Values {
    let message = format!(
        "assuming that generic addresses reach shared memory from {SHARED_WINDOW:#x} and local memory from {LOCAL_WINDOW:#x}"
    );
    let remedy = "if the driver puts them elsewhere, give these bases in its constant buffer";
    l.report(Diagnostic::warning(Code::AssumedFact, message).help(remedy));
    let is_elsewhere = l.predicate(i.predicate);
    let b = &mut l.b;
    let (is_low, window) = (b.ieq(global.address[1], Value::ZERO), b.and_imm(near.address[0], !WINDOW_MASK));
    let [in_shared, in_local] = [SHARED_WINDOW, LOCAL_WINDOW].map(|start| {
        let is_inside = b.ieq_imm(window, start);
        b.and(is_low, is_inside)
    });
    let is_not_shared = b.and_not(is_elsewhere, in_shared);
    let (is_shared, is_local) = (b.not(is_not_shared), b.and(is_not_shared, in_local));
    let is_global = b.and_not(is_not_shared, in_local);
    global.guard = b.and(l.guard, is_global);
    near.address[0] = b.and_imm(near.address[0], WINDOW_MASK);

    let mut values = perform(l, Access { space: Space::Global, transfer, generic: true }, &global);
    for (space, is_meant) in [(Space::Shared, is_shared), (Space::Local, is_local)] {
        near.guard = l.b.and(l.guard, is_meant);
        let found = perform(l, Access { space, transfer, generic: true }, &near);
        for (value, found) in values.iter_mut().zip(found) {
            *value = l.b.select(is_meant, found, *value);
        }
    }
    values
}
