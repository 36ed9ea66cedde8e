//! Carries out a plan: each pack and each group becomes a vector, and its scalars become components.

use rustc_hash::FxHashMap;

use super::packs::Plan;
use crate::graph::{Graph, Id, Ids, Mobility, Step};
use crate::operation::{Function, Op};

fn construct(graph: &mut Graph, components: &[Id], home: u32) -> Id {
    let kind = graph[components[0]].ty.kind;
    graph.add(Op::Construct, kind.times(components.len()), kind, components, home)
}

pub(super) fn merge(graph: &mut Graph, plan: &Plan) {
    for pack in plan.packs.iter().filter(|pack| !pack.members.is_empty()) {
        let first = graph[pack.members[0]].clone();
        let args: Ids = pack.operands.iter().map(|operand| construct(graph, operand, first.home)).collect();
        let op = if pack.is_cross { Op::Call(Function::Cross) } else { first.op };
        let vector = graph.add(op, first.ty.kind.times(pack.members.len()), first.takes, &args, first.home);
        graph[vector].mobility = first.mobility;
        pack.members.iter().enumerate().for_each(|(lane, &member)| graph.become_lane(member, vector, lane));
    }
    let mut places = FxHashMap::default();
    for group in &plan.groups {
        let whole = graph.variables.len() as u32;
        graph.variables.push(graph.variables[group[0] as usize].kind.times(group.len()));
        places.extend(group.iter().enumerate().map(|(lane, &variable)| (variable, (whole, lane))));
    }
    let mut reads = FxHashMap::default();
    for block in 0..graph.blocks.len() {
        let mut steps = std::mem::take(&mut graph.blocks[block]);
        steps.retain_mut(|step| match step {
            Step::Do(id) => merge_read(graph, id, &places, &mut reads),
            Step::Assign(writes) => {
                merge_writes(graph, writes, &places);
                true
            }
            _ => true,
        });
        graph.blocks[block] = steps;
    }
}

/// The vector variable and the lane that each grouped variable becomes.
type Places = FxHashMap<u32, (u32, usize)>;

/// Tells whether the step is still needed.
fn merge_read(graph: &mut Graph, step: &mut Id, places: &Places, reads: &mut FxHashMap<Op, Id>) -> bool {
    let Op::Read { variable, join } = graph[*step].op else { return true };
    let Some(&(variable, lane)) = places.get(&variable) else { return true };
    let (op, ty, known) = (Op::Read { variable, join }, graph.variables[variable as usize], reads.len());
    let vector = *reads.entry(op).or_insert_with(|| graph.add(op, ty, ty.kind, &[], graph[*step].home));
    graph[vector].mobility = Mobility::Fixed;
    graph.become_lane(std::mem::replace(step, vector), vector, lane);
    reads.len() > known
}

fn merge_writes(graph: &mut Graph, writes: &mut Vec<Id>, places: &Places) {
    let mut grouped = Vec::new();
    writes.retain(|&write| {
        let Op::Write(variable) = graph[write].op else { return true };
        grouped.extend(places.get(&variable).map(|&place| (place, write)));
        places.get(&variable).is_none_or(|&(_, lane)| lane == 0)
    });
    grouped.sort_unstable();
    for lanes in grouped.chunk_by(|x, y| x.0.0 == y.0.0) {
        let ((variable, _), first) = lanes[0];
        let values: Ids = lanes.iter().map(|&(_, write)| graph[write].args[0]).collect();
        graph[first].args[0] = construct(graph, &values, graph[first].home);
        graph[first].op = Op::Write(variable);
        graph.successors.extend(lanes[1..].iter().map(|&(_, write)| (write, first)));
    }
}
