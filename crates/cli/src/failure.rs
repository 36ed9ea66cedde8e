//! Why one input failed, and how that is reported without stopping the others.

use std::fmt::Display;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use shaderlift::Diagnostic;

use crate::sources::Source;

/// The library's errors and the command's own, in one form.
pub struct Failure(pub Vec<Diagnostic>);

impl Failure {
    pub fn new(code: &str, message: impl Display) -> Self {
        Self(vec![Diagnostic::error(code, message.to_string())])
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

/// Does `work` on every source, reporting failures as they come. Returns whether there were none.
pub fn for_each(sources: &[Source], mut work: impl FnMut(&Source) -> Result<(), Failure>) -> bool {
    let mut all_done = true;
    for source in sources {
        if let Err(Failure(diagnostics)) = contain(|| work(source)) {
            report(source, &diagnostics);
            all_done = false;
        }
    }
    all_done
}

pub fn report(source: &Source, diagnostics: &[Diagnostic]) {
    let path = source.path.display();
    let text: String = diagnostics.iter().map(|diagnostic| format!("{path}: {diagnostic}\n")).collect();
    // There is nowhere left to report a failure to report.
    _ = io::stderr().write_all(text.as_bytes());
}

/// Writes to standard output. A reader that has seen enough, such as `head`, is no failure.
pub fn print(text: &str) -> Result<(), Failure> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Failure::new("cannot-write", error)),
        _ => Ok(()),
    }
}
