//! Cuts an instruction's words into operands, by the Khronos grammar.

use crate::tables::{
    Category, Enumerant, OPCODES, OPERAND_KINDS, Opcode, OperandKind, OperandSpec, Quantifier,
};
use rspirv::grammar::ExtendedInstruction;
use rspirv::spirv::Op;

use crate::Instruction;

pub(crate) fn operand_kind(name: &str) -> Option<&'static OperandKind> {
    OPERAND_KINDS.iter().find(|kind| kind.name == name)
}

pub(crate) fn by_opcode(number: u32) -> Option<&'static Opcode> {
    OPCODES.binary_search_by_key(&number, |meta| meta.number).ok().map(|index| &OPCODES[index])
}

pub(crate) fn of(op: Op) -> &'static Opcode {
    by_opcode(op as u32).expect("a module holds only opcodes of the grammar")
}

pub(crate) fn has(meta: &Opcode, kind: &str) -> bool {
    meta.operands.iter().take(2).any(|operand| operand.kind.name == kind)
}

/// An instruction's operands but for its result and the result's type.
pub(crate) fn arguments(meta: &Opcode) -> impl DoubleEndedIterator<Item = &'static OperandSpec> {
    meta.operands.iter().filter(|operand| !matches!(operand.kind.name, "IdResult" | "IdResultType"))
}

pub(crate) fn enumerants(kind: &OperandKind) -> &'static [Enumerant] {
    match kind.category {
        Category::BitEnum { enumerants } | Category::ValueEnum { enumerants } => enumerants,
        _ => &[],
    }
}

/// The one enumerant that a word is, or those of its bits from the lowest up.
pub(crate) fn decode(kind: &OperandKind, word: u32) -> Option<Vec<&'static Enumerant>> {
    let find = |value: u32| enumerants(kind).iter().find(|enumerant| enumerant.value == value);
    match kind.category {
        Category::BitEnum { .. } if word != 0 => {
            (0..32).map(|bit| word & 1 << bit).filter(|&bit| bit != 0).map(find).collect()
        }
        _ => Some(vec![find(word)?]),
    }
}

/// The names of a word's enumerants, or else its number.
pub(crate) fn spell(kind: &OperandKind, word: u32) -> String {
    match decode(kind, word) {
        Some(found) => found.iter().map(|enumerant| enumerant.symbol).collect::<Vec<_>>().join("|"),
        None => word.to_string(),
    }
}

pub(crate) fn spell_named(kind: &str, word: u32) -> String {
    spell(operand_kind(kind).expect("the grammar has this kind"), word)
}

/// The instructions of an extended set, by the name under which it is imported.
pub(crate) fn extended_set(name: &str) -> Vec<&'static ExtendedInstruction<'static>> {
    rspirv::grammar::ext_inst_table(name).into_iter().flat_map(|table| table.iter()).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Id,
    Integer,
    Float,
    /// A number whose type is that of the result, or of a switch's selector.
    Typed,
    String,
    Enumeration,
    /// The number of an instruction of an extended set.
    Extended,
    /// The opcode that an `OpSpecConstantOp` applies.
    Opcode,
}

impl Form {
    pub fn of(kind: &OperandKind, op: Op) -> Self {
        match (kind.category, kind.name) {
            (Category::Id, _) => Self::Id,
            (Category::BitEnum { .. } | Category::ValueEnum { .. }, _) => Self::Enumeration,
            (_, "LiteralString") => Self::String,
            (_, "LiteralFloat") => Self::Float,
            (_, "LiteralContextDependentNumber") => Self::Typed,
            (_, "LiteralExtInstInteger") => Self::Extended,
            (_, "LiteralSpecConstantOpInteger") => Self::Opcode,
            _ if op == Op::Switch => Self::Typed,
            _ => Self::Integer,
        }
    }
}

/// The operands that are still to come. Enumerants bring their own.
pub(crate) struct Expected(Vec<(&'static OperandKind, Quantifier)>);

impl Expected {
    pub fn new(meta: &Opcode) -> Self {
        let mut expected = Self(Vec::new());
        expected.insert(arguments(meta));
        expected
    }

    pub fn insert(&mut self, operands: impl DoubleEndedIterator<Item = &'static OperandSpec>) {
        self.0.extend(operands.rev().map(|operand| (operand.kind, operand.quantifier)));
    }

    pub fn insert_parameters(&mut self, enumerants: &[&'static Enumerant]) {
        self.insert(enumerants.iter().flat_map(|enumerant| enumerant.parameters));
    }

    /// The kind of one more operand, if there may be one.
    pub fn next(&mut self) -> Option<&'static OperandKind> {
        loop {
            let (kind, quantifier) = self.0.pop()?;
            if quantifier == Quantifier::ZeroOrMore {
                self.0.push((kind, quantifier));
            }
            let Category::Composite { bases } = kind.category else { return Some(kind) };
            self.0.extend(bases.iter().rev().map(|&base| (base, Quantifier::One)));
        }
    }

    pub fn missing(&self) -> Option<&'static str> {
        self.0.iter().rfind(|entry| entry.1 == Quantifier::One).map(|entry| entry.0.name)
    }
}

pub(crate) struct Operand {
    pub kind: &'static OperandKind,
    pub form: Form,
    /// Its place in [`Instruction::args`].
    pub words: std::ops::Range<usize>,
}

impl Instruction {
    /// Fails with what is wrong, in words.
    pub(crate) fn try_operands(&self) -> Result<Vec<Operand>, String> {
        let mut expected = Expected::new(of(self.op));
        let (mut operands, mut start) = (Vec::with_capacity(self.args.len()), 0);
        while let Some(&word) = self.args.get(start) {
            let kind = expected.next().ok_or("it has too many operands")?;
            let form = Form::of(kind, self.op);
            let length = match form {
                Form::String => {
                    let last = self.args[start..].iter().position(|word| word.to_le_bytes().contains(&0));
                    last.ok_or("a string does not end")? + 1
                }
                Form::Typed => 1 + usize::from(self.is_wide),
                Form::Enumeration => {
                    let found = decode(kind, word).ok_or_else(|| format!("{word} is no {}", kind.name))?;
                    expected.insert_parameters(&found);
                    1
                }
                Form::Opcode => {
                    let applied = by_opcode(word).filter(|_| word != Op::SpecConstantOp as u32);
                    expected.insert(arguments(applied.ok_or_else(|| format!("{word} is no opcode"))?));
                    1
                }
                _ => 1,
            };
            operands.push(Operand { kind, form, words: start..start + length });
            start += length;
        }
        match expected.missing() {
            Some(kind) => Err(format!("it lacks an operand of the kind {kind}")),
            None if start > self.args.len() => Err("a number is cut short".into()),
            None => Ok(operands),
        }
    }

    pub(crate) fn operands(&self) -> Vec<Operand> {
        self.try_operands().expect("instructions are checked as they are read, and built whole")
    }

    /// The places in [`Instruction::args`] that hold identifiers.
    pub(crate) fn id_places(&self) -> impl Iterator<Item = usize> + use<> {
        self.operands()
            .into_iter()
            .filter(|operand| operand.form == Form::Id)
            .map(|operand| operand.words.start)
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = u32> {
        self.id_places().map(|place| self.args[place])
    }
}
