//! A memory access as a pending operation, before it is known what it reaches.

use shaderlift_ir::{Atomic, Builder, Function, Op, Type, Value};
pub use shaderlift_resources::window::Transfer;
use smallvec::SmallVec;

/// What an access's [`Address`] means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// A V# in `base`, an `index`, a byte `offset` in the record, and the scalar offset in `extra`.
    Buffer,
    /// A V# and a byte `offset`.
    ScalarBuffer,
    /// A 64-bit `base`, an unsigned `offset` and a signed constant `extra`.
    Global,
    /// The same, from the scalar unit.
    ScalarGlobal,
    /// A byte `offset` in LDS.
    Shared,
    /// A byte `offset` in the lane's scratch memory.
    Private,
    /// A byte `offset` in GDS.
    Gds,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub space: Space,
    pub transfer: Transfer,
    /// The instruction has an index.
    pub indexed: bool,
    /// This is one of the three spaces that a flat address may lie in.
    pub flat: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub base: [Value; 4],
    pub index: Value,
    pub offset: Value,
    pub extra: Value,
}

impl Address {
    /// Of a pending operation.
    #[inline]
    pub fn of(function: &Function, pending: Value) -> Self {
        let &[_, w0, w1, w2, w3, index, offset, extra] =
            function.operands(pending).first_chunk().expect("an access has an address");
        Address { base: [w0, w1, w2, w3], index, offset, extra }
    }

    pub const fn at(offset: Value) -> Self {
        Address { base: [Value::ZERO; 4], index: Value::ZERO, offset, extra: Value::ZERO }
    }
}

/// The operands of a pending operation.
pub struct Operands {
    pub guard: Value,
    pub address: Address,
    /// Empty for a load.
    pub data: SmallVec<[Value; 4]>,
}

impl Operands {
    /// The position of `address.offset`. The base follows the guard.
    pub const OFFSET: usize = 6;

    pub fn of(function: &Function, pending: Value) -> Self {
        let (operands, address) = (function.operands(pending), Address::of(function, pending));
        Operands { guard: operands[0], address, data: SmallVec::from_slice(&operands[Self::OFFSET + 2..]) }
    }
}

/// The `imm` of the pending operations that are an [`Access`].
const PENDING: u16 = 0;

impl Access {
    pub const fn new(space: Space, transfer: Transfer) -> Self {
        Access { space, transfer, indexed: false, flat: false }
    }

    /// Adds the pending operation, which gives a tuple. Without `data` it is a load.
    pub fn emit(self, b: &mut Builder, guard: Value, address: Address, data: &[Value]) -> Value {
        let Address { base: [w0, w1, w2, w3], index, offset, extra } = address;
        let head = [guard, w0, w1, w2, w3, index, offset, extra];
        if data.is_empty() {
            return b.list(Op::PendingRead, Type::Tuple, PENDING, self.encode(), &head);
        }
        let mut operands = SmallVec::<[Value; 12]>::from_slice(&head);
        operands.extend_from_slice(data);
        b.list(Op::PendingWrite, Type::Tuple, PENDING, self.encode(), &operands)
    }

    /// The access that `value` is, if it is one.
    #[inline]
    pub fn of(function: &Function, value: Value) -> Option<Self> {
        let inst = function.inst(value);
        let is_access = matches!(inst.op, Op::PendingRead | Op::PendingWrite) && inst.imm == PENDING;
        is_access.then(|| Self::decode(inst.aux()))
    }

    fn encode(self) -> u32 {
        let (tag, first, second, flag) = match self.transfer {
            Transfer::Bytes(bytes) => (0, bytes, 0, false),
            Transfer::Texel { components, format, half } => (1, components, format.unwrap_or(u8::MAX), half),
            Transfer::Atomic { kind, wide } => (2, kind as u8, 0, wide),
        };
        let flags = tag | u8::from(flag) << 2 | u8::from(self.indexed) << 3 | u8::from(self.flat) << 4;
        u32::from_le_bytes([self.space as u8, flags, first, second])
    }

    #[inline]
    fn decode(aux: u32) -> Self {
        use Space::*;
        let [space, flags, first, second] = aux.to_le_bytes();
        let flag = flags & 4 != 0;
        Access {
            space: [Buffer, ScalarBuffer, Global, ScalarGlobal, Shared, Private, Gds][usize::from(space)],
            transfer: match flags & 3 {
                0 => Transfer::Bytes(first),
                1 => Transfer::Texel {
                    components: first,
                    format: (second != u8::MAX).then_some(second),
                    half: flag,
                },
                _ => Transfer::Atomic { kind: Atomic::ALL[usize::from(first)], wide: flag },
            },
            indexed: flags & 8 != 0,
            flat: flags & 16 != 0,
        }
    }
}
