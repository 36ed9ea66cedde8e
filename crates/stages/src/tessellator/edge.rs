//! Divides an edge into segments, by a factor and a spacing.

use shaderlift_ir::{Builder, Value};

pub(super) const MAX_FACTOR: u32 = 64;
/// Positions have 16 fraction bits, so that 1 − u − v is exact and patches meet without cracks.
pub(super) const ONE: u32 = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spacing {
    Equal,
    Odd,
    Even,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub segments: Value,
    /// The length of a full segment in units of position, as a float.
    step: Value,
}

impl Edge {
    /// A factor below `least`, or NaN, counts as `least`.
    pub fn new(b: &mut Builder, spacing: Spacing, factor: Value, least: Value) -> Self {
        let most = b.f32((MAX_FACTOR - u32::from(spacing == Spacing::Odd)) as f32);
        let factor = b.fmax(factor, least);
        let factor = b.fmin(factor, most);
        let whole = b.ceil(factor);
        let count = b.f_to_u(whole);
        let (segments, factor) = match spacing {
            Spacing::Equal => (count, whole),
            Spacing::Odd => (b.or_imm(count, 1), factor),
            Spacing::Even => {
                let (above, two) = (b.iadd_imm(count, 1), b.f32(2.0));
                (b.and_imm(above, !1), b.fmax(factor, two))
            }
        };
        let length = b.f32(ONE as f32);
        Self { segments, step: b.fdiv(length, factor) }
    }

    pub fn select(b: &mut Builder, condition: Value, accept: Self, reject: Self) -> Self {
        Self {
            segments: b.select(condition, accept.segments, reject.segments),
            step: b.select(condition, accept.step, reject.step),
        }
    }

    pub fn pick(b: &mut Builder, index: Value, choices: &[Self]) -> Self {
        (1..).zip(&choices[1..]).fold(choices[0], |chosen, (number, &choice)| {
            let is_this = b.ieq_imm(index, number);
            Self::select(b, is_this, choice, chosen)
        })
    }

    /// Where point `index` lies. Segments are laid from both ends, so the short ones are the two
    /// nearest the middle, or beside the middle one.
    pub fn position(self, b: &mut Builder, index: Value) -> Value {
        let from_end = b.isub(self.segments, index);
        let nearer = b.umin(index, from_end);
        let nearer = b.u_to_f(nearer);
        let distance = b.fmul(nearer, self.step);
        let has_middle = b.and_imm(self.segments, 1);
        let has_middle = b.u_to_f(has_middle);
        let middle = b.fmul(has_middle, self.step);
        let [length, half] = [ONE as f32, 0.5].map(|value| b.f32(value));
        let rest = b.fsub(length, middle);
        let limit = b.fmul(rest, half);
        let distance = b.fmin(distance, limit);
        let distance = b.round_even(distance);
        let distance = b.f_to_u(distance);
        let whole = b.u32(ONE);
        let mirrored = b.isub(whole, distance);
        let is_far = b.ult(from_end, index);
        b.select(is_far, mirrored, distance)
    }
}
