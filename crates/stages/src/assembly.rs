//! Joins vertices into primitives.

use shaderlift_ir::{Builder, Value};
use shaderlift_job::Topology;

use crate::{divide, multiply_add};

/// Which vertices make each primitive. Those with adjacency have 4 or 6 corners.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assembly {
    /// Each primitive has this many vertices of its own.
    List(u32),
    /// Each primitive has this many vertices, and one of them is new.
    Strip(u32),
    Fan,
}

impl Assembly {
    pub fn corners(self) -> u32 {
        match self {
            Self::List(corners) | Self::Strip(corners) => corners,
            Self::Fan => 3,
        }
    }

    /// How many new vertices each primitive takes.
    fn step(self) -> u32 {
        if let Self::List(corners) = self { corners } else { 1 }
    }

    /// How many primitives so many vertices make.
    pub fn count(self, vertices: u32) -> u32 {
        vertices.saturating_sub(self.corners() - self.step()) / self.step()
    }

    /// The same, when the shader runs.
    pub fn count_of(self, b: &mut Builder, vertices: Value) -> Value {
        let shared = b.u32(self.corners() - self.step());
        let enough = b.umax(vertices, shared);
        let new = b.isub(enough, shared);
        b.udiv_imm(new, self.step())
    }

    /// The primitive that takes its flat attributes from a vertex, if the first one provokes.
    pub fn provoked_by(self, b: &mut Builder, vertex: Value) -> Value {
        if self == Self::Fan { b.iadd(vertex, Value::ONES) } else { b.udiv_imm(vertex, self.step()) }
    }

    /// The vertex at a primitive's corner. All primitives wind alike, and keep their provoking vertex.
    pub fn vertex(self, b: &mut Builder, primitive: Value, corner: Value, provokes_last: bool) -> Value {
        match self {
            Self::Strip(3) => {
                // Odd triangles swap the two corners that do not provoke.
                let order = b.u32(if provokes_last { 0b10_00_01 } else { 0b01_10_00 });
                let place = b.shl_imm(corner, 1);
                let swapped = b.shr(order, place);
                let (swapped, parity) = (b.and_imm(swapped, 3), b.and_imm(primitive, 1));
                let is_even = b.ieq(parity, Value::ZERO);
                let corner = b.select(is_even, corner, swapped);
                b.iadd(primitive, corner)
            }
            Self::List(_) | Self::Strip(_) => multiply_add(b, primitive, self.step(), corner),
            Self::Fan => {
                let is_hub = b.ieq_imm(corner, if provokes_last { 0 } else { 2 });
                let rim = b.iadd(primitive, corner);
                let rim = b.iadd_imm(rim, (!provokes_last).into());
                b.select(is_hub, Value::ZERO, rim)
            }
        }
    }
}

/// What reaches the rasteriser. The host draws it as a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Primitives {
    /// 1, 2 or 3.
    pub corners: u32,
    /// Whether flat attributes come from the last vertex. On hosts they come from the first.
    pub provokes_last: bool,
}

impl Primitives {
    pub fn topology(self) -> Topology {
        match self.corners {
            1 => Topology::PointList,
            2 => Topology::LineList,
            _ => Topology::TriangleList,
        }
    }

    /// The primitive, and the guest's corner of it, that the host's vertex stands for.
    pub fn corner(self, b: &mut Builder, vertex: Value) -> (Value, Value) {
        let (primitive, corner) = divide(b, vertex, self.corners);
        if !self.provokes_last {
            return (primitive, corner);
        }
        let turned = b.iadd_imm(corner, self.corners - 1);
        (primitive, divide(b, turned, self.corners).1)
    }
}
