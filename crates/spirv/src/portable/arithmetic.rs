//! Operations that naga changes or lacks, in terms of those that it keeps.
//!
//! SPIR-V takes an operation's signedness from its opcode, and naga from its operands' types.

use rspirv::spirv::{GlslStd450Op as Glsl, Op};
use shaderlift_ir::Diagnostic;

use super::editor::{Editor, Rewritten, Shape};
use super::{ill_formed, refuse};
use crate::Instruction;
use crate::module::{Id, decode_string};
use crate::number::Numeric;

type Built = Result<Id, Diagnostic>;

pub(super) fn rewrite(e: &mut Editor, instruction: Instruction) -> Rewritten {
    use Op::*;
    let own = &instruction;
    let value = match own.op {
        SDiv | SRem => with_sign(e, own, true, 0..2)?,
        UDiv | UMod => with_sign(e, own, false, 0..2)?,
        SNegate | ShiftRightArithmetic | BitFieldSExtract | ConvertSToF | SConvert => {
            with_sign(e, own, true, 0..1)?
        }
        ShiftRightLogical | ShiftLeftLogical | BitFieldUExtract | ConvertUToF | UConvert | BitCount | Not => {
            with_sign(e, own, false, 0..1)?
        }
        SLessThan | SLessThanEqual | SGreaterThan | SGreaterThanEqual => with_sign(e, own, true, 0..2)?,
        ULessThan | ULessThanEqual | UGreaterThan | UGreaterThanEqual => with_sign(e, own, false, 0..2)?,
        ConvertFToS | ConvertFToU => with_sign(e, own, own.op == ConvertFToS, 0..0)?,
        GroupNonUniformSMin | GroupNonUniformSMax => with_sign(e, own, true, 2..3)?,
        GroupNonUniformUMin | GroupNonUniformUMax => with_sign(e, own, false, 2..3)?,
        SMod => signed_modulo(e, own)?,
        FOrdNotEqual => is_less_or_greater(e, own),
        FUnordEqual
        | FUnordNotEqual
        | FUnordLessThan
        | FUnordLessThanEqual
        | FUnordGreaterThan
        | FUnordGreaterThanEqual => unordered(e, own),
        IsNan | IsInf => classify(e, own, own.args[0], own.op)?,
        IAddCarry | ISubBorrow | UMulExtended | SMulExtended => two_words(e, own)?,
        ExtInst => match extended(e, own)? {
            Some(value) => value,
            None => return e.keep(instruction),
        },
        _ => return e.keep(instruction),
    };
    e.replace(own, value);
    Ok(())
}

/// The same operation, with the operands at `places` and any integer result of one signedness.
fn with_sign(e: &mut Editor, own: &Instruction, signed: bool, places: std::ops::Range<usize>) -> Built {
    let mut args = own.args.clone();
    for operand in args.get_mut(places).ok_or_else(|| ill_formed(own, "lacks an operand"))? {
        let ty = e.ty(e.shape_of(own, *operand)?.integers(signed));
        *operand = e.cast(*operand, ty);
    }
    let integers = e.shape(own.ty).filter(|shape| !matches!(shape.scalar, Numeric::Float(_)));
    let ty = integers.map_or(own.ty, |shape| e.ty(shape.integers(signed)));
    Ok(e.op(own.op, ty, &args))
}

/// The remainder has the dividend's sign, and the modulo the divisor's.
fn signed_modulo(e: &mut Editor, own: &Instruction) -> Built {
    let shape = e.shape_of(own, own.id)?.integers(true);
    let (ty, booleans, zero) = (e.ty(shape), e.booleans(shape.count), e.splat(shape, 0));
    let (x, y) = (e.cast(own.args[0], ty), e.cast(own.args[1], ty));
    let remainder = e.op(Op::SRem, ty, &[x, y]);
    let signs = e.op(Op::BitwiseXor, ty, &[remainder, y]);
    let (differs, is_zero) =
        (e.op(Op::SLessThan, booleans, &[signs, zero]), e.op(Op::IEqual, booleans, &[remainder, zero]));
    let sum = e.op(Op::IAdd, ty, &[remainder, y]);
    let adjusted = e.op(Op::Select, ty, &[differs, sum, remainder]);
    Ok(e.op(Op::Select, ty, &[is_zero, zero, adjusted]))
}

/// `!=` is true of a NaN in most languages.
fn is_less_or_greater(e: &mut Editor, own: &Instruction) -> Id {
    let [less, greater] = [Op::FOrdLessThan, Op::FOrdGreaterThan].map(|op| e.op(op, own.ty, &own.args));
    e.op(Op::Select, own.ty, &[less, less, greater])
}

fn unordered(e: &mut Editor, own: &Instruction) -> Id {
    let opposite = match own.op {
        Op::FUnordNotEqual => e.op(Op::FOrdEqual, own.ty, &own.args),
        Op::FUnordLessThan => e.op(Op::FOrdGreaterThanEqual, own.ty, &own.args),
        Op::FUnordLessThanEqual => e.op(Op::FOrdGreaterThan, own.ty, &own.args),
        Op::FUnordGreaterThan => e.op(Op::FOrdLessThanEqual, own.ty, &own.args),
        Op::FUnordGreaterThanEqual => e.op(Op::FOrdLessThan, own.ty, &own.args),
        _ => is_less_or_greater(e, own),
    };
    e.op(Op::LogicalNot, own.ty, &[opposite])
}

/// `IsNan` or `IsInf`, on the bits.
fn classify(e: &mut Editor, own: &Instruction, mut value: Id, test: Op) -> Built {
    let shape = e.shape_of(own, value)?;
    let singles = Shape { scalar: Numeric::Float(32), ..shape };
    if shape.width() == 64 && test == Op::IsInf {
        return Err(refuse(own, "a test for an infinite double"));
    }
    if shape != singles {
        let ty = e.ty(singles);
        value = e.op(Op::FConvert, ty, &[value]);
    }
    let words = singles.integers(false);
    let (ty, booleans) = (e.ty(words), e.booleans(shape.count));
    let (bits, unsigned, infinity) =
        (e.cast(value, ty), e.splat(words, !0 >> 1), e.splat(words, f32::INFINITY.to_bits()));
    let magnitude = e.op(Op::BitwiseAnd, ty, &[bits, unsigned]);
    Ok(e.op(if test == Op::IsNan { Op::UGreaterThan } else { Op::IEqual }, booleans, &[magnitude, infinity]))
}

/// The operations whose result is a structure of a low and a high word.
fn two_words(e: &mut Editor, own: &Instruction) -> Built {
    let (member, shape) = (e.type_of(own.args[0]), e.shape_of(own, own.args[0])?.integers(false));
    if shape.width() != 32 {
        return Err(refuse(own, format!("{} on {} bits", own.name(), shape.width())));
    }
    let (ty, booleans) = (e.ty(shape), e.booleans(shape.count));
    let (x, y) = (e.cast(own.args[0], ty), e.cast(own.args[1], ty));
    let is_below = |e: &mut Editor, x, y| {
        let operands = [e.op(Op::ULessThan, booleans, &[x, y]), e.splat(shape, 1), e.splat(shape, 0)];
        e.op(Op::Select, ty, &operands)
    };
    let halves = match own.op {
        Op::IAddCarry => {
            let sum = e.op(Op::IAdd, ty, &[x, y]);
            [sum, is_below(e, sum, x)]
        }
        Op::ISubBorrow => [e.op(Op::ISub, ty, &[x, y]), is_below(e, x, y)],
        _ => [e.op(Op::IMul, ty, &[x, y]), high_product(e, shape, [x, y], own.op == Op::SMulExtended)],
    };
    let halves = halves.map(|half| e.cast(half, member));
    Ok(e.op(Op::CompositeConstruct, own.ty, &halves))
}

/// Long multiplication in 16-bit digits.
fn high_product(e: &mut Editor, shape: Shape, [x, y]: [Id; 2], signed: bool) -> Id {
    let ty = e.ty(shape);
    let [mask, sixteen, sign] = [0xffff, 16, 31].map(|word| e.splat(shape, word));
    let mut op = |op, x, y| e.op(op, ty, &[x, y]);
    let [(x0, x1), (y0, y1)] =
        [x, y].map(|word| (op(Op::BitwiseAnd, word, mask), op(Op::ShiftRightLogical, word, sixteen)));
    let [lowest, first, second, highest] =
        [(x0, y0), (x1, y0), (x0, y1), (x1, y1)].map(|(x, y)| op(Op::IMul, x, y));
    let carry = op(Op::ShiftRightLogical, lowest, sixteen);
    let first = op(Op::IAdd, first, carry);
    let digit = op(Op::BitwiseAnd, first, mask);
    let second = op(Op::IAdd, second, digit);
    let mut high = [first, second].into_iter().fold(highest, |sum, middle| {
        let carry = op(Op::ShiftRightLogical, middle, sixteen);
        op(Op::IAdd, sum, carry)
    });
    // A negative factor is 2^32 less than its bits say.
    for (factor, other) in [(x, y), (y, x)].into_iter().filter(|_| signed) {
        let is_negative = op(Op::ShiftRightLogical, factor, sign);
        let excess = op(Op::IMul, is_negative, other);
        high = op(Op::ISub, high, excess);
    }
    high
}

/// The function of GLSL.std.450 that an instruction calls.
pub(super) fn glsl_function(e: &Editor, own: &Instruction) -> Option<Glsl> {
    let set = e.args(*own.args.first().filter(|_| own.op == Op::ExtInst)?, Op::ExtInstImport)?;
    Glsl::from_u32(own.args[1]).filter(|_| set.len() == 4 && decode_string(set) == "GLSL.std.450")
}

fn extended(e: &mut Editor, own: &Instruction) -> Result<Option<Id>, Diagnostic> {
    use Glsl::*;
    let function = glsl_function(e, own).ok_or_else(|| refuse(own, "this extended instruction"))?;
    let all = 2..own.args.len();
    Ok(Some(match (function, &own.args[2..]) {
        (SAbs | SSign | SMin | SMax | SClamp | FindSMsb, _) => with_sign(e, own, true, all)?,
        (UMin | UMax | UClamp | FindUMsb | FindILsb, _) => with_sign(e, own, false, all)?,
        (Ldexp, _) => with_sign(e, own, true, 3..4)?,
        (NMin, &[x, y]) => ignoring_nan(e, own, FMin, [x, y])?,
        (NMax, &[x, y]) => ignoring_nan(e, own, FMax, [x, y])?,
        (NClamp, &[x, low, high]) => {
            let raised = ignoring_nan(e, own, FMax, [x, low])?;
            ignoring_nan(e, own, FMin, [raised, high])?
        }
        (NMin | NMax | NClamp, _) => return Err(ill_formed(own, "has the wrong number of operands")),
        _ => return Ok(None),
    }))
}

fn ignoring_nan(e: &mut Editor, own: &Instruction, function: Glsl, [x, y]: [Id; 2]) -> Built {
    let mut result = e.op(Op::ExtInst, own.ty, &[own.args[0], function as u32, x, y]);
    for (tested, other) in [(x, y), (y, x)] {
        let is_nan = classify(e, own, tested, Op::IsNan)?;
        result = e.op(Op::Select, own.ty, &[is_nan, other, result]);
    }
    Ok(result)
}
