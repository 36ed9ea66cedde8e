//! Reads and writes registers, predicates, the condition code and constant buffers.

use shaderlift_ir::{Op, Type, Value};

use super::{Lifter, Slot};
use crate::isa::{Condition, Operand, Predicate, Register};

/// The `imm` of an `Op::PendingRead` of one word of a constant buffer. Its `aux` is the slot, and
/// its operands are a true guard and a constant offset in bytes.
pub const CONSTANT_READ: u16 = 0;

/// One bit of the condition code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flag {
    Zero,
    Sign,
    Carry,
    Overflow,
}

impl Flag {
    /// In the order of their bits for `P2R`.
    pub const ALL: [Self; 4] = [Self::Zero, Self::Sign, Self::Carry, Self::Overflow];
}

/// A piece of one thread's state. RZ and PT are not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variable {
    Register(u8),
    Predicate(u8),
    Flag(Flag),
}

const REGISTERS: u8 = 255;
const PREDICATES: u8 = 7;

impl Variable {
    pub const COUNT: usize = REGISTERS as usize + PREDICATES as usize + Flag::ALL.len();

    /// In the order of their numbers.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..REGISTERS)
            .map(Self::Register)
            .chain((0..PREDICATES).map(Self::Predicate))
            .chain(Flag::ALL.map(Self::Flag))
    }

    /// The `aux` of its `Op::Argument`, below [`COUNT`](Self::COUNT).
    pub const fn number(self) -> u32 {
        match self {
            Self::Register(index) => index as u32,
            Self::Predicate(index) => REGISTERS as u32 + index as u32,
            Self::Flag(flag) => REGISTERS as u32 + PREDICATES as u32 + flag as u32,
        }
    }

    pub const fn ty(self) -> Type {
        if matches!(self, Self::Register(_)) { Type::B32 } else { Type::Bool }
    }
}

/// Which of R0 to R63 an instruction reads and writes. It is right only while the variables are watched.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Usage {
    pub read: u64,
    pub written: u64,
    pub is_guarded: bool,
}

fn bit_of(register: Register) -> u64 {
    1u64.checked_shl(register.0.into()).unwrap_or(0)
}

impl Lifter<'_> {
    /// What a variable holds where the guard is true, and where it is false.
    #[inline(never)]
    fn halves(&mut self, number: u32) -> [Value; 2] {
        let value = self.variables.read(self.b.function, number);
        let inst = self.b.function.inst(value);
        let [condition, accept, reject] = inst.args;
        match inst.op {
            Op::Select if self.sees_other_lanes => [value; 2],
            Op::Select if condition == self.guard => [accept, reject],
            Op::Select
                if self.b.function.matches(self.guard, Op::Not).is_some_and(|not| not[0] == condition) =>
            {
                [reject, accept]
            }
            _ => [value; 2],
        }
    }

    /// Only threads whose guard holds use it, so a run of instructions under one guard is plain code.
    #[inline(always)]
    fn get(&mut self, variable: Variable) -> Value {
        self.plain(variable).unwrap_or_else(|| self.halves(variable.number())[0])
    }

    /// What a variable holds, if that is at hand and the same under every guard.
    #[inline(always)]
    fn plain(&self, variable: Variable) -> Option<Value> {
        self.variables.at_hand(variable.number()).filter(|&value| self.b.function.op(value) != Op::Select)
    }

    /// The same for an operand, as it is for most.
    #[inline(always)]
    pub fn plain_operand(&self, operand: Operand) -> Option<Value> {
        match operand {
            Operand::Register(Register::ZERO) => Some(Value::ZERO),
            Operand::Register(register) => self.plain(Variable::Register(register.0)),
            _ => None,
        }
    }

    #[inline]
    fn assign(&mut self, number: u32, value: Value) {
        if self.guard == Value::TRUE {
            self.variables.write(number, value)
        } else {
            self.merge(number, value)
        }
    }

    #[inline(never)]
    fn merge(&mut self, number: u32, value: Value) {
        let old = self.halves(number)[1];
        let merged = self.b.select(self.guard, value, old);
        self.variables.write_merged(number, merged, value, true);
    }

    fn set(&mut self, variable: Variable, value: Value) {
        self.assign(variable.number(), value);
    }

    pub fn slot(&mut self, slot: Slot) -> Value {
        self.halves(slot.number())[0]
    }

    /// Writes under the guard.
    pub fn set_slot(&mut self, slot: Slot, value: Value) {
        self.assign(slot.number(), value);
    }

    pub fn read(&mut self, register: Register) -> Value {
        self.plain_operand(Operand::Register(register)).unwrap_or_else(|| {
            self.usage.read |= bit_of(register);
            self.halves(Variable::Register(register.0).number())[0]
        })
    }

    /// Writes under the guard.
    pub fn write(&mut self, register: Register, value: Value) {
        if register != Register::ZERO {
            self.usage.written |= bit_of(register);
            self.set(Variable::Register(register.0), value);
        }
    }

    /// Puts a `B64` in a register and the next.
    pub fn write_pair(&mut self, register: Register, value: Value) {
        let (low, high) = (self.b.low(value), self.b.high(value));
        self.write(register, low);
        self.write(register.plus(1), high);
    }

    #[inline]
    pub fn predicate(&mut self, predicate: Predicate) -> Value {
        if predicate == Predicate::TRUE { Value::TRUE } else { self.stored_predicate(predicate) }
    }

    fn stored_predicate(&mut self, predicate: Predicate) -> Value {
        let is_stored = predicate.index < PREDICATES;
        let value = if is_stored { self.get(Variable::Predicate(predicate.index)) } else { Value::TRUE };
        if predicate.negated { self.b.not(value) } else { value }
    }

    /// Writes under the guard, as it was before the instruction.
    pub fn set_predicate(&mut self, predicate: Predicate, value: Value) {
        if predicate.index < PREDICATES {
            self.set(Variable::Predicate(predicate.index), value);
        }
    }

    pub fn flag(&mut self, flag: Flag) -> Value {
        assert!(flag == Flag::Carry || !self.reads_only_carry, "the other flags were not kept");
        self.get(Variable::Flag(flag))
    }

    /// Writes under the guard.
    pub fn set_flag(&mut self, flag: Flag, value: Value) {
        self.set(Variable::Flag(flag), value);
    }

    /// The word at `c[slot][offset]`. Within a block, one word is one value.
    #[inline(never)]
    pub fn constant(&mut self, slot: u8, offset: u32) -> Value {
        *self.constants.entry((slot, offset)).or_insert_with(|| {
            let operands = [Value::TRUE, self.b.u32(offset)];
            let read = self.b.list(Op::PendingRead, Type::Tuple, CONSTANT_READ, slot.into(), &operands);
            self.b.extract(read, 0)
        })
    }

    /// An operand's 32 bits, without any modifier.
    #[inline(always)]
    pub fn operand(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Register(register) => self.read(register),
            Operand::Constant { slot, offset } => self.constant(slot, offset as u32 & 0xffff),
            Operand::Immediate(bits) => self.b.u32(bits),
        }
    }

    /// Tests the condition code. Zero with sign stands for an unordered comparison.
    pub fn test_flags(&mut self, condition: Condition) -> Value {
        use Condition::*;
        match condition {
            T => return Value::TRUE,
            // The clip state machine only ever rejects what would not be seen anyway.
            F | CSM_TA | CSM_TR | FCSM_TA | FCSM_TR => return Value::FALSE,
            CSM_MX | FCSM_MX => return Value::TRUE,
            _ => {}
        }
        let [zero, sign, carry, overflow] = Flag::ALL.map(|flag| self.flag(flag));
        let b = &mut self.b;
        let (test, negated) = match condition {
            LT | GEU => {
                let negative = b.and_not(sign, zero);
                (b.xor(negative, overflow), condition == GEU)
            }
            EQ | NEU => (b.and_not(zero, sign), condition == NEU),
            LE | GTU => {
                let other = b.or(zero, overflow);
                (b.xor(sign, other), condition == GTU)
            }
            LEU | GT => {
                let less = b.xor(sign, overflow);
                (b.or(less, zero), condition == GT)
            }
            EQU | NE => (zero, condition == NE),
            LTU | GE => (b.xor(sign, overflow), condition == GE),
            NAN | NUM => (b.and(sign, zero), condition == NUM),
            OFT | OFF => (overflow, condition == OFF),
            HS | LO => (carry, condition == LO),
            SFT | SFF => (sign, condition == SFF),
            HI | LS => (b.and_not(carry, zero), condition == LS),
            _ => (b.or(sign, zero), condition == RGT),
        };
        if negated { b.not(test) } else { test }
    }
}
