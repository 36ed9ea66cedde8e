//! A SPIR-V module as the input: its listing, and its way to the other languages.

mod preview;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub(crate) use preview::prepare;
use shaderlift_emit as emit;
use shaderlift_input as input;
use shaderlift_ir as ir;
use shaderlift_spirv::interface::{self, EntryPoint, Interface};
use shaderlift_spirv::{self as spirv, Preview};

use crate::back_end::{self, Written};
use crate::phases::Phases;
use crate::{
    Basis, Binding, Code, Error, Fact, Form, Format, Input, Isa, Listing, Module, ModuleInterface, Options,
    Pass, Reflection, Shader, SpirvSummary, Stage, StageVariable, Target, Translation, Varying, reflect,
};

const MAX_BYTES: usize = 64 << 20;

fn read(input: Input, options: &Options) -> Result<spirv::Module, ir::Diagnostic> {
    let refusal = |message: &str| Err(ir::Diagnostic::error(ir::Code::InvalidOption, message));
    match options {
        Options { isa: Some(isa), .. } if *isa != Isa::Spirv => {
            return refusal(&format!("this file is SPIR-V, not {isa} code"));
        }
        _ if !input.linked.is_empty() => return refusal("a SPIR-V module is linked with nothing"),
        _ if input.bytes.len() > MAX_BYTES => {
            let message = format!("a SPIR-V module may have {MAX_BYTES} bytes");
            return Err(ir::Diagnostic::error(ir::Code::LimitExceeded, message));
        }
        _ => {}
    }
    match input::decode_text(input.bytes) {
        Some(text) => spirv::assemble(&text),
        None => spirv::Module::from_bytes(input.bytes),
    }
}

fn entry_point(module: &spirv::Module, options: &Options) -> Result<EntryPoint, ir::Diagnostic> {
    let all = interface::entry_points(module);
    let wanted =
        all.into_iter().find(|entry| options.stage.is_none_or(|stage| stage == reflect::stage(entry.stage)));
    wanted.ok_or_else(|| match options.stage {
        Some(stage) => {
            ir::Diagnostic::error(ir::Code::InvalidOption, format!("the module has no {stage} entry point"))
                .help("leave the stage out")
        }
        None => ir::Diagnostic::error(ir::Code::MalformedInput, "the SPIR-V has no entry point"),
    })
}

fn describe(module: &spirv::Module, entry: &EntryPoint) -> Shader {
    let fact = |name: &str, value| Fact {
        name: name.into(),
        value,
        basis: Basis::Given,
        reason: "the module says so".into(),
    };
    let spirv::explain::Summary {
        capabilities,
        extensions,
        classes,
        opcodes,
        scopes,
        image_operands,
        results,
        typed_results,
    } = spirv::explain::summarize(module);
    Shader {
        isa: Isa::Spirv,
        stage: reflect::stage(entry.stage),
        instructions: module.instructions.len(),
        facts: vec![fact("version", module.version_name()), fact("entry-point", entry.name.clone())],
        spirv: Some(SpirvSummary {
            capabilities,
            extensions,
            classes,
            opcodes,
            scopes,
            image_operands,
            results,
            typed_results,
        }),
    }
}

pub(crate) fn disassemble(input: Input, options: &Options) -> Result<Vec<Listing>, Error> {
    options.validate()?;
    let module = read(input, options).map_err(reflect::diagnostic)?;
    let entry = entry_point(&module, options).map_err(reflect::diagnostic)?;
    let line = |(own, text): (&spirv::Instruction, String)| input::Line {
        offset: own.offset,
        words: own.words().collect(),
        // One instruction is one line, even if it holds the source of the shader.
        text: text.replace('\n', "\\n").replace('\r', "\\r"),
    };
    let lines = module.instructions.iter().zip(spirv::instruction_texts(&module)).map(line).collect();
    let labels = module.instructions.iter().filter(|own| own.is_label());
    let labels: BTreeMap<u32, u32> = labels.map(|label| (label.id, label.offset)).collect();
    let run = |run: &[spirv::Instruction]| {
        let targets = run.last().map(spirv::Instruction::targets).unwrap_or_default();
        let successors = targets.iter().filter_map(|target| labels.get(target).copied());
        (run.iter().map(|own| own.offset).collect(), successors.collect())
    };
    let runs: Vec<_> =
        module.instructions.chunk_by(|x, y| !x.ends_block() && !y.is_label()).map(run).collect();
    Ok(vec![Listing::new(describe(&module, &entry), lines, &runs)])
}

pub(crate) fn translate(input: Input, options: &Options) -> Result<Translation, Error> {
    Ok(translate_for(input, options, None)?.0)
}

/// Also gives the module's interface.
fn translate_for(
    input: Input,
    options: &Options,
    preview: Option<Preview>,
) -> Result<(Translation, ModuleInterface), Error> {
    options.validate()?;
    let mut phases = Phases::start(options);
    let original = check_options(options).and_then(|()| read(input, options)).map_err(reflect::diagnostic)?;
    let entry = entry_point(&original, options).map_err(reflect::diagnostic)?;
    phases.end("read");
    let mut diagnostics = Vec::new();
    let converted = convert(&original, &entry, options, preview, &mut diagnostics);
    let converted = converted.map_err(|fault| diagnostics.push(fault));
    if diagnostics.iter().any(|diagnostic| diagnostic.offset.is_some()) {
        let texts = spirv::instruction_texts(&original);
        for diagnostic in &mut diagnostics {
            let place =
                original.instructions.binary_search_by_key(&diagnostic.offset, |own| Some(own.offset));
            (diagnostic.stage, diagnostic.instruction) =
                (Some(entry.stage), place.ok().map(|at| texts[at].clone()));
        }
    }
    let diagnostics = diagnostics.into_iter().map(reflect::diagnostic).collect();
    let Ok((module, interface)) = converted else { return Err(Error { diagnostics }) };
    phases.end(options.to.name());
    let passes = match module.stage {
        Stage::Compute => vec![Pass::Compute { module: 0 }],
        Stage::Vertex => vec![Pass::Render { vertex: Some(0), fragment: None }],
        Stage::Fragment => vec![Pass::Render { vertex: None, fragment: Some(0) }],
        _ => Vec::new(),
    };
    let target = options.effective_target();
    let translation = Translation {
        target,
        shaders: vec![describe(&original, &entry)],
        modules: vec![module],
        bindings: interface.resources.iter().map(binding).collect(),
        reflection: options.reflection.then(|| Reflection::new(target, vec![interface.clone()], &passes)),
        passes,
        diagnostics,
        timings: phases.timings,
    };
    Ok((translation, interface))
}

fn check_options(options: &Options) -> Result<(), ir::Diagnostic> {
    let overruled = options.overruled_facts().into_keys().find(|name| name != "stage");
    let needs_machine_code = match options {
        Options { to: Format::Glasm, .. } => "GLASM".into(),
        Options { readable: true, .. } => "readable source".into(),
        _ => match overruled {
            Some(fact) => format!("the fact `{fact}`"),
            None => return back_end::check_features(options),
        },
    };
    Err(ir::Diagnostic::error(
        ir::Code::InvalidOption,
        format!("{needs_machine_code} is for machine code, not SPIR-V"),
    )
    .help("leave that option out"))
}

fn convert(
    original: &spirv::Module,
    entry: &EntryPoint,
    options: &Options,
    preview: Option<Preview>,
    diagnostics: &mut Vec<ir::Diagnostic>,
) -> Result<(Module, ModuleInterface), ir::Diagnostic> {
    let is_portable =
        options.goes_through_naga() || options.effective_target() == Target::Webgpu || preview.is_some();
    let mut module = match is_portable {
        true => {
            let settings = spirv::Settings {
                strong_swap: emit::STRONG_SWAP,
                max_nesting: emit::MAX_PORTABLE_NESTING,
                preview,
            };
            let portable = spirv::make_portable(original, entry, &settings)?;
            diagnostics.extend(portable.diagnostics);
            portable.module
        }
        false => original.clone(),
    };
    let entry = entry_point(&module, options)?;
    let name = entry.stage.name();
    let mut interface = interface::describe(&module, &entry)?;
    let pinned = move_resources(&mut module, &mut interface, name, options)?;
    let written = match options.to {
        Format::Spv => Written::new(Code::Words(module.words()), Vec::new()),
        Format::Spvasm => Written::new(Code::Text(spirv::disassemble(&module).0), Vec::new()),
        _ => {
            // What the checks above let through is not always valid, and naga panics on some of that.
            let work = || back_end::convert(&module.words(), &[], options, (pinned, &[]), true);
            catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
                Err(ir::Diagnostic::error(ir::Code::MalformedInput, "naga failed on the module")
                    .help("check the file with spirv-val"))
            })?
        }
    };
    let mut module = Module {
        name: name.into(),
        stage: reflect::stage(entry.stage),
        shader: Some(0),
        entry_point: if options.goes_through_naga() { written.entry_point } else { entry.name },
        form: Form::Lane,
        workgroup_size: interface.workgroup_size,
        subgroup_size: None,
        inputs: Vec::new(),
        outputs: Vec::new(),
        names: Vec::new(),
        slices: Vec::new(),
        source_map: None,
        code: written.code,
    };
    let interface = ModuleInterface::new(&module, &interface, &written.places, options);
    (module.inputs, module.outputs) = (varyings(&interface.inputs), varyings(&interface.outputs));
    Ok((module, interface))
}

/// Gives the places that the caller chose.
fn move_resources(
    module: &mut spirv::Module,
    interface: &mut Interface,
    name: &str,
    options: &Options,
) -> Result<Vec<(u32, u32)>, ir::Diagnostic> {
    let mut moves = Vec::new();
    for resource in &mut interface.resources {
        if let Some(wanted) = back_end::wanted_slot(options, name, &resource.name) {
            moves.push(((resource.group, resource.binding), wanted));
            (resource.group, resource.binding) = wanted;
        }
    }
    let resources =
        interface.resources.iter().map(|own| (name, own.name.as_str(), (own.group, own.binding), 0));
    back_end::check_bindings(options, &resources.collect::<Vec<_>>())?;
    interface::move_resources(module, &moves);
    Ok(moves.into_iter().map(|(_, wanted)| wanted).collect())
}

fn varyings(variables: &[StageVariable]) -> Vec<Varying> {
    let varying = |own: &StageVariable| {
        let manner =
            own.interpolation.into_iter().chain(own.sampling.filter(|&sampling| sampling != "center"));
        let description = [own.type_name.as_str()].into_iter().chain(manner).collect::<Vec<_>>().join(", ");
        Some(Varying { location: own.location?, description })
    };
    variables.iter().filter_map(varying).collect()
}

fn binding(resource: &crate::Resource) -> Binding {
    let crate::Resource { group, binding, kind, writable, .. } = *resource;
    Binding {
        module: 0,
        group,
        binding,
        name: resource.name.clone(),
        kind,
        writable,
        min_size: if kind == crate::BindingKind::UniformBuffer { resource.min_size } else { 0 },
        origin: resource.origin.clone(),
        description: resource.description.clone(),
    }
}
