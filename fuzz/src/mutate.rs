//! Changes whole instructions, since most changes of bytes only make code that does not decode.

use fastrand::Rng;
use libfuzzer_sys::fuzzer_mutate;
use shaderlift::{Isa, Stage};
use shaderlift_amd::isa::Decoder;

use crate::{Bundle, Request};

/// Mutates a [`Request`], as libFuzzer's hook does, and gives its new size.
pub fn mutate(isa: Isa, data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let random = &mut Rng::with_seed(seed.into());
    let Some((choices, rest)) = data[..size].split_at_mut_checked(Request::CHOICES) else {
        return fuzzer_mutate(data, size, max_size);
    };
    let is_code = |name: &str| {
        name.strip_suffix(".bin").is_none_or(|stem| stem.parse::<Stage>().is_ok())
            && !["facts", "capture.json"].contains(&name)
    };
    let files = Bundle::new(rest).files.into_iter().filter(|file| is_code(file.0) && file.1.len() >= 16);
    match (random.u8(..8), random.choice(files.map(|file| file.1).collect::<Vec<_>>())) {
        (0, _) => choices[random.usize(..Request::CHOICES)] = random.u8(..) & random.u8(..),
        (1..=5, Some(code)) => change_instruction(isa, &mut rest[code], random),
        _ => return fuzzer_mutate(data, size, max_size),
    }
    size
}

fn change_instruction(isa: Isa, code: &mut [u8], random: &mut Rng) {
    let step = if isa == Isa::Maxwell { 8 } else { 4 };
    // Dumps end in padding, so the start is hit more often.
    let places = random.usize(1..=(code.len() - 8) / step + 1);
    let [to, from] = [(); 2].map(|()| random.usize(..places) * step);
    let [old, other] = [to, from].map(|at| u64::from_le_bytes(*code[at..].first_chunk().unwrap()));
    let way = random.u8(..5);
    let candidates = (0..64).map(|_| match way {
        0 => other,
        1 => random.u64(..),
        2 => old ^ 1 << random.u32(..64),
        3 => old ^ random.u64(..256) << random.u32(..57),
        // Fields that are mostly clear are valid more often, and name registers that are in use.
        _ => {
            let opcode = if isa == Isa::Maxwell { 0xffff << 48 } else { 0xffff << 16 };
            random.u64(..) & (opcode | random.u64(..) & random.u64(..))
        }
    });
    let length = |word: u64| match isa {
        Isa::Maxwell => shaderlift_maxwell::isa::decode(word, 8).ok().map(|_| 8),
        _ => {
            let words = [word as u32, (word >> 32) as u32];
            Decoder::new(None, false)
                .decode(&words, 0)
                .ok()
                .map(|_| if Decoder::new(None, false).decode(&words[..1], 0).is_ok() { 4 } else { 8 })
        }
    };
    if let Some((word, length)) = { candidates }.find_map(|word| Some((word, length(word)?))) {
        code[to..][..length].copy_from_slice(&word.to_le_bytes()[..length]);
    }
}
