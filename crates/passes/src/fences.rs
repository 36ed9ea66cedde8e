//! Puts back the barriers that a wave does not need.
//!
//! The lanes of a wave run in lockstep, so compilers drop the barriers of a workgroup that is one
//! wave, and programs share memory within a wave without any. A host's invocations promise nothing
//! of the kind. This pass adds a barrier between two accesses that different lanes may make to one
//! word, if one of them writes: always for workgroup memory, and for buffers and images where the
//! workgroup is one wave.
//!
//! Requires wave form, whose paths are the order in which a wave really makes its accesses.

use shaderlift_ir::cfg::Cfg;
use shaderlift_ir::{
    Block, BlockData, Builder, Fence, Function, ImageOp, Inst, Interface, Op, Resource, ResourceKind, Type,
    Value, cfg::MAX_LOOP_DEPTH,
};

/// Marks the barriers that the guest did not have.
const ADDED: u32 = 1;
/// With more accesses waiting for a barrier than this, their addresses are forgotten.
const MAX_PENDING: usize = 24;
const ACCESSES: &[Op] = &[Op::Load, Op::Store, Op::StoreBits, Op::Atomic, Op::ImageRead, Op::ImageWrite];

pub(crate) fn added_barrier(fence: u16) -> Inst {
    Inst::new(Op::Barrier, Type::Void, fence, &[]).with_aux(ADDED)
}

pub(crate) fn is_guest_barrier(inst: Inst) -> bool {
    inst.op == Op::Barrier && inst.aux() != ADDED
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Read,
    Write,
    /// With the number of its operation.
    Atomic(u32),
}

/// A word at `base + offset`, where `base` is a multiple of `stride` (0 if it is zero).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Address {
    base: Value,
    offset: u32,
    stride: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Access {
    resource: u16,
    fence: u16,
    kind: Kind,
    /// The machine instruction, and where it goes. Unknown once a loop has turned.
    site: Option<(u32, Address)>,
}

/// The accesses since the last barrier.
type Pending = Vec<Access>;

fn add(pending: &mut Pending, access: Access) {
    if !pending.contains(&access) && !pending.contains(&Access { site: None, ..access }) {
        pending.push(access);
    }
    if pending.len() > MAX_PENDING && access.site.is_some() {
        pending.iter_mut().for_each(|access| access.site = None);
        pending.sort_unstable();
        pending.dedup();
    }
}

/// Decides which accesses a wave keeps in order.
#[derive(Clone, Copy)]
struct Rules<'i> {
    interface: &'i Interface,
    is_one_wave: bool,
}

struct Fencer<'f, 'i> {
    b: Builder<'f>,
    rules: Rules<'i>,
}

/// Whether some accesses in these blocks of a compute shader may need to keep their order across lanes.
pub(crate) fn relies_on_lockstep(function: &Function, interface: &Interface, blocks: &[BlockData]) -> bool {
    let is_one_wave = interface.workgroup_size.iter().product::<u32>() <= function.wave_size;
    let values = blocks.iter().flat_map(|data| data.insts.iter().copied());
    Rules { interface, is_one_wave }.any_conflict(function, values)
}

/// `lanes` is the size of the guest's workgroup.
pub(crate) fn add_fences(function: &mut Function, interface: &Interface, lanes: u32) {
    let rules = Rules { interface, is_one_wave: lanes <= function.wave_size };
    let is_shared = |resource: &Resource| matches!(resource.kind, ResourceKind::Shared { .. });
    if !(rules.is_one_wave || interface.resources.iter().any(is_shared))
        || !rules.any_conflict(function, function.find_all(ACCESSES).into_iter())
    {
        return;
    }
    let mut fencer = Fencer { b: Builder::new(function), rules };
    let cfg = Cfg::new(fencer.b.function);
    let mut at_end = vec![Pending::new(); fencer.b.function.blocks.len()];
    let has_loop = fencer.b.function.block_ids().any(|block| cfg.last_of_loop(block).is_some());
    for _ in 0..if has_loop { MAX_LOOP_DEPTH + 1 } else { 0 } {
        if !fencer.sweep(&cfg, &mut at_end, false) {
            break;
        }
    }
    fencer.sweep(&cfg, &mut at_end, true);
}

impl Rules<'_> {
    fn any_conflict(self, function: &Function, values: impl Iterator<Item = Value>) -> bool {
        let mut all = Pending::new();
        for access in values.filter_map(|value| self.access_anywhere(function, value)) {
            add(&mut all, access);
        }
        all.iter().any(|&first| all.iter().any(|&second| self.conflict(first, second)))
    }

    #[inline]
    fn access_anywhere(self, function: &Function, value: Value) -> Option<Access> {
        let inst = function.inst(value);
        let (resource, kind) = match inst.op {
            Op::Load => (inst.imm, Kind::Read),
            Op::Store | Op::StoreBits => (inst.imm, Kind::Write),
            Op::Atomic => (inst.imm, Kind::Atomic(inst.aux())),
            Op::ImageRead | Op::ImageWrite => {
                let access = self.interface.image_accesses[inst.aux() as usize];
                match access.op {
                    ImageOp::Load => (access.image, Kind::Read),
                    ImageOp::Store => (access.image, Kind::Write),
                    ImageOp::Atomic(kind) => (access.image, Kind::Atomic(kind as u32)),
                    _ => return None,
                }
            }
            _ => return None,
        };
        let fence = match self.interface.resources[usize::from(resource)].kind {
            ResourceKind::Shared { .. } => Fence::SHARED,
            ResourceKind::Storage { writable: true } if self.is_one_wave => Fence::STORAGE,
            ResourceKind::StorageImage { writable: true, .. } if self.is_one_wave => Fence::IMAGE,
            _ => return None,
        };
        Some(Access { resource, fence, kind, site: None })
    }

    fn conflict(self, first: Access, second: Access) -> bool {
        if first.resource != second.resource {
            return false;
        }
        // Only a dropped barrier orders two writes, and races with other workgroups have no order.
        let orders_writes = self.is_one_wave && first.fence == Fence::SHARED;
        let is_pair_of_writes = match (first.kind, second.kind) {
            (Kind::Read, Kind::Read) => return false,
            (Kind::Atomic(x), Kind::Atomic(y)) if x == y => return false,
            (Kind::Write, Kind::Write) | (Kind::Atomic(_), Kind::Atomic(_)) => true,
            _ => false,
        };
        if is_pair_of_writes && !orders_writes {
            return false;
        }
        let (Some((first_offset, x)), Some((second_offset, y))) = (first.site, second.site) else {
            return true;
        };
        let distance = x.offset.wrapping_sub(y.offset);
        let are_apart = x.base == y.base && distance & x.stride.wrapping_sub(1) != 0;
        !(are_apart || is_pair_of_writes && first_offset == second_offset)
    }
}

impl Fencer<'_, '_> {
    fn address(&self, index: Value) -> Address {
        let function = &*self.b.function;
        let split = |value: Value| match (function.word(value), function.matches(value, Op::IAdd)) {
            (Some(offset), _) => (Value::ZERO, offset),
            (_, Some([base, offset, _])) => function.word(offset).map_or((value, 0), |offset| (base, offset)),
            _ => (value, 0),
        };
        let stride_of =
            |base: Value| 1u32.checked_shl(self.b.possible_bits(base).trailing_zeros()).unwrap_or(0);
        let (base, offset) = split(index);
        if let Some([bytes, count, _]) = function.matches(base, Op::Shr)
            && function.word(count) == Some(2)
            && let (inner, extra) = split(bytes)
            && stride_of(inner) >= 4
        {
            // The complement keeps a byte address apart from a word address of the same value.
            return Address {
                base: Value(!inner.0),
                offset: offset.wrapping_add(extra / 4),
                stride: stride_of(inner) / 4,
            };
        }
        Address { base, offset, stride: stride_of(base) }
    }

    #[inline]
    fn access(&self, value: Value) -> Option<Access> {
        let function = &*self.b.function;
        let access = self.rules.access_anywhere(function, value)?;
        let site = (access.fence != Fence::IMAGE)
            .then(|| (function.offset(value), self.address(function.operands(value)[1])));
        Some(Access { site, ..access })
    }

    fn barrier(&mut self, pending: &mut Pending, offset: u32) -> Value {
        let fence = pending.drain(..).fold(Fence::SHARED, |fence, access| fence | access.fence);
        self.b.function.allocate(added_barrier(fence), offset)
    }

    /// Finds what is pending at the end of each block, and gives whether that changed.
    fn sweep(&mut self, cfg: &Cfg, at_end: &mut [Pending], inserts: bool) -> bool {
        let mut changed = false;
        for block in self.b.function.block_ids() {
            if let Some(last) = cfg.last_of_loop(block).filter(|_| inserts) {
                self.fence_loop_entry(block, last, at_end);
            }
            let mut pending = Pending::new();
            for &from in &self.b.function.block(block).predecessors {
                for &access in &at_end[from.index()] {
                    add(&mut pending, Access { site: access.site.filter(|_| from < block), ..access });
                }
            }
            let mut insts = std::mem::take(&mut self.b.function.blocks[block.index()].insts);
            let mut barriers = Vec::new();
            for (position, &value) in insts.iter().enumerate() {
                let inst = self.b.function.inst(value);
                if inst.op == Op::Barrier {
                    pending.retain(|access| access.fence & inst.imm == 0);
                } else if inst.op.is_guarded()
                    && let Some(access) = self.access(value)
                {
                    if inserts && pending.iter().any(|&earlier| self.rules.conflict(earlier, access)) {
                        barriers.push((position, self.barrier(&mut pending, self.b.function.offset(value))));
                    }
                    add(&mut pending, access);
                }
            }
            if !barriers.is_empty() {
                let (old, mut start) = (std::mem::take(&mut insts), 0);
                for (position, barrier) in barriers {
                    insts.extend_from_slice(&old[std::mem::replace(&mut start, position)..position]);
                    insts.push(barrier);
                }
                insts.extend_from_slice(&old[start..]);
            }
            self.b.function.blocks[block.index()].insts = insts;
            let kinds = |list: &Pending| {
                let mut kinds: Vec<(u16, Kind)> =
                    list.iter().map(|access| (access.resource, access.kind)).collect();
                kinds.sort_unstable();
                kinds.dedup();
                kinds
            };
            changed = changed || !inserts && kinds(&pending) != kinds(&at_end[block.index()]);
            at_end[block.index()] = pending;
        }
        changed
    }

    /// One barrier ahead of a loop is far cheaper than one inside it.
    fn fence_loop_entry(&mut self, header: Block, last: Block, at_end: &mut [Pending]) {
        for from in
            self.b.function.block(header).predecessors.clone().into_iter().filter(|&from| from < header)
        {
            let pending = &mut at_end[from.index()];
            let function = &*self.b.function;
            let body = function.blocks[header.index()..=last.index()]
                .iter()
                .flat_map(|data| data.insts.iter().copied());
            let mut accesses = body
                .take_while(|&value| function.op(value) != Op::Barrier)
                .filter_map(|value| self.access(value));
            if !pending.is_empty()
                && accesses.any(|access| pending.iter().any(|&earlier| self.rules.conflict(earlier, access)))
            {
                let barrier = self.barrier(pending, self.b.function.block(from).offset);
                self.b.function.block_mut(from).insts.push(barrier);
            }
        }
    }
}
