//! Structured control flow: the one form that emitters read.

use crate::{Type, Value};

/// A function's instructions as nested statements. The instructions live in the
/// [`Function`](crate::Function), whose blocks no longer mean anything.
///
/// - There are no phis; [`Op::Get`](crate::Op::Get) and [`Op::Set`](crate::Op::Set) use variables.
/// - An operand is an input, or is defined earlier in the same list or in a list around it.
/// - Guards are spent: an effect stands inside the `If` that tests its guard, and a read is safe to
///   do anyway. Emitters ignore operand 0 of both.
/// - Every barrier is in control flow that is uniform across the workgroup.
/// - Nothing follows a `Break`, `Continue` or `Return` in its list.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    /// Variables start as zero.
    pub variables: Vec<Type>,
    pub body: Vec<Statement>,
}

// A plain tag is quicker to read than one hidden in a list.
#[derive(Clone, Debug)]
#[repr(u32)]
pub enum Statement {
    Inst(Value),
    If {
        condition: Value,
        accept: Vec<Statement>,
        reject: Vec<Statement>,
    },
    /// Repeats until a `Break`.
    Loop(Vec<Statement>),
    /// Leaves the innermost loop.
    Break,
    /// Starts the innermost loop's next turn.
    Continue,
    Return,
}
