//! Checks whole patches, which the builder's folding evaluates, against Vulkan's rules.

use std::collections::{BTreeMap, BTreeSet};

use shaderlift_ir::{Builder, Function};

use super::{Domain, ONE, Spacing, Tessellator};

const TRIANGLES: Tessellator = Tessellator {
    domain: Domain::Triangles,
    spacing: Spacing::Equal,
    makes_points: false,
    is_counter_clockwise: false,
};
const QUADS: Tessellator = Tessellator { domain: Domain::Quads, ..TRIANGLES };
const ISOLINES: Tessellator = Tessellator { domain: Domain::Isolines, ..TRIANGLES };
const WHOLE: i64 = ONE as i64;

type Point = [i64; 2];

fn primitives<const CORNERS: usize>(tessellator: Tessellator, factors: &[f32]) -> Vec<[Point; CORNERS]> {
    assert_eq!(tessellator.factor_count() as usize, factors.len());
    let mut function = Function::new(32);
    let mut b = Builder::new(&mut function);
    let factors: Vec<_> = factors.iter().map(|&factor| b.f32(factor)).collect();
    let mut place = |vertex: u32| {
        let vertex = b.u32(vertex);
        let point = tessellator.point(&mut b, &factors, vertex);
        let fixed = |value| (f32::from_bits(b.function.word(value).unwrap()) * ONE as f32) as i64;
        (b.function.word(point.exists).unwrap() != 0).then(|| [fixed(point.u), fixed(point.v)])
    };
    let firsts = (0..tessellator.vertices_per_patch()).step_by(CORNERS);
    let corners = |first: u32| {
        place(first).map(|_| std::array::from_fn(|corner| place(first + corner as u32).unwrap()))
    };
    firsts.filter_map(corners).collect()
}

fn doubled_area([a, b, c]: [Point; 3]) -> i64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1])
}

/// Checks that the triangles tile the domain with no crack, and gives their count and the border's segments.
fn tile(tessellator: Tessellator, factors: &[f32]) -> (usize, usize) {
    let triangles = primitives::<3>(tessellator, factors);
    let sign = if tessellator.is_counter_clockwise { -1 } else { 1 };
    assert!(triangles.iter().all(|&triangle| sign * doubled_area(triangle) >= 0));
    let area: i64 = triangles.iter().copied().map(doubled_area).sum();
    assert_eq!(sign * area, WHOLE * WHOLE * if tessellator.domain == Domain::Quads { 2 } else { 1 });
    let mut unmatched = BTreeMap::new();
    for [a, b, c] in &triangles {
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *unmatched.entry((from.min(to), from.max(to))).or_insert(0) += from.cmp(to) as i32;
        }
    }
    (triangles.len(), unmatched.values().filter(|&&count| count != 0).count())
}

#[test]
fn triangles_tile_their_domain() {
    assert_eq!(tile(TRIANGLES, &[1.0; 4]), (1, 3));
    assert_eq!(tile(TRIANGLES, &[4.0, 0.5, 5.5, 1.0]), (11, 11));
    assert_eq!(
        tile(Tessellator { is_counter_clockwise: true, ..TRIANGLES }, &[4.0, 1.0, 6.0, 5.0]),
        (11 + 9 + 12 + 1, 11)
    );
    assert_eq!(
        tile(Tessellator { spacing: Spacing::Odd, ..TRIANGLES }, &[1.5, 3.0, 3.5, 4.2]),
        (11 + 9 + 12 + 1, 11)
    );
    assert_eq!(tile(Tessellator { spacing: Spacing::Even, ..TRIANGLES }, &[99.0; 4]), (6144, 192));
}

#[test]
fn quads_tile_their_domain() {
    assert_eq!(tile(QUADS, &[1.0; 6]), (2, 4));
    assert_eq!(
        tile(Tessellator { is_counter_clockwise: true, ..QUADS }, &[1.0, 2.0, 3.0, 4.0, 1.0, 5.0]),
        (10 + 6, 10)
    );
    assert_eq!(
        tile(Tessellator { spacing: Spacing::Even, ..QUADS }, &[1.0, 2.5, 7.0, 4.0, 4.5, 3.0]),
        (18 + 12 + 16, 18)
    );
    assert_eq!(tile(QUADS, &[64.0; 6]), (8192, 256));
}

#[test]
fn each_outer_factor_divides_its_own_edge() {
    let points_on = |triangles: &[[Point; 3]], is_on: fn(Point) -> bool| {
        triangles.iter().flatten().filter(|&&point| is_on(point)).collect::<BTreeSet<_>>().len()
    };
    let triangles = primitives(TRIANGLES, &[2.0, 3.0, 4.0, 2.0]);
    let edges: [fn(Point) -> bool; 3] = [|[u, _]| u == 0, |[_, v]| v == 0, |[u, v]| u + v == WHOLE];
    assert_eq!(edges.map(|edge| points_on(&triangles, edge)), [3, 4, 5]);
    let quads = primitives(QUADS, &[2.0, 3.0, 4.0, 5.0, 2.0, 2.0]);
    let edges: [fn(Point) -> bool; 4] =
        [|[u, _]| u == 0, |[_, v]| v == 0, |[u, _]| u == WHOLE, |[_, v]| v == WHOLE];
    assert_eq!(edges.map(|edge| points_on(&quads, edge)), [3, 4, 5, 6]);
}

#[test]
fn isolines_leave_out_the_last_line() {
    let half = WHOLE / 2;
    let expected = [[[0, 0], [half, 0]], [[half, 0], [WHOLE, 0]]];
    assert_eq!(primitives::<2>(ISOLINES, &[2.0, 1.0]), expected);
}

#[test]
fn an_outer_factor_that_is_not_positive_drops_the_patch() {
    assert!(primitives::<3>(TRIANGLES, &[2.0, 0.0, 2.0, 2.0]).is_empty());
    assert!(primitives::<2>(ISOLINES, &[2.0, f32::NAN]).is_empty());
}
