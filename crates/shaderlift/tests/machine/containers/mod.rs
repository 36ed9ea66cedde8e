//! AMD's containers and linked shaders, built from the fixtures' code and judged by their captures.

mod agc;
mod damage;
mod links;
mod objects;

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;
use shaderlift::{Basis, Input, Options, Translation};

use crate::harness::{Capture, Runner};

fn fixture(isa: &str, name: &str) -> Capture {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures").join(isa).join(name);
    let read = |entry: std::io::Result<std::fs::DirEntry>| {
        let entry = entry.unwrap();
        Some((entry.file_name().into_string().unwrap(), std::fs::read(entry.path()).ok()?))
    };
    let files: BTreeMap<_, _> = std::fs::read_dir(folder).unwrap().filter_map(read).collect();
    Capture {
        json: serde_json::from_slice(&files["capture.json"]).unwrap(),
        files,
        options: Options::default(),
    }
}

/// One shader of an RDNA capture.
#[derive(Clone, Copy)]
struct Captured<'a> {
    code: &'a [u8],
    state: &'a Value,
}

/// Registers by AMD's names, and their numbers in AMD's headers.
const REGISTERS: [(&str, u32); 33] = [
    ("SPI_SHADER_PGM_RSRC1_PS", 0x2c0a),
    ("SPI_SHADER_PGM_RSRC2_PS", 0x2c0b),
    ("SPI_SHADER_PGM_RSRC1_VS", 0x2c4a),
    ("SPI_SHADER_PGM_RSRC2_VS", 0x2c4b),
    ("SPI_SHADER_PGM_RSRC1_GS", 0x2c8a),
    ("SPI_SHADER_PGM_RSRC2_GS", 0x2c8b),
    ("SPI_SHADER_PGM_RSRC1_HS", 0x2d0a),
    ("SPI_SHADER_PGM_RSRC2_HS", 0x2d0b),
    ("COMPUTE_NUM_THREAD_X", 0x2e07),
    ("COMPUTE_NUM_THREAD_Y", 0x2e08),
    ("COMPUTE_NUM_THREAD_Z", 0x2e09),
    ("COMPUTE_PGM_RSRC1", 0x2e12),
    ("COMPUTE_PGM_RSRC2", 0x2e13),
    ("SPI_PS_INPUT_ADDR", 0xa1b4),
    ("SPI_PS_IN_CONTROL", 0xa1b6),
    ("SPI_BARYC_CNTL", 0xa1b8),
    ("SPI_SHADER_COL_FORMAT", 0xa1c5),
    ("DB_SHADER_CONTROL", 0xa203),
    ("PA_CL_VS_OUT_CNTL", 0xa207),
    ("VGT_GS_ONCHIP_CNTL", 0xa291),
    ("VGT_GS_OUT_PRIM_TYPE", 0xa29b),
    ("VGT_ESGS_RING_ITEMSIZE", 0xa2ab),
    ("VGT_GSVS_RING_ITEMSIZE", 0xa2ac),
    ("VGT_GS_MAX_VERT_OUT", 0xa2ce),
    ("GE_NGG_SUBGRP_CNTL", 0xa2d3),
    ("VGT_SHADER_STAGES_EN", 0xa2d5),
    ("VGT_LS_HS_CONFIG", 0xa2d6),
    ("VGT_TF_PARAM", 0xa2db),
    ("VGT_GS_INSTANCE_CNT", 0xa2e4),
    ("SPI_PS_INPUT_CNTL_0", 0xa191),
    ("SPI_PS_INPUT_CNTL_1", 0xa192),
    ("SPI_PS_INPUT_CNTL_2", 0xa193),
    ("SPI_PS_INPUT_CNTL_3", 0xa194),
];

impl<'a> Captured<'a> {
    fn all(capture: &'a Capture) -> Vec<Self> {
        let shaders = capture.json["shaders"].as_array().unwrap().iter();
        shaders
            .map(|shader| Captured {
                code: &capture.files[shader["code"].as_str().unwrap()],
                state: &shader["state"],
            })
            .collect()
    }

    fn register(self, name: &str) -> Option<u32> {
        let value = &self.state[name];
        value
            .as_u64()
            .map(|number| number as u32)
            .or_else(|| u32::from_str_radix(&value.as_str()?[2..], 16).ok())
    }

    /// Each as its number and its value.
    fn registers(self) -> impl Iterator<Item = [u32; 2]> {
        REGISTERS.into_iter().filter_map(move |(name, number)| Some([number, self.register(name)?]))
    }
}

/// Directives that assemble to these bytes.
fn data(bytes: &[u8]) -> String {
    bytes.chunks(64).map(|row| format!(".byte {}\n", format!("{row:?}").trim_matches(['[', ']']))).collect()
}

#[track_caller]
fn translate(input: Input) -> Translation {
    shaderlift::translate(input, &Options::default()).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn refusal(input: Input) -> String {
    shaderlift::translate(input, &Options::default()).unwrap_err().to_string()
}

fn fact<'a>(translation: &'a Translation, shader: usize, name: &str) -> (&'a str, Basis) {
    let fact = translation.shaders[shader].facts.iter().find(|fact| fact.name == name);
    fact.map(|fact| (&*fact.value, fact.basis)).unwrap_or_else(|| panic!("there is no fact {name}"))
}

/// Asserts that the shaders of `input`, bound by their origins to the capture's state, give its outputs.
#[track_caller]
fn assert_same_outputs(input: Input, capture: &Capture) {
    let wanted = Runner::Vulkan.run(capture).unwrap();
    assert!(wanted.values().flatten().any(|&word| word != 0));
    assert!(Runner::run_within(input, capture).unwrap() == wanted, "the outputs differ");
}

/// Asserts that a container gives the facts that the capture's registers do.
#[track_caller]
fn assert_same_facts(input: Input, capture: &Capture) {
    let (found, wanted) = (translate(input), capture.with_input(translate));
    assert_eq!(found.shaders.len(), wanted.shaders.len());
    for (index, shader) in wanted.shaders.iter().enumerate() {
        for given in
            shader.facts.iter().filter(|fact| fact.basis == Basis::Given && !fact.name.ends_with("-bytes"))
        {
            assert_eq!(fact(&found, index, &given.name), (&*given.value, Basis::Given), "{}", given.name);
        }
    }
}
