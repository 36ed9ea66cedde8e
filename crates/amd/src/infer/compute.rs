//! Infers a compute shader's workgroup, and where user data ends and the group's ids begin.
//!
//! The telling pattern is a global id, `group × size + thread`, however it is scaled or spelt.

use shaderlift_input::Finding;
use shaderlift_ir::{Function, Op, Value};

use super::live_in::{Roles, argument, numeric_sgprs};
use crate::abi::compute::{Findings, MAX_THREADS, SystemSgpr};
use crate::flow::Flow;
use crate::lift::Register;

/// Sixteen of user data, and the system's.
const MAX_INPUT_SGPRS: u8 = 16 + SystemSgpr::ALL.len() as u8;
/// The usual workgroups of one, two and three dimensions.
const USUAL_SIZES: [[u32; 3]; 3] = [[64, 1, 1], [8, 8, 1], [4, 4, 4]];

/// An SGPR that steps by `size` where a thread id steps by one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Stride {
    size: u32,
    sgpr: u8,
    offset: u32,
}

/// What sums of thread ids and SGPRs show.
#[derive(Default)]
struct Sums {
    /// The smallest stride along each axis.
    strides: [Option<Stride>; 3],
    /// How far x steps for one step of y, and y for one of z, where ids are flattened.
    flattened: [Option<u32>; 2],
}

pub(crate) fn findings(flow: &Flow, function: &Function) -> Findings {
    let roles = Roles::new(flow);
    let surely_user = roles.last_address.map_or(0, |last| (last + 1).min(MAX_INPUT_SGPRS));
    let mut used = numeric_sgprs(function, roles.scratch_offset.unwrap_or(u8::MAX).min(MAX_INPUT_SGPRS));
    used.retain(|&sgpr| sgpr >= surely_user);
    let wave_info = used.pop_if(|&mut last| is_wave_info(function, last));
    // Nothing but the group's ids can follow user data now, so they are among the last three.
    let candidates = &used[used.partition_point(|&sgpr| sgpr + 3 <= used[used.len() - 1])..];
    let sums = sums(function, candidates);
    let dimensions = dimensions(function);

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
        workgroup_size: workgroup_size(&sums, dimensions),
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
    let mut fields =
        function.instructions().filter(|&user| function.operands(user).iter().any(is_it)).map(|user| {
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
fn dimensions(function: &Function) -> u8 {
    let numbers = function.instructions().flat_map(|user| match function.op(user) {
        Op::Select => &function.operands(user)[1..2],
        // A 16-bit result keeps the other half of its register.
        Op::And if function.word(function.operands(user)[1]) == Some(0xffff_0000) => &[],
        _ => function.operands(user),
    });
    let axes = numbers.filter_map(|&operand| match argument(function, operand)? {
        Register::Vgpr(axis @ 0..3) => Some(axis + 1),
        _ => None,
    });
    axes.max().unwrap_or(1)
}

fn sums(function: &Function, candidates: &[u8]) -> Sums {
    // Each value's factors of the three thread ids, then of the candidates. Other terms are ignored.
    let mut factors = vec![[0u32; 6]; function.value_count()];
    for &value in function.inputs() {
        let column = match argument(function, value) {
            Some(Register::Vgpr(axis @ 0..3)) => Some(axis.into()),
            Some(Register::Sgpr(number)) => {
                candidates.iter().position(|&sgpr| sgpr == number).map(|index| 3 + index)
            }
            _ => None,
        };
        column.into_iter().for_each(|column: usize| factors[value.index()][column] = 1);
    }
    let mut sums = Sums::default();
    for value in function.instructions() {
        let [x, y, _] = function.inst(value).args;
        let scaled = |by: u32| factors[x.index()].map(|factor| factor.wrapping_mul(by));
        let op = function.op(value);
        let constant = matches!(op, Op::Shl | Op::IMul | Op::And).then(|| function.word(y)).flatten();
        factors[value.index()] = match (op, constant) {
            (Op::IAdd | Op::Or, _) => {
                let sum = std::array::from_fn(|column| {
                    factors[x.index()][column].wrapping_add(factors[y.index()][column])
                });
                sums.observe(sum, candidates, function.offset(value));
                sum
            }
            (Op::Shl, Some(count)) => scaled(1 << (count & 31)),
            (Op::IMul, Some(factor)) => scaled(factor),
            (Op::And, Some(0xffff | 0xff_ffff)) => scaled(1),
            (Op::Select, _) => factors[y.index()],
            _ => continue,
        };
    }
    sums
}

impl Sums {
    fn observe(&mut self, factors: [u32; 6], candidates: &[u8], offset: u32) {
        let ratio = |larger: u32, smaller: u32| {
            larger
                .checked_div(smaller)
                .filter(|&ratio| ratio * smaller == larger && (2..=MAX_THREADS).contains(&ratio))
        };
        for (axis, best) in self.strides.iter_mut().enumerate() {
            let found = candidates.iter().zip(&factors[3..]).filter_map(|(&sgpr, &factor)| {
                Some(Stride { size: ratio(factor, factors[axis])?, sgpr, offset })
            });
            *best = found.chain(*best).min();
        }
        if factors[3..] == [0; 3] {
            for (axis, best) in self.flattened.iter_mut().enumerate() {
                *best = ratio(factors[axis + 1], factors[axis]).into_iter().chain(*best).min();
            }
        }
    }
}

fn workgroup_size(sums: &Sums, dimensions: u8) -> Finding<[u32; 3]> {
    let usual = USUAL_SIZES[usize::from(dimensions) - 1];
    let shown = [0, 1, 2].map(|axis| sums.strides[axis].map(|stride| stride.size));
    let size = [0, 1, 2]
        .map(|axis| shown[axis].or(sums.flattened.get(axis).copied().flatten()).unwrap_or(usual[axis]));
    if size.iter().product::<u32>() > MAX_THREADS {
        Finding::assumed(usual, "a usual size")
    } else if shown[..dimensions.into()].iter().all(Option::is_some) {
        Finding::inferred(size, "group ids are scaled by it before thread ids are added")
    } else {
        Finding::assumed(size, "a usual size, where the code shows none")
    }
}
