//! What the kernels must compute, written from the standards. Bytes and words may be unknown.

pub mod blake2b;
pub mod haraka;
pub mod keccak;
pub mod sha2;
#[cfg(test)]
mod tests;
pub mod tweakable;
