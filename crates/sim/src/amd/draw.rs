//! Takes a draw through its stages, one group of waves at a time, in the order of its primitives.

use shaderlift_input::{Draw, Source};
use shaderlift_ir::{Code, Diagnostic, Severity, Stage};
use smallvec::SmallVec;

use super::geometry::{self, Limits};
use super::pixel::{Pixels, check_merging};
use super::program::{Program, Unit};
use super::vertex::{self, Inputs, Vertex};
use super::{Gpu, inconsistent, tessellation};
use crate::Result;
use crate::assembly::{Indices, Topology};
use crate::raster::Targets;

/// The work of one group: primitives, and the vertices that they use.
#[derive(Default)]
pub(super) struct Batch {
    pub vertices: Vec<Inputs>,
    /// Each with its ID.
    pub primitives: Vec<(Indices, u32)>,
}

/// The stages from the one that gives vertices their positions, to the targets.
pub(super) struct Pipeline<'s> {
    program: Program<'s>,
    copy: Option<Program<'s>>,
    pixels: Pixels<'s>,
    limits: Limits,
    /// Whether the batches hold the draw's own vertices, and not the tessellator's.
    fetches_vertices: bool,
    batch: Batch,
}

pub(crate) fn run(gpu: &mut Gpu, source: &Source, draw: &Draw) -> Result<Targets> {
    for state in source.shaders.iter().filter_map(|shader| shader.state.as_ref()) {
        match check_merging(state, draw) {
            // What a wave does is the same either way.
            Err(mut error) if gpu.probe.is_some() => {
                error.severity = Severity::Warning;
                gpu.warn(error);
            }
            checked => checked?,
        }
    }
    let is_present = |stage: &Stage| source.shaders.iter().any(|shader| shader.stage == Some(*stage));
    let last =
        [Stage::Mesh, Stage::Geometry, Stage::TessEval].into_iter().find(is_present).unwrap_or(Stage::Vertex);
    let program = Program::require(gpu, source, last)?;
    let is_legacy = last == Stage::Geometry && !program.state.bit("VGT_SHADER_STAGES_EN", 13);
    let copy = is_legacy.then(|| Program::require(gpu, source, Stage::GeometryCopy)).transpose()?;
    let exporting = copy.as_ref().unwrap_or(&program).state;
    let mut pipeline = Pipeline {
        copy,
        pixels: Pixels::new(Program::find(gpu, source, Stage::Fragment)?, exporting, draw)?,
        limits: Limits::of(&program),
        fetches_vertices: !is_present(&Stage::TessControl),
        batch: Batch::default(),
        program,
    };
    let mut control = Program::find(gpu, source, Stage::TessControl)?;
    for instance in 0..draw.instances {
        gpu.budget.spend(1)?;
        match &mut control {
            Some(control) => tessellation::draw(gpu, control, &mut pipeline, draw.vertices, instance)?,
            None if last == Stage::Mesh => pipeline.draw_meshes(gpu, draw.vertices)?,
            None => pipeline.draw_vertices(gpu, draw.vertices, instance)?,
        }
    }
    Ok(pipeline.pixels.into_targets())
}

impl Pipeline<'_> {
    fn draw_vertices(&mut self, gpu: &mut Gpu, count: u32, instance: u32) -> Result<()> {
        let topology = topology(self.program.state.bits("VGT_PRIMITIVE_TYPE", 5, 0))?;
        let is_numbered = self.program.unit == Unit::Vs && self.program.state.bit("VGT_PRIMITIVEID_EN", 0);
        for (indices, id) in topology.primitives(count, self.pixels.provokes_last).zip(0..) {
            let number = if is_numbered { id } else { 0 };
            self.add(gpu, indices.iter().map(|&index| [index, 0, number, instance]).collect(), id)?;
        }
        self.flush(gpu)
    }

    fn draw_meshes(&mut self, gpu: &mut Gpu, count: u32) -> Result<()> {
        (0..count).try_for_each(|number| {
            let (vertices, primitives) = geometry::mesh(gpu, &mut self.program, number)?;
            self.rasterise(gpu, &vertices, &primitives)
        })
    }

    /// Queues a primitive. Vertices are shared within a group, as on hardware.
    pub fn add(&mut self, gpu: &mut Gpu, corners: SmallVec<[Inputs; 3]>, id: u32) -> Result<()> {
        let Limits { vertices, primitives } = self.limits;
        if self.batch.vertices.len() + corners.len() > vertices || self.batch.primitives.len() >= primitives {
            self.flush(gpu)?;
        }
        let vertices = &mut self.batch.vertices;
        let number = |inputs: Inputs| {
            vertices.iter().rposition(|known| *known == inputs).unwrap_or_else(|| {
                vertices.push(inputs);
                vertices.len() - 1
            }) as u32
        };
        self.batch.primitives.push((corners.into_iter().map(number).collect(), id));
        Ok(())
    }

    /// Draws the primitives that are queued.
    pub fn flush(&mut self, gpu: &mut Gpu) -> Result<()> {
        let batch = std::mem::take(&mut self.batch);
        if batch.primitives.is_empty() {
            return Ok(());
        }
        if self.fetches_vertices {
            gpu.expect_vertices(batch.vertices.iter().map(|&[vertex, .., instance]| [vertex, instance]));
        }
        let (vertices, primitives) = match (&mut self.copy, self.program.unit) {
            (Some(copy), _) => {
                geometry::legacy(gpu, &mut self.program, copy, &batch, self.pixels.provokes_last)?
            }
            (None, Unit::Gs) => geometry::next_generation(gpu, &mut self.program, &batch)?,
            (None, _) => {
                let primitives =
                    batch.primitives.into_iter().map(|(indices, _)| (without_adjacency(indices), None));
                (vertex::run(gpu, &mut self.program, &batch.vertices)?, primitives.collect())
            }
        };
        self.rasterise(gpu, &vertices, &primitives)
    }

    fn rasterise(
        &mut self,
        gpu: &mut Gpu,
        vertices: &[Vertex],
        primitives: &[geometry::Primitive],
    ) -> Result<()> {
        for (indices, thread) in primitives {
            let vertex = |index: u32| {
                let missing =
                    || inconsistent(format!("a primitive names vertex {index}, which no thread has"));
                vertices.get(index as usize).ok_or_else(missing)
            };
            let corners = indices.iter().map(|&index| vertex(index)).collect::<Result<SmallVec<[_; 3]>>>()?;
            self.pixels.draw(gpu, &corners, vertex(thread.unwrap_or(indices[0]))?)?;
        }
        Ok(())
    }
}

fn without_adjacency(indices: Indices) -> Indices {
    match indices[..] {
        [_, a, b, _] => [a, b][..].into(),
        [a, _, b, _, c, _] => [a, b, c].into(),
        _ => indices,
    }
}

/// From `VGT_PRIMITIVE_TYPE`.
fn topology(number: u32) -> Result<Topology> {
    Ok(match number {
        1 => Topology::List(1),
        2 => Topology::List(2),
        3 => Topology::Strip(2),
        4 => Topology::List(3),
        5 => Topology::Fan,
        6 => Topology::Strip(3),
        10 => Topology::List(4),
        11 => Topology::Strip(4),
        12 => Topology::List(6),
        _ => {
            let message = format!("primitives of VGT_PRIMITIVE_TYPE {number} are not interpreted");
            return Err(Diagnostic::error(Code::UnsupportedStage, message).help("draw a list or a strip"));
        }
    })
}
