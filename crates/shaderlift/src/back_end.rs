//! From a structured program, or from SPIR-V, to code in the format that was asked for.

use shaderlift_emit as emit;
use shaderlift_ir::trace::Mark;
use shaderlift_ir::{self as ir, Capabilities, Interface, Program, Tree};

use crate::phases::Phases;
use crate::{Code, Format, Options, Slot, Target};

/// A module's code. `spvasm` is still words, since debug lines may be added to them.
pub(crate) struct Written {
    pub code: Code,
    pub entry_point: String,
    /// Lines of text, or words. There are none unless a map is wanted.
    pub marks: Vec<Mark>,
    /// Where a language without groups has each resource: its number, and that in the language's words.
    pub places: Vec<((u32, u32), u32, String)>,
    /// What readable source lets the caller rename, and take slices of.
    pub names: Vec<String>,
    pub slices: Vec<String>,
}

impl Written {
    pub fn new(code: Code, marks: Vec<Mark>) -> Self {
        Self {
            code,
            entry_point: emit::ENTRY_POINT.into(),
            marks,
            places: Vec::new(),
            names: Vec::new(),
            slices: Vec::new(),
        }
    }
}

pub(crate) fn missing(feature: &str, purpose: impl std::fmt::Display) -> ir::Diagnostic {
    ir::Diagnostic::error(ir::Code::FeatureMissing, format!("this build cannot write {purpose}"))
        .help(format!("enable the `{feature}` feature"))
}

/// Fails before any work is done if this build lacks something that the options ask for.
pub(crate) fn check_features(options: &Options) -> Result<(), ir::Diagnostic> {
    let (feature, is_built) = match options.to {
        _ if options.readable => ("readable", cfg!(feature = "readable")),
        Format::Spv => ("", true),
        Format::Spvasm => ("spvasm", cfg!(feature = "spvasm")),
        Format::Wgsl => ("wgsl", cfg!(feature = "wgsl")),
        Format::Glsl | Format::Hlsl | Format::Msl => ("languages", cfg!(feature = "languages")),
        Format::Glasm => ("glasm", cfg!(feature = "glasm")),
    };
    match () {
        () if !is_built => Err(missing(feature, options.to)),
        () if options.wants_map() && !cfg!(feature = "source-maps") => {
            Err(missing("source-maps", "source maps"))
        }
        () if options.reflection && !cfg!(feature = "reflection") => Err(missing("reflection", "reflection")),
        () => Ok(()),
    }
}

pub(crate) fn capabilities(options: &Options) -> Capabilities {
    match options.effective_target() {
        // naga reads only the portable instructions, but these languages have a desktop's limits.
        Target::Vulkan if options.goes_through_naga() => Capabilities {
            portable: true,
            float64: false,
            atomics64: false,
            image_atomics: false,
            storage_buffers: 16,
            storage_images: 8,
            ..Capabilities::VULKAN
        },
        Target::Vulkan => Capabilities { native_subgroups: options.native_subgroups, ..Capabilities::VULKAN },
        Target::Webgpu | Target::Webgl => Capabilities::WEBGPU,
        Target::Opengl => Capabilities::OPENGL,
    }
}

/// Where the caller wants a module's resource, if anywhere.
pub(crate) fn wanted_slot(options: &Options, module: &str, resource: &str) -> Option<(u32, u32)> {
    let Slot { group, binding } =
        *options.bindings.get(&format!("{module}.{resource}")).or(options.bindings.get(resource))?;
    Some((group, binding))
}

pub(crate) fn move_resources(options: &Options, module: &str, interface: &mut Interface) {
    if options.bindings.is_empty() {
        return;
    }
    let bound = interface.resources.iter().enumerate().filter(|(_, resource)| resource.origin.is_some());
    let moved = bound.filter_map(|(index, resource)| {
        wanted_slot(options, module, &resource.name).map(|(group, binding)| (index, group, binding))
    });
    interface.moved = moved.collect();
}

/// Refuses a name in [`Options::bindings`] that moved nothing, and two resources in one place.
///
/// Each of `resources` has its module, its name, its slot, and a number that the modules of a pipeline share.
pub(crate) fn check_bindings(
    options: &Options,
    resources: &[(&str, &str, (u32, u32), usize)],
) -> Result<(), ir::Diagnostic> {
    let error = |message| ir::Diagnostic::error(ir::Code::InvalidOption, message);
    let full_name = |&(module, name, ..): &(&str, &str, _, _)| format!("{module}.{name}");
    for key in options.bindings.keys() {
        let mut named =
            resources.iter().filter(|resource| resource.1 == key || full_name(resource) == *key).peekable();
        if named.peek().is_none() {
            let known: Vec<String> = resources.iter().map(full_name).collect();
            return Err(error(format!("this input has no resource `{key}`"))
                .help(format!("it has: {}", known.join(", "))));
        }
        for own in named {
            let shares =
                |other: &&(_, _, _, _)| (other.2, other.3) == (own.2, own.3) && !std::ptr::eq(*other, own);
            if let Some(other) = resources.iter().find(shares) {
                let (first, second, (group, binding)) = (full_name(own), full_name(other), own.2);
                let message =
                    format!("`{first}` and `{second}` both have binding {binding} of group {group}");
                return Err(error(message).help("move one of them"));
            }
        }
    }
    Ok(())
}

/// `taken` has the numbers of the other stage's resources, for GLSL.
pub(crate) fn write(
    (program, tree): (&Program, &Tree),
    capabilities: &Capabilities,
    options: &Options,
    taken: &[u32],
    phases: &mut Phases,
) -> Result<Written, ir::Diagnostic> {
    #[cfg(feature = "glasm")]
    if options.to == Format::Glasm {
        let (text, marks) = emit::glasm_with_marks(program, tree, options.wants_map())?;
        phases.end("glasm");
        return Ok(Written::new(Code::Text(text), marks));
    }
    let (words, marks) = emit::spirv_with_marks(program, tree, capabilities, options.wants_map())?;
    phases.end("spirv");
    if !options.goes_through_naga() {
        return Ok(Written::new(Code::Words(words), marks));
    }
    let pinned = program.interface.moved.iter().map(|&(_, group, binding)| (group, binding)).collect();
    let written = convert(&words, &marks, options, (pinned, taken), false);
    phases.end(options.to.name());
    written
}

/// Passes a module through naga. `marks` are of its words, in order.
#[cfg(feature = "wgsl")]
pub(crate) fn convert(
    words: &[u32],
    marks: &[Mark],
    options: &Options,
    (pinned, taken): (Vec<(u32, u32)>, &[u32]),
    is_foreign: bool,
) -> Result<Written, ir::Diagnostic> {
    use emit::Language;
    use ir::trace::Subject;

    let language = match options.to {
        #[cfg(feature = "languages")]
        Format::Glsl if options.effective_target() == Target::Webgl => Language::GlslEs,
        #[cfg(feature = "languages")]
        Format::Glsl => Language::Glsl,
        #[cfg(feature = "languages")]
        Format::Hlsl => Language::Hlsl,
        #[cfg(feature = "languages")]
        Format::Msl => Language::Msl,
        _ => Language::Wgsl,
    };
    let finds_origins = !marks.is_empty();
    let conversion = emit::Conversion { language, pinned, taken: taken.to_vec(), is_foreign, finds_origins };
    let emit::Converted { text, entry_point, places, origins } = emit::convert(words, &conversion)?;
    let of_line = |origin: emit::Origin| {
        let mark = marks[marks.partition_point(|mark| mark.position <= origin.word).checked_sub(1)?];
        let subject = match mark.subject {
            Subject::Value(value) if origin.is_test => Subject::Test(value),
            other => other,
        };
        let end = mark.position + (words[mark.position as usize] >> 16);
        (origin.word < end).then_some(Mark { position: origin.line, subject })
    };
    let marks = origins.into_iter().filter_map(of_line).collect();
    Ok(Written { entry_point, places, ..Written::new(Code::Text(text), marks) })
}

#[cfg(not(feature = "wgsl"))]
pub(crate) fn convert(
    _: &[u32],
    _: &[Mark],
    options: &Options,
    _: (Vec<(u32, u32)>, &[u32]),
    _: bool,
) -> Result<Written, ir::Diagnostic> {
    Err(missing("wgsl", options.to))
}
