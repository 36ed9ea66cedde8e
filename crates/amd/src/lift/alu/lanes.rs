//! Operations that read other lanes, or depend on the lane's number.

use shaderlift_ir::{Builder, Op, Value};

use super::bits;
use super::pair::Pair;
use crate::isa::{Dpp8, Dpp16, DppControl};
use crate::lift::Lifter;

/// A value from another lane, and the lanes that go on to write their result.
pub(super) struct Fetched {
    pub value: Value,
    pub writes: Value,
}

/// Where each lane reads.
#[derive(Clone, Copy)]
enum Route {
    Quad(u8),
    Lane(Value),
}

/// What happens when the lane that is read is inactive, or outside the row.
#[derive(Clone, Copy)]
pub(super) struct Policy {
    pub fetch_inactive: bool,
    /// Such a lane reads as zero; otherwise the reader keeps its destination.
    pub zero_fill: bool,
}

impl Route {
    fn read(self, b: &mut Builder, x: Value) -> Value {
        match self {
            Route::Quad(pattern) => b.quad_swizzle(x, pattern),
            Route::Lane(lane) => b.shuffle(x, lane),
        }
    }

    fn fetch(self, l: &mut Lifter, raw: Value, in_row: Value, policy: Policy) -> Fetched {
        let exec = l.exec();
        let b = &mut l.b;
        let has_whole_quads = matches!(self, Route::Quad(_)) && b.function.op(exec) == Op::QuadAny;
        let mut is_valid = in_row;
        if !policy.fetch_inactive && !has_whole_quads {
            let flag = b.bool_to_word(exec);
            let flag = self.read(b, flag);
            let is_active = b.ine(flag, Value::ZERO);
            is_valid = b.and(is_valid, is_active);
        }
        let value = self.read(b, raw);
        if policy.zero_fill {
            Fetched { value: b.select(is_valid, value, Value::ZERO), writes: exec }
        } else {
            Fetched { value, writes: b.and(exec, is_valid) }
        }
    }
}

/// The lane at `position` in the group of `size` lanes that holds `lane`.
fn in_group(b: &mut Builder, lane: Value, size: u32, position: Value) -> Route {
    let (first, position) = (b.and_imm(lane, !(size - 1)), b.and_imm(position, size - 1));
    Route::Lane(b.or(first, position))
}

pub(super) fn dpp16(l: &mut Lifter, raw: Value, dpp: Dpp16) -> Fetched {
    let lane = l.lane();
    let b = &mut l.b;
    let mut in_row = Value::TRUE;
    let route = match dpp.control {
        DppControl::QuadPerm(pattern) => Route::Quad(pattern),
        DppControl::RowShl(distance) => {
            let column = b.and_imm(lane, 15);
            in_row = b.ult_imm(column, 16 - u32::from(distance));
            Route::Lane(b.iadd_imm(lane, distance.into()))
        }
        DppControl::RowShr(distance) => {
            let (column, distance) = (b.and_imm(lane, 15), b.u32(distance.into()));
            in_row = b.ule(distance, column);
            Route::Lane(b.isub(lane, distance))
        }
        DppControl::RowRor(distance) => {
            let position = b.iadd_imm(lane, 16 - u32::from(distance));
            in_group(b, lane, 16, position)
        }
        DppControl::RowShare(position) => {
            let position = b.u32(position.into());
            in_group(b, lane, 16, position)
        }
        DppControl::RowMirror => Route::Lane(b.xor_imm(lane, 15)),
        DppControl::RowHalfMirror => Route::Lane(b.xor_imm(lane, 7)),
        DppControl::RowXmask(mask @ ..4) => Route::Quad(0b11_10_01_00 ^ (mask * 0b01_01_01_01)),
        DppControl::RowXmask(mask) => Route::Lane(b.xor_imm(lane, mask.into())),
    };
    let policy = Policy { fetch_inactive: dpp.fetch_inactive, zero_fill: dpp.bound_ctrl };
    let Fetched { value, writes } = route.fetch(l, raw, in_row, policy);
    let is_enabled = is_enabled(l, dpp);
    Fetched { value, writes: l.b.and(writes, is_enabled) }
}

/// Whether the row and bank masks let this lane write.
fn is_enabled(l: &mut Lifter, dpp: Dpp16) -> Value {
    let quads = l.wave_size() / 4;
    let enabled: u32 = (0..quads)
        .map(|quad| u32::from(dpp.row_mask >> (quad / 4) & dpp.bank_mask >> (quad % 4) & 1) << quad)
        .sum();
    if enabled.count_ones() == quads {
        return Value::TRUE;
    }
    let lane = l.lane();
    let (enabled, quad) = (l.b.u32(enabled), l.b.shr_imm(lane, 2));
    bits::test(&mut l.b, enabled, quad)
}

pub(super) fn dpp8(l: &mut Lifter, raw: Value, dpp: Dpp8) -> Fetched {
    let lanes = dpp.lanes;
    let route = if (0..4).all(|lane| lanes[lane] < 4 && lanes[lane + 4] == lanes[lane] + 4) {
        Route::Quad((0..4).map(|lane| lanes[lane] << (2 * lane)).sum())
    } else {
        let lane = l.lane();
        let table = l.b.u32((0..8).map(|lane| u32::from(lanes[lane]) << (4 * lane)).sum());
        let position = look_up(&mut l.b, [table; 2], lane);
        in_group(&mut l.b, lane, 8, position)
    };
    route.fetch(l, raw, Value::TRUE, Policy { fetch_inactive: dpp.fetch_inactive, zero_fill: true })
}

/// A word whose low nibble is the one of `table` that the lane's column picks.
fn look_up(b: &mut Builder, table: Pair, lane: Value) -> Value {
    let upper = b.and_imm(lane, 8);
    let is_low = b.ieq(upper, Value::ZERO);
    let word = b.select(is_low, table[0], table[1]);
    if word == Value::ONES {
        return word;
    }
    let first = b.shl_imm(lane, 2);
    b.shr(word, first)
}

/// `v_permlane16_b32`, or `v_permlanex16_b32`, which reads the neighbouring row.
pub(super) fn permute(
    l: &mut Lifter,
    raw: Value,
    table: Pair,
    crosses_rows: bool,
    policy: Policy,
) -> Fetched {
    let lane = l.lane();
    let position = look_up(&mut l.b, table, lane);
    let row = l.b.xor_imm(lane, if crosses_rows { 16 } else { 0 });
    in_group(&mut l.b, row, 16, position).fetch(l, raw, Value::TRUE, policy)
}

/// `v_mbcnt_lo`: `addend` plus the bits of `mask` that belong to lanes below this one.
pub(super) fn count_below_in_low_half(l: &mut Lifter, mask: Value, addend: Value) -> Value {
    let lane = l.lane();
    let b = &mut l.b;
    let count = if mask == Value::ONES {
        b.umin_imm(lane, 32)
    } else {
        let (is_low, partial) = (b.ult_imm(lane, 32), bits::low_mask(b, lane));
        let below = b.select(is_low, partial, Value::ONES);
        let counted = b.and(mask, below);
        b.bit_count(counted)
    };
    b.iadd(count, addend)
}

/// `v_mbcnt_hi`: the same, where `mask` belongs to lanes 32 to 63.
pub(super) fn count_below_in_high_half(l: &mut Lifter, mask: Value, addend: Value) -> Value {
    if !l.wave64() {
        return addend;
    }
    let lane = l.lane();
    let b = &mut l.b;
    let count = if mask == Value::ONES {
        let in_low_half = b.umin_imm(lane, 32);
        // Both halves together count every lane below.
        match b.function.matches(addend, Op::IAdd) {
            Some([first, rest, _]) if first == in_low_half => return b.iadd(lane, rest),
            _ if addend == in_low_half => return lane,
            _ => b.isub(lane, in_low_half),
        }
    } else {
        let (is_low, partial) = (b.ult_imm(lane, 32), bits::low_mask(b, lane));
        let below = b.select(is_low, Value::ZERO, partial);
        let counted = b.and(mask, below);
        b.bit_count(counted)
    };
    b.iadd(count, addend)
}
