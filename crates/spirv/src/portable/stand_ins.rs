//! For previews: makes up a vertex shader's attributes, and bounds the turns of loops.

use rspirv::spirv::{BuiltIn, Decoration, Op, SelectionControl, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::move_variables;
use super::editor::{Editor, Rewritten, Shape};
use super::refuse;
use crate::Instruction;
use crate::module::Id;
use crate::number::Numeric;

const WORD: Shape = Shape { scalar: Numeric::Unsigned(32), count: 1 };

/// Each attribute of floats is a corner of one triangle, (x, y, 0.5, 1). The others are zeros.
pub(super) fn make_up_attributes(e: &mut Editor) -> Rewritten {
    let original = e.original;
    let inputs =
        || e.globals.iter().filter(|it| it.op == Op::Variable && it.args[0] == StorageClass::Input as u32);
    let attributes: Vec<(Id, Id)> = inputs()
        .filter(|input| original.has((input.id, None), Decoration::Location))
        .filter_map(|input| Some((input.id, original.pointee(input.ty)?)))
        .collect();
    let is_index = |input: &&Instruction| {
        original.decoration((input.id, None), Decoration::BuiltIn) == Some(BuiltIn::VertexIndex as u32)
    };
    let declared = inputs().find(is_index).and_then(|input| Some((input.id, original.pointee(input.ty)?)));
    let (index, index_type) = declared.unwrap_or_else(|| {
        let ty = e.ty(WORD);
        let variable = e.global(StorageClass::Input, ty);
        e.decorate(variable, Decoration::BuiltIn, &[BuiltIn::VertexIndex as u32]);
        (variable, ty)
    });
    let moved: FxHashSet<Id> = attributes.iter().map(|attribute| attribute.0).collect();
    move_variables(e, moved, StorageClass::Private)?;
    let main = e.entry_point().args[1];
    e.rewrite_functions(|e, own| {
        if own.id == main {
            e.at_entry(|e| {
                let corner = corner(e, index, index_type);
                for &(variable, ty) in &attributes {
                    let value = match e.shape(ty) {
                        Some(Shape { scalar: Numeric::Float(32), count: 1 }) => corner[0],
                        Some(Shape { scalar: Numeric::Float(32), count }) => {
                            e.op(Op::CompositeConstruct, ty, &corner[..count as usize])
                        }
                        _ => e.declare(Op::ConstantNull, ty, &[]),
                    };
                    e.statement(Op::Store, &[variable, value]);
                }
            });
        }
        e.keep(own)
    })
}

fn corner(e: &mut Editor, index: Id, index_type: Id) -> [Id; 4] {
    let single = Shape { scalar: Numeric::Float(32), count: 1 };
    let (float, word, boolean) = (e.ty(single), e.ty(WORD), e.booleans(1));
    let [near, far, z, w] = [-0.8f32, 0.8, 0.5, 1.0].map(|value| e.splat(single, value.to_bits()));
    let index = e.op(Op::Load, index_type, &[index]);
    let index = e.cast(index, word);
    let [x, y] = [1, 2].map(|number| {
        let number = e.splat(WORD, number);
        let is_far = e.op(Op::IEqual, boolean, &[index, number]);
        e.op(Op::Select, float, &[is_far, far, near])
    });
    [x, y, z, w]
}

/// Once an invocation has taken `limit` turns in all, each function returns at its next loop.
pub(super) fn limit_loops(e: &mut Editor, limit: u32) -> Rewritten {
    let (word, boolean) = (e.ty(WORD), e.booleans(1));
    let [zero, one, limit] = [0, 1, limit].map(|value| e.splat(WORD, value));
    let turns = e.global(StorageClass::Private, word);
    e.globals.last_mut().expect("it was just declared").args.push(zero);
    let (mut result, mut block, mut exit) = (0, 0, None);
    // For an edge from a header into its loop, the block that the edge now comes from.
    let mut detours = FxHashMap::<(Id, Id), Id>::default();
    e.rewrite_functions(|e, mut own| {
        match own.op {
            Op::Function => result = own.ty,
            Op::Label => block = own.id,
            Op::LoopMerge => exit = Some(own.args[0]),
            Op::Phi => {
                for parent in own.args.iter_mut().skip(1).step_by(2) {
                    *parent = detours.get(&(*parent, block)).copied().unwrap_or(*parent);
                }
            }
            _ => {}
        }
        let Some(exit) = exit.take_if(|_| own.ends_block()) else { return e.keep(own) };
        let inner: Vec<Id> = own.targets().into_iter().filter(|&target| target != exit).collect();
        let Some(&body) = inner.first().filter(|&&body| inner.len() == 1 && body != block) else {
            return Err(refuse(&own, "a limit on the turns of this loop"));
        };
        let [test, stop, go_on] = [(); 3].map(|()| e.id());
        let place = own.id_places().filter(|&place| own.args[place] == body).last().expect("it is a target");
        own.args[place] = test;
        e.push(own);
        e.label(test);
        let taken = e.op(Op::Load, word, &[turns]);
        let is_spent = e.op(Op::UGreaterThanEqual, boolean, &[taken, limit]);
        e.statement(Op::SelectionMerge, &[go_on, SelectionControl::NONE.bits()]);
        e.statement(Op::BranchConditional, &[is_spent, stop, go_on]);
        e.label(stop);
        let value = (e.get(result).op != Op::TypeVoid).then(|| e.declare(Op::ConstantNull, result, &[]));
        e.statement(if value.is_some() { Op::ReturnValue } else { Op::Return }, value.as_slice());
        e.label(go_on);
        let next = e.op(Op::IAdd, word, &[taken, one]);
        e.statement(Op::Store, &[turns, next]);
        e.statement(Op::Branch, &[body]);
        detours.insert((block, body), go_on);
        Ok(())
    })
}
