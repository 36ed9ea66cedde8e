//! Maxwell dumps, entries and captures, in every stage, to every output.

#![no_main]

use shaderlift::Isa;
use shaderlift_fuzz::{mutate, target, translate_machine_code};

target!(|data| translate_machine_code(data, Isa::Maxwell));

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(Isa::Maxwell, data, size, max_size, seed)
});
