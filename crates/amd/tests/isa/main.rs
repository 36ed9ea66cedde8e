//! Tests of the decoder and the disassembler.

mod agreement;
mod exceptions;
mod fields;
mod llvm;
mod samples;
