//! Rasterises primitives, launches the fragment shader on them, and writes what it leaves in its registers.

use shaderlift_input::Draw;
use shaderlift_input::maxwell::{
    self as state, ClipDepth, FrontFace, ProvokingVertex, Viewport, WindowOrigin,
};
use shaderlift_ir::Interpolation;
use shaderlift_job::Compare;
use shaderlift_maxwell::attribute::{CLIP_DISTANCES, FRONT_FACING, POINT_SIZE, POSITION};
use shaderlift_maxwell::header::Header;
use shaderlift_maxwell::isa::{Instruction, Modifier, Register};

use super::attributes::{Attributes, Record};
use super::program::Program;
use super::view::{COLORS, DEPTH, SAMPLE_MASK};
use super::warp::{Place, Warp};
use super::{LANES, group};
use crate::Result;
use crate::gpu::Gpu;
use crate::raster::{Corner, DepthTest, Quad, Rasteriser, Targets, Triangle};
use crate::wave::lanes_in;

/// The primitive that a warp's quads lie in.
#[derive(Clone, Copy)]
pub(super) struct Interpolator<'a> {
    triangle: &'a Triangle,
    vertices: [&'a Record; 3],
    provoking: &'a Record,
    quads: &'a [Quad],
    /// The picture's height, if window y counts from its last row.
    flipped_height: Option<f32>,
}

impl Interpolator<'_> {
    pub fn flat(&self, address: u32) -> u32 {
        if address == FRONT_FACING {
            u32::from(self.triangle.is_front).wrapping_neg()
        } else {
            self.provoking.get(address)
        }
    }

    /// The result of `IPA`.
    pub fn attribute(
        &self,
        program: &Program,
        warp: &Warp,
        lane: usize,
        address: u32,
        instruction: &Instruction,
    ) -> u32 {
        // Each half of the offset has 12 bits of fraction.
        let offset =
            if instruction.has(Modifier::OFFSET) { warp.read(instruction.c.register(), lane) } else { 0 };
        let pixel = self.quads[lane / 4].pixel(lane % 4);
        let point = [0, 1]
            .map(|axis| f64::from(pixel[axis]) + 0.5 + f64::from((offset >> (16 * axis)) as i16) / 4096.0);
        let sample = self.triangle.sample_at(point);
        let blend = |weights: [f32; 2]| {
            let [a, b, c] = self.vertices.map(|vertex| f64::from(f32::from_bits(vertex.get(address))));
            a + f64::from(weights[0]) * (b - a) + f64::from(weights[1]) * (c - a)
        };
        let usual =
            if CLIP_DISTANCES.contains(&address) { Interpolation::Perspective } else { Interpolation::Flat };
        let mut value =
            match (address.wrapping_sub(POSITION), program.header.interpolation(address).unwrap_or(usual)) {
                (0, _) => point[0] as f32,
                (4, _) => self.flipped_height.map_or(point[1] as f32, |height| height - point[1] as f32),
                (8, _) => sample.depth,
                (12, _) => 1.0 / sample.w,
                (_, mode) if mode == Interpolation::Flat || instruction.mode == Modifier::CONSTANT => {
                    f32::from_bits(self.flat(address))
                }
                (_, Interpolation::Linear) => blend(sample.linear) as f32,
                _ => (blend(sample.perspective) / f64::from(sample.w)) as f32,
            };
        let factor = instruction.b.register();
        if instruction.mode == Modifier::MULTIPLY
            || instruction.mode == Modifier::SC && factor != Register::ZERO
        {
            value *= f32::from_bits(warp.read(factor, lane));
        }
        if instruction.has(Modifier::SAT) {
            value = if value > 0.0 { value.min(1.0) } else { 0.0 };
        }
        value.to_bits()
    }

    /// The result of `PIXLD`, for one sample at the pixel's centre.
    pub fn sample_state(&self, warp: &mut Warp, lane: usize, instruction: &Instruction) -> u32 {
        let is_covered = self.quads[lane / 4].covered >> (lane % 4) & 1 != 0;
        warp.set_predicate(instruction.predicate_dst[0], lane, is_covered);
        match instruction.mode {
            Modifier::MSCOUNT => 1,
            Modifier::COVMASK => is_covered.into(),
            Modifier::COVERED => u32::from(is_covered).wrapping_neg(),
            _ => 0,
        }
    }
}

/// The registers in which a fragment shader leaves its results.
#[derive(Default)]
pub(super) struct Outputs {
    /// Each is a target, a component and its register.
    colors: Vec<(usize, usize, u8)>,
    sample_mask: Option<u8>,
    depth: Option<u8>,
}

impl Outputs {
    pub fn of(header: &Header) -> Self {
        // A target has four registers if any of its components is written.
        let placed = (0..32_usize).filter(|bit| header.color_mask() >> (bit & !3) & 15 != 0);
        let next = placed.clone().count() as u8;
        let written = placed.zip(0..).filter(|(bit, _)| header.color_mask() >> bit & 1 != 0);
        let colors = written.map(|(bit, register)| (bit / 4, bit % 4, register)).collect();
        Outputs {
            colors,
            sample_mask: header.writes_sample_mask().then_some(next),
            depth: header.writes_depth().then_some(next + 1),
        }
    }

    /// Each result's number as an export, and its register.
    pub fn exports(self) -> impl Iterator<Item = (u16, Register)> {
        let color =
            |(target, component, register)| (COLORS + (4 * target + component) as u16, Some(register));
        let all =
            self.colors.into_iter().map(color).chain([(DEPTH, self.depth), (SAMPLE_MASK, self.sample_mask)]);
        all.filter_map(|(number, register)| Some((number, Register(register?))))
    }
}

pub(super) struct Pixels<'s> {
    fixed: state::Draw,
    rasteriser: Rasteriser,
    targets: Targets,
    /// A draw of depth alone has none.
    program: Option<Program<'s>>,
    outputs: Outputs,
}

impl<'s> Pixels<'s> {
    pub fn new(program: Option<Program<'s>>, fixed: state::Draw, draw: &Draw) -> Result<Self> {
        let [x, y] = draw.size.map(|extent| extent as f32 / 2.0);
        let near = if fixed.clip_depth == ClipDepth::ZeroToOne { 0.0 } else { -1.0 };
        let covering = Viewport { scale: [x, y, 1.0 / (1.0 - near)], translate: [x, y, -near / 2.0] };
        let viewport = fixed.viewport.unwrap_or(covering);
        let rasteriser = Rasteriser {
            size: draw.size,
            scale: viewport.scale,
            offset: viewport.translate,
            front_is_clockwise: fixed.front_face == FrontFace::Cw,
            culls: [false; 2],
            near: Some(near),
            clips_far: true,
        };
        let targets = Targets::new(draw, Some(DepthTest { compare: Compare::Less, writes: true }))?;
        let outputs = program.as_ref().map(|program| Outputs::of(&program.header)).unwrap_or_default();
        Ok(Pixels { fixed, rasteriser, targets, program, outputs })
    }

    pub fn provokes_last(&self) -> bool {
        self.fixed.provoking_vertex == ProvokingVertex::Last
    }

    pub fn into_targets(self) -> Targets {
        self.targets
    }

    /// Draws a point, a line or a triangle. Each triangle has warps of its own.
    pub fn draw(&mut self, gpu: &mut Gpu, vertices: &[&Record]) -> Result<()> {
        let provoking = vertices[if self.provokes_last() { vertices.len() - 1 } else { 0 }];
        let corners: Vec<Corner> = vertices.iter().map(|vertex| self.corner(vertex)).collect();
        let is_flipped = self.fixed.window_origin == WindowOrigin::LowerLeft;
        let flipped_height = is_flipped.then_some(self.rasteriser.size[1] as f32);
        for (triangle, indices) in
            self.rasteriser.triangles(&corners, f32::from_bits(provoking.get(POINT_SIZE)))
        {
            if !gpu.needs_triangle(&triangle, false) {
                continue;
            }
            let mut quads = Vec::new();
            for (count, quad) in self.rasteriser.quads(&triangle).enumerate() {
                gpu.budget.spend(u64::from(count % 4 == 0))?;
                quads.extend((quad.covered != 0).then_some(quad));
            }
            let vertices = indices.map(|index| vertices[index]);
            for quads in quads.chunks(LANES / 4) {
                let interpolator =
                    Interpolator { triangle: &triangle, vertices, provoking, quads, flipped_height };
                gpu.shade(quads, |gpu| self.shade(gpu, interpolator))?;
            }
        }
        Ok(())
    }

    fn corner(&self, vertex: &Record) -> Corner {
        let distances: [f32; 8] = vertex.floats(CLIP_DISTANCES.start);
        let enabled = |index: usize| {
            if self.fixed.clip_distance_mask >> index & 1 != 0 { distances[index] } else { 0.0 }
        };
        Corner {
            position: vertex.floats(POSITION),
            clip_distances: std::array::from_fn(enabled),
            ..Corner::default()
        }
    }

    /// Gives the lanes that reached the targets.
    fn shade(&mut self, gpu: &mut Gpu, interpolator: Interpolator) -> Result<u64> {
        let Interpolator { triangle, quads, .. } = interpolator;
        let mut warp = Warp::new(quads.len() * 4, Place::default());
        warp.helpers = !quads.iter().rev().fold(0, |mask, quad| mask << 4 | u32::from(quad.covered));
        if let Some(program) = &mut self.program {
            let mut attributes = Attributes { interpolator: Some(interpolator), ..Attributes::default() };
            group::run(gpu, program, std::slice::from_mut(&mut warp), &mut attributes)?;
        }
        let (outputs, mut written) = (&self.outputs, 0);
        for lane in lanes_in((!warp.helpers).into()) {
            let pixel = quads[lane / 4].pixel(lane % 4);
            let read = |register: u8| warp.read(Register(register), lane);
            let depth = outputs
                .depth
                .map_or_else(|| triangle.sample(pixel).depth, |register| f32::from_bits(read(register)));
            if outputs.sample_mask.is_some_and(|register| read(register) & 1 == 0)
                || !self.targets.test_depth(pixel, depth)
            {
                continue;
            }
            written |= 1 << lane;
            for &(target, component, register) in &outputs.colors {
                if let Some(color) = self.targets.color(target, pixel) {
                    color[component] = read(register);
                }
            }
        }
        Ok(written)
    }
}
