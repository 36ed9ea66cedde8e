//! Runs a few instructions in one wave, with a T# in s[0:7], an S# in s[8:11], and each lane's
//! own words in v[4:19].

use std::collections::BTreeMap;
use std::io::Write as _;
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use serde_json::json;
use shaderlift::{Error, Format, Input, Options, Target};
use shaderlift_gpu::Gpu;

use crate::image::{ADDRESS, Image, Sampler};

const RECORDS: u32 = 0x1000_0000;
const LANES: usize = 64;

/// v4 to v19.
pub type Record = [u32; 16];

pub struct Outcome {
    /// What each given lane ends with.
    pub records: Vec<Record>,
    pub image: Vec<u8>,
    /// The codes of the diagnostics.
    pub codes: Vec<String>,
}

impl Outcome {
    /// v[16:19] of each lane.
    pub fn words(&self) -> Vec<[u32; 4]> {
        self.records.iter().map(|record| *record.last_chunk().unwrap()).collect()
    }

    /// v16 of each lane.
    pub fn floats(&self) -> Vec<f32> {
        self.words().iter().map(|words| f32::from_bits(words[0])).collect()
    }
}

/// Gives a tool some input, and returns its output.
pub fn pipe(tool: &str, arguments: &[&str], input: &[u8]) -> String {
    let mut command = Command::new(tool);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("the tests need {tool}: {error}"));
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{tool}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub fn assemble(text: &str) -> Vec<u8> {
    let tool = std::env::var("LLVM_MC").unwrap_or("llvm-mc-22".into());
    let arguments = ["-triple=amdgcn", "-mcpu=gfx1013", "-mattr=+wavefrontsize64", "--show-encoding"];
    let listing = pipe(&tool, &arguments, text.as_bytes());
    let lists = listing.lines().filter_map(|line| line.split_once("encoding: [")?.1.strip_suffix(']'));
    lists.flat_map(|list| list.split(',')).map(|byte| u8::from_str_radix(&byte[2..], 16).unwrap()).collect()
}

pub fn floats<const N: usize>(numbers: [f32; N]) -> Vec<u32> {
    numbers.map(f32::to_bits).into()
}

pub struct Bench {
    pub files: BTreeMap<String, Vec<u8>>,
    capture: Vec<u8>,
    lanes: usize,
}

impl Bench {
    /// Lanes past those given are off. Registers past those given are 0.
    pub fn new(image: &Image, sampler: Sampler, code: &str, lanes: &[Vec<u32>]) -> Self {
        let transfer = |verb: &str| -> String {
            let line = |part: u32| {
                let first = 4 + 4 * part;
                format!(
                    "buffer_{verb}_dwordx4 v[{first}:{}], v0, s[12:15], 0 offen offset:{}\n",
                    first + 3,
                    16 * part
                )
            };
            (0..4).map(line).collect()
        };
        let text = format!(
            "v_cmpx_gt_u32 {}, v0\nv_lshlrev_b32 v0, 6, v0\n{}s_waitcnt 0\n{code}\ns_waitcnt 0\n{}s_endpgm",
            lanes.len(),
            transfer("load"),
            transfer("store"),
        );
        let mut records = vec![0; LANES * size_of::<Record>()];
        for (record, lane) in records.chunks_mut(size_of::<Record>()).zip(lanes) {
            record
                .iter_mut()
                .zip(lane.iter().flat_map(|word| word.to_le_bytes()))
                .for_each(|(to, from)| *to = from);
        }
        let mut state = json!({
            "wave_size": 64,
            "COMPUTE_PGM_RSRC1": "0x602c0007",
            "COMPUTE_PGM_RSRC2": "0x20",
            "COMPUTE_NUM_THREAD_X": "0x40",
            "COMPUTE_NUM_THREAD_Y": "0x1",
            "COMPUTE_NUM_THREAD_Z": "0x1",
        });
        let buffer = [RECORDS, 0, records.len() as u32, 0x3101_6fac];
        for (index, word) in image.descriptor.iter().chain(&sampler.0).chain(&buffer).enumerate() {
            state[format!("COMPUTE_USER_DATA_{index}")] = format!("{word:#x}").into();
        }
        let capture = json!({
            "version": 1,
            "isa": "rdna2",
            "shaders": [{"stage": "compute", "code": "code.bin", "address": "0x100", "state": state}],
            "memory": [
                {"address": format!("{RECORDS:#x}"), "file": "records.bin", "output": "records"},
                {"address": format!("{ADDRESS:#x}"), "file": "image.bin", "output": "image"},
            ],
            "dispatch": [1, 1, 1],
        });
        let files =
            [("code.bin", assemble(&text)), ("records.bin", records), ("image.bin", image.bytes.clone())];
        let files = files.map(|(name, bytes)| (name.to_owned(), bytes)).into();
        Bench { files, capture: capture.to_string().into(), lanes: lanes.len() }
    }

    pub fn input(&self) -> Input<'_> {
        Input::new(&self.capture).with_files(&self.files)
    }

    pub fn try_on(&self, target: Target) -> Result<Outcome, Error> {
        static GPU: OnceLock<Gpu> = OnceLock::new();
        let mut options = Options::default();
        options.target = Some(target);
        let run = shaderlift::prepare(self.input(), &options)?;
        if target == Target::Webgpu {
            options.to = Format::Wgsl;
            shaderlift::translate(self.input(), &options)?;
        }
        let readbacks =
            GPU.get_or_init(|| Gpu::open().expect("the tests need Vulkan")).run(&run.job).unwrap();
        let output = |name: &str| run.outputs.iter().find(|output| output.name == name)?.assemble(&readbacks);
        let words: Vec<u32> =
            output("records").unwrap().as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        Ok(Outcome {
            records: words.as_chunks().0[..self.lanes].into(),
            image: output("image").unwrap(),
            codes: run.translation.diagnostics.iter().map(|diagnostic| diagnostic.code.to_string()).collect(),
        })
    }

    /// The outcome for Vulkan, then for WebGPU's profile.
    pub fn run(&self) -> [Outcome; 2] {
        [Target::Vulkan, Target::Webgpu]
            .map(|target| self.try_on(target).unwrap_or_else(|error| panic!("{error}")))
    }

    /// Checks v16 of each lane.
    #[track_caller]
    pub fn gives_floats(&self, expected: &[f32]) {
        for outcome in self.run() {
            assert_eq!(outcome.floats(), expected);
        }
    }

    /// Checks v[16:19] of each lane.
    #[track_caller]
    pub fn gives_words(&self, expected: &[[u32; 4]]) {
        for outcome in self.run() {
            assert_eq!(outcome.words(), expected);
        }
    }

    /// Checks the image's memory, padding included.
    #[track_caller]
    pub fn leaves(&self, expected: &Image) {
        for outcome in self.run() {
            let difference =
                outcome.image.iter().zip(&expected.bytes).enumerate().find(|(_, (got, want))| got != want);
            assert_eq!(difference, None);
        }
    }
}
