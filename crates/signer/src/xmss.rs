//! One tree of the hypertree: a Merkle tree over one-time keys (FIPS 205, 6).

use super::{
    address::{Address, Kind},
    merkle::{self, Tree},
    node::Node,
    tasks, wipe,
    wots::{Chains, Leaf, Wots},
};

/// Enough tasks to keep every thread busy to the end. More would only repeat their setting up.
const TASKS_PER_THREAD: usize = 32;

/// Builds the subtree of `height` around each of `leaves`. If they are `signers`, it keeps their
/// chains. Lanes run across trees, so small trees fill them too.
pub fn build(
    wots: Wots,
    sk_seed: &Node,
    leaves: &[Leaf],
    height: usize,
    signers: bool,
) -> (Vec<Tree>, Vec<Chains>) {
    let (size, width) = (1 << height, wots.hashes.family.width());
    let first = |leaf: Leaf| leaf.index >> height << height;
    let nth = |i: usize| {
        let leaf = leaves[i / size];
        let index = first(leaf) + i % size;
        (Leaf { index, ..leaf }, signers && index == leaf.index)
    };
    let total = leaves.len() * size;
    let share = match total / tasks::threads() {
        few if few < width => wots.hashes.family.least_width(),
        many => width * (many / (width * TASKS_PER_THREAD)).max(1),
    };
    let shares = tasks::map(total.div_ceil(share), |task| {
        let leaves = Vec::from_iter((task * share..total.min((task + 1) * share)).map(nth));
        wipe::after(|| wots.public_keys(sk_seed, &leaves))
    });
    let (keys, chains): (Vec<_>, Vec<_>) = shares.into_iter().unzip();
    let keys = keys.concat();
    let trees = tasks::map(leaves.len(), |tree| {
        let (leaf, keys) = (leaves[tree], keys[tree * size..][..size].to_vec());
        Tree::build(wots.hashes, nodes_of(leaf), 0, first(leaf), keys)
    });
    (trees, chains.into_iter().flatten().collect())
}

/// For each of `leaves`, the root under which its signature signs its message. The signatures
/// lie in a row.
pub fn recover(wots: Wots, leaves: &[Leaf], messages: &[Node], signatures: &[Node]) -> Vec<Node> {
    let signatures = signatures.chunks(wots.shape.layer_nodes());
    let (one_time, paths): (Vec<_>, Vec<_>) = signatures
        .map(|nodes| nodes.split_at(wots.shape.chains()))
        .unzip();
    let mut nodes = wots.recover(leaves, messages, &one_time);
    let starts = Vec::from_iter(leaves.iter().map(|&leaf| (nodes_of(leaf), leaf.index)));
    merkle::climb(wots.hashes, &starts, &paths, &mut nodes);
    nodes
}

/// The address of the inner nodes of the tree that holds `leaf`.
pub fn nodes_of(leaf: Leaf) -> Address {
    leaf.tree.of(Kind::Tree, 0)
}
