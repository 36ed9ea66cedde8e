//! The heap: one buffer for the guest memory that has no binding of its own, and a table that says
//! where each piece of it is.

use shaderlift_ir::{Builder, Value};

use super::window::{Spot, advance};

#[derive(Clone, Copy)]
pub struct Heap {
    pub memory: u16,
    pub table: u16,
    /// A power of two.
    pub entries: u32,
    /// Whether it holds all that pointers may reach, and not just some buffers.
    pub is_anywhere: bool,
}

/// Where the table puts an address.
#[derive(Clone, Copy)]
pub(crate) struct Found {
    /// In bytes from the start of the heap.
    offset: Value,
    /// Whether a piece holds the address.
    is_held: Value,
    /// The bytes from there to the end of that piece.
    rest: Value,
}

impl Found {
    /// Moves a spot that counts from this address into the heap, if it stays in the piece.
    pub fn locate(self, b: &mut Builder, spot: Spot) -> Spot {
        let fits = b.ult(spot.offset, self.rest);
        let valid = [self.is_held, fits].into_iter().fold(spot.valid, |all, one| b.and(all, one));
        Spot { offset: b.iadd(self.offset, spot.offset), valid, ..spot }
    }
}

impl Heap {
    /// Moves a spot that counts from the guest address `base` into the heap.
    pub fn locate(&self, b: &mut Builder, base: [Value; 2], spot: Spot) -> Spot {
        let address = advance(b, base, spot.offset);
        let Found { offset, is_held, .. } = self.find(b, address);
        Spot { offset, valid: b.and(spot.valid, is_held), ..spot }
    }

    pub(crate) fn find(&self, b: &mut Builder, [low, high]: [Value; 2]) -> Found {
        let high = b.and_imm(high, 0xffff);
        let read = |b: &mut Builder, entry: Value, field: u32| {
            let index = b.iadd_imm(entry, field);
            b.load(self.table, Value::TRUE, index)
        };
        // A binary search for the last piece that starts at or below the address.
        let mut entry = Value::ZERO;
        for power in (0..self.entries.ilog2()).rev() {
            let probe = b.iadd_imm(entry, 4 << power);
            let [start_low, start_high] = [0, 1].map(|field| read(b, probe, field));
            let (is_level, by_low, by_high) =
                (b.ieq(high, start_high), b.ult(low, start_low), b.ult(high, start_high));
            let is_below = b.select(is_level, by_low, by_high);
            entry = b.select(is_below, entry, probe);
        }
        let [start_low, start_high, size, place] = [0, 1, 2, 3].map(|field| read(b, entry, field));
        let within = b.isub(low, start_low);
        let [_, reached] = advance(b, [start_low, start_high], within);
        let (is_near, fits) = (b.ieq(reached, high), b.ult(within, size));
        let is_used = b.ine(start_high, Value::ONES);
        let is_held = [fits, is_used].into_iter().fold(is_near, |all, one| b.and(all, one));
        Found { offset: b.iadd(place, within), is_held, rest: b.isub(size, within) }
    }
}
