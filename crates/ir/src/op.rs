//! The operations of the IR, and what each means.

/// How an operation relates to the world outside its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Has no operands and one value for a whole invocation. It belongs to no block.
    Input,
    /// A function of this lane's operands.
    Pure,
    /// A function of the operands of other lanes too.
    CrossLane,
    /// Reads memory. Operand 0 is a guard; where it is false the result is unspecified.
    Read,
    /// Changes something. Operand 0 is a guard; where it is false nothing happens.
    Effect,
    /// Phis, variables and synchronization, which stay where they are.
    Control,
}

const LIST: u8 = u8::MAX;

macro_rules! operations {
    ($($(#[$doc:meta])* $op:ident $name:literal $class:ident $arity:expr;)*) => {
        /// An operation. Integer operations are 32 bits wide and wrap. Float operations take
        /// `B32` as binary32 and, where marked *wide*, `B64` as binary64.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Op { $($(#[$doc])* $op,)* }

        impl Op {
            /// Every operation.
            pub const ALL: &[Op] = &[$(Op::$op,)*];

            /// The name in the text form.
            pub const fn name(self) -> &'static str {
                match self { $(Op::$op => $name,)* }
            }

            /// A row for every byte, so that reading one needs no bounds check.
            const TRAITS: &[(Class, u8); 256] = &{
                let mut rows = [(Class::Control, 0); 256];
                $(rows[Op::$op as usize] = (Class::$class, $arity);)*
                rows
            };

            #[inline(always)]
            pub const fn class(self) -> Class {
                Self::TRAITS[self as usize].0
            }

            /// The number of operands, or `None` for an operation that takes a list.
            #[inline(always)]
            pub const fn arity(self) -> Option<usize> {
                let arity = Self::TRAITS[self as usize].1;
                if arity > 3 { None } else { Some(arity as usize) }
            }
        }
    };
}

operations! {
    /// A constant; see [`Function::constant`](crate::Function::constant).
    Const "const" Input 0;
    /// Any value. A select or phi may drop it; anything else reads it as zero.
    Undef "undef" Input 0;
    /// What the [`Variables`](crate::Variables) entry `aux` held on entry. Front ends replace it.
    Argument "argument" Input 0;
    /// Word `imm` of the guest's user data. Front ends replace it.
    UserData "user_data" Input 0;
    /// The low (`imm` 0) or high (1) half of the code's guest address. Front ends replace it.
    CodeAddress "code_address" Input 0;
    /// The [`Builtin`] numbered `imm`.
    Builtin "builtin" Input 0;
    /// Entry `imm` of [`Interface::inputs`](crate::Interface::inputs).
    Varying "varying" Input 0;
    /// The length in words of the buffer that is resource `imm`.
    Length "length" Input 0;

    /// One operand for each predecessor of the block, in their order.
    Phi "phi" Control LIST;
    /// `(condition, if true, if false)`, of any type but a tuple.
    Select "select" Pure 3;
    /// Gathers `B32` values, to stand in for an operation with several results. It folds away.
    Tuple "tuple" Pure LIST;
    /// Component `imm` of a tuple.
    Extract "extract" Pure 1;

    /// On `Bool` or `B32`, as are the next three.
    And "and" Pure 2;
    Or "or" Pure 2;
    Xor "xor" Pure 2;
    Not "not" Pure 1;

    IAdd "iadd" Pure 2;
    ISub "isub" Pure 2;
    IMul "imul" Pure 2;
    UMulHi "umul_hi" Pure 2;
    SMulHi "smul_hi" Pure 2;
    /// Division by zero gives the dividend.
    UDiv "udiv" Pure 2;
    /// Shifts use the low five bits of the count.
    Shl "shl" Pure 2;
    Shr "shr" Pure 2;
    Sar "sar" Pure 2;
    UMin "umin" Pure 2;
    UMax "umax" Pure 2;
    SMin "smin" Pure 2;
    SMax "smax" Pure 2;
    BitCount "bit_count" Pure 1;
    BitReverse "bit_reverse" Pure 1;
    /// The number of the lowest set bit, or all ones for zero.
    FindLsb "find_lsb" Pure 1;
    /// The number of the highest set bit, or all ones for zero.
    FindMsb "find_msb" Pure 1;
    IEq "ieq" Pure 2;
    ULt "ult" Pure 2;
    SLt "slt" Pure 2;

    /// Wide, as is everything down to `FIsNan`.
    FAdd "fadd" Pure 2;
    FSub "fsub" Pure 2;
    FMul "fmul" Pure 2;
    FDiv "fdiv" Pure 2;
    FFma "ffma" Pure 3;
    FNeg "fneg" Pure 1;
    FAbs "fabs" Pure 1;
    /// With one NaN operand, the other operand; so too `FMax`.
    FMin "fmin" Pure 2;
    FMax "fmax" Pure 2;
    /// Clamps to 0..1; NaN gives 0.
    FSaturate "fsaturate" Pure 1;
    Floor "floor" Pure 1;
    Ceil "ceil" Pure 1;
    Trunc "trunc" Pure 1;
    RoundEven "round_even" Pure 1;
    Sqrt "sqrt" Pure 1;
    /// One over the square root.
    Rsq "rsq" Pure 1;
    /// `(x, n)`: x times two to any signed `B32` power.
    Ldexp "ldexp" Pure 2;
    /// Comparisons are ordered: false if either operand is NaN.
    FEq "feq" Pure 2;
    FLt "flt" Pure 2;
    FLe "fle" Pure 2;
    FIsNan "fis_nan" Pure 1;
    Exp2 "exp2" Pure 1;
    Log2 "log2" Pure 1;
    /// In radians, as is `Cos`.
    Sin "sin" Pure 1;
    Cos "cos" Pure 1;

    /// A float of either width to a 32-bit integer, truncating and saturating; NaN gives 0.
    FToS "f_to_s" Pure 1;
    FToU "f_to_u" Pure 1;
    /// A 32-bit integer to binary32.
    SToF "s_to_f" Pure 1;
    UToF "u_to_f" Pure 1;
    /// A 32-bit integer to binary64.
    SToDouble "s_to_double" Pure 1;
    UToDouble "u_to_double" Pure 1;
    FToDouble "f_to_double" Pure 1;
    DoubleToF "double_to_f" Pure 1;
    /// The binary16 in the low half of the operand, to binary32.
    HalfToF "half_to_f" Pure 1;
    /// Binary32 to binary16 in the low half, rounding to nearest even; the high half is zero.
    FToHalf "f_to_half" Pure 1;
    /// The same, rounding towards zero.
    FToHalfRtz "f_to_half_rtz" Pure 1;
    /// `(low, high)` to `B64`.
    Pack "pack" Pure 2;
    Low "low" Pure 1;
    High "high" Pure 1;

    /// Readable output only, as is everything down to `SLt64`. Rounds towards zero; division by
    /// zero and overflow give the dividend.
    SDiv "sdiv" Pure 2;
    /// The remainder of `UDiv` or `SDiv`, but zero for division by zero.
    URem "urem" Pure 2;
    SRem "srem" Pure 2;
    /// On `B64` integers.
    IAdd64 "iadd64" Pure 2;
    ISub64 "isub64" Pure 2;
    IMul64 "imul64" Pure 2;
    /// These shifts use the low six bits of a `B32` count.
    Shl64 "shl64" Pure 2;
    Shr64 "shr64" Pure 2;
    Sar64 "sar64" Pure 2;
    ULt64 "ult64" Pure 2;
    SLt64 "slt64" Pure 2;

    /// `(low, high)`: this lane's bit of a 64-bit mask. With 32 lanes, `high` is zero.
    LaneBit "lane_bit" Pure 2;
    /// The low (`imm` 0) or high (1) half of the mask of the lanes whose operand is true.
    Ballot "ballot" CrossLane 1;
    /// Whether the operand is true in any lane of the wave.
    Any "any" CrossLane 1;
    /// Whether the operand is true in any lane of this lane's quad.
    QuadAny "quad_any" CrossLane 1;
    /// `(x, active)`: x in the first lane where `active`, or in lane 0 if there is none.
    ReadFirst "read_first" CrossLane 2;
    /// `(x, lane)`: the `B32` x in that lane, modulo the wave's size.
    Shuffle "shuffle" CrossLane 2;
    /// Lane n of a quad reads the `B32` operand in the quad's lane `imm >> 2n & 3`.
    QuadSwizzle "quad_swizzle" CrossLane 1;
    /// `(x, lane, active)`: what the highest active lane that names this lane sent, or zero.
    Scatter "scatter" CrossLane 3;
    /// The [`Derivative`] numbered `imm`, of a binary32.
    Derivative "derivative" CrossLane 1;

    /// `(guard, index)`: a word of resource `imm`; zero past its end.
    Load "load" Read 2;
    /// `(guard, index, value)`: writes a word of resource `imm`; nothing past its end.
    Store "store" Effect 3;
    /// `(guard, index, value, mask)`: writes the masked bits of a word. Other invocations may be
    /// writing its other bits.
    StoreBits "store_bits" Effect LIST;
    /// `(guard, index, value, [second])`: the [`Atomic`] numbered `aux` on resource `imm`. Gives
    /// the old value, or zero past the end. A `B64` value spans two words from an even index.
    Atomic "atomic" Effect LIST;
    /// `(guard, operands...)`: the [`ImageAccess`](crate::ImageAccess) numbered `aux`. Gives a
    /// tuple of four.
    ImageRead "image_read" Read LIST;
    /// The same, for stores (no result) and atomics (`B32`).
    ImageWrite "image_write" Effect LIST;
    /// `(guard, operands...)`: a read that only its front end understands, through `imm` and
    /// `aux`, and replaces once descriptors are traced. Gives a tuple.
    PendingRead "pending_read" Read LIST;
    /// The same, for an access that has an effect.
    PendingWrite "pending_write" Effect LIST;
    /// `(guard, value)`: sets entry `imm` of [`Interface::outputs`](crate::Interface::outputs).
    Output "output" Effect 2;
    /// `(guard)`: drops the fragment. Nothing but the return may follow.
    Discard "discard" Effect 1;
    /// Waits for the workgroup, and orders the memory in the [`Fence`] bits `imm`.
    Barrier "barrier" Control 0;

    /// Trees only: the value of variable `aux`.
    Get "get" Control 0;
    /// Trees only: assigns to variable `aux`.
    Set "set" Control 1;
    /// Trees only: whether the operand is true anywhere in the workgroup. It is a barrier, and
    /// its result may steer control flow that holds barriers.
    GroupAny "group_any" Control 1;
}

/// A flag for each operation.
pub(crate) type OpSet = [bool; 128];

#[inline]
pub(crate) fn set_of(ops: &[Op]) -> OpSet {
    let mut set = [false; _];
    ops.iter().for_each(|&op| set[op as usize] = true);
    set
}

impl Op {
    /// Those of [`Class::CrossLane`], which are numbered in a row.
    pub const CROSS_LANE: &[Op] = Op::ALL.split_at(Op::Load as usize).0.split_at(Op::Ballot as usize).1;

    /// Whether all three of an instruction's `args` are values, some perhaps [`Value::FALSE`](crate::Value::FALSE).
    #[inline(always)]
    pub const fn has_only_operands(self) -> bool {
        matches!(self.class(), Class::Pure | Class::CrossLane | Class::Read | Class::Effect)
            && self.arity().is_some()
    }

    /// Whether an instruction is needed even if nothing uses its result.
    #[inline]
    pub const fn is_root(self) -> bool {
        matches!(self.class(), Class::Effect | Class::Control)
    }

    /// Whether an operand leaves the other as it is, if it comes second.
    #[inline(always)]
    pub(crate) fn is_neutral(self, operand: crate::Value) -> bool {
        use crate::Value;
        match self {
            Op::And => operand == Value::TRUE || operand == Value::ONES,
            Op::Or | Op::Xor => operand == Value::FALSE || operand == Value::ZERO,
            Op::IAdd | Op::ISub | Op::Shl | Op::Shr | Op::Sar => operand == Value::ZERO,
            _ => false,
        }
    }

    /// Whether operand 0 is a guard.
    #[inline]
    pub const fn is_guarded(self) -> bool {
        matches!(self.class(), Class::Read | Class::Effect)
    }
}

macro_rules! numbered {
    ($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $name { $($(#[$doc])* $variant,)* }

        impl $name {
            /// Every variant, each at the index that is its number.
            pub const ALL: &[$name] = &[$($name::$variant,)*];
        }
    };
}

numbered! {
    /// A value that the pipeline gives each invocation. It is `B32` unless it says otherwise.
    Builtin {
        /// Wave form only: this lane's number.
        Lane,
        /// Wave form only, `Bool`: false in the lanes that pad a workgroup to whole waves.
        Live,
        LocalX,
        LocalY,
        LocalZ,
        /// The invocation's number in its workgroup, x first. Waves fill in this order.
        LocalIndex,
        GroupX,
        GroupY,
        GroupZ,
        /// The number of the host's subgroup in its workgroup.
        Subgroup,
        /// The invocation's number in the host's subgroup.
        SubgroupLane,
        VertexIndex,
        InstanceIndex,
        /// Window coordinates as floats, with pixel centres at one half.
        FragX,
        FragY,
        FragZ,
        /// The reciprocal of clip w.
        FragW,
        /// `Bool`.
        FrontFacing,
        SampleIndex,
        SampleMask,
        PrimitiveIndex,
    }
}

numbered! {
    /// What an atomic operation leaves in memory, from the old value and its operands.
    Atomic {
        Swap,
        /// The value, if the old value equals the second operand.
        CompareSwap,
        /// The same, comparing as floats.
        FCompareSwap,
        Add,
        Sub,
        /// The value minus the old value.
        ReverseSub,
        /// The difference, or zero if that would be negative.
        SubSaturate,
        UMin,
        UMax,
        SMin,
        SMax,
        And,
        Or,
        Xor,
        /// The old value without the bits of the first operand, and with those of the second.
        MaskOr,
        /// Zero if the old value is at least the value, else one more.
        Increment,
        /// The value if the old value is zero or above it, else one less.
        Decrement,
        /// The old value minus the first operand if that fits, else plus the second.
        Wrap,
        FAdd,
        FMin,
        FMax,
        /// On each binary16 of a `B32`, as are the next two.
        HalvesAdd,
        HalvesMin,
        HalvesMax,
    }
}

impl Atomic {
    /// The kinds that take a whole `B32` or `B64` as one number.
    pub const WHOLE: &[Atomic] = Self::ALL.split_at(Self::HalvesAdd as usize).0;

    /// The kind that this applies to each half of a word, if it does.
    pub const fn on_each_half(self) -> Option<Self> {
        match self {
            Self::HalvesAdd => Some(Self::FAdd),
            Self::HalvesMin => Some(Self::FMin),
            Self::HalvesMax => Some(Self::FMax),
            _ => None,
        }
    }

    pub const fn has_second_operand(self) -> bool {
        matches!(self, Self::CompareSwap | Self::FCompareSwap | Self::MaskOr | Self::Wrap)
    }
}

numbered! {
    /// A difference across a quad: right minus left, or bottom minus top. A coarse one is taken
    /// at the top left pixel, a fine one in the pixel's own row or column.
    Derivative {
        FineX,
        FineY,
        CoarseX,
        CoarseY,
    }
}

/// The kinds of memory that a barrier orders, as bits.
pub struct Fence;

impl Fence {
    pub const SHARED: u16 = 1;
    pub const STORAGE: u16 = 2;
    pub const IMAGE: u16 = 4;
    pub const ALL: u16 = 7;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cross_lane_operations_are_listed() {
        assert!(Op::ALL.iter().filter(|op| op.class() == Class::CrossLane).eq(Op::CROSS_LANE));
    }
}
