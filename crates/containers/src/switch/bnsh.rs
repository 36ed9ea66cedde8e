//! BNSH files: variations of one program, each with NVN code for its stages and perhaps their names.

use std::collections::btree_map;

use shaderlift_input::container::BNSH;
use shaderlift_input::{NamedResource, Names, ResourcePlace, Shader};
use shaderlift_ir::{Code, Diagnostic, Member, Stage};

use super::nvn::{Control, HANDLE_SLOT};
use super::{entry, report_stage};
use crate::bytes::{Bytes, damaged};
use crate::walk::{MAX_NAME, Stop, Walk};
use crate::{File, Found};

const WITNESS: &str = "the BNSH file";
/// Where the header has the size of the file.
pub(super) const FILE_SIZE: u64 = 0x1c;
const VARIATION_BYTES: u64 = 0x40;
/// In the order of a program's table.
const STAGES: [Stage; 6] =
    [Stage::Vertex, Stage::TessControl, Stage::TessEval, Stage::Geometry, Stage::Fragment, Stage::Compute];
/// More than a stage has slots of any kind.
pub(super) const MAX_BOUND: u64 = 256;

/// What a name stands for.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Input,
    Output,
    Sampler,
    UniformBlock,
    StorageBlock,
}

/// Adds a name for what NVN's driver binds in a slot, unless that is negative or has one.
pub(super) fn add_name(
    names: &mut Names,
    stage: Stage,
    (kind, slot): (Kind, i32),
    name: impl FnOnce() -> Result<String, Diagnostic>,
    members: &[Member],
) -> Result<(), Diagnostic> {
    let Ok(slot) = u8::try_from(slot) else { return Ok(()) };
    let place = match kind {
        Kind::Input if stage == Stage::Vertex => {
            ResourcePlace::UserData { word: 4 * u16::from(slot), offsets: Vec::new() }
        }
        Kind::Input | Kind::Output => {
            let located = if matches!(kind, Kind::Input) { &mut names.inputs } else { &mut names.outputs };
            if let btree_map::Entry::Vacant(vacant) = located.entry(slot) {
                vacant.insert(name()?);
            }
            return Ok(());
        }
        Kind::Sampler => ResourcePlace::InConstants { slot: HANDLE_SLOT, offset: 0x20 + 8 * u32::from(slot) },
        Kind::UniformBlock => ResourcePlace::ConstantBuffer(slot.saturating_add(3)),
        Kind::StorageBlock => {
            let first = match stage {
                Stage::Vertex => 0x110,
                Stage::TessControl => 0x210,
                Stage::Geometry => 0x410,
                Stage::Fragment => 0x510,
                _ => 0x310,
            };
            ResourcePlace::InConstants { slot: 0, offset: first + 16 * u32::from(slot) }
        }
    };
    if names.resources.iter().all(|named| named.place != place) {
        names.resources.push(NamedResource { name: name()?, place, members: members.to_vec() });
    }
    Ok(())
}

/// The string at an offset: its length, and then its bytes.
pub(super) fn string(file: Bytes, offset: u64) -> Result<String, Diagnostic> {
    if offset == 0 {
        return Ok(String::new());
    }
    let string = file.at(offset)?;
    Ok(string.part(2, string.u16(0)?.into())?.text(MAX_NAME))
}

/// The names of an array's elements.
#[derive(Clone, Copy)]
pub(super) struct Dictionary<'a> {
    file: Bytes<'a>,
    nodes: Bytes<'a>,
    pub count: u64,
}

impl<'a> Dictionary<'a> {
    const NODE_BYTES: u64 = 16;

    /// The one at an offset, with at most `limit` names.
    pub fn new(file: Bytes<'a>, offset: u64, limit: u64) -> Result<Self, Diagnostic> {
        let header = file.at(offset)?;
        let count = if offset == 0 { 0 } else { header.size(4)? };
        if count > limit {
            return Err(damaged(format!("a list of names has {count} entries, and can have only {limit}")));
        }
        // The first node is the root of the search tree, and names nothing.
        Ok(Dictionary { file, nodes: header.part(8 + Self::NODE_BYTES, count * Self::NODE_BYTES)?, count })
    }

    pub fn name(self, index: u64) -> Result<String, Diagnostic> {
        string(self.file, self.nodes.u64(index * Self::NODE_BYTES + 8)?)
    }
}

pub(crate) fn read(file: File, walk: &mut Walk) -> Result<(), Stop> {
    let bnsh = Bytes::new(file.bytes, WITNESS);
    let block = bnsh.at(bnsh.u16(0x16)?.into())?;
    if block.array(0)? != *b"grsc" {
        return Err(damaged("the BNSH file has no block of shaders").into());
    }
    let variations = bnsh.records(block.u64(0x20)?, block.size(0x1c)?, VARIATION_BYTES)?;
    walk.expect(block.size(0x1c)?)?;
    walk.spend_on_names(block.u32(0x1c)? as usize)?;
    // This one offset is that of the text, and not of its length.
    let name = string(bnsh, bnsh.size(0x10)?.saturating_sub(2)).unwrap_or_default();
    walk.attempt(&name, |walk| {
        for (number, variation) in variations.enumerate() {
            match stages(bnsh, variation, WITNESS) {
                Ok(stages) => {
                    for (stage, shader) in stages {
                        report_stage(walk, number, stage, shader.and_then(|shader| entry("BNSH", shader)))?;
                    }
                }
                Err(damage) => walk.report(&format!("{number:04}"), Found::Damage(damage))?,
            }
        }
        Ok(())
    })
}

/// Each stage of a variation, unless it is damaged.
pub(super) type Stages = Vec<(Stage, Result<Shader, Diagnostic>)>;

pub(super) fn stages(bnsh: Bytes, variation: Bytes, witness: &str) -> Result<Stages, Diagnostic> {
    if !bnsh.data.starts_with(BNSH) {
        return Err(damaged("the model's code is not where the file says"));
    }
    let program = match variation.u64(0x10)? {
        0 => {
            return Err(Diagnostic::error(Code::ForeignInput, "this variation has source code only")
                .help("bring a file that was compiled for the Switch, or the emulator's cache"));
        }
        offset => bnsh.at(offset)?,
    };
    let reflections = program.u64(0x78)?;
    let mut stages = Vec::new();
    for (column, stage) in (0..).zip(STAGES) {
        let offset = program.u64(8 + 8 * column)?;
        let read = || {
            let record = bnsh.at(offset)?;
            let control = Control::new(bnsh.part(record.u64(8)?, record.size(0x1c)?)?)?;
            let mut shader = control.shader(bnsh.part(record.u64(0x10)?, record.size(0x18)?)?, witness)?;
            let reflection = if reflections == 0 { 0 } else { bnsh.at(reflections)?.u64(8 * column)? };
            if reflection != 0 {
                reflect(bnsh, bnsh.at(reflection)?, stage, &mut shader)?;
            }
            Ok(shader)
        };
        stages.extend((offset != 0).then(|| (stage, read())));
    }
    Ok(stages)
}

fn reflect(bnsh: Bytes, reflection: Bytes, stage: Stage, shader: &mut Shader) -> Result<(), Diagnostic> {
    use Kind::*;
    let slots = bnsh.at(reflection.size(0x38)?)?;
    for (column, kind) in (0..).zip([Input, Output, Sampler, UniformBlock, StorageBlock]) {
        let dictionary = Dictionary::new(bnsh, reflection.u64(8 * column)?, MAX_BOUND)?;
        let first = if column == 0 { 0 } else { reflection.size(0x24 + 4 * column)? };
        for index in 0..dictionary.count {
            let slot = slots.u32(4 * (first + index))? as i32;
            add_name(&mut shader.stated.names, stage, (kind, slot), || dictionary.name(index), &[])?;
        }
    }
    let workgroup: [u32; 3] = reflection.u32s(0x3c)?;
    if stage == Stage::Compute && !workgroup.contains(&0) {
        shader.stated.add_fact("workgroup-size", &workgroup);
    }
    Ok(())
}
