//! The target's limits on workgroups and resources. Emitters check workgroup memory, which they add to.

use shaderlift_ir::texel::Format;
use shaderlift_ir::{Capabilities, Code, Diagnostic, Output, Program, ResourceKind, Shape, Stage};

use super::lacks;

/// The least that Vulkan and WebGPU offer along a workgroup's z axis, and what most devices have.
const MAX_WORKGROUP_DEPTH: u32 = 64;
const PORTABLE_SAMPLERS: u32 = 16;
const DEFAULT_SHARED_BYTES: u64 = 16 << 10;
const DEFAULT_VARYINGS: u64 = 16;

pub(super) fn check(program: &Program, capabilities: &Capabilities) -> Result<(), Diagnostic> {
    let interface = &program.interface;
    if program.stage == Stage::Compute {
        let invocations = interface
            .workgroup_size
            .iter()
            .fold(1, |count: u64, &extent| count.saturating_mul(extent.into()));
        at_most(invocations, capabilities.invocations, "invocations in a workgroup")?;
        at_most(interface.workgroup_size[2].into(), MAX_WORKGROUP_DEPTH, "invocations along z")?;
    }
    let [mut uniform, mut storage, mut textures, mut images, mut samplers] = [0; 5];
    for resource in &interface.resources {
        match resource.kind {
            ResourceKind::Uniform { .. } => uniform += 1,
            ResourceKind::Storage { .. } => storage += 1,
            ResourceKind::Texture { .. } => textures += 1,
            ResourceKind::StorageImage { .. } => images += 1,
            ResourceKind::Sampler { .. } => samplers += 1,
            ResourceKind::Shared { .. } | ResourceKind::Private { .. } => {}
        }
        if let Some(feature) = missing_feature(resource.kind, program.stage, capabilities) {
            return Err(lacks(format_args!("{feature}, which `{}` needs", resource.name)));
        }
    }
    at_most(uniform, capabilities.uniform_buffers, "uniform buffers")?;
    at_most(storage, capabilities.storage_buffers, "storage buffers")?;
    at_most(textures, capabilities.textures, "textures")?;
    at_most(images, capabilities.storage_images, "storage images")?;
    at_most(
        samplers,
        if capabilities.portable { PORTABLE_SAMPLERS } else { capabilities.textures },
        "samplers",
    )
}

/// Notes the limits that a WebGPU device must be asked for.
pub(super) fn above_defaults(program: &Program) -> impl Iterator<Item = Diagnostic> {
    let interface = &program.interface;
    let sizes = interface.resources.iter().map(|resource| match resource.kind {
        ResourceKind::Shared { words } => (u64::from(words) * 4).next_multiple_of(16),
        _ => 0,
    });
    let written = interface.outputs.iter().filter_map(|output| match output {
        Output::Varying(varying) => Some(varying),
        _ => None,
    });
    let locations = written.chain(&interface.inputs).map(|varying| u64::from(varying.location) + 1);
    // The emitter may add a word of its own, which counts as 16 bytes.
    let needs = [
        ("maxComputeWorkgroupStorageSize", sizes.sum::<u64>() + 16, DEFAULT_SHARED_BYTES),
        ("maxInterStageShaderVariables", locations.max().unwrap_or(0), DEFAULT_VARYINGS),
    ];
    needs.into_iter().filter(|&(_, needed, default)| needed > default).map(|(limit, needed, default)| {
        let message = format!("the shader needs `{limit}` of up to {needed}, and the default is {default}");
        Diagnostic::note(Code::AboveDefaultLimit, message).help("name it in the device's `requiredLimits`")
    })
}

fn missing_feature(kind: ResourceKind, stage: Stage, capabilities: &Capabilities) -> Option<&'static str> {
    use ResourceKind::*;
    Some(match kind {
        Shared { .. } if stage != Stage::Compute => "workgroup memory outside compute shaders",
        Storage { writable: true } | StorageImage { writable: true, .. }
            if stage == Stage::Vertex && !capabilities.vertex_stores =>
        {
            "writable resources in vertex shaders"
        }
        _ if !capabilities.portable => return None,
        Texture { shape: Shape::D2Array, multisampled: true, .. } => "arrays of multisampled textures",
        StorageImage { shape: Shape::Cube | Shape::CubeArray, .. } => "cube maps as storage images",
        StorageImage { readable: true, writable: true, format, .. }
            if !matches!(format, Format::R32Uint | Format::R32Sint | Format::R32Float) =>
        {
            "images of several channels that are both read and written"
        }
        _ => return None,
    })
}

fn at_most(count: u64, limit: u32, what: &str) -> Result<(), Diagnostic> {
    if count <= limit.into() {
        return Ok(());
    }
    let message = format!("the shader needs {count} {what}, and the target has {limit}");
    Err(Diagnostic::error(Code::UnsupportedByTarget, message)
        .help("choose a target with more, or run it on the interpreter"))
}
