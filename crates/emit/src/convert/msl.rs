//! naga's Metal Shading Language, where buffers, textures and samplers are numbered apart.

use naga::back::msl::{
    BindSamplerTarget, BindTarget, EntryPointResources, Options, PipelineOptions, write_string,
};
use naga::valid::ModuleInfo;
use naga::{Module, TypeInner};
use shaderlift_ir::Diagnostic;

use super::slots::{number, resources, slot};
use super::{Conversion, Converted, lacks};

/// Metal's last buffer. It has a word for each storage buffer: its size in bytes.
const SIZES_BUFFER: u8 = 30;

pub(super) fn write(
    module: &Module,
    info: &ModuleInfo,
    conversion: &Conversion,
) -> Result<Converted, Diagnostic> {
    let class_of = |handle: naga::Handle<naga::GlobalVariable>| match module.types
        [module.global_variables[handle].ty]
        .inner
    {
        TypeInner::Image { .. } => "texture",
        TypeInner::Sampler { .. } => "sampler",
        _ => "buffer",
    };
    let mut own = EntryPointResources { sizes_buffer: Some(SIZES_BUFFER), ..EntryPointResources::default() };
    let mut places = Vec::new();
    for (class, count) in [("buffer", SIZES_BUFFER), ("texture", 128), ("sampler", 16)] {
        let of_class = resources(module).into_iter().filter(|&(handle, _)| class_of(handle) == class);
        let bindings: Vec<_> = of_class.map(|(_, binding)| binding).collect();
        let numbers = number(&bindings, &conversion.pinned, &[], (count, &format!("{class}s")))?;
        for (binding, number) in bindings.into_iter().zip(numbers) {
            let mut target = BindTarget { mutable: true, ..BindTarget::default() };
            match class {
                "buffer" => target.buffer = Some(number),
                "texture" => target.texture = Some(number),
                _ => target.sampler = Some(BindSamplerTarget::Resource(number)),
            }
            own.resources.insert(binding, target);
            places.push((slot(binding), number.into(), format!("{class}({number})")));
        }
    }
    let options = Options {
        lang_version: (2, 4),
        per_entry_point_map: [(module.entry_points[0].name.clone(), own)].into(),
        fake_missing_bindings: false,
        zero_initialize_workgroup_memory: false,
        force_loop_bounding: false,
        ..Options::default()
    };
    let (text, mut written) = write_string(module, info, &options, &PipelineOptions::default())
        .map_err(|error| lacks("MSL", &error))?;
    let entry_point = written.entry_point_names.swap_remove(0).map_err(|error| lacks("MSL", &error))?;
    Ok(Converted { text, entry_point, places, origins: Vec::new() })
}
