//! Collects the steps of one shader's recipes.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::{MAX_STEPS, Operands, Recipe, Step, Word};
use crate::Op;
use crate::guest::Guest;

/// How deeply steps nest, at most.
const MAX_DEPTH: u32 = 64;

/// The steps that a usual shader takes.
const ROOM: usize = 112;

struct Entry {
    step: Step,
    value: Option<u32>,
    size: u32,
    depth: u32,
    is_complete: bool,
}

/// The steps of one shader's recipes. Equal steps are one [`Word`].
pub struct Cookbook<'a> {
    pub guest: &'a Guest<'a>,
    entries: Vec<Entry>,
    numbers: FxHashMap<u128, Word>,
    /// Room for [`Cookbook::export`] to work in.
    copies: RefCell<Copies>,
}

impl<'a> Cookbook<'a> {
    pub fn new(guest: &'a Guest<'a>) -> Self {
        Cookbook {
            guest,
            entries: Vec::with_capacity(ROOM),
            numbers: FxHashMap::with_capacity_and_hasher(ROOM, Default::default()),
            copies: RefCell::default(),
        }
    }

    /// Adds a step, or a simpler one that equals it.
    pub fn add(&mut self, step: Step) -> Word {
        let key = step.key();
        self.numbers.get(&key).copied().unwrap_or_else(|| self.add_new(step, key))
    }

    #[inline(never)]
    fn add_new(&mut self, step: Step, key: u128) -> Word {
        if let Some(word) = self.fold(&step) {
            return word;
        }
        let is_complete = !matches!(step, Step::Unknown { .. });
        let value = step.evaluate(self.guest, |word| self.value(word));
        let operands = step.operands();
        let mut entry = Entry { step, value, size: 1, depth: 0, is_complete };
        for operand in operands.iter() {
            let operand = &self.entries[operand.index()];
            entry.size = entry.size.saturating_add(operand.size);
            entry.depth = entry.depth.max(operand.depth + 1);
            entry.is_complete &= operand.is_complete;
        }
        let word = Word(self.entries.len() as u32);
        self.entries.push(entry);
        self.numbers.insert(key, word);
        word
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
        self.add(Step::Constant { value })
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
        let copies = &mut *self.copies.borrow_mut();
        copies.places.resize(self.entries.len(), (0, Word(0)));
        copies.stamp += 1;
        let size =
            words.iter().fold(0, |size: u32, word| size.saturating_add(self.entries[word.index()].size));
        let mut steps = Vec::with_capacity(self.entries.len().min(size as usize).min(ROOM));
        let words = words.iter().map(|&word| self.copy(word, &mut steps, copies)).collect();
        Recipe { steps, words }
    }

    #[inline(always)]
    fn copy(&self, word: Word, steps: &mut Vec<Step>, copies: &mut Copies) -> Word {
        match copies.places[word.index()] {
            (stamp, copy) if stamp == copies.stamp => copy,
            _ => self.copy_anew(word, steps, copies),
        }
    }

    fn copy_anew(&self, word: Word, steps: &mut Vec<Step>, copies: &mut Copies) -> Word {
        let step = self.step(word).map(|operand| self.copy(operand, steps, copies));
        let copy = Word(steps.len() as u32);
        copies.places[word.index()] = (copies.stamp, copy);
        steps.push(step);
        copy
    }
}

/// Where each word is in the recipe being exported, if it has that recipe's stamp.
#[derive(Default)]
struct Copies {
    places: Vec<(u32, Word)>,
    stamp: u32,
}
