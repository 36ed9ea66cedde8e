//! Finds what some effects depend on, and drops the rest. This is also how a slice is taken.

use crate::graph::{BlockId, Graph, Id, Mobility, Node, ROOT, Step};
use crate::operation::Op;

/// What is needed.
pub(crate) struct Needs {
    pub nodes: Vec<bool>,
    blocks: Vec<bool>,
}

#[derive(Clone, Copy)]
enum Item {
    Node(Id),
    Block(BlockId),
}

/// What the steps that `is_root` accepts depend on: through operands, variables and branches, and
/// with `follows_memory` through stores and barriers.
pub(crate) fn needs(graph: &Graph, is_root: impl Fn(&Node) -> bool, follows_memory: bool) -> Needs {
    // What each block, variable and resource brings with it.
    let mut of_block = vec![Vec::new(); graph.blocks.len()];
    let mut of_variable = vec![Vec::new(); graph.variables.len()];
    let (mut of_resource, mut barriers) = (rustc_hash::FxHashMap::<u16, Vec<Item>>::default(), Vec::new());
    let (mut loops, mut pending) = (vec![ROOT; graph.blocks.len()], vec![Item::Block(ROOT)]);
    for at @ (block, _) in graph.steps() {
        let step = graph.step(at);
        for &inner in step.blocks() {
            loops[inner as usize] = if matches!(step, Step::Loop(_)) { inner } else { loops[block as usize] };
            of_block[inner as usize].push(Item::Block(block));
            of_block[inner as usize].extend(step.nodes().iter().copied().map(Item::Node));
        }
        match step {
            Step::Break | Step::Continue => of_block[loops[block as usize] as usize].push(Item::Block(block)),
            Step::Return => pending.push(Item::Block(block)),
            Step::Do(_) | Step::Assign(_) => {
                for &id in step.nodes().iter().filter(|&&id| graph[id].mobility == Mobility::Fixed) {
                    match (graph[id].op, graph[id].op.resource()) {
                        (Op::Read { .. }, _) => {}
                        (Op::Write(variable), _) => of_variable[variable as usize].push(Item::Node(id)),
                        _ if is_root(&graph[id]) => pending.push(Item::Node(id)),
                        (Op::Barrier(_), _) => barriers.push(Item::Node(id)),
                        (_, Some(resource)) => of_resource.entry(resource).or_default().push(Item::Node(id)),
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }
    let mut needs = Needs { nodes: vec![false; graph.nodes.len()], blocks: vec![false; graph.blocks.len()] };
    while let Some(item) = pending.pop() {
        match item {
            Item::Block(block) => {
                needs.blocks[block as usize] = true;
                pending.append(&mut of_block[block as usize]);
            }
            Item::Node(id) if !std::mem::replace(&mut needs.nodes[id.index()], true) => {
                let node = &graph[id];
                pending.extend(node.args.iter().copied().map(Item::Node));
                if node.mobility != Mobility::Free {
                    pending.push(Item::Block(node.home));
                }
                match (node.op, node.op.resource()) {
                    (Op::Read { variable, .. }, _) => pending.append(&mut of_variable[variable as usize]),
                    (_, Some(resource)) if follows_memory && node.mobility != Mobility::Free => {
                        pending.extend(of_resource.remove(&resource).into_iter().flatten());
                        pending.append(&mut barriers);
                    }
                    _ => {}
                }
            }
            Item::Node(_) => {}
        }
    }
    needs
}

/// Keeps only the steps that `is_root` accepts, and what they depend on.
pub(crate) fn prune(graph: &mut Graph, is_root: impl Fn(&Node) -> bool) {
    let needs = needs(graph, is_root, true);
    for (steps, &is_needed) in graph.blocks.iter_mut().zip(&needs.blocks) {
        steps.retain_mut(|step| {
            is_needed
                && match step {
                    Step::Do(node) => needs.nodes[node.index()],
                    Step::Assign(writes) => {
                        writes.retain(|write| needs.nodes[write.index()]);
                        !writes.is_empty()
                    }
                    Step::If { .. } | Step::Loop(_) => {
                        step.blocks().iter().any(|&block| needs.blocks[block as usize])
                    }
                    Step::Break | Step::Continue | Step::Return => true,
                }
        });
    }
}
