//! What a key keeps of the tree of the top layer, which every signature shares.

use super::{
    leaf_tasks::Leaves,
    progress::{Meter, Watcher, Work},
    tasks::{self, Task},
};
use crate::{
    Error,
    hash::Hashes,
    merkle::{self, Level},
    node::Node,
    wots::Leaf,
    xmss,
};

/// The nodes at the set's kept height, from left to right.
pub struct TopTree {
    pub nodes: Vec<Node>,
    /// PK.root.
    pub root: Node,
}

impl TopTree {
    pub fn build(hashes: &Hashes, sk_seed: &Node, watcher: &Watcher) -> Result<Self, Error> {
        let shape = hashes.shape();
        let height = shape.kept_height;
        if height == 0 {
            let nodes = leaves(hashes, sk_seed, xmss::top(shape, 0), shape.tree_height);
            return Ok(Self::over(hashes, nodes));
        }
        let mut nodes = vec![Node::default(); 1 << (shape.tree_height - height)];
        let tasks = nodes.iter_mut().enumerate().map(|(index, node)| -> Task {
            Box::new(move |room| {
                let around = [xmss::top(shape, index << height)];
                let mut keys = vec![Node::default(); 1 << height];
                subtree(hashes, sk_seed, &around, height).fill(0, room, &mut keys);
                *node = root_over(hashes, around[0], 0..height, keys, &mut |_| ());
            })
        });
        Meter::new(hashes.set, watcher, Work::Key).run(tasks.collect())?;
        Ok(Self::over(hashes, nodes))
    }

    /// The tree that has these nodes at the set's kept height.
    pub fn over(hashes: &Hashes, nodes: Vec<Node>) -> Self {
        let mut tree = Self {
            nodes,
            root: Node::default(),
        };
        tree.root = tree.climb(hashes, &mut |_| ());
        tree
    }

    /// Shows `visit` every level from the kept one up, and returns the root.
    pub fn climb(&self, hashes: &Hashes, visit: &mut dyn FnMut(Level)) -> Node {
        let shape = hashes.shape();
        let heights = shape.kept_height..shape.tree_height;
        root_over(
            hashes,
            xmss::top(shape, 0),
            heights,
            self.nodes.clone(),
            visit,
        )
    }
}

/// The leaves of the subtree of `height` around `leaf`, made on all threads.
pub fn leaves(hashes: &Hashes, sk_seed: &Node, leaf: Leaf, height: usize) -> Vec<Node> {
    let mut keys = vec![Node::default(); 1 << height];
    tasks::run(subtree(hashes, sk_seed, &[leaf], height).tasks(&mut keys));
    keys
}

/// The node at `heights.end` over `leaf`, from all the nodes below it at `heights.start`.
pub fn root_over(
    hashes: &Hashes,
    leaf: Leaf,
    heights: std::ops::Range<usize>,
    mut nodes: Vec<Node>,
    visit: &mut dyn FnMut(Level),
) -> Node {
    let row = [xmss::place(leaf).first_below(heights.end)];
    merkle::reduce(hashes, &row, heights, &mut nodes, &mut |_, level| {
        visit(level)
    });
    nodes[0]
}

fn subtree<'a>(
    hashes: &'a Hashes,
    sk_seed: &'a Node,
    around: &'a [Leaf; 1],
    height: usize,
) -> Leaves<'a> {
    Leaves {
        hashes,
        sk_seed,
        around,
        last_height: height,
        chains: &[],
    }
}
