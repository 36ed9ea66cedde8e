//! Reads a bit field from the value that it was packed from, and drops masks that change nothing.

use shaderlift_ir::{Op, Type, Value};

use super::patterns::Patterns;
use super::values::Rules;

/// How many operations a field is followed back through.
const MAX_STEPS: usize = 8;

/// `source >> shift & mask`.
#[derive(Clone, Copy)]
struct Field {
    source: Value,
    shift: u32,
    mask: u32,
}

pub(super) fn tidy_field(rules: &mut Rules, value: Value) -> Option<Value> {
    let function = &*rules.b.function;
    let inst = function.inst(value);
    match inst.op {
        Op::And | Op::Shr if inst.ty == Type::B32 => {
            let (source, constant) = function.with_constant(value, inst.op)?;
            let (shift, mask) =
                if inst.op == Op::And { (0, constant) } else { (constant & 31, u32::MAX >> (constant & 31)) };
            let field = trace(rules, Field { source, shift, mask });
            Some(build(rules, field))
        }
        Op::HalfToF => {
            let field = trace(rules, Field { source: inst.args[0], shift: 0, mask: 0xffff });
            let shifted = rules.b.shr_imm(field.source, field.shift);
            let half = if field.mask == 0xffff { shifted } else { build(rules, field) };
            Some(rules.b.half_to_f(half))
        }
        Op::Shl | Op::Shr | Op::Sar => {
            let (count, mask) = function.with_constant(inst.args[1], Op::And)?;
            (mask & 31 == 31).then(|| rules.b.pure(inst.op, &[inst.args[0], count]))
        }
        _ => None,
    }
}

fn trace(rules: &Rules, mut field: Field) -> Field {
    for _ in 0..MAX_STEPS {
        let Some(earlier) = step_back(rules, field) else { break };
        field = earlier;
    }
    field
}

fn step_back(rules: &Rules, Field { source, shift, mask }: Field) -> Option<Field> {
    let function = &*rules.b.function;
    let op = function.op(source);
    match op {
        Op::Or | Op::Xor | Op::IAdd => function.commuted(source, op).find_map(|(kept, dropped)| {
            let dropped = rules.bound(dropped).bits;
            let may_carry = op == Op::IAdd && dropped & rules.bound(kept).bits != 0;
            (dropped >> shift & mask == 0 && !may_carry).then_some(Field { source: kept, shift, mask })
        }),
        Op::And => {
            let (source, inner) = function.with_constant(source, op)?;
            Some(Field { source, shift, mask: mask & inner >> shift })
        }
        Op::Shl => {
            let (source, count) = function.with_constant(source, op)?;
            Some(Field { source, shift: shift.checked_sub(count)?, mask })
        }
        Op::Shr => {
            let (source, count) = function.with_constant(source, op)?;
            let shift = Some(shift + (count & 31)).filter(|&shift| shift < 32)?;
            Some(Field { source, shift, mask: mask & u32::MAX >> shift })
        }
        _ => None,
    }
}

fn build(rules: &mut Rules, Field { source, shift, mask }: Field) -> Value {
    let possible = rules.bound(source).bits >> shift;
    if possible & mask == 0 {
        return Value::ZERO;
    }
    let shifted = rules.b.shr_imm(source, shift);
    if possible & !mask == 0 { shifted } else { rules.b.and_imm(shifted, mask) }
}
