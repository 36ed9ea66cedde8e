//! One walk over the tree, for what must be known before the first word is written.
//!
//! Selects, variables and sign changes only pass bits along, so their host type is free. Those
//! that feed one another form a class with one type. A host may flush or quieten what it holds as
//! a float, so a class is a float only if all that enters it is one, or all that reads it wants one.

use shaderlift_ir::{
    Code, Diagnostic, Fence, ImageOp, Inst, Op, Program, ResourceKind, Statement, Tree, Type, Value,
};

use super::images::texel_kind;
use super::stage::{input_kind, output_kind};
use super::values::is_plain_real;
use super::writer::Kind;
use crate::{MAX_NESTING, MAX_PORTABLE_NESTING};

const FLOAT_SOURCE: u8 = 1;
const BITS_SOURCE: u8 = 2;
const FLOAT_USE: u8 = 4;
const BITS_USE: u8 = 8;
/// Without one of these, a tree has nothing to tell the Vulkan profile.
const TELLING: &[Op] = {
    use Op::*;
    &[Select, Get, Set, FNeg, FAbs, Barrier, GroupAny, Atomic, StoreBits, ImageWrite]
};

/// The operations that tell nothing unless an operand is watched, and have all of theirs inline.
const IS_PLAIN: [bool; 128] = {
    let (mut is_plain, mut index) = ([false; _], 0);
    while index < Op::ALL.len() {
        let op = Op::ALL[index];
        is_plain[index] = op.has_only_operands() && !matches!(op, Op::Select | Op::FNeg | Op::FAbs);
        index += 1;
    }
    is_plain
};

#[derive(Clone, Copy, Default)]
pub(super) struct ResourceUse {
    pub has_atomics: bool,
    pub has_wide_atomics: bool,
}

pub(super) struct Survey<'a> {
    program: &'a Program,
    portable: bool,
    /// How often each value is read, up to 255. For Vulkan, that is counted only of atomics.
    pub uses: Vec<u8>,
    /// The values whose readers matter: those that pass bits, and atomics.
    is_watched: Vec<bool>,
    pub statements: usize,
    pub resources: Vec<ResourceUse>,
    /// The [`Fence`] bits of all barriers.
    pub fences: u16,
    /// The first [`Op::GroupAny`].
    pub vote: Option<Value>,
    /// A union-find over the values, then the variables.
    parents: Vec<u32>,
    traits: Vec<u8>,
}

/// Whether an instruction gives one of its operands, or a variable, give or take the sign.
fn passes_bits(inst: Inst) -> bool {
    matches!(inst.op, Op::Select | Op::Get) || matches!(inst.op, Op::FNeg | Op::FAbs) && inst.ty == Type::B32
}

fn is_float_arithmetic(op: Op) -> bool {
    use Op::*;
    matches!(op, FAdd | FSub | FMul | FDiv | FFma | FNeg | FAbs | FMin | FMax | FSaturate | Ldexp)
        || matches!(op, Floor | Ceil | Trunc | RoundEven | Sqrt | Rsq | Exp2 | Log2 | Sin | Cos)
        || matches!(op, FToDouble | DoubleToF | Derivative)
}

impl<'a> Survey<'a> {
    pub fn new(program: &'a Program, tree: &Tree, portable: bool) -> Result<Self, Diagnostic> {
        let nodes = program.function.value_count() + tree.variables.len();
        let mut survey = Survey {
            program,
            portable,
            uses: vec![0; program.function.value_count()],
            is_watched: vec![false; program.function.value_count()],
            resources: vec![ResourceUse::default(); program.interface.resources.len()],
            statements: 0,
            fences: 0,
            vote: None,
            parents: (0..nodes as u32).collect(),
            traits: vec![0; nodes],
        };
        survey.walk(&tree.body, 0)?;
        Ok(survey)
    }

    fn walk(&mut self, statements: &[Statement], depth: usize) -> Result<(), Diagnostic> {
        if depth > if self.portable { MAX_PORTABLE_NESTING } else { MAX_NESTING } {
            return Err(self.too_deep(statements));
        }
        self.statements += statements.len();
        let reads_instructions = self.portable || self.program.function.has_any(TELLING);
        for statement in statements {
            match statement {
                Statement::Inst(value) if reads_instructions => self.instruction(*value),
                Statement::If { condition, accept, reject } => {
                    self.count_use(*condition);
                    self.walk(accept, depth + 1)?;
                    if !reject.is_empty() {
                        self.walk(reject, depth + 1)?;
                    }
                }
                Statement::Loop(body) => self.walk(body, depth + 1)?,
                Statement::Inst(_) | Statement::Break | Statement::Continue | Statement::Return => {}
            }
        }
        Ok(())
    }

    #[cold]
    fn too_deep(&self, statements: &[Statement]) -> Diagnostic {
        let error = if self.portable {
            let message =
                format!("branches nest more than {MAX_PORTABLE_NESTING} deep, which browsers reject");
            Diagnostic::error(Code::UnsupportedByTarget, message).help("translate for Vulkan instead")
        } else {
            Diagnostic::error(Code::LimitExceeded, format!("branches nest more than {MAX_NESTING} deep"))
        };
        match statements.first() {
            Some(&(Statement::Inst(value) | Statement::If { condition: value, .. })) => {
                error.at(self.program.function.offset(value))
            }
            _ => error,
        }
    }

    fn count_use(&mut self, value: Value) {
        self.uses[value.index()] = self.uses[value.index()].saturating_add(1);
    }

    #[inline(always)]
    fn instruction(&mut self, value: Value) {
        let inst = self.program.function.inst(value);
        let is_watched = |position: usize| self.is_watched[inst.args[position].index()];
        match inst.op {
            _ if self.portable => self.examine(value),
            op if IS_PLAIN[op as usize] => {
                if is_watched(0) | is_watched(1) | is_watched(2) {
                    self.examine(value);
                }
            }
            Op::Get if inst.ty == Type::Bool => {}
            Op::Get => {
                self.is_watched[value.index()] = true;
                self.parents[value.index()] = self.program.function.value_count() as u32 + inst.aux();
            }
            Op::Barrier => self.fences |= inst.imm,
            _ => self.examine(value),
        }
    }

    #[inline(never)]
    fn examine(&mut self, value: Value) {
        use Op::*;
        let (function, uses, is_watched) =
            (&self.program.function, &mut self.uses[..], &mut self.is_watched[..]);
        let op = function.op(value);
        is_watched[value.index()] = matches!(op, Select | Get | FNeg | FAbs | Atomic);
        let mut matters = is_watched[value.index()] || matches!(op, Barrier | GroupAny | StoreBits);
        // A spent guard is a constant, whose uses do not matter.
        function.visit_operands(value, |operand| {
            uses[operand.index()] = uses[operand.index()].saturating_add(1);
            matters |= is_watched[operand.index()];
        });
        if op == Set {
            let inst = function.inst(value);
            if function.ty(inst.args[0]) != Type::Bool {
                self.feed(function.value_count() as u32 + inst.aux(), inst.args[0]);
            }
        } else if matters {
            self.note(value);
        }
    }

    #[inline]
    fn note(&mut self, value: Value) {
        let function = &self.program.function;
        let inst = function.inst(value);
        let operands = &function.operands(value)[usize::from(inst.op.is_guarded())..];

        for (position, &operand) in operands.iter().enumerate() {
            if function.ty(operand) == Type::Bool {
                continue;
            }
            if passes_bits(inst) {
                self.feed(value.0, operand);
            } else if passes_bits(function.inst(operand)) {
                let wants_float = self.wants_float(inst, position, operands.len());
                self.mark(operand.0, if wants_float { FLOAT_USE } else { BITS_USE });
            }
        }
        match inst.op {
            Op::Get => self.join(function.value_count() as u32 + inst.aux(), value.0),
            Op::Barrier => self.fences |= inst.imm,
            Op::GroupAny => self.vote = self.vote.or(Some(value)),
            Op::Atomic | Op::StoreBits => {
                let usage = &mut self.resources[usize::from(inst.imm)];
                usage.has_atomics = true;
                usage.has_wide_atomics |= inst.ty == Type::B64;
            }
            _ => {}
        }
    }

    fn wants_float(&self, inst: Inst, position: usize, count: usize) -> bool {
        use Op::*;
        let interface = &self.program.interface;
        match inst.op {
            Ldexp => position == 0,
            FEq | FLt | FLe | FIsNan | FToS | FToU | FToHalf | FToHalfRtz => true,
            Output => output_kind(interface.outputs[usize::from(inst.imm)]) == Kind::Float,
            ImageRead | ImageWrite => {
                let access = interface.image_accesses[inst.aux() as usize];
                let is_texel = access.op == ImageOp::Store && position + 4 >= count;
                let image = interface.resources[usize::from(access.image)].kind;
                access.sampler.is_some() || is_texel && texel_kind(image) == Kind::Float
            }
            op => is_float_arithmetic(op),
        }
    }

    fn gives_float(&self, inst: Inst) -> bool {
        use Op::*;
        let interface = &self.program.interface;
        match inst.op {
            SToF | UToF | SToDouble | UToDouble | HalfToF => true,
            Builtin | Varying => input_kind(interface, inst) == Kind::Float,
            Extract => {
                let read = self.program.function.inst(inst.args[0]);
                read.op == ImageRead && {
                    let access = interface.image_accesses[read.aux() as usize];
                    !matches!(access.op, ImageOp::Size | ImageOp::Levels)
                        && texel_kind(interface.resources[usize::from(access.image)].kind) == Kind::Float
                }
            }
            op => is_float_arithmetic(op),
        }
    }

    fn feed(&mut self, node: u32, source: Value) {
        let function = &self.program.function;
        let inst = function.inst(source);
        match function.constant(source) {
            Some(bits) if is_plain_real(inst.ty, bits) => {}
            None if inst.op == Op::Undef => {}
            None if passes_bits(inst) => self.join(node, source.0),
            _ => self.mark(node, if self.gives_float(inst) { FLOAT_SOURCE } else { BITS_SOURCE }),
        }
    }

    fn root(&mut self, node: u32) -> usize {
        let mut node = node as usize;
        while self.parents[node] as usize != node {
            self.parents[node] = self.parents[self.parents[node] as usize];
            node = self.parents[node] as usize;
        }
        node
    }

    fn mark(&mut self, node: u32, traits: u8) {
        let root = self.root(node);
        self.traits[root] |= traits;
    }

    fn join(&mut self, x: u32, y: u32) {
        let (x, y) = (self.root(x), self.root(y));
        let (kept, merged) = (x.min(y), x.max(y));
        self.parents[merged] = kept as u32;
        self.traits[kept] |= self.traits[merged];
    }

    fn kind_of_node(&mut self, node: u32, ty: Type) -> Kind {
        if ty == Type::Bool {
            return Kind::Bool;
        }
        let root = self.root(node);
        let traits = self.traits[root];
        let is_float = traits & (FLOAT_SOURCE | BITS_SOURCE) == FLOAT_SOURCE
            || traits & (FLOAT_USE | BITS_USE) == FLOAT_USE;
        match (ty, is_float) {
            (Type::B64, true) => Kind::Double,
            (Type::B64, false) => Kind::Pair,
            (_, true) => Kind::Float,
            (_, false) => Kind::Uint,
        }
    }

    /// The host type of a select or a sign change.
    pub fn kind(&mut self, value: Value) -> Kind {
        self.kind_of_node(value.0, self.program.function.ty(value))
    }

    pub fn variable_kind(&mut self, variable: usize, ty: Type) -> Kind {
        self.kind_of_node((self.program.function.value_count() + variable) as u32, ty)
    }

    /// The [`Fence`] bits for which this program has memory that it both writes and can read.
    pub fn useful_fences(&self) -> u16 {
        self.program.interface.resources.iter().fold(Fence::SHARED, |fences, resource| match resource.kind {
            ResourceKind::Storage { writable: true } => fences | Fence::STORAGE,
            ResourceKind::StorageImage { writable: true, readable, .. } if readable || !self.portable => {
                fences | Fence::IMAGE
            }
            _ => fences,
        })
    }
}
