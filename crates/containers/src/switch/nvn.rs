//! NVN's control and code sections: in two files, in one, or somewhere inside a game's own archive.

use std::collections::{BTreeMap, VecDeque};

use shaderlift_input::container::{self, BNSH, NVN_CONTROL, NVN_PROLOGUE};
use shaderlift_input::{Shader, Stated};
use shaderlift_ir::{Code, Diagnostic, Stage};

use super::{COMPILER_SLOT, bfsha, bnsh, embedded, entry, header_stage, numbered_stage, report_stage};
use super::{shader, state_handle_slot, state_launch};
use crate::File;
use crate::bytes::{Bytes, damaged};
use crate::walk::{Stop, Walk};

const FORMAT: &str = "NVN";
/// Where NVIDIA's driver keeps texture handles.
pub(super) const HANDLE_SLOT: u8 = 2;
/// In the control section: the program's size, and then the other extents.
const EXTENTS: u64 = 0x6f8;
const STAGE: u64 = 0x714;
const LAUNCH: u64 = 0x748;
/// Constants start at a multiple of this.
const ALIGNMENT: u64 = 256;

/// A control section of a version that is read.
#[derive(Clone, Copy)]
pub(super) struct Control<'a> {
    bytes: Bytes<'a>,
    stage: Stage,
}

impl<'a> Control<'a> {
    pub fn new(bytes: Bytes<'a>) -> Result<Self, Diagnostic> {
        if !bytes.data.starts_with(NVN_CONTROL) {
            return Err(damaged("the shader has no NVN control section"));
        }
        match bytes.u32(4)? {
            1 => Ok(Control { bytes, stage: numbered_stage(bytes.u32(STAGE)?)? }),
            major => Err(Diagnostic::error(
                Code::ForeignInput,
                format!("this is NVN code of version {major:#x}, for a newer GPU such as the Switch 2's"),
            )
            .help("bring the shader from a game for the first Switch")),
        }
    }

    /// The shader in a code section, which may run on past its end.
    pub fn shader(self, section: Bytes, witness: &str) -> Result<Shader, Diagnostic> {
        let [program_size, constants_size, constants, section_size, start] =
            self.bytes.u32s(EXTENTS)?.map(u64::from);
        let mut stated = stated_by(witness);
        if constants_size != 0 {
            let padded = section_size.min(section.len()).saturating_sub(constants).max(constants_size);
            stated.embedded = embedded(COMPILER_SLOT, section.part(constants, padded)?);
        }
        let mut program = section.part(start, program_size)?;
        if self.stage == Stage::Compute {
            let [x, y, z, shared, local, negative_local] = self.bytes.u32s(LAUNCH)?;
            state_launch(&mut stated, [x, y, z], shared, local.saturating_add(negative_local));
            program = after_padding(program)?;
        }
        shader(program, self.stage, stated)
    }
}

fn stated_by(witness: &str) -> Stated {
    let mut stated = Stated::by(witness);
    state_handle_slot(&mut stated, HANDLE_SLOT.into());
    stated
}

/// Zeros may stand where another stage has its header. No code starts with sixteen.
fn after_padding(program: Bytes) -> Result<Bytes, Diagnostic> {
    let rows = program.data.as_chunks::<16>().0.iter().take_while(|row| **row == [0; 16]).count();
    program.at(16 * rows as u64)
}

fn stage_of(section: Bytes) -> Result<Stage, Diagnostic> {
    if section.u8(0)? == 0x79 {
        return Ok(Stage::Compute);
    }
    header_stage(section.at(NVN_PROLOGUE as u64)?)
        .ok_or_else(|| damaged("the NVN code has no program header"))
}

/// The shader in a code section that has no control section. If `is_whole`, its constants are looked for.
fn uncontrolled(section: Bytes, stage: Stage, is_whole: bool) -> Result<Shader, Diagnostic> {
    const SELF_BRANCHES: [u64; 2] = [0xe240_0fff_ff87_000f, 0xe240_0fff_ff07_000f];
    let mut stated = stated_by("the NVN code section");
    let mut words = section.data.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word));
    let last = words.position(|word| SELF_BRANCHES.contains(&word));
    let end = last
        .map_or(section.len(), |last| (8 * last as u64 + 8).next_multiple_of(ALIGNMENT).min(section.len()));
    let rest = section.at(end)?;
    if is_whole && rest.data.iter().any(|&byte| byte != 0) {
        stated.embedded = embedded(COMPILER_SLOT, rest);
        stated.assumptions.push(format!(
            "the compiler's constants start at {end:#x}, after the code; only the control section says"
        ));
    }
    let program = section.part(0, end)?.at(NVN_PROLOGUE as u64)?;
    shader(if stage == Stage::Compute { after_padding(program)? } else { program }, stage, stated)
}

/// What lies in a file, by offset.
#[derive(Default)]
struct Survey {
    controls: Vec<u64>,
    /// Each with its size, at most.
    sections: Vec<(u64, u64)>,
    archives: Vec<u64>,
}

fn survey(file: Bytes) -> Survey {
    let (mut found, mut offset) = (Survey::default(), 0);
    while let Some(rest @ [_, ..]) = file.data.get(offset as usize..) {
        let is_archive = rest.starts_with(BNSH) || rest.starts_with(bfsha::MAGIC);
        let (is_control, is_code) = (rest.starts_with(NVN_CONTROL), container::is_nvn_code(rest));
        if let Some((start, size)) = found.sections.last_mut().filter(|_| is_archive || is_control || is_code)
        {
            *size = (*size).min(offset - *start);
        }
        if is_archive {
            found.archives.push(offset);
            let size = file.size(offset + bnsh::FILE_SIZE).unwrap_or(0).min(file.len() - offset);
            offset += (size & !3).saturating_sub(4);
        } else if is_control {
            found.controls.push(offset);
        } else if is_code {
            found.sections.push((offset, file.len() - offset));
        }
        offset += 4;
    }
    found
}

/// Pairs each code section with the next control section of its stage.
pub(crate) fn read(file: File, walk: &mut Walk) -> Result<(), Stop> {
    let bytes = Bytes::new(file.bytes, "the NVN file");
    let Survey { controls, sections, archives } = survey(bytes);
    walk.expect((sections.len() + archives.len()) as u64)?;
    let is_alone = sections == [(0, bytes.len())];
    let partners = container::nvn_partners(file.name(), false).into_iter().filter(|_| is_alone);
    let beside = partners.filter_map(|name| file.sibling(&name)).find(|other| other.starts_with(NVN_CONTROL));

    let mut waiting: BTreeMap<Stage, VecDeque<Control>> = BTreeMap::new();
    let beside = beside.iter().map(|control| (true, Ok(Bytes::new(control, "the NVN control file"))));
    for (is_certain, control) in beside.chain(controls.iter().map(|&offset| (offset == 0, bytes.at(offset))))
    {
        match Control::new(control?) {
            Ok(control) => waiting.entry(control.stage).or_default().push_back(control),
            Err(damage) if is_certain => return Err(damage.into()),
            // Any four bytes may happen to be the magic number.
            Err(_) => {}
        }
    }
    if sections.is_empty() && archives.is_empty() {
        return Err(Diagnostic::error(
            Code::MalformedInput,
            "this is an NVN control section, without its code",
        )
        .help("bring the code section too, under the same name but for `code` in place of `control`")
        .into());
    }

    for (number, &(offset, size)) in sections.iter().enumerate() {
        let section = bytes.part(offset, size)?;
        let stage = match stage_of(section) {
            Ok(stage) => stage,
            Err(damage) => {
                walk.attempt(&format!("{number:04}"), |_| Err(damage.into()))?;
                continue;
            }
        };
        let shader = match waiting.get_mut(&stage).and_then(VecDeque::pop_front) {
            Some(control) => control.shader(section, "the NVN control section"),
            None => uncontrolled(section, stage, is_alone),
        };
        let entry = shader.and_then(|shader| entry(FORMAT, shader));
        if sections.len() + archives.len() == 1 {
            walk.entry("", entry?)?;
        } else {
            report_stage(walk, number, stage, entry)?;
        }
    }
    for offset in archives {
        let inner = File { bytes: &file.bytes[offset as usize..], ..file };
        let read = if inner.bytes.starts_with(BNSH) { bnsh::read } else { bfsha::read };
        walk.attempt(&format!("{offset:#x}"), |walk| read(inner, walk))?;
    }
    Ok(())
}
