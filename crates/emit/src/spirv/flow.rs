//! Statements as structured control flow.

use rspirv::spirv::{LoopControl, Op as Spv};
use shaderlift_ir::trace::Subject;
use shaderlift_ir::{Class, Diagnostic, Inst, Op, Statement, Value};

use super::Emitter;
use super::writer::{Id, Kind, Writer, op};

pub(super) struct Loop {
    header: Id,
    next_turn: Id,
    pub exit: Id,
    has_break: bool,
}

impl Writer {
    pub(super) fn open_loop(&mut self) -> Loop {
        let (header, body, next_turn, exit) = (self.id(), self.id(), self.id(), self.id());
        self.terminate(Spv::Branch, &[header]);
        self.label(header);
        self.statement(Spv::LoopMerge, &[exit, next_turn, LoopControl::NONE.bits()]);
        self.terminate(Spv::Branch, &[body]);
        self.label(body);
        Loop { header, next_turn, exit, has_break: false }
    }

    /// With `until`, the loop also ends after a turn that leaves it true.
    pub(super) fn close_loop(&mut self, labels: &Loop, until: Option<Id>) {
        self.terminate(Spv::Branch, &[labels.next_turn]);
        self.label(labels.next_turn);
        match until {
            Some(done) => self.terminate(Spv::BranchConditional, &[done, labels.exit, labels.header]),
            None => self.terminate(Spv::Branch, &[labels.header]),
        }
        self.label(labels.exit);
    }
}

impl Emitter<'_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) -> Result<(), Diagnostic> {
        let outer = self.values.enter_scope();
        let mut rest = self.run(statements)?;
        while let [statement, later @ ..] = rest {
            match statement {
                Statement::Inst(_) => unreachable!("a run takes every instruction"),
                Statement::If { condition, accept, reject } => self.branch(*condition, accept, reject)?,
                Statement::Loop(body) => self.repeat(body)?,
                Statement::Break | Statement::Continue => {
                    let innermost = self.loops.last_mut().expect("a tree breaks and continues only in loops");
                    let is_break = matches!(statement, Statement::Break);
                    innermost.has_break |= is_break;
                    let target = if is_break { innermost.exit } else { innermost.next_turn };
                    self.w.terminate(Spv::Branch, &[target]);
                }
                Statement::Return => self.w.terminate(Spv::Return, &[]),
            }
            rest = if self.w.block().is_some() { self.run(later)? } else { &[] };
        }
        self.values.leave_scope(outer);
        Ok(())
    }

    fn branch(
        &mut self,
        condition: Value,
        accept: &[Statement],
        reject: &[Statement],
    ) -> Result<(), Diagnostic> {
        if accept.is_empty() && reject.is_empty() {
            return Ok(());
        }
        let (start, test) = (self.w.code_length(), Subject::Test(condition));
        let condition = self.get(condition, Kind::Bool)?;
        let merge = self.w.id();
        let arms = [accept, reject].map(|arm| (arm, if arm.is_empty() { merge } else { self.w.id() }));
        self.w.select_branch(condition, arms[0].1, arms[1].1, merge);
        self.mark(start, test);
        let mut is_reached = false;
        for (arm, label) in arms {
            if label != merge {
                self.w.label(label);
                self.statements(arm)?;
            }
            is_reached |= label == merge || self.w.block().is_some();
            self.w.terminate(Spv::Branch, &[merge]);
        }
        self.w.label(merge);
        if !is_reached {
            self.w.terminate(Spv::Unreachable, &[]);
        }
        Ok(())
    }

    fn repeat(&mut self, body: &[Statement]) -> Result<(), Diagnostic> {
        let labels = self.w.open_loop();
        self.loops.push(labels);
        self.statements(body)?;
        let labels = self.loops.pop().expect("the loop was pushed above");
        // WGSL rejects a loop that has no way out, but not one whose way out is never taken.
        let never = (self.w.portable && !labels.has_break).then(|| self.w.constant(Kind::Bool, 0));
        self.w.close_loop(&labels, never);
        if never.is_none() && !labels.has_break {
            self.w.terminate(Spv::Unreachable, &[]);
        }
        Ok(())
    }

    /// Writes the instructions that `statements` start with, and gives the rest. It is not inlined, so
    /// that the recursion over statements has small frames.
    #[inline(never)]
    fn run<'s>(&mut self, mut statements: &'s [Statement]) -> Result<&'s [Statement], Diagnostic> {
        while let [Statement::Inst(value), rest @ ..] = statements {
            let (value, inst) = (*value, self.function.inst(*value));
            let (start, last_id) = (self.w.code_length(), self.w.last_id());
            if inst.op.class() == Class::Pure && inst.op != Op::Extract {
                let (id, kind) = self.pure(value, inst)?;
                self.define(value, id, kind, last_id);
            } else {
                self.instruction(value, inst)?;
            }
            self.mark(start, Subject::Value(value));
            statements = rest;
        }
        Ok(statements)
    }

    #[inline(never)]
    fn instruction(&mut self, value: Value, inst: Inst) -> Result<(), Diagnostic> {
        let start = self.w.last_id();
        let (id, kind) = match inst.op {
            Op::Extract => self.extract(inst),
            Op::Get => {
                let (variable, kind) = self.variables[inst.aux() as usize];
                (op!(self.w, Load, kind, variable), kind)
            }
            Op::Set => {
                let (variable, kind) = self.variables[inst.aux() as usize];
                let stored = self.get(inst.args[0], kind)?;
                self.w.statement(Spv::Store, &[variable, stored]);
                return Ok(());
            }
            Op::Load => (self.load(value, inst)?, Kind::Uint),
            Op::Store => return self.store(value, inst),
            Op::StoreBits => return self.store_bits(value),
            Op::Atomic => self.atomic(value, inst)?,
            Op::ImageRead => return self.read_image(value, inst),
            Op::ImageWrite => match self.write_image(value, inst)? {
                Some(result) => result,
                None => return Ok(()),
            },
            Op::Output => return self.output(inst),
            Op::Discard => return self.discard(value),
            Op::Derivative => (self.derivative(value, inst)?, Kind::Float),
            Op::Barrier => {
                self.barrier(inst.imm);
                return Ok(());
            }
            Op::GroupAny => (self.group_any(value, inst)?, Kind::Bool),
            Op::Ballot | Op::Any | Op::Shuffle | Op::ReadFirst => self.subgroup_operation(value, inst)?,
            _ => return Err(self.unexpected(value)),
        };
        self.define(value, id, kind, start);
        Ok(())
    }
}
