//! Why one input failed, and how that is reported without stopping the others.

use std::fmt::Display;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use shaderlift::{Diagnostic, description};

use crate::progress;

/// The library's errors and the command's own, in one form.
#[derive(Clone)]
pub struct Failure(pub Vec<Diagnostic>);

impl Failure {
    pub fn new(code: &str, message: impl Display) -> Self {
        Self(vec![Diagnostic::error(code, message.to_string())])
    }

    /// Says that the fault is in another file than the input.
    pub fn about(mut self, file: &Path) -> Self {
        for diagnostic in &mut self.0 {
            diagnostic.message = format!("{}: {}", file.display(), diagnostic.message);
        }
        self
    }
}

impl From<shaderlift::Error> for Failure {
    fn from(error: shaderlift::Error) -> Self {
        Self(error.diagnostics)
    }
}

/// Turns a panic into a failure of the one input that caused it.
pub fn contain<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err(Failure::new("internal", "shaderlift crashed on this input; please report it"))
    })
}

pub fn report(path: &str, diagnostics: &[Diagnostic]) {
    print_error(&description::diagnostics(path, diagnostics));
}

pub fn print_error(text: &str) {
    if !text.is_empty() {
        // There is nowhere left to report a failure to report.
        _ = progress::above(|| io::stderr().write_all(text.as_bytes()));
    }
}

/// Writes to standard output. A reader that has seen enough, such as `head`, is no failure.
pub fn print(text: &str) -> Result<(), Failure> {
    let mut out = io::stdout().lock();
    match progress::above(|| out.write_all(text.as_bytes()).and_then(|()| out.flush())) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Failure::new("cannot-write", error)),
        _ => Ok(()),
    }
}

pub fn print_json(value: &impl serde::Serialize) -> Result<(), Failure> {
    print(&(serde_json::to_string_pretty(value).expect("reports are plain data") + "\n"))
}

/// Reports a failure that is about no shader. Returns whether there was none.
pub fn conclude(path: &str, outcome: Result<(), Failure>) -> bool {
    outcome.inspect_err(|failure| report(path, &failure.0)).is_ok()
}
