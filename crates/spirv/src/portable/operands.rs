//! Checks the operands that naga's reader takes on trust, and panics on before its validator has run.

use rspirv::spirv::Op;
use rustc_hash::FxHashSet;
use shaderlift_ir::Diagnostic;

use super::ill_formed;
use crate::index::Index;
use crate::module::Id;
use crate::number::Numeric;
use crate::{Instruction, Module, grammar};

/// The classes of instruction that work on numbers and Booleans alone.
const CALCULATIONS: [&str; 4] = ["Arithmetic", "Bit", "Conversion", "Relational_and_Logical"];

/// The module has passed [`check`](super::check::check).
pub(super) fn check(module: &Module, index: &Index) -> Result<(), Diagnostic> {
    let start = module.instructions.iter().position(|own| own.op == Op::Function).unwrap_or(0);
    let (declarations, functions) = module.instructions.split_at(start);
    let globals: FxHashSet<Id> =
        declarations.iter().chain(module.all(Op::Function)).map(|own| own.id).collect();
    for function in functions.split_inclusive(|own| own.op == Op::FunctionEnd) {
        let locals: FxHashSet<Id> = function.iter().map(|own| own.id).collect();
        for own in function {
            if !own.ids().all(|id| locals.contains(&id) || globals.contains(&id)) {
                return Err(ill_formed(own, "uses an identifier of another function"));
            }
            if !has_fitting_types(own, index) {
                return Err(ill_formed(own, "has an operand or a result of the wrong type"));
            }
        }
    }
    Ok(())
}

fn has_fitting_types(own: &Instruction, index: &Index) -> bool {
    use Op::*;
    let type_of = |value: Id| index.get(value).map_or(0, |value| value.ty);
    let is = |id: Id, op: Op| index.args(id, op).is_some();
    let is_plain =
        |ty: Id| [TypeBool, TypeInt, TypeFloat, TypeVector, TypeMatrix].iter().any(|&op| is(ty, op));
    match own.op {
        Select => true,
        CompositeExtract => has_part(index, type_of(own.args[0]), &own.args[1..]),
        CompositeInsert => has_part(index, type_of(own.args[1]), &own.args[2..]),
        IAddCarry | ISubBorrow | UMulExtended | SMulExtended => own.ids().map(type_of).all(is_plain),
        Phi => own.args.iter().skip(1).step_by(2).all(|&parent| is(parent, Label)),
        Switch => {
            matches!(index.numeric(type_of(own.args[0])), Some(Numeric::Signed(_) | Numeric::Unsigned(_)))
        }
        SampledImage => is(type_of(own.args[0]), TypeImage) && is(type_of(own.args[1]), TypeSampler),
        op if CALCULATIONS.contains(&grammar::of(op).class) => {
            own.ids().map(type_of).chain([own.ty]).all(is_plain)
        }
        _ => true,
    }
}

/// Whether a path of indices stays inside a type.
fn has_part(index: &Index, ty: Id, path: &[u32]) -> bool {
    let step = |ty: Id, &place: &u32| {
        let composite = index.get(ty)?;
        let count = match composite.op {
            Op::TypeStruct => return composite.args.get(place as usize).copied(),
            Op::TypeVector | Op::TypeMatrix => composite.args[1],
            Op::TypeArray => index.constant(composite.args[1]).unwrap_or(u32::MAX),
            _ => return None,
        };
        (place < count).then(|| composite.args[0])
    };
    path.iter().try_fold(ty, step).is_some()
}
