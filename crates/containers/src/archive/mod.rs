//! Archives and compressed files. What they hold is read as if it lay in a folder.

pub(crate) mod sarc;
pub(crate) mod yaz0;
pub(crate) mod zip;
pub(crate) mod zstd;

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use shaderlift_input::MAX_CODE_BYTES;
use shaderlift_input::container::{SIDECAR_SUFFIX, split_path};
use shaderlift_ir::{Code, Diagnostic};

use crate::walk::{Stop, Walk};
use crate::{File, Found, MAX_FILE_BYTES, MAX_UNPACKED_BYTES};

const CAPTURE: &str = "capture.json";

/// Refuses a size that a file declares, before anything is unpacked.
pub(crate) fn check_size(bytes: u64) -> Result<usize, Diagnostic> {
    if bytes > MAX_UNPACKED_BYTES as u64 {
        let message = format!("this unpacks to more than the limit of {MAX_UNPACKED_BYTES} bytes");
        return Err(Diagnostic::error(Code::LimitExceeded, message).help("unpack it, and bring the result"));
    }
    Ok(bytes as usize)
}

/// Reads what a compressed file unpacked to, under its name without the compressor's extension.
fn read_unpacked(file: File, bytes: &[u8], walk: &mut Walk) -> Result<(), Stop> {
    let is_compressors = |extension: &str| {
        ["zs", "zst", "zstd", "yaz0"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    };
    let path = file.path.map(|path| {
        path.rsplit_once('.').filter(|parts| is_compressors(parts.1)).map_or(path, |parts| parts.0)
    });
    walk.inner_file(File { bytes, path, ..file })
}

/// A path with `/` between its steps, and without `.` and `..`.
fn normalise(path: &str) -> String {
    let mut steps = Vec::new();
    for step in path.split(['/', '\\']) {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()),
            _ => steps.push(step),
        }
    }
    steps.join("/")
}

/// Reads the files of an archive. `unpack` gives the one with an index in `names`.
fn read_members<'a>(
    names: &[String],
    unpack: &dyn Fn(usize) -> Result<Cow<'a, [u8]>, Diagnostic>,
    walk: &mut Walk,
) -> Result<(), Stop> {
    let paths: Vec<String> = names.iter().map(|name| normalise(name)).collect();
    let indices: BTreeMap<&str, usize> = paths.iter().map(String::as_str).zip(0..).collect();
    // Whoever packed it may have had a system that ignores case.
    let caseless: BTreeMap<String, usize> = paths.iter().map(|path| path.to_lowercase()).zip(0..).collect();
    let find = |path: &str| indices.get(path).or_else(|| caseless.get(&path.to_lowercase())).copied();
    let is_capture = |path: &str| split_path(path).1.eq_ignore_ascii_case(CAPTURE);
    let captures: BTreeSet<&str> =
        paths.iter().filter(|path| is_capture(path)).map(|path| split_path(path).0).collect();

    for (index, path) in paths.iter().enumerate() {
        let (folder, name) = split_path(path);
        let is_hidden = name.starts_with('.') || folder.starts_with("__MACOSX/");
        if is_hidden || names[index].ends_with(['/', '\\']) || name.to_lowercase().ends_with(SIDECAR_SUFFIX) {
            continue;
        }
        if let Some(depth) = depth_in(&captures, folder).filter(|_| !is_capture(path)) {
            walk.report(path, Found::PartOf("../".repeat(depth) + CAPTURE))?;
            continue;
        }
        let borrowed = Cell::new(0);
        let sibling = |name: &str| {
            let index = find(&normalise(&[folder, name].concat())).ok_or("it is not in the archive")?;
            if borrowed.get() > MAX_FILE_BYTES {
                return Err(format!("the files beside it come to more than {MAX_FILE_BYTES} bytes"));
            }
            let bytes = unpack(index).map_err(|damage| damage.message)?;
            borrowed.set(borrowed.get() + bytes.len());
            Ok(bytes.into_owned())
        };
        walk.attempt(path, |walk| {
            let bytes = unpack(index)?;
            let sidecar =
                sibling(&[name, SIDECAR_SUFFIX].concat()).ok().filter(|file| file.len() <= MAX_CODE_BYTES);
            let file = File { bytes: &bytes, path: Some(path), siblings: Some(&sibling) };
            walk.with_sidecar(sidecar, |walk| walk.inner_file(file))
        })?;
        walk.spend(borrowed.get() as u64)?;
    }
    Ok(())
}

/// How far a folder lies inside the nearest of `folders`, if it does.
fn depth_in(folders: &BTreeSet<&str>, folder: &str) -> Option<usize> {
    let ends = folder.rmatch_indices('/').map(|(separator, _)| separator + 1).chain([0]);
    ends.take(crate::MAX_NESTING).position(|end| folders.contains(&folder[..end]))
}
