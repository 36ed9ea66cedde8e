//! Reads a function from its text form.

use std::fmt::{self, Debug};

use super::TYPES;
use crate::{
    Atomic, Block, Builtin, Class, Derivative, Function, Inst, NO_OFFSET, Op, Terminator, Type, Value,
};

/// Unused numbers take room too, so they are limited.
const MAX_VALUES: u32 = 1 << 22;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    /// From 1.
    pub line: usize,
    pub message: String,
}

impl fmt::Display for ParseError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for ParseError {}

/// A line without its comment.
#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    text: &'a str,
}

/// An instruction whose operands are still text.
struct Definition<'a> {
    result: Option<Value>,
    inst: Inst,
    operands: &'a str,
    offset: u32,
}

enum Item<'a> {
    Label { block: Block, predecessors: &'a str },
    Instruction(Definition<'a>),
    Terminator { name: &'a str, operands: &'a str, offset: u32 },
}

/// Reads a function. Every value and block that it names exists; [`verify`](crate::verify) checks the rest.
pub fn parse(text: &str) -> Result<Function, ParseError> {
    let mut lines = text
        .lines()
        .zip(1..)
        .map(|(text, number)| Line { number, text: text.split(';').next().unwrap_or_default().trim() })
        .filter(|line| !line.text.is_empty());
    let header = lines.next().unwrap_or(Line { number: 1, text: "" });
    let mut function = match header.text {
        "wave 32" => Function::new(32),
        "wave 64" => Function::new(64),
        _ => return Err(header.error("expected `wave 32` or `wave 64`")),
    };
    let items = lines.map(|line| Ok((line, line.item()?))).collect::<Result<Vec<_>, _>>()?;
    let is_defined = allocate_results(&mut function, &items)?;
    let block_count = items.iter().filter(|(_, item)| matches!(item, Item::Label { .. })).count();
    let mut parser = Parser { function, is_defined, block_count, labels: 0, open: None };
    for (line, item) in &items {
        parser.add(*line, item)?;
    }
    if parser.open.is_some() || block_count == 0 {
        return Err(items.last().map_or(header, |item| item.0).error("expected a block that ends"));
    }
    Ok(parser.function)
}

/// Gives each result its own number, before any constant takes one. Says which numbers are in use.
fn allocate_results(function: &mut Function, items: &[(Line, Item)]) -> Result<Vec<bool>, ParseError> {
    let mut results: Vec<(Value, Line, &Definition)> = Vec::new();
    for (line, item) in items {
        if let Item::Instruction(definition) = item {
            results.extend(definition.result.map(|result| (result, *line, definition)));
        }
    }
    results.sort_by_key(|result| result.0);
    let mut is_defined = vec![false; results.last().map_or(0, |result| result.0.index() + 1)];
    for (result, line, &Definition { inst, offset, .. }) in results {
        while function.value_count() < result.index() {
            function.allocate(Inst::new(Op::Undef, Type::Void, 0, &[]), NO_OFFSET);
        }
        let is_input = inst.op.class() == Class::Input;
        if result != if is_input { function.intern(inst) } else { function.allocate(inst, offset) } {
            return Err(line.error(format!("v{} is reserved, or it or its input is defined twice", result.0)));
        }
        is_defined[result.index()] = true;
    }
    Ok(is_defined)
}

struct Parser {
    function: Function,
    is_defined: Vec<bool>,
    block_count: usize,
    labels: usize,
    /// The block that has a label but no terminator yet.
    open: Option<Block>,
}

fn list(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(str::trim).filter(move |_| !text.trim().is_empty())
}

impl Parser {
    fn add(&mut self, line: Line, item: &Item) -> Result<(), ParseError> {
        match (item, self.open) {
            (&Item::Label { block, predecessors }, None) if block.index() == self.labels => {
                if block != Block::ENTRY {
                    self.function.add_block();
                }
                let predecessors =
                    list(predecessors).map(|name| self.block(line, name)).collect::<Result<_, _>>()?;
                self.function.block_mut(block).predecessors = predecessors;
                (self.open, self.labels) = (Some(block), self.labels + 1);
            }
            (Item::Label { .. }, _) => return Err(line.error("blocks count up from b0, and each must end")),
            (Item::Instruction(definition), _) if definition.inst.op.class() == Class::Input => {
                if self.labels > 0 || definition.result.is_none() || !definition.operands.is_empty() {
                    return Err(line.error("an input has a result, no operands, and comes before b0"));
                }
            }
            (Item::Instruction(definition), Some(block)) => self.instruction(line, block, definition)?,
            (&Item::Terminator { name, operands, offset }, Some(block)) => {
                let terminator = match (name, &list(operands).collect::<Vec<_>>()[..]) {
                    ("return", []) => Terminator::Return,
                    ("jump", [target]) => Terminator::Jump(self.block(line, target)?),
                    ("branch", [condition, accept, reject]) => Terminator::Branch(
                        self.operand(line, condition)?,
                        self.block(line, accept)?,
                        self.block(line, reject)?,
                    ),
                    _ => return Err(line.error(format!("`{name}` has the wrong number of operands"))),
                };
                let data = self.function.block_mut(block);
                (data.terminator, data.offset, self.open) = (terminator, offset, None);
            }
            (_, None) => return Err(line.error("this is outside a block")),
        }
        Ok(())
    }

    fn instruction(&mut self, line: Line, block: Block, definition: &Definition) -> Result<(), ParseError> {
        let &Definition { result, inst, operands, offset } = definition;
        let operands = list(operands).map(|text| self.operand(line, text)).collect::<Result<Vec<_>, _>>()?;
        let value = result.unwrap_or_else(|| self.function.allocate(inst, offset));
        match inst.op.arity() {
            None => self.function.set_list(value, &operands),
            Some(arity) if arity == operands.len() => {
                self.function.operands_mut(value).copy_from_slice(&operands)
            }
            Some(arity) => return Err(line.error(format!("`{}` takes {arity} operands", inst.op.name()))),
        }
        let data = self.function.block_mut(block);
        match inst.op {
            Op::Phi if !data.insts.is_empty() => return Err(line.error("phis come first in a block")),
            Op::Phi => data.phis.push(value),
            _ => data.insts.push(value),
        }
        Ok(())
    }

    fn block(&self, line: Line, name: &str) -> Result<Block, ParseError> {
        let block = Block(line.prefixed('b', name)?);
        if block.index() < self.block_count {
            Ok(block)
        } else {
            Err(line.error(format!("there is no {name}")))
        }
    }

    fn operand(&mut self, line: Line, text: &str) -> Result<Value, ParseError> {
        let (ty, bits) = match (text, text.split_once(':')) {
            ("true", _) => return Ok(Value::TRUE),
            ("false", _) => return Ok(Value::FALSE),
            (_, Some(("undef", ty))) => return Ok(self.function.undef(line.ty(ty)?)),
            (_, Some((bits, "b64"))) => (Type::B64, line.integer(bits)?),
            _ if text.starts_with('v') => {
                let value = Value(line.prefixed('v', text)?);
                let is_defined = self.is_defined.get(value.index()) == Some(&true);
                return if is_defined { Ok(value) } else { Err(line.error(format!("there is no {text}"))) };
            }
            _ if text.contains('.') => {
                let float: f32 = text.parse().map_err(|_| line.error(format!("`{text}` is not a float")))?;
                (Type::B32, float.to_bits().into())
            }
            _ => (Type::B32, line.integer::<u32>(text)?.into()),
        };
        Ok(self.function.intern_constant(ty, bits))
    }
}

impl<'a> Line<'a> {
    fn error(self, message: impl Into<String>) -> ParseError {
        ParseError { line: self.number, message: message.into() }
    }

    fn item(self) -> Result<Item<'a>, ParseError> {
        if let Some(label) = self.text.strip_suffix(':') {
            let (name, predecessors) = label.split_once("<-").unwrap_or((label, ""));
            return Ok(Item::Label { block: Block(self.prefixed('b', name.trim())?), predecessors });
        }
        let (text, offset) = match self.text.split_once('@') {
            Some((text, offset)) => (text, self.integer(offset)?),
            None => (self.text, NO_OFFSET),
        };
        let (result, text) = text.split_once('=').map_or((None, text), |(result, text)| (Some(result), text));
        let (name, operands) = text.trim().split_once(' ').unwrap_or((text.trim(), ""));
        let (result, ty) = match result.map(|result| result.trim().split_once(':')) {
            None if matches!(name, "return" | "jump" | "branch") => {
                return Ok(Item::Terminator { name, operands, offset });
            }
            None => (None, Type::Void),
            Some(None) => return Err(self.error("a result needs a type, as in `v4:b32`")),
            Some(Some((value, ty))) => (Some(Value(self.prefixed('v', value)?)), self.ty(ty)?),
        };
        if result >= Some(Value(MAX_VALUES)) {
            return Err(self.error(format!("values are numbered below {MAX_VALUES}")));
        }
        Ok(Item::Instruction(Definition { result, inst: self.inst(name, ty)?, operands, offset }))
    }

    /// Reads `name[.imm][#aux]`.
    fn inst(self, text: &str, ty: Type) -> Result<Inst, ParseError> {
        let (text, aux) = text.split_once('#').unwrap_or((text, "0"));
        let (name, imm) = text.split_once('.').unwrap_or((text, "0"));
        let op = Op::ALL.iter().find(|op| op.name() == name && !matches!(op, Op::Const | Op::Undef));
        let op = *op.ok_or_else(|| self.error(format!("`{name}` is not an instruction")))?;
        let imm = match op {
            Op::Builtin => self.variant(Builtin::ALL, imm)?,
            Op::Derivative => self.variant(Derivative::ALL, imm)?,
            _ => self.integer(imm)?,
        };
        let aux = if op == Op::Atomic { self.variant(Atomic::ALL, aux)?.into() } else { self.integer(aux)? };
        Ok(Inst::new(op, ty, imm, &[]).with_aux(aux))
    }

    fn variant(self, variants: &[impl Debug], name: &str) -> Result<u16, ParseError> {
        let number = variants.iter().position(|variant| format!("{variant:?}") == name);
        number
            .map(|number| number as u16)
            .ok_or_else(|| self.error(format!("`{name}` is not one of {variants:?}")))
    }

    fn ty(self, name: &str) -> Result<Type, ParseError> {
        let entry = TYPES.iter().find(|entry| entry.1 == name);
        entry.map(|entry| entry.0).ok_or_else(|| self.error(format!("`{name}` is not a type")))
    }

    fn prefixed(self, prefix: char, name: &str) -> Result<u32, ParseError> {
        let number = name.strip_prefix(prefix).and_then(|digits| digits.parse().ok());
        number.ok_or_else(|| self.error(format!("expected `{prefix}` and a number, not `{name}`")))
    }

    fn integer<T: TryFrom<u64>>(self, text: &str) -> Result<T, ParseError> {
        let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |digits| (digits, 16));
        let number = u64::from_str_radix(digits, radix).ok().and_then(|number| number.try_into().ok());
        number.ok_or_else(|| self.error(format!("`{text}` is not a number that fits")))
    }
}
