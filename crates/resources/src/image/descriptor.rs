//! What a guest's descriptor says of an image, and where a linear image's texels lie.

use shaderlift_ir::texel::{Layout, Numeric, Swizzle};
use shaderlift_ir::{Code, Diagnostic};
use shaderlift_job::TextureFormat;

use super::Dim;

/// Rows of a padded image start at multiples of this many bytes.
const ROW_ALIGNMENT: u64 = 256;

/// How an image's texels are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    Plain(Layout),
    Compressed(TextureFormat),
}

impl Encoding {
    pub fn layout(self) -> Option<Layout> {
        match self {
            Self::Plain(layout) => Some(layout),
            Self::Compressed(_) => None,
        }
    }

    pub fn numeric(self) -> Numeric {
        self.layout().map_or(Numeric::Float, |layout| layout.numeric)
    }

    /// The edge of a block in texels, and its bytes. An uncompressed block is one texel.
    pub fn block(self) -> (u32, u32) {
        match self {
            Self::Plain(layout) => (1, layout.bytes()),
            Self::Compressed(format) => (format.block_edge(), format.block_bytes()),
        }
    }
}

/// The order of an image's texels in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arrangement {
    /// Level by level from the largest, each layer by layer, with no gaps.
    Packed,
    /// Layer by layer, each with all its levels from the smallest, in aligned rows.
    Padded,
    /// The guest's name for the tiling.
    Tiled(&'static str),
}

/// An image. Levels and layers count from the first that it shows, unless a field says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Descriptor {
    pub address: u64,
    pub dim: Dim,
    pub encoding: Encoding,
    pub swizzle: Swizzle,
    /// The width and height of the largest level in memory, shown or not.
    pub full_size: [u32; 2],
    /// The levels in memory, shown or not.
    pub full_levels: u32,
    /// The texels from one row to the next, where that is not the usual.
    pub pitch: Option<u32>,
    pub first_level: u32,
    pub levels: u32,
    pub first_layer: u32,
    /// The layers, faces or depth slices of level 0.
    pub layers: u32,
    pub samples: u32,
    /// The least level that sampling reads, in 256ths.
    pub min_level: u32,
    pub arrangement: Arrangement,
    /// It is one row of texels in a buffer, which may be longer than a texture can be.
    pub is_buffer: bool,
}

/// The rows of one layer of one level in guest memory. A row of a compressed image holds blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rows {
    pub address: u64,
    pub row_bytes: u64,
    pub count: u64,
    pub pitch: u64,
}

impl Descriptor {
    /// The width, the height, and the depth or the layers of a level.
    pub fn size(&self, level: u32) -> [u32; 3] {
        let [width, height] = self.full_size.map(|edge| shrink(edge, self.first_level.saturating_add(level)));
        [width, height, if self.dim == Dim::D3 { shrink(self.layers, level) } else { self.layers }]
    }

    /// The bytes of a row with its padding, and the rows, of a level as memory counts them. Here
    /// the size of a level is rounded up.
    fn footprint(&self, full_level: u32) -> (u64, u64) {
        let (edge, bytes) = self.encoding.block();
        let [width, height] = [self.pitch.unwrap_or(self.full_size[0]), self.full_size[1]]
            .map(|texels| u64::from(texels).div_ceil(u64::from(edge) << full_level));
        ((width * u64::from(bytes)).next_multiple_of(ROW_ALIGNMENT), height)
    }

    /// Where a layer of a level lies in a linear image.
    pub fn rows(&self, level: u32, layer: u32) -> Rows {
        let level = level.min(self.levels - 1);
        let bytes_from = |first: u32| -> u64 {
            (first..self.full_levels)
                .map(|level| self.footprint(level))
                .map(|(pitch, rows)| pitch * rows)
                .sum()
        };
        let layer = u64::from(self.first_layer) + u64::from(layer.min(self.layers - 1));
        let (edge, bytes) = self.encoding.block();
        let [width, height, _] = self.size(level).map(|texels| u64::from(texels.div_ceil(edge)));
        if self.arrangement == Arrangement::Packed {
            let blocks = |level: u32| {
                let [width, height, depth] = self.size(level);
                u64::from(width.div_ceil(edge)) * u64::from(height.div_ceil(edge)) * u64::from(depth)
            };
            let before = (0..level).map(blocks).sum::<u64>() + layer * width * height;
            let (address, row_bytes) = (self.address + before * u64::from(bytes), width * u64::from(bytes));
            return Rows { address, row_bytes, count: height, pitch: row_bytes };
        }
        Rows {
            address: self.address + layer * bytes_from(0) + bytes_from(self.first_level + level + 1),
            row_bytes: width * u64::from(bytes),
            count: height,
            pitch: self.footprint(self.first_level + level).0,
        }
    }

    /// The rows of the first `levels` levels, level by level and in each layer by layer.
    pub fn all_rows(&self, levels: u32) -> impl Iterator<Item = Rows> {
        (0..levels).flat_map(move |level| (0..self.size(level)[2]).map(move |layer| self.rows(level, layer)))
    }

    /// Refuses an image whose texels [`Descriptor::rows`] cannot find.
    pub fn require_linear(&self) -> Result<(), Diagnostic> {
        let how = match self.arrangement {
            Arrangement::Tiled(name) => format!("tiled ({name})"),
            _ if self.samples > 1 => "multisampled".to_owned(),
            _ => return Ok(()),
        };
        let message = format!("the image at {:#x} is {how}, and only linear images are read", self.address);
        Err(Diagnostic::error(Code::UnsupportedImage, message)
            .help("store the image linearly with one sample, or translate the shader and bind it yourself"))
    }
}

fn shrink(edge: u32, level: u32) -> u32 {
    edge.checked_shr(level).unwrap_or(0).max(1)
}
