//! Rewrites wave form as one lane that runs alone.

use shaderlift_ir::{
    Block, Builder, Builtin, Class, Function, Op, Stage, Terminator, Type, Value, rewrite_only,
};

use super::bdd::Bdd;
use super::elections::find_reads_of_voters;
use super::lone::Lone;
use super::quads::place_in_quad;

/// Where a Boolean is used.
#[derive(Clone, Copy)]
enum Place {
    Operand(Value, usize),
    Branch(Block),
}

/// The uses of Booleans that can have only one value there.
#[derive(Default)]
pub(super) struct Decisions(Vec<(Place, bool)>);

impl Decisions {
    pub(super) fn new(lone: &mut Lone) -> Self {
        let function = lone.function;
        let mut decisions = Vec::new();
        let mut decide = |lone: &mut Lone, place: Place, value: Value, given: Bdd| {
            if function.ty(value) == Type::Bool && function.op(value) != Op::Const && given != Bdd::FALSE {
                decisions.extend(lone.decide(value, given).map(|holds| (place, holds)));
            }
        };
        for (block, data) in function.block_ids().zip(&function.blocks) {
            let runs = lone.runs(block);
            for &phi in data.phis.iter().filter(|&&phi| function.ty(phi) == Type::Bool) {
                for (edge, &from) in data.predecessors.iter().enumerate() {
                    let taken = lone.takes(from, block);
                    decide(lone, Place::Operand(phi, edge), function.operands(phi)[edge], taken);
                }
            }
            for &value in &data.insts {
                let (op, operands) = (function.op(value), function.operands(value));
                // Only a first operand can be a Boolean, unless the result is one or lanes are picked.
                let count =
                    if function.ty(value) == Type::Bool || op.class() == Class::CrossLane { 3 } else { 1 };
                for (position, &operand) in operands.iter().enumerate().take(count) {
                    decide(lone, Place::Operand(value, position), operand, runs);
                }
            }
            if let Terminator::Branch(condition, ..) = data.terminator {
                decide(lone, Place::Branch(block), condition, runs);
            }
        }
        Decisions(decisions)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn apply(self, function: &mut Function) {
        for (place, holds) in self.0 {
            let constant = if holds { Value::TRUE } else { Value::FALSE };
            match place {
                Place::Operand(value, position) => function.operands_mut(value)[position] = constant,
                Place::Branch(block) => {
                    if let Terminator::Branch(condition, ..) = &mut function.block_mut(block).terminator {
                        *condition = constant;
                    }
                }
            }
        }
    }
}

/// A lane's bit of a mask, as arithmetic.
pub(super) fn test_lane_bit(b: &mut Builder, low: Value, high: Value, lane: Value) -> Value {
    let is_low = if b.function.wave_size == 32 { Value::TRUE } else { b.ult_imm(lane, 32) };
    let half = b.select(is_low, low, high);
    let shifted = b.shr(half, lane);
    let bit = b.and_imm(shifted, 1);
    b.ine(bit, Value::ZERO)
}

/// A compute lane keeps its number. In the other stages, where packing is unspecified, it is 0, or
/// a fragment's place in its quad if no reduction has been collapsed on that assumption.
fn lane_number(b: &mut Builder, stage: Stage) -> Value {
    if stage == Stage::Fragment && b.function.branches_per_lane {
        return place_in_quad(b).0;
    }
    if stage != Stage::Compute {
        return Value::ZERO;
    }
    let index = b.builtin(Builtin::LocalIndex);
    b.and_imm(index, b.function.wave_size - 1)
}

/// Leaves the swizzles of fragment quads, and the shuffles that matter, to the passes for them.
pub(super) fn to_lane_form(function: &mut Function, stage: Stage, decisions: Decisions, is_proven: bool) {
    decisions.apply(function);
    let own_reads = if stage == Stage::Compute { Vec::new() } else { find_reads_of_voters(function) };
    rewrite_only(function, &[Op::CROSS_LANE, &[Op::Builtin, Op::LaneBit]].concat(), |b, value| {
        let inst = b.function.inst(value);
        let [x, y, _] = inst.args;
        match inst.op {
            Op::Builtin if inst.imm == Builtin::Live as u16 => Some(Value::TRUE),
            Op::Builtin if inst.imm == Builtin::Lane as u16 => Some(lane_number(b, stage)),
            Op::Any | Op::QuadAny | Op::ReadFirst => Some(x),
            // The proof has shown that no effect depends on these.
            Op::Shuffle | Op::Scatter if is_proven => Some(x),
            Op::QuadSwizzle if is_proven && stage != Stage::Fragment => Some(x),
            Op::Shuffle if stage != Stage::Compute && y == lane_number(b, stage) => Some(x),
            Op::Shuffle if own_reads.binary_search(&value).is_ok() => Some(x),
            Op::LaneBit => {
                let lane = lane_number(b, stage);
                Some(test_lane_bit(b, x, y, lane))
            }
            Op::Ballot => {
                let lane = lane_number(b, stage);
                let (half, one) = (b.shr_imm(lane, 5), b.u32(1));
                let (is_own_half, bit) = (b.ieq_imm(half, inst.imm.into()), b.shl(one, lane));
                let is_set = b.and(x, is_own_half);
                Some(b.select(is_set, bit, Value::ZERO))
            }
            _ => None,
        }
    });
}
