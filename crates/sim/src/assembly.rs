//! Joins vertices into primitives.

use smallvec::{SmallVec, smallvec};

/// The numbers of a primitive's vertices.
pub(crate) type Indices = SmallVec<[u32; 3]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Topology {
    /// Each primitive has this many vertices of its own.
    List(u32),
    /// Each primitive has this many vertices, all but one shared with the one before.
    Strip(u32),
    Fan,
}

impl Topology {
    /// The primitives of `count` vertices. Each keeps the winding of the first, and its provoking vertex.
    pub fn primitives(self, count: u32, provokes_last: bool) -> impl Iterator<Item = Indices> {
        let total = match self {
            Self::List(corners) => count / corners,
            Self::Strip(corners) => count.saturating_sub(corners - 1),
            Self::Fan => count.saturating_sub(2),
        };
        (0..total).map(move |n| match (self, provokes_last) {
            (Self::List(corners), _) => (n * corners..(n + 1) * corners).collect(),
            (Self::Strip(3), false) if n % 2 == 1 => smallvec![n, n + 2, n + 1],
            (Self::Strip(3), true) if n % 2 == 1 => smallvec![n + 1, n, n + 2],
            (Self::Strip(corners), _) => (n..n + corners).collect(),
            (Self::Fan, false) => smallvec![n + 1, n + 2, 0],
            (Self::Fan, true) => smallvec![0, n + 1, n + 2],
        })
    }
}
