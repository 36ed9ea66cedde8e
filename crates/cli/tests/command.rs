//! The command as a user runs it.

mod many;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

const ADD: &str = "add-integers.aco-w32";
const NO_DRIVER: [(&str, &str); 2] = [("VK_DRIVER_FILES", "none.json"), ("VK_ICD_FILENAMES", "none.json")];
const TRIANGLE: &str = "triangle.aco-w32";

/// A scratch folder that holds copies of two captures, and in which the command runs.
struct Desk(TempDir);

struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/rdna2")
}

impl Desk {
    fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        for (fixture, folder) in [(ADD, "add"), (TRIANGLE, "triangle")] {
            for entry in fs::read_dir(fixtures().join(fixture)).unwrap().map(Result::unwrap) {
                if entry.path().is_file() {
                    desk.write(
                        &format!("{folder}/{}", entry.file_name().display()),
                        fs::read(entry.path()).unwrap(),
                    );
                }
            }
        }
        desk
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn replace_in_capture(&self, from: &str, to: &str) {
        let capture = String::from_utf8(self.read("add/capture.json")).unwrap();
        assert!(capture.contains(from));
        self.write("add/capture.json", capture.replace(from, to));
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.0.path().join(folder)).into_iter().flatten();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn call_with(&self, line: &str, environment: &[(&str, &str)]) -> Outcome {
        let mut command = Command::new(env!("CARGO_BIN_EXE_shaderlift"));
        command.current_dir(self.0.path()).args(line.split_whitespace()).envs(environment.iter().copied());
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { status: output.status.code().unwrap(), stdout, stderr }
    }

    #[track_caller]
    fn call(&self, line: &str, status: i32) -> Outcome {
        let outcome = self.call_with(line, &[]);
        assert_eq!(outcome.status, status, "{line}\n{}", outcome.stderr);
        outcome
    }
}

#[test]
fn translate_writes_one_file_for_each_module() {
    let desk = Desk::new();
    desk.call("translate add/capture.json triangle triangle/fragment.bin -o out", 0);
    assert_eq!(desk.list("out"), ["add.spv", "fragment.spv", "triangle.fragment.spv", "triangle.vertex.spv"]);
    assert_eq!(desk.read("out/add.spv")[..4], 0x0723_0203_u32.to_le_bytes());
}

#[test]
fn without_a_folder_text_is_printed_and_binaries_are_written_here() {
    let desk = Desk::new();
    assert!(desk.call("translate add/compute.bin --to wgsl", 0).stdout.contains("@compute"));
    assert!(desk.call("translate add/compute.bin --to spvasm", 0).stdout.contains("OpEntryPoint GLCompute"));
    assert_eq!(desk.list("."), ["add", "triangle"]);
    assert_eq!(desk.call("translate add/compute.bin", 0).stdout, "compute.spv\n");
    assert_eq!(desk.list("."), ["add", "compute.spv", "triangle"]);
}

#[test]
fn a_folder_is_searched_and_one_bad_file_stops_nothing() {
    let desk = Desk::new();
    desk.write("dumps/a.bin", "");
    for name in ["dumps/b.bin", "dumps/b.dump", "dumps/deep/b.bin", "dumps/.hidden"] {
        desk.write(name, desk.read("add/compute.bin"));
    }
    let outcome = desk.call("translate dumps missing.bin -o out", 1);
    assert!(
        outcome.stderr.contains("a.bin: error[")
            && outcome.stderr.contains("missing.bin: error[cannot-read]")
    );
    assert_eq!(desk.list("out"), ["b-2.spv", "b.spv", "deep"]);
    assert_eq!(desk.list("out/deep"), ["b.spv"]);

    let report: Value = serde_json::from_str(&desk.call("check dumps --json", 1).stdout).unwrap();
    assert_eq!([&report["version"], &report["translated"], &report["failed"]], [1, 3, 1]);
    assert_eq!(report["inputs"][0]["diagnostics"][0]["severity"], "error");
    assert!(desk.call("check add triangle", 0).stdout.ends_with("2 translated, 0 failed\n"));
}

#[test]
fn an_input_is_never_overwritten() {
    let desk = Desk::new();
    let code = desk.read("add/compute.bin");
    desk.write("shader.spv", &code);
    assert!(desk.call("translate shader.spv -o add/..", 1).stderr.contains("would replace an input"));
    desk.replace_in_capture(r#""result""#, r#""compute""#);
    assert!(desk.call("run add --out .", 1).stderr.contains("would replace an input"));
    assert_eq!([desk.read("shader.spv"), desk.read("add/compute.bin")], [code.clone(), code]);
}

#[test]
fn a_capture_reaches_nothing_outside_its_folder() {
    let desk = Desk::new();
    desk.replace_in_capture(r#""result""#, r#""../../escaped""#);
    desk.call("run add --out out", 1);
    assert_eq!(desk.list("."), ["add", "triangle"]);

    let desk = Desk::new();
    desk.write("outside.bin", desk.read("add/compute.bin"));
    desk.replace_in_capture("compute.bin", "../outside.bin");
    desk.call("check add", 1);
}

#[test]
fn wrong_calls_exit_with_2() {
    let desk = Desk::new();
    let calls = [
        "",
        "translate",
        "translate add --to dxil",
        "translate add --readable",
        "translate add --to wgsl --target vulkan",
        "translate add --wave 16",
        "translate add --workgroup-size 1,2,3,4",
        "translate add --workgroup-size 64,64,64",
        "run add",
    ];
    for line in calls {
        let outcome = desk.call(line, 2);
        assert!(outcome.stdout.is_empty() && !outcome.stderr.is_empty(), "{line}");
    }
}

#[test]
fn disassembly_has_one_instruction_a_line() {
    let desk = Desk::new();
    let instructions = |listing: &str| -> Vec<String> {
        let text = listing.lines().filter_map(|line| Some(line.split(';').next()?.trim().to_owned()));
        text.filter(|text| !text.is_empty() && text != "s_code_end").collect()
    };
    let llvm = String::from_utf8(desk.read("add/compute.s")).unwrap();
    assert_eq!(instructions(&desk.call("disassemble add", 0).stdout), instructions(&llvm));
}

#[test]
fn info_labels_facts_and_options_overrule_them() {
    let desk = Desk::new();
    let workgroup = |line: &str| {
        let info: Value = serde_json::from_str(&desk.call(line, 0).stdout).unwrap();
        let facts = info["shaders"][0]["facts"].as_array().unwrap();
        let fact = facts.iter().find(|fact| fact["name"] == "workgroup-size").unwrap();
        (fact["basis"].clone(), info["modules"][0]["workgroupSize"].to_string())
    };
    assert_eq!(workgroup("info add --json").0, "given");
    assert_eq!(workgroup("info add/compute.bin --json"), ("inferred".into(), "[64,1,1]".into()));
    assert_eq!(
        workgroup("info add/compute.bin --json --workgroup-size 16,2"),
        ("given".into(), "[16,2,1]".into())
    );
    let text = desk.call("info add/compute.bin", 0).stdout;
    assert!(text.contains("assumed") && text.contains("storage-buffer"), "{text}");
}

#[test]
fn run_writes_each_captures_outputs() {
    let desk = Desk::new();
    let expected = fs::read(fixtures().join(ADD).join("expected/result.bin")).unwrap();
    let outcome =
        desk.call("run --on vulkan --out out add/compute.bin add/capture.json triangle/capture.json", 1);
    assert!(outcome.stderr.contains("compute.bin: error[not-a-capture]"), "{}", outcome.stderr);
    assert_eq!(desk.list("out"), ["add", "triangle"]);
    assert_eq!(desk.read("out/add/result.bin"), expected);
    assert_eq!(desk.list("out/triangle"), ["color0.bin"]);
}

#[test]
fn without_a_device_nothing_runs() {
    let desk = Desk::new();
    let outcome = desk.call_with("run --out out add", &NO_DRIVER);
    assert_eq!(outcome.status, 1);
    assert!(outcome.stderr.contains("no Vulkan 1.3 device"), "{}", outcome.stderr);
    assert_eq!(desk.list("."), ["add", "triangle"]);
}

#[test]
fn the_interpreter_needs_no_device() {
    let desk = Desk::new();
    let outcome = desk.call_with("run --on interpreter --out out add", &NO_DRIVER);
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    assert_eq!(
        desk.read("out/add/result.bin"),
        fs::read(fixtures().join(ADD).join("expected/result.bin")).unwrap()
    );
}

#[test]
fn verify_finds_a_wrong_translation() {
    let desk = Desk::new();
    for has_rules in [true, false] {
        if !has_rules {
            for rules in ["add/compare.json", "triangle/compare.json"] {
                fs::remove_file(desk.0.path().join(rules)).unwrap();
            }
        }
        assert_eq!(desk.call("verify add triangle", 0).stdout.matches("agrees").count(), 2);
        let outcome = desk.call("verify add --workgroup-size 63", 1);
        assert!(
            outcome.stdout.starts_with("differs") && outcome.stdout.contains("different; word"),
            "{}",
            outcome.stdout
        );
    }
}

#[test]
fn verify_gives_dumps_stand_ins_and_never_agrees_on_nothing() {
    let desk = Desk::new();
    let stdout = desk.call("verify add/compute.bin triangle/fragment.bin triangle/vertex.bin", 0).stdout;
    let lines = stdout.lines().filter(|line| line.starts_with("agrees") && line.ends_with("stand-in inputs"));
    for dump in ["compute.bin", "fragment.bin", "vertex.bin"] {
        assert!(lines.clone().any(|line| line.contains(dump)), "{stdout}");
    }

    const S_ENDPGM: u32 = 0xbf81_0000;
    desk.write("add/compute.bin", S_ENDPGM.to_le_bytes().repeat(64));
    let outcome = desk.call("verify add add/compute.bin --stage compute", 1);
    assert!(
        outcome.stdout.starts_with("unproven") && !outcome.stdout.contains("agrees"),
        "{}",
        outcome.stdout
    );
    assert!(outcome.stderr.contains("no output to compare"), "{}", outcome.stderr);
}

#[test]
fn the_interpreter_runs_captures_as_they_are() {
    let desk = Desk::new();
    let expected = fs::read(fixtures().join(ADD).join("expected/result.bin")).unwrap();
    let outcome = desk.call("run --on interpreter --out out add/compute.bin add/capture.json", 1);
    assert!(outcome.stderr.contains("a bare dump has no memory"), "{}", outcome.stderr);
    assert_eq!(desk.read("out/add/result.bin"), expected);
    let outcome = desk.call("run --on interpreter --wave 64 --out other add", 1);
    assert!(outcome.stderr.contains("takes `wave` from the capture"), "{}", outcome.stderr);
}
