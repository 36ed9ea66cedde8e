//! Containers, caches and archives of Maxwell code, written here around the code of the captures.

mod archives;
mod bad_input;
mod caches;
mod names;
mod same_shader;
mod write;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use shaderlift::{Input, Isa, Opened, Options, Stage, Translation};

use crate::fixture::Fixture;

/// One shader of a capture, with what a container would say of it.
#[derive(Clone)]
pub struct Program {
    stage: Stage,
    /// With its header, unless it is a compute shader.
    code: Vec<u8>,
    workgroup: [u32; 3],
    shared_bytes: u32,
    local_bytes: u32,
    handle_slot: u32,
    /// The compiler's constants, and their slot.
    constants: Vec<u8>,
    constants_slot: u32,
    /// The word of each handle in the handle slot, and the texture's type as yuzu and as Ryujinx number it.
    textures: Vec<(u32, [u8; 2])>,
}

impl Program {
    fn compute(code: Vec<u8>) -> Self {
        Program {
            stage: Stage::Compute,
            code,
            workgroup: [8, 1, 1],
            shared_bytes: 0,
            local_bytes: 0,
            handle_slot: 2,
            constants: Vec::new(),
            constants_slot: 1,
            textures: Vec::new(),
        }
    }

    /// A compute shader that leaves R0 to R3 at the address that starts `c[0]`.
    fn assembled(source: &str) -> Self {
        let source = format!("{source}; MOV R8, c[0x0][0x0]; MOV R9, c[0x0][0x4]; STG.E.128 [R8], R0; EXIT");
        let words = shaderlift_maxwell::isa::assemble(&source).unwrap();
        Self::compute(words.into_iter().flat_map(u64::to_le_bytes).collect())
    }

    fn all_of(fixture: &Fixture) -> Vec<Self> {
        let capture = fixture.json("capture.json");
        let program = |shader: &serde_json::Value| {
            let (stage, state) = (shader["stage"].as_str().unwrap(), &shader["state"]);
            let number = |value: &serde_json::Value| value.as_u64().unwrap_or(0) as u32;
            let constants = [(1, "constants"), (2, "constants2")]
                .into_iter()
                .find_map(|(slot, name)| Some((slot, fixture.files.get(&format!("{stage}-{name}.bin"))?)));
            Program {
                stage: stage.parse().unwrap(),
                code: fixture.files[shader["code"].as_str().unwrap()].clone(),
                workgroup: [0, 1, 2].map(|axis| number(&state["workgroup_size"][axis])),
                shared_bytes: number(&state["shared_memory_size"]),
                local_bytes: number(&state["local_memory_size"]),
                handle_slot: number(&state["texture_handle_slot"]),
                constants: constants.map(|found| found.1.clone()).unwrap_or_default(),
                constants_slot: constants.map_or(1, |found| found.0),
                textures: Vec::new(),
            }
        };
        capture["shaders"].as_array().unwrap().iter().map(program).collect()
    }

    fn named(fixture: &str) -> Vec<Self> {
        Self::all_of(&capture(fixture))
    }
}

fn capture(name: &str) -> Fixture {
    Fixture::load_of(Isa::Maxwell, name)
}

/// A file, and those beside it.
#[derive(Clone)]
pub struct Packed {
    name: String,
    files: BTreeMap<String, Vec<u8>>,
}

impl Packed {
    fn new(name: &str, bytes: Vec<u8>) -> Self {
        Packed { name: name.into(), files: [(name.into(), bytes)].into() }
    }

    fn with(mut self, name: &str, bytes: Vec<u8>) -> Self {
        self.files.insert(name.into(), bytes);
        self
    }

    fn bytes(&self) -> &[u8] {
        &self.files[&self.name]
    }

    fn input_of<'a>(&'a self, name: &'a str) -> Input<'a> {
        Input::new(&self.files[name]).named(name).with_files(&self.files)
    }

    fn input(&self) -> Input<'_> {
        self.input_of(&self.name)
    }

    fn open(&self) -> Opened {
        shaderlift::open(self.input())
    }

    fn translate(&self) -> Translation {
        translate(self.input())
    }

    fn error(&self) -> String {
        shaderlift::translate(self.input(), &Options::default()).unwrap_err().to_string()
    }
}

fn translate(input: Input) -> Translation {
    shaderlift::translate(input, &Options::default()).unwrap_or_else(|error| panic!("{input:?}: {error}"))
}

fn entry_names(opened: &Opened) -> Vec<&str> {
    opened.entries.iter().map(|entry| &*entry.name).collect()
}

fn binding_names(translation: &Translation) -> Vec<&str> {
    translation.bindings.iter().map(|binding| &*binding.name).collect()
}

fn stored_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/containers").join(name)
}

fn stored(name: &str) -> Packed {
    Packed::new(name, std::fs::read(stored_path(name)).unwrap())
}
