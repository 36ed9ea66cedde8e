//! Reads bytes or words with no offsets: bare, with commas, or as an array in source code.

use shaderlift_ir::Diagnostic;

use super::group::{self, Order};
use super::image::Image;
use super::{fault, lines, listing, quoted};
use crate::{foreign, malformed};

const DIRECTIVES: [&str; 4] = [".byte", ".long", ".word", ".quad"];

pub(super) fn read(text: &str) -> Result<Image, Diagnostic> {
    let groups = groups(text).map_err(|fault| listing::refuse_assembly(text).unwrap_or(fault))?;
    let width = groups.iter().map(|(_, digits)| digits.len()).max().unwrap_or(0);
    let is_run = width > 16;
    let is_whole = |digits: &str| match is_run {
        true => digits.len().is_multiple_of(2),
        false => digits.len() == width.next_power_of_two().max(2) || width == 16 && digits.len() == 8,
    };
    // `%x` drops leading zeros. If some number has one, a short number has lost a digit instead.
    let has_zeros = is_run || groups.iter().any(|(_, digits)| digits.len() > 1 && digits.starts_with('0'));
    if let Some((line, digits)) = groups.iter().find(|(_, digits)| has_zeros && !is_whole(digits)) {
        let problem = format!("{} has {} digits, but others have {width}", quoted(digits), digits.len());
        return Err(fault(*line, problem));
    }
    let read = |order: Order| {
        let order = if is_run && order == Order::Number { Order::Words } else { order };
        let mut bytes = Vec::new();
        for (_, digits) in &groups {
            order.append(
                digits,
                if is_whole(digits) { 0 } else { width.next_power_of_two().max(2) },
                &mut bytes,
            );
        }
        bytes
    };
    let bytes = read(Order::choose(if is_run || width == 4 { Order::File } else { Order::Number }, read));
    if !group::has_an_end(&bytes) {
        let is_decimal = |(_, digits): &(usize, &str)| digits.bytes().all(|digit| digit.is_ascii_digit());
        if groups.iter().all(is_decimal) && !text.contains(['x', 'X']) {
            return Err(foreign::refusal("text: decimal numbers", "write the code in hex"));
        }
    }
    if !bytes.len().is_multiple_of(4) {
        let message =
            format!("the text has {} bytes, and instructions are made of 4-byte words", bytes.len());
        return Err(malformed(message).help("paste all of the code"));
    }
    Ok(Image::of(bytes))
}

/// The digits of each number, after its line.
fn groups(text: &str) -> Result<Vec<(usize, &str)>, Diagnostic> {
    // In source code, only what lies between the brackets counts.
    let is_declaration = |line: &str| line.contains('=') && !line.starts_with(['/', '#', ';']);
    let (mut is_inside, mut is_comment) = (!lines(text).any(|(_, line)| is_declaration(line)), false);
    let (mut groups, mut strays, mut is_closed) = (Vec::new(), Vec::new(), false);
    for (number, mut line) in lines(text) {
        if !is_inside && !is_closed && is_declaration(line) {
            (is_inside, line) = (true, line.split_once('=').map_or(line, |(_, value)| value));
        }
        let mut tokens = tokens(line, &mut is_comment);
        let starts_with_address = line.split_whitespace().next().is_some_and(|first| first.ends_with(':'));
        let assembly = tokens.iter().position(|token| starts_assembly(token, tokens[0]));
        if let Some(end) = assembly.filter(|&end| end > 0 && !starts_with_address) {
            tokens.truncate(end);
        }
        let numbers: Option<Vec<_>> =
            tokens.iter().map(|token| Some((number, group::digits(token)?))).collect();
        match numbers.filter(|_| is_inside) {
            Some(numbers) => groups.extend(numbers),
            None => strays.push((number, tokens)),
        }
        if is_inside && !groups.is_empty() && ["};", "];"].iter().any(|end| line.ends_with(end)) {
            (is_inside, is_closed) = (false, true);
        }
    }
    let all = strays.iter().flat_map(|(_, tokens)| tokens);
    let others = all.filter(|token| group::digits(token).is_none()).count();
    let damaged = strays.iter().flat_map(|(_, tokens)| tokens).filter(|token| is_like_code(token)).count();
    if groups.len() + damaged <= others / 2 || groups.len() + damaged == 0 {
        return Err(foreign::refusal("text", foreign::BRING));
    }
    // A title or a remark may stand before or after the code, and may have a small number in it.
    let span = groups.first().map_or(0, |first| first.0)..groups.last().map_or(0, |last| last.0);
    for (number, tokens) in &strays {
        let digits: usize = tokens.iter().filter(|token| is_like_code(token)).map(|token| token.len()).sum();
        if span.contains(number) || digits > 2 {
            let stray = tokens.iter().find(|token| group::digits(token).is_none()).or(tokens.first());
            if let Some(stray) = stray {
                return Err(fault(
                    *number,
                    format_args!("{} is not part of a list of hex numbers", quoted(stray)),
                ));
            }
        }
    }
    Ok(groups)
}

/// A line's words, without punctuation and comments.
fn tokens<'a>(line: &'a str, is_comment: &mut bool) -> Vec<&'a str> {
    let is_separator = |letter: char| letter.is_whitespace() || ",;:-{}[]()\"'`>&“”‘’".contains(letter);
    let (mut tokens, mut rest) = (Vec::new(), if line.starts_with("```") { "" } else { line });
    while !rest.is_empty() {
        let (piece, after) = rest.split_once(if *is_comment { "*/" } else { "/*" }).unwrap_or((rest, ""));
        let is_toggled = piece.len() < rest.len();
        if !*is_comment {
            let code = without_line_comment(piece);
            let words = code.split(is_separator).flat_map(|token| token.split("\\x"));
            tokens.extend(words.filter(|token| !token.is_empty() && !DIRECTIVES.contains(token)));
            if code.len() < piece.len() {
                break;
            }
        }
        (*is_comment, rest) = (*is_comment != is_toggled, after);
    }
    tokens
}

/// A semicolon starts a comment, unless numbers follow it.
fn without_line_comment(piece: &str) -> &str {
    let code = piece.split("//").next().and_then(|code| code.split('#').next()).unwrap_or(piece);
    let is_separator = |letter: char| letter == ';' || letter.is_whitespace();
    let is_number = |token: &str| is_like_code(token) || token.len() == 2 && group::digits(token).is_some();
    let Some((before, after)) = code.split_once(';') else { return code };
    let next = after.split(is_separator).find(|token| !token.is_empty());
    if next.is_none_or(is_number) { code } else { before }
}

/// Whether a token is the mnemonic in `be800303 s_mov_b32 s0, s3`, or in the like of Maxwell.
fn starts_assembly(token: &str, first: &str) -> bool {
    match group::digits(first).map(str::len) {
        Some(8) => token.contains('_') && token.starts_with(char::is_alphabetic) || token == "exp",
        Some(16) => {
            token.len() < 8 && token.starts_with(|letter: char| letter == '@' || letter.is_uppercase())
                || token.contains('.')
        }
        _ => false,
    }
}

/// Whether a token is a number, or may be one with a slip in it.
fn is_like_code(token: &str) -> bool {
    let hex = token.bytes().filter(u8::is_ascii_hexdigit).count();
    let is_marked = token.starts_with("0x") || token.starts_with("0X");
    is_marked
        || token.len() >= 7 && hex + 1 >= token.len()
        || token.len() == 2 && hex == 2 && token.contains(char::is_numeric)
}
