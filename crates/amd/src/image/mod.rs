//! Images as the guest has them: descriptors, samplers, and what an instruction asks of them.

mod access;
mod descriptor;
mod host;
mod sampler;

pub use access::{Access, Level, Operands, Operation, PENDING};
pub use descriptor::{Descriptor, Encoding, Rows};
pub use host::Header;
pub(crate) use host::host_layout;
pub use sampler::{Reduction, Sampler, Wrap};
