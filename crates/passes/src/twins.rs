//! New phis that shadow old ones, made on demand and given their operands afterwards.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use shaderlift_ir::{Block, Builder, Class, Function, Type, Value};

pub(crate) struct Twins<Key> {
    blocks: Vec<Block>,
    /// Where the values past the end of `blocks` are being built.
    current: Block,
    made: FxHashMap<Key, Value>,
    open: Vec<(Value, Block, Key)>,
}

impl<Key: Copy + Eq + Hash> Twins<Key> {
    pub(crate) fn new(function: &Function) -> Self {
        Twins {
            blocks: function.defining_blocks(),
            current: Block::ENTRY,
            made: FxHashMap::default(),
            open: Vec::new(),
        }
    }

    /// Right for new values only if every change of block goes through [`Twins::move_to`].
    pub(crate) fn block_of(&self, value: Value) -> Block {
        self.blocks.get(value.index()).copied().unwrap_or(self.current)
    }

    #[inline]
    pub(crate) fn move_to(&mut self, b: &mut Builder, block: Block) {
        if self.blocks.len() == b.function.value_count() && block == b.block() {
            self.current = block;
            return;
        }
        let is_input = |index: usize| b.function.op(Value(index as u32)).class() == Class::Input;
        let new = self.blocks.len()..b.function.value_count();
        self.blocks.extend(new.map(|index| if is_input(index) { Block::ENTRY } else { self.current }));
        self.current = block;
        b.switch_to(block);
    }

    /// A twin is recorded before its operands are sought, which is what ends loops.
    pub(crate) fn phi(&mut self, b: &mut Builder, block: Block, ty: Type, key: Key) -> Value {
        *self.made.entry(key).or_insert_with(|| {
            let twin = b.function.add_phi(block, ty, b.offset);
            self.open.push((twin, block, key));
            twin
        })
    }

    /// A twin that still has no operands.
    pub(crate) fn next_open(&mut self) -> Option<(Value, Block, Key)> {
        self.open.pop()
    }
}
