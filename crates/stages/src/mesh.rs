//! Records of indexed primitives, for a stage in which each thread gives a vertex and a primitive.
//!
//! A thread's slot has the words of its outputs in one buffer. In another it has, for each corner of
//! its primitive, one more than that vertex's slot; zeros mean no primitive.

use shaderlift_ir::{Builder, Builtin, Function, Interface, Op, Output, Program, Stage, Value, rewrite};

use crate::{Internal, Primitives, declare, internal, multiply_add, position_unless_absent};

const VERTICES: &str = "emitted_vertices";
const PRIMITIVES: &str = "emitted_primitives";

/// The records, as the compute pass that writes them sees them.
#[derive(Clone, Debug)]
pub struct Mesh {
    primitives: Primitives,
    resource: u16,
    outputs: Vec<Output>,
}

impl Mesh {
    pub fn new(interface: &mut Interface, primitives: Primitives) -> Self {
        Mesh { primitives, resource: declare(interface, PRIMITIVES, true), outputs: Vec::new() }
    }

    /// Empties a slot's primitive. Each thread does so first, since a plan may run again.
    pub fn clear(&self, b: &mut Builder, slot: Value) {
        self.set_primitive(b, Value::TRUE, slot, |_, _| Value::ONES);
    }

    /// `vertex` gives the slot of the vertex at each corner.
    pub fn set_primitive(
        &self,
        b: &mut Builder,
        guard: Value,
        slot: Value,
        mut vertex: impl FnMut(&mut Builder, u32) -> Value,
    ) {
        let first = b.imul_imm(slot, self.primitives.corners);
        for corner in 0..self.primitives.corners {
            let vertex = vertex(b, corner);
            let (index, word) = (b.iadd_imm(first, corner), b.iadd_imm(vertex, 1));
            b.store(self.resource, guard, index, word);
        }
    }

    /// Turns the outputs of a vertex shader into stores to the thread's slot.
    pub fn divert_outputs(&mut self, program: &mut Program, slot: impl Fn(&mut Builder) -> Value) {
        self.outputs = std::mem::take(&mut program.interface.outputs);
        let resource = declare(&mut program.interface, VERTICES, true);
        rewrite(&mut program.function, |b, value| {
            let [guard, word, _] = b.function.matches(value, Op::Output)?;
            let (slot, output) = (slot(b), b.u32(b.function.inst(value).imm.into()));
            let index = multiply_add(b, slot, self.outputs.len() as u32, output);
            Some(b.store(resource, guard, index, word))
        });
    }

    pub fn buffers(&self, slots: u64) -> Vec<Internal> {
        vec![
            internal(PRIMITIVES, slots, self.primitives.corners),
            internal(VERTICES, slots, self.outputs.len() as u32),
        ]
    }

    /// The vertex shader that draws the records, as a list with a primitive for each slot.
    ///
    /// An output that `belongs_to_primitive` comes from the primitive's own slot.
    pub fn replay(&self, belongs_to_primitive: impl Fn(Output) -> bool) -> Program {
        let mut interface = Interface { outputs: self.outputs.clone(), ..Interface::default() };
        let [primitives, vertices] = [PRIMITIVES, VERTICES].map(|name| declare(&mut interface, name, false));
        let mut function = Function::new(32);
        let b = &mut Builder::new(&mut function);
        let host_vertex = b.builtin(Builtin::VertexIndex);
        let (primitive, corner) = self.primitives.corner(b, host_vertex);
        let index = multiply_add(b, primitive, self.primitives.corners, corner);
        let word = b.load(primitives, Value::TRUE, index);
        let (exists, vertex) = (b.ine(word, Value::ZERO), b.iadd(word, Value::ONES));
        for (number, &output) in (0..).zip(&self.outputs) {
            let (slot, place) =
                (if belongs_to_primitive(output) { primitive } else { vertex }, b.u32(number.into()));
            let index = multiply_add(b, slot, self.outputs.len() as u32, place);
            let mut value = b.load(vertices, Value::TRUE, index);
            if let Output::Position { component } = output {
                value = position_unless_absent(b, exists, component, value);
            }
            b.output(number, Value::TRUE, value);
        }
        Program { stage: Stage::Vertex, function: function.into(), interface }
    }
}
