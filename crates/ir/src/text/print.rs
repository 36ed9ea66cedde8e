//! Prints functions and trees, whether they are valid or not.

use std::fmt::{self, Debug, Display, Formatter};

use super::TYPES;
use crate::trace::{Mark, Subject};
use crate::{Atomic, Builtin, Derivative, Function, NO_OFFSET, Op, Statement, Terminator, Tree, Type, Value};

/// Bits of this magnitude are more likely a float than an integer.
const LIKELY_FLOATS: std::ops::Range<f32> = 1e-4..1e7;

struct Printer<'a> {
    function: &'a Function,
    tree: Option<&'a Tree>,
    with_offsets: bool,
}

impl Display for Function {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        Printer { function: self, tree: None, with_offsets: false }.fmt(out)
    }
}

impl Function {
    /// The text form, with each instruction's machine offset.
    pub fn with_offsets(&self) -> impl Display {
        Printer { function: self, tree: None, with_offsets: true }
    }
}

impl Tree {
    /// The text form, given the function that holds the instructions.
    pub fn display<'a>(&'a self, function: &'a Function) -> impl Display {
        Printer { function, tree: Some(self), with_offsets: true }
    }

    /// The line of each instruction and each test in [`Tree::display`].
    pub fn marks(&self, function: &Function) -> Vec<Mark> {
        fn walk(statements: &[Statement], position: &mut u32, marks: &mut Vec<Mark>) {
            for statement in statements {
                *position += 1;
                match statement {
                    Statement::Inst(value) => {
                        marks.push(Mark { position: *position, subject: Subject::Value(*value) });
                    }
                    Statement::If { condition, accept, reject } => {
                        marks.push(Mark { position: *position, subject: Subject::Test(*condition) });
                        walk(accept, position, marks);
                        *position += u32::from(!reject.is_empty());
                        walk(reject, position, marks);
                        *position += 1;
                    }
                    Statement::Loop(body) => {
                        walk(body, position, marks);
                        *position += 1;
                    }
                    Statement::Break | Statement::Continue | Statement::Return => {}
                }
            }
        }
        let inputs = function.inputs().iter().filter(|&&input| function.op(input) != Op::Undef);
        let mut marks: Vec<Mark> = (2..)
            .zip(inputs)
            .map(|(position, &input)| Mark { position, subject: Subject::Value(input) })
            .collect();
        walk(&self.body, &mut ((1 + marks.len() + self.variables.len()) as u32), &mut marks);
        marks
    }
}

fn type_name(ty: Type) -> &'static str {
    TYPES.iter().find(|entry| entry.0 == ty).expect("every type has a name").1
}

/// Writes a number, or the variant that has it.
fn numbered(out: &mut Formatter, mark: char, variants: &[impl Debug], number: u32) -> fmt::Result {
    match variants.get(number as usize) {
        Some(variant) => write!(out, "{mark}{variant:?}"),
        None => write!(out, "{mark}{number}"),
    }
}

impl Display for Printer<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "wave {}", self.function.wave_size)?;
        for &input in self.function.inputs().iter().filter(|&&input| self.function.op(input) != Op::Undef) {
            self.instruction(out, input, 1)?;
        }
        let Some(tree) = self.tree else {
            return self.blocks(out);
        };
        for (index, &ty) in tree.variables.iter().enumerate() {
            writeln!(out, "  variable#{index}:{}", type_name(ty))?;
        }
        self.statements(out, &tree.body, 1)
    }
}

impl Printer<'_> {
    fn blocks(&self, out: &mut Formatter) -> fmt::Result {
        for (index, block) in self.function.blocks.iter().enumerate() {
            write!(out, "b{index}")?;
            for (edge, from) in block.predecessors.iter().enumerate() {
                write!(out, "{} b{}", if edge == 0 { " <-" } else { "," }, from.0)?;
            }
            writeln!(out, ":")?;
            for &value in block.phis.iter().chain(&block.insts) {
                self.instruction(out, value, 1)?;
            }
            match block.terminator {
                Terminator::Return => write!(out, "  return")?,
                Terminator::Jump(target) => write!(out, "  jump b{}", target.0)?,
                Terminator::Branch(condition, accept, reject) => {
                    write!(out, "  branch ")?;
                    self.operand(out, condition)?;
                    write!(out, ", b{}, b{}", accept.0, reject.0)?;
                }
            }
            self.end_line(out, block.offset)?;
        }
        Ok(())
    }

    fn statements(&self, out: &mut Formatter, statements: &[Statement], depth: usize) -> fmt::Result {
        let indent = "  ".repeat(depth);
        for statement in statements {
            match statement {
                Statement::Inst(value) => self.instruction(out, *value, depth)?,
                Statement::If { condition, accept, reject } => {
                    write!(out, "{indent}if ")?;
                    self.operand(out, *condition)?;
                    writeln!(out, " {{")?;
                    self.statements(out, accept, depth + 1)?;
                    if !reject.is_empty() {
                        writeln!(out, "{indent}}} else {{")?;
                        self.statements(out, reject, depth + 1)?;
                    }
                    writeln!(out, "{indent}}}")?;
                }
                Statement::Loop(body) => {
                    writeln!(out, "{indent}loop {{")?;
                    self.statements(out, body, depth + 1)?;
                    writeln!(out, "{indent}}}")?;
                }
                Statement::Break => writeln!(out, "{indent}break")?,
                Statement::Continue => writeln!(out, "{indent}continue")?,
                Statement::Return => writeln!(out, "{indent}return")?,
            }
        }
        Ok(())
    }

    fn instruction(&self, out: &mut Formatter, value: Value, depth: usize) -> fmt::Result {
        use Op::{Argument, Get, ImageRead, ImageWrite, Set};
        let inst = self.function.inst(value);
        write!(out, "{:1$}", "", depth * 2)?;
        if inst.ty != Type::Void {
            write!(out, "v{}:{} = ", value.0, type_name(inst.ty))?;
        }
        out.write_str(inst.op.name())?;
        match inst.op {
            Op::Builtin => numbered(out, '.', Builtin::ALL, inst.imm.into())?,
            Op::Derivative => numbered(out, '.', Derivative::ALL, inst.imm.into())?,
            op if inst.imm != 0 || has_immediate(op) => write!(out, ".{}", inst.imm)?,
            _ => {}
        }
        match inst.op {
            Op::Atomic => numbered(out, '#', Atomic::ALL, inst.aux())?,
            Argument | Get | Set | ImageRead | ImageWrite => write!(out, "#{}", inst.aux())?,
            op if op.arity() != Some(3) && inst.aux() != 0 => write!(out, "#{}", inst.aux())?,
            _ => {}
        }
        for (position, &operand) in self.function.operands(value).iter().enumerate() {
            out.write_str(if position == 0 { " " } else { ", " })?;
            self.operand(out, operand)?;
        }
        self.end_line(out, self.function.offset(value))
    }

    fn operand(&self, out: &mut Formatter, value: Value) -> fmt::Result {
        let inst = self.function.inst(value);
        match (self.function.constant(value), inst.ty) {
            (None, ty) if inst.op == Op::Undef => write!(out, "undef:{}", type_name(ty)),
            (None, _) => write!(out, "v{}", value.0),
            (Some(bits), Type::Bool) => write!(out, "{}", bits != 0),
            (Some(bits @ ..256), Type::B32) => write!(out, "{bits}"),
            (Some(bits), Type::B32) => match f32::from_bits(bits as u32) {
                float if LIKELY_FLOATS.contains(&float.abs()) => write!(out, "{float:?}"),
                _ => write!(out, "{bits:#x}"),
            },
            (Some(bits), ty) => write!(out, "{bits:#x}:{}", type_name(ty)),
        }
    }

    fn end_line(&self, out: &mut Formatter, offset: u32) -> fmt::Result {
        if self.with_offsets && offset != NO_OFFSET { writeln!(out, " @{offset:#x}") } else { writeln!(out) }
    }
}

/// Whether an `imm` of zero says something.
fn has_immediate(op: Op) -> bool {
    use Op::*;
    matches!(op, UserData | CodeAddress | Varying | Length | Extract | Ballot | QuadSwizzle)
        || matches!(op, Load | Store | StoreBits | Atomic | Output)
}
