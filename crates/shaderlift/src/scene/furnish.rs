//! Gives the shaders of a dump all that a capture has: state, memory, other stages and work.

use shaderlift_input::{Draw, FactValue, Facts, Source, Work};
use shaderlift_ir::origin::{self, Origin};
use shaderlift_ir::texel::{Format, Layout};
use shaderlift_ir::{
    Diagnostic, Interpolation, Op, Output, Program, Resource, ResourceKind, SampleType, Shape, Stage,
};
use shaderlift_job::Viewport;
use shaderlift_resources::image::Descriptor;

use super::draft::{Draft, Launch, Purpose, Solver};
use super::mesh::{self, Attribute, Role};
use super::paint::Pictures;
use super::{Mesh, Part, Scene, SetUp, controls, defaults, maxwell, rdna, set_viewport};
use crate::Isa;
use crate::bind::stand_in_extent;
use crate::pipeline::Pipeline;

const DRAW_SIZE: [u32; 2] = [256, 256];
const IMAGE_SIZE: [u32; 2] = [128, 128];
/// The threads of a dispatch that has one axis.
const THREADS: u32 = 1024;
/// Holds the largest mesh at 64 bytes a vertex.
pub(super) const BUFFER_BYTES: u64 = 256 << 10;
/// A stand-in vertex shader reads a position, and then the value of every varying.
pub(super) const VERTEX_BYTES: u32 = 32;

/// What a stand-in image is like.
#[derive(Clone, Copy)]
pub(super) struct Image {
    pub shape: Shape,
    pub extent: [u32; 3],
    pub levels: u32,
    pub layout: Layout,
}

/// What the two instruction sets complete a capture from.
pub(super) struct Furnishing<'a> {
    pub pipeline: &'a Pipeline<'a>,
    pub parts: &'a [Part<'a>],
    pub source: Source,
    pub draft: Draft,
    /// One for each shader of the input.
    pub launches: Vec<Launch>,
    /// The vertices of a stand-in vertex shader, if there is one.
    pub vertices: Option<u64>,
    /// The location that a stand-in pixel shader shows.
    pub varying: Option<u8>,
    size: [u32; 2],
    pictures: &'a Pictures,
}

/// A fact's value, if the shader has that fact.
pub(super) fn fact<T: FactValue>(facts: &Facts, name: &str) -> Option<T> {
    T::parse(&facts.get(name)?.value).ok()
}

/// Gives the capture, and what each shader of the input starts with.
pub(super) fn furnish(
    pipeline: &Pipeline,
    parts: &[Part],
    set_up: &SetUp,
    pictures: &Pictures,
    scene: &mut Scene,
) -> Result<(Source, Vec<Launch>), Diagnostic> {
    let (isa, mut source) = (pipeline.front_end.isa(), pipeline.source.clone());
    source.isa = Some(isa.name().into());
    source.maxwell = (isa == Isa::Maxwell).then(Default::default);
    for (index, shader) in source.shaders.iter_mut().enumerate() {
        shader.stage = Some(pipeline.front_end.stage(index));
    }
    let stages: Vec<Stage> = source.shaders.iter().filter_map(|shader| shader.stage).collect();
    let (is_compute, has_pixels) = (stages.contains(&Stage::Compute), stages.contains(&Stage::Fragment));
    let size = set_up.size.unwrap_or(if is_compute { IMAGE_SIZE } else { DRAW_SIZE });
    if !has_pixels {
        scene.varyings = smooth_outputs(parts);
    }
    let varying = set_up.varying.filter(|it| scene.varyings.contains(it)).or(scene.varyings.first().copied());
    let (mut draft, launches) = (Draft::default(), vec![Launch::default(); stages.len()]);
    // A pointer that only the running shader knows is null, and should read zeros on every runner.
    draft.cover(0, BUFFER_BYTES, "null", Purpose::Spare);
    let vertices = (!is_compute && !stages.contains(&Stage::Vertex)).then(|| {
        let address = draft.allocate(BUFFER_BYTES);
        draft.cover(address, u64::from(mesh::MAX_VERTICES * VERTEX_BYTES), "vertices", Purpose::Input);
        address
    });
    let mut it = Furnishing { pipeline, parts, source, draft, launches, vertices, varying, size, pictures };
    if isa == Isa::Rdna2 {
        rdna::place_code(&mut it);
    }
    it.satisfy_bindings()?;
    match isa {
        Isa::Rdna2 => rdna::complete(&mut it)?,
        _ => maxwell::complete(&mut it),
    }
    let Furnishing { mut source, draft, mut launches, .. } = it;
    source.shaders.sort_by_key(|shader| shader.stage);
    for (launch, &stage) in launches.iter_mut().zip(&stages) {
        launch.shader = source.shaders.iter().take_while(|shader| shader.stage != Some(stage)).count();
    }
    source.memory = Some(draft.into_memory()?);

    let filled = defaults::fill(&mut source, parts, &mut launches, size);
    launches.iter().for_each(|launch| maxwell::store_stated_words(&mut source, launch));
    scene.size = Some(size);
    if is_compute {
        let [x, y, _] = parts[0].program.interface.workgroup_size;
        let usual =
            if y > 1 { [size[0].div_ceil(x), size[1].div_ceil(y), 1] } else { [THREADS.div_ceil(x), 1, 1] };
        let workgroups = set_up.workgroups.unwrap_or(usual);
        (scene.workgroups, source.work) = (Some(workgroups), Some(Work::Dispatch(workgroups)));
        return Ok((source, launches));
    }
    let own = vertices.into_iter().flat_map(|address| {
        [(0, Role::Position), (16, Role::Coordinates)].map(|(offset, role)| Attribute {
            address: address + offset,
            stride: VERTEX_BYTES,
            components: 4,
            role,
        })
    });
    let attributes: Vec<Attribute> = own.chain(filled.attributes).collect();
    let has_mesh = attributes.iter().any(|attribute| attribute.role == Role::Position);
    let usual = match stages[0] {
        Stage::Fragment => Mesh::Screen,
        Stage::Vertex if has_mesh => Mesh::Torus,
        _ => Mesh::Cube,
    };
    let shape = set_up.mesh.filter(|_| has_mesh).unwrap_or(usual);
    scene.is_projected = filled.is_projected && vertices.is_none();
    let memory = source.memory.as_mut().expect("it has just been made");
    let count = shape.write(memory, &attributes, scene.is_projected);
    let count = set_up.vertices.filter(|_| !has_mesh).unwrap_or(count);
    scene.vertices = (!has_mesh).then_some(count);
    scene.mesh = has_mesh.then_some(shape);
    if shape != Mesh::Screen {
        scene.streams = controls::streams(memory, &attributes, count);
    }
    let outputs = || parts.iter().flat_map(|part| &part.program.interface.outputs);
    let targets = outputs().filter_map(|output| match output {
        Output::Color { location, .. } => Some(u32::from(*location) + 1),
        _ => None,
    });
    let targets = if has_pixels { targets.max().unwrap_or(0) } else { 1 };
    let depth = shape != Mesh::Screen || targets == 0 || outputs().any(|output| *output == Output::Depth);
    source.work = Some(Work::Draw(Draw { size, targets, vertices: count, instances: 1, depth }));
    set_viewport(&mut source, Viewport::covering(size));
    Ok((source, launches))
}

/// The locations that the last stage hands on, but for flat ones.
fn smooth_outputs(parts: &[Part]) -> Vec<u8> {
    let outputs = parts.last().map_or(&[][..], |part| &part.program.interface.outputs);
    let mut locations: Vec<u8> = outputs
        .iter()
        .filter_map(|output| match output {
            Output::Varying(it) if it.interpolation != Interpolation::Flat => Some(it.location),
            _ => None,
        })
        .collect();
    locations.sort_unstable();
    locations.dedup();
    locations
}

fn is_written(resource: &Resource) -> bool {
    matches!(
        resource.kind,
        ResourceKind::Storage { writable: true } | ResourceKind::StorageImage { writable: true, .. }
    )
}

/// A 1D texture is bound as a 2D one, and sampled in the middle of its height.
fn is_one_row(Program { function, interface, .. }: &Program, resource: &Resource) -> bool {
    let reads = function.instructions().filter(|&value| function.op(value) == Op::ImageRead);
    let mut samples = reads
        .filter(|&value| {
            let access = interface.image_accesses[function.inst(value).aux() as usize];
            access.sampler.is_some() && interface.resources[usize::from(access.image)].name == resource.name
        })
        .peekable();
    matches!(resource.kind, ResourceKind::Texture { shape: Shape::D2 | Shape::D2Array, .. })
        && samples.peek().is_some()
        && samples.all(|value| function.word(function.operands(value)[2]) == Some(0.5f32.to_bits()))
}

impl<'a> Furnishing<'a> {
    pub fn facts(&self, shader: usize) -> &'a Facts {
        self.pipeline.front_end.facts(shader)
    }

    /// Descriptors go first, so that no word of theirs is taken for a plain constant.
    fn satisfy_bindings(&mut self) -> Result<(), Diagnostic> {
        let resources = self.parts.iter().flat_map(|&part| {
            let resources = part.program.interface.resources.iter();
            resources.filter_map(move |resource| Some((part, resource, resource.origin.as_ref()?)))
        });
        let mut resources: Vec<_> = resources.collect();
        resources.sort_by_key(|&(_, resource, origin)| match origin {
            Origin::Image { .. } => u8::from(!is_written(resource)),
            Origin::Parameters { .. } => 3,
            _ => 2,
        });
        resources.into_iter().try_for_each(|(part, resource, origin)| self.satisfy(part, resource, origin))
    }

    fn satisfy(&mut self, part: Part, resource: &Resource, origin: &Origin) -> Result<(), Diagnostic> {
        let name = controls::label(self.pipeline, part, &resource.name);
        let purpose = if is_written(resource) { Purpose::Output } else { Purpose::Input };
        let size = match resource.kind {
            ResourceKind::Uniform { words } => (4 * u64::from(words)).next_multiple_of(256),
            _ if part.program.stage == Stage::Vertex => BUFFER_BYTES,
            _ => (16 * u64::from(self.size[0]) * u64::from(self.size[1])).max(BUFFER_BYTES),
        };
        let facts = self.facts(part.shader);
        let (draft, launch) = (&mut self.draft, &mut self.launches[part.shader]);
        let address = match origin {
            Origin::Buffer { descriptor: origin::Source { words: recipe, .. }, .. } => {
                let format = fact(facts, &format!("{}-format", resource.name));
                rdna::describe_buffer(Solver { draft, launch, recipe }, part.program, size, format)
            }
            Origin::Pointer { pointer: origin::Source { words: recipe, .. }, .. } => {
                Solver { draft, launch, recipe }.point([recipe.words[0], recipe.words[1]], size, 0)
            }
            Origin::ConstantBuffer { range, .. } => {
                Solver { draft, launch, recipe: &range.0 }.want_all(&[0]);
                return Ok(());
            }
            Origin::Sampler { descriptor } => {
                let words = if self.source.maxwell.is_some() { &[0][..] } else { &rdna::SAMPLER };
                Solver { draft, launch, recipe: &descriptor.words }.want_all(words);
                return Ok(());
            }
            Origin::Image { descriptor, layout } => {
                let picture = self.pictures.get(&name).map(|picture| picture.size);
                let mut image = Image::new(resource.kind, *layout, picture, self.size);
                if is_one_row(part.program, resource) {
                    (image.extent[1], image.levels) = (1, image.extent[0].ilog2() + 1);
                }
                let solver = Solver { draft, launch, recipe: &descriptor.words };
                let described = match &mut self.source.maxwell {
                    Some(pipeline) => maxwell::describe_image(solver, image, pipeline)?,
                    None => rdna::describe_image(solver, image)?,
                };
                if let Some(described) = described {
                    self.draft.cover(described.address, bytes_of(&described), &name, purpose);
                }
                return Ok(());
            }
            Origin::Parameters { values } => {
                let mut solver = Solver { draft, launch, recipe: values };
                values.words.iter().for_each(|&word| solver.reach(word));
                return Ok(());
            }
            Origin::Heap { contents, .. } => {
                return contents.iter().try_for_each(|origin| self.satisfy(part, resource, origin));
            }
            _ => return Ok(()),
        };
        self.draft.cover(address, size, &name, purpose);
        Ok(())
    }
}

impl Image {
    /// A picture keeps its own size, and what a shader writes has the set-up's.
    fn new(kind: ResourceKind, layout: Option<Layout>, picture: Option<[u32; 2]>, size: [u32; 2]) -> Self {
        let (shape, is_sampled, is_depth) = match kind {
            ResourceKind::Texture { shape, sample_type, .. } => {
                (shape, true, sample_type == SampleType::Depth)
            }
            ResourceKind::StorageImage { shape, .. } => (shape, false, false),
            _ => (Shape::D2, false, false),
        };
        let (edge, depth) = stand_in_extent(shape, is_sampled);
        let [width, height] = match (shape, picture) {
            (Shape::D2 | Shape::D2Array, Some(size)) => size,
            (Shape::D2, None) if !is_sampled => size,
            _ => [edge; 2],
        };
        let usual = if is_depth { Format::R32Float } else { Format::Rgba8Unorm };
        Image {
            shape,
            extent: [width, height, depth],
            levels: if is_sampled { width.max(height).ilog2() + 1 } else { 1 },
            layout: layout.unwrap_or(usual.layout()),
        }
    }
}

/// From an image's address to the end of its last row.
pub(super) fn bytes_of(image: &Descriptor) -> u64 {
    let ends = image.all_rows(image.levels).map(|rows| rows.address + rows.count * rows.pitch);
    ends.max().unwrap_or(image.address) - image.address
}
