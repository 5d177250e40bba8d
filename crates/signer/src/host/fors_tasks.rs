//! All trees of a FORS key, as tasks.

use std::{ops::Range, sync::Mutex};

use super::tasks::Task;
use crate::{
    fors::{Fors, Found},
    hash::{Hashes, Room},
    merkle,
    node::Node,
};

/// A task builds a subtree of at most this height, so that tall trees take little memory.
const TASK_HEIGHT: usize = 16;

/// A FORS signature that is being made.
pub struct ForsTrees<'a> {
    pub hashes: &'a Hashes,
    pub fors: &'a Fors<'a>,
    pub sk_seed: &'a Node,
    pub signature: Mutex<&'a mut [u8]>,
}

impl ForsTrees<'_> {
    fn task_height(&self) -> usize {
        TASK_HEIGHT.min(self.hashes.shape().fors_height)
    }

    /// How many nodes the tasks make.
    pub fn count(&self) -> usize {
        let shape = self.hashes.shape();
        shape.fors_trees << (shape.fors_height - self.task_height())
    }

    /// The tasks that fill `nodes`, and the signature below them.
    pub fn tasks<'a>(&'a self, nodes: &'a mut [Node]) -> impl Iterator<Item = Task<'a>> {
        let (low, high) = (self.fors.lane_height(), self.task_height());
        // Where one tree would not fill the lanes, a task takes several.
        let share = (self.hashes.width() >> (high - low)).max(1);
        nodes
            .chunks_mut(share)
            .enumerate()
            .map(move |(task, nodes)| -> Task {
                Box::new(move |room| self.fill((task * share) << high, room, nodes))
            })
    }

    /// Fills `nodes`, at the height of the tasks, from the one over `leaf`.
    fn fill(&self, leaf: usize, room: &mut Room, nodes: &mut [Node]) {
        let (low, high) = (self.fors.lane_height(), self.task_height());
        let (width, keep) = (self.hashes.width(), &mut |found| self.keep(found));
        let mut below = vec![Node::default(); nodes.len() << (high - low)];
        for (first, roots) in (leaf >> low..).step_by(width).zip(below.chunks_mut(width)) {
            self.fors.subtrees(self.sk_seed, first, room, keep, roots);
        }
        self.reduce(leaf, low..high, &mut below);
        nodes.copy_from_slice(&below[..nodes.len()]);
    }

    /// Completes the signature above the `nodes` of the tasks, and returns the public key.
    pub fn finish(self, nodes: &mut [Node], room: &mut Room) -> Node {
        let shape = self.hashes.shape();
        self.reduce(0, self.task_height()..shape.fors_height, nodes);
        self.fors.public_key(&nodes[..shape.fors_trees], room)
    }

    fn reduce(&self, leaf: usize, heights: Range<usize>, nodes: &mut [Node]) {
        let row = [self.fors.place(leaf)];
        merkle::reduce(self.hashes, &row, heights, nodes, &mut |_, level| {
            self.fors.keep_paths(level, &mut |found| self.keep(found));
        });
    }

    fn keep(&self, Found { tree, part, node }: Found) {
        let shape = self.hashes.shape();
        let mut signature = self
            .signature
            .lock()
            .expect("writing a node does not panic");
        node.write(
            &mut signature,
            tree * (1 + shape.fors_height) + part,
            shape.n,
        );
    }
}
