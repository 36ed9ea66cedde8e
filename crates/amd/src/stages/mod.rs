//! The stages before the rasteriser, as host compute and vertex shaders.
//!
//! A shader whose lanes keep to themselves and give one vertex each is a host vertex shader. Any
//! other runs as a compute pass with the hardware's launch state, and its results are drawn afterwards.

mod group;
mod legacy;
mod ngg;
mod patches;

use shaderlift_input::{Draw, Source, State, Work};
use shaderlift_ir::{
    Builder, Code, Diagnostic, Function, Interface, Interpolation, Op, Program, Stage, Value,
};
use shaderlift_stages::{Internal, Module, Primitives};

use crate::Analysis;
use crate::abi::vertex::{Vertex, VertexInputs};
use crate::abi::{Link, Setup, UserWord};
use crate::lift::{WaveShader, image};
use group::Feed;
use patches::Patches;

/// The most bytes that one pass hands to another.
const MAX_INTERNAL_BYTES: u64 = 1 << 30;
/// What a dump is taken to draw, so that its passes have a size.
const STAND_IN_DRAW: Draw = Draw { size: [1, 1], targets: 0, vertices: 36, instances: 1, depth: false };

/// A module whose resources are still to be bound.
pub(crate) struct Part {
    pub module: Module,
    pub images: image::Accesses,
}

/// A lifted shader, with what is known of it.
pub(crate) struct Lifted<'a> {
    pub analysis: &'a Analysis,
    /// A dump has no registers.
    pub state: &'a State,
    pub shader: WaveShader,
}

/// Collects the modules of a draw, in the order in which they run.
struct Plan<'a> {
    draw: Draw,
    /// What the pixel shader reads, if there is one.
    links: Option<&'a [Link]>,
    parts: Vec<Part>,
}

/// `shaders` are those of `source` but for the pixel shader.
pub(crate) fn plan(
    source: &Source,
    shaders: Vec<Lifted>,
    links: Option<&[Link]>,
    notes: &mut Vec<Diagnostic>,
) -> Result<Vec<Part>, Diagnostic> {
    use Stage::*;
    let draw = if let Some(Work::Draw(draw)) = source.work { draw } else { STAND_IN_DRAW };
    let mut plan = Plan { draw, links, parts: Vec::with_capacity(shaders.len()) };
    let stages: Vec<Stage> = shaders.iter().map(|shader| shader.analysis.stage()).collect();
    let mut shaders = shaders.into_iter();
    let mut next = || shaders.next().expect("there is a shader for each stage");
    let (patches, rest) = match &stages[..] {
        [] => return Ok(plan.parts),
        [TessControl, TessEval | Geometry, ..] => (Some(plan.add_control(next(), notes)?), &stages[1..]),
        [TessEval] => return Err(mismatch(&stages)),
        all => (None, all),
    };
    match rest {
        [Vertex | TessEval | Mesh | Geometry] => plan.add_last(next(), patches, notes)?,
        [Geometry, GeometryCopy] => {
            let shader = next();
            let feed = plan.feed(&shader, patches)?;
            plan.add_legacy_geometry(shader, next(), feed, notes)?;
        }
        _ => return Err(mismatch(&stages)),
    }
    Ok(plan.parts)
}

fn mismatch(stages: &[Stage]) -> Diagnostic {
    let names: Vec<&str> = stages.iter().map(|stage| stage.name()).collect();
    Diagnostic::error(Code::MalformedInput, format!("these stages are no pipeline: {}", names.join(", ")))
        .help("capture every shader of the draw, with merged shaders under their later stage")
}

fn inconsistent(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::MalformedInput, message).help("check the capture's registers")
}

fn too_large(what: &str) -> Diagnostic {
    Diagnostic::error(Code::LimitExceeded, format!("the draw is too large: {what}"))
        .help("split it into smaller draws")
}

fn user_word(b: &mut Builder, word: UserWord) -> Value {
    b.input(Op::UserData, word as u16)
}

impl Lifted<'_> {
    fn vertex(&self) -> Result<&Vertex, Diagnostic> {
        match &self.analysis.setup {
            Setup::Vertex(vertex) => Ok(vertex),
            _ => Err(inconsistent("a geometry shader that is not NGG needs its copy shader")),
        }
    }

    fn primitives(&self, corners: u32) -> Primitives {
        Primitives { corners, provokes_last: self.state.bit("PA_SU_SC_MODE_CNTL", 19) }
    }

    fn output_corners(&self) -> u32 {
        self.state.bits("VGT_GS_OUT_PRIM_TYPE", 5, 0).min(2) + 1
    }

    fn take_function(&mut self) -> Box<Function> {
        Box::new(self.shader.function.take())
    }
}

impl Plan<'_> {
    /// Adds the shader that gives the rasteriser its vertices.
    fn add_last(
        &mut self,
        mut shader: Lifted,
        patches: Option<Patches>,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let (analysis, function) = (shader.analysis, shader.take_function());
        let vertex = shader.vertex()?;
        let has_primitive_attributes =
            self.links.unwrap_or_default().iter().any(|link| link.belongs_to_primitive);
        let works_in_groups = analysis.works_in_groups || vertex.ngg && has_primitive_attributes;
        if works_in_groups {
            let feed = self.feed(&shader, patches)?;
            return self.add_ngg(shader, function, feed);
        }
        let Some(patches) = patches else {
            let is_numbered = !vertex.ngg && shader.state.bit("VGT_PRIMITIVEID_EN", 0);
            let numbered = is_numbered.then(|| group::assembly(&shader)).transpose()?;
            let program = vertex.program(function, Interface::default(), self.links, |b| {
                VertexInputs::of_draw(b, numbered)
            })?;
            notes.extend(self.provoking_warning(&shader));
            self.add("vertex", &shader, program);
            return Ok(());
        };
        let primitives = shader.primitives(patches.corners());
        let program = vertex
            .program(function, Interface::default(), self.links, |b| patches.vertex_inputs(b, primitives))?;
        self.add_draw(&shader, program, primitives, patches.host_primitives(self.draw))
    }

    fn provoking_warning(&self, shader: &Lifted) -> Option<Diagnostic> {
        let has_flat = self.links?.iter().any(|link| link.varying.interpolation == Interpolation::Flat);
        (has_flat && shader.primitives(3).provokes_last).then(|| {
            Diagnostic::warning(
                Code::Approximated,
                "flat attributes come from a primitive's first vertex, not its last",
            )
            .help("rotate the draw's indices, or use the host's last-vertex convention")
        })
    }

    /// Where a group of the GS stage gets its work. Tessellated primitives are listed by a pass first.
    fn feed(&mut self, shader: &Lifted, patches: Option<Patches>) -> Result<Feed, Diagnostic> {
        match patches {
            Some(patches) => self.add_point_lists(shader, patches),
            None => Feed::of_draw(shader),
        }
    }

    fn add(&mut self, name: &str, shader: &Lifted, program: Program) -> &mut Module {
        let module = Module::new(name, shader.analysis.index, program);
        &mut self.parts.push_mut(Part { module, images: shader.shader.images.clone() }).module
    }

    fn add_pass(
        &mut self,
        name: &str,
        shader: &Lifted,
        program: Program,
        workgroups: [u32; 3],
        internal: Vec<Internal>,
    ) -> Result<(), Diagnostic> {
        if let Some((name, bytes)) = internal.iter().find(|buffer| buffer.1 > MAX_INTERNAL_BYTES) {
            return Err(too_large(&format!(
                "`{name}` needs {bytes} bytes, and the limit is {MAX_INTERNAL_BYTES}"
            )));
        }
        let module = self.add(name, shader, program);
        (module.workgroups, module.internal) = (Some(workgroups), internal);
        Ok(())
    }

    /// Adds a vertex shader that is drawn as a list of `count` primitives.
    fn add_draw(
        &mut self,
        shader: &Lifted,
        program: Program,
        primitives: Primitives,
        count: u64,
    ) -> Result<(), Diagnostic> {
        let vertices = u32::try_from(count.saturating_mul(primitives.corners.into()))
            .map_err(|_| too_large("it has 2^32 vertices or more"))?;
        let module = self.add("vertex", shader, program);
        (module.vertices, module.topology) = (Some(vertices), Some(primitives.topology()));
        Ok(())
    }
}
