//! What the benchmark's programs share: their inputs, and the CPU's clock.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use shaderlift::Input;

/// As in the command-line tool.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A bare dump or a capture, read into memory.
pub struct Case {
    bytes: Vec<u8>,
    files: BTreeMap<String, Vec<u8>>,
}

impl Case {
    /// Reads a dump, or the folder of a capture.
    pub fn read(path: impl AsRef<Path>) -> io::Result<Self> {
        let (path, mut files) = (path.as_ref(), BTreeMap::new());
        if !path.is_dir() {
            return Ok(Self { bytes: fs::read(path)?, files });
        }
        for entry in fs::read_dir(path)? {
            let entry = entry?;
            if entry.path().is_file() {
                files.insert(entry.file_name().to_string_lossy().into(), fs::read(entry.path())?);
            }
        }
        Ok(Self { bytes: fs::read(path.join("capture.json"))?, files })
    }

    pub fn input(&self) -> Input<'_> {
        Input::new(&self.bytes).with_files(&self.files)
    }
}

/// The CPU time that all threads of the process have used.
#[cfg(unix)]
pub fn cpu_milliseconds() -> f64 {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime);
    time.tv_sec as f64 * 1e3 + time.tv_nsec as f64 / 1e6
}

/// Other systems do not tell.
#[cfg(not(unix))]
pub fn cpu_milliseconds() -> f64 {
    f64::NAN
}
