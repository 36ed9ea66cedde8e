//! Reads `capture.json`: machine code, pipeline registers and memory.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde::de::IgnoredAny;
use shaderlift_ir::{Code, Diagnostic, Stage};

use crate::number::Number;
use crate::{Draw, GuestMemory, MAX_CODE_BYTES, MAX_MEMORY_BYTES, Region, Shader, Source, State, Work};
use crate::{MAX_DRAW_EXTENT, ReadFile, dump, foreign, malformed, maxwell, spelling};

const VERSION: u64 = 1;
const ISAS: &[&str] = &["rdna2", maxwell::ISA];
const MAX_REGIONS: usize = 4096;
const MAX_TARGETS: u32 = 8;

#[derive(Deserialize)]
struct Header {
    version: Option<u64>,
    isa: Option<String>,
    shaders: Option<IgnoredAny>,
    facts: Option<IgnoredAny>,
    inputs: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Capture {
    isa: String,
    shaders: Vec<ShaderEntry>,
    #[serde(default)]
    memory: Vec<MemoryEntry>,
    dispatch: Option<[u32; 3]>,
    draw: Option<Draw>,
}

#[derive(Deserialize)]
struct ShaderEntry {
    stage: Stage,
    code: String,
    address: Option<Number>,
    #[serde(default)]
    state: serde_json::Map<String, serde_json::Value>,
}

#[derive(Deserialize)]
struct MemoryEntry {
    address: Number,
    file: Option<String>,
    size: Option<u64>,
    output: Option<String>,
}

fn invalid(error: serde_json::Error) -> Diagnostic {
    let remedy = match error.is_data() {
        true => "docs/capture.schema.json says what each key holds",
        false => "a capture is plain JSON, with no comments, no trailing commas and nothing around it",
    };
    malformed(format!("this is not a valid capture: {error}")).help(remedy)
}

pub(crate) fn read(text: &[u8], files: Option<ReadFile>) -> Result<Source, Diagnostic> {
    let typed = serde_json::from_slice(text).map_err(invalid)?;
    let respelt = spelling::respell(&typed, "", "")?;
    if respelt == typed {
        return read_respelt(text, files);
    }
    read_respelt(respelt.to_string().as_bytes(), files).map_err(|mut fault| {
        // That place is in a text that the user has never seen.
        fault.message.truncate(fault.message.rfind(" at line 1 column ").unwrap_or(fault.message.len()));
        fault
    })
}

fn read_respelt(text: &[u8], files: Option<ReadFile>) -> Result<Source, Diagnostic> {
    let header: Header = serde_json::from_slice(text).map_err(invalid)?;
    match header.version {
        _ if header.shaders.is_none() && header.facts.is_some() => {
            let remedy = "bring the dump too; its sidecar has its whole name and then .shaderlift.json";
            return Err(foreign::refusal("a sidecar", remedy));
        }
        _ if header.shaders.is_none() && header.inputs.is_some() => {
            return Err(foreign::refusal("a report", "give it to `shaderlift compare`"));
        }
        None if header.shaders.is_some() && header.isa.is_some() => {
            return Err(malformed("the capture has no `version`").help("add `\"version\": 1`"));
        }
        Some(VERSION) => {}
        Some(other) => {
            let message = format!("the capture has version {other}, and only version {VERSION} is read");
            return Err(Diagnostic::error(Code::ForeignInput, message).help("use a newer shaderlift"));
        }
        None => return Err(foreign::refusal("JSON, but not a capture", foreign::BRING)),
    }
    if let Some(isa) = header.isa.filter(|isa| !ISAS.contains(&isa.as_str())) {
        let remedy = format!("bring a capture whose `isa` is {}", ISAS.join(" or "));
        return Err(foreign::refusal(&format!("a capture of {isa:?} code, which is not read"), &remedy));
    }
    let mut capture: Capture = serde_json::from_slice(text).map_err(invalid)?;
    capture.shaders.sort_by_key(|shader| shader.stage);
    let work = check_work(&capture)?;
    let is_maxwell = capture.isa == maxwell::ISA;
    let maxwell = is_maxwell.then(|| serde_json::from_slice(text)).transpose().map_err(invalid)?;
    let shaders = capture.shaders.into_iter().map(|entry| read_shader(entry, is_maxwell, files));
    let shaders = shaders.collect::<Result<_, _>>()?;
    let memory = read_memory(capture.memory, files)?;
    Ok(Source { isa: Some(capture.isa), shaders, memory: Some(memory), work: Some(work), maxwell })
}

fn check_work(capture: &Capture) -> Result<Work, Diagnostic> {
    if capture.shaders.is_empty() {
        return Err(malformed("the capture has no shader"));
    }
    if let Some(pair) = capture.shaders.windows(2).find(|pair| pair[0].stage == pair[1].stage) {
        return Err(malformed(format!("the capture has two {} shaders", pair[0].stage.name())));
    }
    let has_compute = capture.shaders[0].stage == Stage::Compute;
    match (capture.dispatch, capture.draw) {
        (Some(groups), None) if has_compute && capture.shaders.len() == 1 => Ok(Work::Dispatch(groups)),
        (Some(_), None) => Err(malformed("a capture with a `dispatch` has one shader, a compute shader")),
        (None, Some(_)) if has_compute => Err(malformed("a capture with a `draw` has no compute shader")),
        (None, Some(draw)) => {
            let fits = draw.size.iter().all(|extent| (1..=MAX_DRAW_EXTENT).contains(extent));
            if fits && draw.targets <= MAX_TARGETS {
                return Ok(Work::Draw(draw));
            }
            let message =
                format!("a draw has up to {MAX_TARGETS} targets, 1 to {MAX_DRAW_EXTENT} pixels a side");
            Err(Diagnostic::error(Code::LimitExceeded, message))
        }
        _ => Err(malformed("a capture has either a `dispatch` or a `draw`")),
    }
}

/// Whether a name stays inside the folder that it is joined to, on every system.
fn is_plain_name(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && !name.contains(['/', '\\', ':', '\0'])
}

fn read_file(name: &str, files: Option<ReadFile>) -> Result<Vec<u8>, Diagnostic> {
    if !name.split('/').all(is_plain_name) {
        return Err(malformed(format!("the capture names {name:?}, which is not inside its folder")));
    }
    files.map_or(Err("no files came with it".into()), |read| read(name)).map_err(|reason| {
        malformed(format!("the capture needs {name}: {reason}")).help("bring the capture's whole folder")
    })
}

fn read_code(name: &str, files: Option<ReadFile>) -> Result<Vec<u8>, Diagnostic> {
    let bytes = read_file(name, files)?;
    if bytes.len() > MAX_CODE_BYTES {
        let message = format!("{name} has {} bytes; the limit is {MAX_CODE_BYTES}", bytes.len());
        return Err(Diagnostic::error(Code::LimitExceeded, message));
    }
    if bytes.len() < 4 {
        return Err(malformed(format!("{name} is too short to hold an instruction")));
    }
    Ok(bytes)
}

fn read_shader(entry: ShaderEntry, is_maxwell: bool, files: Option<ReadFile>) -> Result<Shader, Diagnostic> {
    let bytes = read_code(&entry.code, files)?;
    let register = |(name, value): (&String, &Number)| {
        let value = u32::try_from(value.get(name)?);
        Ok((name.clone(), value.map_err(|_| malformed(format!("{name} does not fit in 32 bits")))?))
    };
    let given = serde_json::Value::Object(entry.state);
    let invalid = |error| {
        let mut fault = invalid(error);
        fault.message += &format!(", in the `state` of the {} shader", entry.stage.name());
        fault
    };
    let mut first_part = Vec::new();
    let (state, maxwell) = if is_maxwell {
        let state: maxwell::State = serde_json::from_value(given).map_err(invalid)?;
        if let Some(name) = &state.first_part {
            first_part = dump::words(&read_code(name, files)?);
        }
        (None, Some(state))
    } else {
        let registers: BTreeMap<String, Number> = serde_json::from_value(given).map_err(invalid)?;
        (Some(registers.iter().map(register).collect::<Result<State, Diagnostic>>()?), None)
    };
    Ok(Shader {
        code: dump::words(&bytes),
        stage: Some(entry.stage),
        address: entry.address.as_ref().map(|address| address.get("a shader's address")).transpose()?,
        state,
        maxwell,
        has_ps5_trailer: dump::ps5_code_length(&bytes).is_some(),
        first_part,
        ..Shader::default()
    })
}

fn read_memory(entries: Vec<MemoryEntry>, files: Option<ReadFile>) -> Result<GuestMemory, Diagnostic> {
    let too_much = || {
        let message =
            format!("a capture has up to {MAX_REGIONS} regions and {MAX_MEMORY_BYTES} bytes of memory");
        Diagnostic::error(Code::LimitExceeded, message).help("record only the memory that the shaders use")
    };
    if entries.len() > MAX_REGIONS {
        return Err(too_much());
    }
    let (mut room, mut outputs, mut regions) = (MAX_MEMORY_BYTES, BTreeSet::new(), Vec::new());
    for MemoryEntry { address, file, size, output } in entries {
        let address = address.get("a region's address")?;
        let bytes = match (&file, size) {
            (Some(name), None) => read_file(name, files)?,
            (None, Some(size)) if size <= room => vec![0; size as usize],
            (None, Some(_)) => return Err(too_much()),
            _ => return Err(malformed(format!("the memory at {address:#x} needs either `file` or `size`"))),
        };
        room = room.checked_sub(bytes.len() as u64).ok_or_else(too_much)?;
        if let Some(name) =
            output.as_ref().filter(|&name| !is_plain_name(name) || !outputs.insert(name.clone()))
        {
            return Err(malformed(format!("the output {name:?} needs a name of its own that suits a file")));
        }
        regions.push(Region { address, bytes, file, output });
    }
    GuestMemory::new(regions)
}
