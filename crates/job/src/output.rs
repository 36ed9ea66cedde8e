//! Ties between a job's resources and the files of the capture that it was made from.

use serde::{Deserialize, Serialize};

/// A file to make from a job's readbacks: `initial`, padded with zeros, then overwritten by `copies`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    pub name: String,
    pub size: usize,
    #[serde(with = "serde_bytes")]
    pub initial: Vec<u8>,
    pub copies: Vec<RowCopy>,
}

/// Rows of bytes that go from a readback to an output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RowCopy {
    pub readback: usize,
    /// The offset of the first row in the readback, where rows follow one another.
    pub from: usize,
    /// The offset of the first row in the output.
    pub to: usize,
    pub row_bytes: usize,
    pub rows: usize,
    /// The distance between rows in the output.
    pub pitch: usize,
}

impl RowCopy {
    /// A copy of `bytes` contiguous bytes.
    pub fn contiguous(readback: usize, from: usize, to: usize, bytes: usize) -> Self {
        Self { readback, from, to, row_bytes: bytes, rows: 1, pitch: bytes }
    }
}

impl Output {
    /// Makes the file, or nothing if a copy falls outside its readback or the file.
    pub fn assemble(&self, readbacks: &[impl AsRef<[u8]>]) -> Option<Vec<u8>> {
        let mut file = self.initial.clone();
        file.resize(self.size, 0);
        for copy in &self.copies {
            let source = readbacks.get(copy.readback)?.as_ref();
            for row in 0..copy.rows {
                let from = copy.from.checked_add(row.checked_mul(copy.row_bytes)?)?;
                let to = copy.to.checked_add(row.checked_mul(copy.pitch)?)?;
                let bytes = source.get(from..)?.get(..copy.row_bytes)?;
                file.get_mut(to..)?.get_mut(..copy.row_bytes)?.copy_from_slice(bytes);
            }
        }
        Some(file)
    }
}

/// Bytes of a capture's file that a buffer starts with. Writing there changes what shaders read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Placement {
    pub file: String,
    pub file_offset: u64,
    pub buffer: usize,
    pub buffer_offset: u64,
    pub size: u64,
}
