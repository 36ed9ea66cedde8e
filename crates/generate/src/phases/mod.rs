//! Evaluates a compute shader's IR after each phase, to name the one that changed its result.
//!
//! Operations mean what [`shaderlift_ir::eval`] says, as they do on the interpreter. A graph runs with all
//! lanes in step. A tree runs one invocation at a time from barrier to barrier, so a missing barrier shows
//! after `structure`, whichever phase should have added it. Images are not evaluated.

mod graph;
mod tree;
mod workgroup;

use shaderlift::Run;
use shaderlift::debug::Snapshot;
use shaderlift::job::{Buffer, Pass, Readback, Resource};

use crate::check::compare_output;
use workgroup::Workgroup;

/// The first phase after which the run's first output is not `expected`, and what is wrong with it.
pub fn first_wrong(run: &Run, snapshots: &[Snapshot], expected: &[u8]) -> Option<(String, String)> {
    snapshots.iter().find_map(|snapshot| {
        let outcome = evaluate(run, snapshot).and_then(|readbacks| compare_output(run, &readbacks, expected));
        outcome.err().map(|fault| (snapshot.phase.into(), fault))
    })
}

fn evaluate(run: &Run, snapshot: &Snapshot) -> Result<Vec<Vec<u8>>, String> {
    let [Pass::Compute(pass)] = &run.job.passes[..] else { return Err("this is not one dispatch".into()) };
    let words = |buffer: &Buffer| {
        let mut words: Vec<u32> = buffer.data.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        words.resize(buffer.size as usize / 4, 0);
        words
    };
    let mut buffers: Vec<Vec<u32>> = run.job.buffers.iter().map(words).collect();
    let interface = &snapshot.program.interface;
    let buffer_of = |resource: usize| {
        let binding = pass.bindings.iter().find(|it| (it.group, it.binding) == interface.slot(resource))?;
        match binding.resource {
            Resource::UniformBuffer { buffer } | Resource::StorageBuffer { buffer, .. } => Some(buffer),
            _ => None,
        }
    };
    let bound: Vec<Option<usize>> = (0..interface.resources.len()).map(buffer_of).collect();
    let [width, height, depth] = pass.workgroups;
    for number in 0..width * height * depth {
        let place = [number % width, number / width % height, number / width / height];
        let mut group = Workgroup::new(snapshot, place, &mut buffers, &bound)?;
        match &snapshot.tree {
            Some(tree) => tree::run(&mut group, tree)?,
            None => graph::run(&mut group)?,
        }
    }
    let read = |readback: &Readback| match *readback {
        Readback::Buffer { buffer } => buffers[buffer].iter().flat_map(|word| word.to_le_bytes()).collect(),
        Readback::Texture { .. } => Vec::new(),
    };
    Ok(run.job.readbacks.iter().map(read).collect())
}
