//! Gathers the checks of many inputs into one report.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::{Cause, Check, CheckedShader, Status};
use crate::{Diagnostic, Error, Isa, Stage};

pub(super) const VERSION: u32 = 1;

/// How a set of inputs fares. Shaders are counted once however many copies there are.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Report {
    /// The version of this JSON.
    pub version: u32,
    /// The number of inputs that translate, copies included.
    pub translated: usize,
    /// The number of the others.
    pub failed: usize,
    /// The number of inputs that are no copy of an earlier one.
    pub distinct: usize,
    /// How many of those have each status.
    pub statuses: Tally,
    /// What keeps them from translating, with what blocks most first.
    pub causes: Vec<RankedCause>,
    /// What was assumed or approximated, with the commonest first.
    pub warnings: Vec<RankedCause>,
    /// The features that they use, with the commonest first.
    pub features: Vec<Usage>,
    /// The opcodes that they use, likewise.
    pub instructions: Vec<Usage>,
    /// Every input, in the order given.
    pub inputs: Vec<ReportedInput>,
}

/// A count for each status.
pub type Tally = BTreeMap<Status, usize>;

/// One input of a report.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ReportedInput {
    /// The file, and for a container's entry its name after that.
    pub path: String,
    /// Whether it translates.
    pub ok: bool,
    /// What its diagnostics come to.
    pub status: Status,
    /// Its [`fingerprint`](super::fingerprint).
    pub fingerprint: Option<String>,
    /// The index of the first input with that fingerprint, if this is a later one.
    pub copy_of: Option<usize>,
    /// Its shaders, if it could be decoded.
    pub shaders: Vec<CheckedShader>,
    /// Every fault, warning and note.
    pub diagnostics: Vec<Diagnostic>,
}

/// A cause, and how much it matters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RankedCause {
    /// The cause.
    #[serde(flatten)]
    pub cause: Cause,
    /// The number of distinct inputs that have it.
    pub shaders: usize,
    /// How many of those have no other, so that mending it may be all that they need.
    pub alone: usize,
    /// The indices of all the inputs that have it, copies included.
    pub inputs: Vec<usize>,
    /// Where it first occurs.
    pub example: Example,
}

/// A place at which a cause occurs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Example {
    /// The input.
    pub path: String,
    /// The shader in it.
    pub stage: Option<Stage>,
    /// The instruction's byte offset in that.
    pub offset: Option<u32>,
    /// The remedy that its diagnostic gives.
    pub help: Option<String>,
}

/// How much an opcode or a feature is used.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Usage {
    /// The opcode or the feature.
    pub name: String,
    /// An opcode's instruction set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub isa: Option<Isa>,
    /// The number of distinct inputs that use it.
    pub shaders: usize,
    /// How many of those do not translate, for whatever cause.
    pub failed: usize,
    /// How often an opcode occurs in them all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<usize>,
}

/// A report in the making. It keeps nothing of an input but its row.
#[derive(Debug, Default)]
pub struct Triage {
    inputs: Vec<ReportedInput>,
    first_with: HashMap<String, usize>,
    features: BTreeMap<String, Usage>,
    instructions: BTreeMap<String, Usage>,
}

impl Triage {
    /// Whether an input with this fingerprint has been added, so that another needs no check.
    pub fn knows(&self, fingerprint: &str) -> bool {
        self.first_with.contains_key(fingerprint)
    }

    /// Adds an input, and gives its row. `check` is not called for a copy of an earlier one.
    pub fn add(
        &mut self,
        path: String,
        fingerprint: Option<String>,
        check: impl FnOnce() -> Check,
    ) -> &ReportedInput {
        let copy_of = fingerprint.as_ref().and_then(|print| self.first_with.get(print)).copied();
        let row = match copy_of {
            Some(first) => ReportedInput { path, copy_of, ..self.inputs[first].clone() },
            None => {
                self.first_with.extend(fingerprint.clone().map(|print| (print, self.inputs.len())));
                let Check { status, diagnostics, shaders, instructions, features } = check();
                let (ok, isa) = (status.translates(), shaders.first().map(|shader| shader.isa));
                for name in features {
                    count_use(&mut self.features, name, ok);
                }
                for (name, count) in instructions {
                    let usage = count_use(&mut self.instructions, name, ok);
                    (usage.isa, usage.count) = (isa, Some(usage.count.unwrap_or(0).saturating_add(count)));
                }
                ReportedInput { path, ok, status, fingerprint, copy_of, shaders, diagnostics }
            }
        };
        self.inputs.push(row);
        &self.inputs[self.inputs.len() - 1]
    }

    /// Ranks what was added.
    pub fn finish(self) -> Report {
        let inputs = self.inputs;
        let translated = inputs.iter().filter(|input| input.ok).count();
        let mut statuses: Tally = Status::ALL.iter().map(|&status| (status, 0)).collect();
        for input in inputs.iter().filter(|input| input.copy_of.is_none()) {
            *statuses.entry(input.status).or_default() += 1;
        }
        let commonest_first = |uses: BTreeMap<String, Usage>| {
            let mut uses: Vec<_> = uses.into_values().collect();
            uses.sort_by_key(|usage| std::cmp::Reverse((usage.shaders, usage.count)));
            uses
        };
        Report {
            version: VERSION,
            translated,
            failed: inputs.len() - translated,
            distinct: statuses.values().sum(),
            statuses,
            causes: rank(&inputs, |status| !status.translates()),
            warnings: rank(&inputs, Status::translates),
            features: commonest_first(self.features),
            instructions: commonest_first(self.instructions),
            inputs,
        }
    }
}

fn count_use(uses: &mut BTreeMap<String, Usage>, name: String, ok: bool) -> &mut Usage {
    let unused = |name: &String| Usage { name: name.clone(), isa: None, shaders: 0, failed: 0, count: None };
    let usage = uses.entry(name).or_insert_with_key(unused);
    usage.shaders += 1;
    usage.failed += usize::from(!ok);
    usage
}

fn rank(inputs: &[ReportedInput], is_wanted: fn(Status) -> bool) -> Vec<RankedCause> {
    let mut ranked: BTreeMap<Cause, RankedCause> = BTreeMap::new();
    for (index, input) in inputs.iter().enumerate() {
        // Backwards, so that a cause keeps its first diagnostic.
        let causes = input.diagnostics.iter().rev().filter_map(|found| Some((Cause::of(found)?, found)));
        let mut own = BTreeMap::new();
        own.extend(causes.filter(|(cause, _)| is_wanted(cause.status)));
        let is_alone = own.len() == 1;
        for (cause, found) in own {
            let Diagnostic { stage, offset, ref help, .. } = *found;
            let ranked = ranked.entry(cause).or_insert_with_key(|cause| {
                let example = Example { path: input.path.clone(), stage, offset, help: help.clone() };
                RankedCause { cause: cause.clone(), shaders: 0, alone: 0, inputs: Vec::new(), example }
            });
            ranked.inputs.push(index);
            if input.copy_of.is_none() {
                ranked.shaders += 1;
                ranked.alone += usize::from(is_alone);
            }
        }
    }
    let mut ranked: Vec<_> = ranked.into_values().collect();
    ranked.sort_by_key(|cause| std::cmp::Reverse((cause.shaders, cause.alone)));
    ranked
}

impl Report {
    /// Reads what [`compare`](super::compare) needs of a saved report, which is its inputs. The
    /// instructions and features are left empty.
    ///
    /// # Errors
    ///
    /// Fails for anything but the JSON of a report, and for a newer version of that.
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Saved {
            inputs: Vec<SavedInput>,
        }
        #[derive(Deserialize)]
        struct SavedInput {
            path: String,
            fingerprint: Option<String>,
            diagnostics: Vec<Diagnostic>,
        }
        let saved = serde_json::from_value(crate::stored::parse(bytes, "report", VERSION)?);
        let Saved { inputs } = saved.map_err(|error| {
            Diagnostic::error("malformed-input", format!("this is not a valid report: {error}"))
        })?;
        let mut triage = Triage::default();
        for SavedInput { path, fingerprint, diagnostics } in inputs {
            triage.add(path, fingerprint, || Check::undecoded(diagnostics));
        }
        Ok(triage.finish())
    }
}
