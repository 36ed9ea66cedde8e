//! The pure operations. Signed ones get signed types, because naga ignores an opcode's sign.

use rspirv::spirv::Op as Spv;
use shaderlift_ir::{Diagnostic, Inst, Op, Type, Value};

use super::Emitter;
use super::forms::{Form, Plain};
use super::routines::Routine;
use super::writer::Kind::{self, Bool, Double, Float, Int, Pair, Uint};
use super::writer::{Id, glsl, op};

const SIGN: u32 = 1 << 31;

impl Emitter<'_> {
    #[inline(always)]
    pub(super) fn pure(&mut self, value: Value, inst: Inst) -> Result<(Id, Kind), Diagnostic> {
        let Some((form, source, result)) = self.plain_form(inst) else { return self.composed(value, inst) };
        let count = inst.op.arity().unwrap_or(0);
        let mut ids = [self.get(inst.args[0], source)?, 0, 0];
        if count > 1 {
            ids[1] = self.get(inst.args[1], source)?;
            if count > 2 {
                ids[2] = self.get(inst.args[2], source)?;
            }
        }
        let id = match form {
            Form::Core(op) => {
                let ty = self.w.ty(result);
                self.w.short(op, ty, ids, 3 - count)
            }
            Form::Extended(op) => self.w.extended(op, result, ids, 3 - count),
            Form::Call(routine) => self.w.call(routine, &ids[..count]),
        };
        if matches!(inst.op, Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FFma) {
            self.w.precise(id);
            if self.w.portable && self.adds_positive_zero(inst) {
                return Ok((self.w.call(Routine::PositiveZero, &[id]), result));
            }
        }
        Ok((id, result))
    }

    #[inline(always)]
    fn plain_form(&self, inst: Inst) -> Option<Plain> {
        let [x, y, _] = inst.args;
        match inst.op {
            Op::Shl | Op::Shr if self.function.word(y).is_none_or(|count| count > 31) => None,
            Op::FDiv if self.is_zero(x) || self.is_zero(y) => None,
            Op::UToF if self.w.portable && self.upper_bound(x) >= SIGN => {
                Some((Form::Call(Routine::FromUint), Uint, Float))
            }
            op => *self.forms[op as usize]
                .get((self.function.ty(x) as usize).wrapping_sub(Type::Bool as usize))?,
        }
    }

    /// Compilers add +0 to turn -0 into +0, as in `sign`, but a browser may drop the addition.
    fn adds_positive_zero(&self, inst: Inst) -> bool {
        let [x, y, _] = inst.args;
        match inst.op {
            Op::FAdd => self.is_zero(x) || self.is_zero(y),
            Op::FSub => self.is_zero(x) || self.function.word(y) == Some(SIGN),
            _ => false,
        }
    }

    #[inline(never)]
    fn composed(&mut self, value: Value, inst: Inst) -> Result<(Id, Kind), Diagnostic> {
        let [x, y, z] = inst.args;
        let real = if self.function.ty(x) == Type::B64 { Double } else { Float };
        Ok(match inst.op {
            Op::Select => {
                let kind = self.survey.kind(value);
                (op!(self.w, Select, kind, self.get(x, Bool)?, self.get(y, kind)?, self.get(z, kind)?), kind)
            }
            Op::FNeg | Op::FAbs => {
                let kind = self.survey.kind(value);
                let (x, w) = (self.get(x, kind)?, &mut self.w);
                let id = match (inst.op, kind) {
                    (Op::FNeg, Float) => op!(w, FNegate, Float, x),
                    (Op::FNeg, _) => op!(w, BitwiseXor, Uint, x, w.uint(SIGN)),
                    (_, Float) => glsl!(w, FAbs, Float, x),
                    _ => op!(w, BitwiseAnd, Uint, x, w.uint(!SIGN)),
                };
                (id, kind)
            }
            Op::Shl => (op!(self.w, ShiftLeftLogical, Uint, self.get(x, Uint)?, self.count(y)?), Uint),
            Op::Shr => (op!(self.w, ShiftRightLogical, Uint, self.get(x, Uint)?, self.count(y)?), Uint),
            Op::Sar => (op!(self.w, ShiftRightArithmetic, Int, self.get(x, Int)?, self.count(y)?), Int),
            Op::UMulHi | Op::SMulHi => {
                let (op, kind) =
                    if inst.op == Op::UMulHi { (Spv::UMulExtended, Uint) } else { (Spv::SMulExtended, Int) };
                let (half, factors) = (self.w.ty(kind), [self.get(x, kind)?, self.get(y, kind)?]);
                let halves = self.w.shared_type(Spv::TypeStruct, &[half, half]);
                (op!(self.w, CompositeExtract, kind, self.w.typed(op, halves, &factors), 1), kind)
            }
            Op::UDiv => {
                let divisor = match self.function.word(y) {
                    Some(divisor) => self.w.uint(divisor.max(1)),
                    None => glsl!(self.w, UMax, Uint, self.get(y, Uint)?, self.w.uint(1)),
                };
                (op!(self.w, UDiv, Uint, self.get(x, Uint)?, divisor), Uint)
            }
            // With a constant +0 on either side, lavapipe gives 0 whatever the other side is.
            Op::FDiv => {
                let negative_zero =
                    self.literal(inst.ty, real, if real == Double { 1 << 63 } else { SIGN.into() });
                let operands = if self.is_zero(y) {
                    [self.get(x, real)?, negative_zero]
                } else {
                    [negative_zero, self.get(y, real)?]
                };
                let quotient = self.w.op(Spv::FDiv, real, &operands);
                (op!(self.w, FNegate, real, self.w.precise(quotient)), real)
            }
            Op::FSaturate => {
                let (x, w) = (self.get(x, real)?, &mut self.w);
                (glsl!(w, NClamp, real, x, w.real(real, 0.0), w.real(real, 1.0)), real)
            }
            Op::FIsNan => {
                let bits = self.get(x, Uint)?;
                (self.w.are_nan_bits(bits), Bool)
            }
            Op::Ldexp => {
                let x = self.get(x, real)?;
                let id = match self.function.word(y).map(|power| power as i32) {
                    Some(power @ -126..=127) => {
                        let product = op!(self.w, FMul, real, x, self.w.real(real, 2f64.powi(power)));
                        self.w.precise(product)
                    }
                    _ => {
                        let power = self.get(y, Int)?;
                        self.w.call(Routine::Ldexp(real), &[x, power])
                    }
                };
                (id, real)
            }
            Op::Low => (op!(self.w, CompositeExtract, Uint, self.get(x, Pair)?, 0), Uint),
            Op::High => (op!(self.w, CompositeExtract, Uint, self.get(x, Pair)?, 1), Uint),
            _ => return Err(self.unexpected(value)),
        })
    }

    fn is_zero(&self, value: Value) -> bool {
        self.function.constant(value) == Some(0)
    }

    /// The low five bits of a shift's count.
    fn count(&mut self, count: Value) -> Result<Id, Diagnostic> {
        if self.upper_bound(count) < 32 {
            return self.get(count, Uint);
        }
        Ok(match self.function.word(count) {
            Some(count) => self.w.uint(count & 31),
            None => op!(self.w, BitwiseAnd, Uint, self.get(count, Uint)?, self.w.uint(31)),
        })
    }
}
