//! Keeps a fragment running for as long as its neighbours may need it for derivatives.
//!
//! A guest runs a killed pixel on as a helper while any pixel of its quad lives, and ends the wave
//! early once all its pixels are dead. A lone lane cannot see either, so up to the last derivative
//! it takes its quad to be alive and ignores those exits. Its effects are guarded by its own mask
//! all the same, and it is discarded at the end.

use shaderlift_ir::cfg::Cfg;
use shaderlift_ir::{Block, Class, Function, ImageOp, Interface, Lod, Op, Terminator, Type, Value, rewrite};

use super::lone::Lone;

/// How many blocks an early exit may pass through.
const MAX_EXIT_BLOCKS: usize = 8;
/// How many operations of a condition are taken apart.
const MAX_SPLITS: usize = 256;

fn reads_quad(function: &Function, interface: &Interface, value: Value) -> bool {
    let inst = function.inst(value);
    match inst.op {
        Op::QuadSwizzle | Op::Derivative => true,
        Op::ImageRead => matches!(
            interface.image_accesses[inst.aux() as usize].op,
            ImageOp::Sample { lod: Lod::Implicit | Lod::Bias, .. }
        ),
        _ => false,
    }
}

/// Marks the Booleans that have a part in whether the fragment is discarded.
fn survival_inputs(function: &Function) -> Vec<bool> {
    let mut decides_survival = vec![false; function.value_count()];
    let mut work: Vec<Value> =
        function.instructions().filter(|&value| function.op(value) == Op::Discard).collect();
    while let Some(value) = work.pop() {
        let is_logic =
            matches!(function.op(value), Op::Discard | Op::Phi | Op::And | Op::Or | Op::Xor | Op::Not);
        if !std::mem::replace(&mut decides_survival[value.index()], true) && is_logic {
            work.extend(function.operands(value));
        }
    }
    decides_survival
}

/// The quad votes that are a program's own questions, rather than its way to wake helpers: their
/// operand can be false, and has no part in whether the fragment survives.
pub(super) fn find_real_vote(function: &Function) -> Option<Value> {
    let mut votes = function.find_all(&[Op::QuadAny]).into_iter().peekable();
    votes.peek()?;
    let decides_survival = survival_inputs(function);
    let mut suspects = votes.filter(|&vote| !decides_survival[function.operands(vote)[0].index()]).peekable();
    suspects.peek()?;
    let (mut lone, homes) = (Lone::new(function), function.defining_blocks());
    suspects
        .find(|&vote| lone.decide(function.operands(vote)[0], lone.runs(homes[vote.index()])) != Some(true))
}

pub(super) fn keep_helpers(function: &mut Function, interface: &Interface) {
    if !function.has_any(&[Op::Any, Op::QuadAny]) {
        return;
    }
    let cfg = Cfg::new(function);
    let last_use = function.block_ids().rev().find_map(|block| {
        let position =
            function.block(block).insts.iter().rposition(|&value| reads_quad(function, interface, value))?;
        // In a loop, the next turn's derivative comes after everything.
        let outermost_end = cfg.loops_around(block).last().and_then(|header| cfg.last_of_loop(header));
        Some(outermost_end.map_or((block, position), |end| (end, usize::MAX)))
    });
    let Some(last_use) = last_use else { return };
    let (decides_survival, mut votes) = (survival_inputs(function), Vec::new());
    for block in function.block_ids().take(last_use.0.index() + 1) {
        let insts = function.block(block).insts.iter().enumerate();
        let early = insts
            .filter(|&(position, &value)| (block, position) < last_use && function.op(value) == Op::QuadAny);
        votes.extend(early.map(|(_, &value)| value));
        if let Terminator::Branch(vote, accept, reject) = function.block(block).terminator
            && (block, usize::MAX) <= last_use
            && is_kill_exit(function, block, !interface.outputs.is_empty())
            && decides_survival[function.operands(vote)[0].index()]
        {
            function.block_mut(block).terminator = Terminator::Branch(Value::TRUE, accept, reject);
        }
    }
    if !votes.is_empty() {
        votes.sort_unstable();
        rewrite(function, |_, value| votes.binary_search(&value).ok().map(|_| Value::TRUE));
    }
}

/// Whether a block ends in a vote whose false edge, taken once all pixels are dead, ends the wave.
/// With `needs_outputs`, a pixel that may be discarded and is given no output counts as dead.
pub(super) fn is_kill_exit(function: &Function, block: Block, needs_outputs: bool) -> bool {
    let Terminator::Branch(condition, _, reject) = function.block(block).terminator else { return false };
    function
        .matches(condition, Op::Any)
        .filter(|_| function.has_any(&[Op::Discard]))
        .is_some_and(|[alive, ..]| only_discards(function, block, reject, alive, needs_outputs))
}

/// The conditions that together say that `value` is `holds`.
fn consequences(function: &Function, value: Value, holds: bool) -> Vec<(Value, bool)> {
    let (mut parts, mut work) = (Vec::new(), vec![(value, holds)]);
    for _ in 0..MAX_SPLITS {
        let Some((value, holds)) = work.pop() else { break };
        match (function.op(value), holds, function.inst(value).args) {
            _ if function.ty(value) != Type::Bool => {}
            (Op::Not, _, [x, ..]) => work.push((x, !holds)),
            (Op::And, true, [x, y, _]) | (Op::Or, false, [x, y, _]) => work.extend([(x, holds), (y, holds)]),
            _ => parts.push((value, holds)),
        }
    }
    parts.append(&mut work);
    parts
}

/// Whether an edge, taken with `dead` false, leads straight to the end and discards the fragment.
fn only_discards(
    function: &Function,
    mut from: Block,
    mut block: Block,
    dead: Value,
    mut needs_outputs: bool,
) -> bool {
    let mut known: Vec<(Value, bool)> = vec![(Value::FALSE, false), (Value::TRUE, true), (dead, false)];
    // EXEC is often narrowed apart from the mask of living pixels, by the same conditions.
    let impossible = consequences(function, dead, true);
    let cannot_be = |value: Value, holds: bool| {
        let following = consequences(function, value, holds);
        !impossible.is_empty() && impossible.iter().all(|part| following.contains(part))
    };
    let value_of = |known: &[(Value, bool)], value: Value| {
        let listed = known.iter().find(|entry| entry.0 == value).map(|entry| entry.1);
        listed.or_else(|| [false, true].into_iter().find(|&holds| cannot_be(value, !holds)))
    };
    for _ in 0..MAX_EXIT_BLOCKS {
        let data = function.block(block);
        for &phi in &data.phis {
            let incoming = value_of(&known, function.operands(phi)[data.edge_from(from)]);
            known.extend(incoming.map(|holds| (phi, holds)));
        }
        for &value in &data.insts {
            let first = function.operands(value).first().and_then(|&operand| value_of(&known, operand));
            match function.op(value) {
                Op::Not => known.extend(first.map(|holds| (value, !holds))),
                Op::Discard => return first.unwrap_or(needs_outputs),
                Op::Output => needs_outputs = false,
                op if op.class() == Class::Effect && first != Some(false) => {
                    return false;
                }
                _ => {}
            }
        }
        let Terminator::Jump(next) = data.terminator else { return false };
        (from, block) = (block, next);
    }
    false
}
