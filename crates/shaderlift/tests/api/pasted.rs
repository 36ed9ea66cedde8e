//! Machine code as text: hex, listings and logs.

use std::io::Write;
use std::process::Command;

use shaderlift::{Code, Error, Input, Options, Severity, description};

use crate::fixture::Fixture;

fn code_of(name: &str) -> Vec<u8> {
    let all = Fixture::of_every_isa();
    all.into_iter().find(|fixture| fixture.name == name).unwrap().files.remove("compute.bin").unwrap()
}

/// A shader of each instruction set, with branches.
fn dumps() -> [Vec<u8>; 2] {
    ["branch-simple.llvm-w64", "cuda-calls.ptxas"].map(code_of)
}

fn translate(bytes: impl AsRef<[u8]>) -> Result<Code, Error> {
    crate::seeds::offer(&[("pasted.txt", bytes.as_ref())]);
    Ok(shaderlift::translate(Input::new(bytes.as_ref()), &Options::default())?.modules.remove(0).code)
}

/// Each group of `size` bytes in hex: as a little-endian number, or as the bytes lie.
fn groups(bytes: &[u8], size: usize, is_number: bool) -> Vec<String> {
    let group = |group: &[u8]| {
        let digits = group.iter().map(|byte| format!("{byte:02x}"));
        if is_number { digits.rev().collect() } else { digits.collect() }
    };
    bytes.chunks(size).map(group).collect()
}

fn rows(bytes: &[u8], row: impl Fn(usize, &[u8], String) -> String) -> String {
    let letters =
        |row: &[u8]| row.iter().map(|&b| if b.is_ascii_graphic() { b as char } else { '.' }).collect();
    bytes.chunks(16).enumerate().map(|(n, bytes)| row(16 * n, bytes, letters(bytes)) + "\n").collect()
}

fn layouts(code: &[u8]) -> Vec<String> {
    let [bytes, words, longs] = [1, 4, 8].map(|size| groups(code, size, true));
    let unpadded: Vec<_> =
        words.iter().map(|word| format!("{:#x}u", u32::from_str_radix(word, 16).unwrap())).collect();
    let spaced = |row: &[u8], size, is_number| groups(row, size, is_number).join(" ");
    vec![
        words.join(" "),
        words.concat(),
        longs.join("\n"),
        bytes.join(" "),
        bytes.concat(),
        bytes.join("-"),
        groups(code, 4, false).join(" "),
        format!("Here is the PS5 shader:\n```\n0x{}\n```\nThanks!", words.join(",\n0x")),
        format!("{{ 0x{} }}", words.join(", 0x")),
        format!(
            "// Dumped.\nconst uint32_t code[{}] = {{\n{}, /* end */\n}};",
            words.len(),
            unpadded.join(", ")
        ),
        format!("unsigned char a_bin[] = {{\n  0x{}\n}};\nunsigned int a_bin_len = 96;", bytes.join(", 0x")),
        format!("\"\\x{}\"", bytes.join("\\x")),
        rows(code, |offset, row, letters| format!("{offset:08x}: {:39}  {letters}", spaced(row, 2, false))),
        rows(code, |offset, row, letters| format!("{offset:08x}: {:35}  {letters}", spaced(row, 4, true))),
        rows(code, |offset, row, letters| format!("{offset:08x}  {:48}  |{letters}|", spaced(row, 1, true))),
        rows(code, |offset, row, _| format!("{offset:07o} {}", spaced(row, 2, true))),
        rows(code, |offset, row, _| {
            format!("{:#x}:\t0x{}", offset + 0x7f_0000_0100, groups(row, 4, true).join("\t0x"))
        }),
    ]
}

/// A text as editors and shells save it.
pub fn as_saved(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}", text.replace('\n', " \r\n"));
    let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect();
    vec![
        utf16(&windows, u16::to_le_bytes),
        utf16(&windows, u16::to_be_bytes),
        utf16(text, u16::to_le_bytes),
        windows.into_bytes(),
        format!("\n\n  {}\n\n", text.replace(' ', "\u{a0}")).into_bytes(),
    ]
}

#[test]
fn hex_in_any_layout_is_the_dump() {
    for code in dumps() {
        let wanted = translate(&code).unwrap();
        for text in layouts(&code) {
            for text in [text.to_uppercase().replace("\\X", "\\x"), text] {
                assert!(translate(&text).expect(&text) == wanted, "{text}");
            }
        }
    }
}

#[test]
fn how_text_is_saved_changes_nothing() {
    let [code, _] = dumps();
    let wanted = translate(&code).unwrap();
    for text in layouts(&code).iter().step_by(4) {
        as_saved(text).iter().for_each(|saved| assert!(translate(saved).expect(text) == wanted, "{text}"));
    }
}

#[test]
fn a_star_repeats_the_row_before_it() {
    let row = "00 00 80 bf 00 00 80 bf  00 00 80 bf 00 00 80 bf  |................|";
    let text = format!("00000000  {row}\n*\n00000030  00 00 81 bf       |....|\n00000034\n");
    let listings = shaderlift::disassemble(Input::new(text.as_bytes()), &Options::default()).unwrap();
    assert_eq!(listings[0].lines.len(), 13);
}

fn output_of(tool: (&str, &str), arguments: &[&str], input: &[u8]) -> String {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(input).unwrap();
    let program = std::env::var_os(tool.0).unwrap_or(tool.1.into());
    let output =
        Command::new(program).args(arguments).arg(file.path()).output().expect("`npm test` provides it");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn llvm_mc(assembly: &str) -> String {
    let arguments = ["-triple=amdgcn", "-mcpu=gfx1030", "-mattr=+wavefrontsize64", "-show-encoding"];
    output_of(("LLVM_MC", "llvm-mc-22"), &arguments, assembly.as_bytes())
}

#[test]
fn a_listing_with_encodings_is_the_dump() {
    let [rdna, maxwell] = dumps();
    let listed = |code| shaderlift::disassemble(Input::new(code), &Options::default()).unwrap();
    let ours = |code| description::listings("", true, &listed(code));
    let styled = |line: fn(&str, u32, String) -> String| -> String {
        let words = |words: &[u32]| words.iter().map(|word| format!(" {word:08x}")).collect();
        listed(&rdna)[0].lines.iter().map(|each| line(&each.text, each.offset, words(&each.words))).collect()
    };
    let objdump = styled(|text, offset, words| {
        format!("\t{text}  // {:012X}:{}\n", offset + 0x100, words.to_uppercase())
    });
    let cases = [
        (&rdna, ours(&rdna)),
        (&rdna, llvm_mc(&ours(&rdna))),
        (&rdna, format!("a.o:\tfile format elf64-amdgpu\n\n0000000000000100 <main>:\n{objdump}")),
        (&rdna, format!("BB0:\n{}", styled(|text, _, words| format!("\t{text}  ;{words}\n")))),
        (&maxwell, ours(&maxwell)),
        (&maxwell, output_of(("NVDISASM", "nvdisasm"), &["-b", "SM53", "-hex"], &maxwell)),
    ];
    for (code, text) in cases {
        assert!(translate(&text).expect(&text) == translate(code).unwrap(), "{text}");
    }
}

#[test]
fn llvm_mc_s_labels_become_distances() {
    let text = llvm_mc("back:\ns_cbranch_scc1 on\nv_mov_b32 v0, 0x12345\ns_cbranch_vccz back\non:\ns_endpgm");
    let listings = shaderlift::disassemble(Input::new(text.as_bytes()), &Options::default()).unwrap();
    let words: Vec<_> = listings[0].lines.iter().map(|line| line.words[0]).collect();
    assert_eq!([words[0], words[2]], [0xbf85_0003, 0xbf86_fffc]);
}

#[test]
fn a_listing_warns_of_the_constants_that_it_lacks() {
    let listings =
        shaderlift::disassemble(Input::new(&code_of("table-constant.aco-w32")), &Options::default());
    let text = description::listings("", true, &listings.unwrap());
    let translation = shaderlift::translate(Input::new(text.as_bytes()), &Options::default()).unwrap();
    assert!(translation.diagnostics.iter().any(|found| found.code == "partial-shader"));
}

#[test]
fn faulty_text_says_what_is_wrong() {
    let cases = [
        ("7e020280\n7eO20280\nbf810000", "line 2: \"7eO20280\""),
        ("7eO20280\n7e020280\nbf810000", "line 1: \"7eO20280\""),
        ("06020280\n7e02028\nbf810000", "line 2: \"7e02028\" has 7 digits"),
        ("80 02 02 7e 00 00 81", "7 bytes"),
        ("128, 2, 2, 126, 0, 0, 129, 191", "decimal"),
        ("0x00000000: S_ENDPGM", "a listing without encodings"),
        ("s_nop 0 ; bf800000\ns_nop 0\ns_endpgm ; bf810000", "line 2: \"s_nop 0\" has no whole encoding"),
        ("s_endpgm ; 0000: bf810000\ns_endpgm ; 0000: bf810000", "line 2: the offset 0x0 goes back"),
        ("s_nop 0 ; 0000: bf800000\ns_endpgm ; ffffffffffff: bf810000", "over 16777216 bytes"),
        ("s_nop 0 ; bf800000\n(then repeated 4000000000 times)", "over 16777216 bytes"),
        ("void main() { color = vec4(1.0); }", "this file is text"),
        (" \r\n", "only blanks"),
    ];
    for (text, words) in cases {
        let error = translate(text).expect_err(text).to_string();
        assert!(error.contains(words) && error.contains("help:"), "{text}: {error}");
    }
}

#[test]
fn damaged_text_never_panics() {
    let mut random = fastrand::Rng::with_seed(5);
    let code = &dumps()[0][..48];
    let mut texts = layouts(code);
    texts.push("a:\ns_branch a ; encoding: [A,A,0x82,0xbf]\n/*0008*/ NOP; /* 0x50b0000000070f00 */".into());
    texts.push("at pc 0xfffffffc: raw=[0x7e020280 0xf1989f07]".into());
    let pieces = ["é", "*", "\n", " ", ":", ";", "/*", "*/", "0x", "ffffffffffffffff", "=", "[", ""];
    for text in texts.iter().cycle().take(2000) {
        let (start, piece) = (random.usize(..text.len()), pieces[random.usize(..pieces.len())]);
        let damaged = [&text[..start], piece, &text[text.len().min(start + random.usize(..4))..]].concat();
        let outcome = shaderlift::disassemble(Input::new(damaged.as_bytes()), &Options::default());
        assert!(outcome.err().is_none_or(|error| !error.diagnostics.is_empty()));
    }
}

#[test]
fn a_log_is_explained_instruction_by_instruction() {
    let log = "--- Error ---\n\
        CFG build failed at pc 0x000001c8: 0x000001c8: unsupported family=SOP1 raw=[0xbeea407e] in D:\\a.cpp:40\n\
        CFG build failed at pc 0x000001c8: 0x000001c8: unsupported family=SOP1 raw=[0xbeea407e] in D:\\a.cpp:40\n\
        failed at pc 0x200: RAW=[0x7E020280, 0xBF920002]\n\
        failed at pc 0x300: raw=[0xf04c0108 0x00010508]\n\
        failed at pc 0x400: raw=[0x7e0202f9";
    let error = translate(log).unwrap_err();
    let explained: Vec<_> =
        error.diagnostics.iter().map(|found| (found.offset, found.severity, &*found.code)).collect();
    let wanted = [
        (Some(0x1c8), Severity::Note, "partial-shader"),
        (Some(0x200), Severity::Note, "partial-shader"),
        (Some(0x204), Severity::Error, "unsupported-instruction"),
        (Some(0x300), Severity::Error, "invalid-instruction"),
        (Some(0x400), Severity::Error, "partial-shader"),
        (None, Severity::Error, "partial-shader"),
    ];
    assert_eq!(explained, wanted);
    assert!(error.diagnostics[3].message.contains("MIMG opcode 0x13"), "{error}");
    let listings = shaderlift::disassemble(Input::new(log.as_bytes()), &Options::default()).unwrap();
    let texts: Vec<_> = listings[0].lines.iter().map(|line| &*line.text).collect();
    assert_eq!(texts[..3], ["s_orn2_saveexec_b32 vcc_lo, exec_lo", "v_mov_b32_e32 v1, 0", "s_trap 2"]);
}
