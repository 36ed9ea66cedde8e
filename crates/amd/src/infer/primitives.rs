//! Tells an NGG shader that passes its primitives on from one that makes or culls them.

use super::stage::in_order;
use crate::flow::Flow;
use crate::isa::{Export, Fields, Flags, Instruction, Opcode, Operand, Target, Valu};

/// What a register's value is made of. A result is the greatest of its sources.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Content {
    /// Constants, scalars and edge flags, which go into packing a primitive.
    Packing,
    Indices,
    /// Memory, a vertex's data, a choice, or the bit that makes a primitive null.
    Own,
}

/// The first VGPR that starts with a vertex's data, and not a primitive's.
const FIRST_VERTEX_INPUT: usize = 5;

/// A primitive's export that is not just the vertex indices of v0 and v1, packed.
pub(super) fn own_primitive(flow: &Flow) -> Option<&Instruction> {
    let mut contents = [Content::Own; 256];
    contents[..FIRST_VERTEX_INPUT].fill(Content::Packing);
    contents[..2].fill(Content::Indices);
    in_order(flow).find(|instruction| {
        let info = instruction.info();
        let words = info.dst.dwords(false);
        let (result, words, content) = match instruction.fields {
            Fields::Export(Export { target: Target::Prim, src, .. }) => {
                return contents[usize::from(src[0])] != Content::Indices;
            }
            Fields::Valu(valu) => (valu.dst, words, computed(instruction.opcode, &valu, &contents)),
            Fields::Buffer(buffer) if info.has(Flags::LOAD) => (buffer.data, words, Content::Own),
            Fields::Image(image) if !info.has(Flags::STORE) => {
                (Operand::Vgpr(image.data), image.data_count, Content::Own)
            }
            Fields::Flat(flat) => (flat.dst, words, Content::Own),
            _ => return false,
        };
        if let Operand::Vgpr(first) = result {
            contents.iter_mut().skip(first.into()).take(words.into()).for_each(|held| *held = content);
        }
        false
    })
}

fn computed(opcode: Opcode, valu: &Valu, contents: &[Content; 256]) -> Content {
    let can_set_bits = opcode != Opcode::v_and_b32;
    let least = if opcode == Opcode::v_cndmask_b32 { Content::Own } else { Content::Packing };
    valu.src.iter().fold(least, |content, source| match *source {
        Operand::Vgpr(number) => content.max(contents[usize::from(number)]),
        Operand::Literal(0x8000_0000..) | Operand::Int(..0) if can_set_bits => Content::Own,
        _ => content,
    })
}
