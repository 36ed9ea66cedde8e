//! Legacy geometry shaders, which store their vertices to a ring, and the shaders that copy them out.

use shaderlift_ir::{Builder, Builtin, Code, Diagnostic, Interface, Program, Stage, Value};
use shaderlift_stages::{Strips, divide, multiply_add};

use super::group::{Feed, Group, Launch};
use super::{Lifted, Plan, too_large};
use crate::abi::vertex::VertexInputs;
use crate::abi::{Surface, bind, stray_export};
use crate::lift::{Message, Register, Slot};

/// The ring interleaves the words of this many threads.
const INTERLEAVE: u32 = 16;
const RING_GRANULE: u64 = 256;

impl Plan<'_> {
    pub(super) fn add_legacy_geometry(
        &mut self,
        mut shader: Lifted,
        mut copy: Lifted,
        feed: Feed,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let state = shader.state;
        let (item_words, max_vertices) =
            (state.bits("VGT_GSVS_RING_ITEMSIZE", 14, 0), state.bits("VGT_GS_MAX_VERT_OUT", 10, 0));
        let primitives = copy.primitives(shader.output_corners());
        let (mut function, mut interface) = (shader.take_function(), Interface::default());
        let mut group = Group::new(&shader, feed, &mut interface)?;
        let ring_bytes = RING_GRANULE * u64::from(state.get("VGT_GSVS_RING_SIZE"));
        let room = ring_bytes.checked_div(4 * u64::from(item_words)).unwrap_or(u64::MAX);
        if state.has("VGT_GSVS_RING_SIZE") && group.slots(self.draw) > room {
            let most = group.share_among_patches(room, self.draw).ok_or_else(|| {
                too_large("all that its geometry shader emits must fit in the ring at once")
            })?;
            let message = format!("only a patch's first {most} primitives fit in the geometry shader's ring");
            notes.push(
                Diagnostic::warning(Code::Approximated, message)
                    .help("if patches are divided more finely, split the draw or run it on the interpreter"),
            );
        }
        let threads = group.slots(self.draw);
        let strips = Strips::new(&mut interface, primitives, max_vertices, true);
        group.add_prologue(&mut function, |b, thread| strips.clear(b, thread));
        bind(&mut function, &mut GeometrySurface { group, strips, item_words, launch: None })?;
        let program = Program { stage: Stage::Compute, function, interface };
        self.add_pass(
            Stage::Geometry.name(),
            &shader,
            program,
            group.workgroups(self.draw),
            vec![strips.buffer(threads)],
        )?;

        let (function, mut interface) = (copy.take_function(), Interface::default());
        let strips = Strips::new(&mut interface, primitives, max_vertices, false);
        let program = copy.vertex()?.program(function, interface, self.links, |b| {
            let host_vertex = b.builtin(Builtin::VertexIndex);
            let corner = strips.corner(b, host_vertex);
            let (run, lane) = divide(b, corner.thread, INTERLEAVE);
            let row = multiply_add(b, run, item_words, corner.vertex);
            let words = [multiply_add(b, row, INTERLEAVE, lane), Value::ZERO, Value::ZERO, Value::ZERO];
            VertexInputs { exists: corner.exists, words, off_chip: None }
        })?;
        self.add_draw(&copy, program, primitives, threads.saturating_mul(strips.slots().into()))
    }
}

struct GeometrySurface {
    group: Group,
    strips: Strips,
    /// How many words of the ring each thread has.
    item_words: u32,
    launch: Option<Launch>,
}

impl Surface for GeometrySurface {
    fn start(&mut self, b: &mut Builder) {
        self.launch = Some(self.group.launch(b));
    }

    fn entry(&mut self, b: &mut Builder, register: Register, _: Value) -> Option<Value> {
        if register != Register::Sgpr(2) {
            return self.group.entry(b, self.launch.as_ref()?, register);
        }
        // The wave's byte offset in the ring.
        let lanes = b.function.wave_size;
        let thread = if self.group.threads == lanes { Value::ZERO } else { b.builtin(Builtin::LocalIndex) };
        let (wave, group) = (b.shr_imm(thread, lanes.ilog2()), self.group.first_slot(b));
        let first = multiply_add(b, wave, lanes, group);
        Some(b.imul_imm(first, 4 * self.item_words))
    }

    fn export(&mut self, b: &mut Builder, slot: Slot, guard: Value, _: Value) -> Result<(), Diagnostic> {
        let Slot::Message(Message::Geometry { emit, cut, stream }) = slot else { return Err(stray_export()) };
        // The other streams reach only transform feedback.
        if stream == 0 {
            let thread = self.group.slot(b);
            if emit {
                self.strips.emit(b, guard, thread);
            }
            if cut {
                self.strips.cut(b, guard, thread);
            }
        }
        Ok(())
    }
}
