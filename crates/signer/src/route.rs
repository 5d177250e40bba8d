//! From a message to the keys that sign it (FIPS 205, 9.2 and 10.2).

use super::{
    ParamSet, address::Address, fors::Fors, hash::Hashes, node::Node, published,
    sets::MAX_DIGEST_LEN, wots::Leaf,
};

/// A message in two parts that are hashed in a row: the context prefix and the caller's bytes.
pub type Message<'a> = [&'a [u8]; 2];

/// FIPS 205 puts the mode, pure, and the length of the context, none, before the message.
pub fn with_context(set: ParamSet, message: &[u8]) -> Message<'_> {
    [if set.is_slh_dsa() { &[0, 0] } else { &[] }, message]
}

/// What a message digest selects: leaves of a FORS key, and a leaf on every layer above it.
pub struct Route<'a> {
    pub fors: Fors<'a>,
    hashes: &'a Hashes,
    /// The tree and the leaf on the lowest layer.
    start: (u64, usize),
}

impl<'a> Route<'a> {
    pub fn new(hashes: &'a Hashes, randomizer: &[u8], pk_root: Node, message: Message) -> Self {
        let shape = hashes.shape();
        let digest = &mut [0; MAX_DIGEST_LEN][..shape.digest_len()];
        let pk_root = &pk_root.to_bytes()[..shape.n];
        hashes.family().digest(randomizer, pk_root, message, digest);
        published::digest(digest);

        let [fors_bits, tree_bits, leaf_bits] = shape.digest_bits();
        let (fors_digest, indices) = digest.split_at(fors_bits.div_ceil(8));
        let (tree, index) = indices.split_at(tree_bits.div_ceil(8));
        let (tree, index) = (
            low_bits(tree, tree_bits),
            low_bits(index, leaf_bits) as usize,
        );
        let leaf = Leaf {
            tree: Address::new(0, tree),
            index,
        };
        Self {
            fors: Fors::new(hashes, leaf, fors_digest),
            hashes,
            start: (tree, index),
        }
    }

    /// The leaf that signs on each layer, from the lowest.
    pub fn leaves(&self) -> impl Iterator<Item = Leaf> + use<> {
        let (shape, (mut tree, mut index)) = (self.hashes.shape(), self.start);
        (0..shape.layers).map(move |layer| {
            let leaf = Leaf {
                tree: Address::new(layer, tree),
                index,
            };
            index = tree as usize & ((1 << shape.tree_height) - 1);
            tree >>= shape.tree_height;
            leaf
        })
    }
}

/// The last `bits` bits, 0 to 64, of a big-endian number.
fn low_bits(bytes: &[u8], bits: usize) -> u64 {
    let number = bytes
        .iter()
        .fold(0, |number, &byte| number << 8 | u64::from(byte));
    number & u64::MAX.unbounded_shr(64 - bits as u32)
}
