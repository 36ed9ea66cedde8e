//! The decoder against nvdisasm, and the meaning of arithmetic against Rust's.

mod meaning;
mod nvdisasm;
mod text;
mod thread;
mod words;
