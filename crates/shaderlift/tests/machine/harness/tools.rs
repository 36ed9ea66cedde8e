//! The outside tools: llvm-mc and spirv-val.

use std::io::Write;
use std::process::{Command, Output, Stdio};

use shaderlift::Chip;

/// Runs a program to its end, with `input` on its standard input.
pub fn pipe(command: &mut Command, input: &[u8]) -> Output {
    let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = spawned.unwrap_or_else(|error| panic!("`npm test` provides {command:?}: {error}"));
    let mut stdin = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Assembler {
    pub chip: Chip,
    pub wave_size: u32,
}

impl Assembler {
    pub const PS5: Self = Assembler { chip: Chip::Gfx1013, wave_size: 64 };

    /// The machine code. `;` separates instructions, as a new line does.
    pub fn assemble(self, source: &str) -> Vec<u8> {
        let features = format!("-mattr=+wavefrontsize{}", self.wave_size);
        let source = source.replace(';', "\n");
        text_section(&llvm_mc("amdgcn--amdpal", self.chip.name(), &[&features], &source)).to_vec()
    }
}

/// The ELF file that assembly for a GPU gives, with its directives.
pub fn object(triple: &str, cpu: &str, source: &str) -> Vec<u8> {
    llvm_mc(triple, cpu, &[], source)
}

fn llvm_mc(triple: &str, cpu: &str, options: &[&str], source: &str) -> Vec<u8> {
    let mut command = Command::new(std::env::var("LLVM_MC").unwrap_or_else(|_| "llvm-mc-22".into()));
    command.args(["-triple", triple, "-mcpu", cpu, "-filetype=obj", "-o", "-"]).args(options);
    let output = pipe(&mut command, format!("{source}\n").as_bytes());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// The executable section of a 64-bit ELF object.
fn text_section(elf: &[u8]) -> &[u8] {
    let field = |offset: usize| u64::from_le_bytes(elf[offset..offset + 8].try_into().unwrap()) as usize;
    let header = (field(0x28)..).step_by(64).find(|header| field(header + 8) & 4 != 0).unwrap();
    &elf[field(header + 24)..][..field(header + 32)]
}

/// Passes a SPIR-V module through spirv-val.
pub fn validate(module: &[u8]) -> Result<(), String> {
    let output = pipe(Command::new("spirv-val").args(["--target-env", "vulkan1.3", "-"]), module);
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
}
