//! The texture instructions (2.X.4.4), and those of EXT_shader_image_load_store.

use std::array::from_fn;

use shaderlift_job::{self as job, AddressMode, Border, TexelKind, ViewDimension};
use shaderlift_sim::sampler::{Limit, Lookup, Sampler, Texel, Texture, Wrap, cube};

use crate::bindings::Device;
use crate::opcodes::Opcode::*;
use crate::program::{Access, Base, Instruction, Stage, Target};
use crate::registers::{Lanes, UNDEFINED, lanes_of};
use crate::texels::View;
use crate::warp::Warp;
use crate::{Result, memory};

const UNKNOWN: u32 = UNDEFINED as u32;

fn dimension(target: Target) -> ViewDimension {
    match (target.is_cube, target.is_array) {
        (true, true) => ViewDimension::CubeArray,
        (true, false) => ViewDimension::Cube,
        (false, true) => ViewDimension::D2Array,
        (false, false) if target.axes == 3 => ViewDimension::D3,
        (false, false) => ViewDimension::D2,
    }
}

fn filter(state: &job::Sampler) -> Sampler {
    let wrap = |mode: AddressMode| match mode {
        AddressMode::Repeat => Wrap::Repeat,
        AddressMode::MirrorRepeat => Wrap::Mirror,
        AddressMode::ClampToEdge => Wrap::Clamp { to: Limit::Edge, mirrors_once: false },
        AddressMode::ClampToBorder => Wrap::Clamp { to: Limit::Border, mirrors_once: false },
        AddressMode::MirrorClampToEdge => Wrap::Clamp { to: Limit::Edge, mirrors_once: true },
    };
    let border: [f32; 4] = match state.border {
        Border::TransparentBlack => [0.0; 4],
        Border::OpaqueBlack => [0.0, 0.0, 0.0, 1.0],
        Border::OpaqueWhite => [1.0; 4],
    };
    Sampler {
        wrap: state.address.map(wrap),
        magnify: [state.mag_filter; 3],
        minify: [state.min_filter; 3],
        mip_filter: Some(state.mip_filter),
        reduction: None,
        level_range: [state.min_lod, state.max_lod],
        unnormalized: false,
        seamless: true,
        border: border.map(f32::to_bits),
    }
}

/// The position in a vector of integers, if it is in bounds.
fn position(view: &View, target: Target, level: u32, [x, y, z, _]: [u32; 4]) -> Option<[u32; 3]> {
    let position = [x, y, if target.axes == 3 || target.is_array { z } else { 0 }];
    (level < view.levels() && position.iter().zip(view.size(level)).all(|(&at, size)| at < size))
        .then_some(position)
}

fn size(view: &View, target: Target, level: u32) -> Texel {
    if level >= view.levels() {
        return [UNKNOWN; 4];
    }
    match (view.size(level), dimension(target)) {
        ([width, height, _], ViewDimension::D2 | ViewDimension::Cube) => [width, height, UNKNOWN, UNKNOWN],
        ([width, height, faces], ViewDimension::CubeArray) => [width, height, faces / 6, UNKNOWN],
        ([width, height, depth], _) => [width, height, depth, UNKNOWN],
    }
}

/// One instruction's operands in every lane.
struct Operands([[Lanes; 4]; 3]);

impl Operands {
    fn words(&self, position: usize, lane: usize) -> [u32; 4] {
        from_fn(|component| self.0[position][component][lane] as u32)
    }

    fn floats(&self, position: usize, lane: usize) -> [f32; 4] {
        self.words(position, lane).map(f32::from_bits)
    }
}

impl Warp<'_> {
    pub fn access_texture(&mut self, instruction: &Instruction, device: &mut Device) -> Result<()> {
        let (Some(access), opcode) = (instruction.access, instruction.opcode) else { return Ok(()) };
        let units = if matches!(opcode, LoadIm | StoreIm | AtomIm | Imq) {
            &self.bound.images
        } else {
            &self.bound.textures
        };
        let unit = *access.unit.and_then(|unit| units.get(&unit)).ok_or("nothing is bound to the unit")?;
        let (texture, target) = (&device.job.textures[unit.texture], access.target);
        let mut view = View::new(texture, unit.view, &mut device.textures[unit.texture]);
        let holds = match texture.format.kind() {
            TexelKind::Uint => Base::Unsigned,
            TexelKind::Sint => Base::Signed,
            TexelKind::Float | TexelKind::Depth => Base::Float,
        };
        let compares = unit.sampler.is_some_and(|sampler| sampler.compare.is_some());
        if dimension(target) != unit.view.dimension
            || target.is_shadow != compares
            || target.is_multisampled != (texture.samples > 1)
        {
            return Err("the unit's texture or sampler does not go with the target".into());
        } else if holds != instruction.ty.base && !matches!(opcode, Txq | Txqs | Imq | AtomIm) {
            return Err("the texture does not hold the instruction's type".into());
        }
        let operands = Operands(from_fn(|position| self.vector(instruction, position)));
        let writes = matches!(opcode, StoreIm | AtomIm);
        for lane in lanes_of(if writes { self.active & !self.helpers } else { self.active }) {
            let first = operands.words(0, lane);
            let texel = match opcode {
                Txq => size(&view, target, first[0]),
                Imq => size(&view, target, 0),
                Txqs => [texture.samples; 4],
                Txf | TxfMs | LoadIm => {
                    let level = if opcode == Txf { first[3] } else { 0 };
                    let moved = from_fn(|axis| {
                        first[axis].wrapping_add_signed(*access.offset.get(axis).unwrap_or(&0))
                    });
                    let texel = position(&view, target, level, moved).map(|at| view.texel(level, at));
                    texel.unwrap_or(Ok([UNKNOWN; 4])).map_err(|error| error.message)?
                }
                StoreIm | AtomIm => match position(&view, target, 0, operands.words(1, lane)) {
                    None => [0; 4],
                    Some(at) if opcode == StoreIm => {
                        view.codec.encode(first, 0xf, view.block(0, at)).map(|()| first)?
                    }
                    Some(at) => {
                        let old =
                            memory::atomic(instruction, view.block(0, at), first[0].into(), first[1].into());
                        [old as u32, UNKNOWN, UNKNOWN, UNKNOWN]
                    }
                },
                _ => {
                    let state = unit.sampler.ok_or("the unit has no sampler")?;
                    self.sample(instruction, access, &mut view, &state, &operands, lane)?
                }
            };
            for (result, bits) in self.result.iter_mut().zip(texel) {
                result[lane] = bits.into();
            }
        }
        Ok(())
    }

    fn sample(
        &self,
        instruction: &Instruction,
        access: Access,
        view: &mut View,
        state: &job::Sampler,
        operands: &Operands,
        lane: usize,
    ) -> Result<Texel> {
        let (target, sampler) = (access.target, filter(state));
        // What the first vector has no room for is in the x of the second.
        let [x, y, z, w] = operands.floats(0, lane);
        let values = [x, y, z, w, operands.floats(1, lane)[0]];
        let filled = target.axes + usize::from(target.is_array);
        let mut gradients: [[f32; 3]; 2] = match instruction.opcode {
            Txd => [1, 2].map(|position| from_fn(|axis| operands.floats(position, lane)[axis])),
            Tex | Txb if self.program.stage == Stage::Fragment => [1, 2].map(|step| {
                from_fn(|axis| operands.floats(0, lane | step)[axis] - operands.floats(0, lane & !step)[axis])
            }),
            _ => [[0.0; 3]; 2],
        };
        let layers = view.part.layers / if target.is_cube { 6 } else { 1 };
        let layer = if target.is_array { ((values[target.axes] + 0.5) as u32).min(layers - 1) } else { 0 };
        let comparison = state.compare.map(|compare| (compare, values[filled]));
        let mut lookup =
            Lookup { coordinates: [x, y, z], layer, offset: access.offset, level: 0.0, comparison };
        if target.is_cube {
            let major = (0..3).max_by(|&a, &b| values[a].abs().total_cmp(&values[b].abs())).unwrap_or(0);
            let face = 2 * major as u32 + u32::from(values[major] < 0.0);
            let [s, t] = cube::project(face, [x, y, z]);
            (lookup.coordinates, lookup.layer) = ([s, t, 0.0], 6 * layer + face);
            gradients = gradients.map(|step| {
                let [next_s, next_t] = cube::project(face, from_fn(|axis| values[axis] + step[axis]));
                [next_s - s, next_t - t, 0.0]
            });
        }
        let chosen = values[if filled + usize::from(target.is_shadow) < 4 { 3 } else { 4 }];
        let level = match instruction.opcode {
            Txg => {
                let base = Sampler { mip_filter: None, ..sampler };
                let texels = base.gather(view, &lookup, [[0, 1], [1, 1], [1, 0], [0, 0]]);
                return Ok(texels.map_err(|error| error.message)?.map(|texel| texel[access.component]));
            }
            Txl => chosen,
            Txb => sampler.level_of(view, gradients) + chosen,
            _ => sampler.level_of(view, gradients),
        };
        lookup.level = level + state.lod_bias;
        sampler.sample(view, &lookup).map_err(|error| error.message)
    }
}
