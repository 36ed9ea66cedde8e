//! A program, its text, and the capture that runs it.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use fastrand::Rng;
use serde_json::{Value, json};
use shaderlift::{Files, Input, Options};
use shaderlift_amd::isa::Chip;
use shaderlift_ir::Code;

use crate::{maxwell, rdna2, script};

pub(crate) const INPUT: u64 = 0x81_0000_0000;
pub(crate) const OUTPUT: u64 = 0x82_0000_0000;
/// The output has this many words for each thread, and as many again that all threads share.
const SLOTS: u32 = 4;
/// A program that takes the interpreter longer counts as endless.
const STEPS: u64 = 40_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Machine {
    Rdna { chip: Chip, wave_size: u32 },
    Maxwell,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    pub machine: Machine,
    pub threads: u32,
    pub groups: u32,
    /// The seed of its input and its constants.
    pub data: u32,
    /// The first gives every register a value, and the last stores the result.
    pub lines: Vec<String>,
}

pub(crate) struct Capture {
    pub json: Value,
    pub files: BTreeMap<String, Vec<u8>>,
    chip: Option<Chip>,
}

impl Program {
    pub(crate) fn capture(&self) -> Result<Capture, String> {
        let json = json!({"version": 1, "dispatch": [self.groups, 1, 1], "memory": []});
        let mut capture = Capture { json, files: BTreeMap::new(), chip: None };
        let random = &mut Rng::with_seed(self.data.into());
        let input: Vec<u32> = (0..self.input_words()).map(|_| script::word(random)).collect();
        capture.add_memory(INPUT, "input.bin", &input);
        capture.add_region(json!({"address": OUTPUT, "size": self.output_bytes(), "output": "output"}));
        match self.machine {
            Machine::Rdna { chip, wave_size } => {
                capture.chip = Some(chip);
                rdna2::launch(self, chip, wave_size, random, &mut capture)?;
            }
            Machine::Maxwell => maxwell::launch(self, random, &mut capture)?,
        }
        Ok(capture)
    }

    /// `capture.json` and the files that it names, for the command line and the page.
    pub fn files(&self) -> Result<BTreeMap<String, Vec<u8>>, String> {
        let Capture { json, mut files, .. } = self.capture()?;
        files.insert("capture.json".into(), json.to_string().into_bytes());
        Ok(files)
    }

    pub(crate) fn input_words(&self) -> u32 {
        self.threads * self.groups
    }

    pub(crate) fn output_bytes(&self) -> u32 {
        4 * SLOTS * (self.input_words() + 1)
    }

    /// The labels and instructions, one by one and without their comments.
    pub fn statements(&self) -> impl Iterator<Item = &str> {
        let statements = self.lines.iter().flat_map(|line| line.split(';'));
        statements.map(|statement| statement.split_once("/*").map_or(statement, |parts| parts.0).trim())
    }
}

impl Capture {
    pub fn add_memory(&mut self, address: u64, name: &str, words: &[u32]) {
        self.add_region(json!({"address": address, "file": name}));
        self.add_file(name, words);
    }

    pub fn add_file(&mut self, name: &str, words: &[u32]) {
        self.files.insert(name.into(), words.iter().flat_map(|word| word.to_le_bytes()).collect());
    }

    fn add_region(&mut self, region: Value) {
        self.json["memory"].as_array_mut().expect("a capture starts with a list").push(region);
    }

    pub fn options(&self) -> Options {
        let mut options = Options::default();
        let is_ours = |chip: &shaderlift::Chip| self.chip.is_some_and(|ours| ours.name() == chip.name());
        options.chip = shaderlift::Chip::ALL.iter().copied().find(is_ours);
        options
    }

    pub fn with_input<T>(&self, call: impl FnOnce(Input) -> T) -> T {
        call(Input::new(self.json.to_string().as_bytes()).with_files(&self.files))
    }

    /// The output, or `None` if the program does not end.
    pub fn interpret(&self, is_contrary: bool) -> Result<Option<Vec<u8>>, String> {
        let read = |name: &str| self.files.read(name);
        let settings = shaderlift_sim::Settings { chip: self.chip, steps: STEPS, is_contrary };
        let source = shaderlift_input::read(self.json.to_string().as_bytes(), None, Some(&read));
        match source.and_then(|source| shaderlift_sim::run(&source, settings)) {
            Ok(mut outcome) => Ok(Some(outcome.outputs.remove(0).bytes)),
            Err(fault) if fault.code == Code::LimitExceeded => Ok(None),
            Err(fault) => Err(fault.to_string()),
        }
    }
}

impl fmt::Display for Program {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Program { threads, groups, data, .. } = self;
        let (name, wave_size) = match self.machine {
            Machine::Rdna { chip, wave_size } => (chip.name(), wave_size),
            Machine::Maxwell => ("maxwell", 32),
        };
        writeln!(out, "{name} wave {wave_size} threads {threads} groups {groups} data {data}")?;
        self.lines.iter().try_for_each(|line| writeln!(out, "{line}"))
    }
}

/// Reads what [`fmt::Display`] writes. A line that starts with `//` is a comment.
impl FromStr for Program {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut lines =
            text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("//"));
        let header: Vec<&str> = lines.next().unwrap_or_default().split(' ').collect();
        let [name, "wave", wave_size, "threads", threads, "groups", groups, "data", data] = header[..] else {
            return Err("a program starts with `CHIP wave N threads N groups N data N`".into());
        };
        let number = |text: &str| text.parse::<u32>().map_err(|_| format!("`{text}` is no number"));
        let machine = match Chip::from_name(name) {
            Some(chip) => Machine::Rdna { chip, wave_size: number(wave_size)? },
            None if name == "maxwell" => Machine::Maxwell,
            None => return Err(format!("`{name}` is no chip")),
        };
        let (threads, groups, data) = (number(threads)?, number(groups)?, number(data)?);
        Ok(Program { machine, threads, groups, data, lines: lines.map(String::from).collect() })
    }
}
