//! Instructions, and the values that they give.

use std::hash::{Hash, Hasher};

use crate::Op;

/// An instruction, and its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub u32);

impl Value {
    /// These four constants have the same numbers in every function.
    pub const FALSE: Value = Value(0);
    pub const TRUE: Value = Value(1);
    pub const ZERO: Value = Value(2);
    pub const ONES: Value = Value(3);

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Type {
    Void,
    Bool,
    B32,
    /// A binary64, or the operand of a 64-bit atomic. Other 64-bit integers are pairs of `B32`,
    /// until readable output joins them.
    B64,
    /// Several `B32`, which only [`Op::Extract`] reads.
    Tuple,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inst {
    pub op: Op,
    pub ty: Type,
    pub imm: u16,
    /// The operands. A list keeps its start and length here instead, and a constant its bits.
    /// With fewer than three operands, or a list, the last entry is [`Inst::aux`].
    pub args: [Value; 3],
}

const _: () = assert!(size_of::<Inst>() == 16);

/// An instruction, and the offset of the machine instruction that it comes from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Record {
    pub inst: Inst,
    pub offset: u32,
}

impl Hash for Inst {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let [x, y, z] = self.args.map(|value| u64::from(value.0));
        state.write_u64(self.op as u64 | (self.ty as u64) << 8 | u64::from(self.imm) << 16 | z << 32);
        state.write_u64(x | y << 32);
    }
}

impl Inst {
    /// An instruction whose operands, three at most, are inline.
    #[inline]
    pub fn new(op: Op, ty: Type, imm: u16, operands: &[Value]) -> Self {
        let mut args = [Value(0); 3];
        args[..operands.len()].copy_from_slice(operands);
        Inst { op, ty, imm, args }
    }

    #[inline]
    pub const fn aux(self) -> u32 {
        self.args[2].0
    }

    #[inline]
    pub const fn with_aux(mut self, aux: u32) -> Self {
        self.args[2] = Value(aux);
        self
    }

    /// Visits every operand of an instruction that is no constant, and perhaps [`Value::FALSE`] too,
    /// which is quicker than counting them.
    #[inline(always)]
    pub(crate) fn visit(&self, lists: &[Value], mut visit: impl FnMut(Value)) {
        match self.op.arity() {
            Some(arity) => {
                visit(self.args[0]);
                visit(self.args[1]);
                if arity == 3 {
                    visit(self.args[2]);
                }
            }
            None => lists[self.list_range()].iter().copied().for_each(visit),
        }
    }

    pub(crate) fn list_range(self) -> std::ops::Range<usize> {
        self.args[0].index()..self.args[0].index() + self.args[1].index()
    }
}
