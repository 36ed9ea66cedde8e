//! Reads a PS5 shader: its header, which has registers, semantics and a map of user data, and its code.

use shaderlift_input::amd::{SCRATCH_BYTES, Semantic};
use shaderlift_input::{NamedResource, ResourcePlace, Shader, State, Stated, words};
use shaderlift_ir::{Code, Diagnostic, Stage};

use super::ISA;
use super::agc_names::{List, SourceNames};
use super::registers::{self, CONTEXT_BASE, OUTPUT_PRIMITIVE, SHADER_BASE};
use crate::bytes::{Bytes, damaged};
use crate::walk::{Stop, Walk};
use crate::{Entry, File};

const MAGIC: &[u8] = b"1234";
const VERSION: u32 = 0x18;
const TRAILER_MAGIC: &[u8] = b"barefoot";
const TRAILER_BYTES: usize = 0x30;

// Offsets in the header. The first six hold pointers.
const USER_DATA: u64 = 0x08;
const CONTEXT_REGISTERS: u64 = 0x18;
const SHADER_REGISTERS: u64 = 0x20;
const SPECIALS: u64 = 0x28;
const INPUTS: u64 = 0x30;
const OUTPUTS: u64 = 0x38;
const CODE_BYTES: u64 = 0x44;
const INPUT_COUNT: u64 = 0x50;
const SCRATCH_WORDS: u64 = 0x54;
const OUTPUT_COUNT: u64 = 0x56;
const KIND: u64 = 0x5a;
const CONTEXT_COUNT: u64 = 0x5b;
const SHADER_COUNT: u64 = 0x5c;

const MAX_SEMANTICS: u64 = 64;
/// The words of user data in registers. Those after them lie in the extended table.
const REGISTER_WORDS: u16 = 32;
const UNUSED: u16 = 0xffff;
const EXTENDED_TABLE: usize = 5;
/// The tables that user data may point to, by their places in the map.
const TABLES: [(usize, &str); 6] = [
    (1, "srt"),
    (3, "stream_out_table"),
    (4, "global_table"),
    (EXTENDED_TABLE, "extended_user_data"),
    (8, "vertex_buffers"),
    (10, "vertex_attributes"),
];

/// Reads a header whose code follows it, or lies in a file beside it.
pub(crate) fn read_header(file: File, walk: &mut Walk) -> Result<(), Stop> {
    let (header, name) = (Header::new(file.bytes)?, file.name());
    let size = header.0.u32(CODE_BYTES)? as usize;
    let inside =
        trailer_of(file.bytes).and_then(|start| file.bytes.get((start + TRAILER_BYTES).checked_sub(size)?..));
    let stem = name.rsplit_once('.').map_or(name, |parts| parts.0);
    let names = [format!("{stem}.code"), name.replace("header", "code"), format!("{stem}.bin")];
    let beside = || names.iter().filter(|other| *other != name).find_map(|other| file.sibling(other));
    let code = inside.map(<[u8]>::to_vec).or_else(beside).ok_or_else(|| {
        Diagnostic::error(Code::ForeignInput, "this file is a PS5 shader's header, without its code")
            .help("bring the code beside it: X.code for X.header, or code.bin for header.bin")
    })?;
    let checksum =
        trailer_of(&code).and_then(|start| words(&code[start + TRAILER_MAGIC.len()..]).first().copied());
    let is_listed = |checksum| {
        header
            .pairs(SHADER_REGISTERS, SHADER_COUNT)
            .is_ok_and(|pairs| pairs.iter().any(|pair| pair[1] == checksum))
    };
    if code.len() != size && checksum.is_some_and(|checksum| !is_listed(checksum)) {
        let message =
            "the code beside this header has another size and another checksum than the header states";
        return Err(Diagnostic::error(Code::MalformedInput, message)
            .help("bring the header's own code")
            .into());
    }
    walk.entry("", entry(Some(file.bytes), &code, None)?)
}

fn trailer_of(bytes: &[u8]) -> Option<usize> {
    (0..bytes.len()).step_by(4).find(|&start| bytes[start..].starts_with(TRAILER_MAGIC))
}

pub(super) fn entry(header: Option<&[u8]>, code: &[u8], names: Option<&[u8]>) -> Result<Entry, Diagnostic> {
    let mut shader = Shader { stated: Stated::by("the AGC header"), ..Shader::of_dump(code, None)? };
    shader.stated.facts.insert("chip".into(), "gfx1013".into());
    if let Some(header) = header.map(Header::new).transpose()? {
        let (mut state, names) = (header.registers()?, names.map(SourceNames::read).unwrap_or_default());
        shader.stage = header.stage(&state)?;
        // For a plain vertex shader it is the draw's primitive that counts, whatever the header has.
        if shader.stage == Some(Stage::Vertex) {
            state.retain(|name| name != OUTPUT_PRIMITIVE);
        }
        match shader.stage {
            Some(Stage::Fragment) => {
                Semantic::record_inputs(&mut state, &header.semantics(INPUTS, header.0.size(INPUT_COUNT)?)?);
            }
            Some(Stage::Compute | Stage::TessControl) | None => {}
            _ => Semantic::record_outputs(
                &mut state,
                &header.semantics(OUTPUTS, header.0.u16(OUTPUT_COUNT)?.into())?,
            ),
        }
        shader.state = shader.stage.map(|_| state);
        shader.stated.names.resources = header.resources(&names)?;
        if shader.stage == Some(Stage::Fragment) {
            shader.stated.names.inputs = names.inputs;
        } else {
            shader.stated.names.outputs = names.outputs;
        }
    }
    Entry::new("AGC", ISA, &[shader])
}

#[derive(Clone, Copy)]
struct Header<'a>(Bytes<'a>);

impl<'a> Header<'a> {
    fn new(bytes: &'a [u8]) -> Result<Self, Diagnostic> {
        let header = Bytes::new(bytes, "the AGC header");
        match header.u32(4)? {
            _ if !bytes.starts_with(MAGIC) => Err(damaged("the AGC header does not start with `1234`")),
            VERSION => Ok(Header(header)),
            other => {
                let message = format!("the AGC header has version {other:#x}, and only {VERSION:#x} is read");
                Err(Diagnostic::error(Code::ForeignInput, message).help("bring the shader's code alone"))
            }
        }
    }

    /// Where the pointer at `offset` leads, unless it is null. It counts from its own place.
    fn follow(self, offset: u64) -> Result<Option<u64>, Diagnostic> {
        Ok(Some(self.0.u64(offset)?)
            .filter(|&distance| distance != 0)
            .map(|distance| offset.wrapping_add(distance)))
    }

    /// The bytes of `count` items that the pointer at `offset` leads to.
    fn array(self, offset: u64, count: u64, size: u64) -> Result<&'a [u8], Diagnostic> {
        let start = self.follow(offset)?.filter(|_| count != 0);
        start.map_or(Ok(&[]), |start| Ok(self.0.part(start, count * size)?.data))
    }

    fn pairs(self, pointer: u64, count: u64) -> Result<Vec<[u32; 2]>, Diagnostic> {
        Ok(words(self.array(pointer, self.0.u8(count)?.into(), 8)?).as_chunks().0.to_vec())
    }

    fn semantics(self, pointer: u64, count: u64) -> Result<Vec<u32>, Diagnostic> {
        self.array(pointer, count.min(MAX_SEMANTICS), 4).map(words)
    }

    fn registers(self) -> Result<State, Diagnostic> {
        let mut state = State::default();
        let mut context = self.pairs(CONTEXT_REGISTERS, CONTEXT_COUNT)?;
        if let Some(start) = self.follow(SPECIALS)? {
            let specials = self.0.at(start)?;
            context.extend([specials.u32s(0x08)?, specials.u32s(0x20)?]);
            state.insert("COMPUTE_DISPATCH_INITIATOR".into(), specials.u32(0x10)?);
        }
        for (base, pairs) in
            [(CONTEXT_BASE, context), (SHADER_BASE, self.pairs(SHADER_REGISTERS, SHADER_COUNT)?)]
        {
            for [offset, value] in pairs {
                registers::record(&mut state, base.wrapping_add(offset), value);
            }
        }
        let scratch = 4 * u32::from(self.0.u16(SCRATCH_WORDS)?);
        state.extend((scratch != 0).then(|| (SCRATCH_BYTES.into(), scratch)));
        Ok(state)
    }

    /// A half has the stage of the whole shader, and a fetch shader has none.
    fn stage(self, state: &State) -> Result<Option<Stage>, Diagnostic> {
        Ok(Some(match self.0.u8(KIND)? {
            0 => Stage::Compute,
            1 => Stage::Fragment,
            2 | 4 | 6 => registers::stage_of_gs(state),
            3 | 5 | 7 => Stage::TessControl,
            8 => return Ok(None),
            other => return Err(damaged(format!("the AGC header is damaged: no shader has type {other}"))),
        }))
    }

    /// Names each descriptor and table in user data: as the source does, or else by its slot.
    fn resources(self, names: &SourceNames) -> Result<Vec<NamedResource>, Diagnostic> {
        /// The source's language has at most so many slots of a kind.
        const MAX_SLOTS: u16 = 256;
        let Some(map) = self.follow(USER_DATA)? else { return Ok(Vec::new()) };
        let counts = self.0.at(map)?.at(0x2c)?;
        let list = |index: u64| {
            let bytes = self.array(map + 8 * index, counts.u16(2 * index)?.min(MAX_SLOTS).into(), 2)?;
            Ok::<Vec<u16>, Diagnostic>(bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect())
        };
        let direct = list(0)?;
        let table = |index: usize| direct.get(index).copied().filter(|&word| word != UNUSED);
        let place = |word: u16| match word.checked_sub(REGISTER_WORDS) {
            None => Some(ResourcePlace::UserData { word, offsets: Vec::new() }),
            Some(index) => Some(ResourcePlace::UserData {
                word: table(EXTENDED_TABLE)?,
                offsets: vec![4 * i32::from(index)],
            }),
        };
        let tables = TABLES.into_iter().filter_map(|(index, name)| {
            Some(NamedResource { name: name.into(), place: place(table(index)?)?, members: Vec::new() })
        });
        let mut resources: Vec<NamedResource> = tables.collect();
        for (index, kind) in (1..).zip(List::ALL) {
            // The top bit gives the descriptor's size, and all other bits set mean that the slot is unused.
            let words = (0..).zip(list(index)?).map(|(slot, entry)| (slot, entry & 0x7fff));
            resources.extend(words.filter(|&(_, word)| word != 0x7fff).filter_map(|(slot, word)| {
                let (name, members) = names.of(kind, slot);
                Some(NamedResource { name, place: place(word)?, members })
            }));
        }
        Ok(resources)
    }
}
