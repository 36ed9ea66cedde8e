//! Appends one instruction to a section.

use rspirv::spirv::Op;

#[inline]
pub(super) fn encode(section: &mut Vec<u32>, op: Op, head: &[u32], rest: &[u32]) {
    section.push(((1 + head.len() + rest.len()) as u32) << 16 | op as u32);
    head.iter().for_each(|&word| section.push(word));
    rest.iter().for_each(|&word| section.push(word));
}

/// The same, without a loop, for a few words. The first is filled in, and the last are `unused`.
#[inline(always)]
pub(super) fn encode_short<const WORDS: usize>(
    section: &mut Vec<u32>,
    op: Op,
    mut words: [u32; WORDS],
    unused: usize,
) {
    words[0] = ((WORDS - unused) as u32) << 16 | op as u32;
    section.extend_from_slice(&words);
    section.truncate(section.len() - unused);
}

/// Up to three operands, and how many places they leave unused.
#[inline(always)]
pub(super) fn padded(operands: &[u32]) -> Option<([u32; 3], usize)> {
    let operand = |index: usize| operands.get(index).copied().unwrap_or(0);
    Some(([operand(0), operand(1), operand(2)], 3usize.checked_sub(operands.len())?))
}

pub(super) fn encode_with_text(section: &mut Vec<u32>, op: Op, head: &[u32], text: &str) {
    let (whole, rest) = text.as_bytes().as_chunks::<4>();
    section.push(((2 + head.len() + whole.len()) as u32) << 16 | op as u32);
    head.iter().for_each(|&word| section.push(word));
    section.extend(whole.iter().map(|&bytes| u32::from_le_bytes(bytes)));
    section.push(rest.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)));
}
