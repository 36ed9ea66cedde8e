//! Finds what memory and images a shader reaches, and binds them.
//!
//! Requires simplified wave form. Guarantees the same, with no pending operation, user data or code
//! address left: only accesses to the interface's resources, each with its origin.

mod buffers;
mod choice;
mod descriptor;
pub mod direct;
mod estimate;
mod heap;
mod image;
mod local;
mod lower;
mod pointer;
mod site;
mod trace;
mod window;

use rustc_hash::{FxHashMap, FxHashSet};
use shaderlift_input::{Facts, Finding};
use shaderlift_ir::guest::Guest;
use shaderlift_ir::origin::{Origin, Source};
use shaderlift_ir::recipe::{Cookbook, Step, Word};
use shaderlift_ir::{
    Block, Builder, Capabilities, Code, Diagnostic, Function, Interface, NO_OFFSET, Op, Program,
    ResourceKind, Stage, Value,
};

use crate::lift::memory::{Access, Operands};
use buffers::{Buffers, MAX_UNIFORM_WORDS};
use choice::{Choice, MAX_CANDIDATES, Words};
use image::Images;
use local::Locals;
use lower::{Lowering, for_each};
use site::{Site, Sites};
use trace::Tracer;
use window::Values;

/// The fact that bounds a table of descriptors.
const TABLE_LENGTH: &str = "table-length";
/// The most resources of a shader, whatever its target allows.
const MAX_RESOURCES: usize = 4096;

/// What is known of a shader beyond its code.
pub(crate) struct Context<'a> {
    pub guest: &'a Guest<'a>,
    pub capabilities: &'a Capabilities,
    pub facts: &'a mut Facts,
    /// The size of the workgroup's LDS.
    pub shared_bytes: Option<u32>,
    /// The size of one lane's scratch memory.
    pub scratch_bytes: Option<u32>,
    /// Whether a compute shader is given a scratch offset.
    pub uses_scratch: bool,
}

/// What the lowering of every kind of access shares.
pub(crate) struct Resolver<'r> {
    pub book: Cookbook<'r>,
    pub interface: &'r mut Interface,
    pub capabilities: &'r Capabilities,
    pub stage: Stage,
    pub facts: &'r mut Facts,
    diagnostics: &'r mut Vec<Diagnostic>,
    reported: FxHashSet<String>,
    has_assumed_layout: bool,
    /// The machine offset of the access at hand.
    offset: u32,
    parameter_resource: Option<u16>,
    parameters: Vec<Word>,
    /// Each parameter's number, and its latest load.
    slots: FxHashMap<Word, (u32, Block, Value)>,
}

impl Resolver<'_> {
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

    /// Adds a diagnostic, unless one with its message has been added.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        if !self.reported.contains(&diagnostic.message) {
            self.reported.insert(diagnostic.message.clone());
            self.diagnostics.push(diagnostic);
        }
    }

    fn assume(&mut self, assumption: &str, remedy: &str) {
        let warning = Diagnostic::warning(Code::AssumedFact, format!("assuming that {assumption}"));
        self.report(warning.help(remedy).at(self.offset));
    }

    fn note_table(&mut self, choice: &Choice) -> Result<(), Diagnostic> {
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

    fn finish_parameters(&mut self) -> Result<(), Diagnostic> {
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

/// Of several errors, the last is returned and the others join `diagnostics`.
pub(crate) fn resolve(
    program: &mut Program,
    accesses: &crate::lift::image::Accesses,
    context: Context,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<(), Diagnostic> {
    let Program { stage, function, interface } = program;
    let mut book = Cookbook::new(context.guest);
    let mut tracer = Tracer::new(function, &mut book, interface.workgroup_size);
    tracer.table_length = context.facts.overruled(TABLE_LENGTH)?;
    if let Some(length) = tracer.table_length.filter(|&length| !(1..=MAX_CANDIDATES as u32).contains(&length))
    {
        return Err(Facts::invalid(
            TABLE_LENGTH,
            &length.to_string(),
            &format!("from 1 to {MAX_CANDIDATES}"),
        ));
    }
    tracer.has_scratch_descriptor = context.uses_scratch;
    let sites = site::find(tracer);
    shaderlift_ir::remove_dead_code(function);

    let cx = Resolver {
        book,
        interface,
        capabilities: context.capabilities,
        stage: *stage,
        facts: context.facts,
        diagnostics,
        reported: FxHashSet::default(),
        has_assumed_layout: false,
        offset: NO_OFFSET,
        parameter_resource: None,
        parameters: Vec::new(),
        slots: FxHashMap::default(),
    };
    let images = Images::new(accesses);
    let mut plan = Plan {
        cx,
        images,
        buffers: Buffers::default(),
        locals: Locals::default(),
        extracted: FxHashMap::default(),
    };
    plan.declare(function, &sites)?;
    plan.images.allocate(&mut plan.cx);
    plan.locals.allocate(&mut plan.cx, [context.shared_bytes, context.scratch_bytes])?;
    plan.buffers.allocate(&mut plan.cx)?;

    let mut errors = Vec::new();
    shaderlift_ir::rewrite(function, |b, value| {
        plan.replace(b, value, &sites).unwrap_or_else(|error| {
            errors.push(error.at(b.offset));
            Some(b.function.undef(shaderlift_ir::Type::Tuple))
        })
    });
    if let Some(last) = errors.pop() {
        plan.cx.diagnostics.append(&mut errors);
        return Err(last);
    }
    plan.cx.finish_parameters()?;
    shaderlift_ir::simplify(function)
}

/// The resources of a shader, as they are decided and then used.
struct Plan<'r> {
    cx: Resolver<'r>,
    images: Images<'r>,
    buffers: Buffers,
    locals: Locals,
    /// The components of each tuple that are used, as bits.
    extracted: FxHashMap<Value, u32>,
}

fn image_and_sampler(words: &Words) -> (&[Word; 8], &[Word; 4]) {
    words.first_chunk().zip(words.last_chunk()).expect("an image access has a T# and an S#")
}

impl Plan<'_> {
    fn declare(&mut self, function: &Function, sites: &Sites) -> Result<(), Diagnostic> {
        let cx = &mut self.cx;
        for value in function.instructions() {
            let inst = function.inst(value);
            if inst.op == Op::Extract {
                *self.extracted.entry(inst.args[0]).or_default() |= 1 << inst.imm;
            }
            if !matches!(inst.op, Op::PendingRead | Op::PendingWrite) {
                continue;
            }
            cx.offset = function.offset(value);
            match (&sites[&value], Access::of(function, value)) {
                (site @ (Site::Local | Site::Scratch { .. }), Some(access)) => {
                    if matches!(site, Site::Scratch { is_assumed: true }) {
                        let remedy = "if it is not, leave `scratch-offset` out of `system-sgprs`";
                        cx.assume("the buffer in user data 0 is scratch memory", remedy);
                    }
                    self.locals.declare(cx, function, value, access);
                }
                (site @ (Site::Buffer(choice) | Site::Pointer { choice, .. }), Some(access)) => {
                    cx.note_table(choice)?;
                    if matches!(site, Site::Pointer { assumes_forward: true, .. }) {
                        cx.assume(
                            "no access lies before the pointer that it is computed from",
                            "translate a capture",
                        );
                    }
                    choice
                        .candidates
                        .iter()
                        .for_each(|words| self.buffers.declare(cx, function, value, access, words));
                }
                (Site::Anywhere, _) => self.buffers.declare_anywhere(inst.op == Op::PendingWrite),
                (Site::Image(Some(choice)), _) => {
                    cx.note_table(choice)?;
                    for (image, sampler) in choice.candidates.iter().map(image_and_sampler) {
                        self.images.declare(cx, inst.aux(), function.offset(value), image, sampler);
                    }
                }
                _ => {}
            }
        }
        cx.offset = NO_OFFSET;
        Ok(())
    }

    fn replace(&mut self, b: &mut Builder, value: Value, sites: &Sites) -> Result<Option<Value>, Diagnostic> {
        let inst = b.function.inst(value);
        let step = match inst.op {
            Op::UserData => Step::UserData { index: inst.imm },
            Op::CodeAddress => Step::CodeAddress { high: inst.imm != 0 },
            Op::PendingRead | Op::PendingWrite => {
                if self.cx.interface.resources.len() > MAX_RESOURCES {
                    let message = format!("the shader has more than {MAX_RESOURCES} resources");
                    return Err(Diagnostic::error(Code::LimitExceeded, message));
                }
                self.cx.offset = b.offset;
                let values = self.lower(b, value, &sites[&value])?;
                return Ok(Some(b.tuple(&values)));
            }
            _ => return Ok(None),
        };
        let word = self.cx.book.add(step);
        Ok(Some(self.cx.runtime(b, word)))
    }

    fn lower(&mut self, b: &mut Builder, pending: Value, site: &Site) -> Result<Values, Diagnostic> {
        let Some(access) = Access::of(b.function, pending) else {
            return self.lower_image(b, pending, site);
        };
        let operands = Operands::of(b.function, pending);
        let (guard, selector) = (operands.guard, operands.address.base[0]);
        let mut lowering = Lowering { cx: &mut self.cx, buffers: &self.buffers, access, operands };
        match site {
            Site::Local | Site::Scratch { .. } => lowering.local(b, &self.locals),
            Site::Buffer(choice) => {
                for_each(b, choice, guard, selector, |b, guard, words| lowering.buffer(b, guard, words))
            }
            Site::Pointer { choice, bias, .. } => for_each(b, choice, guard, selector, |b, guard, words| {
                Ok(lowering.pointer(b, guard, words, *bias))
            }),
            Site::Parameters(words) => {
                let used = self.extracted.get(&pending).copied().unwrap_or(0);
                let load = |(index, &word): (u32, &Word)| {
                    if used >> index & 1 != 0 { self.cx.runtime(b, word) } else { Value::ZERO }
                };
                Ok((0..).zip(words).map(load).collect())
            }
            Site::Anywhere | Site::Image(_) => lowering.anywhere(b),
        }
    }

    fn lower_image(&mut self, b: &mut Builder, pending: Value, site: &Site) -> Result<Values, Diagnostic> {
        let Site::Image(Some(choice)) = site else {
            let message = format!(
                "this image or sampler is not one of at most {MAX_CANDIDATES} that user data leads to"
            );
            let remedy =
                format!("if it comes from a table, set `{TABLE_LENGTH}` to the number of its entries");
            return Err(Diagnostic::error(Code::UntracedDescriptor, message).help(remedy));
        };
        let aux = b.function.inst(pending).aux();
        let operands: smallvec::SmallVec<[Value; 32]> = b.function.operands(pending).into();
        for_each(b, choice, operands[0], operands[1], |b, guard, words| {
            let (image, sampler) = image_and_sampler(words);
            let tuple = self.images.lower(&mut self.cx, b, aux, guard, image, sampler, &operands)?;
            Ok(b.function.operands(tuple).into())
        })
    }
}
