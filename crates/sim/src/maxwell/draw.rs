//! Takes a draw through its stages, a few primitives at a time and in their order.

use shaderlift_input::maxwell::{self as state, Primitives, ProvokingVertex};
use shaderlift_input::{Draw, Source};
use shaderlift_ir::{Code, Diagnostic, Stage};
use shaderlift_maxwell::attribute::{DOMAIN_POINT, PRIMITIVE_ID};

use super::attributes::{Attributes, Record};
use super::pixel::Pixels;
use super::program::Program;
use super::vertex::Fetcher;
use super::warp::{Place, Warp};
use super::{LANES, group};
use crate::Result;
use crate::assembly::{Indices, Topology};
use crate::gpu::{Gpu, inconsistent};
use crate::raster::Targets;
use crate::tessellator::{Domain, Spacing, Tessellator};

/// Where a patch keeps its levels.
const OUTER_LEVELS: u32 = 0x00;
const INNER_LEVELS: u32 = 0x10;

/// The stages after the vertex shader.
struct Pipeline<'s> {
    control: Option<Program<'s>>,
    evaluation: Option<Program<'s>>,
    output: Output<'s>,
}

/// The stages after tessellation.
struct Output<'s> {
    geometry: Option<Program<'s>>,
    pixels: Pixels<'s>,
}

pub(crate) fn run(gpu: &mut Gpu, source: &Source, draw: &Draw) -> Result<Targets> {
    let mut vertex = Program::require(source, Stage::Vertex)?;
    let mut fetcher = Fetcher::new(&vertex.state.vertex_attributes)?;
    let fixed = source.maxwell.as_ref().map(|pipeline| pipeline.draw).unwrap_or_default();
    let mut pipeline = Pipeline {
        control: Program::find(source, Stage::TessControl)?,
        evaluation: Program::find(source, Stage::TessEval)?,
        output: Output {
            geometry: Program::find(source, Stage::Geometry)?,
            pixels: Pixels::new(Program::find(source, Stage::Fragment)?, fixed, draw)?,
        },
    };
    let (topology, corners) = topology(fixed)?;
    let provokes_last = fixed.provoking_vertex == ProvokingVertex::Last;
    for instance in 0..draw.instances {
        gpu.budget.spend(1)?;
        let mut primitives = topology.primitives(draw.vertices, provokes_last).zip(0..).peekable();
        while primitives.peek().is_some() {
            let batch: Vec<(Indices, u32)> = primitives.by_ref().take(LANES / corners).collect();
            let indices = batch.iter().flat_map(|(indices, _)| indices);
            gpu.expect_vertices(indices.clone().map(|&index| [index, instance]));
            let inputs =
                indices.map(|&index| fetcher.fetch(&gpu.memory, index, instance)).collect::<Vec<_>>();
            let outputs = vec![Record::default(); inputs.len()];
            let shaded = shade(gpu, &mut vertex, 0, Attributes { inputs, outputs, ..Attributes::default() })?;
            for (vertices, &(_, id)) in shaded.outputs.chunks(corners).zip(&batch) {
                pipeline.draw(gpu, vertices.to_vec(), id)?;
            }
        }
    }
    Ok(pipeline.output.pixels.into_targets())
}

/// With how many vertices each primitive has.
fn topology(fixed: state::Draw) -> Result<(Topology, usize)> {
    let corners = match fixed.topology {
        state::Topology::Points => 1,
        state::Topology::Lines | state::Topology::LineStrip => 2,
        state::Topology::Triangles | state::Topology::TriangleStrip => 3,
        state::Topology::Patches => fixed.patch_vertices,
    };
    let is_strip = matches!(fixed.topology, state::Topology::LineStrip | state::Topology::TriangleStrip);
    let topology = if is_strip { Topology::Strip(corners) } else { Topology::List(corners) };
    Ok((topology, within_a_warp(corners, "vertices in a patch")?))
}

fn within_a_warp(count: u32, what: &str) -> Result<usize> {
    let fits = (1..=LANES).contains(&(count as usize));
    fits.then_some(count as usize).ok_or_else(|| inconsistent(format!("there cannot be {count} {what}")))
}

/// Runs one warp, which has a lane for each output.
fn shade<'a>(
    gpu: &mut Gpu,
    program: &mut Program,
    corners: usize,
    mut attributes: Attributes<'a>,
) -> Result<Attributes<'a>> {
    let warp = Warp::new(attributes.outputs.len(), Place { corners: corners as u32, ..Place::default() });
    group::run(gpu, program, &mut [warp], &mut attributes).map(|()| attributes)
}

/// What a warp of `lanes` starts with, to work on one primitive.
fn for_primitive<'a>(mut inputs: Vec<Record>, mut patch: Record, id: u32, lanes: usize) -> Attributes<'a> {
    inputs.iter_mut().chain([&mut patch]).for_each(|record| record.set(PRIMITIVE_ID, &[id]));
    Attributes { inputs, patch, outputs: vec![Record::default(); lanes], ..Attributes::default() }
}

impl Pipeline<'_> {
    fn draw(&mut self, gpu: &mut Gpu, vertices: Vec<Record>, id: u32) -> Result<()> {
        let (control, evaluation) = match (&mut self.control, &mut self.evaluation) {
            (None, None) if vertices.len() <= 3 => return self.output.draw(gpu, vertices, id),
            (Some(control), Some(evaluation)) => (control, evaluation),
            _ => {
                let message = "patches are interpreted only with both a control and an evaluation shader";
                return Err(Diagnostic::error(Code::UnsupportedStage, message).help("record both"));
            }
        };
        let points = within_a_warp(control.header.threads_per_primitive(), "control points")?;
        let patch =
            shade(gpu, control, vertices.len(), for_primitive(vertices, Record::default(), id, points))?;
        let tessellator = tessellator(
            evaluation
                .state
                .tessellation
                .ok_or_else(|| inconsistent("an evaluation shader has no `tessellation`"))?,
        );
        let (outer, inner) = tessellator.domain.levels();
        let mesh = tessellator.run(
            &patch.patch.floats::<4>(OUTER_LEVELS)[..outer],
            &patch.patch.floats::<2>(INNER_LEVELS)[..inner],
        );
        let mut evaluated = Vec::with_capacity(mesh.points.len());
        for coordinates in mesh.points.chunks(LANES) {
            let mut attributes =
                for_primitive(patch.outputs.clone(), patch.patch.clone(), id, coordinates.len());
            for (output, point) in attributes.outputs.iter_mut().zip(coordinates) {
                output.set(DOMAIN_POINT.start, &point.map(f32::to_bits));
            }
            evaluated.extend(shade(gpu, evaluation, points, attributes)?.outputs);
        }
        mesh.primitives.iter().try_for_each(|primitive| {
            self.output.draw(
                gpu,
                primitive.iter().map(|&point| evaluated[point as usize].clone()).collect(),
                id,
            )
        })
    }
}

fn tessellator(state: state::Tessellation) -> Tessellator {
    Tessellator {
        domain: match state.domain {
            state::Domain::Isolines => Domain::Isolines,
            state::Domain::Triangles => Domain::Triangles,
            state::Domain::Quads => Domain::Quads,
        },
        spacing: match state.spacing {
            state::Spacing::Equal => Spacing::Equal,
            state::Spacing::FractionalOdd => Spacing::FractionalOdd,
            state::Spacing::FractionalEven => Spacing::FractionalEven,
        },
        clockwise: state.output == Primitives::TrianglesCw,
        point_mode: state.output == Primitives::Points,
    }
}

impl Output<'_> {
    fn draw(&mut self, gpu: &mut Gpu, mut vertices: Vec<Record>, id: u32) -> Result<()> {
        let Some(geometry) = &mut self.geometry else {
            vertices.iter_mut().for_each(|vertex| vertex.set(PRIMITIVE_ID, &[id]));
            return self.pixels.draw(gpu, &vertices.iter().collect::<Vec<_>>());
        };
        if geometry.header.is_passthrough() {
            let shaded =
                shade(gpu, geometry, vertices.len(), for_primitive(vertices, Record::default(), id, 1))?;
            let mut vertices = shaded.inputs;
            for address in shaded.stored.iter() {
                vertices.iter_mut().for_each(|vertex| vertex.set(address, &[shaded.outputs[0].get(address)]));
            }
            return self.pixels.draw(gpu, &vertices.iter().collect::<Vec<_>>());
        }
        let unknown = || inconsistent("a geometry shader's header has no output topology");
        let topology = Topology::Strip(geometry.header.output_corners().ok_or_else(unknown)?);
        let invocations =
            within_a_warp(geometry.header.threads_per_primitive().max(1), "geometry invocations")?;
        let corners = vertices.len();
        let attributes = Attributes {
            strips: vec![vec![Vec::new()]; invocations],
            ..for_primitive(vertices, Record::default(), id, invocations)
        };
        for strip in shade(gpu, geometry, corners, attributes)?.strips.iter().flatten() {
            for indices in topology.primitives(strip.len() as u32, self.pixels.provokes_last()) {
                self.pixels
                    .draw(gpu, &indices.iter().map(|&index| &strip[index as usize]).collect::<Vec<_>>())?;
            }
        }
        Ok(())
    }
}
