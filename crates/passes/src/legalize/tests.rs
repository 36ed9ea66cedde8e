use shaderlift_ir::texel::Format;
use shaderlift_ir::{
    Atomic, Capabilities, Code, Diagnostic, ImageAccess, ImageOp, Interface, Interpolation, Lod, Op, Output,
    Program, ResourceKind, SampleType, Sampling, Shape, Stage, Varying, text,
};

use super::legalize;

const STORAGE: ResourceKind = ResourceKind::Storage { writable: true };

/// One block, in which v4 is an input and resource 0 has the given kind.
fn program(stage: Stage, kind: ResourceKind, body: &str) -> Program {
    let function = text::parse(&format!(
        "wave 64\nv4:b32 = builtin.PrimitiveIndex\nv5:b32 = varying.0\nb0:\n{body}\nreturn"
    ));
    let mut interface = Interface { workgroup_size: [64, 1, 1], ..Interface::default() };
    interface.add_resource("first", kind, None);
    Program { stage, function: function.unwrap().into(), interface }
}

fn with_access(kind: ResourceKind, op: ImageOp, body: &str) -> Program {
    let mut program = program(Stage::Fragment, kind, body);
    program.interface.image_accesses.push(ImageAccess { image: 0, sampler: None, op, offset: [0; 3] });
    program
}

fn texture(sample_type: SampleType) -> ResourceKind {
    ResourceKind::Texture { shape: Shape::D2, sample_type, multisampled: false }
}

fn image(format: Format) -> ResourceKind {
    ResourceKind::StorageImage { shape: Shape::D2, format, readable: true, writable: true }
}

/// Gives WebGPU's warnings for a program that Vulkan takes without any.
fn on_webgpu(program: &mut Program) -> Result<Vec<Diagnostic>, Diagnostic> {
    let mut warnings = Vec::new();
    legalize(&mut program.clone(), &Capabilities::VULKAN, &mut warnings).unwrap();
    assert_eq!(warnings, []);
    legalize(program, &Capabilities::WEBGPU, &mut warnings).map(|()| warnings)
}

#[test]
fn missing_features_are_refused_by_name_at_their_instruction() {
    let compute = |body: &str| program(Stage::Compute, STORAGE, body);
    let sample = ImageOp::Sample { lod: Lod::Implicit, compare: false };
    let cases = [
        (compute("v6:b64 = pack v5, v5 @4\nv7:bool = flt v6, v6 @8"), "f64"),
        (compute("v6:b64 = u_to_double v5 @8"), "f64"),
        (compute("v6:b64 = pack v5, v5 @4\nv7:b64 = atomic.0#Add true, 0, v6 @8"), "64-bit atomic"),
        (program(Stage::Vertex, STORAGE, "store.0 true, 0, v5 @8"), "stores in vertex shaders"),
        (program(Stage::Fragment, STORAGE, "store.0 true, 0, v4 @8"), "primitive's index"),
        (
            with_access(texture(SampleType::Uint), sample, "v6:tuple = image_read#0 true, v5, v5 @8"),
            "integer textures",
        ),
        (
            with_access(
                image(Format::R32Uint),
                ImageOp::Atomic(Atomic::Add),
                "v6:b32 = image_write#0 true, 0, 0, 1 @8",
            ),
            "atomics on images",
        ),
    ];
    for (mut program, feature) in cases {
        let error = on_webgpu(&mut program).unwrap_err();
        assert_eq!((error.code, error.offset), (Code::UnsupportedByTarget, Some(8)), "{error}");
        assert!(error.message.contains(feature), "{error}");
    }
}

#[test]
fn limits_hold_to_the_last_unit() {
    let mut buffers = program(Stage::Compute, STORAGE, "");
    buffers.interface.workgroup_size = [16, 16, 1];
    for index in 1..Capabilities::WEBGPU.storage_buffers {
        buffers.interface.add_resource(format!("buffer{index}"), STORAGE, None);
    }
    assert_eq!(on_webgpu(&mut buffers), Ok(Vec::new()));
    let mut group = buffers.clone();
    group.interface.workgroup_size = [257, 1, 1];
    buffers.interface.add_resource("last", STORAGE, None);
    let wide_image = program(Stage::Compute, image(Format::Rgba8Unorm), "");
    for (mut program, what) in
        [(buffers, "9 storage buffers"), (group, "257 invocations"), (wide_image, "`first`")]
    {
        let error = on_webgpu(&mut program).unwrap_err();
        assert!(error.code == Code::UnsupportedByTarget && error.message.contains(what), "{error}");
    }
}

#[test]
fn a_missing_output_is_dropped_with_one_warning() {
    let body = "v6:b32 = sqrt v5\noutput.0 true, v6 @8\noutput.0 true, v6 @12\noutput.1 true, v5";
    let mut program = program(Stage::Vertex, ResourceKind::Uniform { words: 4 }, body);
    program.interface.outputs = vec![Output::PointSize, Output::Position { component: 0 }];
    let warnings = on_webgpu(&mut program).unwrap();
    assert_eq!(
        Vec::from_iter(warnings.iter().map(|warning| (warning.code, warning.offset))),
        [(Code::Approximated, Some(8))]
    );
    assert_eq!(
        Vec::from_iter(program.function.instructions().map(|value| program.function.op(value))),
        [Op::Output]
    );
}

#[test]
fn a_comparison_at_another_level_than_zero_is_approximated() {
    for (level, warnings) in [("0", 0), ("1.0", 1), ("v5", 1)] {
        let op = ImageOp::Sample { lod: Lod::Explicit, compare: true };
        let body = format!("v6:tuple = image_read#0 true, v5, v5, 0.5, {level}");
        assert_eq!(
            on_webgpu(&mut with_access(texture(SampleType::Depth), op, &body)).unwrap().len(),
            warnings
        );
    }
}

#[test]
fn late_depth_tests_are_reported_where_they_show() {
    for (body, offset) in [("v6:b32 = load.0 true, 0", None), ("store.0 true, 0, v5 @8", Some(8))] {
        let mut program = program(Stage::Fragment, STORAGE, body);
        program.interface.early_fragment_tests = true;
        assert_eq!(on_webgpu(&mut program).unwrap().first().and_then(|warning| warning.offset), offset);
    }
}

#[test]
fn limits_above_the_defaults_are_noted() {
    for (words, location, notes) in [(4092, 15, 0), (4093, 15, 1), (4093, 16, 2)] {
        let mut program = program(Stage::Compute, ResourceKind::Shared { words }, "");
        let (interpolation, sampling) = (Interpolation::Flat, Sampling::Center);
        program.interface.inputs.push(Varying { location, component: 0, interpolation, sampling });
        let codes: Vec<Code> = on_webgpu(&mut program).unwrap().iter().map(|note| note.code).collect();
        assert_eq!(codes, vec![Code::AboveDefaultLimit; notes]);
    }
}
