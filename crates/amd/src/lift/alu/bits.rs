//! Bit fields, bit searches and permutations, for both ALUs.

use shaderlift_ir::{Builder, Op, Value};

use super::pair::{self, Pair};

/// Ones in the low `width` bits, modulo 32.
pub(super) fn low_mask(b: &mut Builder, width: Value) -> Value {
    let above = b.shl(Value::ONES, width);
    b.not(above)
}

/// `width` ones from bit `first` up, both modulo 32.
pub(super) fn field_mask(b: &mut Builder, width: Value, first: Value) -> Value {
    let mask = low_mask(b, width);
    b.shl(mask, first)
}

/// `width` bits from bit `first` up, both modulo 32. Bits past the top are zero, or the sign.
pub(super) fn extract(b: &mut Builder, x: Value, first: Value, width: Value, signed: bool) -> Value {
    if let (Some(first), Some(width)) = (b.function.word(first), b.function.word(width)) {
        let (first, width) = (first & 31, (width & 31).min(32 - (first & 31)));
        return if width == 0 { Value::ZERO } else { field(b, x, first, width, signed) };
    }
    let mask = low_mask(b, width);
    let shifted = if signed { b.sar(x, first) } else { b.shr(x, first) };
    let kept = b.and(shifted, mask);
    if !signed {
        return kept;
    }
    let spare = b.isub(Value::ZERO, width);
    let raised = b.shl(kept, spare);
    b.sar(raised, spare)
}

/// A field at a known place.
pub(super) fn field(b: &mut Builder, x: Value, first: u32, width: u32, signed: bool) -> Value {
    let (x, first) =
        if width == 16 && first.is_multiple_of(16) { find_half(b, x, first) } else { (x, first) };
    if signed { b.signed_field(x, first, width) } else { b.field(x, first, width) }
}

/// A word whose low 16 bits are those of `x` from bit `first`, 0 or 16. Its other bits are anything.
pub(super) fn half(b: &mut Builder, x: Value, first: u32) -> Value {
    let (x, first) = find_half(b, x, first);
    b.shr_imm(x, first)
}

/// Looks through the packing of a register, so that 16-bit code does not pack and unpack at each step.
fn find_half(b: &Builder, mut x: Value, first: u32) -> (Value, u32) {
    let wanted = 0xffff << first;
    if let Some([left, right, _]) = b.function.matches(x, Op::Or) {
        if b.possible_bits(left) & wanted == 0 {
            x = right;
        } else if b.possible_bits(right) & wanted == 0 {
            x = left;
        }
    }
    let inst = b.function.inst(x);
    let constant = || b.function.word(inst.args[1]);
    match inst.op {
        Op::Shl if first == 16 && constant() == Some(16) => (inst.args[0], 0),
        Op::And if constant() == Some(wanted) => (inst.args[0], first),
        _ => (x, first),
    }
}

/// Replaces a field at a known place by the low bits of `value`.
pub(super) fn insert(b: &mut Builder, old: Value, value: Value, first: u32, width: u32) -> Value {
    let mask = u32::MAX >> (32 - width);
    let value = if first + width == 32 { value } else { b.and_imm(value, mask) };
    let placed = b.shl_imm(value, first);
    let kept = b.and_imm(old, !(mask << first));
    b.or(kept, placed)
}

/// The low halves of two words, side by side.
pub(super) fn pack(b: &mut Builder, [low, high]: [Value; 2]) -> Value {
    insert(b, low, high, 16, 16)
}

/// The bits of `ones` where `mask` is set, and those of `zeros` elsewhere.
pub(super) fn blend(b: &mut Builder, mask: Value, ones: Value, zeros: Value) -> Value {
    let (set, clear) = (b.and(ones, mask), b.and_not(zeros, mask));
    b.or(set, clear)
}

/// Whether bit `number` modulo 32 is set.
pub(super) fn test(b: &mut Builder, x: Value, number: Value) -> Value {
    let shifted = b.shr(x, number);
    let bit = b.and_imm(shifted, 1);
    b.ine(bit, Value::ZERO)
}

/// The number of zeros above the highest one, or all ones for zero.
pub(super) fn leading_zeros(b: &mut Builder, x: Value) -> Value {
    let reversed = b.bit_reverse(x);
    b.find_lsb(reversed)
}

/// The number of the lowest one, or all ones for zero.
pub(super) fn find_lsb64(b: &mut Builder, x: Pair) -> Value {
    let [low, high] = x.map(|half| b.find_lsb(half));
    let high = b.or_imm(high, 32);
    b.umin(low, high)
}

pub(super) fn reverse64(b: &mut Builder, [low, high]: Pair) -> Pair {
    [high, low].map(|half| b.bit_reverse(half))
}

/// Clears the leading copies of the sign that `top` has.
pub(super) fn without_sign(b: &mut Builder, x: Value, top: Value) -> Value {
    let sign = b.sar_imm(top, 31);
    b.xor(x, sign)
}

/// The lowest bit of each nibble says whether the nibble is not zero.
fn any_in_nibbles(b: &mut Builder, x: Value) -> Value {
    let folded = [2, 1].into_iter().fold(x, |x, distance| {
        let shifted = b.shr_imm(x, distance);
        b.or(x, shifted)
    });
    b.and_imm(folded, 0x1111_1111)
}

/// Fills each nibble that is not zero.
pub(super) fn whole_quads(b: &mut Builder, x: Value) -> Value {
    let any = any_in_nibbles(b, x);
    b.imul_imm(any, 15)
}

/// One bit for each nibble that is not zero.
pub(super) fn quad_mask(b: &mut Builder, x: Value) -> Value {
    let any = any_in_nibbles(b, x);
    [(3, 0x0303_0303), (6, 0x000f_000f), (12, 0xff)].into_iter().fold(any, |x, (distance, mask)| {
        let shifted = b.shr_imm(x, distance);
        let both = b.or(x, shifted);
        b.and_imm(both, mask)
    })
}

/// Each of 16 bits, twice.
pub(super) fn replicate(b: &mut Builder, x: Value) -> Value {
    let steps = [(8, 0x00ff_00ff), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)];
    let spread = steps.into_iter().fold(x, |x, (distance, mask)| {
        let shifted = b.shl_imm(x, distance);
        let both = b.or(x, shifted);
        b.and_imm(both, mask)
    });
    b.imul_imm(spread, 3)
}

/// `v_perm_b32`. Each byte of `selectors` picks a byte (0 to 7), the sign of a half (8 to 11), zeros
/// (12) or ones.
pub(super) fn permute_bytes(b: &mut Builder, bytes: Pair, selectors: Value) -> Value {
    (0..4).fold(Value::ZERO, |result, position| {
        let selector = b.field(selectors, 8 * position, 8);
        let in_low = b.ult_imm(selector, 4);
        let word = b.select(in_low, bytes[0], bytes[1]);
        let first = b.shl_imm(selector, 3);
        let byte = b.shr(word, first);

        let in_low = b.ult_imm(selector, 10);
        let word = b.select(in_low, bytes[0], bytes[1]);
        let half = b.shl_imm(selector, 4);
        let distance = b.xor_imm(half, 16);
        let raised = b.shl(word, distance);
        let sign = b.sar_imm(raised, 31);

        let picked = [(13, Value::ZERO), (12, sign), (8, byte)].into_iter().fold(
            Value::ONES,
            |otherwise, (end, value)| {
                let applies = b.ult_imm(selector, end);
                b.select(applies, value, otherwise)
            },
        );
        let placed = insert(b, Value::ZERO, picked, 8 * position, 8);
        b.or(result, placed)
    })
}

/// `s_bfe_*32`, whose `control` holds the first bit in 4:0 and a width of up to 127 in 22:16.
pub(super) fn scalar_extract(b: &mut Builder, x: Value, control: Value, signed: bool) -> Value {
    let width = b.field(control, 16, 7);
    let is_narrow = b.ult_imm(width, 32);
    let part = extract(b, x, control, width, signed);
    if is_narrow == Value::TRUE {
        return part;
    }
    let rest = if signed { b.sar(x, control) } else { b.shr(x, control) };
    b.select(is_narrow, part, rest)
}

/// The same for 64 bits, with the first bit in 5:0.
pub(super) fn scalar_extract64(b: &mut Builder, x: Pair, control: Value, signed: bool) -> Pair {
    let width = b.field(control, 16, 7);
    let rest = pair::shift_right(b, x, control, signed);
    let mask = pair::low_mask(b, width);
    let mut part = [0, 1].map(|half| b.and(rest[half], mask[half]));
    if signed {
        let spare = b.isub(Value::ZERO, width);
        let raised = pair::shift_left(b, part, spare);
        part = pair::shift_right(b, raised, spare, true);
    }
    let is_narrow = b.ult_imm(width, 64);
    pair::select(b, is_narrow, part, rest)
}
