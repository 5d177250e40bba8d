//! ADRS, the 32 bytes that make every hash call of a key a different function (FIPS 205, 4.2).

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
}
