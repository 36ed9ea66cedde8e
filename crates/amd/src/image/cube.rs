//! Recovers the direction that the code turned into a place on a cube's face.

use shaderlift_ir::{Builder, Function, Op, Value};

use crate::lift::alu::Cube;

/// The direction that `v_cube*_f32` turned into these coordinates in this block, if they did. Using
/// it lets all that arithmetic go, and gives the host the derivatives that the author meant.
pub(super) fn original_direction(b: &mut Builder, [s, t, third]: [Value; 3]) -> Option<[Value; 3]> {
    // In an array, the face is added to 8 × layer.
    let face = match (b.function.op(third), b.function.inst(third).args) {
        (Op::FFma, [layer, eight, face] | [eight, layer, face])
            if b.function.word(eight) == Some(8f32.to_bits()) && is_whole(b.function, layer) =>
        {
            face
        }
        _ => third,
    };
    // Guess from the signs that the face tests, then check by building the coordinates again.
    let function = &*b.function;
    let tested = |pair: Value| Some(function.matches(function.matches(pair, Op::Select)?[0], Op::FLt)?[0]);
    let [_, z_faces, others] = function.matches(face, Op::Select)?;
    let [_, y_faces, x_faces] = function.matches(others, Op::Select)?;
    let direction = [tested(x_faces)?, tested(y_faces)?, tested(z_faces)?];

    let cube = Cube::new(b, direction);
    let (major, one, centre) = (cube.twice_major_axis(b), b.f32(1.0), b.f32(1.5));
    let length = b.fabs(major);
    let scale = b.fdiv(one, length);
    let places = [(s, cube.s(b)), (t, cube.t(b))];
    let is_same = cube.face(b) == face
        && places.into_iter().all(|(coordinate, along)| {
            let is_product = |[x, y, _]: [Value; 3]| [x, y] == [along, scale] || [y, x] == [along, scale];
            match (b.function.op(coordinate), b.function.inst(coordinate).args) {
                (Op::FFma, operands) => is_product(operands) && operands[2] == centre,
                (Op::FAdd, [product, addend, _] | [addend, product, _]) if addend == centre => {
                    b.function.matches(product, Op::FMul).is_some_and(is_product)
                }
                _ => false,
            }
        });
    is_same.then_some(direction)
}

/// Whether a layer is rounded, as compilers leave it: perhaps with a lower limit of 0.
fn is_whole(function: &Function, layer: Value) -> bool {
    let rounded = match function.matches(layer, Op::FMax) {
        Some([Value::ZERO, rounded, _] | [rounded, Value::ZERO, _]) => rounded,
        _ => layer,
    };
    function.op(rounded) == Op::RoundEven
}
