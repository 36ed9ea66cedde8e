//! A vertex's outputs, which are held as variables until it is complete, and where they go then.

use shaderlift_ir::Value;

use super::records::Records;
use crate::abi::raster::Raster;
use crate::attribute::{AttributeSet, default_bits};
use crate::lift::{Lifter, Place, Slot, Space};

/// A word that no vertex attribute has. In a record it says whether the vertex exists.
pub(super) const EXISTS: u32 = 0;

/// The outputs that a shader writes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Held(pub AttributeSet);

impl Held {
    pub fn start(self, l: &mut Lifter) {
        for address in self.0.iter() {
            let default = l.b.u32(default_bits(address));
            l.set_slot(Slot::Output(address), default);
        }
    }

    pub fn get(self, l: &mut Lifter, address: u32) -> Value {
        if self.0.contains(address) { l.slot(Slot::Output(address)) } else { l.b.u32(default_bits(address)) }
    }

    pub fn store(self, l: &mut Lifter, place: Place, value: Value) -> Option<()> {
        if place.space == Space::Output && self.0.contains(place.address) {
            l.set_slot(Slot::Output(place.address), value);
        }
        (place.space == Space::Output).then_some(())
    }

    /// Stores them all, under the lifter's guard.
    pub fn record(self, l: &mut Lifter, records: Records, record: Value) {
        for address in self.0.iter() {
            let value = self.get(l, address);
            records.store(l, record, address, value);
        }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Sink {
    /// The shader is the host's vertex shader.
    Raster(Raster),
    /// It is a compute pass.
    Records(Records),
}
