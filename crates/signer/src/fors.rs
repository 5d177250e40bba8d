//! FORS, the few-time signature on the message digest (FIPS 205, 8).

use std::ops::Range;

use super::{
    Error,
    address::{Address, Kind},
    hash::Hashes,
    merkle::{self, BATCH},
    node::Node,
    params::ParamSet,
    progress::Meter,
    wipe,
};

/// A task builds a subtree of at most this height, so that tall trees take little memory.
const TASK_HEIGHT: usize = 16;

/// Nodes of a signature, each with its place there.
type Found = Vec<(usize, Node)>;

/// The FORS key under one leaf of the hypertree, and the leaves that a digest opens in it.
pub struct Fors<'a> {
    hashes: &'a dyn Hashes,
    tree: Address,
    key_pair: usize,
    height: usize,
    /// One leaf of each tree, numbered across all trees.
    opened: Vec<usize>,
}

impl<'a> Fors<'a> {
    pub fn new(
        set: ParamSet,
        hashes: &'a dyn Hashes,
        tree: Address,
        key_pair: usize,
        digest: &[u8],
    ) -> Self {
        let height = set.shape().fors_height;
        // FIPS 205 reads bits from the top of each byte and index, round 3.1 from the bottom.
        let index_bit = |tree: usize, bit: usize| {
            let offset = tree * height + bit;
            let (from, to) = match set.is_slh_dsa() {
                true => (7 - offset % 8, height - 1 - bit),
                false => (offset % 8, bit),
            };
            usize::from((digest[offset / 8] >> from) & 1) << to
        };
        let opened = (0..set.shape().fors_trees)
            .map(|tree| (0..height).fold(tree << height, |leaf, bit| leaf | index_bit(tree, bit)))
            .collect();
        Self {
            hashes,
            tree,
            key_pair,
            height,
            opened,
        }
    }

    /// The signature and the public key.
    pub fn sign(&self, sk_seed: &Node, meter: &Meter) -> Result<(Vec<Node>, Node), Error> {
        let height = self.height.min(TASK_HEIGHT);
        let count = self.opened.len() << (self.height - height);
        let subtrees = meter.map(count, |task| {
            let mut found = Found::new();
            let first = task << height;
            let leaves = wipe::after(|| self.leaves(sk_seed, first, 1 << height, &mut found));
            (self.reduce(0..height, first, leaves, &mut found), found)
        })?;
        let (nodes, found): (Vec<_>, Vec<_>) = subtrees.into_iter().unzip();
        let mut found = found.concat();
        let roots = self.reduce(height..self.height, 0, nodes.concat(), &mut found);
        found.sort_unstable_by_key(|&(place, _)| place);
        let signature = found.into_iter().map(|(_, node)| node).collect();
        Ok((signature, self.public_key(&roots)))
    }

    /// The public key under which `signature` is valid.
    pub fn recover(&self, signature: &[Node]) -> Node {
        let address = self.address(Kind::ForsTree);
        let parts = signature.chunks(1 + self.height);
        let (mut nodes, paths): (Vec<_>, Vec<_>) = parts.map(|part| (part[0], &part[1..])).unzip();
        let leaves: Vec<_> = self
            .opened
            .iter()
            .map(|&leaf| address.at(0, leaf))
            .collect();
        self.hashes.chains(&leaves, 1, &mut nodes);
        merkle::climb(self.hashes, address, &self.opened, &paths, &mut nodes);
        self.public_key(&nodes)
    }

    /// `count` leaves from `first`. The secrets of those that are opened go to `found`.
    fn leaves(&self, sk_seed: &Node, first: usize, count: usize, found: &mut Found) -> Vec<Node> {
        let (secret, public) = (self.address(Kind::ForsSecret), self.address(Kind::ForsTree));
        let tree = first >> self.height;
        let opened = self.opened[tree];
        let mut leaves = Vec::with_capacity(count);
        const { assert!(BATCH <= 1 << 6, "the smallest tree must fill a batch") };
        let mut addresses = [Address::default(); BATCH];
        // Each secret is overwritten by its own hash.
        let mut values = [Node::default(); BATCH];
        for start in (first..first + count).step_by(BATCH) {
            (start..)
                .zip(&mut addresses)
                .for_each(|(leaf, slot)| *slot = secret.at(0, leaf));
            self.hashes.secrets(&addresses, sk_seed, &mut values);
            if (start..start + BATCH).contains(&opened) {
                found.push((tree * (1 + self.height), values[opened - start]));
            }
            (start..)
                .zip(&mut addresses)
                .for_each(|(leaf, slot)| *slot = public.at(0, leaf));
            self.hashes.chains(&addresses, 1, &mut values);
            leaves.extend_from_slice(&values);
        }
        leaves
    }

    /// Hashes `nodes`, which start above the leaf `first`, up through `heights`. Those on the path
    /// of an opened leaf go to `found`.
    fn reduce(
        &self,
        heights: Range<usize>,
        first: usize,
        mut nodes: Vec<Node>,
        found: &mut Found,
    ) -> Vec<Node> {
        let address = self.address(Kind::ForsTree);
        for height in heights {
            let start = first >> height;
            for (tree, leaf) in self.opened.iter().enumerate() {
                if let Some(&sibling) = nodes.get(((leaf >> height) ^ 1).wrapping_sub(start)) {
                    found.push((tree * (1 + self.height) + 1 + height, sibling));
                }
            }
            nodes = merkle::parents(self.hashes, address, height + 1, start / 2, &nodes);
        }
        nodes
    }

    fn public_key(&self, roots: &[Node]) -> Node {
        let mut key = [Node::default()];
        self.hashes
            .compress(&[self.address(Kind::ForsRoots)], roots, &mut key);
        key[0]
    }

    fn address(&self, kind: Kind) -> Address {
        self.tree.of(kind, self.key_pair)
    }
}
