//! The adder. It negates an operand by inverting it and carrying one in; with `.X` the carry comes
//! from the condition code instead, so the same instruction continues a subtraction.

use shaderlift_ir::{Builder, Code, Diagnostic, Op, Value};

use super::operands::{is_negative, piece, word, write_sum};
use super::pair::Pair;
use crate::isa::{Instruction, Modifier, Opcode, Predicate};
use crate::lift::{Flag, Lifter};

/// An operand of the adder.
#[derive(Clone, Copy)]
pub struct Addend {
    pub value: Value,
    pub negate: bool,
}

impl Addend {
    pub const fn plain(value: Value) -> Self {
        Self { value, negate: false }
    }

    fn bits(self, b: &mut Builder) -> Value {
        if self.negate { b.not(self.value) } else { self.value }
    }
}

/// One pass through the adder.
struct Addition {
    x: Addend,
    y: Addend,
    carry_in: Value,
    sum: Value,
}

impl Addition {
    fn new(b: &mut Builder, x: Addend, y: Addend, carry_in: Value) -> Self {
        let (x, y) = if x.negate { (y, x) } else { (x, y) };
        let first = x.bits(b);
        let sum = if carry_in == b.bool(y.negate) {
            b.pure(if y.negate { Op::ISub } else { Op::IAdd }, &[first, y.value])
        } else if y.negate {
            let (difference, borrow) = (b.isub(first, y.value), b.not(carry_in));
            let borrow = b.bool_to_word(borrow);
            b.isub(difference, borrow)
        } else {
            let (sum, carry) = (b.iadd(first, y.value), b.bool_to_word(carry_in));
            b.iadd(sum, carry)
        };
        Self { x, y, carry_in, sum }
    }

    fn carry(&self, b: &mut Builder) -> Value {
        let first = self.x.bits(b);
        let smaller = if self.y.negate { self.y.value } else { self.sum };
        if self.carry_in == Value::FALSE {
            return b.ult(smaller, first);
        }
        let (with, without) = (b.ule(smaller, first), b.ult(smaller, first));
        b.select(self.carry_in, with, without)
    }

    fn overflow(&self, b: &mut Builder) -> Value {
        let (x, y) = (self.x.bits(b), self.y.bits(b));
        let (from_x, from_y) = (b.xor(self.sum, x), b.xor(self.sum, y));
        let from_both = b.and(from_x, from_y);
        is_negative(b, from_both)
    }
}

/// The sum, after `.X`, `.PO` and `.SAT`, with its carry and overflow if the instruction keeps them.
pub fn add(l: &mut Lifter, i: &Instruction, x: Addend, y: Addend) -> (Value, [Value; 2]) {
    let carry_in = if i.has(Modifier::X) {
        l.flag(Flag::Carry)
    } else {
        l.b.bool(x.negate || y.negate || i.has(Modifier::PO))
    };
    let carry_in = l.b.function.under_guard(l.guard, carry_in);
    let b = &mut l.b;
    let addition = Addition::new(b, x, y, carry_in);
    let mut sum = addition.sum;
    if i.has(Modifier::SAT) {
        let (overflow, wrong_sign) = (addition.overflow(b), b.sar_imm(sum, 31));
        let limit = b.xor_imm(wrong_sign, 1 << 31);
        sum = b.select(overflow, limit, sum);
    }
    let carry = if i.sets_cc { addition.carry(b) } else { Value::FALSE };
    (sum, [carry, if i.sets_cc && !l.reads_only_carry { addition.overflow(b) } else { Value::FALSE }])
}

/// `IADD`, and the two that shift their first operand.
pub fn two(l: &mut Lifter, i: &Instruction) {
    let (a, y) = (word(l, i.a), word(l, i.b));
    let x = if i.has(Modifier::HI) {
        let count = l.b.u32(i.immediate);
        Pair { low: a, high: word(l, i.c) }.shift_left(&mut l.b, count).high
    } else {
        l.b.shl_imm(a, i.immediate)
    };
    let (sum, flags) =
        add(l, i, Addend { value: x, negate: i.a.negate }, Addend { value: y, negate: i.b.negate });
    write_sum(l, i, sum, flags);
    if i.opcode == Opcode::LEA && i.predicate_dst[0] != Predicate::TRUE {
        l.set_predicate(i.predicate_dst[0], Value::TRUE);
        let warning =
            Diagnostic::warning(Code::Approximated, "this address is taken to be outside shared memory");
        l.report(warning.help("check that the shader does not make a generic pointer to shared memory here"));
    }
}

/// `IADD3` adds twice. The first carry goes in the overflow flag, and `.X` takes both back.
pub fn three(l: &mut Lifter, i: &Instruction) {
    let [mut x, mut y, z] =
        [i.a, i.b, i.c].map(|source| Addend { value: piece(l, source, false), negate: source.negate });
    if i.mode != Modifier::NONE || x.negate && y.negate && z.negate && !i.has(Modifier::X) {
        // Here the two carries cannot stand for every negation.
        [x, y] = [x, y].map(|term| {
            Addend::plain(if term.negate { l.b.isub(Value::ZERO, term.value) } else { term.value })
        });
    }
    let carries = if i.has(Modifier::X) {
        [l.flag(Flag::Overflow), l.flag(Flag::Carry)]
    } else {
        [x.negate || y.negate, x.negate && y.negate || z.negate].map(|one| l.b.bool(one))
    };
    let b = &mut l.b;
    let first = Addition::new(b, x, y, carries[0]);
    let partial = match i.mode {
        Modifier::LS => b.shl_imm(first.sum, 16),
        Modifier::RS => {
            let (carry, top, rest) = (first.carry(b), b.u32(1 << 16), b.shr_imm(first.sum, 16));
            let top = b.select(carry, top, Value::ZERO);
            b.or(rest, top)
        }
        _ => first.sum,
    };
    let second = Addition::new(b, Addend::plain(partial), z, carries[1]);
    let flags = match (i.sets_cc, i.mode) {
        (false, _) => [Value::FALSE; 2],
        (true, Modifier::NONE) => [second.carry(b), first.carry(b)],
        (true, _) => [second.carry(b), Value::FALSE],
    };
    write_sum(l, i, second.sum, flags);
}
