//! Finds the built-in functions that compilers have spelt out in scalars.
//!
//! The results on floats are the same but for rounding and NaNs, which neither language promises, so a
//! shader that minds those gets none of them.

use std::f32::consts::{LN_2, LOG2_E};

use shaderlift_ir::Builtin;

use super::Importer;
use super::operations::POSITIVE_ZERO;
use crate::Dialect;
use crate::graph::Id;
use crate::operation::{Function, Kind, Op};

const LEGACY_PRODUCT: Op = Op::Helper("multiply_legacy");

fn either_way([x, y]: [Id; 2]) -> [[Id; 2]; 2] {
    [[x, y], [y, x]]
}

impl Importer<'_> {
    /// The operands of an operation on floats.
    fn real<const N: usize>(&self, id: Id, op: Op) -> Option<[Id; N]> {
        self.graph.operands(id, op).filter(|_| self.graph[id].takes == Kind::Float)
    }

    fn factors(&self, id: Id) -> impl Iterator<Item = [Id; 2]> + use<> {
        self.real(id, Op::Mul).into_iter().flat_map(either_way)
    }

    fn is(&self, id: Id, number: f32) -> bool {
        self.graph.float(id) == Some(number)
    }

    /// `x + y`, if that is a blend of two values.
    pub(super) fn mix(&mut self, x: Id, y: Id) -> Option<Id> {
        if self.is_strict {
            return None;
        }
        let args = either_way([x, y]).into_iter().find_map(|[first, second]| {
            self.factors(second).find_map(|[other, t]| {
                // a + (b - a) * t
                if let Some([b, _]) = self.real(other, Op::Sub).filter(|&[_, a]| a == first) {
                    return Some([first, b, t]);
                }
                // a * (1 - t) + b * t, or (a - a * t) + b * t
                let is_rest =
                    |rest| self.real(rest, Op::Sub).is_some_and(|[one, part]| self.is(one, 1.0) && part == t);
                let scaled = self.factors(first).find(|&[_, rest]| is_rest(rest)).map(|[a, _]| a);
                let reduced = self
                    .real(first, Op::Sub)
                    .filter(|&[a, part]| self.factors(part).any(|pair| pair == [a, t]));
                scaled.or(reduced.map(|[a, _]| a)).map(|a| [a, other, t])
            })
        })?;
        Some(self.call(Function::Mix, &args))
    }

    pub(super) fn product_idiom(&mut self, x: Id, y: Id) -> Option<Id> {
        if self.is(y, 1.0) {
            return Some(x);
        }
        if self.is(y, -1.0) {
            return Some(self.negate(x));
        }
        if let Some([number]) = self.real(x, Op::Call(Function::Log2)).filter(|_| self.is(y, LN_2)) {
            return Some(self.call(Function::Log, &[number]));
        }
        for [first, second] in either_way([x, y]) {
            if let Some([_, divisor]) = self.real(second, Op::Div).filter(|&[one, _]| self.is(one, 1.0)) {
                return Some(self.plain(Op::Div, Kind::Float, &[first, divisor]));
            }
            if let Some(position) = self.eased(first, second) {
                let edges = [self.float(0.0), self.float(1.0)];
                return Some(self.call(Function::Smoothstep, &[edges[0], edges[1], position]));
            }
        }
        None
    }

    /// The u for which `x * y` is `t * t * (3 - 2 * t)`, where t is u saturated.
    fn eased(&self, x: Id, y: Id) -> Option<Id> {
        let [p, q] = self.real(x, Op::Mul)?;
        [[p, q, y], [y, p, q], [y, q, p]].into_iter().find_map(|[t, again, rest]| {
            let [position] = self.real(t, Op::Call(Function::Saturate)).filter(|_| t == again)?;
            let is_scaled =
                |id, factor| self.real(id, Op::Mul).is_some_and(|[x, y]| x == t && self.is(y, factor));
            let is_double = |id| is_scaled(id, 2.0) || self.real(id, Op::Add) == Some([t, t]);
            let adds = self.real(rest, Op::Add).is_some_and(|[x, y]| is_scaled(x, -2.0) && self.is(y, 3.0));
            let subtracts = self.real(rest, Op::Sub).is_some_and(|[x, y]| self.is(x, 3.0) && is_double(y));
            (adds || subtracts).then_some(position)
        })
    }

    pub(super) fn exp2(&mut self, x: Id) -> Id {
        if !self.is_strict {
            let logarithm =
                |[log, power]: [Id; 2]| self.real(log, Op::Call(Function::Log2)).map(|[base]| [base, power]);
            if let Some(args) = self.factors(x).find_map(logarithm) {
                return self.call(Function::Pow, &args);
            }
            if let Some(args) =
                self.real(x, LEGACY_PRODUCT).into_iter().flat_map(either_way).find_map(logarithm)
            {
                return self.plain(Op::Helper("pow_legacy"), Kind::Float, &args);
            }
            if let Some([power, scale]) =
                self.factors(x).find(|&[_, scale]| self.is(scale, LOG2_E) || self.is(scale, -LOG2_E))
            {
                let power = if self.is(scale, LOG2_E) { power } else { self.negate(power) };
                return self.call(Function::Exp, &[power]);
            }
        }
        self.call(Function::Exp2, &[x])
    }

    /// A minimum or a maximum, which makes a clamp of the other between constants.
    pub(super) fn extreme(&mut self, function: Function, kind: Kind, x: Id, y: Id) -> Id {
        let (x, y) = if self.graph.word(x).is_some() { (y, x) } else { (x, y) };
        if x == y {
            return x;
        }
        let is_min = function == Function::Min;
        let opposite = Op::Call(if is_min { Function::Max } else { Function::Min });
        if let Some([inner, bound]) = self.graph.operands(x, opposite).filter(|_| self.graph[x].takes == kind)
        {
            let [low, high] = if is_min { [bound, y] } else { [y, bound] };
            let is_ordered = |(low, high): (u32, u32)| match kind {
                Kind::Float => f32::from_bits(low) < f32::from_bits(high),
                Kind::Int => (low as i32) < high as i32,
                _ => low < high,
            };
            if kind == Kind::Float && self.is(low, 0.0) && self.is(high, 1.0) {
                return self.call(Function::Saturate, &[inner]);
            }
            if self.graph.word(low).zip(self.graph.word(high)).is_some_and(is_ordered) {
                return self.plain(Op::Call(Function::Clamp), kind, &[inner, low, high]);
            }
        }
        let opposes = |[x, y]: [Id; 2]| {
            (self.graph[x].takes == Kind::Integer && self.graph.operands(x, Op::Neg) == Some([y]))
                .then_some(y)
        };
        match either_way([x, y]).into_iter().find_map(opposes) {
            Some(number) if kind == Kind::Int && !is_min => {
                self.plain(Op::Call(Function::Abs), kind, &[number])
            }
            _ => self.plain(Op::Call(function), kind, &[x, y]),
        }
    }

    /// A bound that lies between 0 and 1 takes the place of one of them.
    pub(super) fn saturate(&mut self, x: Id) -> Id {
        for (function, side) in [(Function::Max, 1), (Function::Min, 2)] {
            let is_between = |&[_, bound]: &[Id; 2]| {
                self.graph.float(bound).is_some_and(|bound| 0.0 < bound && bound < 1.0)
            };
            if let Some([inner, bound]) = self.real(x, Op::Call(function)).filter(is_between) {
                let mut args = [inner, self.float(0.0), self.float(1.0)];
                args[side] = bound;
                return self.call(Function::Clamp, &args);
            }
        }
        self.call(Function::Saturate, &[x])
    }

    /// The select, if it is a product in which zero times anything is zero.
    pub(super) fn legacy_product(&mut self, condition: Id, accept: Id, reject: Id) -> Option<Id> {
        let (factors, tests) =
            (self.real::<2>(reject, Op::Mul)?, self.graph.operands::<2>(condition, Op::Or)?);
        let is_test = |test: Id, factor: Id| {
            self.real(test, Op::Eq).is_some_and(|[x, zero]| x == factor && self.graph.word(zero) == Some(0))
        };
        let is_match = either_way(tests)
            .into_iter()
            .any(|[first, second]| is_test(first, factors[0]) && is_test(second, factors[1]));
        (is_match && self.graph.word(accept) == Some(0))
            .then(|| self.plain(LEGACY_PRODUCT, Kind::Float, &factors))
    }

    /// Whether the select only keeps a fraction from being rounded up to 1.
    pub(super) fn is_capped_fraction(&self, condition: Id, cap: Id, fraction: Id) -> bool {
        self.graph[fraction].op == Op::Call(Function::Fract)
            && self.is(cap, 1f32.next_down())
            && self.real(condition, Op::Lt) == Some([cap, fraction])
    }

    /// `x - y`, if that is `(a > 0) - (a < 0)`.
    pub(super) fn sign_of_tests(&mut self, x: Id, y: Id) -> Option<Id> {
        let test = |id: Id| {
            let [condition, one, zero] = self.graph.operands(id, Op::Select)?;
            self.real::<2>(condition, Op::Lt).filter(|_| self.is(one, 1.0) && self.is(zero, 0.0))
        };
        let ([zero, number], second) = (test(x)?, test(y)?);
        (self.is(zero, 0.0) && second == [number, zero]).then(|| self.call(Function::Sign, &[number]))
    }

    /// The conversion of `x`, if that is a float's bits clamped to -1 and 1 as an integer.
    pub(super) fn sign_of_bits(&mut self, x: Id) -> Option<Id> {
        let [bits, low, high] =
            self.graph.operands(x, Op::Call(Function::Clamp)).filter(|_| self.graph[x].takes == Kind::Int)?;
        let [number] = self.real(bits, POSITIVE_ZERO).filter(|_| !self.is_strict)?;
        ([low, high].map(|id| self.graph.word(id)) == [Some(u32::MAX), Some(1)])
            .then(|| self.call(Function::Sign, &[number]))
    }

    /// `x >> count` with its sign, if that takes a field out of a word.
    pub(super) fn signed_field(&mut self, x: Id, count: Id) -> Option<Id> {
        let ((word, up), down) = (self.with_constant(x, Op::Shl)?, self.graph.word(count)? & 31);
        let (offset, width) = (down.checked_sub(up).filter(|_| self.dialect != Dialect::GlslEs)?, 32 - down);
        let (word, offset) = match self.with_constant(word, Op::Shr) {
            Some((inner, more)) if offset + more + width <= 32 => (inner, offset + more),
            _ => (word, offset),
        };
        let args = [word, self.word(offset), self.word(width)];
        Some(self.plain(Op::Call(Function::ExtractBits), Kind::Int, &args))
    }

    pub(super) fn integer_sum(&mut self, x: Id, y: Id) -> Id {
        if let Some(axis) =
            either_way([x, y]).into_iter().find_map(|[group, local]| self.global_axis(group, local))
        {
            let port = self.ports.add_global_id(axis);
            let id = self.port(port);
            let size = self.program.interface.workgroup_size[usize::from(axis)];
            self.bits[id.index()].max = self.dialect.max_groups().saturating_mul(size);
            return id;
        }
        // In a sum, a small shift is a stride.
        let [x, y] = [x, y].map(|term| match self.as_multiple(term) {
            Some((base, factor @ 2..=128)) => self.times(base, factor),
            _ => term,
        });
        self.plain(Op::Add, Kind::Integer, &[x, y])
    }

    /// The axis on which `group` is where the workgroup starts, and `local` the place in it.
    fn global_axis(&mut self, group: Id, local: Id) -> Option<u8> {
        use Builtin::*;
        let (group, factor) =
            self.as_multiple(group).filter(|_| self.graph[self.graph.picked(local).0].op.is_leaf())?;
        let size = self.program.interface.workgroup_size;
        let axis = [(GroupX, LocalX), (GroupY, LocalY), (GroupZ, LocalZ)].into_iter().zip(size).position(
            |(ids, extent)| {
                let is_flat = ids.1 == LocalX && size[1..] == [1, 1];
                extent == factor
                    && self.builtin(ids.0) == Some(group)
                    && (self.builtin(ids.1) == Some(local)
                        || is_flat && self.builtin(LocalIndex) == Some(local))
            },
        );
        axis.map(|axis| axis as u8)
    }

    pub(super) fn integer_difference(&mut self, x: Id, y: Id) -> Id {
        if self.graph.word(x) == Some(0) {
            return self.plain(Op::Neg, Kind::Integer, &[y]);
        }
        if let Some((quotient, factor)) = self.as_multiple(y).filter(|&(_, factor)| factor as i32 > 0)
            && self.with_constant(quotient, Op::Div) == Some((x, factor))
        {
            let divisor = self.word(factor);
            let kind = self.graph[quotient].takes;
            return self.divide(
                Op::Rem,
                kind,
                if kind == Kind::Int { "remainder_signed" } else { "remainder" },
                x,
                divisor,
            );
        }
        self.plain(Op::Sub, Kind::Integer, &[x, y])
    }
}
