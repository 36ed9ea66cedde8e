//! One warp's registers, and what it knows of its place in the launch.

use shaderlift_maxwell::isa::{Predicate, Register};
use shaderlift_maxwell::lift::Variable;

use super::LANES;
use super::stack::Flow;
use crate::gpu::JUNK;
use crate::wave::{MAX_LANES, Row, mask_of};

/// The row in which a routine leaves its instruction's guard.
pub(super) const GUARD: usize = Variable::COUNT;

/// What the system registers tell.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub group: [u32; 3],
    /// The number of lane 0 in its workgroup.
    pub first_thread: u32,
    /// How many vertices the input primitive has.
    pub corners: u32,
}

/// Of the threads that reach a barrier, how many there are and how many have a true predicate.
#[derive(Clone, Copy, Default)]
pub(super) struct Votes {
    pub cast: u32,
    pub ayes: u32,
}

/// What a barrier makes of the votes.
pub(super) type Reduction = fn(Votes) -> u32;

pub(super) struct Warp {
    pub flow: Flow,
    pub registers: Vec<Row>,
    /// The lanes that run only for the sake of their quads.
    pub helpers: u32,
    /// Local memory, a word of every lane at a time, as far as it has been reached.
    pub local: Vec<[[u8; 4]; LANES]>,
    pub place: Place,
    /// Present while it waits at a barrier, with its own votes.
    pub barrier: Option<(Votes, Reduction)>,
    /// The result of its last barrier.
    pub reduction: u32,
}

impl Warp {
    /// A warp whose first `lanes`, one at least, are active.
    pub fn new(lanes: usize, place: Place) -> Self {
        let mut registers = vec![[JUNK; MAX_LANES]; GUARD + 1];
        registers[Variable::Predicate(0).number() as usize..].fill([1; MAX_LANES]);
        Warp {
            flow: Flow::new(u32::MAX >> (LANES - lanes)),
            registers,
            helpers: 0,
            local: Vec::new(),
            place,
            barrier: None,
            reduction: 0,
        }
    }

    pub fn is_running(&self) -> bool {
        self.flow.active != 0 && self.barrier.is_none()
    }

    pub fn read(&self, register: Register, lane: usize) -> u32 {
        if register == Register::ZERO { 0 } else { self.registers[usize::from(register.0)][lane] }
    }

    pub fn write(&mut self, register: Register, lane: usize, value: u32) {
        if register != Register::ZERO {
            self.registers[usize::from(register.0)][lane] = value;
        }
    }

    /// The lanes in which a predicate holds.
    pub fn mask(&self, predicate: Predicate) -> u32 {
        let set = row_of(predicate).map_or(u32::MAX, |row| mask_of(&self.registers[row][..LANES]) as u32);
        if predicate.negated { !set } else { set }
    }

    pub fn set_predicate(&mut self, predicate: Predicate, lane: usize, value: bool) {
        if let Some(row) = row_of(predicate) {
            self.registers[row][lane] = value.into();
        }
    }
}

fn row_of(predicate: Predicate) -> Option<usize> {
    (predicate.index != Predicate::TRUE.index).then(|| Variable::Predicate(predicate.index).number() as usize)
}
