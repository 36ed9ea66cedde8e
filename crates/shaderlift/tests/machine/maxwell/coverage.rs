//! Translates a word of every encoding, and keeps the table of `docs/maxwell.md` true.
//! `BLESS=1` rewrites it.

use std::fs;

use shaderlift::{Input, Isa, Options, Stage};
use shaderlift_maxwell::isa::{Encoding, Opcode, assemble, decode, encodings};
use shaderlift_maxwell::lift::Unit;

use crate::harness::{bytes, validate};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/maxwell.md");
const START: &str = "<!-- Generated from the opcode table by `BLESS=1 npm test -- rust`. -->\n";
const END: &str = "<!-- End of the generated part. -->\n";

/// The words of an encoding that are tried. Few bits are set, so that the operands are ordinary.
fn candidates(encoding: Encoding) -> impl Iterator<Item = u64> {
    let mut rng = fastrand::Rng::with_seed(encoding.value);
    let is_control = Unit::of(encoding.opcode) == Unit::Control;
    let words = (0..2000).map(move |_| {
        let sparse = rng.u64(..) & rng.u64(..) & !0xf_ffff;
        // A jump always goes to the next instruction, adding R8, and the rest write R0 or R1.
        let first = if rng.bool() { 0xff } else { rng.u64(..16) };
        let fields = if is_control { 0x80f } else { sparse | first << 8 | rng.u64(..2) };
        // It needs an address that names an attribute, and PT as its last operand.
        let fields = if encoding.opcode == Opcode::IPA { 7 << 47 | 0x80 << 28 | 0xff00 } else { fields };
        (fields | 0x7_0000) & !encoding.mask | encoding.value
    });
    words.filter(|&word| decode(word, 8).is_ok()).take(40)
}

/// A program around the word, which gives it the token that it pops and keeps what it computes.
fn program(opcode: Opcode, word: u64) -> Vec<u8> {
    let push = match opcode {
        Opcode::SYNC => "SSY after",
        Opcode::BRK => "PBK after",
        Opcode::CONT => "PCNT after",
        Opcode::RET => "PRET after",
        Opcode::LONGJMP => "PLONGJMP after",
        _ => "NOP",
    };
    let loads = "LDC.64 R0, c[3][0]; LDC.64 R2, c[3][8]; LDC.64 R4, c[3][16]; MOV R8, RZ";
    let source = format!(
        "{loads}; {push}; NOP; after: P2R R1, PR, R1, 0xff; LDC.64 R6, c[0][0]; STG.E.64 [R6], R0; EXIT"
    );
    let mut words = assemble(&source).unwrap();
    // An absolute jump names the same place as a relative one.
    words[7] =
        if matches!(opcode, Opcode::JMP | Opcode::JCAL | Opcode::JMX) { word | 0x48 << 20 } else { word };
    words.into_iter().flat_map(u64::to_le_bytes).collect()
}

fn translates(encoding: Encoding) -> bool {
    let stage = match encoding.opcode {
        Opcode::IPA | Opcode::PIXLD | Opcode::KIL | Opcode::TMML => Stage::Fragment,
        Opcode::ALD | Opcode::AST | Opcode::AL2P => Stage::Vertex,
        Opcode::OUT | Opcode::ISBERD => Stage::Geometry,
        _ => Stage::Compute,
    };
    let mut translations = candidates(encoding).filter_map(|word| {
        let mut options = Options::default();
        (options.isa, options.stage) = (Some(Isa::Maxwell), Some(stage));
        Some((word, shaderlift::translate(Input::new(&program(encoding.opcode, word)), &options).ok()?))
    });
    let Some((word, translation)) = translations.next() else { return false };
    for module in &translation.modules {
        validate(&bytes(module.code.words().unwrap())).unwrap_or_else(|error| panic!("{word:016x}: {error}"));
    }
    true
}

fn table() -> String {
    let results: Vec<(Opcode, bool)> =
        encodings().map(|encoding| (encoding.opcode, translates(encoding))).collect();
    let mut text =
        "\n| Unit | Opcodes | Encodings | Translated | Refused |\n|---|--:|--:|--:|---|\n".to_owned();
    let units = [
        (Unit::Alu, "Arithmetic"),
        (Unit::Memory, "Memory"),
        (Unit::Texture, "Textures and surfaces"),
        (Unit::Stage, "Attributes"),
        (Unit::Control, "Control flow"),
        (Unit::System, "System"),
    ];
    for (unit, name) in units {
        let opcodes: Vec<Opcode> =
            Opcode::ALL.iter().copied().filter(|&opcode| Unit::of(opcode) == unit).collect();
        let own = || results.iter().filter(|(opcode, _)| opcodes.contains(opcode));
        let refused = opcodes.iter().filter(|&&opcode| results.contains(&(opcode, false)));
        let refused: Vec<String> = refused.map(|opcode| format!("`{}`", opcode.name())).collect();
        let translated = own().filter(|(_, translates)| *translates).count();
        text += &format!(
            "| {name} | {} | {} | {translated} | {} |\n",
            opcodes.len(),
            own().count(),
            refused.join(", ")
        );
    }
    text + "\n"
}

#[test]
fn the_coverage_table_is_current() {
    let page = fs::read_to_string(PAGE).unwrap();
    let (before, rest) = page.split_once(START).unwrap();
    let (written, after) = rest.split_once(END).unwrap();
    let table = table();
    if std::env::var_os("BLESS").is_some() {
        fs::write(PAGE, [before, START, &table, END, after].concat()).unwrap();
    } else {
        assert_eq!(written, table, "run this test with BLESS=1");
    }
}
