//! Merkle trees, as both FORS and the hypertree use them.

use super::{address::Address, hash::Hashes, node::Node};

/// Hash calls handed over at a time: enough to fill the lanes, few enough to stay in the L1 cache.
pub const BATCH: usize = 64;

/// Every node of a tree, level by level from the leaves, so that one pass gives the root and any
/// authentication path.
pub struct Tree(Vec<Node>);

impl Tree {
    /// `leaves` has a power of two entries, and `first` is the index of the first in its address.
    pub fn build(hashes: &dyn Hashes, address: Address, first: usize, leaves: Vec<Node>) -> Self {
        let mut nodes = leaves;
        let width = nodes.len();
        nodes.resize(2 * width - 1, Node::default());
        let mut addresses = Vec::with_capacity(BATCH);
        let (mut children, mut rest) = nodes.split_at_mut(width);
        for height in 1..=width.ilog2() as usize {
            let parents;
            (parents, rest) = rest.split_at_mut(width >> height);
            let batches = children.chunks(2 * BATCH).zip(parents.chunks_mut(BATCH));
            for (batch, (pairs, out)) in batches.enumerate() {
                let start = (first >> height) + batch * BATCH;
                addresses.clear();
                addresses.extend((0..out.len()).map(|i| address.at(height, start + i)));
                hashes.compress(&addresses, pairs, out);
            }
            children = parents;
        }
        Self(nodes)
    }

    pub fn root(&self) -> Node {
        self.0[self.0.len() - 1]
    }

    /// The siblings on the way from `leaf` to the root.
    pub fn path(&self, leaf: usize) -> impl Iterator<Item = Node> {
        let width = self.0.len().div_ceil(2);
        (0..width.ilog2()).map(move |height| {
            let level = 2 * (width - (width >> height));
            self.0[level + ((leaf >> height) ^ 1)]
        })
    }
}

/// Replaces each of `nodes`, the leaf with that entry of `indices`, by the root that its path
/// leads to. The paths are of one length, and are climbed side by side.
pub fn climb(
    hashes: &dyn Hashes,
    address: Address,
    indices: &[usize],
    paths: &[&[Node]],
    nodes: &mut [Node],
) {
    let mut addresses = Vec::with_capacity(nodes.len());
    let mut pairs = Vec::with_capacity(2 * nodes.len());
    for height in 0..paths[0].len() {
        addresses.clear();
        pairs.clear();
        for ((&index, path), &node) in indices.iter().zip(paths).zip(&*nodes) {
            addresses.push(address.at(height + 1, index >> (height + 1)));
            pairs.extend(match (index >> height) & 1 {
                0 => [node, path[height]],
                _ => [path[height], node],
            });
        }
        hashes.compress(&addresses, &pairs, nodes);
    }
}
