//! The bits of an uncompressed texel, and the order in which a shader sees its components.

use serde::Serialize;

use crate::{Builder, SampleType, Value};

/// What the bits of a component mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Numeric {
    Unorm,
    Snorm,
    /// An unsigned integer, read as a float.
    Uscaled,
    Sscaled,
    Uint,
    Sint,
    /// Binary32, binary16, or 11 or 10 bits with a 5-bit exponent and no sign.
    Float,
    /// `Unorm`, with the first three components gamma-encoded.
    Srgb,
    /// Three 9-bit fractions, then the 5-bit exponent that they share.
    SharedExponent,
}

impl Numeric {
    pub const fn sample_type(self) -> SampleType {
        match self {
            Self::Uint => SampleType::Uint,
            Self::Sint => SampleType::Sint,
            _ => SampleType::Float,
        }
    }

    /// The bits of 1, as a shader reads it.
    pub const fn one(self) -> u32 {
        if matches!(self, Self::Uint | Self::Sint) { 1 } else { 1f32.to_bits() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Layout {
    /// The width of each field, from the lowest bit up; 0 past the last. None spans two words.
    pub widths: [u8; 4],
    pub numeric: Numeric,
}

impl Layout {
    pub const fn new(widths: [u8; 4], numeric: Numeric) -> Self {
        Layout { widths, numeric }
    }

    /// One to four components of one width.
    pub fn uniform(components: usize, width: u8, numeric: Numeric) -> Self {
        Layout::new(std::array::from_fn(|index| if index < components { width } else { 0 }), numeric)
    }

    pub fn components(self) -> usize {
        self.fields().count() - usize::from(self.numeric == Numeric::SharedExponent)
    }

    pub fn bytes(self) -> u32 {
        self.widths.iter().map(|&width| u32::from(width)).sum::<u32>() / 8
    }

    /// The words that hold a texel. One that is narrower than a word takes its low bits.
    pub fn words(self) -> usize {
        self.bytes().div_ceil(4) as usize
    }

    /// The word, the first bit in that word, and the width of each field.
    pub fn fields(self) -> impl Iterator<Item = (usize, u32, u32)> {
        self.widths.into_iter().take_while(|&width| width != 0).scan(0, |next: &mut u32, width| {
            let first = std::mem::replace(next, *next + u32::from(width));
            Some((first as usize / 32, first % 32, width.into()))
        })
    }
}

/// Where one component of a result comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    X,
    Y,
    Z,
    W,
    Zero,
    One,
}

impl Channel {
    /// The number of the texel's component, unless this is a constant.
    pub const fn component(self) -> Option<usize> {
        if matches!(self, Self::Zero | Self::One) { None } else { Some(self as usize) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Swizzle(pub [Channel; 4]);

impl Swizzle {
    pub const IDENTITY: Self = Swizzle([Channel::X, Channel::Y, Channel::Z, Channel::W]);

    /// What a shader reads from a texel.
    pub fn apply(self, b: &mut Builder, numeric: Numeric, texel: [Value; 4]) -> [Value; 4] {
        self.0.map(|channel| match channel.component() {
            Some(component) => texel[component],
            None if channel == Channel::One => b.u32(numeric.one()),
            None => Value::ZERO,
        })
    }

    /// The texel to store so that a shader reads `values` back. A component that nothing reads is 0.
    pub fn invert(self, values: [Value; 4]) -> [Value; 4] {
        std::array::from_fn(|component| {
            let reader = self.0.iter().position(|channel| channel.component() == Some(component));
            reader.map_or(Value::ZERO, |reader| values[reader])
        })
    }
}
