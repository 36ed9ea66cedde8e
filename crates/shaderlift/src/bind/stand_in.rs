//! Made-up contents for the buffers of a bare dump.
//!
//! Words that go straight into float arithmetic get fractions. All others are zero, since one of
//! them may count the turns of a loop.

use shaderlift_ir::{Op, Program, ResourceKind};

/// The stride of every buffer, and the size of a storage buffer.
pub(super) const STRIDE: u32 = 16;
const WORDS: u32 = 4096;

/// A number from 1/4 to 1 that differs from its neighbours'.
pub(crate) fn fraction(index: u32) -> u32 {
    (1.0 - (index * 5 % 13) as f32 / 16.0).to_bits()
}

/// The words of a program's resource.
pub(super) fn buffer(program: &Program, binding: usize) -> Vec<u32> {
    use Op::*;
    let function = &program.function;
    let length = match program.interface.resources[binding].kind {
        ResourceKind::Uniform { words } => words,
        _ => WORDS,
    };
    let (mut words, mut is_all_floats) = (vec![0; length as usize], false);
    let takes_floats = |op: Op| matches!(op, FAdd | FSub | FMul | FDiv | FFma | FNeg | FMin | FMax | Output);
    let operands = function
        .instructions()
        .filter(|&value| takes_floats(function.op(value)))
        .flat_map(|value| function.operands(value));
    for load in operands.map(|&operand| function.inst(operand)) {
        if load.op == Load && usize::from(load.imm) == binding {
            match function.word(load.args[1]) {
                Some(index) if index < length => words[index as usize] = fraction(index),
                index => is_all_floats |= index.is_none(),
            }
        }
    }
    if is_all_floats { (0..length).map(fraction).collect() } else { words }
}
