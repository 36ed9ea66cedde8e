//! Decides whether two runs agree on a word.

use serde::Deserialize;

/// Integers within 2^29 of zero fall outside these magnitudes, or are NaN.
const LIKELY_FLOATS: std::ops::Range<f32> = 1e-18..1e18;
/// As floats, integers below this magnitude are subnormal, or a NaN that no GPU makes.
const SMALL_INTEGERS: u32 = 1 << 22;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    U32,
    F32,
    /// Floats, but for small integers.
    #[serde(skip)]
    Target,
    /// Integers, but for words within [`LIKELY_FLOATS`] and the usual NaNs.
    #[serde(skip)]
    Unknown,
}

/// How far a float may be from the true result, and the share of values that may be further.
#[derive(Clone, Copy, Deserialize)]
pub(super) struct Rule {
    #[serde(rename = "type")]
    kind: Kind,
    #[serde(default)]
    abs: f64,
    #[serde(default)]
    rel: f64,
    #[serde(default)]
    outliers: f64,
}

/// Either run may err by the whole allowance, so between them each counts twice.
impl Rule {
    /// For an output that `compare.json` does not name.
    pub fn usual(is_target: bool, is_filtered: bool) -> Self {
        // Rasterisers may give a pixel on an edge to either side.
        let (kind, outliers) = if is_target { (Kind::Target, 0.005) } else { (Kind::Unknown, 0.0) };
        // A GPU may round a filtered value to 8 bits.
        let abs = if is_filtered { 0.5 / 255.0 } else { 1e-3 };
        Rule { kind, abs, rel: 1e-3, outliers }
    }

    pub fn allowed_outliers(self, words: usize) -> usize {
        (2.0 * self.outliers * words as f64) as usize
    }

    pub fn are_close(self, pair: [u32; 2]) -> bool {
        let [x, y] = pair.map(|word| f64::from(f32::from_bits(word)));
        let allowance = 2.0 * (self.abs + self.rel * x.abs());
        pair.into_iter().all(|word| self.is_float(word))
            && ((x.is_nan() && y.is_nan()) || (x.is_finite() && (x - y).abs() <= allowance))
    }

    pub fn is_nan(self, word: u32) -> bool {
        self.is_float(word) && f32::from_bits(word).is_nan()
    }

    fn is_float(self, word: u32) -> bool {
        let magnitude = f32::from_bits(word).abs();
        match self.kind {
            Kind::U32 => false,
            Kind::F32 => true,
            Kind::Target => word == 0 || word.cast_signed().unsigned_abs() >= SMALL_INTEGERS,
            Kind::Unknown => {
                magnitude == 0.0 || LIKELY_FLOATS.contains(&magnitude) || magnitude.to_bits() == 0x7fc0_0000
            }
        }
    }
}
