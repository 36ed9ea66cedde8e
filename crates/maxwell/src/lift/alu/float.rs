//! Single and double precision arithmetic.

use shaderlift_ir::{Builder, Value};

use super::operands::{float, round_to_nearest, write_float};
use crate::isa::{Instruction, Modifier, Opcode};
use crate::lift::Lifter;

const SCALES: [(Modifier, f32); 6] = [
    (Modifier::D8, 0.125),
    (Modifier::D4, 0.25),
    (Modifier::D2, 0.5),
    (Modifier::M2, 2.0),
    (Modifier::M4, 4.0),
    (Modifier::M8, 8.0),
];

/// A sum. Compilers add minus zero to apply the modifiers of the other operand.
pub fn sum(b: &mut Builder, x: Value, y: Value) -> Value {
    let is_minus_zero = |value: Value| {
        let sign = if super::operands::is_double(b, value) { 1 << 63 } else { 1 << 31 };
        b.function.constant(value) == Some(sign)
    };
    if is_minus_zero(x) {
        y
    } else if is_minus_zero(y) {
        x
    } else {
        b.fadd(x, y)
    }
}

/// A product, with an addend if given. Under `.FMZ`, zero times anything is plus zero.
pub fn product(b: &mut Builder, i: &Instruction, x: Value, y: Value, addend: Option<Value>) -> Value {
    let result = match addend {
        Some(addend) => b.ffma(x, y, addend),
        None => b.fmul(x, y),
    };
    if !i.has(Modifier::FMZ) {
        return result;
    }
    let (first, second) = (b.feq(x, Value::ZERO), b.feq(y, Value::ZERO));
    let has_zero = b.or(first, second);
    b.select(has_zero, addend.unwrap_or(Value::ZERO), result)
}

pub fn arithmetic(l: &mut Lifter, i: &Instruction) {
    use Opcode::*;
    let is_double = matches!(i.opcode, DADD | DMUL | DFMA | DMNMX);
    let (mut x, y) = (float(l, i.a, is_double), float(l, i.b, is_double));
    let addend = matches!(i.opcode, FFMA | DFMA).then(|| float(l, i.c, is_double));
    let wants_least = l.predicate(i.predicate);
    let b = &mut l.b;
    let result = match i.opcode {
        FADD | DADD => sum(b, x, y),
        FFMA | DFMA => product(b, i, x, y, addend),
        FMUL | DMUL => {
            if let Some(&(_, scale)) = SCALES.iter().find(|(modifier, _)| i.has(*modifier)) {
                let scale = b.f32(scale);
                x = b.fmul(x, scale);
            }
            product(b, i, x, y, None)
        }
        _ => {
            let (least, most) = (b.fmin(x, y), b.fmax(x, y));
            b.select(wants_least, least, most)
        }
    };
    round_to_nearest(l, i);
    write_float(l, i, result);
}

/// `MUFU`. Its 64-bit functions go from the high word of a double to that of the result.
pub fn function(l: &mut Lifter, i: &Instruction) {
    let x = float(l, i.a, false);
    let b = &mut l.b;
    let result = match i.mode {
        Modifier::COS => b.cos(x),
        Modifier::SIN => b.sin(x),
        Modifier::EX2 => b.exp2(x),
        Modifier::LG2 => b.log2(x),
        Modifier::RSQ => b.rsq(x),
        Modifier::SQRT => b.sqrt(x),
        Modifier::RCP => {
            let one = b.f32(1.0);
            b.fdiv(one, x)
        }
        _ => {
            let (x, one) = (b.pack(Value::ZERO, x), b.f64(1.0));
            let result = if i.mode == Modifier::RCP64H { b.fdiv(one, x) } else { b.rsq(x) };
            b.high(result)
        }
    };
    write_float(l, i, result);
}

/// `RRO` prepares an operand in a format that only `MUFU` reads, so it can stay a float.
pub fn reduce_range(l: &mut Lifter, i: &Instruction) {
    let x = float(l, i.b, false);
    l.write(i.dst, x);
}

/// `FCHK` sends a division to its slow path, which is right for all operands. The fast one is
/// safe while both lie between 2⁻⁴⁸ and 2⁴⁸.
pub fn check_division(l: &mut Lifter, i: &Instruction) {
    let [x, y] = [i.a, i.b].map(|source| {
        let value = float(l, source, false);
        let exponent = l.b.field(value, 23, 8);
        let from_least = l.b.iadd_imm(exponent, (48 - 127i32) as u32);
        l.b.ult_imm(from_least, 96)
    });
    let is_safe = l.b.and(x, y);
    let is_slow = l.b.not(is_safe);
    l.set_predicate(i.predicate_dst[0], is_slow);
}
