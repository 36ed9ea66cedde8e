//! Statements as `IF` and `REP` blocks.

use shaderlift_ir::trace::Subject;
use shaderlift_ir::{Class, Diagnostic, Op, Statement, Value};

use super::operands::Kind;
use super::{Emitter, lacks};

impl Emitter<'_> {
    pub(super) fn main(&mut self, statements: &[Statement]) -> Result<(), Diagnostic> {
        let mut clearings = std::mem::take(&mut self.registers.clearings).into_iter().peekable();
        for (number, statement) in statements.iter().enumerate() {
            while let Some((_, variable)) = clearings.next_if(|clearing| clearing.0 == number) {
                let (kind, register) = (self.variable_kind(variable), self.registers.of_variable(variable));
                put!(self, "MOV.{kind} {register}, 0");
            }
            if !matches!(statement, Statement::Return) {
                self.statement(statement)?;
            }
        }
        self.end_stage();
        Ok(())
    }

    fn variable_kind(&self, variable: u32) -> Kind {
        if self.registers.is_long(variable) { Kind::U64 } else { Kind::U32 }
    }

    fn statements(&mut self, statements: &[Statement]) -> Result<(), Diagnostic> {
        statements.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Statement) -> Result<(), Diagnostic> {
        let start = self.lines;
        match statement {
            Statement::Inst(value) => {
                self.operation(*value).map_err(|error| error.at(self.function.offset(*value)))?;
                self.mark(start, Subject::Value(*value));
            }
            Statement::If { condition, accept, reject } => {
                self.test(*condition);
                let (test, first, second) =
                    if accept.is_empty() { ("IF EQ.x", reject, accept) } else { ("IF NE.x", accept, reject) };
                self.open(test);
                self.mark(start, Subject::Test(*condition));
                self.statements(first)?;
                if !second.is_empty() {
                    self.close("ELSE");
                    self.depth += 1;
                    self.statements(second)?;
                }
                self.close("ENDIF");
            }
            Statement::Loop(body) => {
                let outer = std::mem::take(&mut self.has_break);
                self.open("REP");
                self.statements(body)?;
                // A loop with no way out does not load, but one whose way out is never taken does.
                if !std::mem::replace(&mut self.has_break, outer) {
                    put!(self, "BRK (FL.x)");
                }
                self.close("ENDREP");
            }
            Statement::Break => {
                self.has_break = true;
                put!(self, "BRK");
            }
            Statement::Continue => put!(self, "CONT"),
            Statement::Return => {
                self.end_stage();
                put!(self, "RET");
            }
        }
        Ok(())
    }

    /// Not inlined, so that the recursion over statements has small frames.
    #[inline(never)]
    fn operation(&mut self, value: Value) -> Result<(), Diagnostic> {
        let (inst, result) = (self.function.inst(value), self.registers.of(value));
        match inst.op {
            _ if inst.op.class() == Class::Pure => self.pure(value)?,
            Op::Get => {
                let (kind, variable) = (Kind::bits(inst.ty), self.registers.of_variable(inst.aux()));
                put!(self, "MOV.{kind} {result}, {variable}");
            }
            Op::Set => self.copy(self.registers.of_variable(inst.aux()), inst.args[0]),
            Op::Load => self.load(value)?,
            Op::Store => self.store(value)?,
            Op::StoreBits => self.store_bits(value)?,
            Op::Atomic => self.atomic(value)?,
            Op::ImageRead | Op::ImageWrite => self.image_access(value)?,
            Op::Output => self.output(inst),
            Op::Discard if self.tracks_death => put!(self, "MOV.S32 DEAD.x, -1"),
            Op::Derivative => self.derivative(value)?,
            Op::Barrier => self.barrier(),
            Op::GroupAny => self.group_any(value)?,
            Op::Ballot | Op::Any | Op::Shuffle | Op::ReadFirst => {
                return Err(lacks("subgroups of a known size"));
            }
            _ => return Err(self.unexpected(value)),
        }
        Ok(())
    }
}
