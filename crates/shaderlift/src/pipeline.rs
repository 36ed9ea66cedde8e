//! The order of the passes, from bytes to a plan.

use std::collections::BTreeMap;

use shaderlift_input::{ReadFile, Source};
use shaderlift_ir::{self as ir, Capabilities, Program};
use shaderlift_passes as passes;

use crate::back_end::{self, Written};
use crate::front_end::FrontEnd;
use crate::link::{self, Linked};
#[cfg(feature = "containers")]
use crate::open::choose;
use crate::phases::Phases;
use crate::{Error, Form, Input, Listing, Module, Options, Pass, Shader, Stage, Translation, reflect};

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
    pub phases: Phases<'a>,
    pub diagnostics: Vec<ir::Diagnostic>,
    pub source: Source,
    pub front_end: FrontEnd,
    pub modules: Vec<Module>,
    /// One for each module.
    pub units: Vec<Unit>,
    /// Likewise, if they are asked for.
    #[cfg(feature = "reflection")]
    interfaces: Vec<crate::ModuleInterface>,
    /// The binding numbers that the draw's first stage has in GLSL, which has no groups.
    taken_numbers: Vec<u32>,
    /// The bytes of each buffer that passes hand to one another.
    pub internal_sizes: BTreeMap<String, u64>,
    /// Whether units keep their code in lane form, from which stand-in contents are chosen.
    pub keeps_lane_form: bool,
}

/// Reads an input's code, and what the input says of it.
#[cfg(feature = "interpreter")]
pub(crate) fn read(input: Input) -> Result<Source, Error> {
    read_entry(input, None, &mut Vec::new())
}

/// The same, with a choice among a container's entries. Damage elsewhere in it gives `warnings`.
pub(crate) fn read_entry(
    input: Input,
    entry: Option<&str>,
    warnings: &mut Vec<ir::Diagnostic>,
) -> Result<Source, Error> {
    if !cfg!(feature = "spirv-input") && input.is_spirv() {
        let error = ir::Diagnostic::error(ir::Code::FeatureMissing, "this build does not read SPIR-V");
        return Err(reflect::diagnostic(error.help("enable the `spirv-input` feature")).into());
    }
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
        back_end::check_features(options).map_err(reflect::diagnostic)?;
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
        let capabilities = back_end::capabilities(options);
        let (modules, units, taken_numbers, internal_sizes, keeps_lane_form) = Default::default();
        Ok(Self {
            options,
            capabilities,
            phases,
            diagnostics,
            source,
            front_end,
            modules,
            units,
            taken_numbers,
            #[cfg(feature = "reflection")]
            interfaces: Vec::new(),
            internal_sizes,
            keeps_lane_form,
        })
    }

    pub fn listings(&self) -> Vec<Listing> {
        (0..self.source.shaders.len()).map(|shader| self.listing(shader)).collect()
    }

    fn listing(&self, shader: usize) -> Listing {
        let described = self.describe(shader, self.front_end.facts(shader).list().to_vec());
        Listing::new(described, self.front_end.listing(shader), &self.front_end.blocks(shader))
    }

    /// Makes a module of each program that the front end gives. One that fails does not stop the rest.
    pub fn translate(&mut self) -> Result<(), Error> {
        if self.options.wants_map() {
            self.front_end.keep_trace();
        }
        let after_phase = &mut |phase, function: &ir::Function| self.phases.end_with(phase, function);
        let lifted =
            self.front_end.translate(&self.source, &self.capabilities, &mut self.diagnostics, after_phase);
        let lifted = lifted.unwrap_or_default();
        self.modules.reserve_exact(lifted.len());
        self.units.reserve_exact(lifted.len());
        for shaderlift_stages::Module {
            name,
            shader,
            mut program,
            workgroups,
            vertices,
            topology,
            internal,
        } in lifted
        {
            self.internal_sizes.extend(internal);
            let shaders = &self.source.shaders;
            crate::names::apply(&shaders[shader].stated.names, &mut program, shaders.len() == 1);
            self.add_module(name, Some(shader), Unit { program, workgroups, vertices, topology });
        }
        self.check_overruled_facts();
        self.check_bindings();
        self.outcome()?;
        #[cfg(feature = "readable")]
        self.diagnostics.extend(crate::readable::check_slice(self.options, &self.modules));
        self.outcome()
    }

    pub fn add_module(&mut self, name: String, shader: Option<usize>, mut unit: Unit) {
        let earlier = self.diagnostics.len();
        match self.compile(name, shader, &mut unit.program) {
            Ok(module) => {
                self.modules.push(module);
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
    fn compile(
        &mut self,
        name: String,
        shader: Option<usize>,
        program: &mut Program,
    ) -> Result<Module, ir::Diagnostic> {
        let wanted = match self.options.form {
            None => passes::Form::Auto,
            Some(Form::Lane) => passes::Form::Lane,
            Some(Form::Exact) => passes::Form::Exact,
        };
        self.phases.snapshot("resolve", program, None);
        let form = passes::lower_waves(program, &self.capabilities, wanted, &mut self.diagnostics)?;
        self.phases.end_with("waves", &program.function);
        self.phases.snapshot("waves", program, None);
        let lane_form = self.keeps_lane_form.then(|| program.function.clone());
        passes::legalize(program, &self.capabilities, &mut self.diagnostics)?;
        self.phases.end_with("legalize", &program.function);
        self.phases.snapshot("legalize", program, None);
        // Reflection describes the SPIR-V, which readable source has the interface of.
        #[cfg(feature = "reflection")]
        let plain = (self.options.readable && self.options.reflection).then(|| program.clone());
        let structure = match self.options.readable {
            #[cfg(feature = "readable")]
            true => {
                passes::tidy(program, form)?;
                self.phases.end_with("tidy", &program.function);
                self.phases.snapshot("tidy", program, None);
                passes::structure_for_reading
            }
            _ => passes::structure,
        };
        #[cfg(feature = "source-maps")]
        let branches =
            self.options.wants_map().then(|| crate::source_map::build::branches(&program.function));
        let tree = structure(program, self.options.loop_limit, &mut self.diagnostics)?;
        self.phases.dump("structure", || tree.display(&program.function).to_string());
        self.phases.end("structure");
        self.phases.snapshot("structure", program, Some(&tree));
        back_end::move_resources(self.options, &name, &mut program.interface);
        let is_compute = program.stage == ir::Stage::Compute;
        let taken = if is_compute { &[][..] } else { &self.taken_numbers };
        let Written { code, entry_point, marks, places, names, slices } = match self.options.readable {
            #[cfg(feature = "readable")]
            true => crate::readable::write((program, &tree), &name, self.options, &mut self.diagnostics)
                .inspect(|_| self.phases.end("readable")),
            _ => back_end::write((program, &tree), &self.capabilities, self.options, taken, &mut self.phases),
        }?;
        self.taken_numbers.extend(places.iter().filter(|_| !is_compute).map(|place| place.1));
        #[cfg_attr(not(feature = "source-maps"), expect(unused_mut))]
        let mut module = Module {
            name,
            stage: reflect::stage(program.stage),
            shader,
            entry_point,
            form: if form == passes::Form::Exact { Form::Exact } else { Form::Lane },
            workgroup_size: is_compute.then_some(program.interface.workgroup_size),
            subgroup_size: program.interface.subgroup_size,
            inputs: reflect::inputs(&program.interface),
            outputs: reflect::outputs(&program.interface),
            names,
            slices,
            source_map: None,
            code,
        };
        #[cfg(feature = "reflection")]
        if self.options.reflection {
            let restructure = |mut plain: Program| {
                back_end::move_resources(self.options, &module.name, &mut plain.interface);
                passes::structure(&mut plain, self.options.loop_limit, &mut Vec::new())
                    .map(|tree| (plain, tree))
            };
            let plain = plain.map(restructure).transpose()?;
            let guest = plain.as_ref().map_or((&*program, &tree), |(program, tree)| (program, tree));
            self.interfaces.push(crate::ModuleInterface::of_guest(
                &module,
                guest,
                &self.capabilities,
                &places,
                self.options,
            )?);
            self.phases.end("reflect");
        }
        #[cfg(feature = "source-maps")]
        if let Some((shader, branches)) = shader.zip(branches) {
            let listing = self.listing(shader);
            let are_words = module.code.words().is_some();
            let map =
                crate::SourceMap::new(&listing, (&program.function, &tree), &branches, &marks, are_words);
            map.attach(&mut module, &listing, self.options)?;
            self.phases.end("map");
        }
        #[cfg(not(feature = "source-maps"))]
        drop(marks);
        #[cfg(feature = "spvasm")]
        if let (crate::Format::Spvasm, Some(words)) = (self.options.to, module.code.words()) {
            module.code = crate::Code::Text(
                shaderlift_spirv::disassemble(&shaderlift_spirv::Module::from_words(words)?).0,
            );
            self.phases.end("spvasm");
        }
        if let Some(function) = lane_form {
            program.function = function;
        }
        Ok(module)
    }

    fn check_bindings(&mut self) {
        if self.options.bindings.is_empty()
            || self.diagnostics.iter().any(|it| it.severity == ir::Severity::Error)
        {
            return;
        }
        let mut resources = Vec::new();
        for (index, (module, Unit { program, .. })) in self.modules.iter().zip(&self.units).enumerate() {
            let pipeline = if module.stage == Stage::Compute { index } else { usize::MAX };
            let bound =
                program.interface.resources.iter().enumerate().filter(|(_, own)| own.origin.is_some());
            resources.extend(
                bound.map(|(at, own)| (&*module.name, &*own.name, program.interface.slot(at), pipeline)),
            );
        }
        self.diagnostics.extend(back_end::check_bindings(self.options, &resources).err());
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
        let mut bindings = Vec::new();
        for (module, unit) in self.units.iter_mut().enumerate() {
            reflect::add_bindings(module, &mut unit.program.interface, &mut bindings);
        }
        let count = self.source.shaders.len();
        let describe = |shader: usize| {
            let facts = self.front_end.take_facts(shader);
            self.describe(shader, facts)
        };
        let shaders = (0..count).map(describe).collect();
        let passes = self.passes();
        #[cfg(feature = "reflection")]
        let reflection = self.options.reflection.then(|| {
            crate::Reflection::new(
                self.options.effective_target(),
                std::mem::take(&mut self.interfaces),
                &passes,
            )
        });
        #[cfg(not(feature = "reflection"))]
        let reflection = None;
        self.phases.end("reflect");
        Translation {
            target: self.options.effective_target(),
            shaders,
            passes,
            bindings,
            reflection,
            modules: self.modules,
            diagnostics: self.diagnostics.into_iter().map(reflect::diagnostic).collect(),
            timings: self.phases.timings,
        }
    }

    fn describe(&self, shader: usize, facts: Vec<shaderlift_input::Fact>) -> Shader {
        Shader {
            isa: self.front_end.isa(),
            stage: reflect::stage(self.front_end.stage(shader)),
            instructions: self.front_end.instruction_count(shader),
            facts: facts.into_iter().map(reflect::fact).collect(),
            spirv: None,
        }
    }
}
