//! Reads the table of a `BRX` or `JMX`.
//!
//! The translated jump compares the word that it loaded with each entry. So a table that is too
//! long does no harm, unless it leads where no table can. The slice gives only an upper bound: a
//! compiler may have ruled out the last cases in another register, and then leaves them out.

use shaderlift_input::{ConstantWord, Finding};
use shaderlift_ir::{Code, Diagnostic};

use super::explore::{Explorer, Site, lost};
use super::neighbours::Table;
use super::slice::{MAX_ENTRIES, Progression, Slice};
use super::stack::Stack;
use crate::isa::Instruction;

impl Explorer<'_> {
    fn constant_word(&self, slot: u8, offset: u32) -> Option<u32> {
        let Some((state, memory)) = self.surroundings.constants else {
            return self.surroundings.stated.word(ConstantWord { slot, offset });
        };
        let buffer = state.constant_buffer(slot).filter(|buffer| offset < buffer.size)?;
        memory.word(buffer.address + u64::from(offset))
    }

    /// Whether a word can be in a jump's table. Zeros after ptxas's lead to the entry point, from
    /// where the stack would grow for ever.
    fn may_be_entry(&mut self, jump: &Instruction, stack: Stack, word: u32) -> bool {
        let Site { offset: start, stack: at_start } = self.entry;
        self.destination(jump, word).is_ok_and(|offset| offset != start || stack == at_start)
    }

    /// The words at `offsets`, from the input or from the user.
    fn read_table(
        &mut self,
        jump: &Instruction,
        slot: u8,
        offsets: Progression,
        stack: Stack,
    ) -> Result<Vec<u32>, Diagnostic> {
        let name = format!("jump-table-{:#x}", jump.offset);
        let place = match offsets.count {
            Some(count) => {
                let end = offsets.nth(count - 1).wrapping_add(4);
                format!("bytes {:#x} to {end:#x} of constant buffer {slot}", offsets.first)
            }
            None => format!("the bytes from {:#x} on of constant buffer {slot}", offsets.first),
        };
        let found =
            (0..offsets.count.unwrap_or(MAX_ENTRIES)).map_while(|n| self.constant_word(slot, offsets.nth(n)));
        let mut words: Vec<u32> = found.collect();
        let end = self.table_ends.get(&jump.offset).copied().unwrap_or(u32::MAX);
        let is_own = |&(n, _): &(u32, &u32)| offsets.nth(n) < end;
        let valid = (0..)
            .zip(&words)
            .take_while(is_own)
            .take_while(|&(_, &word)| self.may_be_entry(jump, stack, word))
            .count();
        // A bad first word is kept, for the error that it gives.
        words.truncate(valid.max(usize::from(offsets.count.is_some())));
        if valid > 0 && offsets.count.map_or(offsets.nth(valid as u32) >= end, |count| valid < count as usize)
        {
            let reason = format!("the index can reach {place}, but the table seems to end sooner");
            return self.surroundings.facts.decide(&name, Finding::assumed(words, reason));
        }
        if words.is_empty() {
            words = self.surroundings.facts.overruled(&name)?.unwrap_or_default();
        }
        if words.is_empty() {
            let message = format!("this jump's table is missing: it needs {place}");
            return Err(Diagnostic::error(Code::UnknownBranchTarget, message).help(format!(
                "bring a capture or the emulator's cache, or give those words as the fact `{name}`"
            )));
        }
        self.surroundings.facts.decide(&name, Finding::given(words, place))
    }

    /// The word from which an instruction with one target takes it.
    pub(super) fn constant_target(&mut self, jump: &Instruction) -> Result<u32, Diagnostic> {
        let offset = Progression::constant(jump.address.offset as u32);
        let words = self.read_table(jump, jump.address.slot, offset, self.entry.stack)?;
        Ok(words.first().copied().unwrap_or(0))
    }

    /// Each word that the jump may load, and where it leads.
    pub(super) fn table(&mut self, jump: &Instruction, stack: Stack) -> Result<Vec<(u32, u32)>, Diagnostic> {
        let slice = Slice::new(self, jump);
        let mut words = match (slice.locate(), slice.values(1, jump.a.register())) {
            (Some((slot, offsets)), _) => {
                // An index of unknown scale still picks whole words.
                let offsets = Progression { step: offsets.step.max(4), ..offsets };
                let words = self.read_table(jump, slot, offsets, stack)?;
                if let Some(first_target) = words.first().and_then(|&word| self.destination(jump, word).ok())
                {
                    let (jump, bytes) =
                        (Site { offset: jump.offset, stack }, offsets.first..offsets.nth(words.len() as u32));
                    self.tables.push(Table { jump, slot, bytes, first_target });
                }
                words
            }
            (None, computed @ Progression { count: Some(count), .. }) => {
                (0..count).map(|n| computed.nth(n)).collect()
            }
            (None, _) => Vec::new(),
        };
        if words.is_empty() {
            return Err(lost("this jump's target comes from no table in a constant buffer")
                .help("function pointers are not translated; bring a shader that calls directly"));
        }
        words.sort_unstable();
        words.dedup();
        words.into_iter().map(|word| Ok((word, self.destination(jump, word)?))).collect()
    }
}
