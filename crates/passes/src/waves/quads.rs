//! Expresses the swizzles of a fragment quad as derivatives.
//!
//! A difference of two swizzles is a derivative where the lanes match, whether the guest swizzles
//! before it subtracts or after. Any other swizzle is rebuilt exactly from fine derivatives of a
//! word's 16-bit halves, which floats hold without loss.

use shaderlift_ir::{Builder, Builtin, Derivative, Function, Op, Value, remove_dead_code, rewrite};

/// The lane that each lane of a quad reads.
type Lanes = [u8; 4];

const OWN: Lanes = [0, 1, 2, 3];
const DIFFERENCES: [(Derivative, Lanes, Lanes); 4] = [
    (Derivative::FineX, [1, 1, 3, 3], [0, 0, 2, 2]),
    (Derivative::FineY, [2, 3, 2, 3], [0, 1, 0, 1]),
    (Derivative::CoarseX, [1; 4], [0; 4]),
    (Derivative::CoarseY, [2; 4], [0; 4]),
];

fn lanes_of(pattern: u16) -> Lanes {
    OWN.map(|lane| (pattern >> (2 * lane) & 3) as u8)
}

pub(super) fn lower_quads(function: &mut Function) {
    if !function.has_any(&[Op::QuadSwizzle]) {
        return;
    }
    rewrite(function, |b, value| {
        let inst = b.function.inst(value);
        match inst.op {
            Op::QuadSwizzle => difference(b, b.function.inst(inst.args[0]), lanes_of(inst.imm)),
            _ => difference(b, inst, OWN),
        }
    });
    remove_dead_code(function);
    rewrite(function, |b, value| {
        let inst = b.function.inst(value);
        (inst.op == Op::QuadSwizzle).then(|| exchange(b, inst.args[0], inst.imm))
    });
}

/// The value that `value` swizzles, and the lanes of it that are read by those in `outer`.
fn source(function: &Function, value: Value, outer: Lanes) -> (Value, Lanes) {
    let inst = function.inst(value);
    match inst.op {
        Op::QuadSwizzle => (inst.args[0], outer.map(|lane| lanes_of(inst.imm)[usize::from(lane)])),
        _ => (value, outer),
    }
}

/// The derivative that an instruction is, as seen through the lanes `outer`.
fn difference(b: &mut Builder, inst: shaderlift_ir::Inst, outer: Lanes) -> Option<Value> {
    let [x, y, _] = inst.args;
    let negated = |value: Value| b.function.matches(value, Op::FNeg).map(|args| args[0]);
    let (minuend, subtrahend) = match inst.op {
        Op::FSub => (x, y),
        Op::FAdd => negated(y).map(|y| (x, y)).or(negated(x).map(|x| (y, x)))?,
        _ => return None,
    };
    // One side may be the unswizzled value, even if that is a swizzle itself.
    let ((base, plus), (other, minus)) =
        match (source(b.function, minuend, outer), source(b.function, subtrahend, outer)) {
            (_, inner @ (base, _)) if base == minuend => ((base, outer), inner),
            (inner @ (base, _), _) if base == subtrahend => (inner, (base, outer)),
            both => both,
        };
    let is_match =
        |&&(_, high, low): &&(Derivative, Lanes, Lanes)| [(high, low), (low, high)].contains(&(plus, minus));
    let &(kind, high, _) = DIFFERENCES.iter().find(is_match).filter(|_| base == other)?;
    let derivative = b.derivative(base, kind);
    Some(if plus == high { derivative } else { b.fneg(derivative) })
}

/// A fragment's number in its quad, then its column and its row there.
pub(super) fn place_in_quad(b: &mut Builder) -> (Value, [Value; 2]) {
    let [column, row] = [Builtin::FragX, Builtin::FragY].map(|axis| {
        let position = b.builtin(axis);
        let pixel = b.f_to_u(position);
        b.and_imm(pixel, 1)
    });
    let row_offset = b.shl_imm(row, 1);
    (b.or(column, row_offset), [column, row])
}

fn exchange(b: &mut Builder, x: Value, pattern: u16) -> Value {
    let ((own, [column, row]), pattern) = (place_in_quad(b), b.u32(pattern.into()));
    let shift = b.shl_imm(own, 1);
    let wanted = b.shr(pattern, shift);
    let distance = b.xor(wanted, own);
    let [crosses_x, crosses_y] = [1, 2].map(|bit| {
        let masked = b.and_imm(distance, bit);
        b.ine(masked, Value::ZERO)
    });
    let [low, high] = [0, 16].map(|first| {
        let half = b.field(x, first, 16);
        let half = b.u_to_f(half);
        let beside = neighbour(b, half, Derivative::FineX, column);
        let [below, diagonal] = [half, beside].map(|value| neighbour(b, value, Derivative::FineY, row));
        let (same_row, other_row) = (b.select(crosses_x, beside, half), b.select(crosses_x, diagonal, below));
        let chosen = b.select(crosses_y, other_row, same_row);
        b.f_to_u(chosen)
    });
    let high = b.shl_imm(high, 16);
    b.or(low, high)
}

fn neighbour(b: &mut Builder, x: Value, direction: Derivative, parity: Value) -> Value {
    let (step, is_first) = (b.derivative(x, direction), b.ieq(parity, Value::ZERO));
    let (ahead, behind) = (b.fadd(x, step), b.fsub(x, step));
    b.select(is_first, ahead, behind)
}
