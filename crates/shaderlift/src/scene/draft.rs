//! Guest state that is made up backwards: from the value that a recipe should give, to the user data
//! and the memory that make it do so. A word that has a value keeps it.

use std::collections::{BTreeMap, BTreeSet};

use shaderlift_input::{GuestMemory, Region};
use shaderlift_ir::guest::{self, Guest};
use shaderlift_ir::recipe::{Recipe, Step, Word};
use shaderlift_ir::{Code, Diagnostic, Op, Type, eval};

/// The high half of every address, unless the code has its own. Low halves never repeat.
pub(super) const HIGH: u32 = 0x80;
const CONSTANT_BUFFER_BYTES: u32 = 1 << 16;
/// How far a table reaches past each word that is read, since instructions load more than is used.
const TABLE_BYTES: u64 = 1 << 12;
/// Keeps allocations apart: a pointer's binding runs to the first gap.
const GAP: u64 = 1 << 16;
const MAX_BYTES: u64 = 256 << 20;

/// What one shader starts with.
#[derive(Clone, Debug, Default)]
pub(super) struct Launch {
    /// Its place among the capture's shaders.
    pub shader: usize,
    pub user_data: BTreeMap<u16, u32>,
    pub code_address: Option<u64>,
    /// The address and the size of each constant buffer.
    pub slots: BTreeMap<u8, (u64, u32)>,
}

impl Launch {
    pub fn of(shader: usize, guest: &Guest) -> Self {
        Launch {
            shader,
            user_data: (0..)
                .zip(&guest.user_data)
                .filter_map(|(index, &word)| Some((index, word?)))
                .collect(),
            code_address: guest.code_address,
            slots: (0..).zip(&guest.constant_buffers).filter_map(|(slot, &it)| Some((slot, it?))).collect(),
        }
    }

    /// User data that has no value is zero, as in a capture.
    pub fn guest<'m>(&self, memory: &'m GuestMemory) -> Guest<'m> {
        let words = self.user_data.keys().last().map_or(0, |last| last + 1).max(34);
        let user_data = (0..words).map(|index| Some(self.user_data.get(&index).copied().unwrap_or(0)));
        let regions = memory.regions().iter().map(|region| guest::Region {
            address: region.address,
            size: region.bytes.len() as u64,
            data: &region.bytes,
            file: region.file.as_deref(),
        });
        let mut guest = Guest::new(user_data.collect(), self.code_address, regions.collect());
        guest.constant_buffers = (0..32).map(|slot| self.slots.get(&slot).copied()).collect();
        guest
    }
}

/// What some memory is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Purpose {
    /// It stays zeros, and needs no file.
    Spare,
    Input,
    Output,
}

struct Span {
    address: u64,
    size: u64,
    name: String,
    purpose: Purpose,
}

#[derive(Default)]
pub(super) struct Draft {
    spans: Vec<Span>,
    /// Runs of words that are given, by address.
    code: Vec<(u64, Vec<u32>)>,
    words: BTreeMap<u64, u32>,
    allocated: u64,
}

impl Draft {
    /// An address that nothing else has.
    pub fn allocate(&mut self, size: u64) -> u64 {
        let low = (1 << 24) + self.allocated;
        self.allocated += size.min(MAX_BYTES).next_multiple_of(GAP) + GAP;
        guest::address(low as u32, HIGH)
    }

    /// Makes sure that memory exists. What overlaps becomes one region.
    pub fn cover(&mut self, address: u64, size: u64, name: &str, purpose: Purpose) {
        self.spans.push(Span { address, size, name: name.into(), purpose });
    }

    pub fn add_code(&mut self, name: &str, words: Vec<u32>) -> u64 {
        let size = 4 * words.len() as u64;
        let address = self.allocate(size);
        self.cover(address, size, name, Purpose::Input);
        self.code.push((address, words));
        address
    }

    /// Gives a slot a constant buffer, unless it has one.
    pub fn bind_slot(&mut self, launch: &mut Launch, slot: u8) {
        launch.slots.entry(slot).or_insert_with(|| {
            let address = self.allocate(CONSTANT_BUFFER_BYTES.into());
            self.cover(address, CONSTANT_BUFFER_BYTES.into(), &format!("c{slot}"), Purpose::Input);
            (address, CONSTANT_BUFFER_BYTES)
        });
    }

    fn set(&mut self, address: u64, value: u32) {
        self.words.entry(address).or_insert(value);
    }

    fn word(&self, address: u64) -> Option<u32> {
        let in_code = |(start, words): &(u64, Vec<u32>)| {
            words.get(usize::try_from(address.checked_sub(*start)? / 4).ok()?).copied()
        };
        self.code.iter().find_map(in_code).or_else(|| self.words.get(&address).copied())
    }

    pub fn into_memory(mut self) -> Result<GuestMemory, Diagnostic> {
        self.spans.sort_by_key(|span| (span.address, std::cmp::Reverse(span.purpose)));
        let mut merged: Vec<Span> = Vec::new();
        for span in self.spans {
            match merged.last_mut().filter(|last| span.address < last.address + last.size) {
                Some(last) => {
                    last.size = last.size.max(span.address + span.size - last.address);
                    last.purpose = last.purpose.max(span.purpose);
                }
                None => merged.push(span),
            }
        }
        if merged.iter().map(|span| span.size).sum::<u64>() > MAX_BYTES {
            let message = format!("the stand-in buffers and images take more than {} MiB", MAX_BYTES >> 20);
            return Err(Diagnostic::error(Code::LimitExceeded, message).help("choose a smaller size"));
        }
        let mut taken = BTreeSet::new();
        let region = |Span { address, size, name, purpose }| {
            let name = unique(&mut taken, &name);
            let file = (purpose != Purpose::Spare).then(|| format!("{name}.bin"));
            let output = (purpose == Purpose::Output).then_some(name);
            Region { address, bytes: vec![0; size as usize], file, output }
        };
        let mut memory = GuestMemory::new(merged.into_iter().map(region).collect())?;
        let code = self.code.into_iter().flat_map(|(start, words)| (start..).step_by(4).zip(words));
        for (address, word) in code.chain(self.words) {
            store(&mut memory, address, word);
        }
        Ok(memory)
    }
}

/// A name that suits a file, and is not yet taken.
fn unique(taken: &mut BTreeSet<String>, name: &str) -> String {
    let stem = name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_', "-");
    let mut names = (1..).map(|number| if number == 1 { stem.clone() } else { format!("{stem}-{number}") });
    names.find(|name| taken.insert(name.to_ascii_lowercase())).expect("the numbers have no end")
}

/// Writes a word, if there is memory for it.
pub(super) fn store(memory: &mut GuestMemory, address: u64, word: u32) {
    if let Some(place) = memory.tail_mut(address).and_then(<[u8]>::first_chunk_mut) {
        *place = word.to_le_bytes();
    }
}

/// Works on one recipe. Its limits on size and depth bound the recursion here.
pub(super) struct Solver<'a> {
    pub draft: &'a mut Draft,
    pub launch: &'a mut Launch,
    pub recipe: &'a Recipe,
}

impl Solver<'_> {
    /// Gives the recipe's first words these values where it can, and returns what they then are.
    pub fn want_all(&mut self, values: &[u32]) -> Vec<u32> {
        let words = self.recipe.words.iter().zip(values);
        words.map(|(&word, &value)| self.want(word, value)).collect()
    }

    /// Points two words at new memory, unless they point somewhere already. `flags` go in the second.
    pub fn point(&mut self, [low, high]: [Word; 2], size: u64, flags: u32) -> u64 {
        let low = self.value(low).unwrap_or_else(|| {
            let address = self.draft.allocate(size);
            self.want(low, address as u32)
        });
        guest::address(low, self.want(high, HIGH | flags))
    }

    /// Makes sure that a word can be read, and leaves its value open.
    pub fn reach(&mut self, word: Word) {
        match &self.recipe.steps[word.index()] {
            &Step::Load { low, high, offset } => _ = self.locate(low, high, offset),
            Step::Apply { op: Op::Select, operands } => {
                operands[1..].iter().for_each(|&choice| self.reach(choice));
                self.want(operands[0], 1);
            }
            step => step.operands().iter().copied().for_each(|operand| self.reach(operand)),
        }
    }

    fn value(&self, word: Word) -> Option<u32> {
        match &self.recipe.steps[word.index()] {
            Step::Constant { value } => Some(*value),
            Step::UserData { index } => self.launch.user_data.get(index).copied(),
            Step::CodeAddress { high } => Some((self.launch.code_address? >> (32 * u32::from(*high))) as u32),
            Step::ConstantBuffer { slot, field } => {
                let &(address, size) = self.launch.slots.get(slot)?;
                [address as u32, (address >> 32) as u32, size].get(usize::from(*field)).copied()
            }
            &Step::Load { low, high, offset } => {
                let base = guest::address(self.value(low)?, self.value(high)?);
                self.draft.word(displace(base, self.value(offset)?))
            }
            Step::Apply { op: Op::Select, operands } => {
                self.value(operands[if self.value(operands[0])? != 0 { 1 } else { 2 }])
            }
            Step::Apply { op, operands } => {
                let mut bits = [0; 3];
                for (slot, &operand) in bits.iter_mut().zip(operands.iter()) {
                    *slot = self.value(operand)?.into();
                }
                Some(eval::apply(*op, Type::B32, bits)? as u32)
            }
            Step::Unknown { .. } => None,
        }
    }

    /// Gives a word this value where it can, and returns what it then is.
    pub fn want(&mut self, word: Word, value: u32) -> u32 {
        if let Some(known) = self.value(word) {
            return known;
        }
        match &self.recipe.steps[word.index()] {
            Step::UserData { index } => _ = self.launch.user_data.insert(*index, value),
            Step::ConstantBuffer { slot, .. } => self.draft.bind_slot(self.launch, *slot),
            &Step::Load { low, high, offset } => {
                let address = self.locate(low, high, offset);
                self.draft.set(address, value);
            }
            Step::Apply { op, operands } => self.want_result(*op, operands, value),
            _ => {}
        }
        self.value(word).unwrap_or(0)
    }

    fn want_result(&mut self, op: Op, operands: &[Word], value: u32) {
        match (op, operands) {
            (Op::Select, &[condition, accept, reject]) => {
                // A bounds check depends on the pointer that the load is about to get.
                self.reach(accept);
                let chosen = if self.want(condition, 1) != 0 { accept } else { reject };
                self.want(chosen, value);
            }
            (Op::ULt, &[offset, size]) => {
                self.want(offset, 0);
                self.want(size, value * TABLE_BYTES as u32);
            }
            (_, &[x, y]) => {
                // Of a base and a scaled index, the index is zero.
                let is_scaled =
                    matches!(self.recipe.steps[x.index()], Step::Apply { op: Op::Shl | Op::IMul, .. });
                let leads_with_y = self.value(x).is_some() || is_scaled && self.value(y).is_none();
                let (main, other) = if leads_with_y { (y, x) } else { (x, y) };
                let other = self.want(other, 0);
                let inverse = match op {
                    Op::IAdd => value.wrapping_sub(other),
                    Op::IMul => value / other.max(1),
                    Op::Shl => value.wrapping_shr(other),
                    Op::Shr | Op::Sar => value.wrapping_shl(other),
                    _ => value,
                };
                self.want(main, inverse);
            }
            _ => {
                for &operand in operands {
                    self.want(operand, value);
                }
            }
        }
    }

    /// The address that a load reads, in a table that exists.
    fn locate(&mut self, low: Word, high: Word, offset: Word) -> u64 {
        let table = self.point([low, high], GAP, 0);
        let address = displace(table, self.want(offset, 0));
        let start = if address.wrapping_sub(table) < GAP { table } else { address };
        if self.launch.slots.values().all(|slot| slot.0 != start) {
            self.draft.cover(start, address - start + TABLE_BYTES, "table", Purpose::Input);
        }
        address
    }
}

/// The address of the word that [`Step::Load`] reads.
pub(super) fn displace(base: u64, offset: u32) -> u64 {
    base.wrapping_add_signed((offset as i32).into()) & guest::ADDRESS_MASK & !3
}
