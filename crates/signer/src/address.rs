//! ADRS, the 32 bytes that make every hash call of a key a different function (FIPS 205, 4.2).

use super::node::Node;

/// What a hash call is for.
#[derive(Clone, Copy)]
pub enum Kind {
    WotsChain = 0,
    WotsKey = 1,
    Tree = 2,
    ForsTree = 3,
    ForsRoots = 4,
    WotsSecret = 5,
    ForsSecret = 6,
}

/// The big-endian fields `layer(4) tree(12) kind(4) key pair(4) row(4) index(4)`, held as the
/// little-endian words that the hash functions read.
#[derive(Clone, Copy, Default)]
pub struct Address(pub [u64; 4]);

#[inline]
fn word(first: usize, second: usize) -> u64 {
    ((first as u64) << 32 | second as u64).swap_bytes()
}

impl Address {
    /// What a step along a chain adds to the last word. Chains are short, so nothing carries.
    pub const STEP: u64 = 1 << 56;

    /// A tree of the hypertree.
    pub fn new(layer: usize, tree: u64) -> Self {
        Self([word(layer, 0), tree.swap_bytes(), 0, 0])
    }

    /// One use of a key pair of this tree.
    #[inline]
    pub fn of(self, kind: Kind, key_pair: usize) -> Self {
        Self([self.0[0], self.0[1], word(kind as usize, key_pair), 0])
    }

    /// A chain and a step along it, or a height in a tree and a node at that height.
    #[inline]
    pub fn at(mut self, row: usize, index: usize) -> Self {
        self.0[3] = word(row, index);
        self
    }

    /// The next step of a chain.
    #[inline]
    pub fn next_step(mut self) -> Self {
        self.0[3] = self.0[3].wrapping_add(Self::STEP);
        self
    }

    /// ADRSc, the 22 bytes that the SHA-2 sets hash (FIPS 205, 11.2).
    #[inline]
    pub fn compressed(self) -> [u8; 22] {
        let full = Node(self.0).to_bytes();
        let mut short = [full[3]; 22];
        short[1..9].copy_from_slice(&full[8..16]);
        short[9..].copy_from_slice(&full[19..]);
        short
    }
}
