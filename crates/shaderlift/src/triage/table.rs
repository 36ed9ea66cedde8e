//! Reports and comparisons as text for a terminal.

use std::fmt::{self, Display, Formatter};

use super::{Change, Comparison, RankedCause, Report, Status};
use crate::description::printable;
use crate::{Diagnostic, Severity};

/// The width to which the list of opcodes is filled.
const WIDTH: usize = 110;

impl Display for Report {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        for input in &self.inputs {
            let status = if input.ok { input.status.name() } else { "failed" };
            writeln!(out, "{status:<8} {}", printable(&input.path))?;
            let mut faults = input.diagnostics.iter().filter(|found| found.severity == Severity::Error);
            faults.try_for_each(|fault| write_fault(out, fault))?;
        }
        self.write_uses(out)?;
        write_causes(out, "Warnings", self.warnings.iter())?;
        let headings = [
            (Status::Crashed, "Faults in shaderlift"),
            (Status::BadInput, "Bad input"),
            (Status::NeedsContext, "Needs context"),
            (Status::Unsupported, "Unsupported"),
        ];
        for (status, heading) in headings {
            write_causes(out, heading, self.causes.iter().filter(|ranked| ranked.cause.status == status))?;
        }
        let statuses = self.statuses.iter().filter(|(_, count)| **count > 0);
        let statuses: Vec<_> = statuses.map(|(status, count)| format!("{count} {status}")).collect();
        writeln!(out, "\n{} distinct: {}", self.distinct, statuses.join(", "))?;
        writeln!(out, "{} translated, {} failed", self.translated, self.failed)
    }
}

impl Report {
    fn write_uses(&self, out: &mut Formatter) -> fmt::Result {
        if self.features.is_empty() {
            return Ok(());
        }
        write!(out, "\nInstructions, each with the number of shaders that use it")?;
        let mut column = WIDTH;
        for usage in &self.instructions {
            let item = format!("  {} {}", usage.name, usage.shaders);
            if column + item.len() > WIDTH {
                writeln!(out)?;
                column = 0;
            }
            out.write_str(&item)?;
            column += item.len();
        }
        writeln!(out, "\n\nFeatures\n  shaders  failed  feature")?;
        for usage in &self.features {
            writeln!(out, "  {:>7}  {:>6}  {}", usage.shaders, usage.failed, usage.name)?;
        }
        Ok(())
    }
}

fn write_fault(out: &mut Formatter, fault: &Diagnostic) -> fmt::Result {
    let offset = fault.offset.map(|offset| format!("{offset:#06x}  ")).unwrap_or_default();
    writeln!(out, "{:11}{offset}{}: {}", "", printable(&fault.code), printable(&fault.message))
}

fn write_causes<'a>(
    out: &mut Formatter,
    heading: &str,
    causes: impl Iterator<Item = &'a RankedCause>,
) -> fmt::Result {
    for (place, RankedCause { cause, shaders, alone, example, .. }) in causes.enumerate() {
        if place == 0 {
            writeln!(out, "\n{heading}\n  shaders   alone  cause")?;
        }
        writeln!(out, "  {shaders:>7}  {alone:>6}  {}: {}", cause.code, printable(&cause.name))?;
        let offset = example.offset.map(|offset| format!(" at {offset:#06x}")).unwrap_or_default();
        writeln!(out, "{:21}as in {}{offset}", "", printable(&example.path))?;
    }
    Ok(())
}

impl Display for Comparison {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let lists = [
            ("removed", &self.removed),
            ("added", &self.added),
            ("changed", &self.changed),
            ("fixed", &self.fixed),
            ("broken", &self.broken),
        ];
        for (word, changes) in lists {
            for Change { path, before, after } in changes {
                let statuses: Vec<_> = before.iter().chain(after).map(|status| status.name()).collect();
                writeln!(out, "{word:<8} {}: {}", printable(path), statuses.join(" -> "))?;
            }
        }
        if !self.causes.is_empty() {
            writeln!(out, "\n   before   after  cause")?;
            for change in &self.causes {
                let (code, name) = (printable(&change.cause.code), printable(&change.cause.name));
                writeln!(out, "  {:>7}  {:>6}  {code}: {name}", change.before, change.after)?;
            }
            writeln!(out)?;
        }
        for (word, changes) in lists.iter().rev() {
            write!(out, "{} {word}, ", changes.len())?;
        }
        writeln!(out, "{} unchanged", self.unchanged)
    }
}
