//! Sets of operands: every pair of edge values, and then random ones.

use fastrand::Rng;
use shaderlift_amd::isa::Type;

/// For each of three sources: four words of integers, a binary32, two binary16s and a binary64.
pub type Record = [u32; 24];

/// Where a record holds the source `slot` of a type.
pub fn position(slot: usize, ty: Type) -> usize {
    8 * slot
        + match ty {
            Type::F32 => 4,
            Type::F16 | Type::PkF16 => 5,
            Type::F64 => 6,
            _ => 0,
        }
}

/// The word whose sign becomes SCC, or the lane's bit of VCC.
pub const FLAG: usize = 19;

const EDGES: usize = 20;

#[rustfmt::skip]
const INTEGERS: [u32; EDGES] = [
    0, 1, 2, 31, 32, 63, 0xff, 0x7fff, 0x8000, 0xffff, 0x8_0004, 0x28_001c, 0x80_0000, 0x7f80_0001, 0x7fff_ffff,
    0x8000_0000, 0x8000_8000, 0x0c0d_0a09, 0xffff_ff7e, 0xffff_ffff,
];

/// No binary32 or binary64 is denormal, since hosts may flush those. Binary16 has its own.
#[rustfmt::skip]
const FLOATS: [f64; EDGES] = [
    0.0, -0.0, 1.0, -1.0, 0.5, -0.25, 1.5, -2.5, 0.499_999_97, 255.5, -1e-7, 3e-5, 65504.0, -65520.0,
    2_147_483_648.0, 1.2e-38, -3.4e38, f64::INFINITY, f64::NEG_INFINITY, f64::NAN,
];

fn integer(rng: &mut Rng) -> u32 {
    match rng.u8(..4) {
        0 => INTEGERS[rng.usize(..EDGES)],
        1 => rng.i32(-200..200) as u32,
        _ => rng.u32(..),
    }
}

fn float(rng: &mut Rng, widest_exponent: i32) -> f64 {
    let exponent = match rng.u8(..6) {
        0 => return FLOATS[rng.usize(..EDGES)],
        1 => rng.i32(-widest_exponent..=widest_exponent),
        _ => rng.i32(-4..10),
    };
    (1.0 + rng.f64()) * 2_f64.powi(exponent) * if rng.bool() { 1.0 } else { -1.0 }
}

pub fn records() -> Vec<Record> {
    let rng = &mut Rng::with_seed(3);
    let half = |value: f64| u32::from(half::f16::from_f64(value).to_bits());
    let record = |index: usize| {
        let mut record: Record = [0; 24];
        for (slot, words) in record.chunks_mut(8).enumerate() {
            let edge = (slot < 2 && index < EDGES * EDGES).then(|| [index % EDGES, index / EDGES][slot]);
            words[..4].fill_with(|| integer(rng));
            words[0] = edge.map_or(words[0], |edge| INTEGERS[edge]);
            let [single, low, double] =
                [126, 24, 1022].map(|range| edge.map_or(float(rng, range), |edge| FLOATS[edge]));
            words[4] = (single as f32).to_bits();
            words[5] = half(low) | half(float(rng, 24)) << 16;
            (words[6], words[7]) = (double.to_bits() as u32, (double.to_bits() >> 32) as u32);
        }
        // 64-bit comparisons need ties in the high word.
        if rng.bool() {
            record[9] = record[1];
        }
        record
    };
    (0..640).map(record).collect()
}
