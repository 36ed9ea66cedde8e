//! The order of a shader's decoded instructions.

/// Puts instructions, which were decoded in the order of their discovery, in the order of their words.
///
/// `index_at` has the place of the instruction that starts at each word, or else a number past the end.
pub fn sort_decoded<T>(instructions: &mut [T], index_at: &mut [u32]) {
    let count = instructions.len();
    let mut sources = Vec::with_capacity(count);
    for index in index_at.iter_mut().filter(|index| (**index as usize) < count) {
        sources.push(std::mem::replace(index, sources.len() as u32));
    }
    // Each cycle of the permutation is followed once, and leaves places that are their own sources.
    for start in 0..sources.len() {
        let mut place = start;
        loop {
            let source = std::mem::replace(&mut sources[place], place as u32) as usize;
            if source == start {
                break;
            }
            instructions.swap(place, source);
            place = source;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_the_words() {
        let (mut instructions, mut index_at) = (['a', 'd', 'b', 'c', 'f', 'e'], [0, 9, 2, 3, 9, 1, 5, 4]);
        sort_decoded(&mut instructions, &mut index_at);
        assert_eq!(instructions, ['a', 'b', 'c', 'd', 'e', 'f']);
        assert_eq!(index_at, [0, 9, 1, 2, 9, 3, 4, 5]);
    }
}
