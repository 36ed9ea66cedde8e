//! Records of strips, for a stage in which each thread emits vertices and cuts between them.
//!
//! A thread's record is how many vertices it has emitted, the length of its open strip, and for each
//! vertex the length that its strip had with it. The vertices themselves are the front end's to keep.

use shaderlift_ir::{Builder, Interface, Value};

use crate::{Assembly, Internal, Primitives, declare, divide, internal};

const NAME: &str = "emitted_strips";
const COUNT: u32 = 0;
const OPEN_LENGTH: u32 = 1;
const LENGTHS: u32 = 2;

/// The records, as one program sees them.
#[derive(Clone, Copy, Debug)]
pub struct Strips {
    primitives: Primitives,
    max_vertices: u32,
    resource: u16,
}

/// The emitted vertex that a host vertex stands for.
#[derive(Clone, Copy, Debug)]
pub struct StripCorner {
    pub exists: Value,
    pub thread: Value,
    /// How many vertices the thread had emitted before it.
    pub vertex: Value,
}

impl Strips {
    /// A thread's vertices after `max_vertices` are dropped.
    pub fn new(interface: &mut Interface, primitives: Primitives, max_vertices: u32, writable: bool) -> Self {
        Strips { primitives, max_vertices, resource: declare(interface, NAME, writable) }
    }

    pub fn buffer(&self, threads: u64) -> Internal {
        internal(NAME, threads, LENGTHS + self.max_vertices)
    }

    /// How many primitives the host draws for each thread.
    pub fn slots(&self) -> u32 {
        Assembly::Strip(self.primitives.corners).count(self.max_vertices).max(1)
    }

    fn index(&self, b: &mut Builder, thread: Value, word: u32) -> Value {
        let first = b.imul_imm(thread, LENGTHS + self.max_vertices);
        b.iadd_imm(first, word)
    }

    /// Empties a record. Each thread does so first, since a plan may run again.
    pub fn clear(&self, b: &mut Builder, thread: Value) {
        let count = self.index(b, thread, COUNT);
        b.store(self.resource, Value::TRUE, count, Value::ZERO);
        self.cut(b, Value::TRUE, thread);
    }

    pub fn emit(&self, b: &mut Builder, guard: Value, thread: Value) {
        let places = [COUNT, OPEN_LENGTH, LENGTHS].map(|word| self.index(b, thread, word));
        let [count, length] = [places[0], places[1]].map(|index| b.load(self.resource, guard, index));
        let has_room = b.ult_imm(count, self.max_vertices);
        let (guard, entry) = (b.and(guard, has_room), b.iadd(places[2], count));
        let [count, length] = [count, length].map(|old| b.iadd_imm(old, 1));
        for (index, word) in [(places[0], count), (places[1], length), (entry, length)] {
            b.store(self.resource, guard, index, word);
        }
    }

    pub fn cut(&self, b: &mut Builder, guard: Value, thread: Value) {
        let length = self.index(b, thread, OPEN_LENGTH);
        b.store(self.resource, guard, length, Value::ZERO);
    }

    /// Slot n of a thread is the primitive that starts at its nth vertex.
    pub fn corner(&self, b: &mut Builder, host_vertex: Value) -> StripCorner {
        let Primitives { corners, provokes_last } = self.primitives;
        let (primitive, corner) = self.primitives.corner(b, host_vertex);
        let (thread, first) = divide(b, primitive, self.slots());
        let last = b.iadd_imm(first, corners - 1);
        let [count, lengths] = [COUNT, LENGTHS].map(|word| self.index(b, thread, word));
        let entry = b.iadd(lengths, last);
        let [count, length] = [count, entry].map(|index| b.load(self.resource, Value::TRUE, index));
        let (was_emitted, is_short) = (b.ult(last, count), b.ult_imm(length, corners));
        let exists = b.and_not(was_emitted, is_short);
        let number = b.iadd_imm(length, corners.wrapping_neg());
        let (start, within) =
            (b.isub(first, number), Assembly::Strip(corners).vertex(b, number, corner, provokes_last));
        let vertex = b.iadd(start, within);
        StripCorner { exists, thread, vertex: b.select(exists, vertex, Value::ZERO) }
    }
}
