//! The first step: traces the pointer of each global access and the handle of each texture access,
//! and frees them of those operands. What only served to find resources is then dead.

use rustc_hash::FxHashMap;
use shaderlift_ir::recipe::{Cookbook, Step, Word};
use shaderlift_ir::{Diagnostic, Function, Op, Value};
use shaderlift_resources::Resolver;
use shaderlift_resources::choice::Choice;
use shaderlift_resources::image::{self, PENDING};
use shaderlift_resources::pointer::Pointer;
use shaderlift_resources::trace::Tracer;
use shaderlift_resources::window::Transfer;

use super::{SLOTS, Tables};
use crate::lift::memory::{Access, Operands, Space};

/// What could be traced, by the pending operation.
#[derive(Default)]
pub(super) struct Sites {
    /// The address's halves are now the pointer's offset and its selector.
    pub pointers: FxHashMap<Value, Pointer>,
    /// The image's handle is now the selector.
    pub handles: FxHashMap<Value, Choice>,
}

pub(super) fn is_image_access(function: &Function, value: Value) -> bool {
    let inst = function.inst(value);
    matches!(inst.op, Op::PendingRead | Op::PendingWrite) && inst.imm == PENDING
}

/// The halves of a constant buffer's address, and its size.
pub(super) fn slot_words(book: &mut Cookbook, slot: u8) -> [Word; 3] {
    [0, 1, 2].map(|field| book.add(Step::ConstantBuffer { slot, field }))
}

/// A word that equals `handle` in the bits of `mask`, without what only set or cleared its others.
pub(super) fn part(book: &Cookbook, mut handle: Word, mask: u32) -> Word {
    let possible_bits = |word: Word| match book.step(word) {
        Step::Apply { op: Op::And, operands } => book.as_constant(operands[1]),
        _ => book.as_constant(word),
    };
    let is_outside = |word: Word| possible_bits(word).is_some_and(|bits| bits & mask == 0);
    while let Step::Apply { op, operands } = book.step(handle) {
        handle = match (op, &operands[..]) {
            (Op::And, &[kept, bits]) if book.as_constant(bits).is_some_and(|bits| bits & mask == mask) => {
                kept
            }
            (Op::Or, &[kept, other] | &[other, kept]) if is_outside(other) => kept,
            _ => break,
        };
    }
    handle
}

pub(super) fn find(cx: &mut Resolver, function: &mut Function, tables: &Tables) -> Result<Sites, Diagnostic> {
    let mut sites = Sites::default();
    let mut pending = function.find_all(&[Op::PendingRead, Op::PendingWrite]);
    let images: Vec<Value> =
        pending.iter().copied().filter(|&value| is_image_access(function, value)).collect();
    if !images.is_empty() {
        let is_entry = |words: &[u32]| words[0] != 0 && tables.texture(words[0]).is_some();
        let mut tracer = cx.tracer(function, from_any_memory)?;
        for pending in images {
            let mut operands = image::Operands::from_slice(tracer.function.operands(pending));
            if let Some(choice) = tracer.choose(&operands.image[..1], Some(&is_entry)) {
                (operands.image[0], operands.sampler[0]) = (choice.selector, Value::ZERO);
                tracer.function.operands_mut(pending).copy_from_slice(&operands.to_array());
                sites.handles.insert(pending, choice);
            }
        }
        tracer.finish();
    }

    let is_global =
        |&value: &Value| Access::of(function, value).is_some_and(|access| access.space == Space::Global);
    pending.retain(is_global);
    let globals = pending;
    if globals.is_empty() {
        return Ok(sites);
    }
    // A shader that writes global memory may have written a pointer that it loads from there.
    let writes = globals.iter().any(|&value| function.op(value) == Op::PendingWrite);
    let mut tracer = cx.tracer(function, if writes { from_constants } else { from_any_memory })?;
    // User data holds the addresses of vertex attributes, which may lie side by side in one buffer.
    tracer.user_pointers_lead = true;
    sites.pointers.reserve(globals.len());
    for &pending in &globals {
        let (address, displacement) = Operands::address_of(tracer.function, pending);
        let goes_forward = tracer.function.word(displacement).is_some_and(|bytes| bytes as i32 >= 0);
        let pointer = tracer.pointer(address, goes_forward).or_else(|| tracer.picked_pointer(address));
        sites.pointers.extend(pointer.map(|pointer| (pending, pointer)));
    }
    tracer.finish();
    // Only now, since one access's pointer may be traced through another's address.
    for pending in globals {
        if let Some(pointer) = sites.pointers.get(&pending) {
            function.operands_mut(pending)[1..=2].copy_from_slice(&[pointer.offset, pointer.choice.selector]);
        }
    }
    Ok(sites)
}

fn from_constants(tracer: &mut Tracer, pending: Value, index: i32, depth: u32) -> Option<Word> {
    let is_constant = Access::of(tracer.function, pending)?.space == Space::Constant;
    is_constant.then(|| from_any_memory(tracer, pending, index, depth))?
}

fn from_any_memory(tracer: &mut Tracer, pending: Value, index: i32, depth: u32) -> Option<Word> {
    let access = Access::of(tracer.function, pending)?;
    if tracer.function.op(pending) != Op::PendingRead || !matches!(access.transfer, Transfer::Bytes(4..)) {
        return None;
    }
    let (address, displacement) = Operands::address_of(tracer.function, pending);
    let ([low, high], offset) = match access.space {
        Space::Constant => {
            let slot = tracer.function.word(address[1]).filter(|&slot| slot < SLOTS)?;
            (
                [0, 1].map(|field| tracer.book.add(Step::ConstantBuffer { slot: slot as u8, field })),
                address[0],
            )
        }
        Space::Global if !access.generic => (address.map(|half| tracer.follow(half, depth)), displacement),
        _ => return None,
    };
    let offset = tracer.follow_displaced(offset, (4 * index) as u32, depth);
    let is_before =
        access.space == Space::Constant && tracer.book.as_constant(offset).is_some_and(|at| (at as i32) < 0);
    (!is_before).then(|| tracer.book.add(Step::Load { low, high, offset }))
}
