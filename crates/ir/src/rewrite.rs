//! Rebuilds a function in place, one instruction at a time.

use crate::{Builder, Class, Function, Op, Terminator, Value};

/// Offers every input (but constants) and every instruction (but phis) to `edit`, which may build
/// a replacement and return it. What it declines is kept, and folded again.
///
/// `edit` sees an instruction whose operands are already replaced, with the builder at its place
/// and its machine offset. To delete an instruction that has no result, return any value. Guarded
/// instructions whose guard is false are dropped unseen.
///
/// Requires that blocks come after their dominators, as [`simplify`](crate::simplify) leaves them.
pub fn rewrite(function: &mut Function, mut edit: impl FnMut(&mut Builder, Value) -> Option<Value>) {
    let mut replacements: Vec<Value> = (0..function.value_count() as u32).map(Value).collect();
    let inputs = function.inputs().to_vec();
    let old: Vec<Vec<Value>> = function
        .blocks
        .iter_mut()
        .map(|block| {
            let room = Vec::with_capacity(block.insts.len());
            std::mem::replace(&mut block.insts, room)
        })
        .collect();
    let mut b = Builder::new(function);
    for input in inputs {
        replacements[input.index()] = edit(&mut b, input).unwrap_or(input);
    }
    for (block, insts) in b.function.block_ids().zip(old) {
        b.switch_to(block);
        for value in insts {
            for operand in b.function.operands_mut(value) {
                *operand = replacements[operand.index()];
            }
            b.offset = b.function.offset(value);
            let inst = b.function.inst(value);
            let is_off = matches!(inst.op.class(), Class::Read | Class::Effect) && {
                let guard = b.function.operands(value)[0];
                guard == Value::FALSE || b.function.op(guard) == Op::Undef
            };
            replacements[value.index()] = if is_off {
                b.function.undef(inst.ty)
            } else {
                edit(&mut b, value).unwrap_or_else(|| b.reinsert(value))
            };
        }
    }
    replace_on_edges(function, |value| replacements[value.index()]);
}

/// Replaces the operands of phis, the conditions of branches and the values in the trace.
pub(crate) fn replace_on_edges(function: &mut Function, mut replace: impl FnMut(Value) -> Value) {
    function.forward_trace(&mut replace);
    for block in function.block_ids() {
        for index in 0..function.block(block).phis.len() {
            for operand in function.operands_mut(function.block(block).phis[index]) {
                *operand = replace(*operand);
            }
        }
        if let Terminator::Branch(condition, ..) = &mut function.block_mut(block).terminator {
            *condition = replace(*condition);
        }
    }
}
