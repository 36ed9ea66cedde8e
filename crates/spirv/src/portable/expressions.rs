//! Cuts long expressions. naga nests each value that has one use into its user, and repeats every
//! access to a part. Browsers reject about 128 levels, and a few thousand overflow naga's stack.

use rspirv::spirv::Op;
use rustc_hash::FxHashMap;

use super::editor::{Editor, Rewritten};
use super::too_large;
use crate::module::Id;
use crate::{Instruction, grammar};

const MAX_DEPTH: u32 = 16;
const MAX_OPERATIONS: u32 = 256;
/// For pointers and images, which no variable can hold.
const MAX_UNCUT_DEPTH: u32 = 64;

pub(super) fn cut(e: &mut Editor) -> Rewritten {
    let mut uses = FxHashMap::<Id, u32>::default();
    for id in e.functions.iter().flatten().flat_map(Instruction::ids) {
        *uses.entry(id).or_default() += 1;
    }
    // The depth and the operations of each value that is written where it is used.
    let mut nested = FxHashMap::<Id, (u32, u32)>::default();
    e.rewrite_functions(|e, own| {
        let is_repeated = matches!(own.op, Op::CompositeExtract | Op::VectorExtractDynamic | Op::CopyObject)
            || matches!(own.op, Op::CompositeInsert | Op::Bitcast)
            || e.args(own.ty, Op::TypePointer).is_some();
        let is_named = matches!(own.op, Op::Phi | Op::Variable | Op::Load)
            || grammar::of(own.op).class == "Function"
            || !is_repeated && uses.get(&own.id) != Some(&1);
        if own.ty == 0 || is_named {
            return e.keep(own);
        }
        let operands = own.ids().filter_map(|id| nested.get(&id));
        let (depth, operations) = operands
            .fold((1, 1u32), |sum, operand| (sum.0.max(operand.0 + 1), sum.1.saturating_add(operand.1)));
        let can_be_stored = !matches!(e.get(own.ty).op, Op::TypePointer | Op::TypeImage | Op::TypeSampler)
            && !matches!(e.get(own.ty).op, Op::TypeSampledImage | Op::TypeVoid);
        if can_be_stored && (depth > MAX_DEPTH || operations > MAX_OPERATIONS) {
            let value = e.op(own.op, own.ty, &own.args);
            let loaded = e.through_variable(value);
            e.replace(&own, loaded);
        } else if depth > MAX_UNCUT_DEPTH {
            return Err(too_large(&own, format!("pointers are derived over {MAX_UNCUT_DEPTH} deep")));
        } else {
            nested.insert(own.id, (depth, operations));
            e.push(own);
        }
        Ok(())
    })
}
