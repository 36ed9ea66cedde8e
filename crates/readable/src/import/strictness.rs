//! Tells the shaders whose floats must keep the IR's operations one for one.

use shaderlift_ir::{Function, Op, Type, Value};

/// Whether an instruction shows that the shader minds NaNs, or the last bit of a result.
pub(super) fn is_sign_of_care(function: &Function, value: Value) -> bool {
    let [x, y, z] = function.inst(value).args;
    match function.op(value) {
        Op::FIsNan => true,
        Op::FEq => x == y,
        Op::FFma if function.ty(value) == Type::B32 => {
            let [x, y, z] = [x, y, z]
                .map(|operand| function.matches(operand, Op::FNeg).map_or(operand, |[inner, ..]| inner));
            is_error_of(function, x, y, z) || is_error_of(function, y, x, z)
        }
        _ => false,
    }
}

/// Whether `guess * factor` is `target` but for rounding, so that only a fused difference tells anything.
fn is_error_of(function: &Function, guess: Value, factor: Value, target: Value) -> bool {
    let operands = |value: Value, op: Op| function.matches(value, op).map(|[x, y, _]| [x, y]);
    let inverts = |inverse: Value| operands(inverse, Op::FDiv).is_some_and(|[_, divisor]| divisor == factor);
    let is_root = |root: Value, op: Op| operands(root, op).is_some_and(|[square, _]| square == target);
    let scales_target = |[x, y]: [Value; 2]| x == target && (inverts(y) || is_root(y, Op::Rsq));
    operands(target, Op::FMul) == Some([guess, factor])
        || operands(guess, Op::FDiv) == Some([target, factor])
        || is_root(guess, Op::Sqrt)
        || operands(guess, Op::FMul).is_some_and(|[x, y]| scales_target([x, y]) || scales_target([y, x]))
}
