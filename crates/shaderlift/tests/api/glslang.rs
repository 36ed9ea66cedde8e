//! Compiles GLSL for Vulkan with glslang, which we did not write.

use std::fs;
use std::process::Command;

use shaderlift::job::Code;
use shaderlift::{Run, Stage};

pub fn compile(text: &str, stage: Stage) -> Result<Vec<u32>, String> {
    let folder = tempfile::tempdir().map_err(|error| error.to_string())?;
    let source = match stage {
        Stage::Vertex => "main.vert",
        Stage::Fragment => "main.frag",
        _ => "main.comp",
    };
    fs::write(folder.path().join(source), text).map_err(|error| error.to_string())?;
    let arguments = ["-V", "--target-env", "vulkan1.3", "--spirv-val", "-o", "main.spv", source];
    let output = Command::new("glslang").args(arguments).current_dir(&folder).output();
    let output = output.map_err(|error| format!("`npm test` puts glslang on PATH: {error}"))?;
    let bytes = fs::read(folder.path().join("main.spv")).ok().filter(|_| output.status.success());
    let bytes = bytes.ok_or_else(|| String::from_utf8_lossy(&output.stdout).into_owned())?;
    Ok(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
}

/// Replaces the GLSL of each of a job's modules by SPIR-V.
pub fn compile_job(run: &mut Run) -> Result<(), String> {
    for (module, described) in run.job.modules.iter_mut().zip(&run.translation.modules) {
        let text = described.code.text().ok_or("the module is not text")?;
        module.code = Code::Spirv(compile(text, described.stage)?);
    }
    Ok(())
}
