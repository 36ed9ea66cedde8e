//! The shape of the control-flow graph: block order, loops and dominators.

mod dispatch;
mod order;

pub(crate) use order::drop_absorbed_blocks;
pub use order::{MAX_LOOP_DEPTH, normalize};

use crate::{Block, Function};

/// Loops and dominators of a function that [`normalize`] has ordered.
pub struct Cfg {
    dominator: Vec<Block>,
    /// Each block's interval in a preorder walk of the dominator tree.
    subtree: Vec<(u32, u32)>,
    innermost_loop: Vec<Option<Block>>,
    /// For a loop's header, the header of the loop around it.
    outer_loop: Vec<Option<Block>>,
    /// For a loop's header, the last block of the loop.
    last_of_loop: Vec<Option<Block>>,
}

impl Cfg {
    pub fn new(function: &Function) -> Self {
        let count = function.blocks.len();
        let mut dominator = vec![Block::ENTRY; count];
        let mut last_of_loop: Vec<Option<Block>> = vec![None; count];
        let mut forward: Vec<Block> = Vec::new();
        for block in function.block_ids() {
            let predecessors = function.block(block).predecessors.iter().copied();
            last_of_loop[block.index()] = predecessors.clone().filter(|&from| from >= block).max();
            forward.clear();
            forward.extend(predecessors.filter(|&from| from < block));
            // From the last to the first, a long chain of exits is climbed only once.
            forward.sort_unstable();
            let common = forward.iter().rev().copied().reduce(|mut x, mut y| {
                while x != y {
                    (x, y) = (dominator[x.max(y).index()], x.min(y));
                }
                x
            });
            dominator[block.index()] = common.unwrap_or(Block::ENTRY);
        }

        let mut innermost_loop = vec![None; count];
        let mut outer_loop = vec![None; count];
        let mut open: Vec<Block> = Vec::new();
        for block in function.block_ids() {
            while open.pop_if(|header| last_of_loop[header.index()] < Some(block)).is_some() {}
            if let Some(last) = last_of_loop[block.index()] {
                // An outer loop's last back edge may leave from the middle of this one.
                for header in &open {
                    last_of_loop[header.index()] = last_of_loop[header.index()].max(Some(last));
                }
                outer_loop[block.index()] = open.last().copied();
                open.push(block);
            }
            innermost_loop[block.index()] = open.last().copied();
        }

        let mut sizes = vec![1; count];
        for index in (1..count).rev() {
            sizes[dominator[index].index()] += sizes[index];
        }
        let mut subtree = vec![(0, sizes[0]); count];
        let mut next_free = vec![1; count];
        for index in 1..count {
            let start = next_free[dominator[index].index()];
            next_free[dominator[index].index()] += sizes[index];
            subtree[index] = (start, start + sizes[index]);
            next_free[index] = start + 1;
        }
        Cfg { dominator, subtree, innermost_loop, outer_loop, last_of_loop }
    }

    /// The immediate dominator; the entry block is its own.
    pub fn dominator(&self, block: Block) -> Block {
        self.dominator[block.index()]
    }

    /// A block dominates itself.
    #[inline]
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let (start, end) = self.subtree[above.index()];
        (start..end).contains(&self.subtree[below.index()].0)
    }

    /// The last block of the loop that `block` heads, if it heads one.
    #[inline]
    pub fn last_of_loop(&self, block: Block) -> Option<Block> {
        self.last_of_loop[block.index()]
    }

    /// The header of the innermost loop that holds `block`.
    #[inline]
    pub fn innermost_loop(&self, block: Block) -> Option<Block> {
        self.innermost_loop[block.index()]
    }

    #[inline]
    pub fn loop_contains(&self, header: Block, block: Block) -> bool {
        header <= block && Some(block) <= self.last_of_loop(header)
    }

    /// The headers of the loops that hold `block`, innermost first.
    pub fn loops_around(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        std::iter::successors(self.innermost_loop(block), |header| self.outer_loop[header.index()])
    }
}
