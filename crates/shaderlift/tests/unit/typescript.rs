//! Writes the npm package's result types from the Rust ones, and keeps the two the same.

use std::process::Command;

use ts_rs::TS;

use crate::*;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const FILE: &str = "web/src/results.ts";
const HEAD: &str = "\
// Generated from the Rust types by `BLESS=1 cargo test -p shaderlift --lib`.
import type { Origin } from \"./origin.ts\";
import type { BindGroupLayout } from \"./types.ts\";
";

macro_rules! declarations {
    ($($ty:ty),*) => { [$(format!("\n{}export {}\n", <$ty>::docs().unwrap_or_default(), <$ty>::decl())),*].concat() };
}

/// Makes ``[`Options::source_map`](crate::Options::source_map)`` into `` `Options.sourceMap` ``.
fn in_javascript(text: &str) -> String {
    let mut pieces = text.split("[`");
    let first = pieces.next().unwrap_or_default().to_string();
    pieces.fold(first, |before, piece| {
        let (path, rest) = piece.split_once("`]").expect("a link is closed");
        let rest =
            rest.strip_prefix('(').and_then(|target| target.split_once(')')).map_or(rest, |split| split.1);
        let mut words = path.split('_');
        let start = words.next().unwrap_or_default().replace("::", ".");
        let name = words.fold(start, |name, word| name + &word[..1].to_uppercase() + &word[1..]);
        format!("{before}`{name}`{rest}")
    })
}

/// What Prettier leaves alone.
fn essence(text: &str) -> String {
    text.chars().filter(|&letter| !letter.is_whitespace() && !",;|\"*".contains(letter)).collect()
}

#[test]
fn the_packages_types_are_the_librarys() {
    let generated = declarations!(
        Format,
        Target,
        Isa,
        Chip,
        Stage,
        Form,
        Slot,
        Translation,
        Shader,
        SpirvSummary,
        Fact,
        Basis,
        Module,
        Varying,
        Binding,
        BindingKind,
        Pass,
        Diagnostic,
        Severity,
        Timing,
        Listing,
        Block,
        Line,
        SourceMap,
        Fate,
        Mapping,
        Reflection,
        ModuleInterface,
        Resource,
        Member,
        StageVariable,
        PipelineInterface,
        Explanation,
        Detail,
        Opened,
        Entry,
        PackedSidecar,
        Omission
    );
    // Maps have no missing values, and short comments take one line.
    let generated =
        in_javascript(&generated).replace("]?:", "]:").replace("/**\n * ", "/** ").replace("\n */", " */");
    let (generated, path) = (format!("{HEAD}{generated}"), format!("{ROOT}/{FILE}"));
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(&path, &generated).unwrap();
        assert!(
            Command::new("npx")
                .args(["prettier", "--write", FILE])
                .current_dir(ROOT)
                .status()
                .unwrap()
                .success()
        );
    }
    assert!(essence(&std::fs::read_to_string(path).unwrap()) == essence(&generated), "{FILE} is out of date");
}
