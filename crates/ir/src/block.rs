//! Blocks, and the edges between them.

use smallvec::SmallVec;

use crate::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(pub u32);

impl Block {
    /// Where a function starts. It has no predecessors.
    pub const ENTRY: Block = Block(0);

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Terminator {
    #[default]
    Return,
    Jump(Block),
    /// `(condition, if true, if false)`. The targets differ. In wave form the condition is the
    /// same in every lane.
    Branch(Value, Block, Block),
}

impl Terminator {
    #[inline]
    pub fn successors(self) -> impl DoubleEndedIterator<Item = Block> {
        let (targets, count) = match self {
            Self::Return => ([Block::ENTRY; 2], 0),
            Self::Jump(target) => ([target; 2], 1),
            Self::Branch(_, accept, reject) => ([accept, reject], 2),
        };
        targets.into_iter().take(count)
    }

    #[inline]
    pub fn map_targets(self, mut map: impl FnMut(Block) -> Block) -> Self {
        match self {
            Self::Return => self,
            Self::Jump(target) => Self::Jump(map(target)),
            Self::Branch(condition, accept, reject) => Self::Branch(condition, map(accept), map(reject)),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    pub predecessors: SmallVec<[Block; 4]>,
    pub phis: Vec<Value>,
    pub insts: Vec<Value>,
    pub terminator: Terminator,
    /// The machine offset of the terminator.
    pub offset: u32,
}

impl BlockData {
    /// Whether this block, which is number `own` in a normalized function, starts a loop.
    #[inline]
    pub fn is_header(&self, own: Block) -> bool {
        self.predecessors.iter().any(|&from| from >= own)
    }

    /// Which operand of this block's phis comes from `predecessor`.
    #[inline]
    pub fn edge_from(&self, predecessor: Block) -> usize {
        // Long lists are mostly in order, and an exit may have thousands of ways in.
        let guess = self.predecessors.binary_search(&predecessor).ok();
        let edge = guess.or_else(|| self.predecessors.iter().position(|&block| block == predecessor));
        edge.expect("an edge is listed in its target")
    }
}
