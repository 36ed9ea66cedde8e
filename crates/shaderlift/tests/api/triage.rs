//! Checks, reports and their comparison.

use shaderlift::triage::{self, Report, Status, Triage};
use shaderlift::{Input, Options};

use crate::fixture::{Fixture, with};

const MOVE: u32 = 0x7e02_0280;
const TRAP: u32 = 0xbf92_0002;
const HALT: u32 = 0xbf8d_0001;
/// `s_swappc_b64 s[0:1], s[0:1]`, as calls a fetch shader.
const CALL: u32 = 0xbe80_2100;
/// Two of an image opcode that no chip has, with different operands.
const UNKNOWN: [[u32; 2]; 2] = [[0xf04c_0108, 0x0001_0508], [0xf04c_0f08, 0x0001_0000]];
const END: u32 = 0xbf81_0000;

/// As the first release wrote one.
const FROZEN: &str = r#"{"version": 1, "translated": 1, "failed": 2, "inputs": [
    {"path": "a", "ok": true, "diagnostics": []},
    {"path": "b", "ok": false, "diagnostics": [{"severity": "error", "code": "unsupported-instruction",
        "message": "v_nop is not translated", "stage": "compute", "offset": 4, "instruction": "v_nop", "help": null}]},
    {"path": "gone", "ok": false, "diagnostics": [{"severity": "error", "code": "cannot-read", "message": "no",
        "stage": null, "offset": null, "instruction": null, "help": null}]}]}"#;

fn dump(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The report, and how many inputs were translated for it.
fn report(inputs: &[(&str, Vec<u8>)]) -> (Report, usize) {
    let (mut triage, mut checks, options) = (Triage::default(), 0, Options::default());
    for (path, bytes) in inputs {
        let input = Input::new(bytes).named(path);
        triage.add(path.to_string(), triage::fingerprint(input, &options), || {
            checks += 1;
            triage::check(input, &options)
        });
    }
    (triage.finish(), checks)
}

fn faults(bytes: &[u8]) -> Vec<(String, u32)> {
    let check = triage::check(Input::new(bytes), &Options::default());
    let errors = check.diagnostics.into_iter().filter(|found| found.severity == shaderlift::Severity::Error);
    errors.map(|found| (found.code, found.offset.unwrap())).collect()
}

#[test]
fn every_fault_of_a_shader_is_found() {
    let found = faults(&dump(&[TRAP, UNKNOWN[0][0], UNKNOWN[0][1], CALL, MOVE, HALT, END]));
    let wanted = [
        ("unsupported-instruction", 0),
        ("invalid-instruction", 4),
        ("unknown-branch-target", 12),
        ("unsupported-instruction", 20),
    ];
    assert_eq!(found, wanted.map(|(code, offset)| (code.into(), offset)));

    let [schedule, invalid, exit] = [[0x7e0, 0x1f_8000], [1, 0xffff_0000], [0x7_000f, 0xe300_0000]];
    let found = faults(&dump([schedule, invalid, invalid, exit].as_flattened()));
    assert_eq!(found, [8, 16].map(|offset| ("invalid-instruction".into(), offset)));
}

#[test]
fn causes_are_ranked_by_the_distinct_shaders_that_they_block() {
    let jumping =
        Fixture::maxwell().into_iter().find(|fixture| fixture.name == "cuda-jump-table.ptxas").unwrap();
    let (report, checks) = report(&[
        ("fine", dump(&[MOVE, END])),
        ("halt", dump(&[HALT, END])),
        ("copy", dump(&[HALT, END])),
        ("hex", b"bf8d0001 bf810000".to_vec()),
        ("twice", dump(&[UNKNOWN[0][0], UNKNOWN[0][1], UNKNOWN[1][0], UNKNOWN[1][1], END])),
        ("both", dump(&[UNKNOWN[1][0], UNKNOWN[1][1], CALL, END])),
        ("table", jumping.files["compute.bin"].clone()),
        ("empty", Vec::new()),
    ]);
    assert_eq!((checks, report.distinct, report.translated, report.failed), (6, 6, 1, 7));
    let statuses: Vec<_> = report.inputs[1..].iter().map(|input| input.status).collect();
    let [unsupported, context] = [Status::Unsupported, Status::NeedsContext];
    assert_eq!(
        statuses,
        [unsupported, unsupported, unsupported, unsupported, unsupported, context, Status::BadInput]
    );
    assert_eq!(report.inputs[3].copy_of, Some(1));

    let first = &report.causes[0];
    assert_eq!(first.cause.name, "N is not an instruction of this chip (MIMG opcode 0x13)");
    assert_eq!(
        (first.shaders, first.alone, &first.inputs[..], first.example.offset),
        (2, 1, &[4, 5][..], Some(0))
    );
    let halt = report.causes.iter().find(|ranked| ranked.inputs == [1, 2, 3]).unwrap();
    assert_eq!(halt.shaders, 1);
    assert_eq!(report.causes.iter().filter(|ranked| ranked.cause.status == context).count(), 2);

    let used = |list: &[triage::Usage], name: &str| {
        list.iter().find(|usage| usage.name == name).map(|usage| (usage.shaders, usage.failed))
    };
    assert_eq!(used(&report.instructions, "s_endpgm"), Some((4, 3)));
    assert_eq!(used(&report.features, "calls and indirect jumps"), Some((2, 2)));
    let table = report.to_string();
    assert!(table.contains("\nNeeds context\n") && table.contains("\nUnsupported\n"), "{table}");
    assert!(table.ends_with("1 translated, 7 failed\n"));
}

#[test]
fn a_fingerprint_covers_all_that_changes_a_check() {
    let (code, mut capture) = (dump(&[MOVE, END]), Fixture::load("add-integers.aco-w32"));
    let of = |name, options: Options| triage::fingerprint(Input::new(&code).named(name), &options).unwrap();
    assert_eq!(of("a.bin", Options::default()), of("b.bin", Options::default()));
    assert_ne!(of("a.bin", Options::default()), of("ps_00000000.bin", Options::default()));
    assert_ne!(of("a.bin", Options::default()), of("a.bin", with(|options| options.wave = Some(64))));
    let before = triage::fingerprint(capture.input(), &Options::default());
    capture.files.get_mut("descriptors.bin").unwrap()[0] ^= 4;
    assert_ne!(before, triage::fingerprint(capture.input(), &Options::default()));
}

#[test]
fn reports_are_compared_by_fingerprint_and_then_by_path() {
    let paths =
        |changes: &[triage::Change]| changes.iter().map(|change| &*change.path).collect::<Vec<_>>().join(" ");
    let (now, _) = report(&[("a", dump(&[HALT, END])), ("b", dump(&[END])), ("new", dump(&[MOVE, END]))]);
    let changes = triage::compare(&Report::parse(FROZEN.as_bytes()).unwrap(), &now);
    let lists = [&changes.broken, &changes.fixed, &changes.added, &changes.removed];
    assert_eq!(lists.map(|list| paths(list)), ["a", "b", "new", "gone"]);
    assert_eq!(changes.causes.len(), 3);

    let saved = Report::parse(&serde_json::to_vec(&now).unwrap()).unwrap();
    let (renumbered, _) =
        report(&[("b", dump(&[HALT, END])), ("a", dump(&[END])), ("c", dump(&[MOVE, END]))]);
    assert_eq!(triage::compare(&saved, &renumbered).unchanged, 3);
    assert!(Report::parse(br#"{"version": 2}"#).unwrap_err().to_string().contains("has version 2"));
}
