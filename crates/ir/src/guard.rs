//! What follows in the lanes where a guard holds.

use crate::{Function, Op, Value};

/// How many conjunctions and selects are looked through.
const LOOK_THROUGH: usize = 8;

impl Function {
    /// Whether `premise` is `conclusion`, or a short chain of conjunctions that holds it.
    pub(crate) fn implies(&self, premise: Value, conclusion: Value) -> bool {
        conclusion == Value::TRUE || self.has_conjunct(premise, |conjunct| conjunct == conclusion)
    }

    #[inline]
    fn has_conjunct(&self, mut premise: Value, wanted: impl Fn(Value) -> bool) -> bool {
        for _ in 0..LOOK_THROUGH {
            if wanted(premise) {
                return true;
            }
            let Some([x, y, _]) = self.matches(premise, Op::And) else { break };
            if wanted(x) || wanted(y) {
                return true;
            }
            premise = if self.op(x) == Op::And { x } else { y };
        }
        false
    }

    /// What `value` is in the lanes where `guard` holds: it drops the selects that `guard` decides.
    #[inline]
    pub fn under_guard(&self, guard: Value, value: Value) -> Value {
        match self.matches(value, Op::Select) {
            Some([condition, accept, _]) if condition == guard && self.op(accept) != Op::Select => accept,
            Some(_) => self.decide_selects(guard, value),
            None => value,
        }
    }

    /// What a `read_first` reads whenever some lane is active.
    pub fn read_if_active(&self, read: Value) -> Value {
        let [x, active, _] = self.inst(read).args;
        self.under_guard(active, x)
    }

    #[inline(never)]
    fn decide_selects(&self, guard: Value, mut value: Value) -> Value {
        for _ in 0..LOOK_THROUGH {
            match self.matches(value, Op::Select) {
                Some([condition, accept, _]) if self.implies(guard, condition) => value = accept,
                Some([condition, _, reject])
                    if self.has_conjunct(guard, |x| self.are_complements(x, condition)) =>
                {
                    value = reject
                }
                _ => break,
            }
        }
        value
    }

    pub fn are_complements(&self, x: Value, y: Value) -> bool {
        let negates = |a: Value, b: Value| self.matches(a, Op::Not).is_some_and(|args| args[0] == b);
        negates(x, y) || negates(y, x)
    }
}
