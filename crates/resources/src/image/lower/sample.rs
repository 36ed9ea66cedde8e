//! Samples and gathers through the host's samplers, wherever those give the guest's result.

use shaderlift_ir::texel::{Format, Numeric};
use shaderlift_ir::{Diagnostic, ImageAccess, ImageOp, Lod, SampleType, Shape, Value};
use shaderlift_job::Filter;

use super::level::{Choice, Position};
use super::view::View;
use super::{Lowered, Lowering};
use crate::image::{Operation, Reduction, Sampler};

const NEEDS_CAPTURE: &str = "translate from a capture, whose sampler allows the exact result";

impl Lowering<'_, '_, '_> {
    pub(super) fn sample(&mut self) -> Lowered {
        let position = self.position();
        let mut choice = self.choice(position);
        let least = self.least_level();
        let host_limits_level = self.access.compares && self.cx.capabilities.portable;
        let moves_by_hand = self.host_offset(position).is_none();
        if (host_limits_level || least.is_some()) && self.ignores_level() {
            choice = Choice::FIRST;
        }
        let least = least.filter(|_| !self.ignores_level());
        let is_plain =
            least.is_none() && [Choice::FIRST, Choice::Implicit { bias: Value::ZERO }].contains(&choice);
        let loses_level = host_limits_level && !is_plain;
        let loses_offset = moves_by_hand && !self.reads_first_level(choice);
        let is_integer = self.numeric.sample_type() != SampleType::Float;
        if is_integer
            || !self.host_can_filter(position)
            || (self.state.is_some() && (loses_level || loses_offset))
        {
            return self.sample_by_hand(position, choice);
        }

        let view = self.sampled_view(position)?;
        let (mut position, mut choice) = self.normalized(view, position, choice);
        if loses_level {
            self.approximate("the target compares depths at level 0 only, or without a bias", NEEDS_CAPTURE);
            let is_implicit = matches!(choice, Choice::Implicit { .. });
            choice = if is_implicit { Choice::Implicit { bias: Value::ZERO } } else { Choice::FIRST };
        } else if let Some(least) = least {
            self.note_lost_anisotropy(choice);
            let level = self.compute_level(view, position, choice, false);
            choice = Choice::Explicit(self.b.fmax(level, least));
        }
        if moves_by_hand {
            let mut level = Value::ZERO;
            if loses_offset {
                self.approximate(
                    "the offset counts texels of the nearest level, even in a blend of two",
                    NEEDS_CAPTURE,
                );
                let raw = self.compute_level(view, position, choice, false);
                let clamped = self.clamp_level(raw, &Sampler::USUAL);
                let existing = self.existing_level(view, clamped);
                level = self.nearest_level(existing);
            }
            self.add_offset(view, &mut position, level);
        }
        let (lod, extra, count) = self.host_level(position, choice);
        let op = ImageOp::Sample { lod, compare: self.access.compares };
        let texel = self.read_with_sampler(view, position, op, &extra[..count])?;
        Ok(self.present(texel))
    }

    pub(super) fn gather(&mut self) -> Lowered {
        let channel = self.swizzle.0[self.access.component()];
        let Some(component) = channel.component() else {
            return Ok(
                [self.swizzle.apply(self.b, self.numeric, [Value::ZERO; 4])[self.access.component()]; 4]
            );
        };
        let position = self.position();
        let choice = if self.has_one_level() { Choice::FIRST } else { self.choice(position) };
        let loses_level = !self.reads_first_level(choice);
        let host_has_it = self.access.operation == Operation::Gather && position.shape != Shape::D3;
        if !host_has_it || !self.host_can_filter(position) || (self.state.is_some() && loses_level) {
            if self.state.is_none() {
                self.cx.assume("the sampler of this gather repeats the image", NEEDS_CAPTURE);
            }
            return self.gather_by_hand(position, choice, component);
        }
        if loses_level {
            self.approximate("the target gathers from level 0 only", NEEDS_CAPTURE);
        }
        let view = self.sampled_view(position)?;
        let (mut position, _) = self.normalized(view, position, Choice::FIRST);
        if self.host_offset(position).is_none() {
            self.add_offset(view, &mut position, Value::ZERO);
        }
        let compare = self.access.compares;
        let op = ImageOp::Gather { component: if compare { 0 } else { component as u8 }, compare };
        self.read_with_sampler(view, position, op, &[])
    }

    /// What the shader gets from a filtered texel, or from a comparison in its first component.
    pub(super) fn present(&mut self, texel: [Value; 4]) -> [Value; 4] {
        if self.access.compares {
            let compared = [texel[0], Value::ZERO, Value::ZERO, self.b.f32(1.0)];
            return self.swizzle.apply(self.b, Numeric::Float, compared);
        }
        self.swizzle.apply(self.b, self.numeric, texel)
    }

    fn reads_first_level(&self, choice: Choice) -> bool {
        let is_raised = self.access.clamps_level
            || self.state.is_some_and(|state| state.min_level > 0.0)
            || self.image.descriptor.is_some_and(|known| known.min_level > 0);
        self.has_one_level() || (choice == Choice::FIRST && !is_raised)
    }

    /// Whether the host has a texture and a sampler that go together and do what the guest's do.
    fn host_can_filter(&self, position: Position) -> bool {
        let (state, capabilities) = (self.state.unwrap_or(Sampler::USUAL), self.cx.capabilities);
        let is_volume = position.shape == Shape::D3;
        let is_float = self.numeric.sample_type() == SampleType::Float;
        let texture_allows = if self.access.compares {
            is_float && !is_volume && self.encoding().layout().is_some()
        } else {
            let is_wide = self.texture_layout(SampleType::Float).is_some_and(|layout| layout.widths[0] == 32);
            // WebGPU would have to be told that the caller's sampler does not filter.
            let gathers_as_bound = self.state.is_none() && self.access.operation == Operation::Gather;
            let is_fit =
                if capabilities.portable { is_float && !is_wide } else { is_float || gathers_as_bound };
            !state.blends() || is_fit
        };
        let wraps = match position.face {
            Some(_) => state.seamless,
            None => state.wraps_on_host(position.shape.dimensions(), capabilities),
        };
        // A job's samplers have only the fixed borders, and only as floats.
        let border_is_usual = state.border.is_some() && is_float;
        let meets_border = position.face.is_none() && state.wrap.iter().any(|wrap| wrap.has_border());
        // Dividing by the size could carry a coordinate that lies between two texels into the wrong one.
        let is_sharp = self.access.operation != Operation::Sample || state.magnify == Filter::Nearest;
        texture_allows
            && wraps
            && (border_is_usual || !meets_border)
            && (state.reduction == Reduction::Blend || !state.blends())
            && (!is_volume || state.depth_filter.is_none())
            && !(self.is_unnormalized() && is_sharp && self.state.is_some())
    }

    fn sampled_view(&mut self, position: Position) -> Result<View, Diagnostic> {
        if self.access.compares {
            self.depth_view(position.shape)
        } else {
            self.texture_view(position.shape, false)
        }
    }

    fn normalized(&mut self, view: View, mut position: Position, mut choice: Choice) -> (Position, Choice) {
        if self.is_unnormalized() && position.face.is_none() {
            let extent = self.extent(view);
            position.coordinates = self.normalize(extent, position.coordinates);
            if let Choice::Gradients { gradients, .. } = &mut choice {
                *gradients = gradients.map(|gradient| self.normalize(extent, gradient));
            }
        }
        (position, choice)
    }

    /// The offset, if the host can add it.
    fn host_offset(&self, position: Position) -> Option<[i8; 3]> {
        let range = if position.face.is_some() { 0..=0 } else { -8..=7 };
        let mut offset = [0; 3];
        for (texels, value) in offset.iter_mut().zip(self.operands.offset).take(position.shape.dimensions()) {
            *texels = Some(self.b.function.word(value)? as i8).filter(|texels| range.contains(texels))?;
        }
        Some(offset)
    }

    fn add_offset(&mut self, view: View, position: &mut Position, level: Value) {
        let extent = self.extent(view);
        let size = self.shrink(view, extent, level);
        let texels = self.operands.offset.map(|offset| self.b.s_to_f(offset));
        let shift = self.normalize(size, texels);
        for (coordinate, shift) in position.coordinates.iter_mut().zip(shift) {
            *coordinate = self.plus(*coordinate, shift);
        }
    }

    /// The host's form of a choice, its operands, and how many they are.
    fn host_level(&mut self, position: Position, choice: Choice) -> (Lod, [Value; 6], usize) {
        match choice {
            Choice::Explicit(level) => (Lod::Explicit, [level; 6], 1),
            Choice::Implicit { bias: Value::ZERO } => (Lod::Implicit, [Value::ZERO; 6], 0),
            Choice::Implicit { bias } => (Lod::Bias, [bias; 6], 1),
            Choice::Gradients { gradients, bias } => {
                let (b, length) = (&mut *self.b, position.shape.dimensions());
                let scale = b.exp2(bias);
                let mut operands = [Value::ZERO; 6];
                for (slots, gradient) in operands.chunks_mut(length).zip(gradients) {
                    let scaled =
                        if bias == Value::ZERO { gradient } else { gradient.map(|part| b.fmul(part, scale)) };
                    let vector = position
                        .face
                        .map_or(scaled, |face| face.outward(b, [scaled[0], scaled[1], Value::ZERO]));
                    slots.copy_from_slice(&vector[..length]);
                }
                (Lod::Gradients, operands, 2 * length)
            }
        }
    }

    /// The reference of a comparison, which is clamped for a format that holds only 0 to 1.
    pub(super) fn reference(&mut self, host_clamps: bool) -> Value {
        let is_fraction = matches!(self.numeric, Numeric::Unorm | Numeric::Srgb);
        if is_fraction && !host_clamps {
            self.b.fsaturate(self.operands.reference)
        } else {
            self.operands.reference
        }
    }

    fn read_with_sampler(&mut self, view: View, position: Position, op: ImageOp, level: &[Value]) -> Lowered {
        let access = ImageAccess {
            sampler: Some(self.host_sampler(self.access.compares)?),
            offset: self.host_offset(position).unwrap_or_default(),
            ..view.access(op)
        };
        let [s, t, _] = position.coordinates;
        let vector = position.face.map_or(position.coordinates, |face| {
            // Offsets and gradients are in terms of the face.
            let is_on_face = self.operands.offset != [Value::ZERO; 3]
                || matches!(op, ImageOp::Sample { lod: Lod::Gradients, .. });
            let original =
                position.direction.or_else(|| self.descriptors.direction(self.b, self.operands.coordinates));
            let original = original.filter(|_| !is_on_face);
            original.unwrap_or_else(|| face.direction(self.b, [s, t]))
        });
        let host_clamps = self.texture_layout(SampleType::Depth) == Some(Format::R16Unorm.layout());
        let reference = self.access.compares.then(|| self.reference(host_clamps));
        let layer = position.shape.is_array().then_some(position.layer);
        Ok(self.read(
            access,
            &[&vector[..position.shape.dimensions()], layer.as_slice(), reference.as_slice(), level],
        ))
    }

    pub(super) fn note_lost_anisotropy(&mut self, choice: Choice) {
        if !matches!(choice, Choice::Explicit(_)) && self.state.is_some_and(|state| state.anisotropy > 1) {
            self.approximate(
                "the shader chooses this sample's level itself, so the filter is not anisotropic",
                "expect a blurrier result at grazing angles",
            );
        }
    }
}
