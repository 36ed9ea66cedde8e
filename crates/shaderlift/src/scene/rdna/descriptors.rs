//! The descriptors of stand-in buffers, images and samplers.

use shaderlift_amd::{format, image::decode_image};
use shaderlift_ir::origin::Origin;
use shaderlift_ir::recipe::{Step, Word};
use shaderlift_ir::{Diagnostic, Op, Program, Shape, Stage};
use shaderlift_resources::image::Descriptor;

use crate::scene::draft::Solver;
use crate::scene::furnish::{Image, bytes_of};

/// Repeats, compares by "less or equal", and filters linearly within and between all levels.
pub(in crate::scene) const SAMPLER: [u32; 4] =
    [3 << 12, 0xfff << 12, 1 << 20 | 1 << 22 | 1 << 24 | 2 << 26, 0];

/// The DST_SEL of one to four components, with zeros and an alpha of 1 for the rest.
pub(super) const SELECTS: [u32; 4] = [0x204, 0x22c, 0x3ac, 0xfac];
const FOUR_FLOATS: u32 = 77;
pub(super) const CHECK_INDEX: u32 = 1 << 28;
pub(super) const CHECK_BYTES: u32 = 3 << 28;

/// Points a V# at `size` bytes. It has a stride if the program asks for it, and gives the address.
pub(in crate::scene) fn describe_buffer(
    mut solver: Solver,
    program: &Program,
    size: u64,
    format: Option<u32>,
) -> u64 {
    let words = &solver.recipe.words;
    let stride = match (reads_stride(program, &solver.recipe.describe(words[1])), program.stage) {
        (false, _) => 0,
        // The attributes of a vertex may lie side by side.
        (true, Stage::Vertex) => 64,
        (true, _) => 16,
    };
    let address = solver.point([words[0], words[1]], size, stride << 16);
    let format = format.unwrap_or(FOUR_FLOATS);
    let components = format::layout(format).map_or(4, |layout| layout.components());
    solver.want(words[2], size as u32 / stride.max(1));
    for &word in &words[3..] {
        let check = if stride == 0 { CHECK_BYTES } else { CHECK_INDEX };
        solver.want(word, SELECTS[components - 1] | format << 12 | check);
    }
    address
}

/// Whether one of a program's parameters is a field of the word that is described so.
fn reads_stride(program: &Program, word1: &str) -> bool {
    program.interface.resources.iter().any(|resource| {
        let Some(Origin::Parameters { values }) = &resource.origin else { return false };
        let operand = |word: Word, wanted: Op| match &values.steps[word.index()] {
            Step::Apply { op, operands } if *op == wanted => Some(operands[0]),
            _ => None,
        };
        let mut fields = values.words.iter().filter_map(|&word| operand(operand(word, Op::And)?, Op::Shr));
        fields.any(|word| values.describe(word) == word1)
    })
}

/// Makes a T#, and gives what the recipe's words then describe.
pub(in crate::scene) fn describe_image(
    mut solver: Solver,
    image: Image,
) -> Result<Option<Descriptor>, Diagnostic> {
    let Image { shape, extent, levels, layout } = image;
    let [width, height, depth] = extent.map(|edge| edge - 1);
    let number = (0..141).find(|&number| format::layout(number) == Some(layout)).unwrap_or(0);
    let kind = match shape {
        Shape::D2 => 9,
        Shape::D3 => 10,
        Shape::Cube | Shape::CubeArray => 11,
        Shape::D2Array => 13,
    };
    let word3 = SELECTS[layout.components() - 1] | (levels - 1) << 16 | kind << 28;
    let mut words =
        [0, number << 20 | width << 30, width >> 2 | height << 14, word3, depth, (levels - 1) << 4, 0, 0];
    let size = decode_image(words)?.map_or(0, |image| bytes_of(&image));
    words[0] = (solver.draft.allocate(size) >> 8) as u32;
    solver.want_all(&words).try_into().map_or(Ok(None), decode_image)
}
