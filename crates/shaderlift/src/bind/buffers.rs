//! Gives a job the buffers that a program's origins describe, and notes where writes belong in
//! guest memory.

use shaderlift_ir::guest::Guest;
use shaderlift_ir::origin::Origin;
use shaderlift_ir::recipe::{Recipe, Step};
use shaderlift_ir::{Code, Diagnostic, Program, Resource, ResourceKind};
use shaderlift_job::{Buffer, Job, Placement};

use super::stand_in;

/// The most bytes that all buffers together may take.
const MAX_BYTES: u64 = 1 << 30;
/// A piece of the heap keeps its address modulo this.
const HEAP_ALIGNMENT: u64 = 8;

/// Guest memory that a job's buffer holds, and that a shader may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Written {
    pub address: u64,
    pub size: u64,
    pub buffer: usize,
    /// Where in the buffer it is.
    pub offset: u64,
}

/// An address and a size.
type Span = (u64, u64);

#[derive(Default)]
pub(crate) struct Buffers {
    pub written: Vec<Written>,
    pub placements: Vec<Placement>,
    /// For each of `written`, the first pass that writes it, and whether it is a whole buffer.
    writers: Vec<(usize, bool)>,
    /// The copies that nothing writes.
    copies: Vec<(Span, usize)>,
    devices: Vec<(String, usize)>,
    bytes: u64,
}

impl Buffers {
    /// The job's buffer for a resource of a program. Call it for passes in their order.
    pub fn bind(
        &mut self,
        program: &Program,
        binding: usize,
        guest: &Guest,
        pass: usize,
        job: &mut Job,
    ) -> Result<usize, Diagnostic> {
        let resource = &program.interface.resources[binding];
        let name = resource.name.as_str();
        let words = match &resource.origin {
            Some(
                Origin::Buffer { range, .. }
                | Origin::ConstantBuffer { range, .. }
                | Origin::Pointer { range, .. },
            ) => match range.evaluate(guest) {
                Some(span) => return self.bind_span(resource, span, guest, pass, job),
                None if is_captured(guest) => Vec::new(),
                None => stand_in::buffer(program, binding),
            },
            Some(Origin::Parameters { values }) => parameters(program, binding, values, guest),
            Some(heap @ Origin::Heap { .. }) => {
                return self.bind_heap(resource, &pieces(heap, guest), guest, pass, job);
            }
            Some(Origin::HeapTable { entries }) => heap_table(program, *entries, guest),
            Some(Origin::Device { name, bytes }) => {
                let known = self.devices.iter().find(|device| device.0 == *name).map(|device| device.1);
                return Ok(known.unwrap_or_else(|| {
                    let buffer = job.add_buffer(Buffer::zeroed(name, (*bytes).into()));
                    self.devices.push((name.clone(), buffer));
                    buffer
                }));
            }
            _ => {
                return Err(Diagnostic::error(
                    Code::Internal,
                    format!("{name} is not a buffer of the guest"),
                ));
            }
        };
        let mut data: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
        data.resize(data.len().max(least_bytes(resource) as usize), 0);
        Ok(job.add_buffer(Buffer::with_data(name, data)))
    }

    fn bind_span(
        &mut self,
        resource: &Resource,
        span: Span,
        guest: &Guest,
        pass: usize,
        job: &mut Job,
    ) -> Result<usize, Diagnostic> {
        let (address, size) = span;
        let (is_uniform, writes) = (least_bytes(resource) != 0, is_writable(resource));
        let span = if is_uniform { (address, size.min(least_bytes(resource))) } else { span };
        if let Some(number) = self.earlier_write(span, writes, pass) {
            let (earlier, is_whole) = (self.written[number], self.writers[number].1);
            let is_same = is_whole && (earlier.address, earlier.size) == (address, size);
            if !is_same {
                return Err(unshared(resource));
            }
            let shared = &mut job.buffers[earlier.buffer];
            shared.size = shared.size.max(least_bytes(resource));
            return Ok(earlier.buffer);
        }
        let is_shareable = !is_uniform && !writes;
        if let Some(&(_, buffer)) = self.copies.iter().find(|copy| is_shareable && copy.0 == span) {
            return Ok(buffer);
        }
        let buffer = self.add(resource, &[(span, 0)], guest, job)?;
        if is_shareable {
            self.copies.push((span, buffer));
        } else if writes {
            self.written.push(Written { address, size, buffer, offset: 0 });
            self.writers.push((pass, true));
        }
        Ok(buffer)
    }

    fn bind_heap(
        &mut self,
        resource: &Resource,
        pieces: &[(Span, u64)],
        guest: &Guest,
        pass: usize,
        job: &mut Job,
    ) -> Result<usize, Diagnostic> {
        let writes = is_writable(resource);
        if pieces.iter().any(|&(span, _)| self.earlier_write(span, writes, pass).is_some()) {
            return Err(unshared(resource));
        }
        let buffer = self.add(resource, pieces, guest, job)?;
        for &((address, size), offset) in pieces.iter().filter(|_| writes) {
            self.written.push(Written { address, size, buffer, offset });
            self.writers.push((pass, false));
        }
        Ok(buffer)
    }

    /// The write that a use of `span` must see or be merged with. The stages of one draw are not
    /// ordered, so one may read a copy of what the other writes.
    fn earlier_write(&self, (address, size): Span, writes: bool, pass: usize) -> Option<usize> {
        self.written.iter().zip(&self.writers).position(|(written, &(writer, _))| {
            (writes || writer < pass)
                && address.max(written.address) < (address + size).min(written.address + written.size)
        })
    }

    /// Adds a buffer that holds each span at its offset.
    fn add(
        &mut self,
        resource: &Resource,
        pieces: &[(Span, u64)],
        guest: &Guest,
        job: &mut Job,
    ) -> Result<usize, Diagnostic> {
        let size = pieces.last().map_or(0, |&((_, size), offset)| offset + size).max(least_bytes(resource));
        self.bytes = self.bytes.saturating_add(size);
        if self.bytes > MAX_BYTES {
            let message = format!("the shaders' buffers take more than {} MiB", MAX_BYTES >> 20);
            return Err(Diagnostic::error(Code::LimitExceeded, message).help("capture less memory"));
        }
        let (mut data, buffer) = (vec![0; size as usize], job.buffers.len());
        for &((address, size), offset) in pieces {
            guest.read(address, &mut data[offset as usize..][..size as usize]);
            for region in guest.regions_in(address, size) {
                let start = address.max(region.address);
                self.placements.extend(region.file.map(|file| Placement {
                    file: file.into(),
                    file_offset: start - region.address,
                    buffer,
                    buffer_offset: offset + start - address,
                    size: region.end().min(address + size) - start,
                }));
            }
        }
        data.truncate(
            data.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1).next_multiple_of(4),
        );
        Ok(job.add_buffer(Buffer { data, ..Buffer::zeroed(&resource.name, size) }))
    }
}

fn is_captured(guest: &Guest) -> bool {
    !guest.user_data.is_empty() || !guest.constant_buffers.is_empty()
}

fn is_writable(resource: &Resource) -> bool {
    resource.kind == ResourceKind::Storage { writable: true }
}

/// The size that a uniform buffer is declared with.
fn least_bytes(resource: &Resource) -> u64 {
    match resource.kind {
        ResourceKind::Uniform { words } => 4 * u64::from(words),
        _ => 0,
    }
}

fn unshared(resource: &Resource) -> Diagnostic {
    let message =
        format!("{} covers part of what another shader writes, and cannot share its buffer", resource.name);
    Diagnostic::error(Code::UnsupportedByTarget, message).help("run the capture on the interpreter")
}

/// What cannot be read is zero: the shader may load it only on a path that it does not take.
fn parameters(program: &Program, binding: usize, values: &Recipe, guest: &Guest) -> Vec<u32> {
    let known = values.evaluate(guest);
    if is_captured(guest) {
        return known.into_iter().map(Option::unwrap_or_default).collect();
    }
    let is_computed =
        |word: &shaderlift_ir::recipe::Word| matches!(values.steps[word.index()], Step::Apply { .. });
    let made_up = stand_in::buffer(program, binding).into_iter().chain(std::iter::repeat(0));
    let words = values.words.iter().zip(known).zip(made_up);
    words
        .map(|((word, known), other)| {
            known.unwrap_or(if is_computed(word) { stand_in::STRIDE } else { other })
        })
        .collect()
}

/// The spans of a heap, in order and with those that touch joined, each with its offset.
fn pieces(heap: &Origin, guest: &Guest) -> Vec<(Span, u64)> {
    let range = |origin: &Origin| origin.range()?.evaluate(guest);
    let mut spans: Vec<Span> = match heap {
        Origin::Heap { contents, anywhere: false } => contents.iter().filter_map(range).collect(),
        _ => guest.regions().iter().map(|region| (region.address, region.size)).collect(),
    };
    spans.sort_unstable();
    let mut pieces: Vec<(Span, u64)> = Vec::new();
    for (address, size) in spans.into_iter().filter(|span| span.1 != 0) {
        match pieces.last_mut() {
            Some(((start, length), _)) if address <= *start + *length => {
                *length = (*length).max(address + size - *start)
            }
            last => {
                let end = last.map_or(0, |((_, length), offset)| *offset + *length);
                pieces
                    .push(((address, size), end.next_multiple_of(HEAP_ALIGNMENT) + address % HEAP_ALIGNMENT));
            }
        }
    }
    pieces
}

fn heap_table(program: &Program, entries: u32, guest: &Guest) -> Vec<u32> {
    let origins = program.interface.resources.iter().filter_map(|resource| resource.origin.as_ref());
    let heaps = origins.filter(|origin| matches!(origin, Origin::Heap { .. }));
    let entry = |((address, size), offset): (Span, u64)| {
        [address as u32, (address >> 32) as u32, size as u32, offset as u32]
    };
    let mut words: Vec<u32> = heaps.flat_map(|heap| pieces(heap, guest)).flat_map(entry).collect();
    words.resize(4 * entries as usize, u32::MAX);
    words
}
