//! SPIRV-Tools and glslang, as filters.

use std::io::Write;
use std::process::{Command, Stdio};

/// What a program writes to standard output, or why it failed.
pub fn run(program: &str, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, String> {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("`npm test` provides {program}: {error}"));
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    let said = || String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned();
    if output.status.success() { Ok(output.stdout.clone()) } else { Err(format!("{program}: {}", said())) }
}

/// Compiles GLSL, or with `-D` HLSL, for Vulkan. `stage` is glslang's name for it.
pub fn glslang(stage: &str, options: &[&str], source: &str) -> Result<Vec<u8>, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let fixed =
        ["--stdin", "-S", stage, "-V", "--target-env", "vulkan1.2", "-o", file.path().to_str().unwrap()];
    run("glslang", &[&fixed, options].concat(), source.as_bytes())?;
    let module = std::fs::read(file.path()).unwrap();
    crate::seeds::offer(&[("module.spv", &module)]);
    Ok(module)
}

pub fn spirv_as(text: &[u8]) -> Result<Vec<u8>, String> {
    run("spirv-as", &["-", "-o", "-"], text)
}
