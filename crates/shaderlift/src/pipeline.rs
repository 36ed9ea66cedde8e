//! The order of the passes, from bytes to a plan.

use std::collections::BTreeMap;

use shaderlift_emit as emit;
use shaderlift_input::{ReadFile, Source};
use shaderlift_ir::{self as ir, Capabilities, Program};
use shaderlift_passes as passes;

use crate::front_end::FrontEnd;
#[cfg(feature = "containers")]
use crate::open::choose;
use crate::link::{self, Linked};
use crate::phases::Phases;
use crate::{
    Code, Error, Form, Format, Input, Listing, Module, Options, Pass, Shader, Stage, Target,
    Translation, reflect,
};

/// What running a module takes, beyond its code.
pub(crate) struct Unit {
    pub program: Program,
    /// Set where the front end has turned a draw into other work.
    pub workgroups: Option<[u32; 3]>,
    pub vertices: Option<u32>,
    pub topology: Option<shaderlift_job::Topology>,
}

/// One call's way through the translator.
pub(crate) struct Pipeline<'a> {
    options: &'a Options,
    pub capabilities: Capabilities,
    phases: Phases<'a>,
    pub diagnostics: Vec<ir::Diagnostic>,
    pub source: Source,
    pub front_end: FrontEnd,
    pub modules: Vec<Module>,
    /// One for each module.
    pub units: Vec<Unit>,
    /// The bytes of each buffer that passes hand to one another.
    pub internal_sizes: BTreeMap<String, u64>,
    /// Whether units keep their code in lane form, from which stand-in contents are chosen.
    pub keeps_lane_form: bool,
}

/// Reads an input's code, and what the input says of it.
pub(crate) fn read(input: Input) -> Result<Source, Error> {
    read_entry(input, None, &mut Vec::new())
}

/// The same, with a choice among a container's entries. Damage elsewhere in it gives `warnings`.
pub(crate) fn read_entry(
    input: Input,
    entry: Option<&str>,
    warnings: &mut Vec<ir::Diagnostic>,
) -> Result<Source, Error> {
    if entry.is_some() || input.is_container() {
        return Ok(choose(input, entry, warnings).map_err(reflect::diagnostic)?);
    }
    let read_file = input.files.map(|files| move |name: &str| files.read(name));
    let read_file = read_file.as_ref().map(|read| read as ReadFile);
    Ok(shaderlift_input::read(input.bytes, input.file_name, read_file).map_err(reflect::diagnostic)?)
}

#[cfg(not(feature = "containers"))]
fn choose(_: Input, _: Option<&str>, _: &mut Vec<ir::Diagnostic>) -> Result<Source, ir::Diagnostic> {
    Err(ir::Diagnostic::error(ir::Code::FeatureMissing, "this build opens no containers")
        .help("enable the `containers` feature"))
}

impl<'a> Pipeline<'a> {
    /// Reads and decodes the input, and settles its facts.
    pub fn open(input: Input, options: &'a Options) -> Result<Self, Error> {
        options.validate()?;
        let mut phases = Phases::start(options);
        let mut diagnostics = Vec::new();
        let Linked { source, main } = link::read(input, options, &mut diagnostics)?;
        #[cfg(feature = "rdna2")]
        crate::excerpt::refuse(&source, options)?;
        diagnostics.extend(source.shaders.iter().filter_map(shaderlift_input::Shader::omission));
        diagnostics.extend(source.shaders.iter().flat_map(|shader| shader.stated.warnings()));
        phases.end("read");
        let front_end = FrontEnd::analyze(&source, options, main).map_err(reflect::diagnostic)?;
        phases.end("analyze");
        let capabilities = match options.effective_target() {
            Target::Vulkan => {
                Capabilities { native_subgroups: options.native_subgroups, ..Capabilities::VULKAN }
            }
            Target::Webgpu | Target::Webgl => Capabilities::WEBGPU,
            Target::Opengl => Capabilities::OPENGL,
        };
        let (modules, units, internal_sizes, keeps_lane_form) = Default::default();
        Ok(Self {
            options,
            capabilities,
            phases,
            diagnostics,
            source,
            front_end,
            modules,
            units,
            internal_sizes,
            keeps_lane_form,
        })
    }

    pub fn listings(&self) -> Vec<Listing> {
        let listing = |shader: usize| {
            Listing::new(self.describe(shader), self.front_end.listing(shader), &self.front_end.blocks(shader))
        };
        (0..self.source.shaders.len()).map(listing).collect()
    }

    /// Makes a module of each program that the front end gives. One that fails does not stop the rest.
    pub fn translate(&mut self) -> Result<(), Error> {
        let after_phase = &mut |phase, function: &ir::Function| self.phases.end_with(phase, function);
        let lifted =
            self.front_end.translate(&self.source, &self.capabilities, &mut self.diagnostics, after_phase);
        for shaderlift_stages::Module { name, shader, mut program, workgroups, vertices, topology, internal } in
            lifted.into_iter().flatten()
        {
            self.internal_sizes.extend(internal);
            let shaders = &self.source.shaders;
            crate::names::apply(&shaders[shader].stated.names, &mut program, shaders.len() == 1);
            self.add_module(name, Some(shader), Unit { program, workgroups, vertices, topology });
        }
        self.check_overruled_facts();
        self.outcome()
    }

    pub fn add_module(&mut self, name: String, shader: Option<usize>, mut unit: Unit) {
        let earlier = self.diagnostics.len();
        match self.compile(&mut unit.program) {
            Ok((form, code)) => {
                let Program { stage, ref interface, .. } = unit.program;
                self.modules.push(Module {
                    name,
                    stage: reflect::stage(stage),
                    shader,
                    entry_point: emit::ENTRY_POINT.into(),
                    form,
                    workgroup_size: (stage == ir::Stage::Compute).then_some(interface.workgroup_size),
                    subgroup_size: interface.subgroup_size,
                    inputs: reflect::inputs(interface),
                    outputs: reflect::outputs(interface),
                    names: Vec::new(),
                    slices: Vec::new(),
                    source_map: None,
                    code,
                });
                self.units.push(unit);
            }
            Err(error) => self.diagnostics.push(error),
        }
        if let Some(shader) = shader {
            for diagnostic in &mut self.diagnostics[earlier..] {
                self.front_end.annotate(shader, diagnostic);
            }
        }
    }

    /// Takes one program from wave form to code.
    fn compile(&mut self, program: &mut Program) -> Result<(Form, Code), ir::Diagnostic> {
        let wanted = match self.options.form {
            None => passes::Form::Auto,
            Some(Form::Lane) => passes::Form::Lane,
            Some(Form::Exact) => passes::Form::Exact,
        };
        let form = passes::lower_waves(program, &self.capabilities, wanted, &mut self.diagnostics)?;
        self.phases.end_with("waves", &program.function);
        let lane_form = self.keeps_lane_form.then(|| program.function.clone());
        passes::legalize(program, &self.capabilities, &mut self.diagnostics)?;
        self.phases.end_with("legalize", &program.function);
        let tree = passes::structure(program, self.options.loop_limit, &mut self.diagnostics)?;
        self.phases.dump("structure", || tree.display(&program.function).to_string());
        self.phases.end("structure");
        let code = self.emit(program, &tree)?;
        if let Some(function) = lane_form {
            program.function = function;
        }
        let form = if form == passes::Form::Exact { Form::Exact } else { Form::Lane };
        Ok((form, code))
    }

    fn emit(&mut self, program: &Program, tree: &ir::Tree) -> Result<Code, ir::Diagnostic> {
        #[cfg(feature = "glasm")]
        if self.options.to == Format::Glasm {
            let text = emit::glasm(program, tree)?;
            self.phases.end("glasm");
            return Ok(Code::Text(text));
        }
        let words = emit::spirv(program, tree, &self.capabilities)?;
        self.phases.end("spirv");
        self.convert(words)
    }

    fn convert(&mut self, words: Vec<u32>) -> Result<Code, ir::Diagnostic> {
        let format = self.options.to;
        let text = match format {
            Format::Spv => return Ok(Code::Words(words)),
            #[cfg(feature = "spvasm")]
            Format::Spvasm => emit::spvasm(&words),
            #[cfg(feature = "wgsl")]
            Format::Wgsl => emit::wgsl(&words),
            _ => Err(ir::Diagnostic::error(
                ir::Code::FeatureMissing,
                format!("this build has no `{format}` feature"),
            )),
        };
        self.phases.end(format.name());
        text.map(Code::Text)
    }

    /// A misspelt name would otherwise change nothing, silently.
    fn check_overruled_facts(&mut self) {
        for name in self.options.facts.keys() {
            if (0..self.source.shaders.len()).all(|shader| !self.front_end.has_fact(shader, name)) {
                let error = ir::Diagnostic::error(
                    ir::Code::InvalidOption,
                    format!("this input has no fact `{name}`"),
                );
                self.diagnostics.push(error.help("use the name of one of the shader's facts"));
            }
        }
    }

    /// Fails if any diagnostic so far is an error.
    pub fn outcome(&mut self) -> Result<(), Error> {
        match self.diagnostics.iter().any(|diagnostic| diagnostic.severity == ir::Severity::Error) {
            true => Err(Error { diagnostics: self.diagnostics.drain(..).map(reflect::diagnostic).collect() }),
            false => Ok(()),
        }
    }

    pub fn module_of(&self, stage: Stage) -> Option<usize> {
        self.modules.iter().position(|module| module.stage == stage)
    }

    /// Every dispatch, and then the draw that they feed.
    pub fn passes(&self) -> Vec<Pass> {
        let dispatches =
            (0..self.modules.len()).filter(|&module| self.modules[module].stage == Stage::Compute);
        let (vertex, fragment) = (self.module_of(Stage::Vertex), self.module_of(Stage::Fragment));
        let draw = vertex.or(fragment).map(|_| Pass::Render { vertex, fragment });
        dispatches.map(|module| Pass::Compute { module }).chain(draw).collect()
    }

    pub fn finish(mut self) -> Translation {
        let interfaces = self.units.iter().map(|unit| &unit.program.interface).enumerate();
        let bindings =
            interfaces.flat_map(|(module, interface)| reflect::bindings(module, interface)).collect();
        self.phases.end("reflect");
        Translation {
            target: self.options.effective_target(),
            shaders: (0..self.source.shaders.len()).map(|shader| self.describe(shader)).collect(),
            passes: self.passes(),
            bindings,
            reflection: None,
            modules: self.modules,
            diagnostics: self.diagnostics.into_iter().map(reflect::diagnostic).collect(),
            timings: self.phases.timings,
        }
    }

    fn describe(&self, shader: usize) -> Shader {
        Shader {
            isa: self.front_end.isa(),
            stage: reflect::stage(self.front_end.stage(shader)),
            instructions: self.front_end.instruction_count(shader),
            facts: self.front_end.facts(shader).list().iter().map(reflect::fact).collect(),
        }
    }
}
