//! Reads what users have: captures and bare dumps. It does no I/O, and decodes no instruction.

pub mod amd;
#[cfg(feature = "capture")]
mod capture;
pub mod container;
mod decoded;
mod dump;
mod encoding;
#[cfg(feature = "capture")]
pub mod entry;
mod facts;
mod foreign;
pub mod maxwell;
mod memory;
mod number;
#[cfg(feature = "capture")]
mod spelling;
mod state;
mod stated;
#[cfg(feature = "text")]
mod text;

use shaderlift_ir::{Code, Diagnostic, Stage};

pub use decoded::sort_decoded;
pub use dump::{has_an_end, stage_in_name, words};
pub use encoding::decode_text;
pub use facts::{Basis, Fact, FactValue, Facts, Finding};
pub use foreign::is_spirv;
pub use memory::{GuestMemory, MAX_MEMORY_BYTES, Region};
pub use state::State;
pub use stated::{ConstantWord, Embedded, Excerpt, NamedResource, Names, ResourcePlace, Stated, TextureType};

/// Starts an entry: shaders taken out of a container.
pub const ENTRY_MAGIC: &[u8] = b"SLENTRY\0";

/// The largest shader, with its constants, and the largest `capture.json`.
pub const MAX_CODE_BYTES: usize = 16 << 20;

/// The widest and highest target of a draw.
pub const MAX_DRAW_EXTENT: u32 = 8192;

/// Gives the file that a capture names, or the reason that it cannot.
pub type ReadFile<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>, String>;

/// A dump or a capture.
#[derive(Clone, Debug)]
pub struct Source {
    /// The instruction set, if the input names it.
    pub isa: Option<String>,
    /// One for a dump. For a capture, one for each stage, in the order of the pipeline.
    pub shaders: Vec<Shader>,
    /// A bare dump has none.
    pub memory: Option<GuestMemory>,
    /// A bare dump has none.
    pub work: Option<Work>,
    /// For a capture of Maxwell code.
    pub maxwell: Option<maxwell::Pipeline>,
}

impl Source {
    /// Shaders with no memory and no work, in the order of the pipeline.
    pub fn of_shaders(isa: Option<String>, shaders: Vec<Shader>) -> Self {
        Source { isa, shaders, memory: None, work: None, maxwell: None }
    }
}

/// One shader's machine code, and what the input says of it.
#[derive(Clone, Debug, Default)]
pub struct Shader {
    /// From the entry point on. Padding and constants may follow the instructions.
    pub code: Vec<u32>,
    /// Where in `code`, in words, each linked file starts that RDNA code jumps on to, in that order.
    pub parts: Vec<usize>,
    /// Given by a capture, or by an emulator's name for the file.
    pub stage: Option<Stage>,
    /// The guest address of the entry point.
    pub address: Option<u64>,
    /// For a capture of RDNA code.
    pub state: Option<State>,
    /// For a capture of Maxwell code.
    pub maxwell: Option<maxwell::State>,
    /// Whether the code ends in the trailer of the PS5's compiler.
    pub has_ps5_trailer: bool,
    /// For a Maxwell vertex shader in two parts, the one that runs first.
    pub first_part: Vec<u32>,
    /// The code and constants that lie just before the entry point.
    pub preceding: Vec<u32>,
    pub stated: Stated,
}

impl Shader {
    /// The shader of a bare dump.
    pub fn of_dump(bytes: &[u8], file_name: Option<&str>) -> Result<Self, Diagnostic> {
        dump::read(bytes, file_name)
    }

    /// The warning for pasted text that leaves out bytes which the code may read.
    pub fn omission(&self) -> Option<Diagnostic> {
        let message = format!(
            "the text leaves out the bytes at {:#x}, so constants that the code reads there are wrong",
            self.stated.omitted?
        );
        Some(Diagnostic::warning(Code::PartialShader, message).help("bring the dump itself, or all its hex"))
    }

    /// Who says what its stage and its registers are, as evidence.
    pub fn witness(&self) -> &str {
        match &*self.stated.witness {
            "" if self.state.is_some() || self.maxwell.is_some() => "the capture",
            "" => "the file's name",
            container => container,
        }
    }
}

/// One instruction of a listing, or one word that is none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub offset: u32,
    pub words: Vec<u32>,
    pub text: String,
}

/// What a capture runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    /// The number of workgroups.
    Dispatch([u32; 3]),
    Draw(Draw),
}

/// A draw without indices, into `rgba32float` targets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
pub struct Draw {
    pub size: [u32; 2],
    pub targets: u32,
    pub vertices: u32,
    pub instances: u32,
    /// Whether there is a depth target.
    #[serde(default)]
    pub depth: bool,
}

/// Reads a `capture.json` or a bare dump; the content decides which.
pub fn read(bytes: &[u8], file_name: Option<&str>, files: Option<ReadFile>) -> Result<Source, Diagnostic> {
    if bytes.is_empty() {
        return Err(malformed("the file is empty").help("dump the shader again"));
    }
    if bytes.starts_with(ENTRY_MAGIC) {
        return read_entry(bytes);
    }
    foreign::refuse(bytes, file_name)?;
    if bytes.len() > MAX_CODE_BYTES {
        // A log is long, and has little to read.
        #[cfg(feature = "text")]
        if let Some(source) = decode_text(bytes).and_then(|text| text::log::read(&text)) {
            return Ok(source);
        }
        let message = format!("the file has {} bytes; the limit is {MAX_CODE_BYTES}", bytes.len());
        return Err(Diagnostic::error(Code::LimitExceeded, message).help(foreign::BRING));
    }
    // An array in C starts with a brace too, but then has a number. A damaged capture may start with anything.
    let is_json = |text: &str| {
        let inside = text.trim_start().strip_prefix('{').map(str::trim_start);
        inside.is_some_and(|inside| !inside.starts_with(|letter: char| letter.is_ascii_digit()))
            || text.contains("\"shaders\":")
    };
    match decode_text(bytes) {
        Some(text) if is_json(&text) => read_capture(text.as_bytes(), files),
        Some(text) => read_text(&text, file_name),
        None => {
            let shader = dump::read(bytes, file_name)?;
            Ok(Source::of_shaders(None, vec![shader]))
        }
    }
}

#[cfg(feature = "capture")]
use capture::read as read_capture;

#[cfg(not(feature = "capture"))]
fn read_capture(_: &[u8], _: Option<ReadFile>) -> Result<Source, Diagnostic> {
    Err(foreign::refusal("JSON, and this build reads no captures", "enable the `capture` feature"))
}

#[cfg(feature = "capture")]
use entry::read as read_entry;

#[cfg(not(feature = "capture"))]
fn read_entry(_: &[u8]) -> Result<Source, Diagnostic> {
    Err(Diagnostic::error(Code::FeatureMissing, "this build reads no entries")
        .help("enable the `capture` feature"))
}

#[cfg(feature = "text")]
use text::read as read_text;

#[cfg(not(feature = "text"))]
fn read_text(_: &str, _: Option<&str>) -> Result<Source, Diagnostic> {
    Err(Diagnostic::error(Code::FeatureMissing, "this build reads no text").help("enable the `text` feature"))
}

fn malformed(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::MalformedInput, message)
}
