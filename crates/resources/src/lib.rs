//! What every front end of shaderlift needs to turn a guest's memory and images into bindings.
//!
//! A front end [traces](trace) the operands of its pending operations to recipes, declares what they
//! reach to a [`pool::Pool`] and to [`image::Images`], and then replaces each operation.

pub mod choice;
pub mod estimate;
pub mod heap;
pub mod image;
pub mod local;
pub mod pointer;
pub mod pool;
mod resolver;
pub mod trace;
pub mod window;

pub use resolver::{Resolver, TABLE_LENGTH};
