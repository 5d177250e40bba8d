use std::{array::from_fn, ops::BitXor};

/// A hash value of n bytes, as little-endian words. The words past n are zero.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(align(32))]
pub struct Node(pub [u64; 4]);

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
    pub fn to_bytes(self) -> [u8; 32] {
        let mut bytes = [0; 32];
        for (chunk, word) in bytes.as_chunks_mut().0.iter_mut().zip(self.0) {
            *chunk = word.to_le_bytes();
        }
        bytes
    }
}

/// The nodes in `bytes`, which has a multiple of `n`.
pub fn from_bytes(bytes: &[u8], n: usize) -> Vec<Node> {
    bytes.chunks(n).map(Node::from_bytes).collect()
}

/// The `n` bytes of each node, in a row.
pub fn to_bytes(nodes: &[Node], n: usize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(nodes.len() * n);
    for node in nodes {
        bytes.extend_from_slice(&node.to_bytes()[..n]);
    }
    bytes
}

impl BitXor for Node {
    type Output = Self;

    #[inline]
    fn bitxor(self, other: Self) -> Self {
        Self(from_fn(|i| self.0[i] ^ other.0[i]))
    }
}
