//! Writes files under the output folder, and never over an input or an earlier output.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::failure::Failure;
use crate::files::File;
use crate::sources::{Source, Sources};

pub struct Destination {
    folder: PathBuf,
    inputs: HashSet<PathBuf>,
    capture_folders: HashSet<PathBuf>,
    /// Each name that is taken, with the last number that was tried after it.
    names: HashMap<PathBuf, u32>,
    written: HashSet<PathBuf>,
}

impl Destination {
    pub fn new(folder: &Path, sources: &Sources) -> Self {
        let capture_folder = |file: &File| file.capture_folder()?.canonicalize().ok();
        Self {
            folder: folder.into(),
            inputs: sources.inputs().filter_map(|file| file.path.canonicalize().ok()).collect(),
            capture_folders: sources.inputs().filter_map(capture_folder).collect(),
            names: HashMap::new(),
            written: HashSet::new(),
        }
    }

    /// The source's name, with `-2`, `-3` and so on added if an earlier source had it.
    pub fn unique_name(&mut self, source: &Source) -> PathBuf {
        // A container's names may differ only in case, which many file systems ignore.
        let key = |name: &Path| match source.entry {
            Some(_) => name.to_string_lossy().to_lowercase().into(),
            None => name.to_owned(),
        };
        let mut name = source.name.clone();
        while self.names.contains_key(&key(&name)) {
            let number = self.names.entry(key(&source.name)).or_default();
            *number += 1;
            name = with_suffix(&source.name, &format!("-{number}"));
        }
        self.names.insert(key(&name), 1);
        name
    }

    /// Writes all of one input's files, or none if any is refused.
    pub fn write(&mut self, source: &Source, files: &[(PathBuf, Vec<u8>)]) -> Result<(), Failure> {
        let companions = std::mem::take(&mut *source.file.companions.lock().expect("it is never poisoned"));
        self.inputs.extend(companions.iter().filter_map(|path| path.canonicalize().ok()));
        let refuse = |path: &Path, reason: &dyn std::fmt::Display| {
            Failure::new("cannot-write", format_args!("{}: {reason}", path.display()))
        };
        for (name, _) in files {
            let path = self.folder.join(name);
            if self.is_input(&path) {
                return Err(refuse(&path, &"it would replace an input; choose another output folder"));
            }
            if !self.written.insert(path.clone()) {
                return Err(refuse(&path, &"another output has the same name"));
            }
        }
        files.iter().try_for_each(|(name, bytes)| {
            let path = self.folder.join(name);
            replace(&path, bytes).map_err(|error| refuse(&path, &error))
        })
    }

    /// Any `.bin` beside a capture counts, since that capture may not have been read yet.
    fn is_input(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| {
            let is_beside_capture = path.parent().is_some_and(|folder| self.capture_folders.contains(folder));
            self.inputs.contains(&path)
                || (is_beside_capture && path.extension().is_some_and(|end| end == "bin"))
        })
    }
}

pub fn with_suffix(name: &Path, suffix: &str) -> PathBuf {
    let mut name = OsString::from(name);
    name.push(suffix);
    name.into()
}

/// Removes the old file first, so that nothing is written through a link.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => fs::write(path, bytes),
    }
}
