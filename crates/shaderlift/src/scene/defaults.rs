//! Chooses the constants and the buffers of a dump, so that it is likely to show something and to end.

use std::collections::BTreeMap;

use shaderlift_input::{GuestMemory, Source};
use shaderlift_ir::ResourceKind;
use shaderlift_ir::origin::Origin;

use super::draft::{Launch, store};
use super::furnish::BUFFER_BYTES;
use super::mesh::Attribute;
use super::survey::{Fixed, Home, Indexed, last_matrix, survey};
use super::{Part, rdna};
use crate::bind::fraction;

/// The turns of a loop whose count is a constant.
const TURNS: u32 = 4;
/// How far the camera is from the mesh, and how much it magnifies.
const DISTANCE: f32 = 3.0;
const FOCAL_LENGTH: f32 = 2.4;

/// What the mesh has to suit.
#[derive(Default)]
pub(super) struct Filled {
    pub attributes: Vec<Attribute>,
    pub is_projected: bool,
}

/// Words that are not zero are descriptors, pointers or code, and are kept.
pub(super) fn fill(source: &mut Source, parts: &[Part], launches: &mut [Launch], size: [u32; 2]) -> Filled {
    let (mut filled, Source { memory: Some(memory), shaders, .. }) = (Filled::default(), source) else {
        return Filled::default();
    };
    for part in parts {
        let launch = &mut launches[part.shader];
        let found = survey(part.program, &launch.guest(memory));
        let resources = &part.program.interface.resources;
        let follows_pointers =
            resources.iter().any(|it| matches!(it.origin, Some(Origin::Heap { anywhere: true, .. })));
        let is_code = |address: u64| {
            shaders.iter().any(|shader| {
                shader
                    .address
                    .and_then(|start| memory.locate(start))
                    .zip(memory.locate(address))
                    .is_some_and(|(x, y)| x.0 == y.0)
            })
        };
        let mut values: BTreeMap<Home, u32> =
            found.fixed.iter().map(|(&home, word)| (home, plain(home, word))).collect();
        filled.is_projected |= set_matrices(&found.fixed, size, &mut values);
        values.retain(|&home, _| match home {
            Home::Memory(address) => !is_code(address) && memory.word(address) == Some(0),
            Home::UserData(index) => !launch.user_data.contains_key(&index),
        });
        let buffers: Vec<_> = found.indexed.iter().filter(|(_, buffer)| !is_code(buffer.span.0)).collect();
        for (&binding, buffer) in buffers {
            let is_data = resources[binding].kind == ResourceKind::Storage { writable: false };
            fill_buffer(memory, buffer, is_data && !follows_pointers);
        }
        for (home, value) in values {
            match home {
                Home::Memory(address) => store(memory, address, value),
                Home::UserData(index) => {
                    rdna::set_user_data(&mut shaders[launch.shader], index, value);
                    launch.user_data.insert(index, value);
                }
            }
        }
        filled.attributes.extend(found.attributes);
    }
    filled
}

fn word_number(home: Home) -> u64 {
    match home {
        Home::UserData(index) => index.into(),
        Home::Memory(address) => address / 4,
    }
}

/// The value of a word that is in no matrix. What moves the position leaves it alone.
fn plain(home: Home, Fixed { uses, base, .. }: &Fixed) -> u32 {
    match uses.is_float {
        true if uses.position != 0 => f32::from(uses.is_factor).to_bits(),
        true => fraction(word_number(home).wrapping_sub(base / 4) as u32 % 13),
        false if uses.bounds_a_loop => TURNS,
        false if uses.bounds_an_index => BUFFER_BYTES as u32,
        false => 0,
    }
}

/// Makes the last matrix a camera, and every other one the identity. Tells whether there is a camera.
fn set_matrices(
    fixed: &BTreeMap<Home, Fixed>,
    [width, height]: [u32; 2],
    values: &mut BTreeMap<Home, u32>,
) -> bool {
    let last = last_matrix(fixed).unwrap_or_default();
    let mut vectors: BTreeMap<u64, Vec<Home>> = BTreeMap::new();
    for (&home, word) in fixed {
        if word.uses.is_float && word.uses.position != 0 && last.iter().all(|row| !row.contains(&home)) {
            vectors.entry(word_number(home) / 4).or_default().push(home);
        }
    }
    let vectors = vectors.into_iter().filter(|vector| vector.1.len() >= 3);
    let mut runs: Vec<Vec<_>> = Vec::new();
    for vector in vectors {
        // A flat mesh leaves out the third column.
        let follows = |run: &&mut Vec<(u64, _)>| {
            let (first, last) = (run[0].0, run[run.len() - 1].0);
            vector.0 == last + 1 || vector.0 == last + 2 && (last - first) % 4 == 1
        };
        match runs.last_mut().filter(follows) {
            Some(run) => run.push(vector),
            None => runs.push(vec![vector]),
        }
    }
    for run in runs.iter().filter(|run| run.len() >= 3) {
        let length = run[run.len() - 1].0 - run[0].0 + 1;
        let rows = if length % 4 != 0 && length % 3 == 0 { 3 } else { 4 };
        for (vector, words) in run {
            let entry = |home: Home| f32::from(word_number(home) % 4 == (vector - run[0].0) % rows).to_bits();
            values.extend(words.iter().map(|&home| (home, entry(home))));
        }
    }
    let has_camera = last[0].len() == 4;
    let across = FOCAL_LENGTH * height as f32 / width as f32;
    let matrix: [&[f32]; 4] = if has_camera {
        [
            &[across, 0.0, 0.0, 0.0],
            &[0.0, -FOCAL_LENGTH, 0.0, 0.0],
            &[0.0, 0.0, -1.0, DISTANCE - 0.5],
            &[0.0, 0.0, -1.0, DISTANCE],
        ]
    } else {
        [&[1.0, 0.0, 0.0], &[0.0, 1.0, 0.0], &[0.0, 0.0, 0.5], &[0.0, 0.0, 1.0]]
    };
    for (homes, row) in last.iter().zip(matrix) {
        values.extend(homes.iter().zip(row).map(|(&home, value)| (home, value.to_bits())));
    }
    has_camera
}

/// Floats are fractions, and integers that are `data` are small.
fn fill_buffer(
    memory: &mut GuestMemory,
    &Indexed { span: (address, size), is_float }: &Indexed,
    is_data: bool,
) {
    let value =
        |index: u32| if is_float { fraction(index % 13) } else { u32::from(is_data) * (1 + index % 13) };
    let words = memory.tail_mut(address).unwrap_or_default().as_chunks_mut::<4>().0;
    for (word, index) in words.iter_mut().zip(0..(size / 4) as u32).filter(|(word, _)| **word == [0; 4]) {
        *word = value(index).to_le_bytes();
    }
}
