//! Cleans a function: constant branches, trivial phis, straight-line blocks and dead code.

use crate::rewrite::replace_on_edges;
use crate::{Block, Class, Diagnostic, Function, Op, Terminator, Value, cfg, rewrite};

/// Each round can make further branches constant. Stopping early leaves valid code.
const MAX_ROUNDS: usize = 8;

/// Guarantees the block order of [`cfg::normalize`], folded instructions and no dead code.
pub fn simplify(function: &mut Function) -> Result<(), Diagnostic> {
    for round in 0..MAX_ROUNDS {
        let folded_branch = fold_branches(function);
        if folded_branch || round == 0 {
            cfg::normalize(function)?;
        }
        let removed_phi = remove_trivial_phis(function);
        if merge_blocks(function) {
            cfg::normalize(function)?;
        }
        if !folded_branch && !removed_phi {
            break;
        }
        rewrite(function, |_, _| None);
    }
    remove_dead_code(function);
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
            function.block_mut(block).terminator = Terminator::Branch(condition, accept, reject);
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

fn find(replacements: &mut [Value], mut value: Value) -> Value {
    while replacements[value.index()] != value {
        let next = replacements[replacements[value.index()].index()];
        replacements[value.index()] = next;
        value = next;
    }
    value
}

/// The one value that a phi can have, if there is one.
fn sole_operand(function: &Function, replacements: &mut [Value], phi: Value) -> Option<Value> {
    let (mut sole, mut undefined) = (None, None);
    for &operand in function.operands(phi) {
        let operand = find(replacements, operand);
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

fn remove_trivial_phis(function: &mut Function) -> bool {
    let mut replacements: Vec<Value> = (0..function.value_count() as u32).map(Value).collect();
    let mut removed_any = false;
    // A sweep settles one more level of nested loops.
    for _ in 0..=cfg::MAX_LOOP_DEPTH {
        let mut removed = false;
        for block in function.block_ids() {
            let mut phis = std::mem::take(&mut function.block_mut(block).phis);
            phis.retain(|&phi| {
                let sole = sole_operand(function, &mut replacements, phi);
                replacements[phi.index()] = sole.unwrap_or(phi);
                removed |= sole.is_some();
                sole.is_none()
            });
            function.block_mut(block).phis = phis;
        }
        if !removed {
            break;
        }
        removed_any = true;
    }
    if removed_any {
        for block in function.block_ids() {
            for index in 0..function.block(block).insts.len() {
                for operand in function.operands_mut(function.block(block).insts[index]) {
                    *operand = find(&mut replacements, *operand);
                }
            }
        }
        replace_on_edges(function, |value| find(&mut replacements, value));
    }
    removed_any
}

/// Appends a block to its only predecessor, which leaves it unreachable.
fn merge_blocks(function: &mut Function) -> bool {
    let mut changed = false;
    for block in function.block_ids() {
        while let Terminator::Jump(next) = function.block(block).terminator {
            if next == block
                || function.block(next).predecessors.len() != 1
                || !function.block(next).phis.is_empty()
            {
                break;
            }
            let absorbed = std::mem::take(function.block_mut(next));
            for successor in absorbed.terminator.successors() {
                let edge = function.block(successor).edge_from(next);
                function.block_mut(successor).predecessors[edge] = block;
            }
            let data = function.block_mut(block);
            data.insts.extend(absorbed.insts);
            (data.terminator, data.offset) = (absorbed.terminator, absorbed.offset);
            changed = true;
        }
    }
    changed
}

/// Removes the instructions, phis and inputs that no effect, barrier or branch depends on.
pub fn remove_dead_code(function: &mut Function) {
    let mut live = vec![false; function.value_count()];
    let mut work: Vec<Value> = Vec::new();
    for block in &function.blocks {
        let has_effect =
            |value: &&Value| matches!(function.op(**value).class(), Class::Effect | Class::Control);
        work.extend(block.insts.iter().filter(has_effect));
        if let Terminator::Branch(condition, ..) = block.terminator {
            work.push(condition);
        }
    }
    for value in &work {
        live[value.index()] = true;
    }
    while let Some(value) = work.pop() {
        for &operand in function.operands(value) {
            if !std::mem::replace(&mut live[operand.index()], true) {
                work.push(operand);
            }
        }
    }
    for block in &mut function.blocks {
        block.phis.retain(|value| live[value.index()]);
        block.insts.retain(|value| live[value.index()]);
    }
    function.retain_inputs(|value| live[value.index()]);
}
