//! Runs every ALU opcode on edge and random operands.

use std::sync::LazyLock;

use shaderlift_amd::isa::Type;

use super::alu::{self, Case, Form};
use super::operands::{self, Record};
use super::{manual, tolerance};
use crate::harness::{Capture, Runner};

/// Cases that share a shader, and what the interpreter makes of them.
struct Batch {
    cases: Vec<Case>,
    records: Vec<Record>,
    capture: Capture,
    interpreted: Vec<u32>,
}

/// Whether WebGPU, which has no binary64, refuses the case.
pub fn needs_doubles(case: &Case) -> bool {
    let info = case.opcode.info();
    info.dst == Type::F64 || info.src.contains(&Type::F64)
}

/// DPP does the same for every opcode, and is slow to emulate, so few opcodes run with it.
pub fn executed_cases() -> Vec<Case> {
    let mut cases = alu::cases();
    cases.retain(|case| !matches!(case.form, Form::Dpp16 | Form::Dpp8) || case.opcode.name().contains("sub"));
    // These are translated another way when operands are known.
    let parts = [
        "bfe",
        "bfm",
        "cmp_class",
        "perm_",
        "align",
        "med3",
        "ldexp",
        "lshl_b64",
        "shr_b64",
        "shr_i64",
        "rev_b64",
        "rev_i64",
    ];
    let is_specialised =
        |case: &&Case| case.form == Form::Plain && parts.iter().any(|part| case.opcode.name().contains(part));
    let (records, mut with_constants) = (operands::records(), Vec::new());
    for case in cases.iter().filter(is_specialised) {
        let variable = usize::from(case.opcode.name().contains("rev"));
        with_constants.extend(records.iter().step_by(63).map(|record| case.with_constants(variable, record)));
    }
    [cases, with_constants].concat()
}

static BATCHES: LazyLock<Vec<Batch>> = LazyLock::new(|| {
    let kind = |case: &Case| {
        let crosses_lanes = ["lane", "dpp", "exec", "wqm"].iter().any(|part| case.instruction.contains(part));
        (alu::is_scalar(case.opcode), case.assembler().chip.name(), needs_doubles(case), crosses_lanes)
    };
    let (mut cases, all_records) = (executed_cases(), operands::records());
    cases.sort_by_key(kind);
    let batch = |cases: &[Case]| {
        // A scalar instruction takes a whole wave for each record.
        let step = if alu::is_scalar(cases[0].opcode) { 3 } else { 1 };
        let records: Vec<_> = all_records.iter().copied().step_by(step).collect();
        let capture = alu::kernel(cases, &records).capture();
        let interpreted = run(Runner::Interpreter, &capture, cases);
        Batch { cases: cases.to_vec(), records, capture, interpreted }
    };
    cases.chunk_by(|x, y| kind(x) == kind(y)).flat_map(|cases| cases.chunks(48)).map(batch).collect()
});

fn run(runner: Runner, capture: &Capture, cases: &[Case]) -> Vec<u32> {
    let outputs =
        runner.run(capture).unwrap_or_else(|error| panic!("from {}: {error}", cases[0].instruction));
    outputs["output"].clone()
}

impl Batch {
    /// The words in an output of the case whose columns start at `column`.
    fn results(&self, output: &[u32], case: &Case, column: usize, record: usize) -> Vec<u32> {
        (column..column + case.results.len())
            .map(|column| output[column * self.records.len() + record])
            .collect()
    }

    /// Describes each case on which the interpreter disagrees with `other(case, column, record)`.
    fn disagreements(&self, other: impl Fn(&Case, usize, usize) -> Option<Vec<u32>>) -> Vec<String> {
        let (mut column, mut found) = (0, Vec::new());
        for case in &self.cases {
            let mut wrong = self.records.iter().enumerate().filter_map(|(index, record)| {
                let (inputs, ours) =
                    (case.inputs(record), self.results(&self.interpreted, case, column, index));
                let theirs = other(case, column, index)?;
                let sources = inputs.sources;
                (!tolerance::agree(case, inputs, &theirs, &ours))
                    .then(|| format!("{sources:x?} gives {theirs:x?}, but {ours:x?} on the interpreter"))
            });
            if let Some(first) = wrong.next() {
                found.push(format!("{}: {first}; and {} more", case.instruction, wrong.count()));
            }
            column += case.results.len();
        }
        found
    }
}

fn compare_with_interpreter(runner: Runner, batches: impl Iterator<Item = &'static Batch>) {
    let mut failures = Vec::new();
    for batch in batches {
        let output = run(runner, &batch.capture, &batch.cases);
        failures.extend(batch.disagreements(|case, column, record| {
            let is_open =
                runner == Runner::Chromium && tolerance::is_outside_domain(case, &batch.records[record]);
            (!is_open).then(|| batch.results(&output, case, column, record))
        }));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn the_interpreter_follows_the_manual() {
    let mut failures = Vec::new();
    for batch in &*BATCHES {
        failures.extend(batch.disagreements(|case, _, record| {
            let (info, inputs) = (case.opcode.info(), case.inputs(&batch.records[record]));
            let is_plain = matches!(case.form, Form::Plain | Form::AnyBits | Form::Constants);
            is_plain.then(|| manual::results(info.name, inputs, info.dst.dwords(true).into()))?
        }));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn vulkan_agrees_with_the_interpreter() {
    compare_with_interpreter(Runner::Vulkan, BATCHES.iter());
}

#[test]
fn chromium_agrees_with_the_interpreter() {
    compare_with_interpreter(
        Runner::Chromium,
        BATCHES.iter().filter(|batch| !needs_doubles(&batch.cases[0])),
    );
}
