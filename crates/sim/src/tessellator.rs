//! Subdivides a patch as the Vulkan specification describes.
//!
//! The specification leaves open how neighbouring rings are joined into triangles, and where fractional spacing
//! puts its two short segments, so hardware may differ there.

use smallvec::{SmallVec, smallvec};

const MAX_LEVEL: f32 = 64.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Domain {
    Isolines,
    Triangles,
    Quads,
}

impl Domain {
    /// How many outer and inner levels a patch has.
    pub fn levels(self) -> (usize, usize) {
        match self {
            Self::Isolines => (2, 0),
            Self::Triangles => (3, 1),
            Self::Quads => (4, 2),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spacing {
    Equal,
    PowerOfTwo,
    FractionalOdd,
    FractionalEven,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Tessellator {
    pub domain: Domain,
    pub spacing: Spacing,
    /// With u to the right and v downwards.
    pub clockwise: bool,
    /// Whether each point is a primitive, in place of the lines or triangles.
    pub point_mode: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Mesh {
    /// The (u, v) of each point, once.
    pub points: Vec<[f32; 2]>,
    pub primitives: Vec<SmallVec<[u32; 3]>>,
}

/// One side of a ring, clockwise: each point, with how far along the patch's edge it lies.
type Side = Vec<(u32, f32)>;

impl Tessellator {
    pub fn run(&self, outer: &[f32], inner: &[f32]) -> Mesh {
        let mut builder =
            Builder { mesh: Mesh::default(), numbers: Default::default(), clockwise: self.clockwise };
        if outer.iter().all(|&level| level > 0.0) {
            match self.domain {
                Domain::Isolines => {
                    builder.isolines(&Spacing::Equal.divide(outer[0]), &self.spacing.divide(outer[1]))
                }
                Domain::Triangles | Domain::Quads => self.surface(&mut builder, outer, inner),
            }
        }
        let mut mesh = builder.mesh;
        if self.point_mode {
            mesh.primitives = (0..mesh.points.len() as u32).map(|point| smallvec![point]).collect();
        }
        mesh
    }

    fn surface(&self, builder: &mut Builder, outer: &[f32], inner: &[f32]) {
        let outer: Vec<Vec<f32>> = outer.iter().map(|&level| self.spacing.divide(level)).collect();
        let is_whole = |level: &f32| self.spacing.divide(*level).len() == 2;
        // Unless nothing at all is divided, an inner level of one counts as a little more.
        let least = if outer.iter().all(|stops| stops.len() == 2) && inner.iter().all(is_whole) {
            1.0
        } else {
            1.0001
        };
        let inner: Vec<Vec<f32>> = inner.iter().map(|level| self.spacing.divide(level.max(least))).collect();
        match self.domain {
            Domain::Triangles => builder.triangles(&outer, &inner[0]),
            _ => builder.quads(&outer, &inner[0], &inner[1]),
        }
    }
}

impl Spacing {
    /// The stops, from 0 to 1, that a level puts on an edge. They are exactly symmetric, so that patches which
    /// run along an edge in opposite directions meet.
    fn divide(self, level: f32) -> Vec<f32> {
        let level = if level >= 1.0 { level.min(MAX_LEVEL) } else { 1.0 };
        let (count, level) = match self {
            Self::Equal => (level.ceil() as usize, level.ceil()),
            Self::PowerOfTwo => {
                let count = (level.ceil() as usize).next_power_of_two();
                (count, count as f32)
            }
            Self::FractionalOdd => {
                (level.min(MAX_LEVEL - 1.0).ceil() as usize | 1, level.min(MAX_LEVEL - 1.0))
            }
            Self::FractionalEven => ((level.ceil() as usize).next_multiple_of(2), level.max(2.0)),
        };
        // The last segment of each half is the short one.
        let shortfall = (count as f32 - level) / 2.0;
        let from_start = |index: usize| {
            let distance = index as f32 - if index == count / 2 { shortfall } else { 0.0 };
            (distance / level * 65536.0).round() / 65536.0
        };
        (0..=count)
            .map(|index| if index <= count / 2 { from_start(index) } else { 1.0 - from_start(count - index) })
            .collect()
    }
}

struct Builder {
    mesh: Mesh,
    numbers: rustc_hash::FxHashMap<[u32; 2], u32>,
    clockwise: bool,
}

impl Builder {
    fn point(&mut self, point: [f32; 2]) -> u32 {
        *self.numbers.entry(point.map(f32::to_bits)).or_insert_with(|| {
            self.mesh.points.push(point);
            self.mesh.points.len() as u32 - 1
        })
    }

    /// Takes its corners clockwise.
    fn triangle(&mut self, [a, b, c]: [u32; 3]) {
        self.mesh.primitives.push(if self.clockwise { smallvec![a, b, c] } else { smallvec![a, c, b] });
    }

    fn side(&mut self, stops: &[f32], place: impl Fn(f32) -> [f32; 2]) -> Side {
        stops.iter().map(|&stop| (self.point(place(stop)), stop)).collect()
    }

    /// Fills the strip between a side and the one inside it, always taking the segment that comes first.
    fn stitch(&mut self, mut outer: &[(u32, f32)], mut inner: &[(u32, f32)]) {
        while outer.len() > 1 || inner.len() > 1 {
            let middle = |side: &[(u32, f32)]| side.get(1).map_or(f32::INFINITY, |next| side[0].1 + next.1);
            if middle(outer) <= middle(inner) {
                self.triangle([outer[0].0, outer[1].0, inner[0].0]);
                outer = &outer[1..];
            } else {
                self.triangle([outer[0].0, inner[1].0, inner[0].0]);
                inner = &inner[1..];
            }
        }
    }

    fn isolines(&mut self, lines: &[f32], stops: &[f32]) {
        for &v in &lines[..lines.len() - 1] {
            let line = self.side(stops, |u| [u, v]);
            self.mesh.primitives.extend(line.windows(2).map(|pair| smallvec![pair[0].0, pair[1].0]));
        }
    }

    fn triangles(&mut self, outer: &[Vec<f32>], inner: &[f32]) {
        // The sides on which u, v and w are least, each `inset` from its edge. A ring's corner lies where the
        // perpendiculars from two edges' stops meet, which makes the inset two thirds of the stop.
        let ring = |builder: &mut Self, stops: [&[f32]; 3], start: f32| -> [Side; 3] {
            let inset = start * 2.0 / 3.0;
            let rising = move |stop: f32| if stop == start { inset } else { stop - inset / 2.0 };
            let falling = move |stop: f32| rising(1.0 - stop);
            [
                builder.side(stops[0], |stop| [inset, falling(stop)]),
                builder.side(stops[1], |stop| [rising(stop), inset]),
                builder.side(stops[2], |stop| [falling(stop), rising(stop)]),
            ]
        };
        let mut sides = ring(self, [&outer[0], &outer[1], &outer[2]], 0.0);
        let mut stops = inner;
        while let [_, rest @ .., _] = stops
            && let Some(&start) = rest.first()
        {
            let next = ring(self, [rest; 3], start);
            sides.iter().zip(&next).for_each(|(outer, inner)| self.stitch(outer, inner));
            (sides, stops) = (next, rest);
        }
        if stops.len() == 2 {
            self.triangle(sides.map(|side| side[0].0));
        }
    }

    fn quads(&mut self, outer: &[Vec<f32>], us: &[f32], vs: &[f32]) {
        let is_divided = us.len() > 2;
        let [us, vs] =
            [us, vs].map(|stops| &stops[usize::from(is_divided)..stops.len() - usize::from(is_divided)]);
        let ring = |builder: &mut Self, stops: [&[f32]; 4], [left, top]: [f32; 2]| -> [Side; 4] {
            [
                builder.side(stops[0], |stop| [left, 1.0 - stop]),
                builder.side(stops[1], |stop| [stop, top]),
                builder.side(stops[2], |stop| [1.0 - left, stop]),
                builder.side(stops[3], |stop| [1.0 - stop, 1.0 - top]),
            ]
        };
        if is_divided {
            let edges = ring(self, [&outer[0], &outer[1], &outer[2], &outer[3]], [0.0; 2]);
            let inside = ring(self, [vs, us, vs, us], [us[0], vs[0]]);
            edges.iter().zip(&inside).for_each(|(outer, inner)| self.stitch(outer, inner));
        }
        for rows in vs.windows(2) {
            if us.len() > 1 {
                let [top, bottom] = [rows[0], rows[1]].map(|v| self.side(us, |u| [u, v]));
                self.stitch(&top, &bottom);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SPACINGS: [Spacing; 4] =
        [Spacing::Equal, Spacing::PowerOfTwo, Spacing::FractionalOdd, Spacing::FractionalEven];

    fn mesh(domain: Domain, spacing: Spacing, levels: &[f32]) -> Mesh {
        let (outer, inner) = levels.split_at(domain.levels().0);
        Tessellator { domain, spacing, clockwise: true, point_mode: false }.run(outer, inner)
    }

    #[test]
    fn clockwise_triangles_tile_the_domain_without_cracks() {
        let mut rng = fastrand::Rng::with_seed(7);
        for round in 0..400 {
            let (domain, count, area) = [(Domain::Triangles, 4, 0.5), (Domain::Quads, 6, 1.0)][round % 2];
            let spacing = SPACINGS[round / 2 % 4];
            let levels: Vec<f32> = (0..count).map(|_| f32::from(rng.u8(1..40)) / 4.0).collect();
            let mesh = mesh(domain, spacing, &levels);
            let (mut total, mut edges) = (0.0, Vec::new());
            for triangle in &mesh.primitives {
                let [a, b, c] = [0, 1, 2].map(|corner| mesh.points[triangle[corner] as usize]);
                let twice = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
                assert!(twice > -1e-6, "{domain:?} {spacing:?} {levels:?}");
                total += twice / 2.0;
                edges.extend([0, 1, 2].map(|corner| (triangle[corner], triangle[(corner + 1) % 3])));
            }
            assert!((total - area).abs() < 1e-4, "{domain:?} {spacing:?} {levels:?}");
            let unshared = edges.iter().filter(|(from, to)| !edges.contains(&(*to, *from))).count();
            let outline: usize =
                levels[..domain.levels().0].iter().map(|&level| spacing.divide(level).len() - 1).sum();
            assert_eq!(unshared, outline, "{domain:?} {spacing:?} {levels:?}");
        }
    }

    #[test]
    fn counts_are_those_of_the_specification() {
        let count = |domain, levels: &[f32]| mesh(domain, Spacing::Equal, levels).primitives.len();
        assert_eq!(count(Domain::Triangles, &[1.0; 4]), 1);
        assert_eq!(count(Domain::Triangles, &[2.0; 4]), 6);
        assert_eq!(count(Domain::Triangles, &[3.0; 4]), 13);
        assert_eq!(count(Domain::Quads, &[1.0; 6]), 2);
        assert_eq!(count(Domain::Quads, &[4.0; 6]), 32);
        assert_eq!(count(Domain::Isolines, &[3.0, 5.0]), 15);
        assert_eq!(count(Domain::Quads, &[4.0, 0.0, 4.0, 4.0, 4.0, 4.0]), 0);
        assert_eq!(count(Domain::Triangles, &[4.0, f32::NAN, 4.0, 4.0]), 0);
    }

    #[test]
    fn each_outer_level_divides_its_own_edge() {
        let on = |mesh: &Mesh, test: fn([f32; 2]) -> bool| {
            mesh.points.iter().filter(|point| test(**point)).count()
        };
        let triangle = mesh(Domain::Triangles, Spacing::Equal, &[2.0, 3.0, 4.0, 2.0]);
        assert_eq!([on(&triangle, |[u, _]| u == 0.0), on(&triangle, |[_, v]| v == 0.0)], [3, 4]);
        let quad = mesh(Domain::Quads, Spacing::Equal, &[2.0, 3.0, 4.0, 5.0, 2.0, 2.0]);
        assert_eq!(
            [on(&quad, |[u, _]| u == 0.0), on(&quad, |[_, v]| v == 0.0), on(&quad, |[u, _]| u == 1.0)],
            [3, 4, 5]
        );
    }

    #[test]
    fn fractional_spacing_has_two_short_segments() {
        assert_eq!(Spacing::FractionalOdd.divide(2.0), [0.0, 0.25, 0.75, 1.0]);
        assert_eq!(Spacing::FractionalEven.divide(3.2), [0.0, 0.3125, 0.5, 0.6875, 1.0]);
    }
}
