//! The command line, and the library options that it stands for.

use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use shaderlift::{Chip, Form, Format, Isa, Options, Slot, Stage, Target};

/// Translates console shader dumps into SPIR-V and WGSL.
///
/// An INPUT is a dump, a capture.json, a container, an archive, pasted text, a folder of any of
/// these, or - for standard input. The exit status is 0 when all is done, 1 when some input failed and the rest were done, and 2 for a wrong call.
#[derive(Parser)]
#[command(name = "shaderlift", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten, next_help_heading = "Options that choose what is read")]
    pub choice: Choice,
    #[command(flatten, next_help_heading = "Options that overrule what is detected")]
    pub overrides: Overrides,
}

#[derive(Subcommand)]
pub enum Command {
    /// Translate shaders, one file for each module
    Translate {
        #[arg(required = true, value_name = "INPUT")]
        inputs: Vec<PathBuf>,
        /// The output language, which is also the files' extension
        #[arg(long, value_name = "FORMAT", default_value = "spv", value_parser = one_of(Format::ALL, Format::name))]
        to: Format,
        #[command(flatten)]
        target: TargetArgument,
        #[command(flatten)]
        tracing: Tracing,
        /// Where to write. Without it, text goes to standard output and binaries to the current folder
        #[arg(short, long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// Print the machine code, one instruction a line
    Disassemble { input: PathBuf },
    /// Show the facts, modules and bindings
    Info {
        input: PathBuf,
        #[command(flatten)]
        target: TargetArgument,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print as JSON all that a host needs to run the modules: resources, inputs, outputs and features
    Reflect {
        input: PathBuf,
        /// The language that the modules will be in
        #[arg(long, value_name = "FORMAT", default_value = "spv", value_parser = one_of(Format::ALL, Format::name))]
        to: Format,
        #[command(flatten)]
        target: TargetArgument,
    },
    /// Say what opcodes do: of RDNA, of Maxwell or of SPIR-V
    Explain {
        /// A name, the number of a SPIR-V opcode, or a quoted line of a listing
        #[arg(required = true, value_name = "OPCODE")]
        opcodes: Vec<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Translate without writing, report every fault, and rank their causes
    Check {
        #[arg(required = true, value_name = "INPUT")]
        inputs: Vec<PathBuf>,
        #[command(flatten)]
        target: TargetArgument,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Show what changed between two reports of `check --json`; fails if an input no longer translates
    Compare {
        before: PathBuf,
        after: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Execute captures, writing the outputs of A/capture.json to DIR/A/OUTPUT.bin
    Run {
        #[arg(required = true, value_name = "CAPTURE")]
        captures: Vec<PathBuf>,
        /// What executes them. There is no falling back
        #[arg(long, value_enum, default_value_t = Runner::Vulkan)]
        on: Runner,
        #[command(flatten)]
        target: TargetArgument,
        /// Where to write
        #[arg(short, long, value_name = "DIR")]
        out: PathBuf,
    },
    /// Run shaders on the interpreter and on Vulkan, and compare the outputs; a dump gets stand-in inputs
    Verify {
        #[arg(required = true, value_name = "INPUT")]
        captures: Vec<PathBuf>,
    },
}

impl Command {
    /// The paths of its shaders.
    pub fn inputs(&self) -> &[PathBuf] {
        match self {
            Self::Translate { inputs, .. } | Self::Check { inputs, .. } => inputs,
            Self::Disassemble { input } | Self::Info { input, .. } | Self::Reflect { input, .. } => {
                std::slice::from_ref(input)
            }
            Self::Run { captures, .. } | Self::Verify { captures, .. } => captures,
            Self::Compare { .. } | Self::Explain { .. } => &[],
        }
    }
}

#[derive(Args)]
pub struct Tracing {
    /// Put each machine instruction in a comment above the first line that it became
    #[arg(long)]
    pub comments: bool,
    /// Put the disassembly and its lines in the SPIR-V, for debuggers such as RenderDoc
    #[arg(long)]
    pub debug_lines: bool,
    /// Also write FILE.map.json for each module: what each machine instruction became
    #[arg(long, requires = "out")]
    pub source_map: bool,
}

#[derive(Args)]
pub struct Choice {
    /// Take only one entry of a container, by its name or its index
    #[arg(long, global = true, value_name = "NAME")]
    pub entry: Option<String>,
    /// Translate with the other stage, the fetch shader or the other half; may be repeated
    #[arg(long, global = true, value_name = "FILE")]
    pub link: Vec<PathBuf>,
    /// Ignore the facts and names in FILE.shaderlift.json
    #[arg(long, global = true)]
    pub no_sidecar: bool,
    /// Add the facts and names of this call to FILE.shaderlift.json
    #[arg(long, global = true)]
    pub save_sidecar: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Runner {
    /// The translated SPIR-V, on a Vulkan 1.3 device
    Vulkan,
    /// The machine code itself, on the CPU
    Interpreter,
}

#[derive(Args)]
pub struct TargetArgument {
    /// All that Vulkan offers, or the portable subset that WGSL is made from [default: vulkan]
    #[arg(long, value_parser = one_of(Target::ALL, Target::name))]
    pub target: Option<Target>,
}

#[derive(Args)]
pub struct Overrides {
    /// The instruction set
    #[arg(long, global = true, value_parser = one_of(Isa::ALL, Isa::name))]
    isa: Option<Isa>,
    /// The GPU that the code was compiled for; the PS5 is gfx1013
    #[arg(long, global = true, value_parser = one_of(Chip::ALL, Chip::name))]
    chip: Option<Chip>,
    /// The stage of a bare dump
    #[arg(long, global = true, value_parser = one_of(Stage::ALL, Stage::name))]
    stage: Option<Stage>,
    /// The lanes in a wave
    #[arg(long, global = true, value_parser = PossibleValuesParser::new(["32", "64"]).try_map(|lanes| lanes.parse::<u32>()))]
    wave: Option<u32>,
    /// The threads in a compute shader's workgroup
    #[arg(long, global = true, value_name = "X,Y,Z", value_parser = workgroup_size)]
    workgroup_size: Option<[u32; 3]>,
    /// Any other fact that `info` lists; may be repeated
    #[arg(long = "fact", global = true, value_name = "NAME=VALUE", value_parser = fact)]
    facts: Vec<(String, String)>,
    /// Run each lane alone, or emulate whole waves, whatever the code needs
    #[arg(long, global = true, value_parser = one_of(Form::ALL, Form::name))]
    form: Option<Form>,
    /// Use Vulkan's subgroup operations; the host's subgroups must be as large as the guest's waves
    #[arg(long, global = true)]
    native_subgroups: bool,
    /// End an invocation's loops after this many turns in all, so that it cannot hang the GPU
    #[arg(long, global = true, value_name = "TURNS")]
    loop_limit: Option<u32>,
    /// Put a resource elsewhere; NAME may be MODULE.NAME; may be repeated
    #[arg(long = "bind", global = true, value_name = "NAME=GROUP:BINDING", value_parser = binding)]
    bindings: Vec<(String, Slot)>,
    /// Print WGSL or GLSL that is meant for people
    #[arg(long, global = true)]
    readable: bool,
    /// Give your own name to something in readable source; may be repeated
    #[arg(long = "rename", global = true, value_name = "NAME=YOURS", value_parser = fact)]
    names: Vec<(String, String)>,
    /// Keep in readable source only what feeds one output, such as color0 or position.w
    #[arg(long, global = true, value_name = "OUTPUT", requires = "readable")]
    slice: Option<String>,
    /// Print the IR to standard error after each pass
    #[arg(long, global = true, hide = true)]
    dump_ir: bool,
}

impl Overrides {
    pub fn into_options(self) -> Options {
        let mut options = Options::default();
        options.isa = self.isa;
        options.chip = self.chip;
        options.stage = self.stage;
        options.wave = self.wave;
        options.workgroup_size = self.workgroup_size;
        options.facts = self.facts.into_iter().collect();
        options.bindings = self.bindings.into_iter().collect();
        options.readable = self.readable;
        options.names = self.names.into_iter().collect();
        options.slice = self.slice;
        options.form = self.form;
        options.native_subgroups = self.native_subgroups;
        options.loop_limit = self.loop_limit;
        if self.dump_ir {
            options.dump_ir = Some(|title, text| eprintln!("; {title}\n{text}"));
        }
        options
    }
}

fn one_of<T>(all: &'static [T], name: fn(T) -> &'static str) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = shaderlift::Error> + Copy + Send + Sync,
{
    PossibleValuesParser::new(all.iter().copied().map(name)).try_map(|text| text.parse::<T>())
}

fn workgroup_size(text: &str) -> Result<[u32; 3], &'static str> {
    const EXPECTED: &str = "expected up to three positive numbers, such as 8,8,1";
    let mut size = [1; 3];
    for (axis, part) in text.split(',').enumerate() {
        let extent = part.trim().parse().ok().filter(|&extent| extent > 0);
        *size.get_mut(axis).ok_or(EXPECTED)? = extent.ok_or(EXPECTED)?;
    }
    Ok(size)
}

fn fact(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.trim().into(), value.trim().into()))
}

fn binding(text: &str) -> Result<(String, Slot), &'static str> {
    let parse = || {
        let (name, slot) = text.rsplit_once('=')?;
        let (group, binding) = slot.split_once(':')?;
        Some((
            name.trim().into(),
            Slot { group: group.trim().parse().ok()?, binding: binding.trim().parse().ok()? },
        ))
    };
    parse().ok_or("expected NAME=GROUP:BINDING, such as texture0=1:4")
}
