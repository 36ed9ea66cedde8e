//! What must hold of any translation, and of any refusal.

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use shaderlift::{Code, Error, Input, Options, Severity, Translation};

/// Whether to make the checks that are too slow for a search. The corpus is replayed with them afterwards.
pub fn is_thorough() -> bool {
    static IS_SET: LazyLock<bool> = LazyLock::new(|| std::env::var_os("FUZZ_THOROUGH").is_some());
    *IS_SET
}

pub fn check_refusal(error: &Error) {
    let text = error.to_string();
    assert!(error.diagnostics.iter().any(|found| found.severity == Severity::Error), "no cause: {text}");
    if let Some(internal) = error.diagnostics.iter().find(|found| found.code == "internal") {
        panic!("{}", internal.message);
    }
}

/// Translates machine code. In a thorough run, SPIR-V must be valid, and the same when it is made again.
pub fn translate(input: Input, options: &Options) -> Option<Translation> {
    let translation = shaderlift::translate(input, options).inspect_err(check_refusal).ok()?;
    if is_thorough() {
        assert!(shaderlift::translate(input, options).ok().as_ref() == Some(&translation), "two runs differ");
        for module in translation.modules.iter().filter(|module| module.code.words().is_some()) {
            spirv_val(&module.code).unwrap_or_else(|complaint| panic!("{complaint}"));
        }
    }
    Some(translation)
}

pub fn spirv_val(code: &Code) -> Result<(), String> {
    let mut command = Command::new("spirv-val");
    command.args(["--target-env", "vulkan1.3", "-"]).stdin(Stdio::piped()).stderr(Stdio::piped());
    let mut validator = command.spawn().expect("`npm run fuzz` provides spirv-val");
    validator.stdin.take().unwrap().write_all(&code.to_bytes()).unwrap();
    let output = validator.wait_with_output().unwrap();
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
}
