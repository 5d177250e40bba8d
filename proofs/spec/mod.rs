//! What a lock must compute, written from the standards. Bytes and words may be unknown.

pub mod address;
pub mod blake2b;
pub mod delegate;
pub mod haraka;
pub mod keccak;
pub mod locks;
pub mod parameters;
pub mod sha2;
pub mod slh_dsa;
#[cfg(test)]
mod spends;
#[cfg(test)]
mod tests;
pub mod transaction;
pub mod tweakable;
#[cfg(test)]
mod vectors;
