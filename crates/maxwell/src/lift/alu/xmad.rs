//! `XMAD` multiplies 16-bit halves. Compilers chain two or three for a 32-bit product.
//!
//! The chain is recovered by one identity, whatever its order or its compiler. Modulo 2³²,
//! `low(x) * y + (high(x) * z << 16)` is `x * y` if `y` and `z` have the same low half.

use shaderlift_ir::{Builder, Op, Value};
use smallvec::SmallVec;

use super::add::{Addend, add};
use super::operands::{is_negative, raw, write_sum};
use crate::isa::{Instruction, Modifier, Part};
use crate::lift::Lifter;

/// How many products are looked for in an addend.
const MAX_EARLIER_PRODUCTS: usize = 3;

pub fn lift(l: &mut Lifter, i: &Instruction) {
    let [first, second, third] = [i.a, i.b, i.c].map(|source| raw(l, source.operand));
    let b = &mut l.b;
    let x = half(b, first, i.a.part, i.types[0].is_signed());
    let y = half(b, second, i.b.part, i.types[1].is_signed());
    let product = Product { factors: [x, y], is_shifted: i.has(Modifier::PSL) };
    let mut addend = match i.mode {
        Modifier::CLO => b.and_imm(third, 0xffff),
        Modifier::CHI => b.shr_imm(third, 16),
        Modifier::CSFU => {
            let corrected = correct_sign(b, third, x, second);
            correct_sign(b, corrected, y, first)
        }
        _ => third,
    };
    if i.mode == Modifier::CBCC {
        let low = low_half_source(b, second);
        let raised = b.shl_imm(low, 16);
        addend = b.iadd(raised, addend);
    }
    let is_plain = !i.sets_cc && !i.has(Modifier::X);
    let (mut sum, flags) = match is_plain.then(|| recover(b, product, addend)).flatten() {
        Some(sum) => (sum, [Value::FALSE; 2]),
        None => {
            let product = product.build(b);
            add(l, i, Addend::plain(product), Addend::plain(addend))
        }
    };
    if i.has(Modifier::MRG) {
        let (low, high) = (l.b.and_imm(sum, 0xffff), l.b.shl_imm(second, 16));
        sum = l.b.or(low, high);
    }
    write_sum(l, i, sum, flags);
}

/// What turns the unsigned cross product of a signed multiply into the signed one.
fn correct_sign(b: &mut Builder, addend: Value, factor: Value, other: Value) -> Value {
    let low = b.and_imm(other, 0xffff);
    let (is_negative, has_low) = (is_negative(b, factor), b.ine(low, Value::ZERO));
    let (applies, less) = (b.and(is_negative, has_low), b.iadd_imm(addend, 0xffff_0000));
    b.select(applies, less, addend)
}

/// A half of a value, seeing through what `.MRG` put together.
fn half(b: &mut Builder, value: Value, part: Part, is_signed: bool) -> Value {
    match (part == Part::Half(1), is_signed) {
        (false, false) => b.and_imm(value, 0xffff),
        (false, true) => b.signed_field(value, 0, 16),
        (true, true) => b.sar_imm(value, 16),
        (true, false) => match b.function.matches(value, Op::Or) {
            Some([low, high, _]) if b.possible_bits(low) >> 16 == 0 => b.shr_imm(high, 16),
            _ => b.shr_imm(value, 16),
        },
    }
}

/// A simpler value with the same low half.
fn low_half_source(b: &Builder, mut value: Value) -> Value {
    if let Some([low, high, _]) = b.function.matches(value, Op::Or)
        && b.possible_bits(high) & 0xffff == 0
    {
        value = low;
    }
    match b.function.matches(value, Op::And) {
        Some([whole, mask, _]) if b.function.word(mask) == Some(0xffff) => whole,
        _ => value,
    }
}

#[derive(Clone, Copy)]
struct Product {
    factors: [Value; 2],
    /// By 16 bits to the left.
    is_shifted: bool,
}

impl Product {
    fn of(b: &Builder, value: Value) -> Option<Self> {
        let shifted = b.function.matches(value, Op::Shl).filter(|args| b.function.word(args[1]) == Some(16));
        let [x, y, _] = b.function.matches(shifted.map_or(value, |args| args[0]), Op::IMul)?;
        Some(Self { factors: [x, y], is_shifted: shifted.is_some() })
    }

    fn build(self, b: &mut Builder) -> Value {
        let product = b.imul(self.factors[0], self.factors[1]);
        b.shl_imm(product, if self.is_shifted { 16 } else { 0 })
    }

    /// This product plus a shifted one, if that is one product.
    fn join(self, b: &mut Builder, upper: Self) -> Option<Self> {
        if self.is_shifted || !upper.is_shifted {
            return None;
        }
        [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter().find_map(|(ours, theirs)| {
            let common = self.factors[1 - ours];
            have_same_low_half(b, common, upper.factors[1 - theirs]).then_some(())?;
            let mut factors = self.factors;
            factors[ours] = whole(b, self.factors[ours], upper.factors[theirs])?;
            Some(Self { factors, is_shifted: false })
        })
    }
}

fn have_same_low_half(b: &mut Builder, x: Value, y: Value) -> bool {
    x == y || b.and_imm(x, 0xffff) == b.and_imm(y, 0xffff)
}

/// `low + (high << 16)`, if that needs no new arithmetic.
fn whole(b: &mut Builder, low: Value, high: Value) -> Option<Value> {
    if let (Some(low), Some(high)) = (b.function.word(low), b.function.word(high)) {
        return Some(b.u32(low.wrapping_add(high << 16)));
    }
    let [whole, count, _] = b.function.matches(high, Op::Shr)?;
    (b.function.word(count) == Some(16) && b.and_imm(whole, 0xffff) == low).then_some(whole)
}

/// `product + addend` with fewer multiplies, if the addend holds other parts of the same product.
fn recover(b: &mut Builder, product: Product, mut addend: Value) -> Option<Value> {
    let mut terms = SmallVec::<[Product; MAX_EARLIER_PRODUCTS + 1]>::from_slice(&[product]);
    while terms.len() <= MAX_EARLIER_PRODUCTS {
        let [head, rest, _] =
            b.function.matches(addend, Op::IAdd).unwrap_or([addend, Value::ZERO, Value::ZERO]);
        let Some(term) = Product::of(b, head) else { break };
        terms.push(term);
        addend = rest;
    }
    let found = terms.len();
    while let Some((lower, upper, joined)) = find_join(b, &terms) {
        terms[lower] = joined;
        terms.remove(upper);
    }
    (terms.len() < found).then(|| {
        terms.iter().rfold(addend, |sum, term| {
            let product = term.build(b);
            b.iadd(product, sum)
        })
    })
}

fn find_join(b: &mut Builder, terms: &[Product]) -> Option<(usize, usize, Product)> {
    let mut pairs = (0..terms.len()).flat_map(|lower| (0..terms.len()).map(move |upper| (lower, upper)));
    pairs.find_map(|(lower, upper)| Some((lower, upper, terms[lower].join(b, terms[upper])?)))
}
