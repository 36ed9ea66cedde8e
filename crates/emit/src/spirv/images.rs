//! Textures, storage images and samplers.

use rspirv::spirv::{Capability, Decoration, Dim, ImageFormat, ImageOperands, Op as Spv, StorageClass};
use shaderlift_ir::texel::Format;
use shaderlift_ir::{
    Code, Diagnostic, ImageAccess, ImageOp, Inst, Lod, ResourceKind, SampleType, Shape, Stage, Value,
};

use super::Emitter;
use super::atomics::{Site, Target};
use super::memory::Declared;
use super::stage::sample_kind;
use super::writer::Kind::{self, Float, Int, Uint};
use super::writer::{Id, Words, Writer, glsl, op};

/// The host type of an image's components.
pub(super) fn texel_kind(image: ResourceKind) -> Kind {
    sample_kind(image.sample_type())
}

/// Covers the formats that are [`Format::is_storable`].
fn image_format(format: Format) -> Option<ImageFormat> {
    Some(match format {
        Format::R32Uint => ImageFormat::R32ui,
        Format::R32Sint => ImageFormat::R32i,
        Format::R32Float => ImageFormat::R32f,
        Format::Rgba8Unorm => ImageFormat::Rgba8,
        Format::Rgba8Snorm => ImageFormat::Rgba8Snorm,
        Format::Rgba8Uint => ImageFormat::Rgba8ui,
        Format::Rgba8Sint => ImageFormat::Rgba8i,
        Format::Rgba16Uint => ImageFormat::Rgba16ui,
        Format::Rgba16Sint => ImageFormat::Rgba16i,
        Format::Rgba16Float => ImageFormat::Rgba16f,
        Format::Rgba32Uint => ImageFormat::Rgba32ui,
        Format::Rgba32Sint => ImageFormat::Rgba32i,
        Format::Rgba32Float => ImageFormat::Rgba32f,
        _ => return None,
    })
}

/// An image, as one access sees it.
#[derive(Clone, Copy)]
struct Image {
    variable: Id,
    ty: Id,
    texel: Kind,
    shape: Shape,
    is_storage: bool,
    is_multisampled: bool,
}

impl Image {
    fn coordinate_count(self) -> usize {
        self.shape.dimensions() + usize::from(self.shape.is_array())
    }

    fn is_cube(self) -> bool {
        matches!(self.shape, Shape::Cube | Shape::CubeArray)
    }
}

impl Writer {
    /// Declares an image or a sampler, and gives the variable and its type.
    pub(super) fn handle(
        &mut self,
        name: &str,
        kind: ResourceKind,
        is_fenced: bool,
    ) -> Result<(Id, Id), Diagnostic> {
        let (shape, is_depth, is_multisampled, format) = match kind {
            ResourceKind::Texture { shape, sample_type, multisampled } => {
                (shape, sample_type == SampleType::Depth, multisampled, ImageFormat::Unknown)
            }
            ResourceKind::StorageImage { shape, format, .. } => {
                let message =
                    || format!("`{name}` is a storage image of {}, which hosts lack", format.name());
                let format = image_format(format)
                    .ok_or_else(|| Diagnostic::error(Code::UnsupportedByTarget, message()))?;
                (shape, false, false, format)
            }
            _ => {
                let ty = self.shared_type(Spv::TypeSampler, &[]);
                return Ok((self.global(name, StorageClass::UniformConstant, ty), ty));
            }
        };
        let is_storage = format != ImageFormat::Unknown;
        let dim = match shape {
            Shape::D2 | Shape::D2Array => Dim::Dim2D,
            Shape::D3 => Dim::Dim3D,
            Shape::Cube | Shape::CubeArray => Dim::DimCube,
        };
        if shape == Shape::CubeArray {
            self.require(if is_storage { Capability::ImageCubeArray } else { Capability::SampledCubeArray });
        }
        if shape.is_array() {
            // naga splits off the layer, and panics unless the type of the rest is declared.
            self.vector_type(Int, shape.dimensions());
        }
        let [depth, arrayed, multisampled] = [is_depth, shape.is_array(), is_multisampled].map(u32::from);
        let (texel, usage) = (self.ty(texel_kind(kind)), 1 + u32::from(is_storage));
        let ty = self.shared_type(
            Spv::TypeImage,
            &[texel, dim as u32, depth, arrayed, multisampled, usage, format as u32],
        );
        let variable = self.global(name, StorageClass::UniformConstant, ty);
        if let ResourceKind::StorageImage { readable, writable, .. } = kind {
            if !writable {
                self.decorate(variable, Decoration::NonWritable, &[]);
            } else if !readable {
                self.decorate(variable, Decoration::NonReadable, &[]);
            } else if is_fenced && !self.portable {
                self.decorate(variable, Decoration::Coherent, &[]);
            }
        }
        Ok((variable, ty))
    }
}

impl Emitter<'_> {
    fn image(&self, value: Value, access: ImageAccess) -> Result<Image, Diagnostic> {
        let kind = self.interface.resources[usize::from(access.image)].kind;
        let (shape, is_storage, is_multisampled) = match kind {
            ResourceKind::Texture { shape, multisampled, .. } => (shape, false, multisampled),
            ResourceKind::StorageImage { shape, .. } => (shape, true, false),
            _ => return Err(self.unexpected(value)),
        };
        let (variable, ty) = self.handle(value, Some(access.image))?;
        Ok(Image { variable, ty, texel: texel_kind(kind), shape, is_storage, is_multisampled })
    }

    fn handle(&self, value: Value, resource: Option<u16>) -> Result<(Id, Id), Diagnostic> {
        match resource.map(|resource| self.resources[usize::from(resource)]) {
            Some(Declared::Handle { variable, ty }) => Ok((variable, ty)),
            _ => Err(self.unexpected(value)),
        }
    }

    /// Takes the next `count` operands of `value`.
    fn take(
        &mut self,
        value: Value,
        operands: &mut &[Value],
        count: usize,
        kind: Kind,
    ) -> Result<Words, Diagnostic> {
        let taken = operands.split_off(..count).ok_or_else(|| self.unexpected(value))?;
        taken.iter().map(|&operand| self.get(operand, kind)).collect()
    }

    /// The same, as a vector, or as a scalar if there is one.
    fn take_vector(
        &mut self,
        value: Value,
        operands: &mut &[Value],
        count: usize,
        kind: Kind,
    ) -> Result<Id, Diagnostic> {
        let components = self.take(value, operands, count, kind)?;
        Ok(if count == 1 { components[0] } else { self.w.vector(kind, &components) })
    }

    pub(super) fn read_image(&mut self, value: Value, inst: Inst) -> Result<(), Diagnostic> {
        let access = self.interface.image_accesses[inst.aux() as usize];
        let (image, operands) = (self.image(value, access)?, &mut &self.function.operands(value)[1..]);
        let mut words = Words::from_slice(&[self.w.typed(Spv::Load, image.ty, &[image.variable])]);
        let (op, kind, width) = match access.op {
            ImageOp::Sample { .. } | ImageOp::Gather { .. } => {
                let (op, width) = self.sample(value, access, image, operands, &mut words)?;
                (op, image.texel, width)
            }
            ImageOp::Load => {
                words.push(self.take_vector(value, operands, image.coordinate_count(), Int)?);
                if !image.is_storage {
                    let which =
                        if image.is_multisampled { ImageOperands::SAMPLE } else { ImageOperands::LOD };
                    words.extend([which.bits(), self.take_vector(value, operands, 1, Int)?]);
                }
                (if image.is_storage { Spv::ImageRead } else { Spv::ImageFetch }, image.texel, 4)
            }
            ImageOp::Size => {
                self.w.require(Capability::ImageQuery);
                let has_levels = !image.is_storage && !image.is_multisampled;
                words.extend(self.take(value, operands, has_levels.into(), Int)?);
                let width = image.coordinate_count() - usize::from(image.is_cube());
                (if has_levels { Spv::ImageQuerySizeLod } else { Spv::ImageQuerySize }, Uint, width)
            }
            ImageOp::Levels if image.is_storage => {
                let one = self.w.opaque_uint(1);
                self.values.define_tuple(value, one, Uint, 1);
                return Ok(());
            }
            ImageOp::Levels => {
                self.w.require(Capability::ImageQuery);
                (if image.is_multisampled { Spv::ImageQuerySamples } else { Spv::ImageQueryLevels }, Uint, 1)
            }
            ImageOp::Store | ImageOp::Atomic(_) => return Err(self.unexpected(value)),
        };
        let ty = self.w.vector_type(kind, width);
        let id = self.w.typed(op, ty, &words);
        self.values.define_tuple(value, id, kind, width as u8);
        Ok(())
    }

    /// Turns `words`, which hold the image, into the operands of a sample or a gather. Gives the
    /// opcode and the number of results.
    fn sample(
        &mut self,
        value: Value,
        access: ImageAccess,
        image: Image,
        operands: &mut &[Value],
        words: &mut Words,
    ) -> Result<(Spv, usize), Diagnostic> {
        let (sampler, sampler_type) = self.handle(value, access.sampler)?;
        let mut coordinates = self.take(value, operands, image.coordinate_count(), Float)?;
        if let Some(layer) = coordinates.last_mut().filter(|_| self.w.portable && image.shape.is_array()) {
            // Vulkan rounds the layer, but naga truncates it.
            *layer = glsl!(self.w, RoundEven, Float, *layer);
        }
        let sampler = self.w.typed(Spv::Load, sampler_type, &[sampler]);
        let combined = self.w.shared_type(Spv::TypeSampledImage, &[image.ty]);
        words[0] = self.w.typed(Spv::SampledImage, combined, &[words[0], sampler]);
        words.push(self.w.vector(Float, &coordinates));
        let compares = matches!(
            access.op,
            ImageOp::Sample { compare: true, .. } | ImageOp::Gather { compare: true, .. }
        );
        words.extend(self.take(value, operands, compares.into(), Float)?);

        let (dimensions, has_quads) = (image.shape.dimensions(), self.stage == Stage::Fragment);
        let (mut present, mut extra) = (ImageOperands::NONE, Words::new());
        match access.op {
            ImageOp::Gather { component, compare: false } => words.push(self.w.uint(component.into())),
            ImageOp::Sample { lod: Lod::Implicit, .. } if !has_quads => {
                present = ImageOperands::LOD;
                extra.push(self.w.real(Float, 0.0));
            }
            // WGSL has no bias in a comparison, and legalizing has warned of it.
            ImageOp::Sample { lod: Lod::Bias, compare: true } if has_quads && self.w.portable => {}
            ImageOp::Sample { lod: lod @ (Lod::Bias | Lod::Explicit), .. } => {
                present =
                    if lod == Lod::Bias && has_quads { ImageOperands::BIAS } else { ImageOperands::LOD };
                extra = self.take(value, operands, 1, Float)?;
            }
            ImageOp::Sample { lod: Lod::Gradients, .. } => {
                present = ImageOperands::GRAD;
                for _ in 0..2 {
                    extra.push(self.take_vector(value, operands, dimensions, Float)?);
                }
            }
            _ => {}
        }
        let is_explicit = present.intersects(ImageOperands::LOD | ImageOperands::GRAD);
        if access.offset != [0; 3] && !image.is_cube() {
            let offset = access.offset.map(|texels| self.w.int(texels.into()));
            present |= ImageOperands::CONST_OFFSET;
            extra.push(self.w.constant_vector(Int, &offset[..dimensions]));
        }
        if !extra.is_empty() {
            words.push(present.bits());
            words.extend(extra);
        }
        Ok(match (access.op, compares, is_explicit) {
            (ImageOp::Gather { .. }, false, _) => (Spv::ImageGather, 4),
            (ImageOp::Gather { .. }, true, _) => (Spv::ImageDrefGather, 4),
            (_, false, false) => (Spv::ImageSampleImplicitLod, 4),
            (_, false, true) => (Spv::ImageSampleExplicitLod, 4),
            (_, true, false) => (Spv::ImageSampleDrefImplicitLod, 1),
            (_, true, true) => (Spv::ImageSampleDrefExplicitLod, 1),
        })
    }

    /// Gives an atomic's result.
    pub(super) fn write_image(&mut self, value: Value, inst: Inst) -> Result<Option<(Id, Kind)>, Diagnostic> {
        let access = self.interface.image_accesses[inst.aux() as usize];
        let (image, operands) = (self.image(value, access)?, &mut &self.function.operands(value)[1..]);
        let coordinates = self.take_vector(value, operands, image.coordinate_count(), Int)?;
        match access.op {
            ImageOp::Store if image.is_storage => {
                let texel = self.take_vector(value, operands, 4, image.texel)?;
                let loaded = self.w.typed(Spv::Load, image.ty, &[image.variable]);
                self.w.statement(Spv::ImageWrite, &[loaded, coordinates, texel]);
                Ok(None)
            }
            ImageOp::Atomic(kind) if image.is_storage && image.texel != Float => {
                let values =
                    self.take(value, operands, 1 + usize::from(kind.has_second_operand()), image.texel)?;
                let ty = self.w.vector_type(Int, image.coordinate_count());
                let target = Target {
                    site: Site::Image { variable: image.variable, coordinates: ty },
                    resource: access.image,
                    name: &self.interface.resources[usize::from(access.image)].name,
                    kind: image.texel,
                    stage: self.stage,
                };
                let old = target.apply(&mut self.w, kind, coordinates, values[0], values[values.len() - 1]);
                Ok(Some((old, image.texel)))
            }
            _ => Err(self.unexpected(value)),
        }
    }

    pub(super) fn extract(&mut self, inst: Inst) -> (Id, Kind) {
        let (id, kind, width) = self.values.tuple(inst.args[0]);
        match inst.imm {
            0 if width == 1 => (id, kind),
            component if component < width.into() => {
                (op!(self.w, CompositeExtract, kind, id, component.into()), kind)
            }
            // An image that is not an array is one layer deep.
            component => (self.w.opaque_uint((width == 2 && component == 2).into()), Uint),
        }
    }
}
