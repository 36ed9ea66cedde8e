//! The values that the hardware can put in a pixel shader's first VGPRs.

use shaderlift_ir::{Interpolation, Sampling};

super::fact_names! {
    /// In the order of the bits of `SPI_PS_INPUT_ADDR`, which is also that of the VGPRs.
    PixelInput {
        PerspectiveSample = "perspective-sample",
        PerspectiveCenter = "perspective-center",
        PerspectiveCentroid = "perspective-centroid",
        /// i/w, j/w and 1/w.
        PullModel = "pull-model",
        LinearSample = "linear-sample",
        LinearCenter = "linear-center",
        LinearCentroid = "linear-centroid",
        LineStipple = "line-stipple",
        X = "x",
        Y = "y",
        Z = "z",
        /// Clip w, not its reciprocal.
        W = "w",
        FrontFace = "front-face",
        /// Holds the sample's number.
        Ancillary = "ancillary",
        Coverage = "coverage",
        /// x and y as 16-bit integers.
        PackedPosition = "packed-position",
    }
}

impl PixelInput {
    /// How many VGPRs it takes.
    pub fn width(self) -> usize {
        match self {
            Self::PullModel => 3,
            _ if self < Self::LineStipple => 2,
            _ => 1,
        }
    }

    /// For a pair of barycentrics, how attributes are interpolated with it.
    pub fn qualifiers(self) -> Option<(Interpolation, Sampling)> {
        let interpolation = *[Interpolation::Perspective, Interpolation::Linear].get(self as usize / 4)?;
        Some((
            interpolation,
            *[Sampling::Sample, Sampling::Center, Sampling::Centroid].get(self as usize % 4)?,
        ))
    }

    /// What a VGPR holds: one of `inputs`, and which of its words.
    pub fn in_vgpr(inputs: &[Self], vgpr: u8) -> Option<(Self, usize)> {
        inputs.iter().flat_map(|&input| (0..input.width()).map(move |word| (input, word))).nth(vgpr.into())
    }
}
