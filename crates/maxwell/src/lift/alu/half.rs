//! Pairs of halves, computed in single precision and rounded back.

use shaderlift_ir::{Builder, Value};

use super::bits::combine;
use super::compare::floats;
use super::float::{product, sum};
use super::operands::{raw, saturated, with_sign};
use crate::isa::{Instruction, Modifier, Opcode, Operand, Part, Source};
use crate::lift::Lifter;

/// The half in the low bits of a word, or a zero of its sign if it is denormal and must be flushed.
fn flushed(b: &mut Builder, i: &Instruction, half: Value) -> Value {
    if !i.has(Modifier::FTZ) && !i.has(Modifier::FMZ) {
        return half;
    }
    let (exponent, sign) = (b.and_imm(half, 0x7c00), b.and_imm(half, 0x8000));
    let is_tiny = b.ieq(exponent, Value::ZERO);
    b.select(is_tiny, sign, half)
}

/// The low and the high value of a source.
fn halves(l: &mut Lifter, i: &Instruction, source: Source) -> [Value; 2] {
    let bits = raw(l, source.operand);
    [0, 1].map(|own| {
        let b = &mut l.b;
        let value = match source.part {
            Part::F32 => bits,
            part => {
                let half = b.shr_imm(bits, 16 * if let Part::Half(half) = part { half.into() } else { own });
                let half = flushed(b, i, half);
                b.half_to_f(half)
            }
        };
        with_sign(b, value, source)
    })
}

pub fn arithmetic(l: &mut Lifter, i: &Instruction) {
    let [x, y, z] = [i.a, i.b, i.c].map(|source| halves(l, i, source));
    let [mut low, mut high] = [0, 1].map(|half| {
        let b = &mut l.b;
        let result = match i.opcode {
            Opcode::HADD2 => sum(b, x[half], y[half]),
            opcode => product(b, i, x[half], y[half], (opcode == Opcode::HFMA2).then_some(z[half])),
        };
        let result = saturated(b, i, result);
        let rounded = b.f_to_half(result);
        flushed(b, i, rounded)
    });
    if matches!(i.mode, Modifier::MRG_H0 | Modifier::MRG_H1) {
        let old = raw(l, Operand::Register(i.dst));
        if i.mode == Modifier::MRG_H0 { high = l.b.shr_imm(old, 16) } else { low = l.b.and_imm(old, 0xffff) }
    }
    let result = if i.mode == Modifier::F32 {
        l.b.half_to_f(low)
    } else {
        let raised = l.b.shl_imm(high, 16);
        l.b.or(low, raised)
    };
    l.write(i.dst, result);
}

pub fn compare(l: &mut Lifter, i: &Instruction) {
    let ([x, y], other) = ([i.a, i.b].map(|source| halves(l, i, source)), l.predicate(i.predicate));
    let b = &mut l.b;
    let mut holds = [0, 1].map(|half| {
        let test = floats(b, i.condition, x[half], y[half]);
        combine(b, i.logic, test, other)
    });
    if i.opcode == Opcode::HSET2 {
        let truth = if i.has(Modifier::BF) { 0x3c00 } else { 0xffff };
        let [low, high] = [0, 1].map(|half| {
            let truth = b.u32(truth << (16 * half));
            b.select(holds[half], truth, Value::ZERO)
        });
        let result = b.or(low, high);
        return l.write(i.dst, result);
    }
    if i.has(Modifier::H_AND) {
        let both = b.and(holds[0], holds[1]);
        holds = [both, b.not(both)];
    }
    for (predicate, value) in i.predicate_dst.into_iter().zip(holds) {
        l.set_predicate(predicate, value);
    }
}
