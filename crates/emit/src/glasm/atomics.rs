//! Atomic operations: GLASM's own where it has them, and compare-and-swap loops elsewhere.

use std::fmt::Display;

use shaderlift_ir::{Atomic, Diagnostic, Type, Value};

use super::Emitter;
use super::memory::Word;
use super::operands::{Kind, Operand};

/// The modifier of an operation that needs no option, and its type.
fn native(atomic: Atomic, ty: Type) -> Option<(&'static str, Kind)> {
    let name = match atomic {
        Atomic::Swap => "EXCH",
        Atomic::CompareSwap => "CSWAP",
        Atomic::Add | Atomic::Sub => "ADD",
        _ if ty == Type::B64 => return None,
        Atomic::SMin => return Some(("MIN", Kind::S32)),
        Atomic::SMax => return Some(("MAX", Kind::S32)),
        Atomic::UMin => "MIN",
        Atomic::UMax => "MAX",
        Atomic::And => "AND",
        Atomic::Or => "OR",
        Atomic::Xor => "XOR",
        Atomic::Increment => "IWRAP",
        Atomic::Decrement => "DWRAP",
        _ => return None,
    };
    Some((name, Kind::bits(ty)))
}

#[derive(Clone, Copy)]
pub(super) struct Update {
    atomic: Atomic,
    ty: Type,
    value: Operand,
    second: Operand,
}

impl Emitter<'_> {
    /// `operands` end with the value, and then the second operand if there is one.
    pub(super) fn update(&mut self, atomic: Atomic, operands: &[Value]) -> Update {
        let last = operands.len() - 1;
        let first = operands[last - usize::from(atomic.has_second_operand())];
        let value = self.read_bits(first);
        let second = if atomic.has_second_operand() { self.read_bits(operands[last]) } else { value };
        Update { atomic, ty: self.function.ty(first), value, second }
    }

    pub(super) fn atomic(&mut self, value: Value) -> Result<(), Diagnostic> {
        let (inst, result) = (self.function.inst(value), self.registers.of(value));
        let update = self.update(Atomic::ALL[inst.aux() as usize], self.function.operands(value));
        self.in_bounds(value, if inst.ty == Type::B64 { 2 } else { 1 }, |this, word| {
            match word.is_private() {
                true => this.update_private(update, result, word),
                false => this.apply(update, result, format_args!("ATOM{}", word.letter()), word),
            }
        })
    }

    /// Nothing else sees private memory, so plain moves do.
    fn update_private(&mut self, update: Update, result: impl Display, word: Word) {
        if update.ty == Type::B32 {
            put!(self, "MOV.U32 {result}, {word}.x");
            self.combine(update, &result);
            return put!(self, "MOV.U32 {word}.x, A.y");
        }
        let next = word.next();
        put!(self, "MOV.U32 T.x, {word}.x");
        put!(self, "MOV.U32 T.y, {next}.x");
        put!(self, "PK64.U {result}, T.xyxy");
        self.combine(update, &result);
        put!(self, "UP64.U T.xy, LA.y");
        put!(self, "MOV.U32 {word}.x, T.x");
        put!(self, "MOV.U32 {next}.x, T.y");
    }

    /// Does the operation with `opcode`, whose last operands are `place`.
    pub(super) fn apply(
        &mut self,
        update: Update,
        result: impl Display,
        opcode: impl Display,
        place: impl Display,
    ) {
        let Update { atomic, ty, value, second } = update;
        let (bits, wide) = (Kind::bits(ty), Kind::bits(ty).prefix());
        if let Some((name, kind)) = native(atomic, ty) {
            match atomic {
                Atomic::CompareSwap => {
                    put!(self, "MOV.{bits} {wide}A.x, {second}");
                    put!(self, "MOV.{bits} {wide}A.y, {value}");
                }
                Atomic::Sub => put!(self, "SUB.{bits} {wide}A.x, 0, {value}"),
                _ => put!(self, "MOV.{bits} {wide}A.x, {value}"),
            }
            put!(self, "{opcode}.{name}.{kind} {wide}T.x, {wide}A, {place}");
            return put!(self, "MOV.{bits} {result}, {wide}T.x");
        }
        // The first turn guesses zero, and learns what is there.
        put!(self, "MOV.{bits} {result}, 0");
        self.open("REP");
        self.combine(update, &result);
        put!(self, "MOV.{bits} {wide}A.x, {result}");
        put!(self, "{opcode}.CSWAP.{bits} {wide}T.x, {wide}A, {place}");
        put!(self, "MOV.{bits} {result}, {wide}T.x");
        put!(self, "SEQ.{bits}.CC T.x, {result}, {wide}A.x");
        put!(self, "BRK (NE.x)");
        self.close("ENDREP");
    }

    /// Leaves what memory should hold next in `A.y` or `LA.y`.
    fn combine(&mut self, Update { atomic, ty, value, second }: Update, old: impl Display) {
        let (bits, signed, float) = (Kind::bits(ty), Kind::signed(ty), Kind::float(ty));
        let new = if ty == Type::B64 { "LA.y" } else { "A.y" };
        let (name, kind) = match atomic {
            Atomic::Add => ("ADD", bits),
            Atomic::Sub => ("SUB", bits),
            Atomic::UMin => ("MIN", bits),
            Atomic::UMax => ("MAX", bits),
            Atomic::SMin => ("MIN", signed),
            Atomic::SMax => ("MAX", signed),
            Atomic::And => ("AND", bits),
            Atomic::Or => ("OR", bits),
            Atomic::Xor => ("XOR", bits),
            Atomic::FAdd => ("ADD", float),
            Atomic::HalvesAdd | Atomic::HalvesMin | Atomic::HalvesMax => {
                return self.combine_halves(atomic, old, value);
            }
            Atomic::Swap => return put!(self, "MOV.{bits} {new}, {value}"),
            Atomic::ReverseSub => return put!(self, "SUB.{bits} {new}, {value}, {old}"),
            Atomic::FMin | Atomic::FMax => return self.extreme(atomic == Atomic::FMax, ty, new, old, value),
            Atomic::CompareSwap | Atomic::FCompareSwap => {
                let kind = if atomic == Atomic::CompareSwap { bits } else { float };
                put!(self, "MOV.{bits} {new}, {old}");
                put!(self, "SEQ.{kind}.CC T.x, {old}, {second}");
                return put!(self, "MOV.{bits} {new} (NE.x), {value}");
            }
            Atomic::SubSaturate => {
                put!(self, "MAX.{bits} {new}, {old}, {value}");
                return put!(self, "SUB.{bits} {new}, {new}, {value}");
            }
            Atomic::MaskOr => {
                put!(self, "NOT.{bits} {new}, {value}");
                put!(self, "AND.{bits} {new}, {new}, {old}");
                return put!(self, "OR.{bits} {new}, {new}, {second}");
            }
            Atomic::Increment => {
                put!(self, "ADD.{bits} {new}, {old}, 1");
                put!(self, "SGE.{bits}.CC T.x, {old}, {value}");
                return put!(self, "MOV.{bits} {new} (NE.x), 0");
            }
            // Zero wraps round to the largest number, so the minimum covers both cases.
            Atomic::Decrement => {
                put!(self, "SUB.{bits} {new}, {old}, 1");
                return put!(self, "MIN.{bits} {new}, {new}, {value}");
            }
            Atomic::Wrap => {
                put!(self, "SUB.{bits} {new}, {old}, {value}");
                put!(self, "SLT.{bits}.CC T.x, {old}, {value}");
                return put!(self, "ADD.{bits} {new} (NE.x), {old}, {second}");
            }
        };
        put!(self, "{name}.{kind} {new}, {old}, {value}");
    }

    /// Works in binary32, whose sum rounds to the right half. NaNs are as in [`Self::extreme`].
    fn combine_halves(&mut self, atomic: Atomic, old: impl Display, value: Operand) {
        put!(self, "UP2H.U GX.xy, {old}");
        put!(self, "UP2H.U GY.xy, {value}");
        match atomic {
            Atomic::HalvesMin => put!(self, "MIN.F32 T.xy, GY, GX"),
            Atomic::HalvesMax => put!(self, "MAX.F32 T.xy, GX, GY"),
            _ => put!(self, "ADD.F32.PREC T.xy, GX, GY"),
        }
        if atomic != Atomic::HalvesAdd {
            put!(self, "SNE.F32.CC GY.xy, GY, GY");
            put!(self, "MOV.F32 T.xy (NE), GX");
        }
        put!(self, "PK2H.U A.y, T");
    }
}
