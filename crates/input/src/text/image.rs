//! Puts the pieces of a text's code at their offsets.

use shaderlift_ir::{Code, Diagnostic};

use super::fault;
use crate::MAX_CODE_BYTES;

/// A Maxwell scheduling word and the three instructions after it.
const GROUP: u64 = 32;
const SCHEDULING_WORD: u64 = 8;

#[derive(Default)]
pub(super) struct Image {
    pub bytes: Vec<u8>,
    /// What the text calls the first byte's offset.
    base: Option<u64>,
    /// Whether the text lists Maxwell code without its scheduling words, which mean nothing here.
    skips_scheduling: bool,
    /// The first offset that the text says nothing of, and that the code may read.
    pub omitted: Option<u32>,
}

impl Image {
    pub fn of(bytes: Vec<u8>) -> Self {
        Self { bytes, ..Self::default() }
    }

    /// Adds bytes at an offset, or after the last.
    pub fn place(&mut self, line: usize, offset: Option<u64>, bytes: &[u8]) -> Result<(), Diagnostic> {
        let end = self.bytes.len() as u64;
        let start = match offset {
            Some(offset) => self.distance(line, offset, bytes.len())?,
            None => end,
        };
        if start.saturating_add(bytes.len() as u64) > MAX_CODE_BYTES as u64 {
            let message = format!("line {line}: the code would have over {MAX_CODE_BYTES} bytes");
            return Err(Diagnostic::error(Code::LimitExceeded, message).help("check the line's offset"));
        }
        let is_scheduling =
            self.skips_scheduling && end.is_multiple_of(GROUP) && start == end + SCHEDULING_WORD;
        if start > end && !is_scheduling {
            self.omitted.get_or_insert(end as u32);
        }
        self.bytes.resize(start as usize, 0);
        self.bytes.extend(bytes);
        Ok(())
    }

    fn distance(&mut self, line: usize, offset: u64, length: usize) -> Result<u64, Diagnostic> {
        let end = self.bytes.len() as u64;
        let base = *self.base.get_or_insert_with(|| {
            self.skips_scheduling = end == 0 && offset % GROUP == SCHEDULING_WORD && length == 8;
            offset.saturating_sub(if self.skips_scheduling { SCHEDULING_WORD } else { end })
        });
        offset.checked_sub(base).filter(|&distance| distance >= end).ok_or_else(|| {
            fault(line, format_args!("the offset {offset:#x} goes back, as if a second shader began"))
                .help("paste one shader at a time")
        })
    }

    pub fn finish(mut self) -> (Vec<u8>, Option<u32>) {
        // An excerpt of RDNA code may start as Maxwell's listings do, but has no `EXIT`.
        let is_exit = |word: &[u8; 8]| word[4..] == [0, 0, 0, 0xe3];
        if self.skips_scheduling && !self.bytes.as_chunks().0.iter().any(is_exit) {
            self.bytes.drain(..SCHEDULING_WORD as usize);
        }
        (self.bytes, self.omitted)
    }
}
