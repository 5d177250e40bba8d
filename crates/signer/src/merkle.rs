//! Merkle trees, as both FORS and the hypertree use them.

use super::{address::Address, hash::Hashes, node::Node};

/// Hash calls handed over at a time: enough to fill the lanes, few enough to stay in the L1 cache.
pub const BATCH: usize = 64;

/// Every node of a tree from some height up, level by level, so that one pass gives the root and
/// any authentication path.
pub struct Tree {
    nodes: Vec<Node>,
    /// The height of the lowest level.
    base: usize,
}

impl Tree {
    /// `nodes` are a power of two of those at height `base`, from the one with index `first`.
    pub fn build(
        hashes: &dyn Hashes,
        address: Address,
        base: usize,
        first: usize,
        mut nodes: Vec<Node>,
    ) -> Self {
        let width = nodes.len();
        for level in 1..=width.ilog2() as usize {
            let children = &nodes[nodes.len() - (width >> (level - 1))..];
            nodes.extend(parents(
                hashes,
                address,
                base + level,
                first >> level,
                children,
            ));
        }
        Self { nodes, base }
    }

    pub fn root(&self) -> Node {
        self.nodes[self.nodes.len() - 1]
    }

    pub fn lowest_level(&self) -> &[Node] {
        &self.nodes[..self.nodes.len().div_ceil(2)]
    }

    /// The siblings, from this tree's lowest level up, on the way from `leaf` to the root. A
    /// subtree takes the leaf's index in the whole tree.
    pub fn path(&self, leaf: usize) -> impl Iterator<Item = Node> {
        let width = self.lowest_level().len();
        let node = (leaf >> self.base) % width;
        (0..width.ilog2()).map(move |height| {
            let level = 2 * (width - (width >> height));
            self.nodes[level + ((node >> height) ^ 1)]
        })
    }
}

/// The nodes at `height` over `children`, from the one with index `first`.
pub fn parents(
    hashes: &dyn Hashes,
    address: Address,
    height: usize,
    first: usize,
    children: &[Node],
) -> Vec<Node> {
    let mut nodes = vec![Node::default(); children.len() / 2];
    let mut addresses = Vec::with_capacity(BATCH);
    let batches = children.chunks(2 * BATCH).zip(nodes.chunks_mut(BATCH));
    for (start, (pairs, out)) in (first..).step_by(BATCH).zip(batches) {
        addresses.clear();
        addresses.extend((0..out.len()).map(|i| address.at(height, start + i)));
        hashes.compress(&addresses, pairs, out);
    }
    nodes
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
