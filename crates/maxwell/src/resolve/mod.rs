//! Finds what memory and textures a shader reaches, and binds them.
//!
//! Requires simplified IR, which may have dead code. Guarantees simplified IR with no pending operation
//! left: only accesses to the interface's resources, each with its origin.

pub mod direct;
mod embedded;
mod memory;
mod site;
mod tables;
mod textures;

use shaderlift_input::{Facts, Stated, maxwell};
use shaderlift_ir::guest::Guest;
use shaderlift_ir::{Builder, Capabilities, Diagnostic, NO_OFFSET, Op, Program, Type, Value};
use shaderlift_resources::Resolver;
use shaderlift_resources::window::{Values, advance};

use crate::lift::memory::{Access, Operands, constant_read};
use crate::lift::texture::Request;
use memory::Memories;
pub use tables::{Tables, measures};
use textures::Textures;

/// How many constant buffers a stage has, and the most bytes of one.
const SLOTS: u32 = 18;
const CONSTANT_BYTES: u32 = 1 << 16;

/// What is known of a shader beyond its code.
pub(crate) struct Context<'a> {
    pub guest: &'a Guest<'a>,
    pub capabilities: &'a Capabilities,
    pub facts: &'a mut Facts,
    pub stated: &'a Stated,
    pub handle_slot: u8,
    pub shared_bytes: Option<u32>,
    /// For one thread.
    pub local_bytes: Option<u32>,
    pub textures: &'a [maxwell::Texture],
    pub samplers: &'a [maxwell::Sampler],
}

/// Of several errors, the last is returned and the others join `diagnostics`.
pub(crate) fn resolve(
    program: &mut Program,
    context: Context,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<(), Diagnostic> {
    let Program { stage, function, interface } = program;
    let embedded = context.stated.embedded.as_ref();
    if let Some(embedded) = embedded {
        embedded::fold(function, embedded)?;
    }
    let tables = Tables::new(context.textures, context.samplers);
    let mut cx =
        Resolver::new(*stage, interface, context.guest, context.capabilities, context.facts, diagnostics);
    let sites = site::find(&mut cx, function, &tables)?;
    shaderlift_ir::remove_dead_code(function);

    let (mut memories, mut textures) =
        (Memories::new(embedded), Textures::new(&tables, context.stated, context.handle_slot));

    for value in function.find_all(&[Op::PendingRead, Op::PendingWrite]) {
        cx.offset = function.offset(value);
        if let Some(place) = constant_read(function, value) {
            memories.declare_constant(place);
        } else if let Some(access) = Access::of(function, value) {
            memories.declare(&mut cx, function, value, access, sites.pointers.get(&value))?;
        } else if let Some(choice) = sites.handles.get(&value) {
            textures.declare(&mut cx, Request::decode(function.inst(value).aux()), choice)?;
        } else if !site::is_image_access(function, value) {
            memories.declare_fence(cx.offset);
        }
    }
    textures.allocate(&mut cx, function)?;
    cx.offset = NO_OFFSET;
    memories.allocate(&mut cx, [context.shared_bytes, context.local_bytes])?;

    let mut errors = Vec::new();
    let mut lower = |b: &mut Builder, value: Value| {
        if let Some(word) =
            constant_read(b.function, value).and_then(|place| memories.load_constant(b, place))
        {
            return b.tuple(&[word]);
        }
        cx.offset = b.offset;
        let values = cx.require_room().and_then(|()| match Access::of(b.function, value) {
            Some(access) => {
                let operands = Operands::of(b.function, value);
                memories.lower(&mut cx, b, access, &operands, sites.pointers.get(&value))
            }
            None if site::is_image_access(b.function, value) => {
                textures.lower(&mut cx, b, value, sites.handles.get(&value))
            }
            None => Ok(Values::new()),
        });
        values.map(|values| b.tuple(&values)).unwrap_or_else(|error| {
            errors.push(error.at(b.offset));
            b.function.undef(Type::Tuple)
        })
    };
    shaderlift_ir::rewrite_only(function, &[Op::PendingRead, Op::PendingWrite], |b, value| {
        Some(lower(b, value))
    });
    cx.finish(errors)?;
    shaderlift_ir::simplify(function)
}

/// A 64-bit address plus a signed offset.
fn displace(b: &mut Builder, [low, high]: [Value; 2], offset: Value) -> [Value; 2] {
    let sign = b.sar_imm(offset, 31);
    let high = b.iadd(high, sign);
    advance(b, [low, high], offset)
}
