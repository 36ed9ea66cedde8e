//! Finds a fragment shader's results: the registers that it writes only to leave them at its exit.

use shaderlift_input::{Basis, Finding};

use crate::abi::fragment::Fragment;
use crate::flow::{Exit, Flow};
use crate::lift::{Machine, Usage, lift_shader};
use crate::setup::Modes;

/// Liveness settles in as many passes as loops are nested. Stopping early only weakens a guess.
const MAX_PASSES: usize = 16;

/// The registers that may be read from each point on: by the code, and by the code or the exit.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Live {
    code: u64,
    or_exit: u64,
}

/// A bit for each register with a write that reaches the exit, and that nothing else reads.
fn left_for_exit(flow: &Flow, usage: &[Vec<Usage>]) -> u64 {
    let (mut at_start, mut left) = (vec![Live::default(); usage.len()], 0);
    for _ in 0..MAX_PASSES {
        let before = at_start.clone();
        left = 0;
        for (index, block) in flow.blocks.iter().enumerate().rev() {
            let mut live = Live { code: 0, or_exit: if block.edges.exit == Exit::End { !0 } else { 0 } };
            for next in block.edges.successors().map(|successor| at_start[successor]) {
                live = Live { code: live.code | next.code, or_exit: live.or_exit | next.or_exit };
            }
            for used in usage[index].iter().rev() {
                left |= used.written & live.or_exit & !live.code;
                let replaced = if used.is_guarded { 0 } else { used.written };
                let [code, or_exit] = [live.code, live.or_exit].map(|later| later & !replaced | used.read);
                live = Live { code, or_exit };
            }
            at_start[index] = live;
        }
        if before == at_start {
            break;
        }
    }
    left
}

/// The mask of colour components, and whether the sample mask and the depth are written.
pub(crate) fn targets(flow: &Flow, machine: Machine) -> (Finding<u32>, Finding<bool>, Finding<bool>) {
    let mut surface = Fragment::without_outputs(Modes::default());
    let usage = lift_shader(flow, machine, &mut surface, true).usage;
    let written = usage.iter().flatten().fold(0, |all, used| all | used.written);
    let left = left_for_exit(flow, &usage);
    let group = |registers: u64, target: u32| (registers >> (4 * target) & 15) as u32;
    // The sample mask and the depth take only the first two registers after the colours.
    let is_color = |target: u32| match (group(written, target), group(left, target)) {
        (written, left) if target == 0 => written != 0 && (written, left) != (2, 2),
        (written, left) => written == 15 && left & 12 != 0 && left.count_ones() > 1,
    };
    let count = (0..8).take_while(|&target| is_color(target)).count() as u32;
    let colors = (0..count).fold(0, |mask, target| mask | group(written, target) << (4 * target));
    let rest = if group(left, count) & 12 == 0 { group(left, count) } else { 0 };
    fn found<T>(value: T) -> Finding<T> {
        Finding {
            value,
            basis: Basis::Inferred,
            reason: "the registers that the code leaves at its exit".into(),
        }
    }
    (found(colors), found(rest & 1 != 0), found(rest & 2 != 0))
}
