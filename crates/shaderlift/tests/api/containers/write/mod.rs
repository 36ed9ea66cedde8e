//! Writes each format, sharing nothing with its reader.

mod archives;
mod caches;
mod nintendo;

pub use archives::{sarc, yaz0, zip, zstd};
pub use caches::{YUZU_LAYOUTS, ryujinx, yuzu};
pub use nintendo::{Labels, Variation, bfsha, bnsh, nvn_code, nvn_control};
use shaderlift::Stage;

use super::{Packed, Program};

/// A file that is written front to back, and patched where it points forwards.
#[derive(Default)]
struct Writer(Vec<u8>);

impl Writer {
    /// Appends at a multiple of eight, and gives the offset.
    fn add(&mut self, bytes: &[u8]) -> usize {
        let offset = self.align(8);
        self.0.extend_from_slice(bytes);
        offset
    }

    fn reserve(&mut self, size: usize) -> usize {
        self.add(&vec![0; size])
    }

    fn align(&mut self, alignment: usize) -> usize {
        self.0.resize(self.0.len().next_multiple_of(alignment), 0);
        self.0.len()
    }

    fn put(&mut self, offset: usize, bytes: &[u8]) {
        self.0[offset..][..bytes.len()].copy_from_slice(bytes);
    }

    fn put_words(&mut self, offset: usize, values: &[u32]) {
        self.put(offset, &words(values));
    }

    fn put_offset(&mut self, offset: usize, target: usize) {
        self.put(offset, &(target as u64).to_le_bytes());
    }
}

pub fn words(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn place(stage: Stage, order: &[Stage]) -> usize {
    order.iter().position(|&known| known == stage).unwrap()
}

/// The number of a stage for NVN and deko3d.
fn stage_number(stage: Stage) -> u32 {
    use Stage::*;
    place(stage, &[Vertex, Fragment, Geometry, TessControl, TessEval, Compute]) as u32
}

/// Its place in the pipeline, with compute last.
fn stage_column(stage: Stage) -> usize {
    use Stage::*;
    place(stage, &[Vertex, TessControl, TessEval, Geometry, Fragment, Compute])
}

pub fn dksh(programs: &[Program]) -> Vec<u8> {
    let (mut control, mut code) = (Writer(b"DKSH".to_vec()), Writer::default());
    control.0.resize(24 + 64 * programs.len(), 0);
    for (index, program) in programs.iter().enumerate() {
        code.reserve(if program.stage == Stage::Compute { 0 } else { 0x30 });
        let entry = code.add(&program.code) as u32;
        let constants = code.align(256) as u32;
        code.add(&program.constants);
        code.align(256);
        let record = [stage_number(program.stage), entry, 32, constants, program.constants.len() as u32];
        control.put_words(24 + 64 * index, &record);
        if program.stage == Stage::Compute {
            let [x, y, z] = program.workgroup;
            control.put_words(24 + 64 * index + 0x18, &[x, y, z, program.shared_bytes, program.local_bytes]);
        }
    }
    let control_size = control.align(256) as u32;
    control.put_words(4, &[24, control_size, code.0.len() as u32, 24, programs.len() as u32]);
    [control.0, code.0].concat()
}

/// As mods have it: a table of offsets, every control section, and every code section.
fn nvn_bundle(programs: &[Program]) -> Vec<u8> {
    let mut file = Writer(vec![0; 8 * programs.len()]);
    let sections = programs.iter().rev().map(nvn_control).chain(programs.iter().map(nvn_code));
    for (index, section) in sections.enumerate() {
        let offset = file.add(&section);
        file.put_words(4 * index, &[offset as u32]);
    }
    file.0
}

/// The programs of one pipeline, in each format that can say all that a capture does of their code.
pub fn every_container(programs: &[Program]) -> Vec<Packed> {
    let variations = [Variation { programs, choices: [0, 0] }];
    let labels = Labels::default();
    let mut all = vec![Packed::new("vulkan.bin", yuzu(&[programs], YUZU_LAYOUTS[0]))];
    if programs.iter().all(|program| program.constants_slot == 1) {
        all.extend([
            ryujinx(&[programs], 2),
            Packed::new("a.dksh", dksh(programs)),
            Packed::new("mod.bin", nvn_bundle(programs)),
            Packed::new("a.bnsh", bnsh("", &variations, None)),
            Packed::new("a.bfsha", bfsha(8, "model", &variations, &labels)),
        ]);
    }
    all
}
