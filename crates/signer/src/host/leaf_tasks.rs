//! The leaves of the hypertree, as tasks. Lanes run across trees, so small trees fill them too.

use std::sync::OnceLock;

use super::tasks::{self, Task};
use crate::{
    hash::{Hashes, Room},
    node::Node,
    params::Shape,
    wipe,
    wots::{self, Leaf, Step},
};

/// Enough tasks to keep every thread busy to the end. More would only repeat their setting up.
const TASKS_PER_THREAD: usize = 32;

/// Every value on the chains of one key, step by step. Keeping them lets a tree be built before
/// the message that it signs is known, with no chain walked twice.
pub struct Chains(wipe::Buffer);

impl Chains {
    fn new(shape: &Shape) -> Self {
        let len = (shape.steps() + 1) * shape.chains() * shape.n;
        Self(wipe::Buffer(vec![0; len]))
    }

    fn keep(&mut self, shape: &Shape, step: Step, key: usize) {
        let len = shape.chains() * shape.n;
        let row = &mut self.0[step.number * len..][..len];
        for (chain, bytes) in row.chunks_exact_mut(shape.n).enumerate() {
            step.copy(key, chain, bytes);
        }
    }

    pub fn sign(&self, shape: &Shape, message: Node, signature: &mut [u8]) {
        let digits = wots::digits(shape, message);
        for (chain, &digit) in digits[..shape.chains()].iter().enumerate() {
            let place = usize::from(digit) * shape.chains() + chain;
            Node::read(&self.0, place, shape.n).write(signature, chain, shape.n);
        }
    }
}

/// The leaves of the subtree around each of some leaves, in a row. All subtrees but the last are
/// whole trees.
#[derive(Clone, Copy)]
pub struct Leaves<'a> {
    pub hashes: &'a Hashes,
    pub sk_seed: &'a Node,
    pub around: &'a [Leaf],
    pub last_height: usize,
    /// A place for the chains of each of `around`, or none if they do not sign.
    pub chains: &'a [OnceLock<Chains>],
}

impl<'a> Leaves<'a> {
    pub fn count(self) -> usize {
        ((self.around.len() - 1) << self.hashes.shape().tree_height) + (1 << self.last_height)
    }

    /// The tasks that fill `keys` with all the leaves, the long ones first.
    pub fn tasks(self, mut keys: &'a mut [Node]) -> Vec<Task<'a>> {
        let width = self.hashes.width();
        let share = match keys.len() / tasks::threads() {
            few if few < width => few.max(1),
            many => width * (many / (width * TASKS_PER_THREAD)).max(1),
        };
        let (mut tasks, mut first) = (Vec::<Task>::new(), 0);
        while !keys.is_empty() {
            // Fewer keys than lanes fill them only if they are a power of two.
            let len = match share.min(keys.len()) {
                few if few < width => 1 << few.ilog2(),
                many => many / width * width,
            };
            let (now, later) = keys.split_at_mut(len);
            tasks.push(Box::new(move |room| self.fill(first, room, now)));
            (keys, first) = (later, first + len);
        }
        tasks
    }

    /// Fills `keys` with the leaves from the one with number `first`.
    pub fn fill(self, first: usize, room: &mut Room, keys: &mut [Node]) {
        let (shape, width) = (self.hashes.shape(), self.hashes.width());
        for (first, keys) in (first..).step_by(width).zip(keys.chunks_mut(width)) {
            let signers = (0..keys.len()).filter_map(|key| Some((key, self.signer(first + key)?)));
            let mut signers =
                Vec::from_iter(signers.map(|(key, place)| (key, place, Chains::new(shape))));
            let mut watch = |step: Step| {
                for (key, _, chains) in &mut signers {
                    chains.keep(shape, step, *key);
                }
            };
            let leaf = |key| self.leaf(first + key).1;
            wots::public_keys(self.hashes, self.sk_seed, &leaf, room, &mut watch, keys);
            for (_, place, chains) in signers {
                place.get_or_init(|| chains);
            }
        }
    }

    /// The leaf with this number in the row, after the number of its subtree.
    fn leaf(self, number: usize) -> (usize, Leaf) {
        let mut height = self.hashes.shape().tree_height;
        let (subtree, offset) = (number >> height, number & ((1 << height) - 1));
        if subtree + 1 == self.around.len() {
            height = self.last_height;
        }
        let leaf = self.around[subtree];
        let index = (leaf.index >> height << height) + offset;
        (subtree, Leaf { index, ..leaf })
    }

    /// Where the chains of the leaf with this number go, if it signs.
    fn signer(self, number: usize) -> Option<&'a OnceLock<Chains>> {
        let (subtree, leaf) = self.leaf(number);
        self.chains
            .get(subtree)
            .filter(|_| leaf.index == self.around[subtree].index)
    }
}
