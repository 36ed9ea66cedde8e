//! Finds the values of wave form that are the same in every lane of a wave.
//!
//! A wave takes each branch as a whole, so this is a matter of operands alone.

use shaderlift_ir::{Builtin, Class, Function, Interface, Op, ResourceKind, Value};

/// Marks `seeds`, and every value that has a marked operand which `follows` accepts.
pub(super) fn spread(
    function: &Function,
    seeds: impl Fn(Value) -> bool,
    follows: impl Fn(Value, usize) -> bool,
) -> Vec<bool> {
    let values = || function.blocks.iter().flat_map(|block| block.phis.iter().chain(&block.insts)).copied();
    // Users as linked lists, so that a mark crosses any number of loops in one visit.
    let mut first_use = vec![u32::MAX; function.value_count()];
    let mut uses: Vec<(Value, u32)> = Vec::new();
    for user in values() {
        for (position, operand) in function.operands(user).iter().enumerate() {
            if follows(user, position) {
                uses.push((user, std::mem::replace(&mut first_use[operand.index()], uses.len() as u32)));
            }
        }
    }
    let mut marked = vec![false; function.value_count()];
    let mut work: Vec<Value> =
        function.inputs().iter().copied().chain(values()).filter(|&value| seeds(value)).collect();
    while let Some(value) = work.pop() {
        if !std::mem::replace(&mut marked[value.index()], true) {
            let mut next = first_use[value.index()];
            while let Some(&(user, after)) = uses.get(next as usize) {
                work.push(user);
                next = after;
            }
        }
    }
    marked
}

/// Whether a value can differ between lanes whose operands are equal.
pub(super) fn varies_by_itself(function: &Function, interface: &Interface, value: Value) -> bool {
    let inst = function.inst(value);
    match inst.op {
        Op::Builtin => !matches!(
            Builtin::ALL[usize::from(inst.imm)],
            Builtin::GroupX | Builtin::GroupY | Builtin::GroupZ
        ),
        Op::Load => matches!(interface.resources[usize::from(inst.imm)].kind, ResourceKind::Private { .. }),
        Op::Varying | Op::Scatter => true,
        op => op.class() == Class::Effect,
    }
}

/// Whether a difference between lanes in an operand can show in the result.
pub(super) fn passes_on_variation(function: &Function, value: Value, operand: usize) -> bool {
    let inst = function.inst(value);
    match inst.op {
        Op::Ballot | Op::Any | Op::ReadFirst => false,
        Op::Shuffle => operand == 1,
        // The wave's own number.
        Op::Shr if function.is_builtin(inst.args[0], Builtin::LocalIndex) => {
            function.word(inst.args[1]).is_none_or(|count| count & 31 < function.wave_size.ilog2())
        }
        op => operand > 0 || !op.is_guarded(),
    }
}

pub(super) struct Uniformity {
    varies: Vec<bool>,
}

impl Uniformity {
    pub(super) fn new(function: &Function, interface: &Interface) -> Self {
        let seeds =
            |value: Value| function.op(value) == Op::LaneBit || varies_by_itself(function, interface, value);
        Uniformity {
            varies: spread(function, seeds, |user, operand| passes_on_variation(function, user, operand)),
        }
    }

    /// Of values made since the analysis, only constants are known.
    pub(super) fn is_uniform(&self, function: &Function, value: Value) -> bool {
        self.varies.get(value.index()).map_or(function.op(value) == Op::Const, |varies| !varies)
    }
}
