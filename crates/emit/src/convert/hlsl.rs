//! naga's HLSL. A group is a register space, and a binding number a register.

use naga::back::hlsl::{BindTarget, Options, PipelineOptions, SamplerIndexBufferKey, Writer};
use naga::valid::ModuleInfo;
use naga::{AddressSpace, ImageClass, Module, StorageAccess, TypeInner};
use shaderlift_ir::{Code, Diagnostic};

use super::slots::{resources, slot};
use super::{Converted, lacks};

pub(super) fn write(module: &Module, info: &ModuleInfo) -> Result<Converted, Diagnostic> {
    let mut options = Options {
        zero_initialize_workgroup_memory: false,
        restrict_indexing: false,
        force_loop_bounding: false,
        ..Options::default()
    };
    let mut places = Vec::new();
    for (handle, binding) in resources(module) {
        let (global, (group, register)) = (&module.global_variables[handle], slot(binding));
        let space = u8::try_from(group).map_err(|_| {
            Diagnostic::error(Code::UnsupportedByTarget, "naga's HLSL has 256 register spaces")
                .help("use lower groups")
        })?;
        let target = BindTarget { space, register, ..BindTarget::default() };
        options.binding_map.insert(binding, target);
        options.sampler_buffer_binding_map.insert(SamplerIndexBufferKey { group }, target);
        let class = match (global.space, &module.types[global.ty].inner) {
            (AddressSpace::Uniform, _) => 'b',
            (AddressSpace::Storage { access }, _) if access.contains(StorageAccess::STORE) => 'u',
            (_, TypeInner::Image { class: ImageClass::Storage { .. }, .. }) => 'u',
            (_, TypeInner::Sampler { .. }) => 's',
            _ => 't',
        };
        places.push((slot(binding), register, format!("register({class}{register}, space{group})")));
    }
    let (mut text, pipeline) = (String::new(), PipelineOptions::default());
    let written = Writer::new(&mut text, &options, &pipeline).write(module, info, None);
    let mut names = written.map_err(|error| lacks("HLSL", &error))?.entry_point_names;
    let entry_point = names.swap_remove(0).map_err(|error| lacks("HLSL", &error))?;
    let lines = text.split_inclusive('\n').filter_map(bind_sampler).map(|line| size_distances(line, &text));
    let text = lines.map(|line| without_calls(line, &text)).map(zero_array).collect();
    Ok(Converted { text, entry_point, places, origins: Vec::new() })
}

/// naga finds samplers in a heap, as wgpu keeps them. This gives each a register, and drops the heap.
fn bind_sampler(line: &str) -> Option<String> {
    let is_heap = |line: &str| line.contains("SamplerHeap[") || line.contains("SamplerIndexArray");
    let parts = || {
        let (declaration, lookup) = line.strip_prefix("static const ")?.split_once(" = ")?;
        let (group, register) = lookup.split_once("[nagaGroup")?.1.split_once("SamplerIndexArray[")?;
        Some(format!("{declaration} : register(s{}, space{group});\n", register.split_once(']')?.0))
    };
    if is_heap(line) { parts() } else { Some(line.into()) }
}

/// In the entry point's own structure, naga leaves out the length of an array of distances.
fn size_distances(line: String, text: &str) -> String {
    let sized = |semantic: &str| {
        let member = line.strip_suffix(semantic).filter(|member| !member.ends_with(']'))?;
        let (_, length) = text.split_once(&format!("]{semantic}"))?.0.rsplit_once('[')?;
        Some(format!("{member}[{length}]{semantic}"))
    };
    [" : SV_ClipDistance;\n", " : SV_CullDistance;\n"].into_iter().find_map(sized).unwrap_or(line)
}

/// naga clears an array by casting 0 to it, which glslang does not take.
fn zero_array(line: String) -> String {
    let rewritten = || {
        let (start, ty) = line.strip_suffix("])0;\n")?.rsplit_once('(')?;
        let (element, length) = ty.split_once('[')?;
        let zeros = || list_of_zeros(element, length);
        Some(match start.strip_suffix(" = ") {
            Some(global) if global.starts_with("static ") && !global.starts_with("static const ") => {
                format!("{global};\n")
            }
            Some(declaration) => format!("{declaration} = {};\n", zeros()?),
            None => {
                let indent = start.strip_suffix("return ")?;
                format!("{indent}{element} zeros[{length}] = {}; return zeros;\n", zeros()?)
            }
        })
    };
    rewritten().unwrap_or(line)
}

fn list_of_zeros(element: &str, length: &str) -> Option<String> {
    Some(format!("{{ {} }}", vec![format!("({element})0"); length.parse().ok()?].join(", ")))
}

/// naga gives a global its value by calling functions of its own, which glslang takes for recursion.
/// This writes lists in braces instead. `text` has the functions.
fn without_calls(line: String, text: &str) -> String {
    let zero_of = |function: &str| {
        let (_, body) = text.split_once(&format!(" {function}) {{\n    return ("))?;
        let (ty, _) = body.split_once(")0;")?;
        match ty.strip_suffix(']').and_then(|array| array.split_once('[')) {
            Some((element, length)) => list_of_zeros(element, length),
            None => Some(format!("({ty})0")),
        }
    };
    let Some((declaration, value)) = line.split_once(" = ").filter(|_| line.starts_with("static ")) else {
        return line;
    };
    let (mut rewritten, mut closings) = (format!("{declaration} = "), Vec::new());
    for piece in value.split_inclusive(['(', ')', ' ']) {
        let zero = piece.starts_with("ZeroValue").then(|| zero_of(piece)).flatten();
        let (opening, closing) = match (zero.as_deref(), piece.strip_suffix(')')) {
            (Some(zero), _) => (zero, ""),
            (None, Some(before)) => {
                rewritten.extend([before, closings.pop().unwrap_or(")")]);
                continue;
            }
            _ if piece.starts_with("Construct") => ("{ ", " }"),
            _ => (piece, ")"),
        };
        rewritten += opening;
        closings.extend(piece.ends_with('(').then_some(closing));
    }
    rewritten
}
