//! The containers of Maxwell code, and what their readers share.

pub(crate) mod bfsha;
pub(crate) mod bnsh;
pub(crate) mod cubin;
pub(crate) mod dksh;
pub(crate) mod nvn;
pub(crate) mod ryujinx;
pub(crate) mod yuzu;

use shaderlift_input::{Embedded, Shader, Stated, maxwell, words};
use shaderlift_ir::{Diagnostic, Stage};

use crate::Entry;
use crate::bytes::{Bytes, damaged};
use crate::walk::{Stop, Walk};

const HEADER_BYTES: u64 = 0x50;
/// The most bytes of a constant buffer.
const CONSTANT_BYTES: u64 = 1 << 16;
/// Where the graphics compilers put their own constants.
const COMPILER_SLOT: u8 = 1;

/// A stage by the number that NVN and deko3d give it.
fn numbered_stage(number: u32) -> Result<Stage, Diagnostic> {
    use Stage::*;
    let stage = [Vertex, Fragment, Geometry, TessControl, TessEval, Compute].get(number as usize).copied();
    stage.ok_or_else(|| damaged(format!("{number} is not the number of a stage")))
}

/// The stage in the header that a program starts with. Compute programs have none.
fn header_stage(program: Bytes) -> Option<Stage> {
    maxwell::header_stage(program.part(0, HEADER_BYTES).ok()?.u32(0).ok()?)
}

/// A program that starts with its header, or for compute with its code.
fn shader(program: Bytes, stage: Stage, stated: Stated) -> Result<Shader, Diagnostic> {
    if stage != Stage::Compute && header_stage(program) != Some(stage) {
        return Err(damaged(format!(
            "the {} program does not start with a header of its stage",
            stage.name()
        )));
    }
    Ok(Shader { code: words(program.data), stage: Some(stage), stated, ..Shader::default() })
}

/// What a compute shader is launched with. A workgroup of no threads is one that the file does not know.
fn state_launch(stated: &mut Stated, workgroup: [u32; 3], shared_bytes: u32, local_bytes: u32) {
    if !workgroup.contains(&0) {
        stated.add_fact("workgroup-size", &workgroup);
        stated.add_fact("shared-bytes", &shared_bytes);
        stated.add_fact("local-bytes", &local_bytes);
    }
}

fn state_handle_slot(stated: &mut Stated, slot: u32) {
    stated.add_fact("texture-handle-slot", &slot);
}

/// A constant buffer that the compiler filled, without its padding. One with nothing but zeros is room
/// that it left for the driver, as uam does for the direction of y, and so stays a binding.
fn embedded(slot: u8, constants: Bytes) -> Option<Embedded> {
    let mut words = words(&constants.data[..constants.len().min(CONSTANT_BYTES) as usize]);
    words.truncate(words.iter().rposition(|&word| word != 0)? + 1);
    Some(Embedded { slot, words })
}

fn entry(format: &'static str, shader: Shader) -> Result<Entry, Diagnostic> {
    Entry::new(format, Some(maxwell::ISA), &[shader])
}

/// Reports one stage of the program with this number, or else why it cannot be read.
fn report_stage(
    walk: &mut Walk,
    number: usize,
    stage: Stage,
    entry: Result<Entry, Diagnostic>,
) -> Result<(), Stop> {
    let program = Some(walk.name_of(&format!("{number:04}")));
    walk.attempt(&format!("{number:04}-{}", stage.name()), |walk| walk.entry("", Entry { program, ..entry? }))
}
