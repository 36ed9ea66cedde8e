//! Finds what changed between two reports.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use serde::Serialize;

use super::report::VERSION;
use super::{Cause, Report, ReportedInput, Status};

/// What changed from one report to another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The version of this JSON.
    pub version: u32,
    /// The inputs that failed, and now translate.
    pub fixed: Vec<Change>,
    /// The inputs that translated, and now fail.
    pub broken: Vec<Change>,
    /// The other inputs whose faults or warnings have other causes now.
    pub changed: Vec<Change>,
    /// The inputs that only the second report has.
    pub added: Vec<Change>,
    /// The inputs that only the first has.
    pub removed: Vec<Change>,
    /// The number of the remaining inputs.
    pub unchanged: usize,
    /// The causes that block another number of shaders now, with the largest change first.
    pub causes: Vec<CauseChange>,
}

/// An input's status in each report.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// Its path in the last report that has it.
    pub path: String,
    /// Its status in the first.
    pub before: Option<Status>,
    /// Its status in the second.
    pub after: Option<Status>,
}

/// The number of shaders that a cause blocks in each report.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CauseChange {
    /// The cause.
    #[serde(flatten)]
    pub cause: Cause,
    /// In the first.
    pub before: usize,
    /// In the second.
    pub after: usize,
}

/// Compares two reports. Inputs are paired by fingerprint, since emulators number their dumps anew
/// in each run, and those that remain by path.
pub fn compare(before: &Report, after: &Report) -> Comparison {
    let mut comparison = Comparison { version: VERSION, causes: causes(before, after), ..Default::default() };
    let (partners, is_paired) = pair(&before.inputs, &after.inputs);
    let causes_of =
        |input: &ReportedInput| input.diagnostics.iter().filter_map(Cause::of).collect::<BTreeSet<_>>();
    for (new, partner) in after.inputs.iter().zip(partners) {
        let old = partner.map(|index| &before.inputs[index]);
        let list = match old {
            None => &mut comparison.added,
            Some(old) if !old.ok && new.ok => &mut comparison.fixed,
            Some(old) if old.ok && !new.ok => &mut comparison.broken,
            Some(old) if causes_of(old) != causes_of(new) => &mut comparison.changed,
            Some(_) => {
                comparison.unchanged += 1;
                continue;
            }
        };
        list.push(Change {
            path: new.path.clone(),
            before: old.map(|old| old.status),
            after: Some(new.status),
        });
    }
    let removed = before.inputs.iter().zip(is_paired).filter(|(_, is_paired)| !is_paired);
    comparison.removed = removed
        .map(|(old, _)| Change { path: old.path.clone(), before: Some(old.status), after: None })
        .collect();
    comparison
}

/// For each new input the index of its old one, and for each old input whether it is taken.
fn pair(old: &[ReportedInput], new: &[ReportedInput]) -> (Vec<Option<usize>>, Vec<bool>) {
    type Key = fn(&ReportedInput) -> Option<(&str, &str)>;
    const KEYS: [Key; 3] = [
        |input| Some((input.fingerprint.as_deref()?, &input.path)),
        |input| Some((input.fingerprint.as_deref()?, "")),
        |input| Some(("", &input.path)),
    ];
    let (mut partners, mut is_paired) = (vec![None; new.len()], vec![false; old.len()]);
    for key in KEYS {
        let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::new();
        for index in (0..old.len()).filter(|&index| !is_paired[index]) {
            waiting.entry(key(&old[index])).or_default().push_back(index);
        }
        waiting.remove(&None);
        for (input, partner) in new.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
            *partner = waiting.get_mut(&key(input)).and_then(VecDeque::pop_front);
            if let Some(index) = *partner {
                is_paired[index] = true;
            }
        }
    }
    (partners, is_paired)
}

fn causes(before: &Report, after: &Report) -> Vec<CauseChange> {
    let mut counts: BTreeMap<&Cause, [usize; 2]> = BTreeMap::new();
    for (side, report) in [before, after].into_iter().enumerate() {
        for ranked in &report.causes {
            counts.entry(&ranked.cause).or_default()[side] = ranked.shaders;
        }
    }
    let changed = counts.into_iter().filter(|(_, [before, after])| before != after);
    let mut changes: Vec<_> =
        changed.map(|(cause, [before, after])| CauseChange { cause: cause.clone(), before, after }).collect();
    changes.sort_by_key(|change| std::cmp::Reverse(change.before.abs_diff(change.after)));
    changes
}
