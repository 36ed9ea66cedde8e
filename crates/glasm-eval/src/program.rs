//! A parsed program. Temporaries, attributes, parameters and results are all numbered vectors.

use crate::opcodes::Opcode;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stage {
    Compute,
    Vertex,
    Fragment,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Base {
    Float,
    Signed,
    Unsigned,
}

/// A data type or storage modifier.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Type {
    pub base: Base,
    pub is_long: bool,
}

impl Type {
    pub const F32: Self = Self { base: Base::Float, is_long: false };
    pub const S32: Self = Self { base: Base::Signed, is_long: false };
    pub const U32: Self = Self { base: Base::Unsigned, is_long: false };

    pub fn with_length(self, is_long: bool) -> Self {
        Self { is_long, ..self }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Interpolation {
    pub is_flat: bool,
    pub is_linear: bool,
}

/// A scalar register's value plus an offset.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Index {
    pub relative: Option<(usize, usize)>,
    pub offset: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    Vector(usize),
    Element {
        first: usize,
        length: usize,
        index: Index,
    },
    /// Already in the operand's type.
    Constant([u64; 4]),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Operand {
    pub place: Place,
    pub ty: Type,
    pub swizzle: [usize; 4],
    pub negates: bool,
    /// If the absolute value is taken, whether that is then negated.
    pub absolute: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Rule {
    Equal,
    NotEqual,
    True,
    False,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Test {
    pub rule: Rule,
    pub swizzle: [usize; 4],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Destination {
    pub place: Place,
    pub ty: Type,
    /// x is bit 0.
    pub mask: u8,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Space {
    Parameter(u32),
    Storage(u32),
    Shared,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Target {
    /// How many coordinates come before the layer.
    pub axes: usize,
    pub is_cube: bool,
    pub is_array: bool,
    pub is_shadow: bool,
    pub is_multisampled: bool,
}

/// A texture unit or an image unit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    /// `None` for a bindless handle.
    pub unit: Option<u32>,
    pub target: Target,
    pub component: usize,
    pub offset: [i32; 3],
}

#[derive(Clone, Debug)]
pub(crate) struct Instruction {
    pub line: usize,
    pub opcode: Opcode,
    pub ty: Type,
    /// The components that a load or a store moves.
    pub count: usize,
    /// `HI`, `SAT`, and the rounding and atomic modifiers.
    pub modifiers: Vec<&'static str>,
    pub sets_codes: bool,
    pub destination: Option<Destination>,
    /// The write mask's test, or a branch's.
    pub test: Option<Test>,
    pub operands: Vec<Operand>,
    pub memory: Option<(Space, Index)>,
    pub access: Option<Access>,
    /// For `IF`, `ELSE`, `REP` and `ENDREP`: the instruction at the block's other end.
    pub partner: usize,
}

impl Instruction {
    pub fn has(&self, modifier: &str) -> bool {
        self.modifiers.contains(&modifier)
    }
}

/// A vector that stands for state outside the program, such as `fragment.attrib[1]`.
#[derive(Clone, Debug)]
pub(crate) struct Binding {
    pub name: String,
    pub vector: usize,
    pub interpolation: Interpolation,
}

/// A program that loads.
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) stage: Stage,
    pub(crate) options: Vec<String>,
    pub(crate) group_size: Option<[u32; 3]>,
    pub(crate) shared_bytes: usize,
    /// Whether each vector is `LONG`.
    pub(crate) vectors: Vec<bool>,
    pub(crate) inputs: Vec<Binding>,
    pub(crate) results: Vec<Binding>,
    pub(crate) instructions: Vec<Instruction>,
    /// The text after each `#`.
    pub(crate) comments: Vec<String>,
}

impl Program {
    pub(crate) fn has_option(&self, name: &str) -> bool {
        self.options.iter().any(|option| option == name)
    }
}
