//! Merkle trees, as both FORS and the hypertree use them.

use core::ops::Range;

use super::{
    address::Address,
    hash::{Group, Hashes, LANES},
    node::Node,
    sets::{MAX_FORS_HEIGHT, MAX_TREE_HEIGHT},
};

const MAX_HEIGHT: usize = if MAX_FORS_HEIGHT > MAX_TREE_HEIGHT {
    MAX_FORS_HEIGHT
} else {
    MAX_TREE_HEIGHT
};

/// A leaf of a tree. `tree` is the address of that tree's inner nodes.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub tree: Address,
    pub leaf: usize,
}

impl Place {
    /// The first leaf of the subtree of `height` that holds this one.
    pub fn first_below(self, height: usize) -> Self {
        let leaf = self.leaf >> height << height;
        Self { leaf, ..self }
    }

    /// The address of a node at `height`: that over this leaf, or the one `offset` to its right.
    fn node(self, height: usize, offset: usize) -> Address {
        self.tree.at(height, (self.leaf >> height) + offset)
    }
}

/// Neighbours at one height of a tree, from the one with index `first`.
#[derive(Clone, Copy)]
pub struct Level<'a> {
    pub height: usize,
    pub first: usize,
    pub nodes: &'a [Node],
}

impl Level<'_> {
    /// The node that the path of `leaf` has at this height, if it is among these.
    pub fn sibling(self, leaf: usize) -> Option<Node> {
        let index = ((leaf >> self.height) ^ 1).checked_sub(self.first)?;
        self.nodes.get(index).copied()
    }
}

/// Hashes `nodes` up through `heights`, and leaves the last level at their start.
///
/// They are rows of one length, each of which starts over its leaf in `rows`. Lanes run across
/// the rows. `visit` sees every level below the last, with the number of its row.
pub fn reduce(
    hashes: &Hashes,
    rows: &[Place],
    heights: Range<usize>,
    mut nodes: &mut [Node],
    visit: &mut dyn FnMut(usize, Level),
) {
    let mut len = nodes.len() / rows.len();
    for height in heights {
        for (row, nodes) in nodes.chunks(len).enumerate() {
            let first = rows[row].leaf >> height;
            let level = Level {
                height,
                first,
                nodes,
            };
            visit(row, level);
        }
        len /= 2;
        let address = |i: usize| rows[i / len].node(height + 1, i % len);
        nodes = parents(hashes, &address, nodes);
    }
}

/// Writes the parent of each pair of `nodes` into their first half, and returns that.
fn parents<'a>(
    hashes: &Hashes,
    address: &dyn Fn(usize) -> Address,
    nodes: &'a mut [Node],
) -> &'a mut [Node] {
    let count = nodes.len() / 2;
    let mut pair = [Group::ZERO; 2];
    for start in (0..count).step_by(LANES) {
        let end = count.min(start + LANES);
        for (i, &node) in nodes[2 * start..2 * end].iter().enumerate() {
            hashes.put(&mut pair[i % 2], i / 2, node);
        }
        hashes.compress_lanes(&|lane| address(start + lane), &pair, &mut nodes[start..end]);
    }
    &mut nodes[..count]
}

/// The node at `heights.end` over `place`, with room for only one node of each height.
///
/// `fill` makes the nodes at `heights.start` from an index on, as many as the kernels have lanes
/// or fewer. `visit` sees every node below the result.
pub fn build(
    hashes: &Hashes,
    place: Place,
    heights: Range<usize>,
    fill: &mut dyn FnMut(usize, &mut [Node]),
    visit: &mut dyn FnMut(Level),
) -> Node {
    let middle = heights
        .end
        .min(heights.start + hashes.width().ilog2() as usize);
    let (mut batch, mut left_nodes) = ([Node::default(); LANES], [Node::default(); MAX_HEIGHT]);
    let batch = &mut batch[..1 << (middle - heights.start)];
    let mut place = place.first_below(heights.end);
    let mut visit = |_, level: Level| visit(level);
    loop {
        fill(place.leaf >> heights.start, batch);
        reduce(hashes, &[place], heights.start..middle, batch, &mut visit);
        let (mut node, mut height) = (batch[0], middle);
        while height < heights.end && (place.leaf >> height) % 2 == 1 {
            let (row, mut pair) = ([place.first_below(height + 1)], [left_nodes[height], node]);
            reduce(hashes, &row, height..height + 1, &mut pair, &mut visit);
            (node, height) = (pair[0], height + 1);
        }
        if height == heights.end {
            return node;
        }
        left_nodes[height] = node;
        place.leaf += 1 << middle;
    }
}

/// Replaces each of `nodes`, at most [`LANES`], by the node at `heights.end` that its path leads
/// to. Node `i` lies over `place(i)`, and its path has `sibling(i, height)`.
pub fn climb(
    hashes: &Hashes,
    place: &dyn Fn(usize) -> Place,
    heights: Range<usize>,
    sibling: &dyn Fn(usize, usize) -> Node,
    nodes: &mut [Node],
) {
    let mut pair = [Group::ZERO; 2];
    for height in heights {
        for (lane, &node) in nodes.iter().enumerate() {
            let side = (place(lane).leaf >> height) % 2;
            hashes.put(&mut pair[side], lane, node);
            hashes.put(&mut pair[1 - side], lane, sibling(lane, height));
        }
        hashes.compress_lanes(&|lane| place(lane).node(height + 1, 0), &pair, nodes);
    }
}
