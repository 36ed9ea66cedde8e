//! Float arithmetic that takes more than one operation. Binary16 is computed as binary32.

use std::f32::consts::TAU;

use shaderlift_ir::{self as ir, Builder, Op, Value};

use super::{bits, integer};
use crate::isa::Type;

/// A constant as wide as `like`.
pub(super) fn constant(b: &mut Builder, like: Value, value: f64) -> Value {
    if b.function.ty(like) == ir::Type::B64 { b.f64(value) } else { b.f32(value as f32) }
}

pub(super) fn scale(b: &mut Builder, x: Value, factor: f64) -> Value {
    let factor = constant(b, x, factor);
    b.fmul(x, factor)
}

pub(super) fn reciprocal(b: &mut Builder, x: Value) -> Value {
    let one = constant(b, x, 1.0);
    b.fdiv(one, x)
}

pub(super) fn either_is_nan(b: &mut Builder, x: Value, y: Value) -> Value {
    let (first, second) = (b.fis_nan(x), b.fis_nan(y));
    b.or(first, second)
}

fn either_is_zero(b: &mut Builder, x: Value, y: Value) -> Value {
    let (first, second) = (b.feq(x, Value::ZERO), b.feq(y, Value::ZERO));
    b.or(first, second)
}

/// Direct3D 9's product: zero times anything is +0, even times infinity or NaN.
pub(super) fn multiply_legacy(b: &mut Builder, x: Value, y: Value) -> Value {
    let (is_zero, product) = (either_is_zero(b, x, y), b.fmul(x, y));
    b.select(is_zero, Value::ZERO, product)
}

pub(super) fn fma_legacy(b: &mut Builder, [x, y, z]: [Value; 3]) -> Value {
    let is_zero = either_is_zero(b, x, y);
    let [x, y] = [x, y].map(|factor| b.select(is_zero, Value::ZERO, factor));
    b.ffma(x, y, z)
}

/// The product for Direct3D 9's `lit`. AMD's later manuals spell out the cases that RDNA 2's only names.
pub(super) fn multiply_for_lighting(b: &mut Builder, [x, y, z]: [Value; 3]) -> Value {
    let least = b.f32(f32::MIN);
    let (has_logarithm, is_lit) = (b.flt(least, y), b.flt(Value::ZERO, z));
    let applies = b.and(has_logarithm, is_lit);
    let product = multiply_legacy(b, x, y);
    b.select(applies, product, least)
}

/// Always below one, though the difference rounds to one for a tiny negative number.
pub(super) fn fraction(b: &mut Builder, x: Value, ty: Type) -> Value {
    let whole = b.floor(x);
    let difference = b.fsub(x, whole);
    let digits = match ty {
        Type::F16 => 11,
        Type::F32 => 24,
        _ => 53,
    };
    let limit = constant(b, x, 1.0 - 1.0 / (1u64 << digits) as f64);
    let is_over = b.flt(limit, difference);
    b.select(is_over, limit, difference)
}

/// Turns as radians from -π to π, the only range in which hosts promise an accurate sine.
pub(super) fn radians(b: &mut Builder, turns: Value) -> Value {
    let whole = b.round_even(turns);
    let rest = b.fsub(turns, whole);
    scale(b, rest, TAU.into())
}

/// The middle one of three, or the least if any is NaN.
pub(super) fn median(b: &mut Builder, mut operands: [Value; 3]) -> Value {
    let number =
        |operand: Value| b.function.word(operand).map(f32::from_bits).filter(|value| !value.is_nan());
    operands.sort_by_key(|&operand| number(operand).is_none());
    let [x, y, z] = operands;
    if matches!((number(x), number(y)), (Some(0.0), Some(1.0)) | (Some(1.0), Some(0.0))) {
        return b.fsaturate(z);
    }
    // The clamp is already the least when only `z` is NaN.
    let clamped = integer::median(b, [Op::FMin, Op::FMax], operands);
    let has_nan = either_is_nan(b, x, y);
    if has_nan == Value::FALSE {
        return clamped;
    }
    let lower = b.fmin(x, y);
    let least = b.fmin(lower, z);
    b.select(has_nan, least, clamped)
}

/// `floor(x + 0.5)` as an integer, without rounding the sum.
pub(super) fn round_half_up(b: &mut Builder, x: Value) -> Value {
    let (below, above, half) = (b.floor(x), b.ceil(x), b.f32(0.5));
    let middle = b.fadd(below, half);
    let is_below = b.flt(x, middle);
    let rounded = b.select(is_below, below, above);
    b.f_to_s(rounded)
}

/// A 16-bit normalized integer, extended to a word. NaN gives zero.
pub(super) fn to_normalized(b: &mut Builder, x: Value, signed: bool) -> Value {
    let scaled = scale(b, x, if signed { 32767.0 } else { 65535.0 });
    let rounded = b.round_even(scaled);
    if !signed {
        let whole = b.f_to_u(rounded);
        return b.umin_imm(whole, 65535);
    }
    let (whole, least, greatest) = (b.f_to_s(rounded), b.i32(-32767), b.i32(32767));
    integer::median(b, [Op::SMin, Op::SMax], [whole, least, greatest])
}

/// `v_cvt_pk_u8_f32`: `x` as a byte, in place of byte `position` of `old`.
pub(super) fn insert_as_byte(b: &mut Builder, [x, position, old]: [Value; 3]) -> Value {
    let rounded = b.round_even(x);
    let whole = b.f_to_u(rounded);
    let (byte, ones, first) = (b.umin_imm(whole, 255), b.u32(255), b.shl_imm(position, 3));
    let (placed, mask) = (b.shl(byte, first), b.shl(ones, first));
    bits::blend(b, mask, placed, old)
}

/// A direction, and the face of a cube that it points to.
pub(crate) struct Cube {
    direction: [Value; 3],
    z_is_major: Value,
    y_beats_x: Value,
}

impl Cube {
    pub(crate) fn new(b: &mut Builder, direction: [Value; 3]) -> Self {
        let [x, y, z] = direction.map(|component| b.fabs(component));
        let (z_beats_x, z_beats_y) = (b.fle(x, z), b.fle(y, z));
        Cube { direction, z_is_major: b.and(z_beats_x, z_beats_y), y_beats_x: b.fle(x, y) }
    }

    fn by_axis(&self, b: &mut Builder, [x, y, z]: [Value; 3]) -> Value {
        let otherwise = b.select(self.y_beats_x, y, x);
        b.select(self.z_is_major, z, otherwise)
    }

    /// Chooses among values for the faces +x, -x, +y, -y, +z and -z.
    fn by_face(&self, b: &mut Builder, faces: [Value; 6]) -> Value {
        let axes = [0, 1, 2].map(|axis| {
            let is_negative = b.flt(self.direction[axis], Value::ZERO);
            b.select(is_negative, faces[2 * axis + 1], faces[2 * axis])
        });
        self.by_axis(b, axes)
    }

    pub(crate) fn face(&self, b: &mut Builder) -> Value {
        let numbers = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0].map(|number| b.f32(number));
        self.by_face(b, numbers)
    }

    pub(crate) fn s(&self, b: &mut Builder) -> Value {
        let [x, _, z] = self.direction;
        let [minus_x, minus_z] = [x, z].map(|component| b.fneg(component));
        self.by_face(b, [minus_z, z, x, x, x, minus_x])
    }

    pub(crate) fn t(&self, b: &mut Builder) -> Value {
        let [_, y, z] = self.direction;
        let [minus_y, minus_z] = [y, z].map(|component| b.fneg(component));
        self.by_face(b, [minus_y, minus_y, z, minus_z, minus_y, minus_y])
    }

    pub(crate) fn twice_major_axis(&self, b: &mut Builder) -> Value {
        let major = self.by_axis(b, self.direction);
        scale(b, major, 2.0)
    }
}
