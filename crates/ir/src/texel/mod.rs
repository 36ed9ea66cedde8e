//! Texels: how they lie in memory, routines that unpack and pack them, and the hosts' formats.

mod codec;
mod format;
mod layout;
mod pack;
mod unpack;

pub use codec::Codec;
pub use format::Format;
pub use layout::{Channel, Layout, Numeric, Swizzle};
pub use pack::pack;
pub use unpack::unpack;
