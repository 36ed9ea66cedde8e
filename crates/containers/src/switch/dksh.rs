//! deko3d's DKSH files: a table of programs, and a section with their code and constants.

use shaderlift_input::{Shader, Stated, words};
use shaderlift_ir::{Diagnostic, Stage};

use super::{
    COMPILER_SLOT, embedded, entry, numbered_stage, report_stage, shader, state_handle_slot, state_launch,
};
use crate::File;
use crate::bytes::Bytes;
use crate::walk::{Stop, Walk};

const FORMAT: &str = "DKSH";
const WITNESS: &str = "the DKSH file";
const PROGRAM_BYTES: u64 = 64;
/// Where the part of a program's record starts that depends on its stage.
const OF_STAGE: u64 = 0x18;
/// deko3d keeps texture handles with the driver's other data.
const HANDLE_SLOT: u32 = 0;

pub(crate) fn read(file: File, walk: &mut Walk) -> Result<(), Stop> {
    let dksh = Bytes::new(file.bytes, WITNESS);
    let [control_size, code_size, table, count] = dksh.u32s(8)?.map(u64::from);
    let section = dksh.part(control_size, code_size)?;
    let records = dksh.records(table, count, PROGRAM_BYTES)?;
    walk.expect(count)?;
    // A program runs up to whatever comes next.
    let mut starts = vec![section.len()];
    for record in records.clone() {
        starts.push(record.size(4)?);
        starts.extend((record.size(0x10)? != 0).then_some(record.size(0xc)?));
    }
    starts.sort_unstable();
    for (number, record) in records.enumerate() {
        let stage = numbered_stage(record.u32(0)?)?;
        let entry = program(record, stage, section, &starts).and_then(|shader| entry(FORMAT, shader));
        if count == 1 { walk.entry("", entry?)? } else { report_stage(walk, number, stage, entry)? }
    }
    Ok(())
}

fn program(record: Bytes, stage: Stage, section: Bytes, starts: &[u64]) -> Result<Shader, Diagnostic> {
    let code_at = |start: u64| {
        let end = starts.get(starts.partition_point(|&other| other <= start));
        section.part(start, end.map_or(0, |end| end - start))
    };
    let mut stated = Stated::by(WITNESS);
    state_handle_slot(&mut stated, HANDLE_SLOT);
    if record.size(0x10)? != 0 {
        stated.embedded = embedded(COMPILER_SLOT, section.part(record.size(0xc)?, record.size(0x10)?)?);
    }
    let first = code_at(record.size(4)?)?;
    match stage {
        Stage::Compute => {
            let [x, y, z, shared, local, negative_local] = record.u32s(OF_STAGE)?;
            state_launch(&mut stated, [x, y, z], shared, local.saturating_add(negative_local));
        }
        Stage::Fragment => stated.add_fact("early-tests", &(record.u8(OF_STAGE + 1)? != 0)),
        // The alternate entry point is that of the part which runs first.
        Stage::Vertex if record.u32(OF_STAGE + 4)? != 0 => {
            let first_part = words(code_at(record.size(OF_STAGE)?)?.data);
            return Ok(Shader { first_part, ..shader(first, stage, stated)? });
        }
        _ => {}
    }
    shader(first, stage, stated)
}
