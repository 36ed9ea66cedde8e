//! The float operations that take several instructions, mostly because of NaN and overflow.

use std::fmt::Display;

use shaderlift_ir::{Diagnostic, Op, Type, Value};

use super::Emitter;
use super::operands::Kind::{self, F32, F64, S32, U32};
use super::operands::Operand;

/// Beyond every 32-bit integer, and exact in both widths.
const BEYOND_INTEGERS: &str = "8589934592.0";

impl Emitter<'_> {
    pub(super) fn float_sequence(&mut self, value: Value) -> Result<(), Diagnostic> {
        let (inst, result) = (self.function.inst(value), self.registers.of(value));
        let [first, second, _] = inst.args;
        let kind = Kind::float(self.function.ty(first));
        let (x, wide) = (self.read_bits(first), kind.prefix());
        match inst.op {
            // A float instruction might flush or quieten bits that are really an integer.
            Op::FNeg if kind == F32 => put!(self, "XOR.U32 {result}, {x}, 0x80000000"),
            Op::FAbs if kind == F32 => put!(self, "AND.U32 {result}, {x}, 0x7fffffff"),
            Op::FNeg => put!(self, "MOV.F64 {result}, -{x}"),
            Op::FAbs => put!(self, "ABS.F64 {result}, {x}"),
            Op::FMin | Op::FMax => {
                let y = self.read(second, kind);
                self.extreme(inst.op == Op::FMax, inst.ty, result, x, y);
            }
            Op::FSaturate => {
                put!(self, "MAX.{kind} {result}, {x}, 0.0");
                put!(self, "MIN.{kind} {result}, {result}, 1.0");
            }
            Op::Sqrt => {
                put!(self, "RSQ.{kind} {result}, {x}");
                put!(self, "RCP.{kind} {result}, {result}");
            }
            Op::Ldexp => self.ldexp(value, kind, x),
            Op::FEq | Op::FLt | Op::FLe | Op::FIsNan => {
                let (name, y) = match inst.op {
                    Op::FEq => ("SEQ", self.read(second, kind)),
                    Op::FLt => ("SLT", self.read(second, kind)),
                    Op::FLe => ("SLE", self.read(second, kind)),
                    _ => ("SNE", x),
                };
                put!(self, "{name}.{kind} T.x, {x}, {y}");
                put!(self, "SNE.U32 {result}, T.x, 0");
            }
            // `SAT` clamps finite numbers only.
            Op::FToS | Op::FToU => {
                let integer = if inst.op == Op::FToS { S32 } else { U32 };
                put!(self, "MAX.{kind} {wide}T.x, {x}, -{BEYOND_INTEGERS}");
                put!(self, "MIN.{kind} {wide}T.x, {wide}T.x, {BEYOND_INTEGERS}");
                put!(self, "CVT.{integer}.{kind}.TRUNC.SAT {result}, {wide}T.x");
                put!(self, "SNE.{kind}.CC T.x, {x}, {x}");
                put!(self, "MOV.U32 {result} (NE.x), 0");
            }
            Op::HalfToF => {
                put!(self, "UP2H.U T.x, {x}");
                put!(self, "MOV.U32 {result}, T.x");
            }
            Op::FToHalf | Op::FToHalfRtz => {
                put!(self, "PK2H.U {result}, {x}");
                put!(self, "AND.U32 {result}, {result}, 0xffff");
                if inst.op == Op::FToHalfRtz {
                    put!(self, "UP2H.U T.x, {result}");
                    put!(self, "SGT.F32.CC T.x, |T.x|, |{x}|");
                    put!(self, "SUB.U32 {result} (NE.x), {result}, 1");
                }
                put!(self, "SNE.F32.CC T.x, {x}, {x}");
                put!(self, "MOV.U32 {result} (NE.x), 0x7e00");
            }
            _ => return Err(self.unexpected(value)),
        }
        Ok(())
    }

    /// With a NaN, `MAX` is specified to give its second operand and `MIN` its first. So `y` goes
    /// there, and is replaced if it is the NaN.
    pub(super) fn extreme(
        &mut self,
        is_max: bool,
        ty: Type,
        result: impl Display,
        x: impl Display,
        y: Operand,
    ) {
        let (kind, bits) = (Kind::float(ty), Kind::bits(ty));
        match is_max {
            true => put!(self, "MAX.{kind} {result}, {x}, {y}"),
            false => put!(self, "MIN.{kind} {result}, {y}, {x}"),
        }
        if matches!(y, Operand::Register(_) | Operand::Loaded(..)) {
            put!(self, "SNE.{kind}.CC T.x, {y}, {y}");
            put!(self, "MOV.{bits} {result} (NE.x), {x}");
        }
    }

    /// Multiplies by three normal powers of two, the most extreme last, so that only it can round.
    fn ldexp(&mut self, value: Value, kind: Kind, x: Operand) {
        let (result, power) = (self.registers.of(value), self.function.inst(value).args[1]);
        let power = self.read(power, S32);
        if let Operand::Integer(power @ -126..=127) = power {
            let factor = Operand::Real(f64::from_bits(((power + 1023) as u64) << 52));
            return put!(self, "MUL.{kind}.PREC {result}, {x}, {factor}");
        }
        let (bias, shift) = if kind == F64 { (1023, 20) } else { (127, 23) };
        put!(self, "MOV.S32 T.w, {power}");
        for part in ['x', 'y', 'z'] {
            put!(self, "MAX.S32 T.{part}, T.w, {}", 1 - bias);
            put!(self, "MIN.S32 T.{part}, T.{part}, {bias}");
            put!(self, "SUB.S32 T.w, T.w, T.{part}");
        }
        put!(self, "ADD.S32 T.xyz, T, {bias}");
        put!(self, "SHL.U32 T.xyz, T, {shift}");
        if kind == F64 {
            put!(self, "MOV.U32 T.w, 0");
            put!(self, "PK64.U LT.xy, T.wxwy");
            put!(self, "PK64.U LT.z, T.wzwz");
        }
        let wide = kind.prefix();
        put!(self, "MUL.{kind}.PREC {result}, {x}, {wide}T.z");
        put!(self, "MUL.{kind}.PREC {result}, {result}, {wide}T.y");
        put!(self, "MUL.{kind}.PREC {result}, {result}, {wide}T.x");
    }
}
