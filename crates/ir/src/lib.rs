//! The intermediate representation that every front end, pass and emitter shares.
//!
//! A [`Function`] is a control-flow graph in SSA form over scalar values. Values are sized bits
//! and operations are typed: [`Op`] is the specification. One function goes through three forms:
//!
//! - *Wave form* is the exact machine. Every lane of a wave runs every instruction and takes every
//!   branch together; masks are data, and each effect has a per-lane guard.
//! - *Lane form* is one host invocation, with no wave operation left.
//! - A [`Tree`] is lane form as nested statements, which is all that emitters read.

mod block;
mod builder;
mod capabilities;
pub mod cfg;
mod diagnostic;
pub mod eval;
mod fold;
mod function;
mod guard;
pub mod guest;
mod inst;
mod interface;
pub mod numerals;
mod op;
pub mod origin;
pub mod recipe;
mod rewrite;
mod simplify;
pub mod spare;
mod ssa;
mod tables;
pub mod texel;
pub mod text;
pub mod trace;
mod tree;
mod verify;

pub use block::{Block, BlockData, Terminator};
pub use builder::Builder;
pub use capabilities::Capabilities;
pub use diagnostic::{Code, Diagnostic, Severity};
pub use function::{Function, NO_OFFSET};
pub use inst::{Inst, Type, Value};
pub use interface::*;
pub use op::{Atomic, Builtin, Class, Derivative, Fence, Op};
pub use rewrite::{rewrite, rewrite_only};
pub use simplify::{remove_dead_code, simplify, simplify_flow};
pub use ssa::{StartOf, Variables};
pub use tree::{Statement, Tree};
pub use verify::verify;
