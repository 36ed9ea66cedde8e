//! Dissolves the packs that cannot be computed in time: those with a lane that needs another lane,
//! or that is wanted by a step before another lane's operands exist.

use super::packs::Pack;
use crate::graph::{Graph, Id, Mobility, Step};

/// Runs through the steps, computing each value as early as it can be.
struct Rehearsal<'a> {
    graph: &'a Graph,
    packs: &'a mut [Pack],
    pack_of: Vec<Option<usize>>,
    readers: Vec<Vec<Id>>,
    /// How many operands each node still waits for.
    waits: Vec<usize>,
    is_done: Vec<bool>,
}

pub(super) fn dissolve(graph: &Graph, packs: &mut [Pack]) {
    let count = graph.nodes.len();
    let mut rehearsal = Rehearsal {
        graph,
        pack_of: vec![None; count],
        packs,
        readers: vec![Vec::new(); count],
        waits: graph.nodes.iter().map(|node| node.args.len()).collect(),
        is_done: vec![false; count],
    };
    for (index, pack) in rehearsal.packs.iter().enumerate() {
        pack.members.iter().for_each(|member| rehearsal.pack_of[member.index()] = Some(index));
    }
    let all = || (0..count as u32).map(Id);
    for id in all() {
        graph[id].args.iter().for_each(|arg| rehearsal.readers[arg.index()].push(id));
    }
    rehearsal.advance(all().filter(|&id| graph[id].args.is_empty()).collect());
    for step in graph.steps().into_iter().map(|at| graph.step(at)) {
        for &id in step.nodes() {
            rehearsal.insist(if matches!(step, Step::Do(_)) { graph.picked(id).0 } else { id });
        }
    }
}

impl Rehearsal<'_> {
    /// Computes those of the nodes that can be, and all that can be then.
    fn advance(&mut self, mut candidates: Vec<Id>) {
        while let Some(id) = candidates.pop() {
            let floats = matches!(self.graph[id].mobility, Mobility::Free | Mobility::Quad);
            let members =
                self.pack_of[id.index()].map_or([id][..].into(), |pack| self.packs[pack].members.clone());
            if floats && members.iter().all(|member| self.waits[member.index()] == 0) {
                members.iter().for_each(|&member| self.complete(member, &mut candidates));
            }
        }
    }

    fn complete(&mut self, id: Id, candidates: &mut Vec<Id>) {
        if std::mem::replace(&mut self.is_done[id.index()], true) {
            return;
        }
        for &reader in &self.readers[id.index()] {
            self.waits[reader.index()] -= 1;
            candidates.extend((self.waits[reader.index()] == 0).then_some(reader));
        }
    }

    /// Computes a node now, whatever packs that costs.
    fn insist(&mut self, id: Id) {
        let mut pending = vec![id];
        while let Some(&id) = pending.last() {
            if self.is_done[id.index()] {
                pending.pop();
            } else if let Some(&missing) = self.graph[id].args.iter().find(|arg| !self.is_done[arg.index()]) {
                pending.push(missing);
            } else {
                let members =
                    self.pack_of[id.index()].map(|pack| std::mem::take(&mut self.packs[pack].members));
                let mut candidates = members.unwrap_or_default().into_vec();
                candidates.iter().for_each(|member| self.pack_of[member.index()] = None);
                self.complete(id, &mut candidates);
                self.advance(candidates);
            }
        }
    }
}
