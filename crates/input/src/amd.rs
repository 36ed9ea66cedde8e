//! What containers of RDNA code say beyond registers. It is kept among them, under lower-case names.

use shaderlift_ir::numerals::numbered;

use crate::State;

/// The lanes in a wave, in place of the stage's `*_W32_EN` bit.
pub const WAVE_SIZE: &str = "wave_size";
/// The bytes of LDS in a workgroup, in place of the field of `RSRC2`.
pub const LDS_BYTES: &str = "lds_bytes";
/// The bytes of scratch memory for one lane, in place of `*_TMPRING_SIZE`.
pub const SCRATCH_BYTES: &str = "scratch_bytes";
const OUTPUT_COUNT: &str = "output_semantics";

/// How a file's code ends, in the order in which the pieces of one shader are entered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ending {
    /// It calls code that is not in the file, such as a fetch shader.
    Call,
    /// It jumps to such code: it is a front half, or returns as a fetch shader does.
    Jump,
    Closed,
}

/// How the PS5's compiler describes an input or an output. Equal ids join the two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Semantic(pub u32);

impl Semantic {
    pub fn id(self) -> u8 {
        self.0 as u8
    }

    /// For an output, the parameter that it is exported as.
    pub fn slot(self) -> u8 {
        (self.0 >> 8) as u8
    }

    pub fn is_flat(self) -> bool {
        self.0 >> 22 & 1 != 0
    }

    /// What an input reads if no output has its id, as `DEFAULT_VAL` numbers it.
    pub fn default(self) -> u8 {
        (self.0 >> 28 & 3) as u8
    }

    /// That of a pixel shader's attribute.
    pub fn input(state: &State, attribute: usize) -> Option<Self> {
        state.find(&numbered("input_semantic_", attribute as u64)).map(Self)
    }

    /// `None` if they are not known, which differs from there being none.
    pub fn outputs(state: &State) -> Option<impl Iterator<Item = Self>> {
        let output = |index: u32| state.find(&numbered("output_semantic_", index)).map(Self);
        Some((0..state.find(OUTPUT_COUNT)?).map_while(output))
    }

    pub fn record_inputs(state: &mut State, words: &[u32]) {
        state
            .extend(words.iter().enumerate().map(|(index, &word)| (format!("input_semantic_{index}"), word)));
    }

    pub fn record_outputs(state: &mut State, words: &[u32]) {
        state.insert(OUTPUT_COUNT.into(), words.len() as u32);
        state.extend(
            words.iter().enumerate().map(|(index, &word)| (format!("output_semantic_{index}"), word)),
        );
    }
}

/// The registers of a fused shader: the back half's, with the user data of the front and room for both.
pub fn fuse(front: State, back: State) -> State {
    const VGPRS: u32 = 0x3f;
    const USER_SGPRS: u32 = 0x1f << 1 | 1 << 27;
    let fused = front.iter().map(|(name, early)| {
        let late = back.find(name).unwrap_or(early);
        let value = match name.rsplit_once('_') {
            Some(("SPI_SHADER_PGM_RSRC1", _)) => late & !VGPRS | (late & VGPRS).max(early & VGPRS),
            Some(("SPI_SHADER_PGM_RSRC2", _)) => late & !USER_SGPRS | early & USER_SGPRS,
            _ if name == SCRATCH_BYTES || name == LDS_BYTES => late.max(early),
            _ => late,
        };
        (name, value)
    });
    back.iter().chain(fused).map(|(name, value)| (name.into(), value)).collect()
}
