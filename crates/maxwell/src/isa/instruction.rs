//! A decoded instruction. Whatever its encoding lacks has a value that does nothing: RZ, PT or 0.

use super::field::{Form, Row};
use super::modifier::Modifiers;
use super::{
    Address, Condition, Dimension, Logic, Modifier, Opcode, Predicate, Register, Rounding, Source, Target,
    Type,
};

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub word: u64,
    /// In bytes from the first scheduling word.
    pub offset: u32,
    pub opcode: Opcode,
    /// `@P0`
    pub guard: Predicate,

    /// The register written. Of `TEXS`, `TLDS` and `TLD4S` it takes the first two components,
    /// though it is printed second.
    pub dst: Register,
    /// Where those three put the other components.
    pub dst2: Register,
    /// The predicates written, in the order printed.
    pub predicate_dst: [Predicate; 2],
    /// `.CC`: the condition code is written.
    pub sets_cc: bool,

    /// The sources, as NVIDIA names them. The only source of `MOV`, `POPC`, `FLO`, `RRO` and the
    /// conversions is `b`, and that of `MUFU` is `a`.
    ///
    /// | Opcodes | `a` | `b` | `c` |
    /// |---|---|---|---|
    /// | stores, atomics | | the data, or what `CAS` compares | what `CAS` stores |
    /// | surfaces | the coordinates | the data | the handle's register, or its index as an immediate |
    /// | textures | the first group of operands | the second | |
    /// | `ALD`, `AST` | | the data | the vertex |
    /// | `IPA` | | the multiplier | the offset |
    /// | `OUT` | the handle | the stream | |
    /// | `BAR` | the barrier | the thread count | |
    /// | `SHFL` | the value | the lane | the clamp and the segment mask |
    /// | `P2R`, `R2P` | the register | the mask | |
    pub a: Source,
    pub b: Source,
    pub c: Source,
    /// The predicate read: the last operand of `SEL`, `FMNMX`, `ISETP`, `VOTE`, `BAR`, `LD`…
    pub predicate: Predicate,
    /// The first two sources of `PSET` and `PSETP`.
    pub predicate_pair: [Predicate; 2],
    /// Of memory, of an attribute, of `LDC`, `AL2P`, `ISBERD` and `PIXLD`.
    pub address: Address,
    pub target: Target,
    /// The number that is not a source: the shift of `ISCADD` and `LEA`, the table of `LOP3`, the
    /// operations of `FSWZADD`, the system register of `S2R`, the index of a bound texture's handle.
    pub immediate: u32,
    /// The components of a texture or `.P` surface access, red lowest; the lanes of a quad that
    /// `MOV` writes; the bytes that `VABSDIFF4` writes.
    pub mask: u8,

    /// Which variant of the opcode it is, printed or not: the function of `MUFU` and `RRO`, the
    /// operation of an atomic, the mode of `SHFL`, `VOTE`, `PRMT`, `XMAD`, `IPA`, `LDC`, `BAR`,
    /// `B2R`, `OUT`, `PIXLD`, `ISBERD` and `MEMBAR`, a texture's level of detail, the component of
    /// `TLD4`, the query of `TXQ`. [`has`](Self::has) finds it too.
    pub mode: Modifier,
    /// In the order printed, defaults included: the size of an access, a conversion's result and
    /// source, a product's two factors.
    pub types: [Type; 3],
    /// The comparison made, or the test of the condition code; otherwise `T`.
    pub condition: Condition,
    /// How `predicate` joins the result, or the operation of `LOP`.
    pub logic: Logic,
    /// How `predicate_pair` is joined.
    pub pair_logic: Logic,
    pub rounding: Rounding,
    pub dimension: Dimension,

    pub(super) modifiers: Modifiers,
    pub(super) row: &'static Row,
    pub(super) form: Form,
}

impl Instruction {
    pub const fn has(&self, modifier: Modifier) -> bool {
        self.modifiers.contains(modifier)
    }

    /// The offset of the instruction that follows, past a scheduling word.
    pub const fn next_offset(&self) -> u32 {
        super::instruction_offset(self.offset.saturating_add(8))
    }
}
