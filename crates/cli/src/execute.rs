//! The `run` and `verify` commands.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Component, Path};

use shaderlift::description::printable;
use shaderlift::{Input, Interpretation, Options, Run, SetUp, Verdict};
use shaderlift_gpu::Gpu;

use crate::arguments::Runner;
use crate::destination::Destination;
use crate::failure::{Failure, print, report};
use crate::sources::{Source, Sources};

/// The name and bytes of each of a capture's outputs.
type Outputs = BTreeMap<String, Vec<u8>>;

/// The pixels along each side of a dump's picture, few enough for the interpreter.
const STAND_IN_EXTENT: u32 = 64;

/// A Vulkan device, opened when first needed.
#[derive(Default)]
struct Vulkan(OnceCell<Result<Gpu, shaderlift_gpu::Error>>);

impl Vulkan {
    fn run(&self, source: &Source, run: &Run) -> Result<Outputs, Failure> {
        if run.stand_ins {
            return Err(Failure::new(
                "not-a-capture",
                "a bare dump has no memory to run with; give a capture.json",
            ));
        }
        report(&source.path(), &run.translation.diagnostics);
        let gpu = self.0.get_or_init(Gpu::open).as_ref().map_err(|error| Failure::new("no-device", error))?;
        let readbacks = gpu.run(&run.job).map_err(|error| Failure::new("cannot-run", error))?;
        let assemble = |output: &shaderlift::job::Output| {
            (output.name.clone(), output.assemble(&readbacks).expect("outputs lie within their readbacks"))
        };
        Ok(run.outputs.iter().map(assemble).collect())
    }
}

fn outputs_of(source: &Source, interpretation: Interpretation) -> Outputs {
    report(&source.path(), &interpretation.diagnostics);
    interpretation.outputs.into_iter().map(|output| (output.name, output.bytes)).collect()
}

pub fn run(sources: &Sources, on: Runner, out: &Path) -> bool {
    let vulkan = Vulkan::default();
    let mut destination = Destination::new(out, sources);
    sources.for_each(|source| {
        let outputs = match on {
            Runner::Vulkan => vulkan.run(source, &source.open(shaderlift::prepare)?)?,
            Runner::Interpreter => outputs_of(source, source.open(shaderlift::interpret)?),
        };
        let file = |(name, bytes): (String, Vec<u8>)| {
            let file_name = format!("{name}.bin");
            match Path::new(&file_name).components().collect::<Vec<_>>()[..] {
                [Component::Normal(_)] => Ok((source.name.join(&file_name), bytes)),
                _ => Err(Failure::new(
                    "cannot-write",
                    format_args!("the output {name:?} is not a plain file name"),
                )),
            }
        };
        destination.write(source, &outputs.into_iter().map(file).collect::<Result<Vec<_>, _>>()?)
    })
}

pub fn verify(sources: &Sources) -> bool {
    let vulkan = Vulkan::default();
    sources.for_each(|source| {
        // A dump's facts go into its capture. A capture's reach the translation alone, which is how to try one out.
        let mut as_captured = Options::default();
        as_captured.chip = source.options.chip;
        source.open(|input, options| {
            if shaderlift::is_capture(input) {
                return Ok(compare(&vulkan, source, input, [&as_captured, options], ""));
            }
            let mut set_up = SetUp::default();
            set_up.size = Some([STAND_IN_EXTENT; 2]);
            let files = shaderlift::scene(input, options, &set_up)?.files;
            let capture = Input::new(&files["capture.json"]).with_files(&files);
            Ok(compare(&vulkan, source, capture, [&as_captured; 2], ", with stand-in inputs"))
        })?
    })
}

/// Runs a capture both ways, each with its options, and prints a line for each output.
fn compare(
    vulkan: &Vulkan,
    source: &Source,
    capture: Input,
    [for_interpreter, for_translation]: [&Options; 2],
    remark: &str,
) -> Result<(), Failure> {
    let run = shaderlift::prepare(capture, for_translation)?;
    let interpreted = outputs_of(source, shaderlift::interpret(capture, for_interpreter)?);
    let found = shaderlift::compare_runs(capture, for_interpreter, &interpreted, &vulkan.run(source, &run)?)?;
    for output in &found.outputs {
        let line = printable(&format!("{}: {}: {output}{remark}", source.path(), output.name)).to_string();
        print(&format!("{:<8} {line}\n", output.verdict))?;
    }
    let differing = found.outputs.iter().filter(|output| output.verdict == Verdict::Differs);
    let differing = differing.map(|output| output.name.as_str()).collect::<Vec<_>>().join(", ");
    match found.verdict {
        Verdict::Agrees => Ok(()),
        Verdict::Differs => {
            Err(Failure::new("mismatch", format_args!("the interpreter and Vulkan differ on {differing}")))
        }
        _ if found.outputs.is_empty() => Err(Failure::new("no-outputs", "there is no output to compare")),
        _ => Err(Failure::new(
            "unproven",
            "these inputs change no output, or give only NaNs and undefined words; verify a capture that has others",
        )),
    }
}
