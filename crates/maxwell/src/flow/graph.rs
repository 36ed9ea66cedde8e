//! Cuts explored code into blocks, and orders them.

use rustc_hash::FxHashMap;
use shaderlift_input::sort_decoded;

use super::explore::{Explorer, Site, too_large};
use super::{Block, Edges, Exit, Flow, MAX_STEPS};
use crate::isa::instruction_offset;

pub(super) fn build(mut explorer: Explorer) -> Flow {
    let flow = &mut explorer.flow;
    if !flow.instructions.is_sorted_by_key(|instruction| instruction.offset) {
        sort_decoded(&mut flow.instructions, &mut flow.index_at);
    }
    flow.steps.reserve(flow.instructions.len());
    let blocks = cut(&mut explorer);
    let order = reverse_postorder(&blocks);
    let mut position = vec![0; blocks.len()];
    for (new, &old) in order.iter().enumerate() {
        position[old] = new;
    }
    let mut has_backward_edge = vec![false; blocks.len()];
    for (index, block) in blocks.iter().enumerate() {
        for successor in block.edges.successors() {
            has_backward_edge[successor] |= position[successor] <= position[index];
        }
    }
    let ordered = order.iter().map(|&old| Block {
        edges: blocks[old].edges.map(|successor| position[successor]),
        has_backward_edge: has_backward_edge[old],
        steps: blocks[old].steps.clone(),
        offset: blocks[old].offset,
        depth: blocks[old].depth,
    });
    Flow { blocks: ordered.collect(), ..explorer.flow }
}

/// The blocks in the order of their discovery.
fn cut(explorer: &mut Explorer) -> Vec<Block> {
    let mut sites = vec![explorer.entry];
    let mut index_of = FxHashMap::from_iter([(explorer.entry, 0)]);
    let mut blocks = Vec::new();
    while let Some(&start) = sites.get(blocks.len()) {
        let first_step = explorer.flow.steps.len();
        let edges = add_steps(explorer, start).map(|site| {
            *index_of.entry(site).or_insert_with(|| {
                sites.push(site);
                sites.len() - 1
            })
        });
        let steps = first_step..explorer.flow.steps.len();
        let depth = explorer.stacks.depth(start.stack);
        blocks.push(Block { offset: start.offset, depth, edges, has_backward_edge: false, steps });
    }
    if explorer.flow.steps.len() > MAX_STEPS && !explorer.edges.is_empty() {
        explorer.flow.diagnostics.push(too_large());
    }
    blocks
}

/// Lists the instructions of the block that starts at `site`.
fn add_steps(explorer: &mut Explorer, mut site: Site) -> Edges<Site> {
    let flow = &mut explorer.flow;
    while flow.steps.len() <= MAX_STEPS {
        let word = site.offset as usize / 8;
        if flow.instruction_at(site.offset).is_some() {
            flow.steps.push(flow.index_at[word]);
        }
        if explorer.run_end[word] == site.offset {
            match explorer.edges.get(&site) {
                Some(edges) => return edges.clone(),
                None => break,
            }
        }
        site.offset = instruction_offset(site.offset + 8);
        if explorer.is_leader[site.offset as usize / 8] {
            return Edges::jump(site);
        }
    }
    Edges { exit: Exit::End, otherwise: None }
}

/// Where there is a choice, the block that a branch falls into comes first.
fn reverse_postorder(blocks: &[Block]) -> Vec<usize> {
    let mut seen = vec![false; blocks.len()];
    let mut order = Vec::with_capacity(blocks.len());
    let mut stack = vec![(0, blocks[0].edges.successors())];
    seen[0] = true;
    while let Some((block, successors)) = stack.last_mut() {
        match successors.find(|&successor| !seen[successor]) {
            Some(successor) => {
                seen[successor] = true;
                stack.push((successor, blocks[successor].edges.successors()));
            }
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}
