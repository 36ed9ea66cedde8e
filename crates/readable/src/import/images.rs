//! Each use of an image, as the call that the dialect has for it.

use shaderlift_ir::{Diagnostic, ImageAccess, ImageOp, Lod, ResourceKind, Shape, Stage, Value};

use super::Importer;
use crate::graph::{Id, Ids, Mobility};
use crate::operation::Kind::{self, Float, Int, Uint};
use crate::operation::{Function, Op, Ty};
use crate::ports::sample_kind;
use crate::{Dialect, lacks};

/// The type of an image's components.
pub(crate) fn texel_kind(image: ResourceKind) -> Kind {
    sample_kind(image.sample_type())
}

/// An image, as one access sees it.
#[derive(Clone, Copy)]
struct Image {
    access: ImageAccess,
    shape: Shape,
    texel: Kind,
    is_storage: bool,
    is_writable: bool,
    is_multisampled: bool,
}

impl Image {
    fn is_cube(self) -> bool {
        matches!(self.shape, Shape::Cube | Shape::CubeArray)
    }
}

impl Importer<'_> {
    fn describe(&self, access: ImageAccess) -> Option<Image> {
        let kind = self.program.interface.resources[usize::from(access.image)].kind;
        let (shape, is_storage, is_writable, is_multisampled) = match kind {
            ResourceKind::Texture { shape, multisampled, .. } => (shape, false, false, multisampled),
            ResourceKind::StorageImage { shape, writable, .. } => (shape, true, writable, false),
            _ => return None,
        };
        Some(Image { access, shape, texel: texel_kind(kind), is_storage, is_writable, is_multisampled })
    }

    fn pick(&self, wgsl: &'static str, glsl: &'static str) -> &'static str {
        if self.dialect == Dialect::Wgsl { wgsl } else { glsl }
    }

    fn image_call(
        &mut self,
        image: Image,
        function: &'static str,
        ty: Ty,
        args: &[Id],
        mobility: Mobility,
    ) -> Id {
        let op = Op::Image { function, image: image.access.image, sampler: image.access.sampler };
        match mobility {
            Mobility::Free => self.node(op, ty, ty.kind, args),
            _ => self.pinned(op, ty, ty.kind, args, mobility),
        }
    }

    pub(super) fn image(&mut self, value: Value, args: &[Id]) -> Result<Id, Diagnostic> {
        let function = &self.program.function;
        let access = self.program.interface.image_accesses[function.inst(value).aux() as usize];
        let image = self.describe(access).ok_or_else(|| self.unexpected(value))?;
        if self.dialect == Dialect::GlslEs {
            match access.op {
                ImageOp::Gather { .. } => return Err(lacks("gathers").at(function.offset(value))),
                ImageOp::Levels => return Err(lacks("queries of levels").at(function.offset(value))),
                _ => {}
            }
        }
        let count = image.shape.dimensions() + usize::from(image.shape.is_array());
        let (zero, one) = (self.word(0), self.word(1));
        let mut components = [zero; 4];
        let call = match (access.op, args.split_at_checked(count)) {
            (ImageOp::Size, _) => {
                // An image that is not an array is one layer deep.
                components[2] = one;
                if self.dialect == Dialect::Wgsl && image.shape.is_array() {
                    components[2] =
                        self.image_call(image, "textureNumLayers", Uint.into(), &[], Mobility::Free);
                }
                self.size(image, args)
            }
            (ImageOp::Levels, _) if image.is_storage => one,
            (ImageOp::Levels, _) => {
                let name = match image.is_multisampled {
                    true => self.pick("textureNumSamples", "textureSamples"),
                    false => self.pick("textureNumLevels", "textureQueryLevels"),
                };
                let kind = if self.dialect == Dialect::Wgsl { Uint } else { Int };
                self.image_call(image, name, kind.into(), &[], Mobility::Free)
            }
            (ImageOp::Sample { .. } | ImageOp::Gather { .. }, Some((coordinates, rest))) => {
                self.sample(image, coordinates, rest)
            }
            (_, Some((coordinates, rest))) => self.texel(image, coordinates, rest),
            _ => return Err(self.unexpected(value)),
        };
        for lane in 0..self.graph[call].ty.width {
            components[usize::from(lane)] = self.lane(call, lane);
        }
        self.tuples.insert(value, components);
        Ok(call)
    }

    fn size(&mut self, image: Image, level: &[Id]) -> Id {
        let is_wgsl = self.dialect == Dialect::Wgsl;
        let has_level = !image.is_storage && !image.is_multisampled;
        let level = level
            .first()
            .copied()
            .filter(|&level| has_level && !(is_wgsl && self.graph.word(level) == Some(0)));
        let args: Ids = level.map(|level| self.typed(Int, &[level])).into_iter().collect();
        let width = image.shape.dimensions() - usize::from(image.is_cube())
            + usize::from(image.shape.is_array() && !is_wgsl);
        let name = self.pick("textureDimensions", if image.is_storage { "imageSize" } else { "textureSize" });
        self.image_call(image, name, if is_wgsl { Uint } else { Int }.times(width), &args, Mobility::Free)
    }

    /// A load, a store or an atomic.
    fn texel(&mut self, image: Image, coordinates: &[Id], rest: &[Id]) -> Id {
        let together =
            if self.dialect == Dialect::Wgsl { image.shape.dimensions() } else { coordinates.len() };
        let mut args: Ids = coordinates.chunks(together).map(|part| self.typed(Int, part)).collect();
        match image.access.op {
            ImageOp::Store => {
                args.push(self.typed(image.texel, rest));
                self.image_call(
                    image,
                    self.pick("textureStore", "imageStore"),
                    Kind::Void.into(),
                    &args,
                    Mobility::Fixed,
                )
            }
            ImageOp::Atomic(kind) => {
                args.extend_from_slice(rest);
                self.effect(Op::ImageAtomic(image.access.image, kind), Uint, &args)
            }
            _ => {
                if !image.is_storage {
                    args.push(self.typed(Int, rest));
                }
                let name =
                    self.pick("textureLoad", if image.is_storage { "imageLoad" } else { "texelFetch" });
                let mobility = if image.is_writable { Mobility::Memory } else { Mobility::Free };
                self.image_call(image, name, image.texel.times(4), &args, mobility)
            }
        }
    }

    fn sample(&mut self, image: Image, coordinates: &[Id], rest: &[Id]) -> Id {
        let (is_wgsl, dimensions) = (self.dialect == Dialect::Wgsl, image.shape.dimensions());
        let (lod, component, compares) = match image.access.op {
            ImageOp::Sample { lod, compare } => (Some(lod), None, compare),
            ImageOp::Gather { component, compare } => (None, Some(component).filter(|_| !compare), compare),
            _ => unreachable!("only samples and gathers have a sampler"),
        };
        let (reference, rest) = rest.split_at(usize::from(compares));
        let mut args = Ids::new();
        if is_wgsl {
            args.push(self.typed(Float, &coordinates[..dimensions]));
            if let Some(&layer) = coordinates.get(dimensions) {
                let layer = self.layer(layer);
                args.push(self.typed(Int, &[layer]));
            }
        } else if lod.is_some() && compares && coordinates.len() < 4 {
            args.push(self.typed(Float, &[coordinates, reference].concat()));
        } else {
            args.push(self.typed(Float, coordinates));
        }
        if compares && (is_wgsl || lod.is_none() || coordinates.len() == 4) {
            args.push(self.typed(Float, reference));
        }
        let mut extra: Ids = match lod {
            Some(Lod::Gradients) => {
                rest.chunks(dimensions).map(|gradient| self.typed(Float, gradient)).collect()
            }
            _ => rest.iter().map(|&operand| self.typed(Float, &[operand])).collect(),
        };
        let lod = match lod {
            Some(Lod::Implicit | Lod::Bias) if self.program.stage != Stage::Fragment => {
                let zero = [self.word(0)];
                extra.resize(1, self.typed(Float, &zero));
                Some(Lod::Explicit)
            }
            lod => lod,
        };
        // Legalizing has warned of the levels that a browser cannot compare at.
        let lod = match lod {
            Some(lod) if compares && self.dialect != Dialect::Glsl => {
                extra.clear();
                let needs_quad = matches!(lod, Lod::Implicit | Lod::Bias);
                if !needs_quad && !is_wgsl {
                    let zeros = vec![self.word(0); dimensions];
                    extra.resize(2, self.typed(Float, &zeros));
                }
                Some(if needs_quad { Lod::Implicit } else { Lod::Gradients })
            }
            lod => lod,
        };
        let has_offset = image.access.offset != [0; 3] && !image.is_cube();
        if has_offset {
            let offset = image.access.offset.map(|texels| self.word(i32::from(texels) as u32));
            let position = if lod == Some(Lod::Bias) && !is_wgsl { 0 } else { extra.len() };
            extra.insert(position, self.typed(Int, &offset[..dimensions]));
        }
        args.extend(extra);
        if let Some(component) = component {
            let component = [self.word(component.into())];
            args.push(self.typed(Int, &component));
        }
        let name = self.pick(wgsl_name(lod, compares), glsl_name(lod, has_offset));
        let mobility =
            if matches!(lod, Some(Lod::Implicit | Lod::Bias)) { Mobility::Quad } else { Mobility::Free };
        self.image_call(
            image,
            name,
            image.texel.times(if compares && lod.is_some() { 1 } else { 4 }),
            &args,
            mobility,
        )
    }

    /// WGSL takes the layer as an integer.
    fn layer(&mut self, layer: Id) -> Id {
        if let Some(number) = self.graph.float(layer) {
            return self.word(number.round_ties_even() as i32 as u32);
        }
        let is_whole =
            matches!(self.graph[layer].op, Op::Convert | Op::Call(Function::Round | Function::Floor));
        let whole = if is_whole { layer } else { self.call(Function::Round, &[layer]) };
        self.node(Op::Convert, Int, Float, &[whole])
    }

    /// The select, if it gives a texel that front ends have kept in bounds, and zero outside.
    pub(super) fn fetch(&mut self, condition: Id, accept: Id, reject: Id) -> Option<Id> {
        let (load, lanes) = self.graph.picked(accept);
        let Op::Image { function: "textureLoad" | "texelFetch", image, .. } = self.graph[load].op else {
            return None;
        };
        let kind = self.program.interface.resources[usize::from(image)].kind;
        let [coordinates, level] = self.graph[load].args[..] else { return None };
        let [level] = self.graph.operands(level, Op::Construct)?;
        if !matches!(kind, ResourceKind::Texture { shape: Shape::D2, multisampled: false, .. })
            || [level, reject].iter().any(|&id| self.graph.word(id) != Some(0))
        {
            return None;
        }
        let tests: [Id; 2] = self.graph.operands(condition, Op::And)?;
        let clamped: [Id; 2] = self.graph.operands(coordinates, Op::Construct)?;
        let axis = |axis: usize| {
            let (test, clamped) = (tests[axis], clamped[axis]);
            let [position, extent] =
                self.graph.operands(test, Op::Lt).filter(|_| self.graph[test].takes == Uint)?;
            let [x, y] = self
                .graph
                .operands(clamped, Op::Call(Function::Min))
                .filter(|_| self.graph[clamped].takes == Uint)?;
            let (size, lanes) = self.graph.picked(extent);
            let is_size = matches!(self.graph[size].op, Op::Image { function: "textureDimensions" | "textureSize", image: sized, .. } if sized == image)
                && self.graph[size]
                    .args
                    .iter()
                    .all(|&arg| self.graph.operands(arg, Op::Construct) == Some([level]));
            let is_clamp =
                |x: Id, last: Id| x == position && self.with_constant(last, Op::Sub) == Some((extent, 1));
            (is_size && usize::from(lanes[0]) == axis && (is_clamp(x, y) || is_clamp(y, x)))
                .then_some(position)
        };
        let (position, ty) = ([axis(0)?, axis(1)?], self.graph[load].ty);
        let position = self.typed(Int, &position);
        let texel = self.node(Op::Fetch(image), ty, ty.kind, &[position]);
        self.graph.successors.push((load, texel));
        Some(self.lane(texel, lanes[0]))
    }
}

/// A gather has no `lod`.
fn wgsl_name(lod: Option<Lod>, compares: bool) -> &'static str {
    match (lod, compares) {
        (None, false) => "textureGather",
        (None, true) => "textureGatherCompare",
        (Some(Lod::Implicit), false) => "textureSample",
        (Some(Lod::Implicit), true) => "textureSampleCompare",
        (Some(_), true) => "textureSampleCompareLevel",
        (Some(Lod::Bias), _) => "textureSampleBias",
        (Some(Lod::Explicit), _) => "textureSampleLevel",
        (Some(Lod::Gradients), _) => "textureSampleGrad",
    }
}

fn glsl_name(lod: Option<Lod>, has_offset: bool) -> &'static str {
    let names = match lod {
        None => ["textureGather", "textureGatherOffset"],
        Some(Lod::Implicit | Lod::Bias) => ["texture", "textureOffset"],
        Some(Lod::Explicit) => ["textureLod", "textureLodOffset"],
        Some(Lod::Gradients) => ["textureGrad", "textureGradOffset"],
    };
    names[usize::from(has_offset)]
}
