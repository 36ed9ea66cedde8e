//! Reads sources with their modifiers, and writes results with their condition code.

use shaderlift_ir::{Builder, Code, Diagnostic, Value};

use super::pair::Pair;
use crate::isa::{Instruction, Modifier, Operand, Part, Register, Source};
use crate::lift::{Flag, Lifter};

/// An operand's bits, in the lanes that run the instruction.
pub fn raw(l: &mut Lifter, operand: Operand) -> Value {
    match operand {
        Operand::Register(register) => l.plain_operand(operand).unwrap_or_else(|| under_guard(l, register)),
        _ => l.operand(operand),
    }
}

#[inline(never)]
fn under_guard(l: &mut Lifter, register: Register) -> Value {
    let value = l.read(register);
    l.b.function.under_guard(l.guard, value)
}

/// A source's bits, inverted if it says so.
pub fn word(l: &mut Lifter, source: Source) -> Value {
    let value = raw(l, source.operand);
    if source.invert { l.b.not(value) } else { value }
}

pub fn extend(b: &mut Builder, value: Value, first: u32, width: u32, is_signed: bool) -> Value {
    if is_signed { b.signed_field(value, first, width) } else { b.field(value, first, width) }
}

/// The byte or the half that a source picks, extended.
pub fn piece(l: &mut Lifter, source: Source, is_signed: bool) -> Value {
    let value = raw(l, source.operand);
    match source.part {
        Part::Byte(byte) => extend(&mut l.b, value, 8 * u32::from(byte), 8, is_signed),
        Part::Half(half) => extend(&mut l.b, value, 16 * u32::from(half), 16, is_signed),
        _ => value,
    }
}

/// A 64-bit operand. An immediate, or a constant at an odd word, gives only the high half.
pub fn wide(l: &mut Lifter, operand: Operand) -> Pair {
    let (low, high) = match operand {
        Operand::Register(register) => (operand, Operand::Register(register.plus(1))),
        Operand::Constant { slot, offset } if offset & 4 == 0 => {
            (operand, Operand::Constant { slot, offset: offset + 4 })
        }
        _ => (Operand::Immediate(0), operand),
    };
    Pair { low: raw(l, low), high: raw(l, high) }
}

/// Applies a source's modifiers to a float.
pub fn with_sign(b: &mut Builder, mut value: Value, source: Source) -> Value {
    if source.absolute {
        value = b.fabs(value);
    }
    if source.negate { b.fneg(value) } else { value }
}

#[inline]
pub fn float(l: &mut Lifter, source: Source, is_double: bool) -> Value {
    if is_double | source.absolute | source.negate {
        modified_float(l, source, is_double)
    } else {
        raw(l, source.operand)
    }
}

#[inline(never)]
fn modified_float(l: &mut Lifter, source: Source, is_double: bool) -> Value {
    let value = if is_double {
        let Pair { low, high } = wide(l, source.operand);
        l.b.pack(low, high)
    } else {
        raw(l, source.operand)
    };
    with_sign(&mut l.b, value, source)
}

/// A constant of the same width as a float.
pub fn float_like(b: &mut Builder, model: Value, constant: f64) -> Value {
    if is_double(b, model) { b.f64(constant) } else { b.f32(constant as f32) }
}

pub fn is_double(b: &Builder, value: Value) -> bool {
    b.function.ty(value) == shaderlift_ir::Type::B64
}

pub fn is_negative(b: &mut Builder, value: Value) -> Value {
    b.slt(value, Value::ZERO)
}

/// Sets zero, sign, carry and overflow.
pub fn set_flags(l: &mut Lifter, values: [Value; 4]) {
    for (flag, value) in Flag::ALL.into_iter().zip(values) {
        l.set_flag(flag, value);
    }
}

/// Whether a result is zero. With `.X` it is the top of a longer number, all of which must be.
pub fn is_zero(l: &mut Lifter, i: &Instruction, value: Value) -> Value {
    let is_zero = l.b.ieq(value, Value::ZERO);
    let is_rest_zero = if i.has(Modifier::X) { l.flag(Flag::Zero) } else { Value::TRUE };
    l.b.and(is_zero, is_rest_zero)
}

/// Writes an integer that neither carries nor overflows.
pub fn write_integer(l: &mut Lifter, i: &Instruction, value: Value) {
    write_sum(l, i, value, [Value::FALSE; 2]);
}

pub fn write_sum(l: &mut Lifter, i: &Instruction, value: Value, [carry, overflow]: [Value; 2]) {
    if i.sets_cc && l.reads_only_carry {
        l.set_flag(Flag::Carry, carry);
    } else if i.sets_cc {
        let flags = [is_zero(l, i, value), is_negative(&mut l.b, value), carry, overflow];
        set_flags(l, flags);
    }
    l.write(i.dst, value);
}

/// Sets the condition code from a float, if asked. NaN sets both zero and sign.
pub fn set_float_flags(l: &mut Lifter, i: &Instruction, value: Value) {
    if i.sets_cc {
        let b = &mut l.b;
        let zero = float_like(b, value, 0.0);
        let (is_nan, is_zero, is_less) = (b.fis_nan(value), b.feq(value, zero), b.flt(value, zero));
        let flags = [b.or(is_zero, is_nan), b.or(is_less, is_nan), Value::FALSE, Value::FALSE];
        set_flags(l, flags);
    }
}

pub fn saturated(b: &mut Builder, i: &Instruction, value: Value) -> Value {
    if i.has(Modifier::SAT) { b.fsaturate(value) } else { value }
}

/// Writes a float of either width, after `.SAT`.
pub fn write_float(l: &mut Lifter, i: &Instruction, value: Value) {
    let value = saturated(&mut l.b, i, value);
    set_float_flags(l, i, value);
    if is_double(&l.b, value) { l.write_pair(i.dst, value) } else { l.write(i.dst, value) }
}

/// Reports a rounding mode that no target has, if the instruction asks for one.
pub fn round_to_nearest(l: &mut Lifter, i: &Instruction) {
    if i.rounding != crate::isa::Rounding::RN {
        let message = format!("this rounds to nearest, in place of .{}", i.rounding.name());
        l.report(
            Diagnostic::warning(Code::Approximated, message)
                .help("expect the result to differ by one in the last place"),
        );
    }
}
