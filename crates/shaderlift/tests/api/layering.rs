//! Holds the crates to the dependency arrows in `docs/architecture.md`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

/// Each crate, and those of the workspace that it may depend on outside tests.
const ARROWS: &[(&str, &[&str])] = &[
    ("ir", &[]),
    ("job", &[]),
    ("input", &["ir", "job"]),
    ("containers", &["ir", "input"]),
    ("amd", &["ir", "input", "job", "resources", "stages"]),
    ("maxwell", &["ir", "input", "job", "resources", "stages"]),
    ("resources", &["ir", "input", "job"]),
    ("passes", &["ir"]),
    ("emit", &["ir"]),
    ("readable", &["ir"]),
    ("spirv", &["ir"]),
    ("stages", &["ir", "job"]),
    ("sim", &["ir", "input", "job", "resources", "amd", "maxwell"]),
    (
        "shaderlift",
        &[
            "containers",
            "ir",
            "job",
            "input",
            "resources",
            "stages",
            "amd",
            "maxwell",
            "passes",
            "emit",
            "readable",
            "spirv",
            "sim",
        ],
    ),
    ("gpu", &["job"]),
    ("glasm-eval", &["job", "sim"]),
    ("generate", &["shaderlift", "gpu", "ir", "input", "amd", "maxwell", "sim"]),
    ("cli", &["shaderlift", "gpu"]),
    ("wasm", &["shaderlift"]),
    ("bindgen", &[]),
];

fn short_name(item: &Value) -> &str {
    item["name"].as_str().unwrap().trim_start_matches("shaderlift-")
}

#[test]
fn dependencies_follow_the_arrows() {
    let arguments = ["metadata", "--format-version=1", "--no-deps", "--offline"];
    let metadata = Command::new(env!("CARGO")).args(arguments).output().unwrap();
    let metadata: Value = serde_json::from_slice(&metadata.stdout).unwrap();
    let packages = metadata["packages"].as_array().unwrap();
    assert_eq!(packages.len(), ARROWS.len());
    for package in packages {
        let name = short_name(package);
        let (_, allowed) = ARROWS.iter().find(|(listed, _)| *listed == name).expect(name);
        for dependency in package["dependencies"].as_array().unwrap() {
            let is_ours = dependency["path"].is_string() && dependency["kind"] != "dev";
            let used = short_name(dependency);
            assert!(!is_ours || allowed.contains(&used), "{name} must not depend on {used}");
        }
    }
}

/// Fails if code in the crate's `src`, comments aside, holds any of `words`.
fn forbid(crate_name: &str, words: &[&str]) {
    let mut pending: Vec<PathBuf> =
        vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(crate_name).join("src")];
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
            continue;
        }
        let source = fs::read_to_string(&path).unwrap().to_lowercase();
        for code in source.lines().filter(|line| !line.trim_start().starts_with("//")) {
            assert!(!words.iter().any(|word| code.contains(word)), "{}: {code}", path.display());
        }
    }
}

#[test]
fn passes_and_emitters_name_no_instruction_set() {
    for name in ["stages", "passes", "emit", "readable"] {
        forbid(name, &["rdna", "gfx10", "sgpr", "vgpr", "maxwell"]);
    }
}

#[test]
fn the_core_is_safe_and_does_no_io() {
    let (_, parts) = ARROWS.iter().find(|(name, _)| *name == "shaderlift").unwrap();
    for name in parts.iter().chain(&["shaderlift"]) {
        forbid(
            name,
            &["std::fs", "std::net", "std::env", "std::process", "std::time", "println!", "unsafe_code"],
        );
    }
}
