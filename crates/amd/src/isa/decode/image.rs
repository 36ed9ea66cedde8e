//! The encodings of image instructions and exports.

use super::reader::{Reader, allow, require, vgprs};
use super::{DecodeErrorKind, Decoded};
use crate::isa::{Cache, Dim, Export, Fields, Flags, Image, Opcode, Target, Type};

const DIMS: [Dim; 8] =
    [Dim::D1, Dim::D2, Dim::D3, Dim::Cube, Dim::D1Array, Dim::D2Array, Dim::D2Msaa, Dim::D2MsaaArray];

impl Reader<'_> {
    pub(super) fn image(&mut self) -> Decoded<Fields> {
        let listed = self.extend(self.field(1, 2) as usize)?;
        let mut image = Image {
            dmask: self.field(8, 4) as u8,
            dim: DIMS[self.field(3, 3) as usize],
            cache: Cache { glc: self.bit(13), slc: self.bit(25), dlc: self.bit(7) },
            unorm: self.bit(12),
            r128: self.bit(15),
            a16: self.bit(62),
            d16: self.bit(63),
            tfe: self.bit(16),
            lwe: self.bit(17),
            nsa: !listed.is_empty(),
            ..Image::default()
        };
        let resource_type = if image.r128 { Type::B128 } else { Type::B256 };
        image.resource = self.sgpr(self.field(48, 5) * 4, resource_type)?;
        if self.info.has(Flags::SAMPLER) {
            image.sampler = self.sgpr(self.field(53, 5) * 4, Type::B128)?;
        } else {
            self.reserved(53, 5)?;
        }
        allow(!image.d16 || self.info.has(Flags::D16))?;
        image.data_count = self.data_count(&image);
        image.data = vgprs(self.field(40, 8), image.data_count.into())?;
        image.address_count = self.address_count(&image);
        let count = usize::from(image.address_count);
        let first = vgprs(self.field(32, 8), if image.nsa { 1 } else { count as u32 })?;
        require(count <= image.address.len() && (!image.nsa || count <= 1 + 4 * listed.len()))?;
        for (index, register) in image.address[..count].iter_mut().enumerate() {
            *register = match index.checked_sub(1) {
                Some(rest) if image.nsa => listed[rest / 4].to_le_bytes()[rest % 4],
                _ => first + index as u8,
            };
        }
        if self.traces_rays() {
            let fixed = image.dmask == 0xf && image.unorm && image.r128 && image.dim == Dim::D1;
            allow(fixed && !(image.cache != Cache::default() || image.d16 || image.tfe || image.lwe))?;
        }
        Ok(Fields::Image(image))
    }

    fn traces_rays(&self) -> bool {
        matches!(self.opcode, Opcode::image_bvh_intersect_ray | Opcode::image_bvh64_intersect_ray)
    }

    fn data_count(&self, image: &Image) -> u8 {
        let components = if self.info.has(Flags::GATHER) { 4 } else { image.dmask.count_ones().max(1) as u8 };
        let words = if image.d16 { components.div_ceil(2) } else { components };
        words + u8::from(image.tfe || image.lwe)
    }

    fn address_count(&self, image: &Image) -> u8 {
        let has = |flags: Flags| u8::from(self.info.has(flags));
        if self.traces_rays() {
            let node = if self.opcode == Opcode::image_bvh64_intersect_ray { 2 } else { 1 };
            return node + if image.a16 { 7 } else { 10 };
        }
        let coordinates = if self.opcode == Opcode::image_get_resinfo { 0 } else { image.dim.coordinates() };
        let body = coordinates + has(Flags::LOD | Flags::LOD_CLAMP);
        let packed = |count: u8, halves: bool| if halves { count.div_ceil(2) } else { count };
        let gradients = has(Flags::GRADIENTS) * 2 * packed(image.dim.gradients(), self.info.has(Flags::G16));
        has(Flags::OFFSET) + has(Flags::BIAS) + has(Flags::COMPARE) + gradients + packed(body, image.a16)
    }

    pub(super) fn export(&mut self) -> Decoded<Fields> {
        let target = match self.field(4, 6) as u8 {
            index @ 0..=7 => Target::Mrt(index),
            8 => Target::MrtZ,
            9 => Target::Null,
            index @ 12..=16 => Target::Pos(index - 12),
            20 => Target::Prim,
            index @ 32.. => Target::Param(index - 32),
            _ => return Err(DecodeErrorKind::BadOperand),
        };
        Ok(Fields::Export(Export {
            target,
            enable: self.field(0, 4) as u8,
            src: self.field(32, 32).to_le_bytes(),
            compressed: self.bit(10),
            done: self.bit(11),
            valid_mask: self.bit(12),
        }))
    }
}
