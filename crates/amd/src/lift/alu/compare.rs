//! Comparisons, scalar and vector. An opcode's number holds its relation.

use shaderlift_ir::{Builder, Value};

use super::float;
use super::pair::{self, Pair};
use crate::isa::{Encoding, Info, Type};

/// The outcomes for which a comparison holds, as bits, the way VOPC numbers its opcodes.
#[derive(Clone, Copy)]
pub(super) struct Relation(u16);

const LESS: u16 = 1;
const EQUAL: u16 = 2;
const GREATER: u16 = 4;
const UNORDERED: u16 = 8;
const LESS_OR_EQUAL: u16 = LESS | EQUAL;
const GREATER_OR_EQUAL: u16 = GREATER | EQUAL;
const DIFFERENT: u16 = LESS | GREATER;

impl Relation {
    pub(super) fn of(info: &Info) -> Self {
        const SCALAR: [u16; 6] = [EQUAL, DIFFERENT, GREATER, GREATER_OR_EQUAL, LESS, LESS_OR_EQUAL];
        let number = info.numbers.into_iter().flatten().next().unwrap_or(0);
        Relation(match (info.encoding, info.src[0]) {
            (Encoding::Sopc, _) => SCALAR[usize::from(number % 6)],
            (Encoding::Sopk, _) => SCALAR[usize::from((number + 3) % 6)],
            (_, Type::F16) => number & 7 | number >> 2 & UNORDERED,
            (_, Type::F32 | Type::F64) => number & 15,
            _ => number & 7,
        })
    }

    pub(super) fn floats(self, b: &mut Builder, x: Value, y: Value) -> Value {
        if self.0 & UNORDERED != 0 {
            let opposite = Relation(!self.0 & 7).floats(b, x, y);
            return b.not(opposite);
        }
        match self.0 {
            0 => Value::FALSE,
            LESS => b.flt(x, y),
            EQUAL => b.feq(x, y),
            LESS_OR_EQUAL => b.fle(x, y),
            GREATER => b.flt(y, x),
            GREATER_OR_EQUAL => b.fle(y, x),
            DIFFERENT => {
                let (less, greater) = (b.flt(x, y), b.flt(y, x));
                b.or(less, greater)
            }
            _ => {
                let unordered = float::either_is_nan(b, x, y);
                b.not(unordered)
            }
        }
    }

    pub(super) fn words(self, b: &mut Builder, x: Value, y: Value, signed: bool) -> Value {
        let less = |b: &mut Builder, x, y| if signed { b.slt(x, y) } else { b.ult(x, y) };
        self.integers(b, [x, y], |b, x, y| b.ieq(x, y), less)
    }

    pub(super) fn pairs(self, b: &mut Builder, x: Pair, y: Pair, signed: bool) -> Value {
        self.integers(b, [x, y], pair::equal, |b, x, y| pair::less(b, x, y, signed))
    }

    /// A relation with several outcomes is the negation of one with a single outcome, or none.
    fn integers<T>(
        self,
        b: &mut Builder,
        [x, y]: [T; 2],
        equal: impl Fn(&mut Builder, T, T) -> Value,
        less: impl Fn(&mut Builder, T, T) -> Value,
    ) -> Value {
        let is_negated = self.0.count_ones() > 1;
        let holds = match if is_negated { !self.0 & 7 } else { self.0 } {
            LESS => less(b, x, y),
            EQUAL => equal(b, x, y),
            GREATER => less(b, y, x),
            _ => Value::FALSE,
        };
        if is_negated { b.not(holds) } else { holds }
    }
}
