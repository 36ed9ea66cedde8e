//! Tells images of integers from images of floats, by what the code does with their texels.
//!
//! Floats are often handled as bits, so texels count as integers only if nothing takes them for floats.

use rustc_hash::FxHashMap;
use shaderlift_ir::{Function, Op, Value};

use crate::image::{Operands, PENDING};

/// How many selects a texel is followed through. Each write under a mask is one.
const MAX_COPIES: usize = 8;

/// What an operation shows of a value, from the weakest evidence to the strongest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Shown {
    #[default]
    Nothing,
    Unsigned,
    Signed,
    Float,
}

fn of_arithmetic(function: &Function, value: Value) -> Shown {
    use Op::*;
    let second = || function.operands(value)[1];
    match function.op(value) {
        FAdd | FSub | FMul | FDiv | FFma | FNeg | FAbs | FMin | FMax => Shown::Float,
        IAdd | ISub | IMul | Shl | Shr => Shown::Unsigned,
        And if function.word(second()).is_some_and(|mask| mask <= 0xffff) => Shown::Unsigned,
        Or if function.operands(value).iter().any(|&part| function.op(part) == Shl) => Shown::Unsigned,
        _ => Shown::Nothing,
    }
}

fn of_use(function: &Function, user: Value) -> Shown {
    match function.op(user) {
        Op::UToF => Shown::Unsigned,
        Op::SToF => Shown::Signed,
        Op::FToU | Op::FToS | Op::FLt | Op::FLe | Op::FEq => Shown::Float,
        _ => of_arithmetic(function, user),
    }
}

fn of_result(function: &Function, value: Value) -> Shown {
    match function.op(value) {
        Op::FToU => Shown::Unsigned,
        Op::FToS => Shown::Signed,
        Op::UToF | Op::SToF => Shown::Float,
        _ => of_arithmetic(function, value),
    }
}

/// What a register was last given, in the lanes that were active.
fn newest(function: &Function, value: Value) -> Value {
    let chosen = |&value: &Value| Some(function.matches(value, Op::Select)?[1]);
    std::iter::successors(Some(value), chosen).take(MAX_COPIES).last().unwrap_or(value)
}

/// The strongest evidence about the texels of each pending image access, by its machine offset.
pub(super) fn by_offset(function: &Function) -> FxHashMap<u32, Shown> {
    let is_image = |value: Value, op: Op| function.op(value) == op && function.inst(value).imm == PENDING;
    let mut found: FxHashMap<u32, Shown> = FxHashMap::default();
    let mut note = |access: Value, shown: Shown| {
        let strongest = found.entry(function.offset(access)).or_default();
        *strongest = shown.max(*strongest);
    };
    for value in function.instructions() {
        if is_image(value, Op::PendingWrite) {
            for word in Operands::from_slice(function.operands(value)).data {
                note(value, of_result(function, newest(function, word)));
            }
        }
        for &operand in function.operands(value) {
            let tuple = function.matches(newest(function, operand), Op::Extract).map(|operands| operands[0]);
            if let Some(access) = tuple.filter(|&tuple| is_image(tuple, Op::PendingRead)) {
                note(access, of_use(function, value));
            }
        }
    }
    found
}
