//! Linear images and their descriptors, made as a driver makes them.

pub const ADDRESS: u64 = 0x2000_0000;

/// The TYPE field.
pub const ROW: u32 = 8;
pub const FLAT: u32 = 9;
pub const VOLUME: u32 = 10;
pub const CUBE: u32 = 11;
pub const ROW_ARRAY: u32 = 12;
pub const ARRAY: u32 = 13;

/// A FORMAT, and the bytes of its texel.
pub type Format = (u32, usize);
pub const R8_UINT: Format = (5, 1);
pub const R16_UNORM: Format = (7, 2);
pub const R32_UINT: Format = (20, 4);
pub const R32_FLOAT: Format = (22, 4);
pub const RGBA8_UNORM: Format = (56, 4);
pub const RGBA8_UINT: Format = (60, 4);

#[derive(Clone)]
pub struct Image {
    pub descriptor: [u32; 8],
    pub bytes: Vec<u8>,
}

impl Image {
    /// `texel` gives the bits at a level and a position.
    pub fn new(
        kind: u32,
        format: Format,
        size: [u32; 3],
        levels: u32,
        texel: impl Fn(u32, [u32; 3]) -> u128,
    ) -> Self {
        let ([width, height, depth], (number, texel_bytes)) = (size, format);
        let mut bytes = Vec::new();
        for z in 0..depth {
            for level in (0..levels).rev() {
                for y in 0..height.div_ceil(1 << level) {
                    for x in 0..width.div_ceil(1 << level) {
                        bytes.extend(&texel(level, [x, y, z]).to_le_bytes()[..texel_bytes]);
                    }
                    bytes.resize(bytes.len().next_multiple_of(256), 0);
                }
            }
        }
        let descriptor = [
            (ADDRESS >> 8) as u32,
            number << 20 | (width - 1) << 30,
            (width - 1) >> 2 | (height - 1) << 14,
            0xfac | (levels - 1) << 16 | kind << 28,
            depth - 1,
            (levels - 1) << 4,
            0,
            0,
        ];
        Image { descriptor, bytes }
    }

    /// Floats whose digits are the level, z, y and x.
    pub fn labelled(kind: u32, size: [u32; 3], levels: u32) -> Self {
        Self::new(kind, R32_FLOAT, size, levels, |level, position| {
            (label(level, position) as f32).to_bits().into()
        })
    }

    /// With other DST_SEL fields.
    pub fn swizzled(mut self, [x, y, z, w]: [u32; 4]) -> Self {
        self.descriptor[3] = self.descriptor[3] & !0xfff | x | y << 3 | z << 6 | w << 9;
        self
    }
}

pub fn label(level: u32, [x, y, z]: [u32; 3]) -> u32 {
    level * 10_000 + z * 100 + y * 10 + x
}

/// An S#. By default it repeats, takes the nearest texel of the nearest level, and compares with "less".
#[derive(Clone, Copy, Debug)]
pub struct Sampler(pub [u32; 4]);

impl Sampler {
    pub const NEAREST: Self = Sampler([1 << 12, 0xfff << 12, 1 << 26, 0]);
    pub const BILINEAR: Self = Self::NEAREST.with(2, 20, 4, 0b0101);
    pub const TRILINEAR: Self = Self::BILINEAR.with(2, 26, 2, 2);

    pub const fn with(mut self, word: usize, first: u32, width: u32, value: u32) -> Self {
        self.0[word] = self.0[word] & !(((1 << width) - 1) << first) | value << first;
        self
    }

    pub const fn wrapping(self, mode: u32) -> Self {
        self.with(0, 0, 9, mode * 0o111)
    }
}
