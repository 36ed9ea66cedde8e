//! Atomics whose signedness is not that of their memory, and compare-exchanges.
//!
//! Both go into functions of their own, which leaves the blocks around them as they are. naga passes
//! no pointers to buffers, so such a function takes the indices and follows them again.

use rspirv::spirv::{LoopControl, Op, Scope};
use shaderlift_ir::Diagnostic;

use super::editor::{Editor, Rewritten, Shape};
use super::refuse;
use crate::module::Id;
use crate::number::Numeric;
use crate::{Instruction, grammar};

const MAX_INDICES: usize = 16;

/// The way from a variable to one of its words.
struct Path {
    variable: Id,
    indices: Vec<Id>,
    /// The types of the pointer at its end, and of the word.
    pointer: Id,
    word: Id,
}

pub(super) fn rewrite(e: &mut Editor, own: Instruction, strong_swap: &str) -> Rewritten {
    if own.op == Op::ImageTexelPointer {
        return Err(refuse(&own, "atomics on images"));
    }
    if grammar::of(own.op).class != "Atomic" {
        return e.keep(own);
    }
    let path = Path::to(e, &own)?;
    let is_signed = e.shape(path.word).is_some_and(|shape| matches!(shape.scalar, Numeric::Signed(_)));
    let (function, values) = match own.op {
        Op::AtomicCompareExchange => (path.swap(e, strong_swap), &own.args[4..]),
        Op::AtomicSMin | Op::AtomicSMax if !is_signed => {
            (path.extreme(e, &own, strong_swap)?, &own.args[3..])
        }
        Op::AtomicUMin | Op::AtomicUMax if is_signed => (path.extreme(e, &own, strong_swap)?, &own.args[3..]),
        _ => return e.keep(own),
    };
    let args = [&[function][..], &path.variable_indices(e), values].concat();
    e.push(Instruction { op: Op::FunctionCall, args, ..own });
    Ok(())
}

impl Path {
    fn to(e: &Editor, atomic: &Instruction) -> Result<Self, Diagnostic> {
        let lost = || refuse(atomic, "an atomic whose pointer does not lead to a word of a variable");
        let (mut base, mut indices) = (e.get(atomic.args[0]), Vec::new());
        let pointer = base.ty;
        for _ in 0..MAX_INDICES {
            if matches!(base.op, Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject) {
                indices.splice(..0, base.args[1..].iter().copied());
                base = e.get(base.args[0]);
            }
        }
        let mut ty = e.original.pointee(base.ty).filter(|_| base.op == Op::Variable).ok_or_else(lost)?;
        for &index in &indices {
            let whole = e.get(ty);
            ty = match whole.op {
                Op::TypeArray | Op::TypeRuntimeArray => whole.args[0],
                Op::TypeStruct => {
                    *e.original.constant(index).and_then(|at| whole.args.get(at as usize)).ok_or_else(lost)?
                }
                _ => return Err(refuse(atomic, "an atomic on a component of a vector")),
            };
        }
        e.shape(ty).filter(|shape| shape.count == 1).ok_or_else(lost)?;
        Ok(Self { variable: base.id, indices, pointer, word: ty })
    }

    fn variable_indices(&self, e: &Editor) -> Vec<Id> {
        self.indices.iter().copied().filter(|&index| e.original.constant(index).is_none()).collect()
    }

    /// A function of the variable indices and `values` words, which `write` is given with the pointer.
    fn helper(
        &self,
        e: &mut Editor,
        op: Op,
        name: &str,
        values: usize,
        write: impl FnOnce(&mut Editor, Id, &[Id]),
    ) -> Id {
        let original = e.original;
        let is_constant = |index: Id| original.constant(index).is_some();
        let steps =
            self.indices.iter().map(|&index| if is_constant(index) { index } else { e.type_of(index) });
        let key: Vec<u32> = [op as u32, self.variable].into_iter().chain(steps).collect();
        let index_types = self.variable_indices(e).into_iter().map(|index| e.type_of(index));
        let signature: Vec<Id> =
            [self.word].into_iter().chain(index_types).chain(vec![self.word; values]).collect();
        e.helper(&key, name, &signature, |e, parameters| {
            let mut given = parameters.iter().copied();
            let indices = self
                .indices
                .iter()
                .filter_map(|&index| if is_constant(index) { Some(index) } else { given.next() });
            let chain: Vec<Id> = [self.variable].into_iter().chain(indices).collect();
            let pointer =
                if chain.len() == 1 { self.variable } else { e.op(Op::AccessChain, self.pointer, &chain) };
            write(e, pointer, parameters);
        })
    }

    /// Takes the new word and the expected one, and gives the old.
    fn swap(&self, e: &mut Editor, name: &str) -> Id {
        self.helper(e, Op::AtomicCompareExchange, name, 2, |e, pointer, parameters| {
            let [scope, relaxed] = scope_and_semantics(e);
            let args = [&[pointer, scope, relaxed, relaxed], &parameters[parameters.len() - 2..]].concat();
            let old = e.op(Op::AtomicCompareExchange, self.word, &args);
            e.statement(Op::ReturnValue, &[old]);
        })
    }

    /// A minimum or a maximum, as a loop around the swap.
    fn extreme(&self, e: &mut Editor, own: &Instruction, strong_swap: &str) -> Result<Id, Diagnostic> {
        let (signed, comparison, name) = match own.op {
            Op::AtomicSMin => (true, Op::SLessThan, "atomic_signed_min"),
            Op::AtomicSMax => (true, Op::SGreaterThan, "atomic_signed_max"),
            Op::AtomicUMin => (false, Op::ULessThan, "atomic_unsigned_min"),
            _ => (false, Op::UGreaterThan, "atomic_unsigned_max"),
        };
        let (compared, boolean) = (e.ty(e.shape_of(own, own.id)?.integers(signed)), e.booleans(1));
        let swap = self.swap(e, strong_swap);
        Ok(self.helper(e, own.op, name, 1, |e, pointer, parameters| {
            let (&value, indices) = parameters.split_last().expect("there is a value");
            let [header, body, next_turn, exit] = [(); 4].map(|()| e.id());
            let ([scope, relaxed], seen) = (scope_and_semantics(e), e.local(self.word));
            e.statement(Op::Branch, &[header]);
            e.label(header);
            e.statement(Op::LoopMerge, &[exit, next_turn, LoopControl::NONE.bits()]);
            e.statement(Op::Branch, &[body]);
            e.label(body);
            let old = e.op(Op::AtomicLoad, self.word, &[pointer, scope, relaxed]);
            e.statement(Op::Store, &[seen, old]);
            let operands = [value, old].map(|word| e.cast(word, compared));
            let wins = e.op(comparison, boolean, &operands);
            let new = e.op(Op::Select, self.word, &[wins, value, old]);
            let found = e.op(Op::FunctionCall, self.word, &[&[swap], indices, &[new, old]].concat());
            let is_done = e.op(Op::IEqual, boolean, &[found, old]);
            e.statement(Op::BranchConditional, &[is_done, exit, next_turn]);
            e.label(next_turn);
            e.statement(Op::Branch, &[header]);
            e.label(exit);
            let old = e.op(Op::Load, self.word, &[seen]);
            e.statement(Op::ReturnValue, &[old]);
        }))
    }
}

fn scope_and_semantics(e: &mut Editor) -> [Id; 2] {
    [Scope::Device as u32, 0].map(|word| e.splat(Shape { scalar: Numeric::Unsigned(32), count: 1 }, word))
}
