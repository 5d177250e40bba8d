use core::{array::from_fn, ops::BitXor};

use super::sets::MAX_N;

/// The bytes of a node. Haraka works on blocks of 32, whatever n is.
pub const NODE_BYTES: usize = if cfg!(feature = "family-haraka") {
    32
} else {
    MAX_N
};

/// A hash value of n bytes, as little-endian words. The words past n are zero.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "std", repr(align(32)))]
pub struct Node(pub [u64; NODE_BYTES / 8]);

impl zeroize::DefaultIsZeroes for Node {}

impl Node {
    /// `bytes` is n long.
    #[inline]
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut node = Self::default();
        for (word, chunk) in node.0.iter_mut().zip(bytes.as_chunks().0) {
            *word = u64::from_le_bytes(*chunk);
        }
        node
    }

    /// The value, followed by zeros.
    #[inline]
    pub fn to_bytes(self) -> [u8; NODE_BYTES] {
        let mut bytes = [0; NODE_BYTES];
        for (chunk, word) in bytes.as_chunks_mut().0.iter_mut().zip(self.0) {
            *chunk = word.to_le_bytes();
        }
        bytes
    }

    /// The value at `place` in a row of values of `n` bytes.
    #[inline]
    pub fn read(row: &[u8], place: usize, n: usize) -> Self {
        Self::from_bytes(&row[place * n..][..n])
    }

    /// Puts the value at `place` in a row of values of `n` bytes.
    #[inline]
    pub fn write(self, row: &mut [u8], place: usize, n: usize) {
        let chunks = row[place * n..][..n].as_chunks_mut().0;
        for (chunk, word) in chunks.iter_mut().zip(self.0) {
            *chunk = word.to_le_bytes();
        }
    }
}

impl BitXor for Node {
    type Output = Self;

    #[inline]
    fn bitxor(self, other: Self) -> Self {
        Self(from_fn(|i| self.0[i] ^ other.0[i]))
    }
}
