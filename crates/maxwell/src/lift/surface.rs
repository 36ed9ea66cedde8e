//! What a stage offers the instructions that reach outside a thread.

use shaderlift_ir::{Sampling, Type, Value};

use super::{Lifter, Variable};
use crate::attribute::{self, AttributeSet};

/// One word of the attribute space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub space: Space,
    pub address: u32,
    /// For an input, the vertex's number in its primitive. For an output, the lane that has it.
    pub vertex: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Input,
    Output,
    Patch,
}

/// The system registers whose meaning depends on the stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Identity {
    Lane,
    /// Which output control point, or which invocation of a geometry shader.
    Invocation,
    /// How many vertices the input primitive has.
    InputVertices,
}

/// A stage's side of a shader. A method gives `None` for what the stage does not have.
pub(crate) trait Surface {
    /// Builds in the entry block what the other methods share. Gives whether the thread runs.
    fn start(&mut self, l: &mut Lifter) -> Value;

    fn identity(&mut self, _: &mut Lifter, _: Identity) -> Option<Value> {
        None
    }

    /// The words that an address in a register may pick.
    fn reach(&self, _: Space) -> AttributeSet {
        AttributeSet::default()
    }

    fn load(&mut self, _: &mut Lifter, _: Place) -> Option<Value> {
        None
    }

    /// Under the lifter's guard.
    fn store(&mut self, _: &mut Lifter, _: Place, _: Value) -> Option<()> {
        None
    }

    /// An input as the hardware interpolates it, which is linearly in the window.
    fn interpolate(&mut self, _: &mut Lifter, _address: u32, _: Sampling) -> Option<Value> {
        None
    }

    /// Emits a vertex, ends a strip, or both, under the lifter's guard.
    fn emit(&mut self, _: &mut Lifter, _emits: bool, _cuts: bool) -> Option<()> {
        None
    }

    /// Builds what happens when a thread exits.
    fn finish(&mut self, _: &mut Lifter) {}
}

/// A piece of a thread's state that no instruction names.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Slot {
    /// `Bool`.
    Killed,
    /// `Bool`: the answer of the last `BAR.RED`.
    BarrierPredicate,
    /// The same as a word, or the count.
    BarrierWord,
    Clock,
    /// How many vertices a geometry shader has emitted.
    Emitted,
    /// An output attribute, by address.
    Output(u32),
}

impl Slot {
    /// One more than the highest number.
    pub(super) fn end() -> u32 {
        Self::Output(attribute::END).number()
    }

    /// Of a [`Variable`] or a slot.
    pub(super) fn type_of(number: u32) -> Type {
        let bools = Variable::Predicate(0).number()..=Self::BarrierPredicate.number();
        if bools.contains(&number) { Type::Bool } else { Type::B32 }
    }

    pub(super) fn number(self) -> u32 {
        Variable::COUNT as u32
            + match self {
                Self::Killed => 0,
                Self::BarrierPredicate => 1,
                Self::BarrierWord => 2,
                Self::Clock => 3,
                Self::Emitted => 4,
                Self::Output(address) => 5 + address / 4,
            }
    }
}
