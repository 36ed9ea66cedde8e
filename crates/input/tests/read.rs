//! Reading captures and dumps, and refusing the rest.

use serde_json::{Value, json};
use shaderlift_input::{Source, Work, read};
use shaderlift_ir::{Code, Diagnostic, Stage};

const END: [u8; 4] = 0xbf81_0000_u32.to_le_bytes();

fn capture(edit: impl FnOnce(&mut Value)) -> Result<Source, Diagnostic> {
    let mut json = json!({
        "version": 1, "isa": "rdna2", "dispatch": [2, 1, 1],
        "shaders": [{"stage": "compute", "code": "code.bin", "address": "0x2000", "state": {"A": "0xf0", "B": 3}}],
        "memory": [{"address": "0x2000", "file": "code.bin"}, {"address": 4096, "size": 8, "output": "result"}],
    });
    edit(&mut json);
    let files =
        |name: &str| if name == "code.bin" { Ok(END.to_vec()) } else { Err("no such file".to_owned()) };
    read(json.to_string().as_bytes(), None, Some(&files))
}

#[test]
fn a_capture_gives_code_registers_and_memory() {
    let source = capture(|_| {}).unwrap();
    let (state, memory) = (source.shaders[0].state.as_ref().unwrap(), source.memory.unwrap());
    assert_eq!(source.work, Some(Work::Dispatch([2, 1, 1])));
    assert_eq!([state.bits("A", 6, 4), state.get("B"), state.get("C")], [7, 3, 0]);
    let words = [0x2000, 0xffff_0000_0000_2000, 0x1004, 0x1005, 0x1008].map(|address| memory.word(address));
    assert_eq!(words, [Some(0xbf81_0000), Some(0xbf81_0000), Some(0), None, None]);
}

#[test]
fn a_faulty_capture_says_what_is_wrong() {
    let cases = [
        ("/version", json!(2), Code::ForeignInput, "version 2"),
        ("/shaders", json!([]), Code::MalformedInput, "no shader"),
        ("/shaders/0/stage", json!("vertex"), Code::MalformedInput, "a compute shader"),
        ("/shaders/0/code", json!("other.bin"), Code::MalformedInput, "other.bin: no such file"),
        ("/shaders/0/code", json!("../code.bin"), Code::MalformedInput, "not inside its folder"),
        ("/shaders/0/state/A", json!("0x100000000"), Code::MalformedInput, "32 bits"),
        ("/memory/1/address", json!(0x1ffc), Code::MalformedInput, "overlaps"),
        ("/memory/1/address", json!(u64::MAX), Code::MalformedInput, "48 bits"),
        ("/memory/1/size", json!(1_u64 << 40), Code::LimitExceeded, "bytes of memory"),
        ("/memory/1/output", json!("../result"), Code::MalformedInput, "suits a file"),
        ("/dispatch", json!(null), Code::MalformedInput, "either"),
    ];
    for (path, value, code, words) in cases {
        let error = capture(|json| *json.pointer_mut(path).unwrap() = value).unwrap_err();
        assert!(error.code == code && error.message.contains(words), "{path}: {error}");
    }
}

#[test]
fn a_dump_ends_at_its_trailer_even_if_the_file_goes_on() {
    let mut trailer = [0; 48];
    trailer[..8].copy_from_slice(b"barefoot");
    trailer[0x14] = 4;
    let source = read(&[&END[..], &[0; 12], &trailer, b"1234"].concat(), None, None).unwrap();
    assert_eq!(source.shaders[0].code, [0xbf81_0000, 0, 0, 0]);
    assert!(source.shaders[0].has_ps5_trailer);
}

#[test]
fn only_an_emulator_s_name_gives_the_stage() {
    let stage = |name| read(&END, Some(name), None).unwrap().shaders[0].stage;
    assert_eq!(stage("dumps/0001_new_shader_ps_00000000deadbeef.bin"), Some(Stage::Fragment));
    assert_eq!(stage("cs_0x00000000deadbeef_0.bin"), Some(Stage::Compute));
    assert_eq!(stage("old_vs_new.bin"), None);
}

#[test]
fn a_foreign_file_is_named_with_a_remedy() {
    let cases: [(&[u8], &str); 7] = [
        (b"", "empty"),
        (&[0; 64], "zeros"),
        (b"\x03\x02\x23\x07\0\0\x01\0", "SPIR-V"),
        (b"\x7fELF\x02\x01\x01\0", "ELF"),
        (b"\x89PNG\r\n\x1a\n", "PNG"),
        (b"0x00000000: S_ENDPGM\n", "text"),
        (b"{\"name\": 1}", "not a capture"),
    ];
    for (bytes, words) in cases {
        let error = read(bytes, None, None).unwrap_err();
        assert!(error.message.contains(words) && error.help.is_some(), "{error}");
    }
}
