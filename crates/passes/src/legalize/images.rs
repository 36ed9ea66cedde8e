//! The uses of images that a target lacks.

use shaderlift_ir::{
    Capabilities, Diagnostic, ImageOp, Lod, Program, ResourceKind, SampleType, Shape, Stage, Value,
};

use super::{approximated, lacks};

/// Gives a warning, if the access needs one.
pub(super) fn check(
    program: &Program,
    capabilities: &Capabilities,
    value: Value,
) -> Result<Option<Diagnostic>, Diagnostic> {
    let Program { function, interface, stage } = program;
    let access = interface.image_accesses[function.inst(value).aux() as usize];
    let image = interface.resources[usize::from(access.image)].kind;
    let is_write = matches!(access.op, ImageOp::Store | ImageOp::Atomic(_));
    match (access.op, image) {
        (ImageOp::Atomic(_), _) if !capabilities.image_atomics => Err(lacks("atomics on images")),
        _ if is_write && *stage == Stage::Vertex && !capabilities.vertex_stores => {
            Err(lacks("stores in vertex shaders"))
        }
        (ImageOp::Load, ResourceKind::Texture { shape: Shape::Cube | Shape::CubeArray, .. }) => {
            Err(lacks("texel loads from cube maps"))
        }
        _ if !capabilities.portable => Ok(None),
        (
            ImageOp::Sample { .. },
            ResourceKind::Texture { sample_type: SampleType::Uint | SampleType::Sint, .. },
        ) => Err(lacks("sampling of integer textures")),
        (ImageOp::Sample { lod, compare: true }, _) => {
            let is_zero = function.operands(value).last().and_then(|&last| function.word(last)) == Some(0);
            Ok(match lod {
                Lod::Implicit => None,
                Lod::Bias | Lod::Explicit if is_zero => None,
                Lod::Bias => Some(approximated("the target compares depths without a level bias")),
                Lod::Explicit | Lod::Gradients => {
                    Some(approximated("the target compares depths at level 0, not at a chosen level"))
                }
            })
        }
        _ => Ok(None),
    }
}
