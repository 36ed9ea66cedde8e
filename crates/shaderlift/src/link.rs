//! Makes one pipeline of shaders that come in separate files.
//!
//! Pieces of one shader become one run of code. The shaders are then put in the order of their stages,
//! and the front end links them as it does a capture's.

use shaderlift_input::amd::{self, Ending};
use shaderlift_input::{Shader, Source};
use shaderlift_ir::{Code, Diagnostic, Stage};

use crate::front_end::FrontEnd;
use crate::{Error, Input, Isa, Options, pipeline, reflect};

/// The most inputs that are linked with one.
const MAX_LINKED: usize = 16;
/// Each piece starts at a multiple of this many words, as it would in the guest.
const ALIGNMENT: usize = 64;
/// `s_code_end`, so that RDNA code which runs off one piece does not run into the next.
const PADDING: u32 = 0xbf9f_0000;

/// One input's shader.
struct Piece {
    shader: Shader,
    stage: Stage,
    ending: Ending,
    /// Whether its file's name calls it the first part of a vertex shader.
    is_named_first: bool,
    /// Whether it is from the first input.
    is_main: bool,
}

pub(crate) struct Linked {
    pub source: Source,
    /// The first input's shader, which alone the option `stage` is about.
    pub main: Option<usize>,
}

fn refusal(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::InvalidOption, message)
        .help("link a vertex shader with a pixel shader, or a shader with its fetch shader or its other half")
}

/// Reads an input, and those that are linked with it.
pub(crate) fn read(input: Input, options: &Options, warnings: &mut Vec<Diagnostic>) -> Result<Linked, Error> {
    let source = pipeline::read_entry(input, options.entry.as_deref(), warnings)?;
    if input.linked.is_empty() {
        return Ok(Linked { source, main: None });
    }
    if input.linked.len() > MAX_LINKED || input.linked.iter().any(|other| !other.linked.is_empty()) {
        return Err(Error::bad_option(format!("up to {MAX_LINKED} inputs are linked, all with the first")));
    }
    let mut sources = vec![(source, input.file_name)];
    for &other in input.linked {
        sources.push((pipeline::read_entry(other, None, warnings)?, other.file_name));
    }
    Ok(link(sources, options, warnings).map_err(reflect::diagnostic)?)
}

/// `inputs` are the sources with their files' names.
fn link(
    mut inputs: Vec<(Source, Option<&str>)>,
    options: &Options,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Linked, Diagnostic> {
    let (mut pieces, mut first_isa) = (Vec::new(), None);
    for (index, (source, name)) in inputs.iter_mut().enumerate() {
        if source.work.is_some() {
            return Err(refusal("a capture has all its shaders, and cannot be linked with another"));
        }
        let stage = options.stage.filter(|_| index == 0);
        let alone =
            FrontEnd::analyze(source, &Options { isa: options.isa, stage, ..Options::default() }, None)?;
        let (first, isa) = (*first_isa.get_or_insert(alone.isa()), alone.isa());
        if first != isa {
            return Err(refusal(format!("{first} code cannot be linked with {isa} code")));
        }
        pieces.extend(source.shaders.drain(..).enumerate().map(|(place, shader)| Piece {
            shader,
            stage: alone.stage(place),
            ending: alone.ending(place),
            is_named_first: name.is_some_and(names_first_part),
            is_main: index == 0,
        }));
    }
    let mut shaders = match first_isa {
        Some(Isa::Maxwell) => join_vertex_parts(pieces, warnings),
        _ => join_jumps(pieces),
    };
    shaders.sort_by_key(|piece| piece.stage);
    if let Some(pair) = shaders.windows(2).find(|pair| pair[0].stage == pair[1].stage) {
        let stage = pair[0].stage.name();
        return Err(refusal(format!("there are two {stage} shaders, and neither jumps to the other")));
    }
    if shaders.len() > 1 && shaders[0].stage == Stage::Compute {
        return Err(refusal(format!(
            "a compute shader cannot be linked with a {} shader",
            shaders[1].stage.name()
        )));
    }
    let main = shaders.iter().position(|piece| piece.is_main);
    let shaders = shaders.into_iter().map(|piece| piece.shader).collect();
    Ok(Linked { source: Source::of_shaders(first_isa.map(|isa| isa.name().into()), shaders), main })
}

/// yuzu and its forks tag that part `VA`.
fn names_first_part(path: &str) -> bool {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_ascii_lowercase();
    name.strip_suffix(".ash").is_some_and(|stem| stem.split('_').any(|part| part.starts_with("va")))
}

impl Piece {
    fn append(&mut self, other: Piece) {
        let (shader, later) = (&mut self.shader, other.shader);
        let start = (shader.code.len() + 1).next_multiple_of(ALIGNMENT);
        shader.code.resize(start, PADDING);
        shader.parts.push(start);
        shader.code.extend(later.code);
        shader.has_ps5_trailer |= later.has_ps5_trailer;
        shader.state = [shader.state.take(), later.state].into_iter().flatten().reduce(amd::fuse);
        shader.stated.names.resources.extend(later.stated.names.resources);
        shader.stated.names.outputs.extend(later.stated.names.outputs);
        // The half that ends the shader tells its stage.
        if other.ending == Ending::Closed && other.stage != Stage::Compute {
            (shader.stage, self.stage) = (later.stage.or(shader.stage), other.stage);
        }
        self.is_main |= other.is_main;
    }
}

/// RDNA code that jumps out of its file goes on in the other pieces on its side of the rasteriser.
fn join_jumps(pieces: Vec<Piece>) -> Vec<Piece> {
    let (pixel, others): (Vec<_>, Vec<_>) =
        pieces.into_iter().partition(|piece| piece.stage == Stage::Fragment);
    let mut shaders = Vec::new();
    for mut side in [others, pixel] {
        // A caller starts. What it calls ends in a jump, as a front half does, and a back half comes last.
        side.sort_by_key(|piece| piece.ending);
        let mut side = side.into_iter();
        let Some(mut first) = side.next() else { continue };
        if first.ending != Ending::Closed {
            side.by_ref().for_each(|piece| first.append(piece));
        }
        shaders.push(first);
        shaders.extend(side);
    }
    shaders
}

/// Two Maxwell vertex shaders are the parts of one. Nothing in their code tells which runs first.
fn join_vertex_parts(pieces: Vec<Piece>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Piece> {
    let (mut parts, mut shaders): (Vec<_>, Vec<_>) =
        pieces.into_iter().partition(|piece| piece.stage == Stage::Vertex);
    parts.sort_by_key(|piece| !piece.is_named_first);
    match <[Piece; 2]>::try_from(parts) {
        Ok([first, mut second]) => {
            if first.is_named_first == second.is_named_first {
                let message =
                    "assuming that of the two vertex shaders, the one that is given first runs first";
                diagnostics.push(Diagnostic::warning(Code::AssumedFact, message).help("if not, swap them"));
            }
            (second.shader.first_part, second.is_main) = (first.shader.code, first.is_main || second.is_main);
            shaders.push(second);
        }
        Err(parts) => shaders.extend(parts),
    }
    shaders
}
