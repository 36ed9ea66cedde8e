//! Threads jumps: an edge that decides the next branch goes straight to where that branch leads.
//!
//! Compilers for SIMD machines turn `break`, `continue` and `return` into flags that are tested
//! after a join. This turns them back, wherever the result still nests without a label.

use rustc_hash::FxHashSet;
use shaderlift_ir::cfg::Cfg;
use shaderlift_ir::{Block, Class, Function, Inst, Op, Terminator, Type, Value, eval};
use smallvec::SmallVec;

use super::duplicate::Copies;
use super::values::take_apart;

/// The most instructions and the most ways in that a block has, if it is copied.
const MAX_COPIED: usize = 12;
const MAX_WAYS_IN: usize = 32;
/// How many dominators back an edge's conditions are gathered from.
const LOOK_BACK: usize = 16;

/// Values with the bits that they are known to have.
type Known = SmallVec<[(Value, u64); 16]>;

/// Gives whether anything changed. The function then needs `simplify`.
pub(super) fn thread_jumps(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let mut changed = false;
    for block in function.block_ids().filter(|&block| cfg.last_of_loop(block).is_none()) {
        changed |= selects_to_phis(function, &cfg, block);
    }
    // Plans are made first, so that each sees the graph that `cfg` describes.
    let mut is_touched = vec![false; function.blocks.len()];
    let mut plans = Vec::new();
    for block in function.block_ids().filter(|&block| cfg.last_of_loop(block).is_none()) {
        let edges = if is_touched[block.index()] { Vec::new() } else { plan(function, &cfg, block) };
        if !edges.is_empty() {
            function.block(block).terminator.successors().for_each(|next| is_touched[next.index()] = true);
            plans.extend(edges.into_iter().map(|(from, target)| (from, block, target)));
        }
    }
    if plans.is_empty() {
        return changed;
    }
    let mut copies = Copies::default();
    for (from, block, target) in plans {
        copies.add(function, from, block, target);
    }
    copies.repair(function);
    true
}

/// What the branches on every way to an edge say, and the constants that it gives to phis.
fn known_on_edge(function: &Function, cfg: &Cfg, from: Block, block: Block) -> Known {
    let mut known = Known::new();
    let dominators =
        std::iter::successors(Some(from), |&below| (below != Block::ENTRY).then(|| cfg.dominator(below)));
    let only_way_in = |below: Block| match function.block(below).predecessors[..] {
        [above] => Some((above, below)),
        _ => None,
    };
    for (above, below) in dominators.take(LOOK_BACK).filter_map(only_way_in).chain([(from, block)]) {
        if let Terminator::Branch(condition, accept, _) = function.block(above).terminator {
            take_apart(function, condition, below == accept, 3, &mut |part, holds| {
                known.push((part, holds.into()))
            });
        }
    }
    let data = function.block(block);
    let edge = data.edge_from(from);
    for &phi in &data.phis {
        known.extend(bits(function, &known, function.operands(phi)[edge]).map(|bits| (phi, bits)));
    }
    for &value in data.insts.iter().take(MAX_COPIED) {
        known.extend(evaluate(function, &known, value).map(|bits| (value, bits)));
    }
    known
}

/// The bits that a value has at the start of `block`, or early in it, when control comes from `from`.
pub(super) fn bits_on_edge(
    function: &Function,
    cfg: &Cfg,
    from: Block,
    block: Block,
    value: Value,
) -> Option<u64> {
    bits(function, &known_on_edge(function, cfg, from, block), value)
}

fn bits(function: &Function, known: &Known, value: Value) -> Option<u64> {
    function.constant(value).or_else(|| known.iter().find(|entry| entry.0 == value).map(|entry| entry.1))
}

fn evaluate(function: &Function, known: &Known, value: Value) -> Option<u64> {
    let inst = function.inst(value);
    let arity = inst.op.arity().filter(|_| inst.op.class() == Class::Pure)?;
    let operand =
        |index: usize| if index < arity { bits(function, known, inst.args[index]) } else { Some(0) };
    let has =
        |wanted: u64| inst.ty == Type::Bool && (operand(0) == Some(wanted) || operand(1) == Some(wanted));
    match inst.op {
        Op::And if has(0) => Some(0),
        Op::Or if has(1) => Some(1),
        Op::Select => operand(if operand(0)? == 1 { 1 } else { 2 }),
        op => eval::apply(op, function.ty(inst.args[0]), [operand(0)?, operand(1)?, operand(2)?]),
    }
}

/// A choice that each way into a join decides is a phi. That drops what registers held before.
fn selects_to_phis(function: &mut Function, cfg: &Cfg, block: Block) -> bool {
    let data = function.block(block);
    let has_select = data.insts.iter().any(|&value| function.op(value) == Op::Select);
    if !has_select || !(2..=MAX_WAYS_IN).contains(&data.predecessors.len()) {
        return false;
    }
    let edges: Vec<Known> =
        data.predecessors.iter().map(|&from| known_on_edge(function, cfg, from, block)).collect();
    let mut is_local: FxHashSet<Value> = data.insts.iter().copied().collect();
    let mut phis: FxHashSet<Value> = data.phis.iter().copied().collect();
    let mut insts = std::mem::take(&mut function.block_mut(block).insts);
    let count = insts.len();
    insts.retain(|&value| {
        let Some([condition, accept, reject]) = function.matches(value, Op::Select) else { return true };
        let incoming = |(edge, known): (usize, &Known)| {
            let arm = if bits(function, known, condition)? == 1 { accept } else { reject };
            (!is_local.contains(&arm))
                .then(|| if phis.contains(&arm) { function.operands(arm)[edge] } else { arm })
        };
        let Some(operands) = edges.iter().enumerate().map(incoming).collect::<Option<Vec<Value>>>() else {
            return true;
        };
        function.redefine(value, Inst::new(Op::Phi, function.ty(value), 0, &[]));
        function.set_list(value, &operands);
        function.block_mut(block).phis.push(value);
        is_local.remove(&value);
        phis.insert(value);
        false
    });
    let changed = insts.len() < count;
    function.block_mut(block).insts = insts;
    changed
}

/// The edges into `block` that should pass it by, each with where it then leads.
fn plan(function: &Function, cfg: &Cfg, block: Block) -> Vec<(Block, Block)> {
    let data = function.block(block);
    let is_pure =
        |&value: &Value| function.op(value).class() == Class::Pure && function.op(value) != Op::Tuple;
    if !(2..=MAX_WAYS_IN).contains(&data.predecessors.len())
        || data.insts.len() > MAX_COPIED
        || !data.insts.iter().all(is_pure)
    {
        return Vec::new();
    }
    match data.terminator {
        Terminator::Jump(next) if only_passes_flags(function, cfg, block, next) => {
            data.predecessors.iter().map(|&from| (from, next)).collect()
        }
        Terminator::Branch(condition, accept, reject) if copies_little(function, block) => {
            let decide = |&from: &Block| {
                let holds = bits_on_edge(function, cfg, from, block, condition)?;
                Some((from, if holds == 1 { accept } else { reject }))
            };
            let mut edges: Vec<(Block, Block)> = data.predecessors.iter().filter_map(decide).collect();
            if !nests(function, cfg, block, &edges) {
                edges.retain(|&(from, target)| is_jump_in_loop(function, cfg, from, block, target));
            }
            edges
        }
        _ => Vec::new(),
    }
}

/// Tests and choices mostly fold away in a copy. Arithmetic would be there twice.
fn copies_little(function: &Function, block: Block) -> bool {
    let is_work = |&&value: &&Value| function.ty(value) != Type::Bool && function.op(value) != Op::Select;
    function.block(block).insts.iter().filter(is_work).count() <= 1
}

/// Whether a join does nothing but hand its values to another.
fn only_passes_flags(function: &Function, cfg: &Cfg, block: Block, next: Block) -> bool {
    let data = function.block(block);
    let leaves_loop =
        data.predecessors.iter().any(|&from| cfg.innermost_loop(from) != cfg.innermost_loop(block));
    let has_flag = data.phis.iter().any(|&phi| function.ty(phi) == Type::Bool);
    cfg.last_of_loop(next).is_none()
        && data.insts.iter().all(|&value| function.ty(value) == Type::Bool)
        && (has_flag || !leaves_loop && data.insts.is_empty())
}

/// Whether the join goes away, without making a join of a block that was one arm of an `if`.
fn nests(function: &Function, cfg: &Cfg, block: Block, edges: &[(Block, Block)]) -> bool {
    let data = function.block(block);
    let undecided = data.predecessors.len() - edges.len();
    undecided <= 1
        && data.terminator.successors().all(|target| {
            let ways = undecided + edges.iter().filter(|edge| edge.1 == target).count();
            ways <= 1 || is_join(function, target) || leaves_loop(cfg, block, target)
        })
}

/// Looks through a block that only stands on the edge.
fn destination(function: &Function, block: Block) -> Block {
    match function.block(block) {
        data if data.predecessors.len() > 1 || !data.insts.is_empty() => block,
        data => {
            if let Terminator::Jump(next) = data.terminator {
                next
            } else {
                block
            }
        }
    }
}

fn is_join(function: &Function, block: Block) -> bool {
    let data = function.block(destination(function, block));
    data.predecessors.len() > 1 || data.insts.is_empty() && data.terminator == Terminator::Return
}

fn leaves_loop(cfg: &Cfg, from: Block, target: Block) -> bool {
    cfg.innermost_loop(from).is_some_and(|header| !cfg.loop_contains(header, target))
}

/// Whether the threaded edge is a plain `break` or `continue`.
fn is_jump_in_loop(function: &Function, cfg: &Cfg, from: Block, block: Block, target: Block) -> bool {
    cfg.innermost_loop(from) == cfg.innermost_loop(block)
        && (leaves_loop(cfg, block, target)
            || cfg.innermost_loop(block) == Some(destination(function, target)))
}
