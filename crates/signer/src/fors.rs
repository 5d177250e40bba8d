//! FORS, the few-time signature on the message digest (FIPS 205, 8).

use std::ops::Range;

use super::{
    Error,
    address::{Address, Kind},
    hash::{Along, Group, Hashes},
    merkle,
    node::Node,
    params::ParamSet,
    progress::Meter,
    wipe,
    wots::Leaf,
};

/// A task builds a subtree of at most this height, so that tall trees take little memory.
const TASK_HEIGHT: usize = 16;

/// A lane builds a subtree of at most this height, which keeps its groups in the cache.
const LANE_HEIGHT: usize = 6;

/// Nodes of a signature, each with its place there.
type Found = Vec<(usize, Node)>;

/// The FORS key under one leaf of the hypertree, and the leaves that a digest opens in it.
pub struct Fors<'a> {
    hashes: &'a Hashes,
    leaf: Leaf,
    height: usize,
    /// One leaf of each tree, numbered across all trees.
    opened: Vec<usize>,
}

impl<'a> Fors<'a> {
    pub fn new(set: ParamSet, hashes: &'a Hashes, leaf: Leaf, digest: &[u8]) -> Self {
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
            leaf,
            height,
            opened,
        }
    }

    /// The signature and the public key.
    pub fn sign(&self, sk_seed: &Node, meter: &Meter) -> Result<(Vec<Node>, Node), Error> {
        let (low, high) = (
            LANE_HEIGHT.min(self.height - 2),
            TASK_HEIGHT.min(self.height),
        );
        // Where one tree would not fill the lanes, a task takes several.
        let share = (1 << high).max(self.hashes.family.width() << low);
        let total = self.opened.len() << self.height;
        let subtrees = meter.map(total.div_ceil(share), |task| {
            let (leaves, mut found) = (task * share..total.min((task + 1) * share), Found::new());
            let nodes = wipe::after(|| self.subtrees(sk_seed, leaves.clone(), low, &mut found));
            (
                self.reduce(low..high, leaves.start, nodes, &mut found),
                found,
            )
        })?;
        let (nodes, found): (Vec<_>, Vec<_>) = subtrees.into_iter().unzip();
        let mut found = found.concat();
        let roots = self.reduce(high..self.height, 0, nodes.concat(), &mut found);
        let mut signature = vec![Node::default(); self.opened.len() * (1 + self.height)];
        for (place, node) in found {
            signature[place] = node;
        }
        Ok((signature, self.public_key(&roots)))
    }

    /// The public key under which `signature` is valid.
    pub fn recover(&self, signature: &[Node]) -> Node {
        let address = self.address(Kind::ForsTree);
        let parts = signature.chunks(1 + self.height);
        let (mut nodes, paths): (Vec<_>, Vec<_>) = parts.map(|part| (part[0], &part[1..])).unzip();
        let leaves = Vec::from_iter(self.opened.iter().map(|&leaf| (address, leaf)));
        let one_step = vec![0..1; leaves.len()];
        self.hashes.walk(
            &|tree| address.at(0, self.opened[tree]),
            &one_step,
            &mut nodes,
        );
        merkle::climb(self.hashes, &leaves, &paths, &mut nodes);
        self.public_key(&nodes)
    }

    /// The nodes at `height` over `leaves`, each from a lane of its own. The secret and the path
    /// of an opened leaf go to `found`.
    fn subtrees(
        &self,
        sk_seed: &Node,
        leaves: Range<usize>,
        height: usize,
        found: &mut Found,
    ) -> Vec<Node> {
        let (hashes, width) = (self.hashes, self.hashes.family.width());
        let sk_seed = hashes.spread(width, sk_seed);
        let mut roots = vec![Node::default(); leaves.len() >> height];
        let mut groups = vec![Group::ZERO; 3 << (height - 1)];
        for (first, roots) in (leaves.start >> height..)
            .step_by(width)
            .zip(roots.chunks_mut(width))
        {
            let lanes = roots.len();
            let at = |kind, level: usize| {
                let address = self.address(kind);
                hashes.addresses(lanes, &|lane| {
                    address.at(level, (first + lane) << (height - level))
                })
            };
            let is_here =
                |(_, leaf): &(usize, usize)| (first..first + lanes).contains(&(leaf >> height));
            let opened = Vec::from_iter(self.opened.iter().copied().enumerate().filter(is_here));
            // Part 0 of a tree's signature is a secret, and part 1 + h the sibling at height h.
            let mut keep = |part: usize, nodes: &[Group]| {
                for &(tree, leaf) in &opened {
                    let index = part
                        .checked_sub(1)
                        .map_or(leaf, |level| (leaf >> level) ^ 1);
                    let node = hashes.get(&nodes[index % nodes.len()], (leaf >> height) - first);
                    found.push((tree * (1 + self.height) + part, node));
                }
            };

            let (mut nodes, mut spare) = groups.split_at_mut(1 << height);
            hashes.secrets(&at(Kind::ForsSecret, 0), Along::LEVEL, &sk_seed, nodes);
            keep(0, nodes);
            // Each secret is overwritten by its own hash.
            hashes.step(&at(Kind::ForsTree, 0), Along::LEVEL, nodes);
            for level in 1..=height {
                keep(level, nodes);
                let parents = &mut spare[..nodes.len() / 2];
                hashes.compress(&at(Kind::ForsTree, level), nodes, parents);
                (nodes, spare) = (parents, nodes);
            }
            hashes.unpack(&nodes[0], roots);
        }
        roots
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
            .compress_nodes(&|_| self.address(Kind::ForsRoots), roots, &mut key);
        key[0]
    }

    fn address(&self, kind: Kind) -> Address {
        self.leaf.tree.of(kind, self.leaf.index)
    }
}
