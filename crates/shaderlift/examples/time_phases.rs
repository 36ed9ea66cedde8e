//! The native half of `npm run bench`: `time_phases FORMAT ROUNDS FOLDER...`.
//!
//! It translates each capture once a round, and prints a line of JSON for each translation.

use shaderlift::{Input, Options};
use std::collections::BTreeMap;
use std::error::Error;
use std::sync::LazyLock;
use std::time::Instant;
use std::{fs, io};

type Files = BTreeMap<String, Vec<u8>>;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [format, rounds, folders @ ..] = arguments.as_slice() else {
        return Err("usage: time_phases FORMAT ROUNDS FOLDER...".into());
    };
    let mut options = Options::default();
    options.to = format.parse()?;
    options.clock = Some(now);
    let captures: Vec<Files> = folders.iter().map(|folder| read_files(folder)).collect::<Result<_, _>>()?;

    for _ in 0..rounds.parse::<u32>()? {
        for (folder, files) in folders.iter().zip(&captures) {
            let capture = files.get("capture.json").ok_or("a folder has no capture.json")?;
            let start = now();
            let result = shaderlift::translate(Input::new(capture).with_files(files), &options);
            let milliseconds = now() - start;
            let Ok(translation) = result else { continue };
            let instructions: usize = translation.shaders.iter().map(|shader| shader.instructions).sum();
            let sample = serde_json::json!({
                "folder": folder,
                "instructions": instructions,
                "milliseconds": milliseconds,
                "timings": translation.timings,
            });
            println!("{sample}");
        }
    }
    Ok(())
}

fn read_files(folder: &str) -> io::Result<Files> {
    let mut files = Files::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_file() {
            files.insert(entry.file_name().to_string_lossy().into(), fs::read(entry.path())?);
        }
    }
    Ok(files)
}

fn now() -> f64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_secs_f64() * 1e3
}
