//! Captures that are built in memory.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use shaderlift::{Input, Options};

use super::{Assembler, Runner, bytes};

const CODE: u64 = 0x80_0000_0000;
const INPUT: u64 = 0x81_0000_0000;
const OUTPUT: u64 = 0x82_0000_0000;

/// A V# that addresses `size` bytes by offset.
pub fn raw_buffer(address: u64, size: usize) -> [u32; 4] {
    [address as u32, (address >> 32) as u32, size as u32, 0x3101_6fac]
}

#[derive(Clone)]
pub struct Capture {
    /// `capture.json`.
    pub json: Value,
    pub files: BTreeMap<String, Vec<u8>>,
    pub options: Options,
}

impl Capture {
    /// A capture with no shaders and no memory. `work` holds its `dispatch` or its `draw`.
    pub fn new(mut work: Value) -> Self {
        (work["version"], work["isa"]) = (json!(1), json!("rdna2"));
        (work["shaders"], work["memory"]) = (json!([]), json!([]));
        Capture { json: work, files: BTreeMap::new(), options: Options::default() }
    }

    pub fn add_shader(&mut self, stage: &str, assembler: Assembler, source: &str, mut state: Value) {
        let shaders = self.json["shaders"].as_array_mut().unwrap();
        let (address, name) = (CODE + 0x100_0000 * shaders.len() as u64, format!("{stage}.bin"));
        state["wave_size"] = json!(assembler.wave_size);
        shaders.push(json!({"stage": stage, "code": name, "address": address, "state": state}));
        self.options.chip = Some(assembler.chip);
        self.add_file(address, name, assembler.assemble(source), None);
    }

    /// Adds guest memory. With an `output` name, its final contents are an output.
    pub fn add_memory(&mut self, address: u64, words: &[u32], output: Option<&str>) {
        self.add_file(address, format!("{address:x}.bin"), bytes(words), output);
    }

    fn add_file(&mut self, address: u64, name: String, contents: Vec<u8>, output: Option<&str>) {
        let entry = json!({"address": address, "file": name, "output": output});
        self.json["memory"].as_array_mut().unwrap().push(entry);
        self.files.insert(name, contents);
    }

    pub fn with_input<T>(&self, call: impl FnOnce(Input) -> T) -> T {
        call(Input::new(self.json.to_string().as_bytes()).with_files(&self.files))
    }

    /// Asserts that every runner leaves `expected` in an output.
    #[track_caller]
    pub fn expect(&self, output: &str, expected: &[u32]) {
        for runner in Runner::ALL {
            let outputs = runner.run(self).unwrap_or_else(|error| panic!("{runner:?}: {error}"));
            assert!(outputs[output] == expected, "{runner:?} gave {:x?}\nnot {expected:x?}", outputs[output]);
        }
    }
}

/// A compute shader. It starts with the V# of `input` in s[0:3] and that of the output, which is named
/// `output`, in s[4:7]. Then come `user_data` and the group's number. v0 is the thread's number.
#[derive(Clone)]
pub struct Kernel {
    /// `s_endpgm` is added.
    pub source: String,
    pub assembler: Assembler,
    pub threads: u32,
    pub groups: u32,
    pub input: Vec<u32>,
    pub output_words: usize,
    pub user_data: Vec<u32>,
    /// Further guest memory, by address.
    pub memory: Vec<(u64, Vec<u32>)>,
    pub lds_bytes: u32,
    /// The float mode's bits of `COMPUTE_PGM_RSRC1`.
    pub mode: u32,
}

impl Kernel {
    /// One wave64 on the PS5, with a word of output for each thread.
    pub fn new(source: impl Into<String>) -> Self {
        Kernel {
            source: source.into(),
            assembler: Assembler::PS5,
            threads: 64,
            groups: 1,
            input: vec![0],
            output_words: 64,
            user_data: Vec::new(),
            memory: Vec::new(),
            lds_bytes: 0,
            mode: 0x2c_0000,
        }
    }

    /// The same, for a shader that leaves its result in v1. Every lane stores that.
    pub fn giving_v1(source: &str) -> Self {
        let store = "v_lshlrev_b32 v63, 2, v0; buffer_store_dword v1, v63, s[4:7], 0 offen";
        Self::new(format!("{source}; s_mov_b32 exec_lo, -1; s_mov_b32 exec_hi, -1; {store}"))
    }

    pub fn capture(&self) -> Capture {
        let buffers = [raw_buffer(INPUT, 4 * self.input.len()), raw_buffer(OUTPUT, 4 * self.output_words)];
        let user_data = [buffers.as_flattened(), &self.user_data].concat();
        let is_wave32 = self.assembler.wave_size == 32;
        let vgprs = if is_wave32 { 64 / 8 - 1 } else { 64 / 4 - 1 };
        let mut state = json!({
            "COMPUTE_PGM_RSRC1": self.mode | vgprs,
            "COMPUTE_PGM_RSRC2": (user_data.len() as u32) << 1 | 1 << 7 | self.lds_bytes.div_ceil(512) << 15,
            "COMPUTE_NUM_THREAD_X": self.threads,
            "COMPUTE_NUM_THREAD_Y": 1,
            "COMPUTE_NUM_THREAD_Z": 1,
            "COMPUTE_DISPATCH_INITIATOR": u32::from(is_wave32) << 15 | 0x45,
        });
        for (index, word) in user_data.iter().enumerate() {
            state[format!("COMPUTE_USER_DATA_{index}")] = json!(word);
        }
        let mut capture = Capture::new(json!({"dispatch": [self.groups, 1, 1]}));
        capture.add_shader("compute", self.assembler, &format!("{}; s_endpgm", self.source), state);
        capture.add_memory(INPUT, &self.input, None);
        let output = json!({"address": OUTPUT, "size": 4 * self.output_words, "output": "output"});
        capture.json["memory"].as_array_mut().unwrap().push(output);
        for (address, words) in &self.memory {
            capture.add_memory(*address, words, None);
        }
        capture
    }

    /// Asserts that every runner leaves `expected(n)` in word n of the output.
    #[track_caller]
    pub fn expect(&self, expected: impl Fn(u32) -> u32) {
        self.capture().expect("output", &(0..self.output_words as u32).map(expected).collect::<Vec<_>>());
    }
}
