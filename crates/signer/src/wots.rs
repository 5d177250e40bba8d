//! WOTS+, the one-time signature at each leaf of the hypertree (FIPS 205, 5).

use std::ops::Range;

use zeroize::Zeroizing;

use super::{
    address::{Address, Kind},
    hash::{Hashes, LANES},
    node::Node,
    params::Shape,
};

/// Every value on the chains of one key, step by step. Keeping them lets a tree be built before
/// the message that it signs is known, with no chain walked twice.
pub struct Chains(Zeroizing<Vec<Node>>);

/// The one-time keys of one tree.
#[derive(Clone, Copy)]
pub struct Wots<'a> {
    pub shape: &'a Shape,
    pub hashes: &'a dyn Hashes,
    pub tree: Address,
}

impl Wots<'_> {
    /// The public keys of `key_pairs`, and the chains of `signer` if it is one of them.
    pub fn public_keys(
        self,
        sk_seed: &Node,
        key_pairs: Range<usize>,
        signer: Option<usize>,
    ) -> (Vec<Node>, Option<Chains>) {
        let count = self.shape.chains();
        // Each secret is overwritten on the way to the end of its chain.
        let mut values = vec![Node::default(); key_pairs.len() * count];
        let addresses = self.chain_starts(Kind::WotsSecret, key_pairs.clone());
        self.hashes.secrets(&addresses, sk_seed, &mut values);

        let mut addresses = self.chain_starts(Kind::WotsChain, key_pairs.clone());
        let signer = signer.filter(|signer| key_pairs.contains(signer));
        let mut stepped = 0..0;
        let chains = signer.map(|signer| {
            let first = (signer - key_pairs.start) * count;
            // Widened to whole groups of lanes, so that no lane idles.
            stepped =
                first - first % LANES..(first + count).next_multiple_of(LANES).min(values.len());
            let mut kept = Zeroizing::new(Vec::with_capacity((self.shape.steps() + 1) * count));
            kept.extend_from_slice(&values[first..][..count]);
            for _ in 0..self.shape.steps() {
                self.step(
                    &mut addresses[stepped.clone()],
                    &mut values[stepped.clone()],
                );
                kept.extend_from_slice(&values[first..][..count]);
            }
            Chains(kept)
        });
        for rest in [0..stepped.start, stepped.end..values.len()] {
            self.hashes.chains(
                &addresses[rest.clone()],
                self.shape.steps(),
                &mut values[rest],
            );
        }
        (self.compress(key_pairs, &values), chains)
    }

    /// The signature of `message` by the key that has these chains.
    pub fn sign(self, chains: &Chains, message: Node) -> impl Iterator<Item = Node> {
        let count = self.shape.chains();
        let digits = self.digits(message).into_iter().enumerate();
        digits.map(move |(chain, digit)| chains.0[digit * count + chain])
    }

    /// The public key of `key_pair` under which `signature` signs `message`.
    pub fn recover(self, key_pair: usize, message: Node, signature: &[Node]) -> Node {
        // With the longest chains first, those under way at each step are a prefix.
        let digits = self.digits(message);
        let mut order: Vec<usize> = (0..digits.len()).collect();
        order.sort_unstable_by_key(|&chain| digits[chain]);
        let address = self.tree.of(Kind::WotsChain, key_pair);
        let (mut addresses, mut values): (Vec<_>, Vec<_>) = order
            .iter()
            .map(|&chain| (address.at(chain, digits[chain]), signature[chain]))
            .unzip();
        for step in 0..self.shape.steps() {
            let started = order.partition_point(|&chain| digits[chain] <= step);
            self.step(&mut addresses[..started], &mut values[..started]);
        }
        let mut ends = signature.to_vec();
        for (chain, value) in order.into_iter().zip(values) {
            ends[chain] = value;
        }
        self.compress(key_pair..key_pair + 1, &ends)[0]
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

    fn chain_starts(self, kind: Kind, key_pairs: Range<usize>) -> Vec<Address> {
        let mut addresses = Vec::with_capacity(key_pairs.len() * self.shape.chains());
        for key_pair in key_pairs {
            let address = self.tree.of(kind, key_pair);
            addresses.extend((0..self.shape.chains()).map(|chain| address.at(chain, 0)));
        }
        addresses
    }

    fn step(self, addresses: &mut [Address], values: &mut [Node]) {
        self.hashes.chains(addresses, 1, values);
        for address in addresses {
            *address = address.next_step();
        }
    }

    fn compress(self, key_pairs: Range<usize>, ends: &[Node]) -> Vec<Node> {
        let addresses: Vec<_> = key_pairs
            .map(|pair| self.tree.of(Kind::WotsKey, pair))
            .collect();
        let mut keys = vec![Node::default(); addresses.len()];
        self.hashes.compress(&addresses, ends, &mut keys);
        keys
    }
}
