//! Joins vertices into primitives.

use shaderlift_ir::{Code, Diagnostic};
use smallvec::{SmallVec, smallvec};

use crate::Result;

/// The numbers of a primitive's vertices.
pub(super) type Indices = SmallVec<[u32; 3]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Topology {
    /// Each primitive has this many vertices of its own.
    List(u32),
    /// Each primitive has this many vertices, all but one shared with the one before.
    Strip(u32),
    Fan,
}

impl Topology {
    /// From `VGT_PRIMITIVE_TYPE`.
    pub fn of_draw(number: u32) -> Result<Self> {
        Ok(match number {
            1 => Self::List(1),
            2 => Self::List(2),
            3 => Self::Strip(2),
            4 => Self::List(3),
            5 => Self::Fan,
            6 => Self::Strip(3),
            10 => Self::List(4),
            11 => Self::Strip(4),
            12 => Self::List(6),
            _ => {
                let message = format!("primitives of VGT_PRIMITIVE_TYPE {number} are not interpreted");
                return Err(Diagnostic::error(Code::UnsupportedStage, message).help("draw a list or a strip"));
            }
        })
    }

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
