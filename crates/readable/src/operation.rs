//! The types and operations of the printed languages.

use shaderlift_ir::{Atomic, Derivative};

/// The type of one component.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Kind {
    Void,
    Bool,
    Float,
    Int,
    Uint,
    Double,
    /// 64 bits as two words.
    Pair,
    /// `Int` or `Uint`. This and the next two last until types are chosen.
    Integer,
    /// `Float`, `Int` or `Uint`.
    Word,
    /// `Double` or `Pair`.
    Wide,
}

impl Kind {
    pub fn is_real(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::Int | Self::Uint | Self::Integer)
    }

    pub fn times(self, width: usize) -> Ty {
        Ty { kind: self, width: width as u8 }
    }
}

/// A scalar or a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Ty {
    pub kind: Kind,
    pub width: u8,
}

impl From<Kind> for Ty {
    fn from(kind: Kind) -> Self {
        kind.times(1)
    }
}

/// The components that a swizzle picks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Lanes {
    count: u8,
    lanes: [u8; 4],
}

impl FromIterator<u8> for Lanes {
    fn from_iter<I: IntoIterator<Item = u8>>(lanes: I) -> Self {
        let mut all = Self::default();
        for lane in lanes {
            all.lanes[usize::from(all.count)] = lane;
            all.count += 1;
        }
        all
    }
}

impl std::ops::Deref for Lanes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.lanes[..self.count.into()]
    }
}

impl Lanes {
    pub fn letters(self) -> String {
        self.iter().map(|&lane| char::from(b"xyzw"[usize::from(lane)])).collect()
    }
}

/// A place in memory: the word `offset` past the first operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Access {
    pub resource: u16,
    pub offset: u32,
    /// Whether it may lie past the end.
    pub is_checked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Constant(u64),
    /// An entry of [`Ports::inputs`](crate::ports::Ports::inputs).
    Input(u8),
    /// The words in a resource.
    Length(u16),
    /// A word of a uniform buffer, until the buffer has members.
    Uniform {
        resource: u16,
        word: u32,
    },
    /// A member of a uniform buffer, or a row of that.
    Member {
        resource: u16,
        member: u32,
        row: u32,
    },
    /// What a variable holds at a place where paths join.
    Read {
        variable: u32,
        join: u32,
    },
    Write(u32),
    /// Only in statements: a variable or a named value.
    Local(u32),

    Swizzle(Lanes),
    /// A vector of its operands, or of its one scalar repeated. With one component, it only states a type.
    Construct,
    /// The same bits in another type.
    Cast,
    /// The same number in another type.
    Convert,
    /// A `Pair` of two words.
    Join,
    /// The low word of a `Pair`, or the high one.
    Half(u8),
    /// A constant, written as the quotient of two.
    Fraction,
    Neg,
    Not,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Select,
    Call(Function),
    /// A function of `helpers/library.wgsl`.
    Helper(&'static str),
    /// A function that only GLSL has, and that is not taken of vectors.
    Glsl(&'static str),

    Load(Access),
    Store(Access),
    Atomic(Access, Atomic),
    /// A built-in function of an image, with its operands in the dialect's order.
    Image {
        function: &'static str,
        image: u16,
        sampler: Option<u16>,
    },
    /// A texel of level 0, or zeros outside the image.
    Fetch(u16),
    ImageAtomic(u16, Atomic),
    /// Writes an entry of [`Ports::outputs`](crate::ports::Ports::outputs), or one component.
    Output {
        port: u8,
        lane: Option<u8>,
    },
    Discard,
    Barrier(u16),
    GroupAny,
}

impl Op {
    pub fn commutes(self) -> bool {
        use Function::{Max, Min};
        matches!(
            self,
            Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor | Self::Eq | Self::Call(Min | Max)
        )
    }

    pub fn compares(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le)
    }

    /// Whether it is one value for the whole invocation, and as short as a name.
    pub fn is_leaf(self) -> bool {
        matches!(self, Self::Constant(_) | Self::Input(_) | Self::Uniform { .. } | Self::Member { .. })
    }

    /// Whether a step of this does more than give a value.
    pub fn has_effect(self) -> bool {
        matches!(self, Self::Store(_) | Self::Atomic(..) | Self::ImageAtomic(..) | Self::Output { .. })
            || matches!(self, Self::Image { function: "textureStore" | "imageStore", .. })
            || matches!(self, Self::Discard | Self::Barrier(_) | Self::GroupAny)
    }

    /// The resource whose contents it reads or changes.
    pub fn resource(self) -> Option<u16> {
        match self {
            Self::Load(access) | Self::Store(access) | Self::Atomic(access, _) => Some(access.resource),
            Self::Image { image, .. } | Self::Fetch(image) | Self::ImageAtomic(image, _) => Some(image),
            _ => None,
        }
    }
}

/// A built-in function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Function {
    Abs,
    Sign,
    Min,
    Max,
    Clamp,
    Saturate,
    Mix,
    Smoothstep,
    Floor,
    Ceil,
    Trunc,
    Round,
    Fract,
    Sqrt,
    InverseSqrt,
    Exp,
    Exp2,
    Log,
    Log2,
    Pow,
    Sin,
    Cos,
    Fma,
    ExtractBits,
    BitCount,
    BitReverse,
    FindLsb,
    FindMsb,
    Derivative(Derivative),
    Dot,
    Length,
    Normalize,
    Cross,
}

impl Function {
    /// Its names in WGSL and in GLSL, and a word for its result.
    pub fn words(self) -> (&'static str, &'static str, &'static str) {
        let alike = |name, role| (name, name, role);
        match self {
            Self::Abs => alike("abs", "magnitude"),
            Self::Sign => alike("sign", "side"),
            Self::Min => alike("min", "least"),
            Self::Max => alike("max", "most"),
            Self::Clamp => alike("clamp", "clamped"),
            Self::Saturate => ("saturate", "clamp", "clamped"),
            Self::Mix => alike("mix", "blend"),
            Self::Smoothstep => alike("smoothstep", "eased"),
            Self::Floor => alike("floor", "whole"),
            Self::Ceil => alike("ceil", "whole"),
            Self::Trunc => alike("trunc", "whole"),
            Self::Round => ("round", "roundEven", "whole"),
            Self::Fract => alike("fract", "part"),
            Self::Sqrt => alike("sqrt", "root"),
            Self::InverseSqrt => ("inverseSqrt", "inversesqrt", "inv_root"),
            Self::Exp => alike("exp", "power"),
            Self::Exp2 => alike("exp2", "power"),
            Self::Log => alike("log", "exponent"),
            Self::Log2 => alike("log2", "exponent"),
            Self::Pow => alike("pow", "power"),
            Self::Sin => alike("sin", "sine"),
            Self::Cos => alike("cos", "cosine"),
            Self::Fma => alike("fma", "sum"),
            Self::ExtractBits => ("extractBits", "bitfieldExtract", "field"),
            Self::BitCount => ("countOneBits", "bitCount", "count"),
            Self::BitReverse => ("reverseBits", "bitfieldReverse", "bits"),
            Self::FindLsb => ("firstTrailingBit", "findLSB", "bit"),
            Self::FindMsb => ("firstLeadingBit", "findMSB", "bit"),
            Self::Derivative(Derivative::FineX) => ("dpdxFine", "dFdxFine", "dx"),
            Self::Derivative(Derivative::FineY) => ("dpdyFine", "dFdyFine", "dy"),
            Self::Derivative(Derivative::CoarseX) => ("dpdxCoarse", "dFdxCoarse", "dx"),
            Self::Derivative(Derivative::CoarseY) => ("dpdyCoarse", "dFdyCoarse", "dy"),
            Self::Dot => alike("dot", "along"),
            Self::Length => alike("length", "len"),
            Self::Normalize => alike("normalize", "dir"),
            Self::Cross => alike("cross", "across"),
        }
    }
}
