//! A job for a SPIR-V module, with resources made up from its own declarations.

use std::fmt::Write;

use shaderlift_job::{
    self as job, Buffer, ColorTarget, ComputePass, DepthTarget, Job, Readback, RenderPass, SampleType,
    Sampler, StorageAccess, Texture, TextureDimension, TextureFormat, ViewDimension, Visibility,
};
use shaderlift_spirv::Preview;

use crate::bind::fraction;
use crate::prepare::{STAND_IN_EXTENT, STAND_IN_THREADS, job_module, read_whole, written_stand_in};
use crate::{
    BindingKind, Diagnostic, Error, Format, Input, ModuleInterface, Options, Resource, Run, Stage,
    StageVariable,
};

const STORAGE_BYTES: u32 = 16 << 10;
const MAX_BUFFER_BYTES: u32 = 1 << 20;
const MAX_RESOURCES: usize = 128;
const MAX_TARGETS: u32 = 8;
const TEXTURE_EXTENT: u32 = 64;

pub(crate) fn prepare(input: Input, options: &Options) -> Result<Run, Error> {
    let (translation, interface) =
        super::translate_for(input, options, Some(Preview { loop_limit: options.loop_limit }))?;
    let mut job = Job { modules: vec![job_module(&translation.modules[0])], ..Job::default() };
    if interface.resources.len() > MAX_RESOURCES {
        return Err(no_stand_in(&format!("over {MAX_RESOURCES} resources")));
    }
    let visibility = match interface.stage {
        Stage::Vertex => Visibility::Vertex,
        Stage::Fragment => Visibility::Fragment,
        _ => Visibility::Compute,
    };
    let bind = |own: &Resource| {
        Ok(job::Binding {
            group: own.group,
            binding: own.binding,
            visibility,
            resource: stand_in(own, &mut job)?,
        })
    };
    let bindings = interface.resources.iter().map(bind).collect::<Result<Vec<_>, Error>>()?;
    let mut outputs: Vec<_> =
        bindings.iter().filter_map(|binding| written_stand_in(binding, &mut job)).collect();
    let pass = match interface.workgroup_size {
        Some([x, y, _]) => {
            let along = |extent: u32| STAND_IN_THREADS.div_ceil(extent.max(1));
            let workgroups = [along(x), if y > 1 { along(y) } else { 1 }, 1];
            job::Pass::Compute(ComputePass { module: 0, bindings, workgroups })
        }
        None => job::Pass::Render(draw(&interface, options, bindings, &mut job, &mut outputs)?),
    };
    job.passes.push(pass);
    Ok(Run { translation, job, outputs, placements: Vec::new(), stand_ins: true })
}

fn no_stand_in(what: &str) -> Error {
    Diagnostic::error("unsupported-by-target", format!("a preview cannot stand in for {what}")).into()
}

fn stand_in(own: &Resource, job: &mut Job) -> Result<job::Resource, Error> {
    let lacks = || no_stand_in(&format!("the resource `{}`", own.name));
    let mut buffer = |size: u32| {
        let words = (size <= MAX_BUFFER_BYTES).then(|| contents(own, size.div_ceil(4))).ok_or_else(lacks)?;
        Ok::<_, Error>(
            job.add_buffer(Buffer::with_data(
                &own.name,
                words.into_iter().flat_map(u32::to_le_bytes).collect(),
            )),
        )
    };
    let (dimension, view, depth) = match (own.kind, own.shape) {
        (BindingKind::UniformBuffer, _) => {
            return Ok(job::Resource::UniformBuffer { buffer: buffer(own.min_size)? });
        }
        (BindingKind::StorageBuffer, _) => {
            let buffer = buffer(own.min_size.max(STORAGE_BYTES))?;
            return Ok(job::Resource::StorageBuffer { buffer, writable: own.writable });
        }
        (BindingKind::Sampler, _) => {
            let sampler = Sampler {
                address: [job::AddressMode::Repeat; 3],
                compare: own.comparison.then_some(job::Compare::GreaterEqual),
                ..Sampler::default()
            };
            return Ok(job::Resource::Sampler { sampler: job.add_sampler(sampler) });
        }
        (_, Some("1d")) => (TextureDimension::D1, ViewDimension::D1, 1),
        (_, Some("2d")) => (TextureDimension::D2, ViewDimension::D2, 1),
        (_, Some("2d-array")) => (TextureDimension::D2, ViewDimension::D2Array, 2),
        (_, Some("cube")) => (TextureDimension::D2, ViewDimension::Cube, 6),
        (_, Some("cube-array")) => (TextureDimension::D2, ViewDimension::CubeArray, 6),
        (_, Some("3d")) => (TextureDimension::D3, ViewDimension::D3, 4),
        _ => return Err(lacks()),
    };
    let (format, sample_type) = match own.sample_type {
        Some("depth") => (Some(TextureFormat::Depth32Float), SampleType::Depth),
        Some("uint") => (Some(TextureFormat::Rgba8Uint), SampleType::Uint),
        Some("sint") => (Some(TextureFormat::Rgba8Sint), SampleType::Sint),
        Some(_) if own.multisampled => (Some(TextureFormat::Rgba8Unorm), SampleType::UnfilterableFloat),
        Some(_) => (Some(TextureFormat::Rgba8Unorm), SampleType::Float),
        None => (own.format.as_deref().and_then(TextureFormat::from_name), SampleType::Float),
    };
    let size = [TEXTURE_EXTENT, if dimension == TextureDimension::D1 { 1 } else { TEXTURE_EXTENT }, depth];
    let has_picture =
        own.kind == BindingKind::Texture && !own.multisampled && sample_type != SampleType::Depth;
    let texture = Texture {
        dimension,
        size,
        samples: if own.multisampled { 4 } else { 1 },
        data: if has_picture { chequers(size.iter().product()) } else { Vec::new() },
        ..Texture::plain(&own.name, format.ok_or_else(lacks)?, [1, 1])
    };
    let (view, texture) = (texture.whole_view(view), job.add_texture(texture));
    let access = match (own.kind, own.readable, own.writable) {
        (BindingKind::Texture, ..) => return Ok(job::Resource::Texture { texture, view, sample_type }),
        (_, true, true) => StorageAccess::ReadWrite,
        (_, true, false) => StorageAccess::ReadOnly,
        (_, false, _) => StorageAccess::WriteOnly,
    };
    Ok(job::Resource::StorageTexture { texture, view, access })
}

/// Fractions, but for members that are plainly integers, which may count turns, and matrices.
fn contents(own: &Resource, length: u32) -> Vec<u32> {
    let mut words: Vec<u32> = (0..length).map(fraction).collect();
    for member in &own.members {
        let span = words.iter_mut().skip(member.offset as usize / 4).take(member.size as usize / 4);
        let name = &member.type_name;
        for (place, word) in span.enumerate() {
            if name.starts_with("mat") {
                *word = f32::from(place % 5 == 0).to_bits();
            } else if !name.starts_with("array") && (name.contains("u32") || name.contains("i32")) {
                *word = 1;
            }
        }
    }
    words
}

fn chequers(texels: u32) -> Vec<u8> {
    let texel = |index: u32| {
        let (x, y) = (index % TEXTURE_EXTENT, index / TEXTURE_EXTENT % TEXTURE_EXTENT);
        [x * 4, y * 4, if (x / 8 + y / 8) % 2 == 0 { 224 } else { 64 }, 255].map(|channel| channel as u8)
    };
    (0..texels).flat_map(texel).collect()
}

fn draw(
    interface: &ModuleInterface,
    options: &Options,
    bindings: Vec<job::Binding>,
    job: &mut Job,
    outputs: &mut Vec<job::Output>,
) -> Result<RenderPass, Error> {
    let is_vertex = interface.stage == Stage::Vertex;
    let (label, text) = match is_vertex {
        true => ("plain-color", WHITE.to_owned()),
        false => ("full-screen", full_screen_vertex(&interface.inputs, options.to == Format::Wgsl)?),
    };
    let plain = Options { to: options.to, ..Options::default() };
    let companion = super::translate(Input::new(text.as_bytes()), &plain)?;
    let companion = job.add_module(job::Module { label: label.into(), ..job_module(&companion.modules[0]) });
    let written = if is_vertex { &[][..] } else { &interface.outputs };
    let last = written.iter().filter_map(|output| output.location).max().unwrap_or(0);
    let size = [STAND_IN_EXTENT; 2];
    let mut add_target = |name: String, format| {
        let texture = job.add_texture(Texture::plain(name, format, size));
        outputs.push(read_whole(job, Readback::Texture { texture }));
        texture
    };
    let color = |location: u32| {
        let output = written.iter().find(|output| output.location == Some(location));
        let (count, scalar) = output.and_then(shape_of).unwrap_or((if is_vertex { 4 } else { 0 }, "f32"));
        // A target has no more channels than are written to it.
        let channels = ["rgba", "r", "rg", "rg", "rgba"][count];
        let kind = [("u32", "uint"), ("i32", "sint")]
            .into_iter()
            .find(|kind| kind.0 == scalar)
            .map_or("float", |kind| kind.1);
        let format = TextureFormat::from_name(&format!("{channels}32{kind}")).expect("these formats exist");
        let write_mask = if count == 0 { 0 } else { 0xf };
        ColorTarget {
            texture: add_target(format!("color{location}"), format),
            clear: Some([0.0; 4]),
            write_mask,
        }
    };
    let colors = (0..=last.min(MAX_TARGETS - 1)).map(color).collect();
    let writes_depth = written.iter().any(|output| output.builtin.as_deref() == Some("FragDepth"));
    let depth = writes_depth.then(|| DepthTarget {
        texture: add_target("depth".into(), TextureFormat::Depth32Float),
        clear: Some(1.0),
        compare: job::Compare::Always,
        write: true,
    });
    let (vertex, fragment) = if is_vertex { (0, companion) } else { (companion, 0) };
    Ok(RenderPass {
        vertex,
        fragment: Some(fragment),
        bindings,
        topology: job::Topology::TriangleList,
        cull: job::Cull::None,
        front_face: job::FrontFace::Cw,
        viewport: job::Viewport::covering(size),
        colors,
        depth,
        vertices: 3,
        instances: 1,
    })
}

/// The components and the scalar of a number or a vector.
fn shape_of(variable: &StageVariable) -> Option<(usize, &'static str)> {
    let shapes =
        ["f32", "u32", "i32"].into_iter().flat_map(|scalar| (1..=4).map(move |count| (count, scalar)));
    let name = |&(count, scalar): &(usize, &str)| {
        if count == 1 { scalar.into() } else { format!("vec{count}<{scalar}>") }
    };
    shapes.into_iter().find(|shape| name(shape) == variable.type_name)
}

const WHITE: &str = r#"OpCapability Shader OpMemoryModel Logical GLSL450
    OpEntryPoint Fragment %main "main" %color OpExecutionMode %main OriginUpperLeft OpDecorate %color Location 0
    %void = OpTypeVoid %signature = OpTypeFunction %void %f32 = OpTypeFloat 32 %f32_4 = OpTypeVector %f32 4
    %pointer = OpTypePointer Output %f32_4 %color = OpVariable %pointer Output
    %one = OpConstant %f32 1 %white = OpConstantComposite %f32_4 %one %one %one %one
    %main = OpFunction %void None %signature %start = OpLabel OpStore %color %white OpReturn OpFunctionEnd"#;

/// A triangle that covers the target, with outputs of exactly the types of `inputs`. Smooth ones are
/// (u, v, 1, 1), and flat ones zeros.
fn full_screen_vertex(inputs: &[StageVariable], y_points_up: bool) -> Result<String, Error> {
    let [mut listed, mut decorations, mut declarations, mut stores] = [(); 4].map(|()| String::new());
    for (scalar, count) in
        ["f32", "u32", "i32"].into_iter().flat_map(|scalar| [2, 3, 4].map(|count| (scalar, count)))
    {
        writeln!(declarations, "%{scalar}_{count} = OpTypeVector %{scalar}_1 {count}")
            .expect("a string takes any text");
    }
    for (input, at) in inputs.iter().filter_map(|input| Some((input, input.location?))) {
        let (count, scalar) =
            shape_of(input).ok_or_else(|| no_stand_in(&format!("the input `{}`", input.name)))?;
        listed += &format!(" %out{at}");
        decorations += &format!("OpDecorate %out{at} Location {at}\n");
        let manners =
            [("flat", "Flat"), ("linear", "NoPerspective"), ("centroid", "Centroid"), ("sample", "Sample")];
        for (_, decoration) in
            manners.iter().filter(|it| [input.interpolation, input.sampling].contains(&Some(it.0)))
        {
            decorations += &format!("OpDecorate %out{at} {decoration}\n");
        }
        declarations += &format!(
            "%pointer{at} = OpTypePointer Output %{scalar}_{count} %out{at} = OpVariable %pointer{at} Output
            %zero{at} = OpConstantNull %{scalar}_{count}\n"
        );
        stores += &match count {
            _ if input.interpolation == Some("flat") => format!("OpStore %out{at} %zero{at}\n"),
            1 => format!("OpStore %out{at} %u\n"),
            _ => {
                let parts = ["%u", "%v", "%one", "%one"][..count].join(" ");
                format!(
                    "%value{at} = OpCompositeConstruct %f32_{count} {parts} OpStore %out{at} %value{at}\n"
                )
            }
        };
    }
    let y = if y_points_up { "%one %doubled_v" } else { "%doubled_v %one" };
    Ok(format!(
        r#"OpCapability Shader OpCapability SampleRateShading OpMemoryModel Logical GLSL450
        OpEntryPoint Vertex %main "main" %index %position{listed}
        OpDecorate %index BuiltIn VertexIndex OpDecorate %position BuiltIn Position {decorations}
        %void = OpTypeVoid %signature = OpTypeFunction %void %bool = OpTypeBool
        %f32_1 = OpTypeFloat 32 %u32_1 = OpTypeInt 32 0 %i32_1 = OpTypeInt 32 1 {declarations}
        %input = OpTypePointer Input %u32_1 %index = OpVariable %input Input
        %output = OpTypePointer Output %f32_4 %position = OpVariable %output Output
        %zero = OpConstant %f32_1 0 %one = OpConstant %f32_1 1 %two = OpConstant %f32_1 2
        %right = OpConstant %u32_1 1 %bottom = OpConstant %u32_1 2
        %main = OpFunction %void None %signature %start = OpLabel %corner = OpLoad %u32_1 %index
        %is_right = OpIEqual %bool %corner %right %u = OpSelect %f32_1 %is_right %two %zero
        %is_bottom = OpIEqual %bool %corner %bottom %v = OpSelect %f32_1 %is_bottom %two %zero
        %doubled_u = OpFMul %f32_1 %u %two %x = OpFSub %f32_1 %doubled_u %one
        %doubled_v = OpFMul %f32_1 %v %two %y = OpFSub %f32_1 {y}
        %clip = OpCompositeConstruct %f32_4 %x %y %zero %one OpStore %position %clip
        {stores} OpReturn OpFunctionEnd"#
    ))
}
