//! Barriers, the workgroup's vote, and the host's subgroup operations.

use rspirv::spirv::{Capability, MemorySemantics, Op as Spv, Scope};
use shaderlift_ir::{Diagnostic, Fence, Inst, Op, Stage, Value};

use super::Emitter;
use super::memory::Array;
use super::routines::Callee;
use super::writer::Kind::{self, Bool, Uint};
use super::writer::{Id, Writer, op};

/// The function that loads a word between two barriers, as WGSL's `workgroupUniformLoad` does.
pub(crate) const UNIFORM_LOAD: &str = "uniform_load_of_vote";

impl Writer {
    fn barrier(&mut self, fences: u16) {
        // Without the shared fence, naga might write no barrier at all.
        let mut semantics = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY;
        semantics.set(MemorySemantics::UNIFORM_MEMORY, fences & Fence::STORAGE != 0);
        semantics.set(MemorySemantics::IMAGE_MEMORY, fences & Fence::IMAGE != 0);
        let (scope, semantics) = (self.uint(Scope::Workgroup as u32), self.uint(semantics.bits()));
        self.statement(Spv::ControlBarrier, &[scope, scope, semantics]);
    }

    /// The pointer, scope and semantics of an atomic access to the vote.
    fn vote_operands(&mut self, vote: Array) -> [Id; 3] {
        let (first, scope) = (self.uint(0), self.uint(Scope::Workgroup as u32));
        [vote.element(self, first), scope, self.uint(MemorySemantics::RELAXED.bits())]
    }

    fn set_vote(&mut self, vote: Array, value: u32) {
        let ([pointer, scope, relaxed], value) = (self.vote_operands(vote), self.uint(value));
        self.statement(Spv::AtomicStore, &[pointer, scope, relaxed, value]);
    }

    pub(super) fn clear_vote(&mut self, vote: Array) {
        self.set_vote(vote, 0);
        self.barrier(Fence::SHARED);
    }

    fn define_group_any(&mut self, vote: Array) -> Id {
        let (word, boolean) = (self.ty(Uint), self.ty(Bool));
        let load = self.function(UNIFORM_LOAD, word, &[], |w, _| {
            w.barrier(Fence::SHARED);
            let operands = w.vote_operands(vote);
            let votes = w.op(Spv::AtomicLoad, Uint, &operands);
            w.barrier(Fence::SHARED);
            Some(votes)
        });
        self.function("group_any", boolean, &[("wish", boolean)], |w, ids| {
            w.when(ids[0], |w| w.set_vote(vote, 1));
            let votes = op!(w, FunctionCall, Uint, load);
            w.clear_vote(vote);
            Some(op!(w, INotEqual, Bool, votes, w.uint(0)))
        })
    }

    fn ballot(&mut self, condition: Id) -> Id {
        self.require(Capability::GroupNonUniformBallot);
        let (ty, scope) = (self.vector_type(Uint, 4), self.uint(Scope::Subgroup as u32));
        self.typed(Spv::GroupNonUniformBallot, ty, &[scope, condition])
    }

    fn any(&mut self, condition: Id) -> Id {
        self.require(Capability::GroupNonUniformVote);
        op!(self, GroupNonUniformAny, Bool, self.uint(Scope::Subgroup as u32), condition)
    }

    fn shuffle(&mut self, x: Id, lane: Id) -> Id {
        self.require(Capability::GroupNonUniformShuffle);
        op!(self, GroupNonUniformShuffle, Uint, self.uint(Scope::Subgroup as u32), x, lane)
    }
}

impl Emitter<'_> {
    /// Only compute shaders have a workgroup to wait for.
    pub(super) fn barrier(&mut self, fences: u16) {
        if self.stage == Stage::Compute {
            self.w.barrier(fences & self.useful_fences);
        }
    }

    pub(super) fn group_any(&mut self, value: Value, inst: Inst) -> Result<Id, Diagnostic> {
        let vote =
            self.vote.filter(|_| self.stage == Stage::Compute).ok_or_else(|| self.unexpected(value))?;
        let (wish, boolean) = (self.get(inst.args[0], Bool)?, self.w.ty(Bool));
        Ok(self.w.call_once_defined(Callee::GroupAny, boolean, &[wish], |w| w.define_group_any(vote)))
    }

    pub(super) fn subgroup_operation(&mut self, value: Value, inst: Inst) -> Result<(Id, Kind), Diagnostic> {
        let size = self.interface.subgroup_size.filter(|_| !self.w.portable);
        let size = size.ok_or_else(|| self.unexpected(value))?;
        let [x, y, _] = inst.args;
        self.w.require(Capability::GroupNonUniform);
        Ok(match inst.op {
            Op::Any => {
                let condition = self.get(x, Bool)?;
                (self.w.any(condition), Bool)
            }
            Op::Ballot => {
                let condition = self.get(x, Bool)?;
                (op!(self.w, CompositeExtract, Uint, self.w.ballot(condition), inst.imm.into()), Uint)
            }
            Op::Shuffle => {
                let (x, lane) = (self.get(x, Uint)?, self.get(y, Uint)?);
                let lane = self.w.and(lane, size - 1);
                (self.w.shuffle(x, lane), Uint)
            }
            _ => {
                let (x, active, w) = (self.get(x, Uint)?, self.get(y, Bool)?, &mut self.w);
                let first = op!(
                    w,
                    GroupNonUniformBallotFindLSB,
                    Uint,
                    w.uint(Scope::Subgroup as u32),
                    w.ballot(active)
                );
                let lane = op!(w, Select, Uint, w.any(active), first, w.uint(0));
                (w.shuffle(x, lane), Uint)
            }
        })
    }
}
