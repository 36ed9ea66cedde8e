//! Turns the shaders of an input into host compute, vertex and fragment shaders.
//!
//! The last vertex or evaluation shader of a draw is the host's vertex shader. Every other stage
//! before the rasteriser is a compute pass, which leaves its attributes in a buffer. Its threads lie
//! along x, in runs along y: a run is an instance, or after tessellation a patch.

mod geometry;
mod records;
mod sink;
mod tessellation;
mod vertex;

use shaderlift_input::maxwell::{self as capture, ProvokingVertex};
use shaderlift_input::{Source, Work};
use shaderlift_ir::guest::Guest;
use shaderlift_ir::origin::Origin;
use shaderlift_ir::recipe::{Cookbook, Step};
use shaderlift_ir::{Builtin, Code, Diagnostic, Interpolation, Program, ResourceKind, Stage, Value};
use shaderlift_stages::{Assembly, Internal, Module, Primitives, Spacing, Tessellator, multiply_add};

use crate::Analysis;
use crate::abi::fragment::Fragment;
use crate::abi::raster::{Links, Raster};
use crate::abi::{Compute, fetch::Fetch};
use crate::attribute::AttributeSet;
use crate::lift::{LiftedShader, Lifter, Surface, build_shader, lift_shader};
use crate::setup::{self, Kind};
use geometry::{Emitted, Geometry};
use records::Records;
use sink::{EXISTS, Held, Sink};
use tessellation::{Control, Evaluation, Patches};

/// The word of user data that holds the number of vertices in each instance of the draw.
pub(crate) const DRAW_VERTICES: u16 = 128;
/// What a dump is taken to draw, so that its passes have a size.
const STAND_IN_VERTICES: u32 = 36;
const THREADS_PER_GROUP: u32 = 64;
const MAX_GROUPS: u64 = 65535;
/// The most bytes that one pass hands to another.
const MAX_INTERNAL_BYTES: u64 = 1 << 30;

fn draw_vertices(l: &mut Lifter) -> Value {
    const NAME: &str = "draw";
    let declared = l.interface.resources.iter().position(|resource| resource.name == NAME);
    let resource = declared.map(|index| index as u16).unwrap_or_else(|| {
        let unknown = Guest::default();
        let mut book = Cookbook::new(&unknown);
        let word = book.add(Step::UserData { index: DRAW_VERTICES });
        let origin = Origin::Parameters { values: book.export(&[word]) };
        l.interface.add_resource(NAME, ResourceKind::Uniform { words: 4 }, Some(origin))
    });
    l.b.load(resource, Value::TRUE, Value::ZERO)
}

/// Makes the program a compute pass. Gives the thread's place in its run, and the run.
fn start_run(l: &mut Lifter) -> [Value; 2] {
    l.interface.workgroup_size = [THREADS_PER_GROUP, 1, 1];
    let [group, thread, run] =
        [Builtin::GroupX, Builtin::LocalIndex, Builtin::GroupY].map(|id| l.b.builtin(id));
    [multiply_add(&mut l.b, group, THREADS_PER_GROUP, thread), run]
}

fn too_large(what: &str) -> Diagnostic {
    Diagnostic::error(Code::LimitExceeded, format!("the draw is too large: {what}"))
        .help("split it into smaller draws")
}

/// Collects an input's modules, in the order in which they run.
struct Plan<'a> {
    vertices: u32,
    instances: u32,
    /// A dump has none.
    draw: Option<&'a capture::Draw>,
    /// What the fragment shader reads. A dump has none.
    links: Option<Links>,
    modules: Vec<Module>,
    /// The buffers that no module has listed yet.
    buffers: Vec<Internal>,
    /// Each with the shader that it is about.
    found: &'a mut Vec<(usize, Diagnostic)>,
}

/// The modules' resources are still to be bound.
pub(crate) fn plan(
    source: &Source,
    analyses: &[Analysis],
    found: &mut Vec<(usize, Diagnostic)>,
) -> Result<Vec<Module>, Diagnostic> {
    let (vertices, instances) = match source.work {
        Some(Work::Draw(draw)) => (draw.vertices, draw.instances),
        _ => (STAND_IN_VERTICES, 1),
    };
    let draw = source.maxwell.as_ref().map(|pipeline| &pipeline.draw);
    let links = draw.map(|_| Links::default());
    let mut plan = Plan {
        vertices,
        instances,
        draw,
        links,
        modules: Vec::with_capacity(analyses.len()),
        buffers: Vec::new(),
        found,
    };
    let (mut earlier, mut last) = (analyses, None);
    if let Some((shader, rest)) = analyses.split_last() {
        match &shader.setup.kind {
            &Kind::Compute { workgroup_size } => {
                (earlier, last) =
                    (rest, Some(plan.lift(shader, Stage::Compute, &mut Compute { workgroup_size })));
            }
            Kind::Fragment(targets) => {
                // The host numbers the primitives that it draws, which after a later stage are not the guest's.
                let is_given_primitive = rest.len() > 1;
                let mut surface = Fragment::new(&shader.setup, targets, !rest.is_empty(), is_given_primitive);
                let mut module = plan.lift(shader, Stage::Fragment, &mut surface);
                module.program.interface.inputs = surface.links.list.iter().map(|link| link.1).collect();
                (earlier, last, plan.links) = (rest, Some(module), Some(surface.links));
            }
            _ => {}
        }
    }
    plan.add_stages(earlier)?;
    plan.modules.extend(last);
    Ok(plan.modules)
}

/// What the stages so far have left for the next.
#[derive(Clone, Copy)]
enum Feed {
    /// The next is the first, or a dump.
    Nothing,
    Vertices(Records),
    Patches(Patches),
    Tessellated(Patches, Tessellator, Records),
}

impl Plan<'_> {
    fn add_stages(&mut self, shaders: &[Analysis]) -> Result<(), Diagnostic> {
        use Stage::*;
        let stages: Vec<Stage> = shaders.iter().map(Analysis::stage).collect();
        let is_whole = matches!(
            stages[..],
            [] | [Vertex]
                | [Vertex, Geometry]
                | [Vertex, TessControl, TessEval]
                | [Vertex, TessControl, TessEval, Geometry]
        );
        if (self.draw.is_some() || self.links.is_some() || shaders.len() > 1) && !is_whole {
            let names: Vec<&str> = stages.iter().map(|stage| stage.name()).collect();
            let message = format!("these stages are no pipeline: {}", names.join(", "));
            return Err(
                Diagnostic::error(Code::MalformedInput, message).help("capture every shader of the draw")
            );
        }
        let mut feed = Feed::Nothing;
        for (index, shader) in shaders.iter().enumerate() {
            let is_last = index + 1 == shaders.len();
            feed = match shader.setup.kind {
                Kind::Vertex { ref fetches, handed_on } => {
                    self.add_vertex(shader, fetches, handed_on, is_last)?
                }
                Kind::Control { input_vertices, output_vertices } => {
                    self.add_control(shader, feed, [input_vertices, output_vertices])?
                }
                Kind::Evaluation { input_vertices, tessellator } => {
                    let patches = match feed {
                        Feed::Patches(patches) => patches,
                        _ => self.patches(shader, shader.setup.inputs, [input_vertices.unwrap_or(1); 2]),
                    };
                    self.add_evaluation(shader, patches, tessellator, is_last)?
                }
                Kind::Geometry(setup) => self.add_geometry(shader, feed, setup)?,
                Kind::Compute { .. } | Kind::Fragment(_) => feed,
            };
        }
        Ok(())
    }

    fn add_vertex(
        &mut self,
        shader: &Analysis,
        fetches: &[(u8, Fetch)],
        handed_on: AttributeSet,
        is_last: bool,
    ) -> Result<Feed, Diagnostic> {
        let setup::Setup { inputs, outputs, .. } = shader.setup;
        let first_part = shader.first_part.map(|start| (start, handed_on));
        let surface = |sink| vertex::Vertex {
            inputs,
            held: Held(outputs),
            fetches,
            first_part,
            sink,
            launch: Default::default(),
        };
        if !is_last {
            let records = self.vertex_records(outputs);
            self.add_pass(
                shader,
                &mut surface(Sink::Records(records)),
                Self::groups(self.vertices.into()),
                self.instances.into(),
            )?;
            return Ok(Feed::Vertices(records));
        }
        let draws_points = self.draw.is_some_and(|draw| draw.topology == capture::Topology::Points);
        let raster = self.raster(shader, outputs, draws_points);
        let module = self.lift(shader, Stage::Vertex, &mut surface(Sink::Raster(raster)));
        self.modules.push(module);
        let mut links = self.links.iter().flat_map(|links| &links.list);
        if self.primitives(3).provokes_last && links.any(|link| link.1.interpolation == Interpolation::Flat) {
            self.warn(
                shader,
                "flat attributes come from a primitive's first vertex, not its last",
                "rotate the draw's indices, or use the host's last-vertex convention",
            );
        }
        Ok(Feed::Nothing)
    }

    fn add_control(&mut self, shader: &Analysis, feed: Feed, counts: [u32; 2]) -> Result<Feed, Diagnostic> {
        let inputs = shader.setup.inputs;
        let vertices = if let Feed::Vertices(records) = feed { records } else { self.vertex_records(inputs) };
        let patches = self.patches(shader, shader.setup.outputs, counts);
        let mut surface = Control { inputs, vertices, patches, launch: [Value::ZERO; 2] };
        self.add_pass(
            shader,
            &mut surface,
            (self.vertices / patches.input_vertices).into(),
            self.instances.into(),
        )?;
        Ok(Feed::Patches(patches))
    }

    fn add_evaluation(
        &mut self,
        shader: &Analysis,
        patches: Patches,
        tessellator: Tessellator,
        is_last: bool,
    ) -> Result<Feed, Diagnostic> {
        if tessellator.spacing != Spacing::Equal {
            self.warn(
                shader,
                "fractional tessellation may put an edge's two short segments elsewhere than the hardware",
                "compare pictures with a tolerance",
            );
        }
        let setup::Setup { inputs, outputs, .. } = shader.setup;
        let (primitives, count) = (self.primitives(tessellator.corners()), self.patch_count(patches));
        let per_patch = u64::from(tessellator.vertices_per_patch());
        let surface = |sink| Evaluation {
            inputs,
            held: Held(outputs),
            patches,
            tessellator,
            primitives,
            sink,
            launch: None,
        };
        if is_last {
            let raster = self.raster(shader, outputs, primitives.corners == 1);
            let module = self.lift(shader, Stage::Vertex, &mut surface(Sink::Raster(raster)));
            self.add_draw(module, primitives, count.saturating_mul(per_patch))?;
            return Ok(Feed::Nothing);
        }
        let layout = outputs | AttributeSet::from_iter([EXISTS]);
        let records = self.records("evaluation_outputs", layout, count.saturating_mul(per_patch));
        self.add_pass(shader, &mut surface(Sink::Records(records)), Self::groups(per_patch), count)?;
        Ok(Feed::Tessellated(patches, tessellator, records))
    }

    fn add_geometry(
        &mut self,
        shader: &Analysis,
        feed: Feed,
        setup: setup::Geometry,
    ) -> Result<Feed, Diagnostic> {
        let setup::Setup { inputs, outputs, .. } = shader.setup;
        let (vertices, assembly, patches) = match feed {
            Feed::Tessellated(patches, tessellator, records) => (
                records,
                Assembly::List(tessellator.corners()),
                Some((patches, tessellator.vertices_per_patch())),
            ),
            Feed::Vertices(records) => (records, setup.assembly, None),
            _ => (self.vertex_records(inputs), setup.assembly, None),
        };
        let (per_run, runs) = match patches {
            Some((patches, count)) => (count, self.patch_count(patches)),
            None => (self.vertices, self.instances.into()),
        };
        let per_run = u64::from(assembly.count(per_run)) * u64::from(setup.invocations);
        let threads = per_run.saturating_mul(runs);
        let (layout, corners, max_vertices) = match (setup.is_passthrough, assembly.corners()) {
            (true, corners @ ..=3) => (outputs | vertices.layout, corners, corners),
            (true, corners) => (outputs | vertices.layout, corners / 2, corners / 2),
            (false, _) => (outputs, setup.output_corners, setup.max_vertices),
        };
        let records = self.records("geometry_outputs", layout, threads.saturating_mul(max_vertices.into()));
        let emitted = Emitted { records, primitives: self.primitives(corners), max_vertices };
        let mut surface = Geometry {
            inputs,
            held: Held(outputs),
            setup,
            assembly,
            vertices,
            patches,
            emitted,
            launch: None,
        };
        self.add_pass(shader, &mut surface, Self::groups(per_run), runs)?;
        let Some(strips) = surface.launch.map(|launch| launch.strips) else { return Ok(Feed::Nothing) };

        self.buffers.push(strips.buffer(threads));
        let raster = self.raster(shader, layout, corners == 1);
        let replay = build_shader(shader.machine, |l| emitted.replay(l, &raster));
        let module = self.module(shader, Stage::Vertex, replay);
        self.add_draw(module, emitted.primitives, threads.saturating_mul((strips.slots() * corners).into()))?;
        Ok(Feed::Nothing)
    }

    fn warn(&mut self, shader: &Analysis, message: &str, remedy: &str) {
        self.found.push((shader.index, Diagnostic::warning(Code::Approximated, message).help(remedy)));
    }

    fn primitives(&self, corners: u32) -> Primitives {
        Primitives {
            corners,
            provokes_last: self.draw.is_some_and(|draw| draw.provoking_vertex == ProvokingVertex::Last),
        }
    }

    fn raster(&self, shader: &Analysis, written: AttributeSet, draws_points: bool) -> Raster {
        let links = self.links.clone().unwrap_or_else(|| Links::of_outputs(written, shader.setup.modes));
        Raster::new(written, &links, self.draw, draws_points)
    }

    fn records(&mut self, name: &'static str, layout: AttributeSet, count: u64) -> Records {
        let records = Records { name, layout };
        self.buffers.push(records.buffer(count));
        records
    }

    fn vertex_records(&mut self, layout: AttributeSet) -> Records {
        self.records("vertex_outputs", layout, u64::from(self.vertices) * u64::from(self.instances))
    }

    fn patches(
        &mut self,
        shader: &Analysis,
        layout: AttributeSet,
        [input_vertices, output_vertices]: [u32; 2],
    ) -> Patches {
        let count = u64::from(self.vertices / input_vertices) * u64::from(self.instances);
        Patches {
            points: self.records("control_outputs", layout, count.saturating_mul(output_vertices.into())),
            whole: self.records("patch_outputs", shader.setup.patch, count),
            input_vertices,
            output_vertices,
        }
    }

    fn patch_count(&self, patches: Patches) -> u64 {
        u64::from(self.vertices / patches.input_vertices) * u64::from(self.instances)
    }

    fn groups(threads: u64) -> u64 {
        threads.div_ceil(THREADS_PER_GROUP.into())
    }

    fn lift(&mut self, shader: &Analysis, stage: Stage, surface: &mut dyn Surface) -> Module {
        self.module(shader, stage, lift_shader(&shader.flow, shader.machine, surface, false))
    }

    fn module(&mut self, shader: &Analysis, stage: Stage, lifted: LiftedShader) -> Module {
        let LiftedShader { function, interface, diagnostics, .. } = lifted;
        self.found.extend(diagnostics.into_iter().map(|diagnostic| (shader.index, diagnostic)));
        Module::new(stage.name(), shader.index, Program { stage, function, interface })
    }

    /// Adds a module, which lists the buffers that were planned for it.
    fn add(&mut self, mut module: Module) -> Result<(), Diagnostic> {
        if let Some((name, bytes)) = self.buffers.iter().find(|buffer| buffer.1 > MAX_INTERNAL_BYTES) {
            return Err(too_large(&format!(
                "`{name}` needs {bytes} bytes, and the limit is {MAX_INTERNAL_BYTES}"
            )));
        }
        module.internal = std::mem::take(&mut self.buffers);
        self.modules.push(module);
        Ok(())
    }

    fn add_pass(
        &mut self,
        shader: &Analysis,
        surface: &mut dyn Surface,
        groups: u64,
        runs: u64,
    ) -> Result<(), Diagnostic> {
        if groups.max(runs) > MAX_GROUPS {
            return Err(too_large(&format!("a pass needs over {MAX_GROUPS} workgroups along one axis")));
        }
        let mut module = self.lift(shader, Stage::Compute, surface);
        module.name = match shader.stage() {
            Stage::Vertex => "vertex-pass".into(),
            stage => stage.name().into(),
        };
        module.workgroups = Some([groups as u32, runs as u32, 1]);
        self.add(module)
    }

    /// Adds a vertex shader that is drawn as a list.
    fn add_draw(
        &mut self,
        mut module: Module,
        primitives: Primitives,
        vertices: u64,
    ) -> Result<(), Diagnostic> {
        module.vertices =
            Some(u32::try_from(vertices).map_err(|_| too_large("it has 2^32 vertices or more"))?);
        module.topology = Some(primitives.topology());
        self.add(module)
    }
}
