//! Lowers accesses for an interpreter, which has the guest's memory and needs no bindings.

use shaderlift_ir::{Builder, Op, Value};
use shaderlift_resources::window::{Spot, Window};

use super::{CONSTANT_BYTES, displace};
use crate::lift::memory::{Access, FENCE, Operands, Space};

/// Guest memory. An index is a `B64`: the address of an aligned word, with junk from bit 48 up.
pub const GUEST: u16 = 0;
/// The workgroup's memory. Here and below, an index counts words.
pub const SHARED: u16 = 1;
/// The thread's own memory.
pub const LOCAL: u16 = 2;
/// The constant buffers. An index is `slot << 14 | word`, or lies past them all.
pub const CONSTANTS: u16 = 3;

/// For [`rewrite`](shaderlift_ir::rewrite): replaces a pending access to memory by loads, stores and
/// atomics, and declines anything else.
pub fn lower(b: &mut Builder, pending: Value) -> Option<Value> {
    let inst = b.function.inst(pending);
    if (inst.op, inst.imm) == (Op::PendingWrite, FENCE) {
        return Some(b.tuple(&[]));
    }
    let access = Access::of(b.function, pending)?;
    let Operands { guard, address, displacement, data } = Operands::of(b.function, pending);
    let (mut spot, mut base) = (Spot::at(b, address[0]), None);
    let resource = match access.space {
        Space::Shared => SHARED,
        Space::Local => LOCAL,
        Space::Constant => {
            let (is_inside, exists) = (b.ult_imm(address[0], CONSTANT_BYTES), b.ult_imm(address[1], 32));
            let start = b.imul_imm(address[1], CONSTANT_BYTES);
            (spot.offset, spot.valid) = (b.iadd(start, address[0]), b.and(is_inside, exists));
            CONSTANTS
        }
        Space::Global => {
            let [low, high] = displace(b, address, displacement);
            (spot.offset, base) = (b.and_imm(low, 3), Some([b.and_imm(low, !3), high]));
            GUEST
        }
    };
    let values =
        Window { resource, guard, spot, unaligned: false, base }.transfer(b, access.transfer, None, &data);
    Some(b.tuple(&values))
}
