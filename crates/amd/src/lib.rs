//! The AMD RDNA front end of shaderlift: from a dump or a capture to programs in wave form.
//!
//! [`analyze`] decodes each shader and decides its facts. [`translate()`] lifts it, gives its inputs
//! and exports their meaning, and binds its resources.

mod abi;
mod analysis;
pub mod flow;
pub mod format;
pub mod image;
mod infer;
pub mod isa;
pub mod lift;
pub mod resolve;
mod stages;
mod translate;

pub use abi::draw_state;
pub use analysis::Analysis;
pub use translate::translate;
