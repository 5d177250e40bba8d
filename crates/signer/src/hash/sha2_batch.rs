//! SHA-256 and SHA-512 of several messages side by side.

use super::{Kernels, kernels};

/// Hashes that advance side by side.
pub const GROUP: usize = 8;

/// The chaining value of SHA-256 or SHA-512.
pub trait State: Copy {
    const BLOCK: usize;
    const INITIAL: Self;
    /// Compresses a block into each state. The blocks start `stride` bytes apart.
    fn compress(kernels: &Kernels, states: &mut [Self], blocks: &[u8], stride: usize);
    /// Word `i` of the digest's bytes, read as little endian.
    fn word(&self, i: usize) -> u64;
}

impl State for [u32; 8] {
    const BLOCK: usize = 64;
    const INITIAL: Self = [
        0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab,
        0x5be0cd19,
    ];

    #[inline]
    fn compress(_: &Kernels, states: &mut [Self], blocks: &[u8], stride: usize) {
        kernels::sha256(states, blocks, stride);
    }

    #[inline]
    fn word(&self, i: usize) -> u64 {
        (u64::from(self[2 * i]) << 32 | u64::from(self[2 * i + 1])).swap_bytes()
    }
}

impl State for [u64; 8] {
    const BLOCK: usize = 128;
    const INITIAL: Self = [
        0x6a09e667f3bcc908,
        0xbb67ae8584caa73b,
        0x3c6ef372fe94f82b,
        0xa54ff53a5f1d36f1,
        0x510e527fade682d1,
        0x9b05688c2b3e6c1f,
        0x1f83d9abfb41bd6b,
        0x5be0cd19137e2179,
    ];

    #[inline]
    fn compress(kernels: &Kernels, states: &mut [Self], blocks: &[u8], stride: usize) {
        (kernels.sha512)(states, blocks, stride);
    }

    #[inline]
    fn word(&self, i: usize) -> u64 {
        self[i].swap_bytes()
    }
}

/// Messages of one length, padded once and then rewritten in place.
pub struct Messages<S> {
    start: S,
    stride: usize,
    bytes: Vec<u8>,
}

impl<S: State> Messages<S> {
    /// `count` messages, at most a group, of `len` bytes. They follow the `blocks` blocks that led to `start`.
    pub fn new(start: S, blocks: usize, len: usize, count: usize) -> Self {
        let stride = (len + 1 + S::BLOCK / 8).next_multiple_of(S::BLOCK);
        let bits = 8 * (blocks * S::BLOCK + len) as u64;
        let mut bytes = vec![0; stride * count.min(GROUP)];
        for message in bytes.chunks_exact_mut(stride) {
            message[len] = 0x80;
            message[stride - 8..].copy_from_slice(&bits.to_be_bytes());
        }
        Self {
            start,
            stride,
            bytes,
        }
    }

    #[inline]
    pub fn message(&mut self, lane: usize) -> &mut [u8] {
        &mut self.bytes[lane * self.stride..][..self.stride]
    }

    /// The digests of the first `lanes` messages.
    #[inline]
    pub fn hash(&self, kernels: &Kernels, lanes: usize) -> [S; GROUP] {
        let mut states = [self.start; GROUP];
        for block in (0..self.stride).step_by(S::BLOCK) {
            S::compress(
                kernels,
                &mut states[..lanes],
                &self.bytes[block..],
                self.stride,
            );
        }
        states
    }
}

impl<S> Drop for Messages<S> {
    /// The messages may hold secrets.
    fn drop(&mut self) {
        zeroize::zeroize_bytes(&mut self.bytes);
    }
}
