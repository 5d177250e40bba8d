//! One tree of the hypertree: a Merkle tree over one-time keys (FIPS 205, 6).

use std::ops::Range;

use super::{
    address::Kind,
    hash::LANES,
    merkle::{self, Tree},
    node::Node,
    tasks, wipe,
    wots::{Chains, Wots},
};

/// Builds the subtree over `leaves`, and keeps the chains of the leaf `signer`.
pub fn build(
    wots: Wots,
    sk_seed: &Node,
    leaves: Range<usize>,
    signer: Option<usize>,
) -> (Tree, Option<Chains>) {
    let groups = tasks::map(leaves.len() / LANES, |group| {
        let first = leaves.start + group * LANES;
        wipe::after(|| wots.public_keys(sk_seed, first..first + LANES, signer))
    });
    let mut nodes = Vec::with_capacity(2 * leaves.len());
    let mut chains = None;
    for (keys, kept) in groups {
        nodes.extend(keys);
        chains = chains.or(kept);
    }
    (over(wots, 0, leaves.start, nodes), chains)
}

/// The tree over `nodes`, which are at `height` from the index `first`.
pub fn over(wots: Wots, height: usize, first: usize, nodes: Vec<Node>) -> Tree {
    let address = wots.tree.of(Kind::Tree, 0);
    Tree::build(wots.hashes, address, height, first, nodes)
}

/// The leaves of the subtree of `height` that holds `leaf`.
pub fn around(leaf: usize, height: usize) -> Range<usize> {
    let first = leaf >> height << height;
    first..first + (1 << height)
}

/// The chains of `leaf` alone, for a tree that is already built.
pub fn chains(wots: Wots, sk_seed: &Node, leaf: usize) -> Option<Chains> {
    wipe::after(|| wots.public_keys(sk_seed, leaf..leaf + 1, Some(leaf)).1)
}

/// The root under which `signature`, made by `leaf`, signs `message`.
pub fn recover(wots: Wots, leaf: usize, message: Node, signature: &[Node]) -> Node {
    let (one_time, path) = signature.split_at(wots.shape.chains());
    let mut node = [wots.recover(leaf, message, one_time)];
    merkle::climb(
        wots.hashes,
        wots.tree.of(Kind::Tree, 0),
        &[leaf],
        &[path],
        &mut node,
    );
    node[0]
}
