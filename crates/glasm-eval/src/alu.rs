//! The arithmetic instructions of section 2.X.8.

use std::array::from_fn;
use std::cmp::Ordering::{self, Equal, Greater, Less};

use half::f16;

use crate::opcodes::Opcode::{self, *};
use crate::program::{Base, Instruction, Type};
use crate::registers::{Lanes, Registers, UNDEFINED};

/// One component of an instruction's result, or `None` if it is not arithmetic.
pub(crate) fn compute(registers: &Registers, instruction: &Instruction, component: usize) -> Option<Lanes> {
    let (opcode, ty) = (instruction.opcode, instruction.ty);
    let part = |position: usize, component: usize| registers.read(&instruction.operands[position], component);
    let read = |position: usize| part(position, component);
    let pair = |[x, y]: [Lanes; 2], join: fn(u64, u64) -> u64| from_fn(|lane| join(x[lane], y[lane]));
    let half = |bits: u64| u64::from(f16::from_f32(f32::from_bits(bits as u32)).to_bits());
    let values = match opcode {
        Mov => read(0),
        Abs => read(0).map(|bits| ty.absolute(bits)),
        Cmp => {
            let (x, y, z) = (read(0), read(1), read(2));
            from_fn(|lane| if compare(ty, x[lane], 0) == Some(Less) { y[lane] } else { z[lane] })
        }
        Seq | Sne | Slt | Sle | Sgt | Sge | Min | Max => ordering(opcode, ty, &read(0), &read(1)),
        Flr | Ceil | Trunc | Round => read(0).map(|bits| round(opcode, ty, bits)),
        Cvt => read(0).map(|bits| convert(instruction, bits)),
        Pk2h => pair([0, 1].map(|index| part(0, index).map(half)), |low, high| low | high << 16),
        Up2h => read(0)
            .map(|bits| f16::from_bits((bits >> (component % 2 * 16)) as u16).to_f32().to_bits().into()),
        Pk64 => pair([0, 1].map(|index| part(0, component % 2 * 2 + index)), |low, high| low | high << 32),
        Up64 => part(0, component / 2).map(|bits| bits >> (component % 2 * 32) & 0xffff_ffff),
        Ddx | Ddy => {
            let (x, step) = (read(0), if opcode == Ddx { 1 } else { 2 });
            from_fn(|lane| ty.real_bits(ty.real(x[lane | step]) - ty.real(x[lane & !step])))
        }
        ShfIdx => shuffle(ty, [0, 1, 2].map(|position| part(position, 0)), component),
        Add | Sub | Mul | Mad | Div | Rcp | Rsq | Ex2 | Lg2 | Sin | Cos | Pow if ty.base == Base::Float => {
            if ty.is_long {
                doubles(opcode, read)
            } else {
                singles(opcode, read)
            }
        }
        Add | Sub | Mul | Mad | Div | And | Or | Xor | Not | Shl | Shr | Bfr | Btc | Btfl | Btfm => {
            integers(instruction, read)
        }
        _ => return None,
    };
    Some(values)
}

fn compare(ty: Type, x: u64, y: u64) -> Option<Ordering> {
    match ty.base {
        Base::Float => ty.real(x).partial_cmp(&ty.real(y)),
        Base::Signed => Some(ty.signed(x).cmp(&ty.signed(y))),
        Base::Unsigned => Some(x.cmp(&y)),
    }
}

fn truth(ty: Type) -> u64 {
    if ty.base == Base::Float { ty.real_bits(1.0) } else { ty.all_ones() }
}

/// `MIN` and `MAX` follow their pseudo-code, which does not skip a NaN as the hardware does.
fn ordering(opcode: Opcode, ty: Type, x: &Lanes, y: &Lanes) -> Lanes {
    let truth = truth(ty);
    from_fn(|lane| match (opcode, compare(ty, x[lane], y[lane])) {
        (Max, Some(Greater)) => x[lane],
        (Max, _) | (Min, Some(Greater)) => y[lane],
        (Min, _) => x[lane],
        (Sne, Some(Equal)) => 0,
        (Seq | Sle | Sge, Some(Equal)) | (Slt | Sle, Some(Less)) | (Sgt | Sge, Some(Greater)) | (Sne, _) => {
            truth
        }
        _ => 0,
    })
}

/// The integers that a type holds.
fn range(ty: Type) -> (i128, i128) {
    let sign = i128::from(ty.sign_bit());
    if ty.base == Base::Signed { (-sign, sign - 1) } else { (0, ty.all_ones().into()) }
}

fn round(opcode: Opcode, ty: Type, bits: u64) -> u64 {
    let real = ty.real(bits);
    let whole = match opcode {
        Flr => real.floor(),
        Ceil => real.ceil(),
        Trunc => real.trunc(),
        _ => real.round_ties_even(),
    };
    let (least, most) = range(ty);
    match ty.base {
        Base::Float => ty.real_bits(whole),
        _ if whole.is_finite() && (least..=most).contains(&(whole as i128)) => {
            whole as i128 as u64 & ty.all_ones()
        }
        _ => UNDEFINED & ty.all_ones(),
    }
}

fn convert(instruction: &Instruction, bits: u64) -> u64 {
    let (to, from) = (instruction.ty, instruction.operands[0].ty);
    let real = from.real(bits);
    let whole: i128 = match from.base {
        Base::Float if to.base == Base::Float => return to.real_bits(real),
        Base::Float if !real.is_finite() => return UNDEFINED & to.all_ones(),
        Base::Float if instruction.has("TRUNC") => real as i128,
        Base::Float if instruction.has("FLR") => real.floor() as i128,
        Base::Float if instruction.has("CEIL") => real.ceil() as i128,
        Base::Float => real.round_ties_even() as i128,
        Base::Signed => from.signed(bits).into(),
        Base::Unsigned => bits.into(),
    };
    let (least, most) = range(to);
    match to.base {
        Base::Float if to.is_long => (whole as f64).to_bits(),
        Base::Float => (whole as f32).to_bits().into(),
        _ => (if instruction.has("SAT") { whole.clamp(least, most) } else { whole }) as u64 & to.all_ones(),
    }
}

fn shuffle(ty: Type, [values, indices, masks]: [Lanes; 3], component: usize) -> Lanes {
    from_fn(|lane| {
        let (clamp, segment) = (masks[lane] as usize & 31, masks[lane] as usize >> 8 & 31);
        let least = lane & segment;
        let source = indices[lane] as usize & 31 & !segment | least;
        match (component, source <= least | clamp & !segment) {
            (0, is_in_range) => truth(ty) * u64::from(is_in_range),
            (1, is_in_range) => values[if is_in_range { source } else { lane }],
            _ => UNDEFINED >> 32,
        }
    })
}

/// `MAD` is fused, as it is on every GPU that has NV_gpu_program5.
macro_rules! float_arithmetic {
    ($name:ident, $float:ty) => {
        fn $name(opcode: Opcode, read: impl Fn(usize) -> Lanes) -> Lanes {
            let read = |position| read(position).map(|bits| <$float>::from_bits(bits as _));
            let x = read(0);
            let precisely = |function: fn(f64) -> f64| x.map(|x| function(x.into()) as $float);
            let results: [$float; _] = match opcode {
                Rcp => x.map(<$float>::recip),
                Rsq => precisely(|x| x.sqrt().recip()),
                Ex2 => precisely(libm::exp2),
                Lg2 => precisely(libm::log2),
                Sin => precisely(libm::sin),
                Cos => precisely(libm::cos),
                _ => {
                    let y = read(1);
                    match opcode {
                        Add => from_fn(|lane| x[lane] + y[lane]),
                        Sub => from_fn(|lane| x[lane] - y[lane]),
                        Mul => from_fn(|lane| x[lane] * y[lane]),
                        Div => from_fn(|lane| x[lane] / y[lane]),
                        Pow => from_fn(|lane| x[lane].powf(y[lane])),
                        _ => {
                            let z = read(2);
                            from_fn(|lane| x[lane].mul_add(y[lane], z[lane]))
                        }
                    }
                }
            };
            results.map(|result| result.to_bits().into())
        }
    };
}

float_arithmetic!(singles, f32);
float_arithmetic!(doubles, f64);

fn integers(instruction: &Instruction, read: impl Fn(usize) -> Lanes) -> Lanes {
    let (ty, x) = (instruction.ty, read(0));
    let y = if instruction.operands.len() > 1 { read(1) } else { x };
    let (is_signed, width) = (ty.base == Base::Signed, ty.all_ones().count_ones().into());
    let widen = |bits: u64| if is_signed { i128::from(ty.signed(bits)) } else { bits.into() };
    macro_rules! each {
        (|$x:ident, $y:tt| $result:expr) => {
            from_fn(|lane| {
                let ($x, $y) = (x[lane], y[lane]);
                ty.all_ones() & $result
            })
        };
    }
    match instruction.opcode {
        Add => each!(|x, y| x.wrapping_add(y)),
        Sub => each!(|x, y| x.wrapping_sub(y)),
        Mul if instruction.has("HI") => each!(|x, y| ((widen(x) * widen(y)) >> 32) as u64),
        Mul => each!(|x, y| x.wrapping_mul(y)),
        Div => each!(|x, y| widen(x).checked_div(widen(y)).map_or(UNDEFINED, |quotient| quotient as u64)),
        And => each!(|x, y| x & y),
        Or => each!(|x, y| x | y),
        Xor => each!(|x, y| x ^ y),
        Not => each!(|x, _| !x),
        Shl => each!(|x, y| if y < width { x << y } else { UNDEFINED }),
        Shr => each!(|x, y| if y < width { (widen(x) >> y) as u64 } else { UNDEFINED }),
        Bfr => each!(|x, _| x.reverse_bits() >> 32),
        Btc => each!(|x, _| u64::from(x.count_ones())),
        Btfl => each!(|x, _| if x == 0 { u64::MAX } else { x.trailing_zeros().into() }),
        Btfm => each!(|x, _| widen(x).max(!widen(x)).checked_ilog2().map_or(u64::MAX, u64::from)),
        _ => {
            let z = read(2);
            from_fn(|lane| x[lane].wrapping_mul(y[lane]).wrapping_add(z[lane]) & ty.all_ones())
        }
    }
}
