//! Control flow: its shape, the ways to end a fragment, and barriers.

use rspirv::spirv::{Op, Scope};
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlift_ir::Diagnostic;

use super::editor::{Editor, Rewritten, Shape};
use super::{ill_formed, refuse, too_large};
use crate::Instruction;
use crate::module::Id;
use crate::number::Numeric;

/// The constructs around a block.
#[derive(Clone, Copy, Default)]
struct Nest {
    depth: usize,
    /// The merge block of the innermost loop.
    loop_exit: Option<Id>,
    /// Whether there is a switch within that loop.
    in_switch: bool,
}

/// Walks a function's blocks in the order of their nesting.
pub(super) fn check(function: &[Instruction], max_nesting: usize) -> Rewritten {
    let blocks = function.split_inclusive(Instruction::ends_block);
    let labelled = blocks.filter_map(|block| Some((block.iter().find(|own| own.is_label())?.id, block)));
    let blocks: FxHashMap<Id, &[Instruction]> = labelled.collect();
    let merge_of = |label: Id| {
        let merge = blocks[&label].iter().nth_back(1);
        merge.filter(|merge| matches!(merge.op, Op::SelectionMerge | Op::LoopMerge))
    };
    let entry = function.iter().find(|own| own.is_label()).expect("a function has a block").id;
    let mut nests = FxHashMap::from_iter([(entry, Nest::default())]);
    // A block is true here while the walk is within it.
    let mut is_open = FxHashMap::<Id, bool>::default();
    let mut pending = vec![(entry, false)];
    while let Some((label, is_leaving)) = pending.pop() {
        if is_leaving || is_open.contains_key(&label) {
            is_open.entry(label).and_modify(|open| *open &= !is_leaving);
            continue;
        }
        is_open.insert(label, true);
        pending.push((label, true));
        let (nest, last) = (nests[&label], blocks[&label].last().expect("a block has a label"));
        let (targets, merge) = (last.targets(), merge_of(label));
        let merges: Vec<Id> = merge.into_iter().flat_map(Instruction::ids).collect();
        if !targets.iter().chain(&merges).all(|target| blocks.contains_key(target)) {
            return Err(ill_formed(last, "leads to no block of its function"));
        }
        let mut inner =
            Nest { depth: nest.depth + usize::from(merge.is_some() || last.op != Op::Branch), ..nest };
        if let [exit, _] = merges[..] {
            (inner.loop_exit, inner.in_switch) = (Some(exit), false);
        }
        inner.in_switch |= last.op == Op::Switch;
        if inner.depth > max_nesting {
            return Err(too_large(last, format!("branches and loops nest over {max_nesting} deep")));
        }
        for (&block, nest) in merges.iter().zip([nest, inner]) {
            nests.entry(block).or_insert(nest);
        }
        for &target in merges.iter().chain(&targets) {
            if inner.in_switch && inner.loop_exit == Some(target) && targets.contains(&target) {
                return Err(refuse(last, "a branch that leaves a switch and its loop at once"));
            }
            let is_loop = merge_of(target).is_some_and(|merge| merge.op == Op::LoopMerge);
            if is_open.get(&target) == Some(&true) && !is_loop {
                return Err(ill_formed(last, "leads back to a block that starts no loop"));
            }
            nests.entry(target).or_insert(inner);
            pending.push((target, false));
        }
    }
    check_joins(function)
}

/// naga puts each target of a conditional branch inside that branch's `if`, unless a merge instruction
/// has named it. Such a block can therefore have no other way in.
fn check_joins(function: &[Instruction]) -> Rewritten {
    let (mut placed, mut named) = (FxHashSet::default(), FxHashSet::default());
    let (mut label, mut loop_exits) = (0, FxHashMap::default());
    for own in function {
        match (own.op, &own.args[..]) {
            (Op::Label, _) => {
                label = own.id;
                placed.insert(label);
            }
            (Op::SelectionMerge, &[merge, ..]) => _ = named.insert(merge),
            (Op::LoopMerge, &[exit, next, ..]) => {
                named.extend([exit, next]);
                loop_exits.insert(label, exit);
            }
            (Op::BranchConditional, &[_, accept, reject, ..]) => {
                let ends_loop = |header, exit| loop_exits.get(&header) == Some(&exit);
                let is_taken = |target| placed.contains(&target) && !named.contains(&target);
                if !ends_loop(accept, reject)
                    && !ends_loop(reject, accept)
                    && (is_taken(accept) || is_taken(reject))
                {
                    return Err(refuse(own, "a conditional branch into another construct"));
                }
            }
            _ => {}
        }
        placed.extend(own.targets());
    }
    Ok(())
}

pub(super) fn rewrite(e: &mut Editor, instruction: Instruction) -> Rewritten {
    match instruction.op {
        Op::TerminateInvocation => e.push(Instruction { op: Op::Kill, ..instruction }),
        // `OpKill` ends its block, but the `discard` that it becomes runs on, as a demotion does.
        Op::DemoteToHelperInvocation => {
            let void = e.declare(Op::TypeVoid, 0, &[]);
            let discard =
                e.helper(&[Op::Kill as u32], "discard_fragment", &[void], |e, _| e.statement(Op::Kill, &[]));
            e.op(Op::FunctionCall, void, &[discard]);
        }
        // naga takes these only outside functions.
        Op::Undef => e.push_global(instruction),
        _ => e.push(instruction),
    }
    Ok(())
}

/// naga makes every barrier wait for the whole workgroup. So a memory barrier must stand next to one
/// that does, which takes over its semantics.
pub(super) fn join_barriers(e: &mut Editor) -> Rewritten {
    let is_barrier =
        |instruction: &Instruction| matches!(instruction.op, Op::ControlBarrier | Op::MemoryBarrier);
    for number in 0..e.functions.len() {
        let function = std::mem::take(&mut e.functions[number]);
        for run in function.chunk_by(|x, y| is_barrier(x) && is_barrier(y)) {
            let joined = if is_barrier(&run[0]) { join(e, run)? } else { run[0].clone() };
            e.functions[number].push(joined);
        }
    }
    Ok(())
}

fn join(e: &mut Editor, run: &[Instruction]) -> Result<Instruction, Diagnostic> {
    let waits = |barrier: &&Instruction| {
        barrier.op == Op::ControlBarrier
            && e.original.constant(barrier.args[0]) == Some(Scope::Workgroup as u32)
    };
    let control = run
        .iter()
        .find(waits)
        .ok_or_else(|| refuse(&run[0], "a barrier that is not of the whole workgroup"))?;
    let mut semantics = 0;
    for barrier in run {
        let own = barrier.args.last().and_then(|&id| e.original.constant(id));
        semantics |= own.ok_or_else(|| ill_formed(barrier, "has semantics that are no constant"))?;
    }
    let semantics = e.splat(Shape { scalar: Numeric::Unsigned(32), count: 1 }, semantics);
    Ok(Instruction { args: vec![control.args[0], control.args[0], semantics], ..control.clone() })
}
