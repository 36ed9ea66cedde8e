//! Rasterises primitives, launches the pixel shader on them, and writes what it exports.

use half::f16;
use shaderlift_amd::isa::Target;
use shaderlift_amd::lift::{Parameter, Register, Term};
use shaderlift_input::{Draw, State};
use shaderlift_ir::{Code, Diagnostic};
use shaderlift_job::Compare;
use smallvec::SmallVec;

use super::group::Group;
use super::program::Program;
use super::vertex::Vertex;
use super::{Gpu, Wave};
use crate::Result;
use crate::raster::{Corner, DepthTest, Quad, Rasteriser, Targets, Triangle};
use crate::wave::lanes_in;

const ONE: u32 = 1f32.to_bits();
/// How many VGPRs each bit of `SPI_PS_INPUT_ADDR` takes.
const INPUT_VGPRS: [usize; 16] = [2, 2, 2, 3, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1];

/// The attributes of the primitive that a pixel wave lies in.
pub(super) struct Attributes(Vec<Attribute>);

struct Attribute {
    corners: [[u32; 4]; 3],
    /// Whether the shader gets the corners themselves, and not their differences.
    is_raw: bool,
}

impl Attributes {
    pub const NONE: Self = Attributes(Vec::new());

    pub fn term(&self, Parameter { channel, term }: Parameter) -> u32 {
        let Some(attribute) = self.0.get(usize::from(channel.attribute)) else { return 0 };
        let [first, second, third] = attribute.corners.map(|corner| {
            let word = corner[usize::from(channel.component)];
            channel.half.map_or(word, |half| f16::from_bits((word >> (16 * half)) as u16).to_f32().to_bits())
        });
        match (term, if term == Term::P10 { second } else { third }) {
            (Term::P0, _) => first,
            (_, other) if attribute.is_raw => other,
            (_, other) if other == first => 0,
            (_, other) => (f32::from_bits(other) - f32::from_bits(first)).to_bits(),
        }
    }
}

pub(super) struct Pixels<'s> {
    pub provokes_last: bool,
    rasteriser: Rasteriser,
    targets: Targets,
    /// A draw of depth alone has none.
    shader: Option<Shader<'s>>,
}

struct Shader<'s> {
    program: Program<'s>,
    /// `SPI_PS_INPUT_CNTL_n` of each attribute, and the first that belongs to the primitive.
    controls: Vec<u32>,
    first_per_primitive: usize,
    /// `SPI_PS_INPUT_ADDR` and `SPI_PS_INPUT_ENA`.
    inputs: [u32; 2],
    /// For back and front faces.
    facing: [u32; 2],
    /// The target and the format of each export, in order.
    colors: Vec<(usize, u32)>,
    write_mask: u32,
    exports_depth: bool,
    exports_coverage: bool,
    tests_early: bool,
}

impl<'s> Pixels<'s> {
    /// `state` is that of the last stage before the rasteriser.
    pub fn new(program: Option<Program<'s>>, state: &State, draw: &Draw) -> Result<Self> {
        let viewport = |field: &str| {
            ["X", "Y", "Z"].map(|axis| f32::from_bits(state.get(&format!("PA_CL_VPORT_{axis}{field}"))))
        };
        let (mode, clip) =
            (|bit| state.bit("PA_SU_SC_MODE_CNTL", bit), |bit| state.bit("PA_CL_CLIP_CNTL", bit));
        let rasteriser = Rasteriser {
            size: draw.size,
            scale: viewport("SCALE"),
            offset: viewport("OFFSET"),
            front_is_clockwise: mode(2),
            culls: [mode(1), mode(0)],
            near: (!clip(26)).then_some(if clip(19) { 0.0 } else { -1.0 }),
            clips_far: !clip(27),
        };
        let depth = program.as_ref().map_or(state, |program| program.state).get("DB_DEPTH_CONTROL");
        let test = DepthTest { compare: Compare::ALL[depth as usize >> 4 & 7], writes: depth & 4 != 0 };
        let targets = Targets::new(draw, (depth & 2 != 0).then_some(test))?;
        Ok(Pixels { provokes_last: mode(19), rasteriser, targets, shader: program.map(Shader::new) })
    }

    pub fn into_targets(self) -> Targets {
        self.targets
    }

    /// Draws a point, a line or a triangle. `primitive` is the thread that has its own attributes.
    pub fn draw(&mut self, gpu: &mut Gpu, vertices: &[&Vertex], primitive: &Vertex) -> Result<()> {
        let provoking = vertices[if self.provokes_last { vertices.len() - 1 } else { 0 }];
        let corners: SmallVec<[Corner; 3]> = vertices.iter().map(|vertex| vertex.corner).collect();
        for (triangle, indices) in self.rasteriser.triangles(&corners, provoking.point_size) {
            self.shade(gpu, &triangle, indices.map(|index| vertices[index]), [provoking, primitive])?;
        }
        Ok(())
    }

    /// `flat` are the provoking vertex and the primitive's own thread. Each triangle has waves of its own.
    fn shade(
        &mut self,
        gpu: &mut Gpu,
        triangle: &Triangle,
        vertices: [&Vertex; 3],
        flat: [&Vertex; 2],
    ) -> Result<()> {
        let tests_early = self.shader.as_ref().is_none_or(|shader| shader.tests_early);
        if !gpu.needs_triangle(triangle, tests_early && self.targets.tests_depth()) {
            return Ok(());
        }
        let mut quads = Vec::new();
        for (count, mut quad) in self.rasteriser.quads(triangle).enumerate() {
            gpu.budget.spend(u64::from(count % 4 == 0))?;
            for index in (0..4).filter(|_| tests_early) {
                let pixel = quad.pixel(index);
                if quad.covered >> index & 1 != 0
                    && !self.targets.test_depth(pixel, triangle.sample(pixel).depth)
                {
                    quad.covered ^= 1 << index;
                }
            }
            quads.extend((quad.covered != 0).then_some(quad));
        }
        let Some(shader) = &mut self.shader else { return Ok(()) };
        let attributes = shader.attributes(vertices, flat);
        for quads in quads.chunks(shader.program.wave_size() / 4) {
            gpu.shade(quads, |gpu| {
                let wave = shader.launch(triangle, quads);
                let covered = wave.mask(Register::Exec);
                let wave = &Group::run(gpu, &mut shader.program, vec![wave], &attributes)?[0];
                Ok(lanes_in(covered & wave.mask(Register::Alive)).fold(0, |written, lane| {
                    let pixel = quads[lane / 4].pixel(lane % 4);
                    let depth = triangle.sample(pixel).depth;
                    written | u64::from(shader.write(&mut self.targets, wave, lane, pixel, depth)) << lane
                }))
            })?;
        }
        Ok(())
    }
}

impl<'s> Shader<'s> {
    fn new(program: Program<'s>) -> Self {
        let state = program.state;
        let per_vertex = state.bits("SPI_PS_IN_CONTROL", 5, 0);
        let count = per_vertex + state.bits("SPI_PS_IN_CONTROL", 13, 9);
        Shader {
            controls: (0..count).map(|index| state.get(&format!("SPI_PS_INPUT_CNTL_{index}"))).collect(),
            first_per_primitive: per_vertex as usize,
            inputs: [state.get("SPI_PS_INPUT_ADDR"), state.get("SPI_PS_INPUT_ENA")],
            facing: if state.bit("SPI_BARYC_CNTL", 24) { [0, 1] } else { [(-1f32).to_bits(), ONE] },
            colors: color_formats(state).collect(),
            write_mask: if state.has("CB_TARGET_MASK") { state.get("CB_TARGET_MASK") } else { u32::MAX },
            exports_depth: state.bit("DB_SHADER_CONTROL", 0),
            exports_coverage: state.bit("DB_SHADER_CONTROL", 8),
            tests_early: state.bit("DB_SHADER_CONTROL", 12),
            program,
        }
    }

    fn attributes(&self, vertices: [&Vertex; 3], [provoking, primitive]: [&Vertex; 2]) -> Attributes {
        const DEFAULTS: [[u32; 4]; 4] = [[0; 4], [0, 0, 0, ONE], [ONE, ONE, ONE, 0], [ONE; 4]];
        let attribute = |(index, &control): (usize, &u32)| {
            let of = |vertex: &Vertex| vertex.parameters[control as usize & 31];
            let (is_default, is_flat) = (control >> 5 & 1 != 0, control >> 10 & 1 != 0);
            let corners = match (is_default, is_flat) {
                (true, false) => [DEFAULTS[control as usize >> 8 & 3]; 3],
                _ if index >= self.first_per_primitive => [of(primitive); 3],
                (false, true) => [of(provoking); 3],
                _ => vertices.map(of),
            };
            Attribute { corners, is_raw: is_default && is_flat }
        };
        Attributes(self.controls.iter().enumerate().map(attribute).collect())
    }

    fn launch(&self, triangle: &Triangle, quads: &[Quad]) -> Wave {
        let mut wave = Wave::new(&self.program, 0, 0);
        // One primitive has the whole wave, so M0 has nothing to say.
        wave.push_sgpr(0);
        wave.push_sgpr(self.program.scratch_offset(0));
        let [placed, filled] = self.inputs;
        for lane in 0..quads.len() * 4 {
            let (quad, index) = (quads[lane / 4], lane % 4);
            let (pixel @ [x, y], covered) = (quad.pixel(index), u32::from(quad.covered >> index & 1));
            wave.set(Register::Exec, lane, covered);
            wave.set(Register::Alive, lane, covered);
            let sample = triangle.sample(pixel);
            let ([i, j], [linear_i, linear_j]) = (sample.perspective, sample.linear);
            let mut next = 0;
            for bit in (0..16).filter(|bit| placed >> bit & 1 != 0) {
                let float = |value: f32| [value.to_bits(), 0, 0];
                let values = match bit {
                    0..=2 => [i, j, 0.0].map(f32::to_bits),
                    3 => [i, j, 1.0].map(|weight| (weight / sample.w).to_bits()),
                    4..=6 => [linear_i, linear_j, 0.0].map(f32::to_bits),
                    8 | 9 => float(pixel[bit - 8] as f32 + 0.5),
                    10 => float(sample.depth),
                    11 => float(sample.w),
                    12 => [self.facing[usize::from(triangle.is_front)], 0, 0],
                    14 => [covered, 0, 0],
                    15 => [x | y << 16, 0, 0],
                    _ => [0; 3],
                };
                if filled >> bit & 1 != 0 {
                    wave.set_vgprs(next, lane, &values[..INPUT_VGPRS[bit]]);
                }
                next += INPUT_VGPRS[bit] as u8;
            }
        }
        wave
    }

    /// Tests and writes a pixel that the shader has let live, and says whether it passed.
    fn write(&self, targets: &mut Targets, wave: &Wave, lane: usize, pixel: [u32; 2], depth: f32) -> bool {
        let beside_colors = |component: usize| {
            wave.exports(lane)
                .find(|(exported, _)| exported.target == Target::MrtZ && exported.component == component)
                .map(|(_, bits)| bits)
        };
        if self.exports_coverage && beside_colors(2).is_some_and(|samples| samples & 1 == 0) {
            return false;
        }
        let depth = beside_colors(0).filter(|_| self.exports_depth).map_or(depth, f32::from_bits);
        if !self.tests_early && !targets.test_depth(pixel, depth) {
            return false;
        }
        for (exported, bits) in wave.exports(lane) {
            if let Target::Mrt(index) = exported.target
                && let Some(&(target, format)) = self.colors.get(usize::from(index))
                && let Some((component, value)) = convert(format, exported.component, bits)
                && self.write_mask >> (4 * target + component) & 1 != 0
                && let Some(color) = targets.color(target, pixel)
            {
                color[component] = value;
            }
        }
        true
    }
}

/// Refuses the fixed-function state that would change the picture, and that the interpreter lacks.
pub(super) fn check_merging(state: &State, draw: &Draw) -> Result<()> {
    let blends = |target: u32| state.bit(&format!("CB_BLEND{target}_CONTROL"), 30);
    // A register that is left out is zero, and 0xcc copies.
    let has_logic = !matches!(state.bits("CB_COLOR_CONTROL", 23, 16), 0 | 0xcc);
    let (what, remedy) = if (0..draw.targets.min(8)).any(blends) {
        ("blending", "clear bit 30 of each CB_BLENDn_CONTROL")
    } else if has_logic {
        ("a logic operation on colours", "set ROP3 in CB_COLOR_CONTROL to 0xcc")
    } else if state.bit("DB_DEPTH_CONTROL", 0) {
        ("the stencil test", "clear bit 0 of DB_DEPTH_CONTROL")
    } else if state.bit("DB_DEPTH_CONTROL", 3) {
        ("the depth bounds test", "clear bit 3 of DB_DEPTH_CONTROL")
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(Code::UnsupportedStage, format!("{what} is not interpreted"))
        .help(format!("{remedy}, to see the shaders' own results")))
}

/// The target and the format of each colour export, in order.
pub(super) fn color_formats(state: &State) -> impl Iterator<Item = (usize, u32)> + use<> {
    let formats = state.get("SPI_SHADER_COL_FORMAT");
    (0..8).map(move |target| (target, formats >> (4 * target) & 15)).filter(|&(_, format)| format != 0)
}

/// The component of the target that an exported one goes to, and its 32 bits, by `SPI_SHADER_COL_FORMAT`.
pub(super) fn convert(format: u32, component: usize, bits: u32) -> Option<(usize, u32)> {
    let value = match (format, component) {
        (1, 1..) | (2 | 3, 2..) => return None,
        (3, 1) => return Some((3, bits)),
        (4, _) => f16::from_bits(bits as u16).to_f32().to_bits(),
        (5, _) => (f32::from(bits as u16) / 65535.0).to_bits(),
        (6, _) => (f32::from(bits as i16) / 32767.0).max(-1.0).to_bits(),
        (8, _) => bits as i16 as u32,
        _ => bits,
    };
    Some((component, value))
}
