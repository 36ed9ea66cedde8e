//! Turns the analysed shaders of an input into host programs in wave form, with their resources bound.

use shaderlift_input::{Basis, Source};
use shaderlift_ir::{Capabilities, Code, Diagnostic, Function, Program, Severity, verify};

use crate::abi::{Link, Setup};
use crate::isa::Target;
use crate::lift::{FloatMode, WaveShader, image};
use crate::{Analysis, infer, resolve};

/// Assumptions that change a result whenever they are wrong.
const RISKY_FACTS: [&str; 4] = ["workgroup-size", "system-sgprs", "pixel-inputs", "position-exports"];

/// One host shader.
#[derive(Clone, Debug)]
pub struct Module {
    /// Unique among an input's modules, and fit for a file.
    pub name: String,
    /// The index of the guest shader that it comes from.
    pub shader: usize,
    pub program: Program,
    /// For a compute pass that prepares a draw, how many workgroups the captured draw needs.
    pub workgroups: Option<[u32; 3]>,
    /// For a vertex shader that replays such a pass, how many vertices to draw, in one instance.
    pub vertices: Option<u32>,
    /// The name and the size in bytes of each buffer that passes hand to each other.
    pub internal: Vec<(String, u64)>,
}

/// Is told of the function after each phase.
pub type AfterPhase<'a> = &'a mut dyn FnMut(&'static str, &Function);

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
    // A pixel shader comes last, and decides what the stage before it passes on.
    let mut links = source.work.map(|_| Vec::new());
    let mut modules = Vec::new();
    for (index, shader) in shaders.into_iter().enumerate().rev() {
        match translator.module(index, shader, &mut links) {
            Ok(module) => modules.insert(0, module),
            Err(fault) => translator.report(index, [fault]),
        }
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
        found.extend(refuse_stage(analysis));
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

    fn module(
        &mut self,
        index: usize,
        shader: WaveShader,
        links: &mut Option<Vec<Link>>,
    ) -> Result<Module, Diagnostic> {
        let mut program = match &self.analyses[index].setup {
            Setup::Compute(compute) => compute.program(shader.function)?,
            Setup::Vertex(vertex) => vertex.program(shader.function, links.as_deref())?,
            Setup::Pixel(pixel) => {
                let exported =
                    index.checked_sub(1).map(|earlier| exported_parameters(&self.analyses[earlier]));
                let (mut program, read) =
                    pixel.program(shader.function, self.source.shaders[index].state.as_ref(), exported)?;
                program.interface.group = 1;
                *links = Some(read);
                program
            }
            Setup::Other => return Err(unsupported_stage(&self.analyses[index], "")),
        };
        (self.after_phase)("interface", &program.function);
        self.resolve(index, &mut program, &shader.images)?;
        let name = program.stage.name().into();
        Ok(Module { name, shader: index, program, workgroups: None, vertices: None, internal: Vec::new() })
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

fn unsupported_stage(analysis: &Analysis, kind: &str) -> Diagnostic {
    Diagnostic::error(
        Code::UnsupportedStage,
        format!("{} shaders{kind} are not translated", analysis.stage().name()),
    )
    .help("bring a compute, fragment or plain vertex shader")
}

/// An NGG shader is a host vertex shader only if its lanes keep to themselves.
fn refuse_stage(analysis: &Analysis) -> Option<Diagnostic> {
    match &analysis.setup {
        Setup::Other => Some(unsupported_stage(analysis, "")),
        Setup::Vertex(vertex) if vertex.ngg => {
            let shared =
                infer::lds_access(&analysis.flow).or_else(|| infer::cross_lane_work(&analysis.flow))?;
            Some(
                unsupported_stage(analysis, " whose threads work together, as in NGG culling,")
                    .at(shared.offset),
            )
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
