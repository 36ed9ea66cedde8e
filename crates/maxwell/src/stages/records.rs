//! The buffers in which one pass leaves attributes for the next.

use shaderlift_ir::origin::Origin;
use shaderlift_ir::{ResourceKind, Value};
use shaderlift_stages::Internal;

use crate::attribute::{AttributeSet, default_bits};
use crate::lift::Lifter;

/// A record for each vertex or patch, with one word for each attribute in `layout`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Records {
    pub name: &'static str,
    pub layout: AttributeSet,
}

impl Records {
    pub fn buffer(self, records: u64) -> Internal {
        (self.name.into(), records.saturating_mul(4 * u64::from(self.layout.count())).max(4))
    }

    /// The buffer's number in the program, which declares it when it first needs it.
    fn resource(self, l: &mut Lifter, writes: bool) -> u16 {
        let Some(index) = l.interface.resources.iter().position(|resource| resource.name == self.name) else {
            let origin = Origin::Internal { name: self.name.into() };
            return l.interface.add_resource(
                self.name,
                ResourceKind::Storage { writable: writes },
                Some(origin),
            );
        };
        if writes {
            l.interface.resources[index].kind = ResourceKind::Storage { writable: true };
        }
        index as u16
    }

    fn index(self, l: &mut Lifter, record: Value, address: u32) -> Option<Value> {
        let rank = self.layout.rank(address)?;
        let first = l.b.imul_imm(record, self.layout.count());
        Some(l.b.iadd_imm(first, rank))
    }

    pub fn load(self, l: &mut Lifter, record: Value, address: u32) -> Value {
        let Some(index) = self.index(l, record, address) else { return l.b.u32(default_bits(address)) };
        let resource = self.resource(l, false);
        l.b.load(resource, l.guard, index)
    }

    /// Under the lifter's guard. An attribute that has no place is dropped.
    pub fn store(self, l: &mut Lifter, record: Value, address: u32, value: Value) {
        if let Some(index) = self.index(l, record, address) {
            let resource = self.resource(l, true);
            l.b.store(resource, l.guard, index, value);
        }
    }
}
