//! Runs llvm-mc as a disassembler and as an assembler.

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::io::Write as _;
use std::process::{Command, Stdio};

use shaderlift_amd::isa::Chip;

/// Follows each sample. If it is missing from the text, the sample was read as a longer instruction.
pub const FILLER: u32 = 0x7e00_0000;
const FILLER_TEXT: &str = "\tv_nop";
/// Keeps the samples' texts apart.
const MARK: u32 = 0xbf8f_7e57;
const MARK_TEXT: &str = "\ts_setprio 0x7e57";

/// What LLVM makes of some words.
pub struct Reading {
    /// The first instruction, unless it is invalid.
    pub text: Option<String>,
    /// Whether that instruction is exactly as long as the sample.
    pub is_whole: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Machine {
    pub chip: Chip,
    pub wave64: bool,
}

impl Machine {
    pub fn disassemble(self, samples: &[Vec<u32>]) -> Vec<Reading> {
        let mut input = String::new();
        for words in samples {
            for block in [&[words, &[FILLER][..]].concat(), &vec![MARK]] {
                input.push('[');
                for byte in block.iter().flat_map(|word| word.to_le_bytes()) {
                    write!(input, "{byte} ").unwrap();
                }
                input.push(']');
            }
            input.push('\n');
        }
        let (listing, errors) = self.run("--disassemble", &input);
        let readings: Vec<Reading> = (listing.split_terminator(&format!("{MARK_TEXT}\n")))
            .map(|text| Reading {
                text: text.lines().next().map(|line| line.trim().replace("  ", " ")),
                is_whole: text.lines().skip(1).eq([FILLER_TEXT]),
            })
            .collect();
        assert_eq!(readings.len(), samples.len(), "llvm-mc stopped early: {:?}", errors.lines().last());
        readings
    }

    /// The words of each line, unless the assembler refuses it.
    pub fn assemble(self, lines: &[&str]) -> Vec<Option<Vec<u32>>> {
        let (listing, errors) = self.run("--show-encoding", &(lines.join("\n") + "\n"));
        let refused: BTreeSet<usize> = (errors.lines().filter(|line| line.contains(": error:")))
            .filter_map(|line| line.strip_prefix("<stdin>:")?.split(':').next()?.parse().ok())
            .collect();
        let mut encodings =
            listing.lines().filter_map(|line| line.split_once("encoding: [")).map(|(_, list)| {
                let byte = |text: &str| u8::from_str_radix(&text[2..], 16).unwrap();
                let bytes: Vec<u8> = list.trim_end_matches(']').split(',').map(byte).collect();
                bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
            });
        let words =
            (1..=lines.len()).map(|line| (!refused.contains(&line)).then(|| encodings.next().unwrap()));
        words.collect()
    }

    fn run(self, action: &str, input: &str) -> (String, String) {
        let program = std::env::var("LLVM_MC").unwrap_or_else(|_| "llvm-mc-22".to_owned());
        let mut child = Command::new(&program)
            .args([action, "-triple=amdgcn--amdpal"])
            .arg(format!("-mcpu={}", self.chip.name()))
            .arg(format!("-mattr=+wavefrontsize{}", if self.wave64 { 64 } else { 32 }))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap_or_else(|error| {
                panic!("cannot run {program}; set LLVM_MC to LLVM 22's llvm-mc: {error}")
            });
        // It reads all of its input before it writes anything.
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
    }
}
