//! The front ends behind one interface, and the choice between them.

#[cfg(feature = "rdna2")]
use shaderlift_amd as amd;
use shaderlift_input::amd::Ending;
use shaderlift_input::{Facts, Line, Source};
use shaderlift_ir::guest::Guest;
use shaderlift_ir::{Capabilities, Code, Diagnostic, Stage};
#[cfg(feature = "maxwell")]
use shaderlift_maxwell as maxwell;
use shaderlift_resources::image::Descriptors;
use shaderlift_stages::{AfterPhase, DrawState, Module};

use crate::{Isa, Options};

/// The decoded shaders of an input.
pub(crate) enum FrontEnd {
    #[cfg(feature = "rdna2")]
    Rdna2(Vec<amd::Analysis>),
    #[cfg(feature = "maxwell")]
    Maxwell(Vec<maxwell::Analysis>),
}

/// Evaluates one expression for whichever front end it is.
macro_rules! either {
    ($front_end:expr, $shaders:pat => $body:expr) => {
        match $front_end {
            #[cfg(feature = "rdna2")]
            FrontEnd::Rdna2($shaders) => $body,
            #[cfg(feature = "maxwell")]
            FrontEnd::Maxwell($shaders) => $body,
        }
    };
}

/// A capture names its instruction set. A dump's comes from the options, or else from its content.
fn choose(source: &Source, wanted: Option<Isa>) -> Result<Isa, Diagnostic> {
    match (source.isa.as_deref().and_then(|name| name.parse::<Isa>().ok()), wanted) {
        (Some(named), Some(wanted)) if named != wanted => {
            Err(Facts::invalid("isa", wanted.name(), &format!("{named}, as the capture says")))
        }
        (Some(isa), _) | (None, Some(isa)) => Ok(isa),
        _ if is_maxwell(&source.shaders[0]) => Ok(Isa::Maxwell),
        _ => Ok(Isa::Rdna2),
    }
}

#[cfg(feature = "maxwell")]
use maxwell::recognizes as is_maxwell;

/// Without the decoder, an `EXIT` is reason enough to ask for a build that has it.
#[cfg(not(feature = "maxwell"))]
fn is_maxwell(dump: &shaderlift_input::Shader) -> bool {
    let mut words = dump.code.as_chunks().0.iter().map(|&[low, high]| u64::from(low) | u64::from(high) << 32);
    !dump.has_ps5_trailer && words.any(shaderlift_input::maxwell::is_exit)
}

/// Analyses are large, and collecting them would move each several times.
fn each<T>(source: &Source, analyze: impl Fn(usize) -> Result<T, Diagnostic>) -> Result<Vec<T>, Diagnostic> {
    let mut analyses = Vec::with_capacity(source.shaders.len());
    for shader in 0..source.shaders.len() {
        analyses.push(analyze(shader)?);
    }
    Ok(analyses)
}

/// The rest of a name such as `fragment.wave`, if it is about this stage.
fn fact_of(stage: Stage, name: &str) -> Option<&str> {
    name.strip_prefix(stage.name())?.strip_prefix('.')
}

impl FrontEnd {
    /// The option `stage` is about shader `main` alone, if there is one. A fact such as `fragment.wave`
    /// is about the shader of that stage.
    pub fn analyze(source: &Source, options: &Options, main: Option<usize>) -> Result<Self, Diagnostic> {
        let (isa, all) = (choose(source, options.isa)?, options.overruled_facts());
        let facts = |shader: usize, stage: Option<Stage>| {
            if all.is_empty() {
                return Facts::new(Default::default()).with_stated(&source.shaders[shader].stated);
            }
            let mut own = all.clone();
            own.retain(|name, _| name != "stage" || main.is_none_or(|main| main == shader));
            let scoped =
                all.iter().filter_map(|(name, value)| Some((fact_of(stage?, name)?.into(), value.clone())));
            own.extend(scoped);
            Facts::new(own).with_stated(&source.shaders[shader].stated)
        };
        let unscoped = Self::decode(isa, source, &|shader| facts(shader, None))?;
        match all.keys().any(|name| name.contains('.')) {
            true => Self::decode(isa, source, &|shader| facts(shader, Some(unscoped.stage(shader)))),
            false => Ok(unscoped),
        }
    }

    fn decode(isa: Isa, source: &Source, facts: &dyn Fn(usize) -> Facts) -> Result<Self, Diagnostic> {
        #[cfg(feature = "rdna2")]
        if isa == Isa::Rdna2 {
            return each(source, |shader| amd::Analysis::new(source, shader, facts(shader))).map(Self::Rdna2);
        }
        #[cfg(feature = "maxwell")]
        if isa == Isa::Maxwell {
            return each(source, |shader| maxwell::Analysis::new(source, shader, facts(shader)))
                .map(Self::Maxwell);
        }
        Err(Diagnostic::error(Code::FeatureMissing, format!("this build does not read {isa} code"))
            .help(format!("enable the `{isa}` feature")))
    }

    /// Whether a shader has the fact that an option names, with or without its stage.
    pub fn has_fact(&self, shader: usize, name: &str) -> bool {
        self.facts(shader).get(fact_of(self.stage(shader), name).unwrap_or(name)).is_some()
    }

    pub fn ending(
        &self,
        #[cfg_attr(not(feature = "rdna2"), expect(unused_variables))] shader: usize,
    ) -> Ending {
        match self {
            #[cfg(feature = "rdna2")]
            Self::Rdna2(shaders) => shaders[shader].ending(),
            #[cfg(feature = "maxwell")]
            Self::Maxwell(_) => Ending::Closed,
        }
    }

    pub fn isa(&self) -> Isa {
        match self {
            #[cfg(feature = "rdna2")]
            Self::Rdna2(_) => Isa::Rdna2,
            #[cfg(feature = "maxwell")]
            Self::Maxwell(_) => Isa::Maxwell,
        }
    }

    /// Gives the modules in the order in which they run, or `None` after adding errors to `diagnostics`.
    pub fn translate(
        &mut self,
        source: &Source,
        capabilities: &Capabilities,
        diagnostics: &mut Vec<Diagnostic>,
        after_phase: AfterPhase,
    ) -> Option<Vec<Module>> {
        match self {
            #[cfg(feature = "rdna2")]
            Self::Rdna2(shaders) => amd::translate(
                source,
                shaders,
                capabilities,
                diagnostics,
                after_phase,
                shaderlift_passes::forward_spills_early,
            ),
            #[cfg(feature = "maxwell")]
            Self::Maxwell(shaders) => {
                maxwell::translate(source, shaders, capabilities, diagnostics, after_phase)
            }
        }
    }

    pub fn draw_state(&self, source: &Source) -> Result<DrawState, Diagnostic> {
        match self {
            #[cfg(feature = "rdna2")]
            Self::Rdna2(_) => amd::draw_state(source),
            #[cfg(feature = "maxwell")]
            Self::Maxwell(_) => maxwell::draw_state(source),
        }
    }

    /// What the words that name an image or a sampler mean.
    pub fn descriptors<'s>(
        &self,
        #[cfg_attr(not(feature = "maxwell"), expect(unused_variables))] source: &'s Source,
    ) -> Box<dyn Descriptors + 's> {
        match self {
            #[cfg(feature = "rdna2")]
            Self::Rdna2(_) => Box::new(amd::image::Rdna),
            #[cfg(feature = "maxwell")]
            Self::Maxwell(_) => Box::new(match &source.maxwell {
                Some(pipeline) => maxwell::resolve::Tables::new(&pipeline.textures, &pipeline.samplers),
                None => maxwell::resolve::Tables::new(&[], &[]),
            }),
        }
    }

    pub fn stage(&self, shader: usize) -> Stage {
        either!(self, shaders => shaders[shader].stage())
    }

    pub fn facts(&self, shader: usize) -> &Facts {
        either!(self, shaders => &shaders[shader].facts)
    }

    pub fn take_facts(&mut self, shader: usize) -> Vec<shaderlift_input::Fact> {
        either!(self, shaders => shaders[shader].facts.take_list())
    }

    pub fn instruction_count(&self, shader: usize) -> usize {
        either!(self, shaders => shaders[shader].instruction_count())
    }

    /// The name of each instruction's opcode.
    #[cfg(feature = "triage")]
    pub fn opcodes(&self, shader: usize) -> Vec<&'static str> {
        either!(self, shaders => shaders[shader].opcodes().collect())
    }

    pub fn listing(&self, shader: usize) -> Vec<Line> {
        either!(self, shaders => shaders[shader].listing())
    }

    /// The offsets of each block's instructions, and the offsets that follow its last.
    pub fn blocks(&self, shader: usize) -> Vec<(Vec<u32>, Vec<u32>)> {
        either!(self, shaders => shaders[shader].blocks())
    }

    /// Makes translation leave a trace in each function, for a source map.
    pub fn keep_trace(&mut self) {
        either!(self, shaders => shaders.iter_mut().for_each(|shader| shader.keep_trace()));
    }

    /// Adds the stage, and the text of the instruction at the diagnostic's offset.
    pub fn annotate(&self, shader: usize, diagnostic: &mut Diagnostic) {
        either!(self, shaders => shaders[shader].annotate(diagnostic));
    }

    pub fn guest<'s>(&self, shader: usize, source: &'s Source) -> Guest<'s> {
        either!(self, shaders => shaders[shader].guest(source))
    }
}
