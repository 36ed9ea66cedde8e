//! The fixed-function work around geometry, tessellation and mesh shaders, as IR.
//!
//! Hosts are given only compute, vertex and fragment shaders. A stage that makes primitives runs as a
//! compute pass that records them, and a vertex shader draws the records. Every primitive that could
//! exist has a slot of its own, which keeps their order; empty slots are drawn outside clip space.

mod assembly;
mod mesh;
mod module;
mod points;
mod strips;
mod tessellator;

use shaderlift_ir::origin::Origin;
use shaderlift_ir::{Builder, Interface, ResourceKind, Value};

pub use assembly::{Assembly, Primitives};
pub use mesh::Mesh;
pub use module::{AfterPhase, DrawState, Module};
pub use points::PointLists;
pub use strips::{StripCorner, Strips};
pub use tessellator::{Domain, DomainPoint, Spacing, Tessellator};

/// A buffer that passes hand to each other: its name, and its size in bytes.
pub type Internal = (String, u64);

fn declare(interface: &mut Interface, name: &str, writable: bool) -> u16 {
    interface.add_resource(
        name,
        ResourceKind::Storage { writable },
        Some(Origin::Internal { name: name.into() }),
    )
}

/// A buffer of `records` of so many words. Hosts bind no empty buffer.
fn internal(name: &str, records: u64, words: u32) -> Internal {
    (name.into(), records.saturating_mul(4 * u64::from(words)).max(4))
}

/// The quotient and the remainder.
pub fn divide(b: &mut Builder, x: Value, divisor: u32) -> (Value, Value) {
    let quotient = b.udiv_imm(x, divisor);
    let whole = b.imul_imm(quotient, divisor);
    (quotient, b.isub(x, whole))
}

/// `x × factor + addend`.
pub fn multiply_add(b: &mut Builder, x: Value, factor: u32, addend: Value) -> Value {
    let product = b.imul_imm(x, factor);
    b.iadd(product, addend)
}

/// How many of `total` things lie in the run of `length` that starts at `first`.
pub fn count_in_run(b: &mut Builder, total: Value, first: Value, length: u32) -> Value {
    let end = b.umax(total, first);
    let left = b.isub(end, first);
    b.umin_imm(left, length)
}

/// A component of a vertex's position, which is clipped away unless the vertex `exists`.
pub fn position_unless_absent(b: &mut Builder, exists: Value, component: u8, value: Value) -> Value {
    let outside = b.f32(if component == 3 { 1.0 } else { 4.0 });
    b.select(exists, value, outside)
}
