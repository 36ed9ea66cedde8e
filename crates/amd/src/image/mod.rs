//! Images as RDNA has them: descriptors, samplers, and what an instruction asks of them.

mod access;
mod cube;
mod descriptor;
mod sampler;

use shaderlift_ir::recipe::{Cookbook, Word};
use shaderlift_ir::{Builder, Diagnostic, Op, Value};
pub use shaderlift_resources::image::{
    Access, Descriptor, Encoding, Level, Operands, Operation, PENDING, Reduction, Rows, Sampler, Wrap,
};
use shaderlift_resources::image::{Descriptors, Dim};

pub(crate) use access::access;
pub use descriptor::decode_image;
pub use sampler::decode_sampler;

/// Reads T#s and S#s.
pub struct Rdna;

impl Descriptors for Rdna {
    fn image(&self, words: &[u32]) -> Result<Option<Descriptor>, Diagnostic> {
        words.try_into().map_or(Ok(None), decode_image)
    }

    fn sampler(&self, words: &[u32]) -> Option<Sampler> {
        words.try_into().ok().map(decode_sampler)
    }

    fn image_masks(&self, image: &Descriptor) -> [u32; 8] {
        const FORMAT_AND_MIN_LEVEL: u32 = 0x1fff_ff00;
        const SWIZZLE_LEVELS_AND_TYPE: u32 = 0xf00f_ffff;
        // The layers decide between a cube and an array of cubes.
        let layers = if image.dim == Dim::Cube { 0x1fff_1fff } else { 0 };
        [0, FORMAT_AND_MIN_LEVEL, 0, SWIZZLE_LEVELS_AND_TYPE, layers, 0, 0, 0]
    }

    fn sampler_masks(&self) -> [u32; 4] {
        [0x7010_ffff, 0x00ff_ffff, 0x0ff0_3fff, 3 << 30]
    }

    fn layers(&self, book: &mut Cookbook, words: &[Word]) -> Option<Word> {
        let [first, last] = [16, 0].map(|bit| book.field(words[4], bit, 13));
        let last = book.apply(Op::UMax, &[last, first]);
        let further = book.apply(Op::ISub, &[last, first]);
        Some(book.apply_imm(Op::IAdd, further, 1))
    }

    fn direction(&self, b: &mut Builder, coordinates: [Value; 3]) -> Option<[Value; 3]> {
        cube::original_direction(b, coordinates)
    }
}
