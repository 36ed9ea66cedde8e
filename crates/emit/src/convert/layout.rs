//! naga drops a buffer's offsets and strides, and leaves its layout to the rules of the language. So
//! a stranger's buffers must already follow those rules.

use naga::{AddressSpace, ArraySize, Module, TypeInner, VectorSize};
use shaderlift_ir::{Code, Diagnostic};

use super::Language;

pub(super) fn check(module: &Module, language: Language) -> Result<(), Diagnostic> {
    let (packed, padded) = (layouts(module, 1), layouts(module, 16));
    for (_, global) in module.global_variables.iter() {
        let rules = match global.space {
            AddressSpace::Uniform if language.pads_uniforms() => &padded,
            AddressSpace::Uniform | AddressSpace::Storage { .. } => &packed,
            _ => continue,
        };
        if rules[global.ty.index()].is_none() {
            let name = global.name.iter().chain(&module.types[global.ty].name).find(|name| !name.is_empty());
            let name = name.map_or("a buffer".into(), |name| format!("`{name}`"));
            let message = format!("naga would lose the gaps between the members or elements of {name}");
            return Err(Diagnostic::error(Code::UnsupportedByTarget, message)
                .help("fill the gaps with members, and make arrays of whole vectors"));
        }
    }
    Ok(())
}

impl Language {
    /// Whether arrays and structures in uniform buffers are aligned to 16 bytes.
    fn pads_uniforms(self) -> bool {
        #[cfg(feature = "languages")]
        if matches!(self, Self::Glsl | Self::GlslEs | Self::Hlsl) {
            return true;
        }
        false
    }
}

/// The size and the alignment of each type that is laid out as the rules say.
fn layouts(module: &Module, least_alignment: u64) -> Vec<Option<(u64, u64)>> {
    let mut layouts: Vec<Option<(u64, u64)>> = Vec::new();
    let lanes = |size| if size == VectorSize::Bi { 2 } else { 4 };
    for (_, ty) in module.types.iter() {
        let layout = || match ty.inner {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => {
                Some((scalar.width.into(), scalar.width.into()))
            }
            TypeInner::Vector { size, scalar } => {
                Some((size as u64 * u64::from(scalar.width), lanes(size) * u64::from(scalar.width)))
            }
            TypeInner::Matrix { columns, rows, scalar } => {
                let column = lanes(rows) * u64::from(scalar.width);
                (column >= least_alignment).then_some((columns as u64 * column, column))
            }
            TypeInner::Array { base, size, stride } => {
                let (element, alignment) = (*layouts.get(base.index())?)?;
                let length = if let ArraySize::Constant(length) = size { length.get() } else { 1 };
                let alignment = alignment.max(least_alignment);
                let size = u64::from(stride) * u64::from(length);
                (element.next_multiple_of(alignment) == stride.into()).then_some((size, alignment))
            }
            TypeInner::Struct { ref members, .. } => {
                let start = (0u64, least_alignment);
                let (end, alignment) = members.iter().try_fold(start, |(end, most), member| {
                    let (size, alignment) = (*layouts.get(member.ty.index())?)?;
                    let offset = end.next_multiple_of(alignment);
                    (offset == member.offset.into()).then_some((offset + size, most.max(alignment)))
                })?;
                Some((end.next_multiple_of(alignment), alignment))
            }
            _ => None,
        };
        layouts.push(layout());
    }
    layouts
}
