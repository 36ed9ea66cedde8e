//! Scalar, buffer, flat and LDS memory.

use super::{Lifted, Lifter, unsupported};
use crate::isa::Instruction;

/// What the pending operations of a function refer to.
#[derive(Clone, Debug, Default)]
pub struct Accesses {}

pub(crate) fn lift(_: &mut Lifter, instruction: &Instruction) -> Lifted {
    Err(unsupported(instruction))
}
