//! Finds the vertices that one primitive uses, of a set that many share.

/// A table over the span of the indices pays while it has at most this many entries for each of them.
const MOST_SPAN_AN_INDEX: usize = 8;

/// Makes `indices` count only the vertices that they use, and returns those. Does nothing if they use all `count`, or
/// if one is out of range, which is reported later.
pub(super) fn renumber(indices: &mut [u32], count: usize) -> Option<Vec<u32>> {
    let (lowest, highest) = indices.iter().copied().min().zip(indices.iter().copied().max())?;
    if highest as usize >= count {
        return None;
    }
    let span = (highest - lowest) as usize + 1;
    if span > MOST_SPAN_AN_INDEX * indices.len() {
        // They are scattered, so sort them and search.
        let mut used = indices.to_vec();
        used.sort_unstable();
        used.dedup();
        for index in indices.iter_mut() {
            *index = used.partition_point(|vertex| vertex < index) as u32;
        }
        return Some(used);
    }

    // Otherwise mark the used vertices in a table.
    let mut numbers = vec![0; span];
    for index in indices.iter() {
        numbers[(index - lowest) as usize] = 1;
    }
    let used: Vec<u32> = (lowest..=highest).filter(|vertex| numbers[(vertex - lowest) as usize] == 1).collect();
    if used.len() == count {
        return None;
    }

    // Turn the marks into new numbers, and look each index up.
    for (number, vertex) in (0..).zip(&used) {
        numbers[(vertex - lowest) as usize] = number;
    }
    for index in indices.iter_mut() {
        *index = numbers[(*index - lowest) as usize];
    }
    Some(used)
}
