//! A container gives the shader that its capture does.
//!
//! The corpus has the DKSH files and cubins that the compilers wrote, and these tests take them too.

use shaderlift::{Basis, Input, Line, Listing, Options, Stage, Translation};

use super::write::{self, every_container, nvn_code, nvn_control};
use super::{Packed, Program, binding_names, capture, stored, translate};
use crate::fixture::{Fixture, GPU, check_each, validate};

fn listings(input: Input) -> Result<Vec<Listing>, String> {
    shaderlift::disassemble(input, &Options::default()).map_err(|error| error.to_string())
}

/// The stage, the instructions and the workgroup size.
fn essence(listing: &Listing) -> (Stage, &[Line], Option<(&str, Basis)>) {
    let size = listing.shader.facts.iter().find(|fact| fact.name == "workgroup-size");
    (listing.shader.stage, &listing.lines, size.map(|fact| (&*fact.value, fact.basis)))
}

#[test]
fn every_container_has_the_code_of_its_capture() {
    check_each(&Fixture::maxwell(), |fixture| {
        let truth = listings(fixture.input())?;
        for container in every_container(&Program::all_of(fixture)) {
            let opened = container.open();
            if opened.entries.len() != truth.len() || !opened.damaged.is_empty() {
                return Err(format!(
                    "{}: {} entries, {:?}",
                    container.name,
                    opened.entries.len(),
                    opened.damaged
                ));
            }
            for (entry, truth) in opened.entries.iter().zip(&truth) {
                if essence(&listings(Input::new(&entry.bytes))?[0]) != essence(truth) {
                    return Err(format!("{}/{} differs", container.name, entry.name));
                }
            }
        }
        Ok(())
    });
}

fn run_within(container: &Packed, fixture: &Fixture, options: &Options) -> Result<(), String> {
    let run = shaderlift::prepare_within(container.input(), fixture.input(), options);
    let run = run.map_err(|error| format!("{}: {error}", container.name))?;
    let readbacks = GPU.run(&run.job).map_err(|error| error.to_string())?;
    fixture.check_outputs(&run, &readbacks).map_err(|error| format!("{}: {error}", container.name))
}

#[test]
fn a_compute_shader_from_every_container_gives_its_result() {
    let names = ["array-scratch.uam", "cuda-barrier-votes.ptxas", "cuda-jump-table.ptxas"];
    check_each(&names.map(capture), |fixture| {
        let containers = every_container(&Program::all_of(fixture));
        containers.iter().try_for_each(|container| run_within(container, fixture, &Options::default()))
    });
}

#[test]
fn the_compilers_own_files_give_their_results() {
    let mut cases = vec![
        (capture("array-scratch.uam"), stored("array-scratch.dksh")),
        (capture("cuda-jump-table.ptxas"), stored("cuda-jump-table.cubin")),
    ];
    for fixture in Fixture::maxwell() {
        // No container says what format an image has, and software drivers take minutes over a large shader.
        if fixture.json("capture.json")["textures"] == serde_json::json!([]) {
            let written =
                ["compute.dksh", "compute.cubin"].map(|name| Some((name, fixture.files.get(name)?)));
            let small = written.into_iter().flatten().filter(|(_, bytes)| bytes.len() < 100_000);
            cases.extend(small.map(|(name, bytes)| (fixture.clone(), Packed::new(name, bytes.clone()))));
        }
    }
    println!("{} files", cases.len());
    let failure = |(fixture, file): &(Fixture, Packed)| {
        // A kernel's workgroup size is given at its launch.
        let [x, y, z] = Program::all_of(fixture)[0].workgroup;
        let options = crate::fixture::with(|options| {
            options.workgroup_size = file.name.ends_with("cubin").then_some([x, y, z])
        });
        run_within(file, fixture, &options).err().map(|error| format!("{}: {error}", fixture.name))
    };
    assert_eq!(cases.iter().filter_map(failure).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_compilers_constants_need_no_binding_unless_it_left_them_to_the_driver() {
    const CONSTANT: u32 = 0x0bad_cafe;
    let program =
        Program { constants: write::words(&[0, CONSTANT]), ..Program::assembled("MOV R0, c[0x1][0x4]") };
    let has_binding = |translation: &Translation| binding_names(translation).contains(&"constants1");
    assert!(has_binding(&translate(Input::new(&program.code))));
    // The first two are caches, which have only a part of the buffer.
    for container in &every_container(&[program])[2..] {
        let translation = container.translate();
        validate(&translation).unwrap();
        assert!(!has_binding(&translation), "{}", container.name);
        assert!(translation.modules[0].code.to_bytes().as_chunks().0.contains(&CONSTANT.to_le_bytes()));
    }
    assert!(has_binding(&stored("fragment-discard.dksh").translate()));
}

#[test]
fn a_dump_that_runs_on_into_the_next_shader_is_no_container() {
    let programs = Program::named("triangle.uam");
    let own = &programs[0].code[0x50..];
    let dump = Packed::new("VB0123456789abcdef.ash", [own, &nvn_code(&programs[1])].concat());
    assert_eq!(dump.open().entries[0].stages, [Stage::Vertex]);
    assert_eq!(dump.translate().modules, Packed::new(&dump.name, own.to_vec()).translate().modules);
}

#[test]
fn constants_that_the_code_indexes_come_with_the_shader() {
    let source = "S2R R4, SR_CTAID.X; SHL R4, R4, 0x2; LDC R0, c[0x1][R4+0x4]; LDC.64 R2, c[0x1][R4+0x8];
        LDC R1, c[0x1][R4+0x40]";
    let program = Program { constants: write::words(&[11, 22, 33, 44]), ..Program::assembled(source) };
    let run = shaderlift::prepare(Input::new(&write::dksh(&[program])), &Options::default()).unwrap();
    let first_group = shaderlift::job::Pass::Compute(match run.job.passes[0].clone() {
        shaderlift::job::Pass::Compute(pass) => shaderlift::job::ComputePass { workgroups: [1; 3], ..pass },
        _ => unreachable!("it is a compute shader"),
    });
    let readbacks = GPU.run(&shaderlift::job::Job { passes: vec![first_group], ..run.job.clone() }).unwrap();
    assert_eq!(run.outputs[0].assemble(&readbacks).unwrap()[..16], write::words(&[22, 0, 33, 44]));
}

#[test]
fn nvn_sections_find_each_other() {
    let program = &Program::named("array-scratch.uam")[0];
    let (code, control) = (nvn_code(program), nvn_control(program));
    let size = |bytes: &[u8]| (bytes.len() as u64).to_le_bytes();
    let wanted = Packed::new("one", [&control[..], &code].concat()).open().entries.remove(0).bytes;
    let sized = Packed::new("a.epicsh", [&size(&code)[..], &code, &size(&control), &control].concat());
    assert_eq!(sized.open().entries[0].bytes, wanted);
    for [first, second] in
        [["a.code", "a.control"], ["VertexBytecode.bin", "VertexControl.bin"], ["a.bin", "a.ctrl"]]
    {
        let pair = Packed::new(first, code.clone()).with(second, control.clone());
        assert_eq!(pair.open().entries[0].bytes, wanted, "{first}");
        let other = shaderlift::open(pair.input_of(second));
        assert_eq!((other.entries.len(), other.skipped[0].part_of.as_deref()), (0, Some(first)));
        assert_eq!(translate(pair.input_of(second)).modules[0].workgroup_size, Some(program.workgroup));
    }
    assert!(Packed::new("a.control", control).error().contains("without its code"));
}

#[test]
fn nvn_code_alone_says_that_it_guessed_where_its_constants_are() {
    let fragment = &Program::named("fragment-discard.uam")[1];
    let alone = Packed::new("a.code", nvn_code(fragment));
    let (guessed, known) = (alone.translate(), alone.with("a.control", nvn_control(fragment)).translate());
    assert_eq!(guessed.modules[0].code, known.modules[0].code);
    let guesses =
        |all: &[shaderlift::Diagnostic]| all.iter().any(|found| found.message.contains("constants start"));
    assert!(guesses(&guessed.diagnostics) && !guesses(&known.diagnostics));
}

#[test]
fn dumps_without_a_header_take_the_stage_from_each_naming_scheme() {
    const HASH: &str = "0123456789abcdef";
    let tags = [("VB", "vs"), ("TC", "tc"), ("TE", "te"), ("FS", "fs")];
    for (program, (old, new)) in Program::named("tessellation-flat.uam").iter().zip(tags) {
        let truth = listings(Input::new(&program.code)).unwrap().remove(0);
        let body = [&program.code[0x50..], &[0; 4096]].concat();
        for name in [
            format!("{old}{HASH}.ash"),
            format!("{HASH}_{old}_{HASH}.ash"),
            format!("x/{HASH}_{HASH}_{new}.ASH"),
        ] {
            let entry = shaderlift::open(Input::new(&body).named(&name)).entries.remove(0);
            assert_eq!(entry.stages, [program.stage], "{name}");
            assert_eq!(essence(&listings(Input::new(&entry.bytes)).unwrap()[0]), essence(&truth), "{name}");
        }
    }
}
