//! A Maxwell compute shader of a few threads, in a capture that is built around it.

use serde_json::json;
use shaderlift::{Error, Format, Input, Isa, Options, Stage, Translation};

use crate::harness::{Capture, bytes, validate};

pub const THREADS: u32 = 8;
pub const INPUT: u64 = 0x5_0000_0000;
const OUTPUT: u64 = 0x6_0000_0000;
const CONSTANTS: u64 = 0x7_0000_0000;
const TEXELS: u64 = 0x8_0000_0000;
/// The index of the first bound handle, in words of `c[0]`.
const HANDLES: usize = 8;

const PROLOGUE: &str = "S2R R40, SR_TID.X; MOV R42, c[0x0][0x0]; MOV R43, c[0x0][0x4];
    MOV R0, RZ; MOV R1, RZ; MOV R2, RZ; MOV R3, RZ";
const EPILOGUE: &str =
    "ISCADD R44.CC, R40, c[0x0][0x8], 0x4; IADD.X R45, RZ, c[0x0][0xc]; STG.E.128 [R44], R0; EXIT";

/// It starts with the thread's number in R40, the input's address in R42 and R43, and zeros in R0 to
/// R3, which are its result. Textures have the handles from index 8 on.
pub struct Kernel {
    pub capture: Capture,
    driver: Vec<u32>,
}

pub fn halves(address: u64) -> [u32; 2] {
    [address as u32, (address >> 32) as u32]
}

impl Kernel {
    pub fn new(source: &str, input: &[u32]) -> Self {
        let words = shaderlift_maxwell::isa::assemble(&format!("{PROLOGUE}; {source}; {EPILOGUE}"));
        let code = words.unwrap_or_else(|error| panic!("{error}")).into_iter().flat_map(u64::to_le_bytes);
        let mut capture = Capture::new(json!({"dispatch": [1, 1, 1], "textures": [], "samplers": []}));
        let state = json!({
            "workgroup_size": [THREADS, 1, 1], "shared_memory_size": 256, "local_memory_size": 64,
            "constant_buffers": [], "texture_handle_slot": 0,
        });
        capture.json["isa"] = json!("maxwell");
        capture.json["shaders"] = json!([{"stage": "compute", "code": "compute.bin", "state": state}]);
        capture.files.insert("compute.bin".into(), code.collect());
        capture.add_memory(INPUT, input, Some("input"));
        capture.add_memory(OUTPUT, &[0; 4 * THREADS as usize], Some("output"));
        let mut driver = [halves(INPUT), halves(OUTPUT)].concat();
        driver.resize(HANDLES, 0);
        Kernel { capture, driver }
    }

    pub fn with_constants(mut self, slot: u8, words: &[u32]) -> Self {
        add_constants(&mut self.capture, slot, words);
        self
    }

    /// Adds texture n, counting from 1, and sampler n, which takes the nearest texel and clamps.
    /// Its final texels are the output `texture{n}`.
    pub fn with_texture(
        mut self,
        dim: &str,
        extent: [u32; 3],
        levels: u32,
        format: &str,
        texels: &[u32],
    ) -> Self {
        let index = (self.driver.len() - HANDLES) as u32 + 1;
        let address = TEXELS + (u64::from(index) << 24);
        self.capture.add_memory(address, texels, Some(&format!("texture{index}")));
        let texture = json!({"index": index, "address": address, "dim": dim, "extent": extent, "levels": levels, "format": format});
        let sampler = json!({"index": index, "filter": "nearest", "mip": "nearest", "address": "clamp-to-edge", "compare": "less"});
        self.capture.json["textures"].as_array_mut().unwrap().push(texture);
        self.capture.json["samplers"].as_array_mut().unwrap().push(sampler);
        self.driver.push(index | index << 20);
        self
    }

    pub fn finish(&self) -> Capture {
        let mut capture = self.capture.clone();
        add_constants(&mut capture, 0, &self.driver);
        capture
    }

    /// Asserts that on every runner each thread ends with these R0 to R3.
    #[track_caller]
    pub fn expect(&self, expected: impl Fn(u32) -> [u32; 4]) {
        self.finish().expect("output", &(0..THREADS).flat_map(expected).collect::<Vec<_>>());
    }

    pub fn translate(&self) -> Result<Translation, Error> {
        self.finish().with_input(|input| shaderlift::translate(input, &Options::default()))
    }

    /// Translates the code alone for both targets, and gives the checked SPIR-V.
    pub fn translate_bare(&self, facts: &[(&str, &str)]) -> Translation {
        let mut options = Options::default();
        (options.isa, options.stage) = (Some(Isa::Maxwell), Some(Stage::Compute));
        options.facts = facts.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        let [_, translation] = [Format::Wgsl, Format::Spv].map(|to| {
            options.to = to;
            let code = Input::new(&self.capture.files["compute.bin"]);
            shaderlift::translate(code, &options).unwrap_or_else(|error| panic!("{error}"))
        });
        validate(&bytes(translation.modules[0].code.words().unwrap())).unwrap();
        translation
    }
}

fn add_constants(capture: &mut Capture, slot: u8, words: &[u32]) {
    let address = CONSTANTS + (u64::from(slot) << 20);
    capture.add_memory(address, words, None);
    let buffers = capture.json["shaders"][0]["state"]["constant_buffers"].as_array_mut().unwrap();
    buffers.push(json!({"slot": slot, "address": address, "size": 4 * words.len()}));
}

/// What each binding is, in words.
pub fn origins(translation: &Translation) -> Vec<String> {
    translation.bindings.iter().map(|binding| binding.origin.to_string()).collect()
}

pub fn mentions(translation: &Translation, text: &str) -> bool {
    translation.diagnostics.iter().any(|diagnostic| diagnostic.message.contains(text))
}
