//! Descriptors that the running shader picks from a few: by a select, a phi or an index.
//!
//! The search takes the unknown that is defined last, tries each of its outcomes, and repeats until
//! the words are complete. Beside each unknown it adds a twin that picks a candidate's number in
//! the same way. The last of these twins is the selector.

use rustc_hash::FxHashMap;
use shaderlift_ir::recipe::{Step, Word};
use shaderlift_ir::{Builder, Diagnostic, Op, Type, Value};
use smallvec::SmallVec;

use super::trace::Tracer;
use super::window::Values;

/// The most descriptors that one instruction may pick from.
pub const MAX_CANDIDATES: usize = 32;
/// The most states that one search visits, and how deeply they nest.
const MAX_STATES: usize = 512;
const MAX_DEPTH: u32 = 48;
/// The length of a table about which nothing is known.
const ASSUMED_TABLE_LENGTH: u32 = 4;

pub type Words = SmallVec<[Word; 12]>;

#[derive(Clone, Debug)]
pub struct Choice {
    /// The number of the candidate that is meant. It is out of range if an index is.
    pub selector: Value,
    pub candidates: SmallVec<[Words; 1]>,
    /// How many entries a table was taken to have, where the code does not bound its index.
    pub assumed_length: Option<u32>,
    /// Whether paths on which the registers hold no descriptor were taken not to lead here.
    pub skips_leftovers: bool,
}

impl Choice {
    pub(crate) fn of(candidates: SmallVec<[Words; 1]>) -> Self {
        Choice { selector: Value::ZERO, candidates, assumed_length: None, skips_leftovers: false }
    }
}

/// Lowers an access once for each candidate, under the guard that it is meant, and merges the results.
pub fn for_each(
    b: &mut Builder,
    choice: &Choice,
    guard: Value,
    selector: Value,
    mut lower: impl FnMut(&mut Builder, Value, &Words) -> Result<Values, Diagnostic>,
) -> Result<Values, Diagnostic> {
    if let ([only], Value::ZERO) = (&choice.candidates[..], selector) {
        return lower(b, guard, only);
    }
    let mut merged = Values::new();
    for (number, words) in (0..).zip(&choice.candidates) {
        let is_meant = b.ieq_imm(selector, number);
        let guard = b.and(guard, is_meant);
        let values = lower(b, guard, words)?;
        merged.resize(merged.len().max(values.len()), Value::ZERO);
        for (merged, value) in merged.iter_mut().zip(values) {
            *merged = b.select(is_meant, value, *merged);
        }
    }
    Ok(merged)
}

/// Whether a descriptor's values look like one more entry of a table.
pub type IsEntry<'a> = &'a dyn Fn(&[u32]) -> bool;

struct Search<'s, 't, 'g> {
    tracer: &'s mut Tracer<'t, 'g>,
    is_entry: Option<IsEntry<'s>>,
    selectors: FxHashMap<Words, Value>,
    choice: Choice,
    visited: usize,
}

impl Tracer<'_, '_> {
    /// The complete recipes that `values` may be. With `is_entry`, the index of a table need not be bounded.
    pub fn choose(&mut self, values: &[Value], is_entry: Option<IsEntry>) -> Option<Choice> {
        let mut words = Words::new();
        values.iter().for_each(|&value| words.push(self.trace(value)));
        let mut choice = Choice::of(SmallVec::new());
        if words.iter().all(|&word| self.book.is_complete(word)) {
            choice.candidates.push(words);
            return Some(choice);
        }
        let key = (words, is_entry.is_some());
        if let Some(known) = self.choices.get(&key) {
            return known.clone();
        }
        let found = self.search(&key.0, is_entry, choice);
        self.choices.insert(key, found.clone());
        found
    }

    /// For when `choose` fails. LLVM carries a descriptor through masked writes and joins, and in
    /// the lanes and on the paths that never use it, its registers hold whatever they held before.
    pub fn choose_past_leftovers(&mut self, values: &[Value], is_entry: IsEntry) -> Option<Choice> {
        let words: Words = values.iter().map(|&value| self.trace(value)).collect();
        self.search(&words, Some(is_entry), Choice { skips_leftovers: true, ..Choice::of(SmallVec::new()) })
    }

    fn search(&mut self, words: &Words, is_entry: Option<IsEntry>, choice: Choice) -> Option<Choice> {
        let mut search =
            Search { tracer: self, is_entry, selectors: FxHashMap::default(), choice, visited: 0 };
        let selector = search.select(words, 0).filter(|_| !search.choice.candidates.is_empty())?;
        Some(Choice { selector, ..search.choice })
    }
}

impl Search<'_, '_, '_> {
    /// The value that numbers the candidate which `state` turns out to be.
    fn select(&mut self, state: &Words, depth: u32) -> Option<Value> {
        if let Some(&selector) = self.selectors.get(state) {
            return Some(selector);
        }
        if self.choice.skips_leftovers && self.is_leftover(state) {
            return Some(Value::ONES);
        }
        self.visited += 1;
        self.tracer.budget = self.tracer.budget.checked_sub(1)?;
        let fits = state.iter().all(|&word| self.tracer.book.fits(word));
        if depth > MAX_DEPTH || self.visited > MAX_STATES || !fits {
            return None;
        }
        let mut unknowns = Vec::new();
        state.iter().for_each(|&word| self.collect(word, &mut unknowns));
        let selector = match unknowns.iter().copied().max_by_key(|&value| self.tracer.place(value)) {
            Some(last) => self.fork(state, &unknowns, last, depth + 1)?,
            None if self.choice.candidates.len() == MAX_CANDIDATES => return None,
            None => {
                self.choice.candidates.push(state.clone());
                self.tracer.constant(self.choice.candidates.len() as u32 - 1)
            }
        };
        self.selectors.insert(state.clone(), selector);
        Some(selector)
    }

    /// Whether a descriptor's first four words are other work's results. If most were fetched, it is
    /// one that the shader has changed.
    fn is_leftover(&self, state: &Words) -> bool {
        let (mut fetched, mut computed) = (0, 0);
        for &word in state.iter().take(4) {
            match *self.tracer.book.step(word) {
                Step::Load { .. } | Step::UserData { .. } => fetched += 1,
                Step::Unknown { value } => {
                    let op = self.tracer.function.op(Value(value));
                    computed += u32::from(!matches!(op, Op::Select | Op::Phi | Op::ReadFirst));
                }
                _ => computed += u32::from(!self.tracer.book.is_complete(word)),
            }
        }
        computed > 0 && fetched < 2
    }

    fn collect(&self, word: Word, unknowns: &mut Vec<Value>) {
        match self.tracer.book.step(word) {
            _ if self.tracer.book.is_complete(word) => {}
            Step::Unknown { value } if !unknowns.contains(&Value(*value)) => unknowns.push(Value(*value)),
            step => step.operands().iter().for_each(|&operand| self.collect(operand, unknowns)),
        }
    }

    fn fork(&mut self, state: &Words, unknowns: &[Value], last: Value, depth: u32) -> Option<Value> {
        let function = &*self.tracer.function;
        let inst = function.inst(last);
        let alike = |position: usize| -> Vec<Value> {
            let matches = |&value: &Value| {
                function.matches(value, inst.op).is_some_and(|args| args[position] == inst.args[position])
            };
            unknowns.iter().copied().filter(matches).collect()
        };
        match inst.op {
            Op::Select if inst.ty == Type::B32 => {
                let group = alike(0);
                let accept = self.through(state, &group, 1, depth)?;
                let reject = self.through(state, &group, 2, depth)?;
                Some(self.tracer.add_after(last, Op::Select, Type::B32, &[inst.args[0], accept, reject]))
            }
            Op::ReadFirst if !self.is_index(state, last) => {
                let group = alike(1);
                let own = self.through(state, &group, 0, depth)?;
                Some(self.tracer.add_after(last, Op::ReadFirst, Type::B32, &[own, inst.args[1]]))
            }
            Op::Phi if inst.ty == Type::B32 && !self.is_counter(last) => {
                self.merge(state, unknowns, last, depth)
            }
            _ if inst.ty == Type::B32 => self.enumerate(state, last, depth),
            _ => None,
        }
    }

    /// The selector once each unknown of `group` is replaced by its operand at `position`.
    fn through(&mut self, state: &Words, group: &[Value], position: usize, depth: u32) -> Option<Value> {
        let function = &*self.tracer.function;
        let operand = |&value: &Value| match function.op(value) {
            Op::ReadFirst => function.read_if_active(value),
            _ => function.operands(value)[position],
        };
        let operands: Vec<Value> = group.iter().map(operand).collect();
        if operands.iter().all(|&operand| function.op(operand) == Op::Undef) {
            return Some(self.tracer.function.undef(Type::B32));
        }
        let pairs: Vec<(Value, Word)> =
            group.iter().zip(operands).map(|(&value, operand)| (value, self.tracer.trace(operand))).collect();
        let next = self.substitute(state, &pairs);
        self.select(&next, depth)
    }

    fn substitute(&mut self, state: &Words, pairs: &[(Value, Word)]) -> Words {
        state.iter().map(|&word| self.substitute_in(word, pairs)).collect()
    }

    fn substitute_in(&mut self, word: Word, pairs: &[(Value, Word)]) -> Word {
        match *self.tracer.book.step(word) {
            _ if self.tracer.book.is_complete(word) => word,
            Step::Unknown { value } => {
                pairs.iter().find(|pair| pair.0.0 == value).map_or(word, |pair| pair.1)
            }
            step => {
                let step = step.map(|operand| self.substitute_in(operand, pairs));
                self.tracer.book.add(step)
            }
        }
    }

    fn is_counter(&self, phi: Value) -> bool {
        let function = &*self.tracer.function;
        let steps = |&operand: &Value| {
            matches!(function.op(operand), Op::IAdd | Op::ISub) && function.operands(operand).contains(&phi)
        };
        function.operands(phi).iter().any(steps)
    }

    /// The start and the step of a counter, if both are constants.
    fn progression(&self, index: Value) -> Option<(u32, u32)> {
        let function = &*self.tracer.function;
        let (Op::Phi, &[first, second]) = (function.op(index), function.operands(index)) else {
            return None;
        };
        [(first, second), (second, first)].into_iter().find_map(|(start, next)| {
            let [counter, step, _] = function.matches(next, Op::IAdd)?;
            function.word(start).zip(function.word(step)).filter(|_| counter == index)
        })
    }

    fn merge(&mut self, state: &Words, unknowns: &[Value], last: Value, depth: u32) -> Option<Value> {
        let block = self.tracer.place(last).0;
        let mut group = unknowns.to_vec();
        group.retain(|&value| {
            self.tracer.function.op(value) == Op::Phi && self.tracer.place(value).0 == block
        });
        let twin = self.tracer.function.add_phi(block, Type::B32, self.tracer.function.offset(last));
        // A loop that keeps the descriptor comes back to this state.
        self.selectors.insert(state.clone(), twin);
        let edges = 0..self.tracer.function.operands(last).len();
        let operands: Vec<Value> =
            edges.map(|edge| self.through(state, &group, edge, depth)).collect::<Option<_>>()?;
        self.tracer.function.set_list(twin, &operands);
        Some(twin)
    }

    /// Whether an unknown only moves the address that the words are loaded from.
    fn is_index(&self, state: &Words, unknown: Value) -> bool {
        state.iter().all(|&word| self.only_indexes(word, unknown))
    }

    fn only_indexes(&self, word: Word, unknown: Value) -> bool {
        let book = &*self.tracer.book;
        let is_it = |word: Word| *book.step(word) == Step::Unknown { value: unknown.0 };
        match book.step(word) {
            Step::Load { low, high, .. } => !is_it(*low) && !is_it(*high),
            // The bound of a buffer that holds the table.
            Step::Apply { op: Op::Select, operands } => {
                operands[1..].iter().all(|&arm| self.only_indexes(arm, unknown))
            }
            step => {
                !is_it(word) && step.operands().iter().all(|&operand| self.only_indexes(operand, unknown))
            }
        }
    }

    /// Tries each value that an integer may have.
    fn enumerate(&mut self, state: &Words, index: Value, depth: u32) -> Option<Value> {
        let (power, outcomes) = self.tracer.outcomes(index);
        let (start, step) = self.progression(index).unwrap_or((0, 1 << power));
        let nth = |number: u32| start.wrapping_add(step.wrapping_mul(number));
        let entry = |search: &mut Self, number: u32| {
            let value = search.tracer.book.constant(nth(number));
            search.substitute(state, &[(index, value)])
        };
        let length = if outcomes <= MAX_CANDIDATES as u64 && (start, step) == (0, 1 << power) {
            outcomes as u32
        } else {
            let is_entry = self.is_entry.filter(|_| self.is_index(state, index))?;
            let length = match self.tracer.table_length {
                Some(length) => length,
                None if self.tracer.book.guest.regions().is_empty() => ASSUMED_TABLE_LENGTH,
                None => (0..=MAX_CANDIDATES as u32).find(|&number| {
                    let words = entry(self, number);
                    let values: Option<Vec<u32>> =
                        words.iter().map(|&word| self.tracer.book.value(word)).collect();
                    !values.is_some_and(|values| is_entry(&values))
                })?,
            };
            self.choice.assumed_length = Some(length);
            (length != 0).then_some(length)?
        };
        let mut selector = Value::ONES;
        for number in 0..length {
            let next = entry(self, number);
            let (chosen, value) = (self.select(&next, depth)?, self.tracer.constant(nth(number)));
            let matches = self.tracer.add_after(index, Op::IEq, Type::Bool, &[index, value]);
            selector = self.tracer.add_after(index, Op::Select, Type::B32, &[matches, chosen, selector]);
        }
        Some(selector)
    }
}
