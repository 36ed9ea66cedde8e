//! Builds a tree statement by statement, and runs it as a compute shader.

use shaderlift_ir::{
    Block, Builder, Builtin, Function, Inst, Interface, Op, Program, ResourceKind, Stage, Statement, Tree,
    Type, Value,
};
use shaderlift_job::{Binding, Buffer, ComputePass, Job, Pass, Readback, Resource, Visibility};

use crate::hosts::{Host, to_bytes};

pub const GROUP_SIZE: u32 = 64;

pub struct Draft {
    pub program: Program,
    pub tree: Tree,
    /// The buffers, textures and samplers so far.
    pub job: Job,
    pub bindings: Vec<Binding>,
}

/// The invocation's number in the dispatch.
pub fn invocation(b: &mut Builder) -> Value {
    let (group, local) = (b.builtin(Builtin::GroupX), b.builtin(Builtin::LocalIndex));
    let first = b.imul_imm(group, GROUP_SIZE);
    b.iadd(first, local)
}

/// Stores `values` as this invocation's row of a buffer.
pub fn store_row(b: &mut Builder, buffer: u16, values: &[Value]) {
    let row = invocation(b);
    let start = b.imul_imm(row, values.len() as u32);
    for (column, &value) in (0..).zip(values) {
        let index = b.iadd_imm(start, column);
        b.store(buffer, Value::TRUE, index, value);
    }
}

/// Loads this invocation's row of a buffer.
pub fn load_row<const N: usize>(b: &mut Builder, buffer: u16) -> [Value; N] {
    let row = invocation(b);
    let start = b.imul_imm(row, N as u32);
    std::array::from_fn(|column| {
        let index = b.iadd_imm(start, column as u32);
        b.load(buffer, Value::TRUE, index)
    })
}

impl Draft {
    pub fn new(stage: Stage) -> Self {
        let interface = Interface { workgroup_size: [GROUP_SIZE, 1, 1], ..Interface::default() };
        let program = Program { stage, function: Function::new(64).into(), interface };
        Draft { program, tree: Tree::default(), job: Job::default(), bindings: Vec::new() }
    }

    pub fn compute() -> Self {
        Self::new(Stage::Compute)
    }

    pub fn resource(&mut self, kind: ResourceKind) -> u16 {
        let interface = &mut self.program.interface;
        interface.add_resource(format!("resource{}", interface.resources.len()), kind, None)
    }

    pub fn bind(&mut self, kind: ResourceKind, resource: Resource) -> u16 {
        let visibility =
            if self.program.stage == Stage::Compute { Visibility::Compute } else { Visibility::Fragment };
        let index = self.resource(kind);
        self.bindings.push(Binding { group: 0, binding: index.into(), visibility, resource });
        index
    }

    /// A storage buffer, which is read back if it is writable.
    pub fn storage(&mut self, words: &[u32], writable: bool) -> u16 {
        let buffer = self.job.add_buffer(Buffer::with_data("storage", to_bytes(words)));
        self.bind_storage(buffer, writable)
    }

    /// A buffer of zeros that is read back.
    pub fn results(&mut self, words: usize) -> u16 {
        let buffer = self.job.add_buffer(Buffer::zeroed("results", words as u64 * 4));
        self.bind_storage(buffer, true)
    }

    fn bind_storage(&mut self, buffer: usize, writable: bool) -> u16 {
        if writable {
            self.job.add_readback(Readback::Buffer { buffer });
        }
        self.bind(ResourceKind::Storage { writable }, Resource::StorageBuffer { buffer, writable })
    }

    /// Appends straight-line code.
    pub fn code<T>(&mut self, write: impl FnOnce(&mut Builder) -> T) -> T {
        let result = write(&mut Builder::new(&mut self.program.function));
        self.tree
            .body
            .extend(self.program.function.block_mut(Block::ENTRY).insts.drain(..).map(Statement::Inst));
        result
    }

    pub fn push(&mut self, statement: Statement) {
        self.tree.body.push(statement);
    }

    /// Gives the statements that `write` appends.
    pub fn nested(&mut self, write: impl FnOnce(&mut Self)) -> Vec<Statement> {
        let outer = std::mem::take(&mut self.tree.body);
        write(self);
        std::mem::replace(&mut self.tree.body, outer)
    }

    pub fn when(&mut self, condition: Value, write: impl FnOnce(&mut Self)) {
        let accept = self.nested(write);
        self.push(Statement::If { condition, accept, reject: Vec::new() });
    }

    pub fn repeat(&mut self, write: impl FnOnce(&mut Self)) {
        let body = self.nested(write);
        self.push(Statement::Loop(body));
    }

    pub fn variable(&mut self, ty: Type) -> u32 {
        self.tree.variables.push(ty);
        self.tree.variables.len() as u32 - 1
    }

    pub fn get(&mut self, variable: u32) -> Value {
        let ty = self.tree.variables[variable as usize];
        self.code(|b| b.push(Inst::new(Op::Get, ty, 0, &[]).with_aux(variable)))
    }

    pub fn set(&mut self, variable: u32, value: Value) {
        self.code(|b| b.push(Inst::new(Op::Set, Type::Void, 0, &[value]).with_aux(variable)));
    }

    /// Adds to a variable, and gives its new value.
    pub fn add_to(&mut self, variable: u32, amount: u32) -> Value {
        let old = self.get(variable);
        let new = self.code(|b| b.iadd_imm(old, amount));
        self.set(variable, new);
        new
    }

    /// Runs whole workgroups, and gives the readbacks.
    pub fn dispatch(&self, host: Host, invocations: usize) -> Vec<Vec<u32>> {
        let mut job = self.job.clone();
        let module = job.add_module(host.module(self));
        let workgroups = [(invocations as u32).div_ceil(GROUP_SIZE), 1, 1];
        job.passes.push(Pass::Compute(ComputePass { module, bindings: self.bindings.clone(), workgroups }));
        host.run(&job)
    }
}
