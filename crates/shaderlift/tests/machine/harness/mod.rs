//! Assembles a shader, wraps it in a capture, and runs that.

mod capture;
mod runner;
mod tools;

pub use capture::{Capture, Kernel, raw_buffer};
pub use runner::Runner;
pub use tools::{Assembler, object, pipe, validate};

pub fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}
