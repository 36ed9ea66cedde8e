//! The comparison of a translation's run with the interpreter's.

use std::collections::BTreeMap;

use shaderlift::job::Code;
use shaderlift::{Options, Verdict, Verification};

use crate::fixture::{Fixture, GPU};

type Outputs = BTreeMap<String, Vec<u8>>;

/// SPIR-V's `OpIAdd` and `OpFMul`, each with a wrong opcode to put in its place: `OpISub` and `OpFSub`.
const MISTAKES: [[u32; 2]; 2] = [[128, 130], [133, 131]];
const HEADER_WORDS: usize = 5;

fn interpreted(fixture: &Fixture) -> Outputs {
    let outputs = shaderlift::interpret(fixture.input(), &Options::default()).unwrap().outputs;
    outputs.into_iter().map(|output| (output.name, output.bytes)).collect()
}

fn translated(fixture: &Fixture, mistakes: &[[u32; 2]]) -> Outputs {
    let mut run = shaderlift::prepare(fixture.input(), &Options::default()).unwrap();
    let Code::Spirv(words) = &mut run.job.modules.last_mut().unwrap().code else { panic!("not SPIR-V") };
    let mut start = HEADER_WORDS;
    while let Some(word) = words.get_mut(start) {
        start += *word as usize >> 16;
        if let Some([right, wrong]) = mistakes.iter().find(|mistake| mistake[0] == *word & 0xffff) {
            *word ^= right ^ wrong;
        }
    }
    let readbacks = GPU.run(&run.job).unwrap();
    run.outputs.iter().map(|output| (output.name.clone(), output.assemble(&readbacks).unwrap())).collect()
}

fn compare(fixture: &Fixture, interpreted: &Outputs, translated: &Outputs) -> Verification {
    shaderlift::compare_runs(fixture.input(), &Options::default(), interpreted, translated).unwrap()
}

#[test]
fn a_right_translation_agrees_and_a_wrong_one_differs() {
    let wanted = |fixture: &Fixture| {
        ["add-integers.", "textured.llvm"].iter().any(|name| fixture.name.starts_with(name))
    };
    let fixtures: Vec<_> = Fixture::of_every_isa().into_iter().filter(wanted).collect();
    assert!(fixtures.len() >= 3);
    for fixture in &fixtures {
        let truth = interpreted(fixture);
        assert_eq!(compare(fixture, &truth, &translated(fixture, &[])).verdict, Verdict::Agrees);
        let wrong = translated(fixture, &MISTAKES);
        let found = compare(fixture, &truth, &wrong);
        assert_eq!(found.verdict, Verdict::Differs, "{}", fixture.name);
        let (output, first) = (&found.outputs[0], found.outputs[0].differences[0]);
        let word = |run: &Outputs| u32::from_le_bytes(run[&output.name].as_chunks().0[first.index]);
        assert_eq!([first.interpreted, first.translated], [word(&truth), word(&wrong)]);
        assert_eq!(output.marks[first.index], 2);
    }
}

/// The verdict on two pictures that are clear but for their first words.
fn verdict_on(interpreted: &[u32], translated: &[u32]) -> Verdict {
    let mut fixture = Fixture::load("triangle.aco-w32");
    fixture.files.remove("compare.json");
    let picture = |words: &[u32]| {
        let mut bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        bytes.resize(64 * 64 * 16, 0);
        Outputs::from([("color0".into(), bytes)])
    };
    compare(&fixture, &picture(interpreted), &picture(translated)).verdict
}

#[test]
fn agreement_needs_something_to_agree_on() {
    let [one, nearly_one, tiny, nan] = [1.0, 1.0001, 1e-5, f32::NAN].map(f32::to_bits);
    assert_eq!(verdict_on(&[one], &[nearly_one]), Verdict::Agrees);
    assert_eq!(verdict_on(&[], &[]), Verdict::Unproven);
    assert_eq!(verdict_on(&[nan; 99], &[nan; 99]), Verdict::Unproven);
    assert_eq!(verdict_on(&[tiny; 99], &[]), Verdict::Unproven);
}

#[test]
fn allowances_excuse_neither_a_small_triangle_nor_small_integers() {
    let mut fixture = Fixture::load("triangle.aco-w32");
    fixture.files.remove("compare.json");
    let verdict_without = |fixture: &Fixture, share: usize| {
        let (truth, mut wrong) = (interpreted(fixture), interpreted(fixture));
        let words = wrong.get_mut("color0").unwrap().as_chunks_mut::<4>().0.iter_mut();
        words.filter(|word| **word != [0; 4]).step_by(share).for_each(|word| *word = 9f32.to_le_bytes());
        let output = compare(fixture, &truth, &wrong).outputs.remove(0);
        assert!((1..output.words / 100).contains(&output.different), "{output}");
        output.verdict
    };
    assert_eq!(verdict_without(&fixture, 100), Verdict::Agrees);
    let mut capture = fixture.json("capture.json");
    for axis in ["X", "Y"] {
        capture["shaders"][0]["state"][format!("PA_CL_VPORT_{axis}SCALE")] = 4f32.to_bits().into();
    }
    fixture.files.insert("capture.json".into(), capture.to_string().into_bytes());
    assert_eq!(verdict_without(&fixture, 2), Verdict::Differs);
    assert_ne!(verdict_on(&[7; 4000], &[8; 4000]), Verdict::Agrees);
}

#[test]
fn words_that_race_are_set_aside_and_prove_nothing() {
    let mut fixture = Fixture::load("add-integers.aco-w32");
    let (capture, word) = (fixture.json("capture.json"), |outputs: &Outputs| outputs["result"][..4].to_vec());
    let address = capture["memory"].as_array().unwrap().iter().find(|region| region["output"] == "result");
    let address = u64::from_str_radix(&address.unwrap()["address"].as_str().unwrap()[2..], 16).unwrap();
    // Moves the address to s[0:1] and 0 to v1, then each thread does `global_store_dword v1, v0, s[0:1]`.
    let (low, high) = (address as u32, (address >> 32) as u32);
    let code = [0xbe80_03ff, low, 0xbe81_03ff, high, 0x7e02_0280, 0xdc70_8000, 0x0000_0001, 0xbf81_0000];
    fixture.files.insert("compute.bin".into(), code.into_iter().flat_map(u32::to_le_bytes).collect());
    let (truth, mut other) = (interpreted(&fixture), interpreted(&fixture));
    assert_eq!(word(&truth), [63, 0, 0, 0]);
    other.get_mut("result").unwrap()[0] = 31;
    let found = compare(&fixture, &truth, &other);
    assert_eq!((found.verdict, found.outputs[0].undefined), (Verdict::Unproven, 1));
    other.get_mut("result").unwrap()[4] = 1;
    assert_eq!(compare(&fixture, &truth, &other).verdict, Verdict::Differs);
}

#[test]
fn an_output_that_is_missing_or_short_differs() {
    let fixture = Fixture::load("add-integers.aco-w32");
    let (truth, mut short) = (interpreted(&fixture), interpreted(&fixture));
    short.values_mut().for_each(|bytes| bytes.truncate(8));
    assert_eq!(compare(&fixture, &truth, &short).verdict, Verdict::Differs);
    assert_eq!(compare(&fixture, &truth, &Outputs::new()).verdict, Verdict::Differs);
    assert!(
        shaderlift::compare_runs(fixture.input(), &Options::default(), &Outputs::new(), &Outputs::new())
            .is_err()
    );
}
