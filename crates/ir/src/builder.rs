//! Appends instructions to a function, folding them and sharing equal ones within a block.

use crate::{Atomic, Block, Builtin, Class, Function, Inst, NO_OFFSET, Op, Terminator, Type, Value};

/// Finds an equal instruction in the current block. Changing the stamp empties it.
struct Seen {
    slots: Vec<(u32, Value)>,
    stamp: u32,
    count: usize,
}

impl Seen {
    #[inline]
    fn slot(&self, function: &Function, inst: Inst) -> usize {
        let [x, y, z] = inst.args.map(|value| u64::from(value.0));
        let key = (x | y << 32) ^ (z << 16 | (inst.op as u64) << 56) ^ u64::from(inst.imm) << 44;
        let mask = self.slots.len() - 1;
        let mut slot = ((key ^ key >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize & mask;
        while self.slots[slot].0 == self.stamp && function.inst(self.slots[slot].1) != inst {
            slot = (slot + 1) & mask;
        }
        slot
    }

    #[inline]
    fn insert(&mut self, function: &Function, slot: usize, value: Value) {
        self.slots[slot] = (self.stamp, value);
        self.count += 1;
        if self.count * 2 > self.slots.len() {
            let larger = vec![(0, value); self.slots.len() * 4];
            for (stamp, value) in std::mem::replace(&mut self.slots, larger) {
                if stamp == self.stamp {
                    let slot = self.slot(function, function.inst(value));
                    self.slots[slot] = (stamp, value);
                }
            }
        }
    }
}

pub struct Builder<'f> {
    pub function: &'f mut Function,
    /// The machine offset that new instructions get.
    pub offset: u32,
    block: Block,
    seen: Seen,
}

macro_rules! constructors {
    ($($name:ident($($operand:ident),+) = $op:ident;)*) => {$(
        #[doc = concat!("See [`Op::", stringify!($op), "`].")]
        #[inline]
        pub fn $name(&mut self, $($operand: Value),+) -> Value {
            self.pure(Op::$op, &[$($operand),+])
        }
    )*};
}

macro_rules! with_constant {
    ($($name:ident = $general:ident;)*) => {$(
        #[inline]
        pub fn $name(&mut self, x: Value, constant: u32) -> Value {
            let constant = self.u32(constant);
            self.$general(x, constant)
        }
    )*};
}

impl<'f> Builder<'f> {
    /// A builder at the end of the entry block.
    pub fn new(function: &'f mut Function) -> Self {
        let seen = Seen { slots: vec![(0, Value::FALSE); 64], stamp: 1, count: 0 };
        Builder { function, offset: NO_OFFSET, block: Block::ENTRY, seen }
    }

    pub fn block(&self) -> Block {
        self.block
    }

    /// Moves to the end of a block, ahead of its terminator.
    pub fn switch_to(&mut self, block: Block) {
        if block != self.block {
            self.block = block;
            self.seen.stamp += 1;
            self.seen.count = 0;
        }
    }

    pub fn terminate(&mut self, terminator: Terminator) {
        self.function.block_mut(self.block).offset = self.offset;
        self.function.terminate(self.block, terminator);
    }

    /// Adds an instruction with inline operands, or finds a value that equals it.
    #[inline]
    pub fn push(&mut self, inst: Inst) -> Value {
        self.place(inst, None)
    }

    /// Like [`Builder::push`], for an instruction that has a value but is in no block.
    #[inline]
    pub(crate) fn reinsert(&mut self, value: Value) -> Value {
        self.place(self.function.inst(value), Some(value))
    }

    fn place(&mut self, inst: Inst, existing: Option<Value>) -> Value {
        let mut slot = None;
        match inst.op.class() {
            Class::Input => return self.function.intern(inst),
            Class::Pure | Class::CrossLane if inst.op != Op::Tuple => {
                if let Some(value) = self.fold(inst) {
                    return value;
                }
                let found = self.seen.slot(self.function, inst);
                if self.seen.slots[found].0 == self.seen.stamp {
                    return self.seen.slots[found].1;
                }
                slot = Some(found);
            }
            _ => {}
        }
        let value = existing.unwrap_or_else(|| self.function.allocate(inst, self.offset));
        self.function.block_mut(self.block).insts.push(value);
        if let Some(slot) = slot {
            self.seen.insert(self.function, slot, value);
        }
        value
    }

    /// Adds an instruction whose operation takes a list.
    pub fn list(&mut self, op: Op, ty: Type, imm: u16, aux: u32, operands: &[Value]) -> Value {
        let value = self.function.allocate(Inst::new(op, ty, imm, &[]).with_aux(aux), self.offset);
        self.function.set_list(value, operands);
        self.function.block_mut(self.block).insts.push(value);
        value
    }

    /// Adds a pure or cross-lane operation that has no immediate.
    #[inline]
    pub fn pure(&mut self, op: Op, operands: &[Value]) -> Value {
        let ty = result_type(self.function, op, operands);
        self.push(Inst::new(op, ty, 0, operands))
    }

    #[inline]
    pub fn bool(&mut self, value: bool) -> Value {
        if value { Value::TRUE } else { Value::FALSE }
    }

    #[inline]
    pub fn u32(&mut self, value: u32) -> Value {
        self.function.intern_constant(Type::B32, value.into())
    }

    pub fn i32(&mut self, value: i32) -> Value {
        self.u32(value as u32)
    }

    pub fn f32(&mut self, value: f32) -> Value {
        self.u32(value.to_bits())
    }

    pub fn f64(&mut self, value: f64) -> Value {
        self.function.intern_constant(Type::B64, value.to_bits())
    }

    /// A `B32` of [`Class::Input`] that `imm` picks, such as [`Op::UserData`] or [`Op::Varying`].
    pub fn input(&mut self, op: Op, imm: u16) -> Value {
        self.function.intern(Inst::new(op, Type::B32, imm, &[]))
    }

    pub fn builtin(&mut self, builtin: Builtin) -> Value {
        let is_bool = matches!(builtin, Builtin::Live | Builtin::FrontFacing);
        let ty = if is_bool { Type::Bool } else { Type::B32 };
        self.function.intern(Inst::new(Op::Builtin, ty, builtin as u16, &[]))
    }

    constructors! {
        select(condition, accept, reject) = Select;
        and(x, y) = And; or(x, y) = Or; xor(x, y) = Xor; not(x) = Not;
        iadd(x, y) = IAdd; isub(x, y) = ISub; imul(x, y) = IMul;
        umul_hi(x, y) = UMulHi; smul_hi(x, y) = SMulHi; udiv(x, y) = UDiv;
        shl(x, count) = Shl; shr(x, count) = Shr; sar(x, count) = Sar;
        umin(x, y) = UMin; umax(x, y) = UMax; smin(x, y) = SMin; smax(x, y) = SMax;
        bit_count(x) = BitCount; bit_reverse(x) = BitReverse; find_lsb(x) = FindLsb; find_msb(x) = FindMsb;
        ieq(x, y) = IEq; ult(x, y) = ULt; slt(x, y) = SLt;
        fadd(x, y) = FAdd; fsub(x, y) = FSub; fmul(x, y) = FMul; fdiv(x, y) = FDiv; ffma(x, y, z) = FFma;
        fneg(x) = FNeg; fabs(x) = FAbs; fmin(x, y) = FMin; fmax(x, y) = FMax; fsaturate(x) = FSaturate;
        floor(x) = Floor; ceil(x) = Ceil; trunc(x) = Trunc; round_even(x) = RoundEven;
        sqrt(x) = Sqrt; rsq(x) = Rsq; ldexp(x, power) = Ldexp;
        feq(x, y) = FEq; flt(x, y) = FLt; fle(x, y) = FLe; fis_nan(x) = FIsNan;
        exp2(x) = Exp2; log2(x) = Log2; sin(x) = Sin; cos(x) = Cos;
        f_to_s(x) = FToS; f_to_u(x) = FToU; s_to_f(x) = SToF; u_to_f(x) = UToF;
        s_to_double(x) = SToDouble; u_to_double(x) = UToDouble;
        f_to_double(x) = FToDouble; double_to_f(x) = DoubleToF;
        half_to_f(x) = HalfToF; f_to_half(x) = FToHalf; f_to_half_rtz(x) = FToHalfRtz;
        pack(low, high) = Pack; low(x) = Low; high(x) = High;
        lane_bit(low, high) = LaneBit; any(x) = Any; quad_any(x) = QuadAny;
        read_first(x, active) = ReadFirst; shuffle(x, lane) = Shuffle; scatter(x, lane, active) = Scatter;
    }

    with_constant! {
        and_imm = and; or_imm = or; xor_imm = xor; iadd_imm = iadd; imul_imm = imul; udiv_imm = udiv;
        shl_imm = shl; shr_imm = shr; sar_imm = sar; umin_imm = umin;
        ieq_imm = ieq; ine_imm = ine; ult_imm = ult;
    }

    pub fn ine(&mut self, x: Value, y: Value) -> Value {
        let equal = self.ieq(x, y);
        self.not(equal)
    }

    pub fn ule(&mut self, x: Value, y: Value) -> Value {
        let above = self.ult(y, x);
        self.not(above)
    }

    pub fn sle(&mut self, x: Value, y: Value) -> Value {
        let above = self.slt(y, x);
        self.not(above)
    }

    pub fn and_not(&mut self, x: Value, y: Value) -> Value {
        let inverse = self.not(y);
        self.and(x, inverse)
    }

    /// 1 or 0.
    pub fn bool_to_word(&mut self, x: Value) -> Value {
        let one = self.u32(1);
        self.select(x, one, Value::ZERO)
    }

    /// `width` bits from bit `first` up, zero-extended. The field is not empty, and fits.
    pub fn field(&mut self, x: Value, first: u32, width: u32) -> Value {
        let shifted = self.shr_imm(x, first);
        if first + width >= 32 { shifted } else { self.and_imm(shifted, (1 << width) - 1) }
    }

    /// The same, sign-extended.
    pub fn signed_field(&mut self, x: Value, first: u32, width: u32) -> Value {
        let raised = self.shl_imm(x, 32 - first - width);
        self.sar_imm(raised, 32 - width)
    }

    /// The low (0) or high (1) half of a ballot.
    pub fn ballot(&mut self, x: Value, half: u16) -> Value {
        self.push(Inst::new(Op::Ballot, Type::B32, half, &[x]))
    }

    pub fn quad_swizzle(&mut self, x: Value, pattern: u8) -> Value {
        self.push(Inst::new(Op::QuadSwizzle, Type::B32, pattern.into(), &[x]))
    }

    pub fn derivative(&mut self, x: Value, kind: crate::Derivative) -> Value {
        self.push(Inst::new(Op::Derivative, Type::B32, kind as u16, &[x]))
    }

    pub fn tuple(&mut self, components: &[Value]) -> Value {
        self.list(Op::Tuple, Type::Tuple, 0, 0, components)
    }

    pub fn extract(&mut self, tuple: Value, component: u16) -> Value {
        self.push(Inst::new(Op::Extract, Type::B32, component, &[tuple]))
    }

    pub fn load(&mut self, resource: u16, guard: Value, index: Value) -> Value {
        self.push(Inst::new(Op::Load, Type::B32, resource, &[guard, index]))
    }

    pub fn store(&mut self, resource: u16, guard: Value, index: Value, value: Value) -> Value {
        self.push(Inst::new(Op::Store, Type::Void, resource, &[guard, index, value]))
    }

    pub fn store_bits(
        &mut self,
        resource: u16,
        guard: Value,
        index: Value,
        value: Value,
        mask: Value,
    ) -> Value {
        self.list(Op::StoreBits, Type::Void, resource, 0, &[guard, index, value, mask])
    }

    /// `values` has one operand, or two where the kind has a second.
    pub fn atomic(
        &mut self,
        kind: Atomic,
        resource: u16,
        guard: Value,
        index: Value,
        values: &[Value],
    ) -> Value {
        let operands = [guard, index, values[0], values[values.len() - 1]];
        let ty = self.function.ty(values[0]);
        self.list(Op::Atomic, ty, resource, kind as u32, &operands[..2 + values.len()])
    }

    pub fn output(&mut self, slot: u16, guard: Value, value: Value) -> Value {
        self.push(Inst::new(Op::Output, Type::Void, slot, &[guard, value]))
    }

    pub fn discard(&mut self, guard: Value) -> Value {
        self.push(Inst::new(Op::Discard, Type::Void, 0, &[guard]))
    }

    pub fn barrier(&mut self, fence: u16) -> Value {
        self.push(Inst::new(Op::Barrier, Type::Void, fence, &[]))
    }
}

/// The type that a pure or cross-lane operation gives.
#[inline]
pub(crate) fn result_type(function: &Function, op: Op, operands: &[Value]) -> Type {
    use Op::*;
    match op {
        IEq | ULt | SLt | ULt64 | SLt64 | FEq | FLt | FLe | FIsNan | LaneBit => Type::Bool,
        FToS | FToU | DoubleToF | Low | High | Ballot | Extract => Type::B32,
        SToDouble | UToDouble | FToDouble | Pack => Type::B64,
        Tuple => Type::Tuple,
        Select => function.ty(operands[1]),
        _ => function.ty(operands[0]),
    }
}
