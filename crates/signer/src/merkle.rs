//! Merkle trees, as both FORS and the hypertree use them.

use super::{address::Address, hash::Hashes, node::Node};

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
        hashes: &Hashes,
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
    hashes: &Hashes,
    address: Address,
    height: usize,
    first: usize,
    children: &[Node],
) -> Vec<Node> {
    let mut nodes = vec![Node::default(); children.len() / 2];
    hashes.compress_nodes(&|i| address.at(height, first + i), children, &mut nodes);
    nodes
}

/// Replaces each of `nodes`, the leaf with that tree's address and that index in `leaves`, by the
/// root that its path leads to. The paths are of one length, and are climbed side by side.
pub fn climb(hashes: &Hashes, leaves: &[(Address, usize)], paths: &[&[Node]], nodes: &mut [Node]) {
    let mut pairs = Vec::with_capacity(2 * nodes.len());
    for height in 0..paths[0].len() {
        pairs.clear();
        for ((&(_, index), path), &node) in leaves.iter().zip(paths).zip(&*nodes) {
            pairs.extend(match (index >> height) & 1 {
                0 => [node, path[height]],
                _ => [path[height], node],
            });
        }
        let parent = |i: usize| leaves[i].0.at(height + 1, leaves[i].1 >> (height + 1));
        hashes.compress_nodes(&parent, &pairs, nodes);
    }
}
