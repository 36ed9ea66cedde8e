//! Tests that walk the opcode table.

mod accesses;
mod alu;
mod coverage;
mod execution;
mod manual;
mod operands;
mod others;
mod tolerance;
mod translation;

use shaderlift::Chip;
use shaderlift_amd::isa::{self, Opcode};

use crate::harness::Assembler;

/// The PS5, if it has the opcode.
fn assembler_for(opcode: Opcode) -> Assembler {
    let is_on_ps5 = opcode.info().number(isa::Chip::Gfx1013).is_some();
    Assembler { chip: if is_on_ps5 { Chip::Gfx1013 } else { Chip::Gfx1030 }, wave_size: 64 }
}

/// The name of `count` registers of a file, `v` or `s`.
fn registers(file: char, first: usize, count: usize) -> String {
    if count == 1 { format!("{file}{first}") } else { format!("{file}[{first}:{}]", first + count - 1) }
}
