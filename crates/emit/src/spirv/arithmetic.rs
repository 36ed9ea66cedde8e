//! The pure operations. Signed ones get signed types, because naga ignores an opcode's sign.

use rspirv::spirv::{GlslStd450Op as Glsl, Op as Spv};
use shaderlift_ir::{Diagnostic, Inst, Op, Type, Value};

use super::Emitter;
use super::routines::Routine;
use super::writer::Kind::{self, Bool, Double, Float, Int, Pair, Uint};
use super::writer::{Id, glsl, op};

const SIGN: u32 = 1 << 31;

/// How an operation is written once its operands have their host type.
enum Form {
    Core(Spv),
    Extended(Glsl),
    Call(Routine),
}

impl Emitter<'_> {
    pub(super) fn pure(&mut self, value: Value, inst: Inst) -> Result<(Id, Kind), Diagnostic> {
        let real = if self.function.ty(inst.args[0]) == Type::B64 { Double } else { Float };
        let Some((form, source, result)) = self.plain_form(inst, real) else {
            return self.composed(value, inst, real);
        };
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
            Form::Extended(op) => self.w.glsl(op, result, &ids[..count]),
            Form::Call(routine) => self.w.call(routine, &ids[..count]),
        };
        if matches!(inst.op, Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FFma) {
            self.w.precise(id);
        }
        if self.w.portable && self.adds_positive_zero(inst) {
            return Ok((self.w.call(Routine::PositiveZero, &[id]), result));
        }
        Ok((id, result))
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

    /// The form, operand type and result type of an operation that is one instruction.
    #[inline]
    fn plain_form(&self, inst: Inst, real: Kind) -> Option<(Form, Kind, Kind)> {
        use Form::*;
        let (portable, is_bool) = (self.w.portable, inst.ty == Type::Bool);
        Some(match inst.op {
            Op::And if is_bool => (Core(Spv::LogicalAnd), Bool, Bool),
            Op::Or if is_bool => (Core(Spv::LogicalOr), Bool, Bool),
            Op::Xor if is_bool => (Core(Spv::LogicalNotEqual), Bool, Bool),
            Op::Not if is_bool => (Core(Spv::LogicalNot), Bool, Bool),
            Op::And => (Core(Spv::BitwiseAnd), Uint, Uint),
            Op::Or => (Core(Spv::BitwiseOr), Uint, Uint),
            Op::Xor => (Core(Spv::BitwiseXor), Uint, Uint),
            Op::Not => (Core(Spv::Not), Uint, Uint),
            Op::IAdd => (Core(Spv::IAdd), Uint, Uint),
            Op::ISub => (Core(Spv::ISub), Uint, Uint),
            Op::IMul => (Core(Spv::IMul), Uint, Uint),
            Op::UMulHi if portable => (Call(Routine::UMulHi), Uint, Uint),
            Op::SMulHi if portable => (Call(Routine::SMulHi), Uint, Uint),
            Op::UMin => (Extended(Glsl::UMin), Uint, Uint),
            Op::UMax => (Extended(Glsl::UMax), Uint, Uint),
            Op::SMin => (Extended(Glsl::SMin), Int, Int),
            Op::SMax => (Extended(Glsl::SMax), Int, Int),
            Op::BitCount => (Core(Spv::BitCount), Uint, Uint),
            Op::BitReverse => (Core(Spv::BitReverse), Uint, Uint),
            Op::FindLsb => (Extended(Glsl::FindILsb), Uint, Uint),
            Op::FindMsb => (Extended(Glsl::FindUMsb), Uint, Uint),
            Op::IEq => (Core(Spv::IEqual), Uint, Bool),
            Op::ULt => (Core(Spv::ULessThan), Uint, Bool),
            Op::SLt => (Core(Spv::SLessThan), Int, Bool),
            Op::FAdd => (Core(Spv::FAdd), real, real),
            Op::FSub => (Core(Spv::FSub), real, real),
            Op::FMul => (Core(Spv::FMul), real, real),
            Op::FDiv if !self.is_zero(inst.args[0]) && !self.is_zero(inst.args[1]) => {
                (Core(Spv::FDiv), real, real)
            }
            Op::FFma => (Extended(Glsl::Fma), real, real),
            Op::FNeg if real == Double => (Core(Spv::FNegate), real, real),
            Op::FAbs if real == Double => (Extended(Glsl::FAbs), real, real),
            Op::FMin if portable => (Call(Routine::Min), real, real),
            Op::FMax if portable => (Call(Routine::Max), real, real),
            Op::FMin => (Extended(Glsl::NMin), real, real),
            Op::FMax => (Extended(Glsl::NMax), real, real),
            Op::FSaturate if portable => (Call(Routine::Saturate), real, real),
            Op::Floor => (Extended(Glsl::Floor), real, real),
            Op::Ceil => (Extended(Glsl::Ceil), real, real),
            Op::Trunc if real == Double => (Call(Routine::TruncateDouble), real, real),
            Op::Trunc => (Extended(Glsl::Trunc), real, real),
            Op::RoundEven if real == Double => (Call(Routine::RoundDouble), real, real),
            Op::RoundEven => (Extended(Glsl::RoundEven), real, real),
            Op::Sqrt => (Extended(Glsl::Sqrt), real, real),
            Op::Rsq => (Extended(Glsl::InverseSqrt), real, real),
            Op::FEq => (Core(Spv::FOrdEqual), real, Bool),
            Op::FLt => (Core(Spv::FOrdLessThan), real, Bool),
            Op::FLe => (Core(Spv::FOrdLessThanEqual), real, Bool),
            Op::FIsNan if !portable => (Core(Spv::IsNan), real, Bool),
            Op::Exp2 => (Extended(Glsl::Exp2), Float, Float),
            Op::Log2 if portable => (Call(Routine::Log2), Float, Float),
            Op::Log2 => (Extended(Glsl::Log2), Float, Float),
            Op::Sin => (Extended(Glsl::Sin), Float, Float),
            Op::Cos => (Extended(Glsl::Cos), Float, Float),
            Op::FToS => (Call(Routine::ToInt(real)), real, Int),
            Op::FToU => (Call(Routine::ToUint(real)), real, Uint),
            Op::SToF => (Core(Spv::ConvertSToF), Int, Float),
            Op::UToF if portable && self.upper_bound(inst.args[0]) >= SIGN => {
                (Call(Routine::FromUint), Uint, Float)
            }
            Op::UToF => (Core(Spv::ConvertUToF), Uint, Float),
            Op::SToDouble => (Core(Spv::ConvertSToF), Int, Double),
            Op::UToDouble => (Core(Spv::ConvertUToF), Uint, Double),
            Op::FToDouble => (Core(Spv::FConvert), Float, Double),
            Op::DoubleToF => (Core(Spv::FConvert), Double, Float),
            Op::HalfToF => (Call(Routine::FromHalf), Uint, Float),
            Op::FToHalf => (Call(Routine::ToHalf { towards_zero: false }), Float, Uint),
            Op::FToHalfRtz => (Call(Routine::ToHalf { towards_zero: true }), Float, Uint),
            Op::Pack => (Core(Spv::CompositeConstruct), Uint, Pair),
            _ => return None,
        })
    }

    fn composed(&mut self, value: Value, inst: Inst, real: Kind) -> Result<(Id, Kind), Diagnostic> {
        let [x, y, z] = inst.args;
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
