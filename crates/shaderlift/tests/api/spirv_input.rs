//! SPIR-V as the input: reading, listing, explaining, reflecting, previewing, and what is refused.

use std::path::PathBuf;

use shaderlift::{BindingKind, Format, Input, Isa, Options, Stage, Translation};

use crate::fixture::{GPU, validate, with};
use crate::languages::check_text;
use crate::tools::{glslang, spirv_as};

const FRAGMENT: &str = "#version 450
layout(set = 1, binding = 0) uniform sampler2D albedo;
layout(set = 0, binding = 3) uniform Material { vec4 tint; mat4 turn; int steps; } material;
layout(push_constant) uniform Pushed { float gain; };
layout(location = 0) in vec2 uv;
layout(location = 2) flat in uint layer;
layout(location = 0) out vec4 color;
vec4 look(sampler2D image, vec2 at) { return textureLodOffset(image, at, 0.0, ivec2(1, -2)); }
void main() {
    color = material.turn * look(albedo, uv) * material.tint * gain;
    for (int step = 0; step < material.steps; step++) color.a = max(color.a, float(layer));
    if (isnan(color.r)) discard;
}";

const VERTEX: &str = "#version 450
layout(location = 0) in vec3 position;
layout(location = 0) out uint kind;
void main() { gl_Position = vec4(position, 1.0); gl_PointSize = 2.0; kind = 7u; }";

fn to(format: Format) -> Options {
    with(|options| (options.to, options.reflection) = (format, true))
}

fn translate(bytes: &[u8], format: Format) -> Result<Translation, shaderlift::Error> {
    crate::seeds::offer(&[("module.spv", bytes)]);
    shaderlift::translate(Input::new(bytes), &to(format))
}

fn text_of(bytes: &[u8], format: Format) -> String {
    translate(bytes, format).unwrap().modules[0].code.text().unwrap().into()
}

/// The GLSL sources of the corpus, with their stages.
fn corpus_sources() -> Vec<PathBuf> {
    let Some(root) = std::env::var_os("SHADERLIFT_CAPTURES") else { return Vec::new() };
    let entries =
        |folder: PathBuf| std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let stages = ["comp", "vert", "frag", "geom", "tesc", "tese", "mesh"];
    let is_glsl =
        |path: &PathBuf| path.extension().is_some_and(|own| stages.iter().any(|stage| own == *stage));
    let sources: Vec<_> =
        entries(PathBuf::from(root).join("sources")).flat_map(entries).filter(is_glsl).collect();
    assert!(!sources.is_empty());
    sources
}

#[test]
fn glslang_modules_are_printed_exactly_and_convert_or_are_refused() {
    // Debug information brings strings with line breaks, and another extended set.
    let mut modules = vec![("sample".to_owned(), glslang("frag", &["-gVS"], FRAGMENT).unwrap())];
    for path in corpus_sources() {
        let source = std::fs::read_to_string(&path).unwrap();
        let module = glslang(path.extension().unwrap().to_str().unwrap(), &[], &source).unwrap();
        modules.push((path.display().to_string(), module));
    }
    for (name, module) in modules {
        check_text(&module, &text_of(&module, Format::Spvasm))
            .unwrap_or_else(|fault| panic!("{name}: {fault}"));
        if let Err(error) = translate(&module, Format::Wgsl) {
            assert!(error.diagnostics.last().unwrap().code.starts_with("unsupported-"), "{name}: {error}");
        }
    }
}

#[test]
fn numbers_and_names_survive_as_text() {
    let constants = [
        ("half", ["0x1p+16", "0x1.8p-20", "-0.333", "-0x1.004p+16"]),
        ("float", ["-0x1.8p+128", "0x1p-149", "-0", "3.4028235e38"]),
        ("double", ["0x1p+1024", "0x1.8p-1070", "0.1", "-1e-300"]),
        ("short", ["-32768", "32767", "-1", "0"]),
        ("ulong", ["18446744073709551615", "4294967296", "1", "0"]),
    ];
    let constants = constants.iter().flat_map(|(ty, values)| {
        (0..).zip(values).map(move |(at, value)| format!("%{ty}{at} = OpConstant %{ty} {value}\n"))
    });
    let text = format!(
        r#"OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main "a \"b\" \\ ; é"
        OpName %half "float" OpName %short "12" OpName %ulong "x y" OpName %ulong0 "x_y" OpName %main ""
        %half = OpTypeFloat 16 %float = OpTypeFloat 32 %double = OpTypeFloat 64
        %short = OpTypeInt 16 1 %ulong = OpTypeInt 64 0 {}
        %sum = OpSpecConstantOp %short IAdd %short0 %short1 %void = OpTypeVoid %signature = OpTypeFunction %void
        %main = OpFunction %void None %signature %start = OpLabel OpSelectionMerge %end None
        OpSwitch %ulong1 %end 4294967297 %end %end = OpLabel OpReturn OpFunctionEnd"#,
        constants.collect::<String>()
    );
    let module = spirv_as(text.as_bytes()).unwrap();
    check_text(&module, &text_of(&module, Format::Spvasm)).unwrap();
}

#[test]
fn either_byte_order_and_text_are_one_module() {
    let module = glslang("frag", &[], FRAGMENT).unwrap();
    let swapped: Vec<u8> = module.chunks(4).flat_map(|word| word.iter().rev()).copied().collect();
    assert_eq!(translate(&swapped, Format::Spv).unwrap().modules[0].code.to_bytes(), module);
    let text = crate::tools::run("spirv-dis", &["-"], &module).unwrap();
    let listings = [&module, &text]
        .map(|bytes| shaderlift::disassemble(Input::new(bytes), &Options::default()).unwrap());
    for listing in listings.iter().flatten() {
        assert_eq!((listing.shader.isa, listing.shader.stage), (Isa::Spirv, Stage::Fragment));
        assert!(listing.lines.iter().any(|line| line.text == "%uv = OpVariable %_ptr_Input_v2float Input"));
        assert!(listing.blocks.iter().any(|block| block.successors.len() == 2));
        let summary = listing.shader.spirv.as_ref().unwrap();
        assert_eq!((summary.classes["Image"], summary.image_operands["ConstOffset"]), (1, 1));
        assert_eq!(
            (summary.opcodes["OpExtInst FMax"], &summary.capabilities[..]),
            (1, &["Shader".to_owned()][..])
        );
    }
}

#[test]
fn the_grammar_explains_an_opcode() {
    let detail = |text: &str, label: &str| {
        let details = shaderlift::explain(text, Some(Isa::Spirv)).unwrap().details;
        details.into_iter().find(|detail| detail.label == label).map(|detail| detail.text).unwrap_or_default()
    };
    assert_eq!(detail("OpStore", "Result"), "none");
    assert_eq!(detail("OpTypeInt", "Result"), "an identifier, with no type");
    assert_eq!(detail("87", "Capabilities"), "Shader");
    assert_eq!(detail("ImageSampleExplicitLod", "Image operands"), "operand 3, required");
    assert_eq!(
        detail("OpControlBarrier %uint_2 %uint_1 %uint_264", "Scopes"),
        "Execution (operand 1, here Workgroup); Memory (operand 2, here Device)"
    );
    assert_eq!(shaderlift::explain("%1 = OpExtInst %float %set FMix %a %b %c", None).unwrap().opcode, "FMix");
    assert!((0..7000).filter_map(|number| shaderlift::explain(&number.to_string(), None)).count() > 800);
}

#[test]
fn a_module_is_reflected_as_each_language_has_it() {
    let module = glslang("frag", &[], FRAGMENT).unwrap();
    let translation = translate(&module, Format::Wgsl).unwrap();
    assert_eq!(translation.diagnostics.iter().filter(|note| note.code == "binding-added").count(), 2);
    let interface = &translation.reflection.unwrap().modules[0];
    let mut resources: Vec<_> =
        interface.resources.iter().map(|it| (it.group, it.binding, &*it.name, it.kind)).collect();
    resources.sort_by_key(|resource| (resource.0, resource.1));
    use BindingKind::*;
    let wanted =
        [(0, 3, "material", UniformBuffer), (0, 4, "Pushed", StorageBuffer), (1, 0, "albedo", Texture)];
    assert_eq!(resources, [&wanted[..], &[(1, 1, "albedo_sampler", Sampler)]].concat());
    let members = &interface.resources.iter().find(|resource| resource.name == "material").unwrap().members;
    let members: Vec<_> = members.iter().map(|it| (&*it.name, it.offset, it.size, &*it.type_name)).collect();
    assert_eq!(
        members,
        [("tint", 0, 16, "vec4<f32>"), ("turn", 16, 64, "mat4x4<f32>"), ("steps", 80, 4, "i32")]
    );
    let inputs: Vec<_> =
        interface.inputs.iter().map(|it| (it.location, &*it.type_name, it.interpolation)).collect();
    assert_eq!(inputs, [(Some(0), "vec2<f32>", Some("perspective")), (Some(2), "u32", Some("flat"))]);
    glslang("frag", &[], &text_of(&module, Format::Glsl)).unwrap();
    assert!(text_of(&module, Format::Hlsl).contains("SamplerState albedo_sampler : register(s1, space1);"));
    assert!(text_of(&module, Format::Msl).contains("[[sampler(0)]]"));
}

#[test]
fn hlsl_with_arrays_of_zeros_and_of_distances_compiles() {
    let source = "#version 450\nlayout(location = 0) out float x;
        void main() { float a[2] = float[](0.0, 0.0); a[gl_VertexIndex] = 1.0; x = a[0]; gl_Position = vec4(x);
        gl_ClipDistance[1] = x; }";
    let text = crate::tools::run("spirv-dis", &["-"], &glslang("vert", &[], source).unwrap()).unwrap();
    let text = String::from_utf8(text).unwrap();
    let nulled = text.replace(
        "OpConstantComposite %_arr_float_uint_2 %float_0 %float_0",
        "OpConstantNull %_arr_float_uint_2",
    );
    assert_ne!(nulled, text);
    glslang("vert", &["-D", "-e", "main"], &text_of(nulled.as_bytes(), Format::Hlsl)).unwrap();
}

#[test]
fn lone_modules_are_previewed() {
    for (stage, source) in [("frag", FRAGMENT), ("vert", VERTEX)] {
        let module = glslang(stage, &[], source).unwrap();
        let run =
            shaderlift::prepare(Input::new(&module), &with(|options| options.loop_limit = Some(9))).unwrap();
        validate(&run.translation).unwrap();
        let picture = run.outputs.last().unwrap().assemble(&GPU.run(&run.job).unwrap()).unwrap();
        let lit = picture.chunks(16).filter(|pixel| pixel.iter().any(|&byte| byte != 0)).count();
        assert!(lit > picture.len() / 16 / 4, "{stage} lights {lit} pixels");
    }
}

/// A fragment shader with a texture of each kind, a sampler and a buffer.
fn around(head: &str, body: &str) -> String {
    format!(
        r#"OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint Fragment %main "main"
        OpExecutionMode %main OriginUpperLeft {head}
        OpDecorate %texture Binding 0 OpDecorate %sampler Binding 1 OpDecorate %buffer Binding 2
        OpDecorate %layers Binding 3 OpDecorate %block Block OpMemberDecorate %block 0 Offset 0
        %void = OpTypeVoid %signature = OpTypeFunction %void %bool = OpTypeBool %true = OpConstantTrue %bool
        %uint = OpTypeInt 32 0 %float = OpTypeFloat 32 %v2 = OpTypeVector %float 2 %v4 = OpTypeVector %float 4
        %u2 = OpTypeVector %uint 2 %u3 = OpTypeVector %uint 3 %0u = OpConstant %uint 0 %3u = OpConstant %uint 3
        %1f = OpConstant %float 1 %uv = OpConstantNull %v2 %xy = OpConstantNull %u2 %xyz = OpConstantNull %u3
        %image = OpTypeImage %float 2D 0 0 0 1 Unknown %both = OpTypeSampledImage %image %state = OpTypeSampler
        %many = OpTypeImage %float 2D 0 1 1 1 Unknown %block = OpTypeStruct %u2
        %p1 = OpTypePointer UniformConstant %image %texture = OpVariable %p1 UniformConstant
        %p2 = OpTypePointer UniformConstant %state %sampler = OpVariable %p2 UniformConstant
        %p3 = OpTypePointer StorageBuffer %block %buffer = OpVariable %p3 StorageBuffer
        %p4 = OpTypePointer UniformConstant %many %layers = OpVariable %p4 UniformConstant
        %p5 = OpTypePointer StorageBuffer %uint
        %main = OpFunction %void None %signature %start = OpLabel
        %t = OpLoad %image %texture %s = OpLoad %state %sampler %ts = OpSampledImage %both %t %s
        %word = OpAccessChain %p5 %buffer %0u %0u {body} OpReturn OpFunctionEnd"#
    )
}

#[test]
fn what_naga_would_get_wrong_is_refused_at_its_instruction() {
    let leaves_both =
        "OpBranch %head %head = OpLabel OpLoopMerge %out %next None OpBranch %body %body = OpLabel
        OpSelectionMerge %after None OpSwitch %0u %after 1 %case %case = OpLabel OpBranch %out
        %after = OpLabel OpBranch %next %next = OpLabel OpBranch %head %out = OpLabel";
    let falls_through = "OpSelectionMerge %out None OpSwitch %0u %out 1 %one 2 %two
        %one = OpLabel OpBranchConditional %true %two %out %two = OpLabel OpBranch %out %out = OpLabel";
    let cases = [
        ("", falls_through, "into another construct"),
        ("", "%r = OpImageGather %v4 %ts %uv %0u Bias %1f", "a gather with"),
        ("", "%d = OpIAdd %u2 %xy %xy %r = OpImageGather %v4 %ts %uv %0u Offset %d", "not constant"),
        ("", "%r = OpImageGather %v4 %ts %uv %0u ConstOffsets %xy", "ConstOffsets"),
        ("", "%r = OpImageSampleImplicitLod %v4 %ts %uv MinLod %1f", "MinLod"),
        ("", "%r = OpImageSampleDrefExplicitLod %float %ts %uv %1f Lod %1f", "depth comparison"),
        ("", "%r = OpImageSampleDrefExplicitLod %float %ts %uv %1f Grad %uv %uv", "depth comparison"),
        ("", "%m = OpLoad %many %layers %r = OpImageFetch %v4 %m %xyz Sample %0u", "multisampled"),
        ("", "%r = OpAtomicIAdd %uint %word %3u %0u %3u", "component of a vector"),
        ("", "OpControlBarrier %3u %3u %0u", "whole workgroup"),
        ("", "OpMemoryBarrier %3u %0u", "whole workgroup"),
        ("", leaves_both, "a switch and its loop"),
        ("OpExecutionMode %main EarlyFragmentTests", "OpStore %word %3u", "early depth tests"),
        ("OpExecutionMode %main PixelCenterInteger", "", "PixelCenterInteger"),
    ];
    for (head, body, complaint) in cases {
        let error = translate(around(head, body).as_bytes(), Format::Wgsl).unwrap_err();
        let last = error.diagnostics.last().unwrap();
        assert!(last.message.contains(complaint) && last.instruction.is_some(), "{error}");
        assert_eq!(last.code, "unsupported-by-target");
    }
    let gapped = "#version 450\nlayout(binding = 0) uniform U { float a; layout(offset = 32) float b; };
        layout(location = 0) out float color; void main() { color = a + b; }";
    let error = translate(&glslang("frag", &[], gapped).unwrap(), Format::Wgsl).unwrap_err();
    assert!(error.to_string().contains("gaps"), "{error}");
}

#[test]
fn operands_that_naga_would_panic_on_are_refused() {
    let bodies = [
        "%r = OpIAdd %block %0u %0u",
        "%r = OpIEqual %bool %word %0u",
        "%r = OpBitFieldInsert %uint %0u %0u %t %0u",
        "%r = OpSampledImage %both %t %1f",
        "%r = OpCompositeInsert %u2 %0u %xy 23",
        "%r = OpCompositeExtract %uint %xy 0 0",
        "OpSelectionMerge %out None OpSwitch %1f %out %out = OpLabel",
        "OpBranch %next %next = OpLabel %r = OpPhi %uint %0u %word",
        "%r = OpFunctionCall %void %other OpReturn OpFunctionEnd
            %other = OpFunction %void None %signature %first = OpLabel OpStore %word %0u",
    ];
    for body in bodies {
        let error = translate(around("", body).as_bytes(), Format::Wgsl).unwrap_err();
        let last = error.diagnostics.last().unwrap();
        assert!(last.code == "malformed-input" && last.instruction.is_some(), "{body}: {error}");
    }
}

#[test]
fn a_layer_is_fetched_with_unsigned_coordinates() {
    let fetch = around("", "%m = OpLoad %many %layers %r = OpImageFetch %v4 %m %xyz Lod %0u");
    let module = fetch
        .replace("2D 0 1 1 1", "2D 0 1 0 1")
        .replace("%u2 = OpTypeVector %uint 2", "%u2 = OpTypeVector %uint 4");
    assert!(text_of(module.as_bytes(), Format::Wgsl).contains("textureLoad"));
}

#[test]
fn what_no_language_can_say_is_reported() {
    let head = "OpExecutionMode %main EarlyFragmentTests OpExecutionMode %main DepthGreater
        OpExecutionMode %main DenormPreserve 32 OpDecorate %r NoContraction";
    let translation = translate(around(head, "%r = OpFAdd %float %1f %1f").as_bytes(), Format::Wgsl).unwrap();
    let codes: Vec<_> = translation.diagnostics.iter().map(|warning| &*warning.code).collect();
    assert_eq!(codes, ["approximated"; 3]);
}

#[test]
fn long_and_deep_modules_do_not_overflow_the_stack() {
    let repeat = |count: usize, line: &dyn Fn(usize) -> String| (1..=count).map(line).collect::<String>();
    let chain = repeat(5000, &|at| format!("%c{at} = OpIMul %uint %c{} %3u\n", at - 1));
    let doubling = repeat(200, &|at| {
        format!(
            "%d{at} = OpCompositeConstruct %u2 %c{0} %c{0} %c{at} = OpCompositeExtract %uint %d{at} 1\n",
            at - 1
        )
    });
    let nested = |depth| {
        let open = |at| {
            format!("OpSelectionMerge %m{at} None OpBranchConditional %true %b{at} %m{at} %b{at} = OpLabel\n")
        };
        repeat(depth, &open)
            + &repeat(depth, &|at| format!("OpBranch %m{0} %m{0} = OpLabel\n", depth + 1 - at))
    };
    let used = |code: String, last| format!("%c0 = OpLoad %uint %word {code} OpStore %word %c{last}");
    let bodies = [used(chain, 5000), used(doubling, 200), nested(60), nested(5000)];
    let work = move || bodies.map(|body| translate(around("", &body).as_bytes(), Format::Wgsl));
    let [chain, doubling, deep, deeper] =
        std::thread::Builder::new().stack_size(8 << 20).spawn(work).unwrap().join().unwrap();
    for translation in [chain, doubling, deep] {
        assert!(translation.unwrap().modules[0].code.text().unwrap().len() < 1 << 20);
    }
    assert_eq!(deeper.unwrap_err().diagnostics[0].code, "limit-exceeded");
}

/// A panic inside naga is caught natively, but traps in WebAssembly, so it counts as a failure here.
#[test]
fn damaged_modules_give_errors() {
    let rounds = if std::env::var_os("SHADERLIFT_CAPTURES").is_some() { 8000 } else { 400 };
    let extra =
        "%r = OpImageFetch %v4 %t %xy Lod|ConstOffset %0u %xy %q = OpSMod %u2 %xy %xy %n = OpIsNan %bool %1f";
    let mut modules = vec![glslang("frag", &[], FRAGMENT).unwrap(), glslang("vert", &[], VERTEX).unwrap()];
    modules.push(spirv_as(around("", extra).as_bytes()).unwrap());
    let (mut random, mut panics) = (fastrand::Rng::with_seed(6), 0);
    for round in 0..rounds {
        let mut module = modules[round % modules.len()].clone();
        for _ in 0..random.usize(1..3) {
            let place = 4 * random.usize(1..module.len() / 4)
                + if random.u8(..8) == 0 { random.usize(..4) } else { 0 };
            module[place] = if random.bool() { random.u8(..100) } else { module[place].wrapping_add(1) };
        }
        module.truncate(if round % 16 == 0 { random.usize(4..module.len()) } else { module.len() });
        let format = [Format::Wgsl, Format::Glsl, Format::Hlsl, Format::Msl, Format::Spvasm][round % 5];
        let _ = shaderlift::disassemble(Input::new(&module), &Options::default());
        let outcome = match format {
            Format::Wgsl => shaderlift::prepare(
                Input::new(&module),
                &with(|it| (it.to, it.loop_limit) = (format, Some(9))),
            )
            .err(),
            _ => translate(&module, format).err(),
        };
        panics += usize::from(outcome.is_some_and(|error| error.to_string().contains("naga failed")));
    }
    assert_eq!(panics, 0);
}
