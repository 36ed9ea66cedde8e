//! SPIR-V's sample mask is an array of one word. WGSL's is a word, and naga takes only that.

use std::borrow::Cow;

use rspirv::spirv::{BuiltIn, Decoration, Op};

const HEADER_WORDS: usize = 5;

fn instructions(words: &[u32]) -> impl Iterator<Item = (Option<Op>, &[u32])> {
    let mut rest = words.get(HEADER_WORDS..).unwrap_or_default();
    std::iter::from_fn(move || {
        let first = *rest.first()?;
        Some((Op::from_u32(first & 0xffff), rest.split_off(..(first as usize >> 16).max(1))?))
    })
}

/// Retypes the sample masks as words. The result is not valid SPIR-V, but naga reads it as meant.
pub(super) fn as_scalar(words: &[u32]) -> Cow<'_, [u32]> {
    const MASK: [u32; 2] = [Decoration::BuiltIn as u32, BuiltIn::SampleMask as u32];
    let declarations = || instructions(words).take_while(|&(op, _)| op != Some(Op::Function));
    let masks: Vec<u32> = declarations()
        .filter(|&(op, instruction)| op == Some(Op::Decorate) && instruction.get(2..) == Some(&MASK))
        .map(|(_, instruction)| instruction[1])
        .collect();
    if masks.is_empty() {
        return Cow::Borrowed(words);
    }
    let (mut pointers, mut arrays) = (Vec::new(), Vec::new());
    for (op, instruction) in declarations() {
        match (op, instruction) {
            (Some(Op::Variable), &[_, ty, id, ..]) if masks.contains(&id) => pointers.push(ty),
            (Some(Op::TypeArray), &[_, id, element, _]) => arrays.push((id, element)),
            _ => {}
        }
    }
    let mut out = words[..HEADER_WORDS].to_vec();
    for (op, instruction) in instructions(words) {
        match (op, instruction) {
            (Some(Op::TypePointer), &[first, id, class, pointee]) if pointers.contains(&id) => {
                let element = arrays.iter().find(|array| array.0 == pointee).map_or(pointee, |array| array.1);
                out.extend([first, id, class, element]);
            }
            (Some(Op::AccessChain), &[_, ty, id, base, _]) if masks.contains(&base) => {
                out.extend([4 << 16 | Op::AccessChain as u32, ty, id, base]);
                // Later instructions keep their places, by which a source map knows them.
                out.push(1 << 16 | Op::NoLine as u32);
            }
            _ => out.extend_from_slice(instruction),
        }
    }
    Cow::Owned(out)
}
