//! Prints vector ALU and interpolation instructions.

use std::fmt;

use super::{Printer, inline_equal};
use crate::isa::{
    Dpp16, DppControl, Encoding, Flags, Interp, Omod, Opcode, Operand, Sdwa, Select, Swizzle, Type, Unused,
    Valu,
};

impl Printer<'_> {
    pub(super) fn valu(&mut self, valu: &Valu) -> fmt::Result {
        let info = self.info;
        self.suffix(valu)?;
        self.operand(valu.dst, info.dst)?;
        if !info.has(Flags::CMPX) {
            self.operand(valu.sdst, Type::Mask)?;
        }
        let count = if info.has(Flags::ACCUMULATE) { 2 } else { 3 };
        for index in 0..count {
            self.source(valu, index)?;
        }
        let sources = if info.src[2] == Type::None { 2 } else { 3 };
        if self.instruction.encoding == Encoding::Vop3p {
            let is_packed = info.src[0].is_packed();
            self.bits("op_sel", valu.op_sel, sources, 0)?;
            self.bits("op_sel_hi", valu.op_sel_hi, sources, if is_packed { (1 << sources) - 1 } else { 0 })?;
            if !info.has(Flags::MIX) {
                self.bits("neg_lo", valu.neg, sources, 0)?;
                self.bits("neg_hi", valu.neg_hi, sources, 0)?;
            }
        } else if matches!(self.instruction.opcode, Opcode::v_permlane16_b32 | Opcode::v_permlanex16_b32) {
            self.bits("op_sel", valu.op_sel, 2, 0)?;
        } else {
            self.bits("op_sel", valu.op_sel & 7 | valu.op_sel >> 3 << sources, sources + 1, 0)?;
        }
        self.output_modifiers(valu)?;
        match valu.swizzle {
            Swizzle::None => Ok(()),
            Swizzle::Sdwa(sdwa) => self.sdwa(sdwa),
            Swizzle::Dpp16(dpp) => self.dpp16(dpp),
            Swizzle::Dpp8(dpp) => {
                self.list("dpp8", dpp.lanes)?;
                self.flag("fi:1", dpp.fetch_inactive)
            }
        }
    }

    pub(super) fn interp(&mut self, interp: &Interp) -> fmt::Result {
        let alu = &interp.alu;
        self.suffix(alu)?;
        self.operand(alu.dst, Type::B32)?;
        if self.instruction.opcode == Opcode::v_interp_mov_f32 {
            self.item(["p10", "p20", "p0"][usize::from(interp.parameter) % 3])?;
        }
        self.source(alu, 0)?;
        let channel = ["x", "y", "z", "w"][usize::from(interp.channel) % 4];
        self.item(format_args!("attr{}.{channel}", interp.attribute))?;
        if self.info.encoding == Encoding::Vop3 {
            self.source(alu, 1)?;
        }
        self.flag("high", interp.high)?;
        self.output_modifiers(alu)
    }

    /// Names the encoding, where the opcode has several.
    fn suffix(&mut self, valu: &Valu) -> fmt::Result {
        let info = self.info;
        let has_both = info.encoding.vop3_base().is_some() && !info.has(Flags::NO_VOP3);
        let has_operands = info.dst != Type::None || info.src[0] != Type::None;
        self.out.write_str(match valu.swizzle {
            Swizzle::Sdwa(_) => "_sdwa",
            Swizzle::Dpp16(_) | Swizzle::Dpp8(_) => "_dpp",
            Swizzle::None if !has_both || !has_operands => "",
            Swizzle::None if self.instruction.encoding == Encoding::Vop3 => "_e64",
            Swizzle::None => "_e32",
        })
    }

    fn source(&mut self, valu: &Valu, index: usize) -> fmt::Result {
        if valu.src[index] == Operand::None {
            return Ok(());
        }
        let mix = self.info.has(Flags::MIX);
        if self.info.has([Flags::NONE, Flags::LITERAL_FACTOR, Flags::LITERAL_ADDEND][index])
            && let Operand::Literal(word) = valu.src[index]
        {
            return self.item(format_args!("{word:#x}"));
        }
        let ty = match valu.src[index] {
            // `op_sel` can pick either half of the literal, so all of it is shown.
            Operand::Literal(0x1_0000..) if mix => Type::PkF16,
            _ if mix || self.instruction.opcode == Opcode::v_ldexp_f16 => Type::F16,
            _ => self.info.src[index],
        };
        let operand = self.typed(valu.src[index], ty);
        let abs = valu.abs >> index & 1 != 0;
        let neg = valu.neg >> index & 1 != 0 && (mix || self.instruction.encoding != Encoding::Vop3p);
        let is_constant = match operand.operand {
            Operand::Literal(word) => operand.ty == Type::F64 || inline_equal(word, operand.ty).is_none(),
            other => matches!(other, Operand::Int(_) | Operand::Float(_)),
        };
        let (before, after) = match (abs, neg) {
            (true, true) => ("-|", "|"),
            (true, false) => ("|", "|"),
            (false, true) if is_constant => ("neg(", ")"),
            (false, true) => ("-", ""),
            (false, false) => ("", ""),
        };
        match valu.swizzle {
            Swizzle::Sdwa(sdwa) if sdwa.sext.get(index) == Some(&true) => {
                self.item(format_args!("{before}sext({operand}){after}"))
            }
            _ => self.item(format_args!("{before}{operand}{after}")),
        }
    }

    fn output_modifiers(&mut self, valu: &Valu) -> fmt::Result {
        self.flag("clamp", valu.clamp)?;
        self.out.write_str(match valu.omod {
            Omod::None => "",
            Omod::Mul2 => " mul:2",
            Omod::Mul4 => " mul:4",
            Omod::Div2 => " div:2",
        })
    }

    /// Prints the low `count` bits of a set, unless it is the default.
    fn bits(&mut self, name: &str, set: u8, count: u8, default: u8) -> fmt::Result {
        if set == default { Ok(()) } else { self.list(name, (0..count).map(|bit| set >> bit & 1)) }
    }

    fn list(&mut self, name: &str, values: impl IntoIterator<Item = u8>) -> fmt::Result {
        write!(self.out, " {name}:")?;
        for (index, value) in values.into_iter().enumerate() {
            write!(self.out, "{}{value}", if index == 0 { '[' } else { ',' })?;
        }
        self.out.write_str("]")
    }

    fn sdwa(&mut self, sdwa: Sdwa) -> fmt::Result {
        let name = |select: Select| {
            ["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"][select as usize]
        };
        if self.info.encoding != Encoding::Vopc {
            let unused = match sdwa.unused {
                Unused::Pad => "PAD",
                Unused::Sext => "SEXT",
                Unused::Preserve => "PRESERVE",
            };
            write!(self.out, " dst_sel:{} dst_unused:UNUSED_{unused}", name(sdwa.dst))?;
        }
        write!(self.out, " src0_sel:{}", name(sdwa.src[0]))?;
        if self.info.encoding != Encoding::Vop1 {
            write!(self.out, " src1_sel:{}", name(sdwa.src[1]))?;
        }
        Ok(())
    }

    fn dpp16(&mut self, dpp: Dpp16) -> fmt::Result {
        match dpp.control {
            DppControl::QuadPerm(lanes) => self.list("quad_perm", [0, 2, 4, 6].map(|low| lanes >> low & 3)),
            DppControl::RowShl(amount) => write!(self.out, " row_shl:{amount}"),
            DppControl::RowShr(amount) => write!(self.out, " row_shr:{amount}"),
            DppControl::RowRor(amount) => write!(self.out, " row_ror:{amount}"),
            DppControl::RowMirror => write!(self.out, " row_mirror"),
            DppControl::RowHalfMirror => write!(self.out, " row_half_mirror"),
            DppControl::RowShare(lane) => write!(self.out, " row_share:{lane}"),
            DppControl::RowXmask(mask) => write!(self.out, " row_xmask:{mask}"),
        }?;
        write!(self.out, " row_mask:{:#x} bank_mask:{:#x}", dpp.row_mask, dpp.bank_mask)?;
        self.flag("bound_ctrl:1", dpp.bound_ctrl)?;
        self.flag("fi:1", dpp.fetch_inactive)
    }
}
