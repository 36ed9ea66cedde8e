//! The control stage, as a compute pass with a workgroup for each patch, and the evaluation stage.

use shaderlift_ir::{Builtin, Value};
use shaderlift_stages::{Domain, Primitives, Tessellator, divide, multiply_add};

use super::records::Records;
use super::sink::{EXISTS, Held, Sink};
use super::{draw_vertices, start_run};
use crate::attribute::{self, AttributeSet};
use crate::lift::{Identity, Lifter, Place, Space, Surface};

/// What the control stage leaves.
#[derive(Clone, Copy, Debug)]
pub(super) struct Patches {
    pub points: Records,
    /// The factors, and the other attributes of a whole patch.
    pub whole: Records,
    /// The control points of a patch, before the control shader and after it.
    pub input_vertices: u32,
    pub output_vertices: u32,
}

impl Patches {
    fn per_instance(self, l: &mut Lifter) -> Value {
        let vertices = draw_vertices(l);
        l.b.udiv_imm(vertices, self.input_vertices)
    }

    /// The number in its instance of a patch that is counted through all instances.
    pub fn id(self, l: &mut Lifter, patch: Value) -> Value {
        let per_instance = self.per_instance(l);
        let instance = l.b.udiv(patch, per_instance);
        let earlier = l.b.imul(instance, per_instance);
        l.b.isub(patch, earlier)
    }

    fn point(self, l: &mut Lifter, patch: Value, vertex: Value) -> Value {
        multiply_add(&mut l.b, patch, self.output_vertices, vertex)
    }
}

pub(super) struct Control {
    pub inputs: AttributeSet,
    pub vertices: Records,
    pub patches: Patches,
    /// The patch's number through all instances, and the record of its first input vertex.
    pub launch: [Value; 2],
}

impl Surface for Control {
    fn start(&mut self, l: &mut Lifter) -> Value {
        l.interface.workgroup_size = [self.patches.output_vertices, 1, 1];
        let [id, instance] = [Builtin::GroupX, Builtin::GroupY].map(|axis| l.b.builtin(axis));
        let counts = [self.patches.per_instance(l), draw_vertices(l)];
        let [patches, vertices] = counts.map(|count| l.b.imul(instance, count));
        self.launch =
            [l.b.iadd(patches, id), multiply_add(&mut l.b, id, self.patches.input_vertices, vertices)];
        Value::TRUE
    }

    fn identity(&mut self, l: &mut Lifter, identity: Identity) -> Option<Value> {
        Some(match identity {
            Identity::Lane | Identity::Invocation => l.b.builtin(Builtin::LocalIndex),
            Identity::InputVertices => l.b.u32(self.patches.input_vertices),
        })
    }

    fn reach(&self, space: Space) -> AttributeSet {
        match space {
            Space::Input => self.inputs,
            Space::Output => self.patches.points.layout,
            Space::Patch => self.patches.whole.layout,
        }
    }

    fn load(&mut self, l: &mut Lifter, Place { space, address, vertex }: Place) -> Option<Value> {
        let [patch, first_vertex] = self.launch;
        let (records, record) = match space {
            Space::Input if address == attribute::PRIMITIVE_ID => return Some(l.b.builtin(Builtin::GroupX)),
            Space::Input => (self.vertices, l.b.iadd(first_vertex, vertex)),
            Space::Output => (self.patches.points, self.patches.point(l, patch, vertex)),
            Space::Patch => (self.patches.whole, patch),
        };
        Some(records.load(l, record, address))
    }

    fn store(&mut self, l: &mut Lifter, place: Place, value: Value) -> Option<()> {
        let (patch, own) = (self.launch[0], l.b.builtin(Builtin::LocalIndex));
        let (records, record) = match place.space {
            Space::Patch => (self.patches.whole, patch),
            _ => (self.patches.points, self.patches.point(l, patch, own)),
        };
        records.store(l, record, place.address, value);
        Some(())
    }
}

/// Runs once for each corner of each primitive that a patch could have.
pub(super) struct Evaluation {
    pub inputs: AttributeSet,
    pub held: Held,
    pub patches: Patches,
    pub tessellator: Tessellator,
    pub primitives: Primitives,
    pub sink: Sink,
    pub launch: Option<DomainVertex>,
}

#[derive(Clone, Copy)]
pub(super) struct DomainVertex {
    patch: Value,
    /// Its number in the patch.
    vertex: Value,
    exists: Value,
    coordinates: [Value; 2],
}

/// Where the factors lie, in the tessellator's order.
fn factor_addresses(domain: Domain) -> &'static [u32] {
    match domain {
        Domain::Isolines => &[0x4, 0x0],
        Domain::Triangles => &[0x0, 0x4, 0x8, 0x10],
        Domain::Quads => &[0x0, 0x4, 0x8, 0xc, 0x10, 0x14],
    }
}

impl Surface for Evaluation {
    fn start(&mut self, l: &mut Lifter) -> Value {
        self.held.start(l);
        let (patch, vertex) = match self.sink {
            Sink::Raster(_) => {
                let host_vertex = l.b.builtin(Builtin::VertexIndex);
                let (primitive, corner) = self.primitives.corner(&mut l.b, host_vertex);
                let vertex = multiply_add(&mut l.b, primitive, self.primitives.corners, corner);
                divide(&mut l.b, vertex, self.tessellator.vertices_per_patch())
            }
            Sink::Records(_) => {
                let [vertex, patch] = start_run(l);
                (patch, vertex)
            }
        };
        let addresses = factor_addresses(self.tessellator.domain).iter();
        let factors: Vec<Value> =
            addresses.map(|&address| self.patches.whole.load(l, patch, address)).collect();
        let point = self.tessellator.point(&mut l.b, &factors, vertex);
        let is_in_patch = l.b.ult_imm(vertex, self.tessellator.vertices_per_patch());
        let exists = l.b.and(point.exists, is_in_patch);
        self.launch = Some(DomainVertex { patch, vertex, exists, coordinates: [point.u, point.v] });
        exists
    }

    fn identity(&mut self, l: &mut Lifter, identity: Identity) -> Option<Value> {
        (identity == Identity::InputVertices).then(|| l.b.u32(self.patches.output_vertices))
    }

    fn reach(&self, space: Space) -> AttributeSet {
        match space {
            Space::Input => self.inputs,
            Space::Output => self.held.0,
            Space::Patch => self.patches.whole.layout,
        }
    }

    fn load(&mut self, l: &mut Lifter, Place { space, address, vertex }: Place) -> Option<Value> {
        let DomainVertex { patch, coordinates, .. } = self.launch?;
        Some(match space {
            Space::Patch => self.patches.whole.load(l, patch, address),
            _ if attribute::DOMAIN_POINT.contains(&address) => coordinates[address as usize / 4 % 2],
            Space::Output => self.held.get(l, address),
            Space::Input if address == attribute::PRIMITIVE_ID => self.patches.id(l, patch),
            Space::Input => {
                let record = self.patches.point(l, patch, vertex);
                self.patches.points.load(l, record, address)
            }
        })
    }

    fn store(&mut self, l: &mut Lifter, place: Place, value: Value) -> Option<()> {
        self.held.store(l, place, value)
    }

    fn finish(&mut self, l: &mut Lifter) {
        let Some(DomainVertex { patch, vertex, exists, .. }) = self.launch else { return };
        match &self.sink {
            Sink::Raster(raster) => raster.write(l, exists, |l, address| match address {
                attribute::PRIMITIVE_ID => self.patches.id(l, patch),
                _ => self.held.get(l, address),
            }),
            Sink::Records(records) => {
                let count = self.tessellator.vertices_per_patch();
                let (record, flag) = (multiply_add(&mut l.b, patch, count, vertex), l.b.bool_to_word(exists));
                l.guard = l.b.ult_imm(vertex, count);
                self.held.record(l, *records, record);
                records.store(l, record, EXISTS, flag);
            }
        }
    }
}
