//! Runs a control-flow graph with a workgroup's lanes in step. Lanes that part meet again as soon as they can.

use std::cmp::Reverse;

use shaderlift_ir::cfg::Cfg;
use shaderlift_ir::{Block, Terminator};

use super::Workgroup;

/// The lanes with the lowest place go first. One that repeats a loop waits at its end, the inner loop's first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    position: Block,
    repeats: bool,
    next: Reverse<Block>,
}

pub fn run(group: &mut Workgroup) -> Result<(), String> {
    let (function, cfg) = (group.function, Cfg::new(group.function));
    let entry = Place { position: Block::ENTRY, repeats: false, next: Reverse(Block::ENTRY) };
    let (mut places, mut came_from) = (vec![Some(entry); group.lanes], vec![Block::ENTRY; group.lanes]);
    let mut arriving = Vec::new();
    while let Some(&place) = places.iter().flatten().min() {
        group.count_transfer()?;
        let lanes: Vec<usize> = (0..group.lanes).filter(|&lane| places[lane] == Some(place)).collect();
        let (block, data) = (place.next.0, function.block(place.next.0));
        for &lane in lanes.iter().filter(|_| !data.phis.is_empty()) {
            let edge = data.edge_from(came_from[lane]);
            arriving
                .extend(data.phis.iter().map(|&phi| (phi, group.get(function.operands(phi)[edge], lane))));
            arriving.drain(..).for_each(|(phi, bits)| group.set(phi, lane, bits));
        }
        data.insts.iter().try_for_each(|&value| group.execute(value, &lanes, true))?;
        for lane in lanes {
            let target = match data.terminator {
                Terminator::Return => None,
                Terminator::Jump(target) => Some(target),
                Terminator::Branch(test, accept, _) if group.get(test, lane) != 0 => Some(accept),
                Terminator::Branch(_, _, reject) => Some(reject),
            };
            came_from[lane] = block;
            places[lane] = target.map(|target| {
                let end_of_loop = cfg.last_of_loop(target).filter(|_| target <= block);
                Place {
                    position: end_of_loop.unwrap_or(target),
                    repeats: target <= block,
                    next: Reverse(target),
                }
            });
        }
    }
    Ok(())
}
