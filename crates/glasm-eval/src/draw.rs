//! Draws to a framebuffer object, with the state that `docs/glasm.md` asks of the caller.

use std::array::from_fn;

use shaderlift_job::{Cull, FrontFace, RenderPass, Topology, ViewDimension};
use shaderlift_sim::raster::{Corner, Quad, Rasteriser, Sample, Triangle};
use shaderlift_sim::sampler::holds;

use crate::Result;
use crate::bindings::{Bound, Device};
use crate::program::{Interpolation, Program, Stage};
use crate::registers::{LANES, UNDEFINED, lanes_of};
use crate::texels::View;
use crate::warp::Warp;

const UNKNOWN: u32 = UNDEFINED as u32;

#[derive(Clone)]
struct Vertex {
    corner: Corner,
    size: f32,
    /// Under the names by which a fragment program reads them.
    attributes: Vec<(String, [u32; 4])>,
}

fn scalar(bits: u32) -> [u32; 4] {
    [bits, UNKNOWN, UNKNOWN, UNKNOWN]
}

pub(crate) fn draw(device: &mut Device, programs: &[Program], pass: &RenderPass) -> Result<()> {
    let (vertex, fragment) = (&programs[pass.vertex], pass.fragment.map(|module| &programs[module]));
    if vertex.stage != Stage::Vertex || fragment.is_some_and(|fragment| fragment.stage != Stage::Fragment) {
        return Err("a draw needs a vertex and a fragment program".into());
    }
    let bound = Bound::new(vertex, &pass.bindings, device)?;
    let fragment_bound = fragment.map(|fragment| Bound::new(fragment, &pass.bindings, device)).transpose()?;
    if fragment_bound.as_ref().is_some_and(|other| bound.collides_with(other)) {
        return Err("the two stages take the same binding point".into());
    }
    let fragments = fragment.zip(fragment_bound.as_ref()).map(|(program, bound)| Warp::new(program, bound));
    let mut painter = Painter { pass, rasteriser: clear(device, pass)?, fragments };
    let mut warp = Warp::new(vertex, &bound);
    for instance in 0..pass.instances {
        let mut vertices = Vec::new();
        for first in (0..pass.vertices).step_by(LANES) {
            let count = LANES.min((pass.vertices - first) as usize);
            warp.start(count, |name, _, lane| match name {
                "vertex.id" => Some(scalar(first + lane as u32)),
                "vertex.instance" => Some(scalar(instance)),
                _ => None,
            })?;
            warp.run(device)?;
            vertices.extend((0..count).map(|lane| finished_vertex(&warp, lane)));
        }
        painter.primitives(device, &vertices)?;
    }
    Ok(())
}

fn finished_vertex(warp: &Warp, lane: usize) -> Vertex {
    let floats = |name: &str| warp.output(name, lane).map(|words| words.map(f32::from_bits));
    let corner = Corner {
        position: floats("result.position").unwrap_or_default(),
        clip_distances: from_fn(|index| floats(&format!("result.clip[{index}]")).map_or(0.0, |clip| clip[0])),
        ..Corner::default()
    };
    let attributes = warp.program.results.iter().filter_map(|result| {
        Some((
            format!("fragment.attrib{}", result.name.strip_prefix("result.attrib")?),
            warp.output(&result.name, lane)?,
        ))
    });
    Vertex {
        corner,
        size: floats("result.pointsize").map_or(1.0, |size| size[0]),
        attributes: attributes.collect(),
    }
}

fn target<'d>(device: &'d mut Device, texture: usize) -> View<'d> {
    let description = &device.job.textures[texture];
    View::new(description, description.whole_view(ViewDimension::D2), &mut device.textures[texture])
}

/// Clears the targets, and gives the rasteriser for them.
fn clear(device: &mut Device, pass: &RenderPass) -> Result<Rasteriser> {
    let colors = pass.colors.iter().map(|color| (color.texture, color.clear));
    let depth = pass.depth.map(|depth| (depth.texture, depth.clear.map(|depth| [depth; 4])));
    let mut size = [0; 2];
    for (texture, value) in colors.chain(depth) {
        let mut view = target(device, texture);
        size = [view.texture.size[0], view.texture.size[1]];
        let Some(value) = value else { continue };
        for pixel in 0..size[0] * size[1] {
            view.codec.encode(
                value.map(f32::to_bits),
                0xf,
                view.block(0, [pixel % size[0], pixel / size[0], 0]),
            )?;
        }
    }
    let viewport = pass.viewport;
    let scale = [viewport.width / 2.0, viewport.height / 2.0, viewport.max_depth - viewport.min_depth];
    Ok(Rasteriser {
        size,
        scale,
        offset: [viewport.x + scale[0], viewport.y + scale[1], viewport.min_depth],
        front_is_clockwise: pass.front_face == FrontFace::Cw,
        culls: [pass.cull == Cull::Back, pass.cull == Cull::Front],
        near: Some(0.0),
        clips_far: true,
    })
}

struct Painter<'a> {
    pass: &'a RenderPass,
    rasteriser: Rasteriser,
    fragments: Option<Warp<'a>>,
}

/// A triangle to fill. Points and lines are two each.
struct Face<'v> {
    triangle: Triangle,
    vertices: [&'v Vertex; 3],
    provoking: &'v Vertex,
    number: u32,
}

impl Face<'_> {
    fn attribute(&self, name: &str, interpolation: Interpolation, sample: Sample) -> [u32; 4] {
        let of = |vertex: &Vertex| {
            vertex.attributes.iter().find(|pair| pair.0 == name).map_or([UNKNOWN; 4], |pair| pair.1)
        };
        if interpolation.is_flat {
            return of(self.provoking);
        }
        let [a, b, c] = self.vertices.map(|vertex| of(vertex).map(f32::from_bits));
        let [i, j] = if interpolation.is_linear { sample.linear } else { sample.perspective };
        from_fn(|index| j.mul_add(c[index] - a[index], i.mul_add(b[index] - a[index], a[index])).to_bits())
    }
}

impl Painter<'_> {
    fn primitives(&mut self, device: &mut Device, vertices: &[Vertex]) -> Result<()> {
        let (count, step) = match self.pass.topology {
            Topology::PointList => (1, 1),
            Topology::LineList => (2, 2),
            Topology::LineStrip => (2, 1),
            Topology::TriangleList => (3, 3),
            Topology::TriangleStrip => (3, 1),
        };
        for (number, primitive) in (0..).zip(vertices.windows(count).step_by(step)) {
            let (mut rasteriser, first, last) = (self.rasteriser, &primitive[0], &primitive[count - 1]);
            let rectangle = |corners: [(usize, [f32; 2]); 4]| {
                vec![[0, 1, 2].map(|at| corners[at]), [2, 1, 3].map(|at| corners[at])]
            };
            let triangles = match count {
                1 => rectangle(
                    [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]]
                        .map(|signs| (0, signs.map(|sign| sign * first.size / 2.0))),
                ),
                2 => {
                    let [x, y] = rasteriser.line_normal([first.corner, last.corner], 1.0);
                    rectangle([(0, [x, y]), (0, [-x, -y]), (1, [x, y]), (1, [-x, -y])])
                }
                _ if step == 1 && number % 2 == 1 => vec![[0, 2, 1].map(|index| (index, [0.0; 2]))],
                _ => vec![[0, 1, 2].map(|index| (index, [0.0; 2]))],
            };
            rasteriser.culls = rasteriser.culls.map(|culls| culls && count == 3);
            for corners in triangles {
                let moved =
                    corners.map(|(index, pixels)| rasteriser.displace(primitive[index].corner, pixels));
                let Some(mut triangle) = rasteriser.set_up(moved) else { continue };
                triangle.is_front |= count < 3;
                let face = Face {
                    triangle,
                    vertices: corners.map(|(index, _)| &primitive[index]),
                    provoking: first,
                    number,
                };
                let quads: Vec<Quad> =
                    rasteriser.quads(&face.triangle).filter(|quad| quad.covered != 0).collect();
                quads.chunks(LANES / 4).try_for_each(|quads| self.shade(device, &face, quads))?;
            }
        }
        Ok(())
    }

    fn shade(&mut self, device: &mut Device, face: &Face, quads: &[Quad]) -> Result<()> {
        let pixels: Vec<[u32; 2]> =
            quads.iter().flat_map(|quad| from_fn::<_, 4, _>(|index| quad.pixel(index))).collect();
        let samples: Vec<Sample> = pixels.iter().map(|&pixel| face.triangle.sample(pixel)).collect();
        let mut covered = quads.iter().rev().fold(0, |mask, quad| mask << 4 | u32::from(quad.covered));
        let pass = self.pass;
        let is_early =
            self.fragments.as_ref().is_none_or(|warp| warp.program.has_option("NV_early_fragment_tests"));
        for lane in lanes_of(if is_early { covered } else { 0 }) {
            covered ^= u32::from(!test_depth(device, pass, pixels[lane], samples[lane].depth)?) << lane;
        }
        let Some(warp) = &mut self.fragments else { return Ok(()) };
        warp.start(pixels.len(), |name, interpolation, lane| {
            let ([x, y], sample, is_covered) = (pixels[lane], samples[lane], covered >> lane & 1);
            Some(match name {
                "fragment.position" => {
                    [x as f32 + 0.5, y as f32 + 0.5, sample.depth, 1.0 / sample.w].map(f32::to_bits)
                }
                "fragment.facing" => scalar(if face.triangle.is_front { 1f32 } else { -1.0 }.to_bits()),
                "fragment.sampleid" => scalar(0),
                "fragment.samplemask" => scalar(is_covered),
                "fragment.helperthread" => scalar(is_covered.wrapping_sub(1)),
                "primitive.id" => scalar(face.number),
                _ => {
                    return name
                        .starts_with("fragment.attrib")
                        .then(|| face.attribute(name, interpolation, sample));
                }
            })
        })?;
        warp.helpers = !covered;
        warp.run(device)?;
        for lane in lanes_of(covered & !warp.killed) {
            let depth = warp
                .output("result.depth", lane)
                .map_or(samples[lane].depth, |depth| f32::from_bits(depth[2]));
            let is_masked = warp.output("result.samplemask", lane).is_some_and(|mask| mask[0] & 1 == 0);
            if is_masked || !is_early && !test_depth(device, pass, pixels[lane], depth)? {
                continue;
            }
            for (location, color) in pass.colors.iter().enumerate() {
                let texel = warp.output(&format!("result.color[{location}]"), lane).unwrap_or([UNKNOWN; 4]);
                let (mut view, [x, y]) = (target(device, color.texture), pixels[lane]);
                view.codec.encode(texel, color.write_mask, view.block(0, [x, y, 0]))?;
            }
        }
        Ok(())
    }
}

/// Whether a fragment passes. If so, its depth is written.
fn test_depth(device: &mut Device, pass: &RenderPass, [x, y]: [u32; 2], depth: f32) -> Result<bool> {
    let Some(test) = pass.depth else { return Ok(true) };
    let (mut view, depth) = (target(device, test.texture), depth.clamp(0.0, 1.0));
    let (codec, bytes) = (view.codec, view.block(0, [x, y, 0]));
    let passes = holds(test.compare, depth, f32::from_bits(codec.decode(bytes)[0]));
    codec.encode([depth.to_bits(); 4], (passes && test.write).into(), bytes)?;
    Ok(passes)
}
