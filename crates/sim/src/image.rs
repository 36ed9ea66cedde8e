//! Image instructions, on linear images in guest memory.

use std::cell::Cell;

use rustc_hash::FxHashMap;
use shaderlift_input::GuestMemory;
use shaderlift_ir::texel::{Channel, Codec, Layout, Numeric};
use shaderlift_ir::{Atomic, Builder, Code, Diagnostic, Type, Value, eval};
use shaderlift_job::{Border, Compare};
use shaderlift_resources::image::{
    self, Access, Descriptor, Descriptors, Dim, Encoding, Level, Operands, Operation, PENDING, Reduction,
    Rows,
};

use crate::Result;
use crate::gpu::{guest_bytes, inconsistent};
use crate::sampler::{Limit, Lookup, Sampler, Shape, Texel, Texture, Wrap, cube, decode_texel};
use crate::wave::{Journal, Lanes, Space, Step, lanes_in};

/// The texels of a gather, from the top left one: bottom left, bottom right, top right, top left.
const FOOTPRINT: [[i64; 2]; 4] = [[0, 1], [1, 1], [1, 0], [0, 0]];
const ROW: [[i64; 2]; 4] = [[-1, 0], [0, 0], [1, 0], [2, 0]];

/// The routines that unpack and pack each layout met so far.
#[derive(Default)]
pub(crate) struct Codecs {
    routines: FxHashMap<Layout, [Codec; 2]>,
    /// Whether any texels that they unpacked were blended.
    pub has_filtered: bool,
}

impl Codecs {
    fn of(&mut self, layout: Layout) -> &mut [Codec; 2] {
        self.routines.entry(layout).or_insert_with(|| [Codec::unpacking(layout), Codec::packing(layout)])
    }
}

/// Moves the choice and the packing of components out of a pending image operation, into IR.
/// The operation that is left has the number `aux`.
pub(crate) fn convert_data(
    b: &mut Builder,
    pending: Value,
    access: Access,
    numeric: Numeric,
    aux: u32,
) -> Value {
    let op = b.function.op(pending);
    let mut list = b.function.operands(pending).to_vec();
    let operands = Operands::from_slice(&list);
    if access.operation == Operation::Store || access.operation == Operation::StoreBits {
        let data = list.len() - operands.data.len();
        list[data..].copy_from_slice(&access.collect(b, numeric, operands.data));
    }
    let tuple = b.list(op, Type::Tuple, PENDING, aux, &list);
    if access.operation.writes() {
        return tuple;
    }
    let results = [0, 1, 2, 3].map(|component| b.extract(tuple, component));
    let words = access.deliver(b, numeric, results);
    b.tuple(&words)
}

pub(crate) fn operands(step: &Step, values: &[Lanes], lane: usize) -> Operands<u32> {
    let words: [u32; 32] = std::array::from_fn(|index| values[step.operands[index] as usize][lane] as u32);
    Operands::from_slice(&words)
}

/// What an image instruction reaches.
pub(crate) struct Images<'a> {
    pub memory: &'a mut GuestMemory,
    pub codecs: &'a mut Codecs,
    pub descriptors: &'a dyn Descriptors,
    pub journal: &'a mut Journal,
}

/// Gives four components to each lane of `guard`. Lanes that name the same image and sampler go together.
pub(crate) fn run(
    Images { memory, codecs, descriptors, journal }: Images,
    access: Access,
    mut guard: u64,
    operands: &dyn Fn(usize) -> Operands<u32>,
    results: &mut [Lanes],
) -> Result<()> {
    results[..4].iter_mut().for_each(|component| component.fill(0));
    while let Some(first) = lanes_in(guard).next().map(operands) {
        let is_alike = |other: Operands<u32>| (other.image, other.sampler) == (first.image, first.sampler);
        let lanes = lanes_in(guard).fold(0, |mask, lane| mask | u64::from(is_alike(operands(lane))) << lane);
        guard &= !lanes;
        if !descriptors.knows(&first.image) {
            return Err(inconsistent(format!("the capture has no texture for {:#x}", first.image[0])));
        }
        let Some(descriptor) = descriptors.image(&first.image)? else { continue };
        if !matches!(access.operation, Operation::QuerySize | Operation::QueryLevel) {
            descriptor.require_linear()?;
        }
        let mut surface =
            Surface { memory, codecs, descriptor, access, last_rows: Cell::new(None), written: None };
        let sampler = access.operation.has_sampler().then(|| {
            let missing = || inconsistent(format!("the capture has no sampler for {:#x}", first.sampler[0]));
            let state = descriptors.sampler(&first.sampler).ok_or_else(missing)?;
            surface.codecs.has_filtered |= state.blends();
            surface.sampler(state)
        });
        let sampler = sampler.transpose()?;
        for lane in lanes_in(lanes) {
            let texel = match &sampler {
                Some(sampler) => surface.sample(sampler, lane, operands)?,
                None => surface.access(&operands(lane))?,
            };
            if let Some((address, length)) = surface.written.take()
                && let Some(bytes) = surface.memory.bytes(address, length)
            {
                let is_atomic = matches!(access.operation, Operation::Atomic(_));
                journal.store(Space::Guest, lane, address & GuestMemory::ADDRESS_MASK, bytes, is_atomic);
            }
            results.iter_mut().zip(texel).for_each(|(component, word)| component[lane] = word.into());
        }
    }
    Ok(())
}

/// A sampler's state, as the software sampler takes it, and the parts that go into each lookup.
struct Sampling {
    sampler: Sampler,
    bias: f32,
    compare: Compare,
}

struct Surface<'a> {
    memory: &'a mut GuestMemory,
    codecs: &'a mut Codecs,
    descriptor: Descriptor,
    access: Access,
    /// The level and layer that were last reached, and where they lie.
    last_rows: Cell<Option<([u32; 2], Rows)>>,
    /// The address and the size of the texel that was last written.
    written: Option<(u64, usize)>,
}

impl Texture for Surface<'_> {
    fn shape(&self) -> Shape {
        match (self.access.dim, self.descriptor.dim) {
            (_, Dim::D3) => Shape::Volume,
            (Dim::Cube, _) => Shape::Cube,
            (Dim::D1 | Dim::D1Array, _) => Shape::Flat(1),
            _ => Shape::Flat(2),
        }
    }

    fn levels(&self) -> u32 {
        self.descriptor.levels
    }

    fn size(&self, level: u32) -> [u32; 3] {
        self.descriptor.size(level)
    }

    fn holds_integers(&self) -> bool {
        matches!(self.descriptor.encoding.numeric(), Numeric::Uint | Numeric::Sint)
    }

    fn texel(&mut self, level: u32, position: [u32; 3]) -> Result<Texel> {
        let block = self.read(level, position)?;
        Ok(match self.descriptor.encoding {
            Encoding::Plain(layout) => self.codecs.of(layout)[0].run_on_bytes(&block),
            Encoding::Compressed(format) => {
                decode_texel(format, &block, (position[1] % 4 * 4 + position[0] % 4) as usize)
            }
        })
    }
}

impl Surface<'_> {
    /// The bytes of a texel, or of its block, as far as the capture has them.
    /// The address and the size of the block that holds a texel.
    fn block(&self, level: u32, [x, y, layer]: [u32; 3]) -> (u64, usize) {
        let known = self.last_rows.get().filter(|(key, _)| *key == [level, layer]);
        let rows = known.map_or_else(|| self.descriptor.rows(level, layer), |(_, rows)| rows);
        self.last_rows.set(Some(([level, layer], rows)));
        let (edge, size) = self.descriptor.encoding.block();
        (rows.address + u64::from(y / edge) * rows.pitch + u64::from(x / edge * size), size as usize)
    }

    fn bytes(&mut self, level: u32, position: [u32; 3]) -> Result<&mut [u8]> {
        let (address, size) = self.block(level, position);
        let bytes = guest_bytes(self.memory, address)?;
        let length = bytes.len().min(size);
        Ok(&mut bytes[..length])
    }

    fn read(&mut self, level: u32, position: [u32; 3]) -> Result<[u8; 16]> {
        let (bytes, mut block) = (self.bytes(level, position)?, [0; 16]);
        block[..bytes.len()].copy_from_slice(bytes);
        Ok(block)
    }

    fn write(&mut self, level: u32, position: [u32; 3], words: [u32; 4]) -> Result<()> {
        let bytes = words.into_iter().flat_map(u32::to_le_bytes);
        self.bytes(level, position)?.iter_mut().zip(bytes).for_each(|(to, byte)| *to = byte);
        self.written = Some(self.block(level, position));
        Ok(())
    }

    fn swizzle(&self, texel: Texel) -> Texel {
        self.descriptor.swizzle.0.map(|channel| match channel.component() {
            Some(component) => texel[component],
            None if channel == Channel::One => self.descriptor.encoding.numeric().one(),
            None => 0,
        })
    }

    /// The operations that have no sampler. Out of bounds they read zeros and write nothing.
    fn access(&mut self, operands: &Operands<u32>) -> Result<Texel> {
        let (level, mut position) = (operands.level, operands.coordinates);
        let size @ [width, height, depth] = if level < self.levels() { self.size(level) } else { [0; 3] };
        if self.access.clamps_position {
            let clamp =
                |axis: usize| (position[axis].cast_signed().max(0) as u32).min(size[axis].saturating_sub(1));
            position = [0, 1, 2].map(clamp);
        }
        let is_outside = position.iter().zip(size).any(|(&at, size)| at >= size);
        match self.access.operation {
            Operation::QuerySize => {
                let levels = self.levels().max(self.descriptor.samples);
                let is_row_array = self.access.dim == Dim::D1Array;
                return Ok(if is_row_array {
                    [width, depth, height, levels]
                } else {
                    [width, height, depth, levels]
                });
            }
            Operation::Load if is_outside => return Ok(self.swizzle([0; 4])),
            _ if is_outside => {}
            Operation::Load => return self.texel(level, position).map(|texel| self.swizzle(texel)),
            Operation::LoadSamples => {
                return self
                    .texel(0, position)
                    .map(|texel| [self.swizzle(texel)[self.access.component()], 0, 0, 0]);
            }
            Operation::LoadBits { signed } => {
                let mut words = words_of(self.read(level, position)?);
                let spare =
                    if signed { 32_u32.saturating_sub(8 * self.descriptor.encoding.block().1) } else { 0 };
                words[0] = ((words[0] << spare) as i32 >> spare) as u32;
                return Ok(words);
            }
            Operation::Atomic(kind) => return self.atomic(kind, level, position, operands.data),
            Operation::Store if let Encoding::Plain(layout) = self.descriptor.encoding => {
                let readers = self.descriptor.swizzle.0;
                let texel = std::array::from_fn(|component| {
                    let reader = readers.iter().position(|channel| channel.component() == Some(component));
                    reader.map_or(0, |reader| operands.data[reader])
                });
                let words = self.codecs.of(layout)[1].run(texel);
                self.write(level, position, words)?;
            }
            Operation::StoreBits => self.write(level, position, operands.data)?,
            _ => return Err(unsupported("a compressed image cannot be stored to")),
        }
        Ok([0; 4])
    }

    fn atomic(&mut self, kind: Atomic, level: u32, position: [u32; 3], data: [u32; 4]) -> Result<Texel> {
        let count = self.access.atomic_words();
        let join =
            |words: &[u32]| words[..count].iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word));
        let old = words_of(self.read(level, position)?);
        let ty = if count == 2 { Type::B64 } else { Type::B32 };
        let new = eval::atomic(kind, ty, join(&old), join(&data), join(&data[count..]));
        let mut words = old;
        words[..count].copy_from_slice(&[new as u32, (new >> 32) as u32][..count]);
        self.write(level, position, words).map(|()| old)
    }

    fn sampler(&self, state: image::Sampler) -> Result<Sampling> {
        let one = self.descriptor.encoding.numeric().one();
        let border = match state.border {
            Some(Border::OpaqueBlack) => [0, 0, 0, one],
            Some(Border::OpaqueWhite) => [one; 4],
            None if state.wrap.iter().any(|wrap| wrap.has_border()) => {
                return Err(unsupported("the border colour is in a table that the capture does not name"));
            }
            _ => [0; 4],
        };
        let wrap = |wrap: image::Wrap| {
            let to = match wrap {
                image::Wrap::Repeat => return Wrap::Repeat,
                image::Wrap::Mirror => return Wrap::Mirror,
                image::Wrap::Edge | image::Wrap::MirrorOnceEdge => Limit::Edge,
                image::Wrap::HalfBorder | image::Wrap::MirrorOnceHalfBorder => Limit::HalfBorder,
                image::Wrap::Border | image::Wrap::MirrorOnceBorder => Limit::Border,
            };
            Wrap::Clamp { to, mirrors_once: wrap.mirrors_once() }
        };
        let filters = |filter| [filter, filter, state.depth_filter.unwrap_or(filter)];
        let least = state.min_level.max(self.descriptor.min_level as f32 / 256.0);
        let sampler = Sampler {
            wrap: state.wrap.map(wrap),
            magnify: filters(state.magnify),
            minify: filters(state.minify),
            mip_filter: state.mip_filter,
            reduction: match state.reduction {
                Reduction::Blend => None,
                Reduction::Min => Some(f32::min),
                Reduction::Max => Some(f32::max),
            },
            level_range: [least, state.max_level.max(least)],
            unnormalized: state.unnormalized || self.access.unnormalized,
            seamless: state.seamless,
            border,
        };
        Ok(Sampling { sampler, bias: state.bias, compare: state.compare })
    }

    fn sample(
        &mut self,
        sampling: &Sampling,
        lane: usize,
        all: &dyn Fn(usize) -> Operands<u32>,
    ) -> Result<Texel> {
        let (sampler, operands) = (&sampling.sampler, all(lane));
        let float = f32::from_bits;
        let (coordinates, layer) = self.place(&operands);
        let level = match self.access.level {
            Level::Zero => 0.0,
            Level::Explicit => float(operands.level),
            Level::Gradients => sampler
                .level_of(self, operands.gradients.map(|change| self.on_face(&operands, change.map(float)))),
            Level::Implicit => {
                sampler.level_of(self, self.gradients([0, 1, 2].map(|index| all(lane & !3 | index))))
            }
        };
        let level = level + float(operands.bias) + sampling.bias;
        let is_fixed_point = self.descriptor.encoding.numeric() == Numeric::Unorm;
        let reference = if is_fixed_point {
            float(operands.reference).clamp(0.0, 1.0)
        } else {
            float(operands.reference)
        };
        let lookup = Lookup {
            coordinates,
            layer,
            offset: operands.offset.map(|texels| texels as i32),
            level: if self.access.clamps_level { level.max(float(operands.level)) } else { level },
            comparison: self.access.compares.then_some((sampling.compare, reference)),
        };
        let steps = match self.access.operation {
            Operation::QueryLevel => {
                return Ok([sampler.accessed_level(self, level), level, 0.0, 0.0].map(f32::to_bits));
            }
            Operation::Gather => FOOTPRINT,
            Operation::GatherRow => ROW,
            _ => return sampler.sample(self, &lookup).map(|texel| self.swizzle(texel)),
        };
        Ok(sampler.gather(self, &lookup, steps)?.map(|texel| self.swizzle(texel)[self.access.component()]))
    }

    /// The coordinates and the layer. See [`Access::by_direction`] for a cube's.
    fn place(&self, operands: &Operands<u32>) -> ([f32; 3], u32) {
        let [s, t, third] = operands.coordinates.map(f32::from_bits);
        let layer = third.round_ties_even() as u32;
        if self.shape() != Shape::Cube {
            return ([s, t, third], layer);
        }
        let last_cube = (self.descriptor.layers / 6).saturating_sub(1);
        if self.access.by_direction {
            let (face, number) =
                (cube::face([s, t, third]), f32::from_bits(operands.data[0]).round_ties_even());
            let [s, t] = cube::project(face, [s, t, third]);
            return ([s, t, 0.0], (number as u32).min(last_cube) * 6 + face);
        }
        ([s - 1.0, t - 1.0, 0.0], (layer / 8).min(last_cube) * 6 + (layer % 8).min(5))
    }

    /// Turns a change of the coordinates, which for a cube may be a direction, into one across the texture.
    fn on_face(&self, operands: &Operands<u32>, change: [f32; 3]) -> [f32; 3] {
        let is_direction = self.access.by_direction && self.shape() == Shape::Cube;
        if is_direction { cube::gradient(operands.coordinates.map(f32::from_bits), change) } else { change }
    }

    /// From the top left pixel of a quad to the one on its right, and to the one below.
    fn gradients(&self, quad: [Operands<u32>; 3]) -> [[f32; 3]; 2] {
        if self.access.by_direction {
            let [origin, right, below] = quad.map(|operands| operands.coordinates.map(f32::from_bits));
            return [right, below]
                .map(|point| self.on_face(&quad[0], [0, 1, 2].map(|axis| point[axis] - origin[axis])));
        }
        let [(origin, face), right, below] = quad.map(|operands| self.place(&operands));
        [right, below].map(|(mut point, other_face)| {
            if self.shape() == Shape::Cube && other_face != face {
                [point[0], point[1]] = cube::project(face, cube::direction(other_face, [point[0], point[1]]));
            }
            std::array::from_fn(|axis| point[axis] - origin[axis])
        })
    }
}

fn words_of(block: [u8; 16]) -> [u32; 4] {
    std::array::from_fn(|index| u32::from_le_bytes(block.as_chunks().0[index]))
}

fn unsupported(message: &str) -> Diagnostic {
    Diagnostic::error(Code::UnsupportedImage, message).help("change the descriptor in the capture")
}
