//! Turns the analysed shaders of an input into host programs in wave form, with their resources bound.

use shaderlift_input::{Basis, Source, State};
use shaderlift_ir::{Capabilities, Code, Diagnostic, Function, Op, Program, Severity, Stage, Value, verify};
use shaderlift_stages::{AfterPhase, Module};

use crate::abi::registers::Registers;
use crate::abi::routes::{self, ATTRIBUTE_SOURCES, Exporter};
use crate::abi::{Link, Setup};
use crate::isa::{Fields, Target};
use crate::lift::memory::{Access, Space};
use crate::lift::{FloatMode, Register, WaveShader, image};
use crate::stages::{self, Lifted, Part};
use crate::{Analysis, infer, resolve};

/// Assumptions that change a result whenever they are wrong.
const RISKY_FACTS: [&str; 5] =
    ["stage", "workgroup-size", "system-sgprs", "pixel-inputs", "position-exports"];

/// The pass that takes scalars out of the lanes of vector registers, given a test for what varies by lane.
pub type ForwardSpills = fn(&mut Function, fn(&Function, Value) -> bool);

/// Gives the modules in the order in which they run, or `None` after adding errors to `diagnostics`.
pub fn translate(
    source: &Source,
    analyses: &mut [Analysis],
    capabilities: &Capabilities,
    diagnostics: &mut Vec<Diagnostic>,
    after_phase: AfterPhase,
    forward_spills: ForwardSpills,
) -> Option<Vec<Module>> {
    let mut translator =
        Translator { source, analyses, capabilities, diagnostics, after_phase, failed: false };
    let count = translator.analyses.len();
    let shaders: Vec<WaveShader> = (0..count).map(|index| translator.lift(index, forward_spills)).collect();
    if translator.failed {
        return None;
    }
    let parts = translator.parts(shaders);
    let mut modules = Vec::with_capacity(parts.len());
    for Part { mut module, images } in parts {
        if let Err(fault) = translator.resolve(module.shader, &mut module.program, &images) {
            translator.report(module.shader, [fault]);
        }
        modules.push(module);
    }
    (!translator.failed).then_some(modules)
}

fn varies_by_lane(function: &Function, value: Value) -> bool {
    let is_scalar = |access: Access| matches!(access.space, Space::ScalarBuffer | Space::ScalarGlobal);
    match function.op(value) {
        Op::Argument => !matches!(Register::from_variable(function.inst(value).aux()), Register::Sgpr(_)),
        Op::PendingRead => !Access::of(function, value).is_some_and(is_scalar),
        _ => false,
    }
}

struct Translator<'a> {
    source: &'a Source,
    analyses: &'a mut [Analysis],
    capabilities: &'a Capabilities,
    diagnostics: &'a mut Vec<Diagnostic>,
    after_phase: AfterPhase<'a>,
    failed: bool,
}

impl Translator<'_> {
    fn report(&mut self, index: usize, found: impl IntoIterator<Item = Diagnostic>) {
        for mut diagnostic in found {
            self.failed |= diagnostic.severity == Severity::Error;
            self.analyses[index].annotate(&mut diagnostic);
            self.diagnostics.push(diagnostic);
        }
    }

    /// Lifts a shader, and reports everything in its code that is at fault.
    fn lift(&mut self, index: usize, forward_spills: ForwardSpills) -> WaveShader {
        let mut later_states = self.source.shaders[index + 1..].iter().flat_map(|shader| &shader.state);
        let feeds_primitive_attributes =
            later_states.any(|state| !routes::primitive_attributes(state).is_empty());
        let analysis = &mut self.analyses[index];
        let mut shader = analysis.lift(feeds_primitive_attributes);
        (self.after_phase)("lift", &shader.function);
        let mut found = analysis.flow.diagnostics.clone();
        found.append(&mut shader.diagnostics);
        if found.iter().all(|diagnostic| diagnostic.severity != Severity::Error) {
            forward_spills(&mut shader.function, varies_by_lane);
        }
        found.extend(FloatMode::USUAL.rounding_warning(analysis.machine.float_mode));
        found.extend(stray_interpolation(analysis));
        let registers = analysis.registers(self.source);
        if registers.is_some_and(Registers::clamps_half_overflow) {
            found.extend(
                infer::half_result(&analysis.flow).map(|at| FloatMode::overflow_warning().at(at.offset)),
            );
        }
        found.extend(self.source.work.is_none().then(|| judge_without_draw(self.source, analysis)).flatten());
        // A function is lifted once for each call.
        found.sort_by(|x, y| (x.offset, &x.message).cmp(&(y.offset, &y.message)));
        found.dedup();
        if self.source.work.is_none() && found.iter().all(|diagnostic| diagnostic.severity != Severity::Error)
        {
            found.extend(assumptions(analysis, &RISKY_FACTS));
        }
        self.report(index, found);
        shader
    }

    /// Gives each shader's inputs and exports their meaning.
    fn parts(&mut self, mut shaders: Vec<WaveShader>) -> Vec<Part> {
        let last = shaders.len() - 1;
        // A pixel shader comes last, and decides what the stage before it passes on.
        let mut links = self.source.work.map(|_| Vec::new());
        let lone =
            shaders.pop_if(|_| matches!(self.analyses[last].setup, Setup::Compute(_) | Setup::Pixel(_)));
        let lone = lone.and_then(|shader| {
            self.lone_part(last, shader, &mut links).map_err(|fault| self.report(last, [fault])).ok()
        });

        if shaders.is_empty() {
            return self.checked(Vec::from_iter(lone));
        }
        let no_state = State::default();
        let lifted = shaders.into_iter().zip(&*self.analyses).zip(&self.source.shaders).map(
            |((shader, analysis), source)| Lifted {
                analysis,
                state: source.state.as_ref().unwrap_or(&no_state),
                shader,
            },
        );
        let mut found = Vec::new();
        let planned = stages::plan(self.source, lifted.collect(), links.as_deref(), &mut found);
        let mut parts = planned.map_err(|fault| found.push(fault)).unwrap_or_default();
        self.report(0, found);
        parts.extend(lone);
        if last > 0 {
            name_varyings(self.source, links.as_deref().unwrap_or_default(), &mut parts);
        }
        self.checked(parts)
    }

    fn checked(&mut self, parts: Vec<Part>) -> Vec<Part> {
        for part in &parts {
            (self.after_phase)("interface", &part.module.program.function);
        }
        parts
    }

    /// The one module of a compute or pixel shader.
    fn lone_part(
        &mut self,
        index: usize,
        shader: WaveShader,
        links: &mut Option<Vec<Link>>,
    ) -> Result<Part, Diagnostic> {
        let program = match &self.analyses[index].setup {
            Setup::Compute(compute) => compute.program(shader.function)?,
            Setup::Pixel(pixel) => {
                let pixel = pixel.clone();
                let (routes, registers) = (self.routes(index)?, self.analyses[index].registers(self.source));
                let (mut program, read) = pixel.program(shader.function, registers, &routes)?;
                program.interface.group = 1;
                *links = Some(read);
                program
            }
            Setup::Vertex(_) | Setup::Other => unreachable!("the other stages are planned together"),
        };
        Ok(Part { module: Module::new(program.stage.name(), index, program), images: shader.images })
    }

    /// Decides where a pixel shader's attributes come from.
    fn routes(&mut self, index: usize) -> Result<routes::Routes, Diagnostic> {
        let state = |index: usize| self.source.shaders[index].state.as_ref();
        let exporter = index.checked_sub(1).map(|earlier| Exporter {
            state: state(earlier),
            parameters: exported_parameters(&self.analyses[earlier]),
        });
        let (is_captured, analysis) = (self.source.work.is_some(), &mut self.analyses[index]);
        let inputs =
            routes::Inputs { state: state(index), is_captured, exporter, read: read_attributes(analysis) };
        let mut notes = Vec::new();
        let routes = inputs.routes(&mut analysis.facts, &mut notes)?;
        notes.extend(assumptions(analysis, &[ATTRIBUTE_SOURCES]));
        self.report(index, notes);
        Ok(routes)
    }

    /// Replaces a program's descriptors and addresses by bindings.
    fn resolve(
        &mut self,
        index: usize,
        program: &mut Program,
        images: &image::Accesses,
    ) -> Result<(), Diagnostic> {
        let analysis = &mut self.analyses[index];
        let (registers, guest) = (analysis.registers(self.source), analysis.guest(self.source));
        let context = resolve::Context {
            guest: &guest,
            capabilities: self.capabilities,
            shared_bytes: registers.and_then(Registers::shared_bytes),
            scratch_bytes: registers
                .and_then(|registers| registers.scratch_bytes(analysis.machine.wave_size)),
            uses_scratch: matches!(&analysis.setup, Setup::Compute(compute) if compute.uses_scratch()),
            facts: &mut analysis.facts,
        };
        let mut found = Vec::new();
        let resolved = resolve::resolve(program, images, context, &mut found);
        self.report(index, found);
        resolved?;
        (self.after_phase)("resolve", &program.function);
        if cfg!(debug_assertions) && !self.failed {
            verify(&program.function)
                .map_err(|fault| Diagnostic::error(Code::Internal, format!("after lifting, {fault}")))?;
        }
        Ok(())
    }
}

/// Linking moves varyings, so each location takes the name of the attribute or the parameter that it carries.
fn name_varyings(source: &Source, links: &[Link], parts: &mut [Part]) {
    let [.., exporter, pixel] = &source.shaders[..] else { return };
    let name = |link: &Link| {
        let name = pixel.stated.names.inputs.get(&link.attribute).or(exporter
            .stated
            .names
            .outputs
            .get(&link.parameter));
        Some((link.varying.location, name?.clone()))
    };
    for Program { stage, interface, .. } in parts.iter_mut().map(|part| &mut part.module.program) {
        match stage {
            Stage::Vertex => interface.output_names = links.iter().filter_map(name).collect(),
            Stage::Fragment => interface.input_names = links.iter().filter_map(name).collect(),
            _ => {}
        }
    }
}

/// A bit for each parameter that a shader exports.
fn exported_parameters(analysis: &Analysis) -> u32 {
    infer::exports(&analysis.flow).fold(0, |set, (_, export)| match export.target {
        Target::Param(parameter) => set | 1 << (parameter & 31),
        _ => set,
    })
}

/// A bit for each attribute that a pixel shader reads.
fn read_attributes(analysis: &Analysis) -> u64 {
    analysis.flow.instructions().fold(0, |set, instruction| match instruction.fields {
        Fields::Interp(interp) => set | 1 << (interp.attribute & 63),
        _ => set,
    })
}

/// Only a pixel shader has attributes to interpolate.
fn stray_interpolation(analysis: &Analysis) -> Option<Diagnostic> {
    let mut instructions = analysis.flow.instructions().take_while(|_| analysis.stage() != Stage::Fragment);
    let first = instructions.find(|instruction| matches!(instruction.fields, Fields::Interp(_)))?;
    let error =
        Diagnostic::error(Code::UnsupportedInstruction, "only a pixel shader interpolates attributes");
    Some(error.help("check the stage").at(first.offset))
}

/// What a stage that works in groups cannot know without the rest of its draw.
fn judge_without_draw(source: &Source, analysis: &Analysis) -> Option<Diagnostic> {
    const REMEDY: &str = "bring a capture of the whole draw";
    let has_registers = analysis.registers(source).is_some();
    let lists =
        |register| source.shaders.iter().flat_map(|shader| &shader.state).any(|state| state.has(register));
    let has_stage = |stage| source.shaders.iter().any(|shader| shader.stage == Some(stage));
    let is_tessellated = has_stage(Stage::TessControl)
        && (has_stage(Stage::TessEval) || has_stage(Stage::Geometry))
        && lists("VGT_LS_HS_CONFIG");
    let needs_draw = match (&analysis.setup, analysis.stage()) {
        (_, Stage::TessControl | Stage::TessEval) => !(has_registers && is_tessellated),
        (Setup::Other, _) => !(has_registers && has_stage(Stage::GeometryCopy)),
        _ => false,
    };
    if needs_draw {
        let message =
            format!("a {} shader cannot be translated without its draw's registers", analysis.stage().name());
        return Some(Diagnostic::error(Code::UnsupportedStage, message).help(REMEDY));
    }
    let (at, message) = match (&analysis.setup, analysis.stage()) {
        (Setup::Vertex(vertex), Stage::Vertex) if vertex.ngg => {
            let message =
                "this NGG shader's threads work together; assuming that it takes a list of triangles";
            (infer::group_work(&analysis.flow)?.offset, message)
        }
        (_, Stage::Geometry) if !is_tessellated => (0, "assuming that this shader takes a list of triangles"),
        _ => return None,
    };
    Some(Diagnostic::warning(Code::AssumedFact, message).help(REMEDY).at(at))
}

fn assumptions(analysis: &Analysis, names: &[&str]) -> impl Iterator<Item = Diagnostic> {
    analysis
        .facts
        .list()
        .iter()
        .filter(|fact| fact.basis == Basis::Assumed && names.contains(&&*fact.name))
        .map(|fact| {
            let message = format!("assuming that `{}` is {}: {}", fact.name, fact.value, fact.reason);
            Diagnostic::warning(Code::AssumedFact, message)
                .help("set this fact in the options, or bring a capture")
        })
}
