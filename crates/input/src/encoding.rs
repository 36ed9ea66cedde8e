//! Turns bytes into text, in the encodings that editors and shells save.

use std::borrow::Cow;

/// The text of a file in UTF-8, UTF-16 or Latin-1, without its byte-order mark, or `None` for other
/// bytes. Machine code is never text: its last instruction has a control character in each of these.
pub fn decode_text(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let mut text = match bytes {
        [0xff, 0xfe, rest @ ..] | rest @ [1..=255, 0, 1..=255, 0, ..] => utf16(rest, u16::from_le_bytes)?,
        [0xfe, 0xff, rest @ ..] | rest @ [0, 1..=255, 0, 1..=255, ..] => utf16(rest, u16::from_be_bytes)?,
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => {
            rest.iter().all(|&byte| is_printable(byte.into())).then_some(())?;
            match str::from_utf8(rest) {
                Ok(text) => Cow::Borrowed(text),
                Err(_) => rest.iter().copied().map(char::from).collect(),
            }
        }
    };
    // Web pages and chats put these into what is copied from them, and DOS ends a file with the last.
    const INVISIBLE: [char; 3] = ['\u{feff}', '\u{200b}', '\x1a'];
    let is_plain = text.is_ascii() && !text.contains('\x1a');
    if !is_plain && (text.contains(INVISIBLE) || text.contains('\u{a0}')) {
        text = text.replace(INVISIBLE, "").replace('\u{a0}', " ").into();
    }
    Some(text)
}

/// Logs have escapes for colours.
fn is_printable(unit: u16) -> bool {
    matches!(unit, 0x09..=0x0d | 0x1a | 0x1b | 0x20..)
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Option<Cow<'static, str>> {
    let (pairs, []) = bytes.as_chunks() else { return None };
    let units = pairs.iter().copied().map(unit);
    units.clone().all(is_printable).then(|| char::decode_utf16(units).collect::<Result<_, _>>().ok())?
}
