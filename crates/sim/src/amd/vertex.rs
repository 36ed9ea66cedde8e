//! Launches hardware vertex shaders, and reads the vertices that any stage exports.

use shaderlift_amd::isa::Target;
use shaderlift_input::State;

use super::group::Group;
use super::pixel::Attributes;
use super::program::Program;
use super::{Gpu, Wave};
use crate::Result;
use crate::raster::Corner;

/// The VGPRs that a vertex starts with: its index, an unused word, its primitive and its instance; or u, v, its patch's
/// number in the HS group and its patch's ID.
pub(super) type Inputs = [u32; 4];

/// What one thread has exported.
#[derive(Clone)]
pub(super) struct Vertex {
    pub corner: Corner,
    pub point_size: f32,
    pub parameters: [[u32; 4]; 32],
    /// The word of `exp prim`.
    pub primitive: Option<u32>,
}

impl Vertex {
    /// One for each lane of each wave.
    pub fn all(state: &State, waves: &[Wave]) -> Vec<Self> {
        let control = state.get("PA_CL_VS_OUT_CNTL");
        waves
            .iter()
            .flat_map(|wave| (0..wave.size()).map(move |lane| Self::new(control, wave, lane)))
            .collect()
    }

    fn new(control: u32, wave: &Wave, lane: usize) -> Self {
        let (mut positions, mut parameters, mut primitive) = ([[0.0; 4]; 8], [[0; 4]; 32], None);
        for (exported, bits) in wave.exports(lane) {
            match (exported.target, exported.component) {
                (Target::Pos(index), component) => {
                    positions[usize::from(index)][component] = f32::from_bits(bits)
                }
                (Target::Param(index), component) if exported.compressed => {
                    parameters[usize::from(index)][component / 2] |= bits << (component % 2 * 16);
                }
                (Target::Param(index), component) => parameters[usize::from(index)][component] = bits,
                (Target::Prim, 0) => primitive = Some(bits),
                _ => {}
            }
        }
        let has = |bit: usize| control >> bit & 1 != 0;
        let mut following = positions[1..].iter().copied();
        let [misc, low, high] =
            [21, 22, 23].map(|bit| if has(bit) { following.next() } else { None }.unwrap_or_default());
        let distances = |first_bit: usize| {
            std::array::from_fn(
                |index| if has(first_bit + index) { [low, high][index / 4][index % 4] } else { 0.0 },
            )
        };
        Vertex {
            corner: Corner {
                position: positions[0],
                clip_distances: distances(0),
                cull_distances: distances(8),
            },
            point_size: if has(16) { misc[0] } else { 1.0 },
            parameters,
            primitive,
        }
    }
}

/// Runs the VS stage, and gives a vertex for each of `inputs`.
pub(super) fn run(gpu: &mut Gpu, program: &mut Program, inputs: &[Inputs]) -> Result<Vec<Vertex>> {
    let mut vertices = Vec::with_capacity(inputs.len());
    for lanes in inputs.chunks(program.wave_size()) {
        let mut wave = Wave::new(program, 0, lanes.len());
        if program.rsrc2 >> 7 & 1 != 0 {
            wave.push_sgpr(0);
            wave.push_sgpr(super::tessellation::OFF_CHIP_OFFSET);
        }
        wave.push_sgpr(program.scratch_offset(0));
        lanes.iter().enumerate().for_each(|(lane, inputs)| wave.set_vgprs(0, lane, inputs));
        let waves = Group::run(gpu, program, vec![wave], &Attributes::NONE)?;
        vertices.extend(Vertex::all(program.state, &waves).into_iter().take(lanes.len()));
    }
    Ok(vertices)
}
