//! The T#, which describes an image, and where a linear image's texels lie.

use shaderlift_ir::texel::{Layout, Numeric, Swizzle};
use shaderlift_ir::{Code, Diagnostic};
use shaderlift_job::TextureFormat;

use crate::format;
use crate::isa::Dim;

/// Rows of a linear image start at multiples of this many bytes.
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

/// A T#. Levels and layers count from the first that it shows, unless a field says otherwise.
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
    /// SW_MODE, which is 0 for a linear image.
    pub tiling: u32,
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
    /// `None` for a null descriptor, which reads as zeros and drops what is written.
    pub fn decode(words: [u32; 8]) -> Result<Option<Self>, Diagnostic> {
        use Dim::*;
        let field = |word: usize, first: u32, width: u32| words[word] >> first & ((1 << width) - 1);
        let (number, Some(kind)) = (field(1, 20, 9), field(3, 28, 4).checked_sub(8)) else {
            return Ok(None);
        };
        let encoding = match (format::layout(number), format::compressed(number)) {
            (Some(layout), _) => Encoding::Plain(layout),
            (_, Some(format)) => Encoding::Compressed(format),
            _ if number == 0 => return Ok(None),
            _ => {
                let message = format!("images of FORMAT {number} are not translated");
                return Err(Diagnostic::error(Code::UnsupportedImage, message)
                    .help("convert the image to another format, and change its descriptor"));
            }
        };
        let dim = [D1, D2, D3, Cube, D1Array, D2Array, D2Msaa, D2MsaaArray][kind as usize];
        let width = (field(1, 30, 2) | field(2, 0, 12) << 2) + 1;
        let height = if matches!(dim, D1 | D1Array) { 1 } else { field(2, 14, 14) + 1 };
        let (first_level, last_level) = (field(3, 12, 4), field(3, 16, 4));
        let (first_layer, last_layer) = (field(4, 16, 13), field(4, 0, 13));
        let mut descriptor = Descriptor {
            address: u64::from(words[0]) << 8 | u64::from(field(1, 0, 8)) << 40,
            dim,
            encoding,
            swizzle: format::swizzle(words[3]),
            full_size: [width, height],
            full_levels: field(5, 4, 4).max(last_level).max(first_level) + 1,
            pitch: None,
            first_level,
            levels: last_level.saturating_sub(first_level) + 1,
            first_layer,
            layers: last_layer.saturating_sub(first_layer) + 1,
            samples: 1,
            min_level: field(1, 8, 12).saturating_sub(first_level << 8),
            tiling: field(3, 20, 5),
        };
        match dim {
            D1 | D2 | D2Msaa => {
                descriptor.layers = 1;
                descriptor.pitch =
                    Some(field(4, 0, 14) + 1).filter(|&pitch| pitch > width && first_layer == 0);
            }
            // With this bit the layers are slices of the one level that is shown.
            D3 if field(5, 0, 1) == 1 => descriptor.levels = 1,
            D3 => (descriptor.first_layer, descriptor.layers) = (0, shrink(last_layer + 1, first_level)),
            _ => {}
        }
        if matches!(dim, D2Msaa | D2MsaaArray) {
            descriptor.samples = 1 << last_level.min(4);
            (descriptor.first_level, descriptor.levels, descriptor.full_levels) = (0, 1, 1);
        }
        let [width, height, depth] = descriptor.size(0);
        let longest = width.max(height).max(if dim == D3 { depth } else { 1 });
        descriptor.levels = descriptor.levels.min(longest.ilog2() + 1);
        Ok(Some(descriptor))
    }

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

    /// Where a layer of a level lies in a linear image. Each layer holds all its levels, the
    /// smallest first.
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
        if self.tiling == 0 && self.samples == 1 {
            return Ok(());
        }
        let how = match self.tiling {
            0 => "multisampled".to_owned(),
            mode => format!("tiled (SW_MODE {mode}, {})", tiling_name(mode)),
        };
        let message = format!("the image at {:#x} is {how}, and only linear images are read", self.address);
        Err(Diagnostic::error(Code::UnsupportedImage, message)
            .help("store the image linearly with one sample, or translate the shader and bind it yourself"))
    }
}

fn shrink(edge: u32, level: u32) -> u32 {
    edge.checked_shr(level).unwrap_or(0).max(1)
}

fn tiling_name(mode: u32) -> String {
    let group = mode as usize / 4;
    let block = ["256B", "4KB", "64KB", "VAR", "64KB", "4KB", "64KB", "VAR"][group];
    let suffix = ["", "", "", "", "_T", "_X", "_X", "_X"][group];
    format!("SW_{block}_{}{suffix}", ["Z", "S", "D", "R"][mode as usize % 4])
}
