//! The meshes that a dump can draw, as lists of triangles.

use std::f32::consts::{PI, TAU};

use serde::{Deserialize, Serialize};
use shaderlift_input::GuestMemory;

use super::draft::store;

pub(super) const MAX_VERTICES: u32 = 6 * 32 * 16;

/// What a dump draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mesh {
    /// One triangle that covers the targets.
    Screen,
    /// A square.
    Plane,
    /// Six squares.
    Cube,
    /// A ball.
    Sphere,
    /// A ring.
    Torus,
}

/// What an attribute is taken to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Position,
    Normal,
    /// (u, v, 1, 1).
    Coordinates,
    Color,
    /// (1, 0, 0, 0), which gives a vertex to its first bone.
    Weights,
    /// The same in four bytes.
    ByteWeights,
}

/// Floats that a shader reads for each vertex.
#[derive(Clone, Copy, Debug)]
pub(super) struct Attribute {
    pub address: u64,
    pub stride: u32,
    pub components: u32,
    pub role: Role,
}

/// A position within the unit ball, a normal, and texture coordinates.
type Vertex = ([f32; 3], [f32; 3], [f32; 2]);

impl Mesh {
    /// Fills the attributes, and gives the number of vertices.
    pub(super) fn write(self, memory: &mut GuestMemory, attributes: &[Attribute], is_projected: bool) -> u32 {
        let vertices = self.vertices();
        for attribute in attributes {
            for (&([x, y, z], [i, j, k], [u, v]), index) in vertices.iter().zip(0..) {
                let vector = match attribute.role {
                    Role::Position if is_projected => [x, y, z, 1.0],
                    Role::Position if self == Self::Screen => [x, -y, 0.0, 1.0],
                    // However it is turned, it stays between the depths 0 and 1.
                    Role::Position => [0.45 * x, -0.45 * y, 0.5 - 0.45 * z, 1.0],
                    Role::Normal if is_projected => [i, j, k, 0.0],
                    Role::Normal => [i, -j, -k, 0.0],
                    Role::Coordinates => [u, v, 1.0, 1.0],
                    Role::Color => [0.5 + 0.5 * i, 0.5 + 0.5 * j, 0.5 + 0.5 * k, 1.0],
                    Role::ByteWeights => [f32::from_bits(0xff); 4],
                    Role::Weights => [1.0, 0.0, 0.0, 0.0],
                };
                let start = attribute.address + index * u64::from(attribute.stride);
                for (word, value) in (0..attribute.components.into()).zip(vector) {
                    store(memory, start + 4 * word, value.to_bits());
                }
            }
        }
        vertices.len() as u32
    }

    fn vertices(self) -> Vec<Vertex> {
        const FRONT: [f32; 3] = [0.0, 0.0, 1.0];
        let turn = |angle: f32| (libm::cosf(angle), libm::sinf(angle));
        match self {
            Self::Screen => [[0.0, 0.0], [0.0, 2.0], [2.0, 0.0]]
                .map(|[u, v]| ([2.0 * u - 1.0, 1.0 - 2.0 * v, 0.0], FRONT, [u, v]))
                .into(),
            Self::Plane => grid([16, 16], |u, v| ([1.4 * u - 0.7, 0.7 - 1.4 * v, 0.0], FRONT)),
            Self::Cube => (0..6).flat_map(|face| grid([1, 1], move |u, v| on_cube(face, u, v))).collect(),
            Self::Sphere => grid([32, 16], |u, v| {
                let ((z, x), (y, radius)) = (turn(TAU * u), turn(PI * v));
                ([x * radius, y, z * radius], [x * radius, y, z * radius])
            }),
            Self::Torus => grid([32, 16], |u, v| {
                let ((x, y), (out, z)) = (turn(TAU * u), turn(TAU * v));
                ([x * (0.7 + 0.3 * out), y * (0.7 + 0.3 * out), -0.3 * z], [x * out, y * out, -z])
            }),
        }
    }
}

fn on_cube(face: usize, u: f32, v: f32) -> ([f32; 3], [f32; 3]) {
    let side = if face < 3 { 1.0 } else { -1.0 };
    let mut position = [side * (2.0 * u - 1.0), 1.0 - 2.0 * v, side].map(|part| 0.57 * part);
    let mut normal = [0.0, 0.0, side];
    position.rotate_left(face % 3);
    normal.rotate_left(face % 3);
    (position, normal)
}

/// Two triangles for each cell, counter-clockwise from outside. `surface` gives a position and a normal.
fn grid([across, down]: [u32; 2], surface: impl Fn(f32, f32) -> ([f32; 3], [f32; 3])) -> Vec<Vertex> {
    let corners = (0..across * down).flat_map(|cell| {
        [[0, 0], [0, 1], [1, 0], [1, 0], [0, 1], [1, 1]].map(|[x, y]| [cell % across + x, cell / across + y])
    });
    let vertex = |[x, y]: [u32; 2]| {
        let (u, v) = (x as f32 / across as f32, y as f32 / down as f32);
        let (position, normal) = surface(u, v);
        (position, normal, [u, v])
    };
    corners.map(vertex).collect()
}
