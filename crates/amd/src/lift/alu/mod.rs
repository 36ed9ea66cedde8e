//! The scalar and vector ALU.
//!
//! `scalar` and `vector` read and write registers, `operands` applies the vector modifiers, and `meaning`
//! maps opcodes to operations. The other modules build IR and know nothing of encodings.

mod anatomy;
mod bits;
mod compare;
mod division;
mod float;
mod integer;
mod lanes;
mod meaning;
mod operands;
mod pair;
mod ray;
mod relative;
mod scalar;
mod vector;

use super::{Lifted, Lifter, unsupported};
use crate::isa::{Fields, Instruction};
pub(crate) use float::Cube;
pub(crate) use ray::intersect as intersect_ray;

#[inline]
pub(crate) fn lift(l: &mut Lifter, instruction: &Instruction) -> Lifted {
    match &instruction.fields {
        Fields::Salu(salu) => scalar::lift(l, instruction, salu),
        Fields::Valu(valu) => vector::lift(l, instruction, valu),
        _ => Err(unsupported(instruction)),
    }
}
