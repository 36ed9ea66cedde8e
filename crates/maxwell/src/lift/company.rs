//! Keeps, for votes, the lanes that the hardware runs together with this one.
//!
//! A host brings lanes together wherever their paths meet. The hardware does so only when they pop an entry of
//! its stack. So each depth of the stack has a mask: a push copies it, a branch narrows it, and a pop goes back
//! to the one below. Masks that no vote reads are dead code.

use shaderlift_ir::{Value, Variables};

use super::{Lifter, Slot};
use crate::flow::MAX_DEPTH;

fn variable(depth: u32) -> u32 {
    Slot::end() + depth
}

impl Lifter<'_> {
    /// Comes before any variable is written.
    pub(super) fn start_company(&mut self) {
        self.variables = Variables::new(variable(MAX_DEPTH + 1), Slot::type_of);
        self.variables.write(variable(0), Value::ONES);
        self.depth = Some(0);
    }

    /// All ones where no mask is kept.
    pub(super) fn company(&mut self) -> Value {
        self.depth.map_or(Value::ONES, |depth| self.variables.read(self.b.function, variable(depth)))
    }

    /// The lanes at one depth start afresh at the next.
    pub(super) fn push_company(&mut self, depth: u32) {
        if self.depth.is_some() {
            let company = self.variables.read(self.b.function, variable(depth));
            self.variables.write(variable(depth + 1), company);
        }
    }

    /// Each lane keeps the company of those that have the same `choice`.
    pub(super) fn part_company(&mut self, choice: Value) {
        let Some(depth) = self.depth else { return };
        // A lane that has left for an outer entry is in neither ballot.
        let (company, opposite) = (self.company(), self.b.not(choice));
        let [ayes, noes] = [choice, opposite].map(|vote| self.b.ballot(vote, 0));
        let alike = self.b.select(choice, ayes, noes);
        let narrowed = self.b.and(company, alike);
        self.variables.write(variable(depth), narrowed);
    }
}
