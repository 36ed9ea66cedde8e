//! Loads, stores and barriers, with the IR's bounds checks.

use std::fmt;

use shaderlift_ir::{Diagnostic, Op, ResourceKind, Stage, Type, Value};

use super::Emitter;
use super::operands::Kind::{self, U32};
use super::operands::Operand;

/// A word that is in bounds. It prints as an operand.
#[derive(Clone, Copy)]
pub(super) struct Word<'a> {
    pub kind: ResourceKind,
    name: &'a str,
    resource: u16,
    /// A byte, or an element of private memory. Without one, it is in `P.x`.
    address: Option<u32>,
}

impl fmt::Display for Word<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.kind {
            ResourceKind::Shared { .. } => formatter.write_str("shared_memory")?,
            _ => write!(formatter, "{}_{}", self.name, self.resource)?,
        }
        match self.address {
            Some(address) => write!(formatter, "[{address}]"),
            None => formatter.write_str("[P.x]"),
        }
    }
}

impl Word<'_> {
    pub fn is_private(self) -> bool {
        matches!(self.kind, ResourceKind::Private { .. })
    }

    /// The word after one of private memory.
    pub fn next(self) -> String {
        match self.address {
            Some(address) => Word { address: Some(address + 1), ..self }.to_string(),
            None => format!("{}_{}[P.x + 1]", self.name, self.resource),
        }
    }

    /// The last letter of the instructions that reach it.
    pub fn letter(self) -> char {
        match self.kind {
            ResourceKind::Uniform { .. } => 'C',
            ResourceKind::Shared { .. } => 'S',
            _ => 'B',
        }
    }
}

impl<'a> Emitter<'a> {
    /// Writes `access` so that it runs only where the instruction's `count` words are in bounds.
    /// Elsewhere its result, if it has one, is zero.
    pub(super) fn in_bounds(
        &mut self,
        value: Value,
        count: u32,
        access: impl FnOnce(&mut Self, Word<'a>),
    ) -> Result<(), Diagnostic> {
        let (inst, index) = (self.function.inst(value), self.function.operands(value)[1]);
        let (resource, index) = (&self.interface.resources[usize::from(inst.imm)], self.read(index, U32));
        let mut word = Word { kind: resource.kind, name: &resource.name, resource: inst.imm, address: None };
        let (base, scale) =
            (self.bindings.places[usize::from(inst.imm)], if word.is_private() { 1 } else { 4 });
        let length = match resource.kind {
            ResourceKind::Uniform { words } if inst.op == Op::Load => Some(words),
            ResourceKind::Shared { words } | ResourceKind::Private { words } => Some(words),
            ResourceKind::Storage { .. } => None,
            _ => return Err(self.unexpected(value)),
        };
        let is_outside = match index {
            Operand::Integer(index) => {
                word.address = u32::try_from(i64::from(base) + index * scale).ok().filter(|&at| at < 1 << 31);
                word.address.is_none() || length.is_some_and(|words| index + i64::from(count) > words.into())
            }
            _ => length.is_some_and(|words| words < count),
        };
        let heeds_death = self.tracks_death && inst.op != Op::Load && !word.is_private();
        if !is_outside && word.address.is_some() && length.is_some() {
            access(self, word);
            return Ok(());
        }
        self.clear_result(value);
        if is_outside {
            return Ok(());
        }
        match (length, self.bindings.locals[usize::from(inst.imm)]) {
            (Some(words), _) => put!(self, "SLT.U32.CC T.x, {index}, {}", words - (count - 1)),
            (None, Some(local)) if count == 1 => {
                put!(self, "SLT.U32.CC T.x, {index}, program.local[{local}].x")
            }
            (None, Some(local)) => {
                put!(self, "OR.U32 T.x, {index}, 1");
                put!(self, "SLT.U32.CC T.x, T.x, program.local[{local}].x");
            }
            (None, None) => return Err(self.unexpected(value)),
        }
        if heeds_death {
            put!(self, "CMP.S32.CC T.x, DEAD.x, 0, T.x");
        }
        self.open("IF NE.x");
        if word.address.is_none() {
            put!(self, "MAD.U32 P.x, {index}, {scale}, {base}");
        }
        access(self, word);
        self.close("ENDIF");
        Ok(())
    }

    pub(super) fn clear_result(&mut self, value: Value) {
        let (ty, result) = (self.function.ty(value), self.registers.of(value));
        if ty != Type::Void {
            put!(self, "MOV.{} {result}, 0", Kind::bits(ty));
        }
    }

    pub(super) fn load(&mut self, value: Value) -> Result<(), Diagnostic> {
        let result = self.registers.of(value);
        self.in_bounds(value, 1, |this, word| {
            if word.is_private() {
                put!(this, "MOV.U32 {result}, {word}.x");
            } else if result.is_first() {
                put!(this, "LD{}.U32 {result}, {word}", word.letter());
            } else {
                put!(this, "LD{}.U32 T.x, {word}", word.letter());
                put!(this, "MOV.U32 {result}, T.x");
            }
        })
    }

    pub(super) fn store(&mut self, value: Value) -> Result<(), Diagnostic> {
        let stored = self.read(self.function.operands(value)[2], U32);
        self.in_bounds(value, 1, |this, word| match word.is_private() {
            true => put!(this, "MOV.U32 {word}.x, {stored}"),
            false => put!(this, "ST{}.U32 {stored}, {word}", word.letter()),
        })
    }

    pub(super) fn store_bits(&mut self, value: Value) -> Result<(), Diagnostic> {
        let operands = self.function.operands(value);
        let (bits, mask) = (self.read(operands[2], U32), self.read(operands[3], U32));
        self.in_bounds(value, 1, |this, word| {
            put!(this, "NOT.U32 A.x, {mask}");
            put!(this, "AND.U32 A.y, {bits}, {mask}");
            for (name, operand) in [("AND", "A.x"), ("OR", "A.y")] {
                match word.is_private() {
                    true => put!(this, "{name}.U32 {word}.x, {word}.x, {operand}"),
                    false => put!(this, "ATOM{}.{name}.U32 T.x, {operand}, {word}", word.letter()),
                }
            }
        })
    }

    /// Only compute programs have a workgroup to wait for.
    pub(super) fn barrier(&mut self) {
        if self.stage == Stage::Compute {
            put!(self, "MEMBAR.CTA");
            put!(self, "BAR");
        }
    }

    pub(super) fn group_any(&mut self, value: Value) -> Result<(), Diagnostic> {
        if self.stage != Stage::Compute {
            return Err(self.unexpected(value));
        }
        let (vote, result) = (self.bindings.vote, self.registers.of(value));
        put!(self, "STS.U32 0, shared_memory[{vote}]");
        self.barrier();
        self.test(self.function.inst(value).args[0]);
        self.open("IF NE.x");
        put!(self, "STS.S32 -1, shared_memory[{vote}]");
        self.close("ENDIF");
        self.barrier();
        put!(self, "LDS.U32 T.x, shared_memory[{vote}]");
        put!(self, "MOV.U32 {result}, T.x");
        self.barrier();
        Ok(())
    }
}
