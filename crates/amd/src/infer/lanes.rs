//! Tells whether a vertex or pixel shader can notice which lanes of its wave are in use.

use std::cell::LazyCell;

use smallvec::SmallVec;

use crate::flow::{Flow, written_sgprs};
use crate::isa::{EXEC_LO, Fields, Flags, Instruction, Opcode, Operand, Salu, Swizzle, Type, Valu};

/// The first instruction that reads other lanes or may count them, apart from the reloading of spilled SGPRs.
pub(crate) fn cross_lane_work(flow: &Flow) -> Option<&Instruction> {
    use Opcode::*;
    let holds_spills = LazyCell::new(|| {
        let mut holds_spills = [false; 256];
        for instruction in flow.instructions().filter(|instruction| instruction.opcode == v_writelane_b32) {
            if let Fields::Valu(Valu { dst: Operand::Vgpr(dst), .. }) = instruction.fields {
                holds_spills[usize::from(dst)] = true;
            }
        }
        holds_spills
    });
    let mut at_start = SmallVec::<[u128; 16]>::from_elem(u128::MAX, flow.blocks().len());
    *at_start.first_mut()? = EXEC;
    for (index, block) in flow.blocks().iter().enumerate() {
        let mut copies = ExecCopies(at_start[index]);
        let found =
            flow.instructions_of(block).find(|instruction| match (instruction.opcode, &instruction.fields) {
                (v_readlane_b32, Fields::Valu(Valu { src: [Operand::Vgpr(source), lane, _], .. })) => {
                    copies.mark(instruction, false);
                    !holds_spills[usize::from(*source)] || matches!(lane, Operand::Sgpr(_))
                }
                (
                    v_permlane16_b32 | v_permlanex16_b32 | ds_swizzle_b32 | ds_permute_b32 | ds_bpermute_b32,
                    _,
                ) => true,
                (s_bcnt0_i32_b32 | s_bcnt0_i32_b64 | s_bcnt1_i32_b32 | s_bcnt1_i32_b64, _) => true,
                (_, Fields::Valu(valu)) => {
                    matches!(valu.swizzle, Swizzle::Dpp16(_) | Swizzle::Dpp8(_))
                        || copies.is_number_in_vector(instruction, valu)
                }
                (_, Fields::Salu(salu)) => copies.is_number_in_scalar(instruction, salu),
                (_, Fields::Smem(_)) => {
                    copies.mark(instruction, false);
                    false
                }
                _ => false,
            });
        if found.is_some() {
            return found;
        }
        block.exit.successors().for_each(|next| at_start[next] &= copies.0);
    }
    None
}

/// A bit for each scalar register that holds EXEC, or a mask made from it, on every path.
struct ExecCopies(u128);

const EXEC: u128 = 0b11 << EXEC_LO;

impl ExecCopies {
    fn include(&self, operand: Operand) -> bool {
        matches!(operand, Operand::Sgpr(number) if self.0 >> (number & 127) & 1 != 0)
    }

    fn mark(&mut self, instruction: &Instruction, is_copy: bool) {
        if is_copy || self.0 != EXEC {
            let written = written_sgprs(instruction).fold(0, |set, number| set | 1 << (number & 127));
            self.0 = if is_copy { self.0 | written } else { self.0 & !written | EXEC };
        }
    }

    fn is_number_in_vector(&mut self, instruction: &Instruction, valu: &Valu) -> bool {
        use Opcode::*;
        let is_number =
            |index: usize| self.include(valu.src[index]) && instruction.info().src[index] != Type::Mask;
        // The first lane has none below it, whatever the mask, and a spilled mask is still one.
        let reads_number = (0..3).any(is_number)
            && !matches!(instruction.opcode, v_mbcnt_lo_u32_b32 | v_mbcnt_hi_u32_b32 | v_writelane_b32);
        if valu.sdst != Operand::None || matches!(valu.dst, Operand::Sgpr(_)) {
            self.mark(instruction, false);
        }
        reads_number
    }

    fn is_number_in_scalar(&mut self, instruction: &Instruction, salu: &Salu) -> bool {
        let sets_exec = instruction.info().has(Flags::SETS_EXEC);
        let reads_copy = salu.src.iter().any(|&source| self.include(source));
        self.mark(instruction, sets_exec || reads_copy);
        reads_copy && !sets_exec && !keeps_a_mask_whole(instruction)
    }
}

fn keeps_a_mask_whole(instruction: &Instruction) -> bool {
    use Opcode::*;
    match instruction.opcode {
        s_mov_b32 | s_cmov_b32 | s_cselect_b32 | s_not_b32 | s_wqm_b32 | s_and_b32 | s_or_b32 | s_xor_b32 => {
            true
        }
        s_mov_b64 | s_cmov_b64 | s_cselect_b64 | s_not_b64 | s_wqm_b64 | s_and_b64 | s_or_b64 | s_xor_b64 => {
            true
        }
        s_andn2_b32 | s_orn2_b32 | s_nand_b32 | s_nor_b32 | s_xnor_b32 => true,
        s_andn2_b64 | s_orn2_b64 | s_nand_b64 | s_nor_b64 | s_xnor_b64 => true,
        s_cmp_eq_u32 | s_cmp_lg_u32 => !instruction.wave64,
        s_cmp_eq_u64 | s_cmp_lg_u64 => true,
        _ => false,
    }
}
