//! The order of things by their length. Each use of `sort_by_key` would add a copy of the whole
//! sort to the WebAssembly module, so they share this one.

use std::cmp::Ordering;

/// The indices of `lengths`, from the shortest. Equal ones keep their order.
pub fn shortest_first(lengths: &[usize]) -> Vec<usize> {
    indices(lengths, |a, b| a.cmp(&b))
}

/// The indices of `lengths`, from the longest. Equal ones keep their order.
pub fn longest_first(lengths: &[usize]) -> Vec<usize> {
    indices(lengths, |a, b| b.cmp(&a))
}

fn indices(lengths: &[usize], compare: fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut indices = Vec::from_iter(0..lengths.len());
    indices.sort_by(|&a, &b| compare(lengths[a], lengths[b]));
    indices
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_lengths_keep_their_order_in_both_directions() {
        assert_eq!(shortest_first(&[5, 3, 5, 3, 4]), [1, 3, 4, 0, 2]);
        assert_eq!(longest_first(&[5, 3, 5, 3, 4]), [0, 2, 4, 1, 3]);
    }
}
