//! What an image instruction asks for, apart from its encoding.

use shaderlift_ir::texel::{Layout, Numeric, pack, unpack};
use shaderlift_ir::{Atomic, Builder, Value};

/// The `imm` of a pending operation that is an image access. Its `aux` numbers the [`Access`].
pub const PENDING: u16 = u16::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Sample,
    /// One component of the four texels that a bilinear sample would blend.
    Gather,
    /// One component of four texels in a row.
    GatherRow,
    /// The clamped level that a sample would read, then the unclamped one.
    QueryLevel,
    /// Width, height, depth or layers, and the number of levels.
    QuerySize,
    Load,
    /// The texel's words, unconverted. One narrower than a word is extended.
    LoadBits {
        signed: bool,
    },
    /// One component of four samples, from a multiple of four.
    LoadSamples,
    Store,
    StoreBits,
    Atomic(Atomic),
}

impl Operation {
    pub const fn writes(self) -> bool {
        matches!(self, Self::Store | Self::StoreBits | Self::Atomic(_))
    }

    /// Whether it takes a sampler. Its coordinates and level are then floats, and else integers.
    pub const fn has_sampler(self) -> bool {
        matches!(self, Self::Sample | Self::Gather | Self::GatherRow | Self::QueryLevel)
    }
}

/// The shape of an image, as the instruction states it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Dim {
    #[default]
    D1,
    D2,
    D3,
    Cube,
    D1Array,
    D2Array,
    D2Msaa,
    D2MsaaArray,
}

impl Dim {
    /// How many coordinates address a texel, counting face, layer and sample.
    pub const fn coordinates(self) -> u8 {
        [1, 2, 3, 3, 2, 3, 3, 4][self as usize]
    }

    /// How many components a gradient has.
    pub const fn gradients(self) -> u8 {
        [1, 2, 3, 2, 1, 2, 2, 2][self as usize]
    }
}

/// How the level is chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Zero,
    /// By [`Operands::level`].
    Explicit,
    /// By how the coordinates change across the quad, plus [`Operands::bias`].
    Implicit,
    /// By [`Operands::gradients`].
    Gradients,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub operation: Operation,
    pub dim: Dim,
    pub level: Level,
    /// Whether [`Operands::level`] is the least level that may be read.
    pub clamps_level: bool,
    pub compares: bool,
    /// Whether a sampler's coordinates are in texels, whatever its state says.
    pub unnormalized: bool,
    /// Whether a cube's coordinates are a direction, with the number of the cube in an array as a
    /// float in `data[0]`. Otherwise they are s and t from 1 to 2, and 8 × cube + face.
    pub by_direction: bool,
    /// Whether integer coordinates outside the image move to its nearest texel.
    pub clamps_position: bool,
    /// The components that are read or written, red lowest.
    pub dmask: u8,
    /// Whether each takes half a word.
    pub d16: bool,
}

impl Access {
    /// An access to all four components of level 0.
    pub const fn new(operation: Operation, dim: Dim) -> Self {
        Access {
            operation,
            dim,
            level: Level::Zero,
            clamps_level: false,
            compares: false,
            unnormalized: false,
            by_direction: false,
            clamps_position: false,
            dmask: 15,
            d16: false,
        }
    }

    /// The component that a gather reads.
    pub const fn component(self) -> usize {
        self.dmask.trailing_zeros() as usize & 3
    }

    /// The words in each operand and in the result of an atomic operation: 1 or 2.
    pub fn atomic_words(self) -> usize {
        let has_second = matches!(self.operation, Operation::Atomic(kind) if kind.has_second_operand());
        (self.dmask.count_ones() as usize >> usize::from(has_second)).clamp(1, 2)
    }

    /// Which of four results, or of four components to store, the data registers hold.
    fn selected(self) -> impl Iterator<Item = usize> {
        let takes_all =
            matches!(self.operation, Operation::Gather | Operation::GatherRow | Operation::LoadSamples);
        (0..4).filter(move |component| takes_all || self.dmask >> component & 1 != 0)
    }

    /// How many data registers a read fills, or a store takes.
    pub fn data_words(self) -> usize {
        self.selected().count().div_ceil(1 + usize::from(self.d16))
    }

    fn halves(self, numeric: Numeric) -> Layout {
        let numeric = if matches!(numeric, Numeric::Uint | Numeric::Sint) { numeric } else { Numeric::Float };
        Layout::uniform(self.selected().count(), 16, numeric)
    }

    /// The words of the data registers, from the four results of a read.
    pub fn deliver(self, b: &mut Builder, numeric: Numeric, results: [Value; 4]) -> [Value; 4] {
        let mut chosen = [Value::ZERO; 4];
        for (slot, component) in chosen.iter_mut().zip(self.selected()) {
            *slot = results[component];
        }
        if self.d16 { pack(b, self.halves(numeric), chosen) } else { chosen }
    }

    /// The four components that a store writes, from the words of the data registers.
    pub fn collect(self, b: &mut Builder, numeric: Numeric, words: [Value; 4]) -> [Value; 4] {
        let chosen = if self.d16 { unpack(b, self.halves(numeric), &words) } else { words };
        let mut components = [Value::ZERO; 4];
        for (value, component) in chosen.into_iter().zip(self.selected()) {
            components[component] = value;
        }
        components
    }
}

/// The operands of a pending image access, each 32 bits wide. What the instruction lacks is 0.
///
/// The result is a tuple of the four words that go to the data registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Operands<T> {
    pub guard: T,
    /// The image's descriptor, or what names it.
    pub image: [T; 8],
    /// The same for the sampler.
    pub sampler: [T; 4],
    /// x, y, and then z, the layer or the face. A 1D array's layer is third too.
    pub coordinates: [T; 3],
    /// The level, the least level, or the sample of a multisampled image.
    pub level: T,
    pub bias: T,
    pub reference: T,
    /// Signed, in texels.
    pub offset: [T; 3],
    /// Along the picture's x, then along its y.
    pub gradients: [[T; 3]; 2],
    /// The data registers of a store or an atomic operation.
    pub data: [T; 4],
}

const OPERANDS: usize = 32;

impl<T: Copy> Operands<T> {
    /// From the operands of a pending image access.
    pub fn from_slice(list: &[T]) -> Self {
        fn run<T: Copy, const N: usize>(list: &[T], first: usize) -> [T; N] {
            std::array::from_fn(|index| list[first + index])
        }
        Operands {
            guard: list[0],
            image: run(list, 1),
            sampler: run(list, 9),
            coordinates: run(list, 13),
            level: list[16],
            bias: list[17],
            reference: list[18],
            offset: run(list, 19),
            gradients: [run(list, 22), run(list, 25)],
            data: run(list, 28),
        }
    }

    pub fn filled(value: T) -> Self {
        Self::from_slice(&[value; OPERANDS])
    }

    pub fn to_array(self) -> [T; OPERANDS] {
        let parts: [&[T]; 8] = [
            &[self.guard],
            &self.image,
            &self.sampler,
            &self.coordinates,
            &[self.level, self.bias, self.reference],
            &self.offset,
            self.gradients.as_flattened(),
            &self.data,
        ];
        let mut list = [self.guard; OPERANDS];
        let mut start = 0;
        for part in parts {
            list[start..][..part.len()].copy_from_slice(part);
            start += part.len();
        }
        list
    }
}
