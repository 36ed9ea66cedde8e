//! Names and variations, from a container to the reflection, and what keeps them harmless.

use shaderlift::{Format, Input, Options, Stage, Translation};

use super::write::{Labels, Variation, bfsha, bnsh, sarc, yaz0, zip};
use super::{Packed, Program, binding_names, capture, entry_names, stored, stored_path};
use crate::fixture::{GPU, validate, with};

const SOURCE: &str = "MOV R4, c[0x4][0x10]; MOV R5, c[0x4][0x20]; TEX.LZ R0, R4, 0xa, 2D, 0xf;
    MOV R6, c[0x0][0x320]; MOV R7, c[0x0][0x324]; LDG.E R3, [R6]";
const LABELS: Labels = Labels {
    inputs: &[],
    outputs: &[],
    samplers: &[("unused", -1), ("albedo", 1)],
    blocks: &[("view", 0), ("material", 1)],
    storage: &[("lights", 1)],
    uniforms: &[("scroll", 0x10), ("tint", 0x20)],
};

fn reflected(input: Input) -> Translation {
    let translation = shaderlift::translate(input, &with(|options| options.reflection = true)).unwrap();
    validate(&translation).unwrap();
    translation
}

fn members<'a>(translation: &'a Translation, buffer: &str) -> Vec<(&'a str, u32)> {
    let resources = &translation.reflection.as_ref().unwrap().modules[0].resources;
    let found = resources.iter().find(|resource| resource.name == buffer).expect(buffer);
    found.members.iter().map(|member| (&*member.name, member.offset)).collect()
}

#[test]
fn resources_and_uniforms_have_their_names() {
    let variations = [Variation { programs: &[Program::assembled(SOURCE)], choices: [0, 0] }];
    for (file, has_members) in
        [(bnsh("blur", &variations, Some(&LABELS)), false), (bfsha(8, "blur", &variations, &LABELS), true)]
    {
        assert_eq!(entry_names(&shaderlift::open(Input::new(&file))), ["blur/0000-compute"]);
        let translation = reflected(Input::new(&file));
        for name in ["albedo", "albedo_sampler", "material", "lights"] {
            assert!(binding_names(&translation).contains(&name), "{name}: {:?}", binding_names(&translation));
        }
        let found = members(&translation, "material");
        assert_eq!(
            found.contains(&("scroll", 0x10)) && found.contains(&("tint", 0x20)),
            has_members,
            "{found:?}"
        );
    }
}

#[test]
fn attributes_and_targets_have_their_names() {
    let labels = Labels { inputs: &[("position", 0)], outputs: &[("color", 0)], ..Labels::default() };
    let file =
        bnsh("", &[Variation { programs: &Program::named("triangle.uam"), choices: [0, 0] }], Some(&labels));
    let entries = shaderlift::open(Input::new(&file)).entries;
    assert!(binding_names(&reflected(Input::new(&entries[0].bytes))).contains(&"position"));
    let fragment = reflected(Input::new(&entries[1].bytes)).reflection.unwrap().modules.remove(0);
    assert!(fragment.outputs.iter().any(|output| output.name == "color"), "{:?}", fragment.outputs);
}

/// A gallery shader as NVIDIA's compiler would have it, whose first block is `c[3]`.
fn with_nvn_slots(gallery: &str) -> Vec<Program> {
    let mut programs = Program::named(gallery);
    let code = &mut programs[1].code;
    for line in &shaderlift::disassemble(Input::new(&code.clone()), &Options::default()).unwrap()[0].lines {
        if line.text.contains("c[0x2]") {
            code[0x50 + line.offset as usize + 4] |= if line.text.starts_with("LDC") { 0x10 } else { 4 };
        }
    }
    programs
}

const FRAME: Labels = Labels {
    blocks: &[("scene", 0)],
    uniforms: &[("resolution", 0), ("time", 8)],
    samplers: &[],
    storage: &[],
    ..LABELS
};

fn skies(version: u8) -> Vec<u8> {
    let [aurora, clouds] = ["gallery-aurora.uam", "gallery-clouds.uam"].map(with_nvn_slots);
    let variations =
        [Variation { programs: &aurora, choices: [1, 0] }, Variation { programs: &clouds, choices: [0, 1] }];
    bfsha(version, "sky", &variations, &FRAME)
}

#[test]
fn every_version_of_bfsha_gives_its_variations() {
    let first = shaderlift::open(Input::new(&skies(4)));
    assert_eq!(
        entry_names(&first),
        ["sky/0000-vertex", "sky/0000-fragment", "sky/0001-vertex", "sky/0001-fragment"]
    );
    let options =
        |choices: [&str; 2]| [("quality".into(), choices[0].into()), ("skinning".into(), choices[1].into())];
    assert_eq!(first.entries[1].variation, options(["high", "0"]));
    assert_eq!(first.entries[3].variation, options(["low", "4"]));
    assert_eq!(
        (first.entries[3].program.as_deref(), &first.entries[3].stages[..]),
        (Some("sky/0001"), &[Stage::Fragment][..])
    );
    for version in [5, 7, 8, 9] {
        assert!(shaderlift::open(Input::new(&skies(version))) == first, "version {version}");
    }
}

/// Set `BLESS` to write the file, which the page's tests open.
#[test]
fn the_stored_archive_is_up_to_date_and_draws() {
    let written =
        yaz0(&sarc(&[("Shader/sky.bfsha", &skies(8)), ("README.txt", b"Two of the gallery's skies.\n")]));
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(stored_path("sky.szs"), &written).unwrap();
    }
    let archive = stored("sky.szs");
    assert!(archive.bytes() == written);

    let entry = archive.open().entries.remove(1);
    assert_eq!(entry.name, "Shader/sky.bfsha/sky/0000-fragment");
    let mut run = shaderlift::prepare(Input::new(&entry.bytes), &Options::default()).unwrap();
    assert_eq!(binding_names(&run.translation), ["scene"]);
    let fixture = capture("gallery-aurora.uam");
    let scene = &mut run.job.buffers[0].data;
    scene[..12].copy_from_slice(&fixture.files["params.bin"][..12]);
    let picture = run.outputs[0].assemble(&GPU.run(&run.job).unwrap()).unwrap();
    let colors: std::collections::BTreeSet<_> = picture.chunks(16).collect();
    assert!(colors.len() > 1000, "{}", colors.len());
}

#[test]
fn a_container_with_several_entries_asks_for_a_choice() {
    let archive = Packed::new("sky.bfsha", skies(8));
    assert!(archive.error().contains("has 4 entries:\n  0: sky/0000-vertex\n  1: sky/0000-fragment"));
    let choose = |entry: &str| {
        shaderlift::translate(archive.input(), &with(|options| options.entry = Some(entry.into())))
    };
    assert_eq!(choose("3").unwrap().modules, choose("sky/0001-fragment").unwrap().modules);
    assert_ne!(choose("3").unwrap().modules, choose("1").unwrap().modules);
    assert!(choose("4").unwrap_err().to_string().contains("no entry `4`"));
}

#[test]
fn hostile_names_stay_text() {
    let labels = Labels {
        samplers: &[("*/ fn main() {} //\n", 1)],
        blocks: &[("", 1)],
        storage: &[("fn_main", 1)],
        uniforms: &[("a.b", 0x10), ("a_b", 0x20)],
        ..LABELS
    };
    let file = bfsha(
        8,
        "../\u{1b}[2J<b>",
        &[Variation { programs: &[Program::assembled(SOURCE)], choices: [0, 0] }],
        &labels,
    );
    let translation = reflected(Input::new(&file));
    let mut names = binding_names(&translation);
    names.extend(members(&translation, "n").iter().map(|member| member.0));
    let is_identifier =
        |name: &&str| name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    assert!(names.iter().all(is_identifier), "{names:?}");
    assert_eq!(std::collections::BTreeSet::from_iter(&names).len(), names.len(), "{names:?}");
    shaderlift::translate(Input::new(&file), &with(|options| options.to = Format::Wgsl)).unwrap();

    let packed = zip(&[("../../up.bfsha", &file), ("/root\\C:\\nul.txt\\a?.bfsha", &file)]);
    let entries = shaderlift::open(Input::new(&packed)).entries;
    assert_eq!(entries[0].name, "up.bfsha/../\u{fffd}[2J<b>/0000-compute");
    assert_eq!(entries[0].path, "up.bfsha/_/__2J_b_/0000-compute");
    assert_eq!(entries[1].path, "root/C_/_nul.txt/a_.bfsha/_/__2J_b_/0000-compute");
}
