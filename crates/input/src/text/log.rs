//! Finds the instructions that an emulator's log quotes, as in `at pc 0x1c8: ... raw=[0xbeea407e]`.

use std::collections::BTreeSet;

use super::group;
use crate::{Excerpt, Shader, Source};

/// A log repeats itself, so this is far more than the distinct ones in any.
const MAX_EXCERPTS: usize = 4096;
/// How far before the words their address is looked for, and after their start their end.
const REACH: usize = 512;

/// A shader that is only the distinct quotations, one after another.
pub(crate) fn read(text: &str) -> Option<Source> {
    let (mut shader, mut seen, mut previous) = (Shader::default(), BTreeSet::new(), 0);
    for (start, _) in text.match_indices('[') {
        let Some(before) = text[..start].trim_end_matches(' ').strip_suffix('=').map(str::trim_end) else {
            continue;
        };
        if !before.as_bytes().last_chunk::<3>().is_some_and(|key| key.eq_ignore_ascii_case(b"raw")) {
            continue;
        }
        // The closing bracket may have been cut off.
        let inside = text[start + 1..text.floor_char_boundary(start + REACH)].split(']').next()?;
        let tokens = inside.split(|letter: char| letter.is_whitespace() || letter == ',');
        let words = tokens.filter(|token| !token.is_empty()).map_while(group::number);
        let words: Vec<u32> = words.map_while(|word| word.try_into().ok()).collect();
        let offset =
            address(&text[text.ceil_char_boundary(start.saturating_sub(REACH).max(previous))..start]);
        previous = start;
        if !words.is_empty() && seen.len() < MAX_EXCERPTS && seen.insert(words.clone()) {
            shader.stated.excerpts.push(Excerpt { offset, words: words.len() });
            shader.code.extend(words);
        }
    }
    (!shader.code.is_empty()).then(|| Source::of_shaders(Some("rdna2".into()), vec![shader]))
}

/// The number after the last `pc`.
fn address(before: &str) -> Option<u32> {
    let tokens: Vec<_> = before.split(|letter: char| !letter.is_alphanumeric()).collect();
    let pair = tokens.windows(2).rfind(|pair| pair[0].eq_ignore_ascii_case("pc"))?;
    group::number(pair[1])?.try_into().ok()
}
