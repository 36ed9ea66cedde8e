//! Between directions and places on the faces of a cube.
//!
//! A guest may sample with s and t from 1 to 2, and with 8 × layer + face. The cube here reaches
//! one half from its centre, so that a place on a face is s and t less 1.5.

use shaderlift_ir::{Builder, Function, Op, Value};

/// One of +x, -x, +y, -y, +z and -z, numbered so.
#[derive(Clone, Copy)]
pub(super) struct Face {
    pub number: Value,
    is_x: Value,
    is_z: Value,
    is_negative: Value,
}

impl Face {
    pub fn new(b: &mut Builder, number: Value) -> Self {
        let (odd, is_x, is_x_or_y) = (b.and_imm(number, 1), b.ult_imm(number, 2), b.ult_imm(number, 4));
        Face { number, is_x, is_z: b.not(is_x_or_y), is_negative: b.ine_imm(odd, 0) }
    }

    /// The face that a direction points at.
    pub fn hit_by(b: &mut Builder, direction: [Value; 3]) -> Self {
        let [x, y, z] = direction.map(|component| b.fabs(component));
        let larger = b.fmax(x, y);
        let (is_z, is_y) = (b.fle(larger, z), b.fle(x, y));
        let [first_y, first_z] = [2, 4].map(|number| b.u32(number));
        let mut pick = |[x, y, z]: [Value; 3]| {
            let other = b.select(is_y, y, x);
            b.select(is_z, z, other)
        };
        let (first, major) = (pick([Value::ZERO, first_y, first_z]), pick(direction));
        let is_negative = b.flt(major, Value::ZERO);
        let odd = b.bool_to_word(is_negative);
        let number = b.or(first, odd);
        Face::new(b, number)
    }

    fn by_axis(self, b: &mut Builder, [x, y, z]: [Value; 3]) -> Value {
        let other = b.select(self.is_z, z, y);
        b.select(self.is_x, x, other)
    }

    fn signed(self, b: &mut Builder, value: Value) -> Value {
        let negated = b.fneg(value);
        b.select(self.is_negative, negated, value)
    }

    /// A vector along s, along t and outwards, in x, y and z.
    pub fn outward(self, b: &mut Builder, [s, t, out]: [Value; 3]) -> [Value; 3] {
        let [signed_s, signed_t, signed_out] = [s, t, out].map(|value| self.signed(b, value));
        let (minus_signed_s, minus_t) = (b.fneg(signed_s), b.fneg(t));
        [[signed_out, s, signed_s], [minus_t, signed_out, minus_t], [minus_signed_s, signed_t, signed_out]]
            .map(|choices| self.by_axis(b, choices))
    }

    /// The inverse of [`Face::outward`].
    pub fn inward(self, b: &mut Builder, [x, y, z]: [Value; 3]) -> [Value; 3] {
        let [signed_x, signed_y, signed_z] = [x, y, z].map(|value| self.signed(b, value));
        let (minus_signed_z, minus_y) = (b.fneg(signed_z), b.fneg(y));
        [[minus_signed_z, x, signed_x], [minus_y, signed_z, minus_y], [signed_x, signed_y, signed_z]]
            .map(|choices| self.by_axis(b, choices))
    }

    /// The direction of a place on this face.
    pub fn direction(self, b: &mut Builder, [s, t]: [Value; 2]) -> [Value; 3] {
        let half = b.f32(0.5);
        self.outward(b, [s, t, half])
    }

    /// How a place on this face moves when its direction changes by `change`.
    pub fn movement(self, b: &mut Builder, place: [Value; 2], change: [Value; 3]) -> [Value; 2] {
        let along = self.inward(b, change);
        let growth = b.fadd(along[2], along[2]);
        [0, 1].map(|axis| {
            let radial = b.fmul(place[axis], growth);
            b.fsub(along[axis], radial)
        })
    }
}

/// Whether a third coordinate can only name a face of the first cube.
pub(super) fn names_first_cube(function: &Function, coordinate: Value) -> bool {
    fn within(function: &Function, value: Value, depth: u32) -> bool {
        match (function.word(value), function.matches(value, Op::Select)) {
            (Some(bits), _) => f32::from_bits(bits) < 8.0,
            (_, Some([_, accept, reject])) if depth > 0 => {
                within(function, accept, depth - 1) && within(function, reject, depth - 1)
            }
            _ => function.op(value) == Op::Undef,
        }
    }
    within(function, coordinate, 6)
}
