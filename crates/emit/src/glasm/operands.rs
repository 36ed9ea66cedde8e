//! Values as operands. A literal is read in its instruction's type, so constants depend on that.

use std::fmt;

use shaderlift_ir::{Op, Type, Value};

use super::Emitter;
use super::registers::{COMPONENTS, Register};

/// An instruction's data type, which prints as its modifier.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    U32,
    S32,
    F32,
    U64,
    S64,
    F64,
}

impl Kind {
    pub fn bits(ty: Type) -> Self {
        if ty == Type::B64 { Self::U64 } else { Self::U32 }
    }

    pub fn signed(ty: Type) -> Self {
        if ty == Type::B64 { Self::S64 } else { Self::S32 }
    }

    pub fn float(ty: Type) -> Self {
        if ty == Type::B64 { Self::F64 } else { Self::F32 }
    }

    /// What goes before the name of a scratch register of this width.
    pub fn prefix(self) -> &'static str {
        if matches!(self, Self::U64 | Self::S64 | Self::F64) { "L" } else { "" }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Operand {
    Register(Register),
    /// A component of `K` or `LK`, by its prefix.
    Loaded(&'static str, char),
    Integer(i64),
    /// Digits that give the same number in either width.
    Real(f64),
    Single(f32),
}

impl fmt::Display for Operand {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Register(register) => register.fmt(formatter),
            Self::Loaded(prefix, component) => write!(formatter, "{prefix}K.{component}"),
            Self::Integer(number) => number.fmt(formatter),
            Self::Real(number) => write!(formatter, "{number:?}"),
            Self::Single(number) => write!(formatter, "{number:?}"),
        }
    }
}

fn literal(bits: u64, kind: Kind) -> Option<Operand> {
    let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
    let is_single = (double as f32).is_normal() && f64::from(double as f32) == double;
    match kind {
        Kind::U32 => Some(Operand::Integer((bits as u32).into())),
        Kind::S32 => (bits as i32 != i32::MIN).then_some(Operand::Integer((bits as i32).into())),
        Kind::U64 | Kind::S64 => (bits < 1 << 31).then_some(Operand::Integer(bits as i64)),
        Kind::F32 => (single.is_normal() || bits == 0).then_some(Operand::Single(single)),
        Kind::F64 => (is_single || bits == 0).then_some(Operand::Real(double)),
    }
}

impl Emitter<'_> {
    /// The bits of a constant. What is undefined is zero.
    pub(super) fn constant(&self, value: Value) -> Option<u64> {
        let inst = self.function.inst(value);
        let bits = if inst.op == Op::Undef { 0 } else { self.function.constant(value)? };
        Some(if inst.ty == Type::Bool && bits != 0 { u32::MAX.into() } else { bits })
    }

    /// An operand for an instruction of that type. It lasts until four more have been read.
    pub(super) fn read(&mut self, value: Value, kind: Kind) -> Operand {
        self.constant(value).and_then(|bits| literal(bits, kind)).unwrap_or_else(|| self.read_bits(value))
    }

    /// An operand that is never a literal, and so suits any type and any sign.
    pub(super) fn read_bits(&mut self, value: Value) -> Operand {
        let Some(bits) = self.constant(value) else { return Operand::Register(self.registers.of(value)) };
        let component = COMPONENTS[self.loaded_constants as usize % 4];
        self.loaded_constants += 1;
        let (low, high) = (bits as u32, bits >> 32);
        if self.function.ty(value) == Type::B64 {
            put!(self, "PK64.U LK.{component}, {{{low:#x}, {high:#x}, {low:#x}, {high:#x}}}");
            return Operand::Loaded("L", component);
        }
        put!(self, "MOV.U32 K.{component}, {low:#x}");
        Operand::Loaded("", component)
    }

    /// Copies values into the first components of a vector.
    pub(super) fn gather(&mut self, vector: &str, values: &[Value]) {
        for (component, &value) in COMPONENTS.iter().zip(values) {
            self.copy(format_args!("{vector}.{component}"), value);
        }
    }

    pub(super) fn copy(&mut self, to: impl fmt::Display, value: Value) {
        let kind = Kind::bits(self.function.ty(value));
        let source = self.read(value, kind);
        put!(self, "MOV.{kind} {to}, {source}");
    }

    /// Makes `NE.x` hold where a Boolean is true.
    pub(super) fn test(&mut self, condition: Value) {
        let condition = self.read(condition, Kind::U32);
        put!(self, "MOV.U32.CC T.x, {condition}");
    }
}
