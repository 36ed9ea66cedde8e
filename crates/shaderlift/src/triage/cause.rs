//! Sorts diagnostics into causes that many shaders can share.

use serde::{Deserialize, Serialize};

use crate::options::named;
use crate::{Diagnostic, Severity};

named! {
    /// How an input fared. With faults of several kinds, it has the one that is listed last.
    #[derive(PartialOrd, Ord)]
    Status {
        /// It translates.
        Ok = "ok",
        /// It translates, but something was assumed or approximated.
        Warning = "warning",
        /// It lacks only what a capture or an overruled fact would give.
        NeedsContext = "needs-context",
        /// It does something that shaderlift or the target cannot.
        Unsupported = "unsupported",
        /// It cannot be read, is damaged, or is no shader.
        BadInput = "bad-input",
        /// It met a fault in shaderlift.
        Crashed = "crashed",
    }
}

impl Status {
    /// Whether there is a translation.
    pub fn translates(self) -> bool {
        self <= Self::Warning
    }

    pub(super) fn of_all(diagnostics: &[Diagnostic]) -> Self {
        diagnostics.iter().map(Self::of).max().unwrap_or(Self::Ok)
    }

    fn of(diagnostic: &Diagnostic) -> Self {
        match (diagnostic.severity, &*diagnostic.code) {
            (Severity::Note, _) => Self::Ok,
            (Severity::Warning, _) => Self::Warning,
            (_, "internal") => Self::Crashed,
            (_, "untraced-descriptor" | "invalid-option" | "partial-shader") => Self::NeedsContext,
            (_, "cannot-read" | "malformed-input" | "foreign-input") => Self::BadInput,
            // Only the front ends know where more of the guest's state would help, and say so in the remedy.
            _ if diagnostic.help.as_ref().is_some_and(|help| asks_for_context(help)) => Self::NeedsContext,
            (_, "unknown-branch-target") => Self::BadInput,
            // A limit that is not about an instruction is the file's.
            (_, "limit-exceeded") if diagnostic.stage.is_none() => Self::BadInput,
            _ => Self::Unsupported,
        }
    }
}

fn asks_for_context(remedy: &str) -> bool {
    ["bring a capture", "check the stage", "check that the stage"].iter().any(|words| remedy.contains(words))
}

/// A fault or a warning, without what is particular to one shader.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cause {
    /// The status that it gives a shader.
    pub status: Status,
    /// The code of its diagnostics.
    pub code: String,
    /// Their message, with `N` for each number.
    pub name: String,
}

impl Cause {
    /// `None` for a note.
    pub(super) fn of(diagnostic: &Diagnostic) -> Option<Self> {
        let status = Status::of(diagnostic);
        let message = match &*diagnostic.code {
            // The value and the evidence follow the fact's name.
            "assumed-fact" => diagnostic.message.split_inclusive("` is ").next(),
            // The first fault follows what the file was taken for.
            "foreign-input" => diagnostic.message.split("; at ").next(),
            _ => None,
        };
        let message = message.unwrap_or(&diagnostic.message);
        let name = match message.strip_suffix(" is ") {
            Some(start) => without_numbers(&start.replacen("assuming that", "assuming", 1)),
            None => without_numbers(message),
        };
        (status != Status::Ok).then(|| Self { status, code: diagnostic.code.clone(), name })
    }
}

/// Keeps the digits in names such as `v_add_f32` and `64-bit`, and the number of an unknown opcode.
fn without_numbers(message: &str) -> String {
    const RESOURCES: [&str; 4] = ["buffer", "image", "sampler", "texture"];
    let is_in_word = |character: char| character.is_alphanumeric() || "_-".contains(character);
    let mut name = String::new();
    for piece in message.split_inclusive(|character| !is_in_word(character)) {
        let word = piece.trim_end_matches(|character| !is_in_word(character));
        let (digits, radix) = word.strip_prefix("0x").map_or((word, 10), |digits| (digits, 16));
        let is_number = !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix));
        match RESOURCES.iter().find_map(|kind| Some((kind, word.strip_prefix(kind)?))) {
            Some((kind, rest)) if rest.starts_with(char::is_numeric) => {
                name.extend([kind, "N", rest.trim_start_matches(char::is_numeric)]);
            }
            _ => name += if is_number && !name.ends_with("opcode ") { "N" } else { word },
        }
        name += &piece[word.len()..];
    }
    name
}
