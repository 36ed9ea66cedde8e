//! The `check` and `compare` commands.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use shaderlift::description;
use shaderlift::triage::{self, Check, Report, Triage};

use crate::failure::{Failure, conclude, print, print_error, print_json, report};
use crate::files::File;
use crate::sources::{Source, Sources, map_largest_first};

const STANDARD_OUTPUT: &str = "standard output";

struct Checked {
    path: String,
    fingerprint: Option<String>,
    /// A copy of an earlier source has none.
    check: Option<Check>,
}

pub fn check(sources: &Sources, json: bool) -> bool {
    let (mut triage, mut seen, mut checked) = (Triage::default(), HashSet::new(), Vec::new());
    sources.in_batches(|batch| {
        // One core adds up the batch before, while the others start on this one.
        let before = std::mem::take(&mut checked);
        ((), checked) = rayon::join(|| add(&mut triage, before), || check_batch(batch, &mut seen));
    });
    add(&mut triage, checked);
    let report = triage.finish();
    let printed = if json { print_json(&report) } else { print(&report.to_string()) };
    conclude(STANDARD_OUTPUT, printed) && report.failed == 0
}

/// Translates those of a batch whose fingerprint has not been `seen`.
fn check_batch(batch: &[Source], seen: &mut HashSet<String>) -> Vec<Checked> {
    let fingerprint =
        |source: &Source| source.open(|input, options| Ok(triage::fingerprint(input, options))).ok()?;
    let fingerprints: Vec<_> = batch.par_iter().map(fingerprint).collect();
    let are_new: Vec<bool> =
        fingerprints.iter().map(|print| print.clone().is_none_or(|print| seen.insert(print))).collect();
    let check = |source: &Source| {
        let checked = source.open(|input, options| Ok(triage::check(input, options)));
        checked.unwrap_or_else(|Failure(diagnostics)| Check::undecoded(diagnostics))
    };
    map_largest_first(batch, |index, source| Checked {
        path: source.path(),
        fingerprint: fingerprints[index].clone(),
        check: are_new[index].then(|| check(source)),
    })
}

fn add(triage: &mut Triage, batch: Vec<Checked>) {
    let mut diagnostics = String::new();
    for Checked { path, fingerprint, check } in batch {
        let row = triage.add(path, fingerprint, || check.expect("only a copy is not checked"));
        diagnostics += &description::diagnostics(&row.path, &row.diagnostics);
    }
    print_error(&diagnostics);
}

/// Fails if an input that translated no longer does.
pub fn compare(paths: [PathBuf; 2], json: bool) -> bool {
    let reports = paths.map(|path| {
        let file = File::new(path, Path::new(""), false);
        let read = file.contents().and_then(|bytes| Ok(Report::parse(&bytes)?));
        read.inspect_err(|failure| report(&file.path.to_string_lossy(), &failure.0))
    });
    let [Ok(before), Ok(after)] = reports else { return false };
    let comparison = triage::compare(&before, &after);
    let printed = if json { print_json(&comparison) } else { print(&comparison.to_string()) };
    conclude(STANDARD_OUTPUT, printed) && comparison.broken.is_empty()
}
