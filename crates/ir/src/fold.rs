//! The local identities that the builder applies to every new instruction.
//!
//! Each rule looks a fixed depth into its operands and gives something smaller, so folding ends.

use crate::{Builder, Class, Inst, Op, Type, Value, eval};

impl Builder<'_> {
    /// A simpler value for a pure or cross-lane instruction, if there is one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn fold(&mut self, inst: Inst) -> Option<Value> {
        use Op::*;
        let [x, y, z] = inst.args;
        if inst.op == Select {
            return self.fold_select(x, y, z);
        }
        let (arity, first) = (inst.op.arity(), self.function.op(x));
        let second = if arity == Some(1) { Const } else { self.function.op(y) };
        match inst.op {
            Extract if first > Undef => self.fold_extract(x, inst.imm),
            _ if first == Const && second == Const && matches!(arity, Some(1 | 2)) => self.evaluate(inst),
            _ if first == Undef || second == Undef => self.fold_constants(inst),
            _ if arity == Some(3) && (first == Const || self.function.op(z) == Undef) => {
                self.fold_constants(inst)
            }
            And | Or | Xor | IAdd | IMul | IEq | UMin | UMax | SMin | SMax if first == Const => {
                Some(self.pure(inst.op, &[y, x]))
            }
            And | Or | Xor => self.fold_bitwise(inst.op, inst.ty, x, y),
            Not => self.fold_not(x),
            IAdd | IMul | UDiv if second != Const => None,
            UMulHi | Shl | Shr | Sar if second != Const && x != Value::ZERO => None,
            Shl | Sar if second == Const && (1..32).contains(&self.function.inst(y).args[0].0) => None,
            IAdd | ISub | IMul | UMulHi | UDiv | Shl | Shr | Sar | UMin | UMax | SMin | SMax => {
                self.fold_arithmetic(inst.op, x, y)
            }
            IEq | ULt | SLt => self.fold_comparison(inst.op, x, y),
            FNeg => Some(self.function.matches(x, FNeg)?[0]),
            FAbs if matches!(first, FNeg | FAbs) => Some(self.fabs(self.function.inst(x).args[0])),
            Low => Some(self.function.matches(x, Pack)?[0]),
            High => Some(self.function.matches(x, Pack)?[1]),
            Pack => {
                let whole = self.function.matches(x, Low)?[0];
                (self.function.matches(y, High)?[0] == whole).then_some(whole)
            }
            LaneBit => self.fold_lane_bit(x, y),
            _ if inst.op.class() == Class::CrossLane => self.fold_across_lanes(inst),
            _ => None,
        }
    }

    #[inline(always)]
    pub(crate) fn fold_extract(&self, tuple: Value, component: u16) -> Option<Value> {
        self.function.matches(tuple, Op::Tuple)?;
        self.function.operands(tuple).get(usize::from(component)).copied()
    }

    /// For an instruction whose operands are all constants.
    #[inline(never)]
    fn evaluate(&mut self, inst: Inst) -> Option<Value> {
        let [x, y, z] = inst.args;
        match inst.op {
            Op::LaneBit => return self.fold_lane_bit(x, y),
            op if op.class() != Class::Pure => return self.fold_across_lanes(inst),
            _ => {}
        }
        let bits = |operand: Value| {
            let [low, high, _] = self.function.inst(operand).args;
            u64::from(low.0) | u64::from(high.0) << 32
        };
        let third = if inst.op.arity() == Some(3) { bits(z) } else { 0 };
        let result = eval::apply(inst.op, self.function.ty(x), [bits(x), bits(y), third])?;
        Some(self.function.intern_constant(inst.ty, result))
    }

    #[inline(never)]
    fn fold_constants(&mut self, inst: Inst) -> Option<Value> {
        let mut are_constant = true;
        for (position, &operand) in inst.args[..inst.op.arity()?].iter().enumerate() {
            match self.function.op(operand) {
                Op::Const => {}
                Op::Undef if inst.op == Op::Extract => return Some(self.function.undef(Type::B32)),
                Op::Undef => {
                    let mut defined = inst;
                    defined.args[position] = self.function.intern_constant(self.function.ty(operand), 0);
                    return Some(self.push(defined));
                }
                _ => are_constant = false,
            }
        }
        if are_constant { self.evaluate(inst) } else { None }
    }

    #[inline(never)]
    fn fold_across_lanes(&mut self, inst: Inst) -> Option<Value> {
        use Op::*;
        let [x, y, _] = inst.args;
        match inst.op {
            Ballot if inst.imm == 1 && self.function.wave_size == 32 => Some(Value::ZERO),
            Ballot if self.function.branches_per_lane => (x == Value::FALSE).then_some(Value::ZERO),
            Ballot if self.function.op(x) == LaneBit => {
                let half = self.function.inst(x).args[usize::from(inst.imm)];
                matches!(self.function.op(half), Const | Ballot).then_some(half)
            }
            Ballot => self.function.word(x).map(|bit| if bit == 0 { Value::ZERO } else { Value::ONES }),
            Any | QuadAny | ReadFirst | QuadSwizzle if self.function.op(x) == Const => Some(x),
            QuadAny if self.function.op(x) == QuadAny => Some(x),
            QuadSwizzle if inst.imm == 0b11_10_01_00 => Some(x),
            Shuffle
                if matches!(self.function.op(x), Const | Undef)
                    || self.function.is_builtin(y, crate::Builtin::Lane) =>
            {
                Some(x)
            }
            _ => None,
        }
    }

    #[inline]
    fn fold_select(&mut self, condition: Value, accept: Value, reject: Value) -> Option<Value> {
        if condition == Value::TRUE || accept == reject || self.function.op(reject) == Op::Undef {
            return Some(if condition == Value::FALSE { reject } else { accept });
        }
        if condition == Value::FALSE || self.function.op(accept) == Op::Undef {
            return Some(reject);
        }
        if let Some([inner, ..]) = self.function.matches(condition, Op::Not) {
            return Some(self.select(inner, reject, accept));
        }
        let arms =
            |value: Value| self.function.matches(value, Op::Select).filter(|args| args[0] == condition);
        if let Some([_, _, older]) = arms(reject) {
            return Some(self.select(condition, accept, older));
        }
        if let Some([_, newer, _]) = arms(accept) {
            return Some(self.select(condition, newer, reject));
        }
        match (accept, reject) {
            (Value::TRUE, _) => Some(self.or(condition, reject)),
            (_, Value::FALSE) => Some(self.and(condition, accept)),
            (Value::FALSE, _) => Some(self.and_not(reject, condition)),
            (_, Value::TRUE) => {
                let inverse = self.not(condition);
                Some(self.or(inverse, accept))
            }
            _ => None,
        }
    }

    fn fold_not(&mut self, x: Value) -> Option<Value> {
        let inner = self.function.inst(x);
        match inner.op {
            Op::Not => Some(inner.args[0]),
            Op::Ballot if !self.function.branches_per_lane => {
                let inverse = self.not(inner.args[0]);
                Some(self.ballot(inverse, inner.imm))
            }
            _ => None,
        }
    }

    #[inline(never)]
    fn fold_bitwise(&mut self, op: Op, ty: Type, x: Value, y: Value) -> Option<Value> {
        let (none, all) =
            if ty == Type::Bool { (Value::FALSE, Value::TRUE) } else { (Value::ZERO, Value::ONES) };
        let complements = self.function.are_complements(x, y);
        match op {
            Op::And if y == none || complements => return Some(none),
            Op::Or if y == all => return Some(all),
            Op::Or | Op::Xor if complements => return Some(all),
            Op::And if y == all || x == y => return Some(x),
            Op::Or if y == none || x == y => return Some(x),
            Op::Xor if y == none => return Some(x),
            Op::Xor if x == y => return Some(none),
            Op::Xor if y == all => return Some(self.not(x)),
            Op::Xor if let Some(other) = self.without_term(x, y).or_else(|| self.without_term(y, x)) => {
                return Some(other);
            }
            _ => {}
        }
        if ty == Type::Bool {
            let (stronger, weaker) = if self.function.implies(x, y) {
                (x, y)
            } else {
                self.function.implies(y, x).then_some((y, x))?
            };
            return Some(match op {
                Op::And => stronger,
                Op::Or => weaker,
                _ => self.and_not(weaker, stronger),
            });
        }
        let (left, right) = (self.function.inst(x), self.function.inst(y));
        let are_ballots = left.op == Op::Ballot && right.op == Op::Ballot && left.imm == right.imm;
        if are_ballots && !self.function.branches_per_lane {
            let bit = self.pure(op, &[left.args[0], right.args[0]]);
            return Some(self.ballot(bit, left.imm));
        }
        let mask = self.function.word(y)?;
        if left.op == op && self.function.op(left.args[1]) == Op::Const {
            let combined = self.pure(op, &[left.args[1], y]);
            return Some(self.pure(op, &[left.args[0], combined]));
        }
        if op != Op::And {
            return None;
        }
        let possible = self.possible_bits(x);
        if possible & mask == 0 {
            return Some(Value::ZERO);
        }
        if left.op == Op::Or {
            let [a, b, _] = left.args;
            for (kept, dropped) in [(a, b), (b, a)] {
                if self.possible_bits(dropped) & mask == 0 && self.function.op(kept) != Op::Or {
                    return Some(self.and(kept, y));
                }
            }
        }
        (possible & !mask == 0).then_some(x)
    }

    /// The other operand of an `Xor` that has `term`. Compilers swap two registers with three of those.
    fn without_term(&self, sum: Value, term: Value) -> Option<Value> {
        let [x, y, _] = self.function.matches(sum, Op::Xor)?;
        if y == term { Some(x) } else { (x == term).then_some(y) }
    }

    /// The bits that can be set in a `B32`, judging by the last few operations that made it.
    pub fn possible_bits(&self, value: Value) -> u32 {
        self.possible_bits_within(value, 3)
    }

    #[inline(always)]
    fn possible_bits_within(&self, value: Value, depth: u32) -> u32 {
        use Op::*;
        let inst = &self.function.insts[value.index()].inst;
        match inst.op {
            Const => inst.args[0].0,
            FToHalf | FToHalfRtz => 0xffff,
            BitCount => 63,
            Op::Builtin if inst.imm == crate::Builtin::Lane as u16 => self.function.wave_size - 1,
            And | Or | Xor | Select | Shl | Shr | IAdd | ISub | IMul if depth > 0 => {
                self.possible_bits_of_result(inst, depth - 1)
            }
            _ => u32::MAX,
        }
    }

    fn possible_bits_of_result(&self, inst: &Inst, depth: u32) -> u32 {
        let [x, y, z] = inst.args;
        let from_bit = |lowest: u32| u32::MAX.unbounded_shl(lowest);
        let (x, y) = if inst.op == Op::Select { (y, z) } else { (x, y) };
        let right = self.possible_bits_within(y, depth);
        match inst.op {
            Op::Shl | Op::Shr if self.function.op(y) != Op::Const => return u32::MAX,
            Op::IAdd | Op::ISub if right & 1 != 0 => return u32::MAX,
            _ => {}
        }
        let left = self.possible_bits_within(x, depth);
        match inst.op {
            Op::And => left & right,
            Op::Shl => left << (right & 31),
            Op::Shr => left >> (right & 31),
            Op::IAdd | Op::ISub => from_bit((left | right).trailing_zeros()),
            Op::IMul => from_bit(left.trailing_zeros() + right.trailing_zeros()),
            _ => left | right,
        }
    }

    #[inline(never)]
    fn fold_arithmetic(&mut self, op: Op, x: Value, y: Value) -> Option<Value> {
        use Op::*;
        match op {
            ISub if x == y => return Some(Value::ZERO),
            UMin | UMax | SMin | SMax if x == y => return Some(x),
            Shl | Shr | Sar | UMulHi if x == Value::ZERO => return Some(x),
            _ => {}
        }
        let constant = self.function.word(y)?;
        let inner = self.function.inst(x);
        let inner_constant =
            if inner.op.arity() == Some(2) { self.function.word(inner.args[1]) } else { None };
        match (op, inner.op, inner_constant) {
            (Shl | Shr | Sar, ..) if constant > 31 => {
                let count = self.u32(constant & 31);
                Some(self.pure(op, &[x, count]))
            }
            (IAdd | ISub | Shl | Shr | Sar | UMax, ..) if constant == 0 => Some(x),
            (IMul | UMulHi | UMin, ..) if constant == 0 => Some(y),
            (IMul | UDiv, ..) if constant == 1 => Some(x),
            (UDiv, ..) if constant.is_power_of_two() => Some(self.shr_imm(x, constant.trailing_zeros())),
            (UMin, ..) if self.possible_bits(x) <= constant => Some(x),
            (IAdd, IAdd, Some(first)) if self.function.op(inner.args[0]) != IAdd => {
                Some(self.iadd_imm(inner.args[0], first.wrapping_add(constant)))
            }
            (Shr, Shl, Some(first)) if first == constant => {
                Some(self.and_imm(inner.args[0], u32::MAX >> constant))
            }
            (Shr, And | Or | Xor | Select | Shr | FToHalf | FToHalfRtz | BitCount | Builtin, _)
                if self.possible_bits(x) >> constant == 0 =>
            {
                Some(Value::ZERO)
            }
            _ => None,
        }
    }

    #[inline(never)]
    fn fold_comparison(&mut self, op: Op, x: Value, y: Value) -> Option<Value> {
        if x == y {
            return Some(self.bool(op == Op::IEq));
        }
        let is_constant = |value: Value| self.function.op(value) == Op::Const;
        let choice = |value: Value| {
            self.function
                .matches(value, Op::Select)
                .filter(|args| is_constant(args[1]) && is_constant(args[2]))
        };
        let (condition, accept, reject) = match (choice(x), choice(y)) {
            (Some([condition, a, b]), _) if is_constant(y) => (condition, [a, y], [b, y]),
            (_, Some([condition, a, b])) if is_constant(x) => (condition, [x, a], [x, b]),
            _ if op == Op::ULt && self.possible_bits(x) < self.function.word(y)? => {
                return Some(Value::TRUE);
            }
            _ => return (op == Op::ULt && y == Value::ZERO).then_some(Value::FALSE),
        };
        let (accept, reject) = (self.pure(op, &accept), self.pure(op, &reject));
        Some(self.select(condition, accept, reject))
    }

    fn fold_lane_bit(&mut self, low: Value, high: Value) -> Option<Value> {
        let bit = |value: Value, half: u16| match value {
            Value::ZERO => Some(Value::FALSE),
            Value::ONES => Some(Value::TRUE),
            _ => self
                .function
                .matches(value, Op::Ballot)
                .filter(|_| self.function.inst(value).imm == half)
                .map(|args| args[0]),
        };
        let found = bit(low, 0)?;
        (self.function.wave_size == 32 || bit(high, 1) == Some(found)).then_some(found)
    }
}
