//! How much is found out about code that comes with nothing else, judged by its capture.
//!
//! `npm run corpus -- bare` runs these tests on the whole corpus.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use shaderlift::job::{Pass, Resource};
use shaderlift::{Basis, Contents, Guest, Input, Isa, Listing, Run, Stage};
use shaderlift_ir::texel::Format;

use crate::fixture::{Fixture, GPU, with};

/// One shader of a capture.
struct Dump<'a> {
    label: String,
    code: &'a [u8],
    /// What the capture says of it.
    truth: Listing,
}

fn dumps(fixtures: &[Fixture]) -> Vec<Dump<'_>> {
    let (mut dumps, mut seen) = (Vec::new(), BTreeSet::new());
    for fixture in fixtures {
        for truth in shaderlift::disassemble(fixture.input(), &with(|_| {})).unwrap() {
            let file = format!("{}.bin", truth.shader.stage);
            let code = &fixture.files[&file][..];
            if seen.insert(code) {
                dumps.push(Dump { label: format!("{}/{file}", fixture.name), code, truth });
            }
        }
    }
    dumps
}

fn fact<'a>(listing: &'a Listing, name: &str) -> (&'a str, Basis) {
    let fact = listing.shader.facts.iter().find(|fact| fact.name == name);
    fact.map_or(("", Basis::Given), |fact| (&fact.value, fact.basis))
}

fn is_host_stage(stage: Stage) -> bool {
    matches!(stage, Stage::Compute | Stage::Vertex | Stage::Fragment)
}

/// Whether the code names EXEC, or a mask other than VCC. A comparison into VCC and a choice by it have the
/// same encoding in both sizes.
fn has_mask_operand(listing: &Listing) -> bool {
    listing.lines.iter().any(|line| {
        let (opcode, operands) = line.text.split_once(' ').unwrap_or_default();
        let operands: Vec<&str> = operands.split(", ").collect();
        let mask = match opcode {
            _ if opcode.starts_with("v_cmp_") => operands.first(),
            _ if opcode.contains("_co_") || opcode.starts_with("v_div_scale") => operands.get(1),
            "v_cndmask_b32_e64" => operands.last(),
            _ => None,
        };
        opcode.contains("saveexec")
            || operands.iter().any(|operand| operand.starts_with("exec"))
            || mask.is_some_and(|mask| mask.starts_with('s') || *mask == "vcc_hi")
    })
}

/// Counts one kind of check, and lists its failures.
#[derive(Default)]
struct Tally {
    checked: usize,
    failures: Vec<String>,
}

impl Tally {
    fn add(&mut self, label: &str, outcome: Result<(), String>) {
        self.checked += 1;
        self.failures.extend(outcome.err().map(|problem| format!("{label}: {problem}")));
    }

    fn compare<T: PartialEq + std::fmt::Debug>(&mut self, label: &str, found: T, truth: T) {
        self.add(label, if found == truth { Ok(()) } else { Err(format!("{found:?}, not {truth:?}")) });
    }

    /// Prints the count, and tells whether at least `percent` passed.
    fn reaches(&self, what: &str, percent: usize) -> bool {
        let passed = self.checked - self.failures.len();
        println!("{what}: {passed} of {}", self.checked);
        self.failures.iter().for_each(|failure| println!("  {failure}"));
        self.checked > 0 && 100 * passed >= percent * self.checked
    }
}

#[test]
fn the_machine_is_detected_and_a_guess_is_called_one() {
    let fixtures = Fixture::of_every_isa();
    let [mut isa, mut stage, mut wave, mut labelled]: [Tally; 4] = Default::default();
    for Dump { label, code, truth } in dumps(&fixtures) {
        let found = shaderlift::disassemble(Input::new(code).named("x.bin"), &with(|_| {}));
        let found = found.unwrap_or_else(|error| panic!("{label}: {error}")).remove(0);
        isa.compare(&label, found.shader.isa, truth.shader.isa);
        if has_mask_operand(&truth) {
            wave.compare(&label, fact(&found, "wave").0, fact(&truth, "wave").0);
        }
        if is_host_stage(truth.shader.stage) {
            stage.compare(&label, found.shader.stage, truth.shader.stage);
        }
        for name in ["stage", "wave", "workgroup-size", "ngg"] {
            let ((value, basis), given) = (fact(&found, name), fact(&truth, name).0);
            if basis != Basis::Assumed && !value.is_empty() && !given.is_empty() {
                labelled.compare(&format!("{label}: {name}"), value, given);
            }
        }
    }
    let verdicts = [
        isa.reaches("the instruction set", 100),
        stage.reaches("the stage", 98),
        // A mask in an even SGPR whose neighbour is free fits both sizes, and is then a guess.
        wave.reaches("the wave size, where there is a mask", 99),
        labelled.reaches("facts that are not called assumed", 100),
    ];
    assert_eq!(verdicts, [true; 4]);
}

fn number(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| u64::from_str_radix(value.as_str()?.strip_prefix("0x")?, 16).ok())
}

/// Checks that the job's buffers hold what the reflection tells a caller to bind.
fn check_bindings(fixture: &Fixture, run: &Run) -> Result<(), String> {
    let capture = fixture.json("capture.json");
    let (shader, regions) = (&capture["shaders"][0], capture["memory"].as_array().unwrap());
    let word = |index| Some(number(&shader["state"][format!("COMPUTE_USER_DATA_{index}")])? as u32);
    let user_data: Vec<u32> = (0..16).map(|index| word(index).unwrap_or(0)).collect();
    let mut constant_buffers = [None; 32];
    for buffer in shader["state"]["constant_buffers"].as_array().into_iter().flatten() {
        let [slot, address, size] = ["slot", "address", "size"].map(|key| number(&buffer[key]).unwrap());
        constant_buffers[slot as usize] = Some((address, size as u32));
    }
    let contents = |region: &Value| match region["file"].as_str() {
        Some(file) => fixture.files[file].clone(),
        None => vec![0; number(&region["size"]).unwrap() as usize],
    };
    let contents: Vec<Vec<u8>> = regions.iter().map(contents).collect();
    let mut guest = Guest::default();
    (guest.user_data, guest.constant_buffers) = (&user_data, &constant_buffers);
    guest.code_address = number(&shader["address"]);
    let addresses = regions.iter().map(|region| number(&region["address"]).unwrap());
    guest.memory = addresses.zip(contents.iter().map(Vec::as_slice)).collect();

    let Pass::Compute(pass) = &run.job.passes[0] else { return Err("it is no dispatch".into()) };
    for (binding, bound) in run.translation.bindings.iter().zip(&pass.bindings) {
        let (Resource::UniformBuffer { buffer } | Resource::StorageBuffer { buffer, .. }) = bound.resource
        else {
            continue;
        };
        let wanted: Vec<u8> = match binding.origin.locate(&guest) {
            Some(Contents::Words(words)) => words.into_iter().flat_map(u32::to_le_bytes).collect(),
            Some(Contents::Memory { address, size: size @ 1.. }) => {
                let (start, bytes) = guest.memory.iter().filter(|region| region.0 <= address).max().unwrap();
                bytes.iter().copied().skip((address - start) as usize).take(size as usize).collect()
            }
            _ => continue,
        };
        if run.job.buffers[buffer].data.iter().zip(&wanted).any(|(held, wanted)| held != wanted) {
            return Err(format!("{} is not {}", binding.name, binding.origin));
        }
    }
    Ok(())
}

fn run_alone(fixture: &Fixture, facts: BTreeMap<String, String>) -> Result<(), String> {
    let (dump, options) = (Input::new(&fixture.files["compute.bin"]), with(|options| options.facts = facts));
    let run =
        shaderlift::prepare_within(dump, fixture.input(), &options).map_err(|error| error.to_string())?;
    check_bindings(fixture, &run)?;
    fixture.check_outputs(&run, &GPU.run(&run.job).map_err(|error| error.to_string())?)
}

/// The capture's formats, for the images and buffers whose formats the dump says that it assumes.
fn assumed_formats(fixture: &Fixture) -> Vec<(String, String)> {
    let [whole, alone] = [fixture.input(), Input::new(&fixture.files["compute.bin"])]
        .map(|input| shaderlift::translate(input, &with(|_| {})).unwrap());
    let is_assumed = |name: &String| {
        alone.shaders[0].facts.iter().any(|fact| fact.name == *name && fact.basis == Basis::Assumed)
    };
    let formats = whole.bindings.iter().filter_map(|binding| {
        let origin = serde_json::to_value(&binding.origin).unwrap();
        let format = if origin["type"] == "image" {
            let has_layout =
                |format: &&Format| serde_json::to_value(format.layout()).unwrap() == origin["layout"];
            Format::ALL.iter().find(has_layout)?.name().into()
        } else {
            let last_word =
                origin["descriptor"]["requires"].as_array()?.iter().find(|bits| bits["word"] == 3)?;
            (last_word["value"].as_u64()? >> 12 & 0x7f).to_string()
        };
        Some((format!("{}-format", binding.name.replace("texture", "image")), format))
    });
    formats.filter(|(name, _)| is_assumed(name)).collect()
}

/// Whether the capture has a texture whose first component is not red, such as one in BGRA.
fn has_reordered_texture(fixture: &Fixture) -> bool {
    const FIRST_COMPONENT: u64 = 4;
    let bindings = shaderlift::translate(fixture.input(), &with(|_| {})).unwrap().bindings;
    let origins = bindings.iter().map(|binding| serde_json::to_value(&binding.origin).unwrap());
    let mut required = origins
        .filter(|origin| origin["type"] == "image")
        .flat_map(|origin| origin["descriptor"]["requires"].as_array().unwrap().clone());
    required.any(|bits| bits["word"] == 3 && bits["value"].as_u64().unwrap() & 7 > FIRST_COMPONENT)
        || fixture.json("capture.json")["textures"].to_string().contains("bgra")
}

#[test]
fn a_compute_shader_needs_only_its_workgroup_size_to_give_its_result() {
    /// Software drivers take minutes to compile more instructions.
    const LARGEST: usize = 20_000;
    let [mut rdna, mut maxwell]: [Tally; 2] = Default::default();
    for fixture in Fixture::of_every_isa().iter().filter(|fixture| fixture.files.contains_key("compute.bin"))
    {
        let truth = shaderlift::disassemble(fixture.input(), &with(|_| {})).unwrap().remove(0);
        if truth.shader.instructions > LARGEST {
            println!("{} is too large to run", fixture.name);
            continue;
        }
        let mut facts = BTreeMap::from([("workgroup-size".into(), fact(&truth, "workgroup-size").0.into())]);
        let outcome = match run_alone(fixture, facts.clone()) {
            Err(error) if error.contains("jump-table-") => {
                println!("{} lacks a jump table", fixture.name);
                continue;
            }
            Err(_) if has_reordered_texture(fixture) => {
                println!("{} needs a view that reorders components, which jobs lack", fixture.name);
                continue;
            }
            // Only a descriptor holds a format, so the translation warns that it assumes one.
            Err(_) => {
                facts.extend(assumed_formats(fixture));
                run_alone(fixture, facts).inspect(|()| println!("{} needs its formats too", fixture.name))
            }
            passed => passed,
        };
        let tally = if truth.shader.isa == Isa::Rdna2 { &mut rdna } else { &mut maxwell };
        tally.add(&fixture.name, outcome);
    }
    assert_eq!([rdna.reaches("RDNA results", 100), maxwell.reaches("Maxwell results", 100)], [true; 2]);
}
