//! WGSL, GLSL, HLSL and MSL from the portable profile of SPIR-V, through naga.

#[cfg(feature = "languages")]
mod glsl;
#[cfg(feature = "languages")]
mod hlsl;
#[cfg(feature = "foreign")]
mod layout;
#[cfg(feature = "source-maps")]
mod lines;
#[cfg(feature = "languages")]
mod msl;
mod repairs;
mod sample_mask;
#[cfg(feature = "languages")]
mod slots;

use std::error::Error;

use naga::back::wgsl::WriterFlags;
use naga::front::spv::{Frontend, Options};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Module, ShaderStage};
use shaderlift_ir::{Code, Diagnostic};

use crate::ENTRY_POINT;

/// The guest samples wherever it likes, and keeps the neighbours that it needs running.
const FRAGMENT_PRELUDE: &str = "diagnostic(off, derivative_uniformity);\n\n";
const SUBGROUP_PRELUDE: &str = "enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    Wgsl,
    /// 4.60, for both OpenGL and Vulkan.
    #[cfg(feature = "languages")]
    Glsl,
    /// ES 3.00, for WebGL 2.
    #[cfg(feature = "languages")]
    GlslEs,
    #[cfg(feature = "languages")]
    Hlsl,
    #[cfg(feature = "languages")]
    Msl,
}

/// A group and a binding number.
pub type Slot = (u32, u32);

#[derive(Clone, Debug, Default)]
pub struct Conversion {
    pub language: Language,
    /// GLSL and MSL have no groups. These resources keep their binding numbers there, and the
    /// others take the lowest that are free.
    pub pinned: Vec<Slot>,
    /// The numbers that another stage of the same GLSL program has taken.
    pub taken: Vec<u32>,
    /// The module is a stranger's, so its clip space is not ours, and a rejection is no fault of ours.
    pub is_foreign: bool,
    /// Fills [`Converted::origins`]. The text is the same either way.
    pub finds_origins: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Converted {
    pub text: String,
    pub entry_point: String,
    /// For each resource, its number in a language other than WGSL, and that in the language's words.
    pub places: Vec<(Slot, u32, String)>,
    pub origins: Vec<Origin>,
}

/// Says that a line of text holds code for a SPIR-V instruction.
#[derive(Clone, Copy, Debug)]
pub struct Origin {
    pub line: u32,
    /// The index of one of the instruction's words.
    pub word: u32,
    /// The line branches on the instruction's result.
    pub is_test: bool,
}

/// Translates a module that [`spirv`](crate::spirv) wrote in the portable profile.
pub fn wgsl(words: &[u32]) -> Result<String, Diagnostic> {
    convert(words, &Conversion::default()).map(|converted| converted.text)
}

/// The module has one entry point.
pub fn convert(words: &[u32], conversion: &Conversion) -> Result<Converted, Diagnostic> {
    // Ours have negated y already, and a stranger's keep their clip space.
    let options =
        Options { adjust_coordinate_space: false, strict_capabilities: false, ..Options::default() };
    let words = sample_mask::as_scalar(words);
    let reader = Frontend::new(words.iter().copied(), &options);
    let mut module = reader.parse().map_err(|error| conversion.fault(&error))?;
    repairs::apply(&mut module);
    #[cfg(feature = "foreign")]
    if conversion.is_foreign {
        layout::check(&module, conversion.language)?;
    }
    #[cfg(feature = "source-maps")]
    if conversion.finds_origins {
        let markers = lines::insert_markers(&mut module, words.len());
        let converted = write(&module, conversion)?;
        let (text, origins) = markers.remove_from(&converted.text, &module);
        return Ok(Converted { text, origins, ..converted });
    }
    write(&module, conversion)
}

fn write(module: &Module, conversion: &Conversion) -> Result<Converted, Diagnostic> {
    let checks = ValidationFlags::all() - ValidationFlags::CONTROL_FLOW_UNIFORMITY;
    let info = Validator::new(checks, Capabilities::all())
        .validate(module)
        .map_err(|error| conversion.fault(&error))?;
    match conversion.language {
        Language::Wgsl => write_wgsl(module, &info, conversion),
        #[cfg(feature = "languages")]
        Language::Glsl | Language::GlslEs => glsl::write(module, &info, conversion),
        #[cfg(feature = "languages")]
        Language::Hlsl => hlsl::write(module, &info),
        #[cfg(feature = "languages")]
        Language::Msl => msl::write(module, &info, conversion),
    }
}

fn write_wgsl(module: &Module, info: &ModuleInfo, conversion: &Conversion) -> Result<Converted, Diagnostic> {
    let mut text = naga::back::wgsl::write_string(module, info, WriterFlags::empty())
        .map_err(|error| conversion.fault(&error))?;
    if stage(module) == ShaderStage::Fragment {
        text.insert_str(0, FRAGMENT_PRELUDE);
    }
    let mut entry_point = ENTRY_POINT;
    if conversion.is_foreign {
        let calls = ["= subgroup", "= quad", "@builtin(subgroup_", "@builtin(num_subgroups"];
        if calls.iter().any(|call| text.contains(call)) {
            text.insert_str(0, SUBGROUP_PRELUDE);
        }
        // naga changes a name that is reserved, and writes the entry point last.
        let last = text.rsplit_once("\nfn ").and_then(|(_, function)| function.split_once('('));
        entry_point = last.map_or(ENTRY_POINT, |(name, _)| name);
    }
    Ok(Converted { entry_point: entry_point.into(), text, ..Converted::default() })
}

fn stage(module: &Module) -> ShaderStage {
    module.entry_points[0].stage
}

fn causes(error: &(dyn Error + 'static)) -> String {
    let causes = std::iter::successors(Some(error), |&error| error.source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

impl Conversion {
    fn fault(&self, error: &(dyn Error + 'static)) -> Diagnostic {
        let message = format!("naga rejects the module: {}", causes(error));
        match self.is_foreign {
            true => Diagnostic::error(Code::UnsupportedByTarget, message).help("keep the module as SPIR-V"),
            false => Diagnostic::error(Code::Internal, message)
                .help("report this with the shader; SPIR-V output does not pass through naga"),
        }
    }
}

/// The error for a valid module that one of naga's writers cannot express.
#[cfg(feature = "languages")]
fn lacks(language: &str, error: &(dyn Error + 'static)) -> Diagnostic {
    Diagnostic::error(
        Code::UnsupportedByTarget,
        format!("naga cannot write this in {language}: {}", causes(error)),
    )
    .help("choose another format, such as readable GLSL")
}
