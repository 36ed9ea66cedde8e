//! LDS, scratch memory and GDS, the first two as large as the shader needs.

use shaderlift_ir::origin::Origin;
use shaderlift_ir::{Diagnostic, Function, ResourceKind, Value};
use shaderlift_resources::local::{Memory, Reach};
use shaderlift_resources::{Resolver, estimate};

use crate::lift::memory::{Access, Operands, Space};

/// The hardware's size of GDS.
const GDS_BYTES: u32 = 1 << 16;
const LDS: Memory = Memory::shared("lds", "lds-bytes");
const SCRATCH: Memory = Memory::private("scratch", "scratch-bytes");

#[derive(Default)]
pub(super) struct Locals {
    reaches: [Option<Reach>; 3],
    resources: [Option<u16>; 3],
}

fn slot(space: Space) -> usize {
    match space {
        Space::Shared => 0,
        Space::Gds => 2,
        _ => 1,
    }
}

impl Locals {
    /// The resource of a space, unless the shader has none. A buffer stands for scratch memory.
    pub fn resource(&self, space: Space) -> Option<u16> {
        self.resources[slot(space)]
    }

    pub fn declare(&mut self, cx: &Resolver, function: &Function, pending: Value, access: Access) {
        let Operands { guard, address, .. } = Operands::of(function, pending);
        let maximum =
            |value: Value| estimate::maximum_where(function, cx.interface.workgroup_size, guard, value);
        let last = maximum(address.offset).saturating_add(maximum(address.extra) / function.wave_size);
        let bytes = 4 * u32::from(access.transfer.values());
        let memory = if access.space == Space::Shared { &LDS } else { &SCRATCH };
        let reach = self.reaches[slot(access.space)].get_or_insert_default();
        reach.add(memory, function, address.offset, last, bytes, !access.flat);
    }

    /// `given` has the sizes of LDS and of a lane's scratch memory.
    pub fn allocate(&mut self, cx: &mut Resolver, given: [Option<u32>; 2]) -> Result<(), Diagnostic> {
        let [shared, private, gds] = self.reaches;
        self.resources[0] = LDS.allocate(cx, shared, given[0])?;
        self.resources[1] = SCRATCH.allocate(cx, private, given[1])?;
        if gds.is_some() {
            let origin = Origin::Device { name: "global data share".into(), bytes: GDS_BYTES };
            let kind = ResourceKind::Storage { writable: true };
            self.resources[2] = Some(cx.interface.add_resource("gds", kind, Some(origin)));
        }
        Ok(())
    }
}
