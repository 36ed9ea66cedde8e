//! Where a sampler reads: the position in a level, and the choice of the level.

use shaderlift_ir::{Derivative, Op, Shape, Stage, Value};
use shaderlift_job::Filter;

use super::cube::{Face, names_first_cube};
use super::view::{View, last_of, texel_shape};
use super::{Lowered, Lowering};
use crate::image::{Dim, Level, Sampler};

/// A position, with coordinates from 0 to 1 across the image or across a cube's face.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub shape: Shape,
    /// The third is for volumes. On a cube they count from the face's centre.
    pub coordinates: [Value; 3],
    /// A whole number as a float: the layer of an array, or the cube in an array of them.
    pub layer: Value,
    pub face: Option<Face>,
    /// The direction that gave the face, if the instruction has one.
    pub direction: Option<[Value; 3]>,
}

/// What chooses the level.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Choice {
    Explicit(Value),
    Implicit {
        bias: Value,
    },
    /// In the units of [`Position::coordinates`].
    Gradients {
        gradients: [[Value; 3]; 2],
        bias: Value,
    },
}

impl Choice {
    pub const FIRST: Self = Choice::Explicit(Value::ZERO);
}

impl Lowering<'_, '_, '_> {
    pub(super) fn is_unnormalized(&self) -> bool {
        self.access.unnormalized || self.state.is_some_and(|state| state.unnormalized)
    }

    /// Whether every sample reads level 0.
    pub(super) fn has_one_level(&self) -> bool {
        self.image.descriptor.is_some_and(|known| known.levels == 1)
            || self.state.is_some_and(|state| state.mip_filter.is_none() || state.max_level == 0.0)
    }

    /// Whether a sample is the same whatever level is chosen.
    pub(super) fn ignores_level(&self) -> bool {
        self.has_one_level()
            && self.state.is_some_and(|state| state.magnify == state.minify && state.anisotropy == 1)
    }

    fn sampled_shape(&self) -> Shape {
        match self.image.descriptor {
            None if self.access.dim == Dim::Cube && self.access.by_direction => {
                if self.operands.data[0] == Value::ZERO { Shape::Cube } else { Shape::CubeArray }
            }
            None if self.access.dim == Dim::Cube => {
                let is_single = names_first_cube(self.b.function, self.operands.coordinates[2]);
                if is_single { Shape::Cube } else { Shape::CubeArray }
            }
            Some(known) if self.access.dim == Dim::Cube && known.dim == Dim::Cube && known.layers >= 6 => {
                if known.layers < 12 {
                    Shape::Cube
                } else {
                    Shape::CubeArray
                }
            }
            descriptor => texel_shape(self.access.dim, descriptor),
        }
    }

    /// The position that the operands give, which is still in texels if it is unnormalized.
    pub(super) fn position(&mut self) -> Position {
        let shape = self.sampled_shape();
        let [x, y, z] = self.operands.coordinates;
        let b = &mut *self.b;
        let is_cube = matches!(shape, Shape::Cube | Shape::CubeArray);
        if is_cube && self.access.by_direction {
            let direction = [x, y, z];
            let face = Face::hit_by(b, direction);
            let [s, t, out] = face.inward(b, direction);
            let edge = b.fadd(out, out);
            let coordinates = [b.fdiv(s, edge), b.fdiv(t, edge), Value::ZERO];
            let layer = self.operands.data[0];
            return Position { shape, coordinates, layer, face: Some(face), direction: Some(direction) };
        }
        if is_cube {
            let (centre, both) = (b.f32(1.5), b.f_to_u(z));
            let (number, cube) = (b.and_imm(both, 7), b.shr_imm(both, 3));
            let coordinates = [b.fsub(x, centre), b.fsub(y, centre), Value::ZERO];
            return Position {
                shape,
                coordinates,
                layer: b.u_to_f(cube),
                face: Some(Face::new(b, number)),
                direction: None,
            };
        }
        let y = if matches!(self.access.dim, Dim::D1 | Dim::D1Array) { b.f32(0.5) } else { y };
        let layer = if matches!(b.function.op(z), Op::RoundEven | Op::UToF) { z } else { b.round_even(z) };
        Position { shape, coordinates: [x, y, z], layer, face: None, direction: None }
    }

    /// A vector in texels of a level of this size, in fractions of that size.
    pub(super) fn normalize(&mut self, size: [Value; 3], vector: [Value; 3]) -> [Value; 3] {
        std::array::from_fn(|axis| {
            let edge = self.b.u_to_f(size[axis]);
            if vector[axis] == Value::ZERO { Value::ZERO } else { self.b.fdiv(vector[axis], edge) }
        })
    }

    /// A sum in which 0 stands for an absent term.
    pub(super) fn plus(&mut self, x: Value, y: Value) -> Value {
        match (x, y) {
            (Value::ZERO, only) | (only, Value::ZERO) => only,
            _ => self.b.fadd(x, y),
        }
    }

    /// What the instruction and the sampler's bias ask for.
    pub(super) fn choice(&mut self, position: Position) -> Choice {
        let fixed_bias = self.b.f32(self.state.map_or(0.0, |state| state.bias));
        let bias = self.plus(self.operands.bias, fixed_bias);
        match self.access.level {
            Level::Zero => Choice::Explicit(bias),
            Level::Explicit => Choice::Explicit(self.plus(self.operands.level, bias)),
            Level::Gradients => Choice::Gradients { gradients: self.operands.gradients, bias },
            Level::Implicit if self.cx.stage == Stage::Fragment => Choice::Implicit { bias },
            Level::Implicit if self.ignores_level() => Choice::FIRST,
            Level::Implicit if self.cx.stage == Stage::Compute => {
                Choice::Gradients { gradients: self.quad_gradients(position), bias }
            }
            Level::Implicit => {
                self.approximate(
                    "the level would come from unrelated vertices, so level 0 stands in for it",
                    "check that the shader's stage is right",
                );
                Choice::Explicit(bias)
            }
        }
    }

    /// How the position changes across the quad.
    fn quad_gradients(&mut self, position: Position) -> [[Value; 3]; 2] {
        let b = &mut *self.b;
        let [s, t, _] = position.coordinates;
        let vector = position.face.map_or(position.coordinates, |face| face.direction(b, [s, t]));
        [(Derivative::CoarseX, 0b01_01_01_01), (Derivative::CoarseY, 0b10_10_10_10)].map(
            |(kind, neighbour)| {
                let change = vector.map(|value| {
                    if b.function.word(value).is_some() {
                        Value::ZERO
                    } else if self.cx.stage == Stage::Fragment {
                        b.derivative(value, kind)
                    } else {
                        let (there, here) = (b.quad_swizzle(value, neighbour), b.quad_swizzle(value, 0));
                        b.fsub(there, here)
                    }
                });
                position.face.map_or(change, |face| {
                    let [s, t] = face.movement(b, [s, t], change);
                    [s, t, Value::ZERO]
                })
            },
        )
    }

    /// The level that a choice comes to, before any clamp. `in_texels` gives the units of both.
    pub(super) fn compute_level(
        &mut self,
        view: View,
        position: Position,
        choice: Choice,
        in_texels: bool,
    ) -> Value {
        let (gradients, bias) = match choice {
            Choice::Explicit(level) => return level,
            Choice::Implicit { bias } => (self.quad_gradients(position), bias),
            Choice::Gradients { gradients, bias } => (gradients, bias),
        };
        let extent = self.extent(view);
        let axes = if position.shape == Shape::D3 { 3 } else { 2 };
        let [across, down] = gradients.map(|gradient| {
            (0..axes).fold(Value::ZERO, |sum, axis| {
                let edge = self.b.u_to_f(extent[axis]);
                let texels = if in_texels { gradient[axis] } else { self.b.fmul(gradient[axis], edge) };
                let square = self.b.fmul(texels, texels);
                self.plus(sum, square)
            })
        });
        let b = &mut *self.b;
        // The floor keeps the logarithm finite, and gives the hardware's lowest level of -32.
        let (longer, floor, half) = (b.fmax(across, down), b.f32(2f32.powi(-64)), b.f32(0.5));
        let positive = b.fmax(longer, floor);
        let twice = b.log2(positive);
        let level = b.fmul(twice, half);
        self.plus(level, bias)
    }

    /// The least level that the instruction or the descriptor allows.
    pub(super) fn least_level(&mut self) -> Option<Value> {
        let fixed = self.image.descriptor.map(|known| known.min_level).filter(|&level| level != 0);
        let fixed = fixed.map(|level| self.b.f32(level as f32 / 256.0));
        let given = self.access.clamps_level.then_some(self.operands.level);
        fixed.into_iter().chain(given).reduce(|x, y| self.b.fmax(x, y))
    }

    /// A level within the sampler's limits, and no lower than [`Lowering::least_level`].
    pub(super) fn clamp_level(&mut self, level: Value, state: &Sampler) -> Value {
        let (lowest, highest) = (self.b.f32(state.min_level), self.b.f32(state.max_level));
        let raised = self.b.fmax(level, lowest);
        let clamped = self.b.fmin(raised, highest);
        self.least_level().map_or(clamped, |least| self.b.fmax(clamped, least))
    }

    /// A level that is not negative, moved into the image.
    pub(super) fn existing_level(&mut self, view: View, level: Value) -> Value {
        if level == Value::ZERO || self.has_one_level() {
            return Value::ZERO;
        }
        let levels = self.levels(view);
        let last = last_of(self.b, levels);
        let highest = self.b.u_to_f(last);
        self.b.fmin(level, highest)
    }

    /// The whole level nearest to one that exists. Halves round down.
    pub(super) fn nearest_level(&mut self, level: Value) -> Value {
        let half = self.b.f32(0.5);
        let lowered = self.b.fsub(level, half);
        let whole = self.b.ceil(lowered);
        self.b.f_to_u(whole)
    }

    pub(super) fn query_level(&mut self) -> Lowered {
        let position = self.position();
        let view = self.texture_view(position.shape, false)?;
        let state = self.assume_state()?;
        let choice = if self.cx.stage == Stage::Compute {
            Choice::Gradients { gradients: self.quad_gradients(position), bias: self.b.f32(state.bias) }
        } else {
            self.choice(position)
        };
        let raw = self.compute_level(view, position, choice, self.is_unnormalized());
        let clamped = self.clamp_level(raw, &state);
        let mut read = self.existing_level(view, clamped);
        if state.mip_filter == Some(Filter::Nearest) {
            let whole = self.nearest_level(read);
            read = self.b.u_to_f(whole);
        }
        Ok([read, raw, Value::ZERO, Value::ZERO])
    }
}
