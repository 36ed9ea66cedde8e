//! Machine code that is written for the purpose, assembled by llvm-mc, and run on every runner.

mod harness;
mod memory;
mod opcodes;
mod pitfalls;
