//! Operations that take many instructions, as named functions that a module holds once.

use rspirv::spirv::{GlslStd450Op as Glsl, Op as Spv};
use shaderlift_ir::Atomic;

use super::writer::Kind::{self, Bool, Double, Float, Int, Pair, Uint};
use super::writer::{Id, Words, Writer, glsl, op};

const MAGNITUDE: u32 = 0x7fff_ffff;
const INFINITY: u32 = 0x7f80_0000;
const NAN: u32 = 0x7fc0_0000;
/// The difference between the exponent biases of binary32 and binary16, in binary32's place.
const HALF_REBIAS: u32 = 112 << 23;
const HALF_INFINITY: u32 = 0x7c00;
/// The reciprocal of the smallest binary16.
const HALF_DENORMAL_SCALE: f64 = (1 << 24) as f64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Routine {
    Identity,
    UMulHi,
    SMulHi,
    Min,
    Max,
    Saturate,
    PositiveZero,
    Log2,
    FromUint,
    RoundDouble,
    TruncateDouble,
    Ldexp(Kind),
    ToInt(Kind),
    ToUint(Kind),
    FromHalf,
    ToHalf { towards_zero: bool },
}

/// Everything that becomes a function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Callee {
    Routine(Routine),
    Atomic { resource: u16, kind: Atomic, is_wide: bool },
    StrongSwap { resource: u16 },
    GroupAny,
    Discard,
}

impl Routine {
    /// The name, the result and the parameters.
    fn signature(self) -> (&'static str, Kind, &'static [(&'static str, Kind)]) {
        match self {
            Self::Identity => ("at_run_time", Uint, &[("bits", Uint)]),
            Self::UMulHi => ("multiply_high", Uint, &[("x", Uint), ("y", Uint)]),
            Self::SMulHi => ("multiply_high_signed", Uint, &[("x", Uint), ("y", Uint)]),
            Self::Min => ("min_number", Float, &[("x", Float), ("y", Float)]),
            Self::Max => ("max_number", Float, &[("x", Float), ("y", Float)]),
            Self::Saturate => ("saturate_number", Float, &[("x", Float)]),
            Self::PositiveZero => ("without_negative_zero", Float, &[("x", Float)]),
            Self::Log2 => ("log2_of_any", Float, &[("x", Float)]),
            Self::FromUint => ("uint_to_float", Float, &[("x", Uint)]),
            Self::RoundDouble => ("round_double", Double, &[("x", Double)]),
            Self::TruncateDouble => ("truncate_double", Double, &[("x", Double)]),
            Self::Ldexp(Double) => ("scale_double", Double, &[("x", Double), ("power", Int)]),
            Self::Ldexp(_) => ("scale_float", Float, &[("x", Float), ("power", Int)]),
            Self::ToInt(Double) => ("double_to_int", Int, &[("x", Double)]),
            Self::ToInt(_) => ("float_to_int", Int, &[("x", Float)]),
            Self::ToUint(Double) => ("double_to_uint", Uint, &[("x", Double)]),
            Self::ToUint(_) => ("float_to_uint", Uint, &[("x", Float)]),
            Self::FromHalf => ("half_to_float", Float, &[("bits", Uint)]),
            Self::ToHalf { towards_zero: false } => ("float_to_half", Uint, &[("x", Float)]),
            Self::ToHalf { towards_zero: true } => ("float_to_half_towards_zero", Uint, &[("x", Float)]),
        }
    }
}

impl Writer {
    /// Calls a function, which `define` writes on its first use.
    pub(super) fn call_once_defined(
        &mut self,
        callee: Callee,
        result: Id,
        arguments: &[Id],
        define: impl FnOnce(&mut Self) -> Id,
    ) -> Id {
        let function = match self.callees.get(&callee) {
            Some(&function) => function,
            None => {
                let function = define(self);
                self.callees.insert(callee, function);
                function
            }
        };
        let operands: Words = [function].iter().chain(arguments).copied().collect();
        self.typed(Spv::FunctionCall, result, &operands)
    }

    pub(super) fn call(&mut self, routine: Routine, arguments: &[Id]) -> Id {
        let (name, result, parameters) = routine.signature();
        let result = self.ty(result);
        self.call_once_defined(Callee::Routine(routine), result, arguments, |w| {
            let parameters: Vec<_> = parameters.iter().map(|&(name, kind)| (name, w.ty(kind))).collect();
            w.function(name, result, &parameters, |w, ids| {
                Some(w.routine(routine, ids[0], ids[ids.len() - 1]))
            })
        })
    }

    /// Hides a `Uint` from WGSL's early evaluation, which would reject such results as 1/0. It is
    /// for constants that the IR has not folded into what reads them.
    pub(super) fn opaque(&mut self, constant: Id) -> Id {
        if self.portable { self.call(Routine::Identity, &[constant]) } else { constant }
    }

    pub(super) fn opaque_uint(&mut self, value: u32) -> Id {
        let constant = self.uint(value);
        self.opaque(constant)
    }

    fn routine(&mut self, routine: Routine, x: Id, y: Id) -> Id {
        let w = self;
        match routine {
            Routine::Identity => x,
            Routine::UMulHi => w.multiply_high(x, y),
            Routine::SMulHi => {
                let mut high = w.call(Routine::UMulHi, &[x, y]);
                for (factor, other) in [(x, y), (y, x)] {
                    let is_negative = op!(w, UGreaterThan, Bool, factor, w.uint(MAGNITUDE));
                    high = op!(w, ISub, Uint, high, op!(w, Select, Uint, is_negative, other, w.uint(0)));
                }
                high
            }
            Routine::Min | Routine::Max => {
                let plain =
                    w.glsl(if routine == Routine::Min { Glsl::FMin } else { Glsl::FMax }, Float, &[x, y]);
                let unless_y = op!(w, Select, Float, w.is_nan(Float, y), x, plain);
                op!(w, Select, Float, w.is_nan(Float, x), y, unless_y)
            }
            Routine::Saturate => w.clamp_positive(Float, x, 1.0),
            Routine::PositiveZero => {
                let bits = op!(w, Bitcast, Uint, x);
                let is_zero = op!(w, IEqual, Bool, w.and(bits, INFINITY), w.uint(0));
                op!(w, Bitcast, Float, op!(w, Select, Uint, is_zero, w.uint(0), bits))
            }
            // WGSL defines log2 only above zero, and powers of any base are built on it.
            Routine::Log2 => {
                let (zero, minus_infinity) = (w.real(Float, 0.0), w.uint(INFINITY | !MAGNITUDE));
                let special =
                    op!(w, Select, Uint, op!(w, FOrdEqual, Bool, x, zero), minus_infinity, w.uint(NAN));
                let is_positive = op!(w, FOrdGreaterThan, Bool, x, zero);
                op!(w, Select, Float, is_positive, glsl!(w, Log2, Float, x), op!(w, Bitcast, Float, special))
            }
            // WGSL may round either way. The halves convert exactly, and their sum rounds to nearest.
            Routine::FromUint => {
                let [high, low] =
                    [0xffff_0000, 0xffff].map(|mask| op!(w, ConvertUToF, Float, w.and(x, mask)));
                op!(w, FAdd, Float, high, low)
            }
            Routine::RoundDouble => w.round_double(x),
            // lavapipe's own `Trunc` leaves the fraction of a double above 2^24.
            Routine::TruncateDouble => {
                let is_negative = op!(w, FOrdLessThan, Bool, x, w.real(Double, 0.0));
                op!(w, Select, Double, is_negative, glsl!(w, Ceil, Double, x), glsl!(w, Floor, Double, x))
            }
            Routine::Ldexp(_) if w.portable => w.add_to_exponent(x, y),
            Routine::Ldexp(real) => w.ldexp(real, x, y),
            Routine::ToInt(real) => {
                let limit = -f64::from(i32::MIN);
                let number = op!(w, Select, real, w.is_nan(real, x), w.real(real, 0.0), x);
                let inside =
                    glsl!(w, FClamp, real, number, w.real(real, -limit), w.real(real, below(real, limit)));
                let overflows = op!(w, FOrdGreaterThanEqual, Bool, number, w.real(real, limit));
                op!(w, Select, Int, overflows, w.int(i32::MAX), op!(w, ConvertFToS, Int, inside))
            }
            Routine::ToUint(real) => {
                let limit = f64::from(u32::MAX) + 1.0;
                let inside = w.clamp_positive(real, x, below(real, limit));
                let overflows = op!(w, FOrdGreaterThanEqual, Bool, x, w.real(real, limit));
                op!(w, Select, Uint, overflows, w.uint(u32::MAX), op!(w, ConvertFToU, Uint, inside))
            }
            Routine::FromHalf => w.widen_half(x),
            Routine::ToHalf { towards_zero } => w.narrow_to_half(x, towards_zero),
        }
    }

    pub(super) fn are_nan_bits(&mut self, bits: Id) -> Id {
        op!(self, UGreaterThan, Bool, self.and(bits, MAGNITUDE), self.uint(INFINITY))
    }

    fn is_nan(&mut self, real: Kind, x: Id) -> Id {
        if self.portable && real == Float {
            let bits = op!(self, Bitcast, Uint, x);
            self.are_nan_bits(bits)
        } else {
            op!(self, IsNan, Bool, x)
        }
    }

    pub(super) fn and(&mut self, x: Id, mask: u32) -> Id {
        op!(self, BitwiseAnd, Uint, x, self.uint(mask))
    }

    pub(super) fn shift_right(&mut self, x: Id, count: u32) -> Id {
        op!(self, ShiftRightLogical, Uint, x, self.uint(count))
    }

    fn shift_left(&mut self, x: Id, count: u32) -> Id {
        op!(self, ShiftLeftLogical, Uint, x, self.uint(count))
    }

    /// Clamps to `0..=top`; NaN gives 0.
    fn clamp_positive(&mut self, real: Kind, x: Id, top: f64) -> Id {
        let zero = self.real(real, 0.0);
        let capped = glsl!(self, FMin, real, x, self.real(real, top));
        op!(self, Select, real, op!(self, FOrdGreaterThan, Bool, x, zero), capped, zero)
    }

    fn multiply_high(&mut self, x: Id, y: Id) -> Id {
        let w = self;
        let [(x_low, x_high), (y_low, y_high)] =
            [x, y].map(|word| (w.and(word, 0xffff), w.shift_right(word, 16)));
        let lowest = op!(w, IMul, Uint, x_low, y_low);
        let first = op!(w, IAdd, Uint, op!(w, IMul, Uint, x_high, y_low), w.shift_right(lowest, 16));
        let second = op!(w, IAdd, Uint, op!(w, IMul, Uint, x_low, y_high), w.and(first, 0xffff));
        let carries = op!(w, IAdd, Uint, w.shift_right(first, 16), w.shift_right(second, 16));
        op!(w, IAdd, Uint, op!(w, IMul, Uint, x_high, y_high), carries)
    }

    /// Some drivers round ties wrongly in `RoundEven` on doubles. Adding 2^52 rounds them rightly.
    fn round_double(&mut self, x: Id) -> Id {
        let w = self;
        let (magnitude, shift) = (glsl!(w, FAbs, Double, x), w.real(Double, 2f64.powi(52)));
        let raised = op!(w, FAdd, Double, magnitude, shift);
        let lowered = op!(w, FSub, Double, w.precise(raised), shift);
        let signs = op!(w, BitwiseAnd, Pair, op!(w, Bitcast, Pair, x), w.constant(Pair, 1 << 63));
        let signed = op!(w, BitwiseOr, Pair, op!(w, Bitcast, Pair, w.precise(lowered)), signs);
        op!(
            w,
            Select,
            Double,
            op!(w, FOrdLessThan, Bool, magnitude, shift),
            op!(w, Bitcast, Double, signed),
            x
        )
    }

    /// Three factors reach from any number to any other. The first two stay clear of denormals
    /// unless the result is zero, so only the last one rounds.
    fn ldexp(&mut self, real: Kind, mut x: Id, mut power: Id) -> Id {
        let w = self;
        let (bias, digits) = if real == Double { (1023, 53) } else { (127, 24) };
        let (highest, lowest) = (w.int(bias), w.int(1 - bias));
        for is_last in [false, false, true] {
            let step = if is_last {
                glsl!(w, SClamp, Int, power, lowest, highest)
            } else {
                let is_low = op!(w, SLessThan, Bool, power, lowest);
                let down = op!(w, Select, Int, is_low, w.int(1 - bias + digits), w.int(0));
                let step = op!(w, Select, Int, op!(w, SGreaterThan, Bool, power, highest), highest, down);
                power = op!(w, ISub, Int, power, step);
                step
            };
            let exponent = op!(w, Bitcast, Uint, op!(w, IAdd, Int, step, highest));
            let bits = match real {
                Double => op!(w, CompositeConstruct, Pair, w.uint(0), w.shift_left(exponent, 20)),
                _ => w.shift_left(exponent, 23),
            };
            x = op!(w, FMul, real, x, op!(w, Bitcast, real, bits));
            w.precise(x);
        }
        x
    }

    /// `ldexp` for hosts that may regroup its factors. It flushes denormals.
    fn add_to_exponent(&mut self, x: Id, power: Id) -> Id {
        let w = self;
        let (bits, top) = (op!(w, Bitcast, Uint, x), w.int(255));
        let field = w.and(bits, INFINITY);
        let old = op!(w, Bitcast, Int, w.shift_right(field, 23));
        let new = op!(w, IAdd, Int, old, glsl!(w, SClamp, Int, power, w.int(-255), top));
        let is_zero = op!(w, SLessThan, Bool, glsl!(w, SMin, Int, old, new), w.int(1));
        let exponent = op!(w, Bitcast, Uint, new);
        let normal = op!(w, BitwiseOr, Uint, w.shift_left(exponent, 23), w.and(bits, MAGNITUDE ^ INFINITY));
        let large = op!(w, Select, Uint, op!(w, SLessThan, Bool, new, top), normal, w.uint(INFINITY));
        let magnitude = op!(w, Select, Uint, is_zero, w.uint(0), large);
        let scaled = op!(w, Bitcast, Float, op!(w, BitwiseOr, Uint, magnitude, w.and(bits, !MAGNITUDE)));
        op!(w, Select, Float, op!(w, IEqual, Bool, old, top), x, scaled)
    }

    /// Drivers disagree on denormals and infinities in `UnpackHalf2x16`.
    fn widen_half(&mut self, half: Id) -> Id {
        let w = self;
        let magnitude = w.and(half, 0x7fff);
        let is_special = op!(w, UGreaterThanEqual, Bool, magnitude, w.uint(HALF_INFINITY));
        let rebias = op!(w, Select, Uint, is_special, w.uint(2 * HALF_REBIAS), w.uint(HALF_REBIAS));
        let normal = op!(w, IAdd, Uint, w.shift_left(magnitude, 13), rebias);
        let steps = op!(w, ConvertUToF, Float, magnitude);
        let small = op!(w, FMul, Float, steps, w.real(Float, HALF_DENORMAL_SCALE.recip()));
        let is_small = op!(w, ULessThan, Bool, magnitude, w.uint(0x400));
        let unsigned = op!(w, Select, Uint, is_small, op!(w, Bitcast, Uint, small), normal);
        let sign = w.and(half, 0x8000);
        op!(w, Bitcast, Float, op!(w, BitwiseOr, Uint, unsigned, w.shift_left(sign, 16)))
    }

    /// Drivers disagree on rounding and overflow in `PackHalf2x16`.
    fn narrow_to_half(&mut self, x: Id, towards_zero: bool) -> Id {
        let w = self;
        let bits = op!(w, Bitcast, Uint, x);
        let magnitude = w.and(bits, MAGNITUDE);
        let smallest_normal = w.uint(HALF_REBIAS + (1 << 23));
        let tiny = op!(w, Bitcast, Float, glsl!(w, UMin, Uint, magnitude, smallest_normal));
        let mut steps = op!(w, FMul, Float, tiny, w.real(Float, HALF_DENORMAL_SCALE));
        let mut rebiased = op!(w, ISub, Uint, magnitude, w.uint(HALF_REBIAS));
        let mut largest = w.uint(HALF_INFINITY);
        if towards_zero {
            let is_finite = op!(w, ULessThan, Bool, magnitude, w.uint(INFINITY));
            largest = op!(w, Select, Uint, is_finite, w.uint(HALF_INFINITY - 1), largest);
        } else {
            steps = glsl!(w, RoundEven, Float, steps);
            let kept = w.shift_right(magnitude, 13);
            rebiased = op!(w, IAdd, Uint, rebiased, op!(w, IAdd, Uint, w.and(kept, 1), w.uint(0xfff)));
        }
        let normal = glsl!(w, UMin, Uint, w.shift_right(rebiased, 13), largest);
        let is_small = op!(w, ULessThan, Bool, magnitude, smallest_normal);
        let unsigned = op!(w, Select, Uint, is_small, op!(w, ConvertFToU, Uint, steps), normal);
        let top = w.shift_right(bits, 16);
        let number = op!(w, BitwiseOr, Uint, unsigned, w.and(top, 0x8000));
        op!(w, Select, Uint, op!(w, UGreaterThan, Bool, magnitude, w.uint(INFINITY)), w.uint(0x7e00), number)
    }
}

/// The largest whole number of the type that is less than `limit`.
fn below(real: Kind, limit: f64) -> f64 {
    if real == Double { limit - 1.0 } else { (limit as f32).next_down().into() }
}
