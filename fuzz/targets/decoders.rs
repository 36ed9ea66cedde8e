//! Both decoders, their printers, and the help on what they print.

#![no_main]

use std::fmt::Display;

use shaderlift::{Isa, explain};
use shaderlift_amd::isa::{Chip, Decoder};
use shaderlift_fuzz::target;

target!(check);

fn check(data: &[u8]) {
    let words = shaderlift_input::words(data);
    for chip in Chip::ALL.map(Some).into_iter().chain([None]) {
        for is_wave64 in [false, true] {
            let line = print(Decoder::new(chip, is_wave64).decode(&words, 0));
            if chip.is_none() && is_wave64 {
                explain(&line, Some(Isa::Rdna2));
            }
        }
    }
    if let [low, high, ref rest @ ..] = words[..] {
        // Branches print their targets, so the place matters. No shader is longer than this.
        let offset = rest.first().map_or(8, |word| word % shaderlift_input::MAX_CODE_BYTES as u32 & !7);
        let word = u64::from(high) << 32 | u64::from(low);
        explain(&print(shaderlift_maxwell::isa::decode(word, offset)), Some(Isa::Maxwell));
    }
    if let Ok(line) = str::from_utf8(data) {
        drop(explain(line, None).map(|help| help.to_string()));
    }
}

fn print(decoded: Result<impl Display, impl Display>) -> String {
    let line = decoded.map_or_else(|error| error.to_string(), |instruction| instruction.to_string());
    assert!(!line.is_empty() && !line.contains('\n'), "this is not one line: {line:?}");
    line
}
