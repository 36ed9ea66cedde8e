//! The pure operations that are one instruction, or one call, in each profile.

use rspirv::spirv::{GlslStd450Op as Glsl, Op as Spv};
use shaderlift_ir::{Op, Type};

use super::routines::Routine;
use super::writer::Kind::{self, Bool, Double, Float, Int, Pair, Uint};

/// How an operation is written once its operands have their host type.
#[derive(Clone, Copy)]
pub(super) enum Form {
    Core(Spv),
    Extended(Glsl),
    Call(Routine),
}

/// A form, the host type of its operands and that of its result.
pub(super) type Plain = (Form, Kind, Kind);

/// By operation, and by the type of the first operand, from `Bool` on.
pub(super) type Forms = [[Option<Plain>; 3]; 128];

pub(super) static VULKAN: Forms = forms(false);
pub(super) static PORTABLE: Forms = forms(true);

const fn forms(portable: bool) -> Forms {
    let (mut forms, mut index) = ([[None; 3]; _], 0);
    while index < Op::ALL.len() {
        let op = Op::ALL[index];
        forms[index] =
            [form(op, Type::Bool, portable), form(op, Type::B32, portable), form(op, Type::B64, portable)];
        index += 1;
    }
    forms
}

const fn form(op: Op, operand: Type, portable: bool) -> Option<Plain> {
    use Form::*;
    let (is_bool, is_double) = (matches!(operand, Type::Bool), matches!(operand, Type::B64));
    let real = if is_double { Double } else { Float };
    Some(match op {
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
        Op::Shl => (Core(Spv::ShiftLeftLogical), Uint, Uint),
        Op::Shr => (Core(Spv::ShiftRightLogical), Uint, Uint),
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
        Op::FDiv => (Core(Spv::FDiv), real, real),
        Op::FFma => (Extended(Glsl::Fma), real, real),
        Op::FNeg if is_double => (Core(Spv::FNegate), real, real),
        Op::FAbs if is_double => (Extended(Glsl::FAbs), real, real),
        Op::FMin if portable => (Call(Routine::Min), real, real),
        Op::FMax if portable => (Call(Routine::Max), real, real),
        Op::FMin => (Extended(Glsl::NMin), real, real),
        Op::FMax => (Extended(Glsl::NMax), real, real),
        Op::FSaturate if portable => (Call(Routine::Saturate), real, real),
        Op::Floor => (Extended(Glsl::Floor), real, real),
        Op::Ceil => (Extended(Glsl::Ceil), real, real),
        Op::Trunc if is_double => (Call(Routine::TruncateDouble), real, real),
        Op::Trunc => (Extended(Glsl::Trunc), real, real),
        Op::RoundEven if is_double => (Call(Routine::RoundDouble), real, real),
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
