//! Infers a compute shader's workgroup, and where user data ends and the group's ids begin.
//!
//! The telling pattern is a global id, `group × size + thread`, however it is scaled or spelt.

use shaderlift_input::Finding;
use shaderlift_ir::{Function, Inst, Op, Value};

use super::live_in::{Numeric, Roles, argument, end_below, vgpr_uses};
use crate::abi::compute::{Findings, MAX_THREADS, SystemSgpr};
use crate::flow::Flow;
use crate::lift::Register;

/// Sixteen of user data, and the system's.
const MAX_INPUT_SGPRS: u8 = 16 + SystemSgpr::ALL.len() as u8;
/// The usual workgroups of one, two and three dimensions.
const USUAL_SIZES: [[u32; 3]; 3] = [[64, 1, 1], [8, 8, 1], [4, 4, 4]];
/// A guess keeps to what every host runs.
const PORTABLE_THREADS: u32 = 256;

/// An SGPR that steps by `size` where a thread id steps by one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Stride {
    /// How far `size` is below what is likely.
    shortfall: u32,
    size: u32,
    sgpr: u8,
    offset: u32,
}

/// What sums of thread ids and SGPRs show.
#[derive(Default)]
struct Sums {
    /// The smallest likely stride along each axis.
    strides: [Option<Stride>; 3],
    /// Whether some axis has strides of several sizes.
    disagree: bool,
    /// The most that y is scaled by before x is added.
    row_length: Option<u32>,
    /// A smaller stride more likely belongs to an array with a few entries for each group.
    smallest_likely: u32,
}

pub(crate) fn findings(flow: &Flow, function: &Function) -> Findings {
    let roles = Roles::new(flow);
    let surely_user = roles.last_address.map_or(0, |last| (last + 1).min(MAX_INPUT_SGPRS));
    let limit = roles.scratch_offset.unwrap_or(u8::MAX).min(MAX_INPUT_SGPRS);
    let numeric = Numeric::new(function);
    let limit = limit.min(end_below(numeric.plainly, limit).max(surely_user) + 1);
    let mut used: Vec<u8> =
        (surely_user..limit).filter(|sgpr| numeric.through_phis >> sgpr & 1 != 0).collect();
    let wave_info = used.pop_if(|&mut last| is_wave_info(function, last));
    // Nothing but the group's ids can follow user data now, so they are among the last three.
    let candidates = &used[used.partition_point(|&sgpr| sgpr + 3 <= used[used.len() - 1])..];
    let dimensions = dimensions(flow, function);
    let sums = sums(function, candidates, dimensions);

    let strides = (0..3).filter_map(|axis| Some((axis as u8, sums.strides[axis]?)));
    let (first_id, reason) = match (strides.clone().next(), candidates) {
        (Some((axis, stride)), _) => {
            let earlier = candidates.iter().filter(|&&sgpr| sgpr < stride.sgpr && sgpr + axis >= stride.sgpr);
            let first = earlier.copied().next().unwrap_or(stride.sgpr);
            (
                first,
                Some(format!("s{} is scaled and added to a thread id at {:#x}", stride.sgpr, stride.offset)),
            )
        }
        (None, [.., last]) => {
            (*candidates.iter().find(|&&sgpr| sgpr + dimensions > *last).unwrap_or(last), None)
        }
        (None, []) => (wave_info.or(roles.scratch_offset).unwrap_or(surely_user).min(MAX_INPUT_SGPRS), None),
    };
    let end =
        wave_info.or(roles.scratch_offset).or(candidates.last().map(|last| last + 1)).unwrap_or(first_id);
    let mut system = Vec::new();
    let mut axis = 0;
    for sgpr in (first_id..end).take(3) {
        axis = strides
            .clone()
            .find(|(_, stride)| stride.sgpr == sgpr)
            .map_or(axis, |(shown, _)| shown.max(axis));
        system.extend(SystemSgpr::ALL[..3].get(usize::from(axis)));
        axis += 1;
    }
    system.extend(wave_info.map(|_| SystemSgpr::WaveInfo));
    system.extend(roles.scratch_offset.map(|_| SystemSgpr::ScratchOffset));

    let reason =
        reason.or_else(|| candidates.is_empty().then(|| "no SGPR that could be a group's id is read".into()));
    Findings {
        workgroup_size: workgroup_size(&sums, dimensions, super::lds_access(flow).is_some()),
        user_sgprs: judged(first_id.into(), reason.clone()),
        system_sgprs: judged(system, reason),
    }
}

fn judged<T>(value: T, evidence: Option<String>) -> Finding<T> {
    match evidence {
        Some(reason) => Finding::inferred(value, reason),
        None => Finding::assumed(value, "the last SGPRs that are read are taken as the group's ids"),
    }
}

/// Whether an SGPR is only ever cut into the fields that describe a wave.
fn is_wave_info(function: &Function, sgpr: u8) -> bool {
    let is_it = |&operand: &Value| argument(function, operand) == Some(Register::Sgpr(sgpr));
    let Some(own) = function.inputs().iter().find(|input| is_it(input)) else { return false };
    let mut fields =
        function.instructions().filter(|&user| function.operands(user).contains(own)).map(|user| {
            (function.op(user), function.operands(user).get(1).and_then(|&constant| function.word(constant)))
        });
    let is_index =
        |field| matches!(field, (Op::And, Some(0xfc0 | 0x3c0 | 0x1f0_0000)) | (Op::Shr, Some(6 | 20)));
    let mut has_index = false;
    fields.all(|field| {
        has_index |= is_index(field);
        is_index(field) || field == (Op::And, Some(0x3f))
    }) && has_index
}

/// One more than the highest axis whose thread id is computed with.
fn dimensions(flow: &Flow, function: &Function) -> u8 {
    vgpr_uses(flow, function)
        .into_iter()
        .map(|(vgpr, ..)| vgpr)
        .filter(|&vgpr| vgpr < 3)
        .max()
        .map_or(1, |axis| axis + 1)
}

fn sums(function: &Function, candidates: &[u8], dimensions: u8) -> Sums {
    // Each value's factors of the three thread ids, then of the candidates. Other terms are ignored.
    // Most values have none, and share row 0.
    let (mut factors, mut rows) = (Vec::with_capacity(32), vec![0u32; function.value_count()]);
    factors.push([0u32; 6]);
    for &value in function.inputs() {
        let column = match argument(function, value) {
            Some(Register::Vgpr(axis @ 0..3)) => Some(axis.into()),
            Some(Register::Sgpr(number)) => {
                candidates.iter().position(|&sgpr| sgpr == number).map(|index| 3 + index)
            }
            _ => None,
        };
        if let Some(column) = column {
            rows[value.index()] = factors.len() as u32;
            factors.push(std::array::from_fn(|other| (other == column).into()));
        }
    }
    let mut sums = Sums { smallest_likely: if dimensions == 1 { 64 } else { 4 }, ..Sums::default() };
    function.instructions().for_each(|value| {
        let Inst { op, args: [x, y, _], .. } = function.inst(value);
        if !matches!(op, Op::IAdd | Op::Or | Op::Shl | Op::IMul | Op::And | Op::Select)
            || rows[x.index()] | rows[y.index()] == 0
        {
            return;
        }
        let [of_x, of_y] = [x, y].map(|operand| factors[rows[operand.index()] as usize]);
        let scaled = |by: u32| of_x.map(|factor| factor.wrapping_mul(by));
        let row = match (op, function.word(y)) {
            (Op::IAdd | Op::Or, _) => {
                let sum = std::array::from_fn(|column| of_x[column].wrapping_add(of_y[column]));
                sums.observe(sum, candidates, function.offset(value));
                sum
            }
            (Op::Shl, Some(count)) => scaled(1 << (count & 31)),
            (Op::IMul, Some(factor)) => scaled(factor),
            (Op::And, Some(0xffff | 0xff_ffff)) => of_x,
            (Op::Select, _) => of_y,
            _ => return,
        };
        rows[value.index()] = factors.len() as u32;
        factors.push(row);
    });
    sums
}

impl Sums {
    fn observe(&mut self, factors: [u32; 6], candidates: &[u8], offset: u32) {
        let ratio = |larger: u32, smaller: u32| {
            let ratio = larger.checked_div(smaller)?;
            (ratio * smaller == larger && (2..=MAX_THREADS).contains(&ratio)).then_some(ratio)
        };
        for (best, &thread_factor) in self.strides.iter_mut().zip(&factors) {
            for (&sgpr, &factor) in candidates.iter().zip(&factors[3..]) {
                let Some(size) = ratio(factor, thread_factor) else { continue };
                self.disagree |= best.is_some_and(|best| best.size != size);
                let found =
                    Stride { shortfall: self.smallest_likely.saturating_sub(size), size, sgpr, offset };
                *best = Some(best.map_or(found, |best| best.min(found)));
            }
        }
        if factors[3..] == [0; 3] {
            let row = ratio(factors[1], factors[0])
                .filter(|&row| row.is_power_of_two() && row * row <= MAX_THREADS);
            self.row_length = self.row_length.max(row);
        }
    }
}

/// A group that shares LDS often has each thread do several elements, which hides its size.
fn workgroup_size(sums: &Sums, dimensions: u8, uses_lds: bool) -> Finding<[u32; 3]> {
    let usual = USUAL_SIZES[usize::from(dimensions) - 1];
    let likely = sums.row_length.filter(|_| dimensions == 2).map_or(usual, |row| [row, row, 1]);
    let shown = sums.strides.map(|stride| stride.map(|stride| stride.size));
    let mut size = [0, 1, 2].map(|axis| shown[axis].unwrap_or(likely[axis]));
    for axis in (0..3).rev().filter(|&axis| shown[axis].is_none()) {
        while size[axis] > 1 && size.iter().product::<u32>() > PORTABLE_THREADS {
            size[axis] /= 2;
        }
    }
    if size.iter().product::<u32>() > MAX_THREADS {
        Finding::assumed(usual, "a usual size")
    } else if shown[..dimensions.into()].contains(&None) {
        Finding::assumed(size, "a usual size, where the code shows none")
    } else if uses_lds || sums.disagree {
        Finding::assumed(size, "group ids are scaled by it, but a thread may do several elements")
    } else {
        Finding::inferred(size, "group ids are scaled by it before thread ids are added")
    }
}
