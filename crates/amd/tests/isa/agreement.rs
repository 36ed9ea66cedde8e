//! Compares the decoder and the printer with llvm-mc, on what it accepts and on what it rejects.

use std::collections::BTreeSet;

use fastrand::Rng;
use shaderlift_amd::isa::{Chip, Decoder, Encoding, Flags, Instruction, Opcode};

use crate::exceptions;
use crate::llvm::{FILLER, Machine};
use crate::samples::{self, Sample};

/// Checks every sample, and returns the instructions on which both sides agree exactly.
fn compare(machine: Machine, mut samples: Vec<Sample>) -> Vec<Instruction> {
    let Machine { chip, wave64 } = machine;
    samples.iter_mut().for_each(exceptions::avoid_crash);
    let decoder = Decoder::new(Some(chip), wave64);
    let (ours, inputs): (Vec<_>, Vec<_>) = (samples.iter())
        .map(|words| {
            let ours = decoder.decode(words, 0);
            let padded = [words[0], words[1], FILLER, FILLER, FILLER];
            (ours, ours.map_or(padded.to_vec(), |ours| words[..usize::from(ours.length) / 4].to_vec()))
        })
        .unzip();
    let readings = machine.disassemble(&inputs);
    let mut agreed = Vec::new();
    let mut suspects = Vec::new();
    for ((theirs, ours), words) in readings.iter().zip(ours).zip(&inputs) {
        match (ours, theirs.text.as_deref().filter(|text| !exceptions::is_complaint(text))) {
            (Ok(ours), Some(text)) if theirs.is_whole && ours.to_string() == text => agreed.push(ours),
            (Err(_), None) => {}
            (_, text) => suspects.push((words, ours, text, theirs)),
        }
    }
    let texts: Vec<&str> = suspects.iter().map(|(_, _, text, _)| text.unwrap_or("v_nop")).collect();
    let mut differences = Vec::new();
    for ((words, ours, text, theirs), again) in suspects.into_iter().zip(machine.assemble(&texts)) {
        let excused = match (ours, text) {
            (Ok(ours), None) => exceptions::only_we_accept(&ours, words),
            (Ok(ours), Some(text)) => {
                theirs.is_whole && exceptions::is_misprint(&ours, text, again.as_deref())
            }
            (Err(error), text) => {
                exceptions::only_llvm_accepts(machine, error, text.unwrap(), again.as_deref())
            }
        };
        if !excused {
            let ours = ours.map_or_else(|error| format!("ERROR {error}"), |ours| ours.to_string());
            differences
                .push(format!("{words:08x?} | {ours} | {}", theirs.text.as_deref().unwrap_or("ERROR")));
        }
    }
    let shown = differences[..differences.len().min(20)].join("\n");
    assert!(
        differences.is_empty(),
        "{} differences on {chip:?} (words | ours | LLVM):\n{shown}",
        differences.len()
    );
    agreed
}

fn machines() -> impl Iterator<Item = (Chip, bool, Rng)> {
    let seed = std::env::var("SEED").map_or(0, |seed| seed.parse().expect("SEED is a number"));
    let machines = Chip::ALL.into_iter().flat_map(|chip| [(chip, false), (chip, true)]);
    machines.zip(seed * 8..).map(|((chip, wave64), seed)| (chip, wave64, Rng::with_seed(seed)))
}

#[test]
fn every_opcode_number_of_every_encoding() {
    for (chip, wave64, mut rng) in machines() {
        let decoder = Decoder::new(Some(chip), wave64);
        let mut samples = Vec::new();
        let varied = samples::every_number(&mut rng, |plain| {
            let Some(opcode) =
                decoder.decode(&plain(), 0).map_or_else(|error| error.opcode, |found| Some(found.opcode))
            else {
                return 0;
            };
            // Each opcode needs a sample that agrees exactly. Some have few valid forms, and LLVM
            // misprints many image instructions.
            let (tries, wanted) = match opcode.info().encoding {
                Encoding::Mimg => (1_000, 20),
                Encoding::Vop1 | Encoding::Vop2 | Encoding::Vopc => (40, 1),
                _ => (5_000, 1),
            };
            let plain = std::iter::repeat_with(plain).take(tries);
            samples.extend(plain.filter(|words| decoder.decode(words, 0).is_ok()).take(wanted));
            8
        });
        samples.extend(varied);
        let agreed: BTreeSet<Opcode> =
            compare(Machine { chip, wave64 }, samples).iter().map(|ours| ours.opcode).collect();
        for opcode in Opcode::ALL {
            let expected = opcode.info().number(chip).is_some() && !opcode.info().has(Flags::PS5_ONLY);
            assert_eq!(agreed.contains(opcode), expected, "{opcode} on {chip:?}");
        }
    }
}

#[test]
fn random_words() {
    for (chip, wave64, mut rng) in machines() {
        let samples = (0..6_000).map(|_| std::array::from_fn(|_| rng.u32(..))).collect();
        assert!(compare(Machine { chip, wave64 }, samples).len() > 2_000);
    }
}
