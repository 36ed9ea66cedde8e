//! Lists the shaders in any file.

use std::ops::ControlFlow;

use serde::Serialize;
use shaderlift_containers::{self as containers, Found};
use shaderlift_input::{ReadFile, Source};
use shaderlift_ir::{self as ir, Code};

use crate::{Diagnostic, Input, Stage, names, reflect};

/// How many entries the error lists that asks for a choice.
const LISTED_ENTRIES: usize = 20;

/// What a file holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Opened {
    /// Its shaders, in its own order.
    pub entries: Vec<Entry>,
    /// The parts that should have given shaders, and could not be read.
    pub damaged: Vec<Omission>,
    /// The files that were passed over: those that are no shader, and those that are read with another.
    pub skipped: Vec<Omission>,
}

/// A shader from a container, or the shaders of one pipeline or capture.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Entry {
    /// The way to it through archives and containers, with `/` between the steps. It is one line of any
    /// text, and is empty if the file is itself the shader.
    pub name: String,
    /// The name as a relative path that stays inside a folder and is valid on every system. Two entries
    /// may have the same.
    pub path: String,
    /// What it came from, such as `BFSHA`, `capture` or `dump`.
    pub format: String,
    /// Its stages, if the file states them.
    pub stages: Vec<Stage>,
    /// A name that it shares with the other stages of its program, where each has an entry.
    pub program: Option<String>,
    /// The options that choose this variation of the program, each with its value.
    pub variation: Vec<(String, String)>,
    /// An input for [`translate`](crate::translate) that needs no name and no other file. It holds the code
    /// and all that the container states of it, but not the entry's name, so equal shaders have equal bytes.
    #[serde(with = "serde_bytes")]
    #[cfg_attr(test, ts(type = "Uint8Array"))]
    pub bytes: Vec<u8>,
    /// The sidecar that lay beside its file in an archive.
    pub sidecar: Option<PackedSidecar>,
}

/// A sidecar from an archive.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct PackedSidecar {
    /// The sidecar's file.
    #[serde(with = "serde_bytes")]
    #[cfg_attr(test, ts(type = "Uint8Array"))]
    pub bytes: Vec<u8>,
    /// The name by which the sidecar knows the entry.
    pub entry: String,
}

/// A file, or a part of one, that gave no entry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Omission {
    /// Its name, as an entry's would be.
    pub name: String,
    /// Why.
    pub diagnostic: Diagnostic,
    /// The file beside it that it is read with. Opening that one gives its shaders.
    pub part_of: Option<String>,
}

/// One thing that [`open_each`] finds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Item {
    /// One of [`Opened::entries`].
    Entry(Entry),
    /// One of [`Opened::damaged`].
    Damaged(Omission),
    /// One of [`Opened::skipped`].
    Skipped(Omission),
}

/// Lists the shaders in any file: a container, an emulator's cache, an archive, a capture or a dump.
///
/// Damage does not stop the rest, so this never fails.
///
/// ```
/// use shaderlift::{Input, Options};
///
/// # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/maxwell/triangle.uam/fragment.bin");
/// let file = std::fs::read(path)?;
/// for entry in shaderlift::open(Input::new(&file)).entries {
///     let translation = shaderlift::translate(Input::new(&entry.bytes), &Options::default())?;
///     println!("{}: {} modules", entry.name, translation.modules.len());
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn open(input: Input) -> Opened {
    let mut opened = Opened::default();
    open_each(input, |item| {
        match item {
            Item::Entry(entry) => opened.entries.push(entry),
            Item::Damaged(omission) => opened.damaged.push(omission),
            Item::Skipped(omission) => opened.skipped.push(omission),
        }
        ControlFlow::Continue(())
    });
    opened
}

/// Does what [`open`] does, but keeps nothing: `visit` gets one item at a time, until it breaks off.
pub fn open_each(input: Input, mut visit: impl FnMut(Item) -> ControlFlow<()>) {
    walk(input, &mut |item| visit(describe(item)));
}

fn walk(input: Input, visit: &mut dyn FnMut(containers::Item) -> ControlFlow<()>) {
    let read = input.files.map(|files| move |name: &str| files.read(name));
    let siblings = read.as_ref().map(|read| read as ReadFile);
    containers::open(containers::File { bytes: input.bytes, path: input.file_name, siblings }, visit);
}

fn describe(containers::Item { name, found }: containers::Item) -> Item {
    let omission =
        |name, reason, part_of| Omission { name, diagnostic: reflect::diagnostic(reason), part_of };
    match found {
        Found::Entry(containers::Entry { format, stages, program, variation, sidecar, bytes }) => {
            Item::Entry(Entry {
                sidecar: sidecar.map(|(bytes, entry)| PackedSidecar { bytes, entry }),
                path: names::path(&name),
                name,
                format: format.into(),
                stages: stages.into_iter().map(reflect::stage).collect(),
                program,
                variation,
                bytes,
            })
        }
        Found::Damage(damage) => Item::Damaged(omission(name, damage, None)),
        Found::Foreign(reason) => Item::Skipped(omission(name, reason, None)),
        Found::PartOf(leader) => {
            let reason = ir::Diagnostic::note(Code::ForeignInput, format!("this file is read with {leader}"));
            Item::Skipped(omission(name, reason, Some(leader)))
        }
    }
}

/// Reads the entry of a container that has this name or index, or else its only one.
pub(crate) fn choose(
    input: Input,
    wanted: Option<&str>,
    warnings: &mut Vec<ir::Diagnostic>,
) -> Result<Source, ir::Diagnostic> {
    if let Some((name, bytes)) = input.leader() {
        return choose(Input { bytes: &bytes, file_name: Some(&name), ..input }, wanted, warnings);
    }
    let index = wanted.map_or(Some(0), |wanted| wanted.parse().ok());
    let (mut count, mut listed, mut named, mut numbered) = (0, Vec::new(), None, None);
    let (mut damage, mut foreign) = (None, None);
    walk(input, &mut |containers::Item { name, found }| {
        let about = |mut diagnostic: ir::Diagnostic| {
            if !name.is_empty() {
                diagnostic.message = format!("{name}: {}", diagnostic.message);
            }
            diagnostic
        };
        match found {
            Found::Entry(entry) if wanted == Some(&name) => {
                named = Some(entry.bytes);
                return ControlFlow::Break(());
            }
            Found::Entry(entry) => {
                listed.extend((count < LISTED_ENTRIES).then(|| format!("\n  {count}: {name}")));
                numbered = numbered.take().or((index == Some(count)).then_some(entry.bytes));
                count += 1;
            }
            Found::Damage(found) if damage.is_none() || wanted == Some(&name) => damage = Some(about(found)),
            Found::Foreign(found) if foreign.is_none() => foreign = Some(about(found)),
            _ => {}
        }
        ControlFlow::Continue(())
    });
    if let Some(bytes) = named.or(numbered.filter(|_| wanted.is_some() || count == 1)) {
        let as_warning = |mut damage: ir::Diagnostic| {
            damage.severity = ir::Severity::Warning;
            damage
        };
        warnings.extend(damage.map(as_warning));
        return shaderlift_input::read(&bytes, None, None);
    }
    if count == 0 {
        let empty = || ir::Diagnostic::error(Code::ForeignInput, "this file holds no shader");
        return Err(damage.or(foreign).unwrap_or_else(|| empty().help("bring a file that does")));
    }
    let problem = match wanted {
        Some(wanted) => format!("this file has no entry `{wanted}`, but these {count}"),
        None => format!("this file has {count} entries"),
    };
    let more = if count > LISTED_ENTRIES { "\n  ..." } else { "" };
    Err(ir::Diagnostic::error(Code::InvalidOption, format!("{problem}:{}{more}", listed.concat()))
        .help("choose one by its name or its index, with the option `entry`"))
}
