//! One tree of the hypertree: a Merkle tree over one-time keys (FIPS 205, 6).

use super::{
    address::Kind,
    hash::LANES,
    merkle::{self, Tree},
    node::Node,
    tasks, wipe,
    wots::{Chains, Wots},
};

/// Builds the tree over the keys of `wots`, and keeps the chains of the leaf `signer`.
pub fn build(wots: Wots, sk_seed: &Node, signer: Option<usize>) -> (Tree, Option<Chains>) {
    let width = 1 << wots.shape.tree_height;
    let groups = tasks::map(width / LANES, |group| {
        wipe::after(|| wots.public_keys(sk_seed, group * LANES..(group + 1) * LANES, signer))
    });
    let mut leaves = Vec::with_capacity(2 * width);
    let mut chains = None;
    for (keys, kept) in groups {
        leaves.extend(keys);
        chains = chains.or(kept);
    }
    (
        Tree::build(wots.hashes, wots.tree.of(Kind::Tree, 0), 0, leaves),
        chains,
    )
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
