//! Which identifier holds each value, in each host type that its readers want.

use rspirv::spirv::Op as Spv;
use shaderlift_ir::{Diagnostic, Op, Type, Value};

use smallvec::{SmallVec, smallvec};

use super::Emitter;
use super::writer::{Id, Kind, op};

/// naga nests values that have one use into one expression. Browsers reject about 128 levels,
/// blocks included, and a few thousand overflow naga's stack.
const MAX_EXPRESSION_DEPTH: u32 = 32;

#[derive(Clone, Copy, Default)]
struct Slot {
    id: Id,
    kind: Kind,
    /// How deep naga nests the value's expression, at most.
    depth: u8,
    /// The components of a tuple.
    width: u8,
    /// The latest bitcast, and the list of statements that it is in.
    cast: Id,
    cast_kind: Kind,
    cast_scope: u32,
}

pub(super) struct Values {
    slots: Vec<Slot>,
    /// For each list of statements so far, whether it is still being written.
    is_open: SmallVec<[bool; 64]>,
    scope: u32,
    /// The variables that cut long expressions.
    cuts: Vec<(Kind, Id)>,
}

impl Values {
    pub fn new(count: usize) -> Self {
        Values { slots: vec![Slot::default(); count], is_open: smallvec![true], scope: 0, cuts: Vec::new() }
    }

    /// Starts a list of statements, and gives the one around it.
    pub fn enter_scope(&mut self) -> u32 {
        self.is_open.push(true);
        std::mem::replace(&mut self.scope, self.is_open.len() as u32 - 1)
    }

    pub fn leave_scope(&mut self, outer: u32) {
        self.is_open[std::mem::replace(&mut self.scope, outer) as usize] = false;
    }

    /// The identifier, host type and number of components of a tuple.
    pub fn tuple(&self, value: Value) -> (Id, Kind, u8) {
        let slot = self.slots[value.index()];
        (slot.id, slot.kind, slot.width)
    }

    pub fn define_tuple(&mut self, value: Value, id: Id, kind: Kind, width: u8) {
        self.slots[value.index()] = Slot { id, kind, width, ..Slot::default() };
    }
}

/// Whether the bits survive as a decimal literal. WGSL has none for infinities, NaNs and negative
/// zero, rejects the rounded digits of the largest float, and may flush denormals.
pub(super) fn is_plain_real(ty: Type, bits: u64) -> bool {
    let single = f32::from_bits(bits as u32);
    bits == 0
        || if ty == Type::B64 {
            f64::from_bits(bits).is_normal()
        } else {
            single.is_normal() && single.abs() < f32::MAX
        }
}

impl Emitter<'_> {
    /// The value's bits as the given host type.
    #[inline]
    pub(super) fn get(&mut self, value: Value, kind: Kind) -> Result<Id, Diagnostic> {
        let slot = &self.values.slots[value.index()];
        if slot.id != 0 && slot.kind == kind { Ok(slot.id) } else { self.convert(value, kind) }
    }

    #[inline(never)]
    fn convert(&mut self, value: Value, kind: Kind) -> Result<Id, Diagnostic> {
        let mut slot = self.values.slots[value.index()];
        if slot.cast != 0 && slot.cast_kind == kind && self.values.is_open[slot.cast_scope as usize] {
            return Ok(slot.cast);
        }
        let inst = self.function.inst(value);
        if matches!(inst.op, Op::Const | Op::Undef) {
            let id = self.literal(inst.ty, kind, self.function.constant(value).unwrap_or(0));
            self.values.slots[value.index()] = Slot { id, kind, cast: slot.id, cast_kind: slot.kind, ..slot };
            return Ok(id);
        }
        if slot.id == 0 {
            (slot.id, slot.kind) = self.input(value)?;
        }
        let id = if slot.kind == kind {
            slot.id
        } else {
            slot.cast = op!(self.w, Bitcast, kind, slot.id);
            (slot.cast_kind, slot.cast_scope) = (kind, self.values.scope);
            slot.cast
        };
        self.values.slots[value.index()] = slot;
        Ok(id)
    }

    #[inline]
    pub(super) fn literal(&mut self, ty: Type, kind: Kind, bits: u64) -> Id {
        if !matches!(kind, Kind::Float | Kind::Double) || is_plain_real(ty, bits) {
            return self.w.constant(kind, bits);
        }
        self.awkward_real(kind, bits)
    }

    #[cold]
    fn awkward_real(&mut self, kind: Kind, bits: u64) -> Id {
        self.w.at_entry(|w| {
            let raw = w.constant(if kind == Kind::Double { Kind::Pair } else { Kind::Uint }, bits);
            op!(w, Bitcast, kind, w.opaque(raw))
        })
    }

    /// Records an instruction's result. Its code began after the identifier `start`.
    #[inline]
    pub(super) fn define(&mut self, value: Value, id: Id, kind: Kind, start: Id) {
        let (id, depth) = if self.w.portable { self.limit_depth(value, id, kind, start) } else { (id, 0) };
        self.values.slots[value.index()] = Slot { id, kind, depth, ..Slot::default() };
    }

    #[inline(never)]
    fn limit_depth(&mut self, value: Value, id: Id, kind: Kind, start: Id) -> (Id, u8) {
        if self.survey.uses[value.index()] != 1 {
            return (id, 0);
        }
        let operands = self.function.operands(value).iter();
        let below = operands.map(|operand| self.values.slots[operand.index()].depth).max().unwrap_or(0);
        // No operation is written as more than a bitcast, two instructions and another bitcast.
        let depth = u32::from(below) + (self.w.last_id() - start).min(4);
        if depth <= MAX_EXPRESSION_DEPTH {
            return (id, depth as u8);
        }
        let variable = match self.values.cuts.iter().find(|cut| cut.0 == kind) {
            Some(&(_, variable)) => variable,
            None => {
                let variable = self.w.local(kind);
                self.w.name(variable, "partial");
                self.values.cuts.push((kind, variable));
                variable
            }
        };
        self.w.statement(Spv::Store, &[variable, id]);
        (op!(self.w, Load, kind, variable), 0)
    }
}
