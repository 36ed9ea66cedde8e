//! Makes a capture of any input, and lists what a preview can change in it.
//!
//! A capture keeps its memory. A dump gets registers from its facts, memory in which every binding's
//! recipe leads to a stand-in, and machine code for each stage that its draw lacks.

mod controls;
mod defaults;
mod draft;
mod furnish;
mod maxwell;
mod mesh;
mod paint;
mod rdna;
mod survey;
mod write;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use shaderlift_input::{MAX_DRAW_EXTENT, Source, Work};
use shaderlift_ir::texel::Layout;
use shaderlift_ir::{self as ir, Program};
use shaderlift_job::Viewport;

use crate::pipeline::Pipeline;
use crate::{Error, Input, Options, Target, reflect};
pub use mesh::Mesh;

/// What a user has chosen. Whatever is left out has a default, or stays as it was captured.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SetUp {
    /// The size of a draw's targets, or of the images that a dumped compute shader writes.
    pub size: Option<[u32; 2]>,
    /// The workgroups of a dispatch.
    pub workgroups: Option<[u32; 3]>,
    /// What a dump draws.
    pub mesh: Option<Mesh>,
    /// How many vertices a dump draws, if it takes no mesh.
    pub vertices: Option<u32>,
    /// The location of the output that is shown as a colour, where there is no pixel shader.
    pub varying: Option<u8>,
    /// Pictures for textures, by [`Texture::name`].
    pub pictures: BTreeMap<String, Picture>,
}

/// Rows of 8-bit RGBA texels, in one of the input's files.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Picture {
    /// The width and the height.
    pub size: [u32; 2],
    /// The name of the file.
    pub file: String,
}

/// A capture, and what can be changed in it by writing to its files.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Scene {
    /// `capture.json`, and the files that it names.
    #[serde(skip)]
    pub files: BTreeMap<String, Vec<u8>>,
    /// Whether the memory is made up.
    pub stand_ins: bool,
    /// The size in effect, if [`SetUp::size`] has any.
    pub size: Option<[u32; 2]>,
    /// For a dispatch.
    pub workgroups: Option<[u32; 3]>,
    /// The mesh in effect, if [`SetUp::mesh`] has any.
    pub mesh: Option<Mesh>,
    /// Likewise for [`SetUp::vertices`].
    pub vertices: Option<u32>,
    /// What [`SetUp::varying`] can be.
    pub varyings: Vec<u8>,
    /// The words that the shaders read from fixed places.
    pub constants: Vec<Constant>,
    /// The constant that is most likely the time.
    pub time: Option<usize>,
    /// The vertex attributes that a camera should turn.
    pub streams: Vec<Stream>,
    /// Whether positions go through a matrix. Otherwise they are in clip space already.
    pub is_projected: bool,
    /// The images that the shaders read.
    pub textures: Vec<Texture>,
    /// The files of the buffers that the shaders index.
    pub buffers: Vec<String>,
    /// The capture's outputs.
    pub outputs: Vec<View>,
}

/// One word of a constant buffer or of user data.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Constant {
    /// The binding that holds it.
    pub group: String,
    /// Its byte offset there.
    pub offset: u32,
    /// What the container calls it.
    pub name: Option<String>,
    /// Whether the code computes with it as a float.
    pub is_float: bool,
    /// Its value in the capture.
    pub bits: u32,
    /// Where to change it.
    pub place: Place,
}

/// Where a word lies in a capture.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
#[expect(missing_docs, reason = "the fields are those of a capture")]
pub enum Place {
    /// At a byte offset in a file.
    File { file: String, offset: usize },
    /// In the state of one of the capture's shaders.
    Register { shader: usize, register: String },
}

/// A vector of floats for each vertex.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stream {
    /// The file that holds it.
    pub file: String,
    /// The first vertex's byte offset there.
    pub offset: usize,
    /// The bytes from one vertex to the next.
    pub stride: u32,
    /// From two to four.
    pub components: u32,
    /// The number of vertices.
    pub count: u32,
    /// Whether it is a direction, and not a position.
    pub is_normal: bool,
}

/// An image that a shader reads.
#[derive(Clone, Debug, Serialize)]
pub struct Texture {
    /// Its binding.
    pub name: String,
    /// Its file and its first level, unless it is compressed. Only then can it show a picture.
    pub view: Option<View>,
}

/// A file or an output, which may hold an image.
#[derive(Clone, Debug, Serialize)]
pub struct View {
    /// The name of the file or the output.
    pub name: String,
    /// Where its texels lie.
    pub surface: Option<Surface>,
}

/// Rows of texels.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Surface {
    /// The first row's byte offset.
    pub offset: usize,
    /// The bytes from one row to the next.
    pub pitch: u32,
    /// The width and the height.
    pub size: [u32; 2],
    /// The bits of a texel.
    pub layout: Layout,
}

/// A host program, and the guest shader that it comes from.
#[derive(Clone, Copy)]
struct Part<'a> {
    shader: usize,
    program: &'a Program,
}

/// Makes a capture of an input, with the user's choices. It needs no options to run, but for the chip.
///
/// # Errors
///
/// Fails as [`translate`](crate::translate) does, and if the set-up is beyond a capture's limits.
pub fn scene(input: Input, options: &Options, set_up: &SetUp) -> Result<Scene, Error> {
    if set_up.size.into_iter().flatten().any(|edge| !(1..=MAX_DRAW_EXTENT).contains(&edge)) {
        return Err(Error::bad_option(format!("a size is from 1 to {MAX_DRAW_EXTENT} pixels a side")));
    }
    if input.is_spirv() {
        let error =
            ir::Diagnostic::error(ir::Code::ForeignInput, "SPIR-V has no machine code to make a capture of");
        return Err(reflect::diagnostic(error.help("bring the dump that it was translated from")).into());
    }
    let pictures = paint::read_pictures(input, &set_up.pictures)?;
    // Vulkan has the highest limits, and the interpreter runs what WebGPU cannot.
    let options = Options {
        target: Some(Target::Vulkan),
        facts: options.overruled_facts(),
        isa: options.isa,
        entry: options.entry.clone(),
        ..Options::default()
    };
    let mut pipeline = Pipeline::open(input, &options)?;
    pipeline.keeps_lane_form = true;
    pipeline.translate()?;
    Ok(build(&pipeline, set_up, &pictures).map_err(reflect::diagnostic)?)
}

fn build(pipeline: &Pipeline, set_up: &SetUp, pictures: &paint::Pictures) -> Result<Scene, ir::Diagnostic> {
    let parts = pipeline.modules.iter().zip(&pipeline.units);
    let parts: Vec<Part> = parts
        .filter_map(|(module, unit)| Some(Part { shader: module.shader?, program: &unit.program }))
        .collect();
    let mut scene = Scene { stand_ins: pipeline.source.memory.is_none(), ..Scene::default() };
    let (mut source, launches) = if scene.stand_ins {
        furnish::furnish(pipeline, &parts, set_up, pictures, &mut scene)?
    } else {
        let mut source = pipeline.source.clone();
        adjust(&mut source, pipeline, set_up, &mut scene)?;
        let launch = |shader| draft::Launch::of(shader, &pipeline.front_end.guest(shader, &pipeline.source));
        (source, (0..pipeline.source.shaders.len()).map(launch).collect())
    };
    controls::list(&mut source, pipeline, &parts, &launches, pictures, &mut scene)?;
    scene.files = write::files(source);
    Ok(scene)
}

/// Gives a capture's draw another size, or its dispatch other workgroups.
fn adjust(
    source: &mut Source,
    pipeline: &Pipeline,
    set_up: &SetUp,
    scene: &mut Scene,
) -> Result<(), ir::Diagnostic> {
    match &mut source.work {
        Some(Work::Dispatch(workgroups)) => {
            *workgroups = set_up.workgroups.unwrap_or(*workgroups);
            scene.workgroups = Some(*workgroups);
        }
        Some(Work::Draw(draw)) => {
            let size = set_up.size.unwrap_or(draw.size);
            scene.size = Some(size);
            if size != draw.size {
                let [across, down] = [0, 1].map(|axis| size[axis] as f32 / draw.size[axis] as f32);
                let old = pipeline.front_end.draw_state(&pipeline.source)?.viewport;
                let (x, y) = (old.x * across, old.y * down);
                draw.size = size;
                set_viewport(
                    source,
                    Viewport { x, y, width: old.width * across, height: old.height * down, ..old },
                );
            }
        }
        None => {}
    }
    Ok(())
}

fn set_viewport(source: &mut Source, Viewport { x, y, width, height, min_depth, max_depth }: Viewport) {
    let scale = [width / 2.0, height / 2.0, max_depth - min_depth];
    let translate = [x + scale[0], y + scale[1], min_depth];
    if let Some(pipeline) = &mut source.maxwell {
        pipeline.draw.viewport = Some(shaderlift_input::maxwell::Viewport { scale, translate });
    }
    for state in source.shaders.iter_mut().filter_map(|shader| shader.state.as_mut()) {
        rdna::set_viewport(state, scale, translate);
    }
}
