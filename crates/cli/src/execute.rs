//! The `run` and `verify` commands.

use std::cell::OnceCell;
use std::path::{Component, Path};

use shaderlift::Options;
use shaderlift::description::printable;
use shaderlift_gpu::Gpu;

use crate::arguments::Runner;
use crate::compare::Rules;
use crate::destination::Destination;
use crate::failure::{Failure, print, report};
use crate::sources::{Source, Sources};

/// The name and bytes of each of a capture's outputs.
type Outputs = Vec<(String, Vec<u8>)>;

/// A Vulkan device, opened when first needed.
#[derive(Default)]
struct Vulkan(OnceCell<Result<Gpu, shaderlift_gpu::Error>>);

impl Vulkan {
    fn run(&self, source: &Source) -> Result<Outputs, Failure> {
        let run = source.open(shaderlift::prepare)?;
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

fn interpret(source: &Source, options: &Options) -> Result<Outputs, Failure> {
    let interpretation = source.open(|input, _| shaderlift::interpret(input, options))?;
    report(&source.path(), &interpretation.diagnostics);
    Ok(interpretation.outputs.into_iter().map(|output| (output.name, output.bytes)).collect())
}

pub fn run(sources: &Sources, on: Runner, out: &Path) -> bool {
    let vulkan = Vulkan::default();
    let mut destination = Destination::new(out, sources);
    sources.for_each(|source| {
        let outputs = match on {
            Runner::Vulkan => vulkan.run(source)?,
            Runner::Interpreter => interpret(source, &source.options)?,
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
    // Other overruled facts reach the translation alone, which is how to try one out.
    let mut as_captured = Options::default();
    (as_captured.isa, as_captured.chip) = (sources.options.isa, sources.options.chip);
    sources.for_each(|source| {
        let rules = Rules::beside(source.file)?;
        let translated = vulkan.run(source)?;
        let interpreted = interpret(source, &as_captured)?;
        if interpreted.is_empty() {
            return Err(Failure::new("no-outputs", "the capture has no output to compare"));
        }
        let mut differing = Vec::new();
        for (name, bytes) in &interpreted {
            let other =
                translated.iter().find(|output| output.0 == *name).map_or(&[][..], |output| &output.1);
            let comparison = rules.of(name).compare(bytes, other);
            let verdict = if comparison.agrees { "agrees" } else { "differs" };
            print(&format!("{verdict:<8} {}: {name}: {comparison}\n", printable(&source.path())))?;
            differing.extend((!comparison.agrees).then_some(name.as_str()));
        }
        match differing.is_empty() {
            true => Ok(()),
            false => Err(Failure::new(
                "mismatch",
                format_args!("the interpreter and Vulkan differ on {}", differing.join(", ")),
            )),
        }
    })
}
