//! naga's GLSL, which is OpenGL's. A few macros let version 4.60 compile for Vulkan too.

use naga::back::glsl::{Options, PipelineOptions, Version, Writer, WriterFlags};
use naga::proc::BoundsCheckPolicies;
use naga::valid::ModuleInfo;
use naga::{Module, ShaderStage, TypeInner};
use shaderlift_ir::Diagnostic;

use super::slots::{number, resources, slot};
use super::{Conversion, Converted, Language, lacks, stage};
use crate::ENTRY_POINT;

const NAGA_POSITION: &str = "gl_Position.yz = vec2(-gl_Position.y, gl_Position.z * 2.0 - gl_Position.w);";
const FIRST_INSTANCE: &str = "uniform uint naga_vs_first_instance;\n";
const VERTEX_MACROS: &str = "\
#ifdef VULKAN
#define VERTEX_INDEX gl_VertexIndex
#define INSTANCE_INDEX gl_InstanceIndex
#define CLIP_DEPTH(position) position.z
#else
#define VERTEX_INDEX gl_VertexID
#define INSTANCE_INDEX (gl_InstanceID + gl_BaseInstance)
#define CLIP_DEPTH(position) (position.z * 2.0 - position.w)
#endif
";

pub(super) fn write(
    module: &Module,
    info: &ModuleInfo,
    conversion: &Conversion,
) -> Result<Converted, Diagnostic> {
    let is_es = conversion.language == Language::GlslEs;
    let is_sampler = |handle: naga::Handle<naga::GlobalVariable>| {
        matches!(module.types[module.global_variables[handle].ty].inner, TypeInner::Sampler { .. })
    };
    let (handles, bindings): (Vec<_>, Vec<_>) =
        resources(module).into_iter().filter(|&(handle, _)| !is_sampler(handle)).unzip();
    let numbers = number(&bindings, &conversion.pinned, &conversion.taken, (u8::MAX, "resources"))?;
    let options = Options {
        version: if is_es {
            Version::Embedded { version: 300, is_webgl: true }
        } else {
            Version::Desktop(460)
        },
        writer_flags: WriterFlags::ADJUST_COORDINATE_SPACE | WriterFlags::TEXTURE_SHADOW_LOD,
        binding_map: bindings.iter().copied().zip(numbers.iter().copied()).collect(),
        zero_initialize_workgroup_memory: false,
    };
    let entry_point = module.entry_points[0].name.clone();
    let pipeline = PipelineOptions { shader_stage: stage(module), entry_point, multiview: None };
    let mut text = String::new();
    let written = Writer::new(&mut text, module, info, &options, &pipeline, BoundsCheckPolicies::default())
        .and_then(|mut writer| writer.write())
        .map_err(|error| lacks(if is_es { "GLSL ES 3.00" } else { "GLSL" }, &error))?;
    let mut places = Vec::new();
    for ((&handle, &binding), &number) in handles.iter().zip(&bindings).zip(&numbers) {
        let texture = written.texture_mapping.iter().find(|(_, pair)| pair.texture == handle);
        // ES 3.00 has no binding numbers: the host finds each resource by its name.
        let name = texture.map(|(name, _)| name).or(written.uniforms.get(&handle)).filter(|_| is_es);
        let place = name.cloned().unwrap_or_else(|| format!("binding = {number}"));
        let sampler = texture.and_then(|(_, pair)| module.global_variables[pair.sampler?].binding);
        places.extend(
            [binding].into_iter().chain(sampler).map(|binding| (slot(binding), number.into(), place.clone())),
        );
    }
    if stage(module) == ShaderStage::Vertex {
        text = adapt_vertex_shader(&text, conversion);
    }
    Ok(Converted { text, entry_point: ENTRY_POINT.into(), places, origins: Vec::new() })
}

/// Our modules have negated y for WebGPU, which is undone here.
fn adapt_vertex_shader(text: &str, conversion: &Conversion) -> String {
    let y = if conversion.is_foreign { "gl_Position.y" } else { "-gl_Position.y" };
    if conversion.language == Language::GlslEs {
        return text.replace(NAGA_POSITION, &NAGA_POSITION.replace("-gl_Position.y", y));
    }
    let (version, rest) = text.split_once('\n').unwrap_or_default();
    let rest = rest
        .replace(NAGA_POSITION, &format!("gl_Position.yz = vec2({y}, CLIP_DEPTH(gl_Position));"))
        .replace(FIRST_INSTANCE, "")
        .replace("(uint(gl_InstanceID) + naga_vs_first_instance)", "uint(INSTANCE_INDEX)")
        .replace("uint(gl_VertexID)", "uint(VERTEX_INDEX)");
    format!("{version}\n{VERTEX_MACROS}{rest}")
}
