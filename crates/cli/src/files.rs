//! Finds the files that paths stand for.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;

use shaderlift::{Files, Sidecar, description};

use crate::destination::with_suffix;
use crate::failure::Failure;
use crate::reading;

const CAPTURE: &str = "capture.json";
const STANDARD_INPUT: &str = "-";

/// A file on disk, or standard input.
pub struct File {
    pub path: PathBuf,
    /// What its outputs are called: its stem or a capture's folder, below any folder searched.
    pub name: PathBuf,
    /// Whether a search found it, rather than the user naming it.
    pub was_found: bool,
    /// The files beside it that it has led to.
    pub companions: Mutex<BTreeSet<PathBuf>>,
    /// Why a folder gave nothing to read.
    problem: Option<String>,
}

/// Lists files in a fixed order. A folder that holds a `capture.json` is that capture alone.
pub fn find(paths: &[PathBuf]) -> Vec<File> {
    let mut files = Vec::new();
    for root in paths {
        let found_before = files.len();
        let is_folder = root != Path::new(STANDARD_INPUT) && root.is_dir();
        let mut pending = vec![(root.clone(), is_folder, PathBuf::new())];
        while let Some((path, is_folder, below)) = pending.pop() {
            let was_found = path.as_os_str() != root.as_os_str();
            if !is_folder {
                files.push(File::new(path, &below, was_found));
                continue;
            }
            let entries = entries(&path).unwrap_or_else(|error| {
                files.push(File::unreadable(path.clone(), error.to_string()));
                Vec::new()
            });
            match entries.iter().rfind(|(entry, is_folder)| !is_folder && is_capture(entry)) {
                Some((capture, _)) => files.push(File::new(capture.clone(), &below, true)),
                None => {
                    let below =
                        if was_found { below.join(path.file_name().unwrap_or_default()) } else { below };
                    pending.extend(
                        entries.into_iter().rev().map(|(entry, is_folder)| (entry, is_folder, below.clone())),
                    );
                }
            }
        }
        if files.len() == found_before {
            files.push(File::unreadable(root.clone(), "the folder holds no files".into()));
        }
    }
    files
}

/// Gives each with whether it is a folder.
/// Leaves out some by their names, and pipes, devices, and links to folders, which may form a cycle.
fn entries(folder: &Path) -> io::Result<Vec<(PathBuf, bool)>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if description::is_passed_over(&entry.file_name().to_string_lossy()) {
            continue;
        }
        let (path, kind) = (entry.path(), entry.file_type()?);
        if kind.is_dir() || kind.is_file() || path.is_file() {
            paths.push((path, kind.is_dir()));
        }
    }
    paths.sort_unstable_by(|(one, _), (other, _)| one.as_os_str().cmp(other.as_os_str()));
    Ok(paths)
}

fn is_capture(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(CAPTURE))
}

impl File {
    pub fn new(path: PathBuf, below: &Path, was_found: bool) -> Self {
        let mut file =
            Self { path, name: PathBuf::new(), was_found, companions: Mutex::default(), problem: None };
        let folder = file.capture_folder();
        let name = match &folder {
            Some(folder) if is_capture(&file.path) => folder.file_name(),
            _ => file.path.file_stem().filter(|_| !file.is_standard_input()),
        };
        // The stem of `...bin` would lead out of the output folder.
        let name = name.filter(|name| !matches!(name.to_str(), Some("." | "..")));
        file.name = below.join(name.unwrap_or(OsStr::new("shader")));
        file
    }

    fn unreadable(path: PathBuf, problem: String) -> Self {
        Self { problem: Some(problem), ..Self::new(path, Path::new(""), false) }
    }

    fn is_standard_input(&self) -> bool {
        self.path == Path::new(STANDARD_INPUT)
    }

    /// Whether it is a plain file of at most this size.
    pub fn is_within(&self, size: u64) -> bool {
        !self.is_standard_input()
            && self.path.metadata().is_ok_and(|found| found.is_file() && found.len() <= size)
    }

    fn folder(&self) -> &Path {
        self.path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    /// The folder of a JSON file, under a path that ends in its name.
    pub fn capture_folder(&self) -> Option<PathBuf> {
        self.path.extension().filter(|extension| extension.eq_ignore_ascii_case("json"))?;
        match self.folder().file_name() {
            Some(_) => Some(self.folder().into()),
            None => self.folder().canonicalize().ok(),
        }
    }

    /// Its name for the library, which tells some layouts by their folders.
    pub fn full_name(&self) -> String {
        std::path::absolute(&self.path).as_ref().unwrap_or(&self.path).to_string_lossy().into()
    }

    pub fn contents(&self) -> Result<Vec<u8>, Failure> {
        let bytes = match &self.problem {
            Some(problem) => Err(io::Error::other(problem.clone())),
            None if self.is_standard_input() => reading::input(io::stdin().lock(), 0, self),
            None => reading::open(&self.path).and_then(|(file, size)| reading::input(file, size, self)),
        };
        bytes.map_err(|error| match error.kind() {
            io::ErrorKind::FileTooLarge => Failure::new("limit-exceeded", error),
            _ => Failure::new("cannot-read", error),
        })
    }

    /// Where its sidecar lies, or would.
    pub fn sidecar_path(&self) -> Option<PathBuf> {
        (!self.is_standard_input()).then(|| with_suffix(&self.path, Sidecar::SUFFIX))
    }

    pub fn sidecar(&self) -> Result<Sidecar, Failure> {
        let Some(path) = self.sidecar_path().filter(|path| path.exists()) else {
            return Ok(Sidecar::default());
        };
        let bytes = reading::companion(&path).map_err(|error| Failure::new("cannot-read", error));
        let sidecar = bytes.and_then(|bytes| Ok(Sidecar::parse(&bytes)?));
        sidecar.map_err(|failure| failure.about(Path::new(path.file_name().unwrap_or_default())))
    }
}

impl Files for File {
    fn read(&self, name: &str) -> Result<Vec<u8>, String> {
        // Ryujinx keeps the copy with the header there. The library lets no capture name it.
        let inside = name.strip_prefix("../Full/").unwrap_or(name);
        let stays_inside = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if !Path::new(inside).components().all(stays_inside) {
            return Err("it lies outside the capture's folder".into());
        }
        let path = self.folder().join(name);
        let bytes = reading::companion(&path).map_err(|error| error.to_string())?;
        self.companions.lock().expect("nothing panics while it holds the lock").insert(path);
        Ok(bytes)
    }
}
