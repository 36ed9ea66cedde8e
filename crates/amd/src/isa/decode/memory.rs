//! The encodings of data share, buffer and addressed memory instructions.

use super::reader::{LITERAL, NULL, Reader, allow, require, vgprs};
use super::{DecodeErrorKind, Decoded};
use crate::isa::{Buffer, Cache, Ds, Encoding, Fields, Flags, Flat, Opcode, Operand, Type};

impl Reader<'_> {
    pub(super) fn ds(&mut self) -> Decoded<Fields> {
        use Opcode::*;
        let info = self.info;
        let operand = |low: u32, ty: Type| {
            allow(ty != Type::None || self.field(low, 8) == 0)?;
            self.vgpr(self.field(low, 8), ty)
        };
        // The manual gives these a second operand, which has no effect. The PS5's compiler fills it in.
        let has_spare = self.ps5() && matches!(self.opcode, ds_min_f32 | ds_max_f32);
        let ds = Ds {
            dst: operand(56, info.dst)?,
            address: operand(32, info.src[0])?,
            data: [
                operand(40, info.src[1])?,
                if has_spare { Operand::None } else { operand(48, info.src[2])? },
            ],
            offset: self.field(0, 16) as u16,
            gds: self.bit(17),
        };
        allow(match self.opcode {
            ds_nop => !ds.gds && ds.offset == 0,
            ds_permute_b32 | ds_bpermute_b32 => !ds.gds,
            ds_ordered_count => ds.gds,
            _ => ds.gds || !info.has(Flags::GWS),
        })?;
        Ok(Fields::Ds(ds))
    }

    /// MUBUF and MTBUF.
    pub(super) fn buffer(&mut self) -> Decoded<Fields> {
        let info = self.info;
        if !info.has(Flags::LOAD | Flags::STORE | Flags::ATOMIC) {
            self.reserved(12, 5)?;
            self.reserved(55, 1)?;
            return Ok(Fields::Buffer(Buffer::default()));
        }
        let typed = info.encoding == Encoding::Mtbuf;
        let mut buffer = Buffer {
            resource: self.sgpr(self.field(48, 5) * 4, Type::B128)?,
            offset: self.field(0, 12) as u16,
            format: typed.then(|| self.field(19, 7) as u8),
            cache: Cache { glc: self.bit(14), slc: self.bit(54), dlc: self.bit(15) },
            lds: !typed && self.bit(16),
            tfe: self.bit(55),
            ..Buffer::default()
        };
        allow(!buffer.tfe || !(typed || info.has(Flags::ATOMIC)))?;
        require(self.field(56, 8) != LITERAL)?;
        buffer.soffset = self.scalar_source(self.field(56, 8), Type::B32)?;
        let (offen, idxen) = (self.bit(12), self.bit(13));
        if idxen {
            buffer.index = Operand::Vgpr(self.field(32, 8) as u8);
        }
        if offen {
            buffer.voffset = Operand::Vgpr(vgprs(self.field(32, 8) + u32::from(idxen), 1)?);
        }
        if buffer.lds {
            allow(self.loads_to_lds() && !buffer.tfe)?;
        } else {
            let count = self.dwords(info.dst).max(self.dwords(info.src[0])) + u32::from(buffer.tfe);
            buffer.data = Operand::Vgpr(vgprs(self.field(40, 8), count)?);
        }
        Ok(Fields::Buffer(buffer))
    }

    /// FLAT, SCRATCH and GLOBAL.
    pub(super) fn flat(&mut self) -> Decoded<Fields> {
        let info = self.info;
        let mut flat = Flat {
            data: self.vgpr(self.field(40, 8), info.src[0])?,
            offset: (self.field(0, 12) as i16) << 4 >> 4,
            cache: Cache { glc: self.bit(16), slc: self.bit(17), dlc: self.bit(12) },
            lds: self.bit(13),
            ..Flat::default()
        };
        self.reserved(55, 1)?;
        if flat.lds {
            allow(self.loads_to_lds() && info.encoding != Encoding::Flat)?;
        } else if flat.cache.glc || !info.has(Flags::ATOMIC) {
            flat.dst = self.vgpr(self.field(56, 8), info.dst)?;
        }
        let saddr = self.field(48, 7);
        let by_lane =
            matches!(self.opcode, Opcode::global_load_dword_addtid | Opcode::global_store_dword_addtid);
        let (vaddr_type, saddr_type) = match (info.encoding, saddr) {
            (Encoding::Global, NULL) => (Type::B64, Type::None),
            (Encoding::Global, 126) => return Err(DecodeErrorKind::BadOperand),
            (Encoding::Global, _) => (Type::B32, Type::B64),
            (Encoding::Scratch, NULL) => (Type::B32, Type::None),
            // With the number of EXEC's high half, RDNA 2 uses only the immediate offset.
            (Encoding::Scratch, 127) if self.rdna2() || flat.lds => (Type::None, Type::None),
            (Encoding::Scratch, 127) => return Err(DecodeErrorKind::BadOperand),
            (Encoding::Scratch, _) => (Type::None, Type::B32),
            _ => {
                allow(saddr == NULL)?;
                flat.offset &= 0xfff;
                (Type::B64, Type::None)
            }
        };
        flat.vaddr = self.vgpr(self.field(32, 8), if by_lane { Type::None } else { vaddr_type })?;
        flat.saddr = self.sgpr(saddr, saddr_type)?;
        Ok(Fields::Flat(flat))
    }

    /// Only whole-register loads of one word or less can go to the LDS. They have the lowest numbers.
    fn loads_to_lds(&self) -> bool {
        matches!(self.info.numbers.iter().flatten().next(), Some(0 | 8..=12))
    }
}
