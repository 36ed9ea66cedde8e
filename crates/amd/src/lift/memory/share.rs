//! The local and global data shares.

use shaderlift_ir::{Atomic, Code, Diagnostic, Value};

use super::movement::{Movement, Values, atomic_named};
use super::{Access, Address, Space, Transfer, lanes, refusal};
use crate::isa::{Ds, Flags, Info, Instruction, M0, Opcode, Type};
use crate::lift::{Lifted, Lifter, Register};

pub(super) fn lift(l: &mut Lifter, instruction: &Instruction, ds: &Ds) -> Lifted {
    use Opcode::*;
    let info = instruction.info();
    match instruction.opcode {
        ds_nop => {}
        ds_swizzle_b32 => lanes::swizzle(l, ds),
        ds_bpermute_b32 => lanes::gather(l, ds),
        ds_permute_b32 => lanes::scatter(l, ds),
        ds_append => count(l, ds, Atomic::Add),
        ds_consume => count(l, ds, Atomic::Sub),
        ds_condxchg32_rtn_b64 => conditional_exchange(l, ds),
        ds_ordered_count => {
            return Err(refusal(
                instruction,
                "runs waves in the order of their launch, which the host cannot",
            ));
        }
        _ if info.has(Flags::GWS) => {
            return Err(refusal(instruction, "makes workgroups wait for each other, which the host cannot"));
        }
        _ if info.has(Flags::LOAD | Flags::STORE | Flags::ATOMIC) => plain(l, instruction, ds),
        _ => from_memory(l, info, ds),
    }
    Ok(())
}

/// Makes an access at a byte offset. In GDS, M0 has the base above the size.
fn access(l: &mut Lifter, ds: &Ds, transfer: Transfer, guard: Value, offset: Value, data: &[Value]) -> Value {
    if !ds.gds {
        return Access::new(Space::Shared, transfer).emit(&mut l.b, guard, Address::at(offset), data);
    }
    let m0 = l.m0();
    let (base, size) = (l.b.shr_imm(m0, 16), l.b.and_imm(m0, 0xffff));
    let (inside, absolute, beyond) = (l.b.ult(offset, size), l.b.iadd(base, offset), l.b.u32(1 << 16));
    let address = Address::at(l.b.select(inside, absolute, beyond));
    Access::new(Space::Gds, transfer).emit(&mut l.b, guard, address, data)
}

/// The word that belongs to this lane, from the LDS address in M0 on.
pub(super) fn lane_slot(l: &mut Lifter) -> Value {
    let (m0, lane) = (l.m0(), l.lane());
    let (base, offset) = (l.b.and_imm(m0, 0xffff), l.b.shl_imm(lane, 2));
    l.b.iadd(base, offset)
}

/// The operation of an atomic, from a mnemonic such as `ds_min_rtn_i32`.
fn operation(info: &Info) -> Option<Transfer> {
    let mut words = info.name.split('_');
    let (kind, ty) = (atomic_named(words.nth(1)?)?, words.next_back()?);
    let kind = match (kind, &ty[..1]) {
        (Atomic::UMin, "i") => Atomic::SMin,
        (Atomic::UMax, "i") => Atomic::SMax,
        (Atomic::UMin, "f") => Atomic::FMin,
        (Atomic::UMax, "f") => Atomic::FMax,
        (Atomic::Add, "f") => Atomic::FAdd,
        (Atomic::CompareSwap, "f") => Atomic::FCompareSwap,
        _ => kind,
    };
    Some(Transfer::Atomic { kind, wide: ty.ends_with("64") })
}

fn words(l: &mut Lifter, ds: &Ds, operand: usize, transfer: Transfer) -> Values {
    (0..transfer.values()).map(|index| l.read_word(ds.data[operand], Type::B32, index)).collect()
}

fn plain(l: &mut Lifter, instruction: &Instruction, ds: &Ds) {
    let info = instruction.info();
    let by_lane = matches!(instruction.opcode, Opcode::ds_read_addtid_b32 | Opcode::ds_write_addtid_b32);
    let base = if by_lane { lane_slot(l) } else { l.read(ds.address, Type::B32) };
    if info.has(Flags::TWO_OFFSETS) {
        return pair(l, info, ds, base);
    }
    let atomic = info.has(Flags::ATOMIC).then(|| operation(info)).flatten();
    let movement = atomic.map_or_else(|| Movement::of(instruction.opcode, None), Movement::whole);
    let data = match movement.transfer {
        Transfer::Atomic { kind, .. } if kind.has_second_operand() => {
            // A comparison's operands are the other way round than in a buffer.
            let order = if matches!(kind, Atomic::MaskOr | Atomic::Wrap) { [0, 1] } else { [1, 0] };
            order.into_iter().flat_map(|operand| words(l, ds, operand, movement.transfer)).collect()
        }
        _ => super::sent(l, info, movement, ds.data[0]),
    };
    let (exec, offset) = (l.exec(), l.b.iadd_imm(base, ds.offset.into()));
    let result = access(l, ds, movement.transfer, exec, offset, &data);
    movement.write_tuple(l, ds.dst, result);
}

/// The forms with two addresses.
fn pair(l: &mut Lifter, info: &Info, ds: &Ds, base: Value) {
    let bytes = if info.name.ends_with("b64") { 8 } else { 4 };
    let unit = u32::from(bytes) * if info.name.contains("st64") { 64 } else { 1 };
    let transfer = operation(info).unwrap_or(Transfer::Bytes(bytes));
    let (exec, counts) = (l.exec(), ds.offset.to_le_bytes());
    let results = [0, 1].map(|which| {
        let data = if info.has(Flags::LOAD) { Values::new() } else { words(l, ds, which, transfer) };
        let offset = l.b.iadd_imm(base, unit * u32::from(counts[which]));
        access(l, ds, transfer, exec, offset, &data)
    });
    let each = u16::from(transfer.values());
    Movement::whole(Transfer::Bytes(2 * bytes))
        .write(l, ds.dst, |l, index| l.b.extract(results[usize::from(index / each)], index % each));
}

/// The `src2` forms, whose operand is in memory too, a signed number of words away. That number
/// is in the offset, or with the offset's top bit in bits 31:17 of the address.
fn from_memory(l: &mut Lifter, info: &Info, ds: &Ds) {
    let (exec, address) = (l.exec(), l.read(ds.address, Type::B32));
    let distance = match ds.offset >> 15 {
        0 => l.b.i32(((ds.offset << 1) as i16 >> 1).into()),
        _ => l.b.sar_imm(address, 17),
    };
    let (target, distance) = (l.b.and_imm(address, 0x1_ffff), l.b.shl_imm(distance, 2));
    let source = l.b.iadd(target, distance);
    let copy = Transfer::Bytes(if info.name.ends_with("64") { 8 } else { 4 });
    let operand = access(l, ds, copy, exec, source, &[]);
    let data: Values = (0..copy.values()).map(|index| l.b.extract(operand, index.into())).collect();
    access(l, ds, operation(info).unwrap_or(copy), exec, target, &data);
}

/// Exchanges each of two words whose new value has its top bit set, without that bit.
fn conditional_exchange(l: &mut Lifter, ds: &Ds) {
    let (exec, address) = (l.exec(), l.read(ds.address, Type::B32));
    let address = l.b.iadd_imm(address, ds.offset.into());
    let address = l.b.and_imm(address, 0xfff8);
    let old = [0, 1].map(|index| {
        let word = l.read_word(ds.data[0], Type::B32, index);
        let (mask, bits) = (l.b.sar_imm(word, 31), l.b.and_imm(word, u32::MAX >> 1));
        let (data, offset) = ([mask, l.b.and(bits, mask)], l.b.iadd_imm(address, 4 * u32::from(index)));
        let result =
            access(l, ds, Transfer::Atomic { kind: Atomic::MaskOr, wide: false }, exec, offset, &data);
        l.b.extract(result, 0)
    });
    l.write_pair(ds.dst, old);
}

/// Append and consume: the first active lane moves a counter by the number of active lanes, and
/// they all get its old value.
fn count(l: &mut Lifter, ds: &Ds, kind: Atomic) {
    // ACO leaves M0 unset here, and LLVM puts an address in it.
    let base = l.variables.written(Register::Sgpr(M0).variable());
    if !ds.gds && base.is_some_and(|m0| l.b.function.word(m0) != Some(0)) {
        let message = "M0 is set, but the counter is taken to lie at the instruction's offset alone";
        l.report(
            Diagnostic::warning(Code::Approximated, message).help("ignore this if M0 holds no LDS address"),
        );
    }
    let (exec, lane) = (l.exec(), l.lane());
    let [low, high] = [0, 1].map(|half| {
        let mask = l.b.ballot(exec, half);
        l.b.bit_count(mask)
    });
    let (active, first) = (l.b.iadd(low, high), l.b.read_first(lane, exec));
    let is_first = l.b.ieq(lane, first);
    let (guard, offset) = (l.b.and(exec, is_first), l.b.u32(ds.offset.into()));
    let result = access(l, ds, Transfer::Atomic { kind, wide: false }, guard, offset, &[active]);
    let old = l.b.extract(result, 0);
    let shared = l.b.read_first(old, exec);
    l.write(ds.dst, shared);
}

/// The operand `src_lds_direct`: M0 has an address in 15:0, a size in 17:16 and signedness in 18.
pub(crate) fn lds_direct(l: &mut Lifter) -> Value {
    let m0 = l.m0();
    let address = Address::at(l.b.and_imm(m0, 0xfffc));
    let result = Access::new(Space::Shared, Transfer::Bytes(4)).emit(&mut l.b, Value::TRUE, address, &[]);
    let (word, size, signed) = (l.b.extract(result, 0), l.b.field(m0, 16, 2), l.b.field(m0, 18, 1));
    let (byte, whole) = (l.b.u32(8), l.b.u32(32));
    let bits = l.b.shl(byte, size);
    let spare = l.b.isub(whole, bits);
    let raised = l.b.shl(word, spare);
    let (is_signed, extended, padded) =
        (l.b.ine(signed, Value::ZERO), l.b.sar(raised, spare), l.b.shr(raised, spare));
    l.b.select(is_signed, extended, padded)
}
