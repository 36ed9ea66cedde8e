//! How large a word can be, and which of its bits can be set.

use shaderlift_ir::{Builtin, Function, Op, Value};

/// How many operations back a bound looks.
const DEPTH: u32 = 5;
const SIGN: u32 = 1 << 31;

#[derive(Clone, Copy)]
pub(super) struct Bound {
    pub most: u32,
    pub bits: u32,
}

impl Bound {
    const ANY: Bound = Bound { most: u32::MAX, bits: u32::MAX };

    fn new(most: u32, bits: u32) -> Self {
        let bits = bits & u32::MAX.checked_shr(most.leading_zeros()).unwrap_or(0);
        Bound { most: most.min(bits), bits }
    }

    fn up_to(most: u32) -> Self {
        Self::new(most, u32::MAX)
    }

    /// `most` is `None` if the operation may wrap.
    fn multiple(most: Option<u32>, zeros: u32) -> Self {
        Self::new(most.unwrap_or(u32::MAX), u32::MAX.checked_shl(zeros).unwrap_or(0))
    }

    fn either(self, other: Bound) -> Self {
        Self::new(self.most.max(other.most), self.bits | other.bits)
    }

    pub(super) fn is_natural(self) -> bool {
        self.most < SIGN
    }
}

#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub workgroup_size: [u32; 3],
}

impl Bounds {
    pub(super) fn of(self, function: &Function, value: Value) -> Bound {
        self.within(function, value, DEPTH)
    }

    fn builtin(self, builtin: Builtin) -> Bound {
        let [x, y, z] = self.workgroup_size;
        let count = match builtin {
            Builtin::LocalX => x,
            Builtin::LocalY => y,
            Builtin::LocalZ => z,
            Builtin::LocalIndex => x * y * z,
            _ => 0,
        };
        Bound::up_to(count.wrapping_sub(1))
    }

    fn within(self, function: &Function, value: Value, depth: u32) -> Bound {
        let inst = function.inst(value);
        let [x, y, z] = inst.args;
        let of = |operand: Value| self.within(function, operand, depth - 1);
        let count = || function.word(y).map(|count| count & 31);
        match inst.op {
            Op::Const => Bound { most: x.0, bits: x.0 },
            Op::Builtin => self.builtin(Builtin::ALL[usize::from(inst.imm)]),
            Op::FToHalf | Op::FToHalfRtz => Bound::up_to(0xffff),
            Op::BitCount => Bound::up_to(32),
            _ if depth == 0 => Bound::ANY,
            Op::Select => of(y).either(of(z)),
            Op::Shl => count().map_or(Bound::ANY, |count| {
                let x = of(x);
                Bound::new(x.most.saturating_mul(1 << count), x.bits << count)
            }),
            Op::Shr | Op::Sar => match (of(x), count()) {
                (x, _) if inst.op == Op::Sar && !x.is_natural() => Bound::ANY,
                (x, Some(count)) => Bound::new(x.most >> count, x.bits >> count),
                (x, None) => Bound::up_to(x.most),
            },
            Op::UDiv => Bound::up_to(of(x).most / function.word(y).unwrap_or(1).max(1)),
            Op::URem => Bound::up_to(of(x).most.min(of(y).most.saturating_sub(1))),
            Op::And | Op::Or | Op::Xor | Op::IAdd | Op::ISub | Op::IMul => combine(inst.op, of(x), of(y)),
            Op::UMin | Op::UMax | Op::SMin | Op::SMax => combine(inst.op, of(x), of(y)),
            _ => Bound::ANY,
        }
    }
}

fn combine(op: Op, x: Bound, y: Bound) -> Bound {
    let common_zeros = (x.bits | y.bits).trailing_zeros();
    match op {
        Op::And => Bound::new(x.most.min(y.most), x.bits & y.bits),
        Op::Or | Op::Xor => Bound::new(x.most.saturating_add(y.most), x.bits | y.bits),
        Op::IAdd if x.bits & y.bits == 0 => Bound::new(x.most + y.most, x.bits | y.bits),
        Op::IAdd => Bound::multiple(x.most.checked_add(y.most), common_zeros),
        Op::ISub => Bound::multiple(None, common_zeros),
        Op::IMul => {
            Bound::multiple(x.most.checked_mul(y.most), x.bits.trailing_zeros() + y.bits.trailing_zeros())
        }
        Op::UMin => Bound::new(x.most.min(y.most), x.bits | y.bits),
        Op::SMin if x.is_natural() && y.is_natural() => combine(Op::UMin, x, y),
        Op::SMax if x.is_natural() || y.is_natural() => Bound::up_to(x.most.max(y.most).min(SIGN - 1)),
        _ => x.either(y),
    }
}
