//! Comparisons, selections, and moves between predicates and registers.

use shaderlift_ir::{Builder, Value};

use super::bits::{combine, is_bit_set, merge};
use super::operands::{float, piece, set_flags, word, write_integer};
use super::video;
use crate::isa::{Condition, Instruction, Modifier, Opcode, Predicate};
use crate::lift::{Flag, Lifter};

pub fn floats(b: &mut Builder, condition: Condition, x: Value, y: Value) -> Value {
    use Condition::*;
    // What holds for NaN is the opposite of something that does not.
    let ordered = match condition {
        LT | GEU => b.flt(x, y),
        EQ | NEU => b.feq(x, y),
        LE | GTU => b.fle(x, y),
        GT | LEU => b.flt(y, x),
        GE | LTU => b.fle(y, x),
        NE | EQU => {
            let (less, greater) = (b.flt(x, y), b.flt(y, x));
            b.or(less, greater)
        }
        NUM | NAN => {
            let (first, second) = (b.fis_nan(x), b.fis_nan(y));
            let either = b.or(first, second);
            b.not(either)
        }
        _ => Value::FALSE,
    };
    if condition >= NAN { b.not(ordered) } else { ordered }
}

/// A comparison of integers, given how to find whether they are less, equal and greater.
pub fn ordered(
    b: &mut Builder,
    condition: Condition,
    test: impl FnOnce(&mut Builder, Condition) -> Value,
) -> Value {
    use Condition::*;
    let opposite = match condition {
        LT | EQ | GT => return test(b, condition),
        GE => LT,
        NE => EQ,
        LE => GT,
        _ => return b.bool(condition == T),
    };
    let opposite = test(b, opposite);
    b.not(opposite)
}

fn is_less(b: &mut Builder, x: Value, y: Value, is_signed: bool) -> Value {
    if is_signed { b.slt(x, y) } else { b.ult(x, y) }
}

fn integers(l: &mut Lifter, i: &Instruction, x: Value, y: Value) -> Value {
    let is_signed = i.types[0].is_signed();
    if !i.has(Modifier::X) {
        return ordered(&mut l.b, i.condition, |b, condition| match condition {
            Condition::LT => is_less(b, x, y, is_signed),
            Condition::GT => is_less(b, y, x, is_signed),
            _ => b.ieq(x, y),
        });
    }
    // These are the top words of a subtraction, whose lower words left the condition code.
    let (carry, is_rest_zero) = (l.flag(Flag::Carry), l.flag(Flag::Zero));
    ordered(&mut l.b, i.condition, |b, condition| {
        let (below, above) = (is_less(b, x, y, is_signed), is_less(b, y, x, is_signed));
        let not_above = b.not(above);
        let less = b.select(carry, below, not_above);
        let (difference, borrow) = (b.isub(x, y), b.not(carry));
        let borrow = b.bool_to_word(borrow);
        let is_zero = b.ieq(difference, borrow);
        let equal = b.and(is_zero, is_rest_zero);
        match condition {
            Condition::LT => less,
            Condition::EQ => equal,
            _ => {
                let at_most = b.or(less, equal);
                b.not(at_most)
            }
        }
    })
}

/// Every instruction that joins a test with a predicate, into a register or two predicates.
pub fn set(l: &mut Lifter, i: &Instruction) {
    use Opcode::*;
    let test = match i.opcode {
        ISET | ISETP => {
            let (x, y) = (word(l, i.a), word(l, i.b));
            integers(l, i, x, y)
        }
        CSET | CSETP => l.test_flags(i.condition),
        PSET | PSETP => {
            let [x, y] = i.predicate_pair.map(|predicate| l.predicate(predicate));
            combine(&mut l.b, i.pair_logic, x, y)
        }
        VSETP => video::compare(l, i),
        _ => {
            let [x, y] = [i.a, i.b].map(|source| float(l, source, matches!(i.opcode, DSET | DSETP)));
            floats(&mut l.b, i.condition, x, y)
        }
    };
    let other = l.predicate(i.predicate);
    let holds = combine(&mut l.b, i.logic, test, other);
    if matches!(i.opcode, FSET | DSET | ISET | CSET | PSET) {
        let truth = if i.has(Modifier::BF) { l.b.f32(1.0) } else { Value::ONES };
        let result = l.b.select(holds, truth, Value::ZERO);
        if i.sets_cc {
            let flags = [
                l.b.not(holds),
                if i.has(Modifier::BF) { Value::FALSE } else { holds },
                Value::FALSE,
                Value::FALSE,
            ];
            set_flags(l, flags);
        }
        return l.write(i.dst, result);
    }
    if i.predicate_dst[1] != Predicate::TRUE {
        // `PSETP` negates only its first operand.
        let opposite = if i.opcode == PSETP {
            let [x, y] = i.predicate_pair.map(|predicate| l.predicate(predicate));
            let x = l.b.not(x);
            combine(&mut l.b, i.pair_logic, x, y)
        } else {
            l.b.not(test)
        };
        let holds = combine(&mut l.b, i.logic, opposite, other);
        l.set_predicate(i.predicate_dst[1], holds);
    }
    l.set_predicate(i.predicate_dst[0], holds);
}

/// `SEL`, and the two that choose by comparing their third operand with zero.
pub fn choose(l: &mut Lifter, i: &Instruction) {
    let [x, y, z] = [i.a, i.b, i.c].map(|source| word(l, source));
    let condition = match i.opcode {
        Opcode::FCMP => floats(&mut l.b, i.condition, z, Value::ZERO),
        Opcode::ICMP => integers(l, i, z, Value::ZERO),
        _ => l.predicate(i.predicate),
    };
    let result = l.b.select(condition, x, y);
    l.write(i.dst, result);
}

/// `IMNMX`. On longer numbers it starts at the top word, and passes the order down in the flags.
pub fn extreme(l: &mut Lifter, i: &Instruction) {
    let (x, y, wants_least) = (word(l, i.a), word(l, i.b), l.predicate(i.predicate));
    let is_signed = i.types[0].is_signed();
    if i.mode == Modifier::NONE {
        let b = &mut l.b;
        let (least, most) =
            if is_signed { (b.smin(x, y), b.smax(x, y)) } else { (b.umin(x, y), b.umax(x, y)) };
        let result = b.select(wants_least, least, most);
        return write_integer(l, i, result);
    }
    let (mut less, mut equal) =
        (is_less(&mut l.b, x, y, is_signed && i.mode == Modifier::XHI), l.b.ieq(x, y));
    if i.mode != Modifier::XHI {
        let (was_equal, was_less) = (l.flag(Flag::Zero), l.flag(Flag::Sign));
        (less, equal) = (l.b.select(was_equal, less, was_less), l.b.and(was_equal, equal));
    }
    let takes_second = l.b.xor(less, wants_least);
    let result = l.b.select(takes_second, y, x);
    if i.sets_cc {
        set_flags(l, [equal, less, Value::FALSE, Value::FALSE]);
    }
    l.write(i.dst, result);
}

/// The bits that `P2R` or `R2P` may move under a mask.
fn moved_bits(l: &Lifter, i: &Instruction, mask: Value) -> impl Iterator<Item = u8> + use<> {
    let possible = l.b.possible_bits(mask);
    (0..if i.mode == Modifier::CC { 4 } else { 7 }).filter(move |bit| possible >> bit & 1 != 0)
}

fn read_bit(l: &mut Lifter, i: &Instruction, bit: u8) -> Value {
    if i.mode == Modifier::CC {
        l.flag(Flag::ALL[usize::from(bit)])
    } else {
        l.predicate(Predicate::new(bit))
    }
}

pub fn predicates_to_register(l: &mut Lifter, i: &Instruction) {
    let (base, mask) = (word(l, i.a), word(l, i.b));
    let byte = [Modifier::B1, Modifier::B2, Modifier::B3].iter().position(|&byte| i.has(byte));
    let first = byte.map_or(0, |byte| 8 * byte as u32 + 8);
    let mut gathered = Value::ZERO;
    for bit in moved_bits(l, i, mask) {
        let (is_set, weight) = (read_bit(l, i, bit), l.b.u32(1 << bit << first));
        let placed = l.b.select(is_set, weight, Value::ZERO);
        gathered = l.b.or(gathered, placed);
    }
    let mask = l.b.and_imm(mask, 0xff);
    let mask = l.b.shl_imm(mask, first);
    let result = merge(&mut l.b, base, gathered, mask);
    l.write(i.dst, result);
}

pub fn register_to_predicates(l: &mut Lifter, i: &Instruction) {
    let (byte, mask) = (piece(l, i.a, false), word(l, i.b));
    for bit in moved_bits(l, i, mask) {
        let [new, is_moved] = [byte, mask].map(|value| is_bit_set(&mut l.b, value, bit.into()));
        let old = if is_moved == Value::TRUE { new } else { read_bit(l, i, bit) };
        let value = l.b.select(is_moved, new, old);
        if i.mode == Modifier::CC {
            l.set_flag(Flag::ALL[usize::from(bit)], value)
        } else {
            l.set_predicate(Predicate::new(bit), value)
        }
    }
}
