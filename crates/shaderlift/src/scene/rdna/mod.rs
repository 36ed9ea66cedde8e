//! The registers of an RDNA capture.

mod descriptors;
mod stand_ins;

use shaderlift_input::amd::Semantic;
use shaderlift_input::{Facts, Line, Shader, State};
use shaderlift_ir::{Code, Diagnostic, Interpolation, Output, Stage};

use super::draft::{HIGH, Purpose};
use super::furnish::{Furnishing, VERTEX_BYTES, fact};
use super::mesh::MAX_VERTICES;
use descriptors::{CHECK_BYTES, CHECK_INDEX, SELECTS};
pub(super) use descriptors::{SAMPLER, describe_buffer, describe_image};
use stand_ins::{VERTEX_SHADER, pixel_shader};

const SCRATCH_WAVES: u32 = 32;
/// Where the recipes have `SPI_SHADER_USER_DATA_ADDR_LO` and `_HI`.
const TABLE_WORDS: [u16; 2] = [32, 33];

/// The values of the facts, in the order of their bits or numbers.
const PIXEL_INPUTS: &str = "perspective-sample perspective-center perspective-centroid pull-model linear-sample \
    linear-center linear-centroid line-stipple x y z w front-face ancillary coverage packed-position";
const COLOR_FORMATS: &str = "off r32 rg32 ra32 float16 unorm16 snorm16 uint16 sint16";
const COLOR_32_BITS: u32 = 9;

/// Puts each shader in memory, where it may look for constants.
pub(super) fn place_code(it: &mut Furnishing) {
    for (shader, launch) in it.source.shaders.iter_mut().zip(&mut it.launches) {
        let name = shader.stage.map_or("code", Stage::name);
        let start = it.draft.add_code(name, [&shader.preceding[..], &shader.code].concat());
        shader.address = Some(start + 4 * shader.preceding.len() as u64);
        launch.code_address = shader.address;
    }
}

/// The name of the register that holds a word of user data.
pub(super) fn user_register(shader: &Shader, index: u16) -> Option<String> {
    let unit = UNITS.iter().find(|unit| shader.state.as_ref().is_some_and(|it| it.has(&rsrc(unit, 1))))?;
    Some(match (*unit, index) {
        ("CS", _) => format!("COMPUTE_USER_DATA_{index}"),
        (_, ..32) => format!("SPI_SHADER_USER_DATA_{unit}_{index}"),
        (_, 32) => format!("SPI_SHADER_USER_DATA_ADDR_LO_{unit}"),
        (_, 33) => format!("SPI_SHADER_USER_DATA_ADDR_HI_{unit}"),
        _ => return None,
    })
}

pub(super) fn set_user_data(shader: &mut Shader, index: u16, value: u32) {
    if let (Some(name), Some(state)) = (user_register(shader, index), &mut shader.state) {
        set(state, name, value);
    }
}

const UNITS: [&str; 5] = ["CS", "PS", "GS", "VS", "HS"];

fn rsrc(unit: &str, number: u8) -> String {
    if unit == "CS" {
        format!("COMPUTE_PGM_RSRC{number}")
    } else {
        format!("SPI_SHADER_PGM_RSRC{number}_{unit}")
    }
}

fn set(state: &mut State, name: impl Into<String>, value: u32) {
    state.insert(name.into(), value);
}

pub(super) fn set_viewport(state: &mut State, scale: [f32; 3], translate: [f32; 3]) {
    for (axis, (scale, offset)) in ["X", "Y", "Z"].into_iter().zip(scale.into_iter().zip(translate)) {
        set(state, format!("PA_CL_VPORT_{axis}SCALE"), scale.to_bits());
        set(state, format!("PA_CL_VPORT_{axis}OFFSET"), offset.to_bits());
    }
}

/// Gives every shader its registers, and adds the stage that the draw lacks.
pub(super) fn complete(it: &mut Furnishing) -> Result<(), Diagnostic> {
    for index in 0..it.launches.len() {
        let state = registers(it, index)?;
        let shader = &mut it.source.shaders[index];
        shader.state = Some(state);
        for (&word, &value) in &it.launches[index].user_data {
            set_user_data(shader, word, value);
        }
    }
    let mut add = |stage: Stage, code: Vec<u32>, state: State| {
        let address = Some(it.draft.add_code(stage.name(), code.clone()));
        it.source.shaders.push(Shader {
            code,
            stage: Some(stage),
            address,
            state: Some(state),
            ..Shader::default()
        });
    };
    if let Some(address) = it.vertices {
        let mut state = common("VS", 32, 4, &Facts::default());
        let words = [address as u32, HIGH | VERTEX_BYTES << 16, MAX_VERTICES, SELECTS[3] | CHECK_INDEX];
        for (index, word) in words.into_iter().enumerate() {
            set(&mut state, format!("SPI_SHADER_USER_DATA_VS_{index}"), word);
        }
        rasterise(&mut state, &[]);
        add(Stage::Vertex, VERTEX_SHADER.into(), state);
    } else if it.parts.last().is_some_and(|part| part.program.stage == Stage::Vertex) {
        let outputs = it.parts.iter().flat_map(|part| &part.program.interface.outputs);
        let components = outputs.filter_map(|output| match output {
            Output::Varying(varying) if Some(varying.location) == it.varying => Some(varying.component + 1),
            _ => None,
        });
        let mut state = common("PS", 32, 0, &Facts::default());
        shade(&mut state, 1 << 1, COLOR_32_BITS, &[it.varying.unwrap_or(0).into()]);
        add(Stage::Fragment, pixel_shader(components.max().unwrap_or(0).into()), state);
    }
    Ok(())
}

/// What every unit has. A shader gets all the VGPRs that it does not share.
fn common(unit: &str, wave: u32, user_sgprs: u32, facts: &Facts) -> State {
    let mut state = State::default();
    let mode: u32 = fact(facts, "float-mode").unwrap_or(0x1c0);
    let own = fact(facts, "first-shared-vgpr").unwrap_or(256).clamp(8, 256);
    let shared = (256 - own).div_ceil(8).min(15);
    let rsrc1 = (own * wave / 256 - 1) | (mode & 0xff) << 12 | (mode >> 8 & 1) << 21 | (mode >> 9 & 1) << 23;
    let lds = fact::<u32>(facts, "lds-bytes").unwrap_or(0).min(1 << 16).div_ceil(512);
    let rsrc2 = match unit {
        "CS" => user_sgprs.min(31) << 1 | lds << 15,
        _ => {
            (user_sgprs & 31) << 1
                | (user_sgprs >> 5) << 27
                | shared << 28
                | if unit == "GS" { lds << 19 } else { 0 }
        }
    };
    set(&mut state, "wave_size", wave);
    set(&mut state, rsrc(unit, 1), rsrc1);
    set(&mut state, rsrc(unit, 2), rsrc2);
    if unit == "CS" {
        set(&mut state, rsrc(unit, 3), shared);
    }
    state
}

fn registers(it: &mut Furnishing, index: usize) -> Result<State, Diagnostic> {
    let (facts, stage) = (it.facts(index), it.pipeline.front_end.stage(index));
    let list = |name: &str| fact::<Vec<String>>(facts, name).unwrap_or_default();
    let is_set = |name: &str| fact(facts, name) == Some(true);
    let unit = match stage {
        Stage::Compute => "CS",
        Stage::Fragment => "PS",
        Stage::Vertex if is_set("ngg") => "GS",
        Stage::Vertex => "VS",
        _ => {
            let message = format!("a {} shader cannot be drawn without the rest of its draw", stage.name());
            return Err(Diagnostic::error(Code::UnsupportedStage, message).help("bring a capture"));
        }
    };
    let wave = fact(facts, "wave").unwrap_or(64);
    let mut state = common(unit, wave, fact(facts, "user-sgprs").unwrap_or(0), facts);
    let mut rsrc2 = state.get(&rsrc(unit, 2));
    match stage {
        Stage::Compute => {
            let bits =
                [("group-x", 7), ("group-y", 8), ("group-z", 9), ("wave-info", 10), ("scratch-offset", 0)];
            let enabled = list("system-sgprs");
            rsrc2 |= 2 << 11;
            rsrc2 |= bits
                .iter()
                .filter(|bit| enabled.iter().any(|it| it == bit.0))
                .map(|bit| 1 << bit.1)
                .sum::<u32>();
            let size: [u32; 3] = fact(facts, "workgroup-size").unwrap_or([1; 3]);
            for (axis, threads) in ["X", "Y", "Z"].into_iter().zip(size) {
                set(&mut state, format!("COMPUTE_NUM_THREAD_{axis}"), threads);
            }
        }
        Stage::Fragment => {
            let number =
                |names: &str, name: &str| names.split(' ').position(|it| it == name).map(|it| it as u32);
            let inputs = list("pixel-inputs").into_iter().filter_map(|name| number(PIXEL_INPUTS, &name));
            let formats = (0..8).zip(list("color-formats"));
            let formats = formats
                .map(|(target, name)| number(COLOR_FORMATS, &name).unwrap_or(COLOR_32_BITS) << (4 * target));
            shade(
                &mut state,
                inputs.fold(0, |set, bit| set | 1 << bit),
                formats.sum(),
                &attributes(it, index),
            );
            let outputs = it.parts.iter().flat_map(|part| &part.program.interface.outputs);
            let exports = |wanted: Output| u32::from(outputs.clone().any(|output| *output == wanted));
            let early = u32::from(is_set("early-tests"));
            set(
                &mut state,
                "DB_SHADER_CONTROL",
                exports(Output::Depth) | exports(Output::SampleMask) << 8 | early << 12,
            );
            set(&mut state, "SPI_BARYC_CNTL", u32::from(is_set("integer-face")) << 24);
        }
        _ => {
            rasterise(&mut state, &list("position-exports"));
            if unit == "GS" {
                let passes_through = !packs_primitive(&it.pipeline.front_end.listing(index));
                set(&mut state, "VGT_SHADER_STAGES_EN", 2 << 3 | 1 << 13 | u32::from(passes_through) << 25);
                set(&mut state, "VGT_GS_ONCHIP_CNTL", wave | wave << 11);
                set(&mut state, "VGT_ESGS_RING_ITEMSIZE", 1);
                set(&mut state, "VGT_GS_OUT_PRIM_TYPE", 2);
                set(&mut state, "GE_NGG_SUBGRP_CNTL", 1);
            }
        }
    }
    if let Some(bytes @ 1..) = fact::<u32>(facts, "scratch-bytes") {
        let blocks = (bytes.min(1 << 16) * wave).div_ceil(1024);
        let ring = if unit == "CS" { "COMPUTE_TMPRING_SIZE" } else { "SPI_TMPRING_SIZE" };
        set(&mut state, ring, SCRATCH_WAVES | blocks << 12);
        rsrc2 |= 1;
        add_scratch(it, index, unit, wave, u64::from(blocks * SCRATCH_WAVES) * 1024);
    }
    set(&mut state, rsrc(unit, 2), rsrc2);
    link_parts(it, index, if unit == "GS" { 8 } else { 0 });
    Ok(state)
}

/// Points user data at the fetch shader that has been linked to the code.
fn link_parts(it: &mut Furnishing, index: usize, first_user_sgpr: u16) {
    let (Shader { parts, address, .. }, user_data) =
        (&it.source.shaders[index], &mut it.launches[index].user_data);
    let Some((part, address)) = parts.first().zip(*address) else { return };
    let target = |line: &Line| {
        let (_, pair) = line.text.strip_prefix("s_swappc_b64 ")?.rsplit_once("s[")?;
        pair.split_once(':')?.0.parse::<u16>().ok()?.checked_sub(first_user_sgpr)
    };
    if let Some(low) = it.pipeline.front_end.listing(index).iter().find_map(target) {
        user_data.extend([(low, (address + 4 * *part as u64) as u32), (low + 1, HIGH)]);
    }
}

/// Compute shaders have the V# of scratch memory in their first user data, and the others a pointer to it.
fn add_scratch(it: &mut Furnishing, index: usize, unit: &str, wave: u32, size: u64) {
    let address = it.draft.allocate(size);
    it.draft.cover(address, size, "scratch", Purpose::Spare);
    let swizzled = SELECTS[3] | (wave.ilog2() - 3) << 21 | 1 << 23 | CHECK_BYTES;
    let words = [address as u32, HIGH | 1 << 31, u32::MAX, swizzled];
    let mut user_data: Vec<(u16, u32)> = (0..).zip(words).collect();
    if unit != "CS" {
        let table = it.draft.add_code("rings", words.into());
        let places = if unit == "GS" { TABLE_WORDS } else { [0, 1] };
        user_data = places.into_iter().zip([table as u32, HIGH]).collect();
    }
    for (place, word) in user_data {
        it.launches[index].user_data.entry(place).or_insert(word);
    }
}

/// The `SPI_PS_INPUT_CNTL` of each attribute. Behind the stand-in vertex shader, a flat one reads zeros.
fn attributes(it: &Furnishing, index: usize) -> Vec<u32> {
    const FLAT: u32 = 1 << 10;
    const DEFAULT: u32 = 1 << 5;
    let inputs = it.parts.iter().flat_map(|part| &part.program.interface.inputs);
    let sources: Vec<String> = fact(it.facts(index), "attribute-sources").unwrap_or_default();
    let given = it.source.shaders[index].state.clone().unwrap_or_default();
    let control = |attribute: u8| {
        if it.vertices.is_some() {
            let mut own = inputs.clone().filter(|input| input.location == attribute);
            return u32::from(own.any(|input| input.interpolation == Interpolation::Flat)) * (1 | FLAT);
        }
        let source = sources.get(usize::from(attribute)).map_or("0000", String::as_str);
        let Some(parameter) = source.strip_prefix("param").and_then(|number| number.parse::<u32>().ok())
        else {
            let place = ["0000", "0001", "1110", "1111"].iter().position(|&it| it == source);
            return DEFAULT | (place.unwrap_or(0) as u32) << 8;
        };
        let is_flat = Semantic::input(&given, attribute.into()).is_some_and(Semantic::is_flat);
        parameter | given.get(&format!("SPI_PS_INPUT_CNTL_{attribute}")) & FLAT | (u32::from(is_flat) * FLAT)
    };
    (0..32).map(control).collect()
}

fn shade(state: &mut State, inputs: u32, formats: u32, attributes: &[u32]) {
    /// Tests by "less", and writes.
    const DEPTH_TEST: u32 = 0x16;
    set(state, "SPI_PS_INPUT_ADDR", inputs);
    set(state, "SPI_PS_INPUT_ENA", inputs);
    set(state, "SPI_SHADER_COL_FORMAT", formats);
    set(state, "DB_DEPTH_CONTROL", DEPTH_TEST);
    set(state, "SPI_PS_IN_CONTROL", attributes.len() as u32);
    for (index, &control) in attributes.iter().enumerate().filter(|(_, control)| **control != 0) {
        set(state, format!("SPI_PS_INPUT_CNTL_{index}"), control);
    }
}

/// Draws a list of triangles, with depth from 0 to 1. `parts` is the fact `position-exports`.
fn rasterise(state: &mut State, parts: &[String]) {
    let (mut control, mut distance) = (0, 0);
    for part in parts {
        match part.as_str() {
            "point-size" => control |= 1 << 21 | 1 << 16,
            "layer" => control |= 1 << 21 | 1 << 18,
            "viewport" => control |= 1 << 21 | 1 << 19,
            kind if distance < 8 => {
                let enables = u32::from(kind == "clip") | u32::from(kind == "cull") << 8;
                control |= enables << distance | 1 << (22 + distance / 4);
                distance += 1;
            }
            _ => {}
        }
    }
    set(state, "PA_CL_VS_OUT_CNTL", control);
    set(state, "PA_CL_CLIP_CNTL", 1 << 19);
    set(state, "VGT_PRIMITIVE_TYPE", 4);
}

/// Whether an NGG shader packs its primitive, with the third vertex at bit 20, and is not handed it whole.
fn packs_primitive(lines: &[Line]) -> bool {
    let mut before = lines.iter().map(|line| &line.text).take_while(|text| !text.starts_with("exp prim"));
    before.any(|text| text.starts_with("v_lshl") && text.split(", ").any(|operand| operand == "20"))
}
