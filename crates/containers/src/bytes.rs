//! Reads little-endian fields at offsets that a file chose, and so may lie outside it.

use shaderlift_ir::{Code, Diagnostic};

pub(crate) fn damaged(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::MalformedInput, message).help("copy or dump the file again")
}

/// The bytes of a file from some offset on. Offsets and sizes are 64 bits wide on every host.
#[derive(Clone, Copy)]
pub(crate) struct Bytes<'a> {
    pub data: &'a [u8],
    /// Where `data` starts in the file.
    start: u64,
    /// The file, as the subject of a sentence: "the DKSH file".
    what: &'static str,
}

impl<'a> Bytes<'a> {
    pub fn new(data: &'a [u8], what: &'static str) -> Self {
        Bytes { data, start: 0, what }
    }

    pub fn len(self) -> u64 {
        self.data.len() as u64
    }

    /// `size` bytes at `offset`.
    pub fn part(self, offset: u64, size: u64) -> Result<Self, Diagnostic> {
        let end = offset.saturating_add(size);
        if end > self.len() {
            let [wanted, had] = [end, self.len()].map(|end| self.start.saturating_add(end));
            return Err(damaged(format!(
                "{} is cut short or damaged: it refers to bytes up to {wanted:#x}, past the end at {had:#x}",
                self.what
            )));
        }
        Ok(Bytes { data: &self.data[offset as usize..end as usize], start: self.start + offset, ..self })
    }

    /// All from `offset` on.
    pub fn at(self, offset: u64) -> Result<Self, Diagnostic> {
        self.part(offset, self.len().saturating_sub(offset))
    }

    /// `count` records of `size` bytes at `offset`.
    pub fn records(
        self,
        offset: u64,
        count: u64,
        size: u64,
    ) -> Result<impl Iterator<Item = Bytes<'a>> + Clone + use<'a>, Diagnostic> {
        let all = self.part(offset, count.saturating_mul(size))?;
        let chunks = (0..).zip(all.data.chunks_exact(size as usize));
        Ok(chunks.map(move |(index, data)| Bytes { data, start: all.start + index * size, ..all }))
    }

    /// Cuts off the first `size` bytes.
    pub fn take(&mut self, size: u64) -> Result<Self, Diagnostic> {
        let first = self.part(0, size)?;
        *self = self.at(size)?;
        Ok(first)
    }

    pub fn array<const N: usize>(self, offset: u64) -> Result<[u8; N], Diagnostic> {
        Ok(*self.part(offset, N as u64)?.data.first_chunk().expect("the part has N bytes"))
    }

    /// The text before the first zero, cut to `limit` bytes.
    pub fn text(self, limit: usize) -> String {
        let length = self.data.iter().take(limit).take_while(|&&byte| byte != 0).count();
        String::from_utf8_lossy(&self.data[..length]).into_owned()
    }

    pub fn u8(self, offset: u64) -> Result<u8, Diagnostic> {
        self.array(offset).map(u8::from_le_bytes)
    }

    pub fn u16(self, offset: u64) -> Result<u16, Diagnostic> {
        self.array(offset).map(u16::from_le_bytes)
    }

    pub fn u32(self, offset: u64) -> Result<u32, Diagnostic> {
        self.array(offset).map(u32::from_le_bytes)
    }

    pub fn u64(self, offset: u64) -> Result<u64, Diagnostic> {
        self.array(offset).map(u64::from_le_bytes)
    }

    /// An offset, a size or a count of 32 bits.
    pub fn size(self, offset: u64) -> Result<u64, Diagnostic> {
        self.u32(offset).map(u64::from)
    }

    /// `N` words in a row.
    pub fn u32s<const N: usize>(self, offset: u64) -> Result<[u32; N], Diagnostic> {
        let words = self.part(offset, 4 * N as u64)?.data.as_chunks().0;
        Ok(std::array::from_fn(|index| u32::from_le_bytes(words[index])))
    }
}
