//! Lowers accesses for an interpreter, which has the guest's memory and needs no bindings.
//!
//! Descriptors and addresses may be any values, and accesses need not be aligned. Only a formatted
//! access needs to know more beforehand: the last word of its V#.

use shaderlift_ir::{Builder, Value};

use super::descriptor::{Addressing, described_texel, typed_texel};
use crate::lift::memory::{Access, Address, Operands, Space, Transfer};
use shaderlift_resources::window::{Spot, Window, advance};

/// Guest memory. An index is a `B64`: the address of an aligned word, with junk from bit 48 up, or
/// [`OUT_OF_RANGE`].
pub const GUEST: u16 = 0;
/// The workgroup's LDS. Here and below, an index counts words.
pub const SHARED: u16 = 1;
/// The lane's own scratch memory.
pub const PRIVATE: u16 = 2;
pub const GDS: u16 = 3;

/// An address that reads as zero and is never written.
pub const OUT_OF_RANGE: u64 = u64::MAX;

/// The operand of a pending access that must be known to lower it: the last word of the V# that
/// gives a format.
pub fn format_operand(function: &shaderlift_ir::Function, pending: Value) -> Option<Value> {
    let needs = matches!(Access::of(function, pending)?.transfer, Transfer::Texel { format: None, .. });
    needs.then(|| Operands::of(function, pending).address.base[3])
}

/// For [`rewrite`](shaderlift_ir::rewrite): replaces a pending access by loads, stores and atomics,
/// and declines anything else. Its [`format_operand`] must be a constant.
pub fn lower(b: &mut Builder, pending: Value) -> Option<Value> {
    let access = Access::of(b.function, pending)?;
    let Operands { guard, address, data } = Operands::of(b.function, pending);
    let texel = match access.transfer {
        Transfer::Texel { format: Some(format), .. } => Some(typed_texel(format)),
        Transfer::Texel { .. } => Some(described_texel(b.function.word(address.base[3])?)),
        _ => None,
    };
    let is_scalar = matches!(access.space, Space::ScalarBuffer | Space::ScalarGlobal);
    let (resource, base, mut spot) = match access.space {
        Space::Shared => (SHARED, None, Spot::at(b, address.offset)),
        Space::Private => (PRIVATE, None, Spot::at(b, address.offset)),
        Space::Gds => (GDS, None, Spot::at(b, address.offset)),
        _ => {
            let (base, spot) = locate(b, access.space, address);
            (GUEST, Some(base), spot)
        }
    };
    let base = base.map(|[low, high]| {
        if access.space != Space::ScalarBuffer {
            let excess = b.and_imm(low, 3);
            spot.offset = b.iadd(spot.offset, excess);
        }
        [b.and_imm(low, !3), high]
    });
    let values = Window { resource, guard, spot, unaligned: !is_scalar, base }.transfer(
        b,
        access.transfer,
        texel,
        &data,
    );
    Some(b.tuple(&values))
}

/// An address in guest memory and a spot from there, for a descriptor or pointer that is a value.
pub(super) fn locate(b: &mut Builder, space: Space, address: Address) -> ([Value; 2], Spot) {
    let [low, high, records, word3] = address.base;
    if matches!(space, Space::Global | Space::ScalarGlobal) {
        let [low, high] = advance(b, [low, high], address.offset);
        let sign = b.sar_imm(address.extra, 31);
        let high = b.iadd(high, sign);
        return (advance(b, [low, high], address.extra), Spot::at(b, Value::ZERO));
    }
    let addressing = Addressing::new(b, high, Some(records), word3);
    let spot = if space == Space::Buffer {
        addressing.vector(b, address)
    } else {
        addressing.scalar(b, address.offset)
    };
    ([low, high], spot)
}
