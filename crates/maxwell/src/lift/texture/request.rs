//! What a texture or surface instruction asks for, packed into the `aux` of its pending operation.

use shaderlift_ir::Atomic;
use shaderlift_resources::image::{Access, Dim, Level, Operation};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    /// That of a size query has no real `dim`, since the instruction has none.
    pub access: Access,
    /// The instruction says that the surface is a buffer.
    pub is_buffer: bool,
    /// The bytes that an unformatted load or store moves; otherwise 0.
    pub bytes: u8,
}

const DIMS: [Dim; 8] =
    [Dim::D1, Dim::D2, Dim::D3, Dim::Cube, Dim::D1Array, Dim::D2Array, Dim::D2Msaa, Dim::D2MsaaArray];
const LEVELS: [Level; 4] = [Level::Zero, Level::Explicit, Level::Implicit, Level::Gradients];
/// The atomic ones are numbered after these.
const OPERATIONS: [Operation; 8] = [
    Operation::Sample,
    Operation::Gather,
    Operation::QueryLevel,
    Operation::QuerySize,
    Operation::Load,
    Operation::LoadBits { signed: false },
    Operation::Store,
    Operation::StoreBits,
];

impl Request {
    pub(super) const fn new(access: Access) -> Self {
        Request { access, is_buffer: false, bytes: 0 }
    }

    pub(super) fn encode(self) -> u32 {
        let access = self.access;
        let operation = match access.operation {
            Operation::Atomic(kind) => OPERATIONS.len() + kind as usize,
            other => OPERATIONS.iter().position(|&known| known == other).expect("Maxwell has no other"),
        };
        let flags = [access.clamps_level, access.compares, access.clamps_position, self.is_buffer];
        let flags = flags.into_iter().rev().fold(0, |bits, flag| bits << 1 | u8::from(flag));
        let shape = access.dim as u8 | (access.level as u8) << 3;
        u32::from_le_bytes([operation as u8, shape, flags | access.dmask << 4, self.bytes])
    }

    pub fn decode(aux: u32) -> Self {
        let [operation, shape, flags, bytes] = aux.to_le_bytes();
        let operation = match usize::from(operation).checked_sub(OPERATIONS.len()) {
            Some(kind) => Operation::Atomic(Atomic::ALL[kind]),
            None => OPERATIONS[usize::from(operation)],
        };
        let access = Access {
            level: LEVELS[usize::from(shape >> 3)],
            clamps_level: flags & 1 != 0,
            compares: flags & 2 != 0,
            clamps_position: flags & 4 != 0,
            by_direction: true,
            dmask: flags >> 4,
            ..Access::new(operation, DIMS[usize::from(shape & 7)])
        };
        Request { access, is_buffer: flags & 8 != 0, bytes }
    }
}
