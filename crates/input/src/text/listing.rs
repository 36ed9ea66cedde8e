//! Reads the encodings that disassemblers put in comments.
//!
//! ```text
//! s_mov_b32 s0, s3    ; encoding: [0x03,0x03,0x80,0xbe]      llvm-mc
//! s_mov_b32 s0, s3    // 000000000000: BE800303              llvm-objdump, RGA
//! s_mov_b32 s0, s3    ; be800303                             ACO
//! s_mov_b32 s0, s3    ; 0000: be800303                       shaderlift
//! /*0008*/  S2R R1, SR_TID.X ;  /* 0xf0c8000002170001 */     nvdisasm, cuobjdump
//! ```

use std::collections::HashMap;

use shaderlift_ir::Diagnostic;

use super::group::{self, Order};
use super::image::Image;
use super::{fault, lines, quoted};
use crate::foreign;

const RDNA_FAMILIES: [&str; 11] =
    ["s_", "v_", "ds_", "buffer_", "tbuffer_", "image_", "flat_", "global_", "scratch_", "exp ", "(invalid"];

/// The code of one line.
#[derive(Default)]
struct Encoded<'a> {
    offset: Option<u64>,
    bytes: Vec<u8>,
    /// The label of a branch whose distance llvm-mc has left for the linker.
    target: Option<&'a str>,
}

/// `None` if the text is no listing.
pub(super) fn read(text: &str) -> Result<Option<Image>, Diagnostic> {
    if !lines(text).any(|(_, line)| encoded(line).is_some()) {
        return Ok(None);
    }
    let (mut image, mut labels, mut branches) = (Image::default(), HashMap::new(), Vec::new());
    // nvdisasm may put an encoding on the line after its offset.
    let (mut pending, mut last) = (None, Vec::new());
    for (number, line) in lines(text) {
        pending = leading_offset(line).or(pending);
        if let Some(Encoded { offset, bytes, target }) = encoded(line) {
            branches.extend(target.map(|label| (number, image.bytes.len(), label)));
            image.place(number, offset.or(pending.take()), &bytes)?;
            last = bytes;
        } else if let Some(count) = repeats(line).filter(|_| !last.is_empty()) {
            (0..count).try_for_each(|_| image.place(number, None, &last))?;
        } else if let Some((label, _)) =
            split_comment(line).0.split_once(':').filter(|(_, rest)| rest.is_empty())
        {
            labels.insert(label, image.bytes.len());
        } else if is_instruction(line) {
            return Err(fault(number, format_args!("{} has no whole encoding", quoted(line))));
        }
    }
    for (number, start, label) in branches {
        let distance =
            labels.get(label).and_then(|&target| i16::try_from((target as i64 - start as i64) / 4 - 1).ok());
        let distance = distance
            .ok_or_else(|| fault(number, format_args!("the label {} is not in reach", quoted(label))))?;
        image.bytes[start..start + 2].copy_from_slice(&distance.to_le_bytes());
    }
    // `s_getpc_b64` is how code finds the constants after it, which listings leave out.
    let is_getpc = |word: &[u8; 4]| u32::from_le_bytes(*word) & 0xff80_ff00 == 0xbe80_1f00;
    let may_read_itself = image.bytes.as_chunks().0.iter().any(is_getpc);
    image.omitted = may_read_itself.then(|| image.omitted.unwrap_or(image.bytes.len() as u32));
    Ok(Some(image))
}

/// Why assembly is refused, if that is what a text without encodings is.
pub(super) fn refuse_assembly(text: &str) -> Option<Diagnostic> {
    let is_assembly = |line: &str| {
        let after_address = line.split_once(": ").map_or(line, |(_, rest)| rest.trim_start());
        is_instruction(after_address)
            || leading_offset(line).is_some()
            || line.trim_end_matches([' ', ';']) == "EXIT"
    };
    let remedy = "bring the dump itself, or list it with `llvm-mc -show-encoding`, `llvm-objdump -d` or `nvdisasm -hex`";
    let (listed, all) = lines(text)
        .filter(|(_, line)| !line.is_empty())
        .fold((0, 0), |(listed, all), (_, line)| (listed + usize::from(is_assembly(line)), all + 1));
    (4 * listed > all).then(|| foreign::refusal("text: a listing without encodings", remedy))
}

fn is_instruction(line: &str) -> bool {
    RDNA_FAMILIES
        .iter()
        .any(|family| line.get(..family.len()).is_some_and(|start| start.eq_ignore_ascii_case(family)))
}

fn split_comment(line: &str) -> (&str, &str) {
    let start = [line.find(';'), line.find("//")].into_iter().flatten().min().unwrap_or(line.len());
    (line[..start].trim(), line[start..].trim_start_matches([';', '/']).trim())
}

/// Of `/*0008*/`.
fn leading_offset(line: &str) -> Option<u64> {
    let (inside, _) = line.strip_prefix("/*")?.split_once("*/")?;
    u64::from_str_radix(inside, 16).ok()
}

/// Of ACO's `(then repeated 3 times)`.
fn repeats(line: &str) -> Option<u32> {
    line.strip_prefix("(then repeated ")?.split(' ').next()?.parse().ok()
}

fn encoded(line: &str) -> Option<Encoded<'_>> {
    let mut found = Encoded::default();
    if let Some((_, word)) = line.strip_suffix("*/").and_then(|rest| rest.rsplit_once("/*")) {
        Order::Number.append(
            group::digits(word.trim()).filter(|digits| digits.len() == 16)?,
            16,
            &mut found.bytes,
        );
        return Some(found);
    }
    let (instruction, comment) = split_comment(line);
    if let Some((_, list)) =
        comment.split_once('[').filter(|(key, _)| key.trim().eq_ignore_ascii_case("encoding:"))
    {
        let mut list = list.split_once(']')?.0;
        if let Some(rest) = list.strip_prefix("A,A,") {
            (list, found.bytes, found.target) =
                (rest, vec![0; 2], instruction.split_whitespace().next_back());
        }
        // A lone `A` is a relocation's place, not a digit.
        let byte = |token: &str| group::number(token).filter(|_| token.len() > 1)?.try_into().ok();
        found.bytes.extend(list.split(',').map(|token| byte(token.trim())).collect::<Option<Vec<u8>>>()?);
        return found.bytes.len().is_multiple_of(4).then_some(found);
    }
    let mut tokens = comment.split_whitespace().peekable();
    found.offset = tokens.peek().and_then(|token| group::number(token.strip_suffix(':')?));
    match found.offset {
        Some(_) if !instruction.is_empty() => _ = tokens.next(),
        None if is_instruction(instruction) => {}
        _ => return None,
    }
    for digits in tokens.map_while(group::digits) {
        Order::Number.append(
            Some(digits).filter(|digits| matches!(digits.len(), 8 | 16))?,
            8,
            &mut found.bytes,
        );
    }
    (!found.bytes.is_empty()).then_some(found)
}
