//! Memory that one shader leaves to the next on its thread.
//!
//! A small shader would otherwise spend a fifth of its time allocating.

use std::cell::Cell;
use std::thread::LocalKey;

/// The most entries of a list that is kept, so that a long shader's memory goes back.
pub const MAX_ENTRIES: usize = 1 << 15;

/// Where a thread keeps a `T` while nothing uses it.
pub type Spare<T> = Cell<Option<T>>;

/// What was last left, or else a new one.
#[inline]
pub fn take<T: Default>(spare: &'static LocalKey<Spare<T>>) -> T {
    spare.try_with(Cell::take).ok().flatten().unwrap_or_default()
}

#[inline]
pub fn leave<T>(spare: &'static LocalKey<Spare<T>>, value: T) {
    // This fails only while the thread ends.
    let _ = spare.try_with(|spare| spare.set(Some(value)));
}

/// Takes a list's memory, without its contents.
#[inline]
pub fn emptied<T>(list: &mut Vec<T>) -> Vec<T> {
    list.clear();
    std::mem::take(list)
}
