//! Gives every resource of a plan its contents in a job, and finds the way back to the capture's outputs.

mod blocks;
mod buffers;
mod images;
mod stand_in;
mod texels;

use std::collections::BTreeMap;

use shaderlift_input::GuestMemory;
use shaderlift_ir::guest::Guest;
use shaderlift_ir::origin::Origin;
use shaderlift_ir::{Capabilities, Diagnostic, Program, ResourceKind};
use shaderlift_job::{Binding, Buffer, Job, Output, Placement, Readback, Resource, RowCopy, Visibility};
use shaderlift_resources::image::Descriptors;

use buffers::Buffers;
use images::Images;
#[cfg(feature = "scene")]
pub(crate) use {stand_in::fraction, texels::colour, texels::stand_in_extent};

/// One module, and the state that its guest shader starts with.
pub(crate) struct User<'a> {
    pub program: &'a Program,
    pub guest: Guest<'a>,
    pub pass: usize,
    pub visibility: Visibility,
}

pub(crate) struct Bound {
    /// One list for each module.
    pub bindings: Vec<Vec<Binding>>,
    pub placements: Vec<Placement>,
    /// The guest memory that shaders may write: each copy goes to an address, whatever its `to`.
    pub written: Vec<(u64, RowCopy)>,
}

/// `users` are in the order of their passes. `internal_sizes` has the bytes of each buffer that
/// the passes hand to one another.
pub(crate) fn bind(
    users: &[User],
    internal_sizes: &BTreeMap<String, u64>,
    capabilities: Capabilities,
    descriptors: &dyn Descriptors,
    job: &mut Job,
) -> Result<Bound, Diagnostic> {
    let (mut buffers, mut images) = (Buffers::default(), Images::new(capabilities));
    let internal: BTreeMap<_, _> = internal_sizes
        .iter()
        .map(|(name, &size)| (name, job.add_buffer(Buffer::zeroed(name, size))))
        .collect();
    let mut bindings = vec![Vec::new(); users.len()];
    for (&User { program, ref guest, pass, visibility }, bindings) in users.iter().zip(&mut bindings) {
        for (index, resource) in program.interface.resources.iter().enumerate() {
            let resource = match &resource.origin {
                None => continue,
                Some(Origin::Internal { name }) => buffer_as(resource.kind, internal[name]),
                Some(_) if Images::claims(resource) => images.bind(resource, guest, descriptors, job)?,
                Some(_) => buffer_as(resource.kind, buffers.bind(program, index, guest, pass, job)?),
            };
            let (group, binding) = program.interface.slot(index);
            bindings.push(Binding { group, binding, visibility, resource });
        }
    }
    let mut readbacks = BTreeMap::new();
    let mut written = Vec::new();
    for range in &buffers.written {
        let buffer = range.buffer;
        let readback =
            *readbacks.entry(buffer).or_insert_with(|| job.add_readback(Readback::Buffer { buffer }));
        written.push((
            range.address,
            RowCopy::contiguous(readback, range.offset as usize, 0, range.size as usize),
        ));
    }
    written.extend(images.written(job));
    Ok(Bound { bindings, placements: buffers.placements, written })
}

fn buffer_as(kind: ResourceKind, buffer: usize) -> Resource {
    match kind {
        ResourceKind::Storage { writable } => Resource::StorageBuffer { buffer, writable },
        _ => Resource::UniformBuffer { buffer },
    }
}

/// The capture's named regions, as the job leaves them.
pub(crate) fn memory_outputs(memory: &GuestMemory, written: &[(u64, RowCopy)]) -> Vec<Output> {
    let outputs = memory.regions().iter().filter_map(|region| {
        let copies =
            written.iter().flat_map(|&(address, copy)| clip(address, copy, region.address..region.end()));
        Some(Output {
            name: region.output.clone()?,
            size: region.bytes.len(),
            initial: if region.file.is_some() { region.bytes.clone() } else { Vec::new() },
            copies: copies.collect(),
        })
    });
    outputs.collect()
}

/// The parts of a copy to `address` that fall in `region`, placed from the region's start.
fn clip(address: u64, copy: RowCopy, region: std::ops::Range<u64>) -> Vec<RowCopy> {
    let row_start = |row: usize| address + row as u64 * copy.pitch as u64;
    let end = row_start(copy.rows.saturating_sub(1)) + copy.row_bytes as u64;
    if end <= region.start || region.end <= address {
        return Vec::new();
    }
    if region.start <= address && end <= region.end {
        return vec![RowCopy { to: (address - region.start) as usize, ..copy }];
    }
    let part = |row: usize| {
        let first = row_start(row).max(region.start);
        let bytes = (row_start(row) + copy.row_bytes as u64).min(region.end).checked_sub(first)?;
        let from = copy.from + row * copy.row_bytes + (first - row_start(row)) as usize;
        Some(RowCopy::contiguous(copy.readback, from, (first - region.start) as usize, bytes as usize))
    };
    (0..copy.rows).filter_map(part).collect()
}
