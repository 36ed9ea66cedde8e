//! The scalar and vector ALU.

use super::{Lifted, Lifter, unsupported};
use crate::isa::Instruction;

pub(crate) fn lift(_: &mut Lifter, instruction: &Instruction) -> Lifted {
    Err(unsupported(instruction))
}
