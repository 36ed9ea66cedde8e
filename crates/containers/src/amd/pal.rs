//! Reads a PAL code object: one pipeline, as AMD's Vulkan and Direct3D drivers compile it.

use shaderlift_input::amd::{LDS_BYTES, SCRATCH_BYTES, WAVE_SIZE};
use shaderlift_input::{Shader, State, Stated, words};
use shaderlift_ir::{Code, Diagnostic, Stage};

use super::elf::Elf;
use super::metadata::{self, Node};
use super::{ISA, pal_fields, registers};
use crate::Entry;
use crate::walk::{Stop, Walk};

/// The note of the first metadata, which is pairs of a register's number and its value.
const REGISTER_NOTE: u32 = 12;
const NEWEST_METADATA: u32 = 3;
/// The hardware's stages, in the order in which they run.
const UNITS: [&str; 5] = ["cs", "hs", "gs", "vs", "ps"];

pub(super) fn read(elf: &Elf, stated: &Stated, walk: &mut Walk) -> Result<(), Stop> {
    let (image, note) = (elf.load()?, metadata::read(elf)?);
    let version = Node(&note).get("amdpal.version").items().next().and_then(Node::number).unwrap_or(0);
    if version > NEWEST_METADATA {
        let message =
            format!("this file has PAL metadata {version}, and only up to {NEWEST_METADATA} is read");
        return Err(Diagnostic::error(Code::ForeignInput, message).help("use a newer shaderlift").into());
    }
    let pipeline = Node(&note).get("amdpal.pipelines").items().next().unwrap_or(Node(&note));
    let all = pipeline_registers(elf, pipeline)?;
    let mut shaders = Vec::new();
    for unit in UNITS {
        let described = pipeline.get(".hardware_stages").get(&format!(".{unit}"));
        let usual = format!("_amdgpu_{unit}_main");
        let names =
            [described.get(".entry_point_symbol").text(), described.get(".entry_point").text(), Some(&usual)];
        let symbol = |name: &str| image.symbols.iter().find(|symbol| symbol.name == name.as_bytes());
        let Some(entry) = names.into_iter().flatten().find_map(symbol) else { continue };
        let state = unit_registers(unit, &all, pipeline, described);
        let stage = match unit {
            "cs" => Stage::Compute,
            "hs" => Stage::TessControl,
            "gs" => registers::stage_of_gs(&state),
            "vs" => registers::stage_of_vs(&state),
            _ => Stage::Fragment,
        };
        let shader = image.shader(entry.address, entry.size, stated.clone())?;
        shaders.push(Shader { stage: Some(stage), state: Some(state), ..shader });
    }
    match &shaders[..] {
        [] => Err(Diagnostic::error(
            Code::ForeignInput,
            "this PAL code object is a library, with no entry point",
        )
        .help("bring the code object of a whole pipeline")
        .into()),
        // A task shader is dispatched apart from its draw.
        [task, draw @ ..] if task.stage == Some(Stage::Compute) && !draw.is_empty() => {
            walk.entry("compute", Entry::new("PAL", ISA, &shaders[..1])?)?;
            walk.entry("draw", Entry::new("PAL", ISA, draw)?)
        }
        _ => walk.entry("", Entry::new("PAL", ISA, &shaders)?),
    }
}

/// The registers of all stages, in whichever of the three ways the file gives them.
fn pipeline_registers(elf: &Elf, pipeline: Node) -> Result<State, Diagnostic> {
    let mut state = pal_fields::graphics(pipeline.get(".graphics_registers"));
    for &[number, value] in words(elf.note(REGISTER_NOTE)?.unwrap_or_default()).as_chunks().0 {
        registers::record(&mut state, number, value);
    }
    for (number, value) in pipeline.get(".registers").pairs() {
        if let (Some(number), Some(value)) = (number.number(), value.number()) {
            registers::record(&mut state, number, value);
        }
    }
    Ok(state)
}

/// One stage's own registers, and those that it shares.
fn unit_registers(unit: &str, all: &State, pipeline: Node, described: Node) -> State {
    let (mut state, suffix) = (all.clone(), unit.to_ascii_uppercase());
    state.retain(|name| match name.starts_with("COMPUTE_") {
        true => unit == "cs",
        false => unit != "cs" && (!name.starts_with("SPI_SHADER_PGM_") || name.ends_with(&suffix)),
    });
    for (name, value) in pal_fields::resources(&suffix, described, pipeline.get(".compute_registers")) {
        if !state.has(&name) {
            state.insert(name, value);
        }
    }
    let sizes =
        [(WAVE_SIZE, ".wavefront_size"), (LDS_BYTES, ".lds_size"), (SCRATCH_BYTES, ".scratch_memory_size")];
    for (name, key) in sizes {
        state.extend(described.get(key).number().filter(|&size| size != 0).map(|size| (name.into(), size)));
    }
    if let Some(size) = described.get(".threadgroup_dimensions").extents().filter(|_| unit == "cs") {
        registers::record_workgroup_size(&mut state, size);
    }
    state
}
