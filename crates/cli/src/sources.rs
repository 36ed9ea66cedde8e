//! Finds the inputs that paths stand for, and reads them.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use shaderlift::{Files, Input};

use crate::failure::Failure;

const CAPTURE: &str = "capture.json";
const LARGEST_FILE: u64 = 1 << 30;

/// A dump or a capture on disk.
pub struct Source {
    pub path: PathBuf,
    /// What its outputs are called: a dump's stem or a capture's folder, below any folder searched.
    pub name: PathBuf,
    /// Why a folder gave nothing to read.
    problem: Option<String>,
}

/// Lists inputs in a fixed order. A folder that holds a `capture.json` is that capture alone.
pub fn find(paths: &[PathBuf]) -> Vec<Source> {
    let mut sources = Vec::new();
    for root in paths {
        let found_before = sources.len();
        let mut pending = vec![(root.clone(), PathBuf::new())];
        while let Some((path, below)) = pending.pop() {
            if !path.is_dir() {
                sources.push(Source::file(path, &below));
            } else if path.join(CAPTURE).is_file() {
                sources.push(Source::file(path.join(CAPTURE), &below));
            } else {
                let below =
                    if path == *root { below } else { below.join(path.file_name().unwrap_or_default()) };
                match entries(&path) {
                    Ok(entries) => {
                        pending.extend(entries.into_iter().rev().map(|entry| (entry, below.clone())))
                    }
                    Err(error) => sources.push(Source::unreadable(path, error.to_string())),
                }
            }
        }
        if sources.len() == found_before {
            sources.push(Source::unreadable(root.clone(), "the folder holds no files".into()));
        }
    }
    sources
}

/// Leaves out hidden entries, and links to folders, which may form a cycle.
fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        if !is_hidden && (entry.file_type()?.is_dir() || entry.path().is_file()) {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}

impl Source {
    fn file(path: PathBuf, below: &Path) -> Self {
        let mut source = Self { path, name: PathBuf::new(), problem: None };
        let folder = source.capture_folder();
        let name = match &folder {
            Some(folder) if source.path.ends_with(CAPTURE) => folder.file_name(),
            _ => source.path.file_stem(),
        };
        source.name = below.join(name.unwrap_or(OsStr::new("shader")));
        source
    }

    fn unreadable(path: PathBuf, problem: String) -> Self {
        Self { path, name: PathBuf::new(), problem: Some(problem) }
    }

    fn folder(&self) -> &Path {
        self.path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    /// The folder of a JSON file, under a path that ends in its name.
    pub fn capture_folder(&self) -> Option<PathBuf> {
        let folder = self.path.extension().filter(|extension| *extension == "json").map(|_| self.folder())?;
        match folder.file_name() {
            Some(_) => Some(folder.into()),
            None => folder.canonicalize().ok(),
        }
    }

    /// Reads the file and gives it to the library.
    pub fn open<T>(&self, call: impl FnOnce(Input) -> Result<T, shaderlift::Error>) -> Result<T, Failure> {
        if let Some(problem) = &self.problem {
            return Err(Failure::new("cannot-read", problem));
        }
        let bytes = read_limited(&self.path).map_err(|error| Failure::new("cannot-read", error))?;
        let file_name = self.path.file_name().unwrap_or_default().to_string_lossy();
        Ok(call(Input::new(&bytes).named(&file_name).with_files(self))?)
    }
}

impl Files for Source {
    fn read(&self, name: &str) -> Result<Vec<u8>, String> {
        let stays_inside = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if !Path::new(name).components().all(stays_inside) {
            return Err("it lies outside the capture's folder".into());
        }
        let path = self.folder().join(name);
        if path.exists() && !path.is_file() {
            return Err("it is not a plain file".into());
        }
        read_limited(&path).map_err(|error| error.to_string())
    }
}

fn read_limited(path: &Path) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("the file is larger than {} MiB", LARGEST_FILE >> 20));
    let file = File::open(path)?;
    if file.metadata()?.len() > LARGEST_FILE {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    // A pipe has no length.
    match file.take(LARGEST_FILE + 1).read_to_end(&mut bytes)? as u64 {
        ..=LARGEST_FILE => Ok(bytes),
        _ => Err(too_large()),
    }
}
