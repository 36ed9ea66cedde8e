//! The pipeline caches of yuzu and its forks: `vulkan.bin` and `opengl.bin`.
//!
//! A record is a count, that many shaders each with what the emulator looked up for it, and a key. Nothing
//! has a length, and forks number their versions alike, so the layout is found by trial.

use std::collections::BTreeMap;

use shaderlift_input::maxwell::Dimension;
use shaderlift_input::{ConstantWord, Shader, Stated, TextureType, words};
use shaderlift_ir::{Diagnostic, Stage};

use super::{HEADER_BYTES, entry, report_stage, shader, state_handle_slot, state_launch};
use crate::File;
use crate::bytes::{Bytes, damaged};
use crate::walk::{Stop, Walk};

const FORMAT: &str = "yuzu cache";
const WITNESS: &str = "the pipeline cache";
const FILE_HEADER_BYTES: u64 = 12;
/// By the file's numbers. The last is the first part of a vertex shader.
const STAGES: [Stage; 7] = {
    use Stage::*;
    [Vertex, TessControl, TessEval, Geometry, Fragment, Compute, Vertex]
};
const FIRST_PART: u32 = 6;
const COMPUTE_KEYS: &[u64] = &[24];
const GRAPHICS_KEYS: &[u64] = &[1032, 1048, 1056, 624];
const MAX_KEY_BYTES: u64 = 4096;

/// Which of the fields a shader has that later versions added.
#[derive(Clone, Copy)]
struct Layout {
    has_formats: bool,
    has_replacements: bool,
    has_viewport: bool,
}

/// The newest first.
const LAYOUTS: [Layout; 4] = [
    Layout { has_formats: true, has_replacements: true, has_viewport: true },
    Layout { has_formats: true, has_replacements: false, has_viewport: true },
    Layout { has_formats: false, has_replacements: false, has_viewport: true },
    Layout { has_formats: false, has_replacements: false, has_viewport: false },
];

/// The fields before a shader's code.
struct Head {
    code_bytes: u64,
    /// Of texture types, pixel formats, constants and replaced constants.
    counts: [u64; 4],
    local_bytes: u32,
    handle_slot: u32,
    start: u32,
    stage: u32,
}

impl Layout {
    /// Takes the fields, if they are consistent.
    fn head(self, rest: &mut Bytes) -> Option<Head> {
        let mut long = |is_there: bool| if is_there { rest.take(8).ok()?.u64(0).ok() } else { Some(0) };
        let code_bytes = long(true)?;
        let counts = [long(true)?, long(self.has_formats)?, long(true)?, long(self.has_replacements)?];
        let fields = rest.take(if self.has_viewport { 28 } else { 24 }).ok()?;
        let [local_bytes, handle_slot, start, lowest, highest] = fields.u32s(0).ok()?;
        let stage = fields.u32(fields.len() - 4).ok()?;
        let is_consistent = stage <= FIRST_PART && code_bytes == u64::from(highest.checked_sub(lowest)?) + 8;
        is_consistent.then_some(Head { code_bytes, counts, local_bytes, handle_slot, start, stage })
    }

    fn starts_record(self, record: Bytes) -> bool {
        let has_head = || record.at(4).is_ok_and(|mut rest| self.head(&mut rest).is_some());
        record.u32(0).is_ok_and(|count| (1..=6).contains(&count)) && has_head()
    }

    /// The size of the key that `rest` starts with: one after which a record starts, or the file ends.
    fn key_bytes(self, rest: Bytes, usual: &[u64]) -> Option<u64> {
        let is_followed = |&size: &u64| rest.at(size).is_ok_and(|next| self.starts_record(next));
        let any = || (usual[0].min(48)..=MAX_KEY_BYTES).step_by(4).find(is_followed);
        usual.iter().copied().find(|size| *size == rest.len() || is_followed(size)).or_else(any)
    }
}

pub(crate) fn read(file: File, walk: &mut Walk) -> Result<(), Stop> {
    let cache = Bytes::new(file.bytes, WITNESS);
    let mut rest = cache.at(FILE_HEADER_BYTES)?;
    let layout = LAYOUTS.into_iter().find(|layout| layout.starts_record(rest)).unwrap_or(LAYOUTS[0]);
    // For graphics and for compute, once they are known.
    let mut key_sizes = [None; 2];
    for number in 0.. {
        if rest.len() == 0 {
            break;
        }
        let offset = cache.len() - rest.len();
        let broken = || {
            let message = format!(
                "the cache is cut short or damaged in pipeline {number}, which starts at {offset:#x}; \
                 the shaders before the damage were read"
            );
            damaged(message).help("copy the file again, after closing the emulator")
        };
        if !layout.starts_record(rest) {
            return Err(broken().into());
        }
        let (mut first_part, mut is_compute) = (None, false);
        for _ in 0..rest.take(4)?.u32(0)? {
            let head = layout.head(&mut rest).ok_or_else(broken)?;
            let found = environment(&head, &mut rest).map_err(|_| broken())?;
            if head.stage == FIRST_PART {
                first_part = Some(found);
                continue;
            }
            let stage = STAGES[head.stage as usize];
            is_compute = stage == Stage::Compute;
            let shader = join(found, first_part.take().filter(|_| stage == Stage::Vertex), stage);
            report_stage(walk, number, stage, shader.and_then(|shader| entry(FORMAT, shader)))?;
        }
        let size = &mut key_sizes[usize::from(is_compute)];
        *size =
            size.or_else(|| layout.key_bytes(rest, if is_compute { COMPUTE_KEYS } else { GRAPHICS_KEYS }));
        rest.take(size.ok_or_else(broken)?).map_err(|_| broken())?;
    }
    Ok(())
}

type Environment<'a> = (Bytes<'a>, Stated);

fn join(main: Environment, first: Option<Environment>, stage: Stage) -> Result<Shader, Diagnostic> {
    let (code, mut stated) = main;
    let mut first_part = Vec::new();
    if let Some((code, more)) = first {
        first_part = words(code.data);
        stated.words.extend(more.words);
        stated.textures.extend(more.textures);
    }
    stated.sort();
    Ok(Shader { first_part, ..shader(code, stage, stated)? })
}

/// Takes a shader's code and all that follows it.
fn environment<'a>(head: &Head, rest: &mut Bytes<'a>) -> Result<Environment<'a>, Diagnostic> {
    let code = rest.take(head.code_bytes)?;
    let mut table = |count: u64, size: u64| rest.take(count.saturating_mul(size))?.records(0, count, size);
    let [types, formats, constants, replacements] = head.counts;
    let mut by_handle = BTreeMap::new();
    for record in table(types, 8)? {
        let [handle, number] = record.u32s(0)?;
        by_handle.extend(texture_type(number).map(|found| (handle, found)));
    }
    table(formats, 8).map(drop)?;
    let mut stated = Stated::by(WITNESS);
    for record in table(constants, 12)? {
        let [offset, slot, value] = record.u32s(0)?;
        let Ok(small) = u8::try_from(slot) else { continue };
        let (place, texture) = (ConstantWord { slot: small, offset }, by_handle.get(&value));
        stated.textures.extend(texture.map(|&found| (place, found)));
        // Handles differ from draw to draw, and would make equal shaders look different.
        if texture.is_none() || slot != head.handle_slot {
            stated.words.push((place, value));
        }
    }
    table(replacements, 12).map(drop)?;

    state_handle_slot(&mut stated, head.handle_slot);
    if jumps_absolutely(code) {
        stated.add_fact("program-offset", &head.start);
    }
    match STAGES[head.stage as usize] {
        Stage::Compute => {
            let [x, y, z, shared_bytes] = rest.take(16)?.u32s(0)?;
            state_launch(&mut stated, [x, y, z], shared_bytes, head.local_bytes);
        }
        Stage::Geometry => drop(rest.take(HEADER_BYTES + 32)?),
        _ => drop(rest.take(HEADER_BYTES)?),
    }
    Ok((code, stated))
}

/// Whether the code may hold a `JMX`, `JMP` or `JCAL`, and so depend on where the game put it.
fn jumps_absolutely(code: Bytes) -> bool {
    code.data.as_chunks().0.iter().any(|&word| (0xe20..=0xe22).contains(&(u64::from_le_bytes(word) >> 52)))
}

fn texture_type(number: u32) -> Option<TextureType> {
    use Dimension::*;
    const RECTANGLE: u32 = 8;
    let dimension = *[D1, D1Array, D2, D2Array, D3, Cube, CubeArray, Buffer, D2].get(number as usize)?;
    Some(TextureType { dimension, counts_texels: number == RECTANGLE })
}
