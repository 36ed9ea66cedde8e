//! Tells an NGG shader that passes its primitives on from one that makes or culls them.

use super::stage::in_order;
use crate::flow::{Flow, written_sgprs};
use crate::isa::{EXEC_LO, Export, Fields, Flags, Instruction, Opcode, Operand, Salu, Target, VCC_LO, Valu};

/// What a register's value is made of. A result is the greatest of its sources.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Content {
    /// Constants, the wave's counts and edge flags, which go into packing a primitive.
    Packing,
    Indices,
    /// Memory, user data, a vertex's data, a choice, or the bit that makes a primitive null.
    Own,
}

/// The first VGPR that starts with a vertex's data, and not a primitive's.
const FIRST_VERTEX_INPUT: usize = 5;
const FIRST_USER_SGPR: usize = 8;

struct Contents {
    vgprs: [Content; 256],
    /// A mask counts as its low word.
    sgprs: [Content; 256],
    scc: Content,
    /// The furthest offset to which a branch on the shader's own data may have skipped.
    skipped_to: i64,
}

/// A primitive's export that is not just the vertex indices of v0 and v1, packed, for every primitive.
pub(super) fn own_primitive(flow: &Flow) -> Option<&Instruction> {
    let mut contents =
        Contents { vgprs: [Content::Own; _], sgprs: [Content::Own; _], scc: Content::Packing, skipped_to: 0 };
    contents.vgprs[..FIRST_VERTEX_INPUT].fill(Content::Packing);
    contents.vgprs[..2].fill(Content::Indices);
    contents.sgprs[..FIRST_USER_SGPR].fill(Content::Packing);
    contents.sgprs[usize::from(EXEC_LO)] = Content::Packing;
    let mut may_end_early = false;
    let mut instructions = in_order(flow);
    for _ in
        in_order(flow).filter(|it| matches!(it.fields, Fields::Export(Export { target: Target::Prim, .. })))
    {
        let (export, source) = instructions.find_map(|instruction| match instruction.fields {
            Fields::Export(Export { target: Target::Prim, src, .. }) => Some((instruction, src[0])),
            _ => {
                may_end_early |= instruction.opcode == Opcode::s_endpgm && contents.skipped_to > 0;
                contents.follow(instruction);
                None
            }
        })?;
        let may_be_skipped =
            may_end_early || contents.skipped_to > export.offset.into() || contents.exec() == Content::Own;
        if may_be_skipped || contents.vgprs[usize::from(source)] != Content::Indices {
            return Some(export);
        }
    }
    None
}

impl Contents {
    fn exec(&self) -> Content {
        self.sgprs[usize::from(EXEC_LO)]
    }

    fn of(&self, operand: Operand) -> Content {
        match operand {
            Operand::Vgpr(number) => self.vgprs[usize::from(number)],
            Operand::Sgpr(number) => self.sgprs[usize::from(number)],
            _ => Content::Packing,
        }
    }

    fn follow(&mut self, instruction: &Instruction) {
        let info = instruction.info();
        let words = info.dst.dwords(false);
        let (result, words, content) = match instruction.fields {
            Fields::Valu(valu) => (valu.dst, words, self.computed(instruction.opcode, &valu)),
            Fields::Salu(salu) => (Operand::None, 0, self.follow_scalar(instruction, &salu)),
            Fields::Smem(_) => (Operand::None, 0, Content::Own),
            Fields::Buffer(buffer) if info.has(Flags::LOAD) => (buffer.data, words, Content::Own),
            Fields::Image(image) if !info.has(Flags::STORE) => {
                (Operand::Vgpr(image.data), image.data_count, Content::Own)
            }
            Fields::Flat(flat) => (flat.dst, words, Content::Own),
            _ => return,
        };
        if let Operand::Vgpr(first) = result {
            self.vgprs.iter_mut().skip(first.into()).take(words.into()).for_each(|held| *held = content);
        }
        // A scalar that depends on the indices is a judgement of the primitive.
        let scalar = if content == Content::Packing { content } else { Content::Own };
        written_sgprs(instruction).for_each(|number| self.sgprs[usize::from(number)] = scalar);
    }

    fn computed(&self, opcode: Opcode, valu: &Valu) -> Content {
        let can_set_bits = opcode != Opcode::v_and_b32;
        let least = if opcode == Opcode::v_cndmask_b32 { Content::Own } else { self.exec() };
        valu.src.iter().fold(least, |content, &source| match source {
            Operand::Literal(0x8000_0000..) | Operand::Int(..0)
                if can_set_bits
                    && !matches!(opcode, Opcode::v_mbcnt_lo_u32_b32 | Opcode::v_mbcnt_hi_u32_b32) =>
            {
                Content::Own
            }
            _ => content.max(self.of(source)),
        })
    }

    /// Gives the content of the instruction's result.
    fn follow_scalar(&mut self, instruction: &Instruction, salu: &Salu) -> Content {
        use Opcode::*;
        let [x, y] = salu.src.map(|source| self.of(source));
        let (sources, exec) = (x.max(y), self.exec());
        if let Some(target) = instruction.branch_target() {
            let condition = match instruction.opcode {
                s_cbranch_scc0 | s_cbranch_scc1 => self.scc,
                s_cbranch_vccz | s_cbranch_vccnz => self.sgprs[usize::from(VCC_LO)],
                s_cbranch_execz | s_cbranch_execnz => exec,
                // The jump over an `else` belongs to the branch that it is inside of.
                _ if self.skipped_to > instruction.offset.into() => Content::Own,
                _ => Content::Packing,
            };
            self.skipped_to = self.skipped_to.max(if condition == Content::Own { target } else { 0 });
            return condition;
        }
        let is_comparison = salu.dst == Operand::None && salu.src[1] != Operand::None;
        let is_chosen = self.skipped_to > instruction.offset.into();
        let result = match instruction.opcode {
            // This ends a divergent region.
            s_or_b32 | s_or_b64 if salu.dst == Operand::EXEC => x.min(y),
            s_cselect_b32 | s_cselect_b64 | s_cmov_b32 | s_cmov_b64 | s_cmovk_i32 => sources.max(self.scc),
            s_brev_b32 => Content::Own,
            s_mov_b32 if matches!(salu.src[0], Operand::Literal(0x8000_0000..)) => Content::Own,
            _ if sources.max(exec) == Content::Own && instruction.info().has(Flags::SETS_EXEC) => {
                self.sgprs[usize::from(EXEC_LO)] = Content::Own;
                exec
            }
            _ if is_chosen && salu.dst != Operand::EXEC => Content::Own,
            _ => sources,
        };
        self.scc = if is_comparison { sources } else { self.scc.max(sources) };
        result
    }
}
