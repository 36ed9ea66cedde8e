//! NVN's sections, BNSH and BFSHA.

use shaderlift::Stage;

use super::{Program, Writer, stage_column, stage_number, words};

fn program_offset(program: &Program) -> usize {
    if program.stage == Stage::Compute { 0x100 } else { 0x30 }
}

pub fn nvn_code(program: &Program) -> Vec<u8> {
    let mut section = Writer(words(&[0x1234_5678 + u32::from(program.stage == Stage::Compute)]));
    section.0.resize(program_offset(program), 0);
    for part in [&program.code, &program.constants] {
        section.add(part);
        section.align(256);
    }
    section.0
}

pub fn nvn_control(program: &Program) -> Vec<u8> {
    let mut control = Writer(vec![0; 0x780]);
    control.put_words(0, &[0x9876_1234, 1, 12]);
    let (start, size) = (program_offset(program), program.code.len());
    let constants = (start + size).next_multiple_of(256);
    control.put_words(
        0x6f8,
        &[size, program.constants.len(), constants, nvn_code(program).len(), start].map(|n| n as u32),
    );
    control.put_words(0x714, &[stage_number(program.stage)]);
    let [x, y, z] = program.workgroup;
    control.put_words(0x748, &[x, y, z, program.shared_bytes, program.local_bytes]);
    control.0
}

pub struct Variation<'a> {
    pub programs: &'a [Program],
    /// Of the static option `quality`, and of the dynamic option `skinning`.
    pub choices: [u32; 2],
}

/// Names, each with its slot in every stage.
#[derive(Default)]
pub struct Labels<'a> {
    pub inputs: &'a [(&'a str, i32)],
    pub outputs: &'a [(&'a str, i32)],
    pub samplers: &'a [(&'a str, i32)],
    pub blocks: &'a [(&'a str, i32)],
    pub storage: &'a [(&'a str, i32)],
    /// Those of the last block, each with its offset.
    pub uniforms: &'a [(&'a str, i32)],
}

impl Writer {
    fn string(&mut self, text: &str) -> usize {
        self.add(&[&(text.len() as u16).to_le_bytes(), text.as_bytes(), &[0]].concat())
    }

    /// Writes a dictionary, and its offset at `pointer`.
    fn dictionary(&mut self, pointer: usize, names: &[(&str, i32)]) {
        if names.is_empty() {
            return;
        }
        let start = self
            .add(&[b"_DIC", &words(&[names.len() as u32])[..], &vec![0; 16 * (names.len() + 1)]].concat());
        for (index, (name, _)) in names.iter().enumerate() {
            let string = self.string(name);
            self.put_offset(start + 8 + 16 * (index + 1) + 8, string);
        }
        self.put_offset(pointer, start);
    }

    /// Reserves records, writes their offset and then their dictionary's at `pointers`, and gives the first.
    fn list(&mut self, pointers: usize, names: &[(&str, i32)], record_bytes: usize) -> usize {
        let records = self.reserve(names.len() * record_bytes);
        self.put_offset(pointers, records);
        self.dictionary(pointers + 8, names);
        records
    }

    fn point_at_new(&mut self, pointer: usize, bytes: &[u8]) -> usize {
        let target = self.add(bytes);
        self.put_offset(pointer, target);
        target
    }
}

const FIRST_VARIATION: usize = 0xc0;

pub fn bnsh(name: &str, variations: &[Variation], labels: Option<&Labels>) -> Vec<u8> {
    let mut file = Writer(vec![0; FIRST_VARIATION + 0x40 * variations.len()]);
    file.put(0, b"BNSH\0\0\0\0\x05\x01\x02\0\xff\xfe\x0c\x40\0\0\0\0\0\0\x60\0");
    file.put(0x60, b"grsc");
    file.put_words(0x7c, &[variations.len() as u32, FIRST_VARIATION as u32]);
    let name = file.string(name) as u32;
    file.put_words(0x10, &[name + 2]);
    for (index, variation) in variations.iter().enumerate() {
        let table = file.point_at_new(FIRST_VARIATION + 0x40 * index + 0x10, &[0; 0xa0]);
        let reflections = labels.map(|labels| (file.point_at_new(table + 0x78, &[0; 0x40]), labels));
        for program in variation.programs {
            let column = 8 * stage_column(program.stage);
            let (record, code) = (file.point_at_new(table + 8 + column, &[0; 0x40]), nvn_code(program));
            let control = nvn_control(program);
            file.point_at_new(record + 8, &control);
            file.point_at_new(record + 0x10, &code);
            file.put_words(record + 0x18, &[code.len() as u32, control.len() as u32]);
            let Some((reflections, labels)) = reflections else { continue };
            let (reflection, mut slots) = (file.point_at_new(reflections + column, &[0; 0x60]), Vec::new());
            let kinds = [labels.inputs, labels.outputs, labels.samplers, labels.blocks, labels.storage];
            for (kind, names) in kinds.into_iter().enumerate() {
                file.dictionary(reflection + 8 * kind, names);
                if kind != 0 {
                    file.put_words(reflection + 0x24 + 4 * kind, &[slots.len() as u32]);
                }
                slots.extend(names.iter().map(|name| name.1 as u32));
            }
            let slots = file.add(&words(&slots)) as u32;
            file.put_words(reflection + 0x38, &[slots]);
        }
    }
    let size = file.align(8) as u32;
    file.put_words(0x1c, &[size]);
    file.0
}

pub fn bfsha(version: u8, name: &str, variations: &[Variation], labels: &Labels) -> Vec<u8> {
    // The model's size and the offsets of its blocks, programs, count of programs and key lengths;
    // a program's size, and the offsets of its blocks and its variation.
    let ([size, blocks, programs, count, lengths], [program_size, block_slots, variation]) = match version {
        4 => ([0xc0, 0x48, 0x60, 0xac, 0xb0], [0x30, 0x08, 0x10]),
        5 => ([0xc0, 0x48, 0x60, 0xac, 0xb0], [0x38, 0x08, 0x10]),
        7 => ([0xe8, 0x48, 0x78, 0xd8, 0xda], [0x38, 0x08, 0x18]),
        _ => ([0x100, 0x58, 0x88, 0xe8, 0xea], [0x40, 0x10, 0x20]),
    };
    let mut file = Writer(vec![0; 0x88]);
    file.put(0, &[b"FSHA    ", &[0, 0, version, 0, 0xff, 0xfe][..]].concat());
    let model = file.list(0x48, &[(name, 0)], size);
    let name = file.string(name);
    file.put_offset(model, name);
    for (kind, (option, choices)) in
        [("quality", ["low", "high"]), ("skinning", ["0", "4"])].into_iter().enumerate()
    {
        let record = file.list(model + 8 + 0x10 * kind, &[(option, 0)], 0x28);
        file.dictionary(record + 8, &choices.map(|choice| (choice, 0)));
        file.put_words(record + 0x20, &[0xf << 4]);
        let [key_offset, index] = if version >= 9 { [0x1f, 0x24] } else { [0x1d, 0x1e] };
        file.put(record + key_offset, &[kind as u8]);
        file.put(record + index, &[kind as u8, 4]);
    }
    let attributes = file.list(model + 0x28, labels.inputs, 2);
    for (index, (_, location)) in labels.inputs.iter().enumerate() {
        file.put(attributes + 2 * index, &[index as u8, *location as u8]);
    }
    file.list(model + 0x38, labels.samplers, 0x10);
    let first_block = file.list(model + blocks, labels.blocks, 0x20);
    if let Some(last) = labels.blocks.len().checked_sub(1) {
        let uniforms = file.list(first_block + 0x20 * last, labels.uniforms, 0x10);
        for (index, (_, offset)) in labels.uniforms.iter().enumerate() {
            file.put(uniforms + 0x10 * index + 0xc, &(*offset as u16 + 1).to_le_bytes());
        }
    }
    let mut tables = vec![(0, labels.samplers), (block_slots, labels.blocks)];
    if version >= 7 {
        file.list(model + blocks + 0x18, labels.storage, 0x20);
        tables.push((block_slots + 8, labels.storage));
    }
    file.put(model + count, &(variations.len() as u16).to_le_bytes());
    file.put(model + lengths, &[1, 1]);
    let keys: Vec<u32> =
        variations.iter().flat_map(|variation| variation.choices).map(|choice| choice << 4 | 5).collect();
    file.point_at_new(model + programs + 8, &words(&keys));
    let records = file.point_at_new(model + programs, &vec![0; program_size * variations.len()]);
    // The code's variations lie in the other order, as nothing ties them to the programs' own.
    let reversed: Vec<_> = variations.iter().rev().map(|variation| Variation { ..*variation }).collect();
    let code = file.point_at_new(model + programs + 0x20, &bnsh("", &reversed, None));
    for index in 0..variations.len() {
        let record = records + program_size * index;
        file.put_offset(record + variation, code + FIRST_VARIATION + 0x40 * (variations.len() - 1 - index));
        for (pointer, names) in &tables {
            let row = |slot: u32| match version {
                ..8 => vec![slot, !0, slot, slot],
                8 => vec![slot, !0, slot, slot, !0, !0],
                _ => vec![slot, slot],
            };
            let rows: Vec<u32> = names.iter().flat_map(|name| row(name.1 as u32)).collect();
            file.point_at_new(record + pointer, &words(&rows));
        }
    }
    let size = file.0.len() as u32;
    file.put_words(0x1c, &[size]);
    file.0
}
