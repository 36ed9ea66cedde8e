//! Infers the wave size from the width of lane masks.

use shaderlift_input::Finding;

use super::cite;
use crate::flow::{Flow, read_sgprs, written_sgprs};
use crate::isa::{EXEC_HI, EXEC_LO, Fields, Instruction, Opcode, Operand, Type};

/// What an instruction can show, from the weakest evidence to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    CountsHighLanes,
    NarrowMaskLogic,
    WideMaskLogic,
    /// Wave32 code too may write a 64-bit result to EXEC.
    WritesWideExec,
    NarrowExec,
    WideExec,
    NarrowSaveExec,
    /// A pair must start at an even register.
    OddMask,
}

impl Sign {
    fn wave_size(self) -> u32 {
        match self {
            Self::CountsHighLanes | Self::WideMaskLogic | Self::WritesWideExec | Self::WideExec => 64,
            _ => 32,
        }
    }
}

/// What has been seen of each scalar register, as bit sets, going through the code in order.
#[derive(Default)]
struct Scan {
    holds_mask: u128,
    from_narrow_logic: u128,
    from_wide_logic: u128,
    ever_mask: u128,
    ever_read: u128,
}

/// `flow` is decoded as wave32, which accepts the code of both sizes.
pub(crate) fn wave_size(flow: &Flow) -> Finding<u32> {
    let mut scan = Scan::default();
    let signs = flow.instructions().filter_map(|instruction| Some((scan.step(instruction)?, instruction)));
    match signs.min_by_key(|&(sign, _)| std::cmp::Reverse(sign)) {
        Some((sign, instruction)) => Finding::inferred(sign.wave_size(), cite(instruction)),
        None if scan.ever_mask << 1 & scan.ever_read != 0 => {
            Finding::assumed(32, "a 64-bit mask might overwrite a register that is in use")
        }
        None => Finding::assumed(64, "no lane mask shows its width"),
    }
}

impl Scan {
    fn step(&mut self, instruction: &Instruction) -> Option<Sign> {
        let name = instruction.opcode.name();
        let is_scalar = matches!(instruction.fields, Fields::Salu(_));
        let is_logic = is_scalar
            && ["s_and", "s_or", "s_xor", "s_xnor", "s_nand", "s_nor", "s_not", "s_cselect", "s_wqm"]
                .iter()
                .any(|prefix| name.starts_with(prefix));
        let is_wide = instruction.info().dst.dwords(false) == 2;
        let by_width = |narrow: Sign, wide: Sign| if is_wide { wide } else { narrow };
        let mut strongest =
            (instruction.opcode == Opcode::v_mbcnt_hi_u32_b32).then_some(Sign::CountsHighLanes);
        let mut note = |sign: Sign| strongest = strongest.max(Some(sign));
        if is_logic && name.contains("exec") {
            note(by_width(Sign::NarrowSaveExec, Sign::WideExec));
        }
        for (first, ty) in read_sgprs(instruction) {
            let (bit, words) = (1u128 << (first & 127), ty.dwords(false));
            self.ever_read |= bit.wrapping_mul((1 << words) - 1);
            match (first, ty) {
                (_, Type::Mask) if first % 2 == 1 => note(Sign::OddMask),
                (_, Type::Mask) if self.from_wide_logic & bit != 0 => note(Sign::WideMaskLogic),
                (_, Type::Mask) if self.from_narrow_logic & bit != 0 => note(Sign::NarrowMaskLogic),
                (_, Type::Mask) => {}
                (EXEC_HI, _) => note(Sign::WideExec),
                (EXEC_LO, _) => note(if words == 2 { Sign::WideExec } else { Sign::NarrowExec }),
                _ if is_logic && self.holds_mask & bit != 0 => {
                    note(by_width(Sign::NarrowMaskLogic, Sign::WideMaskLogic))
                }
                _ => {}
            }
        }
        let written = written_sgprs(instruction).fold(0u128, |set, register| set | 1 << (register & 127));
        let mask = match instruction.fields {
            Fields::Valu(valu) => valu.sdst,
            _ => Operand::None,
        };
        let mask = match mask {
            Operand::Sgpr(first) if first % 2 == 1 => return Some(Sign::OddMask),
            Operand::Sgpr(first @ ..EXEC_LO) => 1 << first,
            _ => 0,
        };
        match written >> EXEC_LO {
            0b01 if is_scalar => note(Sign::NarrowExec),
            0b10 => note(Sign::WideExec),
            0b11 => note(Sign::WritesWideExec),
            _ => {}
        }
        let if_logic = |width_matches: bool| if is_logic && width_matches { written } else { 0 };
        self.holds_mask = self.holds_mask & !written | mask;
        self.from_narrow_logic = self.from_narrow_logic & !written | if_logic(!is_wide);
        self.from_wide_logic = self.from_wide_logic & !written | if_logic(is_wide);
        self.ever_mask |= mask;
        strongest
    }
}
