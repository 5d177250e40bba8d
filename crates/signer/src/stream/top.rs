//! The level of a key's top tree that the caller keeps in a buffer of any size.

use crate::{
    hash::{Group, Hashes, ROOM},
    merkle::{self, Level},
    node::Node,
    params::Shape,
    published, xmss,
};

/// PK.root. `buffer` gets the lowest level that fits it.
pub fn build(hashes: &Hashes, sk_seed: &Node, buffer: &mut [u8]) -> Node {
    let shape = hashes.shape();
    let height = height_that_fits(shape, buffer.len());
    let mut visit = |level: Level| {
        if level.height == height {
            for (i, node) in level.nodes.iter().enumerate() {
                node.write(buffer, level.first + i, shape.n);
            }
        }
    };
    let (leaf, room) = (xmss::top(shape, 0), &mut [Group::ZERO; ROOM]);
    xmss::build(
        hashes,
        sk_seed,
        leaf,
        shape.tree_height,
        room,
        &mut |_, _| (),
        &mut visit,
    )
}

/// A level of the top tree that leads to PK.root. At the tree's full height it has no bytes.
pub struct TopLevel<'a> {
    pub height: usize,
    nodes: &'a [u8],
}

impl<'a> TopLevel<'a> {
    /// The level in `buffer`, or none below the root if that is not of this key.
    pub fn new(hashes: &Hashes, pk_root: Node, buffer: &'a [u8]) -> Self {
        let shape = hashes.shape();
        let mut level = Self {
            height: height_that_fits(shape, buffer.len()),
            nodes: buffer,
        };
        let root = level.climb(hashes, &mut |_| ());
        if !root.is_some_and(|root| published::check_passes(root, pk_root)) {
            level.height = shape.tree_height;
        }
        level
    }

    /// The root over this level, unless the level is the root. `visit` sees the nodes on the way.
    pub fn climb(&self, hashes: &Hashes, visit: &mut dyn FnMut(Level)) -> Option<Node> {
        let shape = hashes.shape();
        let mut fill = |first: usize, nodes: &mut [Node]| {
            for (i, node) in nodes.iter_mut().enumerate() {
                *node = Node::read(self.nodes, first + i, shape.n);
            }
        };
        let (place, heights) = (
            xmss::place(xmss::top(shape, 0)),
            self.height..shape.tree_height,
        );
        (!heights.is_empty()).then(|| merkle::build(hashes, place, heights, &mut fill, visit))
    }
}

fn height_that_fits(shape: &Shape, len: usize) -> usize {
    let levels = (len / shape.n).checked_ilog2().unwrap_or(0);
    shape.tree_height.saturating_sub(levels as usize)
}
