//! What the last instruction wrote outside its registers, for the debugger.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Guest,
    Shared,
    Private,
    Gds,
    /// A result of the stage, by a number that its instruction set gives it.
    Export(u16),
}

/// One word.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub space: Space,
    pub lane: u8,
    /// In bytes.
    pub address: u64,
    pub value: u32,
    pub is_atomic: bool,
}

#[derive(Default)]
pub(crate) struct Journal {
    pub is_kept: bool,
    pub entries: Vec<Entry>,
}

impl Journal {
    /// Notes the bytes that a lane has left in a memory.
    pub fn store(&mut self, space: Space, lane: usize, address: u64, bytes: &[u8], is_atomic: bool) {
        for (word, address) in bytes.chunks(4).zip((address..).step_by(4)).filter(|_| self.is_kept) {
            let value = word.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte));
            self.entries.push(Entry { space, lane: lane as u8, address, value, is_atomic });
        }
    }

    pub fn export(&mut self, number: u16, lane: usize, value: u32) {
        self.store(Space::Export(number), lane, 0, &value.to_le_bytes(), false);
    }
}
