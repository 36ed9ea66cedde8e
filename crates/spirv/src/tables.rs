//! The Khronos grammar as data: `OPCODES`, in the order of their numbers, and `OPERAND_KINDS`.

pub struct Opcode {
    pub opname: &'static str,
    pub number: u32,
    pub aliases: &'static [&'static str],
    pub class: &'static str,
    pub operands: &'static [OperandSpec],
    /// Any one of these enables it.
    pub capabilities: &'static [&'static str],
    pub extensions: &'static [&'static str],
    /// The first and the last version of SPIR-V that has it without an extension.
    pub version: Option<&'static str>,
    pub last_version: Option<&'static str>,
}

pub struct OperandSpec {
    pub kind: &'static OperandKind,
    pub name: Option<&'static str>,
    pub quantifier: Quantifier,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quantifier {
    One,
    ZeroOrOne,
    ZeroOrMore,
}

pub struct OperandKind {
    pub name: &'static str,
    pub category: Category,
}

#[derive(Clone, Copy)]
pub enum Category {
    BitEnum { enumerants: &'static [Enumerant] },
    ValueEnum { enumerants: &'static [Enumerant] },
    Composite { bases: &'static [&'static OperandKind] },
    Id,
    Literal,
}

pub struct Enumerant {
    pub symbol: &'static str,
    pub value: u32,
    pub aliases: &'static [&'static str],
    /// The operands that follow it.
    pub parameters: &'static [OperandSpec],
    pub extensions: &'static [&'static str],
}

include!(concat!(env!("OUT_DIR"), "/tables.rs"));
