//! The vertex stage.

use shaderlift_ir::{Builtin, Value};

use super::sink::{Held, Sink};
use super::{draw_vertices, start_run};
use crate::abi::fetch::Fetch;
use crate::attribute::{self, AttributeSet, default_bits};
use crate::lift::{Lifter, Place, Space, Surface};

pub(super) struct Vertex<'a> {
    pub inputs: AttributeSet,
    pub held: Held,
    pub fetches: &'a [(u8, Fetch)],
    /// Where a first part starts, and what it hands to the second.
    pub first_part: Option<(u32, AttributeSet)>,
    pub sink: Sink,
    pub launch: Launch,
}

/// What a thread starts with.
#[derive(Default)]
pub(super) struct Launch {
    /// The vertex's number and the instance's.
    ids: Option<[Value; 2]>,
    fetched: Vec<(u8, [Value; 4])>,
}

impl Surface for Vertex<'_> {
    fn start(&mut self, l: &mut Lifter) -> Value {
        self.held.start(l);
        let (ids, runs) = match self.sink {
            Sink::Raster(_) => {
                ([Builtin::VertexIndex, Builtin::InstanceIndex].map(|id| l.b.builtin(id)), Value::TRUE)
            }
            Sink::Records(_) => {
                let (ids, count) = (start_run(l), draw_vertices(l));
                (ids, l.b.ult(ids[0], count))
            }
        };
        let read =
            |(location, fetch): &(u8, Fetch)| (*location, fetch.read(&mut l.b, *location, ids[0], ids[1]));
        self.launch = Launch { ids: Some(ids), fetched: self.fetches.iter().map(read).collect() };
        runs
    }

    fn reach(&self, space: Space) -> AttributeSet {
        if space == Space::Input { self.inputs } else { self.held.0 }
    }

    fn load(&mut self, l: &mut Lifter, Place { space, address, .. }: Place) -> Option<Value> {
        let is_handed_on =
            self.first_part.is_some_and(|(start, words)| l.b.offset < start && words.contains(address));
        let [vertex, instance] = self.launch.ids?;
        Some(match (space, address) {
            (Space::Patch, _) => return None,
            _ if space == Space::Output || is_handed_on => self.held.get(l, address),
            (_, attribute::VERTEX_ID) => vertex,
            (_, attribute::INSTANCE_ID) => instance,
            _ => {
                let word = address.wrapping_sub(attribute::GENERIC.start) / 4;
                let fetched = self.launch.fetched.iter().find(|fetched| u32::from(fetched.0) == word / 4);
                fetched.map_or_else(|| l.b.u32(default_bits(address)), |fetched| fetched.1[word as usize % 4])
            }
        })
    }

    fn store(&mut self, l: &mut Lifter, place: Place, value: Value) -> Option<()> {
        self.held.store(l, place, value)
    }

    fn finish(&mut self, l: &mut Lifter) {
        match (&self.sink, self.launch.ids) {
            (Sink::Records(records), Some([vertex, instance])) => {
                let count = draw_vertices(l);
                let earlier = l.b.imul(instance, count);
                let record = l.b.iadd(earlier, vertex);
                l.guard = l.b.ult(vertex, count);
                self.held.record(l, *records, record);
            }
            (Sink::Raster(raster), _) => raster.write(l, Value::TRUE, |l, address| self.held.get(l, address)),
            (Sink::Records(_), None) => {}
        }
    }
}
