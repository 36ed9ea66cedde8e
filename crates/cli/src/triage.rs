//! The `check` and `compare` commands.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use shaderlift::description;
use shaderlift::triage::{self, Check, Report, Triage};

use crate::failure::{Failure, conclude, print, print_error, print_json, report};
use crate::files::File;
use crate::sources::{Source, Sources};

const STANDARD_OUTPUT: &str = "standard output";

pub fn check(sources: &Sources, json: bool) -> bool {
    let mut triage = Triage::default();
    sources.in_batches(|batch| add(&mut triage, batch));
    let report = triage.finish();
    let printed = if json { print_json(&report) } else { print(&report.to_string()) };
    conclude(STANDARD_OUTPUT, printed) && report.failed == 0
}

/// Translates those of a batch that are no copy of an earlier source.
fn add(triage: &mut Triage, batch: &[Source]) {
    let fingerprint =
        |source: &Source| source.open(|input, options| Ok(triage::fingerprint(input, options))).ok()?;
    let fingerprints: Vec<_> = batch.par_iter().map(fingerprint).collect();
    let mut seen = HashSet::new();
    let is_new =
        |print| Option::as_ref(print).is_none_or(|print: &String| !triage.knows(print) && seen.insert(print));
    let are_new: Vec<bool> = fingerprints.iter().map(is_new).collect();
    let check = |source: &Source| {
        let checked = source.open(|input, options| Ok(triage::check(input, options)));
        checked.unwrap_or_else(|Failure(diagnostics)| Check::undecoded(diagnostics))
    };
    let checks =
        batch.par_iter().zip(are_new).with_max_len(1).map(|(source, is_new)| is_new.then(|| check(source)));
    let (checks, mut diagnostics): (Vec<_>, _) = (checks.collect(), String::new());
    for ((source, fingerprint), check) in batch.iter().zip(fingerprints).zip(checks) {
        let row = triage.add(source.path(), fingerprint, || check.expect("only a copy is not checked"));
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
