//! Makes a module's map from its emitter's marks, and writes the map into the code on request.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use shaderlift_ir::trace::{Mark, Subject};
use shaderlift_ir::{Diagnostic, Function, Terminator, Tree, Value};
use shaderlift_spirv as spirv;

use super::subjects::{self, Found};
use super::values::Values;
use super::{Fate, Mapping, SourceMap};
use crate::{Code, Format, Listing, Module, Options};

/// The most places that a value without code of its own takes over from its users.
const MAX_INHERITED: usize = 16;

const ELSEWHERE: &str = "this module only draws the results of the one that runs the instruction";

/// The condition and the offset of each branch, which a tree no longer has.
pub(crate) fn branches(function: &Function) -> Vec<(Value, u32)> {
    let branch = |block: &shaderlift_ir::BlockData| match block.terminator {
        Terminator::Branch(condition, ..) => Some((condition, block.offset)),
        _ => None,
    };
    function.blocks.iter().filter_map(branch).collect()
}

/// Where in one text, or in the SPIR-V, each part of a tree is.
struct Places(FxHashMap<Subject, Vec<u32>>);

impl Places {
    /// A value that has no mark, such as a component of a vector, is where its users are.
    fn new(marks: &[Mark], function: &Function, values: &Values) -> Self {
        let mut places = FxHashMap::<Subject, Vec<u32>>::default();
        for mark in marks {
            places.entry(mark.subject).or_default().push(mark.position);
        }
        let mut inherited = FxHashMap::<Value, Vec<u32>>::default();
        for &value in values.in_order.iter().rev() {
            let from_users = inherited.remove(&value).unwrap_or_default();
            let own = places.entry(Subject::Value(value)).or_insert(from_users).clone();
            let tests = places.get(&Subject::Test(value)).filter(|_| own.is_empty()).cloned();
            let own = tests.unwrap_or(own);
            for &operand in function.operands(value) {
                let list = inherited.entry(operand).or_default();
                list.extend(own.iter().take(MAX_INHERITED.saturating_sub(list.len())));
            }
            places.insert(Subject::Value(value), own);
        }
        Self(places)
    }

    /// An emitter that does not mark a test has written it with its condition.
    fn of(&self, subject: Subject) -> &[u32] {
        let (Subject::Value(value) | Subject::Test(value)) = subject;
        self.0.get(&subject).or(self.0.get(&Subject::Value(value))).map_or(&[], Vec::as_slice)
    }

    fn of_all(&self, subjects: &[Subject]) -> Vec<u32> {
        let mut all: Vec<u32> = subjects.iter().flat_map(|&subject| self.of(subject)).copied().collect();
        all.sort_unstable();
        all.dedup();
        all
    }
}

impl SourceMap {
    /// The marks' positions become [`Mapping::words`] or [`Mapping::lines`].
    pub(crate) fn new(
        listing: &Listing,
        (function, tree): (&Function, &Tree),
        branches: &[(Value, u32)],
        marks: &[Mark],
        are_words: bool,
    ) -> Self {
        let values = Values::new(function, tree);
        let [code, ir] = [marks, &tree.marks(function)].map(|marks| Places::new(marks, function, &values));
        let mut found = subjects::find(&values, branches, |subject| !code.of(subject).is_empty());
        let is_generated = function.trace.is_none();
        let mut instructions = Vec::with_capacity(listing.lines.len());
        for (number, block) in listing.blocks.iter().enumerate() {
            for index in block.start..block.end {
                let offset = listing.lines[index].offset;
                let found = found.remove(&offset).unwrap_or_default();
                let fate = match found.is_kept {
                    true => Fate::Kept,
                    false if found.subjects.is_empty() => Fate::Removed,
                    false => Fate::Folded,
                };
                let jumps = index + 1 == block.end && block.successors != [number + 1];
                let reason = (fate == Fate::Removed)
                    .then(|| if is_generated { ELSEWHERE } else { reason(&found, jumps) });
                let (ir_lines, places) = (ir.of_all(&found.subjects), code.of_all(&found.subjects));
                let (words, lines) = if are_words { (places, Vec::new()) } else { (Vec::new(), places) };
                instructions.push(Mapping { offset, fate, reason, ir_lines, lines, words });
            }
        }
        Self { version: Self::VERSION, ir: tree.display(function).to_string(), instructions }
    }

    /// Gives a module what the options ask for: debug lines, comments and the map. `spvasm` becomes text.
    pub(crate) fn attach(
        mut self,
        module: &mut Module,
        listing: &Listing,
        options: &Options,
    ) -> Result<(), Diagnostic> {
        if let Code::Words(words) = &module.code {
            let mut spirv = spirv::Module::from_words(words)?;
            if options.debug_lines {
                spirv = self.add_debug_lines(spirv, listing);
            }
            module.code = match options.to {
                Format::Spvasm => {
                    let (text, starts) = spirv::disassemble(&spirv);
                    self.add_assembly_lines(&spirv, &starts);
                    Code::Text(text)
                }
                _ => Code::Words(spirv.words()),
            };
        }
        if let Some(text) = module.code.text().filter(|_| options.comments) {
            module.code = Code::Text(self.add_comments(text, listing, options.to.comment_opening()));
        }
        module.source_map = options.source_map.then_some(self);
        Ok(())
    }

    /// Embeds the listing in a module, whose words move.
    fn add_debug_lines(&mut self, module: spirv::Module, listing: &Listing) -> spirv::Module {
        let mut lines = FxHashMap::default();
        for fate in [Fate::Folded, Fate::Kept] {
            for (line, mapping) in (1..).zip(&self.instructions).filter(|(_, mapping)| mapping.fate == fate) {
                lines.extend(mapping.words.iter().map(|&word| (word, line)));
            }
        }
        let source: String = (0..listing.lines.len()).map(|index| describe(listing, index) + "\n").collect();
        let file = format!("{}.{}", listing.shader.stage, listing.shader.isa);
        let (module, moves) =
            spirv::with_debug_lines(module, &file, &source, |word| lines.get(&word).copied());
        let moves: FxHashMap<u32, u32> = moves.into_iter().collect();
        for word in self.instructions.iter_mut().flat_map(|mapping| &mut mapping.words) {
            *word = moves[word];
        }
        module
    }

    /// Fills in the lines of a module's disassembly. `starts` has each instruction's.
    fn add_assembly_lines(&mut self, module: &spirv::Module, starts: &[u32]) {
        let marked =
            module.instructions.iter().zip(starts).filter(|(own, _)| own.offset != shaderlift_ir::NO_OFFSET);
        let lines: FxHashMap<u32, u32> = marked.map(|(own, &line)| (own.offset / 4, line)).collect();
        for mapping in &mut self.instructions {
            mapping.lines = mapping.words.iter().map(|word| lines[word]).collect();
        }
    }

    /// Puts each instruction in a comment above the first of its lines, which move down.
    fn add_comments(&mut self, text: &str, listing: &Listing, opening: &str) -> String {
        let firsts =
            self.instructions.iter().enumerate().filter_map(|(index, it)| Some((*it.lines.first()?, index)));
        let mut firsts: Vec<(u32, usize)> = firsts.collect();
        firsts.sort_unstable();
        let (mut commented, mut waiting) = (String::new(), firsts.iter().peekable());
        for (number, line) in (1..).zip(text.split_inclusive('\n')) {
            let code = line.trim_start_matches([' ', '\t']);
            // The opcodes of an assembly are aligned, and its results are not.
            let indent = if opening == ";" { "" } else { &line[..line.len() - code.len()] };
            while let Some(&(_, index)) = waiting.next_if(|first| first.0 == number) {
                writeln!(commented, "{indent}{opening} {}", describe(listing, index))
                    .expect("a string takes any text");
            }
            commented += line;
        }
        for line in self.instructions.iter_mut().flat_map(|mapping| &mut mapping.lines) {
            *line += firsts.partition_point(|first| first.0 <= *line) as u32;
        }
        commented
    }
}

fn describe(listing: &Listing, index: usize) -> String {
    format!("{:#06x}  {}", listing.lines[index].offset, listing.lines[index].text)
}

fn reason(found: &Found, jumps: bool) -> &'static str {
    match found {
        _ if jumps => "it only steers control flow, which the nesting of the code now does",
        Found { writes_mask: true, .. } => "it only manages the mask of active lanes",
        Found { writes_data: true, .. } => "nothing in this module's code depends on what it writes",
        _ => "it has no effect here: it waits, hints, prepares a branch or feeds something unused",
    }
}
