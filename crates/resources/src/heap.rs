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
}

impl Heap {
    /// Moves a spot that counts from the guest address `base` into the heap.
    pub fn locate(&self, b: &mut Builder, base: [Value; 2], spot: Spot) -> Spot {
        let [low, high] = advance(b, base, spot.offset);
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
        let valid = [is_near, fits, is_used].into_iter().fold(spot.valid, |all, one| b.and(all, one));
        Spot { offset: b.iadd(place, within), valid, ..spot }
    }
}
