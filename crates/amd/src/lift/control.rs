//! Program control: branches, hints, barriers, messages and hardware registers.

use shaderlift_ir::{Code, Diagnostic, Fence, Op, Value};

use super::{FloatMode, Lifter, Message, PRIVATE_APERTURE, Register, SHARED_APERTURE, Slot};
use crate::isa::{EXEC_HI, EXEC_LO, Encoding, Instruction, Opcode, Operand, Salu, Type};

/// Where a wave goes after an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    Next,
    /// To [`Instruction::branch_target`] if the Boolean holds, else to the next instruction.
    Branch(Value),
    /// To a guest address, given as its low and high words.
    Jump([Value; 2]),
    End,
}

const MODE: u16 = 1;
const SH_MEM_BASES: u16 = 15;
const FLAT_SCR_LO: u16 = 20;
const FLAT_SCR_HI: u16 = 21;
/// `HW_ID1` and `HW_ID2` say where a wave runs, and `SHADER_CYCLES` when.
const WHERE_AND_WHEN: [u16; 3] = [23, 24, 29];

/// Some bits of a hardware register, as `s_getreg` and `s_setreg` name them.
struct HardwareField {
    register: u16,
    first: u32,
    width: u32,
}

impl HardwareField {
    fn new(imm: u16) -> Self {
        let first = u32::from(imm >> 6 & 31);
        HardwareField { register: imm & 63, first, width: (u32::from(imm >> 11) + 1).min(32 - first) }
    }

    fn mask(&self) -> u32 {
        u32::MAX >> (32 - self.width) << self.first
    }
}

pub(super) fn handles(instruction: &Instruction) -> bool {
    use Opcode::*;
    instruction.encoding == Encoding::Sopp
        || matches!(
            instruction.opcode,
            s_getpc_b64
                | s_setpc_b64
                | s_swappc_b64
                | s_call_b64
                | s_rfe_b64
                | s_getreg_b32
                | s_setreg_b32
                | s_setreg_imm32_b32
                | s_version
                | s_waitcnt_vscnt
                | s_waitcnt_vmcnt
                | s_waitcnt_expcnt
                | s_waitcnt_lgkmcnt
                | s_subvector_loop_begin
                | s_subvector_loop_end
        )
}

#[inline(never)]
pub(super) fn lift(l: &mut Lifter, instruction: &Instruction, salu: &Salu) -> Result<Transfer, Diagnostic> {
    use Opcode::*;
    match instruction.opcode {
        s_endpgm | s_endpgm_ordered_ps_done => return Ok(Transfer::End),
        s_branch => return Ok(Transfer::Branch(Value::TRUE)),
        s_cbranch_scc1 | s_cbranch_vccz | s_cbranch_execz => {
            return Ok(Transfer::Branch(status(l, instruction.opcode)));
        }
        s_cbranch_scc0 | s_cbranch_vccnz | s_cbranch_execnz => {
            let opposite = status(l, instruction.opcode);
            return Ok(Transfer::Branch(l.b.not(opposite)));
        }
        s_subvector_loop_begin => return Ok(Transfer::Branch(begin_subvector(l, salu.dst))),
        s_subvector_loop_end => return Ok(Transfer::Branch(end_subvector(l, salu.dst))),
        s_getpc_b64 => link(l, instruction, salu.dst),
        s_call_b64 => {
            link(l, instruction, salu.dst);
            return Ok(Transfer::Branch(Value::TRUE));
        }
        s_setpc_b64 | s_swappc_b64 => {
            let target = l.read_pair(salu.src[0], Type::B64);
            if instruction.opcode == s_swappc_b64 {
                link(l, instruction, salu.dst);
            }
            return Ok(Transfer::Jump(target));
        }
        s_barrier => {
            l.b.barrier(Fence::ALL);
        }
        s_sendmsg => send_message(l, salu.imm)?,
        s_getreg_b32 => get_register(l, salu)?,
        s_setreg_b32 | s_setreg_imm32_b32 => set_register(l, salu)?,
        s_round_mode => set_mode(l, 0x0f, salu.imm.into()),
        s_denorm_mode => set_mode(l, 0xf0, u32::from(salu.imm) << 4),
        s_trap | s_rfe_b64 | s_sethalt | s_setkill | s_sendmsghalt | s_endpgm_saved | s_code_end => {
            let message = format!("{} belongs to traps and debugging", instruction.opcode.name());
            return Err(Diagnostic::error(Code::UnsupportedInstruction, message)
                .help("bring a build of the shader without assertions or breakpoints"));
        }
        // The rest wait, prefetch, trace, or branch only under a debugger.
        _ => {}
    }
    Ok(Transfer::Next)
}

/// The status bit that a conditional branch tests: SCC, VCCZ or EXECZ.
fn status(l: &mut Lifter, opcode: Opcode) -> Value {
    match opcode {
        Opcode::s_cbranch_scc0 | Opcode::s_cbranch_scc1 => l.scc(),
        Opcode::s_cbranch_vccz | Opcode::s_cbranch_vccnz => l.vccz(),
        _ => l.execz(),
    }
}

/// Writes the address of the next instruction.
fn link(l: &mut Lifter, instruction: &Instruction, dst: Operand) {
    let distance = l.displacement.wrapping_add(instruction.end().into());
    let [base_low, base_high] = [0, 1].map(|half| l.b.input(Op::CodeAddress, half));
    let low = l.b.iadd_imm(base_low, distance as u32);
    let carried = l.b.ult_imm(low, distance as u32);
    let carry = l.b.bool_to_word(carried);
    let high = l.b.iadd_imm(base_high, (distance >> 32) as u32);
    let high = l.b.iadd(high, carry);
    l.write_pair(dst, [low, high]);
}

/// Starts the pass over the low half of the wave, and says whether there is nothing to run.
fn begin_subvector(l: &mut Lifter, saved: Operand) -> Value {
    let skip = l.execz();
    let (low, high, old) = (l.sgpr(EXEC_LO), l.sgpr(EXEC_HI), l.read(saved, Type::B32));
    let only_high = l.b.ieq(low, Value::ZERO);
    let parked = l.b.select(only_high, Value::ZERO, high);
    let parked = l.b.select(skip, old, parked);
    let high = l.b.select(only_high, high, Value::ZERO);
    l.write(saved, parked);
    l.write_pair(Operand::EXEC, [low, high]);
    skip
}

/// Ends a pass, and says whether the high half is still to run.
fn end_subvector(l: &mut Lifter, saved: Operand) -> Value {
    let (low, high, parked) = (l.sgpr(EXEC_LO), l.sgpr(EXEC_HI), l.read(saved, Type::B32));
    let in_low_pass = l.b.ieq(high, Value::ZERO);
    let has_parked = l.b.ine(parked, Value::ZERO);
    let again = l.b.and(in_low_pass, has_parked);
    let kept_low = l.b.select(in_low_pass, low, parked);
    let exec = [l.b.select(again, Value::ZERO, kept_low), l.b.select(again, parked, high)];
    let parked = l.b.select(again, low, parked);
    l.write(saved, parked);
    l.write_pair(Operand::EXEC, exec);
    again
}

fn send_message(l: &mut Lifter, imm: u16) -> Result<(), Diagnostic> {
    let message = Message::from_immediate(imm).ok_or_else(|| {
        Diagnostic::error(Code::UnsupportedInstruction, format!("s_sendmsg {imm:#x} is for the system"))
            .help("only the messages of geometry stages are translated; bring a build without debugging")
    })?;
    let (guard, payload) = match message {
        Message::Allocate => (Value::TRUE, l.m0()),
        Message::Geometry { .. } => (l.exec(), Value::ZERO),
        Message::Done => return Ok(()),
    };
    l.b.output(Slot::Message(message).number(), guard, payload);
    Ok(())
}

fn unknown_register(verb: &str, register: u16) -> Diagnostic {
    let message = format!("{verb} hardware register {register} has no meaning on the host");
    Diagnostic::error(Code::UnsupportedInstruction, message)
        .help("bring a build of the shader without debugging")
}

fn get_register(l: &mut Lifter, salu: &Salu) -> Result<(), Diagnostic> {
    let field = HardwareField::new(salu.imm);
    let whole = match field.register {
        MODE => l.b.u32(l.machine.float_mode.0.into()),
        SH_MEM_BASES => l.b.u32(SHARED_APERTURE | PRIVATE_APERTURE >> 16),
        FLAT_SCR_LO => l.get(Register::FlatScratchLow),
        FLAT_SCR_HI => l.get(Register::FlatScratchHigh),
        register if WHERE_AND_WHEN.contains(&register) => {
            let message = "the host does not say where or when a wave runs, so this reads as zero";
            l.report(
                Diagnostic::warning(Code::Approximated, message).help("check what the shader does with it"),
            );
            Value::ZERO
        }
        register => return Err(unknown_register("reading", register)),
    };
    let bits = l.b.field(whole, field.first, field.width);
    l.write(salu.dst, bits);
    Ok(())
}

fn set_register(l: &mut Lifter, salu: &Salu) -> Result<(), Diagnostic> {
    let field = HardwareField::new(salu.imm);
    let value = l.read(salu.src[0], Type::B32);
    let placed = l.b.shl_imm(value, field.first);
    let register = match (field.register, l.b.function.word(placed)) {
        (FLAT_SCR_LO, _) => Register::FlatScratchLow,
        (FLAT_SCR_HI, _) => Register::FlatScratchHigh,
        (MODE, Some(bits)) => {
            set_mode(l, field.mask(), bits);
            return Ok(());
        }
        (MODE, None) => {
            let message = "the float mode is set to a computed value, and is taken as unchanged";
            l.report(
                Diagnostic::warning(Code::Approximated, message).help("compare results with a tolerance"),
            );
            return Ok(());
        }
        (register, _) => return Err(unknown_register("writing", register)),
    };
    let old = l.get(register);
    let (kept, changed) = (l.b.and_imm(old, !field.mask()), l.b.and_imm(placed, field.mask()));
    let merged = l.b.or(kept, changed);
    l.set(register, merged);
    Ok(())
}

fn set_mode(l: &mut Lifter, mask: u32, bits: u32) {
    const FP16_OVFL: u32 = 1 << 23;
    if bits & mask & FP16_OVFL != 0 {
        l.report(FloatMode::overflow_warning());
    }
    let old = l.machine.float_mode;
    let new = FloatMode(((u32::from(old.0) & !mask | bits & mask) & FloatMode::BITS) as u16);
    l.machine.float_mode = new;
    if let Some(warning) = old.rounding_warning(new) {
        l.report(warning);
    }
}
