//! Lists of tessellated vertices without gaps, for a later compute pass to work on in groups.
//!
//! A patch's record is the number of its vertices, and then u and v of each.

use shaderlift_ir::{
    Builder, Builtin, Function, Interface, NO_OFFSET, Program, Stage, Terminator, Type, Value,
};

use crate::{Internal, Tessellator, declare, internal, multiply_add};

const NAME: &str = "domain_points";

/// The records, as a program that reads them sees them.
#[derive(Clone, Copy, Debug)]
pub struct PointLists {
    words: u32,
    resource: u16,
}

impl PointLists {
    pub fn new(interface: &mut Interface, tessellator: Tessellator) -> Self {
        Self::declared(interface, tessellator, false)
    }

    fn declared(interface: &mut Interface, tessellator: Tessellator, writable: bool) -> Self {
        PointLists { words: Self::words(tessellator), resource: declare(interface, NAME, writable) }
    }

    pub fn buffer(tessellator: Tessellator, patches: u64) -> Internal {
        internal(NAME, patches, Self::words(tessellator))
    }

    fn words(tessellator: Tessellator) -> u32 {
        1 + 2 * tessellator.vertices_per_patch()
    }

    pub fn count(&self, b: &mut Builder, patch: Value) -> Value {
        let index = b.imul_imm(patch, self.words);
        b.load(self.resource, Value::TRUE, index)
    }

    /// u and v.
    pub fn point(&self, b: &mut Builder, patch: Value, vertex: Value) -> [Value; 2] {
        self.indices(b, patch, vertex).map(|index| b.load(self.resource, Value::TRUE, index))
    }

    fn indices(&self, b: &mut Builder, patch: Value, vertex: Value) -> [Value; 2] {
        let record = b.imul_imm(patch, self.words);
        let before = multiply_add(b, vertex, 2, record);
        [1, 2].map(|word| b.iadd_imm(before, word))
    }

    /// The compute pass that fills the records, with a workgroup along y for each patch.
    pub fn program(
        tessellator: Tessellator,
        factors: impl FnOnce(&mut Builder, Value) -> Vec<Value>,
    ) -> Program {
        let mut interface = Interface { workgroup_size: [1; 3], ..Interface::default() };
        let lists = Self::declared(&mut interface, tessellator, true);
        let mut function = Function::new(32);
        let [body, end] = [(); 2].map(|()| function.add_block());
        let [vertex, count] = [(); 2].map(|()| function.add_phi(body, Type::B32, NO_OFFSET));
        let b = &mut Builder::new(&mut function);
        let patch = b.builtin(Builtin::GroupY);
        let factors = factors(b, patch);
        b.terminate(Terminator::Jump(body));

        b.switch_to(body);
        let point = tessellator.point(b, &factors, vertex);
        for (index, coordinate) in lists.indices(b, patch, count).into_iter().zip([point.u, point.v]) {
            b.store(lists.resource, point.exists, index, coordinate);
        }
        let added = b.bool_to_word(point.exists);
        let [next_vertex, next_count] = [b.iadd_imm(vertex, 1), b.iadd(count, added)];
        b.function.set_list(vertex, &[Value::ZERO, next_vertex]);
        b.function.set_list(count, &[Value::ZERO, next_count]);
        let goes_on = b.ult_imm(next_vertex, tessellator.vertices_per_patch());
        b.terminate(Terminator::Branch(goes_on, body, end));

        b.switch_to(end);
        let index = b.imul_imm(patch, lists.words);
        b.store(lists.resource, Value::TRUE, index, next_count);
        Program { stage: Stage::Compute, function: function.into(), interface }
    }
}
