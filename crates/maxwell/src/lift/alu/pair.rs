//! 64-bit integers as two words, and shifts whose count does not wrap.

use shaderlift_ir::{Builder, Value};

/// What was shifted, or zero where the count is 32 or more.
fn or_zero(b: &mut Builder, shifted: Value, count: Value) -> Value {
    let is_small = b.ult_imm(count, 32);
    b.select(is_small, shifted, Value::ZERO)
}

pub fn shift_left(b: &mut Builder, value: Value, count: Value) -> Value {
    let shifted = b.shl(value, count);
    or_zero(b, shifted, count)
}

pub fn shift_right(b: &mut Builder, value: Value, count: Value, is_signed: bool) -> Value {
    if is_signed {
        let count = b.umin_imm(count, 31);
        return b.sar(value, count);
    }
    let shifted = b.shr(value, count);
    or_zero(b, shifted, count)
}

#[derive(Clone, Copy)]
pub struct Pair {
    pub low: Value,
    pub high: Value,
}

impl Pair {
    pub const ZERO: Self = Self { low: Value::ZERO, high: Value::ZERO };

    pub fn constant(b: &mut Builder, value: i64) -> Self {
        Self { low: b.u32(value as u32), high: b.u32((value >> 32) as u32) }
    }

    pub fn extend(b: &mut Builder, low: Value, is_signed: bool) -> Self {
        Self { low, high: if is_signed { b.sar_imm(low, 31) } else { Value::ZERO } }
    }

    /// The product of two words, each with its own signedness.
    pub fn product(b: &mut Builder, [x, y]: [Value; 2], are_signed: [bool; 2]) -> Self {
        let low = b.imul(x, y);
        if are_signed == [true; 2] {
            return Self { low, high: b.smul_hi(x, y) };
        }
        let mut high = b.umul_hi(x, y);
        if are_signed != [false; 2] {
            let (signed, other) = if are_signed[0] { (x, y) } else { (y, x) };
            let sign = b.sar_imm(signed, 31);
            let excess = b.and(sign, other);
            high = b.isub(high, excess);
        }
        Self { low, high }
    }

    pub fn select(b: &mut Builder, condition: Value, accept: Self, reject: Self) -> Self {
        Self {
            low: b.select(condition, accept.low, reject.low),
            high: b.select(condition, accept.high, reject.high),
        }
    }

    pub fn add(self, b: &mut Builder, other: Self) -> Self {
        let (low, high) = (b.iadd(self.low, other.low), b.iadd(self.high, other.high));
        let carry = b.ult(low, self.low);
        let carry = b.bool_to_word(carry);
        Self { low, high: b.iadd(high, carry) }
    }

    pub fn subtract(self, b: &mut Builder, other: Self) -> Self {
        let (low, high) = (b.isub(self.low, other.low), b.isub(self.high, other.high));
        let borrow = b.ult(self.low, other.low);
        let borrow = b.bool_to_word(borrow);
        Self { low, high: b.isub(high, borrow) }
    }

    pub fn negate_if(self, b: &mut Builder, condition: Value) -> Self {
        if condition == Value::FALSE {
            return self;
        }
        let negated = Self::ZERO.subtract(b, self);
        Self::select(b, condition, negated, self)
    }

    pub fn equals(self, b: &mut Builder, other: Self) -> Value {
        let (low, high) = (b.ieq(self.low, other.low), b.ieq(self.high, other.high));
        b.and(low, high)
    }

    /// A signed comparison.
    pub fn is_less(self, b: &mut Builder, other: Self) -> Value {
        let (low, high) = (b.ult(self.low, other.low), b.slt(self.high, other.high));
        let is_tied = b.ieq(self.high, other.high);
        b.select(is_tied, low, high)
    }

    /// Both shifts take a count of up to 64.
    pub fn shift_left(self, b: &mut Builder, count: Value) -> Self {
        let (rest, beyond) = around_word(b, count);
        let parts = [
            shift_left(b, self.high, count),
            shift_right(b, self.low, rest, false),
            shift_left(b, self.low, beyond),
        ];
        let near = b.or(parts[0], parts[1]);
        Self { low: shift_left(b, self.low, count), high: b.or(near, parts[2]) }
    }

    pub fn shift_right(self, b: &mut Builder, count: Value, is_signed: bool) -> Self {
        let (rest, beyond) = around_word(b, count);
        let (kept, entering) = (shift_right(b, self.low, count, false), shift_left(b, self.high, rest));
        let (near, far) = (b.or(kept, entering), shift_right(b, self.high, beyond, is_signed));
        let is_near = b.ult_imm(count, 32);
        Self { low: b.select(is_near, near, far), high: shift_right(b, self.high, count, is_signed) }
    }
}

/// `32 - count` and `count - 32`. Whichever is negative shifts everything out.
fn around_word(b: &mut Builder, count: Value) -> (Value, Value) {
    let width = b.u32(32);
    (b.isub(width, count), b.isub(count, width))
}
