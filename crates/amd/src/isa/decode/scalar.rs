//! The scalar encodings.

use super::Decoded;
use super::reader::{Reader, allow, require};
use crate::isa::{EXEC_LO, Fields, Flags, M0, Opcode, Operand, Salu, Smem, Type};

impl Reader<'_> {
    /// SOP1, SOP2 and SOPC, which keep their operands in the same places.
    pub(super) fn sop(&mut self) -> Decoded<Fields> {
        let dst = self.sgpr(self.field(16, 7), self.info.dst)?;
        let src = [
            self.scalar_source(self.field(0, 8), self.info.src[0])?,
            self.scalar_source(self.field(8, 8), self.info.src[1])?,
        ];
        use Opcode::*;
        if matches!(self.opcode, s_setpc_b64 | s_rfe_b64 | s_movrels_b32 | s_movrels_b64) {
            require(matches!(src[0], Operand::Sgpr(_) | Operand::Null | Operand::Special(_)))?;
        }
        Ok(Fields::Salu(Salu { dst, src, imm: 0 }))
    }

    pub(super) fn sopk(&mut self) -> Decoded<Fields> {
        let imm = self.field(0, 16) as u16;
        let register = self.field(16, 7);
        let extended =
            |ty: Type| Operand::Literal(if ty.is_signed() { imm as i16 as u32 } else { imm.into() });
        let dst = self.sgpr(register, self.info.dst)?;
        let src = match self.info.src {
            _ if self.opcode == Opcode::s_setreg_imm32_b32 => [self.literal()?, Operand::None],
            [Type::I32, Type::None, _] => [extended(Type::I32), Operand::None],
            [ty, Type::None, _] => [self.sgpr(register, ty)?, Operand::None],
            [ty, ..] => [self.sgpr(register, ty)?, extended(ty)],
        };
        Ok(Fields::Salu(Salu { dst, src, imm }))
    }

    pub(super) fn sopp(&mut self) -> Decoded<Fields> {
        let imm = self.field(0, 16) as u16;
        allow(imm == 0 || !self.info.has(Flags::NO_IMMEDIATE))?;
        Ok(Fields::Salu(Salu { imm, ..Salu::default() }))
    }

    pub(super) fn smem(&mut self) -> Decoded<Fields> {
        let [base_type, stored, _] = self.info.src;
        let data = match self.opcode {
            Opcode::s_atc_probe | Opcode::s_atc_probe_buffer => Operand::Int(self.field(6, 7) as i8),
            _ if stored == Type::None => self.sgpr(self.field(6, 7), self.info.dst)?,
            _ => self.sgpr(self.field(6, 7), stored)?,
        };
        require(!matches!(data, Operand::Sgpr(M0 | EXEC_LO..)))?;
        let mut smem = Smem { data, ..Smem::default() };
        if base_type != Type::None {
            smem.base = self.sgpr(self.field(0, 6) * 2, base_type)?;
            smem.soffset = self.sgpr(self.field(57, 7), Type::B32)?;
            smem.offset = (self.field(32, 21) as i32) << 11 >> 11;
        }
        if self.info.has(Flags::LOAD | Flags::STORE | Flags::ATOMIC) {
            smem.glc = self.bit(16);
            smem.dlc = self.bit(14);
        }
        Ok(Fields::Smem(smem))
    }
}
