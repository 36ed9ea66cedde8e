//! Makes compute captures from assembly text.

use std::io::Write;
use std::process::{Command, Stdio};

use shaderlift_input::{GuestMemory, Region, Shader, Source, State, Work, maxwell};
use shaderlift_ir::Stage;

const CODE: u64 = 0x1_0000;
/// s[0:1] points here.
const RESULT: u64 = 0x2_0000;

/// Branch distances must be numbers.
pub fn assemble(text: &str) -> Vec<u32> {
    let program = std::env::var("LLVM_MC").unwrap_or_else(|_| "llvm-mc-22".to_owned());
    let mut child = Command::new(&program)
        .args(["--show-encoding", "-triple=amdgcn--amdpal", "-mcpu=gfx1013", "-mattr=+wavefrontsize64"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap_or_else(|error| panic!("cannot run {program}; set LLVM_MC to LLVM 22's llvm-mc: {error}"));
    child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    let listing = String::from_utf8(output.stdout).unwrap();
    let bytes: Vec<u8> = (listing.lines().filter_map(|line| line.split_once("encoding: [")))
        .flat_map(|(_, list)| list.trim_end_matches(']').split(','))
        .map(|byte| u8::from_str_radix(&byte[2..], 16).unwrap())
        .collect();
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// One wave64 group with 512 bytes of LDS, and a word of result for each thread.
pub fn kernel(threads: u32, text: &str) -> Source {
    let registers = [
        ("wave_size", 64),
        ("COMPUTE_PGM_RSRC1", 0x2c_0003),
        ("COMPUTE_PGM_RSRC2", 2 << 1 | 1 << 15),
        ("COMPUTE_USER_DATA_0", RESULT as u32),
        ("COMPUTE_NUM_THREAD_X", threads),
        ("COMPUTE_NUM_THREAD_Y", 1),
        ("COMPUTE_NUM_THREAD_Z", 1),
    ];
    let shader = Shader {
        code: assemble(text),
        stage: Some(Stage::Compute),
        address: Some(CODE),
        state: Some(State::from_iter(registers.into_iter().map(|(name, value)| (name.to_owned(), value)))),
        ..Shader::default()
    };
    let output = Some("result".to_owned());
    let result =
        Region { address: RESULT, bytes: vec![0; threads as usize * 4], output, ..Region::default() };
    let memory = Some(GuestMemory::new(vec![result]).unwrap());
    Source { isa: None, shaders: vec![shader], memory, work: Some(Work::Dispatch([1; 3])), maxwell: None }
}

/// One Maxwell workgroup, with no memory of its own.
pub fn maxwell_kernel(threads: u32, text: &str) -> Source {
    let code = shaderlift_maxwell::isa::assemble(text).unwrap_or_else(|error| panic!("{error}"));
    let shader = Shader {
        code: code.into_iter().flat_map(|word| [word as u32, (word >> 32) as u32]).collect(),
        stage: Some(Stage::Compute),
        maxwell: Some(maxwell::State { workgroup_size: Some([threads, 1, 1]), ..Default::default() }),
        ..Shader::default()
    };
    let (memory, work) = (Some(GuestMemory::default()), Some(Work::Dispatch([1; 3])));
    Source { isa: None, shaders: vec![shader], memory, work, maxwell: Some(Default::default()) }
}
