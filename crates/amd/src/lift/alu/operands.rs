//! The operands and modifiers of a vector instruction, driven by the types in the opcode table.
//!
//! Sources come out widened: a 16-bit integer is extended to a word, a binary16 is a binary32, and a
//! binary64 is one value. Results go in the same way, so one meaning serves every width and encoding.

use shaderlift_ir::{Code, Diagnostic, Op, Value};

use super::pair::Pair;
use super::{bits, float, lanes};
use crate::isa::{Encoding, Flags, Info, Omod, Opcode, Operand, Select, Swizzle, Type, Unused, Valu};
use crate::lift::{Lifter, Rounding};

pub(super) struct Operands<'a, 'f> {
    pub l: &'a mut Lifter<'f>,
    pub opcode: Opcode,
    pub info: &'static Info,
    pub valu: &'a Valu,
    /// The lanes that write their result.
    pub guard: Value,
    /// The word that stands in for the first source, if that comes from another lane or register.
    first: Option<Value>,
    /// Whether a 32-bit source is just its register or constant.
    is_plain: bool,
}

/// The type of each half of a packed type.
pub(super) fn element(ty: Type) -> Type {
    match ty {
        Type::PkB16 => Type::B16,
        Type::PkI16 => Type::I16,
        Type::PkF16 => Type::F16,
        _ => ty,
    }
}

/// Whether a modifier's bit set includes an operand.
pub(super) fn has(set: u8, index: usize) -> bool {
    set >> index & 1 != 0
}

impl<'a, 'f> Operands<'a, 'f> {
    /// Applies DPP. `first`, if given, replaces the register of the first source.
    pub fn new(l: &'a mut Lifter<'f>, opcode: Opcode, valu: &'a Valu, mut first: Option<Value>) -> Self {
        let mut guard = l.exec();
        let raw = |l: &mut Lifter| first.unwrap_or_else(|| l.read_raw(valu.src[0], Type::B32));
        let fetched = match valu.swizzle {
            Swizzle::None | Swizzle::Sdwa(_) => None,
            Swizzle::Dpp16(dpp) => {
                let raw = raw(l);
                Some(lanes::dpp16(l, raw, dpp))
            }
            Swizzle::Dpp8(dpp) => {
                let raw = raw(l);
                Some(lanes::dpp8(l, raw, dpp))
            }
        };
        if let Some(fetched) = fetched {
            (first, guard) = (Some(fetched.value), fetched.writes);
        }
        let info = opcode.info();
        let is_plain = first.is_none()
            && matches!(valu.swizzle, Swizzle::None)
            && valu.abs | valu.neg == 0
            && !info.has(Flags::MIX)
            && !matches!(opcode, Opcode::v_alignbit_b32 | Opcode::v_alignbyte_b32);
        Operands { l, opcode, info, valu, guard, first, is_plain }
    }

    /// A source's first register, before any modifier but DPP.
    #[inline]
    fn register(&mut self, index: usize, ty: Type) -> Value {
        match self.first {
            Some(first) if index == 0 => first,
            _ => self.l.read(self.valu.src[index], ty),
        }
    }

    /// The part of a source that SDWA or `op_sel` picks. Above a 16-bit type, the bits are anything.
    #[inline]
    pub fn selected(&mut self, index: usize) -> Value {
        let ty = self.info.src[index];
        let word = self.register(index, ty);
        let b = &mut self.l.b;
        if let (Swizzle::Sdwa(sdwa), 0 | 1) = (self.valu.swizzle, index) {
            let (first, width) = sdwa.src[index].bits();
            if width == 8 || !ty.is_half() {
                return bits::field(b, word, first, width, sdwa.sext[index]);
            }
            return bits::half(b, word, first);
        }
        let has_halves = ty.is_half()
            || matches!((self.opcode, index), (Opcode::v_alignbit_b32 | Opcode::v_alignbyte_b32, 2));
        match (has_halves, has(self.valu.op_sel, index)) {
            (true, true) => bits::half(b, word, 16),
            (true, false) => bits::half(b, word, 0),
            (false, _) => word,
        }
    }

    #[inline]
    fn widen(&mut self, x: Value, ty: Type) -> Value {
        match ty {
            Type::F16 => self.l.b.half_to_f(x),
            Type::B16 | Type::I16 => bits::field(&mut self.l.b, x, 0, 16, ty.is_signed()),
            _ => x,
        }
    }

    #[inline]
    fn with_signs(&mut self, mut x: Value, index: usize, negations: u8) -> Value {
        if has(self.valu.abs, index) {
            x = self.l.b.fabs(x);
        }
        if has(negations, index) { self.l.b.fneg(x) } else { x }
    }

    /// A source that is one value, widened and with its modifiers. A lane mask gives this lane's bit.
    #[inline]
    pub fn source(&mut self, index: usize) -> Value {
        match self.info.src[index] {
            Type::None => Value::ZERO,
            ty @ (Type::B32 | Type::I32 | Type::F32) if self.is_plain => {
                self.l.read(self.valu.src[index], ty)
            }
            _ => self.modified_source(index),
        }
    }

    #[inline(never)]
    fn modified_source(&mut self, index: usize) -> Value {
        let x = match self.info.src[index] {
            Type::Mask => return self.mask(self.valu.src[index]),
            Type::F64 => {
                let [low, high] = self.pair(index);
                self.l.b.pack(low, high)
            }
            _ if self.info.has(Flags::MIX) => self.mixed(index),
            ty => {
                let part = self.selected(index);
                self.widen(part, ty)
            }
        };
        // The packed encoding can ask to negate an integer, which has no effect.
        let ignores_signs = self.info.encoding == Encoding::Vop3p && !self.info.src[index].is_float();
        if ignores_signs { x } else { self.with_signs(x, index, self.valu.neg) }
    }

    #[inline]
    pub fn sources(&mut self) -> [Value; 3] {
        [self.source(0), self.source(1), self.source(2)]
    }

    fn mixed(&mut self, index: usize) -> Value {
        if !has(self.valu.op_sel_hi, index) {
            return self.register(index, Type::F32);
        }
        let word = self.register(index, Type::F16);
        let half = bits::half(&mut self.l.b, word, if has(self.valu.op_sel, index) { 16 } else { 0 });
        self.l.b.half_to_f(half)
    }

    /// The bits of a binary16 source, with `abs` and `neg` applied to the sign alone.
    pub fn half_bits(&mut self, index: usize) -> Value {
        let x = self.selected(index);
        let x = self.l.b.and_imm(x, if has(self.valu.abs, index) { 0x7fff } else { 0xffff });
        self.l.b.xor_imm(x, if has(self.valu.neg, index) { 0x8000 } else { 0 })
    }

    /// The element of a packed source that goes into the low or the high result, widened.
    pub fn element(&mut self, index: usize, high: bool) -> Value {
        let ty = self.info.src[index];
        if ty == Type::None {
            return Value::ZERO;
        }
        let valu = self.valu;
        let (selections, negations) = match high {
            false => (valu.op_sel, valu.neg),
            true if self.info.has(Flags::ACCUMULATE) => (7, valu.neg),
            true => (valu.op_sel_hi, valu.neg_hi),
        };
        let word = self.register(index, ty);
        let half = bits::half(&mut self.l.b, word, if has(selections, index) { 16 } else { 0 });
        let x = self.widen(half, element(ty));
        if ty.is_float() { self.with_signs(x, index, negations) } else { x }
    }

    pub fn pair(&mut self, index: usize) -> Pair {
        self.l.read_pair(self.valu.src[index], self.info.src[index])
    }

    /// This lane's bit of a mask, given that the lane is active.
    pub fn mask(&mut self, operand: Operand) -> Value {
        let (bit, exec) = (self.l.read_mask(operand), self.l.exec());
        match self.l.b.function.matches(bit, Op::And) {
            _ if bit == exec => Value::TRUE,
            Some([x, y, _]) if x == exec => y,
            _ => bit,
        }
    }

    /// Applies the output modifier and the clamp to a float result.
    #[inline]
    pub fn modified(&mut self, mut x: Value) -> Value {
        let mode = self.l.machine.float_mode;
        let factor = match self.valu.omod {
            Omod::None => None,
            Omod::Mul2 => Some(2.0),
            Omod::Mul4 => Some(4.0),
            Omod::Div2 => Some(0.5),
        };
        if let Some(factor) = factor {
            let is_single = self.info.dst == Type::F32;
            if mode.ieee() || if is_single { mode.keeps_denormals32() } else { mode.keeps_denormals16_64() } {
                self.l.report(
                    Diagnostic::warning(Code::AssumedFact, "this float mode ignores the output modifier")
                        .help("compilers rely on the modifier: check the shader's FLOAT_MODE and IEEE_MODE"),
                );
            } else {
                x = float::scale(&mut self.l.b, x, factor);
            }
        }
        if !self.valu.clamp {
            return x;
        }
        let clamped = self.l.b.fsaturate(x);
        let keeps_nan = if mode.dx10_clamp() { Value::FALSE } else { self.l.b.fis_nan(x) };
        self.l.b.select(keeps_nan, x, clamped)
    }

    /// A widened result as the bits of `ty`. Above a 16-bit integer, the bits are anything.
    #[inline]
    pub fn narrow(&mut self, x: Value, ty: Type) -> Value {
        let x = if ty.is_float() { self.modified(x) } else { x };
        match (ty, self.l.machine.float_mode.rounding16_64()) {
            (Type::F16, Rounding::TowardZero) => self.l.b.f_to_half_rtz(x),
            (Type::F16, _) => self.l.b.f_to_half(x),
            _ => x,
        }
    }

    /// Writes a widened result that is one value.
    pub fn write(&mut self, x: Value) {
        let x = self.narrow(x, self.info.dst);
        if self.info.dst == Type::F64 {
            let words = [self.l.b.low(x), self.l.b.high(x)];
            self.write_words(&words);
        } else {
            self.write_bits(x);
        }
    }

    pub fn write_words(&mut self, words: &[Value]) {
        if let Operand::Vgpr(first) = self.valu.dst {
            for (&word, index) in words.iter().zip(0..) {
                self.l.set_vgpr_where(first.wrapping_add(index), self.guard, word);
            }
        }
    }

    /// Writes a result of up to 32 bits that needs no narrowing.
    #[inline]
    pub fn write_bits(&mut self, x: Value) {
        let Operand::Vgpr(register) = self.valu.dst else { return };
        let merged = place(self.l, self.opcode, self.valu, register, x);
        self.l.set_vgpr_where(register, self.guard, merged);
    }

    /// Writes the instruction's lane mask, in which the lanes that do not write are zero.
    pub fn write_mask(&mut self, bit: Value) {
        if self.valu.sdst != Operand::Null {
            let bit = self.l.b.and(self.guard, bit);
            self.l.write_ballot(self.valu.sdst, bit);
        }
    }
}

/// What `register` holds once a result is in the part of it that SDWA or `op_sel` picks.
#[inline]
pub(super) fn place(l: &mut Lifter, opcode: Opcode, valu: &Valu, register: u8, x: Value) -> Value {
    let is_half = opcode.info().dst.is_half();
    let (part, unused) = match valu.swizzle {
        Swizzle::Sdwa(sdwa) if is_half && sdwa.dst == Select::Dword => (Select::Word0, Unused::Pad),
        Swizzle::Sdwa(sdwa) => (sdwa.dst, sdwa.unused),
        _ if !is_half => return x,
        // Unlike earlier generations, RDNA keeps the other half in every encoding.
        _ if has(valu.op_sel, 3) || opcode == Opcode::v_fma_mixhi_f16 => (Select::Word1, Unused::Preserve),
        _ => (Select::Word0, Unused::Preserve),
    };
    let (first, width) = part.bits();
    match unused {
        Unused::Pad => bits::insert(&mut l.b, Value::ZERO, x, first, width),
        Unused::Sext => {
            let extended = l.b.signed_field(x, 0, width);
            l.b.shl_imm(extended, first)
        }
        Unused::Preserve => {
            let old = l.vgpr(register);
            bits::insert(&mut l.b, old, x, first, width)
        }
    }
}
