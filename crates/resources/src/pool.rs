//! Gives each buffer that a shader reaches a uniform buffer, a storage buffer or a place in the heap.

use shaderlift_ir::numerals::numbered;
use shaderlift_ir::origin::Origin;
use shaderlift_ir::{Code, Diagnostic, ResourceKind};

use crate::Resolver;
use crate::heap::Heap;

/// The most buffers that one shader may reach.
const MAX_BUFFERS: usize = 1024;
/// Every host allows a uniform buffer of this many words.
pub const MAX_UNIFORM_WORDS: u32 = 4096;
/// The heap's pieces, where nothing says how many there are, and at most.
const USUAL_HEAP_ENTRIES: usize = 64;
const MAX_HEAP_ENTRIES: usize = MAX_UNIFORM_WORDS as usize / 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    Uniform,
    Storage,
    Heap,
}

pub struct Buffer {
    /// It moves to the resource, if the buffer gets one.
    pub origin: Origin,
    pub written: bool,
    /// It is an array of records.
    pub indexed: bool,
    /// Its size as a uniform buffer, if it can be one.
    pub uniform_words: Option<u32>,
    /// [`Pool::allocate`] decides the rest, and the name if that is empty.
    pub name: String,
    pub home: Home,
    pub resource: u16,
}

impl Buffer {
    pub fn new(origin: Origin) -> Self {
        Buffer {
            origin,
            written: false,
            indexed: false,
            uniform_words: None,
            name: String::new(),
            home: Home::Storage,
            resource: 0,
        }
    }
}

#[derive(Default)]
pub struct Pool {
    list: Vec<Buffer>,
    /// Whether any access may reach any memory, and whether one that may also writes.
    reaches_anywhere: bool,
    writes_anywhere: bool,
    pub heap: Option<Heap>,
}

impl Pool {
    /// Gives the buffer's number.
    pub fn add(&mut self, buffer: Buffer) -> Result<usize, Diagnostic> {
        if self.list.len() == MAX_BUFFERS {
            return Err(Diagnostic::error(
                Code::LimitExceeded,
                format!("the shader reaches more than {MAX_BUFFERS} buffers"),
            ));
        }
        self.list.push(buffer);
        Ok(self.list.len() - 1)
    }

    pub fn get(&self, number: usize) -> &Buffer {
        &self.list[number]
    }

    pub fn get_mut(&mut self, number: usize) -> &mut Buffer {
        &mut self.list[number]
    }

    pub fn declare_anywhere(&mut self, writes: bool) {
        self.reaches_anywhere = true;
        self.writes_anywhere |= writes;
    }

    /// Adds the resources. Images have taken theirs.
    pub fn allocate(&mut self, cx: &mut Resolver) -> Result<(), Diagnostic> {
        let taken = |wanted: fn(ResourceKind) -> bool| {
            cx.interface.resources.iter().filter(|resource| wanted(resource.kind)).count() as u32
        };
        // The parameters and the heap's table come later.
        let uniforms = cx
            .capabilities
            .uniform_buffers
            .saturating_sub(2 + taken(|kind| matches!(kind, ResourceKind::Uniform { .. })));
        let storage = cx
            .capabilities
            .storage_buffers
            .saturating_sub(taken(|kind| matches!(kind, ResourceKind::Storage { .. })));
        let is_small = |buffer: &&mut Buffer| buffer.uniform_words.is_some();
        for buffer in self.list.iter_mut().filter(is_small).take(uniforms as usize) {
            buffer.home = Home::Uniform;
        }
        self.separate_aliases(cx);
        self.make_room(storage as usize)?;

        let mut counts = [0u32; 3];
        cx.interface.resources.reserve(self.list.len() + 1);
        for buffer in &mut self.list {
            let role = if buffer.home == Home::Uniform {
                0
            } else {
                1 + usize::from(matches!(buffer.origin, Origin::Pointer { .. }))
            };
            if buffer.name.is_empty() {
                buffer.name = numbered(["constants", "buffer", "memory"][role], counts[role]);
                counts[role] += 1;
            }
            let kind = match buffer.home {
                Home::Uniform => {
                    ResourceKind::Uniform { words: buffer.uniform_words.unwrap_or(0).next_multiple_of(4) }
                }
                Home::Storage => ResourceKind::Storage { writable: buffer.written },
                Home::Heap => continue,
            };
            let origin = std::mem::replace(&mut buffer.origin, Origin::Unknown);
            buffer.resource = cx.interface.add_resource(&buffer.name, kind, Some(origin));
        }
        if self.needs_heap() {
            self.heap = Some(self.allocate_heap(cx)?);
        }
        Ok(())
    }

    fn needs_heap(&self) -> bool {
        self.reaches_anywhere || self.list.iter().any(|buffer| buffer.home == Home::Heap)
    }

    /// Memory that is written can be in only one binding. Constants may be copies, since
    /// the guest's cache of them does not see a shader's writes either.
    fn separate_aliases(&mut self, cx: &mut Resolver) {
        let mut stored: Vec<&mut Buffer> =
            self.list.iter_mut().filter(|buffer| buffer.home == Home::Storage).collect();
        let writes = stored.iter().any(|buffer| buffer.written);
        if self.writes_anywhere || self.reaches_anywhere && writes {
            return stored.into_iter().for_each(|buffer| buffer.home = Home::Heap);
        }
        if !writes {
            return;
        }
        let guest = cx.book.guest;
        if stored.len() < 2 {
            return;
        }
        if guest.regions().is_empty() {
            return cx.assume(
                "buffers that the shader writes overlap no others",
                "translate a capture, if they may",
            );
        }
        let ranges: Vec<_> = stored.iter().map(|buffer| buffer.origin.range()?.evaluate(guest)).collect();
        for (first, second) in
            (0..stored.len()).flat_map(|second| (0..second).map(move |first| (first, second)))
        {
            if let (Some((a, a_size)), Some((b, b_size))) = (ranges[first], ranges[second])
                && a.max(b) < (a + a_size).min(b + b_size)
                && (stored[first].written || stored[second].written)
            {
                (stored[first].home, stored[second].home) = (Home::Heap, Home::Heap);
            }
        }
    }

    /// Moves buffers to the heap until the rest fit: first arrays of records, last what is written.
    fn make_room(&mut self, slots: usize) -> Result<(), Diagnostic> {
        let heap_slots = usize::from(self.needs_heap());
        let mut stored: Vec<&mut Buffer> =
            self.list.iter_mut().filter(|buffer| buffer.home == Home::Storage).collect();
        if stored.len() + heap_slots <= slots {
            return Ok(());
        }
        let kept = slots.checked_sub(1).ok_or_else(|| {
            Diagnostic::error(
                Code::UnsupportedByTarget,
                "the target has no storage buffer left for the shader's buffers",
            )
            .help("translate for Vulkan")
        })?;
        stored.sort_by_key(|buffer| (!buffer.written, buffer.indexed));
        stored[kept..].iter_mut().for_each(|buffer| buffer.home = Home::Heap);
        Ok(())
    }

    fn allocate_heap(&self, cx: &mut Resolver) -> Result<Heap, Diagnostic> {
        let members = || self.list.iter().filter(|buffer| buffer.home == Home::Heap);
        let pieces = match cx.book.guest.regions().len() {
            _ if !self.reaches_anywhere => members().count(),
            0 => USUAL_HEAP_ENTRIES.max(members().count()),
            regions => regions,
        };
        if pieces > MAX_HEAP_ENTRIES {
            let message = format!(
                "the shader follows pointers, and its memory is in more than {MAX_HEAP_ENTRIES} pieces"
            );
            return Err(Diagnostic::error(Code::LimitExceeded, message).help("capture larger ranges"));
        }
        let entries = pieces.next_power_of_two() as u32;
        let writable = self.writes_anywhere || members().any(|buffer| buffer.written);
        let contents = members().map(|buffer| buffer.origin.clone()).collect();
        let origin = Origin::Heap { contents, anywhere: self.reaches_anywhere };
        let memory = cx.interface.add_resource("heap", ResourceKind::Storage { writable }, Some(origin));
        let kind = ResourceKind::Uniform { words: 4 * entries };
        let table = cx.interface.add_resource("heap_table", kind, Some(Origin::HeapTable { entries }));
        Ok(Heap { memory, table, entries, is_anywhere: self.reaches_anywhere })
    }
}
