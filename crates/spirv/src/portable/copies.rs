//! `OpCopyLogical`, with which a compiler takes a structure out of a buffer, as a copy of each part.

use rspirv::spirv::Op;
use shaderlift_ir::Diagnostic;

use super::editor::{Editor, Rewritten};
use super::{ill_formed, too_large};
use crate::Instruction;
use crate::module::Id;

/// The most parts that all of a module's copies may have.
const MAX_PARTS: usize = 1 << 15;

pub(super) fn expand(e: &mut Editor) -> Rewritten {
    let mut parts = 0;
    e.rewrite_functions(|e, own| {
        if own.op != Op::CopyLogical {
            return e.keep(own);
        }
        let value = copy(e, &own, own.args[0], own.ty, &mut parts)?;
        e.replace(&own, value);
        Ok(())
    })
}

fn part_types(e: &Editor, ty: Id) -> Option<Vec<Id>> {
    match e.args(ty, Op::TypeArray) {
        Some(array) => Some(vec![array[0]; e.original.constant(array[1])? as usize]),
        None => e.args(ty, Op::TypeStruct).map(<[Id]>::to_vec),
    }
}

/// It recurses no deeper than types nest.
fn copy(e: &mut Editor, own: &Instruction, value: Id, ty: Id, count: &mut usize) -> Result<Id, Diagnostic> {
    if e.type_of(value) == ty {
        return Ok(value);
    }
    let types = part_types(e, e.type_of(value)).zip(part_types(e, ty));
    let Some((given, wanted)) = types.filter(|(given, wanted)| given.len() == wanted.len()) else {
        return Err(ill_formed(own, "is between types that do not match"));
    };
    *count += wanted.len();
    if *count > MAX_PARTS {
        return Err(too_large(own, format!("copies of structures have over {MAX_PARTS} parts")));
    }
    let mut parts = Vec::with_capacity(wanted.len());
    for (index, (given, wanted)) in (0..).zip(given.into_iter().zip(wanted)) {
        let part = e.op(Op::CompositeExtract, given, &[value, index]);
        parts.push(copy(e, own, part, wanted, count)?);
    }
    Ok(e.op(Op::CompositeConstruct, ty, &parts))
}
