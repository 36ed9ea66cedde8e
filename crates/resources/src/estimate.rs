//! What a look at the last few operations shows about an integer: its size and its alignment.

use shaderlift_ir::{Builtin, Function, Op, Value};
use smallvec::SmallVec;

/// How many values one question may visit.
const BUDGET: u32 = 96;

struct Walk<'f> {
    function: &'f Function,
    budget: u32,
    /// More zero bits than this need not be shown.
    enough: u32,
    open_phis: SmallVec<[Value; 8]>,
    /// The most that some values are, in this lane and at this time.
    limits: SmallVec<[(Value, u32); 4]>,
}

/// A number that `value` does not exceed in any thread of a workgroup of this size.
pub fn maximum(function: &Function, workgroup: [u32; 3], value: Value) -> u32 {
    Walk::new(function).maximum(workgroup, value)
}

/// The same, in the threads where `guard` holds.
pub fn maximum_where(function: &Function, workgroup: [u32; 3], guard: Value, value: Value) -> u32 {
    if let Some(constant) = function.word(value) {
        return constant;
    }
    let mut walk = Walk::new(function);
    walk.learn(workgroup, guard);
    walk.budget = BUDGET;
    walk.maximum(workgroup, value)
}

/// How many of the lowest bits are zero for certain.
pub fn zero_bits(function: &Function, value: Value) -> u32 {
    Walk::new(function).zero_bits(value, 0)
}

/// Whether that many are. With `trusts`, terms that show nothing count as aligned, so that the
/// answer is no only if the code itself makes those bits.
pub fn is_aligned(function: &Function, value: Value, bits: u32, trusts: bool) -> bool {
    bits == 0
        || Walk { enough: bits, ..Walk::new(function) }.zero_bits(value, if trusts { 32 } else { 0 }) >= bits
}

impl<'f> Walk<'f> {
    fn new(function: &'f Function) -> Self {
        Walk { function, budget: BUDGET, enough: 32, open_phis: SmallVec::new(), limits: SmallVec::new() }
    }

    /// What `value` is made of, while the budget lasts.
    fn visit(&mut self, value: Value) -> Option<(Op, &'f [Value])> {
        self.budget = self.budget.checked_sub(1)?;
        Some((self.function.op(value), self.function.operands(value)))
    }

    /// Notes the comparisons with constants that `guard` is a conjunction of.
    fn learn(&mut self, workgroup: [u32; 3], guard: Value) {
        let Some((op, &[x, y])) = self.visit(guard) else {
            return;
        };
        match (op, self.function.word(y)) {
            (Op::And, _) => [x, y].into_iter().for_each(|part| self.learn(workgroup, part)),
            (Op::IEq, Some(constant)) => self.limits.push((x, constant)),
            (Op::ULt, Some(constant @ 1..)) => self.limits.push((x, constant - 1)),
            (Op::SLt, Some(constant @ 1..)) if self.maximum(workgroup, x) as i32 >= 0 => {
                self.limits.push((x, constant - 1));
            }
            _ => {}
        }
    }

    #[inline(always)]
    fn maximum(&mut self, workgroup: [u32; 3], value: Value) -> u32 {
        match self.function.word(value) {
            Some(constant) => constant,
            None if self.limits.is_empty() => self.maximum_by_operands(workgroup, value),
            None => self.maximum_within_limits(workgroup, value),
        }
    }

    #[inline(never)]
    fn maximum_within_limits(&mut self, workgroup: [u32; 3], value: Value) -> u32 {
        let limit = self.limits.iter().filter(|limit| limit.0 == value).map(|limit| limit.1).min();
        // These read another lane, or an earlier turn of a loop.
        let is_elsewhere = matches!(self.function.op(value), Op::ReadFirst | Op::Shuffle | Op::Phi);
        let set_aside = is_elsewhere.then(|| std::mem::take(&mut self.limits));
        let bound = self.maximum_by_operands(workgroup, value);
        self.limits.extend(set_aside.into_iter().flatten());
        bound.min(limit.unwrap_or(u32::MAX))
    }

    fn maximum_by_operands(&mut self, workgroup: [u32; 3], value: Value) -> u32 {
        use Op::*;
        let (function, inst) = (self.function, self.function.inst(value));
        let Some(budget) = self.budget.checked_sub(1) else { return u32::MAX };
        self.budget = budget;
        let [x, y, z] = inst.args;
        let mut of = |operand: Value| self.maximum(workgroup, operand);
        let count = |operand: Value| function.word(operand).map(|count| count & 31);
        let filled = |bound: u32| u32::MAX.unbounded_shr(bound.leading_zeros());
        match inst.op {
            Undef => 0,
            Op::Builtin => builtin_count(function, workgroup, value).wrapping_sub(1),
            And | UMin => of(y).min(of(x)),
            IAdd | Or | Xor | UMax | Select => {
                let (x, y) = if inst.op == Select { (y, z) } else { (x, y) };
                let first = of(x);
                if first == u32::MAX {
                    return first;
                }
                let second = of(y);
                match inst.op {
                    IAdd => first.saturating_add(second),
                    Or | Xor => first.saturating_add(second).min(filled(first | second)),
                    _ => first.max(second),
                }
            }
            ISub => function.word(x).filter(|&x| of(y) <= x).unwrap_or(u32::MAX),
            IMul => of(x).saturating_mul(of(y)),
            Shl => count(y).map_or(u32::MAX, |count| of(x).saturating_mul(1 << count)),
            Shr => of(x) >> count(y).unwrap_or(0),
            ReadFirst => of(function.read_if_active(value)),
            UDiv | Shuffle => of(x),
            SMin | SMax => {
                let (bound, limit) = (of(x), of(y));
                let signed_cap = function.matches(x, SMin).and_then(|args| function.word(args[1]));
                match (inst.op, bound as i32 >= 0, limit as i32 >= 0) {
                    (SMin, true, true) => bound.min(limit),
                    (SMax, true, true) => bound.max(limit),
                    (SMax, false, true) => {
                        signed_cap.map_or(i32::MAX, |cap| cap as i32).max(limit as i32) as u32
                    }
                    _ => u32::MAX,
                }
            }
            BitCount => 32,
            Phi => self.maximum_of_phi(workgroup, value),
            _ => u32::MAX,
        }
    }

    #[inline(never)]
    fn maximum_of_phi(&mut self, workgroup: [u32; 3], phi: Value) -> u32 {
        let operands = self.function.operands(phi);
        if self.open_phis.contains(&phi) || operands.len() > self.budget as usize {
            return u32::MAX;
        }
        self.open_phis.push(phi);
        let bound = operands.iter().try_fold(0, |bound: u32, &operand| {
            Some(bound.max(self.maximum(workgroup, operand))).filter(|&bound| bound != u32::MAX)
        });
        self.open_phis.pop();
        bound.unwrap_or(u32::MAX)
    }

    /// `opaque` is the answer for a term that shows nothing.
    fn zero_bits(&mut self, value: Value, opaque: u32) -> u32 {
        use Op::*;
        let function = self.function;
        if let Some(constant) = function.word(value) {
            return constant.trailing_zeros();
        }
        let Some((op, operands)) = self.visit(value) else {
            return opaque;
        };
        let bits = match (op, operands) {
            (Undef, _) => 32,
            (Shl, &[_, y])
                if let Some(count) = function.word(y)
                    && count & 31 >= self.enough =>
            {
                count & 31
            }
            (And | IMul, &[_, y])
                if let Some(mask) = function.word(y)
                    && mask.trailing_zeros() >= self.enough =>
            {
                mask.trailing_zeros()
            }
            (IAdd | ISub | Or | Xor | UMin | UMax | SMin | SMax, &[x, y]) | (Select, &[_, x, y]) => {
                self.zero_bits(x, opaque).min(self.zero_bits(y, opaque))
            }
            (And, &[x, y]) => self.zero_bits(x, opaque).max(self.zero_bits(y, 0)),
            (IMul, &[x, y]) if function.word(y).is_some() => self.zero_bits(x, 0) + self.zero_bits(y, 0),
            (IMul, &[x, y]) => self.zero_bits(x, opaque) + self.zero_bits(y, opaque),
            (Shl, &[x, y]) => match function.word(y) {
                Some(count) => self.zero_bits(x, 0) + (count & 31),
                None => self.zero_bits(x, opaque),
            },
            (ReadFirst, _) => self.zero_bits(function.read_if_active(value), opaque),
            (Shuffle, &[x, _]) => self.zero_bits(x, opaque),
            // Whatever a loop adds to it, induction lets it keep the zeros of all its other terms.
            (Phi, _) if self.open_phis.contains(&value) => 32,
            (Phi, _) if operands.len() <= self.budget as usize => {
                self.open_phis.push(value);
                let bits = operands.iter().map(|&operand| self.zero_bits(operand, opaque)).min();
                self.open_phis.pop();
                bits.unwrap_or(opaque)
            }
            _ => opaque,
        };
        bits.min(32)
    }
}

/// How many values a builtin takes, or 0 if that is not known.
fn builtin_count(function: &Function, workgroup: [u32; 3], value: Value) -> u32 {
    match Builtin::ALL[usize::from(function.inst(value).imm)] {
        Builtin::Lane => function.wave_size,
        Builtin::LocalX => workgroup[0],
        Builtin::LocalY => workgroup[1],
        Builtin::LocalZ => workgroup[2],
        Builtin::LocalIndex => workgroup.into_iter().fold(1, u32::saturating_mul),
        _ => 0,
    }
}
