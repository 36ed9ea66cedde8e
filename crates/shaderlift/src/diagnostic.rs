//! Errors, warnings and notes, as plain data.

use crate::Stage;
use crate::options::named;
use serde::{Deserialize, Serialize};
use std::fmt;

named! {
    /// How much a diagnostic matters.
    Severity {
        /// There is no result.
        Error = "error",
        /// The result may differ from the hardware's.
        Warning = "warning",
        /// Something was assumed or is worth knowing.
        Note = "note",
    }
}

/// Something that could not be translated, or was assumed or approximated.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// A stable name for its kind, such as `unsupported-instruction`.
    pub code: String,
    /// What happened.
    pub message: String,
    /// The guest shader that it is about.
    pub stage: Option<Stage>,
    /// The byte offset of the instruction in that shader.
    pub offset: Option<u32>,
    /// The disassembly of that instruction.
    pub instruction: Option<String>,
    /// What the user can do about it.
    pub help: Option<String>,
}

impl Diagnostic {
    /// An error of the command line's or the package's own.
    #[doc(hidden)]
    pub fn error(code: &str, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            code: code.into(),
            message: message.into(),
            stage: None,
            offset: None,
            instruction: None,
            help: None,
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}[{}]: {}", self.severity, self.code, self.message)?;
        if let Some(offset) = self.offset {
            formatter.write_str("\n  ")?;
            if let Some(stage) = self.stage {
                write!(formatter, "{stage} ")?;
            }
            write!(formatter, "{offset:#06x}")?;
            if let Some(instruction) = &self.instruction {
                write!(formatter, "  {instruction}")?;
            }
        }
        match &self.help {
            Some(help) => write!(formatter, "\n  help: {help}"),
            None => Ok(()),
        }
    }
}

/// Why a call gave no result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Error {
    /// Everything that was found. At least one is an error.
    pub diagnostics: Vec<Diagnostic>,
}

impl Error {
    pub(crate) fn bad_option(message: impl Into<String>) -> Self {
        Diagnostic::error("invalid-option", message).into()
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostics: vec![diagnostic] }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut separator = "";
        for diagnostic in &self.diagnostics {
            write!(formatter, "{separator}{diagnostic}")?;
            separator = "\n";
        }
        Ok(())
    }
}

impl std::error::Error for Error {}
