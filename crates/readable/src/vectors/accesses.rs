//! Joins the loads, and the stores, of consecutive words.

use std::collections::BTreeMap;

use shaderlift_ir::{Function, NO_OFFSET, Value};

use crate::graph::{Graph, Id, Ids, Mobility, Node, Step};
use crate::operation::{Access, Kind, Op};

/// Accesses that may be done at once, by resource, index and block.
type Neighbours = BTreeMap<(u16, Id, u32), Vec<(u32, Id)>>;

fn access(node: &Node) -> Option<Access> {
    match node.op {
        Op::Load(access) | Op::Store(access) => Some(access),
        _ => None,
    }
}

fn note(graph: &Graph, id: Id, neighbours: &mut Neighbours) {
    if let Some(Access { resource, offset, .. }) = access(&graph[id]) {
        neighbours.entry((resource, graph[id].args[0], graph[id].home)).or_default().push((offset, id));
    }
}

pub(super) fn widen(graph: &mut Graph, function: &Function, nodes: &[Option<Id>]) {
    let mut offsets = vec![NO_OFFSET; graph.nodes.len()];
    for (value, node) in nodes.iter().enumerate().rev() {
        node.iter().for_each(|node| offsets[node.index()] = function.offset(Value(value as u32)));
    }
    let mut constant = Neighbours::new();
    graph
        .order()
        .into_iter()
        .filter(|&id| graph[id].mobility == Mobility::Free)
        .for_each(|id| note(graph, id, &mut constant));
    let (mut loads, mut stores) = (vec![constant], Vec::new());
    for steps in &graph.blocks {
        // Stores through different indices may overlap, so they keep their order.
        let family = |step: &Step| match *step {
            Step::Do(id) if matches!(graph[id].op, Op::Store(_)) => {
                Some(Some((graph[id].op.resource(), graph[id].args[0])))
            }
            Step::Do(id) if graph[id].mobility != Mobility::Fixed => Some(None),
            _ => None,
        };
        for run in steps.chunk_by(|x, y| family(x) == family(y)).filter(|run| run.len() > 1) {
            let Some(family) = family(&run[0]) else { continue };
            let mut neighbours = Neighbours::new();
            run.iter().for_each(|step| note(graph, step.nodes()[0], &mut neighbours));
            if family.is_some() { &mut stores } else { &mut loads }.push(neighbours);
        }
    }
    for neighbours in loads.into_iter().flat_map(Neighbours::into_values) {
        runs(graph, neighbours, &offsets).iter().for_each(|run| widen_load(graph, run));
    }
    let mut is_merged = vec![false; graph.nodes.len()];
    for neighbours in stores.into_iter().flat_map(Neighbours::into_values) {
        for run in runs(graph, neighbours, &offsets) {
            let values: Ids = run.iter().map(|&store| graph[store].args[1]).collect();
            let Node { takes, home, .. } = graph[run[0]];
            graph[run[0]].args[1] = graph.add(Op::Construct, takes.times(run.len()), takes, &values, home);
            for &store in &run[1..] {
                is_merged[store.index()] = true;
                graph.successors.push((store, run[0]));
            }
        }
    }
    for steps in &mut graph.blocks {
        steps.retain(|step| !matches!(step, Step::Do(id) if is_merged[id.index()]));
    }
}

/// A vector is what one instruction accessed, or else lies in one row of four words.
fn runs(graph: &Graph, mut accesses: Vec<(u32, Id)>, offsets: &[u32]) -> Vec<Ids> {
    accesses.sort_unstable();
    if accesses.windows(2).any(|pair| pair[0].0 == pair[1].0) {
        return Vec::new();
    }
    let continues = |&(word, id): &(u32, Id), &(next_word, next): &(u32, Id)| {
        let is_one_instruction = offsets[id.index()] == offsets[next.index()];
        // An access that needs no check reads better as an index than as a call.
        let is_one_row = next_word % 4 != 0 && access(&graph[id]).is_some_and(|access| access.is_checked);
        word + 1 == next_word && graph[id].takes == graph[next].takes && (is_one_instruction || is_one_row)
    };
    let runs = accesses.chunk_by(continues).flat_map(|run| run.chunks(4)).filter(|run| run.len() > 1);
    runs.map(|run| run.iter().map(|&(_, id)| id).collect()).collect()
}

fn widen_load(graph: &mut Graph, run: &[Id]) {
    let first = graph[run[0]].clone();
    debug_assert_ne!(first.takes, Kind::Word);
    let vector = graph.add(first.op, first.takes.times(run.len()), first.takes, &first.args, first.home);
    graph[vector].mobility = first.mobility;
    for (lane, &load) in run.iter().enumerate() {
        graph.become_lane(load, vector, lane);
    }
}
