//! Ryujinx's shader cache. `guest.toc` and `guest.data` hold each shader once; `shared.toc` and
//! `shared.data` hold the programs that use them, with workgroup sizes and texture types.

use std::io::Read;

use shaderlift_input::maxwell::Dimension;
use shaderlift_input::{ConstantWord, MAX_CODE_BYTES, Shader, Stated, TextureType, words};
use shaderlift_ir::{Code, Diagnostic, Stage};

use super::{COMPILER_SLOT, CONSTANT_BYTES, entry, header_stage, report_stage, shader, state_launch};
use crate::bytes::{Bytes, damaged};
use crate::walk::{Stop, Walk};
use crate::{File, Found};

const FORMAT: &str = "Ryujinx cache";
const WITNESS: &str = "the shader cache";
const TOC_HEADER_BYTES: u64 = 32;
const GUEST_BYTES: u64 = 16;
/// More than a program with every texture takes.
const MAX_PROGRAM_BYTES: u64 = 1 << 16;
/// By their bits in a program's mask, after that of a vertex shader's first part.
const STAGES: [Stage; 5] =
    [Stage::Vertex, Stage::TessControl, Stage::TessEval, Stage::Geometry, Stage::Fragment];

pub(crate) fn missing(name: &str) -> Diagnostic {
    Diagnostic::error(
        Code::MalformedInput,
        format!("this is a part of a Ryujinx cache, and {name} is missing"),
    )
    .help("bring the folder with guest.toc, guest.data, shared.toc and shared.data")
}

/// The records of a table of contents, and whether the last is whole.
fn contents(toc: Bytes, size: u64) -> Result<(Vec<Bytes>, bool), Diagnostic> {
    let major = toc.u16(6)?;
    if major != 1 {
        let message = format!("this Ryujinx cache has version {major}, and only version 1 is read");
        return Err(Diagnostic::error(Code::ForeignInput, message).help("bring Ryujinx's shader dumps"));
    }
    let records = toc.at(TOC_HEADER_BYTES)?;
    Ok((records.records(0, records.len() / size, size)?.collect(), records.len() % size == 0))
}

/// Up to `limit` bytes of a packed block, which does not say where it ends.
fn unpack(block: Bytes, limit: u64) -> Result<Vec<u8>, Diagnostic> {
    let stream = block.at(1)?.data;
    let reader: Box<dyn Read> = match block.u8(0)? {
        0 => Box::new(stream),
        1 => Box::new(flate2::bufread::DeflateDecoder::new(stream)),
        2 => Box::new(brotli_decompressor::Decompressor::new(stream, 4096)),
        method => return Err(damaged(format!("the cache is damaged: {method} is no method of compression"))),
    };
    let mut bytes = Vec::new();
    // What came before an error is kept, and the caller finds whether that is enough.
    let _ = reader.take(limit).read_to_end(&mut bytes);
    Ok(bytes)
}

struct Guests<'a> {
    records: Vec<Bytes<'a>>,
    data: Bytes<'a>,
}

impl Guests<'_> {
    /// Gives a shader's code, and adds the start of its constants to `stated`.
    fn load(&self, index: usize, stated: &mut Stated) -> Result<Vec<u8>, Diagnostic> {
        let [offset, size, constants_size] = self.records[index].u32s(0)?.map(u64::from);
        if size > MAX_CODE_BYTES as u64 || constants_size > CONSTANT_BYTES {
            return Err(damaged("guest.toc is damaged: it gives a shader an impossible size"));
        }
        let constants = (0..).step_by(4).zip(words(self.data.part(offset, constants_size)?.data));
        stated
            .words
            .extend(constants.map(|(offset, word)| (ConstantWord { slot: COMPILER_SLOT, offset }, word)));
        let code = unpack(self.data.at(offset + constants_size)?, size)?;
        if code.len() as u64 != size {
            return Err(damaged("guest.data is cut short or damaged in this shader"));
        }
        Ok(code)
    }

    fn shader(&self, part: Part) -> Result<Shader, Diagnostic> {
        let Part { stage, guest, first_part, mut stated } = part;
        let code = self.load(guest, &mut stated)?;
        let first_part = first_part.map(|first| self.load(first, &mut stated)).transpose()?;
        stated.sort();
        let first_part = words(&first_part.unwrap_or_default());
        Ok(Shader { first_part, ..shader(Bytes::new(&code, "guest.data"), stage, stated)? })
    }
}

pub(crate) fn read(file: File, walk: &mut Walk) -> Result<(), Stop> {
    let (records, is_whole) = contents(Bytes::new(file.bytes, "guest.toc"), GUEST_BYTES)?;
    walk.expect(records.len() as u64)?;
    let data = file.sibling("guest.data").ok_or_else(|| missing("guest.data"))?;
    let guests = Guests { records, data: Bytes::new(&data, "guest.data") };
    walk.allow_for(data.len());
    let mut is_used = vec![false; guests.records.len()];
    if let (Some(toc), Some(data)) = (file.sibling("shared.toc"), file.sibling("shared.data")) {
        walk.allow_for(toc.len() + data.len());
        let (toc, data) = (Bytes::new(&toc, "shared.toc"), Bytes::new(&data, "shared.data"));
        walk.attempt("", |walk| programs(toc, data, &guests, &mut is_used, walk))?;
    }
    for index in (0..is_used.len()).filter(|&index| !is_used[index]) {
        let mut stated = Stated::by(WITNESS);
        walk.attempt(&format!("shader{index:04}"), |walk| {
            walk.spend(guests.records[index].size(4)?.min(MAX_CODE_BYTES as u64))?;
            let code = guests.load(index, &mut stated)?;
            let code = Bytes::new(&code, "guest.data");
            walk.entry(
                "",
                entry(FORMAT, shader(code, header_stage(code).unwrap_or(Stage::Compute), stated)?)?,
            )
        })?;
    }
    if is_whole {
        Ok(())
    } else {
        Err(damaged("guest.toc is cut short; the shaders before the cut were read").into())
    }
}

fn programs(
    toc: Bytes,
    data: Bytes,
    guests: &Guests,
    is_used: &mut [bool],
    walk: &mut Walk,
) -> Result<(), Stop> {
    let (offsets, is_whole) = contents(toc, 8)?;
    walk.expect(offsets.len() as u64)?;
    let (mut lost, mut first_damage) = (0, None);
    for (number, offset) in offsets.iter().enumerate() {
        let block = data.at(offset.u64(0)?).and_then(|block| unpack(block, MAX_PROGRAM_BYTES));
        walk.spend(block.as_ref().map_or(0, Vec::len) as u64)?;
        match block.and_then(|block| program(Bytes::new(&block, "a program in shared.data"), is_used.len())) {
            Ok(parts) => {
                for part in parts {
                    for index in part.first_part.into_iter().chain([part.guest]) {
                        is_used[index] = true;
                        walk.spend(guests.records[index].size(4)?.min(MAX_CODE_BYTES as u64))?;
                    }
                    report_stage(
                        walk,
                        number,
                        part.stage,
                        guests.shader(part).and_then(|shader| entry(FORMAT, shader)),
                    )?;
                }
            }
            Err(damage) => (lost, first_damage) = (lost + 1, first_damage.or(Some((number, damage.message)))),
        }
    }
    if let Some((number, reason)) = first_damage {
        let message = format!(
            "{lost} of {} programs cannot be read, so their shaders lack workgroup sizes and texture types; \
             in program {number}, {reason}",
            offsets.len()
        );
        walk.report("", Found::Damage(damaged(message)))?;
    }
    if is_whole {
        Ok(())
    } else {
        Err(damaged("shared.toc is cut short; the programs before the cut were read").into())
    }
}

/// One stage of a program.
struct Part {
    stage: Stage,
    /// Indices in `guest.toc`.
    guest: usize,
    first_part: Option<usize>,
    stated: Stated,
}

/// Takes a structure that comes after its tag and its size.
fn tagged<'a>(rest: &mut Bytes<'a>, tag: &str) -> Result<Bytes<'a>, Diagnostic> {
    let head = rest.take(8)?;
    if !head.data.starts_with(tag.as_bytes()) {
        return Err(damaged(format!("shared.data lacks the tag {tag}")));
    }
    rest.take(head.size(4)?)
}

fn program(mut rest: Bytes, guests: usize) -> Result<Vec<Part>, Diagnostic> {
    const HAS_FEEDBACK: u32 = 1 << 3;
    let rest = &mut rest;
    let mask = rest.take(4)?.u32(0)?;
    let mut guest = || match rest.take(4)?.u32(0)? as usize {
        index if index < guests => Ok(index),
        index => Err(damaged(format!("guest.toc lacks shader {index}"))),
    };
    let first_part = (mask & 1 != 0).then(&mut guest).transpose()?;
    let graphics = (1..).zip(STAGES).filter(|(bit, _)| mask >> bit & 1 != 0).map(|(_, stage)| stage);
    let mut parts = Vec::new();
    for stage in graphics.chain((mask == 0).then_some(Stage::Compute)) {
        let first_part = first_part.filter(|_| stage == Stage::Vertex);
        parts.push(Part { stage, guest: guest()?, first_part, stated: Stated::by(WITNESS) });
    }

    let flags = rest.take(5)?.u32(0)?;
    if mask == 0 {
        let [x, y, z, local_bytes, shared_bytes] = tagged(rest, "COMS")?.u32s(0)?;
        state_launch(&mut parts[0].stated, [x, y, z], shared_bytes, local_bytes);
    } else {
        tagged(rest, "GFXS")?;
    }
    let stages_with_constants = rest.take(1)?.u8(0)?.count_ones();
    rest.take(4 * u64::from(stages_with_constants))?;
    if rest.take(1)?.u8(0)? != 0 {
        tagged(rest, "PGPS")?;
    }
    for _ in 0..if flags & HAS_FEEDBACK != 0 { rest.take(2)?.u16(0)? } else { 0 } {
        tagged(rest, "TFBD")?;
    }
    for _ in 0..rest.take(2)?.u16(0)? {
        let [stage, handle, slots] = tagged(rest, "TEXK")?.u32s(0)?;
        let [target, is_normalised] = tagged(rest, "TEXS")?.array(9)?;
        // The other bits say where a separate sampler is.
        let slot = if (slots as i32) < 0 { ConstantWord::HANDLE_SLOT } else { slots as u8 };
        let place = ConstantWord { slot, offset: 4 * (handle & 0x3fff) };
        let is_meant = |part: &&mut Part| mask == 0 || STAGES.get(stage as usize) == Some(&part.stage);
        if let Some(part) = parts.iter_mut().find(is_meant) {
            part.stated.textures.extend(texture_type(target, is_normalised != 0).map(|found| (place, found)));
        }
    }
    Ok(parts)
}

fn texture_type(target: u8, is_normalised: bool) -> Option<TextureType> {
    use Dimension::*;
    let dimension = *[D1, D2, D3, Cube, D1Array, D2Array, Buffer, D2, CubeArray].get(usize::from(target))?;
    Some(TextureType { dimension, counts_texels: dimension == D2 && !is_normalised })
}
