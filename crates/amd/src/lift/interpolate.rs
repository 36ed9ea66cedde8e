//! `v_interp_*`, as the hardware computes it: P0 + i × P10 + j × P20.

use shaderlift_ir::{Function, Op, Value};

use super::Lifter;
use crate::isa::{Instruction, Interp, Omod, Opcode, Type};

/// One of the three numbers that describe an attribute over a triangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    /// The second vertex's value minus the first's.
    P10,
    /// The third vertex's value minus the first's.
    P20,
    /// The first vertex's value.
    P0,
}

/// One number that a pixel shader receives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Channel {
    pub attribute: u8,
    pub component: u8,
    /// The low (0) or high (1) binary16 of the component, widened to binary32; or the whole word.
    pub half: Option<u8>,
}

/// What the `imm` of a freshly lifted `Op::Varying` stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub channel: Channel,
    pub term: Term,
}

impl Parameter {
    /// Keeps these numbers apart from the indices of a finished interface.
    const MARK: u16 = 1 << 15;

    pub fn number(self) -> u16 {
        let Channel { attribute, component, half } = self.channel;
        let half = half.map_or(0, |half| u16::from(half) + 1);
        Self::MARK | u16::from(attribute) << 6 | u16::from(component) << 4 | half << 2 | self.term as u16
    }

    /// What a value is, if it is a parameter.
    pub fn of(function: &Function, value: Value) -> Option<Self> {
        let inst = function.inst(value);
        if inst.op == Op::Varying { Self::from_number(inst.imm) } else { None }
    }

    /// The inverse of [`Parameter::number`].
    pub fn from_number(number: u16) -> Option<Self> {
        let field = |first: u16, mask: u16| (number >> first & mask) as u8;
        let channel =
            Channel { attribute: field(6, 63), component: field(4, 3), half: field(2, 3).checked_sub(1) };
        let term = *[Term::P10, Term::P20, Term::P0].get(usize::from(number & 3))?;
        (number & Self::MARK != 0).then_some(Parameter { channel, term })
    }
}

#[inline(never)]
pub(super) fn lift(l: &mut Lifter, instruction: &Instruction, interp: &Interp) {
    use Opcode::*;
    let opcode = instruction.opcode;
    let is_half = matches!(opcode, v_interp_p1ll_f16 | v_interp_p1lv_f16 | v_interp_p2_f16);
    let half = is_half.then_some(u8::from(interp.high));
    let channel = Channel { attribute: interp.attribute, component: interp.channel, half };
    let term = |l: &mut Lifter, term: Term| l.b.input(Op::Varying, Parameter { channel, term }.number());
    let result = if opcode == v_interp_mov_f32 {
        term(l, [Term::P10, Term::P20, Term::P0][usize::from(interp.parameter.min(2))])
    } else {
        let coordinate = l.read(interp.alu.src[0], Type::F32);
        let coordinate = signed(l, interp, 0, coordinate);
        let (slope, addend) = match opcode {
            v_interp_p1_f32 | v_interp_p1ll_f16 => (Term::P10, term(l, Term::P0)),
            v_interp_p1lv_f16 => {
                let word = l.read(interp.alu.src[1], Type::F16);
                let bits = l.b.field(word, 16 * u32::from(interp.high), 16);
                let start = l.b.half_to_f(bits);
                (Term::P10, signed(l, interp, 1, start))
            }
            _ => {
                let partial = l.read(interp.alu.src[1], Type::F32);
                (Term::P20, signed(l, interp, 1, partial))
            }
        };
        let slope = term(l, slope);
        l.b.ffma(slope, coordinate, addend)
    };
    let mut result = finished(l, interp, result);
    if opcode == v_interp_p2_f16 {
        let old = l.read(interp.alu.dst, Type::B32);
        let (kept, narrow) = (l.b.and_imm(old, 0xffff_0000), l.b.f_to_half(result));
        result = l.b.or(kept, narrow);
    }
    l.write(interp.alu.dst, result);
}

/// Applies the `abs` and `neg` of source `index`.
fn signed(l: &mut Lifter, interp: &Interp, index: u8, value: Value) -> Value {
    let value = if interp.alu.abs >> index & 1 != 0 { l.b.fabs(value) } else { value };
    if interp.alu.neg >> index & 1 != 0 { l.b.fneg(value) } else { value }
}

/// Applies the output modifier and the clamp.
fn finished(l: &mut Lifter, interp: &Interp, mut value: Value) -> Value {
    let factor = match interp.alu.omod {
        Omod::None => None,
        Omod::Mul2 => Some(2.0),
        Omod::Mul4 => Some(4.0),
        Omod::Div2 => Some(0.5),
    };
    if let Some(factor) = factor {
        let factor = l.b.f32(factor);
        value = l.b.fmul(value, factor);
    }
    if interp.alu.clamp { l.b.fsaturate(value) } else { value }
}
