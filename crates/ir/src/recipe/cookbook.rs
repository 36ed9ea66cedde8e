//! Collects the steps of one shader's recipes.

use std::cell::Cell;

use super::{MAX_STEPS, Operands, Recipe, Step, Word};
use crate::Op;
use crate::guest::Guest;
use crate::spare::{self, Spare, emptied};
use crate::tables::MULTIPLIER;

/// How deeply steps nest, at most.
const MAX_DEPTH: u16 = 64;
/// The steps that a usual shader takes.
const ROOM: usize = 128;

struct Entry {
    step: Step,
    key: [u64; 2],
    value: Option<u32>,
    size: u32,
    depth: u16,
    is_complete: bool,
    /// The last export that took it, and its place there.
    copy: Cell<(u32, Word)>,
}

thread_local! {
    static SPARE: Spare<(Vec<Entry>, Vec<u32>)> = const { Spare::new(None) };
}

/// The steps of one shader's recipes. Equal steps are one [`Word`].
pub struct Cookbook<'a> {
    pub guest: &'a Guest<'a>,
    entries: Vec<Entry>,
    /// A hash table of one more than each entry's number, at most half full.
    slots: Vec<u32>,
    exports: Cell<u32>,
}

impl Drop for Cookbook<'_> {
    fn drop(&mut self) {
        if self.slots.capacity() <= spare::MAX_ENTRIES {
            spare::leave(&SPARE, (emptied(&mut self.entries), emptied(&mut self.slots)));
        }
    }
}

impl<'a> Cookbook<'a> {
    pub fn new(guest: &'a Guest<'a>) -> Self {
        let (mut entries, mut slots) = spare::take(&SPARE);
        entries.reserve(ROOM);
        slots.resize(2 * ROOM, 0);
        Cookbook { guest, entries, slots, exports: Cell::new(0) }
    }

    /// Adds a step, or a simpler one that equals it.
    #[inline]
    pub fn add(&mut self, step: Step) -> Word {
        let key = step.key();
        match self.find(key[0], key[1]) {
            Ok(word) => word,
            Err(slot) => self.add_new(step, key, slot),
        }
    }

    /// The step with the key of these halves, or else the slot where it belongs.
    fn find(&self, first: u64, second: u64) -> Result<Word, usize> {
        let mut slot = ((first.wrapping_mul(MULTIPLIER) ^ second).wrapping_mul(MULTIPLIER) >> 38) as usize;
        loop {
            slot &= self.slots.len() - 1;
            match self.slots[slot].checked_sub(1) {
                None => return Err(slot),
                Some(number) if self.entries[number as usize].key == [first, second] => {
                    return Ok(Word(number));
                }
                Some(_) => slot += 1,
            }
        }
    }

    #[inline(never)]
    fn add_new(&mut self, step: Step, key: [u64; 2], slot: usize) -> Word {
        let (mut size, mut depth, mut is_complete) = (1u32, 0, !matches!(step, Step::Unknown { .. }));
        let mut include = |entries: &[Entry], operand: Word| {
            let operand = &entries[operand.index()];
            size = size.saturating_add(operand.size);
            depth = depth.max(operand.depth.saturating_add(1));
            is_complete &= operand.is_complete;
        };
        match step {
            Step::Load { low, high, offset } => {
                include(&self.entries, low);
                include(&self.entries, high);
                include(&self.entries, offset);
            }
            Step::Apply { operands, .. } => {
                if let Some(word) = self.fold(&step) {
                    return word;
                }
                operands.iter().for_each(|&operand| include(&self.entries, operand));
            }
            _ => {}
        }
        let value = step.evaluate(self.guest, |word| self.value(word));
        self.insert(Entry { step, key, value, size, depth, is_complete, copy: Cell::new((0, Word(0))) }, slot)
    }

    #[inline(always)]
    fn insert(&mut self, entry: Entry, slot: usize) -> Word {
        let word = Word(self.entries.len() as u32);
        self.entries.push(entry);
        self.slots[slot] = word.0 + 1;
        if 2 * self.entries.len() >= self.slots.len() {
            self.grow();
        }
        word
    }

    #[cold]
    fn grow(&mut self) {
        self.slots = vec![0; 4 * self.slots.len()];
        for (number, entry) in (1..).zip(&self.entries) {
            if let Err(slot) = self.find(entry.key[0], entry.key[1]) {
                self.slots[slot] = number;
            }
        }
    }

    fn fold(&mut self, step: &Step) -> Option<Word> {
        let Step::Apply { op, operands } = step else {
            return None;
        };
        if self.as_constant(operands[0]).is_some()
            && let Some(value) = step.evaluate(self.guest, |word| self.as_constant(word))
        {
            return Some(self.constant(value));
        }
        match (op, &operands[..]) {
            (Op::Select, &[_, accept, reject]) if accept == reject => Some(accept),
            (Op::Select, &[condition, accept, reject]) => {
                Some(if self.as_constant(condition)? != 0 { accept } else { reject })
            }
            (Op::IAdd | Op::Or | Op::Xor, &[x, zero] | &[zero, x]) if self.as_constant(zero) == Some(0) => {
                Some(x)
            }
            _ => None,
        }
    }

    pub fn constant(&mut self, value: u32) -> Word {
        let step = Step::Constant { value };
        let key = step.key();
        self.find(key[0], key[1]).unwrap_or_else(|slot| {
            let copy = Cell::new((0, Word(0)));
            self.insert(
                Entry { step, key, value: Some(value), size: 1, depth: 0, is_complete: true, copy },
                slot,
            )
        })
    }

    pub fn apply(&mut self, op: Op, operands: &[Word]) -> Word {
        self.add(Step::Apply { op, operands: Operands::new(operands) })
    }

    /// A binary operation with a constant on the right.
    pub fn apply_imm(&mut self, op: Op, word: Word, constant: u32) -> Word {
        let constant = match (op, self.as_constant(word)) {
            (Op::IAdd, Some(first)) => return self.constant(first.wrapping_add(constant)),
            _ => self.constant(constant),
        };
        self.apply(op, &[word, constant])
    }

    /// `width` bits, fewer than 32, from bit `first` up.
    pub fn field(&mut self, word: Word, first: u32, width: u32) -> Word {
        let shifted = if first == 0 { word } else { self.apply_imm(Op::Shr, word, first) };
        self.apply_imm(Op::And, shifted, (1 << width) - 1)
    }

    pub fn step(&self, word: Word) -> &Step {
        &self.entries[word.index()].step
    }

    /// The word's value in this guest, if it is known.
    pub fn value(&self, word: Word) -> Option<u32> {
        self.entries[word.index()].value
    }

    /// The word's value in every guest.
    pub fn as_constant(&self, word: Word) -> Option<u32> {
        match self.step(word) {
            Step::Constant { value } => Some(*value),
            _ => None,
        }
    }

    /// Whether the word depends on no [`Step::Unknown`].
    pub fn is_complete(&self, word: Word) -> bool {
        self.entries[word.index()].is_complete
    }

    /// Whether the word is within the limits on size and nesting.
    pub fn fits(&self, word: Word) -> bool {
        let entry = &self.entries[word.index()];
        entry.size <= MAX_STEPS && entry.depth <= MAX_DEPTH
    }

    /// A recipe for words that [fit](Self::fits).
    pub fn export(&self, words: &[Word]) -> Recipe {
        self.exports.set(self.exports.get() + 1);
        let size =
            words.iter().fold(0, |size: u32, word| size.saturating_add(self.entries[word.index()].size));
        let mut steps = Vec::with_capacity(self.entries.len().min(size as usize).min(ROOM / 2));
        let words = words.iter().map(|&word| self.copy(word, &mut steps)).collect();
        Recipe { steps, words }
    }

    #[inline(always)]
    fn copy(&self, word: Word, steps: &mut Vec<Step>) -> Word {
        let entry = &self.entries[word.index()];
        match entry.copy.get() {
            (export, copy) if export == self.exports.get() => copy,
            _ if entry.depth == 0 => self.append(entry, entry.step, steps),
            _ => self.copy_anew(entry, steps),
        }
    }

    fn copy_anew(&self, entry: &Entry, steps: &mut Vec<Step>) -> Word {
        let step = entry.step.map(|operand| self.copy(operand, steps));
        self.append(entry, step, steps)
    }

    #[inline(always)]
    fn append(&self, entry: &Entry, step: Step, steps: &mut Vec<Step>) -> Word {
        let copy = Word(steps.len() as u32);
        entry.copy.set((self.exports.get(), copy));
        steps.push(step);
        copy
    }
}
