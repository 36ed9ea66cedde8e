//! Prints scalar instructions.

use std::fmt;

use super::immediate::{Dependencies, HardwareRegister, Message, Version, Wait};
use super::{Printer, inline_equal};
use crate::isa::{Encoding, Flags, Opcode, Operand, Salu, Smem, Type};

impl Printer<'_> {
    pub(super) fn salu(&mut self, salu: &Salu) -> fmt::Result {
        match self.instruction.encoding {
            Encoding::Sopk => self.sopk(salu),
            Encoding::Sopp => self.sopp(salu.imm),
            _ => {
                self.operand(salu.dst, self.info.dst)?;
                self.operand(salu.src[0], self.info.src[0])?;
                self.operand(salu.src[1], self.info.src[1])
            }
        }
    }

    fn sopk(&mut self, salu: &Salu) -> fmt::Result {
        let imm = salu.imm;
        match self.instruction.opcode {
            Opcode::s_version => return self.item(Version(imm)),
            Opcode::s_setreg_b32 | Opcode::s_setreg_imm32_b32 => {
                self.item(HardwareRegister(imm, self.instruction.chip))?;
                let value = match salu.src[0] {
                    Operand::Literal(word) => inline_equal(word, Type::B32),
                    _ => None,
                };
                return self.operand(value.unwrap_or(salu.src[0]), Type::B32);
            }
            _ if salu.dst == Operand::None => self.operand(salu.src[0], Type::B32)?,
            _ => self.operand(salu.dst, self.info.dst)?,
        }
        match self.instruction.opcode {
            Opcode::s_getreg_b32 => self.item(HardwareRegister(imm, self.instruction.chip)),
            _ if self.info.has(Flags::BRANCH) => self.item(imm),
            _ => self.item(format_args!("{imm:#x}")),
        }
    }

    fn sopp(&mut self, imm: u16) -> fmt::Result {
        use Opcode::*;
        match self.instruction.opcode {
            _ if self.info.has(Flags::NO_IMMEDIATE) => Ok(()),
            s_endpgm if imm == 0 => Ok(()),
            s_waitcnt => self.item(Wait(imm)),
            s_waitcnt_depctr => self.item(Dependencies(imm, self.instruction.chip)),
            s_sendmsg | s_sendmsghalt => self.item(Message(imm)),
            s_inst_prefetch | s_clause | s_round_mode | s_ttracedata_imm => {
                self.item(format_args!("{imm:#x}"))
            }
            _ if imm <= 64 || self.info.has(Flags::BRANCH) || self.instruction.opcode == s_endpgm => {
                self.item(imm)
            }
            _ => self.item(format_args!("{imm:#x}")),
        }
    }

    pub(super) fn smem(&mut self, smem: &Smem) -> fmt::Result {
        let [base_type, stored, _] = self.info.src;
        match smem.data {
            Operand::Int(mode @ 65..) => self.item(format_args!("{mode:#x}"))?,
            data => self.operand(data, if stored == Type::None { self.info.dst } else { stored })?,
        }
        self.operand(smem.base, base_type)?;
        let sign = if smem.offset < 0 { "-" } else { "" };
        let magnitude = smem.offset.unsigned_abs();
        if smem.offset == 0 {
            self.operand(smem.soffset, Type::B32)?;
        } else if smem.soffset == Operand::Null {
            self.item(format_args!("{sign}{magnitude:#x}"))?;
        } else {
            self.operand(smem.soffset, Type::B32)?;
            write!(self.out, " offset:{sign}{magnitude:#x}")?;
        }
        self.flag("glc", smem.glc)?;
        self.flag("dlc", smem.dlc)
    }
}
