//! Turns triangles into quads of pixels by Vulkan's rules, with one sample at each pixel's centre.

mod clip;
mod targets;

pub(crate) use targets::{DepthTest, Targets};

/// Window coordinates are snapped to this fraction of a pixel.
const SUBPIXELS: i64 = 256;

/// What the rasteriser needs of a vertex.
#[derive(Clone, Copy, Debug, Default)]
pub struct Corner {
    /// In clip space.
    pub position: [f32; 4],
    /// What is drawn lies where none of these is negative.
    pub clip_distances: [f32; 8],
    /// A primitive is dropped if one of these is negative at all its corners.
    pub cull_distances: [f32; 8],
}

#[derive(Clone, Copy, Debug)]
pub struct Rasteriser {
    pub size: [u32; 2],
    /// A window coordinate is `scale * clip / w + offset`.
    pub scale: [f32; 3],
    pub offset: [f32; 3],
    /// Whether triangles that look clockwise, with the first row on top, face the front.
    pub front_is_clockwise: bool,
    /// Whether back faces are dropped, and whether front faces are.
    pub culls: [bool; 2],
    /// The near plane is at this multiple of w. `None` does not clip there.
    pub near: Option<f32>,
    pub clips_far: bool,
}

/// Two rows of two pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quad {
    /// The top left pixel, at even coordinates.
    pub origin: [u32; 2],
    /// Bits for top left, top right, bottom left and bottom right.
    pub covered: u8,
}

impl Quad {
    pub fn pixel(self, index: usize) -> [u32; 2] {
        [self.origin[0] + (index as u32 & 1), self.origin[1] + (index as u32 >> 1 & 1)]
    }
}

/// A triangle at one pixel, which need not be inside it.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// The weights of the second and third corners.
    pub perspective: [f32; 2],
    /// The same, linear in the window.
    pub linear: [f32; 2],
    pub depth: f32,
    /// Clip w.
    pub w: f32,
}

/// A triangle that has survived clipping and culling.
pub struct Triangle {
    pub is_front: bool,
    /// What clipping left, in subpixels.
    outline: Vec<[i64; 2]>,
    /// For each corner, the plane over the window of its weight divided by w.
    planes: [[f64; 3]; 3],
    /// For each corner, its window depth times w, and w.
    depths: [[f64; 2]; 3],
}

impl Rasteriser {
    /// What draws a point, a line or a triangle. Each comes with the corners whose attributes it takes.
    pub fn triangles(&self, corners: &[Corner], point_size: f32) -> Vec<(Triangle, [usize; 3])> {
        // Points and lines are drawn as rectangles, which face the front.
        let (ends, displacements) = match *corners {
            [a, b, c] => return Vec::from_iter(self.set_up([a, b, c]).map(|triangle| (triangle, [0, 1, 2]))),
            [from, to] => {
                let [x, y] = self.line_normal([from, to], 1.0);
                ([0, 0, 1, 1], [[x, y], [-x, -y], [-x, -y], [x, y]])
            }
            _ => {
                let radius = point_size / 2.0;
                ([0; 4], [[-radius, radius], [-radius, -radius], [radius, -radius], [radius, radius]])
            }
        };
        let unculled = Rasteriser { culls: [false; 2], ..*self };
        let half = |half: [usize; 3]| {
            let moved = half.map(|index| self.displace(corners[ends[index]], displacements[index]));
            Some((Triangle { is_front: true, ..unculled.set_up(moved)? }, half.map(|index| ends[index])))
        };
        [[0, 1, 2], [0, 2, 3]].into_iter().filter_map(half).collect()
    }

    pub fn set_up(&self, corners: [Corner; 3]) -> Option<Triangle> {
        let is_culled = (0..8).any(|index| corners.iter().all(|corner| corner.cull_distances[index] < 0.0));
        if is_culled || !corners.iter().flat_map(|corner| corner.position).all(f32::is_finite) {
            return None;
        }
        let snap = |clipped: [f64; 4]| {
            let [x, y, _, w] = self.to_window(clipped);
            [x, y].map(|scaled| ((scaled / w).clamp(-1e6, 1e6) * SUBPIXELS as f64).round_ties_even() as i64)
        };
        let mut outline: Vec<[i64; 2]> = clip::polygon(self, &corners).map(snap).collect();
        let area: i64 = fan(&outline).map(|[a, b, c]| side(a, b, c)).sum();
        let is_front = (area > 0) == self.front_is_clockwise;
        if area == 0 || self.culls[usize::from(is_front)] {
            return None;
        }
        if area < 0 {
            outline.reverse();
        }
        // The planes are the rows of the inverse of the matrix whose columns are (x, y, w). They need no
        // division by w, so they hold for corners behind the eye too.
        let window = corners.map(|corner| self.to_window(corner.position.map(f64::from)));
        let cofactors: [[f64; 3]; 3] = std::array::from_fn(|index| {
            let ([ax, ay, _, aw], [bx, by, _, bw]) = (window[(index + 1) % 3], window[(index + 2) % 3]);
            [ay * bw - aw * by, aw * bx - ax * bw, ax * by - ay * bx]
        });
        let determinant: f64 = (0..3).map(|index| cofactors[index][2] * window[index][3]).sum();
        let planes = cofactors.map(|row| row.map(|cofactor| cofactor / determinant));
        (determinant != 0.0).then_some(Triangle {
            is_front,
            outline,
            planes,
            depths: window.map(|[_, _, z, w]| [z, w]),
        })
    }

    /// Window coordinates, still multiplied by w.
    fn to_window(self, clip: [f64; 4]) -> [f64; 4] {
        let axis =
            |axis: usize| f64::from(self.scale[axis]) * clip[axis] + f64::from(self.offset[axis]) * clip[3];
        [axis(0), axis(1), axis(2), clip[3]]
    }

    /// Every quad of the triangle's bounding box, covered or not, row by row.
    pub fn quads<'t>(&self, triangle: &'t Triangle) -> impl Iterator<Item = Quad> + use<'t> {
        let size = self.size;
        let [columns, rows] = [0, 1].map(|axis| {
            let pixels = triangle.outline.iter().map(|point| point[axis] / SUBPIXELS);
            let (least, most) =
                pixels.fold((i64::MAX, -1), |(least, most), at| (least.min(at), most.max(at)));
            let limit = |pixel: i64| pixel.clamp(0, size[axis].into()) as u32;
            (limit(least) & !1..limit(most + 1)).step_by(2)
        });
        rows.flat_map(move |y| columns.clone().map(move |x| [x, y])).map(move |origin| {
            let mut quad = Quad { origin, covered: 0 };
            for index in 0..4 {
                let [x, y] = quad.pixel(index);
                quad.covered |= u8::from(x < size[0] && y < size[1] && triangle.covers([x, y])) << index;
            }
            quad
        })
    }

    /// Moves a corner by a distance in pixels.
    pub fn displace(&self, mut corner: Corner, pixels: [f32; 2]) -> Corner {
        for (axis, distance) in pixels.into_iter().enumerate() {
            corner.position[axis] += distance / self.scale[axis] * corner.position[3];
        }
        corner
    }

    /// The displacement from a line to one long side of the rectangle that draws it.
    pub fn line_normal(&self, [from, to]: [Corner; 2], width: f32) -> [f32; 2] {
        let [from, to] = [from.position, to.position];
        let [x, y] = [0, 1].map(|axis| (to[axis] * from[3] - from[axis] * to[3]) * self.scale[axis]);
        [-y, x].map(|component| component / (x * x + y * y).sqrt() * width / 2.0)
    }
}

impl Triangle {
    /// A centre that lies on an edge is covered only if that is a top or a left edge.
    pub(crate) fn covers(&self, pixel: [u32; 2]) -> bool {
        let centre = pixel.map(|coordinate| i64::from(coordinate) * SUBPIXELS + SUBPIXELS / 2);
        let inside = |from: [i64; 2], to: [i64; 2]| {
            let is_top_or_left = to[1] < from[1] || to[1] == from[1] && to[0] > from[0];
            side(from, to, centre) + i64::from(is_top_or_left) > 0
        };
        fan(&self.outline).any(|[a, b, c]| inside(a, b) && inside(b, c) && inside(c, a))
    }

    pub fn sample(&self, pixel: [u32; 2]) -> Sample {
        self.sample_at(pixel.map(|coordinate| f64::from(coordinate) + 0.5))
    }

    /// At any point of the window.
    pub fn sample_at(&self, [x, y]: [f64; 2]) -> Sample {
        let weights = self.planes.map(|[a, b, c]| a * x + b * y + c);
        let w = 1.0 / weights.iter().sum::<f64>();
        Sample {
            perspective: [1, 2].map(|corner| (weights[corner] * w) as f32),
            linear: [1, 2].map(|corner| (weights[corner] * self.depths[corner][1]) as f32),
            depth: weights.iter().zip(self.depths).map(|(weight, [z, _])| weight * z).sum::<f64>() as f32,
            w: w as f32,
        }
    }
}

fn fan(outline: &[[i64; 2]]) -> impl Iterator<Item = [[i64; 2]; 3]> {
    outline.windows(2).skip(1).map(|pair| [outline[0], pair[0], pair[1]])
}

/// Twice the area of a triangle: positive if it looks clockwise with the first row on top.
fn side(a: [i64; 2], b: [i64; 2], c: [i64; 2]) -> i64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

#[cfg(test)]
mod tests;
