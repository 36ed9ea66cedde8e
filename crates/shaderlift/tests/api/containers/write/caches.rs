//! The caches of yuzu and of Ryujinx. Where a pipeline has two vertex shaders, they are its two parts.

use std::io::Write;

use shaderlift::Stage;

use super::{Packed, Program, stage_column, words};

#[derive(Clone, Copy, Debug)]
pub struct YuzuLayout {
    version: u32,
    /// How many tables a shader has.
    tables: usize,
    has_viewport: bool,
    key_bytes: usize,
}

/// yuzu's last for Vulkan and for OpenGL, Eden's two, an unknown fork's, and three older ones.
pub const YUZU_LAYOUTS: [YuzuLayout; 8] = {
    const fn layout(version: u32, tables: usize, has_viewport: bool, key_bytes: usize) -> YuzuLayout {
        YuzuLayout { version, tables, has_viewport, key_bytes }
    }
    [
        layout(11, 4, true, 1032),
        layout(10, 4, true, 624),
        layout(12, 4, true, 1048),
        layout(18, 4, true, 1056),
        layout(40, 4, true, 1200),
        layout(7, 3, true, 1032),
        layout(6, 2, true, 1032),
        layout(6, 2, false, 1032),
    ]
};

fn is_first_part(pipeline: &[Program], index: usize) -> bool {
    index == 0 && pipeline.get(1).is_some_and(|next| next.stage == Stage::Vertex)
}

pub fn yuzu(pipelines: &[&[Program]], layout: YuzuLayout) -> Vec<u8> {
    const START: u32 = 0x1030;
    let mut file = [&b"yuzucach"[..], &layout.version.to_le_bytes()].concat();
    for pipeline in pipelines {
        file.extend(words(&[pipeline.len() as u32]));
        for (index, program) in pipeline.iter().enumerate() {
            let handle = |word: u32| 0x50_0100 + word;
            let types = program.textures.iter().map(|&(word, types)| vec![handle(word), types[0].into()]);
            let handles =
                program.textures.iter().map(|&(word, _)| vec![4 * word, program.handle_slot, handle(word)]);
            let constants = (0..).step_by(4).zip(program.constants.as_chunks().0);
            let constants = constants
                .map(|(offset, &word)| vec![offset, program.constants_slot, u32::from_le_bytes(word)]);
            let mut tables: Vec<Vec<Vec<u32>>> = vec![
                types.collect(),
                vec![vec![7, 1]],
                handles.chain(constants).collect(),
                vec![vec![0x140, 0, 1]],
            ];
            tables.truncate(layout.tables.max(3));
            if layout.tables == 2 {
                tables.remove(1);
            }
            let size = program.code.len();
            file.extend(
                [size].into_iter().chain(tables.iter().map(Vec::len)).flat_map(|n| (n as u64).to_le_bytes()),
            );
            file.extend(words(&[
                program.local_bytes,
                program.handle_slot,
                START,
                START,
                START + size as u32 - 8,
            ]));
            file.extend(words(if layout.has_viewport { &[1] } else { &[] }));
            file.extend(words(&[if is_first_part(pipeline, index) {
                6
            } else {
                stage_column(program.stage) as u32
            }]));
            file.extend(&program.code);
            file.extend(words(&tables.concat().concat()));
            match program.stage {
                Stage::Compute => {
                    file.extend(words(&[&program.workgroup[..], &[program.shared_bytes]].concat()))
                }
                Stage::Geometry => file.extend([&program.code[..0x50], &[0; 32]].concat()),
                _ => file.extend(&program.code[..0x50]),
            }
        }
        file.extend(vec![0xa5; if pipeline[0].stage == Stage::Compute { 24 } else { layout.key_bytes }]);
    }
    file
}

/// Method 0 stores, 1 is Deflate, and 2 is Brotli.
fn pack(bytes: &[u8], method: u8) -> Vec<u8> {
    let mut packed = vec![method];
    match method {
        0 => packed.extend(bytes),
        1 => {
            let mut encoder = flate2::write::DeflateEncoder::new(&mut packed, flate2::Compression::fast());
            encoder.write_all(bytes).unwrap();
            encoder.finish().unwrap();
        }
        _ => {
            // RFC 7932: a 16-bit window, blocks that are stored, and an empty last one.
            for (index, block) in bytes.chunks(1 << 16).enumerate() {
                let header = ((block.len() as u32 - 1) << 3 | 1 << 19) << u32::from(index == 0);
                packed.extend([&header.to_le_bytes()[..3], block].concat());
            }
            packed.push(3);
        }
    }
    packed
}

fn tagged(tag: &str, contents: &[u8]) -> Vec<u8> {
    [tag.as_bytes(), &words(&[contents.len() as u32]), contents].concat()
}

pub fn ryujinx(pipelines: &[&[Program]], method: u8) -> Packed {
    let toc = |magic: &[u8], version: u32| [magic, &words(&[version]), &[0; 24]].concat();
    let (mut guest_toc, mut guest_data) = (toc(b"TOCG", 0x1_0001), Vec::new());
    let (mut shared_toc, mut shared_data) = (toc(b"TOCS", 0x1_0002), Vec::new());
    for pipeline in pipelines {
        let (mut mask, mut indices, mut textures) = (0, Vec::new(), Vec::new());
        for (index, program) in pipeline.iter().enumerate() {
            indices.push((guest_toc.len() as u32 - 32) / 16);
            guest_toc.extend(words(
                &[guest_data.len(), program.code.len(), program.constants.len(), 0].map(|n| n as u32),
            ));
            guest_data.extend([program.constants.clone(), pack(&program.code, method)].concat());
            let column = stage_column(program.stage) as u32 % 5;
            mask |= if is_first_part(pipeline, index) { 1 } else { 2 << column };
            for &(word, [_, target]) in &program.textures {
                let state = [0, 0, 0, 0, 0, 0, 0, 0, 0, target, u8::from(target != 7), 0];
                textures.push([tagged("TEXK", &words(&[column, word, !0])), tagged("TEXS", &state)].concat());
            }
        }
        let Program { stage, workgroup: [x, y, z], local_bytes, shared_bytes, .. } = pipeline[0];
        let (mask, state) = match stage {
            Stage::Compute => {
                (0, [vec![1], tagged("COMS", &words(&[x, y, z, local_bytes, shared_bytes, 0]))])
            }
            _ => (mask, [vec![0], tagged("GFXS", &[0; 80])]),
        };
        let constant_use = [&[1][..], &words(&[5])].concat();
        let pipeline_state = [vec![1], tagged("PGPS", &[0; 40])].concat();
        let feedback = [vec![1, 0], tagged("TFBD", &[0; 12])].concat();
        let count = (textures.len() as u16).to_le_bytes().to_vec();
        let head = words(&[&[mask], &indices[..], &[1 << 3]].concat());
        let program =
            [head, state.concat(), constant_use, pipeline_state, feedback, count, textures.concat()];
        shared_toc.extend((shared_data.len() as u64).to_le_bytes());
        shared_data.extend(pack(&program.concat(), method));
    }
    let guests = Packed::new("guest.toc", guest_toc).with("guest.data", guest_data);
    guests.with("shared.toc", shared_toc).with("shared.data", shared_data)
}
