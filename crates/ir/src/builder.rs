//! Appends instructions to a function, folding them and sharing equal ones within a block.

use crate::function::Tidiness;
use crate::inst::Record;
use crate::{Atomic, Block, Builtin, Class, Function, Inst, NO_OFFSET, Op, Terminator, Type, Value};

pub struct Builder<'f> {
    pub function: &'f mut Function,
    /// The machine offset that new instructions get.
    pub offset: u32,
    block: Block,
}

macro_rules! constructors {
    ($($name:ident($($operand:ident),+) = $op:ident;)*) => {$(
        #[doc = concat!("See [`Op::", stringify!($op), "`].")]
        pub fn $name(&mut self, $($operand: Value),+) -> Value {
            self.compute(Op::$op, &[$($operand),+])
        }
    )*};
}

macro_rules! with_constant {
    ($($name:ident = $general:ident $(but $identity:expr)?;)*) => {$(
        #[inline]
        pub fn $name(&mut self, x: Value, constant: u32) -> Value {
            $(if constant == $identity && self.function.op(x) != Op::Undef {
                return x;
            })?
            let constant = self.u32(constant);
            self.$general(x, constant)
        }
    )*};
}

impl<'f> Builder<'f> {
    /// A builder at the end of the entry block.
    pub fn new(function: &'f mut Function) -> Self {
        function.seen.clear();
        Builder { function, offset: NO_OFFSET, block: Block::ENTRY }
    }

    pub fn block(&self) -> Block {
        self.block
    }

    /// Moves to the end of a block, ahead of its terminator.
    pub fn switch_to(&mut self, block: Block) {
        if block != self.block {
            self.block = block;
            self.function.seen.clear();
        }
    }

    pub fn terminate(&mut self, terminator: Terminator) {
        self.function.block_mut(self.block).offset = self.offset;
        self.function.terminate(self.block, terminator);
    }

    /// Adds an instruction with inline operands, or finds a value that equals it.
    pub fn push(&mut self, inst: Inst) -> Value {
        match inst.op.class() {
            Class::Input => self.function.intern(inst),
            Class::Pure | Class::CrossLane => self.fold(inst).unwrap_or_else(|| self.share(inst)),
            _ => self.add(inst),
        }
    }

    #[inline(always)]
    fn add(&mut self, inst: Inst) -> Value {
        let value = self.function.allocate_folded(inst, self.offset);
        self.append(value);
        value
    }

    #[inline(always)]
    pub(crate) fn append(&mut self, value: Value) {
        let insts = &mut self.function.blocks[self.block.index()].insts;
        if is_full(insts) {
            self.append_in_new_room(value);
        } else {
            insts.push(value);
        }
    }

    #[inline(always)]
    fn share(&mut self, Inst { op, ty, imm, args: [x, y, z] }: Inst) -> Value {
        self.find_or_add((op, ty, imm), x, y, z)
    }

    /// Every new value comes this way. Its parts arrive in registers and it ends in any call that it
    /// makes, so it needs no frame.
    #[inline(never)]
    fn find_or_add(&mut self, (op, ty, imm): (Op, Type, u16), x: Value, y: Value, z: Value) -> Value {
        let (function, inst) = (&mut *self.function, Inst { op, ty, imm, args: [x, y, z] });
        if is_full(&function.insts) {
            return self.find_or_add_in_new_room((op, ty, imm), x, y, z);
        }
        let value = Value(function.insts.len() as u32);
        function.insts.push(Record { inst, offset: self.offset });
        if !function.seen.insert_at_once(&inst, value) {
            return self.keep_last_if_new();
        }
        self.keep(value, op)
    }

    #[inline(always)]
    fn keep(&mut self, value: Value, op: Op) -> Value {
        let function = &mut *self.function;
        (function.tidiness, function.present[op as usize]) = (Tidiness::Changed, true);
        match function.blocks.get_mut(self.block.index()) {
            Some(block) if !is_full(&block.insts) => block.insts.push(value),
            _ => return self.append_in_new_room(value),
        }
        value
    }

    /// Takes the last instruction back if the block has an equal one.
    #[inline(never)]
    fn keep_last_if_new(&mut self) -> Value {
        let Function { seen, insts, .. } = &mut *self.function;
        let value = Value(insts.len() as u32 - 1);
        let inst = insts[value.index()].inst;
        match seen.find(insts, &inst) {
            Ok(equal) => {
                insts.pop();
                equal
            }
            Err(slot) => {
                seen.insert(insts, slot, value);
                self.keep(value, inst.op)
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn find_or_add_in_new_room(&mut self, head: (Op, Type, u16), x: Value, y: Value, z: Value) -> Value {
        self.function.insts.reserve(1);
        self.find_or_add(head, x, y, z)
    }

    /// Most blocks outgrow the first few sizes that a vector would try.
    #[cold]
    #[inline(never)]
    fn append_in_new_room(&mut self, value: Value) -> Value {
        let insts = &mut self.function.blocks[self.block.index()].insts;
        insts.reserve(32.max(insts.len()));
        insts.push(value);
        value
    }

    /// Makes room in the current block for what a number of machine instructions usually become.
    pub fn reserve(&mut self, instructions: usize) {
        self.function.blocks[self.block.index()].insts.reserve(16 + 3 * instructions);
    }

    /// Like [`Builder::push`], for an instruction that has a value but is in no block.
    #[inline(always)]
    pub(crate) fn reinsert(&mut self, value: Value, may_fold: bool) -> Value {
        let inst = self.function.inst(value);
        if matches!(inst.op.class(), Class::Pure | Class::CrossLane) && inst.op != Op::Tuple {
            if may_fold && let Some(simpler) = self.fold(inst) {
                return simpler;
            }
            match self.function.seen.find(&self.function.insts, &inst) {
                Ok(equal) => return equal,
                Err(slot) => self.function.seen.insert(&self.function.insts, slot, value),
            }
        }
        self.append(value);
        value
    }

    /// Adds an instruction whose operation takes a list.
    #[inline]
    pub fn list(&mut self, op: Op, ty: Type, imm: u16, aux: u32, operands: &[Value]) -> Value {
        let range = [self.function.lists.len(), operands.len()].map(|number| Value(number as u32));
        self.function.lists.extend_from_slice(operands);
        self.add(Inst::new(op, ty, imm, &range).with_aux(aux))
    }

    /// Adds a pure or cross-lane operation that has no immediate.
    #[inline]
    pub fn pure(&mut self, op: Op, operands: &[Value]) -> Value {
        let operand = |index: usize| operands.get(index).copied().unwrap_or(Value::FALSE);
        self.compute_any(op, operand(0), operand(1), operand(2))
    }

    #[inline(never)]
    fn compute_any(&mut self, op: Op, x: Value, y: Value, z: Value) -> Value {
        self.compute(op, &[x, y, z])
    }

    /// Each constructor has a copy, of which only its own operation's rules are left.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn compute(&mut self, op: Op, operands: &[Value]) -> Value {
        let operand = |index: usize| operands.get(index).copied().unwrap_or(Value::FALSE);
        let (x, y, z) = (operand(0), operand(1), operand(2));
        if op.is_neutral(y) && self.function.op(x) != Op::Undef {
            return x;
        }
        let commutes = matches!(op, Op::And | Op::Or | Op::Xor | Op::IAdd);
        if commutes && op.is_neutral(x) && self.function.op(y) != Op::Undef {
            return y;
        }
        if op == Op::Not && x <= Value::ONES {
            return Value(x.0 ^ 1);
        }
        let inst = Inst { op, ty: result_type(self.function, op, &[x, y]), imm: 0, args: [x, y, z] };
        match self.fold(inst) {
            Some(simpler) => simpler,
            None => self.share(inst),
        }
    }

    #[inline]
    pub fn bool(&mut self, value: bool) -> Value {
        if value { Value::TRUE } else { Value::FALSE }
    }

    #[inline]
    pub fn u32(&mut self, value: u32) -> Value {
        self.function.intern_word(value)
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
        and_imm = and but u32::MAX; or_imm = or but 0; xor_imm = xor but 0; iadd_imm = iadd but 0;
        imul_imm = imul but 1; udiv_imm = udiv but 1;
        shl_imm = shl but 0; shr_imm = shr but 0; sar_imm = sar but 0; umin_imm = umin;
        ieq_imm = ieq; ine_imm = ine; ult_imm = ult;
    }

    /// See [`Op::Select`].
    #[inline]
    pub fn select(&mut self, condition: Value, accept: Value, reject: Value) -> Value {
        if condition == Value::TRUE { accept } else { self.choose(condition, accept, reject) }
    }

    #[inline(never)]
    fn choose(&mut self, condition: Value, accept: Value, mut reject: Value) -> Value {
        // A register that is written under a mask comes this way, and was last written under the same.
        let (test, first, mut second) =
            (self.function.op(condition), self.function.inst(accept), self.function.inst(reject));
        if second.op == Op::Select && second.args[0] == condition && accept != reject {
            (reject, second) = (second.args[2], self.function.inst(second.args[2]));
        }
        let is_plain = |arm: Inst| arm.op != Op::Undef && (arm.op != Op::Select || arm.args[0] != condition);
        let may_fold = matches!(test, Op::Const | Op::Not) || first.ty == Type::Bool || accept == reject;
        if may_fold || !is_plain(first) || !is_plain(second) {
            return self.compute_any(Op::Select, condition, accept, reject);
        }
        self.find_or_add((Op::Select, first.ty, 0), condition, accept, reject)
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
        if x == Value::FALSE {
            return Value::ZERO;
        }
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
        match *components {
            // Copying lengths that are known needs no call.
            [] => self.list(Op::Tuple, Type::Tuple, 0, 0, &[]),
            [only] => self.list(Op::Tuple, Type::Tuple, 0, 0, &[only]),
            _ => self.list(Op::Tuple, Type::Tuple, 0, 0, components),
        }
    }

    pub fn extract(&mut self, tuple: Value, component: u16) -> Value {
        let inst = Inst::new(Op::Extract, Type::B32, component, &[tuple]);
        match self.function.op(tuple) {
            Op::Tuple | Op::Undef => self.push(inst),
            _ => self.share(inst),
        }
    }

    pub fn load(&mut self, resource: u16, guard: Value, index: Value) -> Value {
        self.add(Inst::new(Op::Load, Type::B32, resource, &[guard, index]))
    }

    pub fn store(&mut self, resource: u16, guard: Value, index: Value, value: Value) -> Value {
        self.add(Inst::new(Op::Store, Type::Void, resource, &[guard, index, value]))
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
        self.add(Inst::new(Op::Output, Type::Void, slot, &[guard, value]))
    }

    pub fn discard(&mut self, guard: Value) -> Value {
        self.add(Inst::new(Op::Discard, Type::Void, 0, &[guard]))
    }

    pub fn barrier(&mut self, fence: u16) -> Value {
        self.add(Inst::new(Op::Barrier, Type::Void, fence, &[]))
    }
}

#[inline(always)]
fn is_full<T>(list: &Vec<T>) -> bool {
    list.len() == list.capacity()
}

/// The type that a pure or cross-lane operation gives.
#[inline(always)]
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
