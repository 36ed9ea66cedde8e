//! Machine code that is written for the purpose, assembled by llvm-mc, and run on every runner.

mod containers;
mod division;
mod draws;
mod flow;
mod foreign;
mod graphs;
mod harness;
mod images;
mod inference;
mod lanes;
mod loop_limit;
mod maxwell;
mod memory;
mod modifiers;
mod opcodes;
mod pitfalls;
mod rays;
mod readable;
mod scenes;
mod waves;
