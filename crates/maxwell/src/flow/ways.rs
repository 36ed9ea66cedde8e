//! Knows every way into an instruction, so that what holds on one path is not taken to hold on all.

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::isa::{Instruction, Opcode, Register, decode};
use crate::lift::Unit;

/// How many instructions all searches of one exploration may visit.
const BUDGET: u32 = 1 << 20;

/// The transfers that earlier explorations have found.
#[derive(Default)]
pub(super) struct Ways {
    /// By the offset that they lead to.
    sources: FxHashMap<u32, SmallVec<[u32; 2]>>,
    known: FxHashSet<(u32, u32)>,
    budget: Cell<u32>,
}

pub(super) fn offset_above(offset: u32) -> u32 {
    offset.wrapping_sub(if offset % 32 == 8 { 16 } else { 8 })
}

/// It may be wrong in saying so, but not in denying it.
pub(super) fn may_write(i: &Instruction, register: Register) -> bool {
    use Opcode::*;
    let words = match (Unit::of(i.opcode), i.opcode) {
        (_, DADD | DMUL | DFMA | DMNMX) => 2,
        (Unit::Texture, _) => 4,
        _ => i.types[0].bits().div_ceil(32),
    };
    let covers =
        |first: Register| first != Register::ZERO && u32::from(register.0.wrapping_sub(first.0)) < words;
    covers(i.dst) || covers(i.dst2)
}

fn instruction_at(words: &[u64], offset: u32) -> Option<Instruction> {
    decode(*words.get(offset as usize / 8)?, offset).ok()
}

impl Ways {
    /// Takes in pairs of a source and a target, and tells whether any was new.
    pub fn learn(&mut self, transfers: impl Iterator<Item = (u32, u32)>) -> bool {
        let before = self.known.len();
        for (source, target) in transfers.filter(|&transfer| self.known.insert(transfer)) {
            self.sources.entry(target).or_default().push(source);
        }
        self.budget.set(BUDGET);
        self.known.len() > before
    }

    fn before(&self, words: &[u64], offset: u32) -> impl Iterator<Item = u32> {
        let above = instruction_at(words, offset_above(offset));
        let runs_on = above.filter(|i| Unit::of(i.opcode) != Unit::Control || i.opcode == Opcode::KIL);
        runs_on.map(|i| i.offset).into_iter().chain(self.sources.get(&offset).into_iter().flatten().copied())
    }

    pub fn is_join(&self, words: &[u64], offset: u32) -> bool {
        self.sources.contains_key(&offset) && self.before(words, offset).nth(1).is_some()
    }

    /// Whether what a register holds before `user` was written by `writer`, on every path.
    pub fn is_only_writer(&self, words: &[u64], writer: u32, register: Register, user: u32) -> bool {
        if self.sources.is_empty() {
            return true;
        }
        let (mut work, mut seen) = (vec![user], FxHashSet::from_iter([writer]));
        while let Some(offset) = work.pop() {
            for earlier in self.before(words, offset) {
                let Some(left) = self.budget.get().checked_sub(1) else { return false };
                self.budget.set(left);
                if !seen.insert(earlier) {
                    continue;
                }
                if instruction_at(words, earlier).is_some_and(|i| may_write(&i, register)) {
                    return false;
                }
                work.push(earlier);
            }
        }
        true
    }
}
