//! Damaged captures give results or errors, and never panic or run on.

use fastrand::Rng;
use shaderlift_input::{GuestMemory, Source, Work};
use shaderlift_ir::Code;
use shaderlift_sim::debug::{Subject, trace};
use shaderlift_sim::{Settings, run};

use crate::captures::{folder, load};

const CAPTURES: [&str; 16] = [
    "array-scratch.aco-w64",
    "atomic-image.aco-w32",
    "atomic-image.nak",
    "cuda-calls.ptxas",
    "cuda-jump-table.ptxas",
    "geometry-instanced.aco-w64-legacy",
    "geometry-instanced.uam",
    "geometry-wireframe.aco-w32",
    "mesh-fan.aco-w32",
    "opencl-calls.clang-w32",
    "tessellation-flat.aco-w32",
    "tessellation-flat.uam",
    "texture-fetch-gather.llvm-w64",
    "texture-fetch-gather.uam",
    "textured.llvm-w32-legacy",
    "triangle.aco-w64-cull",
];

fn spoil(rng: &mut Rng, word: &mut u32) {
    *word =
        [0, u32::MAX, rng.u32(..), *word ^ 1 << rng.u32(..32), *word ^ 1 << rng.u32(..32)][rng.usize(..5)];
}

fn damage(rng: &mut Rng, source: &mut Source) {
    let index = rng.usize(..source.shaders.len());
    let shader = &mut source.shaders[index];
    match (rng.u8(..8), &mut source.work) {
        // Maxwell's header is part of its code.
        (kind @ 0..6, _) if kind < 3 || shader.maxwell.is_some() => {
            let index = rng.usize(..shader.code.len());
            spoil(rng, &mut shader.code[index]);
        }
        (3..6, _) => {
            let state = shader.state.as_mut().unwrap();
            let (name, mut word) = rng.choice(Vec::from_iter(state.iter())).unwrap();
            spoil(rng, &mut word);
            state.insert(name.into(), word);
        }
        (6, Some(Work::Dispatch(groups))) => spoil(rng, &mut groups[0]),
        (6, Some(Work::Draw(draw))) => {
            let count = if rng.bool() { &mut draw.vertices } else { &mut draw.instances };
            spoil(rng, count);
        }
        _ => {
            // The lowest region holds the descriptors.
            let mut regions = source.memory.take().unwrap().regions().to_vec();
            if let Some(bytes) = rng.choice(regions[0].bytes.as_chunks_mut().0.iter_mut()) {
                let mut word = u32::from_le_bytes(*bytes);
                spoil(rng, &mut word);
                *bytes = word.to_le_bytes();
            }
            source.memory = Some(GuestMemory::new(regions).unwrap());
        }
    }
}

#[test]
fn damaged_code_registers_and_descriptors() {
    let seed = std::env::var("SEED").map_or(0, |seed| seed.parse().expect("SEED is a number"));
    let mut rng = Rng::with_seed(seed);
    let (mut finished, mut refused) = (0, 0);
    for name in CAPTURES {
        let whole = load(&folder(name));
        for _ in 0..40 {
            let mut source = whole.clone();
            (0..rng.u8(1..4)).for_each(|_| damage(&mut rng, &mut source));
            let settings = Settings { steps: 30_000, ..Settings::default() };
            let stage = source.shaders[rng.usize(..source.shaders.len())].stage.unwrap();
            let traced = trace(&source, settings, Subject::Wave { stage, index: 0, lane: rng.u8(..) });
            let faults = traced.map_or_else(|error| vec![error], |trace| trace.diagnostics);
            assert!(faults.iter().all(|fault| fault.code != Code::Internal), "{name}: {faults:?}");
            match run(&source, settings) {
                Ok(_) => finished += 1,
                Err(error) => {
                    assert_ne!(error.code, Code::Internal, "{name}: {error}");
                    refused += 1;
                }
            }
        }
    }
    assert!(finished > 50 && refused > 50, "{finished} finished and {refused} were refused");
}
