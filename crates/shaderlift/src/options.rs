//! What the caller asks for, and the facts that the caller overrules.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Error;

/// Defines an enumeration whose names are the same in serde, `Display` and `FromStr`.
macro_rules! named {
    ($(#[$meta:meta])* $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_meta])* #[serde(rename = $text)] $variant,)*
        }

        impl $name {
            /// Every value.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name used on the command line and in JSON.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.pad(self.name())
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::Error;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                Self::ALL.iter().copied().find(|value| value.name() == text).ok_or_else(|| {
                    $crate::Error::bad_option(format!("`{text}` is not one of {}", [$($text),*].join(", ")))
                })
            }
        }
    };
}
pub(crate) use named;

named! {
    /// The language of the modules.
    #[derive(Default)]
    Format {
        /// SPIR-V words.
        #[default]
        Spv = "spv",
        /// SPIR-V as text. Needs the `spvasm` feature.
        Spvasm = "spvasm",
        /// WGSL, which implies [`Target::Webgpu`]. Needs the `wgsl` feature.
        Wgsl = "wgsl",
        /// GLSL: 4.60, or ES 3.00 for [`Target::Webgl`]. Needs the `languages` or the `readable` feature.
        Glsl = "glsl",
        /// HLSL for shader model 5.1 and later. Needs the `languages` feature.
        Hlsl = "hlsl",
        /// Metal Shading Language. Needs the `languages` feature.
        Msl = "msl",
        /// NV_gpu_program5 assembly, which implies [`Target::Opengl`]. Needs the `glasm` feature.
        Glasm = "glasm",
    }
}

impl Format {
    /// What starts a comment in text of this format.
    #[doc(hidden)]
    pub fn comment_opening(self) -> &'static str {
        match self {
            Self::Spvasm => ";",
            Self::Glasm => "#",
            _ => "//",
        }
    }
}

named! {
    /// The API that will run the modules.
    Target {
        /// Uses all that Vulkan offers.
        Vulkan = "vulkan",
        /// Keeps to the subset that naga and browsers take.
        Webgpu = "webgpu",
        /// NVIDIA's OpenGL driver, for [`Format::Glasm`] only.
        Opengl = "opengl",
        /// WebGL 2, whose language is GLSL ES 3.00. It has no compute stage and no storage.
        Webgl = "webgl",
    }
}

named! {
    /// An instruction set.
    Isa {
        /// AMD RDNA 1 and 2, as in the PS5. Needs the `rdna2` feature.
        Rdna2 = "rdna2",
        /// NVIDIA Maxwell (sm_53), as in the Switch. Needs the `maxwell` feature.
        Maxwell = "maxwell",
        /// A SPIR-V module, in binary or as text. Needs the `spirv-input` feature.
        Spirv = "spirv",
    }
}

named! {
    /// A GPU, by LLVM's name. A few opcodes differ between chips.
    Chip {
        /// RDNA 1.
        Gfx1010 = "gfx1010",
        /// The PS5.
        Gfx1013 = "gfx1013",
        /// RDNA 2.
        Gfx1030 = "gfx1030",
    }
}

named! {
    /// A shader's place in the pipeline.
    Stage {
        /// A compute shader.
        Compute = "compute",
        /// A vertex shader.
        Vertex = "vertex",
        /// A tessellation control (hull) shader.
        TessControl = "tess-control",
        /// A tessellation evaluation (domain) shader.
        TessEval = "tess-eval",
        /// A geometry shader.
        Geometry = "geometry",
        /// The shader that exports what a legacy geometry shader stored.
        GeometryCopy = "geometry-copy",
        /// A mesh shader.
        Mesh = "mesh",
        /// A fragment (pixel) shader.
        Fragment = "fragment",
    }
}

named! {
    /// How a module stands for the guest's waves.
    Form {
        /// Each invocation runs alone, as the shader's author wrote it.
        Lane = "lane",
        /// Invocations run in lockstep, and operations across lanes give the hardware's answer.
        Exact = "exact",
    }
}

/// Where a resource is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct Slot {
    /// The descriptor set, bind group or register space.
    pub group: u32,
    /// The number in that group.
    pub binding: u32,
}

/// Choices for a call. A fact left as `None` is taken from the input, or else detected.
///
/// ```
/// let mut options = shaderlift::Options::default();
/// options.to = shaderlift::Format::Wgsl;
/// options.wave = Some(32);
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Options {
    /// The language of the modules.
    pub to: Format,
    /// The API that will run them: WebGPU for WGSL, OpenGL for GLASM, and otherwise Vulkan unless set.
    pub target: Option<Target>,
    /// Prints WGSL or GLSL that is meant for people. Needs the `readable` feature.
    pub readable: bool,
    /// The caller's names for things in readable source, each under the name that it would have.
    /// [`Module::names`](crate::Module::names) lists those.
    pub names: BTreeMap<String, String>,
    /// Keeps in readable source only what feeds one of [`Module::slices`](crate::Module::slices).
    pub slice: Option<String>,
    /// The instruction set.
    pub isa: Option<Isa>,
    /// The GPU that the code was compiled for.
    pub chip: Option<Chip>,
    /// The stage of a bare dump.
    pub stage: Option<Stage>,
    /// The lanes in a wave: 32 or 64.
    pub wave: Option<u32>,
    /// The threads in a compute shader's workgroup.
    pub workgroup_size: Option<[u32; 3]>,
    /// Values for other facts, each under its [`Fact::name`](crate::Fact::name) and written as
    /// [`Fact::value`](crate::Fact::value) is.
    pub facts: BTreeMap<String, String>,
    /// Which shader of a container that has several: the name or the index of one of its entries.
    pub entry: Option<String>,
    /// Forces a form. Unless set, a shader takes lane form wherever that is shown to be exact.
    pub form: Option<Form>,
    /// Uses Vulkan's subgroup operations for exact form. The host's subgroups must then be as
    /// large as the guest's waves.
    pub native_subgroups: bool,
    /// The most turns that an invocation takes, in all its loops together. Past that it leaves or
    /// skips each loop, so its results are wrong, but made-up inputs cannot hang the GPU.
    pub loop_limit: Option<u32>,
    /// Moves resources, each under its [`Binding::name`](crate::Binding::name), or for one module
    /// alone under `MODULE.NAME`.
    pub bindings: BTreeMap<String, Slot>,
    /// Fills [`Translation::reflection`](crate::Translation::reflection). Needs the `reflection` feature.
    pub reflection: bool,
    /// Fills [`Module::source_map`](crate::Module::source_map). This and the next two need the
    /// `source-maps` feature.
    pub source_map: bool,
    /// Puts each machine instruction in a comment above the first line that it became.
    pub comments: bool,
    /// Puts the guest's disassembly and its lines in the SPIR-V, for debuggers such as RenderDoc.
    pub debug_lines: bool,
    /// Reads a clock in milliseconds. With one, [`Translation::timings`](crate::Translation::timings) is filled.
    #[serde(skip)]
    pub clock: Option<fn() -> f64>,
    /// Keeps the IR's text after each pass, for work on the translator itself.
    #[doc(hidden)]
    #[serde(skip)]
    pub dump_ir: Option<fn(&str, &str)>,
}

impl Options {
    /// Checks what can be checked without an input. Every call that takes options starts with this.
    ///
    /// # Errors
    ///
    /// Returns the first value that is out of range or contradicts another.
    pub fn validate(&self) -> Result<(), Error> {
        let threads = |size: [u32; 3]| size.into_iter().fold(1, u32::saturating_mul);
        let problem = if self.to == Format::Wgsl && self.target == Some(Target::Vulkan) {
            "WGSL is made for the target webgpu, not vulkan"
        } else if (self.to == Format::Glasm) != (self.effective_target() == Target::Opengl) {
            "the format glasm and the target opengl go only with each other"
        } else if self.native_subgroups && self.effective_target() != Target::Vulkan {
            "native subgroups need the target vulkan"
        } else if self.effective_target() == Target::Webgl && self.to != Format::Glsl {
            "the target webgl goes only with the format glsl"
        } else if self.readable && !matches!(self.to, Format::Wgsl | Format::Glsl) {
            "readable source is in the format wgsl or glsl"
        } else if self.goes_through_naga() && self.native_subgroups {
            "native subgroups do not pass through naga"
        } else if self.to == Format::Glasm && !self.bindings.is_empty() {
            "the bindings of GLASM are fixed"
        } else if self.debug_lines && !matches!(self.to, Format::Spv | Format::Spvasm) {
            "debug lines are for the formats spv and spvasm; text takes comments"
        } else if self.comments && self.to == Format::Spv {
            "comments are for text; the format spv takes debug lines"
        } else if self.slice.is_some() && !self.readable {
            "a slice is taken only of readable source"
        } else if self.wave.is_some_and(|lanes| lanes != 32 && lanes != 64) {
            "a wave has 32 or 64 lanes"
        } else if self.workgroup_size.is_some_and(|size| !(1..=1024).contains(&threads(size))) {
            "a workgroup has from 1 to 1024 threads"
        } else {
            return Ok(());
        };
        Err(Error::bad_option(problem))
    }

    /// All the facts that are overruled, by name.
    pub(crate) fn overruled_facts(&self) -> BTreeMap<String, String> {
        let typed = [
            ("chip", self.chip.map(|chip| chip.to_string())),
            ("stage", self.stage.map(|stage| stage.to_string())),
            ("wave", self.wave.map(|lanes| lanes.to_string())),
            ("workgroup-size", self.workgroup_size.map(|[x, y, z]| format!("{x},{y},{z}"))),
        ];
        let typed = typed.into_iter().filter_map(|(name, value)| Some((name.into(), value?)));
        self.facts.clone().into_iter().chain(typed).collect()
    }

    pub(crate) fn wants_map(&self) -> bool {
        self.source_map || self.comments || self.debug_lines
    }

    pub(crate) fn goes_through_naga(&self) -> bool {
        !self.readable && matches!(self.to, Format::Wgsl | Format::Glsl | Format::Hlsl | Format::Msl)
    }

    pub(crate) fn effective_target(&self) -> Target {
        self.target.unwrap_or(match self.to {
            Format::Spv | Format::Spvasm => Target::Vulkan,
            Format::Glsl | Format::Hlsl | Format::Msl => Target::Vulkan,
            Format::Wgsl => Target::Webgpu,
            Format::Glasm => Target::Opengl,
        })
    }
}
