//! Cuts a triangle down to the view volume and the clip distances.

use super::{Corner, Rasteriser};

/// Keeps points away from the eye, where projection divides by zero.
const LEAST_W: f64 = 1e-30;
const PLANES: usize = 15;

#[derive(Clone, Copy)]
struct Point {
    position: [f64; 4],
    /// Not negative on the side of each plane that is kept.
    distances: [f64; PLANES],
}

/// The clip positions of the convex polygon that is left, which may be empty.
pub(super) fn polygon(rasteriser: &Rasteriser, corners: &[Corner; 3]) -> impl Iterator<Item = [f64; 4]> {
    let mut points: Vec<Point> = corners.iter().map(|corner| Point::new(rasteriser, corner)).collect();
    for plane in 0..PLANES {
        let is_kept = |point: &Point| point.distances[plane] >= 0.0;
        if points.iter().all(is_kept) {
            continue;
        }
        let mut kept = Vec::with_capacity(points.len() + 1);
        for (point, next) in points.iter().zip(points.iter().cycle().skip(1)) {
            match (is_kept(point), is_kept(next)) {
                (true, true) => kept.push(*point),
                (true, false) => kept.extend([*point, point.towards(next, plane)]),
                (false, true) => kept.push(next.towards(point, plane)),
                (false, false) => {}
            }
        }
        points = kept;
    }
    points.into_iter().map(|point| point.position)
}

impl Point {
    fn new(rasteriser: &Rasteriser, corner: &Corner) -> Self {
        let position = corner.position.map(f64::from);
        let [x, y, z, w] = position;
        let near = rasteriser.near.map_or(0.0, |near| z - f64::from(near) * w);
        let far = if rasteriser.clips_far { w - z } else { 0.0 };
        let mut distances = [0.0; PLANES];
        distances[..7].copy_from_slice(&[near, far, w + x, w - x, w + y, w - y, w - LEAST_W]);
        distances[7..].copy_from_slice(&corner.clip_distances.map(f64::from));
        Point { position, distances }
    }

    /// Where the edge to a point outside crosses a plane. Starting from the inside gives the same point to both
    /// triangles that share the edge.
    fn towards(&self, outside: &Point, plane: usize) -> Point {
        let fraction = self.distances[plane] / (self.distances[plane] - outside.distances[plane]);
        let mix = |from: f64, to: f64| from + (to - from) * fraction;
        Point {
            position: std::array::from_fn(|axis| mix(self.position[axis], outside.position[axis])),
            distances: std::array::from_fn(|index| mix(self.distances[index], outside.distances[index])),
        }
    }
}
