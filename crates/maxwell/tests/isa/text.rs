//! The disassembler says what nvdisasm says, and the assembler reads that back.

use shaderlift_maxwell::isa::{Instruction, Modifier, Opcode, Register, assemble, decode, encodings};

use crate::nvdisasm::{disassemble, offset_of};
use crate::words::{generator, of_every_encoding, random_word};

fn without_spaces(text: &str) -> String {
    text.replace(' ', "")
}

/// Whether nvdisasm printed a reserved value rather than refusing it.
fn is_reserved(text: &str) -> bool {
    let query = || text.contains("TXQ") && !text.contains("TEX_");
    text.contains("INVALID") || text.contains("???") || query()
}

/// nvdisasm has no name for a compare-and-swap's value in RZ, or just past R254.
fn swaps_in_zero(instruction: &Instruction) -> bool {
    matches!(instruction.opcode, Opcode::ATOM | Opcode::ATOMS)
        && matches!(instruction.mode, Modifier::CAS | Modifier::CAST)
        && instruction.c.register() == Register::ZERO
}

/// Compares the words, and gives those that both accept.
fn compare(words: &[u64]) -> Vec<u64> {
    let (mut accepted, mut differences) = (Vec::new(), Vec::new());
    for (index, (&word, theirs)) in words.iter().zip(disassemble(words)).enumerate() {
        match (decode(word, offset_of(index)), theirs.as_deref()) {
            (Ok(ours), Some(text)) if without_spaces(&ours.to_string()) == without_spaces(text) => {
                accepted.push(word)
            }
            (Ok(ours), Some(text)) if swaps_in_zero(&ours) && text.contains("???25") => {}
            (Err(_), Some(text)) if text.trim() == "BAR.SYNCALL" => {}
            (Err(_), text) if text.is_none_or(is_reserved) => {}
            (ours, text) => differences
                .push(format!("{word:016x}: {:?}, not {text:?}", ours.map(|ours| ours.to_string()))),
        }
    }
    assert!(
        differences.is_empty(),
        "{} differ:\n{}",
        differences.len(),
        differences[..differences.len().min(20)].join("\n")
    );
    accepted
}

#[test]
fn every_encoding_agrees_with_nvdisasm() {
    let accepted = compare(&of_every_encoding(200));
    for encoding in encodings() {
        assert!(
            accepted.iter().any(|word| word & encoding.mask == encoding.value),
            "{encoding:x?} was not compared"
        );
    }
    for opcode in Opcode::ALL {
        assert!(encodings().any(|encoding| encoding.opcode == *opcode), "{opcode:?} has no encoding");
    }
}

#[test]
fn every_opcode_number_agrees_with_nvdisasm() {
    let mut rng = generator();
    let words: Vec<u64> =
        (0..2 << 13).map(|top: u64| top << 51 | random_word(&mut rng) & ((1 << 51) - 1)).collect();
    assert!(compare(&words).len() > words.len() / 4);
}

#[test]
fn the_assembler_reads_what_is_printed() {
    for instruction in of_every_encoding(12).into_iter().filter_map(|word| decode(word, 8).ok()) {
        let text = instruction.to_string();
        // The text of a signalling NaN does not give its payload.
        if !text.contains("SNAN") && !swaps_in_zero(&instruction) {
            assert_eq!(decode(assemble(&text).unwrap()[1], 8).unwrap().to_string(), text);
        }
    }
}

#[test]
fn the_assembler_takes_labels_and_refuses_what_does_not_fit() {
    let words = assemble("top: NOP; NOP; BRA end; end: @!P1 BRA top").unwrap();
    assert_eq!(decode(words[3], 24).unwrap().to_string(), "BRA 0x28");
    assert_eq!(decode(words[5], 40).unwrap().to_string(), "@!P1 BRA 0x8");
    for text in
        ["FADD R0, R1, 0.1", "IADD R0, R1, 0x100000", "MOV R0, -R1", "IADD.FTZ R0, R0, R0", "@P0 SSY 0x8"]
    {
        assert!(assemble(text).is_err(), "{text}");
    }
}
