//! Puts blocks in the order that every pass relies on.

use super::dispatch::add_dispatch_header;
use crate::function::Tidiness;
use crate::{Block, Code, Diagnostic, Function, Terminator, Value};

/// The deepest nest of loops that is translated.
pub const MAX_LOOP_DEPTH: usize = 64;

/// Drops unreachable blocks, gives every loop a single header, and renumbers the blocks so that
/// each loop is a run that starts with its header, and only edges to a header go backwards.
///
/// This is Bourdoncle's weak topological order: strongly connected components in topological
/// order, each ordered likewise once the edges to its header are set aside.
pub fn normalize(function: &mut Function) -> Result<(), Diagnostic> {
    let count = function.blocks.len();
    if function.ordered.iter().copied().eq(shape(function)) {
        return Ok(());
    }
    function.tidiness = Tidiness::Changed;
    if function
        .block_ids()
        .all(|block| function.block(block).terminator.successors().all(|next| next > block))
    {
        drop_unreachable_blocks(function);
        return Ok(());
    }
    let mut orderer = Orderer {
        function,
        nodes: vec![Node::default(); count],
        regions: 0,
        order: Vec::with_capacity(count),
    };
    orderer.order_region(Block::ENTRY, 0, 0)?;
    let order = orderer.order;
    renumber(function, &order);
    Ok(())
}

/// Each block's successors, without what chooses between them.
fn shape(function: &Function) -> impl Iterator<Item = Terminator> {
    function.blocks.iter().map(|block| match block.terminator {
        Terminator::Branch(_, x, y) => Terminator::Branch(Value::FALSE, x.min(y), x.max(y)),
        other => other,
    })
}

/// For a graph whose edges all go forwards.
fn drop_unreachable_blocks(function: &mut Function) {
    if function.blocks[1..].iter().all(|block| !block.predecessors.is_empty()) {
        return remember_order(function);
    }
    let mut reached = vec![false; function.blocks.len()];
    for block in function.block_ids() {
        function.retain_predecessors(block, |from| reached[from.index()]);
        reached[block.index()] = block == Block::ENTRY || !function.block(block).predecessors.is_empty();
    }
    drop_absorbed_blocks(function);
}

/// Drops the blocks that have no way in, from a graph that is otherwise in order.
pub(crate) fn drop_absorbed_blocks(function: &mut Function) {
    let mut order = Vec::with_capacity(function.blocks.len());
    let is_reached = |&block: &Block| block == Block::ENTRY || !function.block(block).predecessors.is_empty();
    order.extend(function.block_ids().filter(is_reached));
    renumber(function, &order);
}

#[derive(Clone, Copy, Default)]
struct Node {
    region: u32,
    /// Tarjan's numbers; zero until the region's search finds the block.
    index: u32,
    low: u32,
}

struct Orderer<'f> {
    function: &'f mut Function,
    nodes: Vec<Node>,
    regions: u32,
    order: Vec<Block>,
}

impl Orderer<'_> {
    fn order_region(&mut self, header: Block, region: u32, depth: usize) -> Result<(), Diagnostic> {
        if depth > MAX_LOOP_DEPTH {
            return Err(Diagnostic::error(
                Code::LimitExceeded,
                format!("loops nest more than {MAX_LOOP_DEPTH} deep"),
            )
            .at(self.function.block(header).offset)
            .help("check that the file is shader code, and that it starts at the entry point"));
        }
        let (members, starts) = self.components(header, region);
        if depth == 0 {
            // An edge from unreachable code must not count as a way into a loop.
            let reached: Vec<bool> = self.nodes.iter().map(|node| node.region != 0).collect();
            for &block in &members {
                self.function.retain_predecessors(block, |from| reached[from.index()]);
            }
        }
        let mut end = members.len();
        for &start in starts.iter().rev() {
            let component = &members[start..std::mem::replace(&mut end, start)];
            if let [block] = component {
                self.order.push(*block);
                continue;
            }
            let inner = self.nodes[component[0].index()].region;
            let is_outside = |from: &Block| self.nodes[from.index()].region != inner;
            let is_entry = |block: &Block| self.function.block(*block).predecessors.iter().any(is_outside);
            let entries: Vec<Block> = component.iter().copied().filter(is_entry).collect();
            let inner_header = match entries[..] {
                [only] => only,
                _ => {
                    let dispatcher = add_dispatch_header(self.function, &entries)?;
                    // The blocks that relay edges from outside come before the loop.
                    let relays = self.function.block(dispatcher).predecessors.iter();
                    let enters = |relay: &&Block| is_outside(&self.function.block(**relay).predecessors[0]);
                    self.order.extend(relays.filter(enters));
                    dispatcher
                }
            };
            self.nodes.resize(self.function.blocks.len(), Node { region: inner, ..Node::default() });
            self.order_region(inner_header, inner, depth + 1)?;
        }
        Ok(())
    }

    /// The components of a region, last first, as a list of blocks and where each starts in it.
    /// Each component becomes a region of its own.
    fn components(&mut self, header: Block, region: u32) -> (Vec<Block>, Vec<usize>) {
        let room = self.nodes.len().min(64);
        let (mut members, mut starts) = (Vec::with_capacity(room), Vec::with_capacity(room));
        let (mut stack, mut path) = (Vec::with_capacity(room), Vec::<(Block, usize)>::with_capacity(room));
        path.push((header, 0));
        let mut visits = 0;
        while let Some((block, step)) = path.last_mut() {
            let block = *block;
            if *step == 0 {
                visits += 1;
                self.nodes[block.index()] = Node { region, index: visits, low: visits };
                stack.push(block);
            }
            let terminator = self.function.block(block).terminator;
            // The later successor is searched first, which keeps the original order where it can.
            let next = match *step {
                0 => terminator.successors().max(),
                1 => terminator.successors().min(),
                _ => None,
            };
            *step += 1;
            if let Some(next) = next {
                let node = self.nodes[next.index()];
                if next != header && node.region == region {
                    if node.index == 0 {
                        path.push((next, 0));
                    } else {
                        self.lower(block, node.index);
                    }
                }
                continue;
            }
            path.pop();
            let node = self.nodes[block.index()];
            if node.low == node.index {
                self.regions += 1;
                starts.push(members.len());
                while let Some(member) = stack.pop() {
                    self.nodes[member.index()] = Node { region: self.regions, ..Node::default() };
                    members.push(member);
                    if member == block {
                        break;
                    }
                }
            } else if let Some(&(parent, _)) = path.last() {
                self.lower(parent, node.low);
            }
        }
        (members, starts)
    }

    fn lower(&mut self, block: Block, low: u32) {
        let node = &mut self.nodes[block.index()];
        node.low = node.low.min(low);
    }
}

fn renumber(function: &mut Function, order: &[Block]) {
    if !order.iter().copied().eq(function.block_ids()) {
        move_blocks(function, order);
    }
    remember_order(function);
}

fn remember_order(function: &mut Function) {
    let mut ordered = std::mem::take(&mut function.ordered);
    ordered.clear();
    ordered.extend(shape(function));
    function.ordered = ordered;
}

fn move_blocks(function: &mut Function, order: &[Block]) {
    let mut numbers = vec![Block::ENTRY; function.blocks.len()];
    for (number, block) in order.iter().enumerate() {
        numbers[block.index()] = Block(number as u32);
    }
    if order.is_sorted() {
        for (place, block) in order.iter().enumerate().filter(|&(place, block)| place != block.index()) {
            function.blocks.swap(place, block.index());
        }
        function.blocks.truncate(order.len());
    } else {
        let mut old = std::mem::take(&mut function.blocks);
        function.blocks = order.iter().map(|block| std::mem::take(&mut old[block.index()])).collect();
    }
    for data in &mut function.blocks {
        data.terminator = data.terminator.map_targets(|target| numbers[target.index()]);
        for predecessor in &mut data.predecessors {
            *predecessor = numbers[predecessor.index()];
        }
    }
}
