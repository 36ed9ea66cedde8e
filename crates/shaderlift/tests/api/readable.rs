//! Readable source: that it runs, how it reads, and its options. Chromium's part is in `tests/browser`.

use std::fs;
use std::path::Path;

use shaderlift::{Format, Isa, Options, Target, Translation};

use crate::fixture::{Fixture, GPU, check_each, with};
use crate::glslang;

fn load(name: &str) -> Fixture {
    let is_maxwell = [".uam", ".nak", ".ptxas"].iter().any(|compiler| name.ends_with(compiler));
    Fixture::load_of(if is_maxwell { Isa::Maxwell } else { Isa::Rdna2 }, name)
}

fn readable(to: Format) -> Options {
    with(|options| (options.to, options.readable) = (to, true))
}

fn translate(name: &str, options: &Options) -> Translation {
    shaderlift::translate(load(name).input(), options).unwrap()
}

/// The text of the last module, which is the fragment shader if there is one.
fn last_text(translation: &Translation) -> &str {
    translation.modules.last().unwrap().code.text().unwrap()
}

fn run_glsl(fixture: &Fixture, options: &Options) -> Result<(), String> {
    let mut run = shaderlift::prepare(fixture.input(), options).map_err(|error| error.to_string())?;
    glslang::compile_job(&mut run)?;
    fixture.check_outputs(&run, &GPU.run(&run.job).map_err(|error| error.to_string())?)
}

#[test]
fn glsl_gives_the_expected_results_on_vulkan() {
    let names = [
        "atomic-64.aco-w32",
        "atomic-image.nak",
        "cuda-jump-table.ptxas",
        "double-arithmetic.aco-w32",
        "flow-switch-machine.aco-w64",
        "fragment-discard.uam",
        "game-ssao.llvm-w32",
        "half-packed.aco-w32",
        "subgroup-reduce.nak",
        "tessellation-flat.uam",
        "texture-fetch-gather.llvm-w64",
    ];
    check_each(&names.map(load), |fixture| run_glsl(fixture, &readable(Format::Glsl)));
}

/// `BLESS=1` rewrites them.
#[test]
fn snapshots_are_current() {
    let snapshots = [
        ("cuda-jump-table.ptxas", Format::Glsl),
        ("flow-collatz.aco22-w64", Format::Wgsl),
        ("gallery-lattice.uam", Format::Wgsl),
        ("game-edge-antialias.aco-w64", Format::Wgsl),
        ("game-ssao.llvm-w32", Format::Glsl),
        ("textured.llvm-w32-legacy", Format::Wgsl),
    ];
    for (name, format) in snapshots {
        let file =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../tests/snapshots/{name}.{format}"));
        let translation = translate(name, &readable(format));
        if std::env::var_os("BLESS").is_some() {
            fs::write(&file, last_text(&translation)).unwrap();
        }
        let is_current = fs::read_to_string(&file).unwrap() == last_text(&translation);
        assert!(is_current, "{name} reads otherwise; run with BLESS=1, and read the difference");
    }
}

#[test]
fn the_interface_is_the_same_as_without() {
    for name in ["geometry-instanced.uam", "int-64.llvm-w32", "vertex-pulling.aco-w32"] {
        let [plain, own] = [false, true].map(|is_readable| {
            let mut options = readable(Format::Wgsl);
            (options.readable, options.reflection) = (is_readable, true);
            let Translation { bindings, passes, reflection, .. } = translate(name, &options);
            serde_json::to_value((bindings, passes, reflection)).unwrap()
        });
        assert_eq!(plain, own, "{name}");
    }
}

#[test]
fn each_name_can_be_replaced() {
    let (name, mut options) = ("textured.llvm-w32-legacy", readable(Format::Wgsl));
    let names = translate(name, &options).modules.pop().unwrap().names;
    assert!(
        ["texture0", "constants0.c0_zw"].iter().all(|wanted| names.iter().any(|name| name == wanted)),
        "{names:?}"
    );
    options.names = names
        .iter()
        .zip(0..)
        .map(|(name, number)| (format!("fragment.{name}"), format!("mine{number}x")))
        .collect();
    let renamed = translate(name, &options);
    for (generated, own) in &options.names {
        assert!(last_text(&renamed).contains(own), "{generated} is not renamed");
        assert!(!renamed.modules[0].code.text().unwrap().contains(own));
    }
    assert_eq!(renamed.modules[1].names, names);
}

#[test]
fn unfit_names_leave_the_shader_right() {
    let unfit = [
        "float",
        "vec4",
        "gl_Position",
        "main",
        "a; } //",
        "",
        "1st",
        "é__é",
        "same",
        "same",
        "index",
        "to_int",
        "i",
    ];
    let (fixture, mut options) = (load("game-ssao.llvm-w32"), readable(Format::Glsl));
    let names = translate(&fixture.name, &options).modules.pop().unwrap().names;
    options.names = names.into_iter().zip(unfit.into_iter().cycle().map(String::from)).collect();
    run_glsl(&fixture, &options).unwrap();
}

#[test]
fn a_slice_keeps_only_what_feeds_its_output() {
    let (name, mut options) = ("textured.llvm-w32-legacy", readable(Format::Glsl));
    let whole = translate(name, &options);
    assert_eq!(whole.modules[0].slices, ["position", "attribute0"]);
    let vertex = |translation: &Translation| translation.modules[0].code.text().unwrap().to_owned();
    options.slice = Some("attribute0".into());
    let sliced = translate(name, &options);
    assert!(vertex(&whole).contains("* 2.0 - 1.0") && !vertex(&sliced).contains("* 2.0 - 1.0"));
    assert_eq!(last_text(&sliced), last_text(&whole));
    glslang::compile(&vertex(&sliced), sliced.modules[0].stage).unwrap();

    options.slice = Some("color0.g".into());
    assert!(last_text(&translate(name, &options)).contains("color0 = vec4(0.0, tex0, 0.0, 0.0);"));
    options.slice = Some("color7".into());
    let error = shaderlift::translate(load(name).input(), &options).unwrap_err().to_string();
    assert!(
        error.contains("no output `color7`") && error.contains("position, attribute0, color0"),
        "{error}"
    );
}

#[test]
fn webgl_refuses_by_name_what_it_lacks() {
    let mut options = readable(Format::Glsl);
    options.target = Some(Target::Webgl);
    for (name, lack) in
        [("add-integers.uam", "compute shaders"), ("vertex-pulling.aco-w32", "storage buffers")]
    {
        let error = shaderlift::translate(load(name).input(), &options).unwrap_err().to_string();
        assert!(error.contains("unsupported-by-target") && error.contains(lack), "{error}");
    }
}
