//! The text form of functions and trees. A function's text parses back to an equal function.
//!
//! ```text
//! wave 64
//!   v4:b32 = builtin.LocalX               ; inputs come before the first block
//! b0:
//!   v6:b32 = load.1 true, v4 @0x10        ; `.imm`, and `@` the machine offset
//!   v8:bool = flt v6, 0.5
//!   branch v8, b1, b2
//! b1 <- b0:                               ; predecessors, in the order of the phis' operands
//!   v9:b32 = atomic.2#Add true, 0, 7      ; `#aux`
//!   jump b2
//! b2 <- b0, b1:
//!   v10:b32 = phi undef:b32, v9
//!   store.2 true, v4, v10
//!   return
//! ```
//!
//! Values keep their numbers, which start at 4. A constant is written where it is used: `true`,
//! `7`, `0xff00`, the binary32 `0.5`, or `0x1:b64`.

mod parse;
mod print;
#[cfg(test)]
mod tests;

pub use parse::{ParseError, parse};

use crate::Type;

const TYPES: [(Type, &str); 5] = [
    (Type::Void, "void"),
    (Type::Bool, "bool"),
    (Type::B32, "b32"),
    (Type::B64, "b64"),
    (Type::Tuple, "tuple"),
];
