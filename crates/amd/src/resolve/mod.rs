//! Finds what memory and images a shader reaches, and binds them.
//!
//! Requires simplified wave form, which may have dead code. Guarantees simplified wave form with no
//! pending operation, user data or code address left:
//! only accesses to the interface's resources, each with its origin.

mod buffers;
mod descriptor;
pub mod direct;
mod local;
mod lower;
mod site;

use shaderlift_input::Facts;
use shaderlift_ir::guest::Guest;
use shaderlift_ir::recipe::{Step, Word};
use shaderlift_ir::{Builder, Capabilities, Code, Diagnostic, Function, NO_OFFSET, Op, Program, Value};
use shaderlift_resources::choice::{MAX_CANDIDATES, Words, for_each};
use shaderlift_resources::image::{self, Images};
use shaderlift_resources::pointer::Pointer;
use shaderlift_resources::window::Values;
use shaderlift_resources::{Resolver, TABLE_LENGTH};

use crate::image::Rdna;
use crate::lift::image::Accesses;
use crate::lift::memory::{Access, Operands};
use buffers::Buffers;
use local::Locals;
use lower::Lowering;
use site::{Site, Sites};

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

/// Of several errors, the last is returned and the others join `diagnostics`.
pub(crate) fn resolve(
    program: &mut Program,
    accesses: &Accesses,
    context: Context,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<(), Diagnostic> {
    let Program { stage, function, interface } = program;
    let replaced = [Op::UserData, Op::CodeAddress, Op::PendingRead, Op::PendingWrite];
    if !function.has_any(&replaced) {
        return shaderlift_ir::simplify(function);
    }
    let mut cx =
        Resolver::new(*stage, interface, context.guest, context.capabilities, context.facts, diagnostics);
    let sites = site::find(cx.tracer(function, site::loaded)?, context.uses_scratch);
    shaderlift_ir::remove_dead_code(function);

    let mut plan = Plan {
        cx,
        accesses,
        images: Images::new(&Rdna),
        buffers: Buffers::default(),
        locals: Locals::default(),
        extracted: vec![0; function.value_count()],
    };
    plan.declare(function, &sites)?;
    plan.images.allocate(&mut plan.cx, function);
    plan.locals.allocate(&mut plan.cx, [context.shared_bytes, context.scratch_bytes])?;
    plan.buffers.allocate(&mut plan.cx)?;

    let mut errors = Vec::new();
    shaderlift_ir::rewrite_only(function, &replaced, |b, value| {
        plan.replace(b, value, &sites).unwrap_or_else(|error| {
            errors.push(error.at(b.offset));
            Some(b.function.undef(shaderlift_ir::Type::Tuple))
        })
    });
    plan.cx.finish(errors)?;
    shaderlift_ir::simplify(function)
}

/// The resources of a shader, as they are decided and then used.
struct Plan<'r> {
    cx: Resolver<'r>,
    accesses: &'r Accesses,
    images: Images<'r>,
    buffers: Buffers,
    locals: Locals,
    /// The components of each tuple that are used, as bits.
    extracted: Vec<u16>,
}

fn image_and_sampler(words: &Words) -> (&[Word; 8], &[Word; 4]) {
    words.first_chunk().zip(words.last_chunk()).expect("an image access has a T# and an S#")
}

impl Plan<'_> {
    fn declare(&mut self, function: &Function, sites: &Sites) -> Result<(), Diagnostic> {
        let cx = &mut self.cx;
        for value in function.find_all(&[Op::Extract, Op::PendingRead, Op::PendingWrite]) {
            let inst = function.inst(value);
            if inst.op == Op::Extract {
                self.extracted[inst.args[0].index()] |= 1 << inst.imm;
                continue;
            }
            cx.offset = function.offset(value);
            match (&sites[value], Access::of(function, value)) {
                (site @ (Site::Local | Site::Scratch { .. }), Some(access)) => {
                    if matches!(site, Site::Scratch { is_assumed: true }) {
                        let remedy = "if it is not, leave `scratch-offset` out of `system-sgprs`";
                        cx.assume("the buffer in user data 0 is scratch memory", remedy);
                    }
                    self.locals.declare(cx, function, value, access);
                }
                (site @ (Site::Buffer(choice) | Site::Pointer(Pointer { choice, .. })), Some(access)) => {
                    match site {
                        Site::Pointer(pointer) => cx.note_pointer(pointer)?,
                        _ => cx.note_choice(choice)?,
                    }
                    choice
                        .candidates
                        .iter()
                        .for_each(|words| self.buffers.declare(cx, function, value, access, words));
                }
                (Site::Anywhere, _) => self.buffers.pool.declare_anywhere(inst.op == Op::PendingWrite),
                (Site::Image(Some(choice)), _) => {
                    cx.note_choice(choice)?;
                    for (image, _) in choice.candidates.iter().map(image_and_sampler) {
                        self.images.declare(cx, self.accesses.get(inst.aux()), image);
                    }
                }
                _ => {}
            }
        }
        cx.offset = NO_OFFSET;
        Ok(())
    }

    #[inline(never)]
    fn replace(&mut self, b: &mut Builder, value: Value, sites: &Sites) -> Result<Option<Value>, Diagnostic> {
        let inst = b.function.inst(value);
        let step = match inst.op {
            Op::UserData => Step::UserData { index: inst.imm },
            Op::CodeAddress => Step::CodeAddress { high: inst.imm != 0 },
            Op::PendingRead | Op::PendingWrite => {
                self.cx.require_room()?;
                self.cx.offset = b.offset;
                let values = self.lower(b, value, &sites[value])?;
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
            Site::Pointer(Pointer { choice, is_absolute, .. }) => {
                for_each(b, choice, guard, selector, |b, guard, words| {
                    Ok(lowering.pointer(b, guard, words, *is_absolute))
                })
            }
            Site::Parameters(words) => {
                let used = self.extracted[pending.index()];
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
        let access = self.accesses.get(b.function.inst(pending).aux());
        let operands = image::Operands::from_slice(b.function.operands(pending));
        for_each(b, choice, operands.guard, operands.image[0], |b, guard, words| {
            let (image, sampler) = image_and_sampler(words);
            let operands = image::Operands { guard, ..operands };
            Ok(self.images.lower(&mut self.cx, b, access, image, sampler, operands)?[..].into())
        })
    }
}
