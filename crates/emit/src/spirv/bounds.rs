//! A cheap upper bound on an unsigned value, which spares bounds checks and masks.

use shaderlift_ir::{Builtin, Op, Stage, Value};

use super::Emitter;

/// How many operations back the bound looks.
const LOOK_BACK: u32 = 5;

impl Emitter<'_> {
    #[inline]
    pub(super) fn upper_bound(&self, value: Value) -> u32 {
        self.function.word(value).unwrap_or_else(|| self.bound_within(value, LOOK_BACK))
    }

    fn bound_within(&self, value: Value, depth: u32) -> u32 {
        let inst = self.function.inst(value);
        let [x, y, z] = inst.args;
        let of = |operand: Value| self.bound_within(operand, depth - 1);
        match inst.op {
            Op::Const => x.0,
            Op::Undef => 0,
            Op::Builtin if self.stage == Stage::Compute => {
                let [width, height, layers] = self.interface.workgroup_size;
                let count = match Builtin::ALL[usize::from(inst.imm)] {
                    Builtin::LocalX => width,
                    Builtin::LocalY => height,
                    Builtin::LocalZ => layers,
                    Builtin::LocalIndex => width.saturating_mul(height).saturating_mul(layers),
                    _ => 0,
                };
                count.wrapping_sub(1)
            }
            _ if depth == 0 => u32::MAX,
            Op::And | Op::UMin => of(x).min(of(y)),
            Op::Or | Op::Xor => u32::MAX.unbounded_shr((of(x) | of(y)).leading_zeros()),
            Op::Select => of(y).max(of(z)),
            Op::IAdd => match of(x) {
                u32::MAX => u32::MAX,
                bound => bound.saturating_add(of(y)),
            },
            Op::IMul => of(x).saturating_mul(of(y)),
            Op::Shl => {
                self.function.word(y).map_or(u32::MAX, |count| of(x).saturating_mul(1 << (count & 31)))
            }
            Op::Shr => of(x) >> self.function.word(y).map_or(0, |count| count & 31),
            _ => u32::MAX,
        }
    }
}
