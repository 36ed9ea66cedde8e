//! What depends on a thread's place in its warp or its quad.

use shaderlift_ir::{Builder, Builtin, Op, Value};

use super::operands::{raw, round_to_nearest, word, write_float};
use crate::isa::{Instruction, Modifier, Operand, Predicate, Register};
use crate::lift::{Lifter, WARP_SIZE};

/// Whether this lane's bit is set in a mask of the four lanes of a quad.
fn is_in_quad_mask(b: &mut Builder, mask: u32) -> Value {
    if mask == 0 || mask == 15 {
        return b.bool(mask == 15);
    }
    let lane = b.builtin(Builtin::Lane);
    let (place, mask) = (b.and_imm(lane, 3), b.u32(mask));
    let lowered = b.shr(mask, place);
    super::bits::is_bit_set(b, lowered, 0)
}

/// `MOV`, which can leave out some lanes of each quad.
pub fn copy(l: &mut Lifter, i: &Instruction) {
    let mut value = word(l, i.b);
    if i.mask != 15 {
        let (is_written, old) = (is_in_quad_mask(&mut l.b, i.mask.into()), raw(l, Operand::Register(i.dst)));
        value = l.b.select(is_written, value, old);
    }
    l.write(i.dst, value);
}

/// The lane that `lane` names, and whether that is in bounds.
fn named_lane(b: &mut Builder, mode: Modifier, lane: Value, index: Value, bounds: Value) -> (Value, Value) {
    let (index, clamp, segment) = (b.and_imm(index, 31), b.field(bounds, 0, 5), b.field(bounds, 8, 5));
    let (start, reach) = (b.and(lane, segment), b.and_not(clamp, segment));
    let limit = b.or(start, reach);
    let named = match mode {
        Modifier::UP => b.isub(lane, index),
        Modifier::DOWN => b.iadd(lane, index),
        Modifier::BFLY => b.xor(lane, index),
        _ => {
            let within = b.and_not(index, segment);
            b.or(start, within)
        }
    };
    (named, if mode == Modifier::UP { b.sle(limit, named) } else { b.ule(named, limit) })
}

/// The same for constants: the lane, if it is in bounds.
fn named_constant_lane(mode: Modifier, lane: u32, index: u32, bounds: u32) -> Option<u32> {
    let (index, clamp, segment) = (index & 31, bounds & 31, bounds >> 8 & 31);
    let limit = lane & segment | clamp & !segment;
    let named = match mode {
        Modifier::UP => return lane.checked_sub(index).filter(|&named| named >= limit),
        Modifier::DOWN => lane + index,
        Modifier::BFLY => lane ^ index,
        _ => lane & segment | index & !segment,
    };
    (named <= limit).then_some(named)
}

/// What holds for the whole warp when a shuffle's lane and bounds are constants.
struct Shape {
    is_always_in_bounds: bool,
    /// The swizzle, if every quad does the same within itself.
    quad_pattern: Option<u8>,
}

fn shape(b: &Builder, mode: Modifier, index: Value, bounds: Value) -> Option<Shape> {
    let (index, bounds) = b.function.word(index).zip(b.function.word(bounds))?;
    let mut sources = [0; WARP_SIZE as usize];
    let mut is_always_in_bounds = true;
    for (lane, source) in (0..).zip(&mut sources) {
        let named = named_constant_lane(mode, lane, index, bounds);
        is_always_in_bounds &= named.is_some();
        *source = named.unwrap_or(lane);
    }
    let is_quad = (0..).zip(sources).all(|(lane, source): (u32, u32)| {
        sources[lane as usize % 4] < 4 && source == lane / 4 * 4 + sources[lane as usize % 4]
    });
    Some(Shape {
        is_always_in_bounds,
        quad_pattern: is_quad.then(|| pattern([0, 1, 2, 3].map(|lane| sources[lane]))),
    })
}

fn pattern(sources: [u32; 4]) -> u8 {
    sources.iter().rfold(0, |pattern, &source| pattern << 2 | source as u8)
}

/// `SHFL`. A lane that names one out of bounds keeps its own value.
pub fn shuffle(l: &mut Lifter, i: &Instruction) {
    // Other lanes read this, whether or not the guard holds here.
    let value = l.operand(i.a.operand);
    let (index, bounds) = (word(l, i.b), word(l, i.c));
    let b = &mut l.b;
    let shape =
        shape(b, i.mode, index, bounds).unwrap_or(Shape { is_always_in_bounds: false, quad_pattern: None });
    let (result, is_in_bounds) = match shape.quad_pattern {
        Some(pattern) if shape.is_always_in_bounds || i.predicate_dst[0] == Predicate::TRUE => {
            (b.quad_swizzle(value, pattern), Value::TRUE)
        }
        _ => {
            let lane = b.builtin(Builtin::Lane);
            let (named, is_in_bounds) = named_lane(b, i.mode, lane, index, bounds);
            let is_in_bounds = if shape.is_always_in_bounds { Value::TRUE } else { is_in_bounds };
            let source = b.select(is_in_bounds, named, lane);
            (b.shuffle(value, source), is_in_bounds)
        }
    };
    l.write(i.dst, result);
    l.set_predicate(i.predicate_dst[0], is_in_bounds);
}

pub fn vote(l: &mut Lifter, i: &Instruction) {
    // This one only lets the hardware drop primitives that would not be seen.
    if i.mode == Modifier::VTG {
        return;
    }
    let (choice, voter) = (l.predicate(i.predicate), l.guard);
    let (yes, no) = (l.b.and(voter, choice), l.b.and_not(voter, choice));
    let company = l.company();
    let ballot = |b: &mut Builder, vote: Value| {
        let present = b.ballot(vote, 0);
        b.and(present, company)
    };
    let any = |b: &mut Builder, vote: Value| {
        if company == Value::ONES {
            return b.any(vote);
        }
        let votes = ballot(b, vote);
        b.ine(votes, Value::ZERO)
    };
    if i.dst != Register::ZERO {
        let ballot = ballot(&mut l.b, yes);
        l.write(i.dst, ballot);
    }
    if i.predicate_dst[0] != Predicate::TRUE {
        let b = &mut l.b;
        let outcome = if i.mode == Modifier::ANY {
            any(b, yes)
        } else {
            let some_yes = if i.mode == Modifier::EQ { any(b, yes) } else { Value::TRUE };
            let some_no = any(b, no);
            let is_split = b.and(some_yes, some_no);
            b.not(is_split)
        };
        l.set_predicate(i.predicate_dst[0], outcome);
    }
}

/// What `FSWZADD` does in a lane, if it does not add.
const B_MINUS_A: u32 = 1;
const A_MINUS_B: u32 = 2;
const ONLY_B: u32 = 3;

/// `FSWZADD` adds with signs that differ across the quad.
pub fn swizzled_add(l: &mut Lifter, i: &Instruction) {
    let (x, y) = (word(l, i.a), l.operand(i.b.operand));
    let b = &mut l.b;
    let operations = [6, 4, 2, 0].map(|shift| i.immediate >> shift & 3);
    let subtracts = operations.iter().all(|&operation| operation == B_MINUS_A || operation == A_MINUS_B);
    let result = if subtracts && b.function.matches(x, Op::QuadSwizzle).is_some_and(|args| args[0] == y) {
        // As a difference of two swizzles of one value, it can be recognised as a derivative.
        let shuffled = u32::from(b.function.inst(x).imm);
        let [minuend, subtrahend] = [A_MINUS_B, B_MINUS_A].map(|takes_a| {
            let sources = [0, 1, 2, 3].map(|lane| {
                if operations[lane as usize] == takes_a { shuffled >> (2 * lane) & 3 } else { lane }
            });
            b.quad_swizzle(y, pattern(sources))
        });
        b.fsub(minuend, subtrahend)
    } else {
        let [negates_x, negates_y, drops_x] = [B_MINUS_A, A_MINUS_B, ONLY_B].map(|wanted| {
            is_in_quad_mask(
                b,
                operations.iter().rfold(0, |mask, &operation| mask << 1 | u32::from(operation == wanted)),
            )
        });
        let (minus_x, minus_y) = (b.fneg(x), b.fneg(y));
        let (x, y) = (b.select(negates_x, minus_x, x), b.select(negates_y, minus_y, y));
        let x = b.select(drops_x, Value::ZERO, x);
        b.fadd(x, y)
    };
    round_to_nearest(l, i);
    write_float(l, i, result);
}

#[cfg(test)]
mod tests {
    use shaderlift_ir::Function;

    use super::*;

    #[test]
    fn constants_name_the_lanes_that_values_do() {
        let (mut function, mut random) = (Function::new(WARP_SIZE), fastrand::Rng::with_seed(1));
        let b = &mut Builder::new(&mut function);
        for mode in [Modifier::IDX, Modifier::UP, Modifier::DOWN, Modifier::BFLY].repeat(500) {
            let (lane, index, bounds) = (random.u32(..WARP_SIZE), random.u32(..), random.u32(..));
            let [x, y, z] = [lane, index, bounds].map(|constant| b.u32(constant));
            let (named, is_in_bounds) = named_lane(b, mode, x, y, z);
            let folded = b.function.word(named).filter(|_| is_in_bounds == Value::TRUE);
            assert_eq!(named_constant_lane(mode, lane, index, bounds), folded);
        }
    }

    #[test]
    fn only_shuffles_within_a_quad_are_swizzles() {
        let mut function = Function::new(WARP_SIZE);
        let b = &mut Builder::new(&mut function);
        let mut swizzle = |mode, index, bounds| {
            let (index, bounds) = (b.u32(index), b.u32(bounds));
            shape(b, mode, index, bounds).unwrap().quad_pattern
        };
        assert_eq!(swizzle(Modifier::BFLY, 1, 0x1f), Some(pattern([1, 0, 3, 2])));
        assert_eq!(swizzle(Modifier::IDX, 2, 0x1c03), Some(pattern([2; 4])));
        assert_eq!(swizzle(Modifier::BFLY, 4, 0x1f), None);
        assert_eq!(swizzle(Modifier::IDX, 2, 0x1f), None);
    }
}
