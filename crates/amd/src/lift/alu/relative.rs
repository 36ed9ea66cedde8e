//! Registers indexed by M0, as selects over the registers that the index can reach.

use shaderlift_ir::{Builder, Op, Value};

use crate::isa::{M0, Operand, TTMP0};
use crate::lift::Lifter;

/// A register at a distance, known only at run time, from a named one.
#[derive(Clone, Copy)]
pub(super) struct Indexed {
    base: Operand,
    index: Value,
}

/// The indices of the `_2` and swap forms: the source's and the destination's.
pub(super) fn split_index(l: &mut Lifter) -> [Value; 2] {
    let m0 = l.m0();
    [0, 16].map(|first| l.b.field(m0, first, 10))
}

/// A value that `index` cannot exceed, judging by the operation that made it.
fn upper_bound(b: &Builder, index: Value) -> u32 {
    let bound = b.possible_bits(index);
    b.function.matches(index, Op::UMin).map_or(bound, |[x, y, _]| b.possible_bits(x).min(b.possible_bits(y)))
}

impl Indexed {
    pub(super) fn new(base: Operand, index: Value) -> Self {
        Indexed { base, index }
    }

    /// The same index from the next register, for the high half of a pair.
    pub(super) fn next(self) -> Self {
        match self.base {
            Operand::Sgpr(number) => Indexed { base: Operand::Sgpr(number.saturating_add(1)), ..self },
            _ => self,
        }
    }

    /// Calls `visit` with each register that this may be, and the condition under which it is.
    pub(super) fn for_each(self, l: &mut Lifter, mut visit: impl FnMut(&mut Lifter, Operand, Value)) {
        // An index never leads from one kind of register into another.
        let (first, end, register): (u8, u32, fn(u8) -> Operand) = match self.base {
            Operand::Vgpr(first) => (first, l.machine.vgpr_count.into(), Operand::Vgpr),
            Operand::Sgpr(first @ ..TTMP0) => (first, TTMP0.into(), Operand::Sgpr),
            Operand::Sgpr(first @ ..M0) => (first, M0.into(), Operand::Sgpr),
            _ => return visit(l, self.base, Value::TRUE),
        };
        let (bound, possible) = (upper_bound(&l.b, self.index), l.b.possible_bits(self.index));
        for distance in (0..end.saturating_sub(first.into())).take_while(|&distance| distance <= bound) {
            if distance & !possible == 0 {
                let is_hit = l.b.ieq_imm(self.index, distance);
                if is_hit != Value::FALSE {
                    visit(l, register(first + distance as u8), is_hit);
                }
            }
        }
    }

    /// The register's value, by `read`. An index out of range reads the first register of the file.
    pub(super) fn read(self, l: &mut Lifter, read: impl Fn(&mut Lifter, Operand) -> Value) -> Value {
        let first = if matches!(self.base, Operand::Vgpr(_)) { Operand::Vgpr(0) } else { Operand::Sgpr(0) };
        let mut result = read(l, first);
        self.for_each(l, |l, register, is_hit| {
            let value = read(l, register);
            result = l.b.select(is_hit, value, result);
        });
        result
    }
}
