//! Folders, archives, sidecars and standard input.

use std::fs;
use std::io::{Cursor, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::Desk;

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, bytes) in members {
        archive.start_file(name, stored).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

impl Desk {
    #[track_caller]
    fn json(&self, line: &str, status: i32) -> Value {
        serde_json::from_str(&self.call(&format!("{line} --json"), status).stdout).unwrap()
    }

    fn workgroup_size(&self, arguments: &str) -> Value {
        self.json(&format!("info {arguments}"), 0)["modules"][0]["workgroupSize"].take()
    }
}

#[test]
fn an_archive_s_names_stay_inside_the_output_folder_and_stay_text() {
    let desk = Desk::new();
    let code = desk.read("add/compute.bin");
    let names = ["a.bin", "A.bin", "../up.bin", "/root.bin", "deep/b.bin", "c\x1b[2J\n.bin"];
    let members: Vec<_> =
        names.iter().map(|&name| (name, &code[..])).chain([("README", &b"Hello."[..])]).collect();
    desk.write("pack.zip", zip(&members));
    desk.call("translate pack.zip -o out", 0);
    assert_eq!(desk.list("."), ["add", "out", "pack.zip", "triangle"]);
    assert_eq!(desk.list("out"), ["pack"]);
    let count = |folder| desk.list(folder).iter().filter(|name| name.ends_with(".spv")).count();
    assert_eq!([count("out/pack"), count("out/pack/deep")], [5, 1]);
    let lower: std::collections::HashSet<_> =
        desk.list("out/pack").iter().map(|name| name.to_lowercase()).collect();
    assert_eq!(lower.len(), desk.list("out/pack").len());

    let report = desk.json("check pack.zip", 0);
    assert_eq!([&report["translated"], &report["distinct"]], [6, 1]);
    for line in ["check pack.zip", "info pack.zip", "disassemble pack.zip", "translate pack.zip --to wgsl"] {
        let outcome = desk.call(line, 0);
        assert!(!(outcome.stdout + &outcome.stderr).contains('\x1b'), "{line}");
    }
    desk.call("translate pack.zip --entry deep/b.bin -o one", 0);
    assert_eq!(desk.list("one"), ["pack.spv"]);
    assert!(desk.call("info pack.zip --entry other", 1).stderr.contains("no entry `other`"));
}

#[test]
fn a_capture_runs_from_an_archive() {
    let desk = Desk::new();
    let files: Vec<_> = desk
        .list("add")
        .iter()
        .map(|name| format!("add/{name}"))
        .map(|name| (desk.read(&name), name))
        .collect();
    desk.write("pack.zip", zip(&files.iter().map(|(bytes, name)| (&**name, &**bytes)).collect::<Vec<_>>()));
    desk.call("run --on interpreter --out out add pack.zip", 0);
    assert_eq!(desk.read("out/pack/result.bin"), desk.read("out/add/result.bin"));
}

#[test]
fn copies_are_found_across_batches_and_the_order_is_kept() {
    let desk = Desk::new();
    for number in 0..600_u32 {
        desk.write(
            &format!("dumps/{number:03}.bin"),
            [0xbf81_0000, number % 280].map(u32::to_le_bytes).concat(),
        );
    }
    let report = desk.json("check dumps", 0);
    assert_eq!(
        [&report["translated"], &report["distinct"], &report["inputs"][599]["copyOf"]],
        [600, 280, 39]
    );
    assert!(report["inputs"][599]["path"].as_str().unwrap().ends_with("599.bin"));
}

#[test]
fn of_an_emulator_s_folder_only_the_dumps_are_taken() {
    let desk = Desk::new();
    let stem = "0001_new_shader_cs_00000000deadbeef";
    desk.write(&format!("_Shaders/original/{stem}.bin"), desk.read("add/compute.bin"));
    desk.write(&format!("_Shaders/original/{stem}.rdna2"), "0x00000000: S_ENDPGM");
    desk.write("_Shaders/_kyty.txt", "Initialized: Log");
    desk.call("translate _Shaders/original -o _Shaders", 0);
    assert!(desk.call("check _Shaders", 0).stdout.ends_with("1 translated, 0 failed\n"));
}

#[cfg(unix)]
#[test]
fn no_odd_file_stops_the_rest() {
    use std::os::unix::fs::symlink;
    let desk = Desk::new();
    let folder = desk.0.path().join("dumps");
    for name in ["dumps/z.bin", "dumps/\x1b]0;é\x07.bin"] {
        desk.write(name, desk.read("add/compute.bin"));
    }
    fs::File::create(folder.join("huge.bin")).unwrap().set_len(3 << 30).unwrap();
    symlink("loop", folder.join("loop")).unwrap();
    symlink(".", folder.join("self")).unwrap();
    assert!(Command::new("mkfifo").arg(folder.join("pipe")).status().unwrap().success());
    let outcome = desk.call("check dumps/pipe dumps/loop dumps", 1);
    assert!(outcome.stdout.ends_with("2 translated, 3 failed\n"), "{}", outcome.stdout);
    for words in ["pipe: error[cannot-read]", "loop: error[cannot-read]", "huge.bin: error[limit-exceeded]"] {
        assert!(outcome.stderr.contains(words), "{}", outcome.stderr);
    }
    assert!(outcome.stdout.contains("\\u{1b}]0;é\\u{7}.bin") && !outcome.stderr.contains('\x1b'));
}

#[test]
fn a_sidecar_is_saved_read_and_beaten_by_options() {
    let desk = Desk::new();
    desk.write("été/a.bin", desk.read("add/compute.bin"));
    desk.call("info été/a.bin --fact nothing=1 --save-sidecar", 1);
    assert_eq!(desk.list("été"), ["a.bin"]);
    desk.call("info été/a.bin --workgroup-size 16,2 --save-sidecar", 0);
    desk.call("check été --wave 32 --save-sidecar", 0);
    let saved: Value = serde_json::from_slice(&desk.read("été/a.bin.shaderlift.json")).unwrap();
    assert_eq!(saved["facts"], json!({"wave": "32", "workgroup-size": "16,2,1"}));
    assert_eq!(desk.workgroup_size("été"), json!([16, 2, 1]));
    assert_eq!(desk.workgroup_size("été --workgroup-size 8"), json!([8, 1, 1]));
    assert_eq!(desk.workgroup_size("été --no-sidecar"), json!([64, 1, 1]));

    let (code, sidecar) = (desk.read("été/a.bin"), desk.read("été/a.bin.shaderlift.json"));
    desk.write("pack.zip", zip(&[("a.bin", &code), ("a.bin.shaderlift.json", &sidecar), ("b.bin", &code)]));
    desk.call("info pack.zip --entry b.bin --workgroup-size 4 --save-sidecar", 0);
    assert_eq!(desk.workgroup_size("pack.zip --entry a.bin"), json!([16, 2, 1]));
    assert_eq!(desk.workgroup_size("pack.zip --entry b.bin"), json!([4, 1, 1]));

    desk.write("été/a.bin.shaderlift.json", "{");
    assert!(
        desk.call("check été --save-sidecar", 1)
            .stderr
            .contains("a.bin.shaderlift.json: this is not a valid")
    );
    assert_eq!(desk.read("été/a.bin.shaderlift.json"), b"{");
}

#[test]
fn a_dash_is_standard_input() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_shaderlift"));
    let mut child =
        command.args(["disassemble", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"failed at pc 0x10: raw=[0x7e020280]\r\n").unwrap();
    let output = child.wait_with_output().unwrap();
    let words: Vec<_> = str::from_utf8(&output.stdout).unwrap().split_whitespace().collect();
    assert_eq!(words, ["v_mov_b32_e32", "v1,", "0", ";", "0010:", "7e020280"]);
    assert!(output.status.success());
}

#[test]
fn compare_fails_when_an_input_no_longer_translates() {
    let desk = Desk::new();
    desk.write("before.json", desk.call("check add triangle --json", 0).stdout);
    desk.write("add/compute.bin", [0xbf8d_0001_u32, 0xbf81_0000].map(u32::to_le_bytes).concat());
    desk.write("after.json", desk.call("check add triangle --json", 1).stdout);
    assert_eq!(desk.json("compare before.json after.json", 1)["broken"][0]["after"], "unsupported");
    let table = desk.call("compare after.json before.json", 0).stdout;
    assert!(table.starts_with("fixed ") && table.contains("s_sethalt"), "{table}");
    assert!(desk.call("compare before.json add/capture.json", 1).stderr.contains("not a valid report"));
}
