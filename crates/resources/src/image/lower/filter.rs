//! A sampler made of texel loads, specialised for one state, for what the host's samplers lack.

use shaderlift_ir::{Builder, Code, Diagnostic, SampleType, Shape, Value};
use shaderlift_job::{Border, Filter};

use super::cube::Face;
use super::level::{Choice, Position};
use super::view::{Texel, View, last_of};
use super::{Lowered, Lowering};
use crate::image::{Operation, Reduction, Sampler, Wrap};

/// The texels around a position in one level.
#[derive(Clone, Copy)]
struct Footprint {
    view: View,
    position: Position,
    state: Sampler,
    level: Value,
    size: [Value; 3],
    /// Along each axis the first texel, not yet wrapped.
    first: [Value; 3],
    /// Along each axis the weight of the second texel.
    weights: [Value; 3],
}

impl Lowering<'_, '_, '_> {
    /// What the sampler says, or what stands in for it.
    pub(super) fn assume_state(&mut self) -> Result<Sampler, Diagnostic> {
        self.host_sampler(false)?;
        if self.state.is_none() {
            let message =
                "the input lacks the sampler, and this access assumes one that is trilinear and repeats";
            let warning = Diagnostic::warning(Code::AssumedFact, message).help("translate from a capture");
            self.cx.report(warning.at(self.b.offset));
        }
        Ok(self.state.unwrap_or(Sampler::USUAL))
    }

    /// The view, the sampler, and the level within the sampler's limits.
    fn prepare(&mut self, position: Position, choice: Choice) -> Result<(View, Sampler, Value), Diagnostic> {
        let view =
            self.texture_view(if position.face.is_some() { Shape::D2Array } else { position.shape }, false)?;
        let mut state = self.assume_state()?;
        if self.numeric.sample_type() != SampleType::Float && !self.access.compares {
            (state.magnify, state.minify, state.depth_filter) = (Filter::Nearest, Filter::Nearest, None);
            state.mip_filter = state.mip_filter.and(Some(Filter::Nearest));
        }
        if state.border.is_none() && state.wrap.iter().any(|wrap| wrap.has_border()) {
            self.approximate(
                "the border's colour is in a table that the input lacks, so it is transparent black",
                "use one of the three fixed border colours",
            );
        }
        let raw = self.compute_level(view, position, choice, self.is_unnormalized());
        Ok((view, state, self.clamp_level(raw, &state)))
    }

    pub(super) fn sample_by_hand(&mut self, position: Position, choice: Choice) -> Lowered {
        self.note_lost_anisotropy(choice);
        let choice = if self.ignores_level() { Choice::FIRST } else { choice };
        let (view, state, level) = self.prepare(position, choice)?;
        let [magnify, minify] =
            [state.magnify, state.minify].map(|filter| self.b.bool(filter == Filter::Linear));
        let magnifies = self.b.fle(level, Value::ZERO);
        let flat = self.b.select(magnifies, magnify, minify);
        let deep = state.depth_filter.map_or(flat, |filter| self.b.bool(filter == Filter::Linear));
        let level = self.existing_level(view, level);
        let filter = |this: &mut Self, level: Value| {
            let footprint = this.footprint(view, position, state, level, [flat, flat, deep]);
            this.filter(&footprint, if position.shape == Shape::D3 { 3 } else { 2 }, [0; 3])
        };
        let texel = if state.mip_filter == Some(Filter::Linear) && level != Value::ZERO {
            let (below, above) = (self.b.floor(level), self.b.ceil(level));
            let weight = self.b.fsub(level, below);
            let [below, above] = [below, above].map(|whole| self.b.f_to_u(whole));
            let (larger, smaller) = (filter(self, below)?, filter(self, above)?);
            combine(self.b, state.reduction, larger, smaller, weight)
        } else {
            let nearest = self.nearest_level(level);
            filter(self, nearest)?
        };
        Ok(self.present(texel))
    }

    pub(super) fn gather_by_hand(&mut self, position: Position, choice: Choice, component: usize) -> Lowered {
        let (view, state, level) = self.prepare(position, choice)?;
        let level = self.existing_level(view, level);
        let level = self.nearest_level(level);
        let (steps, linear) = if self.access.operation == Operation::Gather {
            ([[0, 1, 0], [1, 1, 0], [1, 0, 0], [0, 0, 0]], [true, true, false])
        } else {
            self.approximate(
                "the manual does not say which four texels this reads, so they are the two on either side",
                "compare the result with the console's",
            );
            ([-1, 0, 1, 2].map(|step| [step, 0, 0]), [true, false, false])
        };
        let linear = linear.map(|is_linear| self.b.bool(is_linear));
        let footprint = self.footprint(view, position, state, level, linear);
        let mut results = [Value::ZERO; 4];
        for (result, step) in results.iter_mut().zip(steps) {
            *result = self.tap(&footprint, step)?[if self.access.compares { 0 } else { component }];
        }
        Ok(results)
    }

    fn footprint(
        &mut self,
        view: View,
        position: Position,
        state: Sampler,
        level: Value,
        linear: [Value; 3],
    ) -> Footprint {
        let size = self.size(view);
        let size = self.shrink(view, size, level);
        let in_texels = self.is_unnormalized() && position.face.is_none();
        let b = &mut *self.b;
        let half = b.f32(0.5);
        let (mut first, mut weights) = ([Value::ZERO; 3], [Value::ZERO; 3]);
        for axis in 0..if position.shape == Shape::D3 { 3 } else { 2 } {
            let (edge, wrap) = (b.u_to_f(size[axis]), state.wrap[axis]);
            let mut place = position.coordinates[axis];
            if position.face.is_some() {
                place = b.fadd(place, half);
            }
            if !in_texels {
                place = b.fmul(place, edge);
            }
            let mut offset = self.operands.offset[axis];
            if matches!(wrap, Wrap::HalfBorder | Wrap::MirrorOnceHalfBorder) {
                let shift = b.s_to_f(std::mem::replace(&mut offset, Value::ZERO));
                let moved = b.fadd(place, shift);
                let raised = if wrap.mirrors_once() { b.fabs(moved) } else { b.fmax(moved, Value::ZERO) };
                let last_centre = b.fsub(edge, half);
                let highest = b.select(linear[axis], edge, last_centre);
                place = b.fmin(raised, highest);
            }
            let from_centre = b.fsub(place, half);
            let place = b.select(linear[axis], from_centre, place);
            let whole = b.floor(place);
            let (number, fraction) = (b.f_to_s(whole), b.fsub(place, whole));
            first[axis] = b.iadd(number, offset);
            weights[axis] = b.select(linear[axis], fraction, Value::ZERO);
        }
        Footprint { view, position, state, level, size, first, weights }
    }

    /// Filters along the first `axes` axes, `steps` from the first texel along the others.
    fn filter(&mut self, footprint: &Footprint, axes: usize, mut steps: [i32; 3]) -> Lowered {
        let Some(axis) = axes.checked_sub(1) else {
            return self.tap(footprint, steps);
        };
        let near = self.filter(footprint, axis, steps)?;
        if footprint.weights[axis] == Value::ZERO {
            return Ok(near);
        }
        steps[axis] = 1;
        let far = self.filter(footprint, axis, steps)?;
        Ok(combine(self.b, footprint.state.reduction, near, far, footprint.weights[axis]))
    }

    /// One texel or the border, compared if the access compares.
    fn tap(&mut self, footprint: &Footprint, steps: [i32; 3]) -> Lowered {
        let &Footprint { view, position, state, level, size, first, .. } = footprint;
        let b = &mut *self.b;
        let mut place = [0, 1, 2].map(|axis| b.iadd_imm(first[axis], steps[axis] as u32));
        let mut inside = Value::TRUE;
        let mut face = position.face;
        match &mut face {
            Some(face) if state.seamless => (*face, place) = cross_edge(b, *face, place, size[0]),
            _ => {
                for axis in 0..view.shape.dimensions() {
                    let (wrapped, is_inside) = wrap(b, state.wrap[axis], place[axis], size[axis]);
                    place[axis] = wrapped;
                    inside = b.and(inside, is_inside);
                }
            }
        }
        if view.shape == Shape::D2Array {
            let (layer, stride) = (b.f_to_u(position.layer), if face.is_some() { 6 } else { 1 });
            let (layers, last) = (b.udiv_imm(size[2], stride), last_of(b, size[2]));
            let last_layer = last_of(b, layers);
            let layer = b.umin(layer, last_layer);
            let start = b.imul_imm(layer, stride);
            let slice = b.iadd(start, face.map_or(Value::ZERO, |face| face.number));
            place[2] = b.umin(slice, last);
        }
        let one = b.u32(self.numeric.one());
        let border = match state.border {
            Some(Border::OpaqueWhite) => [one; 4],
            Some(Border::OpaqueBlack) => [Value::ZERO, Value::ZERO, Value::ZERO, one],
            _ => [Value::ZERO; 4],
        };
        let fetched = self.fetch(view, Texel { position: place, level, size })?;
        let texel =
            [0, 1, 2, 3].map(|component| self.b.select(inside, fetched[component], border[component]));
        Ok(if self.access.compares { [self.compare(&state, texel[0]); 4] } else { texel })
    }

    /// 1 or 0.
    fn compare(&mut self, state: &Sampler, depth: Value) -> Value {
        let reference = self.reference(false);
        let b = &mut *self.b;
        let outcomes = [b.flt(reference, depth), b.feq(reference, depth), b.flt(depth, reference)];
        let wanted = outcomes.into_iter().zip([1, 2, 4]).filter(|(_, bit)| state.compare as u8 & bit != 0);
        let passes = wanted.fold(Value::FALSE, |passes, (outcome, _)| b.or(passes, outcome));
        let one = b.f32(1.0);
        b.select(passes, one, Value::ZERO)
    }
}

fn combine(
    b: &mut Builder,
    reduction: Reduction,
    near: [Value; 4],
    far: [Value; 4],
    weight: Value,
) -> [Value; 4] {
    let is_near = b.feq(weight, Value::ZERO);
    std::array::from_fn(|component| {
        let (near, far) = (near[component], far[component]);
        let both = match reduction {
            Reduction::Min => b.fmin(near, far),
            Reduction::Max => b.fmax(near, far),
            Reduction::Blend => {
                let difference = b.fsub(far, near);
                b.ffma(difference, weight, near)
            }
        };
        b.select(is_near, near, both)
    })
}

/// The texel that a signed number wraps to, and whether that is read rather than the border.
fn wrap(b: &mut Builder, wrap: Wrap, number: Value, size: Value) -> (Value, Value) {
    let (last, inverse) = (last_of(b, size), b.not(number));
    let mirrored = b.smax(number, inverse);
    let remainder = |b: &mut Builder, period: Value| {
        let turns = b.udiv(mirrored, period);
        let whole = b.imul(turns, period);
        b.isub(mirrored, whole)
    };
    match wrap {
        Wrap::Repeat => {
            let forwards = remainder(b, size);
            let (backwards, is_negative) = (b.isub(last, forwards), b.slt(number, Value::ZERO));
            (b.select(is_negative, backwards, forwards), Value::TRUE)
        }
        Wrap::Mirror => {
            let period = b.iadd(size, size);
            let forwards = remainder(b, period);
            let end = b.iadd(size, last);
            let backwards = b.isub(end, forwards);
            (b.umin(forwards, backwards), Value::TRUE)
        }
        _ => {
            let number = if wrap.mirrors_once() { mirrored } else { number };
            let raised = b.smax(number, Value::ZERO);
            (b.umin(raised, last), if wrap.has_border() { b.ult(number, size) } else { Value::TRUE })
        }
    }
}

/// The face and the texel that a texel of `face`, which may lie past its edge, is in.
fn cross_edge(b: &mut Builder, face: Face, [x, y, _]: [Value; 3], size: Value) -> (Face, [Value; 3]) {
    let (edge, half, last) = (b.u_to_f(size), b.f32(0.5), last_of(b, size));
    let radius = b.fmul(edge, half);
    let [s, t] = [x, y].map(|number| {
        let start = b.s_to_f(number);
        let centre = b.fadd(start, half);
        b.fsub(centre, radius)
    });
    let direction = face.outward(b, [s, t, radius]);
    let hit = Face::hit_by(b, direction);
    let [s, t, out] = hit.inward(b, direction);
    let scale = b.fdiv(radius, out);
    let [x, y] = [s, t].map(|along| {
        let place = b.ffma(along, scale, radius);
        let number = b.f_to_u(place);
        b.umin(number, last)
    });
    (hit, [x, y, Value::ZERO])
}
