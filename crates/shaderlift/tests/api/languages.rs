//! SPIR-V text, GLSL, HLSL and MSL, with their bindings and their reflection.

use serde_json::{Value, json};
use shaderlift::{BindingKind, Format, Input, Isa, Options, Slot, Stage, Target, Translation};

use crate::fixture::{Fixture, check_each, with};
use crate::tools::{glslang, run, spirv_as};

/// Every capture of the corpus, or else a few fixtures: outside tools are slow to start.
pub fn sample() -> Vec<Fixture> {
    const FEW: [&str; 5] = [
        "array-scratch.uam",
        "atomic-compare-exchange.llvm-w64",
        "image-store.aco-w32",
        "texture-fetch-gather.llvm-w64",
        "textured.nak",
    ];
    let is_corpus = std::env::var_os("SHADERLIFT_CAPTURES").is_some();
    Fixture::of_every_isa().into_iter().filter(|fixture| is_corpus || FEW.contains(&&*fixture.name)).collect()
}

/// Nothing, if the capture is refused for what the portable profile or naga is known to lack.
pub fn translated(fixture: &Fixture, options: &Options) -> Result<Option<Translation>, String> {
    match shaderlift::translate(fixture.input(), options).map_err(|error| error.to_string()) {
        Err(error) if error.contains("lacks f64") || error.contains("lacks 64-bit atomics") => Ok(None),
        Err(error) if error.contains("in GLSL: A image was used with multiple samplers") => Ok(None),
        other => other.map(Some),
    }
}

/// `spirv-as` numbers identifiers as it meets them, so equal modules give equal bytes.
pub fn check_text(binary: &[u8], text: &str) -> Result<(), String> {
    let wanted = spirv_as(&run("spirv-dis", &["--raw-id", "-"], binary)?)?;
    if spirv_as(text.as_bytes())? != wanted {
        return Err("the text assembles to another module".into());
    }
    let read_back = shaderlift::translate(Input::new(text.as_bytes()), &Options::default());
    let read_back = read_back.map_err(|error| error.to_string())?.modules[0].code.to_bytes();
    let renumbered = spirv_as(&run("spirv-dis", &["--raw-id", "-"], &read_back)?)?;
    if renumbered == wanted { Ok(()) } else { Err("we read the text as another module".into()) }
}

#[test]
fn spirv_text_assembles_to_the_same_module() {
    check_each(&sample(), |fixture| {
        let translate =
            |to| shaderlift::translate(fixture.input(), &with(|options| options.to = to)).unwrap().modules;
        let mut pairs = translate(Format::Spv).into_iter().zip(translate(Format::Spvasm));
        pairs.try_for_each(|(binary, text)| check_text(&binary.code.to_bytes(), text.code.text().unwrap()))
    });
}

fn stage_name(stage: Stage) -> &'static str {
    match stage {
        Stage::Vertex => "vert",
        Stage::Fragment => "frag",
        _ => "comp",
    }
}

fn check_language(to: Format, compile: impl Fn(&shaderlift::Module, &str) -> Result<(), String>) {
    check_each(&sample(), |fixture| {
        let modules =
            translated(fixture, &with(|options| options.to = to))?.into_iter().flat_map(|it| it.modules);
        modules.into_iter().try_for_each(|module| compile(&module, module.code.text().unwrap()))
    });
}

#[test]
fn glsl_compiles_for_vulkan_and_for_opengl() {
    check_language(Format::Glsl, |module, text| {
        glslang(stage_name(module.stage), &[], text)?;
        // Only a vertex shader has anything that differs between the two.
        match module.stage {
            Stage::Vertex => run("glslang", &["--stdin", "-S", "vert"], text.as_bytes()).map(drop),
            _ => Ok(()),
        }
    });
}

#[test]
fn hlsl_compiles() {
    check_language(Format::Hlsl, |module, text| {
        glslang(stage_name(module.stage), &["-D", "-e", &module.entry_point], text).map(drop)
    });
}

#[test]
fn msl_has_its_entry_point_and_binds_everything() {
    check_language(Format::Msl, |module, text| {
        let is_whole = text.contains(&format!(" {}(", module.entry_point)) && !text.contains("fake");
        if is_whole { Ok(()) } else { Err(text.into()) }
    });
}

#[test]
fn glsl_es_compiles_or_names_what_it_lacks() {
    let options = with(|options| (options.to, options.target) = (Format::Glsl, Some(Target::Webgl)));
    let fixture = Fixture::load("gallery-ocean.llvm-w64");
    let fragment = shaderlift::translate(Input::new(&fixture.files["fragment.bin"]), &options).unwrap();
    let text = fragment.modules[0].code.text().unwrap();
    assert!(text.starts_with("#version 300 es"));
    run("glslang", &["--stdin", "-S", "frag"], text.as_bytes()).unwrap();
    let error = shaderlift::translate(Fixture::load("add-integers.aco-w32").input(), &options).unwrap_err();
    assert_eq!(error.diagnostics[0].code, "unsupported-by-target");
}

fn texture_name(fixture: &Fixture) -> String {
    let bindings = shaderlift::translate(fixture.input(), &Options::default()).unwrap().bindings;
    bindings.into_iter().find(|binding| binding.kind == BindingKind::Texture).unwrap().name
}

#[test]
fn a_moved_resource_is_where_each_language_says() {
    let fixture = Fixture::load_of(Isa::Maxwell, "textured.nak");
    let name = texture_name(&fixture);
    let cases = [
        (Format::Spvasm, format!("OpDecorate %{name} Binding 9"), None),
        (Format::Wgsl, "@group(2) @binding(9)".into(), None),
        (Format::Glsl, "binding = 9".into(), Some("binding = 9")),
        (Format::Hlsl, "register(t9, space2)".into(), Some("register(t9, space2)")),
        (Format::Msl, "[[texture(9)]]".into(), Some("texture(9)")),
    ];
    for (to, declaration, slot) in cases {
        let mut options = with(|options| (options.to, options.reflection) = (to, true));
        options.bindings.insert(format!("fragment.{name}"), Slot { group: 2, binding: 9 });
        let translation = shaderlift::translate(fixture.input(), &options).unwrap();
        let text = translation.modules[1].code.text().unwrap();
        assert!(text.contains(&declaration), "{text}");
        let listed = translation.bindings.iter().find(|binding| binding.name == name).unwrap();
        let resources = &translation.reflection.as_ref().unwrap().modules[1].resources;
        let reflected = resources.iter().find(|resource| resource.name == name).unwrap();
        assert_eq!([listed.group, listed.binding, reflected.group, reflected.binding], [2, 9, 2, 9]);
        assert_eq!(reflected.slot.as_deref(), slot);
    }
}

#[test]
fn a_capture_runs_with_a_moved_resource() {
    let fixture = Fixture::load_of(Isa::Maxwell, "textured.nak");
    let bindings = [(texture_name(&fixture), Slot { group: 2, binding: 9 })].into();
    fixture.run(&with(|options| options.bindings = bindings)).unwrap();
}

#[test]
fn unknown_names_and_shared_places_are_refused() {
    let fixture = Fixture::load_of(Isa::Maxwell, "textured.nak");
    let bindings = shaderlift::translate(fixture.input(), &Options::default()).unwrap().bindings;
    let sampler = bindings.iter().find(|binding| binding.kind == BindingKind::Sampler).unwrap();
    let taken = Slot { group: sampler.group, binding: sampler.binding };
    for (name, complaint) in
        [("nothing".into(), "no resource `nothing`"), (texture_name(&fixture), "both have")]
    {
        let options = with(|options| options.bindings = [(name, taken)].into());
        let error = shaderlift::translate(fixture.input(), &options).unwrap_err();
        assert!(error.to_string().contains(complaint), "{error}");
    }
}

/// Whether `value` has all that `frozen` has. Later releases may add fields.
pub fn includes(value: &Value, frozen: &Value) -> bool {
    match (value, frozen) {
        (Value::Object(value), Value::Object(frozen)) => {
            frozen.iter().all(|(key, frozen)| value.get(key).is_some_and(|value| includes(value, frozen)))
        }
        (Value::Array(value), Value::Array(frozen)) => {
            value.len() == frozen.len()
                && value.iter().zip(frozen).all(|(value, frozen)| includes(value, frozen))
        }
        _ => value == frozen,
    }
}

#[test]
fn reflection_keeps_its_first_version() {
    let options = with(|options| (options.to, options.reflection) = (Format::Wgsl, true));
    let fixture = Fixture::load_of(Isa::Maxwell, "gallery-clouds.uam");
    let reflection = json!(shaderlift::translate(fixture.input(), &options).unwrap().reflection);
    let frozen = serde_json::from_str(include_str!("reflection-1.json")).unwrap();
    assert!(includes(&reflection, &frozen), "{reflection}");
}
