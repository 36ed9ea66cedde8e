//! Video instructions. They pick a byte, a half or a word from two sources, compute without
//! overflow, saturate if asked, and then combine 32 bits of the result with a third source.

use shaderlift_ir::{Builder, Value};

use super::bits::merge;
use super::compare::ordered;
use super::operands::{extend, is_negative, piece, raw, word, write_integer};
use super::pair::{Pair, shift_right};
use crate::isa::{Condition, Instruction, Modifier, Opcode, Operand, Part, Type};
use crate::lift::{Lifted, Lifter, unsupported};

fn pieces(l: &mut Lifter, i: &Instruction) -> [Value; 2] {
    [(i.a, i.types[0]), (i.b, i.types[1])].map(|(source, ty)| {
        let value = piece(l, source, ty.is_signed());
        if let Operand::Immediate(_) = source.operand {
            extend(&mut l.b, value, 0, 16, ty.is_signed())
        } else {
            value
        }
    })
}

fn extended(l: &mut Lifter, i: &Instruction) -> [Pair; 2] {
    let pieces = pieces(l, i);
    [0, 1].map(|index| Pair::extend(&mut l.b, pieces[index], i.types[index].is_signed()))
}

pub fn compare(l: &mut Lifter, i: &Instruction) -> Value {
    let [x, y] = extended(l, i);
    ordered(&mut l.b, i.condition, |b, condition| match condition {
        Condition::LT => x.is_less(b, y),
        Condition::GT => y.is_less(b, x),
        _ => x.equals(b, y),
    })
}

fn saturate(b: &mut Builder, value: Pair, width: u32, is_signed: bool) -> Value {
    let bounds = if is_signed { [-1 << (width - 1), (1 << (width - 1)) - 1] } else { [0, (1 << width) - 1] };
    let [least, most] = bounds.map(|bound| Pair::constant(b, bound));
    let (is_below, is_above) = (value.is_less(b, least), most.is_less(b, value));
    let raised = b.select(is_below, least.low, value.low);
    b.select(is_above, most.low, raised)
}

fn absolute_difference(b: &mut Builder, x: Pair, y: Pair) -> Pair {
    let difference = x.subtract(b, y);
    let is_negative = is_negative(b, difference.high);
    difference.negate_if(b, is_negative)
}

fn plus_one(b: &mut Builder, i: &Instruction, value: Pair) -> Pair {
    let one = Pair::constant(b, i.has(Modifier::PO).into());
    value.add(b, one)
}

fn first_stage(l: &mut Lifter, i: &Instruction) -> Pair {
    if i.opcode == Opcode::VSET {
        let holds = compare(l, i);
        return Pair { low: l.b.bool_to_word(holds), high: Value::ZERO };
    }
    let [x, y] = extended(l, i);
    let b = &mut l.b;
    match i.opcode {
        Opcode::VADD if i.a.negate => y.subtract(b, x),
        Opcode::VADD if i.b.negate => x.subtract(b, y),
        Opcode::VADD => {
            let sum = x.add(b, y);
            plus_one(b, i, sum)
        }
        Opcode::VABSDIFF => absolute_difference(b, x, y),
        Opcode::VMNMX => {
            let is_less = x.is_less(b, y);
            if i.has(Modifier::MX) { Pair::select(b, is_less, y, x) } else { Pair::select(b, is_less, x, y) }
        }
        opcode => {
            let count = if i.has(Modifier::W) { b.and_imm(y.low, 31) } else { b.umin_imm(y.low, 32) };
            let is_signed = i.types[0].is_signed();
            if opcode == Opcode::VSHR {
                return Pair { low: shift_right(b, x.low, count, is_signed), high: x.high };
            }
            let mut shifted = x.shift_left(b, count);
            if !is_signed {
                // Saturation must not take the top bit for a sign.
                shifted.high = b.umin_imm(shifted.high, 1);
            }
            shifted
        }
    }
}

pub fn two_stages(l: &mut Lifter, i: &Instruction) {
    let (first, third) = (first_stage(l, i), word(l, i.c));
    let b = &mut l.b;
    let is_signed = match i.opcode {
        Opcode::VABSDIFF => i.has(Modifier::SD),
        Opcode::VSET => false,
        _ => !i.has(Modifier::UD),
    };
    let (start, width) = match i.mode {
        Modifier::MRG_16H => (16, 16),
        Modifier::MRG_16L => (0, 16),
        Modifier::MRG_8B0 => (0, 8),
        Modifier::MRG_8B2 => (16, 8),
        _ => (0, 32),
    };
    let value = if i.has(Modifier::SAT) { saturate(b, first, width, is_signed) } else { first.low };
    let result = match (i.mode, is_signed) {
        (Modifier::ACC, _) => b.iadd(value, third),
        (Modifier::MIN, true) => b.smin(value, third),
        (Modifier::MIN, false) => b.umin(value, third),
        (Modifier::MAX, true) => b.smax(value, third),
        (Modifier::MAX, false) => b.umax(value, third),
        _ => place(b, third, value, start, width),
    };
    write_integer(l, i, result);
}

fn place(b: &mut Builder, base: Value, value: Value, start: u32, width: u32) -> Value {
    let (raised, mask) = (b.shl_imm(value, start), b.u32(u32::MAX >> (32 - width) << start));
    merge(b, base, raised, mask)
}

/// `VMAD`, whose result is signed if anything about it is.
pub fn multiply(l: &mut Lifter, i: &Instruction) -> Lifted {
    let are_signed = [i.types[0].is_signed(), i.types[1].is_signed()];
    let is_signed = are_signed != [false; 2] || i.a.negate || i.c.negate;
    if is_signed && i.has(Modifier::SAT) && i.types[..2] == [Type::U32; 2] {
        // This alone needs more than 64 bits.
        return Err(unsupported(i));
    }
    let (factors, third) = (pieces(l, i), word(l, i.c));
    let b = &mut l.b;
    let (product, addend) = (Pair::product(b, factors, are_signed), Pair::extend(b, third, is_signed));
    let sum = match (i.a.negate, i.c.negate) {
        (true, _) => addend.subtract(b, product),
        (_, true) => product.subtract(b, addend),
        _ => product.add(b, addend),
    };
    let count = b.u32(match i.mode {
        Modifier::SHR_7 => 7,
        Modifier::SHR_15 => 15,
        _ => 0,
    });
    let scaled = plus_one(b, i, sum).shift_right(b, count, is_signed);
    let result = match (i.has(Modifier::SAT), is_signed) {
        (false, _) => scaled.low,
        (true, true) => saturate(b, scaled, 32, true),
        (true, false) => {
            let fits = b.ieq(scaled.high, Value::ZERO);
            b.select(fits, scaled.low, Value::ONES)
        }
    };
    write_integer(l, i, result);
    Ok(())
}

/// `VABSDIFF4`: the masked differences of four bytes, summed with the third source or put in it.
pub fn byte_differences(l: &mut Lifter, i: &Instruction) {
    let [first, second, mut result] = [i.a, i.b, i.c].map(|source| raw(l, source.operand));
    let b = &mut l.b;
    for lane in (0..4).filter(|lane| i.mask >> lane & 1 != 0) {
        let [x, y] = [(i.a, i.types[0]), (i.b, i.types[1])].map(|(source, ty)| {
            let byte = if let Part::Bytes(order) = source.part { order[lane as usize] } else { 4 };
            extend(b, if byte < 4 { first } else { second }, 8 * u32::from(byte % 4), 8, ty.is_signed())
        });
        let (most, least) = (b.smax(x, y), b.smin(x, y));
        let mut difference = b.isub(most, least);
        if i.has(Modifier::SAT) {
            difference = b.umin_imm(difference, if i.has(Modifier::SD) { 127 } else { 255 });
        }
        result = if i.mode == Modifier::ACC {
            b.iadd(result, difference)
        } else {
            place(b, result, difference, 8 * lane, 8)
        };
    }
    write_integer(l, i, result);
}
