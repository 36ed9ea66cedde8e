//! Collapses a graphics shader's reductions and scans to what they give a wave of one lane.
//!
//! A vertex or fragment cannot reach the other lanes of a wave, but how waves are packed is not
//! specified, so it may be lane 0 of a wave whose other lanes are empty. A reduction first gives
//! those lanes a neutral value, so every step of its network can be worked out for each of them.
//! A shuffle that reads anything else from another lane is left for the caller to refuse.

use rustc_hash::FxHashMap;
use shaderlift_ir::{Builder, Builtin, Class, Function, Inst, Op, Type, Value, rewrite};

use super::lane_form::test_lane_bit;

/// How many operations deep a network is followed.
const MAX_DEPTH: usize = 96;

struct Collapser {
    original: Function,
    /// The Booleans that may be true in a lane that has no vertex or fragment.
    may_wake: Vec<bool>,
    /// Of each cross-lane operation passed so far, what lane 0 puts in.
    contributions: FxHashMap<Value, Value>,
    /// Values of the other lanes, for the shuffle at hand.
    found: FxHashMap<(Value, u32), Option<Value>>,
}

/// Helper lanes count as empty, as they do for a lane that is alone.
fn find_waking(function: &Function) -> Vec<bool> {
    let is_logic = |value: Value| matches!(function.op(value), Op::And | Op::Or | Op::Phi | Op::QuadAny);
    let is_source = |value: Value| {
        !is_logic(value) && value != Value::FALSE && !function.is_builtin(value, Builtin::Live)
    };
    let mut may_wake: Vec<bool> =
        (0..function.value_count() as u32).map(|value| is_source(Value(value))).collect();
    let values = || function.blocks.iter().flat_map(|block| block.phis.iter().chain(&block.insts)).copied();
    for _ in 0..=shaderlift_ir::cfg::MAX_LOOP_DEPTH {
        let mut changed = false;
        for value in values().filter(|&value| function.ty(value) == Type::Bool && is_logic(value)) {
            let mut operands = function.operands(value).iter().map(|operand| may_wake[operand.index()]);
            let wakes = if function.op(value) == Op::And {
                operands.all(|wakes| wakes)
            } else {
                operands.any(|wakes| wakes)
            };
            changed |= std::mem::replace(&mut may_wake[value.index()], wakes) != wakes;
        }
        if !changed {
            return may_wake;
        }
    }
    vec![true; function.value_count()]
}

/// The values that reach a shuffle through arithmetic and swizzles, once empty lanes have their neutral value.
fn find_feeding(function: &Function, may_wake: &[bool]) -> Vec<bool> {
    let mut feeds = vec![false; function.value_count()];
    for value in function.blocks.iter().rev().flat_map(|block| block.insts.iter().rev()).copied() {
        let op = function.op(value);
        if let Some([condition, _, otherwise]) = function.matches(value, Op::Select)
            && !may_wake[condition.index()]
        {
            feeds[otherwise.index()] |= feeds[value.index()];
        } else if op == Op::Shuffle
            || feeds[value.index()] && (op.class() == Class::Pure || op == Op::QuadSwizzle)
        {
            feeds[value.index()] = true;
            function.operands(value).iter().for_each(|operand| feeds[operand.index()] = true);
        }
    }
    feeds
}

/// With `has_quads`, swizzles that are no part of a network stay, since the host has real quads.
/// Gives the machine offset of the first operation that it replaced.
pub(super) fn collapse_networks(function: &mut Function, has_quads: bool) -> Option<u32> {
    let is_wanted = |op: Op| op == Op::Shuffle || op == Op::QuadSwizzle && !has_quads;
    (function.has_any(&[Op::Shuffle]) || !has_quads && function.has_any(&[Op::QuadSwizzle])).then_some(())?;
    let may_wake = find_waking(function);
    let feeds = find_feeding(function, &may_wake);
    let mut collapser = Collapser {
        may_wake,
        original: function.clone(),
        contributions: FxHashMap::default(),
        found: FxHashMap::default(),
    };
    let mut first = None;
    rewrite(function, |b, value| {
        let inst = b.function.inst(value);
        if !matches!(inst.op, Op::Shuffle | Op::QuadSwizzle) {
            return None;
        }
        collapser.contributions.insert(value, inst.args[0]);
        if !is_wanted(inst.op) && !feeds[value.index()] {
            return None;
        }
        collapser.found.clear();
        if !is_wanted(inst.op) {
            // What is unknown in the rest of the quad is the pixels' own data, as in a derivative.
            (1..4).try_for_each(|lane| {
                collapser.in_lane(b, collapser.original.inst(value).args[0], lane, 0).map(drop)
            })?;
        }
        let result = collapser.exchanged(b, value, 0, 0)?;
        first = first.or(Some(b.offset));
        Some(result)
    });
    first
}

impl Collapser {
    /// The result of a shuffle or a swizzle in one lane.
    fn exchanged(&mut self, b: &mut Builder, value: Value, lane: u32, depth: usize) -> Option<Value> {
        let inst = self.original.inst(value);
        let source = match inst.op {
            Op::QuadSwizzle => lane & !3 | u32::from(inst.imm) >> (lane % 4 * 2) & 3,
            _ => {
                let source = self.in_lane(b, inst.args[1], lane, depth)?;
                b.function.word(source)? % b.function.wave_size
            }
        };
        if source == 0 {
            self.contributions.get(&value).copied()
        } else {
            self.in_lane(b, inst.args[0], source, depth)
        }
    }

    /// A value in an empty lane. For lane 0 it serves only to work out lane numbers.
    fn in_lane(&mut self, b: &mut Builder, value: Value, lane: u32, depth: usize) -> Option<Value> {
        if let Some(&known) = self.found.get(&(value, lane)) {
            return known;
        }
        let result = if depth < MAX_DEPTH { self.compute(b, value, lane, depth + 1) } else { None };
        self.found.insert((value, lane), result);
        result
    }

    fn compute(&mut self, b: &mut Builder, value: Value, lane: u32, depth: usize) -> Option<Value> {
        let inst = self.original.inst(value);
        match inst.op {
            Op::Const => Some(value),
            _ if lane != 0 && inst.ty == Type::Bool && !self.may_wake[value.index()] => Some(Value::FALSE),
            Op::Builtin if inst.imm == Builtin::Lane as u16 => Some(b.u32(lane)),
            Op::Shuffle | Op::QuadSwizzle => self.exchanged(b, value, lane, depth),
            Op::Select => {
                let condition = self.in_lane(b, inst.args[0], lane, depth)?;
                let chosen = inst.args[2 - b.function.word(condition)? as usize];
                self.in_lane(b, chosen, lane, depth)
            }
            op if op.class() == Class::Pure => {
                let mut args = inst.args;
                for operand in &mut args[..op.arity()?] {
                    *operand = self.in_lane(b, *operand, lane, depth)?;
                }
                let lane = b.u32(lane);
                Some(if op == Op::LaneBit {
                    test_lane_bit(b, args[0], args[1], lane)
                } else {
                    b.push(Inst { args, ..inst })
                })
            }
            _ => None,
        }
    }
}
