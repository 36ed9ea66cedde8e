//! The geometry stage, as a compute pass with a thread for each invocation of each primitive, and
//! the vertex shader that draws what it emitted.

use shaderlift_ir::{Builtin, Value};
use shaderlift_stages::{Assembly, Primitives, Strips, divide, multiply_add};

use super::records::Records;
use super::sink::{EXISTS, Held};
use super::tessellation::Patches;
use super::{draw_vertices, start_run};
use crate::abi::raster::Raster;
use crate::attribute::{self, AttributeSet};
use crate::lift::{Identity, Lifter, Place, Slot, Space, Surface};
use crate::setup;

/// What the pass and the vertex shader agree on.
#[derive(Clone, Copy)]
pub(super) struct Emitted {
    pub records: Records,
    pub primitives: Primitives,
    pub max_vertices: u32,
}

impl Emitted {
    fn strips(self, l: &mut Lifter, writable: bool) -> Strips {
        Strips::new(&mut l.interface, self.primitives, self.max_vertices, writable)
    }

    fn record(self, l: &mut Lifter, thread: Value, vertex: Value) -> Value {
        multiply_add(&mut l.b, thread, self.max_vertices, vertex)
    }

    /// Builds the vertex shader.
    pub fn replay(self, l: &mut Lifter, raster: &Raster) {
        let (strips, host_vertex) = (self.strips(l, false), l.b.builtin(Builtin::VertexIndex));
        let corner = strips.corner(&mut l.b, host_vertex);
        let record = self.record(l, corner.thread, corner.vertex);
        raster.write(l, corner.exists, |l, address| self.records.load(l, record, address));
    }
}

pub(super) struct Geometry {
    pub inputs: AttributeSet,
    pub held: Held,
    pub setup: setup::Geometry,
    pub assembly: Assembly,
    pub vertices: Records,
    /// After tessellation, the patches and how many vertices each has. A run is then a patch,
    /// and otherwise an instance.
    pub patches: Option<(Patches, u32)>,
    pub emitted: Emitted,
    pub launch: Option<Launch>,
}

#[derive(Clone, Copy)]
pub(super) struct Launch {
    pub strips: Strips,
    /// Counted through all runs.
    thread: Value,
    /// The record of the run's first vertex.
    first_vertex: Value,
    /// Its number in the run.
    primitive: Value,
    id: Value,
    invocation: Value,
    runs: Value,
}

impl Geometry {
    fn input_record(&self, l: &mut Lifter, launch: Launch, corner: Value) -> Value {
        let vertex =
            self.assembly.vertex(&mut l.b, launch.primitive, corner, self.emitted.primitives.provokes_last);
        l.b.iadd(launch.first_vertex, vertex)
    }

    /// Emits the input primitive, with what the shader wrote in place of its own attributes.
    fn pass_through(&self, l: &mut Lifter, launch: Launch) {
        l.guard = launch.runs;
        let step = if self.assembly.corners() > 3 { 2 } else { 1 };
        let first = u32::from(self.assembly.corners() == 4);
        for corner in 0..self.emitted.primitives.corners {
            // Primitives with adjacency have their own corners among their neighbours'.
            let input = l.b.u32(first + corner * (step - first));
            let (from, vertex) = (self.input_record(l, launch, input), l.b.u32(corner));
            let to = self.emitted.record(l, launch.thread, vertex);
            for address in (self.emitted.records.layout - self.held.0).iter() {
                let value = self.vertices.load(l, from, address);
                self.emitted.records.store(l, to, address, value);
            }
            self.held.record(l, self.emitted.records, to);
            launch.strips.emit(&mut l.b, l.guard, launch.thread);
        }
    }
}

impl Surface for Geometry {
    fn start(&mut self, l: &mut Lifter) -> Value {
        self.held.start(l);
        l.set_slot(Slot::Emitted, Value::ZERO);
        let (strips, [place, run]) = (self.emitted.strips(l, true), start_run(l));
        let vertices = match self.patches {
            Some((_, count)) => l.b.u32(count),
            None => draw_vertices(l),
        };
        let b = &mut l.b;
        let primitives = self.assembly.count_of(b, vertices);
        let threads = b.imul_imm(primitives, self.setup.invocations);
        let (earlier, first_vertex, is_in_run) =
            (b.imul(run, threads), b.imul(run, vertices), b.ult(place, threads));
        let (thread, (primitive, invocation)) =
            (b.iadd(earlier, place), divide(b, place, self.setup.invocations));
        let mut launch =
            Launch { strips, thread, first_vertex, primitive, id: primitive, invocation, runs: is_in_run };
        l.guard = is_in_run;
        l.branch_on_guard(|l| strips.clear(&mut l.b, thread));
        if let Some((patches, _)) = self.patches {
            let record = self.input_record(l, launch, Value::ZERO);
            let flag = self.vertices.load(l, record, EXISTS);
            let exists = l.b.ine(flag, Value::ZERO);
            (launch.id, launch.runs) = (patches.id(l, run), l.b.and(is_in_run, exists));
        }
        self.launch = Some(launch);
        launch.runs
    }

    fn identity(&mut self, l: &mut Lifter, identity: Identity) -> Option<Value> {
        match identity {
            Identity::Lane => None,
            Identity::Invocation => Some(self.launch?.invocation),
            Identity::InputVertices => Some(l.b.u32(self.assembly.corners())),
        }
    }

    fn reach(&self, space: Space) -> AttributeSet {
        if space == Space::Input { self.inputs } else { self.held.0 }
    }

    fn load(&mut self, l: &mut Lifter, Place { space, address, vertex }: Place) -> Option<Value> {
        let launch = self.launch?;
        match space {
            Space::Patch => None,
            Space::Output => Some(self.held.get(l, address)),
            Space::Input if address == attribute::PRIMITIVE_ID => Some(launch.id),
            Space::Input => {
                let record = self.input_record(l, launch, vertex);
                Some(self.vertices.load(l, record, address))
            }
        }
    }

    fn store(&mut self, l: &mut Lifter, place: Place, value: Value) -> Option<()> {
        self.held.store(l, place, value)
    }

    fn emit(&mut self, l: &mut Lifter, emits: bool, cuts: bool) -> Option<()> {
        let (Launch { strips, thread, .. }, guard) = (self.launch?, l.guard);
        if emits && !self.setup.is_passthrough {
            let count = l.slot(Slot::Emitted);
            let (has_room, record) =
                (l.b.ult_imm(count, self.emitted.max_vertices), self.emitted.record(l, thread, count));
            l.guard = l.b.and(guard, has_room);
            self.held.record(l, self.emitted.records, record);
            strips.emit(&mut l.b, l.guard, thread);
            let next = l.b.iadd_imm(count, 1);
            l.set_slot(Slot::Emitted, next);
        }
        if cuts {
            strips.cut(&mut l.b, guard, thread);
        }
        Some(())
    }

    fn finish(&mut self, l: &mut Lifter) {
        if let Some(launch) = self.launch.filter(|_| self.setup.is_passthrough) {
            self.pass_through(l, launch);
        }
    }
}
