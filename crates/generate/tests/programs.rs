//! A short run of the generators, the programs that once went wrong, and proof that the checks can fail.

use std::fs;

use shaderlift::{Form, Isa};
use shaderlift_generate::{Checker, Host, Outcome, Program, Recipe, reduce};

const ISAS: [Isa; 2] = [Isa::Rdna2, Isa::Maxwell];

fn recipe(isa: Isa, host: Host) -> Recipe {
    Recipe { isa, size: 6, has_doubles: host != Host::Chromium }
}

fn all_agree(host: Host, seeds: std::ops::Range<u64>) {
    let mut checker = Checker::new(host).expect("`npm test` provides the hosts");
    checker.validates = true;
    for isa in ISAS {
        let mut forms = Vec::new();
        // A short run goes on until it has tried both forms.
        for seed in seeds.start..seeds.end + 30 {
            if seed >= seeds.end && forms.contains(&Form::Lane) && forms.contains(&Form::Exact) {
                break;
            }
            let (program, expected) = recipe(isa, host).generate(seed);
            match checker.check_against(&program, &expected) {
                Outcome::Agrees(form) => forms.push(form),
                outcome => panic!("seed {seed} {outcome}\n{program}"),
            }
        }
        assert!(forms.contains(&Form::Lane) && forms.contains(&Form::Exact), "{isa} must try both forms");
    }
}

#[test]
fn random_programs_keep_their_result_through_every_phase() {
    all_agree(Host::Phases, 100..140);
}

#[test]
fn random_programs_agree_on_vulkan() {
    all_agree(Host::Vulkan, 20..35);
}

#[test]
fn random_programs_agree_in_chromium() {
    all_agree(Host::Chromium, 0..6);
}

/// Each file says what once went wrong.
#[test]
fn reduced_programs_agree() {
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/reduced")).unwrap();
    let paths: Vec<_> = files.map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty());
    for (host, is_readable) in [(Host::Phases, false), (Host::Phases, true), (Host::Vulkan, false)] {
        let mut checker = Checker::new(host).unwrap();
        (checker.is_readable, checker.validates) = (is_readable, true);
        for path in &paths {
            let outcome = checker.check(&fs::read_to_string(path).unwrap().parse().unwrap());
            assert!(matches!(outcome, Outcome::Agrees(_)), "{} on {host:?} {outcome}", path.display());
        }
    }
}

/// Lane form is wrong for a program whose lanes see each other, so forcing it stands for a faulty pass.
#[test]
fn a_wrong_translation_is_caught_blamed_and_reduced() {
    let is_blamed = |outcome| matches!(outcome, Outcome::Wrong { culprit, .. } if culprit == "waves");
    let [mut phases, mut vulkan] = [Host::Phases, Host::Vulkan].map(|host| Checker::new(host).unwrap());
    (phases.form, vulkan.form) = (Some(Form::Lane), Some(Form::Lane));
    for isa in ISAS {
        let mut programs =
            (0..100).map(|seed| Recipe { size: 3, ..recipe(isa, Host::Phases) }.generate(seed).0);
        let faulty = programs.find(|program| is_blamed(phases.check(program))).expect("some program votes");
        let reduced = reduce(faulty.clone(), |smaller| is_blamed(phases.check(smaller)));
        assert!(reduced.lines.len() < faulty.lines.len(), "{reduced}");
        let saved: Program = reduced.to_string().parse().unwrap();
        assert_eq!(saved, reduced);
        assert!(is_blamed(vulkan.check(&saved)), "{saved}");
    }
}

#[test]
fn a_race_or_an_endless_loop_is_no_test() {
    for code in ["buffer_store_dword v0, off, s[4:7], 0; s_endpgm", "again:; s_branch again"] {
        let program = format!("gfx1013 wave 32 threads 64 groups 1 data 0\n{code}").parse().unwrap();
        assert_eq!(Checker::new(Host::Phases).unwrap().check(&program), Outcome::IllDefined, "{code}");
    }
}
