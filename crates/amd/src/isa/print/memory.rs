//! Prints vector memory instructions and exports.

use std::fmt;

use super::immediate::{BufferFormat, LanePattern};
use super::{Printer, Typed};
use crate::isa::{Buffer, Ds, Encoding, Export, Flags, Flat, Image, Opcode, Operand, Target, Type};

impl Printer<'_> {
    pub(super) fn ds(&mut self, ds: &Ds) -> fmt::Result {
        self.operand(ds.dst, self.info.dst)?;
        for (operand, ty) in [ds.address, ds.data[0], ds.data[1]].into_iter().zip(self.info.src) {
            self.operand(operand, ty)?;
        }
        if self.info.has(Flags::TWO_OFFSETS) {
            self.number("offset0", ds.offset & 0xff)?;
            self.number("offset1", ds.offset >> 8)?;
        } else if self.instruction.opcode == Opcode::ds_swizzle_b32 && ds.offset != 0 {
            write!(self.out, " offset:{}", LanePattern(ds.offset))?;
        } else {
            self.number("offset", ds.offset)?;
        }
        self.flag("gds", ds.gds)
    }

    pub(super) fn buffer(&mut self, buffer: &Buffer) -> fmt::Result {
        if buffer.resource == Operand::None {
            return Ok(());
        }
        if !buffer.lds {
            let count = self.info.dst.dwords(false).max(self.info.src[0].dwords(false));
            self.item(Typed::registers(buffer.data, count + u8::from(buffer.tfe)))?;
        }
        let (idxen, offen) = (buffer.index != Operand::None, buffer.voffset != Operand::None);
        let address = if idxen { buffer.index } else { buffer.voffset };
        self.item(Typed::registers(address, u8::from(idxen) + u8::from(offen)))?;
        self.operand(buffer.resource, Type::B128)?;
        self.operand(buffer.soffset, Type::B32)?;
        if let Some(format @ (0 | 2..)) = buffer.format {
            write!(self.out, " format:{}", BufferFormat(format))?;
        }
        self.flag("idxen", idxen)?;
        self.flag("offen", offen)?;
        self.number("offset", buffer.offset)?;
        self.cache(buffer.cache)?;
        self.flag("lds", buffer.lds)?;
        self.flag("tfe", buffer.tfe)
    }

    pub(super) fn flat(&mut self, flat: &Flat) -> fmt::Result {
        let encoding = self.instruction.encoding;
        let is_scratch = encoding == Encoding::Scratch;
        self.operand(flat.dst, self.info.dst)?;
        if is_scratch || flat.vaddr != Operand::None {
            let is_offset = is_scratch || flat.saddr != Operand::None;
            self.item(Typed::registers(flat.vaddr, if is_offset { 1 } else { 2 }))?;
        }
        self.operand(flat.data, self.info.src[0])?;
        if encoding != Encoding::Flat {
            self.item(Typed::registers(flat.saddr, if is_scratch { 1 } else { 2 }))?;
        }
        self.number("offset", flat.offset)?;
        self.cache(flat.cache)?;
        self.flag("lds", flat.lds)
    }

    pub(super) fn image(&mut self, image: &Image) -> fmt::Result {
        self.item(Typed::registers(Operand::Vgpr(image.data), image.data_count))?;
        if image.nsa {
            for (index, register) in image.addresses().iter().enumerate() {
                write!(self.out, ", {}v{register}", if index == 0 { "[" } else { "" })?;
            }
            self.out.write_str("]")?;
        } else {
            self.item(Typed::registers(Operand::Vgpr(image.address[0]), image.address_count))?;
        }
        if matches!(
            self.instruction.opcode,
            Opcode::image_bvh_intersect_ray | Opcode::image_bvh64_intersect_ray
        ) {
            self.operand(image.resource, Type::B128)?;
            return self.flag("a16", image.a16);
        }
        self.operand(image.resource, Type::B256)?;
        self.operand(image.sampler, Type::B128)?;
        if image.dmask != 0 {
            write!(self.out, " dmask:{:#x}", image.dmask)?;
        }
        let dims = ["1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"];
        write!(self.out, " dim:SQ_RSRC_IMG_{}", dims[image.dim as usize])?;
        self.flag("unorm", image.unorm)?;
        self.cache(image.cache)?;
        self.flag("r128", image.r128)?;
        self.flag("a16", image.a16)?;
        self.flag("tfe", image.tfe)?;
        self.flag("lwe", image.lwe)?;
        self.flag("d16", image.d16)
    }

    pub(super) fn export(&mut self, export: &Export) -> fmt::Result {
        match export.target {
            Target::Mrt(index) => write!(self.out, " mrt{index}"),
            Target::MrtZ => write!(self.out, " mrtz"),
            Target::Null => write!(self.out, " null"),
            Target::Pos(index) => write!(self.out, " pos{index}"),
            Target::Prim => write!(self.out, " prim"),
            Target::Param(index) => write!(self.out, " param{index}"),
        }?;
        for component in 0..4 {
            let register = export.src[if export.compressed { component / 2 } else { component }];
            let enabled = export.enable >> component & 1 != 0;
            self.item(Typed::registers(if enabled { Operand::Vgpr(register) } else { Operand::None }, 1))?;
        }
        self.flag("done", export.done)?;
        self.flag("compr", export.compressed)?;
        self.flag("vm", export.valid_mask)
    }
}
