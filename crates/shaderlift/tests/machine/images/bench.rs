//! Runs a few instructions in one wave, with a T# in s[0:7], an S# in s[8:11], and each lane's
//! own words in v[4:19].

use serde_json::json;

use super::image::{ADDRESS, Image, Sampler};
use crate::harness::{Assembler, Capture, Runner, bytes, raw_buffer, words};

const RECORDS: u64 = 0x1000_0000;
/// v4 to v19.
const RECORD_WORDS: usize = 16;

pub struct Outcome {
    /// v[16:19] of each lane.
    pub words: Vec<[u32; 4]>,
    pub image: Vec<u8>,
}

pub fn floats<const N: usize>(numbers: [f32; N]) -> Vec<u32> {
    numbers.map(f32::to_bits).into()
}

pub struct Bench {
    pub capture: Capture,
}

impl Bench {
    /// Lanes past those given are off. Registers past those given are 0.
    pub fn new(image: &Image, sampler: Sampler, code: &str, lanes: &[Vec<u32>]) -> Self {
        let transfer = |verb: &str| -> String {
            let line = |part: u32| {
                let (first, last, offset) = (4 + 4 * part, 7 + 4 * part, 16 * part);
                format!("buffer_{verb}_dwordx4 v[{first}:{last}], v0, s[12:15], 0 offen offset:{offset};")
            };
            (0..4).map(line).collect()
        };
        let (count, load, store) = (lanes.len(), transfer("load"), transfer("store"));
        let text =
            format!("v_cmpx_gt_u32 {count}, v0; v_lshlrev_b32 v0, 6, v0; {load} {code}; {store} s_endpgm");
        let mut records = vec![0; count * RECORD_WORDS];
        for (record, lane) in records.chunks_mut(RECORD_WORDS).zip(lanes) {
            record[..lane.len()].copy_from_slice(lane);
        }
        let mut state = json!({
            "COMPUTE_PGM_RSRC1": "0x602c0007",
            "COMPUTE_PGM_RSRC2": "0x20",
            "COMPUTE_NUM_THREAD_X": "0x40",
            "COMPUTE_NUM_THREAD_Y": "0x1",
            "COMPUTE_NUM_THREAD_Z": "0x1",
        });
        let buffer = raw_buffer(RECORDS, 4 * records.len());
        for (index, word) in image.descriptor.iter().chain(&sampler.0).chain(&buffer).enumerate() {
            state[format!("COMPUTE_USER_DATA_{index}")] = format!("{word:#x}").into();
        }
        let mut capture = Capture::new(json!({"dispatch": [1, 1, 1]}));
        capture.add_shader("compute", Assembler::PS5, &text, state);
        capture.add_memory(RECORDS, &records, Some("records"));
        capture.add_memory(ADDRESS, &words(&image.bytes), Some("image"));
        Bench { capture }
    }

    pub fn try_on(&self, runner: Runner) -> Result<Outcome, String> {
        let outputs = runner.run(&self.capture)?;
        let words = outputs["records"].chunks(RECORD_WORDS).map(|record| *record.last_chunk().unwrap());
        Ok(Outcome { words: words.collect(), image: bytes(&outputs["image"]) })
    }

    #[track_caller]
    pub fn on(&self, runner: Runner) -> Outcome {
        self.try_on(runner).unwrap_or_else(|error| panic!("{runner:?}: {error}"))
    }

    /// Checks v16 of each lane.
    #[track_caller]
    pub fn gives_floats(&self, expected: &[f32]) {
        for runner in Runner::ALL {
            let floats: Vec<f32> =
                self.on(runner).words.iter().map(|words| f32::from_bits(words[0])).collect();
            assert_eq!(floats, expected, "{runner:?}");
        }
    }

    /// Checks v[16:19] of each lane.
    #[track_caller]
    pub fn gives_words(&self, expected: &[[u32; 4]]) {
        for runner in Runner::ALL {
            assert_eq!(self.on(runner).words, expected, "{runner:?}");
        }
    }

    /// Checks the image's memory, padding included.
    #[track_caller]
    pub fn leaves(&self, expected: &Image) {
        self.capture.expect("image", &words(&expected.bytes));
    }
}
