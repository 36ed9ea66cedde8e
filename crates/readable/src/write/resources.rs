//! Reads and writes of buffers and images.

use shaderlift_ir::{Resource, ResourceKind, Shape};

use super::Writer;
use super::expressions::Level;
use super::literals::Setting;
use crate::Dialect;
use crate::helpers::Memory;
use crate::import::texel_kind;
use crate::operation::{Access, Kind, Op, Ty};
use crate::source::Expression;

impl<'a> Writer<'a> {
    pub(super) fn resource(&self, index: u16) -> &'a Resource {
        &self.module.program.interface.resources[usize::from(index)]
    }

    pub(super) fn memory(&self, resource: u16) -> Memory<'a> {
        let (module, index) = (self.module, usize::from(resource));
        let (name, layout) = (&module.names.resources[index], &module.layouts[index]);
        Memory { name, kind: self.resource(resource).kind, layout, dialect: module.dialect }
    }

    /// A comment that says what the guest has in a resource, if that is short.
    pub(super) fn origin(&self, resource: u16) -> String {
        const MAX_LENGTH: usize = 100;
        let origin = self.resource(resource).origin.as_ref().map(ToString::to_string);
        origin
            .filter(|origin| origin.len() <= MAX_LENGTH && !origin.contains('\n'))
            .map_or(String::new(), |origin| format!(" // {origin}"))
    }

    fn index(&mut self, access: Access, base: &Expression, setting: Setting) -> String {
        let offset =
            |writer: &mut Self, offset: u32, setting| writer.literal(Kind::Uint, offset.into(), setting);
        match (base.constant(), access.offset) {
            (Some(base), _) => offset(self, base.wrapping_add(access.offset), setting),
            (_, 0) => self.expression(base, setting),
            _ => format!(
                "{} + {}",
                self.within(base, Level::Sum, Setting::Number),
                offset(self, access.offset, Setting::Number)
            ),
        }
    }

    /// Whether an access can index its array as it is.
    fn is_direct(&self, access: Access, ty: Ty) -> bool {
        let memory = self.memory(access.resource);
        !access.is_checked
            && ty == memory.layout.element.into()
            && !matches!(memory.kind, ResourceKind::Uniform { .. })
    }

    pub(super) fn access(&mut self, expression: &Expression) -> String {
        let Expression { op, ty, ref args, .. } = *expression;
        let names = self.module.names;
        match op {
            Op::Length(resource) => self.memory(resource).length(),
            Op::Member { resource, member, row } => {
                let (memory, members) = (self.memory(resource), &names.members[usize::from(resource)]);
                match memory.layout.members.get(member as usize).map(|member| member.rows) {
                    None => format!("{}[{row}]", memory.name),
                    Some(None) => format!("{}.{}", memory.name, members[member as usize]),
                    Some(Some(_)) => format!("{}.{}[{row}]", memory.name, members[member as usize]),
                }
            }
            Op::Load(access) if self.is_direct(access, ty) => {
                self.memory(access.resource).read(&self.index(access, &args[0], Setting::Count))
            }
            Op::Store(access) if self.is_direct(access, args[1].ty) => {
                let index = self.index(access, &args[0], Setting::Count);
                self.memory(access.resource).write(&index, &self.expression(&args[1], Setting::Number))
            }
            Op::Load(access) => {
                let function = self.helpers.load(self.memory(access.resource), ty);
                format!("{function}({})", self.index(access, &args[0], Setting::Number))
            }
            Op::Store(access) => {
                let function = self.helpers.store(self.memory(access.resource), args[1].ty);
                format!(
                    "{function}({}, {})",
                    self.index(access, &args[0], Setting::Number),
                    self.expression(&args[1], Setting::Number)
                )
            }
            Op::Atomic(access, kind) => {
                let (memory, is_wide) = (self.memory(access.resource), ty.kind == Kind::Pair);
                let index = self.index(access, &args[0], Setting::Number);
                let call = memory.direct_atomic(kind, &index).filter(|_| !access.is_checked && !is_wide);
                let call = call.unwrap_or_else(|| {
                    format!(
                        "{}({index}",
                        self.helpers.atomic(memory, kind, is_wide, self.module.program.stage)
                    )
                });
                let operands: Vec<String> =
                    args[1..].iter().map(|arg| self.expression(arg, Setting::Number)).collect();
                match is_wide {
                    true => format!(
                        "unpackUint2x32({call}, packUint2x32({})))",
                        operands.join("), packUint2x32(")
                    ),
                    false => format!("{call}, {})", operands.join(", ")),
                }
            }
            Op::Fetch(image) => {
                let function = self.helpers.fetch(&self.handles(image, None), ty);
                format!("{function}({})", self.arguments(args, Setting::Number))
            }
            Op::ImageAtomic(image, kind) => {
                let (name, texel) =
                    (&names.resources[usize::from(image)], texel_kind(self.resource(image).kind));
                let function =
                    self.helpers.image_atomic(name, texel, args[0].ty, kind, self.module.program.stage);
                format!("{function}({})", self.arguments(args, Setting::Number))
            }
            Op::Image { function, image, sampler } => {
                let mut texts = vec![self.handles(image, sampler)];
                texts.extend(args.iter().map(|arg| self.expression(arg, Setting::Number)));
                if self.is_wgsl() && function == "textureGather" {
                    texts.rotate_right(1);
                }
                format!("{function}({})", texts.join(", "))
            }
            _ => unreachable!("{op:?} is no part of an expression"),
        }
    }

    /// The operands that name an image and its sampler.
    pub(super) fn handles(&self, image: u16, sampler: Option<u16>) -> String {
        let name = |index: u16| &self.module.names.resources[usize::from(index)];
        match (self.module.dialect, sampler) {
            (Dialect::Wgsl, Some(sampler)) => format!("{}, {}", name(image), name(sampler)),
            (Dialect::Glsl, Some(sampler)) => {
                format!("{}({}, {})", self.glsl_image_type(image, "sampler"), name(image), name(sampler))
            }
            // GLSL ES has only textures that are joined with a sampler. The first keeps the texture's name.
            (Dialect::GlslEs, Some(sampler))
                if self.survey.pairs.range((image, 0)..(image, sampler)).next().is_some() =>
            {
                format!("{}_with_{}", name(image), name(sampler))
            }
            _ => name(image).clone(),
        }
    }

    /// `family` is `texture`, `sampler` or `image`.
    pub(super) fn glsl_image_type(&self, image: u16, family: &str) -> String {
        let kind = self.resource(image).kind;
        let (shape, is_multisampled, is_depth) = match kind {
            ResourceKind::Texture { shape, multisampled, sample_type } => {
                (shape, multisampled, sample_type == shaderlift_ir::SampleType::Depth)
            }
            ResourceKind::StorageImage { shape, .. } => (shape, false, false),
            _ => unreachable!("only images have a shape"),
        };
        let prefix = match texel_kind(kind) {
            Kind::Int => "i",
            Kind::Uint => "u",
            _ => "",
        };
        let dimensions = match shape {
            Shape::D2 | Shape::D2Array => "2D",
            Shape::D3 => "3D",
            Shape::Cube | Shape::CubeArray => "Cube",
        };
        let marks = [
            (is_multisampled, "MS"),
            (shape.is_array(), "Array"),
            (is_depth && family == "sampler", "Shadow"),
        ];
        format!("{prefix}{family}{dimensions}")
            + &marks.map(|(is_there, mark)| if is_there { mark } else { "" }).concat()
    }
}
