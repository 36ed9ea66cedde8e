//! Tells an NGG shader that passes its primitives on from one that makes them.

use super::stage::in_order;
use crate::flow::Flow;
use crate::isa::{Export, Fields, Flags, Instruction, Operand, Target};

/// A primitive's export that owes nothing to the vertex indices in v0 and v1.
pub(super) fn own_primitive(flow: &Flow) -> Option<&Instruction> {
    let mut has_indices = [false; 256];
    has_indices[..2].fill(true);
    in_order(flow).find(|instruction| {
        let info = instruction.info();
        let (result, inherits) = match instruction.fields {
            Fields::Export(Export { target: Target::Prim, src, .. }) => {
                return !has_indices[usize::from(src[0])];
            }
            Fields::Valu(valu) => {
                let holds =
                    |source: &Operand| matches!(*source, Operand::Vgpr(at) if has_indices[usize::from(at)]);
                (valu.dst, valu.src.iter().any(holds))
            }
            Fields::Buffer(buffer) if info.has(Flags::LOAD) => (buffer.data, false),
            Fields::Flat(flat) => (flat.dst, false),
            _ => return false,
        };
        if let Operand::Vgpr(first) = result {
            let written = has_indices.iter_mut().skip(first.into()).take(info.dst.dwords(false).into());
            written.for_each(|holds| *holds = inherits);
        }
        false
    })
}
