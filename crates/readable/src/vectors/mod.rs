//! Regroups scalars into vectors.
//!
//! ```text
//! accesses -> packs -> lanes -> cycles -> merge     and, once buffers have members, spelling
//! ```
//!
//! This is superword-level parallelism (Larsen and Amarasinghe, 2000) with tokens for its cost.

mod accesses;
mod cycles;
mod geometry;
mod lanes;
mod merge;
mod packs;
mod seeds;
pub(crate) mod spelling;

use shaderlift_ir::Function;

use crate::Dialect;
use crate::graph::{Graph, Id, Node};
use crate::operation::Op;
use crate::prune;

/// Requires types. `nodes` are those of the function's values.
pub(crate) fn regroup(
    graph: &mut Graph,
    dialect: Dialect,
    is_strict: bool,
    function: &Function,
    nodes: &[Option<Id>],
) {
    accesses::widen(graph, function, nodes);
    // A browser takes a vector to vary if any component does, and no barrier may depend on what varies.
    let waits = |node: &Node| matches!(node.op, Op::Barrier(_) | Op::GroupAny);
    let is_checked = dialect == Dialect::Wgsl && graph.nodes.iter().any(waits);
    let excluded = if is_checked { prune::needs(graph, waits, false).nodes } else { Vec::new() };
    let mut packer = packs::Packer::new(graph, dialect, excluded);
    packer.pack_all(!is_strict);
    let mut plan = packer.finish();
    cycles::dissolve(graph, &mut plan.packs);
    merge::merge(graph, &plan);
}
