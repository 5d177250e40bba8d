//! FORS, the few-time signature on the message digest (FIPS 205, 8).

use super::{
    address::{Address, Kind},
    hash::Hashes,
    merkle::{self, BATCH, Tree},
    node::Node,
    params::ParamSet,
    tasks, wipe,
};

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
            let (from, to) = match set.is_fips205() {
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
    pub fn sign(&self, sk_seed: &Node) -> (Vec<Node>, Node) {
        let trees = tasks::map(self.opened.len(), |tree| {
            wipe::after(|| self.open(sk_seed, self.opened[tree]))
        });
        let (parts, roots): (Vec<_>, Vec<_>) = trees.into_iter().unzip();
        (parts.concat(), self.public_key(&roots))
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

    /// The secret and the path of leaf `opened`, and the root of its tree.
    fn open(&self, sk_seed: &Node, opened: usize) -> (Vec<Node>, Node) {
        let width = 1 << self.height;
        let first = opened - opened % width;
        let (secret, public) = (self.address(Kind::ForsSecret), self.address(Kind::ForsTree));
        let mut part = Vec::with_capacity(1 + self.height);
        let mut leaves = Vec::with_capacity(2 * width);
        const { assert!(BATCH <= 1 << 6, "the smallest tree must fill a batch") };
        let mut addresses = [Address::default(); BATCH];
        // Each secret is overwritten by its own hash.
        let mut values = [Node::default(); BATCH];
        for start in (first..first + width).step_by(BATCH) {
            (start..)
                .zip(&mut addresses)
                .for_each(|(leaf, slot)| *slot = secret.at(0, leaf));
            self.hashes.secrets(&addresses, sk_seed, &mut values);
            if (start..start + BATCH).contains(&opened) {
                part.push(values[opened - start]);
            }
            (start..)
                .zip(&mut addresses)
                .for_each(|(leaf, slot)| *slot = public.at(0, leaf));
            self.hashes.chains(&addresses, 1, &mut values);
            leaves.extend_from_slice(&values);
        }
        let tree = Tree::build(self.hashes, public, first, leaves);
        part.extend(tree.path(opened - first));
        (part, tree.root())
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
