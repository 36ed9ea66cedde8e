//! Finds the parts of a tree that stand for each machine instruction.
//!
//! Most instructions have values with their offset. A move, a constant, a modifier or the load of a
//! descriptor has none, so the lifter's trace is followed to the instructions that read what it
//! wrote. A write of the mask of active lanes stands for the branches and selects that it controls.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashSet;
use shaderlift_ir::trace::{Reader, Subject, Trace};
use shaderlift_ir::{NO_OFFSET, Op, Value};

use super::values::{MAX_SEARCHED, Values};

/// The most instructions that one is said to be folded into, which keeps the time linear.
const MAX_READERS: usize = 48;

/// What stands for one instruction.
#[derive(Default)]
pub(super) struct Found {
    pub subjects: Vec<Subject>,
    /// Whether some of them are its own.
    pub is_kept: bool,
    pub writes_mask: bool,
    pub writes_data: bool,
}

/// `branches` has the condition and the offset of each branch that the tree was made from.
/// `has_code` says whether something is in the output.
pub(super) fn find(
    values: &Values,
    branches: &[(Value, u32)],
    has_code: impl Fn(Subject) -> bool,
) -> BTreeMap<u32, Found> {
    let mut found = BTreeMap::<u32, Found>::new();
    let own = values.in_order.iter().map(|&value| (values.function.offset(value), Subject::Value(value)));
    let tests = branches
        .iter()
        .flat_map(|&(condition, offset)| values.tests_of(condition).map(move |test| (offset, test)));
    for (offset, subject) in
        own.chain(tests).filter(|&(offset, subject)| offset != NO_OFFSET && has_code(subject))
    {
        let entry = found.entry(offset).or_default();
        entry.subjects.push(subject);
        entry.is_kept = true;
    }
    if let Some(trace) = &values.function.trace {
        let mut folding = Folding::new(values, trace, found);
        folding.place_masks(&has_code);
        folding.place_data(&has_code);
        return folding.found;
    }
    found
}

struct Folding<'a> {
    values: &'a Values<'a>,
    trace: &'a Trace,
    found: BTreeMap<u32, Found>,
    /// The definitions that each join or instruction reads.
    sources: BTreeMap<Reader, Vec<u32>>,
    /// Whether each definition is of the mask. A join is if what it joins is.
    is_mask: Vec<bool>,
}

impl<'a> Folding<'a> {
    fn new(values: &'a Values<'a>, trace: &'a Trace, mut found: BTreeMap<u32, Found>) -> Self {
        let mut sources = BTreeMap::<Reader, Vec<u32>>::new();
        for &(definition, reader) in &trace.reads {
            sources.entry(reader).or_default().push(definition);
        }
        let mut is_mask: Vec<bool> = trace.definitions.iter().map(|definition| definition.is_mask).collect();
        let mut pending: Vec<u32> =
            (0..is_mask.len() as u32).filter(|&index| is_mask[index as usize]).collect();
        while let Some(definition) = pending.pop() {
            for reader in readers(trace, definition) {
                if let Reader::Join(join) = reader
                    && !std::mem::replace(&mut is_mask[join as usize], true)
                {
                    pending.push(join);
                }
            }
        }
        for definition in trace.definitions.iter().filter(|definition| definition.offset != NO_OFFSET) {
            let entry = found.entry(definition.offset).or_default();
            *(if definition.is_mask { &mut entry.writes_mask } else { &mut entry.writes_data }) = true;
        }
        Self { values, trace, found, sources, is_mask }
    }

    fn subjects(&self, offset: u32) -> &[Subject] {
        self.found.get(&offset).map_or(&[], |found| &found.subjects)
    }

    /// Carries each reader in `seeds` back from a definition to all that it comes from: through joins,
    /// and for data through the instructions that have no code. With `keeps_older`, it also goes
    /// through a partial write to what the other lanes keep.
    fn spread<T: Copy + PartialEq>(
        &self,
        seeds: impl Iterator<Item = (u32, T)>,
        keeps_older: bool,
    ) -> Vec<Vec<T>> {
        let mut reached: Vec<Vec<T>> = vec![Vec::new(); self.trace.definitions.len()];
        let mut pending: VecDeque<(u32, T)> = seeds.collect();
        while let Some((index, reader)) = pending.pop_front() {
            let (known, is_mask) = (&mut reached[index as usize], self.is_mask[index as usize]);
            if known.len() == MAX_READERS || known.contains(&reader) {
                continue;
            }
            known.push(reader);
            let offset = self.trace.definitions[index as usize].offset;
            let older =
                self.sources.get(&Reader::Merge(offset)).filter(|_| keeps_older && offset != NO_OFFSET);
            pending.extend(older.into_iter().flatten().map(|&source| (source, reader)));
            let through = match offset {
                NO_OFFSET => Reader::Join(index),
                offset if !is_mask && self.subjects(offset).is_empty() => Reader::Instruction(offset),
                _ => continue,
            };
            let sources = self.sources.get(&through).into_iter().flatten();
            pending.extend(
                sources
                    .filter(|&&source| self.is_mask[source as usize] == is_mask)
                    .map(|&source| (source, reader)),
            );
        }
        reached
    }

    fn place_masks(&mut self, has_code: &impl Fn(Subject) -> bool) {
        let (values, mut seeds) = (self.values, Vec::new());
        for &(definition, reader) in self.trace.reads.iter().filter(|read| self.is_mask[read.0 as usize]) {
            let Reader::Instruction(offset) = reader else { continue };
            let merges = self.sources.contains_key(&Reader::Merge(offset));
            for &subject in self.subjects(offset) {
                let controlled = match subject {
                    Subject::Value(value) if merges && values.function.op(value) == Op::Select => {
                        Some((subject, NO_OFFSET))
                    }
                    Subject::Value(value) => {
                        values.arms.get(&value).map(|arm| (Subject::Test(arm.condition), arm.first_effect))
                    }
                    Subject::Test(_) => Some((subject, NO_OFFSET)),
                };
                seeds.extend(controlled.map(|controlled| (definition, controlled)));
            }
        }
        for (definition, controlled) in
            self.trace.definitions.iter().zip(self.spread(seeds.into_iter(), false))
        {
            // A branch that was already open is not this instruction's, which only returns to it.
            let opened = controlled
                .into_iter()
                .filter(|&(subject, start)| start > definition.offset && has_code(subject));
            for (subject, _) in opened {
                self.found.entry(definition.offset).or_default().subjects.push(subject);
            }
        }
    }

    fn place_data(&mut self, has_code: &impl Fn(Subject) -> bool) {
        let (values, trace) = (self.values, self.trace);
        let has_select =
            |offset| values.at(offset).iter().any(|&value| values.function.op(value) == Op::Select);
        let seeds = trace.reads.iter().filter(|read| !self.is_mask[read.0 as usize]).filter_map(
            |&(definition, reader)| match reader {
                Reader::Instruction(offset) if offset == NO_OFFSET || !self.subjects(offset).is_empty() => {
                    Some((definition, offset))
                }
                Reader::Merge(offset) if has_select(offset) => Some((definition, offset)),
                _ => None,
            },
        );
        let [mut reached, further] = [false, true].map(|keeps_older| self.spread(seeds.clone(), keeps_older));
        // What a partial write keeps in the other lanes goes on to that write's readers.
        for (index, definition) in
            trace.definitions.iter().enumerate().rev().filter(|(_, it)| it.offset != NO_OFFSET)
        {
            for &older in self.sources.get(&Reader::Merge(definition.offset)).into_iter().flatten() {
                if readers(trace, older).all(|reader| matches!(reader, Reader::Merge(_)))
                    && reached[older as usize].is_empty()
                {
                    reached[older as usize] = reached[index].clone();
                }
            }
        }
        let mut additions = Vec::new();
        for ((definition, readers), further) in trace.definitions.iter().zip(reached).zip(further) {
            let Some(value) = definition.value.filter(|_| definition.offset != NO_OFFSET) else { continue };
            let is_placed = !self.subjects(definition.offset).is_empty();
            if is_placed && values.function.op(value) != Op::Const {
                continue;
            }
            let mut added = FxHashSet::default();
            // A register's older contents are mostly dead, so those readers must show that they have the value.
            let further =
                further.into_iter().filter(|reader| !readers.contains(reader)).map(|reader| (reader, true));
            for (reader, must_be_operand) in readers.iter().map(|&reader| (reader, is_placed)).chain(further)
            {
                let subjects = self.holders(value, reader, must_be_operand).into_iter();
                let new = subjects.filter(|&subject| has_code(subject) && added.insert(subject));
                additions.extend(new.map(|subject| (definition.offset, subject)));
            }
        }
        for (offset, subject) in additions {
            self.found.entry(offset).or_default().subjects.push(subject);
        }
    }

    /// The code of a reader in which `value` ended up: what has it as an operand, or else all of it.
    fn holders(&self, value: Value, reader: u32, must_be_operand: bool) -> Vec<Subject> {
        let values = self.values;
        let users = match reader {
            NO_OFFSET => {
                values.loose_users.get(&value).into_iter().flatten().copied().take(MAX_READERS).collect()
            }
            _ => values.users_behind(values.at(reader), value),
        };
        match users.is_empty() && !must_be_operand {
            true if reader == NO_OFFSET => values.tests_of(value).collect(),
            true => self.subjects(reader).iter().copied().take(MAX_SEARCHED).collect(),
            false => users.into_iter().map(Subject::Value).collect(),
        }
    }
}

fn readers(trace: &Trace, definition: u32) -> impl Iterator<Item = Reader> {
    let reads = &trace.reads[trace.reads.partition_point(|read| read.0 < definition)..];
    reads.iter().take_while(move |read| read.0 == definition).map(|read| read.1)
}
