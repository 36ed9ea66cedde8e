//! The NVIDIA Maxwell front end of shaderlift: from a dump or a capture to host programs.
//!
//! [`analyze`] decodes each shader and decides its facts. [`translate()`] lifts it, gives its
//! attributes their meaning, and binds its resources.

mod abi;
mod analysis;
pub mod attribute;
pub mod flow;
pub mod header;
mod infer;
pub mod isa;
pub mod lift;
pub mod resolve;
mod setup;
mod stages;
mod translate;
pub mod vertex_format;

pub use abi::draw_state;
pub use analysis::{Analysis, recognizes};
pub use translate::translate;
