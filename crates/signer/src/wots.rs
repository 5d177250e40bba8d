//! WOTS+, the one-time signature at each leaf of the hypertree (FIPS 205, 5).

use zeroize::Zeroizing;

use super::{
    address::{Address, Kind},
    hash::{Along, Group, Hashes},
    node::Node,
    params::Shape,
    wipe,
};

/// Every value on the chains of one key, step by step. Keeping them lets a tree be built before
/// the message that it signs is known, with no chain walked twice.
pub struct Chains(Zeroizing<Vec<Node>>);

/// A leaf of the hypertree, and so a one-time key.
#[derive(Clone, Copy)]
pub struct Leaf {
    pub tree: Address,
    pub index: usize,
}

impl Leaf {
    fn address(self, kind: Kind) -> Address {
        self.tree.of(kind, self.index)
    }
}

/// The one-time keys under one PK.seed.
#[derive(Clone, Copy)]
pub struct Wots<'a> {
    pub shape: &'a Shape,
    pub hashes: &'a Hashes,
}

impl Wots<'_> {
    /// The public keys of `leaves`, and the chains of those that are marked as signers.
    pub fn public_keys(self, sk_seed: &Node, leaves: &[(Leaf, bool)]) -> (Vec<Node>, Vec<Chains>) {
        let Self { shape, hashes } = self;
        let width = hashes.family.width();
        let sk_seed = hashes.spread(width, sk_seed);
        let (mut keys, mut kept) = (vec![Node::default(); leaves.len()], Vec::new());
        // A key has a lane, and a chain a group. Each secret is overwritten on the way to its end.
        let mut values = vec![Group::ZERO; shape.chains()];
        for (leaves, keys) in leaves.chunks(width).zip(keys.chunks_mut(width)) {
            let at = |kind| hashes.addresses(leaves.len(), &|lane| leaves[lane].0.address(kind));
            let room = || Zeroizing::new(Vec::with_capacity((shape.steps() + 1) * shape.chains()));
            let signers = (0..leaves.len()).filter(|&lane| leaves[lane].1);
            let mut signers = Vec::from_iter(signers.map(|lane| (lane, Chains(room()))));
            let mut keep = |values: &[Group]| {
                for (lane, chains) in &mut signers {
                    chains
                        .0
                        .extend(values.iter().map(|group| hashes.get(group, *lane)));
                }
            };

            hashes.secrets(
                &at(Kind::WotsSecret),
                Along::chains(0),
                &sk_seed,
                &mut values,
            );
            keep(&values);
            let chains = at(Kind::WotsChain);
            for step in 0..shape.steps() {
                hashes.step(&chains, Along::chains(step), &mut values);
                keep(&values);
            }
            let mut key = [Group::ZERO];
            hashes.compress(&at(Kind::WotsKey), &values, &mut key);
            hashes.unpack(&key[0], keys);
            kept.extend(signers.into_iter().map(|(_, chains)| chains));
        }
        (keys, kept)
    }

    /// The signature of `message` by the key that has these chains.
    pub fn sign(self, chains: &Chains, message: Node) -> Vec<Node> {
        let count = self.shape.chains();
        let digits = self.digits(message).into_iter().enumerate();
        Vec::from_iter(digits.map(|(chain, digit)| chains.0[digit * count + chain]))
    }

    /// The signature of `message` by a key whose chains were not kept.
    pub fn sign_afresh(self, sk_seed: &Node, leaf: Leaf, message: Node) -> Vec<Node> {
        let steps = Vec::from_iter(self.digits(message).into_iter().map(|digit| 0..digit));
        let starts = |kind| move |chain| leaf.address(kind).at(chain, 0);
        // Each secret is overwritten by what the signature shows of its chain.
        let mut values = vec![Node::default(); steps.len()];
        wipe::after(|| {
            self.hashes
                .secret_nodes(&starts(Kind::WotsSecret), sk_seed, &mut values);
            self.hashes
                .walk(&starts(Kind::WotsChain), &steps, &mut values);
        });
        values
    }

    /// The public key of each of `leaves` under which its signature signs its message.
    pub fn recover(self, leaves: &[Leaf], messages: &[Node], signatures: &[&[Node]]) -> Vec<Node> {
        let count = self.shape.chains();
        let digits = messages.iter().flat_map(|&message| self.digits(message));
        let steps = Vec::from_iter(digits.map(|digit| digit..self.shape.steps()));
        let mut values = signatures.concat();
        let start = |i: usize| leaves[i / count].address(Kind::WotsChain).at(i % count, 0);
        self.hashes.walk(&start, &steps, &mut values);
        let mut keys = vec![Node::default(); leaves.len()];
        self.hashes
            .compress_nodes(&|i| leaves[i].address(Kind::WotsKey), &values, &mut keys);
        keys
    }

    /// The message in base w, then its checksum.
    fn digits(self, message: Node) -> Vec<usize> {
        let (bits, largest) = (self.shape.digit_bits, self.shape.steps());
        let split = |number: usize, count: usize| {
            (0..count)
                .rev()
                .map(move |place| (number >> (place * bits)) & largest)
        };
        let mut digits = Vec::with_capacity(self.shape.chains());
        for &byte in &message.to_bytes()[..self.shape.n] {
            digits.extend(split(byte.into(), 8 / bits));
        }
        let checksum = digits.iter().map(|digit| largest - digit).sum();
        digits.extend(split(checksum, self.shape.chains() - digits.len()));
        digits
    }
}
