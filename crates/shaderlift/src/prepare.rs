//! Turns a plan into a job: binds its resources, and adds its dispatches, targets and draw.

use serde::Serialize;
use shaderlift_input::{Draw, Shader, Work};
use shaderlift_ir::guest::{Guest, Region};
use shaderlift_ir::{self as ir, Interface, SampleType};
use shaderlift_job::{
    self as job, Binding, ColorTarget, ComputePass, DepthTarget, Job, Output, Placement, Readback,
    RenderPass, Resource, RowCopy, StorageAccess, Texture, TextureFormat, Visibility,
};
use shaderlift_stages::DrawState;

use crate::bind::{self, User};
use crate::pipeline::{Pipeline, Unit};
use crate::{Code, Error, Format, Input, Module, Options, Stage, Translation, companion, reflect};

/// The pixels along each side of a bare dump's targets.
pub(crate) const STAND_IN_EXTENT: u32 = 256;
/// The threads along each axis of a bare dump's dispatch, where its workgroup has that axis.
pub(crate) const STAND_IN_THREADS: u32 = 64;
const STAND_IN_VERTICES: u32 = 36;
const STAND_IN_CODE_ADDRESS: u64 = 1 << 32;

/// A job for a runner, and the meaning of its resources and readbacks.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Run {
    /// The plan that the job executes.
    pub translation: Translation,
    /// The work, with SPIR-V or WGSL as [`Options::to`] asked.
    pub job: Job,
    /// The capture's outputs; for a bare dump, its targets and writable resources.
    /// [`Output::assemble`] makes each from the readbacks.
    pub outputs: Vec<Output>,
    /// Where the capture's files lie in the job's buffers.
    pub placements: Vec<Placement>,
    /// Whether the resources are made up, as they are for a bare dump.
    pub stand_ins: bool,
}

/// Translates an input and binds its resources, ready for a runner.
///
/// # Errors
///
/// Fails as [`translate`](crate::translate) does, and if a capture lacks what its shaders use.
pub fn prepare(input: Input, options: &Options) -> Result<Run, Error> {
    if matches!(options.to, Format::Spvasm | Format::Hlsl | Format::Msl) {
        return Err(Error::bad_option(format!("{} cannot be run; ask for spv or wgsl", options.to)));
    }
    #[cfg(feature = "spirv-input")]
    if input.is_spirv() {
        return crate::spirv_input::prepare(input, options);
    }
    let mut pipeline = Pipeline::open(input, options)?;
    pipeline.keeps_lane_form = pipeline.source.memory.is_none();
    pipeline.translate()?;
    add_missing_stage(&mut pipeline)?;
    bind_plan(pipeline)
}

pub(crate) fn bind_plan(pipeline: Pipeline) -> Result<Run, Error> {
    let stand_ins = pipeline.source.memory.is_none();
    let mut job = Job { modules: pipeline.modules.iter().map(job_module).collect(), ..Job::default() };
    let (outputs, placements) = fill(&pipeline, &mut job).map_err(reflect::diagnostic)?;
    Ok(Run { translation: pipeline.finish(), job, outputs, placements, stand_ins })
}

/// Translates shaders without their capture, and binds them to its state by their origins.
///
/// # Errors
///
/// Fails as [`prepare`] does.
pub fn prepare_within(dump: Input, capture: Input, options: &Options) -> Result<Run, Error> {
    let mut pipeline = Pipeline::open(dump, options)?;
    pipeline.translate()?;
    Pipeline { source: pipeline.source, front_end: pipeline.front_end, .. } =
        Pipeline::open(capture, options)?;
    Ok(Run { stand_ins: false, ..bind_plan(pipeline)? })
}

/// A capture with no fragment shader draws depth alone, and needs none.
fn add_missing_stage(pipeline: &mut Pipeline) -> Result<(), Error> {
    let interface = |stage| pipeline.module_of(stage).map(|module| &pipeline.units[module].program.interface);
    let (name, program, vertices) = match (interface(Stage::Vertex), interface(Stage::Fragment)) {
        (None, Some(fragment)) => ("full-screen", companion::full_screen_vertex(&fragment.inputs), Some(3)),
        (Some(vertex), None) if pipeline.source.work.is_none() => {
            ("plain-color", companion::plain_fragment(&vertex.outputs), None)
        }
        _ => return Ok(()),
    };
    pipeline.add_module(name.into(), None, Unit { program, workgroups: None, vertices, topology: None });
    pipeline.outcome()
}

pub(crate) fn job_module(module: &Module) -> job::Module {
    let code = match &module.code {
        Code::Words(words) => job::Code::Spirv(words.clone()),
        Code::Text(text) => job::Code::Text(text.clone()),
    };
    let (label, entry_point) = (module.name.clone(), module.entry_point.clone());
    job::Module { label, code, entry_point, subgroup_size: module.subgroup_size }
}

fn fill(pipeline: &Pipeline, job: &mut Job) -> Result<(Vec<Output>, Vec<Placement>), ir::Diagnostic> {
    let source = &pipeline.source;
    let own_bytes = |shader: &Shader| {
        shader.preceding.iter().chain(&shader.code).flat_map(|word| word.to_le_bytes()).collect()
    };
    let dumped: Vec<Vec<u8>> =
        source.shaders.iter().filter(|_| source.memory.is_none()).map(own_bytes).collect();
    let users = users(pipeline, &dumped);
    let mut bound = bind::bind(
        &users,
        &pipeline.internal_sizes,
        pipeline.capabilities,
        &*pipeline.front_end.descriptors(source),
        job,
    )?;
    let mut outputs = match &source.memory {
        Some(memory) => bind::memory_outputs(memory, &bound.written),
        None => {
            bound.bindings.iter().flatten().filter_map(|binding| written_stand_in(binding, job)).collect()
        }
    };
    let mut draw_bindings = Vec::new();
    for (module, (unit, bindings)) in pipeline.units.iter().zip(&mut bound.bindings).enumerate() {
        if unit.program.stage != ir::Stage::Compute {
            draw_bindings.append(bindings);
            continue;
        }
        let workgroups = unit.workgroups.unwrap_or_else(|| match source.work {
            Some(Work::Dispatch(workgroups)) => workgroups,
            _ => stand_in_dispatch(&unit.program.interface),
        });
        job.passes.push(job::Pass::Compute(ComputePass {
            module,
            bindings: std::mem::take(bindings),
            workgroups,
        }));
    }
    if let Some(vertex) = pipeline.module_of(Stage::Vertex) {
        add_draw(pipeline, vertex, draw_bindings, job, &mut outputs)?;
    }
    Ok((outputs, bound.placements))
}

/// A bare dump's only memory is its own bytes, where it may have constants.
fn users<'a>(pipeline: &'a Pipeline, dumped: &'a [Vec<u8>]) -> Vec<User<'a>> {
    let user = |(index, (module, unit)): (usize, (&Module, &'a Unit))| {
        let guest = match module.shader {
            Some(shader) if pipeline.source.memory.is_some() => {
                pipeline.front_end.guest(shader, &pipeline.source)
            }
            Some(index) => {
                let (shader, data) = (&pipeline.source.shaders[index], &dumped[index]);
                let entry = shader.address.unwrap_or(STAND_IN_CODE_ADDRESS);
                let address = entry.saturating_sub(4 * shader.preceding.len() as u64);
                let code = Region { address, size: data.len() as u64, data, file: None };
                Guest::new(Vec::new(), Some(entry), vec![code])
            }
            None => Guest::default(),
        };
        let (pass, visibility) = match module.stage {
            Stage::Vertex => (usize::MAX, Visibility::Vertex),
            Stage::Fragment => (usize::MAX, Visibility::Fragment),
            _ => (index, Visibility::Compute),
        };
        User { program: &unit.program, guest, pass, visibility }
    };
    pipeline.modules.iter().zip(&pipeline.units).enumerate().map(user).collect()
}

fn stand_in_dispatch(interface: &Interface) -> [u32; 3] {
    let [x, y, _] = interface.workgroup_size;
    [STAND_IN_THREADS.div_ceil(x), if y > 1 { STAND_IN_THREADS.div_ceil(y) } else { 1 }, 1]
}

pub(crate) fn written_stand_in(binding: &Binding, job: &mut Job) -> Option<Output> {
    match binding.resource {
        Resource::StorageBuffer { buffer, writable: true } => {
            Some(read_whole(job, Readback::Buffer { buffer }))
        }
        Resource::StorageTexture { texture, access, .. } if access != StorageAccess::ReadOnly => {
            Some(read_whole(job, Readback::Texture { texture }))
        }
        _ => None,
    }
}

/// An output that is all of a resource, under the resource's label.
pub(crate) fn read_whole(job: &mut Job, readback: Readback) -> Output {
    let (name, size) = match readback {
        Readback::Buffer { buffer } => (job.buffers[buffer].label.clone(), job.buffers[buffer].size),
        Readback::Texture { texture } => {
            (job.textures[texture].label.clone(), job.textures[texture].total_bytes())
        }
    };
    let size = size as usize;
    Output {
        name,
        size,
        initial: Vec::new(),
        copies: vec![RowCopy::contiguous(job.add_readback(readback), 0, 0, size)],
    }
}

/// The location and type of each colour component that a fragment shader writes.
fn colors_of(outputs: &[ir::Output]) -> impl Iterator<Item = (u32, SampleType)> {
    outputs.iter().filter_map(|output| match *output {
        ir::Output::Color { location, sample_type, .. } => Some((location.into(), sample_type)),
        _ => None,
    })
}

fn add_draw(
    pipeline: &Pipeline,
    vertex: usize,
    bindings: Vec<Binding>,
    job: &mut Job,
    outputs: &mut Vec<Output>,
) -> Result<(), ir::Diagnostic> {
    let fragment = pipeline.module_of(Stage::Fragment);
    let written = fragment.map_or(&[][..], |module| &pipeline.units[module].program.interface.outputs);
    let (draw, state) = match pipeline.source.work {
        Some(Work::Draw(draw)) => (draw, pipeline.front_end.draw_state(&pipeline.source)?),
        _ => stand_in_draw(written),
    };
    let mut add_target = |name: String, format, is_output: bool| {
        let texture = job.add_texture(Texture::plain(name, format, draw.size));
        outputs.extend(is_output.then(|| read_whole(job, Readback::Texture { texture })));
        texture
    };
    let color = |location: u32| {
        let sample_type = colors_of(written).find(|color| color.0 == location).map(|color| color.1);
        let format = match sample_type {
            Some(SampleType::Uint) => TextureFormat::Rgba32Uint,
            Some(SampleType::Sint) => TextureFormat::Rgba32Sint,
            _ => TextureFormat::Rgba32Float,
        };
        let write_mask = sample_type.map_or(0, |_| state.write_masks[location as usize]);
        ColorTarget {
            texture: add_target(format!("color{location}"), format, true),
            clear: Some([0.0; 4]),
            write_mask,
        }
    };
    let colors: Vec<_> = (0..draw.targets).map(color).collect();
    // WebGPU wants some target for every draw, and a depth target for a shader that writes depth.
    let has_depth = draw.depth || colors.is_empty() || written.contains(&ir::Output::Depth);
    let depth = has_depth.then(|| {
        let (compare, write) = state.depth.filter(|_| draw.depth).unwrap_or((job::Compare::Always, false));
        let texture = add_target("depth".into(), TextureFormat::Depth32Float, draw.depth);
        DepthTarget { texture, clear: Some(1.0), compare, write }
    });
    let (vertices, instances) =
        pipeline.units[vertex].vertices.map_or((draw.vertices, draw.instances), |count| (count, 1));
    let DrawState { topology, cull, front_face, viewport, .. } = state;
    let topology = pipeline.units[vertex].topology.unwrap_or(topology);
    let pass = RenderPass {
        vertex,
        fragment,
        bindings,
        topology,
        cull,
        front_face,
        viewport,
        colors,
        depth,
        vertices,
        instances,
    };
    job.passes.push(job::Pass::Render(pass));
    Ok(())
}

fn stand_in_draw(written: &[ir::Output]) -> (Draw, DrawState) {
    let size = [STAND_IN_EXTENT; 2];
    let targets = colors_of(written).map(|(location, _)| location + 1).max().unwrap_or(0);
    let depth = written.contains(&ir::Output::Depth);
    let state = DrawState {
        topology: job::Topology::TriangleList,
        cull: job::Cull::None,
        // The full-screen triangle is clockwise, and should be seen from its front.
        front_face: job::FrontFace::Cw,
        viewport: job::Viewport::covering(size),
        depth: Some((job::Compare::Always, true)),
        write_masks: [0xf; 8],
    };
    (Draw { size, targets, vertices: STAND_IN_VERTICES, instances: 1, depth }, state)
}
