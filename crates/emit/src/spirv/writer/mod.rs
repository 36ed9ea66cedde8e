//! The sections of a module, and the function that is being written.

mod declarations;
mod encoding;

use rspirv::spirv::{
    AddressingModel, Capability, Decoration, ExecutionMode, ExecutionModel, FunctionControl, GlslStd450Op,
    MAGIC_NUMBER, MemoryModel, Op, SelectionControl, StorageClass,
};
use rustc_hash::FxHashMap;
use shaderlift_ir::spare::{self, Spare};
use smallvec::SmallVec;

use super::routines::Callee;
use crate::ENTRY_POINT;
use encoding::{encode, encode_short, encode_with_text, padded};

pub(super) type Id = u32;
pub(super) type Words = SmallVec<[u32; 12]>;

const GLSL_IMPORT: Id = 1;
/// What each section of a usual module fits in.
const USUAL_WORDS: usize = 250;

/// Adds an instruction that has a result. The operands may add instructions themselves.
macro_rules! op {
    ($writer:expr, $op:ident, $kind:expr, $($operand:expr),+) => {{
        let operands = [$($operand),+];
        $writer.op(rspirv::spirv::Op::$op, $kind, &operands)
    }};
}

/// The same, for an instruction of the GLSL set.
macro_rules! glsl {
    ($writer:expr, $op:ident, $kind:expr, $($operand:expr),+) => {{
        let operands = [$($operand),+];
        $writer.glsl(rspirv::spirv::GlslStd450Op::$op, $kind, &operands)
    }};
}

pub(super) use {glsl, op};

/// The host type that holds a value's bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Bool,
    #[default]
    Uint,
    Int,
    Float,
    Double,
    /// 64 bits as two words, which needs no capability.
    Pair,
    /// A 64-bit integer, for atomics.
    Long,
}

const KINDS: usize = Kind::Long as usize + 1;

/// The function that is being written.
#[derive(Default)]
struct Body {
    variables: Vec<u32>,
    /// Runs first, so what it defines can be used anywhere.
    prologue: Vec<u32>,
    code: Vec<u32>,
    /// The block that `code` ends in, or zero after a terminator.
    block: Id,
}

impl Body {
    fn with_room(words: usize) -> Self {
        let room = || Vec::with_capacity(64);
        Body { variables: room(), prologue: room(), code: Vec::with_capacity(words), block: 0 }
    }

    fn length(&self) -> usize {
        self.variables.len() + self.prologue.len() + self.code.len() + 1
    }

    fn append_to(&self, out: &mut Vec<u32>) {
        out.reserve(self.length());
        for section in [&self.variables, &self.prologue, &self.code] {
            out.extend_from_slice(section);
        }
        encode(out, Op::FunctionEnd, &[], &[]);
    }
}

#[derive(Default)]
pub(super) struct Writer {
    pub portable: bool,
    pub callees: FxHashMap<Callee, Id>,
    last_id: Id,
    capabilities: SmallVec<[Capability; 8]>,
    modes: Vec<Words>,
    interface: Vec<Id>,
    names: Vec<u32>,
    decorations: Vec<u32>,
    globals: Vec<u32>,
    functions: Vec<u32>,
    body: Body,
    scalars: [Id; KINDS],
    /// By kind, and by the number of components less two.
    vectors: [[Id; 3]; KINDS],
    /// By storage class and pointee.
    pointers: FxHashMap<u64, Id>,
    /// Those of up to three words are kept apart, under a key that is quick to hash.
    short_declarations: FxHashMap<u128, Id>,
    declarations: FxHashMap<Words, Id>,
    small_uints: Vec<Id>,
    constants: FxHashMap<(Kind, u64), Id>,
}

thread_local! {
    static SPARE: Spare<Box<Writer>> = const { Spare::new(None) };
}

impl Writer {
    pub fn new(portable: bool, expected_words: usize) -> Box<Self> {
        let mut w = spare::take(&SPARE);
        (w.portable, w.last_id) = (portable, GLSL_IMPORT);
        w.capabilities.push(Capability::Shader);
        w.body.code.reserve(expected_words + USUAL_WORDS);
        w.small_uints.resize(64, 0);
        w
    }

    /// Empties it, and leaves its memory to the next.
    pub fn recycle(mut self: Box<Self>) {
        if self.body.code.capacity() > spare::MAX_ENTRIES {
            return;
        }
        let Writer {
            portable: _,
            last_id: _,
            callees,
            capabilities,
            modes,
            interface,
            names,
            decorations,
            globals,
            functions,
            body: Body { variables, prologue, code, block: _ },
            scalars,
            vectors,
            pointers,
            short_declarations,
            declarations,
            small_uints,
            constants,
        } = &mut *self;
        for list in
            [interface, names, decorations, globals, functions, variables, prologue, code, small_uints]
        {
            list.clear();
        }
        (*scalars, *vectors) = Default::default();
        callees.clear();
        capabilities.clear();
        modes.clear();
        pointers.clear();
        short_declarations.clear();
        declarations.clear();
        constants.clear();
        spare::leave(&SPARE, self);
    }

    #[inline]
    pub fn id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    pub fn last_id(&self) -> Id {
        self.last_id
    }

    /// The words of the current function's code so far.
    #[inline]
    pub fn code_length(&self) -> usize {
        self.body.code.len()
    }

    pub fn require(&mut self, capability: Capability) {
        if !self.requires(capability) {
            self.capabilities.push(capability);
        }
    }

    pub fn requires(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability)
    }

    pub fn mode(&mut self, mode: ExecutionMode, operands: &[u32]) {
        self.modes.push_mut(Words::from_slice(&[mode as u32])).extend_from_slice(operands);
    }

    pub fn name(&mut self, target: Id, name: &str) {
        encode_with_text(&mut self.names, Op::Name, &[target], name);
    }

    /// It takes one operand at most.
    #[inline]
    pub fn decorate(&mut self, target: Id, decoration: Decoration, operands: &[u32]) {
        let words = [0, target, decoration as u32, operands.first().copied().unwrap_or(0)];
        encode_short(&mut self.decorations, Op::Decorate, words, 1 - operands.len());
    }

    pub fn global(&mut self, name: &str, class: StorageClass, ty: Id) -> Id {
        let head = [self.pointer_type(class, ty), self.id()];
        encode_short(&mut self.globals, Op::Variable, [0, head[0], head[1], class as u32], 0);
        self.name(head[1], name);
        // Before SPIR-V 1.4, an entry point lists only its inputs and outputs.
        if !self.portable || matches!(class, StorageClass::Input | StorageClass::Output) {
            self.interface.push(head[1]);
        }
        head[1]
    }

    /// A variable of the current function, which starts as zero.
    pub fn local(&mut self, kind: Kind) -> Id {
        let (ty, zero) = (self.ty(kind), self.constant(kind, 0));
        let head = [self.pointer_type(StorageClass::Function, ty), self.id()];
        encode_short(
            &mut self.body.variables,
            Op::Variable,
            [0, head[0], head[1], StorageClass::Function as u32, zero],
            0,
        );
        head[1]
    }

    #[inline(always)]
    pub fn statement(&mut self, op: Op, operands: &[u32]) {
        match padded(operands) {
            Some((operands, unused)) => self.short_statement(op, operands, unused),
            None => encode(&mut self.body.code, op, &[], operands),
        }
    }

    fn short_statement(&mut self, op: Op, [x, y, z]: [u32; 3], unused: usize) {
        encode_short(&mut self.body.code, op, [0, x, y, z], unused);
    }

    #[inline(always)]
    pub fn typed(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        match padded(operands) {
            Some(([x, y, z], unused)) => self.short(op, ty, [x, y, z], unused),
            None if let &[x, y, z, w] = operands => {
                let id = self.id();
                encode_short(&mut self.body.code, op, [0, ty, id, x, y, z, w], 0);
                id
            }
            None => self.long(op, ty, operands),
        }
    }

    #[inline]
    pub fn short(&mut self, op: Op, ty: Id, [x, y, z]: [u32; 3], unused: usize) -> Id {
        let id = self.id();
        encode_short(&mut self.body.code, op, [0, ty, id, x, y, z], unused);
        id
    }

    fn long(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.id();
        encode(&mut self.body.code, op, &[ty, id], operands);
        id
    }

    #[inline(always)]
    pub fn op(&mut self, op: Op, kind: Kind, operands: &[u32]) -> Id {
        let ty = self.ty(kind);
        self.typed(op, ty, operands)
    }

    /// It takes three operands at most.
    #[inline]
    pub fn glsl(&mut self, op: GlslStd450Op, kind: Kind, operands: &[Id]) -> Id {
        let ([x, y, z], unused) = padded(operands).expect("no extended instruction has more");
        self.extended(op, kind, [x, y, z], unused)
    }

    #[inline]
    pub fn extended(&mut self, op: GlslStd450Op, kind: Kind, [x, y, z]: [Id; 3], unused: usize) -> Id {
        let (ty, id) = (self.ty(kind), self.id());
        encode_short(&mut self.body.code, Op::ExtInst, [0, ty, id, GLSL_IMPORT, op as u32, x, y, z], unused);
        id
    }

    /// Keeps the driver from fusing or regrouping the operation. WGSL has no way to say so.
    #[inline]
    pub fn precise(&mut self, result: Id) -> Id {
        if !self.portable {
            self.decorate(result, Decoration::NoContraction, &[]);
        }
        result
    }

    pub fn vector(&mut self, kind: Kind, components: &[Id]) -> Id {
        let ty = self.vector_type(kind, components.len());
        self.typed(Op::CompositeConstruct, ty, components)
    }

    /// The current block, unless it has ended.
    pub fn block(&self) -> Option<Id> {
        (self.body.block != 0).then_some(self.body.block)
    }

    pub fn label(&mut self, block: Id) {
        self.statement(Op::Label, &[block]);
        self.body.block = block;
    }

    /// Ends the current block, unless it has ended.
    pub fn terminate(&mut self, op: Op, operands: &[u32]) {
        if std::mem::take(&mut self.body.block) != 0 {
            self.statement(op, operands);
        }
    }

    pub fn select_branch(&mut self, condition: Id, accept: Id, reject: Id, merge: Id) {
        self.statement(Op::SelectionMerge, &[merge, SelectionControl::NONE.bits()]);
        self.terminate(Op::BranchConditional, &[condition, accept, reject]);
    }

    pub fn when<T>(&mut self, condition: Id, write: impl FnOnce(&mut Self) -> T) -> T {
        let (accept, merge) = (self.id(), self.id());
        self.select_branch(condition, accept, merge, merge);
        self.label(accept);
        let result = write(self);
        self.terminate(Op::Branch, &[merge]);
        self.label(merge);
        result
    }

    /// Writes straight-line code at the start of the current function.
    pub fn at_entry<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        std::mem::swap(&mut self.body.code, &mut self.body.prologue);
        let result = write(self);
        std::mem::swap(&mut self.body.code, &mut self.body.prologue);
        result
    }

    /// Writes a whole function, in the middle of another. `write` gives the value to return.
    pub fn function(
        &mut self,
        name: &str,
        result: Id,
        parameters: &[(&str, Id)],
        write: impl FnOnce(&mut Self, &[Id]) -> Option<Id>,
    ) -> Id {
        let outer = std::mem::replace(&mut self.body, Body::with_room(USUAL_WORDS));
        let ids: Words = parameters.iter().map(|_| self.id()).collect();
        let entry = self.start_function();
        match write(self, &ids) {
            Some(value) => self.terminate(Op::ReturnValue, &[value]),
            None => self.terminate(Op::Return, &[]),
        }
        let signature: Words = [result].into_iter().chain(parameters.iter().map(|&(_, ty)| ty)).collect();
        let function = self.write_head(name, &signature, &ids, entry);
        self.body.append_to(&mut self.functions);
        for (&id, (name, _)) in ids.iter().zip(parameters) {
            self.name(id, name);
        }
        self.body = outer;
        function
    }

    /// Gives the first block.
    pub fn start_function(&mut self) -> Id {
        self.body.block = self.id();
        self.body.block
    }

    /// Writes what comes before the body of the current function.
    fn write_head(&mut self, name: &str, signature: &[Id], parameters: &[Id], entry: Id) -> Id {
        let (ty, function) = (self.shared_type(Op::TypeFunction, signature), self.id());
        self.name(function, name);
        let out = &mut self.functions;
        out.reserve(16);
        encode(out, Op::Function, &[signature[0], function], &[FunctionControl::NONE.bits(), ty]);
        for (&ty, &id) in signature[1..].iter().zip(parameters) {
            encode(out, Op::FunctionParameter, &[ty, id], &[]);
        }
        encode(out, Op::Label, &[entry], &[]);
        function
    }

    /// Ends the entry point, whose first block is `entry`, and joins the sections. Also gives the
    /// word at which its code starts.
    pub fn finish(&mut self, model: ExecutionModel, entry: Id) -> (Vec<u32>, usize) {
        self.terminate(Op::Return, &[]);
        let void = self.void_type();
        let main = self.write_head(ENTRY_POINT, &[void], &[], entry);
        let minor_version = if self.portable { 3 } else { 6 };
        let sections = [&self.names, &self.decorations, &self.globals, &self.functions];
        let length: usize = sections.iter().map(|section| section.len()).sum();
        let mut out = Vec::with_capacity(length + self.body.length() + self.interface.len() + 80);
        out.extend([MAGIC_NUMBER, 1 << 16 | minor_version << 8, 0, self.last_id + 1, 0]);
        for &capability in &self.capabilities {
            encode(&mut out, Op::Capability, &[capability as u32], &[]);
        }
        if self.requires(Capability::WorkgroupMemoryExplicitLayoutKHR) {
            encode_with_text(&mut out, Op::Extension, &[], "SPV_KHR_workgroup_memory_explicit_layout");
        }
        encode_with_text(&mut out, Op::ExtInstImport, &[GLSL_IMPORT], "GLSL.std.450");
        let memory_model = [AddressingModel::Logical as u32, MemoryModel::GLSL450 as u32];
        encode(&mut out, Op::MemoryModel, &memory_model, &[]);
        let start = out.len();
        encode_with_text(&mut out, Op::EntryPoint, &[model as u32, main], ENTRY_POINT);
        out.extend_from_slice(&self.interface);
        out[start] += (self.interface.len() as u32) << 16;
        for mode in &self.modes {
            encode(&mut out, Op::ExecutionMode, &[main], mode);
        }
        sections.into_iter().for_each(|section| out.extend_from_slice(section));
        self.body.append_to(&mut out);
        // Only an `OpFunctionEnd` follows.
        let code_start = out.len() - 1 - self.body.code.len();
        (out, code_start)
    }
}
