//! Runs the fixtures, whose expected results come from lavapipe and from the host's compiler.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use shaderlift_input::Source;
use shaderlift_sim::{Settings, run};

fn fixtures(isa: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures").join(isa);
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

pub fn folder(name: &str) -> PathBuf {
    fixtures("rdna2").chain(fixtures("maxwell")).find(|folder| folder.ends_with(name)).expect(name)
}

pub fn load(folder: &Path) -> Source {
    let files = |name: &str| fs::read(folder.join(name)).map_err(|error| error.to_string());
    shaderlift_input::read(&files("capture.json").unwrap(), None, Some(&files)).unwrap()
}

fn floats(bytes: &[u8]) -> impl Iterator<Item = f64> {
    bytes.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word).into())
}

fn matches(rule: &Value, found: &[u8], expected: &[u8]) -> bool {
    if rule["type"] == "u32" || found.len() != expected.len() {
        return found == expected;
    }
    let [absolute, relative, outliers] =
        ["abs", "rel", "outliers"].map(|name| rule[name].as_f64().unwrap_or(0.0));
    let is_close = |(found, expected): &(f64, f64)| {
        found == expected
            || found.is_nan() && expected.is_nan()
            || expected.is_finite() && (found - expected).abs() <= absolute + relative * expected.abs()
    };
    let wrong = floats(found).zip(floats(expected)).filter(|pair| !is_close(pair)).count();
    wrong as f64 <= outliers * (found.len() / 4) as f64
}

/// Gives the number of outputs that were compared.
fn check_fixtures(isa: &str) -> usize {
    let mut checked = 0;
    for folder in fixtures(isa) {
        let outcome =
            run(&load(&folder), Settings::default()).unwrap_or_else(|error| panic!("{folder:?}: {error}"));
        let rules: Value = serde_json::from_slice(&fs::read(folder.join("compare.json")).unwrap()).unwrap();
        for (name, rule) in rules.as_object().unwrap() {
            let output = outcome.outputs.iter().find(|output| output.name == *name).expect(name);
            let expected = fs::read(folder.join(format!("expected/{name}.bin"))).unwrap();
            assert!(matches(rule, &output.bytes, &expected), "{name} of {folder:?} is wrong");
            checked += 1;
        }
    }
    checked
}

#[test]
fn every_rdna_fixture_gives_its_expected_results() {
    assert!(check_fixtures("rdna2") >= 40);
}

#[test]
fn every_maxwell_fixture_gives_its_expected_results() {
    assert!(check_fixtures("maxwell") >= 19);
}

/// Which pixels the triangle's vertices light when they are drawn with other registers.
fn lit_with(registers: &[(&str, u32)]) -> Vec<usize> {
    let mut source = load(&folder("triangle.aco-w32"));
    let state = source.shaders[0].state.as_mut().unwrap();
    state.extend(registers.iter().map(|&(name, value)| (name.to_owned(), value)));
    let picture = run(&source, Settings::default()).unwrap().outputs.remove(0).bytes;
    picture.chunks(16).enumerate().filter(|(_, pixel)| *pixel != [0; 16]).map(|(index, _)| index).collect()
}

#[test]
fn one_triangle_is_the_same_as_a_strip_and_has_one_face() {
    let whole = lit_with(&[]);
    let [no_front, no_back] = [1, 2].map(|cull| lit_with(&[("PA_SU_SC_MODE_CNTL", cull)]));
    assert!(no_front.is_empty() != no_back.is_empty());
    assert_eq!([no_front, no_back].concat(), whole);
    assert_eq!(lit_with(&[("VGT_PRIMITIVE_TYPE", 6)]), whole);
}

#[test]
fn lines_run_between_the_points() {
    let points = lit_with(&[("VGT_PRIMITIVE_TYPE", 1), ("VGT_GS_OUT_PRIM_TYPE", 0)]);
    let lines = lit_with(&[("VGT_PRIMITIVE_TYPE", 3), ("VGT_GS_OUT_PRIM_TYPE", 1)]);
    let touches = |a: usize, b: usize| (a % 64).abs_diff(b % 64) <= 1 && (a / 64).abs_diff(b / 64) <= 1;
    assert_eq!(points.len(), 3);
    assert!(points.iter().all(|&point| lines.iter().any(|&pixel| touches(point, pixel))));
    assert!((40..200).contains(&lines.len()), "{}", lines.len());
}
