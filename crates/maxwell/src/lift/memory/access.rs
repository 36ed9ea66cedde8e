//! A memory access as a pending operation, before it is known what it reaches.

use shaderlift_ir::{Atomic, Builder, Function, Op, Type, Value};
use shaderlift_resources::window::{Transfer, Values};
use smallvec::SmallVec;

use crate::lift::CONSTANT_READ;

/// The `imm` of the pending operations that are an [`Access`], other than a [`CONSTANT_READ`].
const PENDING: u16 = 1;
/// The `imm` of a pending write that orders global memory across workgroups. It has only a guard.
pub const FENCE: u16 = 2;

/// What an access's address means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// A byte offset, and the slot of a constant buffer.
    Constant,
    /// The halves of an address.
    Global,
    /// A byte offset.
    Shared,
    /// A byte offset in the thread's own memory.
    Local,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub space: Space,
    pub transfer: Transfer,
    /// This is one of the three spaces that a generic address may lie in.
    pub generic: bool,
}

/// The operands of an access.
#[derive(Clone)]
pub struct Operands {
    pub guard: Value,
    pub address: [Value; 2],
    /// A signed constant that is added to a global address.
    pub displacement: Value,
    /// Empty for a load.
    pub data: Values,
}

impl Operands {
    #[inline]
    pub fn of(function: &mut Function, pending: Value) -> Self {
        let (address, displacement) = Self::address_of(function, pending);
        let list = function.operands(pending);
        let mut data = Values::new();
        list.iter().skip(4).for_each(|&word| data.push(word));
        Operands { guard: list[0], address, displacement, data }
    }

    /// Only the address and the displacement.
    #[inline]
    pub fn address_of(function: &mut Function, pending: Value) -> ([Value; 2], Value) {
        match *function.operands(pending) {
            [_, low, high, displacement, ..] => ([low, high], displacement),
            ref constant_read => {
                let (offset, slot) = (constant_read[1], function.inst(pending).aux());
                ([offset, function.intern_constant(Type::B32, slot.into())], Value::ZERO)
            }
        }
    }
}

/// The slot and the byte offset of a [`CONSTANT_READ`], if `value` is one.
#[inline]
pub fn constant_read(function: &Function, value: Value) -> Option<(u32, u32)> {
    let inst = function.inst(value);
    (inst.op == Op::PendingRead && inst.imm == CONSTANT_READ).then_some(())?;
    Some((inst.aux(), function.word(function.operands(value)[1])?))
}

impl Access {
    /// Adds the pending operation, which gives a tuple.
    pub(super) fn emit(self, b: &mut Builder, operands: &Operands) -> Value {
        let Operands { guard, address: [low, high], displacement, ref data } = *operands;

        let (tag, number) = match self.transfer {
            Transfer::Atomic { kind, wide } => (1 + u8::from(wide), kind as u8),
            Transfer::Bytes(bytes) => (0, bytes),
            Transfer::Texel { .. } => unreachable!("only surfaces have formats"),
        };
        let aux = u32::from_le_bytes([self.space as u8, self.generic.into(), tag, number]);
        let head = [guard, low, high, displacement];
        if data.is_empty() {
            return b.list(Op::PendingRead, Type::Tuple, PENDING, aux, &head);
        }
        let mut list = SmallVec::<[Value; 8]>::from_slice(&head);
        data.iter().for_each(|&word| list.push(word));
        b.list(Op::PendingWrite, Type::Tuple, PENDING, aux, &list)
    }

    /// The access that `value` is, if it is one.
    #[inline]
    pub fn of(function: &Function, value: Value) -> Option<Self> {
        use Space::*;
        let inst = function.inst(value);
        match (inst.op, inst.imm) {
            (Op::PendingRead, CONSTANT_READ) => {
                Some(Access { space: Constant, transfer: Transfer::Bytes(4), generic: false })
            }
            (Op::PendingRead | Op::PendingWrite, PENDING) => {
                let [space, generic, tag, number] = inst.aux().to_le_bytes();
                let transfer = match tag {
                    0 => Transfer::Bytes(number),
                    _ => Transfer::Atomic { kind: Atomic::ALL[usize::from(number)], wide: tag == 2 },
                };
                let space = [Constant, Global, Shared, Local][usize::from(space)];
                Some(Access { space, transfer, generic: generic != 0 })
            }
            _ => None,
        }
    }
}
