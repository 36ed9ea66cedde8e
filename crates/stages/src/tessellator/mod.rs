//! The fixed-function tessellator, as straight-line IR.
//!
//! Factors exist only on the GPU, so every patch gets the vertices that the highest factors need,
//! as a list of primitives. Each vertex works out alone whether its primitive exists and where it
//! lies in the domain. Points are where Vulkan's rules put them; which of them a triangle joins,
//! and where a fractional edge has its two short segments, those rules leave open.

mod edge;
#[cfg(test)]
mod tests;

use shaderlift_ir::{Builder, Value};

use crate::divide;
pub use edge::Spacing;
use edge::{Edge, MAX_FACTOR, ONE};

/// The most triangles between an outer edge and the inner one beside it.
const STRIP: u32 = 2 * MAX_FACTOR - 2;
/// The most cells along a side of a quad's interior.
const CELLS: u32 = MAX_FACTOR - 2;
const RINGS: u32 = MAX_FACTOR / 2;
/// The triangles on one side of the nth ring from the outside and the nth from the inside.
const RING_PAIR: u32 = 2 * MAX_FACTOR;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    Isolines,
    Triangles,
    Quads,
}

#[derive(Clone, Copy, Debug)]
pub struct Tessellator {
    pub domain: Domain,
    pub spacing: Spacing,
    pub makes_points: bool,
    /// As seen with u to the right and v downwards.
    pub is_counter_clockwise: bool,
}

/// A vertex in a patch's domain.
#[derive(Clone, Copy, Debug)]
pub struct DomainPoint {
    /// False, for all vertices of a primitive alike, where the patch has no such primitive.
    pub exists: Value,
    pub u: Value,
    pub v: Value,
}

impl Tessellator {
    /// How many factors a patch has: outer, then inner.
    pub fn factor_count(self) -> u32 {
        match self.domain {
            Domain::Isolines => 2,
            Domain::Triangles => 4,
            Domain::Quads => 6,
        }
    }

    /// Of each primitive. In point mode, a point is drawn once for each primitive that it would have belonged to.
    pub fn corners(self) -> u32 {
        match self.domain {
            _ if self.makes_points => 1,
            Domain::Isolines => 2,
            Domain::Triangles | Domain::Quads => 3,
        }
    }

    pub fn vertices_per_patch(self) -> u32 {
        match self.domain {
            Domain::Isolines => 2 * MAX_FACTOR * MAX_FACTOR,
            Domain::Triangles => 3 * 3 * RING_PAIR * RINGS / 2,
            Domain::Quads => 3 * (4 * STRIP + 2 * CELLS * CELLS),
        }
    }

    /// Places the patch's vertex number `vertex`, from its factors.
    pub fn point(self, b: &mut Builder, factors: &[Value], vertex: Value) -> DomainPoint {
        let (outer, inner) = factors.split_at(factors.len() / 2 + 1);
        let (mut exists, point) = if self.domain == Domain::Isolines {
            self.isoline(b, outer, vertex)
        } else {
            let (triangle, mut corner) = divide(b, vertex, 3);
            if self.is_counter_clockwise {
                let swapped = [0, 2, 1].map(|corner| b.u32(corner));
                corner = pick(b, corner, &swapped);
            }
            let (outer, inner, is_undivided) = self.edges(b, outer, inner);
            match self.domain {
                Domain::Quads => quad(b, &outer, [inner[0], inner[1]], is_undivided, triangle, corner),
                _ => concentric(b, &outer, inner[0], triangle, corner),
            }
        };
        let [zero, unit] = [0.0, 1.0 / ONE as f32].map(|value| b.f32(value));
        for &factor in outer {
            let is_kept = b.flt(zero, factor);
            exists = b.and(exists, is_kept);
        }
        let [u, v] = point.map(|fixed| {
            let scaled = b.u_to_f(fixed);
            b.fmul(scaled, unit)
        });
        DomainPoint { exists, u, v }
    }

    /// The outer and inner edges, and whether each is one segment. If not, there must be an interior.
    fn edges(self, b: &mut Builder, outer: &[Value], inner: &[Value]) -> (Vec<Edge>, Vec<Edge>, Value) {
        let [one, above_one] = [1.0, 1.0_f32.next_up()].map(|value| b.f32(value));
        let largest = outer.iter().chain(inner).fold(one, |largest, &factor| b.fmax(largest, factor));
        let is_undivided = if self.spacing == Spacing::Even { b.bool(false) } else { b.fle(largest, one) };
        let least_inner = b.select(is_undivided, one, above_one);
        let outer = outer.iter().map(|&factor| Edge::new(b, self.spacing, factor, one)).collect();
        let inner = inner.iter().map(|&factor| Edge::new(b, self.spacing, factor, least_inner)).collect();
        (outer, inner, is_undivided)
    }

    /// The factors are the segments of a line, and then the number of lines.
    fn isoline(self, b: &mut Builder, factors: &[Value], vertex: Value) -> (Value, [Value; 2]) {
        let one = b.f32(1.0);
        let along = Edge::new(b, self.spacing, factors[0], one);
        let across = Edge::new(b, Spacing::Equal, factors[1], one);
        let (primitive, end) = divide(b, vertex, 2);
        let (line, segment) = divide(b, primitive, MAX_FACTOR);
        let [has_line, has_segment] = [b.ult(line, across.segments), b.ult(segment, along.segments)];
        let index = b.iadd(segment, end);
        (b.and(has_line, has_segment), [along.position(b, index), across.position(b, line)])
    }
}

fn pick(b: &mut Builder, index: Value, choices: &[Value]) -> Value {
    (1..).zip(&choices[1..]).fold(choices[0], |chosen, (number, &choice)| {
        let is_this = b.ieq_imm(index, number);
        b.select(is_this, choice, chosen)
    })
}

/// A corner of one of the triangles that join an edge to the parallel one on its left.
struct Stitch {
    exists: Value,
    is_inner: Value,
    /// The point's number along its edge.
    index: Value,
}

impl Stitch {
    /// Each triangle advances along one edge, and the two advance as evenly as they can.
    fn new(b: &mut Builder, [outer, inner]: [Value; 2], triangle: Value, corner: Value) -> Self {
        let total = b.iadd(outer, inner);
        let half = b.shr_imm(total, 1);
        let next = b.iadd_imm(triangle, 1);
        let [before, after] = [triangle, next].map(|steps| {
            let scaled = b.imul(steps, outer);
            let rounded = b.iadd(scaled, half);
            b.udiv(rounded, total)
        });
        let advances_inner = b.ieq(before, after);
        let inner_before = b.isub(triangle, before);
        let inner_after = b.iadd_imm(inner_before, 1);
        let second = b.select(advances_inner, inner_after, after);
        let [no, yes] = [b.bool(false), b.bool(true)];
        Self {
            exists: b.ult(triangle, total),
            is_inner: pick(b, corner, &[no, advances_inner, yes]),
            index: pick(b, corner, &[before, second, inner_before]),
        }
    }
}

/// A triangle patch is rings within rings, each two segments a side shorter than the last.
fn concentric(
    b: &mut Builder,
    outer: &[Edge],
    inner: Edge,
    triangle: Value,
    corner: Value,
) -> (Value, [Value; 2]) {
    let (strip, slot) = divide(b, triangle, RING_PAIR);
    let (pair, side) = divide(b, strip, 3);
    let [zero, strip_length, last_ring] = [0, STRIP, RINGS - 1].map(|value| b.u32(value));
    let shrinkage = b.imul_imm(pair, 4);
    let first_slots = b.isub(strip_length, shrinkage);
    let is_first = b.ult(slot, first_slots);
    let [partner, partner_slot] = [b.isub(last_ring, pair), b.isub(slot, first_slots)];
    let [ring, slot] = [b.select(is_first, pair, partner), b.select(is_first, slot, partner_slot)];

    let border = Edge::pick(b, side, outer);
    let edge_of = |b: &mut Builder, ring: Value| {
        let is_border = b.ieq_imm(ring, 0);
        let edge = Edge::select(b, is_border, border, inner);
        let lost = b.shl_imm(ring, 1);
        (edge, b.isub(edge.segments, lost))
    };
    let next_ring = b.iadd_imm(ring, 1);
    let lengths = [edge_of(b, ring).1, edge_of(b, next_ring).1];
    let stitch = Stitch::new(b, lengths, slot, corner);
    let has_next_ring = b.sle(zero, lengths[1]);
    let is_in_strip = b.and(has_next_ring, stitch.exists);

    // An odd count leaves one triangle in the middle, made of the start of each side.
    let is_middle = b.ieq_imm(lengths[1], u32::MAX);
    let place = b.or(side, slot);
    let is_first_place = b.ieq_imm(place, 0);
    let exists = b.select(is_middle, is_first_place, is_in_strip);
    let stitched_ring = b.select(stitch.is_inner, next_ring, ring);
    let [ring, side, index] = [(ring, stitched_ring), (corner, side), (zero, stitch.index)]
        .map(|(middle, stitched)| b.select(is_middle, middle, stitched));

    let (edge, length) = edge_of(b, ring);
    let reach = inner.position(b, ring);
    let half_depth = b.udiv_imm(reach, 3);
    let depth = b.shl_imm(half_depth, 1);
    let along = b.iadd(ring, index);
    let along = edge.position(b, along);
    let towards = b.isub(along, half_depth);
    let whole = b.u32(ONE);
    let room = b.isub(whole, depth);
    // A ring's corners are exactly symmetric, so that both sides that meet there agree.
    let [is_start, is_end] = [b.ieq_imm(index, 0), b.ieq(index, length)];
    let at_end = b.isub(room, depth);
    let towards = b.select(is_end, at_end, towards);
    let towards = b.select(is_start, depth, towards);
    let away = b.isub(room, towards);
    let is_centre = b.and(is_start, is_end);
    let away = b.select(is_centre, depth, away);
    (exists, [pick(b, side, &[depth, towards, away]), pick(b, side, &[away, depth, towards])])
}

/// A quad patch is a grid, joined to each of the four outer edges by a strip.
fn quad(
    b: &mut Builder,
    outer: &[Edge],
    inner: [Edge; 2],
    is_undivided: Value,
    triangle: Value,
    corner: Value,
) -> (Value, [Value; 2]) {
    let is_strip = b.ult_imm(triangle, 4 * STRIP);
    let (in_strip, strip_point) = quad_strip(b, outer, inner, triangle, corner);
    let in_strip = b.and_not(in_strip, is_undivided);

    let in_grid = b.iadd_imm(triangle, (4 * STRIP).wrapping_neg());
    let (cell, half) = divide(b, in_grid, 2);
    let (row, column) = divide(b, cell, CELLS);
    let has_margin = b.not(is_undivided);
    let margin = b.bool_to_word(has_margin);
    let mut exists = b.bool(true);
    // Bit 3 × half + corner says whether that corner is on the cell's far side.
    let bit = b.imul_imm(half, 3);
    let bit = b.iadd(bit, corner);
    let grid_point = [(column, inner[0], 0b010_110), (row, inner[1], 0b110_100)].map(|(cell, edge, far)| {
        let near = b.iadd(cell, margin);
        let end = b.isub(edge.segments, margin);
        let is_inside = b.ult(near, end);
        exists = b.and(exists, is_inside);
        let far = b.u32(far);
        let far = b.shr(far, bit);
        let far = b.and_imm(far, 1);
        let index = b.iadd(near, far);
        edge.position(b, index)
    });
    (
        b.select(is_strip, in_strip, exists),
        [0, 1].map(|axis| b.select(is_strip, strip_point[axis], grid_point[axis])),
    )
}

/// The sides are u = 0, v = 0, u = 1 and v = 1.
fn quad_strip(
    b: &mut Builder,
    outer: &[Edge],
    [u, v]: [Edge; 2],
    triangle: Value,
    corner: Value,
) -> (Value, [Value; 2]) {
    let (side, slot) = divide(b, triangle, STRIP);
    let border = Edge::pick(b, side, outer);
    let axis = b.and_imm(side, 1);
    let [parallel, crossing] = [Edge::pick(b, axis, &[v, u]), Edge::pick(b, axis, &[u, v])];
    let inner_length = b.iadd_imm(parallel.segments, 2_u32.wrapping_neg());
    let stitch = Stitch::new(b, [border.segments, inner_length], slot, corner);
    let edge = Edge::select(b, stitch.is_inner, parallel, border);
    let inset = b.bool_to_word(stitch.is_inner);
    let index = b.iadd(stitch.index, inset);
    let [along, depth] = [edge.position(b, index), crossing.position(b, inset)];
    let whole = b.u32(ONE);
    let [back, height] = [b.isub(whole, along), b.isub(whole, depth)];
    (
        stitch.exists,
        [pick(b, side, &[depth, along, height, back]), pick(b, side, &[back, depth, along, height])],
    )
}
