//! One tree of the hypertree: a Merkle tree over one-time keys (FIPS 205, 6).
//!
//! Its signature is a one-time signature, then the path of that key's leaf.

use super::{
    address::{Address, Kind},
    hash::{Hashes, Room},
    merkle::{self, Level, Place},
    node::Node,
    params::Shape,
    wots::{self, Leaf, Signed, Step},
};

/// A leaf of the top layer.
pub fn top(shape: &Shape, index: usize) -> Leaf {
    let tree = Address::new(shape.layers - 1, 0);
    Leaf { tree, index }
}

pub fn place(leaf: Leaf) -> Place {
    Place {
        tree: leaf.tree.of(Kind::Tree, 0),
        leaf: leaf.index,
    }
}

/// The root of the subtree of `height` around `leaf`.
///
/// `visit` sees its nodes. `watch` sees the chains of the keys that are built with that of `leaf`,
/// and which of them it is.
pub fn build(
    hashes: &Hashes,
    sk_seed: &Node,
    leaf: Leaf,
    height: usize,
    room: &mut Room,
    watch: &mut dyn FnMut(Step, usize),
    visit: &mut dyn FnMut(Level),
) -> Node {
    let mut fill = |first: usize, keys: &mut [Node]| {
        let watched = leaf
            .index
            .checked_sub(first)
            .filter(|&key| key < keys.len());
        let nth = |key| Leaf {
            index: first + key,
            ..leaf
        };
        let mut watch = |step: Step| {
            if let Some(key) = watched {
                watch(step, key);
            }
        };
        wots::public_keys(hashes, sk_seed, &nth, room, &mut watch, keys);
    };
    merkle::build(hashes, place(leaf), 0..height, &mut fill, visit)
}

/// Writes the one-time signature of `message` by `leaf`, and its path up to `height`. Returns the
/// node that the path leads to.
pub fn sign(
    hashes: &Hashes,
    sk_seed: &Node,
    leaf: Leaf,
    height: usize,
    message: Node,
    room: &mut Room,
    signature: &mut [u8],
) -> Node {
    let shape = hashes.shape();
    let digits = wots::digits(shape, message);
    let (one_time, path) = split(shape, signature);
    let mut watch = |step: Step, key| step.sign(key, &digits, one_time);
    let mut visit = |level: Level| keep_path(shape, leaf, level, path);
    build(hashes, sk_seed, leaf, height, room, &mut watch, &mut visit)
}

/// The one-time signature and the path.
pub fn split<'a>(shape: &Shape, signature: &'a mut [u8]) -> (&'a mut [u8], &'a mut [u8]) {
    signature.split_at_mut(shape.chains() * shape.n)
}

/// Copies into `path` what it needs of `level`.
pub fn keep_path(shape: &Shape, leaf: Leaf, level: Level, path: &mut [u8]) {
    if let Some(sibling) = level.sibling(leaf.index) {
        sibling.write(path, level.height, shape.n);
    }
}

/// The roots under which these signatures, no more than a group has lanes, are valid.
pub fn recover(hashes: &Hashes, signed: &[Signed], room: &mut Room, roots: &mut [Node]) {
    let shape = hashes.shape();
    wots::recover(hashes, signed, room, roots);
    let sibling =
        |i: usize, height| Node::read(signed[i].signature, shape.chains() + height, shape.n);
    let place = |i: usize| place(signed[i].leaf);
    merkle::climb(hashes, &place, 0..shape.tree_height, &sibling, roots);
}

/// [`recover`] for one signature.
pub fn recover_one(hashes: &Hashes, signed: Signed, room: &mut Room) -> Node {
    let mut root = [Node::default()];
    recover(hashes, &[signed], room, &mut root);
    root[0]
}
