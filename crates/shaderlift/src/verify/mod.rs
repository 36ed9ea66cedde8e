//! Compares what a translation left on a GPU with what the machine code leaves on the interpreter.

mod rule;

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use shaderlift_input::{Source, Work};
use shaderlift_sim as sim;

use crate::interpret::load;
use crate::options::named;
use crate::{Diagnostic, Error, Files, Input, Options};
use rule::Rule;

/// The file beside a capture that says how exact each output is.
const RULES: &str = "compare.json";
const CLOSE: u8 = 1;
const DIFFERENT: u8 = 2;
const UNDEFINED: u8 = 3;
const MAX_DIFFERENCES: usize = 256;
/// Outliers are counted against the whole output, which would excuse all of a small triangle. So at most one
/// in this many of the written words may be one.
const WRITTEN_PER_OUTLIER: usize = 10;

named! {
    /// How two runs compare.
    Verdict {
        /// They wrote something, and the same.
        Agrees = "agrees",
        /// They wrote different things.
        Differs = "differs",
        /// They changed nothing, or wrote only NaNs and undefined words, as a wrong translation might too.
        Unproven = "unproven",
    }
}

/// What [`compare_runs`] finds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Verification {
    /// `Differs` if any output does, or else `Agrees` if any output does.
    pub verdict: Verdict,
    /// One for each of the capture's outputs.
    pub outputs: Vec<OutputComparison>,
}

/// One output of the two runs, in 32-bit words.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct OutputComparison {
    /// Its name in the capture.
    pub name: String,
    /// How it compares.
    pub verdict: Verdict,
    /// For a draw's target, its width and height.
    pub size: Option<[u32; 2]>,
    /// How many words it has.
    pub words: usize,
    /// How many of them either run changed.
    pub written: usize,
    /// How many are unequal, but close as floats.
    pub close: usize,
    /// How many are neither equal nor close, or are missing from the translation's output.
    pub different: usize,
    /// How many are unequal, but depend on the order of threads or on memory that nothing wrote.
    pub undefined: usize,
    /// The first of the different words.
    pub differences: Vec<Difference>,
    /// A byte for each word: 0 if equal, 1 if close, 2 if different, 3 if undefined.
    #[serde(with = "serde_bytes")]
    pub marks: Vec<u8>,
}

/// A word on which the runs differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// Its number in the output.
    pub index: usize,
    /// The machine code's value.
    pub interpreted: u32,
    /// The translation's.
    pub translated: u32,
}

/// Compares each output of a capture's two runs, which are given by the outputs' names.
///
/// Interpret first: an endless loop is an error there, and hangs a GPU. If the runs differ, the capture is
/// interpreted again in another order and on other junk, and the words that this changes are set aside.
///
/// # Errors
///
/// Fails if the capture or its `compare.json` is malformed, or if `interpreted` lacks an output.
pub fn compare_runs(
    input: Input,
    options: &Options,
    interpreted: &dyn Files,
    translated: &dyn Files,
) -> Result<Verification, Error> {
    let rules: BTreeMap<String, Rule> = match input.files.and_then(|files| files.read(RULES).ok()) {
        Some(text) => serde_json::from_slice(&text)
            .map_err(|error| Diagnostic::error("malformed-input", format!("{RULES}: {error}")))?,
        None => BTreeMap::new(),
    };
    let (source, settings) = load(input, options)?;
    let compare_all = |contrary: Option<&sim::Outcome>| -> Result<Vec<_>, Error> {
        let compare = |(name, start): (String, Start)| {
            let missing = |_| Error::bad_option(format!("the interpreter's outputs lack `{name}`"));
            let (first, other) = (interpreted.read(&name).map_err(missing)?, translated.read(&name));
            let second = contrary.and_then(|run| run.outputs.iter().find(|output| output.name == name));
            let runs = [&first, &other.unwrap_or_default(), second.map_or(&first, |output| &output.bytes)];
            let is_filtered = contrary.is_some_and(|run| run.has_filtered);
            let usual = Rule::usual(matches!(start, Start::Target { .. }), is_filtered);
            let rule = rules.get(&name).copied().unwrap_or(usual);
            Ok(OutputComparison::new(name, runs.map(Vec::as_slice), start, rule))
        };
        starts(&source).into_iter().map(compare).collect()
    };
    let mut outputs = compare_all(None)?;
    // A shader may rightly count on the usual order, and then fail in the other.
    if outputs.iter().any(|output| output.verdict == Verdict::Differs)
        && let Ok(contrary) = sim::run(&source, sim::Settings { is_contrary: true, ..settings })
    {
        outputs = compare_all(Some(&contrary))?;
    }
    let is_found = |verdict: &Verdict| outputs.iter().any(|output| output.verdict == *verdict);
    let verdict = [Verdict::Differs, Verdict::Agrees].into_iter().find(is_found).unwrap_or(Verdict::Unproven);
    Ok(Verification { verdict, outputs })
}

/// What an output holds before a run.
#[derive(Clone, Copy)]
enum Start<'a> {
    Memory(&'a [u8]),
    Target { size: [u32; 2], clear: f32 },
}

/// Each output, by name.
fn starts(source: &Source) -> Vec<(String, Start<'_>)> {
    let mut starts = Vec::new();
    if let Some(Work::Draw(draw)) = source.work {
        let target = |name: String, clear: f32| (name, Start::Target { size: draw.size, clear });
        starts.extend((0..draw.targets).map(|number| target(format!("color{number}"), 0.0)));
        starts.extend(draw.depth.then(|| target("depth".into(), 1.0)));
    }
    let regions = source.memory.iter().flat_map(|memory| memory.regions());
    starts.extend(regions.filter_map(|region| Some((region.output.clone()?, Start::Memory(&region.bytes)))));
    starts
}

impl Start<'_> {
    fn word(self, index: usize) -> Option<u32> {
        match self {
            Self::Memory(bytes) => word(bytes, index),
            Self::Target { clear, .. } => Some(clear.to_bits()),
        }
    }
}

/// The last word may be short.
fn word(bytes: &[u8], index: usize) -> Option<u32> {
    Some(bytes.chunks(4).nth(index)?.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)))
}

impl OutputComparison {
    /// The runs are the interpreter's, the translation's, and the interpreter's with contrary choices.
    fn new(name: String, [bytes, other, contrary]: [&[u8]; 3], start: Start, rule: Rule) -> Self {
        let words = bytes.len().div_ceil(4);
        let (mut marks, mut differences) = (vec![0; words], Vec::new());
        let (mut written, mut has_evidence) = (0, false);
        for (index, mark) in marks.iter_mut().enumerate() {
            let found = [word(bytes, index), word(other, index)];
            let pair @ [interpreted, translated] = found.map(Option::unwrap_or_default);
            let changed = found.map(|word| word != start.word(index));
            written += usize::from(changed.contains(&true));
            let is_defined = word(contrary, index)
                .is_some_and(|second| second == interpreted || rule.are_close([interpreted, second]));
            *mark = match found[1] {
                None => DIFFERENT,
                _ if interpreted == translated => 0,
                _ if rule.are_close(pair) => CLOSE,
                _ if is_defined => DIFFERENT,
                _ => UNDEFINED,
            };
            if *mark == DIFFERENT && differences.len() < MAX_DIFFERENCES {
                differences.push(Difference { index, interpreted, translated });
            }
            has_evidence |= *mark <= CLOSE && is_defined && changed == [true; 2] && !rule.is_nan(interpreted);
        }
        let count = |kind: u8| marks.iter().filter(|&&mark| mark == kind).count();
        let [close, different, undefined] = [CLOSE, DIFFERENT, UNDEFINED].map(count);
        let allowed = rule.allowed_outliers(words).min(written / WRITTEN_PER_OUTLIER);
        let verdict = match has_evidence {
            _ if bytes.len() != other.len() || different > allowed => Verdict::Differs,
            true => Verdict::Agrees,
            false => Verdict::Unproven,
        };
        let size = if let Start::Target { size, .. } = start { Some(size) } else { None };
        Self { name, verdict, size, words, written, close, different, undefined, differences, marks }
    }
}

impl fmt::Display for OutputComparison {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { words, written, close, different, undefined, .. } = self;
        write!(out, "{} of {words} words equal, {written} written", words - close - different - undefined)?;
        if *close > 0 {
            write!(out, ", {close} close as floats")?;
        }
        if *undefined > 0 {
            write!(out, ", {undefined} undefined (a race, or unwritten memory)")?;
        }
        if let Some(&Difference { index, interpreted, translated }) = self.differences.first() {
            let [interpreted, translated] =
                [interpreted, translated].map(|word| format!("{word:#010x} ({:?})", f32::from_bits(word)));
            write!(out, ", {different} different; word {index}")?;
            if let Some([width, height]) = self.size.map(|size| size.map(|extent| extent as usize)) {
                let pixel = index / (words / (width * height).max(1)).max(1);
                write!(out, " (pixel {}, {})", pixel % width, pixel / width)?;
            }
            write!(out, " is {interpreted} interpreted and {translated} translated")?;
        }
        Ok(())
    }
}
