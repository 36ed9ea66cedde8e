//! Texture and surface instructions. Each becomes a pending image access, whose image and sampler
//! are both named by one handle.

mod request;
mod sample;
mod surface;

use shaderlift_ir::{Op, Type, Value};
use shaderlift_resources::image::{Access, Dim, Operands, PENDING};

use super::{Lifted, Lifter, unsupported};
use crate::isa::{Dimension, Instruction, Opcode};
pub use request::Request;

/// The access of the pending operation with this `aux`.
pub fn access(aux: u32) -> Access {
    Request::decode(aux).access
}

pub(crate) fn lift(l: &mut Lifter, i: &Instruction) -> Lifted {
    use Opcode::*;
    match i.opcode {
        SUATOM | SULD | SURED | SUST => surface::lift(l, i)?,
        TXQ => sample::query(l, i)?,
        TXA | STP => return Err(unsupported(i)),
        _ => sample::lift(l, i)?,
    }
    super::memory::report_resident(l, i);
    Ok(())
}

fn dim(i: &Instruction) -> Option<Dim> {
    Some(match i.dimension {
        Dimension::D1 | Dimension::Buffer => Dim::D1,
        Dimension::Array1D => Dim::D1Array,
        Dimension::D2 => Dim::D2,
        Dimension::Array2D => Dim::D2Array,
        Dimension::D3 => Dim::D3,
        Dimension::Cube | Dimension::ArrayCube => Dim::Cube,
        Dimension::Array3D => return None,
    })
}

/// How many coordinates address one layer.
const fn axes(dim: Dim) -> usize {
    match dim {
        Dim::D1 | Dim::D1Array => 1,
        Dim::D3 | Dim::Cube => 3,
        _ => 2,
    }
}

fn bound_handle(l: &mut Lifter, index: u32) -> Value {
    l.constant(l.machine.texture_handle_slot, 4 * index)
}

/// Adds the pending operation, and gives its four results.
fn perform(l: &mut Lifter, request: Request, handle: Value, mut operands: Operands<Value>) -> [Value; 4] {
    (operands.guard, operands.image[0], operands.sampler[0]) = (l.guard, handle, handle);
    let op = if request.access.operation.writes() { Op::PendingWrite } else { Op::PendingRead };
    let tuple = l.b.list(op, Type::Tuple, PENDING, request.encode(), &operands.to_array());
    [0, 1, 2, 3].map(|component| l.b.extract(tuple, component))
}
