//! The shader program header (SPH), which comes before the code of every stage but compute.

use shaderlift_input::maxwell::header_stage;
use shaderlift_ir::{Interpolation, Stage};

use crate::attribute::AttributeSet;

/// Where the maps of attributes start, in bits.
const INPUT_MAP: u32 = 0x14 * 8;
const OUTPUT_MAP: u32 = 0x32 * 8;
/// A map has a bit for each word below this address.
const MAPPED_END: u32 = 0x3a0;
/// Where a fragment header has two bits for each word: the addresses, and the first bit.
const MODE_MAPS: [(std::ops::Range<u32>, u32); 2] = [(0x80..0x2a0, 0x18 * 8), (0x300..0x3a0, 0x3c * 8)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header(pub [u32; Header::WORDS]);

impl Header {
    pub const WORDS: usize = 20;
    pub const BYTES: u32 = 4 * Self::WORDS as u32;

    /// The header that `words` start with, if they do.
    pub fn parse(words: &[u32]) -> Option<Self> {
        let header = Header(*words.first_chunk()?);
        header_stage(header.0[0]).map(|_| header)
    }

    /// A field that lies within one word.
    fn bits(&self, first: u32, width: u32) -> u32 {
        self.0[first as usize / 32] >> (first % 32) & u32::MAX >> (32 - width)
    }

    pub fn stage(&self) -> Stage {
        header_stage(self.0[0]).unwrap_or(Stage::Vertex)
    }

    /// Whether a geometry shader passes its primitive through, and only adds attributes to it.
    pub fn is_passthrough(&self) -> bool {
        self.bits(24, 1) != 0
    }

    /// For each thread, from address 0.
    pub fn local_bytes(&self) -> u32 {
        self.bits(32, 24) + self.bits(64, 24)
    }

    /// How many words a control shader writes for the whole patch, the factors included.
    pub fn patch_words(&self) -> u32 {
        self.bits(56, 8)
    }

    /// The output control points of a patch, or the invocations of a geometry shader.
    pub fn threads_per_primitive(&self) -> u32 {
        self.bits(88, 8)
    }

    /// The vertices in each primitive of a geometry shader's strips.
    pub fn output_corners(&self) -> Option<u32> {
        match self.bits(120, 4) {
            1 => Some(1),
            6 => Some(2),
            7 => Some(3),
            _ => None,
        }
    }

    /// The most vertices that one invocation of a geometry shader emits.
    pub fn max_vertices(&self) -> u32 {
        self.bits(128, 12)
    }

    pub fn inputs(&self) -> AttributeSet {
        if self.stage() != Stage::Fragment {
            return self.map(INPUT_MAP);
        }
        (0..MAPPED_END).step_by(4).filter(|&address| self.interpolation(address).is_some()).collect()
    }

    /// Of any stage but fragment.
    pub fn outputs(&self) -> AttributeSet {
        self.map(OUTPUT_MAP)
    }

    fn map(&self, first: u32) -> AttributeSet {
        let word = |index: usize| u128::from(self.0.get(first as usize / 32 + index).copied().unwrap_or(0));
        let bits = |index: usize| {
            ((word(index) | word(index + 1) << 32 | word(index + 2) << 64) >> (first % 32)) as u64
        };
        AttributeSet::from_bits([0, 2, 4, 6].map(bits)) & AttributeSet::of(0..MAPPED_END)
    }

    /// How a fragment shader's input is interpolated, unless it is unused or a system value.
    pub fn interpolation(&self, address: u32) -> Option<Interpolation> {
        let (range, first) = MODE_MAPS.iter().find(|map| map.0.contains(&address))?;
        match self.bits(first + (address - range.start) / 4 * 2, 2) {
            1 => Some(Interpolation::Flat),
            2 => Some(Interpolation::Perspective),
            3 => Some(Interpolation::Linear),
            _ => None,
        }
    }

    /// Four bits for each target of a fragment shader, red lowest.
    pub fn color_mask(&self) -> u32 {
        self.0[18]
    }

    pub fn writes_sample_mask(&self) -> bool {
        self.0[19] & 1 != 0
    }

    pub fn writes_depth(&self) -> bool {
        self.0[19] & 2 != 0
    }
}
