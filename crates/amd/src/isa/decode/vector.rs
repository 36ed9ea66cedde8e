//! The vector ALU encodings, brought to one form.

use super::reader::{FIRST_VGPR, LITERAL, Reader, allow, require};
use super::{DecodeErrorKind, Decoded};
use crate::isa::{
    Dpp8, Dpp16, DppControl, Encoding, Fields, Flags, Interp, Omod, Opcode, Operand, Sdwa, Select, Special,
    Swizzle, Type, Unused, Valu,
};

/// Codes of the first source that announce a second word.
const DPP8: u32 = 233;
const DPP8_FETCH_INACTIVE: u32 = 234;
const SDWA: u32 = 249;
const DPP16: u32 = 250;

const OMODS: [Omod; 4] = [Omod::None, Omod::Mul2, Omod::Mul4, Omod::Div2];

impl Reader<'_> {
    /// VOP1, VOP2 and VOPC.
    pub(super) fn vop(&mut self) -> Decoded<Fields> {
        let info = self.info;
        let mut valu = Valu { dst: self.destination(self.field(17, 8))?, ..Valu::default() };
        if info.has(Flags::SDST) {
            valu.sdst = if info.has(Flags::CMPX) { Operand::EXEC } else { Operand::VCC };
        }
        if info.dst == Type::PkF16 && info.has(Flags::ACCUMULATE) {
            valu.op_sel_hi = 7;
        }
        if info.src[0] == Type::None {
            self.reserved(17, 8)?;
            allow(
                self.opcode != Opcode::v_nop
                    || !matches!(self.field(0, 9), DPP8 | DPP8_FETCH_INACTIVE | DPP16),
            )?;
            return Ok(Fields::Valu(valu));
        }
        valu.src[1] = self.vgpr(self.field(9, 8), info.src[1])?;
        if info.has(Flags::ACCUMULATE) {
            valu.src[2] = valu.dst;
        } else if info.has(Flags::LITERAL_FACTOR) {
            valu.src[2] = valu.src[1];
            valu.src[1] = self.literal()?;
        } else if info.has(Flags::LITERAL_ADDEND) {
            valu.src[2] = self.literal()?;
        } else if info.src[2] == Type::Mask {
            valu.src[2] = Operand::VCC;
        }
        match self.field(0, 9) {
            SDWA => self.sdwa(&mut valu)?,
            code @ (DPP16 | DPP8 | DPP8_FETCH_INACTIVE) => self.dpp(code, &mut valu)?,
            code => valu.src[0] = self.source(code, info.src[0])?,
        }
        self.check_sources(&valu)?;
        Ok(Fields::Valu(valu))
    }

    fn sdwa(&mut self, valu: &mut Valu) -> Decoded<()> {
        let info = self.info;
        allow(info.has(Flags::SDWA))?;
        self.extend(1)?;
        let mut sdwa =
            Sdwa { src: [Select::Dword; 2], sext: [false; 2], dst: Select::Dword, unused: Unused::Pad };
        for (index, (number, low)) in
            [(self.field(32, 8), 48), (self.field(9, 8), 56)].into_iter().enumerate()
        {
            let ty = info.src[index];
            if ty == Type::None {
                self.reserved(low, 6)?;
                self.reserved(low + 7, 1)?;
                continue;
            }
            let code = if self.bit(low + 7) { number } else { FIRST_VGPR + number };
            require(code != LITERAL)?;
            valu.src[index] = self.source(code, ty)?;
            sdwa.src[index] = select(self.field(low, 3))?;
            sdwa.sext[index] = self.bit(low + 3);
            valu.neg |= u8::from(self.bit(low + 4)) << index;
            valu.abs |= u8::from(self.bit(low + 5)) << index;
            let has_signs = self.field(low + 4, 2) != 0;
            // `sext` acts on the selected bits, whatever their type. ACO uses it on `v_cndmask_b32`.
            allow(!has_signs || ty.is_float() || self.moves_floats())?;
        }
        if info.encoding != Encoding::Vopc {
            sdwa.dst = select(self.field(40, 3))?;
            sdwa.unused = match self.field(43, 2) {
                1 => Unused::Sext,
                2 => Unused::Preserve,
                _ => Unused::Pad,
            };
            valu.clamp = self.bit(45);
            valu.omod = OMODS[self.field(46, 2) as usize];
            allow(valu.omod == Omod::None || info.dst.is_float())?;
        } else if self.bit(47) && !info.has(Flags::CMPX) {
            valu.sdst = self.sgpr(self.field(40, 7), Type::Mask)?;
        }
        valu.swizzle = Swizzle::Sdwa(sdwa);
        Ok(())
    }

    fn dpp(&mut self, code: u32, valu: &mut Valu) -> Decoded<()> {
        allow(self.info.has(Flags::DPP) && (self.info.encoding != Encoding::Vopc || self.ps5()))?;
        self.extend(1)?;
        valu.src[0] = Operand::Vgpr(self.field(32, 8) as u8);
        if code != DPP16 {
            let lanes = std::array::from_fn(|lane| self.field(40 + 3 * lane as u32, 3) as u8);
            valu.swizzle = Swizzle::Dpp8(Dpp8 { lanes, fetch_inactive: code == DPP8_FETCH_INACTIVE });
            return Ok(());
        }
        let amount = self.field(40, 4) as u8;
        let control = match self.field(40, 9) {
            lanes @ 0..=0xff => DppControl::QuadPerm(lanes as u8),
            0x101..=0x10f => DppControl::RowShl(amount),
            0x111..=0x11f => DppControl::RowShr(amount),
            0x121..=0x12f => DppControl::RowRor(amount),
            0x140 => DppControl::RowMirror,
            0x141 => DppControl::RowHalfMirror,
            0x150..=0x15f => DppControl::RowShare(amount),
            0x160..=0x16f => DppControl::RowXmask(amount),
            _ => return Err(DecodeErrorKind::BadModifier),
        };
        valu.swizzle = Swizzle::Dpp16(Dpp16 {
            control,
            row_mask: self.field(60, 4) as u8,
            bank_mask: self.field(56, 4) as u8,
            bound_ctrl: self.bit(51),
            fetch_inactive: self.bit(50),
        });
        let pair = |low: u32| u8::from(self.bit(low)) | u8::from(self.bit(low + 2)) << 1;
        self.set_signs(valu, pair(53), pair(52))
    }

    pub(super) fn vop3(&mut self) -> Decoded<Fields> {
        let info = self.info;
        let mut valu = Valu { dst: self.destination(self.field(0, 8))?, ..Valu::default() };
        valu.clamp = self.bit(15);
        valu.omod = OMODS[self.field(59, 2) as usize];
        allow((!valu.clamp || info.has(Flags::CLAMP)) && (valu.omod == Omod::None || info.has(Flags::OMOD)))?;
        if info.has(Flags::INTERPOLATE) {
            return self.vop3_interp(valu);
        }
        let mut abs = self.field(8, 3) as u8;
        if info.has(Flags::CMPX) {
            valu.sdst = Operand::EXEC;
        } else if info.encoding == Encoding::Vopc {
            valu.sdst = self.sgpr(self.field(0, 8), Type::Mask)?;
        } else if info.has(Flags::SDST) {
            valu.sdst = self.sgpr(self.field(8, 7), Type::Mask)?;
            abs = 0;
        } else if info.dst == Type::None {
            self.reserved(0, 8)?;
        }
        self.vop3_sources(&mut valu)?;
        self.set_signs(&mut valu, abs, self.field(61, 3) as u8)?;
        if matches!(self.opcode, Opcode::v_permlane16_b32 | Opcode::v_permlanex16_b32) {
            valu.op_sel = self.field(11, 2) as u8;
        } else if info.has(Flags::OP_SEL) {
            valu.op_sel = self.field(11, 4) as u8;
            allow(valu.op_sel & !self.encoded_sources() & 7 == 0)?;
        }
        self.check_sources(&valu)?;
        Ok(Fields::Valu(valu))
    }

    pub(super) fn vop3p(&mut self) -> Decoded<Fields> {
        let present = self.encoded_sources();
        let mut valu = Valu {
            dst: self.destination(self.field(0, 8))?,
            neg: self.field(61, 3) as u8,
            neg_hi: self.field(8, 3) as u8,
            op_sel: self.field(11, 3) as u8,
            op_sel_hi: (self.field(59, 2) | self.field(14, 1) << 2) as u8 & present,
            clamp: self.bit(15),
            ..Valu::default()
        };
        allow((valu.neg | valu.neg_hi | valu.op_sel) & !present == 0)?;
        if self.info.has(Flags::MIX) {
            valu.abs = std::mem::take(&mut valu.neg_hi);
        } else if !self.info.src[0].is_packed() {
            allow(valu.op_sel == 0)?;
            valu.op_sel_hi = 0;
        }
        self.vop3_sources(&mut valu)?;
        Ok(Fields::Valu(valu))
    }

    pub(super) fn vintrp(&mut self) -> Decoded<Fields> {
        let alu = Valu { dst: Operand::Vgpr(self.field(18, 8) as u8), ..Valu::default() };
        let interp = Interp {
            alu,
            attribute: self.field(10, 6) as u8,
            channel: self.field(8, 2) as u8,
            ..Interp::default()
        };
        let first = if self.opcode == Opcode::v_interp_mov_f32 { 0 } else { FIRST_VGPR };
        self.interp(interp, first + self.field(0, 8))
    }

    /// The attribute takes the place of the first source, so the others move down.
    fn vop3_interp(&mut self, mut alu: Valu) -> Decoded<Fields> {
        let (abs, neg) = (self.field(8, 3) as u8, self.field(61, 3) as u8);
        allow((abs | neg) & 1 == 0)?;
        self.set_signs(&mut alu, abs >> 1, neg >> 1)?;
        let is_f16 = self.info.encoding == Encoding::Vop3;
        if is_f16 {
            alu.src[1] = self.source(self.field(50, 9), self.info.src[1])?;
            require(matches!(alu.src[1], Operand::Vgpr(_) | Operand::None))?;
        } else {
            allow((abs | neg) & 4 == 0 && !self.bit(40))?;
        }
        let interp = Interp {
            alu,
            attribute: self.field(32, 6) as u8,
            channel: self.field(38, 2) as u8,
            parameter: 0,
            high: self.bit(40),
        };
        self.interp(interp, self.field(41, 9))
    }

    /// Fills in the coordinate or the parameter, whichever `code` is.
    fn interp(&mut self, mut interp: Interp, code: u32) -> Decoded<Fields> {
        if self.opcode == Opcode::v_interp_mov_f32 {
            require(code < 3)?;
            interp.parameter = code as u8;
        } else {
            require(code >= FIRST_VGPR)?;
            interp.alu.src[0] = Operand::Vgpr(code as u8);
        }
        if self.opcode == Opcode::v_interp_p2_f32 {
            interp.alu.src[1] = interp.alu.dst;
        }
        Ok(Fields::Interp(interp))
    }

    fn destination(&self, code: u32) -> Decoded<Operand> {
        match self.opcode {
            Opcode::v_readlane_b32 | Opcode::v_readfirstlane_b32 => self.sgpr(code, Type::B32),
            _ => self.vgpr(code, self.info.dst),
        }
    }

    fn vop3_sources(&mut self, valu: &mut Valu) -> Decoded<()> {
        valu.src[0] = self.source(self.field(32, 9), self.info.src[0])?;
        valu.src[1] = self.source(self.field(41, 9), self.info.src[1])?;
        valu.src[2] = if self.info.has(Flags::ACCUMULATE) {
            valu.dst
        } else {
            self.source(self.field(50, 9), self.info.src[2])?
        };
        Ok(())
    }

    /// The set of sources that have a field of their own.
    fn encoded_sources(&self) -> u8 {
        let encoded = self.sources_where(|ty| ty != Type::None && ty != Type::Mask);
        if self.info.has(Flags::ACCUMULATE) { encoded & 3 } else { encoded }
    }

    fn sources_where(&self, test: impl Fn(Type) -> bool) -> u8 {
        let [a, b, c] = self.info.src.map(|ty| u8::from(test(ty)));
        a | b << 1 | c << 2
    }

    /// The manual gives `v_mov_b32` float modifiers, though LLVM does not.
    fn moves_floats(&self) -> bool {
        self.opcode == Opcode::v_mov_b32 && self.ps5()
    }

    /// Only float sources have `abs` and `neg`. Integer sources mostly forbid them, and otherwise ignore them.
    fn set_signs(&self, valu: &mut Valu, abs: u8, neg: u8) -> Decoded<()> {
        if abs | neg == 0 {
            return Ok(());
        }
        let encoded = self.encoded_sources();
        let floats = self.sources_where(Type::is_float) & encoded | u8::from(self.moves_floats());
        let allowed = match self.opcode {
            Opcode::v_cmp_class_f16 | Opcode::v_cmp_class_f32 | Opcode::v_cmp_class_f64 => floats,
            Opcode::v_dot4c_i32_i8 => encoded,
            _ if floats == 0 => 0,
            _ => encoded,
        };
        allow((abs | neg) & !allowed == 0)?;
        (valu.abs, valu.neg) = (abs & floats, neg & floats);
        Ok(())
    }

    /// Checks the operands that must be of one register file.
    fn check_sources(&self, valu: &Valu) -> Decoded<()> {
        use Opcode::*;
        let direct = Operand::Special(Special::LdsDirect);
        let vector = |index: usize| matches!(valu.src[index], Operand::Vgpr(_));
        let scalar = |index: usize| !vector(index) && valu.src[index] != direct;
        require(match self.opcode {
            v_movrels_b32 | v_movrelsd_b32 | v_movrelsd_2_b32 | v_swap_b32 | v_swaprel_b32 => vector(0),
            v_readfirstlane_b32 => vector(0) || valu.src[0] == direct,
            v_readlane_b32 => (vector(0) || valu.src[0] == direct) && scalar(1),
            v_writelane_b32 => !vector(0) && scalar(1),
            v_permlane16_b32 | v_permlanex16_b32 => vector(0) && scalar(1) && scalar(2),
            v_mqsad_u32_u8 => vector(2),
            _ => true,
        })
    }
}

fn select(code: u32) -> Decoded<Select> {
    use Select::*;
    let selects = [Byte0, Byte1, Byte2, Byte3, Word0, Word1, Dword];
    selects.get(code as usize).copied().ok_or(DecodeErrorKind::BadModifier)
}
