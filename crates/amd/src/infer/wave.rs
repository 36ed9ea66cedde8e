//! Infers the wave size from the width of lane masks.

use shaderlift_input::Finding;
use shaderlift_ir::cfg::MAX_LOOP_DEPTH;

use super::cite;
use crate::flow::{Flow, ignores_sgprs, read_sgprs, written_sgprs};
use crate::isa::{EXEC_HI, EXEC_LO, Fields, Instruction, Opcode, Operand, PerOpcode, Type, VCC_LO, Valu};

/// What an instruction can show, from the weakest evidence to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    /// With no count of the high lanes, which outranks it.
    CountsLowLanes,
    /// Both words of a pair are read as numbers after a comparison.
    ReadsWideMask,
    /// The register after a mask holds something else, which a wider mask would overwrite.
    KeepsNeighbour,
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
            Self::ReadsWideMask
            | Self::CountsHighLanes
            | Self::WideMaskLogic
            | Self::WritesWideExec
            | Self::WideExec => 64,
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
}

/// `flow` is decoded as wave32, which accepts the code of both sizes.
pub(crate) fn wave_size(flow: &Flow) -> Finding<u32> {
    let mut scan = Scan::default();
    let telling = flow.instructions().filter(|instruction| {
        !ignores_sgprs(instruction)
            || matches!(instruction.opcode, Opcode::v_mbcnt_lo_u32_b32 | Opcode::v_mbcnt_hi_u32_b32)
    });
    let signs = telling.filter_map(|instruction| Some((scan.step(instruction)?, instruction)));
    let strongest = |signs: &mut dyn Iterator<Item = _>| {
        signs.min_by_key(|&(sign, _): &(Sign, _)| std::cmp::Reverse(sign))
    };
    let shown = match strongest(&mut { signs }) {
        Some(found) if found.0 >= Sign::CountsHighLanes => Some(found),
        weak => strongest(&mut neighbours(flow).into_iter().chain(weak)),
    };
    match shown {
        Some((sign, instruction)) => Finding::inferred(sign.wave_size(), cite(instruction)),
        None => Finding::assumed(64, "no lane mask shows its width"),
    }
}

fn set_of(registers: impl Iterator<Item = u8>) -> u128 {
    registers.fold(0, |set, register| set | 1 << (register & 127))
}

/// Takes the registers whose contents will be read as numbers from after an instruction to before it.
fn step_back(live: u128, instruction: &Instruction) -> u128 {
    if ignores_sgprs(instruction) {
        return live;
    }
    let numbers = read_sgprs(instruction).filter(|&(_, ty)| ty != Type::Mask);
    let read = numbers.flat_map(|(first, ty)| first..first.saturating_add(ty.dwords(false)));
    live & !set_of(written_sgprs(instruction)) | set_of(read)
}

/// What becomes of the register after each mask that a vector instruction writes.
fn neighbours(flow: &Flow) -> Vec<(Sign, &Instruction)> {
    let mask_of = |instruction: &Instruction| match instruction.fields {
        Fields::Valu(Valu { sdst: Operand::Sgpr(first @ ..=VCC_LO), .. }) => Some(first),
        _ => None,
    };
    let (blocks, mut masks) = (flow.blocks(), Vec::new());
    if flow.instructions().find_map(mask_of).is_none() {
        return Vec::new();
    }
    let has_loop = blocks.iter().any(|block| block.has_backward_edge);
    let mut at_start = vec![0; blocks.len()];
    // Blocks are in an order in which each sweep settles one more level of loops.
    for _ in 0..=MAX_LOOP_DEPTH {
        let mut changed = false;
        masks.clear();
        for (index, block) in blocks.iter().enumerate().rev() {
            let at_end = block.exit.successors().fold(0, |live, next| live | at_start[next]);
            let live = flow.instructions_of(block).rfold(at_end, |live: u128, instruction| {
                masks.extend(
                    mask_of(instruction).map(|first| (index, instruction, first, live >> first & 0b11)),
                );
                step_back(live, instruction)
            });
            changed |= std::mem::replace(&mut at_start[index], live) != live;
        }
        if !changed || !has_loop {
            break;
        }
    }
    masks.retain(|&(.., live)| live >= 0b10);
    masks.sort_by_key(|&(block, ..)| block);
    let sign =
        |(_, instruction, first, live)| match live == 0b11 && !was_just_set(flow, instruction, first + 1) {
            true => (Sign::ReadsWideMask, instruction),
            false => (Sign::KeepsNeighbour, instruction),
        };
    masks.into_iter().map(sign).collect()
}

/// Whether a register is written shortly before an instruction and not read in between, as the high
/// half of a wave32 ballot is cleared.
fn was_just_set(flow: &Flow, instruction: &Instruction, register: u8) -> bool {
    const WINDOW: u32 = 256;
    let bit = 1 << register;
    let earlier = (instruction.offset.saturating_sub(WINDOW)..instruction.offset).step_by(4).rev();
    let touching = earlier.filter_map(|offset| flow.instruction_at(offset)).find_map(|earlier| {
        let is_written = set_of(written_sgprs(earlier)) & bit != 0;
        (is_written || step_back(0, earlier) & bit != 0)
            .then_some(is_written && earlier.opcode == Opcode::s_mov_b32)
    });
    touching == Some(true)
}

impl Scan {
    fn step(&mut self, instruction: &Instruction) -> Option<Sign> {
        static KINDS: PerOpcode<(bool, bool)> = PerOpcode::new();
        let is_scalar = matches!(instruction.fields, Fields::Salu(_));
        let (is_logic, saves_exec) = KINDS.get(instruction.opcode, || {
            let name = instruction.opcode.name();
            let logic =
                ["s_and", "s_or", "s_xor", "s_xnor", "s_nand", "s_nor", "s_not", "s_cselect", "s_wqm"];
            (logic.iter().any(|prefix| name.starts_with(prefix)), name.contains("exec"))
        });
        let is_wide = instruction.info().dst.dwords(false) == 2;
        let by_width = |narrow: Sign, wide: Sign| if is_wide { wide } else { narrow };
        let mut strongest = match instruction.opcode {
            Opcode::v_mbcnt_lo_u32_b32 => Some(Sign::CountsLowLanes),
            Opcode::v_mbcnt_hi_u32_b32 => Some(Sign::CountsHighLanes),
            _ => None,
        };
        let mut note = |sign: Sign| strongest = strongest.max(Some(sign));
        if is_logic && saves_exec {
            note(by_width(Sign::NarrowSaveExec, Sign::WideExec));
        }
        for (first, ty) in read_sgprs(instruction) {
            let (bit, words) = (1u128 << (first & 127), ty.dwords(false));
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
        let written = set_of(written_sgprs(instruction));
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
        strongest
    }
}
