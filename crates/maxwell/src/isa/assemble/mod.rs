//! An assembler for tests and stand-in stages. It searches the tables for a word that says what the text says.
//!
//! It reads what the disassembler prints, and also labels, decimal numbers and default suffixes.

mod operand;

use super::field::{Bits, Form, Row, Suffix, bits};
use super::slot::{GUARD, register_at};
use super::{decode, tables};

/// A scheduling word that waits for nothing.
const SCHEDULE: u64 = 0x001f_bc00_fde0_07ef;
const NOP: u64 = 0x50b0_0000_0007_0f00;

/// Bits that choose between kinds of operand, and that no field holds.
const SELECTORS: [u64; 8] = [1 << 5, 1 << 28, 1 << 29, 1 << 42, 1 << 43, 1 << 44, 1 << 50, 1 << 51];
/// An unused register or predicate must sometimes be RZ or PT.
const FILLERS: [u64; 3] = [0, register_at(8).place(255), bits(39, 3).place(7)];

/// Assembles instructions, separated by semicolons or lines, into whole groups of four words.
/// The error names the first instruction that has no encoding.
pub fn assemble(text: &str) -> Result<Vec<u64>, String> {
    let offset_of = |index: usize| (index / 3 * 32 + index % 3 * 8 + 8) as u32;
    let (mut labels, mut statements) = (Vec::new(), Vec::new());
    for mut statement in text.split([';', '\n']) {
        while let Some((label, rest)) = statement.split_once(':') {
            labels.push((label.trim(), offset_of(statements.len())));
            statement = rest;
        }
        statements.extend(Some(statement.trim()).filter(|statement| !statement.is_empty()));
    }
    let mut words = Vec::new();
    for (index, statement) in statements.iter().enumerate() {
        if index % 3 == 0 {
            words.push(SCHEDULE);
        }
        let word = instruction(statement, offset_of(index), &labels);
        words.push(word.ok_or_else(|| format!("`{statement}` has no encoding"))?);
    }
    words.resize(words.len().next_multiple_of(4), NOP);
    Ok(words)
}

fn instruction(text: &str, offset: u32, labels: &[(&str, u32)]) -> Option<u64> {
    let (guard, text) = match text.strip_prefix('@') {
        Some(guarded) => guarded.split_once(' ')?,
        None => ("PT", text),
    };
    let (mnemonic, operands) = text.trim().split_once(' ').unwrap_or((text.trim(), ""));
    let (name, suffixes) = mnemonic.split_at(mnemonic.find('.').unwrap_or(mnemonic.len()));
    let operands: Vec<&str> =
        operands.split(',').map(str::trim).filter(|operand| !operand.is_empty()).collect();
    let rows = tables::rows().filter(|row| name.strip_prefix(row.opcode.name()) == Some(row.ending));
    rows.flat_map(|row| row.forms.iter().map(move |&form| (row, form))).find_map(|(row, form)| {
        let (value, mask) = row.pattern(form);
        let mut start =
            Partial { word: u64::from(value) << 48, known: u64::from(mask) << 48, ..Partial::default() };
        if row.guarded {
            start = start.with(bits(GUARD, 4), operand::predicate(guard)?)?;
        } else if guard != "PT" {
            return None;
        }
        Search { row, form, offset, labels, operands: &operands }.suffixes(start, 0, suffixes)
    })
}

/// A word of which some bits are decided.
#[derive(Clone, Copy, Default)]
struct Partial {
    word: u64,
    known: u64,
    /// A bit for each suffix of the row that the text has, and for each operand.
    written_suffixes: u32,
    present_operands: u32,
}

impl Partial {
    /// Sets a field, unless the value does not fit or contradicts what is decided.
    fn with(self, bits: Bits, value: u32) -> Option<Self> {
        let (placed, mask) = (bits.place(value), bits.place(u32::MAX));
        let agrees = bits.of(placed) == value && (self.word ^ placed) & mask & self.known == 0;
        agrees.then_some(Self { word: self.word | placed, known: self.known | mask, ..self })
    }
}

struct Search<'a> {
    row: &'static Row,
    form: Form,
    offset: u32,
    labels: &'a [(&'a str, u32)],
    operands: &'a [&'a str],
}

impl Search<'_> {
    fn suffixes(&self, partial: Partial, index: usize, text: &str) -> Option<u64> {
        let Some(suffix) = self.row.suffixes.get(index) else {
            return text.is_empty().then(|| self.operands(partial, 0, self.operands))?;
        };
        let meanings =
            || (0..1 << suffix.bits.width()).filter_map(|value| Some((value, suffix.meaning(value)?)));
        let written = meanings().filter(|(_, setting)| !setting.is_blank()).find_map(|(value, setting)| {
            let rest = text
                .strip_prefix(&format!(".{setting}"))
                .filter(|rest| rest.is_empty() || rest.starts_with('.'))?;
            let partial = Partial { written_suffixes: partial.written_suffixes | 1 << index, ..partial };
            self.suffixes(partial.with(suffix.bits, value)?, index + 1, rest)
        });
        let implied = || {
            meanings()
                .filter(|&(value, setting)| {
                    setting.is_blank() || suffix.default == Some(value) || suffix.silent.is_some()
                })
                .find_map(|(value, _)| self.suffixes(partial.with(suffix.bits, value)?, index + 1, text))
        };
        written.or_else(implied).or_else(|| suffix.when.and_then(|_| self.suffixes(partial, index + 1, text)))
    }

    fn operands(&self, partial: Partial, index: usize, texts: &[&str]) -> Option<u64> {
        let Some(slot) = self.row.operands.get(index) else {
            return texts.is_empty().then(|| self.finish(partial))?;
        };
        let present = Partial { present_operands: partial.present_operands | 1 << index, ..partial };
        // Some operands have commas in them.
        let written = (1..=texts.len()).find_map(|count| {
            self.operand(present, &slot.kind, &texts[..count].join(","), &|partial| {
                self.operands(partial, index + 1, &texts[count..])
            })
        });
        let implied = || {
            let go_on = |partial| self.operands(partial, index + 1, texts);
            slot.optional
                .then(|| self.operand(present, &slot.kind, operand::implied(&slot.kind, self.form), &go_on))?
        };
        written.or_else(implied).or_else(|| slot.when.and_then(|_| self.operands(partial, index + 1, texts)))
    }

    /// Sets the bits that no field decided, so that the word has just the fields that were read.
    fn finish(&self, partial: Partial) -> Option<u64> {
        let mut words = FILLERS.map(|filler| partial.word | filler & !partial.known).to_vec();
        for selector in SELECTORS.into_iter().filter(|selector| selector & partial.known == 0) {
            words.extend(words.clone().into_iter().map(|word| word | selector));
        }
        words.into_iter().find(|&word| {
            let agrees = |(index, suffix): (usize, &Suffix)| {
                if partial.written_suffixes >> index & 1 != 0 {
                    suffix.exists(word)
                } else {
                    suffix.shown(word).is_none()
                }
            };
            let is_present = |index: usize| partial.present_operands >> index & 1 != 0;
            self.row.operands.iter().enumerate().all(|(index, slot)| slot.exists(word) == is_present(index))
                && self.row.suffixes.iter().enumerate().all(agrees)
                && decode(word, self.offset).is_ok()
        })
    }
}
