//! Cuts explored code into blocks, and orders them.

use std::ops::Range;

use rustc_hash::FxHashMap;
use shaderlift_input::sort_decoded;

use super::explore::{Explorer, Site, too_large};
use super::{Block, Edges, Flow, MAX_STEPS};

pub(super) fn build(mut explorer: Explorer) -> Flow {
    let flow = &mut explorer.flow;
    if !explorer.is_in_order {
        sort_decoded(&mut flow.instructions, &mut flow.index_at);
    }

    let blocks = cut(&mut explorer);
    if let [only] = &blocks[..]
        && only.edges.successors().next().is_none()
    {
        return Flow { blocks, ..explorer.flow };
    }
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
    let room = 2 * explorer.edges.len();
    let (mut sites, mut blocks) = (Vec::with_capacity(room), Vec::with_capacity(room));
    let mut index_of = FxHashMap::with_capacity_and_hasher(room, Default::default());
    sites.push(explorer.entry);
    index_of.insert(explorer.entry, 0);
    let mut step_count = 0;
    while let Some(&start) = sites.get(blocks.len()) {
        let (steps, edges) =
            if step_count <= MAX_STEPS { block_at(explorer, start) } else { (0..0, Edges::END) };
        step_count += steps.len();
        let edges = edges.map(|site| {
            *index_of.entry(site).or_insert_with(|| {
                sites.push(site);
                sites.len() - 1
            })
        });
        let depth = explorer.stacks.depth(start.stack);
        blocks.push(Block { offset: start.offset, depth, edges, has_backward_edge: false, steps });
    }
    if step_count > MAX_STEPS && !explorer.edges.is_empty() {
        explorer.flow.diagnostics.push(too_large());
    }
    blocks
}

/// The instructions and the edges of the block that starts at `site`.
fn block_at(explorer: &Explorer, site: Site) -> (Range<usize>, Edges<Site>) {
    let (first, end) = (site.offset as usize / 8, explorer.run_end[site.offset as usize / 8]);
    let rest = explorer.is_leader.get(first + 1..=end as usize / 8).unwrap_or_default();
    let (length, edges) = match rest.iter().position(|&is_leader| is_leader) {
        Some(place) => (place + 1, Edges::jump(Site { offset: 8 * (first + 1 + place) as u32, ..site })),
        None => {
            (rest.len() + 1, explorer.edges.get(&Site { offset: end, ..site }).cloned().unwrap_or(Edges::END))
        }
    };
    // Scheduling words and faulty ones have no place.
    let places = explorer.flow.index_at[first..first + length].iter().map(|&place| place as usize);
    let mut places = places.filter(|&place| place < explorer.flow.instructions.len());
    let steps = places.next().map_or(0..0, |start| start..places.next_back().unwrap_or(start) + 1);
    (steps, edges)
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
