//! LDS, scratch memory and GDS, the first two as large as the shader needs.

use shaderlift_input::Finding;
use shaderlift_ir::origin::Origin;
use shaderlift_ir::{Code, Diagnostic, Function, Op, ResourceKind, Stage, Value};

use super::{Resolver, estimate};
use crate::lift::memory::{Access, Operands, Space};

/// The hardware's size of LDS for a workgroup, and of GDS.
const SHARE_BYTES: u32 = 1 << 16;
/// The most scratch memory for one lane.
const MAX_SCRATCH_BYTES: u32 = 1 << 18;
/// A bound as high as this shows only how wide an index is, so it counts as none.
const LOOSE_LDS_BYTES: u32 = 1 << 15;
const LOOSE_SCRATCH_BYTES: u32 = 1 << 12;
/// What an unbounded offset is taken to reach where nothing gives a size.
const ASSUMED_LDS_BYTES: u32 = 8192;
const ASSUMED_SCRATCH_BYTES: u32 = 1024;

/// How far the accesses to one space reach, in bytes.
#[derive(Clone, Copy, Default)]
struct Reach {
    /// Counting only the constant part of an offset that has no bound.
    known: u32,
    /// Counting only the constant part of every offset.
    constant: u32,
    is_unbounded: bool,
    /// Whether any access is to this space for certain.
    is_certain: bool,
}

#[derive(Default)]
pub(super) struct Locals {
    reaches: [Option<Reach>; 3],
    resources: [Option<u16>; 3],
}

fn slot(space: Space) -> usize {
    match space {
        Space::Shared => 0,
        Space::Gds => 2,
        _ => 1,
    }
}

impl Locals {
    /// The resource of a space, unless the shader has none. A buffer stands for scratch memory.
    pub fn resource(&self, space: Space) -> Option<u16> {
        self.resources[slot(space)]
    }

    pub fn declare(&mut self, cx: &Resolver, function: &Function, pending: Value, access: Access) {
        let Operands { guard, address, .. } = Operands::of(function, pending);
        let maximum =
            |value: Value| estimate::maximum_where(function, cx.interface.workgroup_size, guard, value);
        let last = maximum(address.offset).saturating_add(maximum(address.extra) / function.wave_size);
        let (loose, limit) = match access.space {
            Space::Shared => (LOOSE_LDS_BYTES, SHARE_BYTES),
            _ => (LOOSE_SCRATCH_BYTES, MAX_SCRATCH_BYTES),
        };
        let is_bounded = last < loose || last < limit && function.word(address.offset).is_some();
        let term = function.matches(address.offset, Op::IAdd).map_or(address.offset, |args| args[1]);
        let constant = function.word(term).filter(|&constant| constant < limit).unwrap_or(0);
        let bytes = 4 * u32::from(access.transfer.values());
        let reach = self.reaches[slot(access.space)].get_or_insert_default();
        reach.known = reach.known.max(bytes + if is_bounded { last } else { constant });
        reach.constant = reach.constant.max(bytes + constant);
        reach.is_unbounded |= !is_bounded;
        reach.is_certain |= !access.flat;
    }

    /// `given` has the sizes of LDS and of a lane's scratch memory.
    pub fn allocate(&mut self, cx: &mut Resolver, given: [Option<u32>; 2]) -> Result<(), Diagnostic> {
        let [mut shared, private, gds] = self.reaches;
        let offered = cx.capabilities.shared_words.saturating_mul(4);
        let needed = |reach: &Reach| reach.known + if reach.is_unbounded { ASSUMED_LDS_BYTES / 4 } else { 0 };
        if let Some(reach) = shared.as_mut().filter(|reach| given[0].is_none() && needed(reach) > offered) {
            // A bound is not a size, so one that the target cannot meet is no reason to refuse.
            (reach.known, reach.is_unbounded) = (reach.constant, true);
        }
        if let Some(words) = size(cx, "lds-bytes", shared, given[0], ASSUMED_LDS_BYTES, SHARE_BYTES)? {
            if cx.stage != Stage::Compute {
                let message = format!(
                    "a {} shader uses LDS, which the host has only in compute shaders",
                    cx.stage.name()
                );
                return Err(Diagnostic::error(Code::UnsupportedByTarget, message)
                    .help("check that the stage is right"));
            }
            self.resources[0] = Some(cx.interface.add_resource("lds", ResourceKind::Shared { words }, None));
        }
        if let Some(words) =
            size(cx, "scratch-bytes", private, given[1], ASSUMED_SCRATCH_BYTES, MAX_SCRATCH_BYTES)?
        {
            self.resources[1] =
                Some(cx.interface.add_resource("scratch", ResourceKind::Private { words }, None));
        }
        if gds.is_some() {
            let origin = Origin::Device { name: "global data share".into(), bytes: SHARE_BYTES };
            let kind = ResourceKind::Storage { writable: true };
            self.resources[2] = Some(cx.interface.add_resource("gds", kind, Some(origin)));
        }
        Ok(())
    }
}

/// The words of a space, unless it is empty.
fn size(
    cx: &mut Resolver,
    fact: &str,
    reach: Option<Reach>,
    given: Option<u32>,
    usual: u32,
    limit: u32,
) -> Result<Option<u32>, Diagnostic> {
    let Some(reach) = reach else {
        return Ok(None);
    };
    let is_assumed = given.is_none() && (reach.is_unbounded || !reach.is_certain);
    let found = match given {
        Some(bytes) => Finding::given(bytes, "the shader's registers"),
        None if !reach.is_certain => Finding::assumed(0, "only flat addresses could reach it"),
        None if reach.is_unbounded => {
            Finding::assumed(usual.max(reach.known + usual / 4), "nothing bounds the addresses")
        }
        None => Finding::inferred(reach.known, "the highest address"),
    };
    let bytes = cx.facts.decide(fact, found)?.min(limit);
    if is_assumed && cx.facts.overruled::<u32>(fact)?.is_none() {
        cx.assume(&format!("`{fact}` is {bytes}"), &format!("set `{fact}`, or translate a capture"));
    }
    let used = if reach.is_unbounded { bytes } else { bytes.min(reach.known) };
    Ok((used != 0).then(|| used.div_ceil(8) * 2))
}
