//! NGG groups that cull, amplify or mesh: thread n exports vertex n and primitive n.

use shaderlift_ir::{Builder, Diagnostic, Function, Interface, Output, Program, Stage, Value};
use shaderlift_stages::Mesh;

use super::group::{Feed, Group, Launch};
use super::{Lifted, Plan, inconsistent};
use crate::abi::vertex::VertexExports;
use crate::abi::{Surface, bind, stray_export};
use crate::isa::Target;
use crate::lift::{Message, Register, Slot};

/// In the word of `exp prim`.
const NO_PRIMITIVE: u32 = 1 << 31;

impl Plan<'_> {
    pub(super) fn add_ngg(
        &mut self,
        shader: Lifted,
        mut function: Box<Function>,
        feed: Feed,
    ) -> Result<(), Diagnostic> {
        let stage = shader.analysis.stage();
        let makes_primitives = matches!(stage, Stage::Geometry | Stage::Mesh);
        let primitives =
            shader.primitives(if makes_primitives { shader.output_corners() } else { feed.corners() });
        if primitives.corners > 3 {
            return Err(inconsistent("primitives with adjacency need a geometry shader"));
        }
        let mut interface = Interface::default();
        let group = Group::new(&shader, feed, &mut interface)?;
        let mut mesh = Mesh::new(&mut interface, primitives);
        group.add_prologue(&mut function, |b, slot| mesh.clear(b, slot));
        let exports = shader.vertex()?.exports(self.links);
        let mut surface = NggSurface { group, mesh: &mesh, exports, launch: None };
        bind(&mut function, &mut surface)?;
        interface.outputs = surface.exports.outputs.list;
        let mut program = Program { stage: Stage::Compute, function, interface };
        mesh.divert_outputs(&mut program, |b| group.slot(b));

        let (name, slots) =
            (if stage == Stage::Vertex { "vertex-groups" } else { stage.name() }, group.slots(self.draw));
        self.add_pass(name, &shader, program, group.workgroups(self.draw), mesh.buffers(slots))?;
        let of_primitive = self.links.unwrap_or_default().iter().filter(|link| link.belongs_to_primitive);
        let replay =
            mesh.replay(|output| of_primitive.clone().any(|link| Output::Varying(link.varying) == output));
        self.add_draw(&shader, replay, primitives, slots)
    }
}

struct NggSurface<'a> {
    group: Group,
    mesh: &'a Mesh,
    exports: VertexExports<'a>,
    launch: Option<Launch>,
}

impl Surface for NggSurface<'_> {
    fn start(&mut self, b: &mut Builder) {
        self.launch = Some(self.group.launch(b));
    }

    fn entry(&mut self, b: &mut Builder, register: Register, _: Value) -> Option<Value> {
        self.group.entry(b, self.launch.as_ref()?, register)
    }

    fn export(&mut self, b: &mut Builder, slot: Slot, guard: Value, value: Value) -> Result<(), Diagnostic> {
        match slot {
            Slot::Export { target: Target::Prim, component: 0, compressed: false } => {
                let (slot, first) = (self.group.slot(b), self.group.first_slot(b));
                let exists = b.ult_imm(value, NO_PRIMITIVE);
                let guard = b.and(guard, exists);
                self.mesh.set_primitive(b, guard, slot, |b, corner| {
                    let thread = b.field(value, 10 * corner, 9);
                    b.iadd(first, thread)
                });
                Ok(())
            }
            // Every thread has its slot already.
            Slot::Message(Message::Allocate) => Ok(()),
            Slot::Export { target: Target::Prim, .. } => Err(stray_export()),
            _ => self.exports.export(b, slot, guard, value),
        }
    }
}
