//! The attribute space `a[…]`, through which stages hand words to one another.

use std::ops::{BitAnd, BitOr, Range, Sub};

use shaderlift_input::FactValue;
use shaderlift_ir::numerals::push_hexadecimal;

pub const PRIMITIVE_ID: u32 = 0x60;
pub const LAYER: u32 = 0x64;
pub const VIEWPORT_INDEX: u32 = 0x68;
pub const POINT_SIZE: u32 = 0x6c;
/// Four components. In a fragment shader, the window position and 1 / w.
pub const POSITION: u32 = 0x70;
/// 32 locations of four components.
pub const GENERIC: Range<u32> = 0x80..0x280;
pub const CLIP_DISTANCES: Range<u32> = 0x2c0..0x2e0;
pub const POINT_COORDINATES: Range<u32> = 0x2e0..0x2e8;
/// u, then v.
pub const DOMAIN_POINT: Range<u32> = 0x2f0..0x2f8;
pub const INSTANCE_ID: u32 = 0x2f8;
pub const VERTEX_ID: u32 = 0x2fc;
pub const FRONT_FACING: u32 = 0x3fc;
/// The size of the space, in bytes.
pub const END: u32 = 0x400;

/// What an attribute holds that nothing wrote: (0, 0, 0, 1) in a vector, and otherwise 0.
pub fn default_bits(address: u32) -> u32 {
    let is_vector = (POSITION..CLIP_DISTANCES.start).contains(&address);
    if is_vector && address % 16 == 12 { 1f32.to_bits() } else { 0 }
}

/// A set of words of the attribute space, by their byte addresses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AttributeSet([u64; 4]);

impl AttributeSet {
    pub fn of(range: Range<u32>) -> Self {
        let (first, count) = (range.start / 4, range.end.saturating_sub(range.start).div_ceil(4));
        let below = |word: u32, index: usize| !u64::MAX.unbounded_shl(word.saturating_sub(64 * index as u32));
        Self(std::array::from_fn(|index| below(first + count, index) & !below(first, index)))
    }

    /// From bits for 64 words at a time, the lowest address first.
    pub const fn from_bits(bits: [u64; 4]) -> Self {
        Self(bits)
    }

    /// An address outside the space is dropped.
    pub fn insert(&mut self, address: u32) {
        if let Some(bits) = self.0.get_mut(address as usize / 256) {
            *bits |= 1 << (address / 4 % 64);
        }
    }

    pub fn contains(self, address: u32) -> bool {
        self.0.get(address as usize / 256).is_some_and(|bits| bits >> (address / 4 % 64) & 1 != 0)
    }

    /// Whether it has any of the four words from `address`, which is a multiple of 16.
    pub fn has_any_of_vector(self, address: u32) -> bool {
        self.0.get(address as usize / 256).is_some_and(|bits| bits >> (address / 4 % 64) & 15 != 0)
    }

    pub fn count(self) -> u32 {
        self.0.iter().map(|bits| bits.count_ones()).sum()
    }

    /// How many members come before this one, if it is one.
    pub fn rank(self, address: u32) -> Option<u32> {
        let (whole, rest) = self.0.split_at_checked(address as usize / 256)?;
        let below = rest.first()? & ((1 << (address / 4 % 64)) - 1);
        self.contains(address).then(|| whole.iter().chain([&below]).map(|bits| bits.count_ones()).sum())
    }

    /// In rising order.
    pub fn iter(self) -> impl Iterator<Item = u32> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let (index, bits) = rest.iter_mut().enumerate().find(|(_, bits)| **bits != 0)?;
            let lowest = bits.trailing_zeros();
            *bits &= *bits - 1;
            Some(4 * (64 * index as u32 + lowest))
        })
    }
}

impl FromIterator<u32> for AttributeSet {
    fn from_iter<I: IntoIterator<Item = u32>>(addresses: I) -> Self {
        let mut set = Self::default();
        addresses.into_iter().for_each(|address| set.insert(address));
        set
    }
}

macro_rules! set_operation {
    ($($operator:ident $method:ident $combine:expr;)*) => {$(
        impl $operator for AttributeSet {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self(std::array::from_fn(|index| $combine(self.0[index], other.0[index])))
            }
        }
    )*};
}

set_operation! {
    BitOr bitor u64::bitor;
    BitAnd bitand u64::bitand;
    Sub sub |kept: u64, dropped: u64| kept & !dropped;
}

/// Runs of addresses, such as `0x70-0x8c,0x2fc`.
impl FactValue for AttributeSet {
    fn show(&self) -> String {
        let mut text = String::with_capacity(32);
        let mut addresses = self.iter().peekable();
        while let Some(first) = addresses.next() {
            let mut last = first;
            while let Some(next) = addresses.next_if_eq(&(last + 4)) {
                last = next;
            }
            text.extend((!text.is_empty()).then_some(','));
            push_hexadecimal(&mut text, first);
            if last != first {
                text.push('-');
                push_hexadecimal(&mut text, last);
            }
        }
        if text.is_empty() { text + "none" } else { text }
    }

    fn parse(text: &str) -> Result<Self, String> {
        let address = |text| u32::parse(text).ok().filter(|&address| address < END && address % 4 == 0);
        let runs = Vec::<String>::parse(text)?;
        let set = runs.iter().try_fold(Self::default(), |set, run| {
            let (first, last) = run.split_once('-').unwrap_or((run, run));
            Some(set | Self::of(address(first)?..address(last)? + 4))
        });
        set.ok_or_else(|| "`none`, or attribute addresses such as 0x70-0x8c,0x2fc".into())
    }
}
