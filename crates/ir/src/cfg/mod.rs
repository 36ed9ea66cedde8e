//! The shape of the control-flow graph: block order, loops and dominators.

mod dispatch;
mod order;

pub(crate) use order::drop_absorbed_blocks;
pub use order::{MAX_LOOP_DEPTH, normalize};

use smallvec::SmallVec;

use crate::{Block, Function};

/// Loops and dominators of a function that [`normalize`] has ordered.
pub struct Cfg {
    nodes: Vec<Node>,
}

#[derive(Clone, Copy)]
struct Node {
    dominator: Block,
    /// Its place in a preorder walk of the dominator tree, and the size of its subtree.
    place: u32,
    size: u32,
    /// How much of that subtree has been given places.
    placed: u32,
    innermost_loop: Option<Block>,
    /// For a loop's header, the header of the loop around it.
    outer_loop: Option<Block>,
    /// For a loop's header, the last block of the loop.
    last_of_loop: Option<Block>,
}

impl Cfg {
    pub fn new(function: &Function) -> Self {
        let lone = Node {
            dominator: Block::ENTRY,
            place: 0,
            size: 1,
            placed: 1,
            innermost_loop: None,
            outer_loop: None,
            last_of_loop: None,
        };
        let mut nodes = vec![lone; function.blocks.len()];
        let mut forward = SmallVec::<[Block; 8]>::new();
        let mut open = SmallVec::<[Block; 8]>::new();
        for block in function.block_ids().skip(1) {
            let mut last_of_loop = None;
            forward.clear();
            for &from in &function.block(block).predecessors {
                if from < block { forward.push(from) } else { last_of_loop = last_of_loop.max(Some(from)) }
            }
            // From the last to the first, a long chain of exits is climbed only once.
            forward.sort_unstable();
            let common = forward.iter().rev().copied().reduce(|mut x, mut y| {
                while x != y {
                    (x, y) = (nodes[x.max(y).index()].dominator, x.min(y));
                }
                x
            });
            while open.last().is_some_and(|header| nodes[header.index()].last_of_loop < Some(block)) {
                open.pop();
            }
            let mut node = Node { dominator: common.unwrap_or(Block::ENTRY), last_of_loop, ..lone };
            if last_of_loop.is_some() {
                // An outer loop's last back edge may leave from the middle of this one.
                for header in &open {
                    nodes[header.index()].last_of_loop = nodes[header.index()].last_of_loop.max(last_of_loop);
                }
                node.outer_loop = open.last().copied();
                open.push(block);
            }
            nodes[block.index()] = Node { innermost_loop: open.last().copied(), ..node };
        }
        for index in (1..nodes.len()).rev() {
            let Node { dominator, size, .. } = nodes[index];
            nodes[dominator.index()].size += size;
        }
        for index in 1..nodes.len() {
            let Node { dominator, size, .. } = nodes[index];
            let above = &mut nodes[dominator.index()];
            let place = above.place + above.placed;
            above.placed += size;
            nodes[index].place = place;
        }
        Cfg { nodes }
    }

    /// The immediate dominator; the entry block is its own.
    pub fn dominator(&self, block: Block) -> Block {
        self.nodes[block.index()].dominator
    }

    /// A block dominates itself.
    #[inline]
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let Node { place, size, .. } = self.nodes[above.index()];
        (place..place + size).contains(&self.nodes[below.index()].place)
    }

    /// How many blocks a block dominates.
    #[inline]
    pub fn weight(&self, block: Block) -> u32 {
        self.nodes[block.index()].size
    }

    /// The last block of the loop that `block` heads, if it heads one.
    #[inline]
    pub fn last_of_loop(&self, block: Block) -> Option<Block> {
        self.nodes[block.index()].last_of_loop
    }

    /// The header of the innermost loop that holds `block`.
    #[inline]
    pub fn innermost_loop(&self, block: Block) -> Option<Block> {
        self.nodes[block.index()].innermost_loop
    }

    #[inline]
    pub fn loop_contains(&self, header: Block, block: Block) -> bool {
        header <= block && Some(block) <= self.last_of_loop(header)
    }

    /// The headers of the loops that hold `block`, innermost first.
    pub fn loops_around(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        std::iter::successors(self.innermost_loop(block), |header| self.nodes[header.index()].outer_loop)
    }
}
