//! Seeded random instruction words. `SEED=n` picks others.

use fastrand::Rng;
use shaderlift_maxwell::isa::encodings;

/// Fields in which all zeros or all ones is special, by their first bit and their width.
#[rustfmt::skip]
const FIELDS: [(u32, u32); 15] = [
    (0, 5), (0, 8), (8, 8), (20, 8), (20, 12), (20, 19), (20, 24), (28, 8), (28, 20), (30, 22),
    (39, 4), (39, 8), (45, 3), (47, 4), (48, 3),
];

pub fn generator() -> Rng {
    Rng::with_seed(std::env::var("SEED").map_or(53, |seed| seed.parse().expect("SEED is a number")))
}

pub fn random_word(rng: &mut Rng) -> u64 {
    (0..rng.u32(..6)).fold(rng.u64(..), |word, _| {
        let (start, width) = FIELDS[rng.usize(..FIELDS.len())];
        let mask = ((1 << width) - 1) << start;
        if rng.bool() { word | mask } else { word & !mask }
    })
}

/// So many words of each encoding. Some have reserved values.
pub fn of_every_encoding(count: usize) -> Vec<u64> {
    let mut rng = generator();
    let repeated = encodings().flat_map(|encoding| std::iter::repeat_n(encoding, count));
    repeated.map(|encoding| random_word(&mut rng) & !encoding.mask | encoding.value).collect()
}
