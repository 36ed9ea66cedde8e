//! Captures and sidecars, as people type and save them.

use std::collections::BTreeMap;

use serde_json::Value;
use shaderlift::{Input, Isa, Options, Sidecar};

use crate::fixture::{Fixture, with};
use crate::pasted::as_saved;

/// As the first release to read sidecars wrote one.
const FROZEN: &str = r#"{
  "version": 1,
  "isa": "rdna2",
  "facts": {
    "wave": "64",
    "workgroup-size": "8,8,1"
  },
  "names": {
    "buffer0": "Größe"
  },
  "entries": {
    "Blur/0": {
      "facts": {
        "wave": "32"
      },
      "names": {}
    }
  }
}
"#;

/// Respells keys and keywords. The names of files and outputs keep their case.
fn retyped(value: &Value, key: &str, respell: fn(&str) -> String) -> Value {
    match value {
        Value::String(name) if name.ends_with(".bin") || key == "output" => {
            format!(" ./{name} ").replace("./", if key == "output" { "" } else { ".\\" }).into()
        }
        Value::String(text) => format!("{} ", respell(text)).into(),
        Value::Array(items) => items.iter().map(|item| retyped(item, key, respell)).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, value)| (format!(" {}", respell(key)), retyped(value, key, respell)))
            .collect(),
        other => other.clone(),
    }
}

#[test]
fn a_capture_means_the_same_however_it_is_typed_and_saved() {
    let names = ["triangle.aco-w32", "add-integers.aco-w32", "textured.nak", "tessellation-flat.uam"];
    let fixtures: Vec<_> =
        Fixture::of_every_isa().into_iter().filter(|each| names.contains(&&*each.name)).collect();
    assert_eq!(fixtures.len(), names.len());
    for fixture in fixtures {
        let json = fixture.json("capture.json");
        let read = |bytes: &[u8]| {
            let files = |name: &str| fixture.files.get(name).cloned().ok_or(format!("no {name}"));
            format!("{:?}", shaderlift_input::read(bytes, None, Some(&files)).unwrap())
        };
        let typed = [str::to_uppercase, str::to_lowercase]
            .map(|respell| retyped(&json, "", respell).to_string().into());
        let clean = read(&fixture.files["capture.json"]);
        for bytes in as_saved(&format!("{json:#}")).into_iter().chain(typed) {
            assert!(read(&bytes) == clean, "{}: {}", fixture.name, String::from_utf8_lossy(&bytes));
        }
    }
}

#[test]
fn a_file_s_name_may_have_accents_in_any_encoding() {
    let mut fixture = Fixture::load("add-integers.aco-w32");
    let code = fixture.files.remove("compute.bin").unwrap();
    fixture.files.insert("café.bin".into(), code);
    let text = fixture.json("capture.json").to_string().replace("compute.bin", "café.bin");
    let latin1 = text.chars().map(|letter| letter as u8).collect();
    for bytes in as_saved(&text).into_iter().chain([latin1]) {
        shaderlift::translate(Input::new(&bytes).with_files(&fixture.files), &Options::default()).unwrap();
    }
}

#[test]
fn a_sidecar_is_written_as_it_is_read() {
    assert_eq!(Sidecar::parse(FROZEN.as_bytes()).unwrap().to_json(), FROZEN);
    let typed = r#"{ "Version": 1, " ISA": "RDNA2 ", "FACTS": { "Wave ": 64, "workgroup-size": [8, 8, 1] },
        "Names": { "buffer0": " Größe" }, "Entries": { "Blur/0": { "facts": { "WAVE": " 32" } } } }"#;
    for bytes in as_saved(FROZEN).into_iter().chain(as_saved(typed)) {
        assert_eq!(Sidecar::parse(&bytes).unwrap().to_json(), FROZEN);
    }
}

#[test]
fn options_beat_an_entry_which_beats_the_whole_file() {
    let (sidecar, fixture) =
        (Sidecar::parse(FROZEN.as_bytes()).unwrap(), Fixture::load("add-integers.aco-w32"));
    let facts = |entry, options: Options| {
        let listings = shaderlift::disassemble(
            Input::new(&fixture.files["compute.bin"]),
            &sidecar.apply(entry, &options),
        );
        let facts: BTreeMap<_, _> = listings
            .unwrap()
            .remove(0)
            .shader
            .facts
            .into_iter()
            .map(|fact| (fact.name, fact.value))
            .collect();
        format!("{} {}", facts["wave"], facts["workgroup-size"])
    };
    assert_eq!(facts(None, Options::default()), "64 8,8,1");
    assert_eq!(facts(Some("Blur/0"), Options::default()), "32 8,8,1");
    assert_eq!(facts(Some("Blur/0"), with(|options| options.wave = Some(64))), "64 8,8,1");
    assert_eq!(facts(None, with(|options| options.workgroup_size = Some([4, 1, 1]))), "64 4,1,1");
    let applied = sidecar.apply(None, &with(|options| options.isa = Some(Isa::Maxwell)));
    assert_eq!((applied.isa, &*applied.names["buffer0"]), (Some(Isa::Maxwell), "Größe"));
}

#[test]
fn a_faulty_sidecar_says_what_is_wrong() {
    let cases = [
        (r#"{"version": 2}"#, "has version 2"),
        (r#"{"facts": {}}"#, "no `version`"),
        (r#"{"version": 1, "wave": 64}"#, "\"wave\" is none of its keys"),
        (r#"{"version": 1, "facts": {"wave": null}}"#, "\"wave\" must be"),
        (r#"{"version": 1, "facts": {"wave": 32, "Wave": 64}}"#, "twice"),
        (r#"{"version": 1, "isa": "gcn"}"#, "`gcn` is not one of"),
        ("{\"version\": 1,\n}", "trailing comma at line 2"),
    ];
    for (text, words) in cases {
        let error = Sidecar::parse(text.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(words), "{text}: {error}");
    }
    let alone = shaderlift::translate(Input::new(FROZEN.as_bytes()), &Options::default());
    assert!(alone.unwrap_err().to_string().contains("this file is a sidecar"));
}
