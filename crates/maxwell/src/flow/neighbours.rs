//! Ends a jump table where the next one starts.
//!
//! A table that is taken to be too long leads into its neighbour's cases with the wrong stack. All
//! that follows them is then translated once more, or is refused for popping what was never pushed.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::explore::Site;

/// A table in a constant buffer, as one jump has read it.
pub(super) struct Table {
    pub jump: Site,
    pub slot: u8,
    pub bytes: Range<u32>,
    /// Where its first word leads.
    pub first_target: u32,
}

/// By the offset of a jump, the byte of its constant buffer at which its table ends.
pub(super) type Ends = FxHashMap<u32, u32>;

pub(super) fn ends_at_neighbours(tables: &mut [Table]) -> Ends {
    tables.sort_by_key(|table| (table.slot, table.bytes.start));
    let end_of = |table: &Table| {
        let later = tables
            .partition_point(|other| (other.slot, other.bytes.start) <= (table.slot, table.bytes.start));
        let next =
            tables.get(later).filter(|next| next.slot == table.slot && next.bytes.start < table.bytes.end)?;
        // The neighbour may be the one that was taken to start too early. Cases lie near their jump.
        let distance = |from: &Table| next.first_target.abs_diff(from.jump.offset);
        (next.jump.stack != table.jump.stack && distance(next) < distance(table))
            .then_some((table.jump.offset, next.bytes.start))
    };
    tables.iter().filter_map(end_of).collect()
}
