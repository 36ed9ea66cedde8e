//! Combined image samplers, which naga rejects, and the image operands that it drops.

use rspirv::spirv::{ImageOperands, Op, StorageClass};
use rustc_hash::FxHashMap;
use shaderlift_ir::Diagnostic;

use super::check::is_constant;
use super::editor::{Editor, Rewritten, Shape};
use super::{ill_formed, refuse};
use crate::Instruction;
use crate::interface::slot;
use crate::module::Id;
use crate::number::Numeric;

/// Each sampler gets the first binding number after all those of its group.
pub(super) fn separate_samplers(e: &mut Editor) -> Rewritten {
    let original = e.original;
    let image_behind =
        |pointer: Id| Some(original.args(original.pointee(pointer)?, Op::TypeSampledImage)?[0]);
    if let Some(array) = e.globals.iter().find(|global| {
        matches!(global.op, Op::TypeArray | Op::TypeRuntimeArray)
            && matches!(e.get(global.args[0]).op, Op::TypeSampledImage | Op::TypeImage | Op::TypeSampler)
    }) {
        return Err(refuse(array, "arrays of textures or samplers"));
    }
    if e.globals.iter().all(|global| image_behind(global.id).is_none()) {
        return Ok(());
    }
    let class = StorageClass::UniformConstant as u32;
    let sampler = e.declare(Op::TypeSampler, 0, &[]);
    let sampler_pointer = e.declare(Op::TypePointer, 0, &[class, sampler]);
    let mut globals = std::mem::take(&mut e.globals);
    globals.sort_by_key(|global| (global.id != sampler, global.id != sampler_pointer));
    // The sampler that goes with each variable and parameter.
    let mut samplers = FxHashMap::default();
    for mut global in globals {
        if let Some(image) = image_behind(global.id) {
            global.args[1] = image;
        } else if global.op == Op::TypeFunction {
            let paired = |&ty: &Id| [ty].into_iter().chain(image_behind(ty).map(|_| sampler_pointer));
            global.args = global.args.iter().flat_map(paired).collect();
        } else if global.op == Op::Variable && image_behind(global.ty).is_some() {
            let (group, binding) =
                slot(original, global.id).ok_or_else(|| ill_formed(&global, "has no binding"))?;
            let name =
                original.name((global.id, None)).unwrap_or_else(|| format!("resource_{group}_{binding}"));
            let id = e.global(StorageClass::UniformConstant, sampler);
            e.name(id, &format!("{name:.256}_sampler"));
            e.bind(id, group, &format!("the sampler of `{name}` is a resource of its own,"));
            samplers.insert(global.id, id);
        }
        e.push_global(global);
    }
    e.rewrite_functions(|e, mut own| {
        match own.op {
            Op::FunctionParameter if image_behind(own.ty).is_some() => {
                let id = own.id;
                e.push(own);
                samplers.insert(id, e.op(Op::FunctionParameter, sampler_pointer, &[]));
                return Ok(());
            }
            Op::FunctionCall => {
                own.args = own
                    .args
                    .iter()
                    .flat_map(|id| [id].into_iter().chain(samplers.get(id)))
                    .copied()
                    .collect();
            }
            Op::Load => {
                if let Some((image, &own_sampler)) =
                    image_behind(e.type_of(own.args[0])).zip(samplers.get(&own.args[0]))
                {
                    own.args =
                        vec![e.op(Op::Load, image, &own.args[..1]), e.op(Op::Load, sampler, &[own_sampler])];
                    own.op = Op::SampledImage;
                }
            }
            _ => {}
        }
        e.keep(own)
    })
}

pub(super) fn rewrite(e: &mut Editor, mut own: Instruction) -> Rewritten {
    let image =
        own.args.first().filter(|_| matches!(own.op, Op::ImageFetch | Op::ImageRead | Op::ImageWrite));
    if let Some([_, _, _, 1, 1, ..]) = image.and_then(|&image| e.args(e.type_of(image), Op::TypeImage)) {
        return Err(refuse(&own, "arrays of multisampled textures"));
    }
    let is_texel = image.is_some();
    if crate::grammar::arguments(crate::grammar::of(own.op))
        .nth(1)
        .is_some_and(|it| it.name == Some("Coordinate"))
    {
        // naga looks up the type of the coordinates without their layer, and panics if there is none.
        let scalar = match e.shape_of(&own, own.args[1])?.scalar {
            Numeric::Float(_) => Numeric::Float(32),
            Numeric::Signed(_) => Numeric::Signed(32),
            _ => Numeric::Unsigned(32),
        };
        for count in [2, 3] {
            e.ty(Shape { scalar, count });
        }
    }
    let Some(place) = own
        .operands()
        .iter()
        .find(|operand| operand.kind.name == "ImageOperands")
        .map(|mask| mask.words.start)
    else {
        return e.keep(own);
    };
    let mask = ImageOperands::from_bits_retain(own.args[place]);
    let known = ImageOperands::BIAS | ImageOperands::LOD | ImageOperands::GRAD | ImageOperands::SAMPLE;
    let offsets = ImageOperands::CONST_OFFSET | ImageOperands::OFFSET;
    let extensions = ImageOperands::SIGN_EXTEND | ImageOperands::ZERO_EXTEND | ImageOperands::NONTEMPORAL;
    let others = mask - known - offsets - extensions;
    if !others.is_empty() || mask.contains(offsets) {
        let names = crate::grammar::spell_named("ImageOperands", (mask - known).bits());
        return Err(refuse(&own, format!("the image operand {names}")));
    }
    let is_level_zero =
        || mask.contains(ImageOperands::LOD) && e.original.constant(own.args[place + 1]) == Some(0);
    if own.name().contains("Dref") && mask.intersects(known) && !is_level_zero() {
        return Err(refuse(&own, "a depth comparison with a bias, gradients or a level other than 0"));
    }
    if own.name().contains("Gather") && mask.intersects(known) {
        return Err(refuse(&own, "a gather with a bias, gradients or a level"));
    }
    let mut kept = mask & known;
    if mask.intersects(offsets) {
        let at = own.args.len() - 1 - usize::from(mask.contains(ImageOperands::SAMPLE));
        if is_texel {
            let offset = own.args.remove(at);
            own.args[1] = add_offset(e, &own, offset)?;
        } else if is_constant(e.get(own.args[at]).op) {
            kept |= ImageOperands::CONST_OFFSET;
        } else {
            return Err(refuse(&own, "a texel offset that is not constant"));
        }
    }
    own.args[place] = kept.bits();
    own.args.truncate(if kept.is_empty() { place } else { own.args.len() });
    e.keep(own)
}

/// The coordinates of a texel, moved by an offset, which has nothing for the layer.
fn add_offset(e: &mut Editor, own: &Instruction, offset: Id) -> Result<Id, Diagnostic> {
    let (coordinates, shape, given) = (own.args[1], e.shape_of(own, own.args[1])?, e.shape_of(own, offset)?);
    let (ty, same_count) = (e.ty(shape), e.ty(Shape { count: given.count, ..shape }));
    let mut parts = vec![e.cast(offset, same_count)];
    parts.extend((given.count..shape.count).map(|_| e.splat(Shape { count: 1, ..shape }, 0)));
    let whole = if let [whole] = parts[..] { whole } else { e.op(Op::CompositeConstruct, ty, &parts) };
    Ok(e.op(Op::IAdd, ty, &[coordinates, whole]))
}
