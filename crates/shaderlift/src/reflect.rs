//! Describes the translator's internal types with the public ones, which may never change.

use shaderlift_input as input;
use shaderlift_ir::{self as ir, Interface, Interpolation, Output, ResourceKind, SampleType, Sampling};

use crate::{Basis, Binding, BindingKind, Diagnostic, Fact, Origin, Severity, Stage, Varying};

pub(crate) fn stage(stage: ir::Stage) -> Stage {
    match stage {
        ir::Stage::Compute => Stage::Compute,
        ir::Stage::Vertex => Stage::Vertex,
        ir::Stage::TessControl => Stage::TessControl,
        ir::Stage::TessEval => Stage::TessEval,
        ir::Stage::Geometry => Stage::Geometry,
        ir::Stage::GeometryCopy => Stage::GeometryCopy,
        ir::Stage::Mesh => Stage::Mesh,
        ir::Stage::Fragment => Stage::Fragment,
    }
}

pub(crate) fn diagnostic(diagnostic: ir::Diagnostic) -> Diagnostic {
    Diagnostic {
        severity: match diagnostic.severity {
            ir::Severity::Error => Severity::Error,
            ir::Severity::Warning => Severity::Warning,
            ir::Severity::Note => Severity::Note,
        },
        code: diagnostic.code.name().into(),
        message: diagnostic.message,
        stage: diagnostic.stage.map(stage),
        offset: diagnostic.offset,
        instruction: diagnostic.instruction,
        help: diagnostic.help,
    }
}

pub(crate) fn fact(fact: input::Fact) -> Fact {
    let basis = match fact.basis {
        input::Basis::Given => Basis::Given,
        input::Basis::Inferred => Basis::Inferred,
        input::Basis::Assumed => Basis::Assumed,
    };
    Fact { name: fact.name, value: fact.value, basis, reason: fact.reason }
}

pub(crate) fn add_bindings(module: usize, interface: &mut Interface, bindings: &mut Vec<Binding>) {
    bindings.reserve(interface.resources.len());
    for (index, resource) in std::mem::take(&mut interface.resources).into_iter().enumerate() {
        let (kind, writable) = match resource.kind {
            ResourceKind::Uniform { .. } => (BindingKind::UniformBuffer, false),
            ResourceKind::Storage { writable } => (BindingKind::StorageBuffer, writable),
            ResourceKind::Texture { .. } => (BindingKind::Texture, false),
            ResourceKind::StorageImage { writable, .. } => (BindingKind::StorageTexture, writable),
            ResourceKind::Sampler { .. } => (BindingKind::Sampler, false),
            ResourceKind::Shared { .. } | ResourceKind::Private { .. } => continue,
        };
        let (Some(origin), (group, binding)) = (resource.origin, interface.slot(index)) else { continue };
        bindings.push(Binding {
            module,
            group,
            binding,
            name: resource.name,
            kind,
            writable,
            min_size: if let ResourceKind::Uniform { words } = resource.kind { 4 * words } else { 0 },
            description: origin.description(),
            origin: Origin(origin),
        });
    }
}

pub(crate) fn inputs(interface: &Interface) -> Vec<Varying> {
    by_location(interface.inputs.iter().map(|varying| (varying.location, interpolated(varying))))
}

pub(crate) fn outputs(interface: &Interface) -> Vec<Varying> {
    by_location(interface.outputs.iter().filter_map(|output| match output {
        Output::Varying(varying) => Some((varying.location, interpolated(varying))),
        Output::Color { location, sample_type: SampleType::Uint, .. } => Some((*location, ["4 x u32", ""])),
        Output::Color { location, sample_type: SampleType::Sint, .. } => Some((*location, ["4 x i32", ""])),
        Output::Color { location, .. } => Some((*location, ["4 x f32", ""])),
        _ => None,
    }))
}

/// The last component of a location describes it.
fn by_location(components: impl DoubleEndedIterator<Item = (u8, [&'static str; 2])>) -> Vec<Varying> {
    let mut varyings: Vec<Varying> = Vec::new();
    for (location, words) in components.rev() {
        if let Err(place) = varyings.binary_search_by_key(&location.into(), |varying| varying.location) {
            varyings.insert(place, Varying { location: location.into(), description: words.concat() });
        }
    }
    varyings
}

fn interpolated(varying: &ir::Varying) -> [&'static str; 2] {
    let manner = match varying.interpolation {
        Interpolation::Perspective => "4 x f32, perspective",
        Interpolation::Linear => "4 x f32, linear",
        Interpolation::Flat => "4 x u32, flat",
    };
    let place = match varying.sampling {
        Sampling::Center => "",
        Sampling::Centroid => ", centroid",
        Sampling::Sample => ", sample",
    };
    [manner, place]
}
