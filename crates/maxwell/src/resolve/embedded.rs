//! Puts the constants that a container has with the code into the shader, so that nobody need bind them.

use shaderlift_input::Embedded;
use shaderlift_ir::origin::Origin;
use shaderlift_ir::{Diagnostic, Function, ResourceKind};
use shaderlift_resources::Resolver;
use shaderlift_resources::window::{Transfer, Values};

use crate::lift::memory::{Access, Operands, Space};

/// Replaces each read of whole words at a fixed offset by those words. Leaves the function simplified.
pub(super) fn fold(function: &mut Function, embedded: &Embedded) -> Result<(), Diagnostic> {
    shaderlift_ir::rewrite(function, |b, value| {
        let access = Access::of(b.function, value).filter(|access| access.space == Space::Constant)?;
        let [offset, slot] = Operands::of(b.function, value).address.map(|part| b.function.word(part));
        let offset = offset.filter(|offset| offset % 4 == 0 && slot == Some(embedded.slot.into()))?;
        let Transfer::Bytes(bytes @ 4..) = access.transfer else { return None };
        let word = |index: usize| embedded.words.get(offset as usize / 4 + index).copied().unwrap_or(0);
        let words: Values = (0..usize::from(bytes) / 4).map(|index| b.u32(word(index))).collect();
        Some(b.tuple(&words))
    });
    shaderlift_ir::simplify(function)
}

/// Adds a buffer for the other reads, which reach up to `bytes`. Its origin holds its contents.
pub(super) fn bind(cx: &mut Resolver, embedded: &Embedded, bytes: u32) -> u16 {
    let reached = embedded.words.iter().take(bytes as usize / 4);
    let words: Vec<_> = reached.map(|&word| cx.book.constant(word)).collect();
    // A wide read that starts in the last word may reach three more.
    let kind = ResourceKind::Uniform { words: (words.len() as u32 + 3).next_multiple_of(4) };
    let origin = Origin::Parameters { values: cx.book.export(&words) };
    cx.interface.add_resource("embedded_constants", kind, Some(origin))
}
