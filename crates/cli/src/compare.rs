//! Decides whether two runs of a capture agree on an output.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use shaderlift::Files;

use crate::failure::Failure;
use crate::files::File;

/// The file beside a capture that says how exact each output is.
const RULES: &str = "compare.json";
/// Integers within 2^29 of zero fall outside these magnitudes, or are NaN.
const LIKELY_FLOATS: std::ops::Range<f32> = 1e-18..1e18;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    U32,
    F32,
    /// Floats, but for words outside [`LIKELY_FLOATS`], which are usually integers.
    #[serde(skip)]
    Unknown,
}

/// How far a float may be from the true result, and the share of values that may be further.
#[derive(Clone, Copy, Deserialize)]
pub struct Rule {
    #[serde(rename = "type")]
    kind: Kind,
    #[serde(default)]
    abs: f64,
    #[serde(default)]
    rel: f64,
    #[serde(default)]
    outliers: f64,
}

pub struct Rules(BTreeMap<String, Rule>);

impl Rules {
    pub fn beside(source: &File) -> Result<Self, Failure> {
        let rules = source.read(RULES).map_or(Ok(BTreeMap::new()), |text| serde_json::from_slice(&text));
        rules.map(Self).map_err(|error| Failure::new("malformed-input", format_args!("{RULES}: {error}")))
    }

    pub fn of(&self, output: &str) -> Rule {
        // Rasterisers may give a pixel on an edge to either side.
        let is_target =
            output == "depth" || output.strip_prefix("color").is_some_and(|rest| rest.parse::<u8>().is_ok());
        let (kind, outliers) = if is_target { (Kind::F32, 0.005) } else { (Kind::Unknown, 0.0) };
        self.0.get(output).copied().unwrap_or(Rule { kind, abs: 1e-3, rel: 1e-3, outliers })
    }
}

pub struct Comparison {
    words: usize,
    close: usize,
    different: usize,
    /// The index of the first word that is not even close, and its two values.
    first: Option<(usize, [u32; 2])>,
    pub agrees: bool,
}

impl Rule {
    /// Either run may err by the whole allowance, so between them it counts twice.
    pub fn compare(self, interpreted: &[u8], translated: &[u8]) -> Comparison {
        let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
        let words = interpreted.len().div_ceil(4);
        let mut result = Comparison { words, close: 0, different: 0, first: None, agrees: false };
        let pairs = interpreted.chunks(4).zip(translated.chunks(4)).map(|(x, y)| [word(x), word(y)]);
        for (index, pair) in pairs.enumerate().filter(|(_, [x, y])| x != y) {
            if self.are_close(pair.map(f32::from_bits)) {
                result.close += 1;
            } else {
                result.different += 1;
                result.first.get_or_insert((index, pair));
            }
        }
        result.agrees = interpreted.len() == translated.len()
            && result.different as f64 <= 2.0 * self.outliers * words as f64;
        result
    }

    fn are_close(self, pair: [f32; 2]) -> bool {
        let are_floats = match self.kind {
            Kind::U32 => false,
            Kind::F32 => true,
            Kind::Unknown => pair.iter().all(|value| *value == 0.0 || LIKELY_FLOATS.contains(&value.abs())),
        };
        let [x, y] = pair.map(f64::from);
        let allowance = 2.0 * (self.abs + self.rel * x.abs());
        are_floats && ((x.is_nan() && y.is_nan()) || (x.is_finite() && (x - y).abs() <= allowance))
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { words, close, different, .. } = self;
        write!(out, "{} of {words} words equal", words - close - different)?;
        if *close > 0 {
            write!(out, ", {close} close as floats")?;
        }
        if let Some((index, pair)) = self.first {
            let [interpreted, translated] =
                pair.map(|word| format!("{word:#010x} ({:?})", f32::from_bits(word)));
            write!(
                out,
                ", {different} different; word {index} is {interpreted} interpreted and {translated} translated"
            )?;
        }
        Ok(())
    }
}
