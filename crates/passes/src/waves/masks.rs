//! Turns lane masks back into per-lane Booleans.
//!
//! A front end keeps a mask as the integers that the hardware holds. This pass moves each
//! `lane_bit` towards the ballots that produced its operands, and a test for zero becomes a vote:
//!
//! ```text
//! lane_bit(ballot(a) & ~ballot(b))  =>  a && !b
//! ballot(a) != 0                    =>  any(a)
//! ```
//!
//! Requires wave form, with spills forwarded, and keeps its exact meaning. Guarantees that a ballot
//! which survives is really used as a number.

use rustc_hash::FxHashMap;
use shaderlift_ir::{Builder, Class, Function, Interface, NO_OFFSET, Op, Type, Value, rewrite};

use super::uniformity::{Uniformity, spread};
use crate::twins::Twins;

/// How many operations back one search goes; its results are remembered for the next.
const MAX_DEPTH: usize = 128;

/// The low and the high half.
type Mask = (Value, Value);

struct Canceller {
    /// The values that hold bits of a ballot.
    is_mask: Vec<bool>,
    twins: Twins<Mask>,
    found: FxHashMap<Mask, Value>,
}

fn carries_mask(op: Op, operand: usize) -> bool {
    matches!(op, Op::And | Op::Or | Op::Xor | Op::Not | Op::Phi) || op == Op::Select && operand > 0
}

/// The values that may be plain numbers, and the comparisons of those. A register that held a mask
/// on one path makes a number look like one, and a vote on it would see only the running lanes' bits.
fn find_numbers(function: &Function, is_mask: &[bool]) -> Vec<bool> {
    let is_number = |value: Value| match function.op(value) {
        Op::Ballot | Op::Undef => false,
        Op::Const => function.ty(value) == Type::B32 && value != Value::ZERO && value != Value::ONES,
        op => function.ty(value) == Type::B32 && !carries_mask(op, 1),
    };
    spread(function, is_number, |user, operand| match function.op(user) {
        Op::And => !is_mask[function.operands(user)[1 - operand].index()],
        op => op == Op::IEq || carries_mask(op, operand),
    })
}

pub(super) fn cancel_masks(function: &mut Function, interface: &Interface) {
    let is_ballot = |value: Value| function.op(value) == Op::Ballot;
    let mut canceller = Canceller {
        is_mask: spread(function, is_ballot, |user, operand| carries_mask(function.op(user), operand)),
        twins: Twins::new(function),
        found: FxHashMap::default(),
    };
    let compares_mask = |&test: &Value| function.operands(test).iter().any(|x| canceller.is_mask[x.index()]);
    let comparisons = function
        .find_all(&[Op::IEq])
        .iter()
        .any(compares_mask)
        .then(|| (Uniformity::new(function, interface), find_numbers(function, &canceller.is_mask)));
    let may_be_vote = |function: &Function, test: Value| {
        comparisons.as_ref().is_some_and(|(uniformity, numbers)| {
            uniformity.is_uniform(function, test) && numbers.get(test.index()) != Some(&true)
        })
    };
    rewrite(function, |b, value| {
        canceller.twins.move_to(b, b.block());
        let inst = b.function.inst(value);
        let [x, y, _] = inst.args;
        match inst.op {
            Op::LaneBit => Some(canceller.bit(b, (x, y), 0)),
            // A register that once held a mask may reach values that differ from lane to lane.
            Op::IEq if !may_be_vote(b.function, value) => None,
            Op::IEq if y == Value::ZERO => {
                let mask = canceller.whole_mask(b.function, x)?;
                let bit = canceller.bit(b, mask, 0);
                let any = b.any(bit);
                Some(b.not(any))
            }
            Op::IEq
                if b.function.wave_size == 32
                    && (canceller.is_mask(b.function, x) || canceller.is_mask(b.function, y)) =>
            {
                let (x, y) = (canceller.bit(b, (x, Value::ZERO), 0), canceller.bit(b, (y, Value::ZERO), 0));
                let differs = b.xor(x, y);
                let any = b.any(differs);
                Some(b.not(any))
            }
            _ => None,
        }
    });
    canceller.close_twins(&mut Builder::new(function));
}

impl Canceller {
    fn is_mask(&mut self, function: &Function, value: Value) -> bool {
        while self.is_mask.len() <= value.index() {
            let new = Value(self.is_mask.len() as u32);
            let op = function.op(new);
            let mut operands = function.operands(new).iter().enumerate();
            // Only a twin has operands that are newer than itself, and it is a Boolean.
            let inherits = function.ty(new) == Type::B32
                && operands.any(|(position, x)| carries_mask(op, position) && self.is_mask[x.index()]);
            self.is_mask.push(op == Op::Ballot || inherits);
        }
        self.is_mask[value.index()]
    }

    /// The mask that is zero exactly when `word` is.
    fn whole_mask(&mut self, function: &Function, word: Value) -> Option<Mask> {
        if !self.is_mask(function, word) {
            return None;
        }
        if function.wave_size == 32 {
            return Some((word, Value::ZERO));
        }
        Some(function.matches(word, Op::Or).map_or((word, Value::ZERO), |[low, high, _]| (low, high)))
    }

    fn bit(&mut self, b: &mut Builder, mask: Mask, depth: usize) -> Value {
        let mask = if b.function.wave_size == 32 { (mask.0, Value::ZERO) } else { mask };
        if let Some(&bit) = self.found.get(&mask) {
            return bit;
        }
        // Built where the mask is, the bit serves all its uses, and leaves a loop as one value.
        let (user, offset) = (b.block(), b.offset);
        self.twins.move_to(b, self.twins.block_of(mask.0).max(self.twins.block_of(mask.1)));
        b.offset = Some(b.function.offset(mask.0)).filter(|&own| own != NO_OFFSET).unwrap_or(offset);
        let pushed = if depth < MAX_DEPTH { self.push(b, mask, depth + 1) } else { None };
        let pushed = pushed.or_else(|| self.push_by_halves(b, mask, depth + 1));
        let bit = pushed.unwrap_or_else(|| b.lane_bit(mask.0, mask.1));
        self.twins.move_to(b, user);
        b.offset = offset;
        self.found.insert(mask, bit);
        bit
    }

    /// Moves the test behind an operation that both halves went through.
    fn push(&mut self, b: &mut Builder, (low, high): Mask, depth: usize) -> Option<Value> {
        let is_narrow = b.function.wave_size == 32;
        let first = b.function.inst(low);
        let second = if is_narrow { first } else { b.function.inst(high) };
        if first.op == Op::Phi || second.op == Op::Phi {
            return self.phi(b, (low, high));
        }
        if first.op != second.op {
            return None;
        }
        let mut operand =
            |b: &mut Builder, index: usize| self.bit(b, (first.args[index], second.args[index]), depth);
        match first.op {
            Op::Ballot if first.imm == 0 && (is_narrow || second.imm == 1 && first.args == second.args) => {
                Some(first.args[0])
            }
            Op::Not => {
                let x = operand(b, 0);
                Some(b.not(x))
            }
            Op::And | Op::Or | Op::Xor => {
                let operands = [operand(b, 0), operand(b, 1)];
                Some(b.pure(first.op, &operands))
            }
            Op::Select if first.args[0] == second.args[0] => {
                let (accept, reject) = (operand(b, 1), operand(b, 2));
                Some(b.select(first.args[0], accept, reject))
            }
            _ => None,
        }
    }

    /// For halves that went different ways, as when a constant mask folds one of them away.
    fn push_by_halves(&mut self, b: &mut Builder, (low, high): Mask, depth: usize) -> Option<Value> {
        let holds_ballot = self.is_mask(b.function, low) || self.is_mask(b.function, high);
        if b.function.wave_size == 32 || depth > MAX_DEPTH || !holds_ballot {
            return None;
        }
        if low != Value::ZERO && high != Value::ZERO {
            let halves = [(low, Value::ZERO), (Value::ZERO, high)].map(|half| self.bit(b, half, depth));
            return Some(b.pure(Op::Or, &halves));
        }
        let is_high = low == Value::ZERO;
        let inst = b.function.inst(if is_high { high } else { low });
        let in_low_half = b.lane_bit(Value::ONES, Value::ZERO);
        let in_half = if is_high { b.not(in_low_half) } else { in_low_half };
        let mut operand = |b: &mut Builder, index: usize| {
            let half = inst.args[index];
            self.bit(b, if is_high { (Value::ZERO, half) } else { (half, Value::ZERO) }, depth)
        };
        Some(match inst.op {
            Op::Ballot if inst.imm == u16::from(is_high) => b.and(inst.args[0], in_half),
            Op::Not => {
                let x = operand(b, 0);
                b.and_not(in_half, x)
            }
            Op::And | Op::Or | Op::Xor => {
                let operands = [operand(b, 0), operand(b, 1)];
                b.pure(inst.op, &operands)
            }
            _ => return None,
        })
    }

    /// Each half must be a phi of one block, or an input.
    fn phi(&mut self, b: &mut Builder, mask: Mask) -> Option<Value> {
        let mut block = None;
        for half in [mask.0, mask.1] {
            match b.function.op(half) {
                Op::Phi if *block.get_or_insert(self.twins.block_of(half)) == self.twins.block_of(half) => {}
                op if op.class() == Class::Input => {}
                _ => return None,
            }
        }
        Some(self.twins.phi(b, block?, Type::Bool, mask))
    }

    fn close_twins(&mut self, b: &mut Builder) {
        let mut operands = Vec::new();
        while let Some((twin, block, (low, high))) = self.twins.next_open() {
            operands.clear();
            b.offset = b.function.offset(twin);
            for edge in 0..b.function.block(block).predecessors.len() {
                self.twins.move_to(b, b.function.block(block).predecessors[edge]);
                let incoming = |half: Value| {
                    if b.function.op(half) == Op::Phi { b.function.operands(half)[edge] } else { half }
                };
                let mask = (incoming(low), incoming(high));
                operands.push(self.bit(b, mask, 0));
            }
            b.function.set_list(twin, &operands);
        }
    }
}
