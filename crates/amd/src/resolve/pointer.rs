//! Finds the one pointer that a 64-bit address is an offset from.
//!
//! The high half decides: it must be the high half of one traced pointer, plus terms that no
//! pointer is made of, such as carries and shifted indices.

use shaderlift_ir::recipe::{Step, Word};
use shaderlift_ir::{Op, Type, Value};
use smallvec::SmallVec;

use super::trace::Tracer;

/// How many values one question may visit.
const BUDGET: u32 = 96;
/// How deep in a sum a pointer's low half is looked for.
const MAX_TERMS: u32 = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Half {
    Integer,
    Pointer([Word; 2]),
    /// Whatever the rest is: an undefined value, or a phi on its way round a loop.
    Same,
}

struct Walk {
    budget: u32,
    open_phis: SmallVec<[Value; 8]>,
}

impl Tracer<'_, '_> {
    /// The pointer that the address with this high half comes from.
    pub fn root(&mut self, high: Value) -> Option<[Word; 2]> {
        match self.classify(high, &mut Walk { budget: BUDGET, open_phis: SmallVec::new() })? {
            Half::Pointer(words) => Some(words),
            _ => None,
        }
    }

    /// The pointer whose high half is this word of user data, of the code's address or of a load.
    fn pointer_ending_in(&mut self, value: Value) -> Option<[Word; 2]> {
        let (inst, high) = (self.function.inst(value), self.trace(value));
        let before = inst.imm.checked_sub(1).filter(|_| self.book.is_complete(high));
        let low = match (inst.op, before?) {
            (Op::UserData, index) => self.book.add(Step::UserData { index }),
            (Op::CodeAddress, _) => self.book.add(Step::CodeAddress { high: false }),
            (Op::Extract, index) => self.loaded(inst.args[0], index.into(), 0)?,
            _ => return None,
        };
        Some([low, high])
    }

    fn classify(&mut self, value: Value, walk: &mut Walk) -> Option<Half> {
        use Op::*;
        walk.budget = walk.budget.checked_sub(1)?;
        let inst = self.function.inst(value);
        let [x, y, z] = inst.args;
        let either = |a: Half, b: Half| match (a, b) {
            (Half::Same, other) | (other, Half::Same) => Some(other),
            _ => (a == b).then_some(a),
        };
        match inst.op {
            Const | Shl | Shr | Sar | IMul | UMulHi | SMulHi => Some(Half::Integer),
            Undef => Some(Half::Same),
            UserData | CodeAddress | Extract => self.pointer_ending_in(value).map(Half::Pointer),
            IAdd | ISub | Or | And => match (self.classify(x, walk)?, self.classify(y, walk)?) {
                (Half::Integer, Half::Integer) => Some(Half::Integer),
                (half, Half::Integer) if matches!(inst.op, IAdd | ISub) => Some(half),
                (half, _) if inst.op == And && self.function.word(y) == Some(0xffff) => Some(half),
                (Half::Integer, half) if inst.op == IAdd => Some(half),
                _ => None,
            },
            Select => either(self.classify(y, walk)?, self.classify(z, walk)?),
            ReadFirst => self.classify(x, walk),
            Phi if walk.open_phis.contains(&value) => Some(Half::Same),
            Phi => {
                walk.open_phis.push(value);
                let mut half = Half::Same;
                for edge in 0..self.function.operands(value).len() {
                    half = either(half, self.classify(self.function.operands(value)[edge], walk)?)?;
                }
                walk.open_phis.pop();
                Some(half)
            }
            _ => None,
        }
    }

    /// A sum without its term `word`, if it has that term.
    pub fn without(&mut self, sum: Value, word: Word) -> Option<Value> {
        self.remove_term(sum, word, MAX_TERMS)
    }

    fn remove_term(&mut self, sum: Value, word: Word, depth: u32) -> Option<Value> {
        let inst = self.function.inst(sum);
        if matches!(inst.op, Op::UserData | Op::CodeAddress | Op::Extract) {
            return (self.trace(sum) == word).then_some(Value::ZERO);
        }
        let ([x, y, _], depth) = (self.function.matches(sum, Op::IAdd)?, depth.checked_sub(1)?);
        let (rest, other) = match self.remove_term(x, word, depth) {
            Some(rest) => (rest, y),
            None => (self.remove_term(y, word, depth)?, x),
        };
        Some(self.add_after(sum, Op::IAdd, Type::B32, &[rest, other]))
    }
}
