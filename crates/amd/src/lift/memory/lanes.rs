//! The LDS instructions that only move data between lanes, within each group of 32.

use shaderlift_ir::Value;

use crate::isa::{Ds, Operand, Type};
use crate::lift::Lifter;

/// A source as other lanes see it: zero in the inactive ones.
fn offered(l: &mut Lifter, operand: Operand) -> Value {
    let (exec, value) = (l.exec(), l.read(operand, Type::B32));
    l.b.select(exec, value, Value::ZERO)
}

/// The lane in this lane's group that the low five bits of `number` name.
fn in_group(l: &mut Lifter, number: Value) -> Value {
    let lane = l.lane();
    let (group, member) = (l.b.and_imm(lane, 32), l.b.and_imm(number, 31));
    l.b.or(group, member)
}

fn addressed_lane(l: &mut Lifter, ds: &Ds) -> Value {
    let address = l.read(ds.address, Type::B32);
    let address = l.b.iadd_imm(address, ds.offset.into());
    let number = l.b.shr_imm(address, 2);
    in_group(l, number)
}

pub(super) fn gather(l: &mut Lifter, ds: &Ds) {
    let (value, source) = (offered(l, ds.data[0]), addressed_lane(l, ds));
    let result = l.b.shuffle(value, source);
    l.write(ds.dst, result);
}

pub(super) fn scatter(l: &mut Lifter, ds: &Ds) {
    let (exec, value, target) = (l.exec(), l.read(ds.data[0], Type::B32), addressed_lane(l, ds));
    let result = l.b.scatter(value, target, exec);
    l.write(ds.dst, result);
}

pub(super) fn swizzle(l: &mut Lifter, ds: &Ds) {
    let value = offered(l, ds.address);
    let result = match quad_pattern(ds.offset) {
        Some(pattern) => l.b.quad_swizzle(value, pattern),
        None => {
            let source = swizzled_lane(l, ds.offset.into());
            l.b.shuffle(value, source)
        }
    };
    l.write(ds.dst, result);
}

/// The pattern of a swizzle that stays in its quad: in quad mode, or with masks that leave the
/// upper bits alone.
fn quad_pattern(offset: u16) -> Option<u8> {
    let (keep, set, flip) = (offset & 31, offset >> 5 & 31, offset >> 10 & 31);
    match offset {
        0x8000..0xc000 => Some(offset as u8),
        ..0x8000 if keep >= 28 && set < 4 && flip < 4 => {
            Some((0..4).map(|lane| (((lane & keep | set) ^ flip) as u8) << (2 * lane)).sum())
        }
        _ => None,
    }
}

fn swizzled_lane(l: &mut Lifter, offset: u32) -> Value {
    let (mask, amount, lane) = (offset & 31, offset >> 5 & 31, l.lane());
    let kept = l.b.and_imm(lane, mask);
    let number = match offset {
        // For Fourier transforms.
        0xe000.. => {
            let reversed = l.b.bit_reverse(lane);
            let reversed = l.b.shr_imm(reversed, 27);
            let moved = l.b.shr_imm(reversed, mask.count_ones());
            l.b.or(moved, kept)
        }
        0xc000.. => {
            let rotated = l.b.iadd_imm(lane, if offset >> 10 & 1 == 0 { amount } else { 32 - amount });
            let moved = l.b.and_imm(rotated, !mask);
            l.b.or(moved, kept)
        }
        _ => {
            let set = l.b.or_imm(kept, amount);
            l.b.xor_imm(set, offset >> 10 & 31)
        }
    };
    in_group(l, number)
}
