//! The state that binds one shader's resources, and the parameters that it passes at run time.

use rustc_hash::{FxHashMap, FxHashSet};
use shaderlift_input::{Facts, Finding};
use shaderlift_ir::guest::Guest;
use shaderlift_ir::origin::{Origin, Source};
use shaderlift_ir::recipe::{Cookbook, Word};
use shaderlift_ir::{
    Block, Builder, Capabilities, Code, Diagnostic, Function, Interface, NO_OFFSET, ResourceKind, Stage,
    Value,
};

use crate::choice::{Choice, MAX_CANDIDATES};
use crate::heap::{Found, Heap};
use crate::pointer::Pointer;
use crate::pool::MAX_UNIFORM_WORDS;
use crate::trace::{Loaded, Tracer};
use crate::window::Spot;

/// The fact that bounds a table of descriptors.
pub const TABLE_LENGTH: &str = "table-length";
/// The most resources of a shader, whatever its target allows.
const MAX_RESOURCES: usize = 4096;

/// What the lowering of every kind of access shares.
pub struct Resolver<'r> {
    pub book: Cookbook<'r>,
    pub interface: &'r mut Interface,
    pub capabilities: &'r Capabilities,
    pub stage: Stage,
    pub facts: &'r mut Facts,
    diagnostics: &'r mut Vec<Diagnostic>,
    reported: FxHashSet<String>,
    assumed: FxHashSet<String>,
    /// The machine offset of the access at hand.
    pub offset: u32,
    parameter_resource: Option<u16>,
    parameters: Vec<Word>,
    /// Each parameter's number, and its latest load.
    slots: FxHashMap<Word, (u32, Block, Value)>,
    /// Where each buffer of the heap starts, by its address.
    starts: FxHashMap<[Word; 2], Found>,
}

impl<'r> Resolver<'r> {
    pub fn new(
        stage: Stage,
        interface: &'r mut Interface,
        guest: &'r Guest<'r>,
        capabilities: &'r Capabilities,
        facts: &'r mut Facts,
        diagnostics: &'r mut Vec<Diagnostic>,
    ) -> Self {
        Resolver {
            book: Cookbook::new(guest),
            interface,
            capabilities,
            stage,
            facts,
            diagnostics,
            reported: FxHashSet::default(),
            assumed: FxHashSet::default(),
            offset: NO_OFFSET,
            parameter_resource: None,
            parameters: Vec::new(),
            slots: FxHashMap::default(),
            starts: FxHashMap::default(),
        }
    }

    pub fn tracer<'t>(
        &'t mut self,
        function: &'t mut Function,
        loaded: Loaded,
    ) -> Result<Tracer<'t, 'r>, Diagnostic> {
        let table_length: Option<u32> = self.facts.overruled(TABLE_LENGTH)?;
        if let Some(length) = table_length.filter(|&length| !(1..=MAX_CANDIDATES as u32).contains(&length)) {
            let wanted = format!("from 1 to {MAX_CANDIDATES}");
            return Err(Facts::invalid(TABLE_LENGTH, &length.to_string(), &wanted));
        }
        let mut tracer = Tracer::new(function, &mut self.book, self.interface.workgroup_size, loaded);
        tracer.table_length = table_length;
        Ok(tracer)
    }

    /// Refuses a shader whose resources could no longer be numbered.
    pub fn require_room(&self) -> Result<(), Diagnostic> {
        if self.interface.resources.len() > MAX_RESOURCES {
            let message = format!("the shader has more than {MAX_RESOURCES} resources");
            return Err(Diagnostic::error(Code::LimitExceeded, message));
        }
        Ok(())
    }

    /// Notes what a pointer's binding relies on.
    pub fn note_pointer(&mut self, pointer: &Pointer) -> Result<(), Diagnostic> {
        if pointer.assumes_forward {
            self.assume("no access lies before the pointer that it is computed from", "translate a capture");
        }
        self.note_choice(&pointer.choice)
    }

    /// Where a caller finds these words.
    pub fn source(&self, words: &[Word]) -> Source {
        Source::new(self.book.export(words))
    }

    /// A word's value when the shader runs.
    pub fn runtime(&mut self, b: &mut Builder, word: Word) -> Value {
        if let Some(constant) = self.book.as_constant(word) {
            return b.u32(constant);
        }
        let number = match self.slots.get(&word) {
            Some(&(_, block, value)) if block == b.block() || block == Block::ENTRY => return value,
            Some(&(number, ..)) => number,
            None => {
                self.parameters.push(word);
                self.parameters.len() as u32 - 1
            }
        };
        let add = || self.interface.add_resource("parameters", ResourceKind::Uniform { words: 4 }, None);
        let (resource, index) = (*self.parameter_resource.get_or_insert_with(add), b.u32(number));
        let value = b.load(resource, Value::TRUE, index);
        self.slots.insert(word, (number, b.block(), value));
        value
    }

    /// Moves a spot of the buffer at `address` into the heap.
    pub fn locate(&mut self, b: &mut Builder, heap: Heap, address: [Word; 2], spot: Spot) -> Spot {
        if heap.is_anywhere {
            let base = address.map(|half| self.runtime(b, half));
            return heap.locate(b, base, spot);
        }
        // A buffer lies in one piece, so one search at the entry serves all its accesses.
        if !self.starts.contains_key(&address) {
            let user = b.block();
            b.switch_to(Block::ENTRY);
            let base = address.map(|half| self.runtime(b, half));
            self.starts.insert(address, heap.find(b, base));
            b.switch_to(user);
        }
        self.starts[&address].locate(b, spot)
    }

    /// Adds a diagnostic, unless one with its message has been added.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        if !self.reported.contains(&diagnostic.message) {
            self.reported.insert(diagnostic.message.clone());
            self.diagnostics.push(diagnostic);
        }
    }

    pub fn assume(&mut self, assumption: &str, remedy: &str) {
        if !self.assumed.contains(assumption) {
            self.assumed.insert(assumption.into());
            let warning = Diagnostic::warning(Code::AssumedFact, ["assuming that ", assumption].concat());
            self.diagnostics.push(warning.help(remedy).at(self.offset));
        }
    }

    pub fn note_choice(&mut self, choice: &Choice) -> Result<(), Diagnostic> {
        if choice.skips_leftovers {
            let assumption = "no lane comes here by a path that leaves no descriptor in the registers";
            self.assume(assumption, "verify a capture, if the shader may compute a descriptor");
        }
        if let Some(length) = choice.assumed_length {
            self.facts.decide(TABLE_LENGTH, Finding::assumed(length, "the code does not bound the index"))?;
            if self.facts.overruled::<u32>(TABLE_LENGTH)?.is_none() {
                let assumption =
                    format!("the indexed table has {length} descriptors; a higher index reads zeros");
                self.assume(&assumption, &format!("set `{TABLE_LENGTH}`"));
            }
        }
        Ok(())
    }

    /// Completes the parameters. Of several `errors`, the last is returned and the others are reported.
    pub fn finish(self, mut errors: Vec<Diagnostic>) -> Result<(), Diagnostic> {
        if let Some(last) = errors.pop() {
            self.diagnostics.append(&mut errors);
            return Err(last);
        }
        let Some(resource) = self.parameter_resource else {
            return Ok(());
        };
        let words = (self.parameters.len() as u32).next_multiple_of(4);
        if words > MAX_UNIFORM_WORDS {
            let message =
                format!("the shader loads more than {MAX_UNIFORM_WORDS} words from fixed addresses");
            return Err(Diagnostic::error(Code::LimitExceeded, message));
        }
        let resource = &mut self.interface.resources[usize::from(resource)];
        resource.kind = ResourceKind::Uniform { words };
        resource.origin = Some(Origin::Parameters { values: self.book.export(&self.parameters) });
        Ok(())
    }
}
