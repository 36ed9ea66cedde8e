//! Seeded random compute shaders, and the means to find out why one is translated wrongly.
//!
//! A [`Program`] is lines of assembly text. Its result is defined to the bit, whichever lines between the
//! first and the last are taken away, so the interpreter's answer is the only right one.

mod check;
mod hosts;
mod maxwell;
pub mod phases;
mod program;
mod rdna2;
mod reduce;
mod script;

pub use check::{Checker, Outcome};
pub use hosts::Host;
pub use program::{Machine, Program};
pub use reduce::reduce;

use fastrand::Rng;
use shaderlift::Isa;

/// What a generator may write.
#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    pub isa: Isa,
    /// About how many statements a program has.
    pub size: u32,
    /// WebGPU has none.
    pub has_doubles: bool,
}

impl Recipe {
    /// The program of a seed, and what the interpreter makes of it. Drafts that never end are passed over.
    pub fn generate(self, seed: u64) -> (Program, Vec<u8>) {
        let mut random = Rng::with_seed(seed);
        loop {
            let write = if self.isa == Isa::Maxwell { maxwell::generate } else { rdna2::generate };
            let program = write(script::Script::new(random.fork(), self.size), self.has_doubles);
            match program.capture().and_then(|capture| capture.interpret(false)) {
                Ok(Some(expected)) => return (program, expected),
                Ok(None) => {}
                Err(fault) => panic!("seed {seed} cannot be interpreted: {fault}\n{program}"),
            }
        }
    }
}
