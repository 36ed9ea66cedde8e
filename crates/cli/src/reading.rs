//! Reads files within limits, so that none can hang the command or exhaust its memory.

use std::fs;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use shaderlift::Input;

use crate::files::File;

/// The largest container, and the largest file that another leads to.
const LARGEST_CONTAINER: u64 = 1 << 30;
/// The largest file that does not start as a container does.
const LARGEST_OTHER: u64 = 64 << 20;
/// The bytes by which a file's kind is told, and the most that are kept of a log's line.
const HEAD: u64 = 4096;
const WAIT_FOR_WRITER: Duration = Duration::from_millis(900);

/// Gives the file and its size, which for a pipe is 0.
pub fn open(path: &Path) -> io::Result<(fs::File, u64)> {
    let metadata = fs::metadata(path)?;
    if metadata.is_file() {
        return Ok((fs::File::open(path)?, metadata.len()));
    }
    // Opening a pipe blocks until there is a writer, which may be never.
    let (path, (sender, receiver)) = (path.to_owned(), mpsc::channel());
    thread::spawn(move || sender.send(fs::File::open(path)));
    let file = receiver.recv_timeout(WAIT_FOR_WRITER);
    Ok((file.map_err(|_| io::Error::other("nothing writes to this pipe"))??, 0))
}

/// Reads an input. Of a log that is too long to hold, it keeps the lines that quote instructions.
pub fn input(mut reader: impl Read, size: u64, file: &File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.by_ref().take(HEAD).read_to_end(&mut bytes)?;
    if (bytes.len() as u64) < HEAD {
        return Ok(bytes);
    }
    let is_container = Input::new(&bytes).named(&file.full_name()).with_files(file).is_container();
    let limit = if is_container { LARGEST_CONTAINER } else { LARGEST_OTHER };
    if size > limit && !bytes.contains(&0) {
        let lines = log_lines(bytes.as_slice().chain(reader))?;
        return if lines.is_empty() { Err(too_large(limit)) } else { Ok(lines) };
    }
    read_rest(reader, bytes, size, limit)
}

/// Reads a file that an input leads to.
pub fn companion(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    read_rest(fs::File::open(path)?, Vec::new(), metadata.len(), LARGEST_CONTAINER)
}

fn read_rest(reader: impl Read, mut bytes: Vec<u8>, size: u64, limit: u64) -> io::Result<Vec<u8>> {
    if size > limit {
        return Err(too_large(limit));
    }
    bytes.try_reserve_exact((size as usize).saturating_sub(bytes.len()))?;
    reader.take(limit + 1 - bytes.len() as u64).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large(limit)) } else { Ok(bytes) }
}

fn log_lines(log: impl Read) -> io::Result<Vec<u8>> {
    let (mut log, mut kept, mut line) = (BufReader::new(log), Vec::new(), Vec::new());
    while log.by_ref().take(HEAD).read_until(b'\n', &mut line)? > 0 && !line.contains(&0) {
        if (kept.len() as u64) < LARGEST_OTHER && String::from_utf8_lossy(&line).contains("raw=[") {
            kept.extend(&line);
        }
        line.clear();
    }
    Ok(kept)
}

fn too_large(limit: u64) -> io::Error {
    let kind = if limit == LARGEST_OTHER { ", and is no container" } else { "" };
    io::Error::new(io::ErrorKind::FileTooLarge, format!("the file is larger than {} MiB{kind}", limit >> 20))
}
