//! Runs captures on Vulkan as readable GLSL, compiled by glslang, as the corpus's judge asks.
//!
//! `run_readable_glsl --out DIR CAPTURE...` writes each capture's outputs.

#[path = "../tests/api/glslang.rs"]
mod glslang;

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use shaderlift::{Files, Format, Input, Options};
use shaderlift_gpu::Gpu;

struct Folder<'a>(&'a Path);

impl Files for Folder<'_> {
    fn read(&self, name: &str) -> Result<Vec<u8>, String> {
        fs::read(self.0.join(name)).map_err(|error| error.to_string())
    }
}

fn run(gpu: &Gpu, capture: &Path, out: &Path) -> Result<(), Box<dyn Error>> {
    let (bytes, capture) = (fs::read(capture)?, capture.canonicalize()?);
    let folder = capture.parent().ok_or("a capture is a file in a folder")?;
    let mut options = Options::default();
    (options.to, options.readable) = (Format::Glsl, true);
    let mut run = shaderlift::prepare(Input::new(&bytes).with_files(&Folder(folder)), &options)?;
    glslang::compile_job(&mut run)?;
    let (readbacks, out) = (gpu.run(&run.job)?, out.join(folder.file_name().unwrap_or_default()));
    fs::create_dir_all(&out)?;
    for output in &run.outputs {
        let bytes = output.assemble(&readbacks).ok_or("an output lies outside its readbacks")?;
        fs::write(out.join(format!("{}.bin", output.name)), bytes)?;
    }
    Ok(())
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let (out, captures) = match &arguments[..] {
        [flag, out, captures @ ..] if flag == "--out" => (out, captures),
        _ => {
            eprintln!("usage: run_readable_glsl --out DIR CAPTURE...");
            return Ok(ExitCode::from(2));
        }
    };
    let (gpu, mut status) = (Gpu::open()?, ExitCode::SUCCESS);
    for capture in captures {
        if let Err(error) = run(&gpu, Path::new(capture), Path::new(out)) {
            eprintln!("{capture}: {error}");
            status = ExitCode::FAILURE;
        }
    }
    Ok(status)
}
