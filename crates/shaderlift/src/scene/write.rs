//! Writes a capture: `capture.json`, and the files that it names.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};
use shaderlift_input::{Shader, Source, Work};
use shaderlift_ir::Stage;

const CAPTURE_FILE: &str = "capture.json";

pub(super) fn files(source: Source) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    let region = |region: &shaderlift_input::Region| {
        let mut entry = json!({"address": format!("{:#x}", region.address), "output": region.output});
        match &region.file {
            Some(name) => entry["file"] = add(&mut files, name, region.bytes.clone()).into(),
            None => entry["size"] = region.bytes.len().into(),
        }
        entry
    };
    let memory: Vec<Value> = source.memory.iter().flat_map(|memory| memory.regions()).map(region).collect();
    let shaders: Vec<Value> = source.shaders.into_iter().map(|shader| entry(shader, &mut files)).collect();
    let mut capture = source.maxwell.map_or_else(|| json!({"draw": {}}), |pipeline| json!(pipeline));
    match source.work {
        Some(Work::Draw(draw)) => extend(&mut capture["draw"], json!(draw)),
        Some(Work::Dispatch(workgroups)) => {
            extend(&mut capture, json!({"dispatch": workgroups, "draw": null}))
        }
        None => {}
    }
    extend(&mut capture, json!({"version": 1, "isa": source.isa, "shaders": shaders, "memory": memory}));
    drop_nulls(&mut capture);
    files.insert(CAPTURE_FILE.into(), format!("{capture:#}\n").into_bytes());
    files
}

fn entry(shader: Shader, files: &mut BTreeMap<String, Vec<u8>>) -> Value {
    let bytes = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let name = format!("{}.bin", shader.stage.map_or("code", Stage::name));
    let state = match (shader.maxwell, shader.state) {
        (Some(mut state), _) => {
            let has_two_parts = !shader.first_part.is_empty();
            state.first_part = has_two_parts.then(|| add(files, "first-part.bin", bytes(&shader.first_part)));
            json!(state)
        }
        (None, state) => {
            let register = |(name, value): (String, u32)| {
                let value = if name == "wave_size" { value.into() } else { format!("{value:#010x}").into() };
                (name, value)
            };
            state
                .unwrap_or_default()
                .iter()
                .map(|(name, value)| register((name.to_owned(), value)))
                .collect::<Map<_, _>>()
                .into()
        }
    };
    let address = shader.address.map(|address| format!("{address:#x}"));
    json!({"stage": shader.stage, "code": add(files, &name, bytes(&shader.code)), "address": address, "state": state})
}

/// Adds a file under its name, or under a longer one if that has other contents.
fn add(files: &mut BTreeMap<String, Vec<u8>>, name: &str, bytes: Vec<u8>) -> String {
    let mut name = name.to_owned();
    while name == CAPTURE_FILE || files.get(&name).is_some_and(|known| *known != bytes) {
        name.insert(0, '_');
    }
    files.insert(name.clone(), bytes);
    name
}

fn extend(object: &mut Value, more: Value) {
    if let (Value::Object(object), Value::Object(more)) = (object, more) {
        object.extend(more);
    }
}

/// What a capture does not have is left out.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(object) => {
            object.retain(|_, value| !value.is_null());
            object.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}
