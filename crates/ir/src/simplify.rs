//! Cleans a function: constant branches, trivial phis, straight-line blocks and dead code.

use crate::function::Tidiness;
use crate::inst::Record;
use crate::op::OpSet;
use crate::rewrite::{Fates, rewrite_from};
use crate::{Block, Class, Diagnostic, Function, Op, Terminator, Value, cfg};

/// Each round can make further branches constant. Stopping early leaves valid code.
const MAX_ROUNDS: usize = 8;

/// Guarantees the block order of [`cfg::normalize`], folded instructions and no dead code.
/// It costs nothing if the function has not changed since the last time.
pub fn simplify(function: &mut Function) -> Result<(), Diagnostic> {
    if function.tidiness == Tidiness::Simplified {
        return Ok(());
    }
    simplify_flow(function)?;
    remove_dead_code(function);
    function.tidiness = Tidiness::Simplified;
    Ok(())
}

/// The same, but it leaves dead code, for a pass that is about to make more.
pub fn simplify_flow(function: &mut Function) -> Result<(), Diagnostic> {
    let is_one_block = matches!(&function.blocks[..], [only] if only.terminator == Terminator::Return);
    for _ in 0..if is_one_block { 0 } else { MAX_ROUNDS } {
        let folded_branch = fold_branches(function);
        cfg::normalize(function)?;
        let fates = remove_trivial_phis(function);
        merge_blocks(function);
        if !folded_branch && fates.is_none() {
            break;
        }
        let fates = fates.unwrap_or_else(|| Fates::new(function));
        rewrite_from(function, fates, &[false; _], true, &mut |_, _| None);
    }
    Ok(())
}

/// Also moves negations out of conditions, and drops branches around nothing.
fn fold_branches(function: &mut Function) -> bool {
    let mut changed = false;
    for block in function.block_ids().rev() {
        let Terminator::Branch(mut condition, mut accept, mut reject) = function.block(block).terminator
        else {
            continue;
        };
        if let Some([inner, ..]) = function.matches(condition, Op::Not) {
            (condition, accept, reject) = (inner, reject, accept);
        }
        let (taken, dropped) = if condition == Value::TRUE || is_empty_detour(function, block, reject, accept)
        {
            (accept, reject)
        } else if condition == Value::FALSE
            || function.op(condition) == Op::Undef
            || is_empty_detour(function, block, accept, reject)
        {
            (reject, accept)
        } else {
            function.blocks[block.index()].terminator = Terminator::Branch(condition, accept, reject);
            continue;
        };
        function.block_mut(block).terminator = Terminator::Jump(taken);
        function.retain_predecessors(dropped, |from| from != block);
        changed = true;
    }
    changed
}

/// Whether going from `block` through `detour` is the same as going straight to `target`.
fn is_empty_detour(function: &Function, block: Block, detour: Block, target: Block) -> bool {
    let (data, join) = (function.block(detour), function.block(target));
    data.terminator == Terminator::Jump(target) && data.insts.is_empty() && data.phis.is_empty() && {
        let (direct, indirect) = (join.edge_from(block), join.edge_from(detour));
        join.phis.iter().all(|&phi| function.operands(phi)[direct] == function.operands(phi)[indirect])
    }
}

/// Follows a chain of replacements, and shortens it.
#[inline]
fn find(fates: &mut Fates, value: Value) -> Value {
    let mut last = value;
    while let Some(next) = fates.replacement(last) {
        let after = fates.replacement(next).unwrap_or(next);
        fates.replace(last, after);
        last = after;
    }
    last
}

/// The one value that a phi can have, if there is one.
fn sole_operand(function: &Function, mut find: impl FnMut(Value) -> Value, phi: Value) -> Option<Value> {
    let (mut sole, mut undefined) = (None, None);
    for &operand in function.operands(phi) {
        let operand = find(operand);
        if function.op(operand) == Op::Undef {
            undefined = Some(operand);
        } else if operand != phi && *sole.get_or_insert(operand) != operand {
            return None;
        }
    }
    match sole {
        // Only an input is sure to exist on the undefined edges too.
        Some(value) if undefined.is_some() && function.op(value).class() != Class::Input => None,
        _ => sole.or(undefined),
    }
}

/// Gives what replaces them, if there were any.
fn remove_trivial_phis(function: &mut Function) -> Option<Fates> {
    let is_trivial = |&phi: &Value| sole_operand(function, |operand| operand, phi).is_some();
    function.blocks.iter().find(|block| block.phis.iter().any(is_trivial))?;
    let (mut fates, mut removed) = (Fates::new(function), Vec::with_capacity(64));
    let has_loop = function.block_ids().any(|block| function.block(block).is_header(block));
    // Joins settle forwards, and nested loops from the inside out, so the sweeps turn about.
    let count = function.blocks.len();
    for sweep in 0..=2 * cfg::MAX_LOOP_DEPTH {
        let earlier = removed.len();
        for index in (0..count).map(|step| if sweep % 2 == 0 { step } else { count - 1 - step }) {
            let mut kept = 0;
            for position in 0..function.blocks[index].phis.len() {
                let phi = function.blocks[index].phis[position];
                if let Some(sole) = sole_operand(function, |operand| find(&mut fates, operand), phi) {
                    fates.replace(phi, sole);
                    removed.push(phi);
                } else {
                    function.blocks[index].phis[kept] = phi;
                    kept += 1;
                }
            }
            function.blocks[index].phis.truncate(kept);
        }
        if removed.len() == earlier || !has_loop {
            break;
        }
    }
    removed.first()?;
    function.tidiness = Tidiness::Changed;
    for phi in removed {
        let last = find(&mut fates, phi);
        fates.replace(phi, last);
    }
    fates.is_seeded = true;
    Some(fates)
}

/// Appends each block that can be to its only predecessor.
fn merge_blocks(function: &mut Function) {
    let mut changed = false;
    for block in function.block_ids() {
        while let Terminator::Jump(next) = function.block(block).terminator {
            if next == block
                || function.block(next).predecessors.len() != 1
                || !function.block(next).phis.is_empty()
            {
                break;
            }
            let mut absorbed = std::mem::take(function.block_mut(next));
            for successor in absorbed.terminator.successors() {
                let edge = function.block(successor).edge_from(next);
                function.block_mut(successor).predecessors[edge] = block;
            }
            let data = function.block_mut(block);
            if data.insts.is_empty() {
                data.insts = absorbed.insts;
            } else {
                data.insts.append(&mut absorbed.insts);
            }
            (data.terminator, data.offset) = (absorbed.terminator, absorbed.offset);
            changed = true;
        }
    }
    if changed {
        cfg::drop_absorbed_blocks(function);
    }
}

/// Removes the instructions, phis and inputs that no effect, barrier or branch depends on.
///
/// Requires that blocks come after their dominators.
pub fn remove_dead_code(function: &mut Function) {
    if function.tidiness >= Tidiness::FreeOfDeadCode {
        return;
    }
    let mut live = vec![false; function.value_count()];
    let (mut work, mut present) = (smallvec::SmallVec::<[Value; 32]>::new(), [false; 128]);
    let insts = &function.insts[..];
    let live = &mut live[..insts.len()];
    for (block, data) in function.block_ids().rev().zip(function.blocks.iter().rev()) {
        if let Terminator::Branch(condition, ..) = data.terminator {
            live[condition.index()] = true;
        }
        mark_operands(&data.insts, insts, &function.lists, live, &mut present);
        if data.phis.is_empty() {
            continue;
        }
        // What a back edge brings has been passed already, so it is followed from here.
        let is_header = data.is_header(block);
        data.phis.iter().filter(|phi| live[phi.index()]).for_each(|&phi| work.push(phi));
        while let Some(value) = work.pop() {
            present[function.op(value) as usize] |= function.op(value).class() != Class::Input;
            for &operand in function.operands(value) {
                if !std::mem::replace(&mut live[operand.index()], true) && is_header {
                    work.push(operand);
                }
            }
        }
    }
    function.present = present;
    for block in &mut function.blocks {
        for values in [&mut block.phis, &mut block.insts] {
            values.retain(|value| live[value.index()]);
        }
    }
    function.retain_inputs(live);
    function.tidiness = Tidiness::FreeOfDeadCode;
}

/// Goes up a block, and marks the roots and what they and the marked instructions read.
#[inline(never)]
fn mark_operands(
    members: &[Value],
    insts: &[Record],
    lists: &[Value],
    live: &mut [bool],
    present: &mut OpSet,
) {
    let live = &mut live[..insts.len()];
    for &value in members.iter().rev() {
        let inst = &insts[value.index()].inst;
        if !live[value.index()] {
            if !inst.op.is_root() {
                continue;
            }
            live[value.index()] = true;
        }
        present[inst.op as usize] = true;
        inst.visit(lists, |operand| live[operand.index()] = true);
    }
}
