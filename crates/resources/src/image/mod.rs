//! Images as a guest has them: descriptors, samplers, and what an instruction asks of them.

mod access;
mod descriptor;
mod host;
mod lower;
mod sampler;

use shaderlift_ir::recipe::{Cookbook, Word};
use shaderlift_ir::{Builder, Diagnostic, Value};

pub use access::{Access, Dim, Level, Operands, Operation, PENDING};
pub use descriptor::{Arrangement, Descriptor, Encoding, Rows};
pub use host::Header;
pub use host::host_layout;
pub use lower::Images;
pub use sampler::{Reduction, Sampler, Wrap};

/// What the words that name a guest's images and samplers mean.
pub trait Descriptors {
    /// `None` for a null descriptor, which reads as zeros and drops what is written.
    fn image(&self, words: &[u32]) -> Result<Option<Descriptor>, Diagnostic>;

    fn sampler(&self, words: &[u32]) -> Option<Sampler>;

    /// Whether the input says what these words of an image describe.
    fn knows(&self, _words: &[u32]) -> bool {
        true
    }

    /// The bits of each word that a module which reads this image is specialised for.
    fn image_masks(&self, image: &Descriptor) -> [u32; 8];

    fn sampler_masks(&self) -> [u32; 4];

    /// The number of an array's layers, if its words hold that.
    fn layers(&self, _book: &mut Cookbook, _words: &[Word]) -> Option<Word> {
        None
    }

    /// The direction that the code turned into these coordinates on a cube's face, if it shows.
    fn direction(&self, _b: &mut Builder, _coordinates: [Value; 3]) -> Option<[Value; 3]> {
        None
    }
}
