//! BFSHA archives: models, each with a BNSH file, the options that choose among its programs, and the
//! names of its attributes, samplers, blocks and uniforms.

use shaderlift_input::Names;
use shaderlift_input::container::BNSH;
use shaderlift_ir::{Code, Diagnostic, Member, Stage};

use super::bnsh::{self, Dictionary, Kind, MAX_BOUND, add_name};
use super::{entry, report_stage};
use crate::bytes::Bytes;
use crate::walk::{Stop, Walk, plain_text};
use crate::{Entry, File, Found};

pub(super) const MAGIC: &[u8] = b"FSHA    ";
const WITNESS: &str = "the BFSHA file";
const OPTION_BYTES: u64 = 0x28;
const BLOCK_BYTES: u64 = 0x20;
const UNIFORM_BYTES: u64 = 0x10;
const MAX_MODELS: u64 = 1 << 16;
const MAX_OPTIONS: u64 = 1 << 12;
/// As many as a constant buffer has words.
const MAX_UNIFORMS: u64 = 1 << 14;

pub(crate) fn read(file: File, walk: &mut Walk) -> Result<(), Stop> {
    let archive = Bytes::new(file.bytes, WITNESS);
    if archive.array(8)? == [0xfe, 0xff] {
        let refusal = Diagnostic::error(Code::ForeignInput, "this file is a Wii U shader archive");
        return walk.report("", Found::Foreign(refusal.help("bring the archive of a Switch game")));
    }
    let version = archive.u16(0xa)?;
    let models = match Model::all(archive, version) {
        Ok(models) => models,
        Err(damage) => {
            walk.report("", Found::Damage(damage))?;
            return salvage(file, walk);
        }
    };
    for header in models {
        let name = header.u64(0).and_then(|name| bnsh::string(archive, name)).unwrap_or_default();
        walk.attempt(&name, |walk| Model::new(archive, header, version, walk)?.report(walk))?;
    }
    Ok(())
}

/// Reads the code without the tables around it, and so without their names.
fn salvage(file: File, walk: &mut Walk) -> Result<(), Stop> {
    for offset in (0..file.bytes.len()).step_by(8).filter(|&offset| file.bytes[offset..].starts_with(BNSH)) {
        let inner = File { bytes: &file.bytes[offset..], ..file };
        walk.attempt(&format!("{offset:#x}"), |walk| bnsh::read(inner, walk))?;
    }
    Ok(())
}

/// A switch of the source, whose choice for each program is a field of that program's key.
struct Switch<'a> {
    name: String,
    choices: Dictionary<'a>,
    default: u32,
    word: u64,
    mask: u32,
    shift: u8,
}

impl Switch<'_> {
    fn choice(&self, key: Bytes) -> Result<u32, Diagnostic> {
        Ok((key.u32(4 * self.word)? & self.mask).unbounded_shr(self.shift.into()))
    }
}

/// The samplers, the uniform blocks or the storage blocks.
struct Bound {
    kind: Kind,
    /// Which of a program's tables has their slots.
    table: u64,
    named: Vec<(String, Vec<Member>)>,
}

struct Model<'a> {
    archive: Bytes<'a>,
    version: u16,
    code: Bytes<'a>,
    programs: Vec<Bytes<'a>>,
    keys: Bytes<'a>,
    key_bytes: u64,
    switches: Vec<Switch<'a>>,
    /// Each with its location.
    attributes: Vec<(String, i32)>,
    bound: Vec<Bound>,
}

impl<'a> Model<'a> {
    fn all(archive: Bytes<'a>, version: u16) -> Result<impl Iterator<Item = Bytes<'a>>, Diagnostic> {
        let size = match version {
            ..7 => 0xc0,
            7 => 0xe8,
            _ => 0x100,
        };
        let count = Dictionary::new(archive, archive.u64(0x50)?, MAX_MODELS)?.count;
        if count == 0 {
            return Err(crate::bytes::damaged("the BFSHA file lists no model"));
        }
        archive.records(archive.u64(0x48)?, count, size)
    }

    fn new(archive: Bytes<'a>, header: Bytes<'a>, version: u16, walk: &mut Walk) -> Result<Self, Stop> {
        let since = |first: u16, bytes: u64| if version >= first { bytes } else { 0 };
        let list = |offset: u64, size: u64, limit: u64| -> Result<Vec<(String, Bytes<'a>)>, Diagnostic> {
            let dictionary = Dictionary::new(archive, header.u64(offset + 8)?, limit)?;
            let records = archive.records(header.u64(offset)?, dictionary.count, size)?;
            (0..).zip(records).map(|(index, record)| Ok((dictionary.name(index)?, record))).collect()
        };
        let blocks = 0x48 + since(8, 0x10);
        let tables = blocks + 0x18 + since(7, 0x18);
        let counts = tables + 0x48 + since(7, 0x14);
        let lengths = counts + if version >= 7 { 6 } else { 8 };
        let [static_words, dynamic_words] = header.array(lengths)?.map(u64::from);

        let mut switches = Vec::new();
        for (offset, first_word) in [(0x08, None), (0x18, Some(static_words))] {
            for (name, record) in list(offset, OPTION_BYTES, MAX_OPTIONS)? {
                switches.push(switch(archive, name, record, version, first_word)?);
            }
        }
        let location = |(name, record): (String, Bytes)| Ok((name, i32::from(record.u8(1)? as i8)));
        let attributes =
            list(0x28, 2, MAX_BOUND)?.into_iter().map(location).collect::<Result<_, Diagnostic>>()?;

        let names_only = |offset: u64| {
            let dictionary = Dictionary::new(archive, header.u64(offset + 8)?, MAX_BOUND)?;
            let named = (0..dictionary.count).map(|index| Ok((dictionary.name(index)?, Vec::new())));
            named.collect::<Result<Vec<_>, Diagnostic>>()
        };
        let mut uniform_blocks = Vec::new();
        for (name, block) in list(blocks, BLOCK_BYTES, MAX_BOUND)? {
            let members = uniforms(archive, block)?;
            walk.spend_on_names(members.len())?;
            uniform_blocks.push((name, members));
        }
        let mut bound = vec![
            Bound { kind: Kind::Sampler, table: 0, named: names_only(0x38)? },
            Bound { kind: Kind::UniformBlock, table: 1 + since(8, 1), named: uniform_blocks },
        ];
        if version >= 7 {
            bound.push(Bound {
                kind: Kind::StorageBlock,
                table: 2 + since(8, 1),
                named: names_only(blocks + 0x18)?,
            });
        }

        let program_bytes = 0x30 + since(5, 8) + since(8, 8);
        let programs = archive.records(header.u64(tables)?, header.u16(counts + 4)?.into(), program_bytes)?;
        let programs: Vec<Bytes> = programs.collect();
        walk.spend_on_names(switches.len() + programs.len() * switches.len() / 16)?;
        let (keys, code) = (archive.at(header.u64(tables + 8)?)?, archive.at(header.u64(tables + 0x20)?)?);
        let key_bytes = 4 * (static_words + dynamic_words);
        Ok(Model { archive, version, code, programs, keys, key_bytes, switches, attributes, bound })
    }

    fn key(&self, number: usize) -> Result<Bytes<'a>, Diagnostic> {
        self.keys.part(number as u64 * self.key_bytes, self.key_bytes)
    }

    fn report(mut self, walk: &mut Walk) -> Result<(), Stop> {
        // A game has hundreds of options that no program changes.
        let mut switches = std::mem::take(&mut self.switches);
        switches.retain(|switch| {
            let choice = |number| self.key(number).and_then(|key| switch.choice(key));
            (0..self.programs.len()).any(|number| choice(number).is_ok_and(|choice| choice != switch.default))
        });
        self.switches = switches;
        for (number, &program) in self.programs.iter().enumerate() {
            let (variation, stages) =
                match self.variation(number).and_then(|found| Ok((found, self.stages(program)?))) {
                    Ok(found) => found,
                    Err(damage) => {
                        walk.report(&format!("{number:04}"), Found::Damage(damage))?;
                        continue;
                    }
                };
            for (stage, shader) in stages {
                walk.spend_on_names(variation.len())?;
                let entry = shader.and_then(|mut shader| {
                    self.add_names(program, stage, &mut shader.stated.names)?;
                    Ok(Entry { variation: variation.clone(), ..entry("BFSHA", shader)? })
                });
                report_stage(walk, number, stage, entry)?;
            }
        }
        Ok(())
    }

    fn variation(&self, number: usize) -> Result<Vec<(String, String)>, Diagnostic> {
        let chosen = |switch: &Switch| {
            let choice = switch.choices.name(switch.choice(self.key(number)?)?.into())?;
            Ok((plain_text(&switch.name), plain_text(&choice)))
        };
        self.switches.iter().map(chosen).collect()
    }

    fn stages(&self, program: Bytes) -> Result<bnsh::Stages, Diagnostic> {
        let tables = 2 + u64::from(self.version >= 7) + u64::from(self.version >= 8);
        bnsh::stages(self.code, self.archive.at(program.u64(8 * tables)?)?, WITNESS)
    }

    fn add_names(&self, program: Bytes, stage: Stage, names: &mut Names) -> Result<(), Diagnostic> {
        use Stage::*;
        for (name, location) in self.attributes.iter().filter(|_| stage == Vertex) {
            add_name(names, stage, (Kind::Input, *location), || Ok(name.clone()), &[])?;
        }
        let columns: &[Stage] = match self.version {
            ..8 => &[Vertex, Geometry, Fragment, Compute],
            8 => &[Vertex, Geometry, Fragment, Compute, TessControl, TessEval],
            _ => &[Vertex, Fragment],
        };
        let Some(column) = columns.iter().position(|&known| known == stage) else { return Ok(()) };
        for Bound { kind, table, named } in &self.bound {
            let slots = program.u64(8 * table)?;
            let count = if slots == 0 { 0 } else { named.len() as u64 };
            for ((name, members), row) in
                named.iter().zip(self.archive.records(slots, count, 4 * columns.len() as u64)?)
            {
                let slot = row.u32(4 * column as u64)? as i32;
                add_name(names, stage, (*kind, slot), || Ok(name.clone()), members)?;
            }
        }
        Ok(())
    }
}

/// The words of a dynamic option count from `first_word`.
fn switch<'a>(
    archive: Bytes<'a>,
    name: String,
    record: Bytes,
    version: u16,
    first_word: Option<u64>,
) -> Result<Switch<'a>, Diagnostic> {
    let (default, key_offset, [index, shift]) = match version {
        ..9 => (record.u8(0x1a)?.into(), record.u8(0x1d)?, record.array(0x1e)?),
        _ => (record.u16(0x1a)?.into(), record.u8(0x1f)?, record.array(0x24)?),
    };
    let word = first_word.map_or(index.into(), |first| first + u64::from(index.saturating_sub(key_offset)));
    let choices = Dictionary::new(archive, record.u64(8)?, u16::MAX.into())?;
    Ok(Switch { name, choices, default, word, mask: record.u32(0x20)?, shift })
}

/// The uniforms of a block. The file has no types.
fn uniforms(archive: Bytes, block: Bytes) -> Result<Vec<Member>, Diagnostic> {
    let dictionary = Dictionary::new(archive, block.u64(8)?, MAX_UNIFORMS)?;
    let mut members = Vec::new();
    for (index, uniform) in (0..).zip(archive.records(block.u64(0)?, dictionary.count, UNIFORM_BYTES)?) {
        // The offset is stored plus one, and 0 stands for a uniform that no program uses.
        if let Some(offset) = uniform.u16(0xc)?.checked_sub(1) {
            members.push(Member { name: dictionary.name(index)?, offset: offset.into(), layout: None });
        }
    }
    Ok(members)
}
