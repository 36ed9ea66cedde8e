//! The faces of a cube map, in the order +x, -x, +y, -y, +z, -z.

use super::{Texel, Texture};
use crate::Result;

/// For each face, the axis and sign of its normal, then of its two coordinates.
const FRAMES: [[(usize, f32); 3]; 6] = [
    [(0, 1.0), (2, -1.0), (1, -1.0)],
    [(0, -1.0), (2, 1.0), (1, -1.0)],
    [(1, 1.0), (0, 1.0), (2, 1.0)],
    [(1, -1.0), (0, 1.0), (2, -1.0)],
    [(2, 1.0), (0, 1.0), (1, -1.0)],
    [(2, -1.0), (0, -1.0), (1, -1.0)],
];

/// The direction of a point on a face, whose coordinates run from 0 to 1.
pub fn direction(face: u32, [s, t]: [f32; 2]) -> [f32; 3] {
    let mut direction = [0.0; 3];
    for ((axis, sign), length) in
        FRAMES[face as usize % 6].into_iter().zip([1.0, 2.0 * s - 1.0, 2.0 * t - 1.0])
    {
        direction[axis] = sign * length;
    }
    direction
}

/// The face that a direction points at.
pub fn face(direction: [f32; 3]) -> u32 {
    let facing = |face: &u32| FRAMES[*face as usize][0].1 * direction[FRAMES[*face as usize][0].0];
    (0..6).max_by(|a, b| facing(a).total_cmp(&facing(b))).unwrap_or(0)
}

/// How the coordinates on its face change with a direction.
pub fn gradient(direction: [f32; 3], change: [f32; 3]) -> [f32; 3] {
    let frame = FRAMES[face(direction) as usize];
    let [[major, s, t], [outwards, ds, dt]] =
        [direction, change].map(|vector| frame.map(|(axis, sign)| sign * vector[axis]));
    [ds - s / major * outwards, dt - t / major * outwards, 0.0].map(|along| along / major * 0.5)
}

/// Where a direction meets the plane of a face.
pub fn project(face: u32, direction: [f32; 3]) -> [f32; 2] {
    let [major, s, t] = FRAMES[face as usize % 6].map(|(axis, sign)| sign * direction[axis]);
    [s, t].map(|coordinate| coordinate / major.abs() * 0.5 + 0.5)
}

/// Reads a texel that may lie over the edge of its face. A corner is the mean of the three that meet there.
pub(super) fn seamless_texel(
    texture: &mut dyn Texture,
    level: u32,
    [x, y, layer]: [i64; 3],
) -> Result<Texel> {
    let size = texture.size(level);
    let (inner_x, inner_y) = (x.clamp(0, i64::from(size[0]) - 1), y.clamp(0, i64::from(size[1]) - 1));
    let is_corner = x != inner_x && y != inner_y && !texture.holds_integers();
    let mut read = |x: i64, y: i64| {
        let layer = layer as u32;
        let centre = [(x as f32 + 0.5) / size[0] as f32, (y as f32 + 0.5) / size[1] as f32];
        let direction = direction(layer, centre);
        let face = face(direction);
        let [s, t] = project(face, direction);
        let position = [(s * size[0] as f32) as u32, (t * size[1] as f32) as u32, layer - layer % 6 + face];
        texture.texel(level, std::array::from_fn(|axis| position[axis].min(size[axis] - 1)))
    };
    if !is_corner {
        return read(x, y);
    }
    let meeting = [read(inner_x, inner_y)?, read(x, inner_y)?, read(inner_x, y)?];
    let sum = |component: usize| meeting.iter().map(|texel| f32::from_bits(texel[component])).sum::<f32>();
    Ok(std::array::from_fn(|component| (sum(component) / 3.0).to_bits()))
}
