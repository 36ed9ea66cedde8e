//! Makes a loop with several entries reducible, without copying code.

use crate::{Block, Builder, Code, Diagnostic, Function, NO_OFFSET, Terminator, Type, Value};

/// The most phi operands that one dispatch header may need: its edges times its phis.
const MAX_OPERANDS: usize = 1 << 20;

/// Sends every edge into `entries` through a new header, whose first phi says where it was going.
pub(super) fn add_dispatch_header(function: &mut Function, entries: &[Block]) -> Result<Block, Diagnostic> {
    let offset = function.block(entries[0]).offset;
    let edges: usize = entries.iter().map(|&entry| function.block(entry).predecessors.len()).sum();
    let phis: usize = entries.iter().map(|&entry| function.block(entry).phis.len() + 1).sum();
    if edges.saturating_mul(phis) > MAX_OPERANDS {
        return Err(Diagnostic::error(
            Code::LimitExceeded,
            format!("a loop has too many entries ({})", entries.len()),
        )
        .at(offset)
        .help("check that the file is shader code, and that it starts at the entry point"));
    }

    let header = function.add_block();
    let selector = function.add_phi(header, Type::B32, NO_OFFSET);
    let mut choices = Vec::with_capacity(edges);
    for (choice, &entry) in entries.iter().enumerate() {
        let first_edge = choices.len();
        for from in std::mem::take(&mut function.block_mut(entry).predecessors) {
            // A block of its own for each edge, since a branch may name two of the entries.
            let relay = function.add_block();
            function.block_mut(relay).predecessors.push(from);
            function.terminate(relay, Terminator::Jump(header));
            let terminator = &mut function.block_mut(from).terminator;
            *terminator = terminator.map_targets(|target| if target == entry { relay } else { target });
            choices.push(function.intern_constant(Type::B32, choice as u64));
        }
        for phi in std::mem::take(&mut function.block_mut(entry).phis) {
            let ty = function.ty(phi);
            let mut operands: Vec<Value> = vec![function.undef(ty); edges];
            operands[first_edge..choices.len()].copy_from_slice(function.operands(phi));
            let merged = function.add_phi(header, ty, NO_OFFSET);
            function.set_list(merged, &operands);
            function.set_list(phi, &[merged]);
            function.block_mut(entry).phis.push(phi);
        }
    }
    function.set_list(selector, &choices);

    let mut b = Builder::new(function);
    b.offset = offset;
    b.switch_to(header);
    for (choice, &entry) in entries[..entries.len() - 1].iter().enumerate() {
        let is_chosen = b.ieq_imm(selector, choice as u32);
        let rest = b.function.add_block();
        b.terminate(Terminator::Branch(is_chosen, entry, rest));
        b.switch_to(rest);
    }
    b.terminate(Terminator::Jump(entries[entries.len() - 1]));
    Ok(header)
}
