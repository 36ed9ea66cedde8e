//! Loads, stores and atomics, each at a constant offset from an index that its neighbours share.

use shaderlift_ir::{self as ir, Atomic, Inst, ResourceKind, Type};

use super::Importer;
use crate::graph::{Id, Mobility};
use crate::layout;
use crate::operation::{Access, Kind, Op};

/// Larger constants are left in the index.
const MAX_OFFSET: u32 = 1 << 24;

impl Importer<'_> {
    fn fixed_length(&self, resource: u16) -> Option<u32> {
        match self.program.interface.resources[usize::from(resource)].kind {
            ResourceKind::Uniform { words }
            | ResourceKind::Shared { words }
            | ResourceKind::Private { words } => Some(words),
            _ => None,
        }
    }

    pub(super) fn length(&mut self, resource: u16) -> Id {
        match self.fixed_length(resource) {
            Some(words) => self.word(words),
            None => {
                // Any block may be the next to ask.
                let block = std::mem::take(&mut self.block);
                let length = self.plain(Op::Length(resource), Kind::Uint, &[]);
                self.block = block;
                length
            }
        }
    }

    /// An index as a part that varies and a constant.
    fn split(&mut self, index: Id) -> (Id, u32) {
        if let Some(word) = self.graph.word(index) {
            return (self.word(0), word);
        }
        let (base, offset) = self.without_addend(index);
        let Some((address, 2)) =
            self.with_constant(base, Op::Shr).filter(|_| self.graph[base].takes == Kind::Uint)
        else {
            return (base, offset);
        };
        // The part of a byte offset that is less than the alignment carries nothing into the rest.
        let (start, bytes) = self.without_addend(address);
        let known = self.bits(start);
        let is_exact = known.max.checked_add(bytes).is_some_and(|last| last < u32::MAX);
        let small = match known.zeros {
            0 | 1 => 0,
            _ if is_exact => bytes,
            zeros => bytes & !u32::MAX.unbounded_shl(zeros),
        };
        let words = match self.as_multiple(start) {
            Some((item, stride)) if is_exact && known.zeros >= 2 && stride % 4 == 0 => {
                self.times(item, stride / 4)
            }
            multiple => {
                let start = multiple
                    .filter(|&(_, stride)| stride <= 128)
                    .map_or(start, |(item, stride)| self.times(item, stride));
                let operands = [self.plus(start, bytes - small), self.word(2)];
                self.plain(Op::Shr, Kind::Uint, &operands)
            }
        };
        (words, offset + small / 4)
    }

    fn without_addend(&self, sum: Id) -> (Id, u32) {
        let is_in_zeros = |&(base, bits): &(Id, u32)| bits.unbounded_shr(self.bits(base).zeros) == 0;
        let parts =
            self.with_constant(sum, Op::Add).or_else(|| self.with_constant(sum, Op::Or).filter(is_in_zeros));
        parts.filter(|&(_, addend)| addend < MAX_OFFSET).unwrap_or((sum, 0))
    }

    pub(super) fn access(&mut self, inst: Inst, args: &[Id]) -> Id {
        let (resource, is_wide) = (inst.imm, inst.ty == Type::B64);
        let described = &self.program.interface.resources[usize::from(resource)];
        let is_inside =
            self.fixed_length(resource).map(|length| self.bits(args[0]).max | u32::from(is_wide) < length);
        if is_inside == Some(false)
            && (self.graph.word(args[0]).is_some() || self.fixed_length(resource) == Some(0))
        {
            return self.constant(super::open_kind(inst.ty), 0);
        }
        let (base, offset) = self.split(args[0]);
        let access = Access { resource, offset, is_checked: is_inside != Some(true) };
        match (inst.op, described.kind) {
            (ir::Op::Load, ResourceKind::Uniform { .. }) if self.graph.word(base).is_some() => {
                let kind = layout::declared_kind(described, offset).unwrap_or(Kind::Word);
                self.plain(Op::Uniform { resource, word: offset }, kind, &[])
            }
            (ir::Op::Load, ResourceKind::Uniform { .. } | ResourceKind::Storage { writable: false }) => {
                self.plain(Op::Load(access), Kind::Word, &[base])
            }
            (ir::Op::Load, _) => {
                self.pinned(Op::Load(access), Kind::Word, Kind::Word, &[base], Mobility::Memory)
            }
            (ir::Op::Store, _) => {
                self.pinned(Op::Store(access), Kind::Void, Kind::Word, &[base, args[1]], Mobility::Fixed)
            }
            (ir::Op::StoreBits, _) => {
                let bits = match (self.graph.word(args[1]), self.graph.word(args[2])) {
                    (Some(value), Some(mask)) => self.word(value & mask),
                    _ => self.plain(Op::And, Kind::Integer, &args[1..]),
                };
                self.effect(Op::Atomic(access, Atomic::MaskOr), Kind::Uint, &[base, args[2], bits])
            }
            _ => {
                let operands: Vec<Id> = [base].iter().chain(&args[1..]).copied().collect();
                let kind = if is_wide { Kind::Pair } else { Kind::Uint };
                self.effect(Op::Atomic(access, Atomic::ALL[inst.aux() as usize]), kind, &operands)
            }
        }
    }
}
