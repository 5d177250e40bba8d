//! Secrets on the heap.

use std::ops::{Deref, DerefMut};

/// Bytes that are wiped when they are dropped, far faster than by `Zeroizing`, which writes one at
/// a time.
pub struct Buffer(pub Vec<u8>);

impl Deref for Buffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        clear(&mut self.0);
    }
}

/// `make check-timing` takes this function out, to show that it would notice.
#[inline(never)]
fn clear(bytes: &mut [u8]) {
    bytes.fill(0);
    zeroize::optimization_barrier(bytes);
}
