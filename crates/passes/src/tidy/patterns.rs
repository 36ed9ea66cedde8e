//! Matches the shapes of expressions.

use shaderlift_ir::{Function, Op, Value};

pub(super) trait Patterns {
    /// The operands of a binary `op`.
    fn binary(&self, value: Value, op: Op) -> Option<(Value, Value)>;
    /// The operands of a commutative `op`, in both orders.
    fn commuted(&self, value: Value, op: Op) -> impl Iterator<Item = (Value, Value)> + use<Self>;
    /// The operand of a commutative `op` that is not `known`.
    fn other(&self, value: Value, op: Op, known: Value) -> Option<Value>;
    /// The first operand of an `op` whose second is a constant, and that constant.
    fn with_constant(&self, value: Value, op: Op) -> Option<(Value, u32)>;
    /// What a shift by a constant shifts, and its count. Any other value is shifted by nothing.
    fn shifted(&self, value: Value, op: Op) -> (Value, u32);
    /// The condition and the two arms of a choice between constants.
    fn choice(&self, value: Value) -> Option<(Value, u32, u32)>;
    /// The `x` of `0 - x`.
    fn negated(&self, value: Value) -> Option<Value>;
    /// The `x` of `max(x, 0 - x)`.
    fn magnitude(&self, value: Value) -> Option<Value>;
}

impl Patterns for Function {
    fn binary(&self, value: Value, op: Op) -> Option<(Value, Value)> {
        self.matches(value, op).map(|[x, y, _]| (x, y))
    }

    fn commuted(&self, value: Value, op: Op) -> impl Iterator<Item = (Value, Value)> + use<> {
        self.binary(value, op).into_iter().flat_map(|(x, y)| [(x, y), (y, x)])
    }

    fn other(&self, value: Value, op: Op, known: Value) -> Option<Value> {
        self.commuted(value, op).find(|&(x, _)| x == known).map(|(_, y)| y)
    }

    fn with_constant(&self, value: Value, op: Op) -> Option<(Value, u32)> {
        let (x, y) = self.binary(value, op)?;
        Some((x, self.word(y)?))
    }

    fn shifted(&self, value: Value, op: Op) -> (Value, u32) {
        self.with_constant(value, op).map_or((value, 0), |(x, count)| (x, count & 31))
    }

    fn choice(&self, value: Value) -> Option<(Value, u32, u32)> {
        let [condition, accept, reject] = self.matches(value, Op::Select)?;
        (self.ty(value) == shaderlift_ir::Type::B32).then_some(())?;
        Some((condition, self.word(accept)?, self.word(reject)?))
    }

    fn negated(&self, value: Value) -> Option<Value> {
        self.binary(value, Op::ISub).filter(|&(x, _)| x == Value::ZERO).map(|(_, y)| y)
    }

    fn magnitude(&self, value: Value) -> Option<Value> {
        self.commuted(value, Op::SMax).find(|&(x, y)| self.negated(y) == Some(x)).map(|(x, _)| x)
    }
}
