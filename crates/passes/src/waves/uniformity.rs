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
    let mut marked = vec![false; function.value_count()];
    for &input in function.inputs() {
        marked[input.index()] = seeds(input);
    }
    // Only a loop can mark a value late. Its users are then found through linked lists, so that a
    // mark crosses any number of loops in one visit.
    let (mut first_use, mut uses) = (Vec::new(), Vec::<(Value, u32)>::new());
    let mut carried: Vec<(Value, Value)> = Vec::new();
    for (block, data) in function.block_ids().zip(&function.blocks) {
        let is_header = data.is_header(block);
        if is_header && first_use.is_empty() {
            first_use = vec![u32::MAX; function.value_count()];
            uses.reserve(function.value_count() / 4);
        }
        for &user in data.phis.iter().chain(&data.insts) {
            let operands = function.operands(user);
            let operands = || operands.iter().copied().enumerate();
            if operands().any(|(position, x)| marked[x.index()] && follows(user, position)) || seeds(user) {
                marked[user.index()] = true;
            } else if !first_use.is_empty() {
                for (_, operand) in operands().filter(|&(position, _)| follows(user, position)) {
                    carried.extend((is_header && function.op(user) == Op::Phi).then_some((user, operand)));
                    uses.push((user, std::mem::replace(&mut first_use[operand.index()], uses.len() as u32)));
                }
            }
        }
    }
    let mut work: Vec<Value> =
        carried.into_iter().filter(|(_, operand)| marked[operand.index()]).map(|(phi, _)| phi).collect();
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
#[inline]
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
#[inline]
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
        Self::with_varying(function, interface, |_| false)
    }

    /// The same, where more values vary by themselves.
    pub(super) fn with_varying(
        function: &Function,
        interface: &Interface,
        varies: impl Fn(Value) -> bool,
    ) -> Self {
        let seeds = |value: Value| {
            function.op(value) == Op::LaneBit || varies_by_itself(function, interface, value) || varies(value)
        };
        Uniformity {
            varies: spread(function, seeds, |user, operand| passes_on_variation(function, user, operand)),
        }
    }

    /// Takes in the values made since the analysis, of which every phi must be uniform.
    pub(super) fn catch_up(&mut self, function: &Function) {
        for new in (self.varies.len()..function.value_count()).map(|index| Value(index as u32)) {
            let varies = match function.op(new) {
                Op::Phi | Op::Const | Op::Undef => false,
                op if op == Op::Shuffle || op != Op::LaneBit && op.class() == Class::Pure => {
                    let mut operands = function.operands(new).iter().enumerate();
                    operands.any(|(position, &x)| {
                        passes_on_variation(function, new, position) && !self.is_uniform(function, x)
                    })
                }
                _ => true,
            };
            self.varies.push(varies);
        }
    }

    /// Of values made since the analysis, only constants are known.
    pub(super) fn is_uniform(&self, function: &Function, value: Value) -> bool {
        self.varies.get(value.index()).map_or(function.op(value) == Op::Const, |varies| !varies)
    }
}
