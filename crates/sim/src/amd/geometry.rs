//! Launches the GS stage: NGG vertex, evaluation, geometry and mesh shaders, and legacy geometry shaders.

use shaderlift_input::State;
use shaderlift_ir::Stage;

use super::draw::Batch;
use super::group::Group;
use super::pixel::Attributes;
use super::program::{Program, Unit};
use super::tessellation::OFF_CHIP_OFFSET;
use super::vertex::{self, Vertex};
use super::{Gpu, Wave, inconsistent};
use crate::Result;
use crate::assembly::{Indices, Topology};

const MAX_THREADS: usize = 256;
const NO_PRIMITIVE: u32 = 1 << 31;

/// Its vertices, and the thread that has its own attributes.
pub(super) type Primitive = (Indices, Option<u32>);
type Geometry = (Vec<Vertex>, Vec<Primitive>);

/// The most input that one group takes.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub vertices: usize,
    pub primitives: usize,
}

impl Limits {
    pub fn of(program: &Program) -> Self {
        if program.unit != Unit::Gs {
            return Limits { vertices: MAX_THREADS, primitives: MAX_THREADS };
        }
        let field = |high, low| program.state.bits("VGT_GS_ONCHIP_CNTL", high, low) as usize;
        let threads = instances(program) * amplification(program);
        Limits {
            vertices: field(10, 0).min(MAX_THREADS),
            primitives: field(21, 11).min(MAX_THREADS / threads),
        }
    }
}

/// How many times a geometry shader runs on each primitive.
fn instances(program: &Program) -> usize {
    let is_enabled = program.machine.stage == Stage::Geometry && program.state.bit("VGT_GS_INSTANCE_CNT", 0);
    if is_enabled { program.state.bits("VGT_GS_INSTANCE_CNT", 8, 2).max(1) as usize } else { 1 }
}

fn is_ngg_geometry(program: &Program) -> bool {
    program.machine.stage == Stage::Geometry && program.state.bit("VGT_SHADER_STAGES_EN", 13)
}

/// How many threads each run of a geometry shader needs.
fn amplification(program: &Program) -> usize {
    if is_ngg_geometry(program) { program.state.bits("GE_NGG_SUBGRP_CNTL", 8, 0).max(1) as usize } else { 1 }
}

fn output_corners(state: &State) -> u32 {
    state.bits("VGT_GS_OUT_PRIM_TYPE", 5, 0).min(2) + 1
}

/// Waves for `threads` threads, with s2 as NGG has it. `inputs` are the vertices and primitives that they start
/// with, and `announced` is the number of vertices in s2.
fn launch(program: &Program, threads: usize, inputs: [usize; 2], announced: usize) -> Result<Vec<Wave>> {
    if !(1..=MAX_THREADS).contains(&threads) {
        return Err(inconsistent(format!("a group of the GS stage cannot have {threads} threads")));
    }
    let count = threads.div_ceil(program.wave_size());
    let wave = |index: usize| {
        let mut wave = Wave::merged(program, index, count, inputs);
        wave.set_sgpr(2, (announced << 12 | inputs[1] << 22) as u32);
        wave.set_sgpr(4, OFF_CHIP_OFFSET);
        wave
    };
    Ok((0..count).map(wave).collect())
}

fn launch_batch(program: &Program, batch: &Batch) -> Result<Vec<Wave>> {
    let (state, size, instances) = (program.state, program.wave_size(), instances(program));
    let inputs @ [vertices, primitives] = [batch.vertices.len(), batch.primitives.len() * instances];
    let amplified = primitives * amplification(program);
    let announced = if is_ngg_geometry(program) { amplified } else { vertices };
    let mut waves = launch(program, vertices.max(amplified), inputs, announced)?;
    for (thread, inputs) in batch.vertices.iter().enumerate() {
        waves[thread / size].set_vgprs(5, thread % size, inputs);
    }
    let (passes_through, stride) =
        (state.bit("VGT_SHADER_STAGES_EN", 25), state.bits("VGT_ESGS_RING_ITEMSIZE", 14, 0));
    for thread in 0..primitives {
        let (indices, id) = &batch.primitives[thread / instances];
        let index = |corner: usize| indices.get(corner).copied().unwrap_or(0);
        let pair = |first: usize| (index(first) * stride) & 0xffff | (index(first + 1) * stride) << 16;
        let first = if passes_through { index(0) | index(1) << 10 | index(2) << 20 } else { pair(0) };
        waves[thread / size].set_vgprs(
            0,
            thread % size,
            &[first, pair(2), *id, (thread % instances) as u32, pair(4)],
        );
    }
    Ok(waves)
}

pub(super) fn next_generation(gpu: &mut Gpu, program: &mut Program, batch: &Batch) -> Result<Geometry> {
    let waves = launch_batch(program, batch)?;
    collect(gpu, program, waves)
}

/// Runs the group of a mesh shader that has this number.
pub(super) fn mesh(gpu: &mut Gpu, program: &mut Program, number: u32) -> Result<Geometry> {
    let threads = program.state.bits("VGT_GS_MAX_VERT_OUT", 10, 0) as usize;
    let mut waves = launch(program, threads, [threads; 2], threads)?;
    for wave in &mut waves {
        (0..wave.size()).for_each(|lane| wave.set_vgprs(5, lane, &[number]));
    }
    collect(gpu, program, waves)
}

/// Runs an NGG group, and reads what it has allocated and exported.
fn collect(gpu: &mut Gpu, program: &mut Program, waves: Vec<Wave>) -> Result<Geometry> {
    let waves = Group::run(gpu, program, waves, &Attributes::NONE)?;
    let allocation =
        waves[0].effects.allocation.ok_or_else(|| inconsistent("an NGG group allocates nothing"))?;
    let (vertices, corners) = (Vertex::all(program.state, &waves), output_corners(program.state));
    let exported = (0..allocation >> 12 & 0x7ff).zip(&vertices).filter_map(|(thread, vertex)| {
        let word = vertex.primitive.filter(|word| word & NO_PRIMITIVE == 0)?;
        Some(((0..corners).map(|corner| word >> (10 * corner) & 0x1ff).collect(), Some(thread)))
    });
    let primitives = exported.collect();
    Ok((vertices, primitives))
}

/// Runs a geometry shader that writes to the ring, and then the shader that copies each vertex out of it.
pub(super) fn legacy(
    gpu: &mut Gpu,
    program: &mut Program,
    copy: &mut Program,
    batch: &Batch,
    provokes_last: bool,
) -> Result<Geometry> {
    let item_words = program.state.bits("VGT_GSVS_RING_ITEMSIZE", 14, 0);
    let first_word = |wave: &Wave| (wave.index() * wave.size()) as u32 * item_words;
    let mut waves = launch_batch(program, batch)?;
    waves.iter_mut().for_each(|wave| wave.set_sgpr(2, first_word(wave) * 4));
    let topology = Topology::Strip(output_corners(program.state));
    let (mut inputs, mut primitives) = (Vec::new(), Vec::new());
    for wave in &Group::run(gpu, program, waves, &Attributes::NONE)? {
        for (lane, strips) in (0..).zip(&wave.effects.strips) {
            let mut start = inputs.len() as u32;
            let word = |emitted: u32| first_word(wave) + (lane / 16 * item_words + emitted) * 16 + lane % 16;
            inputs.extend((0..strips.iter().sum()).map(|emitted| [word(emitted), 0, 0, 0]));
            for &length in strips {
                let placed = |indices: Indices| (indices.iter().map(|index| start + index).collect(), None);
                primitives.extend(topology.primitives(length, provokes_last).map(placed));
                start += length;
            }
        }
    }
    Ok((vertex::run(gpu, copy, &inputs)?, primitives))
}
