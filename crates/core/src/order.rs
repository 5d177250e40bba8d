//! The order of a few things by their length. There are at most 255, so each is inserted in its
//! place: a general sort would add 2 KB to the WebAssembly module's download.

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
    let mut indices = Vec::with_capacity(lengths.len());
    for (index, &length) in lengths.iter().enumerate() {
        let place = indices.partition_point(|&it: &usize| compare(lengths[it], length).is_le());
        indices.insert(place, index);
    }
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
