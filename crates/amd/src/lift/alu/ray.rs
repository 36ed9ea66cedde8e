//! `image_bvh_intersect_ray` in software: tests a ray against one node, without branching.
//!
//! The manual gives the operands and the descriptor. The nodes are those of AMD's GPURT and of Mesa:
//!
//! | Low bits of the pointer | Words of the node |
//! |---|---|
//! | 0 to 3 | five vertices, of which the bits pick a triangle; then the triangles' id |
//! | 4 | four child pointers; then each child's least and greatest corner, as binary16 |
//! | 5 | the same as binary32 |

use std::array::from_fn;

use shaderlift_ir::{Builder, Code, Diagnostic, Op, Value};

use super::pair::{self, Pair};
use super::{bits, float};
use crate::isa::{Image, Opcode};
use crate::lift::Lifter;
use crate::lift::memory::{Access, Address, Space, Transfer};

type Vector = [Value; 3];

const BOX16: u32 = 4;
const BOX32: u32 = 5;
const NODE_WORDS: usize = 28;
/// Only a node of binary32 boxes is longer than this.
const SHORT_NODE_WORDS: usize = 16;
const TRIANGLES: [[usize; 3]; 4] = [[0, 1, 2], [1, 3, 2], [2, 3, 4], [2, 4, 0]];
const NO_CHILD: Value = Value::ONES;

struct Ray {
    extent: Value,
    origin: Vector,
    direction: Vector,
    inverse_direction: Vector,
}

pub(crate) fn intersect(l: &mut Lifter, opcode: Opcode, image: &Image) {
    l.report(
        Diagnostic::note(Code::Approximated, "rays are intersected in software, with other rounding")
            .help("a ray that grazes an edge may hit a neighbouring triangle instead"),
    );
    let descriptor: [Value; 4] = l.read_words(image.resource);
    let (pointer, ray) = read_operands(l, opcode, image);
    let exec = l.exec();
    let b = &mut l.b;
    let kind = b.and_imm(pointer[0], 7);
    let (is_triangle, is_box32) = (b.ult_imm(kind, BOX16), b.ieq_imm(kind, BOX32));

    let three = b.u32(3);
    let index = pair::shift_right(b, pointer, three, false);
    let last = [descriptor[2], b.field(descriptor[3], 0, 10)];
    let (is_outside, is_known) = (pair::less(b, last, index, false), b.ult_imm(kind, BOX32 + 1));
    let is_valid = b.and_not(is_known, is_outside);
    let guard = b.and(exec, is_valid);
    let node = load_node(b, &descriptor, index, guard, is_box32);

    let triangle = test_triangle(b, &ray, &descriptor, &node, kind);
    let children = test_boxes(b, &ray, &descriptor, &node, is_box32);
    for (register, (triangle, child)) in (0..).zip(triangle.into_iter().zip(children)) {
        let result = l.b.select(is_triangle, triangle, child);
        let result = l.b.select(is_valid, result, NO_CHILD);
        l.set_vgpr(image.data.wrapping_add(register), result);
    }
}

fn read_operands(l: &mut Lifter, opcode: Opcode, image: &Image) -> (Pair, Ray) {
    let mut registers = image.addresses().iter();
    let mut next = |l: &mut Lifter| registers.next().map_or(Value::ZERO, |&register| l.vgpr(register));
    let pointer = [next(l), if opcode == Opcode::image_bvh64_intersect_ray { next(l) } else { Value::ZERO }];
    let (extent, origin) = (next(l), from_fn(|_| next(l)));
    let words: [Value; 6] = from_fn(|_| next(l));
    let [direction, inverse_direction] = [0, 3].map(|first| {
        from_fn(|axis| if image.a16 { half_at(&mut l.b, &words, first + axis) } else { words[first + axis] })
    });
    (pointer, Ray { extent, origin, direction, inverse_direction })
}

fn half_at(b: &mut Builder, words: &[Value], index: usize) -> Value {
    let half = bits::half(b, words[index / 2], 16 * (index as u32 % 2));
    b.half_to_f(half)
}

/// Nodes start every 64 bytes from the descriptor's base, which it holds in units of 256.
fn load_node(
    b: &mut Builder,
    descriptor: &[Value; 4],
    index: Pair,
    guard: Value,
    is_long: Value,
) -> [Value; NODE_WORDS] {
    let (base, six, eight) = ([descriptor[0], b.field(descriptor[1], 0, 8)], b.u32(6), b.u32(8));
    let (base, offset) = (pair::shift_left(b, base, eight), pair::shift_left(b, index, six));
    let ([low, high], _) = pair::add(b, base, offset);
    let long_guard = b.and(guard, is_long);
    let mut words = [Value::ZERO; NODE_WORDS];
    for first in (0..NODE_WORDS).step_by(4) {
        let base = [low, high, Value::ZERO, Value::ZERO];
        let address = Address { base, extra: b.u32(4 * first as u32), ..Address::at(Value::ZERO) };
        let guard = if first < SHORT_NODE_WORDS { guard } else { long_guard };
        let loaded = Access::new(Space::Global, Transfer::Bytes(16)).emit(b, guard, address, &[]);
        for (word, component) in words[first..first + 4].iter_mut().zip(0..) {
            *word = b.extract(loaded, component);
        }
    }
    words
}

/// The children whose boxes the ray meets, nearest first if the descriptor asks for that.
fn test_boxes(
    b: &mut Builder,
    ray: &Ray,
    descriptor: &[Value; 4],
    node: &[Value],
    is_box32: Value,
) -> [Value; 4] {
    let (ulps, one) = (b.field(descriptor[1], 23, 8), b.f32(1.0));
    let ulps = b.u_to_f(ulps);
    let growth = float::scale(b, ulps, 1.0 / f64::from(1 << 24));
    let growth = b.fadd(one, growth);
    let mut children: [(Value, Value); 4] = from_fn(|child| {
        let bounds: [Value; 6] = from_fn(|index| {
            let half = half_at(b, &node[4..], 6 * child + index);
            b.select(is_box32, node[4 + 6 * child + index], half)
        });
        let (entry, is_hit) = enter_box(b, ray, bounds, growth);
        let pointer = b.select(is_hit, node[child], NO_CHILD);
        // The bits of a distance order as it does, and those of a missing child come last.
        let (is_missing, distance) = (b.ieq(pointer, NO_CHILD), b.fabs(entry));
        (pointer, b.select(is_missing, Value::ONES, distance))
    });
    let sorts = b.slt(descriptor[1], Value::ZERO);
    for (first, second) in [(0, 2), (1, 3), (0, 1), (2, 3), (1, 2)] {
        let (x, y) = (children[first], children[second]);
        let is_nearer = b.ult(y.1, x.1);
        let swaps = b.and(sorts, is_nearer);
        children[first] = (b.select(swaps, y.0, x.0), b.select(swaps, y.1, x.1));
        children[second] = (b.select(swaps, x.0, y.0), b.select(swaps, x.1, y.1));
    }
    children.map(|(pointer, _)| pointer)
}

/// Where the ray enters a box, and whether it does so before it leaves or ends.
fn enter_box(b: &mut Builder, ray: &Ray, bounds: [Value; 6], growth: Value) -> (Value, Value) {
    let (mut entry, mut exit) = (Value::ZERO, ray.extent);
    for axis in 0..3 {
        let [to_least, to_greatest] = [bounds[axis], bounds[3 + axis]].map(|plane| {
            let offset = b.fsub(plane, ray.origin[axis]);
            b.fmul(offset, ray.inverse_direction[axis])
        });
        let is_backward = b.flt(ray.inverse_direction[axis], Value::ZERO);
        let near = b.select(is_backward, to_greatest, to_least);
        let far = b.select(is_backward, to_least, to_greatest);
        (entry, exit) = (b.fmax(entry, near), b.fmin(exit, far));
    }
    let exit = b.fmul(exit, growth);
    // Builders mark an unused box with NaN.
    let (overlaps, is_unused) = (b.fle(entry, exit), b.fis_nan(bounds[0]));
    (entry, b.and_not(overlaps, is_unused))
}

/// The distance as a fraction, which is infinity over one for a miss; then either the numerators of the
/// barycentric coordinates, or the id and whether the ray hit.
fn test_triangle(
    b: &mut Builder,
    ray: &Ray,
    descriptor: &[Value; 4],
    node: &[Value],
    kind: Value,
) -> [Value; 4] {
    let vertices: [Vector; 3] = from_fn(|corner| {
        from_fn(|axis| pick(b, kind, &TRIANGLES.map(|triangle| node[3 * triangle[corner] + axis])))
    });
    let corners = vertices.map(|vertex| each(b, Op::FSub, vertex, ray.origin));
    // Two triangles that share an edge get exactly opposite weights from it, so no ray slips between them.
    let weights: [Value; 3] = from_fn(|corner| {
        let (from, to) = ((corner + 1) % 3, (corner + 2) % 3);
        let edge = each(b, Op::FSub, vertices[to], vertices[from]);
        let doubled_middle = each(b, Op::FAdd, corners[to], corners[from]);
        let moment = cross(b, edge, doubled_middle);
        let doubled = dot(b, moment, ray.direction);
        float::scale(b, doubled, 0.5)
    });
    let [first, second] = [1, 2].map(|corner| each(b, Op::FSub, vertices[corner], vertices[0]));
    let normal = cross(b, second, first);
    let numerator = dot(b, corners[0], normal);
    let denominator = sum(b, weights);

    let [faces_ray, faces_away] = [false, true].map(|reversed| {
        let compare = |b: &mut Builder, op: Op, x: Value| {
            b.pure(op, &if reversed { [x, Value::ZERO] } else { [Value::ZERO, x] })
        };
        let has_sign = compare(b, Op::FLt, denominator);
        weights.into_iter().chain([numerator]).fold(has_sign, |all, x| {
            let agrees = compare(b, Op::FLe, x);
            b.and(all, agrees)
        })
    });
    let is_hit = b.or(faces_ray, faces_away);

    // A byte of the id for each triangle says which corners the two coordinates belong to.
    let (id, first_bit) = (node[15], b.shl_imm(kind, 3));
    let rotation = b.shr(id, first_bit);
    let [i, j] = [0, 2].map(|first| {
        let corner = b.field(rotation, first, 2);
        pick(b, corner, &weights)
    });
    let mode = b.and_imm(descriptor[3], 1 << 24);
    let gives_id = b.ieq(mode, Value::ZERO);
    let (infinity, one, status) = (b.f32(f32::INFINITY), b.f32(1.0), b.bool_to_word(is_hit));
    [
        b.select(is_hit, numerator, infinity),
        b.select(is_hit, denominator, one),
        b.select(gives_id, id, i),
        b.select(gives_id, status, j),
    ]
}

/// `choices[index]`, or the first if there is no such choice.
fn pick(b: &mut Builder, index: Value, choices: &[Value]) -> Value {
    choices[1..].iter().zip(1..).fold(choices[0], |otherwise, (&choice, number)| {
        let is_chosen = b.ieq_imm(index, number);
        b.select(is_chosen, choice, otherwise)
    })
}

fn each(b: &mut Builder, op: Op, x: Vector, y: Vector) -> Vector {
    from_fn(|axis| b.pure(op, &[x[axis], y[axis]]))
}

fn sum(b: &mut Builder, [x, y, z]: Vector) -> Value {
    let partial = b.fadd(x, y);
    b.fadd(partial, z)
}

fn dot(b: &mut Builder, x: Vector, y: Vector) -> Value {
    let products = each(b, Op::FMul, x, y);
    sum(b, products)
}

fn cross(b: &mut Builder, x: Vector, y: Vector) -> Vector {
    from_fn(|axis| {
        let (next, last) = ((axis + 1) % 3, (axis + 2) % 3);
        let (forward, backward) = (b.fmul(x[next], y[last]), b.fmul(x[last], y[next]));
        b.fsub(forward, backward)
    })
}
