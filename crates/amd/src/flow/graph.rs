//! Cuts explored code into blocks, orders them, and checks the jumps that go through registers.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use shaderlift_input::sort_decoded;
use shaderlift_ir::{Code, Diagnostic};

use super::addresses::{Addresses, Pointer};
use super::explore::{Edges, Explorer, Site, invalid_length, may_end_block};
use super::{Block, Exit, Flow};
use crate::isa::{Fields, Opcode};

pub(super) fn build(mut explorer: Explorer) -> Flow {
    let flow = &mut explorer.flow;
    if !flow.instructions.is_sorted_by_key(|instruction| instruction.offset) {
        sort_decoded(&mut flow.instructions, &mut flow.index_at);
    }
    flow.steps.reserve(flow.instructions.len());
    let (blocks, sites) = cut(&mut explorer);
    if !explorer.has_indirect_jumps && matches!(&blocks[..], [Block { exit: Exit::End, .. }]) {
        return Flow { blocks, ..explorer.flow };
    }
    let order = reverse_postorder(&blocks);
    let mut position = vec![0; blocks.len()];
    for (new, &old) in order.iter().enumerate() {
        position[old] = new;
    }
    let mut blocks: Vec<Block> = order.iter().map(|&old| blocks[old].clone()).collect();
    for index in 0..blocks.len() {
        blocks[index].exit = match blocks[index].exit {
            Exit::End => Exit::End,
            Exit::Jump(next) => Exit::Jump(position[next]),
            Exit::Branch { taken, next } => Exit::Branch { taken: position[taken], next: position[next] },
        };
        for successor in blocks[index].exit.successors().filter(|&successor| successor <= index) {
            blocks[successor].has_backward_edge = true;
        }
    }
    explorer.flow.blocks = blocks;
    if explorer.has_indirect_jumps {
        let sites: Vec<Site> = order.iter().map(|&old| sites[old]).collect();
        let faults = check_jumps(&explorer, &sites);
        explorer.flow.diagnostics.extend(faults);
    }
    explorer.flow
}

/// The blocks in the order of their discovery, and where each starts.
fn cut(explorer: &mut Explorer) -> (Vec<Block>, Vec<Site>) {
    let room = 2 * explorer.edges.len();
    let (mut sites, mut blocks) = (Vec::with_capacity(room), Vec::with_capacity(room));
    let mut index_of = FxHashMap::with_capacity_and_hasher(room, Default::default());
    sites.push(Site::ENTRY);
    index_of.insert(Site::ENTRY, 0);
    while let Some(&start) = sites.get(blocks.len()) {
        let first_step = explorer.flow.steps.len();
        let edges = add_steps(explorer, start);
        let mut block_at = |site: Site| {
            *index_of.entry(site).or_insert_with(|| {
                sites.push(site);
                sites.len() - 1
            })
        };
        let exit = match edges {
            Edges::End => Exit::End,
            Edges::Jump(target) => Exit::Jump(block_at(target)),
            Edges::Branch { taken, next } => Exit::Branch { taken: block_at(taken), next: block_at(next) },
        };
        let steps = first_step..explorer.flow.steps.len();
        blocks.push(Block { offset: start.offset, exit, has_backward_edge: false, steps });
    }
    (blocks, sites)
}

/// Lists the instructions of the block that starts at `site`.
#[inline(never)]
fn add_steps(explorer: &mut Explorer, site: Site) -> Edges {
    let Flow { words, instructions, index_at, steps, .. } = &mut explorer.flow;
    let (instructions, is_leader) = (&instructions[..], &explorer.is_leader[..]);
    let (index_at, mut word) = (&index_at[..is_leader.len()], site.offset as usize / 4);
    loop {
        let (length, may_end) = match instructions.get(index_at[word] as usize) {
            Some(instruction) => {
                steps.push(index_at[word]);
                (instruction.length.into(), may_end_block(instruction) || word == 0)
            }
            None => (invalid_length(words[word]), true),
        };
        if may_end && let Some(&edges) = explorer.edges.get(&site.at(4 * word as u32)) {
            return edges;
        }
        word += length as usize / 4;
        if is_leader[word] {
            return Edges::Jump(site.at(4 * word as u32));
        }
    }
}

/// Where there is a choice, the block that a branch falls into comes first.
fn reverse_postorder(blocks: &[Block]) -> Vec<usize> {
    let mut seen = vec![false; blocks.len()];
    let mut order = Vec::with_capacity(blocks.len());
    let mut stack = vec![0];
    seen[0] = true;
    while let Some(&block) = stack.last() {
        match blocks[block].exit.successors().find(|&successor| !seen[successor]) {
            Some(successor) => {
                seen[successor] = true;
                stack.push(successor);
            }
            None => order.extend(stack.pop()),
        }
    }
    order.reverse();
    order
}

/// Reports each jump through registers whose target is not the same on every path to it.
fn check_jumps(explorer: &Explorer, sites: &[Site]) -> Vec<Diagnostic> {
    let flow = &explorer.flow;
    let mut at_start: Vec<Option<Addresses>> = vec![None; sites.len()];
    at_start[0] = Some(explorer.addresses_at_entry());
    let (mut work, mut varying) = (BTreeSet::from([0]), BTreeSet::new());
    while let Some(index) = work.pop_first() {
        let block = &flow.blocks[index];
        let mut addresses = at_start[index].clone().unwrap_or_default();
        for instruction in flow.instructions_of(block) {
            if let (Opcode::s_setpc_b64 | Opcode::s_swappc_b64, Fields::Salu(salu), Exit::Jump(next)) =
                (instruction.opcode, instruction.fields, block.exit)
            {
                let pointer = addresses.pointer(salu.src[0]);
                let holds = matches!(pointer, Pointer::Known(_))
                    || flow.diagnostics.iter().any(|fault| fault.offset == Some(instruction.offset))
                    || explorer.surroundings.parts.contains(&(sites[next].offset as usize / 4))
                    || explorer.return_site(sites[index], instruction, pointer) == Some(sites[next]);
                varying.extend((!holds).then_some(instruction.offset));
            }
            addresses.step(instruction, flow.address_of(instruction.end()), explorer.surroundings.memory);
        }
        for successor in block.exit.successors() {
            let changed = match &mut at_start[successor] {
                Some(known) => known.meet(&addresses),
                unreached => unreached.replace(addresses.clone()).is_none(),
            };
            work.extend(changed.then_some(successor));
        }
    }
    let fault = |offset: u32| {
        Diagnostic::error(Code::UnknownBranchTarget, "this jump's target depends on the path that led to it")
            .at(offset)
            .help("function pointers are not translated; bring a shader that calls directly")
    };
    varying.into_iter().map(fault).collect()
}
