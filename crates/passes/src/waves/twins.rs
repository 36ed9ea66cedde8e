//! New phis that shadow old ones, made on demand and given their operands afterwards.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use shaderlift_ir::{Block, Builder, Function, Type, Value};

pub(super) struct Twins<Key> {
    blocks: Vec<Block>,
    made: FxHashMap<Key, Value>,
    open: Vec<(Value, Block, Key)>,
}

impl<Key: Copy + Eq + Hash> Twins<Key> {
    pub(super) fn new(function: &Function) -> Self {
        Twins { blocks: function.defining_blocks(), made: FxHashMap::default(), open: Vec::new() }
    }

    /// The block of a phi that was there from the start.
    pub(super) fn block_of(&self, phi: Value) -> Block {
        self.blocks[phi.index()]
    }

    /// A twin is recorded before its operands are sought, which is what ends loops.
    pub(super) fn phi(&mut self, b: &mut Builder, block: Block, ty: Type, key: Key) -> Value {
        *self.made.entry(key).or_insert_with(|| {
            let twin = b.function.add_phi(block, ty, b.offset);
            self.open.push((twin, block, key));
            twin
        })
    }

    /// A twin that still has no operands.
    pub(super) fn next_open(&mut self) -> Option<(Value, Block, Key)> {
        self.open.pop()
    }
}
