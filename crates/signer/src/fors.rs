//! FORS, the few-time signature on the message digest (FIPS 205, 8).
//!
//! Leaves and nodes are numbered across all trees. Each tree adds to the signature the secret of
//! its opened leaf, then that leaf's path.

use super::{
    address::Kind,
    hash::{Along, Group, Hashes, ROOM, Room},
    merkle::{self, Level, Place},
    node::Node,
    sets::MAX_FORS_TREES,
    wots::Leaf,
};

/// The tallest subtree whose two lowest levels fit a [`Room`].
const LANE_HEIGHT: usize = (ROOM / 3).ilog2() as usize + 1;

/// A value of a signature: a tree's secret if `part` is 0, and else its sibling at height `part - 1`.
#[derive(Clone, Copy)]
pub struct Found {
    pub tree: usize,
    pub part: usize,
    pub node: Node,
}

/// The FORS key under one leaf of the hypertree, and the leaves that a digest opens in it.
pub struct Fors<'a> {
    hashes: &'a Hashes,
    leaf: Leaf,
    /// One leaf of each tree.
    opened: [usize; MAX_FORS_TREES],
}

impl<'a> Fors<'a> {
    pub fn new(hashes: &'a Hashes, leaf: Leaf, digest: &[u8]) -> Self {
        let shape = hashes.shape();
        let height = shape.fors_height;
        // FIPS 205 reads bits from the top of each byte and index, round 3.1 from the bottom.
        let index_bit = |tree: usize, bit: usize| {
            let offset = tree * height + bit;
            let (from, to) = match hashes.set.is_slh_dsa() {
                true => (7 - offset % 8, height - 1 - bit),
                false => (offset % 8, bit),
            };
            usize::from((digest[offset / 8] >> from) & 1) << to
        };
        let mut opened = [0; MAX_FORS_TREES];
        for (tree, opened) in opened[..shape.fors_trees].iter_mut().enumerate() {
            *opened = (0..height).fold(tree << height, |leaf, bit| leaf | index_bit(tree, bit));
        }
        Self {
            hashes,
            leaf,
            opened,
        }
    }

    /// The height of the subtree that [`Self::subtrees`] builds in each lane.
    pub fn lane_height(&self) -> usize {
        LANE_HEIGHT.min(self.hashes.shape().fors_height - 2)
    }

    pub fn place(&self, leaf: usize) -> Place {
        let tree = self.leaf.address(Kind::ForsTree);
        Place { tree, leaf }
    }

    /// Writes one tree's part of the signature, and returns that tree's root.
    pub fn sign(&self, sk_seed: &Node, tree: usize, room: &mut Room, part: &mut [u8]) -> Node {
        let (shape, low) = (self.hashes.shape(), self.lane_height());
        let (lower, upper) = part.split_at_mut((1 + low) * shape.n);
        let mut keep_lower = |it: Found| it.node.write(lower, it.part, shape.n);
        let mut keep_upper = |it: Found| it.node.write(upper, it.part - 1 - low, shape.n);
        merkle::build(
            self.hashes,
            self.place(self.opened[tree]),
            low..shape.fors_height,
            &mut |first, nodes| self.subtrees(sk_seed, first, room, &mut keep_lower, nodes),
            &mut |level| self.keep_paths(level, &mut keep_upper),
        )
    }

    /// Fills `roots`, no more than the kernels have lanes, with the nodes at [`Self::lane_height`]
    /// from the one with index `first`. `keep` gets what the signature shows below them.
    pub fn subtrees(
        &self,
        sk_seed: &Node,
        first: usize,
        room: &mut Room,
        keep: &mut dyn FnMut(Found),
        roots: &mut [Node],
    ) {
        let (hashes, height, lanes) = (self.hashes, self.lane_height(), roots.len());
        let at = |kind, level: usize| {
            let address = self.leaf.address(kind);
            hashes.addresses(lanes, &|lane| {
                address.at(level, (first + lane) << (height - level))
            })
        };
        let mut keep = |part: usize, nodes: &[Group]| {
            for (tree, leaf) in self.opened_below(height, first, lanes) {
                let index = part
                    .checked_sub(1)
                    .map_or(leaf, |level| (leaf >> level) ^ 1);
                let node = hashes.get(&nodes[index & (nodes.len() - 1)], (leaf >> height) - first);
                keep(Found { tree, part, node });
            }
        };

        let (mut nodes, mut spare) = room.split_at_mut(1 << height);
        let sk_seed = hashes.spread(lanes, sk_seed);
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

    /// Gives `keep` the nodes of `level` that are on the path of an opened leaf. The level is of
    /// whole pairs.
    pub fn keep_paths(&self, level: Level, keep: &mut dyn FnMut(Found)) {
        for (tree, leaf) in self.opened_below(level.height, level.first, level.nodes.len()) {
            if let Some(node) = level.sibling(leaf) {
                let part = 1 + level.height;
                keep(Found { tree, part, node });
            }
        }
    }

    /// The opened leaves below `count` nodes at `height` from index `first`, each after its tree.
    fn opened_below(
        &self,
        height: usize,
        first: usize,
        count: usize,
    ) -> impl Iterator<Item = (usize, usize)> {
        let leaves = first << height..(first + count) << height;
        let tree_of = |leaf: usize| leaf >> self.hashes.shape().fors_height;
        (tree_of(leaves.start)..tree_of(leaves.end - 1) + 1)
            .map(|tree| (tree, self.opened[tree]))
            .filter(move |(_, leaf)| leaves.contains(leaf))
    }

    /// Fills `roots`, no more than a group has lanes, with those under which `parts` are valid.
    /// They are the signature's parts for the trees from `first` on.
    pub fn recover(&self, first: usize, parts: &[u8], roots: &mut [Node]) {
        let (hashes, shape) = (self.hashes, self.hashes.shape());
        let place = |lane: usize| self.place(self.opened[first + lane]);
        let part = |lane, part| Node::read(parts, lane * (1 + shape.fors_height) + part, shape.n);
        let mut leaves = [Group::ZERO];
        for lane in 0..roots.len() {
            hashes.put(&mut leaves[0], lane, part(lane, 0));
        }
        let at = hashes.addresses(roots.len(), &|lane| {
            place(lane).tree.at(0, place(lane).leaf)
        });
        hashes.step(&at, Along::LEVEL, &mut leaves);
        hashes.unpack(&leaves[0], roots);
        let sibling = |lane, height| part(lane, 1 + height);
        merkle::climb(hashes, &place, 0..shape.fors_height, &sibling, roots);
    }

    /// The public key over the roots of all trees.
    pub fn public_key(&self, roots: &[Node], room: &mut Room) -> Node {
        for (group, &root) in room.iter_mut().zip(roots) {
            self.hashes.put(group, 0, root);
        }
        let mut key = [Node::default()];
        let address = |_| self.leaf.address(Kind::ForsRoots);
        self.hashes
            .compress_lanes(&address, &room[..roots.len()], &mut key);
        key[0]
    }
}
