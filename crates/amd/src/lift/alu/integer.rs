//! Integer arithmetic that takes more than one operation: overflow, saturation, sums of parts.

use shaderlift_ir::{Builder, Op, Value};

use super::bits;
use super::pair::{self, Pair};

/// Whether `result`, the sum or difference (`op`) of `x` and `y`, overflowed as a signed number.
pub(super) fn overflows(b: &mut Builder, op: Op, x: Value, y: Value, result: Value) -> Value {
    let fell = b.slt(result, x);
    let should_fall = if op == Op::IAdd { b.slt(y, Value::ZERO) } else { b.slt(Value::ZERO, y) };
    b.xor(fell, should_fall)
}

/// A sum or difference (`op`) that stops at the ends of a word's range.
pub(super) fn saturating(b: &mut Builder, op: Op, x: Value, y: Value, signed: bool) -> Value {
    let result = b.pure(op, &[x, y]);
    let (is_outside, limit) = match op {
        _ if signed => (overflows(b, op, x, y, result), pair::signed_limit(b, x)),
        Op::IAdd => (b.ult(result, x), Value::ONES),
        _ => (b.ult(x, y), Value::ZERO),
    };
    b.select(is_outside, limit, result)
}

/// Limits a word, read as signed or unsigned, to what fits `width` bits of the same kind.
pub(super) fn clamp(b: &mut Builder, x: Value, width: u32, signed: bool) -> Value {
    if !signed {
        return b.umin_imm(x, (1 << width) - 1);
    }
    let (least, greatest) = (b.i32(-1 << (width - 1)), b.i32((1 << (width - 1)) - 1));
    let raised = b.smax(x, least);
    b.smin(raised, greatest)
}

pub(super) fn absolute(b: &mut Builder, x: Value) -> Value {
    let negated = b.isub(Value::ZERO, x);
    b.smax(x, negated)
}

/// The middle one of three, in the order that `min` and `max` define.
pub(super) fn median(b: &mut Builder, [min, max]: [Op; 2], mut operands: [Value; 3]) -> Value {
    // With the constants first, their order folds and a clamp is left.
    operands.sort_by_key(|&operand| b.function.op(operand) != Op::Const);
    let [x, y, z] = operands;
    let (lower, upper) = (b.pure(min, &[x, y]), b.pure(max, &[x, y]));
    let raised = b.pure(max, &[z, lower]);
    b.pure(min, &[raised, upper])
}

/// How a sum of products or differences is formed.
#[derive(Clone, Copy)]
pub(super) struct Sum {
    pub signed: bool,
    pub saturates: bool,
}

impl Sum {
    pub(super) fn multiply_add(self, b: &mut Builder, x: Value, y: Value, addend: Value) -> Value {
        if !self.saturates {
            let product = b.imul(x, y);
            return b.iadd(product, addend);
        }
        let product = pair::multiply(b, x, y, self.signed);
        let addend = pair::extend(b, addend, self.signed);
        let (total, _) = pair::add(b, product, addend);
        pair::saturate(b, total, self.signed)
    }

    /// `addend` plus the products of the factors, each of which fits a word.
    pub(super) fn dot(self, b: &mut Builder, factors: &[[Value; 2]], addend: Value) -> Value {
        if !self.saturates {
            return factors.iter().fold(addend, |total, &[x, y]| self.multiply_add(b, x, y, total));
        }
        let mut total = pair::extend(b, addend, self.signed);
        for &[x, y] in factors {
            let product = b.imul(x, y);
            let product = pair::extend(b, product, self.signed);
            total = pair::add(b, total, product).0;
        }
        pair::saturate(b, total, self.signed)
    }

    /// The dot product of the bytes or nibbles of `x` and `y`, plus `addend`.
    pub(super) fn dot_of_fields(self, b: &mut Builder, width: u32, [x, y, addend]: [Value; 3]) -> Value {
        let mut factors = [[Value::ZERO; 2]; 8];
        let factors = &mut factors[..32 / width as usize];
        for (factor, position) in factors.iter_mut().zip(0..) {
            *factor = [x, y].map(|word| bits::field(b, word, position * width, width, self.signed));
        }
        let small = Sum { saturates: false, ..self }.dot(b, factors, Value::ZERO);
        self.add(b, small, addend)
    }

    pub(super) fn add(self, b: &mut Builder, x: Value, y: Value) -> Value {
        if self.saturates { saturating(b, Op::IAdd, x, y, self.signed) } else { b.iadd(x, y) }
    }

    pub(super) fn subtract(self, b: &mut Builder, x: Value, y: Value) -> Value {
        if self.saturates { saturating(b, Op::ISub, x, y, self.signed) } else { b.isub(x, y) }
    }

    /// `v_mad_u64_u32` and `v_mad_i64_i32`: the low 64 bits of the result, and bit 64.
    pub(super) fn multiply_add64(self, b: &mut Builder, x: Value, y: Value, addend: Pair) -> (Pair, Value) {
        let product = pair::multiply(b, x, y, self.signed);
        let (total, mut top) = pair::add(b, product, addend);
        let mut is_outside = top;
        let mut limit = [Value::ONES; 2];
        if self.signed {
            let signs = b.xor(product[1], addend[1]);
            let signs_differ = b.slt(signs, Value::ZERO);
            top = b.xor(top, signs_differ);
            let looks_negative = b.slt(total[1], Value::ZERO);
            is_outside = b.xor(top, looks_negative);
            limit = [b.sar_imm(total[1], 31), pair::signed_limit(b, addend[1])];
        }
        (if self.saturates { pair::select(b, is_outside, limit, total) } else { total }, top)
    }
}

/// The sum of the distances between the unsigned fields of `x` and `reference`. If `masked`, the
/// fields in which the reference is zero are left out.
pub(super) fn sum_of_distances(
    b: &mut Builder,
    x: Value,
    reference: Value,
    width: u32,
    masked: bool,
) -> Value {
    (0..32 / width).fold(Value::ZERO, |total, position| {
        let [x, reference] = [x, reference].map(|word| b.field(word, position * width, width));
        let (upper, lower) = (b.umax(x, reference), b.umin(x, reference));
        let mut distance = b.isub(upper, lower);
        if masked {
            let is_left_out = b.ieq(reference, Value::ZERO);
            distance = b.select(is_left_out, Value::ZERO, distance);
        }
        b.iadd(total, distance)
    })
}

/// The same for bytes, at each of four byte offsets into `window`.
pub(super) fn sliding_distances(b: &mut Builder, window: Pair, reference: Value, masked: bool) -> [Value; 4] {
    [0, 8, 16, 24].map(|first| {
        let first = b.u32(first);
        let x = pair::funnel_right(b, window, first);
        sum_of_distances(b, x, reference, 8, masked)
    })
}

/// The mean of each pair of bytes, rounded up where the byte of `rounding` is odd.
pub(super) fn average_bytes(b: &mut Builder, [x, y, rounding]: [Value; 3]) -> Value {
    let (shared, differing) = (b.and(x, y), b.xor(x, y));
    let halved = b.shr_imm(differing, 1);
    let halved = b.and_imm(halved, 0x7f7f_7f7f);
    let rounded_down = b.iadd(shared, halved);
    let odd = b.and(differing, rounding);
    let increments = b.and_imm(odd, 0x0101_0101);
    b.iadd(rounded_down, increments)
}
