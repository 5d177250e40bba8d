//! Putting things in order by inserting each in its place. A general sort adds up to 2 KB to the
//! WebAssembly module's download for each type.

use std::cmp::Ordering;

/// As `collect`, which for a B-tree would sort first.
pub fn inserted<T, Tree: Default + Extend<T>>(items: impl IntoIterator<Item = T>) -> Tree {
    let mut tree = Tree::default();
    tree.extend(items);
    tree
}

/// The indices of at most 255 `lengths`, from the shortest. Equal ones keep their order.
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
