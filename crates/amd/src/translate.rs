//! Turns the analysed shaders of an input into host programs in wave form, with their resources bound.

use shaderlift_input::{Basis, Source, State};
use shaderlift_ir::{Capabilities, Code, Diagnostic, Program, Severity, verify};
use shaderlift_stages::{AfterPhase, Module};

use crate::abi::{Link, Setup};
use crate::isa::Target;
use crate::lift::{FloatMode, WaveShader, image};
use crate::stages::{self, Lifted, Part};
use crate::{Analysis, infer, resolve};

/// Assumptions that change a result whenever they are wrong.
const RISKY_FACTS: [&str; 4] = ["workgroup-size", "system-sgprs", "pixel-inputs", "position-exports"];

/// Gives the modules in the order in which they run, or `None` after adding errors to `diagnostics`.
pub fn translate(
    source: &Source,
    analyses: &mut [Analysis],
    capabilities: &Capabilities,
    diagnostics: &mut Vec<Diagnostic>,
    after_phase: AfterPhase,
) -> Option<Vec<Module>> {
    let mut translator =
        Translator { source, analyses, capabilities, diagnostics, after_phase, failed: false };
    let count = translator.analyses.len();
    let shaders: Vec<WaveShader> = (0..count).map(|index| translator.lift(index)).collect();
    if translator.failed {
        return None;
    }
    let mut modules = Vec::new();
    for Part { mut module, images } in translator.parts(shaders) {
        if let Err(fault) = translator.resolve(module.shader, &mut module.program, &images) {
            translator.report(module.shader, [fault]);
        }
        modules.push(module);
    }
    (!translator.failed).then_some(modules)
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
    fn lift(&mut self, index: usize) -> WaveShader {
        let analysis = &mut self.analyses[index];
        let mut shader = analysis.lift();
        (self.after_phase)("lift", &shader.function);
        let mut found = analysis.flow.diagnostics.clone();
        found.append(&mut shader.diagnostics);
        found.extend(FloatMode::USUAL.rounding_warning(analysis.machine.float_mode));
        found.extend(self.source.work.is_none().then(|| judge_dump(analysis)).flatten());
        // A function is lifted once for each call.
        found.sort_by(|x, y| (x.offset, &x.message).cmp(&(y.offset, &y.message)));
        found.dedup();
        if self.source.work.is_none() && found.iter().all(|diagnostic| diagnostic.severity != Severity::Error)
        {
            found.extend(assumptions(analysis));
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
        for part in &parts {
            (self.after_phase)("interface", &part.module.program.function);
        }
        parts
    }

    /// The one module of a compute or pixel shader.
    fn lone_part(
        &self,
        index: usize,
        shader: WaveShader,
        links: &mut Option<Vec<Link>>,
    ) -> Result<Part, Diagnostic> {
        let program = match &self.analyses[index].setup {
            Setup::Compute(compute) => compute.program(shader.function)?,
            Setup::Pixel(pixel) => {
                let exported =
                    index.checked_sub(1).map(|earlier| exported_parameters(&self.analyses[earlier]));
                let (mut program, read) =
                    pixel.program(shader.function, self.source.shaders[index].state.as_ref(), exported)?;
                program.interface.group = 1;
                *links = Some(read);
                program
            }
            Setup::Vertex(_) | Setup::Other => unreachable!("the other stages are planned together"),
        };
        Ok(Part { module: Module::new(program.stage.name(), index, program), images: shader.images })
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
            shared_bytes: registers.map(|registers| registers.shared_bytes()),
            scratch_bytes: registers.map(|registers| registers.scratch_bytes(analysis.machine.wave_size)),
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

/// A bit for each parameter that a shader exports.
fn exported_parameters(analysis: &Analysis) -> u32 {
    infer::exports(&analysis.flow).fold(0, |set, (_, export)| match export.target {
        Target::Param(parameter) => set | 1 << (parameter & 31),
        _ => set,
    })
}

/// What a stage that works in groups cannot know without its registers.
fn judge_dump(analysis: &Analysis) -> Option<Diagnostic> {
    match &analysis.setup {
        Setup::Other => {
            let message = format!(
                "a {} shader cannot be translated without its draw's registers",
                analysis.stage().name()
            );
            Some(Diagnostic::error(Code::UnsupportedStage, message).help("bring a capture of the whole draw"))
        }
        Setup::Vertex(vertex) if vertex.ngg => {
            let message = "this NGG shader's threads work together; assuming that it takes a list of triangles and \
                           is no geometry, evaluation or mesh shader";
            let warning =
                Diagnostic::warning(Code::AssumedFact, message).help("bring a capture of the whole draw");
            Some(warning.at(infer::group_work(&analysis.flow)?.offset))
        }
        _ => None,
    }
}

fn assumptions(analysis: &Analysis) -> impl Iterator<Item = Diagnostic> {
    analysis
        .facts
        .list()
        .iter()
        .filter(|fact| fact.basis == Basis::Assumed && RISKY_FACTS.contains(&&*fact.name))
        .map(|fact| {
            let message = format!("assuming that `{}` is {}: {}", fact.name, fact.value, fact.reason);
            Diagnostic::warning(Code::AssumedFact, message)
                .help("set this fact in the options, or bring a capture")
        })
}
