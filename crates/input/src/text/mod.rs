//! Reads machine code from text: a log, a listing with encodings, a hex dump, or a plain list of hex.

mod group;
mod image;
mod list;
mod listing;
pub(crate) mod log;
mod table;

use shaderlift_ir::Diagnostic;

use crate::{Source, dump, foreign, malformed};

pub(crate) fn read(text: &str, file_name: Option<&str>) -> Result<Source, Diagnostic> {
    if text.trim().is_empty() {
        return Err(malformed("the file holds only blanks").help(foreign::BRING));
    }
    if let Some(source) = log::read(text) {
        return Ok(source);
    }
    let image = match listing::read(text)? {
        Some(image) => image,
        None => table::read(text)?.map_or_else(|| list::read(text), Ok)?,
    };
    let (bytes, omitted) = image.finish();
    if foreign::refuse(&bytes, None).is_err() || crate::container::Container::by_signature(&bytes).is_some() {
        let remedy = "bring that file itself; only the code of one shader is read from text";
        return Err(foreign::refusal("the hex of a container or of some other file", remedy));
    }
    let mut shader = dump::read(&bytes, file_name)?;
    shader.stated.omitted = omitted;
    Ok(Source::of_shaders(None, vec![shader]))
}

/// Each line without the blanks around it, after its number. Old Macs end lines with CR alone.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    (1..).zip(text.split(if text.contains('\n') { '\n' } else { '\r' }).map(str::trim))
}

fn fault(line: usize, problem: impl std::fmt::Display) -> Diagnostic {
    malformed(format!("line {line}: {problem}")).help("correct the line, or paste the code again")
}

/// A piece of the text for a message.
fn quoted(piece: &str) -> String {
    format!("{:?}", &piece[..piece.floor_char_boundary(40)])
}
