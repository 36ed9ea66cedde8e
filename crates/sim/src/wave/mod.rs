//! Evaluates straight-line wave-form IR over all the lanes of a wave.

mod cross_lane;
mod evaluate;
mod journal;
mod nan;
mod routine;

pub(crate) use evaluate::{Evaluator, Surroundings, unknown};
pub(crate) use journal::{Entry, Journal, Space};
pub(crate) use routine::{Routine, Step};

pub(crate) const MAX_LANES: usize = 64;

/// An IR value in every lane.
pub(crate) type Lanes = [u64; MAX_LANES];

/// A register in every lane. One that is the same in all lanes is kept in the first alone.
pub(crate) type Row = [u32; MAX_LANES];

/// The numbers of the lanes in a mask, lowest first.
pub(crate) fn lanes_in(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = mask.trailing_zeros() as usize;
        mask &= mask.checked_sub(1)?;
        Some(lane)
    })
}

/// The mask of the lanes that hold anything but zero.
pub(crate) fn mask_of<T: Default + PartialEq>(lanes: &[T]) -> u64 {
    lanes.iter().enumerate().fold(0, |mask, (lane, value)| mask | u64::from(*value != T::default()) << lane)
}
