//! Gives an edge its own copy of the block that it enters, and restores SSA form afterwards.

use rustc_hash::FxHashMap;
use shaderlift_ir::{Block, Function, Inst, Op, Terminator, Value};

/// The copies made so far. Until [`Copies::repair`], they and their successors name the originals.
#[derive(Default)]
pub(super) struct Copies {
    /// What a copied value is at the end of a block.
    known: FxHashMap<(Value, Block), Value>,
    is_copied: Vec<bool>,
}

impl Copies {
    /// Sends the edge from `from` through a new copy of `block`, which jumps to `target`.
    pub(super) fn add(&mut self, function: &mut Function, from: Block, block: Block, target: Block) {
        let (data, copy) = (function.block(block).clone(), function.add_block());
        let edge = data.edge_from(from);
        self.is_copied.resize(function.value_count(), false);
        for &value in data.phis.iter().chain(&data.insts) {
            let offset = function.offset(value);
            let twin = if function.op(value) == Op::Phi {
                let (twin, operand) =
                    (function.add_phi(copy, function.ty(value), offset), function.operands(value)[edge]);
                function.set_list(twin, &[operand]);
                twin
            } else {
                let twin = function.allocate(function.inst(value), offset);
                function.block_mut(copy).insts.push(twin);
                twin
            };
            self.is_copied[value.index()] = true;
            self.known.extend([((value, block), value), ((value, copy), twin)]);
        }
        function.retain_predecessors(block, |predecessor| predecessor != from);
        let redirect = |successor: Block| if successor == block { copy } else { successor };
        function.block_mut(from).terminator = function.block(from).terminator.map_targets(redirect);
        function.block_mut(copy).predecessors.push(from);
        function.block_mut(copy).offset = data.offset;
        function.block_mut(copy).terminator = Terminator::Jump(target);
        add_edge_like(function, target, copy, block);
    }

    /// Gives each use of a copied value the copy that reaches it, through new phis where needed.
    pub(super) fn repair(mut self, function: &mut Function) {
        let phis: Vec<Vec<Value>> = function.blocks.iter().map(|data| data.phis.clone()).collect();
        let mut open: Vec<(Value, Value, Block)> = Vec::new();
        for (block, phis) in function.block_ids().zip(phis) {
            for phi in phis {
                for edge in 0..function.operands(phi).len() {
                    let (operand, from) =
                        (function.operands(phi)[edge], function.block(block).predecessors[edge]);
                    function.operands_mut(phi)[edge] = self.reaching(function, operand, from, &mut open);
                }
            }
            for position in 0..function.block(block).insts.len() {
                let value = function.block(block).insts[position];
                for index in 0..function.operands(value).len() {
                    let operand = function.operands(value)[index];
                    function.operands_mut(value)[index] = self.reaching(function, operand, block, &mut open);
                }
            }
            if let Terminator::Branch(condition, accept, reject) = function.block(block).terminator {
                let condition = self.reaching(function, condition, block, &mut open);
                function.block_mut(block).terminator = Terminator::Branch(condition, accept, reject);
            }
        }
        while let Some((phi, value, block)) = open.pop() {
            let ways_in = function.block(block).predecessors.clone();
            let operands: Vec<Value> =
                ways_in.iter().map(|&from| self.reaching(function, value, from, &mut open)).collect();
            function.set_list(phi, &operands);
        }
    }

    /// New phis are left in `open`, each with the value that it stands for and its block.
    fn reaching(
        &mut self,
        function: &mut Function,
        value: Value,
        user: Block,
        open: &mut Vec<(Value, Value, Block)>,
    ) -> Value {
        if self.is_copied.get(value.index()) != Some(&true) {
            return value;
        }
        let (mut block, mut passed) = (user, Vec::new());
        let found = loop {
            if let Some(&found) = self.known.get(&(value, block)) {
                break found;
            }
            passed.push(block);
            match function.block(block).predecessors[..] {
                [] => break function.intern(Inst::new(Op::Undef, function.ty(value), 0, &[])),
                [from] => block = from,
                _ => {
                    let phi = function.add_phi(block, function.ty(value), function.offset(value));
                    open.push((phi, value, block));
                    break phi;
                }
            }
        };
        self.known.extend(passed.into_iter().map(|block| ((value, block), found)));
        found
    }
}

/// Lists `from` in `target`, with the phi operands that the edge from `model` has.
pub(super) fn add_edge_like(function: &mut Function, target: Block, from: Block, model: Block) {
    let edge = function.block(target).edge_from(model);
    function.block_mut(target).predecessors.push(from);
    for phi in function.block(target).phis.clone() {
        let mut operands = function.operands(phi).to_vec();
        operands.push(operands[edge]);
        function.set_list(phi, &operands);
    }
}
