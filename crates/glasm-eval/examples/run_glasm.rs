//! Translates captures to GLASM and runs them on the evaluator, as the corpus's judge asks.
//!
//! - `run_glasm --out DIR CAPTURE...` writes each capture's outputs.
//! - `run_glasm --jobs DIR CAPTURE...` writes each one's job as JSON, for `scripts/glasm-on-nvidia.py`.
//! - `run_glasm --parse FILE...` only loads program texts.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use shaderlift::{Files, Format, Input, Options, Run};

type Result<T> = std::result::Result<T, Box<dyn Error>>;
/// Takes a file and the folder for results.
type Action = fn(&Path, &str) -> Result<()>;

struct Folder<'a>(&'a Path);

impl Files for Folder<'_> {
    fn read(&self, name: &str) -> std::result::Result<Vec<u8>, String> {
        fs::read(self.0.join(name)).map_err(|error| error.to_string())
    }
}

/// Also makes the folder in `out` that the capture's files go to.
fn prepare(capture: &Path, out: &str) -> Result<(Run, PathBuf)> {
    let (bytes, capture) = (fs::read(capture)?, capture.canonicalize()?);
    let folder = capture.parent().ok_or("a capture is a file in a folder")?;
    let mut options = Options::default();
    options.to = Format::Glasm;
    let run = shaderlift::prepare(Input::new(&bytes).with_files(&Folder(folder)), &options)?;
    let out = Path::new(out).join(folder.file_name().unwrap_or_default());
    fs::create_dir_all(&out)?;
    Ok((run, out))
}

fn evaluate(capture: &Path, out: &str) -> Result<()> {
    let (run, out) = prepare(capture, out)?;
    let readbacks = shaderlift_glasm_eval::run(&run.job)?;
    for output in &run.outputs {
        let bytes = output.assemble(&readbacks).ok_or("an output lies outside its readbacks")?;
        fs::write(out.join(format!("{}.bin", output.name)), bytes)?;
    }
    Ok(())
}

fn export(capture: &Path, out: &str) -> Result<()> {
    let (run, out) = prepare(capture, out)?;
    let json = serde_json::json!({ "job": run.job, "outputs": run.outputs });
    Ok(fs::write(out.join("job.json"), json.to_string())?)
}

fn load(file: &Path, _: &str) -> Result<()> {
    shaderlift_glasm_eval::parse(&fs::read_to_string(file)?)?;
    Ok(())
}

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let (action, out, paths): (Action, &str, _) = match &arguments[..] {
        [flag, out, paths @ ..] if flag == "--out" => (evaluate, out, paths),
        [flag, out, paths @ ..] if flag == "--jobs" => (export, out, paths),
        [flag, paths @ ..] if flag == "--parse" => (load, "", paths),
        _ => {
            eprintln!("usage: run_glasm (--out DIR | --jobs DIR | --parse) FILE...");
            return ExitCode::from(2);
        }
    };
    let mut status = ExitCode::SUCCESS;
    for path in paths {
        if let Err(error) = action(Path::new(path), out) {
            eprintln!("{path}: {error}");
            status = ExitCode::FAILURE;
        }
    }
    status
}
