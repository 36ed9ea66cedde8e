//! Logic, shifts, bit fields and byte permutations.

use shaderlift_ir::{Builder, Value};

use super::operands::{is_zero, word, write_integer};
use super::pair::{Pair, shift_left, shift_right};
use crate::isa::{Instruction, Logic, Modifier, Opcode};
use crate::lift::{Lifted, Lifter, unsupported};

/// Joins two words or two predicates.
pub fn combine(b: &mut Builder, logic: Logic, x: Value, y: Value) -> Value {
    match logic {
        Logic::AND => b.and(x, y),
        Logic::OR => b.or(x, y),
        Logic::XOR => b.xor(x, y),
        Logic::PASS_B => y,
    }
}

/// The function with this truth table. The first input is the top bit of an entry's number.
fn truth_table(b: &mut Builder, table: u32, inputs: &[Value]) -> Value {
    let [x, rest @ ..] = inputs else { return if table == 0 { Value::ZERO } else { Value::ONES } };
    let entries = 1 << rest.len();
    let all = (1 << entries) - 1;
    let (clear, set) = (table & all, table >> entries);
    let mut of = |table: u32| truth_table(b, table, rest);
    if clear == set {
        of(clear)
    } else if clear == set ^ all {
        let base = of(clear);
        b.xor(*x, base)
    } else if clear == 0 {
        let kept = of(set);
        b.and(*x, kept)
    } else if set == 0 {
        let kept = of(clear);
        b.and_not(kept, *x)
    } else {
        let (if_clear, if_set) = (of(clear), of(set));
        // Where one case holds the other, it needs no mask.
        let if_set = if set & !clear == 0 { if_set } else { b.and(*x, if_set) };
        let if_clear = if clear & !set == 0 { if_clear } else { b.and_not(if_clear, *x) };
        b.or(if_set, if_clear)
    }
}

pub fn logic(l: &mut Lifter, i: &Instruction) {
    let inputs = [i.a, i.b, i.c].map(|source| word(l, source));
    let result = match i.opcode {
        Opcode::LOP3 => truth_table(&mut l.b, i.immediate, &inputs),
        _ => combine(&mut l.b, i.logic, inputs[0], inputs[1]),
    };
    let test = match i.mode {
        Modifier::Z => is_zero(l, i, result),
        Modifier::NZ => {
            let is_zero = is_zero(l, i, result);
            l.b.not(is_zero)
        }
        _ => l.b.bool(i.mode == Modifier::T),
    };
    l.set_predicate(i.predicate_dst[0], test);
    write_integer(l, i, result);
}

/// These go on from a shift of the word beside, by a rule that is not known.
fn refuse_extended(i: &Instruction) -> Lifted {
    if i.has(Modifier::X) || i.has(Modifier::XHI) { Err(unsupported(i)) } else { Ok(()) }
}

pub fn shift(l: &mut Lifter, i: &Instruction) -> Lifted {
    refuse_extended(i)?;
    let (value, count) = (word(l, i.a), word(l, i.b));
    let b = &mut l.b;
    let value = if i.has(Modifier::BREV) { b.bit_reverse(value) } else { value };
    let result = match (i.opcode, i.has(Modifier::W), i.types[0].is_signed()) {
        (Opcode::SHL, true, _) => b.shl(value, count),
        (Opcode::SHL, false, _) => shift_left(b, value, count),
        (_, true, true) => b.sar(value, count),
        (_, true, false) => b.shr(value, count),
        (_, false, is_signed) => shift_right(b, value, count, is_signed),
    };
    write_integer(l, i, result);
    Ok(())
}

pub fn funnel(l: &mut Lifter, i: &Instruction) -> Lifted {
    refuse_extended(i)?;
    let [low, count, high] = [i.a, i.b, i.c].map(|source| word(l, source));
    let (b, pair, width) = (&mut l.b, Pair { low, high }, i.types[0].bits());
    let count = if i.has(Modifier::W) { b.and_imm(count, width - 1) } else { b.umin_imm(count, width) };
    let result = match (i.has(Modifier::L), i.has(Modifier::HI)) {
        (true, true) => return Err(unsupported(i)),
        (true, false) => pair.shift_left(b, count).high,
        (false, true) => pair.shift_right(b, count, i.types[0].is_signed()).high,
        (false, false) => pair.shift_right(b, count, i.types[0].is_signed()).low,
    };
    write_integer(l, i, result);
    Ok(())
}

/// The first bit and the width of a field, which share an operand.
fn field(l: &mut Lifter, i: &Instruction) -> (Value, Value) {
    let both = word(l, i.b);
    (l.b.field(both, 0, 8), l.b.field(both, 8, 8))
}

fn low_bits(b: &mut Builder, width: Value) -> Value {
    let above = shift_left(b, Value::ONES, width);
    b.not(above)
}

pub fn extract(l: &mut Lifter, i: &Instruction) {
    let (value, (first, width)) = (word(l, i.a), field(l, i));
    let b = &mut l.b;
    let value = if i.has(Modifier::BREV) { b.bit_reverse(value) } else { value };
    let result = if i.types[0].is_signed() {
        let (end, word_width) = (b.iadd(first, width), b.u32(32));
        let end = b.umin(end, word_width);
        let above = b.isub(word_width, end);
        let (raised, count) = (b.shl(value, above), b.iadd(above, first));
        let (lowered, is_empty) = (shift_right(b, raised, count, true), b.ieq(width, Value::ZERO));
        b.select(is_empty, Value::ZERO, lowered)
    } else {
        let (lowered, mask) = (shift_right(b, value, first, false), low_bits(b, width));
        b.and(lowered, mask)
    };
    write_integer(l, i, result);
}

/// `base`, with the bits of `mask` taken from `value`.
pub fn merge(b: &mut Builder, base: Value, value: Value, mask: Value) -> Value {
    let (kept, taken) = (b.and_not(base, mask), b.and(value, mask));
    b.or(kept, taken)
}

pub fn insert(l: &mut Lifter, i: &Instruction) {
    let (value, base, (first, width)) = (word(l, i.a), word(l, i.c), field(l, i));
    let b = &mut l.b;
    let mask = low_bits(b, width);
    let (mask, value) = (shift_left(b, mask, first), b.shl(value, first));
    let result = merge(b, base, value, mask);
    write_integer(l, i, result);
}

/// `POPC`, and `FLO`, which finds the highest bit that is not a sign bit.
pub fn count(l: &mut Lifter, i: &Instruction) {
    let mut value = word(l, i.b);
    let b = &mut l.b;
    if i.types[0].is_signed() {
        let sign = b.sar_imm(value, 31);
        value = b.xor(value, sign);
    }
    let mut result = if i.opcode == Opcode::POPC { b.bit_count(value) } else { b.find_msb(value) };
    if i.has(Modifier::SH) {
        let (from_top, is_none) = (b.xor_imm(result, 31), b.ieq(value, Value::ZERO));
        result = b.select(is_none, Value::ONES, from_top);
    }
    write_integer(l, i, result);
}

/// The selectors that a mode of `PRMT` stands for, by the low two bits of its operand.
const fn mode_selectors(mode: Modifier) -> Option<[u32; 4]> {
    Some(match mode {
        Modifier::F4E => [0x3210, 0x4321, 0x5432, 0x6543],
        Modifier::B4E => [0x5670, 0x6701, 0x7012, 0x0123],
        Modifier::RC8 => [0x0000, 0x1111, 0x2222, 0x3333],
        Modifier::ECL => [0x3210, 0x3211, 0x3222, 0x3333],
        Modifier::ECR => [0x0000, 0x1110, 0x2210, 0x3210],
        Modifier::RC16 => [0x1010, 0x3232, 0x1010, 0x3232],
        _ => return None,
    })
}

pub fn is_bit_set(b: &mut Builder, value: Value, bit: u32) -> Value {
    let masked = b.and_imm(value, 1 << bit);
    b.ine(masked, Value::ZERO)
}

/// Each four bits of the selector pick a byte of eight, or with their top bit its sign.
pub fn permute(l: &mut Lifter, i: &Instruction) {
    let [low, mut selector, high] = [i.a, i.b, i.c].map(|source| word(l, source));
    let b = &mut l.b;
    if let Some(selectors) = mode_selectors(i.mode) {
        let [is_odd, is_upper] = [0, 1].map(|bit| is_bit_set(b, selector, bit));
        let [zero, one, two, three] = selectors.map(|selector| b.u32(selector));
        let (lower, upper) = (b.select(is_odd, one, zero), b.select(is_odd, three, two));
        selector = b.select(is_upper, upper, lower);
    }
    let mut result = Value::ZERO;
    for place in 0..4 {
        let [is_high, is_sign] = [2, 3].map(|bit| is_bit_set(b, selector, 4 * place + bit));
        let (source, index) = (b.select(is_high, high, low), b.field(selector, 4 * place, 2));
        let first = b.shl_imm(index, 3);
        let lowered = b.shr(source, first);
        let sign = b.signed_field(lowered, 7, 1);
        let chosen = b.select(is_sign, sign, lowered);
        let byte = b.and_imm(chosen, 0xff);
        let placed = b.shl_imm(byte, 8 * place);
        result = b.or(result, placed);
    }
    l.write(i.dst, result);
}
