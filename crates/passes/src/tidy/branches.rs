//! Removes branches that say less than an expression would: `a && b`, `c ? x : y`, empty blocks.

use shaderlift_ir::cfg::Cfg;
use shaderlift_ir::{Block, Builder, Class, Function, Inst, Op, Terminator, Value};

use super::duplicate::add_edge_like;
use super::threading::bits_on_edge;

/// The most instructions that leave a branch to make one condition, and to make a choice.
const MAX_IN_CONDITION: usize = 8;
const MAX_IN_CHOICE: usize = 4;
/// More values than this are clearer as assignments in an `if`.
const MAX_CHOICES: usize = 2;

/// Gives whether anything changed. The function then needs `simplify`.
pub(super) fn tidy_branches(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let mut changed = false;
    for block in function.block_ids().rev() {
        changed |= skip_empty_block(function, &cfg, block)
            || settle(function, &cfg, block).is_some()
            || to_choices(function, block).is_some()
            || join_conditions(function, block).is_some();
    }
    changed
}

/// Leaves a block that nothing reaches any more with no successors.
fn detach(function: &mut Function, block: Block) {
    let data = std::mem::take(function.block_mut(block));
    for successor in data.terminator.successors() {
        function.retain_predecessors(successor, |from| from != block);
    }
}

fn skip_empty_block(function: &mut Function, cfg: &Cfg, block: Block) -> bool {
    let data = function.block(block);
    let (&[from], Terminator::Jump(target)) = (&data.predecessors[..], data.terminator) else { return false };
    let is_preheader = cfg.last_of_loop(target).is_some() && target > block;
    if !data.insts.is_empty()
        || !data.phis.is_empty()
        || is_preheader
        || function.block(from).terminator.successors().any(|successor| successor == target)
    {
        return false;
    }
    add_edge_like(function, target, from, block);
    let redirect = |successor: Block| if successor == block { target } else { successor };
    function.block_mut(from).terminator = function.block(from).terminator.map_targets(redirect);
    detach(function, block);
    true
}

/// Decides a branch that the only way to it has decided.
fn settle(function: &mut Function, cfg: &Cfg, block: Block) -> Option<()> {
    let data = function.block(block);
    let (&[from], Terminator::Branch(condition, accept, reject)) = (&data.predecessors[..], data.terminator)
    else {
        return None;
    };
    let known =
        if bits_on_edge(function, cfg, from, block, condition)? == 1 { Value::TRUE } else { Value::FALSE };
    function.block_mut(block).terminator = Terminator::Branch(known, accept, reject);
    Some(())
}

/// Whether `arm` is reached from `block` alone, and can run whether or not it is wanted.
fn can_hoist(function: &Function, block: Block, arm: Block, most: usize) -> bool {
    let data = function.block(arm);
    let is_harmless =
        |&value: &Value| function.op(value).class() == Class::Pure || function.op(value) == Op::Load;
    data.predecessors[..] == [block]
        && data.phis.is_empty()
        && data.insts.len() <= most
        && data.insts.iter().all(is_harmless)
}

fn hoist(function: &mut Function, block: Block, arm: Block) {
    let insts = std::mem::take(&mut function.block_mut(arm).insts);
    function.block_mut(block).insts.extend(insts);
}

fn builder_at(function: &mut Function, block: Block) -> Builder<'_> {
    let mut b = Builder::new(function);
    b.switch_to(block);
    b.offset = b.function.block(block).offset;
    b
}

/// `if (c) x = load; else x = 0;` is `x = c ? load : 0`.
fn to_choices(function: &mut Function, block: Block) -> Option<()> {
    let Terminator::Branch(condition, accept, reject) = function.block(block).terminator else { return None };
    // The block that each way enters the join from, and the join.
    let way = |arm: Block| match function.block(arm).terminator {
        Terminator::Jump(join) if can_hoist(function, block, arm, MAX_IN_CHOICE) => (arm, join),
        _ => (block, arm),
    };
    let ((first, join), (second, other_join)) = (way(accept), way(reject));
    let data = function.block(join);
    let size = |arm: Block| if arm == block { 0 } else { function.block(arm).insts.len() };
    let is_small = data.phis.len() <= MAX_CHOICES && size(first) + size(second) <= MAX_IN_CHOICE;
    (join == other_join && join > block && data.predecessors.len() == 2 && is_small).then_some(())?;

    let edges = [data.edge_from(first), data.edge_from(second)];
    for arm in [first, second].into_iter().filter(|&arm| arm != block) {
        hoist(function, block, arm);
        *function.block_mut(arm) = Default::default();
    }
    for phi in std::mem::take(&mut function.block_mut(join).phis) {
        let [accepted, rejected] = edges.map(|edge| function.operands(phi)[edge]);
        function.redefine(phi, Inst::new(Op::Select, function.ty(phi), 0, &[condition, accepted, rejected]));
        function.block_mut(block).insts.push(phi);
    }
    function.block_mut(block).terminator = Terminator::Jump(join);
    function.block_mut(join).predecessors = [block].into_iter().collect();
    Some(())
}

/// Two branches with a common target are one, on both conditions.
fn join_conditions(function: &mut Function, block: Block) -> Option<()> {
    let Terminator::Branch(first, accept, reject) = function.block(block).terminator else { return None };
    let (shared, inner) = [(accept, reject), (reject, accept)].into_iter().find(|&(shared, inner)| {
        let data = function.block(shared);
        let agrees = |&phi: &Value| {
            function.operands(phi)[data.edge_from(block)] == function.operands(phi)[data.edge_from(inner)]
        };
        can_hoist(function, block, inner, MAX_IN_CONDITION)
            && matches!(function.block(inner).terminator, Terminator::Branch(_, x, y) if x == shared || y == shared)
            && data.phis.iter().all(agrees)
    })?;
    let Terminator::Branch(second, inner_accept, inner_reject) = function.block(inner).terminator else {
        return None;
    };
    let onward = if inner_accept == shared { inner_reject } else { inner_accept };
    hoist(function, block, inner);
    let b = &mut builder_at(function, block);
    // With the fewest negations.
    let terminator = if shared == accept && shared == inner_accept {
        Terminator::Branch(b.or(first, second), shared, onward)
    } else {
        let first = if shared == accept { b.not(first) } else { first };
        let second = if shared == inner_accept { b.not(second) } else { second };
        Terminator::Branch(b.and(first, second), onward, shared)
    };
    add_edge_like(function, onward, block, inner);
    function.block_mut(block).terminator = terminator;
    detach(function, inner);
    Some(())
}
